//! One flight under gravity.

use glam::DVec2;

use super::{NoSolution, check, check_both, time_to_fall};
use crate::{IntoPoint, Shot, limits};

/// A flight from its launch to its end. Fire it with [`Shot::along`](crate::Shot::along).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trajectory {
    /// The launch point.
    pub from: DVec2,
    /// Pixels a second at the launch. Upward is negative y.
    pub velocity: DVec2,
    /// Pixels a second squared, down the screen.
    pub gravity: f64,
    /// The flight time in seconds.
    pub duration: f64,
}

impl Trajectory {
    /// The flight of a shot whose velocity is known, until it comes down to the level `y`.
    pub fn landing<A, B>(
        from: impl IntoPoint<A>,
        velocity: impl IntoPoint<B>,
        gravity: f64,
        y: f64,
    ) -> Result<Self, NoSolution> {
        let launch = Self {
            from: from.into_point(),
            velocity: velocity.into_point(),
            gravity,
            duration: 0.0,
        };
        let Self { from, velocity, .. } = launch.checked()?;
        check("the level", y, -limits::WORLD, limits::WORLD)?;
        if gravity == 0.0 && velocity.y <= 0.0 {
            return Err(NoSolution::NoGravity);
        }
        Self { duration: time_to_fall(y - from.y, velocity.y, gravity)?, ..launch }.checked()
    }

    /// Where the shot is `seconds` after the launch. A time past [`limits::TIME`] counts as that
    /// limit, and one that is not a number as 0.
    pub fn position(&self, seconds: f64) -> DVec2 {
        let seconds =
            if seconds.is_nan() { 0.0 } else { seconds.clamp(-limits::TIME, limits::TIME) };
        self.from + (self.velocity + DVec2::Y * (0.5 * self.gravity * seconds)) * seconds
    }

    /// Where the flight ends.
    pub fn end(&self) -> DVec2 {
        self.position(self.duration)
    }

    /// The launch angle in radians above the horizontal, leftwards or rightwards.
    pub fn elevation(&self) -> f64 {
        libm::atan2(-self.velocity.y, self.velocity.x.abs())
    }

    /// The highest point between the launch and the end.
    pub fn apex(&self) -> DVec2 {
        let turns = self.velocity.y < 0.0 && self.velocity.y + self.gravity * self.duration > 0.0;
        if turns {
            return self.position(-self.velocity.y / self.gravity);
        }
        if self.end().y < self.from.y { self.end() } else { self.from }
    }

    /// `count` points at even times from the launch to the end, for an aim preview.
    pub fn points(self, count: usize) -> impl ExactSizeIterator<Item = DVec2> {
        let interval = self.duration / (count.max(2) - 1) as f64;
        (0..count).map(move |index| self.position(index as f64 * interval))
    }

    /// Itself, if a pool can fly it.
    pub(super) fn checked(self) -> Result<Self, NoSolution> {
        check_both("the launch point", self.from, limits::WORLD)?;
        check("the gravity", self.gravity, 0.0, limits::ACCELERATION)?;
        check("the flight time", self.duration, 0.0, limits::LIFE)?;
        check_both("the launch velocity", self.velocity, limits::SPEED)?;
        let falling = self.velocity.y + self.gravity * self.duration;
        check("the speed of the fall", falling, -limits::SPEED, limits::SPEED)?;
        Ok(self)
    }
}

impl Shot {
    /// Takes its start, velocity and acceleration from a solved [`Aim`](crate::ballistics::Aim).
    pub fn along(self, trajectory: Trajectory) -> Self {
        let Trajectory { from, velocity, gravity, .. } = trajectory;
        self.at(from).velocity(velocity).acceleration([0.0, gravity])
    }
}
