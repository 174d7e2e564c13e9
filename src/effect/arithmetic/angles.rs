//! Sines, cosines and tangents, and their inverses.
//!
//! Each polynomial here is the one of its length with the least greatest relative error.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, PI};

use super::Word;
use super::numbers::{Bits, FRACTION, Float, two_to};
use super::quotients::{divide, sqrt};

/// A smaller angle is its own sine and tangent, and its powers could be denormal.
const SMALL: f32 = two_to(-13);

/// These add up to π. The first two have five bits each, so their products with a count of up to
/// 335,000 half turns, even one that ends in a half, are exact.
const PI_PARTS: [f32; 3] = [25.0 / 8.0, 17.0 / 1024.0, -8.90891e-6];

/// sin(x) / x, in the square of an x of up to 1.6. It just passes 1 at the crest, so that a cosine
/// of 0 or π is whole.
const SINE: [f32; 5] = [1.0, -0.16666658, 0.008333031, -0.00019806954, 2.6013e-6];
/// asin(x) / x, in the square of an x of up to a half.
const ARCSINE: [f32; 6] = [1.0, 0.16666752, 0.074953094, 0.04546915, 0.024184778, 0.042158306];
/// atan(x) / x, in the square of an x of up to 1.
const ARCTANGENT: [f32; 9] = [
    1.0,
    -0.33333153,
    0.19993769,
    -0.14211024,
    0.10665893,
    -0.075519934,
    0.043209426,
    -0.01636652,
    0.0029203598,
];

#[inline(always)]
pub(super) fn sin<W: Word>(x: Float<W>) -> Float<W> {
    let angle = bounded(x);
    let (half_turns, count) = (angle * FRAC_1_PI).nearest();
    // No sine is larger than its angle, which puts the small ones right again.
    sine_past(angle, half_turns, x.abs().min(1.0), (count << 31) ^ x.bits())
}

#[inline(always)]
pub(super) fn cos<W: Word>(x: Float<W>) -> Float<W> {
    let angle = bounded(x);
    let (half_turns, count) = (angle * FRAC_1_PI + 0.5).nearest();
    sine_past(angle, half_turns - 0.5, x.constant(1.0), count << 31)
}

#[inline(always)]
pub(super) fn tan<W: Word>(x: Float<W>) -> Float<W> {
    divide(sin(x), cos(x))
}

/// The size of an angle, halved until it is less than 2^22. Floats beyond that are half a radian
/// apart, so only noise is made from them, and this keeps it noise.
#[inline(always)]
fn bounded<W: Word>(x: Float<W>) -> Float<W> {
    let halved = (x.bits() & FRACTION) | two_to(21).to_bits();
    x.abs().bits().signed_min(halved).signed_max(SMALL.to_bits()).float()
}

/// The sine of what is left of an angle after some half turns, no larger than `most`, and negated
/// by the top bit of `sign`.
#[inline(always)]
fn sine_past<W: Word>(
    angle: Float<W>,
    half_turns: Float<W>,
    most: Float<W>,
    sign: Bits<W>,
) -> Float<W> {
    let [high, middle, low] = PI_PARTS;
    let left = angle - half_turns * high - half_turns * middle - half_turns * low;
    let sine = left * (left * left).polynomial(SINE);
    sine.abs().min(most).flipped_by(sine.bits() ^ sign)
}

/// Past 1 either way it is as at 1.
#[inline(always)]
pub(super) fn asin<W: Word>(x: Float<W>) -> Float<W> {
    let (is_gentle, angle) = folded_arcsine(x);
    is_gentle.pick(angle, FRAC_PI_2 - angle * 2.0).flipped_by(x.bits())
}

/// Past 1 either way it is as at 1.
#[inline(always)]
pub(super) fn acos<W: Word>(x: Float<W>) -> Float<W> {
    let (is_gentle, angle) = folded_arcsine(x);
    let steep = x.less(0.0).pick(PI - angle * 2.0, angle * 2.0);
    is_gentle.pick(FRAC_PI_2 - angle.flipped_by(x.bits()), steep)
}

/// Whether the size of `x` is at most a half. If so its arcsine, and if not half its arccosine.
#[inline(always)]
fn folded_arcsine<W: Word>(x: Float<W>) -> (Bits<W>, Float<W>) {
    let size = x.abs().min(1.0);
    let is_gentle = size.at_most(0.5);
    let (raised, haversine) = (size.max(SMALL), (1.0 - size) * 0.5);
    let square = is_gentle.pick(raised * raised, haversine);
    (is_gentle, is_gentle.pick(size, sqrt(haversine)) * square.polynomial(ARCSINE))
}

/// The angle of the origin is 0, and that of a point straight to its left is π.
#[inline(always)]
pub(super) fn atan2<W: Word>(y: Float<W>, x: Float<W>) -> Float<W> {
    let (rise, run) = (y.abs(), x.abs());
    let slope = divide(rise.min(run), rise.max(run));
    let raised = slope.max(SMALL);
    let angle = slope * (raised * raised).polynomial(ARCTANGENT);
    let angle = run.less(rise).pick(FRAC_PI_2 - angle, angle);
    x.less(0.0).pick(PI - angle, angle).flipped_by(y.less(0.0))
}
