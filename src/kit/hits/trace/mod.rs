//! One shot against the targets.
//!
//! Its path is cut into straight lines, the more finely the nearer it comes to anything. They meet
//! end to end, in one sweep and from one to the next, so nothing is skipped.

mod safety;

use glam::DVec2;

pub(super) use self::safety::{CLEARANCE, MARGIN};
use self::safety::{MOST_LEAD, lead};
use super::geometry::{Line, Overlap};
use super::search::{Search, Touch};
use crate::{Hit, Pool, ShotPath, Sweep};

/// Pixels by which a line may stray from the path, when it only has to rule a hit out.
const COARSE: f64 = 1.0 / 64.0;
/// Pixels by which a line may stray from the path, when it decides a hit.
const FINE: f64 = 1.0 / 1024.0;
/// Pixels a second below which a velocity's rounding can hide which way it points.
pub(super) const SLOW: f64 = 1.0 / 1024.0;

/// A hit, and how it came about.
#[derive(Clone, Copy)]
pub(super) struct Strike {
    pub hit: Hit,
    /// Whether the shot began its path on the target.
    pub embedded: bool,
    /// The shot's velocity as the target sees it.
    pub velocity: DVec2,
}

impl Strike {
    /// Pixels a second at which the shot nears the surface.
    fn closing(&self) -> f64 {
        -self.velocity.dot(self.hit.normal)
    }
}

/// Memory that is reused from shot to shot.
#[derive(Default)]
pub(super) struct Scratch {
    touches: Vec<Touch>,
    strikes: Vec<Strike>,
}

pub(super) struct Tracer<'a> {
    pub search: Search<'a>,
    scratch: &'a mut Scratch,
    radius: f64,
    /// The sweep's end, and one over its length, or 0 if it has none.
    to: f64,
    rate: f64,
    /// Whether the present shot has come within [`MARGIN`] of anything.
    came_near: bool,
}

/// One search along one shot.
#[derive(Clone, Copy)]
struct Pass<'a> {
    path: &'a ShotPath<'a>,
    radius: f64,
    /// What becomes of the pieces that the shot overlaps at the start of its path.
    overlap: Overlap,
    /// Whether it finds every target instead of the first.
    goes_on: bool,
    grazing: bool,
}

impl<'a> Tracer<'a> {
    pub fn new(search: Search<'a>, scratch: &'a mut Scratch, sweep: &Sweep) -> Self {
        let [from, to] =
            [sweep.from, sweep.to].map(|time| ticks(time).round_ties_even() * Pool::TICK);
        let rate = if from < to { 1.0 / (to - from) } else { 0.0 };
        Self { search, scratch, radius: sweep.radius, to, rate, came_near: false }
    }

    /// The shot's first hit.
    #[inline]
    pub fn first(&mut self, path: &ShotPath<'_>, overlap: Overlap) -> Option<Strike> {
        let pass = Pass { path, radius: self.radius, overlap, goes_on: false, grazing: false };
        self.came_near = false;
        self.scratch.strikes.clear();
        if self.follow(&pass, [path.start(), path.end()]) {
            return self.scratch.strikes.pop();
        }
        if self.came_near { self.last_chance(path) } else { None }
    }

    /// The shot's hits on everything in its way, in order. A target may come more than once.
    pub fn pierce(&mut self, path: &ShotPath<'_>) -> &[Strike] {
        let (radius, overlap) = (self.radius, Overlap::UnlessLeavingEdge);
        // Only the first can have a safe time, since the shot goes on through its target.
        let first = self.first(path, overlap);
        self.scratch.strikes.clear();
        if let Some(first) = first {
            self.follow(
                &Pass { path, radius, overlap, goes_on: true, grazing: false },
                [path.start(), path.end()],
            );
            if let Some(same) =
                self.scratch.strikes.iter_mut().find(|strike| strike.hit.target == first.hit.target)
            {
                *same = first;
            }
        }
        &self.scratch.strikes
    }

    /// Like [`pierce`](Self::pierce), for what comes within `graze` of the shot before `until`.
    pub fn graze(&mut self, path: &ShotPath<'_>, graze: f64, until: f64) -> &[Strike] {
        let (radius, overlap) = (self.radius + graze, Overlap::Always);
        self.scratch.strikes.clear();
        self.follow(
            &Pass { path, radius, overlap, goes_on: true, grazing: true },
            [path.start(), until],
        );
        &self.scratch.strikes
    }

