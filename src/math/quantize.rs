//! Where floats become integers. Nothing that decides a pixel is a float after this.
//!
//! Only exactly specified operations are used, so every platform gets the same integers.

use std::f64::consts::TAU;

use glam::{DVec2, IVec2};

use super::fixed::{ANGLE_MASK, SCALE_ONE};
use crate::{Error, Result, limits};

/// Ticks of the game's clock in a second.
pub(crate) const TICKS: f64 = (1 << 20) as f64;
/// Steps of an integer angle in a radian.
pub(crate) const STEPS_PER_RADIAN: f64 = (ANGLE_MASK + 1) as f64 / TAU;
/// The least Q18 scale that draws anything.
pub(crate) const LEAST_SCALE: u32 = SCALE_ONE >> 12;

/// `value`, if it is finite and within `limit` of zero.
#[inline(always)]
pub(crate) fn within(what: &str, value: f64, limit: f64) -> Result<f64> {
    if value.abs() <= limit { Ok(value) } else { Err(outside(what, value, limit)) }
}

/// [`within`] for both coordinates.
#[inline(always)]
pub(crate) fn both_within(what: &str, value: DVec2, limit: f64) -> Result<DVec2> {
    let fits = (value.x.abs() <= limit) & (value.y.abs() <= limit);
    if fits { Ok(value) } else { Err(outside(what, value, limit)) }
}

#[cold]
fn outside(what: &str, value: impl std::fmt::Debug, limit: f64) -> Error {
    let value = format!("{value:?}").replace("DVec2", "");
    Error::out_of_range(what, value, format_args!("between -{limit} and {limit}"))
}

/// The nearest integer, with ties to even, for a `value` below 2^51. Adding 1.5 × 2^52 leaves it in
/// the low bits, which is several times as fast as `round` where that is a library call.
#[inline(always)]
pub(crate) fn nearest(value: f64) -> i64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i64
}

/// Rounds half up, also below zero.
#[inline(always)]
pub(crate) fn half_up(value: f64) -> i32 {
    let even = nearest(value) as i32;
    even + i32::from(value - f64::from(even) == 0.5)
}

/// A position, an offset or a camera, as whole pixels.
#[inline(always)]
pub(crate) fn pixel(what: &str, point: DVec2) -> Result<IVec2> {
    let point = both_within(what, point, limits::WORLD)?;
    Ok(IVec2::new(half_up(point.x), half_up(point.y)))
}

/// Radians as a 20-bit angle. That is coarse enough for `f32` quarter turns to come out exact.
#[inline(always)]
pub(crate) fn angle(what: &str, radians: f64) -> Result<u32> {
    Ok(nearest(within(what, radians, limits::ANGLE)? * STEPS_PER_RADIAN) as u32 & ANGLE_MASK)
}

/// The size of a scale in Q18, or `None` if it draws nothing.
#[inline]
pub(crate) fn scale(scale: DVec2) -> Result<Option<[u32; 2]>> {
    Ok(scale_in_range(both_within("the scale", scale, limits::SCALE)?))
}

/// [`scale`], for one that is known to be within the limit.
#[inline(always)]
pub(crate) fn scale_in_range(scale: DVec2) -> Option<[u32; 2]> {
    let size = scale.abs() * f64::from(SCALE_ONE);
    let size = [nearest(size.x) as u32, nearest(size.y) as u32];
    (size[0].min(size[1]) >= LEAST_SCALE).then_some(size)
}

/// A pivot in half texels.
#[inline]
pub(crate) fn pivot(pivot: DVec2) -> Result<IVec2> {
    let doubled = both_within("the pivot", pivot, limits::PIVOT)? * 2.0;
    Ok(IVec2::new(half_up(doubled.x), half_up(doubled.y)))
}

/// Seconds on the game's clock as ticks.
#[inline]
pub(crate) fn ticks(what: &str, seconds: f64) -> Result<i64> {
    Ok(nearest(within(what, seconds, limits::TIME)? * TICKS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_round_up_on_both_sides_of_zero() {
        let values = [0.499_999_999_999_999_94, 0.5, 1.5, 2.5, -0.5, -1.5, -2.5, -2.500_001];
        assert_eq!(values.map(half_up), [0, 1, 2, 3, 0, -1, -2, -3]);
    }

    #[test]
    fn single_precision_quarter_turns_are_exact() {
        for quarters in -16..=16 {
            let radians = f64::from(quarters as f32 * std::f32::consts::FRAC_PI_2);
            assert_eq!(angle("", radians).unwrap(), (quarters << 18) as u32 & ANGLE_MASK);
        }
    }
}
