//! Exponentials and logarithms, and what is made from them.
//!
//! Each polynomial here is the one of its length with the least greatest relative error.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::Word;
use super::numbers::{Bits, EXPONENT, FRACTION, FRACTION_BITS, Float, ONE, two_to};
use super::quotients::{divide_in_range, sqrt};

/// A smaller exponent changes no power, and its products could be denormal.
const NEGLIGIBLE: f32 = two_to(-40);
/// A smaller number is its own hyperbolic sine and tangent.
const SMALL: f32 = two_to(-13);
/// The square of a larger number is not changed by adding 1.
const LARGE: f32 = two_to(13);
/// Whole powers under two to this are worked out as products.
const PRODUCT_BITS: u32 = 4;

/// These add up to ln(2). The first has nine bits, so its product with any exponent is exact.
const LN_2_PARTS: [f32; 2] = [355.0 / 512.0, -0.00021219444];

/// (2^x - 1) / x, for an x of up to a half either way.
const GROWTH: [f32; 6] = [LN_2, 0.24022649, 0.055503674, 0.009618305, 0.0013387452, 0.00015385059];
/// log2(1 + x) / x, where 1 + x is within a factor of √2 of 1.
const LOGARITHM: [f32; 9] = [
    LOG2_E,
    -0.7213474,
    0.480909,
    -0.36070052,
    0.28795245,
    -0.23901615,
    0.21549211,
    -0.20678112,
    0.12580463,
];

/// The number `(1 + excess) * 2^power`, where `1 + excess` is within a factor of √2 of 1.
#[derive(Clone, Copy)]
struct Split<W> {
    excess: Float<W>,
    power: Bits<W>,
}

impl<W: Word> Split<W> {
    /// For a positive float.
    #[inline(always)]
    fn of(x: Float<W>) -> Self {
        let power = (x.bits() - FRAC_1_SQRT_2.to_bits()).signed_shift_right(FRACTION_BITS);
        Self { excess: (x.bits() - (power << FRACTION_BITS)).float() - 1.0, power }
    }

    /// Two to a power, which is first kept to where the result is just out of a float's range.
    #[inline(always)]
    fn exp2(x: Float<W>) -> Self {
        let x = x.clamp(-126.0, 128.0).flushed_under(NEGLIGIBLE);
        let (whole, power) = x.nearest();
        let part = x - whole;
        Self { excess: part * part.polynomial(GROWTH), power }
    }

    /// For an `x` that is zero or not negligible, and less than 100 either way.
    #[inline(always)]
    fn exp(x: Float<W>) -> Self {
        let (whole, power) = (x * LOG2_E).nearest();
        let part = (x - whole * LN_2_PARTS[0] - whole * LN_2_PARTS[1]) * LOG2_E;
        Self { excess: part * part.polynomial(GROWTH), power }
    }

    /// For a power from -126 to 128.
    #[inline(always)]
    fn value(self) -> Float<W> {
        ((self.excess + 1.0).bits() + (self.power << FRACTION_BITS)).float().tame()
    }

    #[inline(always)]
    fn log2(self) -> Float<W> {
        self.power.converted() + self.excess * self.excess.polynomial(LOGARITHM)
    }
}

#[inline(always)]
pub(super) fn exp2<W: Word>(x: Float<W>) -> Float<W> {
    Split::exp2(x).value()
}

#[inline(always)]
pub(super) fn exp<W: Word>(x: Float<W>) -> Float<W> {
    Split::exp(x.clamp(-87.0, 88.8).flushed_under(NEGLIGIBLE)).value()
}

/// The logarithm of zero or less is the most negative float.
#[inline(always)]
pub(super) fn log2<W: Word>(x: Float<W>) -> Float<W> {
    x.at_most(0.0).pick(f32::MIN, Split::of(x).log2())
}

/// The logarithm of zero or less is the most negative float.
#[inline(always)]
pub(super) fn log<W: Word>(x: Float<W>) -> Float<W> {
    x.at_most(0.0).pick(f32::MIN, Split::of(x).log2() * LN_2)
}

/// The power of the size of `x`, negated if `x` is negative and `y` is an odd whole number.
/// Anything to the power of 0 is 1, and 0 to a negative power is the largest float.
#[inline(always)]
pub(super) fn pow<W: Word>(x: Float<W>, y: Float<W>) -> Float<W> {
    let base = Split::of(x.abs());
    // Past this, even the nearest floats to 1 give a power that is out of range.
    let bounded = y.clamp(-two_to(31), two_to(31).next_down());
    let count = bounded.truncated();
    let is_whole = y.floor().equals(y);

    let is_product = is_whole & count.less(1 << PRODUCT_BITS);
    let general = exp2(bounded.flushed_under(NEGLIGIBLE) * base.log2());
    let size = is_product.pick(product(base, count), general);
    let of_zero = y.less(0.0).pick(f32::MAX, y.equals(0.0).pick(1.0, 0.0));
    x.equals(0.0).pick(of_zero, size.flipped_by(x.bits() & is_whole & (count << 31)))
}

