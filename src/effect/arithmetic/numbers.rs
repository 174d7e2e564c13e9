//! Words seen as floats or as integers, so that a formula reads as one.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Shl, Shr, Sub};

use super::Word;

/// The parts of a float's bits.
pub(super) const SIGN: u32 = 1 << 31;
pub(super) const EXPONENT: u32 = 0xff << FRACTION_BITS;
pub(super) const FRACTION: u32 = (1 << FRACTION_BITS) - 1;
pub(super) const FRACTION_BITS: u32 = 23;
/// The bits of 1.0, whose exponent is the bias.
pub(super) const ONE: u32 = 1f32.to_bits();

/// Two to a power.
pub(super) const fn two_to(power: i32) -> f32 {
    f32::from_bits(ONE.wrapping_add_signed(power << FRACTION_BITS))
}

/// Its operators do not tame their results: a formula must keep them in range, or do so itself.
#[derive(Clone, Copy)]
pub(super) struct Float<W>(pub W);

/// An integer or a truth. Its operators are unsigned.
#[derive(Clone, Copy)]
pub(super) struct Bits<W>(pub W);

/// A `T`, or a constant that can stand for one.
pub(super) trait Operand<T, W>: Copy {
    fn word(self, like: W) -> W;
}

/// Lets a kind of number and its constants be operands, and gives it methods and operators that
/// are one step each.
macro_rules! number {
    (
        $kind:ident, $constant:ty, $to_bits:expr;
        methods: $($method:ident -> $result:ident = $step:ident,)*;
        operators: $($operator:ident $function:ident = $operator_step:ident,)*
    ) => {
        impl<W: Word> Operand<$kind<W>, W> for $kind<W> {
            #[inline]
            fn word(self, _: W) -> W {
                self.0
            }
        }

        impl<W: Word> Operand<$kind<W>, W> for $constant {
            #[inline]
            fn word(self, like: W) -> W {
                like.constant($to_bits(self))
            }
        }

        impl<W: Word> $kind<W> {$(
            #[inline]
            pub fn $method(self, other: impl Operand<Self, W>) -> $result<W> {
                $result(self.0.$step(other.word(self.0)))
            }
        )*}

        $(impl<W: Word, Other: Operand<Self, W>> $operator<Other> for $kind<W> {
            type Output = Self;

            #[inline]
            fn $function(self, other: Other) -> Self {
                Self(self.0.$operator_step(other.word(self.0)))
            }
        })*

        impl<W: Word> Sub<$kind<W>> for $constant {
            type Output = $kind<W>;

            #[inline]
            fn sub(self, other: $kind<W>) -> $kind<W> {
                $kind(other.0.constant($to_bits(self))) - other
            }
        }
    };
}

number! {
    Float, f32, f32::to_bits;
    methods:
        min -> Float = float_min,
        max -> Float = float_max,
        less -> Bits = float_less,
        at_most -> Bits = float_less_or_equal,
        equals -> Bits = float_equal,;
    operators:
        Add add = float_add,
        Sub sub = float_subtract,
        Mul mul = float_multiply,
}

number! {
    Bits, u32, u32::from;
    methods:
        min -> Bits = unsigned_min,
        max -> Bits = unsigned_max,
        less -> Bits = unsigned_less,
        equals -> Bits = equal,
        signed_min -> Bits = signed_min,
        signed_max -> Bits = signed_max,
        signed_less -> Bits = signed_less,
        signed_shift_right -> Bits = signed_shift_right,;
    operators:
        Add add = add,
        Sub sub = subtract,
        Mul mul = multiply,
        BitAnd bitand = and,
        BitOr bitor = or,
        BitXor bitxor = xor,
        Shl shl = shift_left,
        Shr shr = unsigned_shift_right,
}

impl<W: Word> Neg for Float<W> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        (self.bits() ^ SIGN).float()
    }
}

impl<W: Word> Float<W> {
    #[inline]
    pub fn bits(self) -> Bits<W> {
        Bits(self.0)
    }

    #[inline]
    pub fn constant(self, value: f32) -> Self {
        Self(self.0.constant(value.to_bits()))
    }

    /// See [`Op::Tame`](crate::effect::program::Op::Tame). No step here is a float's.
    #[inline(always)]
    pub fn tame(self) -> Self {
        // The unsigned bound catches only negative floats, and the signed one only positive ones.
        let finite = self.bits().min(f32::MIN.to_bits()).signed_min(f32::MAX.to_bits());
        // Devices disagree about results just under 2^-126, so the next exponent goes too.
        let is_tiny = (self.bits() & (EXPONENT & (EXPONENT << 1))).equals(0);
        is_tiny.choose(0, finite).float()
    }

    #[inline]
    pub fn abs(self) -> Self {
        (self.bits() & !SIGN).float()
    }

    /// Negated if the top bit of `sign` is set.
    #[inline(always)]
    pub fn flipped_by(self, sign: Bits<W>) -> Self {
        (self.bits() ^ (sign & SIGN)).float()
    }

    #[inline(always)]
    pub fn clamp(self, least: f32, most: f32) -> Self {
        self.max(least).min(most)
    }

    #[inline]
    pub fn floor(self) -> Self {
        Self(self.0.float_floor())
    }

    /// Towards zero, for a float that an `i32` has room for.
    #[inline]
    pub fn truncated(self) -> Bits<W> {
        Bits(self.0.float_to_signed())
    }

    /// The nearest whole number to a float of less than 2^22 either way, also as an integer.
    #[inline(always)]
    pub fn nearest(self) -> (Self, Bits<W>) {
        // Floats near this are one apart, so the sum rounds.
        const FAR: f32 = 1.5 * two_to(23);
        let sum = self + FAR;
        (sum - FAR, sum.bits() - FAR.to_bits())
    }

    /// Zero if it is smaller than `least`, so that its products cannot be denormal.
    #[inline(always)]
    pub fn flushed_under(self, least: f32) -> Self {
        self.abs().less(least).pick(0.0, self)
    }

    /// The polynomial with these coefficients, from the constant one up.
    #[inline(always)]
    pub fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = self.constant(coefficients[N - 1]);
        for power in (0..N - 1).rev() {
            sum = sum * self + coefficients[power];
        }
        sum
    }
}

impl<W: Word> Bits<W> {
    /// The float with these bits.
    #[inline]
    pub fn float(self) -> Float<W> {
        Float(self.0)
    }

    /// The float with this signed value, which is at most 2^24 either way.
    #[inline]
    pub fn converted(self) -> Float<W> {
        Float(self.0.signed_to_float())
    }

    /// One of two integers, by this truth.
    #[inline]
    pub fn choose(self, yes: impl Operand<Self, W>, no: impl Operand<Self, W>) -> Self {
        Self(self.0.choose(yes.word(self.0), no.word(self.0)))
    }

    /// One of two floats, by this truth.
    #[inline]
    pub fn pick(self, yes: impl Operand<Float<W>, W>, no: impl Operand<Float<W>, W>) -> Float<W> {
        Float(self.0.choose(yes.word(self.0), no.word(self.0)))
    }
}
