//! When a hit is said to happen.
//!
//! A redirected shot restarts from a rounded position. So a hit's time is chosen to leave that
//! position clear of every target, which is what keeps a bouncing shot out of the walls.

use glam::DVec2;

use super::{FINE, SLOW, Strike, Tracer, tick_before};
use crate::kit::hits::geometry::{Line, Overlap};
use crate::kit::hits::search::Touch;
use crate::{Pool, ShotPath};

/// Pixels that a shot which is redirected at its hit keeps clear of every target.
pub const CLEARANCE: f64 = 1.0 / 128.0;
/// A shot that is this many pixels clear is still [`CLEARANCE`] clear once it is rounded.
pub const MARGIN: f64 = CLEARANCE + ShotPath::RESTART_ERROR;
/// Pixels along its path that a shot is stopped short by, unless it needs more to be clear.
pub(super) const MOST_LEAD: f64 = 0.5;
/// Pixels that floats may lose anywhere in the world.
const NOISE: f64 = 1e-7;

impl Tracer<'_> {
    /// A shot that ends the sweep a hair short of a target hits it now, if the next sweep would
    /// have no safe time left to give.
    pub(super) fn last_chance(&mut self, path: &ShotPath<'_>) -> Option<Strike> {
        let (start, end) = (path.start(), path.end());
        let (position, lag) = (path.position(end), self.lag(end));
        // A shot that flies straight and fast meets a surface once, so it needs no room to spare.
        // Any other may be pressed against it again and again, and rounded deeper each time.
        let is_passing = path.stray(start, end) == DVec2::ZERO
            && position.distance(path.position(start)) > 8.0 * MARGIN;
        let needed = if is_passing { 0.0 } else { CLEARANCE };
        let (gap, mut touch) = self.search.nearest(path.restart(end), lag, self.radius + needed)?;
        let at_start = self.clearance(path, start);
        if at_start < -NOISE || gap - self.radius >= needed.min(at_start) - NOISE {
            return None;
        }
        let mut strike = self.strike_at(path, position, end, &touch);
        if strike.closing() <= 0.0 {
            // It is leaving the nearest surface, but in a wedge it is heading into another.
            let ahead = position + strike.velocity.normalize_or_zero() * FINE;
            let line = Line::new(position, ahead, self.radius + 2.0 * MARGIN).lagging([lag; 2]);
            touch = self.search.first(&line.overlapping(Overlap::IfEntering))?;
            strike = self.strike_at(path, position, end, &touch);
        }
        let time = self.safe_time(path, &touch, &strike);
        Some(self.moved_to(strike, time))
    }

    /// A tick shortly before a strike at which the shot can be redirected. It then restarts
    /// [`CLEARANCE`] clear of everything, or else as clear as it can be found to.
    pub(super) fn safe_time(&mut self, path: &ShotPath<'_>, touch: &Touch, strike: &Strike) -> f64 {
        let start = path.start();
        // A guess serves unless the shot has only just begun to fall towards the target.
        let guess = Some(tick_before(strike.hit.time - lead(strike)))
            .filter(|&guess| guess > start && self.is_steady(path, strike, guess));
        if let Some(guess) = guess
            && self.clearance(path, guess) >= CLEARANCE - NOISE
        {
            return guess;
        }

        let (start, least) = self.clearest(path, tick_before(strike.hit.time));
        let from_piece = |tracer: &Self, time: f64| {
            touch.piece.gap(path.restart(time) + tracer.shift(touch, time)) - tracer.radius
        };
        let least_from_piece = from_piece(self, start).min(CLEARANCE) - NOISE;
        let mut is_safe = |time: f64| {
            from_piece(self, time) >= least_from_piece
                && (least < -NOISE || self.clearance(path, time) >= least - NOISE)
        };
        if let Some(guess) = guess.filter(|&guess| guess > start && is_safe(guess)) {
            return guess;
        }
        // The latest safe tick, so that a shot which is coming to rest still gets on in time.
        let (mut safe, mut step) = (tick_before(strike.hit.time), Pool::TICK);
        let mut too_late = safe;
        while safe > start && !is_safe(safe) {
            (too_late, safe, step) = (safe, (safe - step).max(start), 2.0 * step);
        }
        while too_late - safe > Pool::TICK {
            let middle = tick_before(safe.midpoint(too_late));
            *if is_safe(middle) { &mut safe } else { &mut too_late } = middle;
        }
        safe
    }

    /// A time up to `until` with the best [`clearance`](Self::clearance) among a few, and that.
    /// So a shot wins back what rounding has taken from it, and never creeps into a surface.
    fn clearest(&mut self, path: &ShotPath<'_>, until: f64) -> (f64, f64) {
        const TRIES: u32 = 8;
        let start = path.start();
        let mut best = (start, self.clearance(path, start));
        for share in (1..TRIES).map(|number| f64::from(number) / f64::from(TRIES)) {
            if best.1 >= CLEARANCE - NOISE {
                break;
            }
            let time = start + tick_before((until - start) * share);
            let clearance = self.clearance(path, time);
            if clearance > best.1.max(0.0) + NOISE {
                best = (time, clearance);
            }
        }
        best
    }

    /// Pixels, up to [`CLEARANCE`], that the shot is clear by if it is redirected at `time`.
    fn clearance(&mut self, path: &ShotPath<'_>, time: f64) -> f64 {
        let nearest =
            self.search.nearest(path.restart(time), self.lag(time), self.radius + CLEARANCE);
        nearest.map_or(CLEARANCE, |(gap, _)| (gap - self.radius).min(CLEARANCE))
    }
}

/// Seconds before a strike at which the shot was [`MARGIN`] clear, or else [`MOST_LEAD`] back.
pub(super) fn lead(strike: &Strike) -> f64 {
    let closing = strike.closing().abs();
    (MARGIN / closing.max(SLOW)).min(MOST_LEAD / strike.velocity.length().max(SLOW))
}
