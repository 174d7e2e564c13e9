//! Aiming: which velocity takes a shot from here to there.
//!
//! Units are pixels, seconds and radians, and y runs down. Every platform gets the same answers.
//!
//! ```
//! use quarrel::ballistics::{Aim, NoSolution};
//! let aim = Aim::new([300.0, 200.0], [100.0, 200.0]).gravity(200.0);
//! let lob = aim.at_elevation(45_f64.to_radians())?;
//! assert!((lob.velocity.length() - 200.0).abs() < 1e-9 && lob.velocity.x < 0.0);
//! assert!(matches!(aim.low(150.0), Err(NoSolution::TooSlow { .. })));
//! # Ok::<(), NoSolution>(())
//! ```

mod roots;
mod trajectory;

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;

use crate::{Error, IntoPoint, limits};
use roots::positive_roots;
pub use trajectory::Trajectory;

/// Why a target cannot be hit in the way that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NoSolution {
    /// The target is out of range, or outruns the shot.
    #[error("the shot is too slow: it needs {least} pixels a second")]
    TooSlow {
        /// The least speed that reaches the target within [`limits::LIFE`].
        least: f64,
    },
    /// No speed at that elevation meets the target.
    #[error("no speed hits the target at that elevation: it lies at {sight} radians")]
    Elevation {
        /// The elevation of the straight line to the target. A still target can be hit at any
        /// elevation between this and π/2.
        sight: f64,
    },
    /// The target is above the apex, or the level above the whole flight.
    #[error("the shot never gets as high as its target")]
    TooLow,
    /// The question has no single answer unless something pulls the shot down.
    #[error("without gravity, a shot flies straight: choose its speed or its time")]
    NoGravity,
    /// The target is at the launch point, so there is no direction to fire in.
    #[error("the target is at the launch point")]
    AlreadyThere,
    /// A number that was given, or the answer, is not finite or is past the [`limits`].
    #[error("{what} is {value}, but it must be from {least} to {most}")]
    OutOfRange {
        /// Which number.
        what: &'static str,
        /// Its value.
        value: f64,
        /// The least that is allowed.
        least: f64,
        /// The most that is allowed.
        most: f64,
    },
}

impl From<NoSolution> for Error {
    fn from(why: NoSolution) -> Self {
        match why {
            NoSolution::OutOfRange { what, value, least, most } => {
                Self::out_of_range(what, value, format_args!("from {least} to {most}"))
            }
            _ => Self::invalid(why),
        }
    }
}

/// A launch point and a target. Each way of solving it gives a [`Trajectory`] that ends on the
/// target and that a [`Pool`](crate::Pool) can fly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Aim {
    from: DVec2,
    to: DVec2,
    gravity: f64,
    drift: DVec2,
}

impl Aim {
    /// At a still target, with no gravity.
    pub fn new<A, B>(from: impl IntoPoint<A>, to: impl IntoPoint<B>) -> Self {
        Self { from: from.into_point(), to: to.into_point(), gravity: 0.0, drift: DVec2::ZERO }
    }

    /// The pull down the screen, in pixels a second squared.
    pub fn gravity(self, gravity: f64) -> Self {
        Self { gravity, ..self }
    }

    /// Aims at where the target will be if it keeps this velocity.
    pub fn leading<K>(self, velocity: impl IntoPoint<K>) -> Self {
        Self { drift: velocity.into_point(), ..self }
    }

    /// The shot that arrives after `seconds`.
    pub fn in_time(self, seconds: f64) -> Result<Trajectory, NoSolution> {
        self.check()?;
        check("the flight time", seconds, 1e-6, limits::LIFE)?;
        let Self { from, gravity, .. } = self;
        Trajectory { from, velocity: self.velocity_for(seconds), gravity, duration: seconds }
            .checked()
    }

    /// The shot at `speed` that arrives first: the flat one.
    pub fn low(self, speed: f64) -> Result<Trajectory, NoSolution> {
        self.in_time(self.times_at(speed)?[0])
    }

    /// The shot at `speed` that arrives last: the lob. Where there is only one, it is that one.
    pub fn high(self, speed: f64) -> Result<Trajectory, NoSolution> {
        self.in_time(self.times_at(speed)?[1])
    }

