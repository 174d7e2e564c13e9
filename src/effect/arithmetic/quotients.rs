//! Quotients and roots, correctly rounded.
//!
//! Floats give an estimate. Integers then give its exact remainder, which is small enough that
//! their products may wrap, and that settles the last bits.

use super::Word;
use super::conversions::trunc;
use super::numbers::{Bits, EXPONENT, FRACTION, FRACTION_BITS, Float, ONE, SIGN, two_to};

/// The leading bit of a significand, which a float leaves out.
const LEADING: u32 = 1 << FRACTION_BITS;

/// A division by zero gives the largest float of the dividend's sign, and 0 / 0 is 0.
#[inline(always)]
pub(super) fn divide<W: Word>(a: Float<W>, b: Float<W>) -> Float<W> {
    let b = b.equals(0.0).pick(0.0, b);
    a.equals(0.0).pick(0.0, Float(a.0.float_divide(b.0))).tame()
}

/// The quotient of floats that are not zero, where it is known to be tame.
#[inline(always)]
pub(super) fn divide_in_range<W: Word>(a: Float<W>, b: Float<W>) -> Float<W> {
    Float(a.0.float_divide(b.0))
}

#[inline(always)]
pub(super) fn remainder<W: Word>(a: Float<W>, b: Float<W>) -> Float<W> {
    (a - (b * trunc(divide(a, b))).tame()).tame()
}

/// The root of a negative number is 0.
#[inline(always)]
pub(super) fn sqrt<W: Word>(x: Float<W>) -> Float<W> {
    Float(x.bits().signed_max(0).0.float_root())
}

/// The float from 1 up to 2 that has the same fraction.
#[inline(always)]
pub(super) fn significand<W: Word>(x: Float<W>) -> Float<W> {
    ((x.bits() & FRACTION) | ONE).float()
}

/// The reciprocal of a float from 1 to 2, within 2^-19 of itself.
#[inline(always)]
pub(super) fn rough_reciprocal<W: Word>(x: Float<W>) -> Float<W> {
    let guess = x.polynomial([2.1212006, -1.4545298, 0.32322726]);
    // The guess is within a hundredth. Two terms of 1 / (1 - error) cube that.
    let error = 1.0 - x * guess;
    guess + guess * (error + error * error)
}

/// See [`Word::float_divide`].
#[inline(always)]
pub(super) fn rounded_quotient<W: Word>(a: Float<W>, b: Float<W>) -> Float<W> {
    let (top, bottom) = ((a.bits() & FRACTION) | LEADING, (b.bits() & FRACTION) | LEADING);
    // Doubling the lesser dividend puts every quotient between 1 and 2.
    let is_less = top.signed_less(bottom);
    let top = top + (top & is_less);
    let reciprocal = rough_reciprocal(significand(b));
    let estimate = ((significand(a).bits() + (is_less & LEADING) + (23 << FRACTION_BITS)).float()
        * reciprocal)
        .truncated();

    let left = (top << FRACTION_BITS) - estimate * bottom;
    let more = steps_within(left, reciprocal, two_to(-23));
    // No quotient of two floats lies halfway between two others.
    let rounds_up = bottom.signed_less((left - more * bottom) << 1);
    let fraction = estimate + more - rounds_up - LEADING;

    let exponent = |x: Float<W>| (x.bits() & EXPONENT) >> FRACTION_BITS;
    let power = (exponent(a) - exponent(b) + is_less + 127).signed_max(0).signed_min(255);
    let power = exponent(b).equals(0).choose(255, power);
    ((power << FRACTION_BITS) | fraction | ((a.bits() ^ b.bits()) & SIGN)).float()
}

/// See [`Word::float_root`].
#[inline(always)]
pub(super) fn rounded_root<W: Word>(x: Float<W>) -> Float<W> {
    // An even power of two is taken out, which leaves from 1 up to 4.
    let even_power = (x.bits() - ONE) & !(2 * LEADING - 1);
    let square = (x.bits() - even_power).float();

    // Halving and negating the bits does about the same to the logarithm. Two of Newton's steps
    // follow. They always fall short, so the first is raised by half of the most that it can.
    let half = square * 0.5;
    let guess = (0x5f37_5a00 - (square.bits() >> 1)).float();
    let guess = guess * (1.5009 - half * guess * guess);
    let inverse = guess * (1.5 - half * guess * guess);
    let scaled = square * two_to(23);
    let estimate = (scaled * inverse).truncated();

    let target = scaled.truncated() << FRACTION_BITS;
    let root = estimate + steps_within(target - estimate * estimate, inverse, two_to(-24));
    let rounds_up = root.signed_less(target - root * root);
    let bits = root - rounds_up + (ONE - LEADING) + even_power.signed_shift_right(1);
    x.bits().equals(0).choose(0, bits).float()
}

/// The floor of `left * rate * unit`, or its neighbour if that is very near a whole number. The
/// signed `left` is less than 2^30 either way.
#[inline(always)]
fn steps_within<W: Word>(left: Bits<W>, rate: Float<W>, unit: f32) -> Bits<W> {
    (left.signed_shift_right(6).converted() * (rate * (unit * 64.0))).floor().truncated()
}
