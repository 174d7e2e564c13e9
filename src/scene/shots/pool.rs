//! The pool: which shot is in which slot.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::census::Census;
use super::lights::LitLooks;
use super::looks::LookInfo;
use super::path::restart_origin;
use super::rest::Resting;
use super::shot::{acceleration_of, life_ticks, longest_life_ticks, set_motion};
use super::spawning::Spawning;
use super::vacancies::Vacancies;
use crate::draw::aging::{aged, life_left, pace};
use crate::draw::blend::modulate;
use crate::draw::flight::{Flight, REDIRECTED};
use crate::draw::records::UNGROWN;
use crate::draw::slots::{PoolView, Spares};
use crate::math::quantize::{self, STEPS_PER_RADIAN, TICKS};
use crate::scene::gallery::KeptArt;
use crate::{Atlas, Color, Error, IntoPoint, Result, ShotId, ShotState, limits};

/// Projectiles and particles that cost nothing while they fly: renderers work each out from the time.
///
/// The pool has no clock. Every call is told the time, in seconds, so any moment can be drawn or
/// asked about. A clone shares its memory until either changes, which makes rollback cheap.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let arrow = atlas.add(&Image::from_fn([9, 3], |_| Color::WHITE)?.into())?.frame(0)?;
/// # let mut scene = Scene::new(&atlas, [320, 180])?;
/// let mut pool = Pool::new(&atlas, 10_000)?;
/// let look = pool.add_look(arrow)?;
/// let lob = Shot::new(look).at([10.0, 150.0]).velocity([120.0, -200.0]).acceleration([0.0, 300.0]);
/// let id = pool.spawn(0.0, lob.life(2.0))?;
/// assert_eq!(pool.state(id, 1.0).unwrap().position, [130.0, 100.0].into());
/// scene.draw_pool(&pool, 1.0, 0)?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone)]
pub struct Pool {
    pub(crate) view: PoolView,
    pub(super) looks: Vec<LookInfo>,
    /// Made when a shot's light is first drawn.
    pub(super) lit_looks: Arc<OnceLock<LitLooks>>,
    pub(super) art: KeptArt,
    capacity: usize,
    pub(super) spawning: Spawning,
    pub(super) vacancies: Vacancies,
    census: Census,
    spares: Spares,
    pub(super) resting: Resting,
    redirections: u64,
}

impl Pool {
    /// An empty pool for at most `capacity` shots at a time. It takes memory only as it fills.
    pub fn new(atlas: &Atlas, capacity: usize) -> Result<Self> {
        if capacity > limits::SHOTS {
            let allowed = format_args!("at most {}", limits::SHOTS);
            return Err(Error::out_of_range("the pool's capacity", capacity, allowed));
        }
        Ok(Self {
            view: PoolView::new(),
            looks: Vec::new(),
            lit_looks: Arc::default(),
            art: KeptArt::new(atlas),
            capacity,
            spawning: Spawning::default(),
            vacancies: Vacancies::default(),
            census: Census::default(),
            spares: Spares::default(),
            resting: Resting::default(),
            redirections: 0,
        })
    }

    /// The atlas that its looks come from.
    pub fn atlas(&self) -> &Atlas {
        self.art.atlas()
    }

    /// The most shots that it can hold.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Takes a shot away, at all times. Says whether it was there.
    pub fn remove(&mut self, id: ShotId) -> bool {
        let present = self.flight(id).is_some();
        if present {
            self.store(id.slot, &Flight::default(), 0);
            self.resting.end(id.slot);
        }
        present
    }

    /// Takes every shot away. The looks and the memory stay.
    pub fn clear(&mut self) {
        self.view.clear(&mut self.spares);
        self.vacancies.clear();
        self.census.clear();
        self.spawning.seniority.clear();
        self.looks.iter_mut().for_each(LookInfo::forget_shots);
        self.resting.clear();
    }

