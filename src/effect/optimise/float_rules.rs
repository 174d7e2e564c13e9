//! Quicker ways to the same bits, for operations on floats.

use super::facts;
use super::floats::{Floats, two_to};
use super::rebuild::Rebuilder;
use crate::effect::program::{Expression, Op, Value};
use crate::effect::scalar;

/// How many sums deep to look for the integers that a coordinate was made from.
const SEARCH: u32 = 5;

impl Rebuilder {
    /// A commuting operation has any constant in `b`.
    pub fn simpler_float(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (x, y) = (self.floats(a), self.floats(b));
        let constant = self.bits(b).map(f32::from_bits);
        Some(match (op, constant) {
            (Op::Tame, _) if !x.may_be_zero() || self.operand(op, a).is_some() => a,
            (Op::Negate, _) => self.operand(op, a)?,
            (Op::Abs, _) if x.low >= 0.0 => a,
            (Op::Floor | Op::Ceil | Op::Trunc | Op::Round, _) if x.is_whole() => a,
            (Op::Trunc, _) if x.low >= 0.0 => self.unary(Op::Floor, a),
            (Op::ToUnsigned, _) if x.low >= 0.0 && x.high < two_to(31) => {
                self.unary(Op::ToSigned, a)
            }
            (Op::FloorToSigned | Op::ToSigned, _) => self.simpler_conversion(op, a)?,
            (Op::ToByte, _) => self.simpler_byte(a)?,

            (Op::Add | Op::Subtract, Some(0.0)) | (Op::Multiply | Op::Divide, Some(1.0)) => a,
            (Op::Multiply, Some(0.0)) => b,
            (Op::Multiply, Some(-1.0)) => self.unary(Op::Negate, a),
            (Op::Subtract, _) if self.operand(Op::Floor, b) == Some(a) => {
                self.make(Expression::Apply(Op::SubtractInRange, [a, b, a]))
            }
            (Op::Multiply, _) => {
                let gated = self.gated(a, b).or_else(|| self.gated(b, a));
                gated.or_else(|| self.in_range(Op::MultiplyInRange, a, b))?
            }
            (Op::Add, _) => self.in_range(Op::AddInRange, a, b)?,
            (Op::Subtract, _) => self.in_range(Op::SubtractInRange, a, b)?,
            (Op::Divide, Some(divisor)) if has_exact_reciprocal(divisor) => {
                self.by(Op::Multiply, a, divisor.recip().to_bits())
            }
            // Written out, it has a range, and may need no division.
            (Op::Remainder, Some(_)) => {
                let quotient = self.binary(Op::Divide, a, b);
                let count = self.unary(Op::Trunc, quotient);
                let taken = self.binary(Op::Multiply, count, b);
                self.binary(Op::Subtract, a, taken)
            }

            (Op::Min, _) if x.high <= y.low || a == b => a,
            (Op::Min, _) if y.high <= x.low => b,
            (Op::Max, _) if y.high <= x.low || a == b => a,
            (Op::Max, _) if x.high <= y.low => b,
            (Op::Less | Op::LessOrEqual | Op::Equal, _) => self.simpler_comparison(op, a, b)?,
            _ => return None,
        })
    }

    fn in_range(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let is_tame = facts::floats(op, self.facts(a), self.facts(b)).is_some_and(Floats::is_tame);
        is_tame.then(|| self.make(Expression::Apply(op, [a, b, a])))
    }

    /// A product with a choice of 0 or 1, such as a `step`, is a choice itself.
    fn gated(&mut self, value: Value, gate: Value) -> Option<Value> {
        let [truth, yes, no] = self.operands(Op::Select, gate)?;
        let arm = |arm| match f32::from_bits(self.bits(arm)?) {
            0.0 => Some(arm),
            1.0 => Some(value),
            _ => None,
        };
        let (yes, no) = (arm(yes)?, arm(no)?);
        Some(self.select(truth, yes, no))
    }

    fn simpler_conversion(&mut self, op: Op, a: Value) -> Option<Value> {
        let x = self.floats(a);
        if let Some(unrounded) = self.operand(Op::Floor, a) {
            return Some(self.unary(Op::FloorToSigned, unrounded));
        }
        let are_alike = x.low >= 0.0 || x.is_whole();
        if (op == Op::FloorToSigned || are_alike)
            && let Some((whole, rest)) = self.integer_and_constant(a, SEARCH)
        {
            return Some(self.by(
                Op::IntegerAdd,
                whole,
                (libm::floor(rest) as i32).cast_unsigned(),
            ));
        }
        (op == Op::FloorToSigned && are_alike).then(|| self.unary(Op::ToSigned, a))
    }

