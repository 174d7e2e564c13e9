//! Shots that bounce off the targets, slide along them and come to rest.

use glam::DVec2;

use super::escape::way_out;
use super::geometry::{Line, Overlap};
use super::sweep::sort;
use super::targets::Prepared;
use super::trace::{SLOW, Strike, Tracer};
use super::{checked_point, checked_up_to};
use crate::{Error, Hit, Pool, Result, ShotId, ShotPath, Sweep, Targets, limits};

/// Pixels. A shot that slides is thrown this high, so that it has few contacts and never sinks.
const HOP: f64 = 1.0 / 32.0;
/// Pixels within which a surface holds up a shot at rest.
const SUPPORT: f64 = 1.0 / 8.0;
/// A shot is jammed after this many bounces within this many pixels of one place.
const JAMMED: (u32, f64) = (64, 1.0 / 16.0);

/// How shots leave what they hit. See [`Targets::bounce`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Bounce {
    restitution: f64,
    friction: f64,
}

impl Bounce {
    /// The largest coefficient of friction.
    pub const MOST_FRICTION: f64 = 100.0;

    /// A shot keeps this share, from 0 to 1, of its speed into a surface. There is no friction.
    pub fn new(restitution: f64) -> Self {
        Self { restitution, friction: 0.0 }
    }

    /// The coefficient of friction: about 0.1 for ice and 1 for rubber. A shot can rest on a slope
    /// that is no steeper than this many pixels down for each one across.
    pub fn friction(self, friction: f64) -> Self {
        Self { friction, ..self }
    }
}

/// What [`Targets::bounce`] has yet to deal with. Between calls it only keeps its memory.
#[derive(Default)]
pub(super) struct Pending {
    /// Resting shots that nothing holds up, with the time and their pull.
    falling: Vec<(ShotId, f64, DVec2)>,
    strikes: Vec<Strike>,
}

impl Targets {
    /// Bounces the pool's shots off the targets, as often as it takes to reach the sweep's end.
    /// It gives the impacts, earliest first, and leaves out the contacts of sliding and resting.
    ///
    /// A shot that is inside a target, or is crushed by one, is put outside it. One that comes to a
    /// stop [rests](Pool::rest) until something hits it or what held it up is gone.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let mut pool = Pool::new(&atlas, 100)?;
    /// # let coin = pool.add_look(atlas.add_frame(&Image::from_fn([4, 4], |_| Color::WHITE)?.into(), 0.0)?)?;
    /// let mut walls = Targets::new(&atlas)?;
    /// walls.add_box([-500.0, 50.0], [500.0, 51.0])?;
    /// let coin = pool.spawn(0.0, Shot::new(coin).velocity([40.0, -90.0]).acceleration([0.0, 300.0]))?;
    /// walls.bounce(&mut pool, Sweep::new(0.0, 9.0).radius(2.0), Bounce::new(0.6).friction(0.3))?;
    /// let coin = pool.state(coin, 9.0).unwrap();
    /// assert_eq!((coin.position.y.round(), coin.velocity), (48.0, DVec2::ZERO));
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn bounce(&mut self, pool: &mut Pool, sweep: Sweep, bounce: Bounce) -> Result<&[Hit]> {
        sweep.check()?;
        checked_up_to("the restitution", bounce.restitution, 1.0)?;
        checked_up_to("the friction", bounce.friction, Bounce::MOST_FRICTION)?;
        if sweep.piercing || sweep.graze > 0.0 {
            return Err(Error::invalid("shots that bounce cannot pierce or graze: sweep for that"));
        }
        let Prepared { search, scratch, hits, pending, .. } = self.prepare()?;
        let Pending { falling, strikes } = pending;
        hits.clear();
        let mut solver =
            Solver { tracer: Tracer::new(search, scratch, &sweep), sweep, bounce, hits };

        for path in pool.paths(sweep.from, sweep.to)? {
            if let Some(pull) = pool.resting_pull(path.id())
                && solver.support(path.position(path.start()), pull) == Support::Nothing
            {
                falling.push((path.id(), path.start(), pull));
            }
        }
        for (shot, time, pull) in falling.drain(..) {
            pool.redirect(shot, time, DVec2::ZERO, pull)?;
        }

        let paths = pool.paths(sweep.from, sweep.to)?;
        strikes.extend(
            paths.filter_map(|path| solver.tracer.first(&path, Overlap::UnlessLeavingEdge)),
        );
        for strike in strikes.drain(..) {
            solver.play(pool, strike)?;
        }
        sort(solver.hits);
        Ok(solver.hits)
    }
}

