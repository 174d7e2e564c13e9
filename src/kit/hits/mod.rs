//! What touches what: shots and rays against targets, and the pointer against a scene.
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

use crate::{Error, Result};

/// A radius, if it is from 0 to `most`.
fn checked_radius(what: &str, radius: f64, most: f64) -> Result<f64> {
    if !(0.0..=most).contains(&radius) {
        return Err(Error::out_of_range(what, radius, format_args!("from 0 to {most}")));
    }
    Ok(radius)
}