    /// The shot that leaves `elevation` radians above the horizontal, towards the target.
    ///
    /// For a still target `d` away and `h` below, its speed is
    /// sqrt(d²·g / (h·cos 2θ + h + d·sin 2θ)). Straight up, it is the least speed that gets there.
    pub fn at_elevation(self, elevation: f64) -> Result<Trajectory, NoSolution> {
        /// Radians within which an elevation is vertical: enough for an `f32` quarter turn.
        const UPRIGHT: f64 = 1e-7;
        let (way, drift, gravity) = (self.check()?, self.drift, self.gravity);
        check("the elevation", elevation, -FRAC_PI_2 - UPRIGHT, FRAC_PI_2 + UPRIGHT)?;
        let refusal = match self.gravity {
            0.0 => NoSolution::NoGravity,
            _ => NoSolution::Elevation { sight: libm::atan2(-way.y, way.x.abs()) },
        };
        let upright = elevation.abs() > FRAC_PI_2 - UPRIGHT;
        if upright && way.x == 0.0 && drift.x == 0.0 {
            let rises = elevation > 0.0 && way.y < 0.0 && gravity > 0.0;
            let shot = rises.then(|| self.in_time((-2.0 * way.y / gravity).sqrt())).transpose()?;
            return shot.filter(|shot| shot.velocity.y < 0.0).ok_or(refusal);
        }
        let (sine, cosine) = libm::sincos(elevation);
        let cosine = if upright { 0.0 } else { cosine };
        // A moving target may have crossed to the other side by the time that the shot comes down.
        let times = [cosine, -cosine].into_iter().flat_map(|across| {
            let along = DVec2::new(across, -sine);
            let off_line = [along.perp_dot(way), along.perp_dot(drift), -0.5 * gravity * across];
            positive_roots(&off_line).filter(move |&time| self.velocity_for(time).dot(along) > 1e-9)
        });
        self.in_time(times.min_by(f64::total_cmp).ok_or(refusal)?)
    }

    /// The shot that rises `height` pixels above the launch point, and comes down on the target.
    pub fn with_apex(self, height: f64) -> Result<Trajectory, NoSolution> {
        let way = self.check()?;
        check("the apex's height", height, 0.0, 2.0 * limits::WORLD)?;
        if self.gravity == 0.0 {
            return Err(NoSolution::NoGravity);
        }
        let closing = -(2.0 * self.gravity * height).sqrt() - self.drift.y;
        self.in_time(time_to_fall(way.y, closing, self.gravity)?)
    }

    fn velocity_for(self, seconds: f64) -> DVec2 {
        (self.to - self.from) / seconds + self.drift - DVec2::Y * (0.5 * self.gravity * seconds)
    }

    /// The first and the last time at which a shot at `speed` can arrive.
    fn times_at(self, speed: f64) -> Result<[f64; 2], NoSolution> {
        let (way, drift, half) = (self.check()?, self.drift, 0.5 * self.gravity);
        check("the speed", speed, 0.0, limits::SPEED)?;
        if way == DVec2::ZERO {
            return Err(NoSolution::AlreadyThere);
        }
        // |way + drift·t − ½·g·t²|² = (speed·t)², by powers of t.
        let (a, b, d, e) = (way.dot(way), 2.0 * way.dot(drift), -2.0 * half * drift.y, half * half);
        let c = drift.dot(drift) - 2.0 * half * way.y - speed * speed;
        let mut times = positive_roots(&[a, b, c, d, e]).filter(|&time| time <= limits::LIFE);
        if let Some(first) = times.next() {
            return Ok([first, times.last().unwrap_or(first)]);
        }
        // The speed that is needed is least where its derivative is zero.
        let turning =
            positive_roots(&[-2.0 * a, -b, 0.0, d, 2.0 * e]).filter(|&t| t < limits::LIFE);
        let needed = |time: f64| self.velocity_for(time).length();
        let best = turning.fold(limits::LIFE, |a, b| if needed(b) < needed(a) { b } else { a });
        // At the very edge of the range the two roots are one, and rounding may lose it.
        match needed(best) {
            least if least <= speed * (1.0 + 1e-9) => Ok([best; 2]),
            least => Err(NoSolution::TooSlow { least }),
        }
    }

    /// Gives the way from the launch point to the target.
    fn check(self) -> Result<DVec2, NoSolution> {
        check_both("the launch point", self.from, limits::WORLD)?;
        check_both("the target", self.to, limits::WORLD)?;
        check_both("the target's velocity", self.drift, limits::SPEED)?;
        check("the gravity", self.gravity, 0.0, limits::ACCELERATION)?;
        Ok(self.to - self.from)
    }
}

/// When something that starts down the screen at `speed` is last `drop` pixels lower.
fn time_to_fall(drop: f64, speed: f64, gravity: f64) -> Result<f64, NoSolution> {
    let square = speed * speed + 2.0 * gravity * drop;
    // A drop that is exactly the apex must survive rounding.
    let reaches = square >= -1e-12 * speed * speed;
    let arrival = square.max(0.0).sqrt();
    let time =
        if speed > 0.0 { 2.0 * drop / (arrival + speed) } else { (arrival - speed) / gravity };
    if reaches && time >= 0.0 { Ok(time) } else { Err(NoSolution::TooLow) }
}

fn check(what: &'static str, value: f64, least: f64, most: f64) -> Result<(), NoSolution> {
    let fits = (least..=most).contains(&value);
    if fits { Ok(()) } else { Err(NoSolution::OutOfRange { what, value, least, most }) }
}

fn check_both(what: &'static str, value: DVec2, limit: f64) -> Result<(), NoSolution> {
    value.to_array().into_iter().try_for_each(|value| check(what, value, -limit, limit))
}