struct Solver<'a> {
    tracer: Tracer<'a>,
    sweep: Sweep,
    bounce: Bounce,
    hits: &'a mut Vec<Hit>,
}

impl Solver<'_> {
    /// Takes a shot from its first strike to the end of the sweep.
    fn play(&mut self, pool: &mut Pool, first: Strike) -> Result {
        let shot = first.hit.shot;
        let (mut next, mut anchor, mut bounces) = (Some(first), DVec2::INFINITY, 0);
        let mut is_pushed = false;
        while let Some(Strike { mut hit, embedded, .. }) = next
            && let Some(state) = pool.state(shot, hit.time)
        {
            if state.position.distance(anchor) > JAMMED.1 {
                (anchor, bounces) = (state.position, 0);
            }
            bounces += 1;
            is_pushed |= self.tracer.velocity_of(hit.target) != DVec2::ZERO;
            if bounces > JAMMED.0 {
                return self.settle_jam(pool, &hit);
            }

            let mut position = state.position;
            if embedded {
                let Some(exit) = way_out(&mut self.tracer, position, &hit) else {
                    return pool.rest(shot, hit.time);
                };
                (position, hit.normal) = exit;
                pool.relocate(shot, hit.time, position)?;
            }
            let pull = pool.resting_pull(shot).unwrap_or(state.acceleration);
            let least_rebound = self.least_rebound(pool, &hit, pull)?;
            match self.rebound(hit, position, state.velocity, pull, least_rebound) {
                Some(velocity) => pool.redirect(shot, hit.time, velocity, pull)?,
                None => pool.rest(shot, hit.time)?,
            }
            let path = pool.path(shot, hit.time, self.sweep.to)?;
            next = path.and_then(|path| self.tracer.first(&path, Overlap::UnlessLeavingEdge));
        }
        // In a wedge that moves, there may be no time at which rounding leaves a shot clear.
        if is_pushed { self.squeeze_out(pool, shot) } else { Ok(()) }
    }

    /// Takes a jammed shot to the end of the sweep. It goes along with what it last hit, unless a
    /// still target is in the way, and is then put outside whatever has closed on it.
    fn settle_jam(&mut self, pool: &mut Pool, hit: &Hit) -> Result {
        let (shot, surface) = (hit.shot, self.tracer.velocity_of(hit.target));
        pool.rest(shot, hit.time)?;
        let Some(path) = pool.path(shot, hit.time, self.sweep.to)? else { return Ok(()) };
        let (end, position) = (path.end(), path.position(path.end()));
        let carried = position + surface * (end - hit.time);
        if surface != DVec2::ZERO
            && checked_point("", carried).is_ok()
            && !self.tracer.enters_still_target(position, carried)
        {
            let pull = pool.resting_pull(shot).unwrap_or_default();
            pool.redirect(shot, end, within_speed_limit(surface), pull)?;
            pool.relocate(shot, end, carried)?;
        }
        self.squeeze_out(pool, shot)
    }

    /// Puts a shot outside anything that it is in at the end of the sweep.
    fn squeeze_out(&mut self, pool: &mut Pool, shot: ShotId) -> Result {
        let end = self.sweep.to;
        let Some(path) = pool.path(shot, end, end)? else { return Ok(()) };
        let overlap = self.tracer.overlap_at_end(&path);
        match overlap.and_then(|hit| way_out(&mut self.tracer, path.position(end), &hit)) {
            Some((exit, _)) => pool.relocate(shot, end, exit),
            None => Ok(()),
        }
    }

    /// The speed away from a surface that throws a shot about a [`HOP`] clear of it.
    ///
    /// Drag also holds a shot back against a surface that advances. That speed is found by trial,
    /// which leaves the shot redirected.
    fn least_rebound(&self, pool: &mut Pool, hit: &Hit, pull: DVec2) -> Result<f64> {
        /// Pixels a second. Slower trials would only cost time.
        const FIRST_BOOST: f64 = 0.25;
        let (surface, normal) = (self.tracer.velocity_of(hit.target), hit.normal);
        let mut speed = hop_speed(-pull.dot(normal)).max(2.0 * SLOW);
        let advance = surface.dot(normal);
        while advance > 0.0 && advance + speed < limits::SPEED / 2.0 {
            pool.redirect(hit.shot, hit.time, normal * (advance + speed), pull)?;
            let next_second = pool.path(hit.shot, hit.time, (hit.time + 1.0).min(limits::TIME))?;
            if next_second.is_none_or(|path| outruns(&path, normal, advance)) {
                break;
            }
            speed = FIRST_BOOST.max(2.0 * speed);
        }
        Ok(speed)
    }

    /// Notes an impact, and gives the shot's velocity after it, or `None` if it comes to rest.
    fn rebound(
        &mut self,
        hit: Hit,
        position: DVec2,
        velocity: DVec2,
        pull: DVec2,
        least_rebound: f64,
    ) -> Option<DVec2> {
        let (normal, surface) = (hit.normal, self.tracer.velocity_of(hit.target));
        let closing = (surface - velocity).dot(normal);
        if closing > 2.0 * least_rebound {
            self.hits.push(hit);
        }
        let rebound = (closing * self.bounce.restitution).max(-closing);
        let leaving = rebound.max(least_rebound);
        // Coulomb's law: the surface slows the shot in proportion to how hard it pushes it.
        let sliding = (velocity - surface).dot(normal.perp());
        let slowed = (sliding.abs() - self.bounce.friction * (closing + leaving)).max(0.0);

        let is_spent = surface == DVec2::ZERO && rebound.max(slowed) < hop_speed(pull.length());
        let stops = is_spent
            && match self.support(position, pull) {
                Support::Nothing => false,
                Support::Ground => slowed < 2.0 * SLOW,
                Support::Wedge => true,
            };
        let velocity = surface + normal * leaving + normal.perp() * slowed.copysign(sliding);
        (!stops).then(|| within_speed_limit(velocity))
    }

    /// What keeps a still shot from following its pull.
    fn support(&mut self, position: DVec2, pull: DVec2) -> Support {
        let Some(down) = pull.try_normalize() else { return Support::Ground };
        let Some(normal) = self.obstacle(position, down) else { return Support::Nothing };
        let (pressing, slipping) = (-down.dot(normal), down.reject_from_normalized(normal));
        if slipping.length() <= self.bounce.friction * pressing + 1e-9 {
            return Support::Ground;
        }
        match self.obstacle(position, slipping.normalize()) {
            // Both surfaces push it away from the other, and together they bear the pull.
            Some(other) if other.perp_dot(down) * normal.perp_dot(down) <= 0.0 => Support::Wedge,
            _ => Support::Nothing,
        }
    }

    /// The normal of a still target within [`SUPPORT`] of the shot, in one direction.
    fn obstacle(&mut self, position: DVec2, way: DVec2) -> Option<DVec2> {
        let line = Line::new(position, position + way * SUPPORT, self.sweep.radius);
        let touch = self.tracer.search.first(&line.overlapping(Overlap::IfEntering))?;
        let is_still = self.tracer.velocity_of(touch.target) == DVec2::ZERO;
        is_still.then(|| touch.piece.nearest(line.at(touch.fraction)).1)
    }
}

