//! What each [`Op`] means.
//!
//! Each is defined once, from the steps of a [`Word`]. The reference runs a definition on a `u32`,
//! the fast CPU renderer on SIMD lanes, and the GPU's writer on names, which prints it as WGSL.
//!
//! No step of a definition is given an infinity, a NaN or a denormal, even where its result goes
//! unused, and no result depends on the sign of a zero.

mod angles;
mod conversions;
mod integers;
mod numbers;
mod powers;
mod quotients;
mod word;

use super::program::Op;
use numbers::{Bits, Float};
pub(crate) use word::Word;

/// Does something with an operation's definition, such as to run it over many lanes. Each
/// definition has a type of its own, so that can be a loop with nothing else in it.
pub(crate) trait Runner<W> {
    type Output;

    fn run(self, definition: impl Fn(W, W, W) -> W) -> Self::Output;
}

/// One set of operands.
impl<W> Runner<W> for [W; 3] {
    type Output = W;

    #[inline]
    fn run(self, definition: impl Fn(W, W, W) -> W) -> W {
        let [a, b, c] = self;
        definition(a, b, c)
    }
}

/// [`Op::Tame`] for one word, with no choosing among operations.
#[inline]
pub(crate) fn tame(bits: u32) -> u32 {
    Float(bits).tame().0
}

/// Hands the definition of `op` to `runner`.
#[inline]
pub(crate) fn define<W: Word, R: Runner<W>>(op: Op, runner: R) -> R::Output {
    macro_rules! definitions {
        ($($kind:ident $operands:tt { $($name:ident => $result:expr,)* })*) => {
            match op {$($(
                Op::$name => runner.run(
                    #[inline(always)]
                    |a, b, c| {
                        let $operands = [$kind(a), $kind(b), $kind(c)];
                        $result.0
                    },
                ),
            )*)*}
        };
    }

    definitions! {
        Float [x, ..] {
            Tame => x.tame(),
            Negate => -x,
            Abs => x.abs(),
            Floor => x.floor(),
            Ceil => -(-x).floor(),
            Trunc => conversions::trunc(x),
            Round => conversions::round(x),
            Sqrt => quotients::sqrt(x),
            Sin => angles::sin(x),
            Cos => angles::cos(x),
            Tan => angles::tan(x),
            Asin => angles::asin(x),
            Acos => angles::acos(x),
            Atan => angles::atan2(x, x.constant(1.0)),
            Sinh => powers::sinh(x),
            Cosh => powers::cosh(x),
            Tanh => powers::tanh(x),
            Asinh => powers::asinh(x),
            Acosh => powers::acosh(x),
            Atanh => powers::atanh(x),
            Exp => powers::exp(x),
            Exp2 => powers::exp2(x),
            Log => powers::log(x),
            Log2 => powers::log2(x),
            ToSigned => conversions::to_signed(x),
            ToUnsigned => conversions::to_unsigned(x),
            FloorToSigned => conversions::to_signed(x.floor()),
            ToByte => conversions::to_byte(x),
        }
        Float [a, b, _] {
            Add => (a + b).tame(),
            Subtract => (a - b).tame(),
            Multiply => (a * b).tame(),
            AddInRange => a + b,
            SubtractInRange => a - b,
            MultiplyInRange => a * b,
            Divide => quotients::divide(a, b),
            Remainder => quotients::remainder(a, b),
            Min => a.min(b),
            Max => a.max(b),
            Pow => powers::pow(a, b),
            Atan2 => angles::atan2(a, b),
            Less => a.less(b),
            LessOrEqual => a.at_most(b),
            Equal => a.equals(b),
        }
        Bits [n, ..] {
            FromSigned => conversions::from_signed(n),
            FromUnsigned => conversions::from_unsigned(n),
            FromByte => conversions::from_byte(n),
            CountOnes => integers::count_ones(n),
            LeadingZeros => integers::leading_zeros(n),
            ReverseBits => integers::reverse_bits(n),
        }
        Bits [a, b, _] {
            IntegerAdd => a + b,
            IntegerSubtract => a - b,
            IntegerMultiply => a * b,
            SignedDivide => integers::divide_signed(a, b).0,
            SignedRemainder => integers::divide_signed(a, b).1,
            UnsignedDivide => integers::divide_unsigned(a, b).0,
            UnsignedRemainder => integers::divide_unsigned(a, b).1,
            SignedMin => a.signed_min(b),
            SignedMax => a.signed_max(b),
            UnsignedMin => a.min(b),
            UnsignedMax => a.max(b),
            SignedLess => a.signed_less(b),
            UnsignedLess => a.less(b),
            IntegerEqual => a.equals(b),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            ShiftLeft => a << (b & 31),
            SignedShiftRight => a.signed_shift_right(b & 31),
            UnsignedShiftRight => a >> (b & 31),
        }
        Bits [truth, yes, no] {
            Select => truth.choose(yes, no),
        }
    }
}