    /// Starts a new arc from where the shot is at `now`. Its spin, drag, animation, curves and time
    /// of death go on, though it ends sooner if it would pass the limit on speed. With no velocity it
    /// keeps its heading, as an arrow does in a wall.
    ///
    /// The pool keeps one arc for each shot. So from its firing until `now` the shot now shows where
    /// this one starts, and a change at such a time takes effect there. Clone the pool to keep its past.
    pub fn redirect<A, B>(
        &mut self,
        id: ShotId,
        now: f64,
        velocity: impl IntoPoint<A>,
        acceleration: impl IntoPoint<B>,
    ) -> Result {
        let (mut flight, age) = self.restarted(id, now)?;
        set_motion(&mut flight, velocity.into_point(), acceleration.into_point())?;
        flight.life -= age;
        let life = flight.life.min(longest_life_ticks(&flight));
        self.write(id.slot, ending_at(flight, 0, life));
        self.resting.end(id.slot);
        self.redirections += 1;
        Ok(())
    }

    /// How many times its shots have been redirected. A clone starts from the same count.
    pub fn redirections(&self) -> u64 {
        self.redirections
    }

    /// Moves a shot to `at` at the time `now`, and lets it go on as it was going. As after a
    /// [`redirect`](Self::redirect), earlier times show it there too.
    pub fn relocate<K>(&mut self, id: ShotId, now: f64, at: impl IntoPoint<K>) -> Result {
        let at = quantize::both_within("the position", at.into_point(), limits::WORLD)?;
        let (mut flight, age) = self.restarted(id, now)?;
        let old = self.view.flight(id.slot);
        (flight.velocity, flight.life) = (old.velocity_at(age).into(), old.life - age);
        flight.origin = (at * 256.0).round().as_ivec2().into();
        self.write(id.slot, flight);
        Ok(())
    }

    /// Makes a living shot vanish `life` seconds after `now`. What is left of its look's curves is
    /// stretched over that time.
    pub fn set_life(&mut self, id: ShotId, now: f64, life: f64) -> Result {
        let (flight, age) = self.living(id, now)?;
        life_ticks(&Flight::default(), life)?;
        let ticks_flown = quantize::ticks("the time", now)? - flight.birth();
        let life = life_ticks(&flight, (ticks_flown as f64 / TICKS + life).max(0.0))?;
        self.write(id.slot, ending_at(flight, age, life));
        Ok(())
    }

    /// Changes a shot's tint, at all times.
    pub fn set_tint(&mut self, id: ShotId, tint: Color) -> Result {
        let mut flight = self.flight(id).ok_or_else(|| gone(id))?;
        flight.tint = modulate(tint.word(), self.looks[self.look_of(&flight)].tint);
        self.write(id.slot, flight);
        Ok(())
    }

    /// What the shot is doing at `time`, exactly as it is drawn, or `None` if it is not alive then.
    pub fn state(&self, id: ShotId, time: f64) -> Option<ShotState> {
        let now = quantize::ticks("the time", time).ok()?;
        self.state_of(&self.flight(id).filter(|_| self.view.fired_at(id.slot) <= now)?, now)
    }

    /// Every shot that is alive at `time`, in slot order.
    pub fn shots(&self, time: f64) -> impl Iterator<Item = (ShotId, ShotState)> {
        let now = quantize::ticks("the time", time).unwrap_or(i64::MAX / 2);
        self.ranges_shown(now).flatten().filter_map(move |slot| {
            Some((self.view.id_at(slot), self.state_of(&self.view.flight(slot), now)?))
        })
    }

    /// Rising ranges of slots, outside which no shot is alive at `now` or later.
    pub(super) fn ranges_alive(&self, now: i64) -> impl Iterator<Item = Range<u32>> {
        self.census.ranges(&self.view, now)
    }