fn within_speed_limit(velocity: DVec2) -> DVec2 {
    velocity / (velocity.abs().max_element() / (limits::SPEED - 1.0)).max(1.0)
}

/// The speed that throws a shot a [`HOP`] high against a pull.
fn hop_speed(pull: f64) -> f64 {
    (2.0 * HOP * pull.max(0.0)).sqrt()
}

/// Whether a shot gets half a [`HOP`] ahead of a surface that follows it at a speed of `advance`,
/// or else is never caught by it.
fn outruns(path: &ShotPath<'_>, normal: DVec2, advance: f64) -> bool {
    let (start, origin) = (path.start(), path.position(path.start()));
    let lead = |ticks: u32| {
        let seconds = f64::from(ticks) * Pool::TICK;
        (path.position(start + seconds) - origin).dot(normal) - advance * seconds
    };
    let ticks = ((path.end() - start) / Pool::TICK) as u32;
    let mut halvings =
        std::iter::successors(Some(ticks), |&ticks| (ticks > 1).then_some(ticks / 2));
    lead(ticks) >= 0.0 || halvings.any(|ticks| lead(ticks) >= HOP / 2.0)
}

#[derive(PartialEq)]
enum Support {
    Nothing,
    /// One surface, on which friction is enough.
    Ground,
    /// Two surfaces that meet below the shot.
    Wedge,
}
