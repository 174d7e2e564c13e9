//! A whole pool against the targets, over a span of time.
//!
//! An arc is halved until its pieces are straight enough, and a piece that is near nothing is
//! dropped whole. Pieces meet end to end, in one sweep and from one to the next, so nothing is skipped.

use glam::{DVec2, IVec2};

use super::checked_radius;
use super::geometry::Line;
use super::search::{Field, Owners};
use super::targets::tables_of;
use crate::draw::flight::Flight;
use crate::math::quantize::{self, TICKS};
use crate::{Contact, Error, Pool, Result, ShotId, Targets};

/// Pixels by which a straight piece may stray from the arc.
const STRAY: f64 = 1.0 / 64.0;
/// Pixels that a shot is still clear by at its hit's time: more than a redirection rounds away.
const CLEARANCE: f64 = 1.0 / 128.0;

/// What to ask of [`Targets::sweep`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sweep {
    from: f64,
    to: f64,
    radius: f64,
    graze: f64,
    piercing: bool,
}

impl Sweep {
    /// The most pixels of a radius or a graze.
    pub const MOST_RADIUS: f64 = 1024.0;

    /// Between two times, in seconds. Each shot is the point at its pivot, and stops at its first hit.
    pub fn new(from: f64, to: f64) -> Self {
        Self { from, to, radius: 0.0, graze: 0.0, piercing: false }
    }

    /// Makes each shot a disc.
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Also reports each target that a shot comes within this many more pixels of and does not hit.
    pub fn graze(self, graze: f64) -> Self {
        Self { graze, ..self }
    }

    /// Lets shots go on through what they hit, and reports each target on the way.
    pub fn piercing(self, piercing: bool) -> Self {
        Self { piercing, ..self }
    }
}

/// A shot meets a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Which shot.
    pub shot: ShotId,
    /// The target's number.
    pub target: usize,
    /// Seconds. The shot is alive then and a hair short of the target, so it can bounce from there.
    pub time: f64,
    /// See [`Contact::point`].
    pub point: DVec2,
    /// See [`Contact::normal`].
    pub normal: DVec2,
    /// Whether it only came within the [`graze`](Sweep::graze).
    pub grazed: bool,
}

impl Targets {
    /// Where the pool's shots meet the targets, earliest first and then by slot. Targets stand still
    /// meanwhile, and touching counts. A shot that starts on a target hits it at once.
    ///
    /// Sweep before spawning, or a new shot may take the slot of one that died during the span.
    pub fn sweep(&mut self, pool: &Pool, sweep: Sweep) -> Result<&[Hit]> {
        let from = quantize::ticks("the sweep's start", sweep.from)?;
        let to = quantize::ticks("the sweep's end", sweep.to)?;
        if to < from {
            let allowed = format_args!("no earlier than its start of {}", sweep.from);
            return Err(Error::out_of_range("the sweep's end", sweep.to, allowed));
        }
        checked_radius("the shots' radius", sweep.radius, Sweep::MOST_RADIUS)?;
        checked_radius("the graze", sweep.graze, Sweep::MOST_RADIUS)?;
        self.prepare();
        self.hits.clear();
        let store = self.scene.atlas().read();
        let tables = tables_of(&self.scene, &store)?;
        let mut tracer = Tracer {
            field: Field { index: &self.index, bodies: &self.bodies, tables },
            owners: &mut self.owners,
            contacts: &mut self.contacts,
            hits: &mut self.hits,
            pool,
            sweep,
        };
        for slot in pool.view.slots_alive(from) {
            let flight = pool.view.flight(slot);
            let birth = flight.birth();
            let (first, last) =
                ((from - birth).max(0), (to - birth).min(i64::from(flight.life) - 1));
            if first <= last {
                tracer.trace(slot, flight, [first as u32, last as u32]);
            }
        }
        // Times are whole ticks. No two keys are equal, so every platform gets the same order.
        self.hits.sort_unstable_by_key(|hit| {
            ((hit.time * TICKS) as i64, hit.shot.slot(), !hit.grazed, hit.target)
        });
        Ok(&self.hits)
    }
}

struct Tracer<'a> {
    field: Field<'a>,
    owners: &'a mut Owners,
    contacts: &'a mut Vec<(f64, Contact)>,
    hits: &'a mut Vec<Hit>,
    pool: &'a Pool,
    sweep: Sweep,
}

/// One search along one shot.
struct Pass<'a> {
    slot: u32,
    flight: &'a Flight,
    /// The age at which the sweep begins.
    first: u32,
    grazing: bool,
}

impl Tracer<'_> {
    /// Adds the hits and grazes of one shot between two ages.
    #[inline]
    fn trace(&mut self, slot: u32, flight: &Flight, mut ages: [u32; 2]) {
        let start = self.hits.len();
        let pass = Pass { slot, flight, first: ages[0], grazing: false };
        let stopped = self.follow(&pass, ages);
        if self.sweep.graze > 0.0 {
            if stopped {
                ages[1] = ((self.hits[start].time * TICKS) as i64 - flight.birth()) as u32;
            }
            self.follow(&Pass { grazing: true, ..pass }, ages);
        }
        if self.hits.len() > start + 1 {
            // For each target, the first hit, or else the first graze.
            let own = &mut self.hits[start..];
            own.sort_by_key(|hit| (hit.target, hit.grazed));
            let mut kept = 1;
            for next in 1..own.len() {
                if own[next].target != own[kept - 1].target {
                    own[kept] = own[next];
                    kept += 1;
                }
            }
            self.hits.truncate(start + kept);
        }
    }

    /// Says whether the shot was stopped.
    fn follow(&mut self, pass: &Pass<'_>, [first, last]: [u32; 2]) -> bool {
        let Pass { flight, grazing, .. } = *pass;
        let at = |age: u32| flight.position_at(age).as_dvec2() / 4_294_967_296.0;
        let radius = self.sweep.radius + if grazing { self.sweep.graze } else { 0.0 };
        let ticks = f64::from(last - first);
        let pull = IVec2::from(flight.acceleration).as_dvec2().length() / 65536.0;
        let stray = pull * ticks * ticks / (8.0 * TICKS * TICKS);
        if stray > STRAY {
            // The mean velocity is held to 1/4096 along each axis, which an old shot feels.
            let rounding = f64::from(last) / (TICKS * 2048.0);
            let middle = first.midpoint(last);
            return self.field.is_near(&Line::new(at(first), at(last), radius + stray + rounding))
                && (self.follow(pass, [first, middle]) || self.follow(pass, [middle, last]));
        }

        let (line, start) = (Line::new(at(first), at(last), radius), self.hits.len());
        let goes_on = grazing || self.sweep.piercing;
        self.field.touch(&line, goes_on, self.owners, self.contacts);
        while let Some((fraction, Contact { target, point, normal })) = self.contacts.pop() {
            // Back off along the path until it is clear, but by no more than half a pixel.
            let early = (stray + CLEARANCE) / line.step.dot(normal).abs();
            let fraction = fraction - early.min(0.5 / line.step.length()).min(1.0);
            let age = ((f64::from(first) + fraction * ticks) as u32).max(pass.first);
            let time = (flight.birth() + i64::from(age)) as f64 / TICKS;
            let shot = self.pool.view.id_at(pass.slot);
            self.hits.push(Hit { shot, target, time, point, normal, grazed: grazing });
        }
        !goes_on && self.hits.len() > start
    }
}
