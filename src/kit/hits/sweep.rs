//! A whole pool against the targets, over a span of time.

use glam::DVec2;

use super::checked_up_to;
use super::geometry::Overlap;
use super::repeats::{Repeats, Verdict};
use super::targets::Prepared;
use super::trace::{Strike, Tracer};
use crate::{Pool, Result, ShotId, ShotPath, Targets};

/// What to ask of [`Targets::sweep`] or [`Targets::bounce`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sweep {
    pub(super) from: f64,
    pub(super) to: f64,
    pub(super) radius: f64,
    pub(super) graze: f64,
    pub(super) piercing: bool,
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

    pub(super) fn check(&self) -> Result {
        checked_up_to("the shots' radius", self.radius, Self::MOST_RADIUS)?;
        checked_up_to("the graze", self.graze, Self::MOST_RADIUS).map(drop)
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
    /// See [`Contact::point`](crate::Contact::point).
    pub point: DVec2,
    /// See [`Contact::normal`](crate::Contact::normal). For a shot that is inside the target and
    /// on its way out, it lies across the motion, so that a reflection does not turn the shot back.
    pub normal: DVec2,
    /// Whether it only came within the [`graze`](Sweep::graze).
    pub grazed: bool,
}

impl Targets {
    /// Where the pool's shots meet the targets, earliest first and then by slot. Touching counts,
    /// and a shot that starts on a target hits it at once, unless it is just leaving its edge.
    ///
    /// After redirecting shots, sweep the same span again until nothing is hit, or let
    /// [`bounce`](Self::bounce) do it all.
    ///
    /// Sweep before spawning, or a new shot may take the slot of one that died during the span.
    pub fn sweep(&mut self, pool: &Pool, sweep: Sweep) -> Result<&[Hit]> {
        let paths = pool.paths(sweep.from, sweep.to)?;
        sweep.check()?;
        let Prepared { search, scratch, repeats, hits, .. } = self.prepare()?;
        hits.clear();
        repeats.begin(&sweep);
        let mut tracer = Tracer::new(search, scratch, &sweep);
        for path in paths {
            let (start, mut until) = (hits.len(), path.end());
            if sweep.piercing {
                hits.extend(tracer.pierce(&path).iter().map(reported));
            } else if let Some(strike) = first_strike(&mut tracer, repeats, pool, &path) {
                hits.push(reported(&strike));
                until = strike.hit.time;
            }
            if sweep.graze > 0.0 {
                hits.extend(tracer.graze(&path, sweep.graze, until).iter().map(|graze| graze.hit));
            }
            if hits.len() > start + 1 {
                keep_one_for_each_target(hits, start);
            }
        }
        sort(hits);
        Ok(hits)
    }
}

#[inline]
fn first_strike(
    tracer: &mut Tracer<'_>,
    repeats: &mut Repeats,
    pool: &Pool,
    path: &ShotPath<'_>,
) -> Option<Strike> {
    let strike = tracer.first(path, Overlap::UnlessLeavingEdge)?;
    if !strike.embedded && strike.hit.time > path.start() {
        return Some(strike);
    }
    match repeats.judge(&strike.hit, pool.redirections()) {
        Verdict::New => Some(strike),
        Verdict::Known => {
            // The seams inside a wall of pixels or tiles are no surfaces to bounce off.
            let rest = pool.path(path.id(), tracer.surfacing(path)?, path.end()).ok()??;
            tracer.first(&rest, Overlap::IfEntering)
        }
        Verdict::Pinched => {
            // This normal reflects it back along the surface.
            let (heading, along) = (strike.velocity.normalize_or_zero(), strike.hit.normal.perp());
            let back = -along * along.dot(heading).signum();
            let normal = (back - heading).normalize_or(back);
            Some(Strike { hit: Hit { normal, ..strike.hit }, ..strike })
        }
        Verdict::Crushed => None,
    }
}

/// The hit, with the normal that [`Hit::normal`] promises.
fn reported(&Strike { hit, embedded, velocity }: &Strike) -> Hit {
    if !embedded || velocity.dot(hit.normal) <= 0.0 {
        return hit;
    }
    let across = velocity.perp().normalize_or(hit.normal);
    Hit { normal: across * across.dot(hit.normal).signum(), ..hit }
}

/// Of the hits from `start` on, keeps each target's first, or else its first graze.
fn keep_one_for_each_target(hits: &mut Vec<Hit>, start: usize) {
    let own = &mut hits[start..];
    own.sort_by_key(|hit| (hit.target, hit.grazed));
    let mut kept = 1;
    for next in 1..own.len() {
        if own[next].target != own[kept - 1].target {
            own[kept] = own[next];
            kept += 1;
        }
    }
    hits.truncate(start + kept);
}

/// Earliest first. Hits that tie are ordered by all else, so every platform gets the same order.
pub(super) fn sort(hits: &mut [Hit]) {
    let bits = |vector: DVec2| vector.to_array().map(f64::to_bits);
    let rest =
        |hit: &Hit| (hit.shot.slot(), !hit.grazed, hit.target, bits(hit.point), bits(hit.normal));
    hits.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then_with(|| rest(a).cmp(&rest(b))));
}
