//! The built-ins that work on the bits of integers and floats, and those that pack them.

use naga::{MathFunction, ScalarKind};

use super::maths::integer_dot;
use super::term::{Term, each};
use crate::effect::optimise::TRUE;
use crate::effect::program::Op;

const FRACTION_BITS: u32 = 23;
/// What a float's exponent bits have more than those of an equal `f16`.
const HALF_BIAS: u32 = 127 - 15;
/// An `f16`'s finest step goes this many times into 1.
const HALF_STEPS: f32 = (1 << 24) as f32;

pub(super) fn call<'a>(
    function: MathFunction,
    kind: ScalarKind,
    [a, b, c, d]: [&[Term<'a>]; 4],
) -> Option<Vec<Term<'a>>> {
    use MathFunction as M;

    let is_signed = kind == ScalarKind::Sint;
    let word = *a.first()?;
    let packed = |width: u32, field: &dyn Fn(Term<'a>) -> Term<'a>| {
        let fields = a.iter().zip(0u32..).map(|(&x, index)| field(x) << (index * width));
        fields.reduce(|low, high| low | high).map(|word| vec![word])
    };
    let scaled = |x: Term<'a>, least: f32, scale: f32| {
        (x.clamp(least, 1.0) * scale + 0.5).then(Op::FloorToSigned)
    };
    let signed_part = |width, scale: f32| {
        let part = |[n]: [Term<'a>; 1]| (n.then(Op::FromSigned) / scale).with(Op::Max, -1.0);
        each([&signed_fields(word, width)], part)
    };
    Some(match function {
        M::CountTrailingZeros => each([a], |[n]| trailing_zeros(n)),
        M::FirstTrailingBit => each([a], |[n]| trailing_zeros(n) | n.is(0)),
        M::FirstLeadingBit => each([a], |[n]| {
            let n = if is_signed { n ^ n.with(Op::SignedShiftRight, 31) } else { n };
            n.constant(31).minus(n.then(Op::LeadingZeros))
        }),
        M::ExtractBits => each([a, b, c], |[n, offset, count]| {
            let (offset, count) = within_word(offset, count);
            let spare = n.constant(32).minus(count);
            let shift = if is_signed { Op::SignedShiftRight } else { Op::UnsignedShiftRight };
            count.is(0).pick(0, (n << spare.minus(offset)).with(shift, spare))
        }),
        M::InsertBits => each([a, b, c, d], |[n, new, offset, count]| {
            let (offset, count) = within_word(offset, count);
            let ones = n.constant(TRUE) >> n.constant(32).minus(count);
            let mask = count.is(0).pick(0, ones << offset);
            (n & !mask) | ((new << offset) & mask)
        }),
        M::Ldexp => each([a, b], |[x, power]| ldexp(x, power)),
        M::Frexp => {
            let bits = each([a], |[x]| x.then(Op::Tame));
            let fraction = |[n]: [Term<'a>; 1]| {
                n.is(0).pick(0.0, ((n & 0x807f_ffff) | 0.5f32.to_bits()).then(Op::Tame))
            };
            let power =
                |[n]: [Term<'a>; 1]| n.is(0).pick(0, ((n >> FRACTION_BITS) & 0xff).minus(126));
            [each([&bits], fraction), each([&bits], power)].concat()
        }
        M::QuantizeToF16 => each([a], |[x]| from_half(to_half(x))),
        M::Pack4x8unorm => packed(8, &|x| scaled(x, 0.0, 255.0))?,
        M::Pack4x8snorm => packed(8, &|x| scaled(x, -1.0, 127.0) & 0xff)?,
        M::Pack2x16unorm => packed(16, &|x| scaled(x, 0.0, 65535.0))?,
        M::Pack2x16snorm => packed(16, &|x| scaled(x, -1.0, 32767.0) & 0xffff)?,
        M::Pack2x16float => packed(16, &to_half)?,
        M::Pack4xI8 | M::Pack4xU8 => packed(8, &|n| n & 0xff)?,
        M::Pack4xI8Clamp => packed(8, &|n| n.clamp_signed(-128, 127) & 0xff)?,
        M::Pack4xU8Clamp => packed(8, &|n| n.with(Op::UnsignedMin, 255))?,
        M::Unpack4x8unorm => colour(word),
        M::Unpack4x8snorm => signed_part(8, 127.0),
        M::Unpack2x16unorm => each([&fields(word, 16)], |[n]| n.then(Op::FromSigned) / 65535.0),
        M::Unpack2x16snorm => signed_part(16, 32767.0),
        M::Unpack2x16float => each([&fields(word, 16)], |[n]| from_half(n)),
        M::Unpack4xI8 => signed_fields(word, 8),
        M::Unpack4xU8 => fields(word, 8),
        M::Dot4I8Packed => {
            vec![integer_dot(&signed_fields(word, 8), &signed_fields(*b.first()?, 8))?]
        }
        M::Dot4U8Packed => vec![integer_dot(&fields(word, 8), &fields(*b.first()?, 8))?],
        _ => return None,
    })
}

/// Four bytes as floats from 0 to 1.
pub(super) fn colour(word: Term<'_>) -> Vec<Term<'_>> {
    each([&fields(word, 8)], |[byte]| byte.then(Op::FromByte))
}

/// The parts of a word, from the lowest up.
pub(super) fn fields(word: Term<'_>, width: u32) -> Vec<Term<'_>> {
    (0..32 / width).map(|index| (word >> (index * width)) & (TRUE >> (32 - width))).collect()
}

fn signed_fields(word: Term<'_>, width: u32) -> Vec<Term<'_>> {
    let field = |above: u32| (word << (above * width)).with(Op::SignedShiftRight, 32 - width);
    (0..32 / width).rev().map(field).collect()
}

fn trailing_zeros(n: Term<'_>) -> Term<'_> {
    (!n & n.minus(1)).then(Op::CountOnes)
}

/// Cuts a run of bits off at the end of the word.
fn within_word<'a>(offset: Term<'a>, count: Term<'a>) -> (Term<'a>, Term<'a>) {
    let offset = offset.with(Op::UnsignedMin, 32);
    (offset, count.with(Op::UnsignedMin, offset.constant(32).minus(offset)))
}

/// No float holds the powers that span all floats, so it takes three factors.
fn ldexp<'a>(mut x: Term<'a>, mut power: Term<'a>) -> Term<'a> {
    for _ in 0..3 {
        let part = power.clamp_signed(-100, 100);
        x = x * (part.plus(127) << FRACTION_BITS).then(Op::Tame);
        power = power.minus(part);
    }
    x
}

/// The bits of the nearest finite `f16`, with ties to even.
fn to_half(x: Term<'_>) -> Term<'_> {
    let size = x.then(Op::Abs).with(Op::Min, 65504.0);
    let bits = size.then(Op::Tame);
    let normal = (bits.plus(0xfff).plus((bits >> 13) & 1) >> 13).minus(HALF_BIAS << 10);
    let denormal = (size * HALF_STEPS).then(Op::Round).then(Op::ToSigned);
    size.less(1024.0 / HALF_STEPS).pick(denormal, normal) | (x.less(0.0) & 0x8000)
}

fn from_half(half: Term<'_>) -> Term<'_> {
    let bits = half & 0x7fff;
    let normal = (bits << 13).plus(HALF_BIAS << FRACTION_BITS).then(Op::Tame);
    let large = bits.with(Op::SignedLess, 0x7c00).pick(normal, f32::MAX);
    let size = bits.with(Op::SignedLess, 0x400).pick(bits.then(Op::FromSigned) / HALF_STEPS, large);
    (half & 0x8000).is(0).pick(size, -size)
}
