//! One projectile: how it is fired, and what it is doing later.

use std::f64::consts::TAU;

use glam::{DVec2, IVec2};

use super::looks::LookInfo;
use super::particle::from_zero_to;
use crate::draw::aging::{ALL_LEFT, pace};
use crate::draw::blend::modulate;
use crate::draw::flight::Flight;
use crate::math::fixed::heading;
use crate::math::quantize::{self, TICKS, both_within, nearest};
use crate::{Color, Error, IntoPoint, Look, Result, limits};

/// Less drag than this counts as none.
const LEAST_DRAG: f64 = 0.001;

/// How a projectile or a particle is fired. Units are pixels and seconds. See [`Pool`](crate::Pool).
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
    pub(crate) scale: f64,
    pub(crate) drag: f64,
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
    /// Pixels a second squared, apart from drag.
    pub acceleration: DVec2,
    /// How far its art is turned, in radians from 0 to 2π.
    pub angle: f64,
    /// Seconds that it has left.
    pub life: f64,
    /// Its own tint, its look's, and those of its look's curves, all multiplied.
    pub tint: Color,
    /// Its own scale times that of its look's curve. This multiplies the scale of the look's sprite.
    pub scale: f64,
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
            scale: 1.0,
            drag: 0.0,
        }
    }

    /// Where it starts.
    pub fn at<K>(self, at: impl IntoPoint<K>) -> Self {
        Self { at: at.into_point(), ..self }
    }

    /// Its velocity at the start.
    pub fn velocity<K>(self, velocity: impl IntoPoint<K>) -> Self {
        Self { velocity: velocity.into_point(), ..self }
    }

    /// A steady pull, such as gravity.
    pub fn acceleration<K>(self, acceleration: impl IntoPoint<K>) -> Self {
        Self { acceleration: acceleration.into_point(), ..self }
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

    /// Multiplies its look's scale. It is held to 1/256.
    pub fn scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// Slows it as air would, by this share of its velocity each second.
    ///
    /// Alone, drag stops a shot after `velocity / drag` pixels. With an acceleration, the shot tends
    /// to a terminal velocity of `acceleration / drag`.
    pub fn drag(self, drag: f64) -> Self {
        Self { drag, ..self }
    }

    pub(super) fn flight(&self, now: f64, look: &LookInfo) -> Result<Flight> {
        let angle = quantize::angle("the angle", self.angle)?;
        let mut flight = Flight::of_kind(look.row, self.spin.is_none());
        flight.tint = modulate(self.tint.word(), look.tint);
        if self.scale != 1.0 {
            let scale = nearest(from_zero_to("scale", self.scale, limits::SHOT_SCALE)? * 256.0);
            look.check_scale(scale as u32)?;
            flight.extra.played_scale = (scale as u32) << 16;
        }
        if from_zero_to("drag", self.drag, limits::DRAG)? >= LEAST_DRAG {
            flight.extra.drag = nearest(TICKS / self.drag) as u32;
        }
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
        if look.has_curves {
            flight.extra.pace = pace(flight.life, ALL_LEFT);
        }

        if let Some(spin) = self.spin {
            let turns = quantize::within("the spin", spin, limits::SPIN)? / TAU;
            flight.spin = nearest(turns * f64::from(1 << 22)) as i32;
            flight.set_angle(look.angle + angle);
        } else {
            let first_motion =
                [flight.velocity, flight.acceleration].into_iter().find(|&v| v != [0; 2]);
            flight.spin = first_motion.map_or(angle, |motion| heading(motion.into())) as i32;
            flight.set_angle(look.angle.wrapping_sub(look.facing));
        }
        Ok(flight)
    }
}

pub(super) fn set_motion(flight: &mut Flight, velocity: DVec2, acceleration: DVec2) -> Result {
    let fixed = |value: DVec2, one: f64| (value * one).to_array().map(|x| nearest(x) as i32);
    flight.velocity = fixed(both_within("the velocity", velocity, limits::SPEED)?, 4096.0);
    let acceleration = both_within("the acceleration", acceleration, limits::ACCELERATION)?;
    flight.acceleration = match flight.extra.drag {
        0 => fixed(acceleration, 65536.0),
        drag => {
            let what = "the terminal velocity, which is the acceleration over the drag,";
            fixed(both_within(what, acceleration * f64::from(drag) / TICKS, limits::SPEED)?, 4096.0)
        }
    };
    Ok(())
}

/// Pixels a second squared, apart from drag.
#[inline]
pub(super) fn acceleration_of(flight: &Flight) -> DVec2 {
    let held = IVec2::from(flight.acceleration).as_dvec2();
    match flight.extra.drag {
        0 => held / 65536.0,
        drag => {
            // Rounding must not put it past what a redirection accepts.
            let most = DVec2::splat(limits::ACCELERATION);
            (held / 4096.0 * TICKS / f64::from(drag)).clamp(-most, most)
        }
    }
}

/// Seconds until the shot would pass the limit on life or on speed.
fn longest_life(flight: &Flight) -> f64 {
    if flight.extra.drag != 0 {
        // Its velocity stays between the first and the terminal one.
        return limits::LIFE;
    }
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
