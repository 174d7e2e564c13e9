//! Roundings, and conversions between floats and integers.

use super::Word;
use super::numbers::{Bits, Float, SIGN, two_to};

#[inline(always)]
pub(super) fn trunc<W: Word>(x: Float<W>) -> Float<W> {
    x.abs().floor().flipped_by(x.bits())
}

#[inline(always)]
pub(super) fn round<W: Word>(x: Float<W>) -> Float<W> {
    // Every float from here on is whole, so a sum with it rounds.
    const WHOLE: f32 = two_to(23);
    let size = x.abs();
    size.less(WHOLE).pick(size + WHOLE - WHOLE, size).flipped_by(x.bits())
}

/// As in WGSL, it stops at the last integer that a float can hold too.
#[inline(always)]
pub(super) fn to_signed<W: Word>(x: Float<W>) -> Bits<W> {
    x.clamp(-two_to(31), two_to(31).next_down()).truncated()
}

/// It stops as [`to_signed`] does.
#[inline(always)]
pub(super) fn to_unsigned<W: Word>(x: Float<W>) -> Bits<W> {
    let x = x.clamp(0.0, two_to(32).next_down());
    let is_signed = x.less(two_to(31));
    (x - is_signed.pick(0.0, two_to(31))).truncated() | is_signed.choose(0, SIGN)
}

#[inline(always)]
pub(super) fn from_signed<W: Word>(n: Bits<W>) -> Float<W> {
    from_halves(n.signed_shift_right(16), n)
}

#[inline(always)]
pub(super) fn from_unsigned<W: Word>(n: Bits<W>) -> Float<W> {
    from_halves(n >> 16, n)
}

/// GPUs round a conversion in different ways, so only the sum may round.
#[inline(always)]
fn from_halves<W: Word>(high: Bits<W>, low: Bits<W>) -> Float<W> {
    high.converted() * two_to(16) + (low & 0xffff).converted()
}

#[inline(always)]
pub(super) fn from_byte<W: Word>(byte: Bits<W>) -> Float<W> {
    // A product with the float nearest to 1/255 is wrong for half the bytes. This is for none.
    byte.converted() * 3.0 * (1.0 / 765.0)
}

#[inline(always)]
pub(super) fn to_byte<W: Word>(x: Float<W>) -> Bits<W> {
    (x.clamp(0.0, 1.0) * 255.0).nearest().1
}