    /// Rising ranges of slots, in which the shots whose flights have an age at `now` are those that
    /// are alive then.
    pub(super) fn ranges_shown(&self, now: i64) -> impl Iterator<Item = Range<u32>> {
        self.ranges_alive(now).flat_map(move |slots| self.view.fired_by(slots, now))
    }

    fn flight(&self, id: ShotId) -> Option<Flight> {
        (self.view.id_at(id.slot) == id).then(|| self.view.flight(id.slot))
    }

    fn living(&self, id: ShotId, time: f64) -> Result<(Flight, u32)> {
        let now = quantize::ticks("the time", time)?;
        let flight = self.flight(id).ok_or_else(|| gone(id))?;
        let age =
            flight.age(now).filter(|_| self.view.fired_at(id.slot) <= now).ok_or_else(|| {
                Error::not_found(format!(
                    "the shot in slot {} is not alive at {time} seconds",
                    id.slot
                ))
            })?;
        Ok((flight, age))
    }

    #[inline]
    fn state_of(&self, flight: &Flight, now: i64) -> Option<ShotState> {
        let age = flight.age(now)?;
        let (tint, growth) = aged(flight, age, self.view.details());
        Some(ShotState {
            look: self.look_handle(self.look_of(flight)),
            position: flight.position_at(age).as_dvec2() / 4_294_967_296.0,
            velocity: flight.velocity_at(age).as_dvec2() / 4096.0,
            acceleration: acceleration_of(flight),
            angle: f64::from(flight.angle_at(age)) / STEPS_PER_RADIAN,
            life: (flight.death() - now) as f64 / TICKS,
            tint: Color::from_word(tint),
            scale: f64::from(growth) / f64::from(UNGROWN),
        })
    }

    /// The shot born anew at `now`, with the place, turn and frame that it has then, and its age.
    fn restarted(&self, id: ShotId, now: f64) -> Result<(Flight, u32)> {
        let (old, age) = self.living(id, now)?;
        let position = old.position_at(age);
        quantize::both_within(
            "the shot's position",
            position.as_dvec2() / 4_294_967_296.0,
            limits::WORLD,
        )?;
        let mut flight = Flight { origin: restart_origin(&old, age).as_ivec2().into(), ..old };
        flight.set_birth(old.birth() + i64::from(age));
        flight.angle_kind |= REDIRECTED;
        if old.is_headed() {
            flight.spin = old.heading_at(age) as i32;
        } else {
            flight.set_angle(old.angle_at(age));
        }
        if self.looks[self.look_of(&old)].is_animated {
            flight.extra.set_played(old.extra.played() + u64::from(age));
        }
        Ok((flight, age))
    }

    /// Changes the shot that is in a slot.
    fn write(&mut self, slot: u32, flight: Flight) {
        self.store(slot, &flight, self.view.serial_at(slot));
    }

    /// Puts a shot in a slot, or with the serial number 0, empties the slot.
    pub(super) fn store(&mut self, slot: u32, flight: &Flight, serial: u64) {
        let is_used = slot < self.view.len();
        let old_end = if is_used { self.view.flight(slot).free_from() } else { i64::MIN };
        self.view.set(&mut self.spares, slot, flight, serial);
        self.vacancies.note(slot, flight.free_from());
        self.census.note(&self.view, slot, old_end, flight.free_from());
        if serial != 0 {
            let look = self.look_of(flight);
            self.looks[look].note_shot(flight);
        }
    }
}

/// The shot with a life of so many ticks. From `age` on, any curves go on from where they are.
fn ending_at(mut flight: Flight, age: u32, life: u32) -> Flight {
    if flight.extra.pace != 0 && life != flight.life {
        flight.extra.pace = pace(life - age, life_left(&flight, age));
    }
    Flight { life, ..flight }
}

fn gone(id: ShotId) -> Error {
    Error::stale(format!("the shot of slot {} is gone, or belongs to another pool", id.slot))
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pool({} of {} slots used)", self.view.len(), self.capacity)
    }
}