    /// When the shot is first no longer deep inside targets, if that is before its path ends.
    pub fn surfacing(&mut self, path: &ShotPath<'_>) -> Option<f64> {
        const MOST_STEPS: f64 = 256.0;
        let (start, end) = (path.start(), path.end());
        let mut touches = |time: f64, offset: DVec2| {
            let at = path.position(time) + offset;
            let disc = Line::new(at, at, self.radius).lagging([self.lag(time); 2]);
            self.search.first(&disc).is_some()
        };
        let slant = DVec2::splat(CLEARANCE);
        if ![slant, -slant, slant.perp(), -slant.perp()].into_iter().all(|way| touches(start, way))
        {
            return Some(start);
        }
        let half_pixels = 2.0 * path.position(start).distance(path.position(end));
        let steps = half_pixels.ceil().clamp(1.0, MOST_STEPS);
        let time_at = |step: u32| start + tick_before((end - start) * f64::from(step) / steps);
        (1..=steps as u32).map(time_at).find(|&time| !touches(time, DVec2::ZERO))
    }

    /// Whether a shot that went straight between two places would run into a target that is still.
    pub fn enters_still_target(&mut self, from: DVec2, to: DVec2) -> bool {
        let line = Line::new(from, to, self.radius).overlapping(Overlap::IfEntering);
        self.search.each(&line, &mut self.scratch.touches);
        let bodies = self.search.bodies;
        self.scratch.touches.drain(..).any(|touch| bodies[touch.target].movement == DVec2::ZERO)
    }

    /// A hit on a target that the shot is in at the end of its path, however slightly.
    pub fn overlap_at_end(&mut self, path: &ShotPath<'_>) -> Option<Hit> {
        let end = path.end();
        let touch = self.search.first(&self.line(path, [end; 2], self.radius))?;
        Some(self.strike_at(path, path.position(end), end, &touch).hit)
    }

    /// Adds up the normals of the targets that a shot at this place and time all but touches.
    pub fn sum_of_normals(&mut self, at: DVec2, time: f64) -> DVec2 {
        let (lag, bodies) = (self.lag(time), self.search.bodies);
        let disc = Line::new(at, at, self.radius + 2.0 * MARGIN).lagging([lag; 2]);
        self.search.each(&disc, &mut self.scratch.touches);
        let normal = |touch: Touch| touch.piece.nearest(at + bodies[touch.target].movement * lag).1;
        self.scratch.touches.drain(..).map(normal).sum()
    }

    /// The shots' radius in pixels.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The share of their movement that targets still have to make at `time`.
    #[inline]
    pub fn lag(&self, time: f64) -> f64 {
        (self.to - time) * self.rate
    }

    /// Pixels a second.
    pub fn velocity_of(&self, target: usize) -> DVec2 {
        self.search.bodies[target].movement * self.rate
    }

    #[inline]
    fn line(&self, path: &ShotPath<'_>, times: [f64; 2], radius: f64) -> Line {
        let [from, to] = times.map(|time| path.position(time));
        Line::new(from, to, radius).lagging(times.map(|time| self.lag(time)))
    }

    /// Lists the strikes between two times, and says whether the shot was stopped.
    fn follow(&mut self, pass: &Pass<'_>, times @ [first, last]: [f64; 2]) -> bool {
        let path = pass.path;
        let bound = path.stray(first, last).length();
        let outline = self.line(path, times, pass.radius + bound + MARGIN);
        if !self.search.index.may_touch(&outline) {
            return false;
        }
        // Halving does not shrink the part of the bound that comes from rounding.
        let stray = bound - path.stray(last, last).length();
        if stray > COARSE && last - first > Pool::TICK {
            let middle = tick_before(first.midpoint(last));
            return self.search.is_near(&outline)
                && (self.follow(pass, [first, middle]) || self.follow(pass, [middle, last]));
        }
        if pass.grazing {
            return self.decide(pass, times, stray);
        }

        let Some(near) = self.search.first(&outline) else { return false };
        self.came_near = true;
        if !pass.goes_on
            && let Some(strike) = self.plain_strike(pass, times, bound, near)
        {
            self.scratch.strikes.push(strike);
            return true;
        }
        // The stray goes with the square of the time.
        let count = (stray.min(COARSE) / FINE).sqrt().ceil().max(1.0);
        let time_at = |part: u32| first + tick_before((last - first) * f64::from(part) / count);
        let nearest_part = (near.fraction * count).min(count - 1.0);
        (nearest_part as u32..count as u32).any(|part| {
            self.decide(pass, [time_at(part), time_at(part + 1)], stray / (count * count))
        })
    }

    /// Settles most hits without a further search. `near` is the first piece that the shot may come
    /// within [`MARGIN`] of, so that moment is a safe time, if it then runs straight into the piece.
    fn plain_strike(
        &self,
        pass: &Pass<'_>,
        times: [f64; 2],
        stray: f64,
        near: Touch,
    ) -> Option<Strike> {
        let line = self.line(pass.path, times, pass.radius - stray);
        let relative = line.seen_from(self.search.bodies[near.target].movement);
        let touch = Touch { fraction: near.piece.entry(&relative)?, ..near };
        let strike = self.strike(pass, &line, times, &touch);
        if strike.embedded {
            let is_deep = !relative.is_at_edge(&near.piece, relative.at(0.0));
            return (is_deep && pass.overlap == Overlap::UnlessLeavingEdge).then_some(strike);
        }
        let safe = tick_before(times[0] + near.fraction * (times[1] - times[0]));
        let is_plain = safe > times[0]
            && stray <= COARSE
            && (strike.hit.time - safe) * strike.velocity.length() <= MOST_LEAD
            && self.is_steady(pass.path, &strike, safe);
        is_plain.then(|| self.moved_to(strike, safe))
    }

