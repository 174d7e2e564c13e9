//! What touches what: shots and rays against targets.
//!
//! `targets`, `sweep` and `bounce` are the public calls. `trace` cuts a shot's path into straight
//! lines, and `search` finds what one line touches. `repeats` serves `sweep`, `escape` serves
//! `bounce`, and the rest serve `search`.

mod blocks;
mod body;
mod bounce;
mod escape;
mod geometry;
mod index;
mod repeats;
mod search;
mod sieve;
mod sweep;
mod targets;
mod trace;

pub use bounce::Bounce;
pub use sweep::{Hit, Sweep};
pub use targets::{Contact, Targets};

use crate::{DVec2, Error, Result, checked, limits};

/// A point, if it lies in the world.
fn checked_point(what: &str, point: DVec2) -> Result<DVec2> {
    checked::pair(what, point, limits::WORLD)
}

/// A number, if it is from 0 to `most`.
fn checked_up_to(what: &str, value: f64, most: f64) -> Result<f64> {
    if !(0.0..=most).contains(&value) {
        return Err(Error::out_of_range(what, value, format_args!("from 0 to {most}")));
    }
    Ok(value)
}
