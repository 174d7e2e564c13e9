//! Quicker ways to the same bits, for operations on integers and truths.

use super::builder::TRUE;
use super::rebuild::Rebuilder;
use crate::effect::program::{Expression, Op, Value};
use crate::effect::scalar;

/// A dividend and a divisor up to two to this power can be divided with one product.
const SMALL_BITS: u32 = 15;

impl Rebuilder {
    /// A commuting operation has any constant in `b`.
    pub fn simpler_integer(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        use Op::*;

        let (m, n) = (self.integers(a), self.integers(b));
        let are_natural = m.low >= 0 && n.low >= 0;
        Some(match (op, self.bits(b)) {
            (FromUnsigned, _) if m.low >= 0 => self.unary(FromSigned, a),
            (UnsignedLess, _) if are_natural => self.binary(SignedLess, a, b),
            (UnsignedMin, _) if are_natural => self.binary(SignedMin, a, b),
            (UnsignedMax, _) if are_natural => self.binary(SignedMax, a, b),

            (IntegerSubtract, Some(bits)) => self.by(IntegerAdd, a, bits.wrapping_neg()),
            (Xor | ShiftLeft | SignedShiftRight | UnsignedShiftRight, Some(0)) => a,
            (IntegerMultiply, Some(0)) => b,
            (IntegerMultiply, Some(bits)) if bits.is_power_of_two() => {
                self.by(ShiftLeft, a, bits.ilog2())
            }
            (And, Some(bits)) if m.mask() & !bits == 0 => a,
            (And | Or, None) if a == b => a,
            (IntegerAdd | Xor, Some(second)) => {
                let (inner, first) = self.with_constant(op, a)?;
                self.by(op, inner, scalar::apply(op, [first, second, first]))
            }
            (SignedDivide | UnsignedDivide, Some(divisor @ 1..)) => {
                self.quotient(op, a, divisor)?
            }
            (UnsignedRemainder, Some(bits)) if bits.is_power_of_two() => self.by(And, a, bits - 1),
            (SignedRemainder, Some(_)) if are_natural => self.binary(UnsignedRemainder, a, b),
            (SignedRemainder | UnsignedRemainder, Some(divisor @ 1..)) => {
                let divide = if op == SignedRemainder { SignedDivide } else { UnsignedDivide };
                let quotient = self.quotient(divide, a, divisor)?;
                let taken = self.binary(IntegerMultiply, quotient, b);
                self.binary(IntegerSubtract, a, taken)
            }

            (SignedMin, _) if m.high <= n.low => a,
            (SignedMin, _) if n.high <= m.low => b,
            (SignedMax, _) if n.high <= m.low => a,
            (SignedMax, _) if m.high <= n.low => b,
            (SignedLess, _) if m.high < n.low || n.high <= m.low => self.truth(m.high < n.low),
            (IntegerEqual, _) if m.high < n.low || n.high < m.low => self.truth(false),
            (IntegerEqual, None) if a == b => self.constant(TRUE),
            _ => return None,
        })
    }

    /// A quotient by shifts and products, which are far quicker.
    fn quotient(&mut self, op: Op, dividend: Value, divisor: u32) -> Option<Value> {
        let (range, is_signed) = (self.integers(dividend), op == Op::SignedDivide);
        if is_signed && divisor.cast_signed() < 0 {
            return None;
        }
        let may_be_negative = is_signed && range.low < 0;
        if divisor.is_power_of_two() {
            if !may_be_negative {
                return Some(self.by(Op::UnsignedShiftRight, dividend, divisor.ilog2()));
            }
            // A shift rounds down, and the quotient is towards zero.
            let sign = self.by(Op::SignedShiftRight, dividend, 31);
            let bias = self.by(Op::And, sign, divisor - 1);
            let biased = self.binary(Op::IntegerAdd, dividend, bias);
            return Some(self.by(Op::SignedShiftRight, biased, divisor.ilog2()));
        }
        let is_small = range.most() <= 1 << SMALL_BITS && divisor < 1 << SMALL_BITS;
        if !is_small || !is_signed && range.low < 0 {
            return None;
        }

        // The factor is too large by so little that no product reaches the next whole number.
        let shift = SMALL_BITS + divisor.ilog2() + 1;
        let factor = self.constant((1u32 << shift).div_ceil(divisor));
        let product =
            self.make(Expression::Apply(Op::IntegerMultiply, [dividend, factor, dividend]));
        let floor = self.by(Op::SignedShiftRight, product, shift);
        if !may_be_negative {
            return Some(floor);
        }
        let sign = self.by(Op::SignedShiftRight, dividend, 31);
        Some(self.binary(Op::IntegerSubtract, floor, sign))
    }
}
