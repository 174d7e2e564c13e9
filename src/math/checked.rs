//! The checks and the rounding that a [`Scene`](crate::Scene) applies, for drawables of your own.
//!
//! In each function `what` names the value in the error, as in `"the bar's position"`.
//!
//! ```
//! use quarrel::checked;
//! assert_eq!(checked::pixel("the bar's position", [2.5, -2.5])?, [3, -2].into());
//! assert!(checked::number("the bar's share", f64::NAN, 1.0).is_err());
//! # Ok::<(), quarrel::Error>(())
//! ```

use glam::{DVec2, IVec2};

use super::quantize;
use crate::{IntoPoint, Result};

/// A position rounded to a whole pixel, half up, if it is within [`WORLD`](crate::limits::WORLD).
#[inline(always)]
pub fn pixel<K>(what: &str, position: impl IntoPoint<K>) -> Result<IVec2> {
    quantize::pixel(what, position.into_point())
}

/// `value`, if it is a number no farther than `limit` from zero.
#[inline(always)]
pub fn number(what: &str, value: f64, limit: f64) -> Result<f64> {
    quantize::within(what, value, limit)
}

/// `value`, if both of its coordinates are numbers no farther than `limit` from zero.
#[inline(always)]
pub fn pair<K>(what: &str, value: impl IntoPoint<K>, limit: f64) -> Result<DVec2> {
    quantize::both_within(what, value.into_point(), limit)
}
