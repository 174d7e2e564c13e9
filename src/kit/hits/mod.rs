//! What touches what: shots and rays against targets.
//!
//! Whether a sprite covers a pixel is always asked of the functions that draw it.

mod geometry;
mod index;
mod search;
mod sieve;
mod sweep;
mod targets;

pub use search::Contact;
pub use sweep::{Hit, Sweep};
pub use targets::Targets;

use crate::{DVec2, Error, Result, limits};

/// A point, if it lies in the world.
fn checked_point(what: &str, point: DVec2) -> Result<DVec2> {
    let limit = limits::WORLD;
    if !point.abs().cmple(DVec2::splat(limit)).all() {
        let value = format_args!("({:?}, {:?})", point.x, point.y);
        return Err(Error::out_of_range(what, value, format_args!("between -{limit} and {limit}")));
    }
    Ok(point)
}

/// A radius, if it is from 0 to `most`.
fn checked_radius(what: &str, radius: f64, most: f64) -> Result<f64> {
    if !(0.0..=most).contains(&radius) {
        return Err(Error::out_of_range(what, radius, format_args!("from 0 to {most}")));
    }
    Ok(radius)
}
