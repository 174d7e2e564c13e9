//! The few steps that a back end must supply. Every GPU and CPU gives the same bits for them.

use super::numbers::Float;
use super::quotients;

/// Thirty-two bits, or several lanes of them, or the name that a shader has for them.
///
/// A float operand is never infinite, NaN or denormal. A truth is all ones or all zeros.
pub(crate) trait Word: Copy {
    /// A word of the same kind that holds `bits`.
    fn constant(self, bits: u32) -> Self;

    /// Sums and products round to the nearest, ties to even, and are never fused. A result that is
    /// not a normal float may be any that [`Float::tame`] takes to the same value.
    fn float_add(self, other: Self) -> Self;
    fn float_subtract(self, other: Self) -> Self;
    fn float_multiply(self, other: Self) -> Self;
    fn float_min(self, other: Self) -> Self;
    fn float_max(self, other: Self) -> Self;
    fn float_less(self, other: Self) -> Self;
    fn float_less_or_equal(self, other: Self) -> Self;
    fn float_equal(self, other: Self) -> Self;
    fn float_floor(self) -> Self;
    /// Towards zero, for a float that an `i32` has room for.
    fn float_to_signed(self) -> Self;
    /// For an integer of at most 2^24 either way, so that nothing is rounded.
    fn signed_to_float(self) -> Self;

    /// Integer sums and products wrap.
    fn add(self, other: Self) -> Self;
    fn subtract(self, other: Self) -> Self;
    fn multiply(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Shifts are by less than 32.
    fn shift_left(self, amount: Self) -> Self;
    fn signed_shift_right(self, amount: Self) -> Self;
    fn unsigned_shift_right(self, amount: Self) -> Self;
    fn signed_min(self, other: Self) -> Self;
    fn signed_max(self, other: Self) -> Self;
    fn unsigned_min(self, other: Self) -> Self;
    fn unsigned_max(self, other: Self) -> Self;
    fn signed_less(self, other: Self) -> Self;
    fn unsigned_less(self, other: Self) -> Self;
    fn equal(self, other: Self) -> Self;
    /// `yes` if this truth holds, and otherwise `no`.
    fn choose(self, yes: Self, no: Self) -> Self;

    /// IEEE's quotient, not yet tame. The dividend is not zero and the divisor is not -0, or else
    /// the result goes unused. A CPU has an instruction for it, but a GPU's is not exact.
    #[inline(always)]
    fn float_divide(self, divisor: Self) -> Self {
        quotients::rounded_quotient(Float(self), Float(divisor)).0
    }

    /// IEEE's root of a float that is not negative. Again only a CPU's own is exact.
    #[inline(always)]
    fn float_root(self) -> Self {
        quotients::rounded_root(Float(self)).0
    }
}

/// Defines steps on two words that hold a `$kind` each.
macro_rules! steps {
    ($kind:ident: $($name:ident: |$a:ident, $b:ident| $result:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            let [$a, $b]: [$kind; 2] = [bytemuck::cast(self), bytemuck::cast(other)];
            bytemuck::cast($result)
        }
    )*};
}

#[inline(always)]
fn truth(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

impl Word for u32 {
    #[inline(always)]
    fn constant(self, bits: u32) -> Self {
        bits
    }

    steps! { f32:
        float_add: |a, b| a + b;
        float_subtract: |a, b| a - b;
        float_multiply: |a, b| a * b;
        float_divide: |a, b| a / b;
        float_min: |a, b| if a < b { a } else { b };
        float_max: |a, b| if a > b { a } else { b };
        float_less: |a, b| truth(a < b);
        float_less_or_equal: |a, b| truth(a <= b);
        float_equal: |a, b| truth(a == b);
    }

    steps! { u32:
        add: |a, b| a.wrapping_add(b);
        subtract: |a, b| a.wrapping_sub(b);
        multiply: |a, b| a.wrapping_mul(b);
        and: |a, b| a & b;
        or: |a, b| a | b;
        xor: |a, b| a ^ b;
        shift_left: |a, b| a << b;
        unsigned_shift_right: |a, b| a >> b;
        unsigned_min: |a, b| a.min(b);
        unsigned_max: |a, b| a.max(b);
        unsigned_less: |a, b| truth(a < b);
        equal: |a, b| truth(a == b);
    }

    steps! { i32:
        signed_shift_right: |a, b| a >> b;
        signed_min: |a, b| a.min(b);
        signed_max: |a, b| a.max(b);
        signed_less: |a, b| truth(a < b);
    }

    #[inline(always)]
    fn float_floor(self) -> Self {
        f32::from_bits(self).floor().to_bits()
    }

    #[inline(always)]
    fn float_root(self) -> Self {
        f32::from_bits(self).sqrt().to_bits()
    }

    #[inline(always)]
    fn float_to_signed(self) -> Self {
        (f32::from_bits(self) as i32).cast_unsigned()
    }

    #[inline(always)]
    fn signed_to_float(self) -> Self {
        (self.cast_signed() as f32).to_bits()
    }

    #[inline(always)]
    fn choose(self, yes: Self, no: Self) -> Self {
        if self != 0 { yes } else { no }
    }
}