    /// An integer and a constant whose sum is exactly this float.
    fn integer_and_constant(&mut self, value: Value, search: u32) -> Option<(Value, f64)> {
        let x = self.floats(value);
        if x.most() >= two_to(24) {
            return None;
        }
        match self.builder.definition(value) {
            Expression::Constant(bits) => Some((self.constant(0), f32::from_bits(bits).into())),
            Expression::Apply(Op::FromSigned, [whole, ..]) => Some((whole, 0.0)),
            Expression::Apply(op @ (Op::AddInRange | Op::SubtractInRange), [a, b, _])
                if search > 0 && self.is_exact_sum(x, a, b) =>
            {
                let (a, a_rest) = self.integer_and_constant(a, search - 1)?;
                let (b, b_rest) = self.integer_and_constant(b, search - 1)?;
                Some(match op {
                    Op::AddInRange => (self.binary(Op::IntegerAdd, a, b), a_rest + b_rest),
                    _ => (self.binary(Op::IntegerSubtract, a, b), a_rest - b_rest),
                })
            }
            Expression::Apply(Op::Floor, [unrounded, ..]) => {
                match self.integer_and_constant(unrounded, search.checked_sub(1)?) {
                    Some((whole, rest)) => Some((whole, libm::floor(rest))),
                    None => Some((self.make(Expression::Apply(Op::ToSigned, [value; 3])), 0.0)),
                }
            }
            _ if x.is_whole() && search < SEARCH => {
                Some((self.make(Expression::Apply(Op::ToSigned, [value; 3])), 0.0))
            }
            _ => None,
        }
    }

    /// The bound on the grain keeps the sums of the constants exact too.
    fn is_exact_sum(&self, sum: Floats, a: Value, b: Value) -> bool {
        let grain = self.floats(a).grain.min(self.floats(b).grain);
        grain >= -20 && Floats { grain, ..sum }.is_exact()
    }

    fn simpler_byte(&mut self, a: Value) -> Option<Value> {
        // It clamps anyway.
        let unbounded = |value, op, is_idle: fn(f32) -> bool| {
            let bounded = self.with_constant(op, value).filter(|it| is_idle(f32::from_bits(it.1)));
            bounded.map_or(value, |it| it.0)
        };
        let free = unbounded(unbounded(a, Op::Min, |it| it >= 1.0), Op::Max, |it| it <= 0.0);
        let byte = self.operand(Op::FromByte, free);
        byte.or_else(|| (free != a).then(|| self.make(Expression::Apply(Op::ToByte, [free; 3]))))
    }

    fn simpler_comparison(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (x, y) = (self.floats(a), self.floats(b));
        if x.high < y.low || y.high < x.low {
            return Some(self.truth(x.high < y.low && op != Op::Equal));
        }

        // A channel is compared with a constant as the byte that it came from.
        let (channel, bits) = match (self.bits(a), self.bits(b)) {
            (None, Some(bits)) => (a, bits),
            (Some(bits), None) => (b, bits),
            _ => return None,
        };
        let byte = self.operand(Op::FromByte, channel)?;
        let float = |byte: u32| f32::from_bits(scalar::apply(Op::FromByte, [byte; 3]));
        let constant = f32::from_bits(bits);
        // The nearest byte is the only one that may lie on either side.
        let nearest = scalar::apply(Op::ToByte, [bits; 3]);
        let below = nearest + u32::from(float(nearest) < constant);
        let up_to = nearest + u32::from(float(nearest) <= constant);
        Some(match (op, channel == a) {
            (Op::Equal, _) if below == up_to => self.truth(false),
            (Op::Equal, _) => self.by(Op::IntegerEqual, byte, nearest),
            (_, true) => self.by(Op::SignedLess, byte, if op == Op::Less { below } else { up_to }),
            (_, false) => {
                let last =
                    self.constant(if op == Op::Less { up_to } else { below }.wrapping_sub(1));
                self.binary(Op::SignedLess, last, byte)
            }
        })
    }
}

fn has_exact_reciprocal(x: f32) -> bool {
    x.to_bits() << 9 == 0 && (two_to(-120)..two_to(120)).contains(&x.abs())
}