    /// Whether the shot was already well on its way into a strike at an earlier time.
    fn is_steady(&self, path: &ShotPath<'_>, strike: &Strike, earlier: f64) -> bool {
        let velocity = path.velocity(earlier) - self.velocity_of(strike.hit.target);
        -velocity.dot(strike.hit.normal) > 0.5 * strike.closing().abs()
    }

    /// Like [`follow`](Self::follow), where the path is within `stray` of being straight.
    fn decide(&mut self, pass: &Pass<'_>, times: [f64; 2], stray: f64) -> bool {
        let is_start = times[0] == pass.path.start();
        let overlap = if is_start || pass.grazing { pass.overlap } else { Overlap::IfEntering };
        let line = self.line(pass.path, times, pass.radius + stray).overlapping(overlap);
        if !pass.goes_on {
            let strike =
                self.search.first(&line).and_then(|touch| self.stop(pass, &line, times, touch));
            self.scratch.strikes.extend(strike);
            return strike.is_some();
        }
        self.search.each(&line, &mut self.scratch.touches);
        while let Some(touch) = self.scratch.touches.pop() {
            let strike = self.strike(pass, &line, times, &touch);
            let time = tick_before(strike.hit.time - lead(&strike)).max(pass.path.start());
            self.scratch.strikes.push(self.moved_to(strike, time));
        }
        false
    }

    /// The strike at the very moment of a touch.
    fn strike(
        &self,
        pass: &Pass<'_>,
        line: &Line,
        [first, last]: [f64; 2],
        touch: &Touch,
    ) -> Strike {
        let time = first + touch.fraction * (last - first);
        let strike = self.strike_at(pass.path, line.at(touch.fraction), time, touch);
        let embedded = touch.fraction == 0.0 && first == pass.path.start();
        Strike { embedded, hit: Hit { grazed: pass.grazing, ..strike.hit }, ..strike }
    }

    fn strike_at(&self, path: &ShotPath<'_>, position: DVec2, time: f64, touch: &Touch) -> Strike {
        let (target, shift) = (touch.target, self.shift(touch, time));
        let (point, normal) = touch.piece.nearest(position + shift);
        let hit =
            Hit { shot: path.id(), target, time, point: point - shift, normal, grazed: false };
        Strike { hit, embedded: false, velocity: path.velocity(time) - self.velocity_of(target) }
    }

    /// The strike at a nearby time, with its point where the target has it then.
    fn moved_to(&self, strike: Strike, time: f64) -> Strike {
        let point =
            strike.hit.point + self.velocity_of(strike.hit.target) * (time - strike.hit.time);
        Strike { hit: Hit { time, point, ..strike.hit }, ..strike }
    }

    /// From where the touched target is at `time` to where it ends up.
    fn shift(&self, touch: &Touch, time: f64) -> DVec2 {
        self.search.bodies[touch.target].movement * self.lag(time)
    }

    /// The strike of a shot that stops at its first touch.
    fn stop(
        &mut self,
        pass: &Pass<'_>,
        line: &Line,
        times: [f64; 2],
        touch: Touch,
    ) -> Option<Strike> {
        let (path, mut strike) = (pass.path, self.strike(pass, line, times, &touch));
        let closing = strike.closing();
        let center = line.at(0.0) + self.shift(&touch, times[0]);
        let is_on_its_way_out = touch.fraction == 0.0
            && match line.overlap {
                Overlap::IfEntering => closing <= SLOW,
                _ => closing < 0.0 && line.is_at_edge(&touch.piece, center),
            };
        if is_on_its_way_out {
            // The line leads in although the shot sets out the other way. It hits when it is back,
            // unless it meets something else first.
            if let Some(other) = self.search.first(&line.overlapping(Overlap::Never)) {
                return self.stop(pass, line, times, other);
            }
            let velocity = path.velocity(times[1]) - self.velocity_of(touch.target);
            if velocity.dot(strike.hit.normal) >= 0.0 {
                return None;
            }
            strike = Strike { velocity, ..self.moved_to(strike, times[1]) };
        } else if strike.embedded {
            return Some(strike);
        }
        let time = self.safe_time(path, &touch, &strike);
        Some(self.moved_to(strike, time))
    }
}

#[inline]
fn ticks(seconds: f64) -> f64 {
    seconds / Pool::TICK
}

/// The last tick that is no later than `time`.
#[inline]
fn tick_before(time: f64) -> f64 {
    ticks(time).floor() * Pool::TICK
}
