//! A read-only view of where shots fly, for code that tests them against a world.

use glam::{DVec2, I64Vec2, IVec2};

use crate::draw::flight::{Flight, decay};
use crate::draw::slots::PoolView;
use crate::math::quantize::{self, TICKS};
use crate::{Error, Pool, Result, ShotId};

/// One shot's motion during a span of time, exactly as it is drawn. See [`Pool::paths`].
///
/// Times are seconds. Each is rounded to a [tick](Pool::TICK) and held to the shot's life.
#[derive(Clone, Copy)]
pub struct ShotPath<'a> {
    view: &'a PoolView,
    flight: Flight,
    slot: u32,
    /// The shot's first and last age within the span, in ticks.
    ages: [u32; 2],
}

impl Pool {
    /// Seconds in one step of a pool's clock. Every time is rounded to a multiple of it.
    pub const TICK: f64 = 1.0 / TICKS;

    /// The path of every shot that is alive at any time from `from` to `to`, in slot order. A path
    /// starts no earlier than its shot's latest redirection.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let mut pool = Pool::new(&atlas, 10)?;
    /// # let look = pool.add_look(atlas.add_frame(&Image::from_fn([3, 3], |_| Color::WHITE)?.into(), 0.0)?)?;
    /// pool.spawn(0.5, Shot::new(look).velocity([100.0, 0.0]))?;
    /// for path in pool.paths(0.0, 1.0)? {
    ///     assert_eq!((path.start(), path.position(path.end()).x), (0.5, 50.0));
    /// }
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn paths(&self, from: f64, to: f64) -> Result<impl Iterator<Item = ShotPath<'_>>> {
        let [first, last] = span_ticks(from, to)?;
        let slots = self.ranges_alive(first).flatten();
        Ok(slots.filter_map(move |slot| ShotPath::new(&self.view, slot, [first, last])))
    }

    /// One shot's path, or `None` if it is not alive at any time from `from` to `to`.
    pub fn path(&self, id: ShotId, from: f64, to: f64) -> Result<Option<ShotPath<'_>>> {
        let span = span_ticks(from, to)?;
        let is_here = self.view.id_at(id.slot) == id;
        Ok(is_here.then(|| ShotPath::new(&self.view, id.slot, span)).flatten())
    }
}

fn span_ticks(from: f64, to: f64) -> Result<[i64; 2]> {
    let span = [quantize::ticks("the span's start", from)?, quantize::ticks("the span's end", to)?];
    if span[1] < span[0] {
        let allowed = format_args!("no earlier than its start of {from}");
        return Err(Error::out_of_range("the span's end", to, allowed));
    }
    Ok(span)
}

/// The Q8 world position that a shot starts from when it is redirected at an age.
#[inline]
pub(super) fn restart_origin(flight: &Flight, age: u32) -> I64Vec2 {
    // To the nearest, or a homing shot would drift, but never into the next pixel.
    let nearest = (flight.position_at(age) + (1_i64 << 23)) >> 24_i32;
    if nearest == IVec2::from(flight.origin).as_i64vec2() {
        // A shot that has hardly moved goes back to where it was, so that it can lie still.
        return nearest;
    }
    nearest.min(flight.pixel_at(age).as_i64vec2() * 256 + 127)
}

impl<'a> ShotPath<'a> {
    /// Pixels by which [`restart`](Self::restart) may differ from [`position`](Self::position).
    pub const RESTART_ERROR: f64 = 1.5 / 256.0;

    #[inline]
    fn new(view: &'a PoolView, slot: u32, [from, to]: [i64; 2]) -> Option<Self> {
        let flight = view.flight(slot);
        let birth = flight.birth();
        let (first, last) = ((from - birth).max(0), (to - birth).min(i64::from(flight.life) - 1));
        (first <= last).then_some(Self { view, flight, slot, ages: [first as u32, last as u32] })
    }

    /// Which shot.
    #[inline]
    pub fn id(&self) -> ShotId {
        self.view.id_at(self.slot)
    }

    /// The first time within the span at which the shot is alive.
    #[inline]
    pub fn start(&self) -> f64 {
        self.time_at(self.ages[0])
    }

    /// The last time within the span at which the shot is alive.
    #[inline]
    pub fn end(&self) -> f64 {
        self.time_at(self.ages[1])
    }

    /// World pixels, before they are rounded for drawing.
    #[inline]
    pub fn position(&self, time: f64) -> DVec2 {
        self.flight.position_at(self.age_at(time)).as_dvec2() / 4_294_967_296.0
    }

    /// Where a [`Pool::redirect`] at that time would start from: the position, rounded.
    #[inline]
    pub fn restart(&self, time: f64) -> DVec2 {
        restart_origin(&self.flight, self.age_at(time)).as_dvec2() / 256.0
    }

    /// Pixels a second.
    #[inline]
    pub fn velocity(&self, time: f64) -> DVec2 {
        self.flight.velocity_at(self.age_at(time)).as_dvec2() / 4096.0
    }

    /// The most pixels, along each axis, by which the shot is ever apart from a point that goes
    /// steadily from its position at `from` to its position at `to`.
    #[inline]
    pub fn stray(&self, from: f64, to: f64) -> DVec2 {
        let (first, last) = (self.age_at(from), self.age_at(to));
        if self.flight.extra.drag != 0 {
            return self.stray_under_drag(first.min(last), first.abs_diff(last));
        }
        let pull = IVec2::from(self.flight.acceleration).as_dvec2().abs() / 65536.0;
        let ticks = f64::from(first.abs_diff(last));
        // Under a pull, the mean velocity is rounded down to 1/4096, which an old shot feels.
        let rounding = f64::from(first.max(last)) / (TICKS * 4096.0);
        let rounding = DVec2::select(pull.cmpgt(DVec2::ZERO), DVec2::splat(rounding), DVec2::ZERO);
        pull * (ticks * ticks / (8.0 * TICKS * TICKS)) + rounding
    }

    /// The shot's path is a steady motion, plus one that dies away and is all that can stray.
    fn stray_under_drag(&self, age: u32, ticks: u32) -> DVec2 {
        /// Twice the most by which [`decay`] errs, as a share.
        const ROUNDING: f64 = 32.0 / 4_294_967_296.0;
        let drag = self.flight.extra.drag;
        let whole_way = self.flight.excess().as_dvec2().abs() / 4096.0 * f64::from(drag) / TICKS;
        let left = f64::from(decay(age, drag)) / 4_294_967_296.0 + ROUNDING;
        let span = f64::from(ticks) / f64::from(drag);
        whole_way * (left * (span * span / 8.0).min(1.0) + ROUNDING)
    }

    #[inline]
    fn time_at(&self, age: u32) -> f64 {
        (self.flight.birth() + i64::from(age)) as f64 / TICKS
    }

    #[inline]
    fn age_at(&self, time: f64) -> u32 {
        let age = time * TICKS - self.flight.birth() as f64;
        quantize::nearest(age.max(0.0).min(f64::from(self.flight.life - 1))) as u32
    }
}

impl std::fmt::Debug for ShotPath<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "ShotPath(slot {}, from {} to {})", self.slot, self.start(), self.end())
    }
}
