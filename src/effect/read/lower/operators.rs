//! WGSL's operators and conversions.

use naga::{BinaryOperator, ScalarKind, TypeInner, UnaryOperator};

use super::maths::dot;
use super::term::{Term, each};
use crate::effect::program::Op;

pub(super) fn unary(operator: UnaryOperator, kind: ScalarKind, x: Term<'_>) -> Term<'_> {
    match operator {
        UnaryOperator::Negate if kind == ScalarKind::Float => -x,
        UnaryOperator::Negate => x.constant(0).minus(x),
        UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot => !x,
    }
}

pub(super) fn binary<'a>(
    operator: BinaryOperator,
    (left_type, left): (&TypeInner, &[Term<'a>]),
    (right_type, right): (&TypeInner, &[Term<'a>]),
) -> Vec<Term<'a>> {
    use TypeInner::{Matrix, Vector};

    match (operator, left_type, right_type) {
        (BinaryOperator::Multiply, Matrix { columns, rows, .. }, Matrix { .. } | Vector { .. }) => {
            let rows = transpose(left, *rows as usize);
            let width = *columns as usize;
            let times = |column| rows.chunks(width).map(move |row| dot(row, column));
            right.chunks(width).flat_map(times).collect()
        }
        (BinaryOperator::Multiply, Vector { .. }, Matrix { rows, .. }) => {
            right.chunks(*rows as usize).map(|column| dot(left, column)).collect()
        }
        _ => {
            let kind = left_type.scalar_kind().unwrap_or(ScalarKind::Float);
            each([left, right], |[a, b]| scalar(operator, kind, a, b))
        }
    }
}

pub(super) fn transpose<'a>(matrix: &[Term<'a>], rows: usize) -> Vec<Term<'a>> {
    (0..rows).flat_map(|row| matrix.iter().skip(row).step_by(rows).copied()).collect()
}

/// The operation for floats, for signed integers, or for anything else.
pub(super) fn by_kind(kind: ScalarKind, [float, signed, unsigned]: [Op; 3]) -> Op {
    match kind {
        ScalarKind::Float => float,
        ScalarKind::Sint => signed,
        _ => unsigned,
    }
}

fn scalar<'a>(operator: BinaryOperator, kind: ScalarKind, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    use BinaryOperator as B;
    use Op::*;

    let apply = |ops| a.with(by_kind(kind, ops), b);
    let less = by_kind(kind, [Less, SignedLess, UnsignedLess]);
    match operator {
        B::Add => apply([Add, IntegerAdd, IntegerAdd]),
        B::Subtract => apply([Subtract, IntegerSubtract, IntegerSubtract]),
        B::Multiply => apply([Multiply, IntegerMultiply, IntegerMultiply]),
        B::Divide => apply([Divide, SignedDivide, UnsignedDivide]),
        B::Modulo => apply([Remainder, SignedRemainder, UnsignedRemainder]),
        B::Equal => apply([Equal, IntegerEqual, IntegerEqual]),
        B::NotEqual => !apply([Equal, IntegerEqual, IntegerEqual]),
        B::Less => a.with(less, b),
        B::Greater => b.with(less, a),
        B::LessEqual if kind == ScalarKind::Float => a.with(LessOrEqual, b),
        B::GreaterEqual if kind == ScalarKind::Float => b.with(LessOrEqual, a),
        B::LessEqual => !b.with(less, a),
        B::GreaterEqual => !a.with(less, b),
        B::And | B::LogicalAnd => a & b,
        B::InclusiveOr | B::LogicalOr => a | b,
        B::ExclusiveOr => a ^ b,
        B::ShiftLeft => a << b,
        B::ShiftRight if kind == ScalarKind::Sint => a.with(SignedShiftRight, b),
        B::ShiftRight => a >> b,
    }
}

pub(super) fn convert(x: Term<'_>, from: ScalarKind, to: ScalarKind) -> Term<'_> {
    use ScalarKind::{Bool, Float, Sint, Uint};

    match (from, to) {
        (Float, Sint) => x.then(Op::ToSigned),
        (Float, Uint) => x.then(Op::ToUnsigned),
        (Float, Bool) => !x.with(Op::Equal, 0.0),
        (Sint, Float) => x.then(Op::FromSigned),
        (Uint, Float) => x.then(Op::FromUnsigned),
        (Sint | Uint, Bool) => !x.is(0),
        (Bool, Float) => x.pick(1.0, 0.0),
        (Bool, Sint | Uint) => x & 1,
        _ => x,
    }
}

pub(super) fn bitcast(x: Term<'_>, from: ScalarKind, to: ScalarKind) -> Term<'_> {
    if (from == ScalarKind::Float) == (to == ScalarKind::Float) { x } else { x.then(Op::Tame) }
}
