//! A whole pool against the targets, over a span of time.
//!
//! An arc is halved until its pieces are straight enough, and a piece that is near nothing is
//! dropped whole. Pieces meet end to end, in one sweep and from one to the next, so nothing is skipped.

use glam::DVec2;

use super::checked_radius;
use super::geometry::Line;
use super::search::{Field, Owners};
use super::targets::Prepared;
use crate::{Contact, Pool, Result, ShotId, ShotPath, Targets};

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
        let paths = pool.paths(sweep.from, sweep.to)?;
        checked_radius("the shots' radius", sweep.radius, Sweep::MOST_RADIUS)?;
        checked_radius("the graze", sweep.graze, Sweep::MOST_RADIUS)?;
        let Prepared { field, owners, contacts, hits } = self.prepare()?;
        hits.clear();
        let mut tracer = Tracer { field, owners, contacts, hits, sweep };
        paths.for_each(|path| tracer.trace(&path));
        // Times are whole ticks. No two keys are equal, so every platform gets the same order.
        tracer.hits.sort_unstable_by_key(|hit| {
            ((hit.time / Pool::TICK) as i64, hit.shot.slot(), !hit.grazed, hit.target)
        });
        Ok(tracer.hits)
    }
}

/// The last tick that is no later than `time`.
fn tick_before(time: f64) -> f64 {
    (time / Pool::TICK).floor() * Pool::TICK
}

struct Tracer<'a> {
    field: Field<'a>,
    owners: &'a mut Owners,
    contacts: &'a mut Vec<(f64, Contact)>,
    hits: &'a mut Vec<Hit>,
    sweep: Sweep,
}

impl Tracer<'_> {
    /// Adds the hits and grazes of one shot.
    #[inline]
    fn trace(&mut self, path: &ShotPath<'_>) {
        let (start, mut times) = (self.hits.len(), [path.start(), path.end()]);
        let stopped = self.follow(path, false, times);
        if self.sweep.graze > 0.0 {
            if stopped {
                times[1] = self.hits[start].time;
            }
            self.follow(path, true, times);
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
    fn follow(&mut self, path: &ShotPath<'_>, grazing: bool, [first, last]: [f64; 2]) -> bool {
        let (from, to) = (path.position(first), path.position(last));
        let radius = self.sweep.radius + if grazing { self.sweep.graze } else { 0.0 };
        let bound = path.stray(first, last).length();
        // Halving does not shrink the part of the bound that is due to rounding.
        let stray = bound - path.stray(last, last).length();
        if stray > STRAY {
            let middle = tick_before(first.midpoint(last));
            return self.field.is_near(&Line::new(from, to, radius + bound))
                && (self.follow(path, grazing, [first, middle])
                    || self.follow(path, grazing, [middle, last]));
        }

        let (line, start) = (Line::new(from, to, radius), self.hits.len());
        let goes_on = grazing || self.sweep.piercing;
        self.field.touch(&line, goes_on, self.owners, self.contacts);
        while let Some((fraction, Contact { target, point, normal })) = self.contacts.pop() {
            // Back off along the path until it is clear, but by no more than half a pixel.
            let early = (stray + CLEARANCE) / line.step.dot(normal).abs();
            let fraction = fraction - early.min(0.5 / line.step.length()).min(1.0);
            let time = tick_before(first + fraction * (last - first)).max(path.start());
            let shot = path.id();
            self.hits.push(Hit { shot, target, time, point, normal, grazed: grazing });
        }
        !goes_on && self.hits.len() > start
    }
}
