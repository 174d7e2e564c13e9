//! The integer operations that some GPUs lack, or get wrong.

use super::Word;
use super::conversions::{from_unsigned, to_unsigned};
use super::numbers::{Bits, EXPONENT, ONE, two_to};
use super::quotients::{rough_reciprocal, significand};

/// The quotient and the remainder. As in WGSL, dividing by 0 is dividing by 1.
#[inline(always)]
pub(super) fn divide_unsigned<W: Word>(a: Bits<W>, b: Bits<W>) -> (Bits<W>, Bits<W>) {
    let b = b.max(1);
    let divisor = from_unsigned(b);
    // This is always too small, so that what is left is never negative.
    let reciprocal = rough_reciprocal(significand(divisor)) * (1.0 - two_to(-18));
    let reciprocal = (reciprocal.bits() + ONE - (divisor.bits() & EXPONENT)).float();

    // Each round finds 17 bits, so two fall short by at most one.
    let first = to_unsigned(from_unsigned(a) * reciprocal);
    let left = a - first * b;
    let second = (from_unsigned(left) * reciprocal).truncated();
    let left = left - second * b;
    let is_done = left.less(b);
    (first + second + is_done + 1, is_done.choose(left, left - b))
}

/// The quotient towards zero, and the remainder, which has the dividend's sign.
#[inline(always)]
pub(super) fn divide_signed<W: Word>(a: Bits<W>, b: Bits<W>) -> (Bits<W>, Bits<W>) {
    let (a_sign, b_sign) = (a.signed_shift_right(31), b.signed_shift_right(31));
    let (quotient, left) = divide_unsigned(negated_if(a_sign, a), negated_if(b_sign, b));
    (negated_if(a_sign ^ b_sign, quotient), negated_if(a_sign, left))
}

#[inline(always)]
fn negated_if<W: Word>(truth: Bits<W>, n: Bits<W>) -> Bits<W> {
    (n ^ truth) - truth
}

#[inline(always)]
pub(super) fn count_ones<W: Word>(n: Bits<W>) -> Bits<W> {
    let pairs = n - ((n >> 1) & 0x5555_5555);
    let nibbles = (pairs & 0x3333_3333) + ((pairs >> 2) & 0x3333_3333);
    let bytes = (nibbles + (nibbles >> 4)) & 0x0f0f_0f0f;
    let halves = bytes + (bytes >> 8);
    (halves + (halves >> 16)) & 63
}

#[inline(always)]
pub(super) fn leading_zeros<W: Word>(mut n: Bits<W>) -> Bits<W> {
    for distance in [1, 2, 4, 8, 16] {
        n = n | (n >> distance);
    }
    32 - count_ones(n)
}

#[inline(always)]
pub(super) fn reverse_bits<W: Word>(mut n: Bits<W>) -> Bits<W> {
    for (width, low) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff)] {
        n = ((n >> width) & low) | ((n & low) << width);
    }
    (n >> 16) | (n << 16)
}
