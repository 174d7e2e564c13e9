//! One projectile: how it is fired, and what it is doing later.

use std::f64::consts::TAU;

use glam::{DVec2, IVec2};

use super::looks::LookInfo;
use crate::draw::blend::modulate;
use crate::draw::flight::Flight;
use crate::math::fixed::{ANGLE_MASK, heading};
use crate::math::quantize::{self, TICKS, both_within, nearest};
use crate::{Color, Error, Look, Result, limits};

/// How a projectile is fired. Units are pixels and seconds. See [`Pool`](crate::Pool).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Shot {
    pub(crate) look: Look,
    pub(crate) at: DVec2,
    pub(crate) velocity: DVec2,
    pub(crate) acceleration: DVec2,
    pub(crate) delay: f64,
    pub(crate) life: Option<f64>,
    pub(crate) angle: f64,
    pub(crate) spin: Option<f64>,
    pub(crate) tint: Color,
}

/// A shot at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShotState {
    /// Its art.
    pub look: Look,
    /// World pixels, before they are rounded for drawing.
    pub position: DVec2,
    /// Pixels a second.
    pub velocity: DVec2,
    /// Pixels a second squared.
    pub acceleration: DVec2,
    /// How far its art is turned, in radians from 0 to 2π.
    pub angle: f64,
    /// Seconds that it has left.
    pub life: f64,
}

impl Shot {
    /// A shot at rest at the origin, which faces its heading and lives as long as the limits allow.
    pub fn new(look: Look) -> Self {
        Self {
            look,
            at: DVec2::ZERO,
            velocity: DVec2::ZERO,
            acceleration: DVec2::ZERO,
            delay: 0.0,
            life: None,
            angle: 0.0,
            spin: None,
            tint: Color::WHITE,
        }
    }

    /// Where it starts.
    pub fn at(self, at: impl Into<DVec2>) -> Self {
        Self { at: at.into(), ..self }
    }

    /// Its velocity at the start.
    pub fn velocity(self, velocity: impl Into<DVec2>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// A steady pull, such as gravity.
    pub fn acceleration(self, acceleration: impl Into<DVec2>) -> Self {
        Self { acceleration: acceleration.into(), ..self }
    }

    /// Seconds from its spawning until it appears. Below zero, it is already on its way.
    pub fn delay(self, delay: f64) -> Self {
        Self { delay, ..self }
    }

    /// Seconds from when it appears until it vanishes.
    pub fn life(self, life: f64) -> Self {
        Self { life: Some(life), ..self }
    }

    /// Turns it at a steady rate, in radians a second, instead of along its heading. It may be 0.
    pub fn spin(self, spin: f64) -> Self {
        Self { spin: Some(spin), ..self }
    }

    /// A spinning shot's first angle, or the heading of one that has never moved.
    pub fn angle(self, angle: f64) -> Self {
        Self { angle, ..self }
    }

    /// Multiplies its look's tint.
    pub fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    pub(super) fn flight(&self, now: f64, look: &LookInfo) -> Result<Flight> {
        let angle = quantize::angle("the angle", self.angle)?;
        let mut flight =
            Flight { tint: modulate(self.tint.word(), look.tint), ..Flight::default() };
        flight.era_kind = (look.row + u32::from(self.spin.is_some())) << 16;
        flight.set_birth(quantize::ticks("the shot's time of birth", now + self.delay)?);
        // Rounded down, so that the first pixel is the one that a sprite there would get.
        let origin = both_within("the position", self.at, limits::WORLD)? * 256.0;
        flight.origin = origin.floor().as_ivec2().into();
        set_motion(&mut flight, self.velocity, self.acceleration)?;
        flight.life = match self.life {
            // From the time of death, so that the shot ends at exactly the tick of that time.
            Some(life) => {
                life_ticks(&flight, life)?;
                (nearest((now + self.delay + life) * TICKS) - flight.birth()) as u32
            }
            None => longest_life_ticks(&flight),
        };

        if let Some(spin) = self.spin {
            let turns = quantize::within("the spin", spin, limits::SPIN)? / TAU;
            flight.spin = nearest(turns * f64::from(1 << 22)) as i32;
            flight.angle_phase = (look.angle + angle) & ANGLE_MASK;
        } else {
            let first_motion =
                [flight.velocity, flight.acceleration].into_iter().find(|&v| v != [0; 2]);
            flight.spin = first_motion.map_or(angle, |motion| heading(motion.into())) as i32;
            flight.angle_phase = look.angle.wrapping_sub(look.facing) & ANGLE_MASK;
        }
        Ok(flight)
    }
}

pub(super) fn set_motion(flight: &mut Flight, velocity: DVec2, acceleration: DVec2) -> Result {
    let fixed = |value: DVec2, one: f64| (value * one).to_array().map(|x| nearest(x) as i32);
    flight.velocity = fixed(both_within("the velocity", velocity, limits::SPEED)?, 4096.0);
    flight.acceleration =
        fixed(both_within("the acceleration", acceleration, limits::ACCELERATION)?, 65536.0);
    Ok(())
}

/// Seconds until the shot would pass the limit on life or on speed.
fn longest_life(flight: &Flight) -> f64 {
    let velocity = IVec2::from(flight.velocity).as_dvec2() / 4096.0;
    let acceleration = IVec2::from(flight.acceleration).as_dvec2() / 65536.0;
    let until_too_fast = |v: f64, a: f64| match a {
        0.0 => limits::LIFE,
        _ => (limits::SPEED - v * a.signum()) / a.abs(),
    };
    let both =
        until_too_fast(velocity.x, acceleration.x).min(until_too_fast(velocity.y, acceleration.y));
    both.min(limits::LIFE)
}

pub(super) fn longest_life_ticks(flight: &Flight) -> u32 {
    (longest_life(flight) * TICKS) as u32
}

/// A life in seconds as ticks, if the shot stays within the limits for that long.
pub(super) fn life_ticks(flight: &Flight, life: f64) -> Result<u32> {
    if !(0.0..=limits::LIFE).contains(&life) {
        return Err(Error::out_of_range(
            "the life",
            life,
            format_args!("from 0 to {} seconds", limits::LIFE),
        ));
    }
    let longest = longest_life(flight);
    if life > longest {
        let speed = limits::SPEED;
        let allowed = format_args!(
            "at most {longest:.1} seconds: then its speed passes the limit of {speed}"
        );
        return Err(Error::out_of_range("this shot's life", life, allowed));
    }
    Ok(nearest(life * TICKS) as u32)
}