/// The product of `count` copies of a number, by squaring. It is exact if a float can hold it.
#[inline(always)]
fn product<W: Word>(base: Split<W>, count: Bits<W>) -> Float<W> {
    let mut square = base.excess + 1.0;
    let mut product = (count & 1).equals(0).pick(1.0, square);
    for bit in 1..PRODUCT_BITS {
        square = square * square;
        product = (count & (1 << bit)).equals(0).pick(product, product * square);
    }
    let exponent = (product.bits() >> FRACTION_BITS) + base.power * count;
    let exponent = exponent.signed_max(0).signed_min(EXPONENT >> FRACTION_BITS);
    ((product.bits() & FRACTION) | (exponent << FRACTION_BITS)).float().tame()
}

/// A quarter of `e^x - 1`, for an `x` that is first kept from [`SMALL`] to where a hyperbolic sine
/// overflows. Nothing cancels near 0, and the quarter does not overflow.
#[inline(always)]
fn quarter_growth<W: Word>(x: Float<W>) -> Float<W> {
    let Split { excess, power } = Split::exp(x.clamp(SMALL, 89.5));
    let scale = (((power - 2) << FRACTION_BITS) + ONE).float();
    scale * excess + (scale - 0.25)
}

/// An odd function that starts with a slope of 1, from its value at the size of `x`.
#[inline(always)]
fn odd<W: Word>(x: Float<W>, value: Float<W>) -> Float<W> {
    x.abs().less(SMALL).pick(x, value.flipped_by(x.bits()))
}

#[inline(always)]
pub(super) fn sinh<W: Word>(x: Float<W>) -> Float<W> {
    let growth = quarter_growth(x.abs());
    odd(x, ((growth + divide_in_range(growth, growth + 0.25) * 0.25) * 2.0).tame())
}

#[inline(always)]
pub(super) fn cosh<W: Word>(x: Float<W>) -> Float<W> {
    // One is added last, so that the result is never less.
    let growth = quarter_growth(x.abs());
    (growth * divide_in_range(growth, growth + 0.25) * 2.0).tame() + 1.0
}

#[inline(always)]
pub(super) fn tanh<W: Word>(x: Float<W>) -> Float<W> {
    let growth = quarter_growth(x.abs().min(LARGE) * 2.0);
    odd(x, divide_in_range(growth, growth + 0.5))
}

/// ln(1 + x) for an `x` that is zero or not negligible, or ln(2 + 2x) where `doubled` holds.
#[inline(always)]
fn log_of_one_more<W: Word>(x: Float<W>, doubled: Bits<W>) -> Float<W> {
    let Split { excess, power } = Split::of(x + 1.0);
    // Near 1 the sum has lost bits of `x`, which is the excess itself.
    Split { excess: power.equals(0).pick(x, excess), power: power - doubled }.log2() * LN_2
}

#[inline(always)]
pub(super) fn asinh<W: Word>(x: Float<W>) -> Float<W> {
    let size = x.abs().clamp(SMALL, LARGE);
    let square = size * size;
    let near = size + divide_in_range(square, sqrt(square + 1.0) + 1.0);
    let is_large = size.equals(LARGE);
    odd(x, log_of_one_more(is_large.pick(x.abs() - 1.0, near), is_large))
}

/// Under 1 it is 0.
#[inline(always)]
pub(super) fn acosh<W: Word>(x: Float<W>) -> Float<W> {
    let past_one = x.max(1.0) - 1.0;
    let bounded = past_one.min(LARGE);
    let near = bounded + sqrt(bounded * (bounded + 2.0));
    let is_large = bounded.equals(LARGE);
    log_of_one_more(is_large.pick(past_one, near), is_large)
}

/// From 1 on it is the largest float, and likewise from -1 down.
#[inline(always)]
pub(super) fn atanh<W: Word>(x: Float<W>) -> Float<W> {
    let size = x.abs().clamp(SMALL, 1f32.next_down());
    let within =
        log_of_one_more(divide_in_range(size * 2.0, 1.0 - size), x.constant(0.0).bits()) * 0.5;
    odd(x, x.abs().less(1.0).pick(within, f32::MAX))
}
