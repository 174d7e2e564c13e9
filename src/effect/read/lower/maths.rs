//! WGSL's numeric built-ins, from their definitions. Sums run from the first component on.

use std::f32::consts::PI;

use naga::{MathFunction, ScalarKind, TypeInner};

use super::bits;
use super::operators::{by_kind, transpose};
use super::term::{Term, each};
use crate::effect::optimise::TRUE;
use crate::effect::program::Op;

/// `first` is the type of the first argument. Those that the built-in does not take are empty.
pub(super) fn call<'a>(
    function: MathFunction,
    first: &TypeInner,
    arguments: [&[Term<'a>]; 4],
) -> Option<Vec<Term<'a>>> {
    use MathFunction as M;

    let [a, b, c, _] = arguments;
    let kind = first.scalar_kind()?;
    let one = a.first()?.constant(1.0);
    let min = by_kind(kind, [Op::Min, Op::SignedMin, Op::UnsignedMin]);
    let max = by_kind(kind, [Op::Max, Op::SignedMax, Op::UnsignedMax]);
    if let Some(op) = operation(function) {
        let b = if op.arity() == 1 { a } else { b };
        return Some(each([a, b], |[a, b]| a.with(op, b)));
    }
    Some(match (function, kind) {
        (M::Abs, ScalarKind::Float) => each([a], |[x]| x.then(Op::Abs)),
        (M::Abs, ScalarKind::Sint) => each([a], |[x]| x.with(max, x.constant(0).minus(x))),
        (M::Abs, _) => a.to_vec(),
        (M::Sign, ScalarKind::Float) => {
            each([a], |[x]| x.less(0.0).pick(-1.0, x.constant(0.0).less(x).pick(1.0, 0.0)))
        }
        (M::Sign, _) => each([a], |[x]| x.with(max, TRUE).with(min, 1)),
        (M::Min, _) => each([a, b], |[a, b]| a.with(min, b)),
        (M::Max, _) => each([a, b], |[a, b]| a.with(max, b)),
        (M::Clamp, _) => each([a, b, c], |[x, least, most]| x.with(max, least).with(min, most)),
        (M::Saturate, _) => each([a], |[x]| x.clamp(0.0, 1.0)),
        (M::Radians, _) => each([a], |[x]| x * (PI / 180.0)),
        (M::Degrees, _) => each([a], |[x]| x * 57.295_78),
        (M::Fract, _) => each([a], |[x]| x - x.then(Op::Floor)),
        (M::Modf, _) => {
            let whole = each([a], |[x]| x.then(Op::Trunc));
            [each([a, &whole], |[x, whole]| x - whole), whole].concat()
        }
        (M::InverseSqrt, _) => each([a], |[x]| one / x.then(Op::Sqrt)),
        (M::Fma, _) => each([a, b, c], |[a, b, c]| a * b + c),
        (M::Mix, _) => each([a, b, c], |[from, to, part]| from * (one - part) + to * part),
        (M::Step, _) => each([a, b], |[edge, x]| edge.with(Op::LessOrEqual, x).pick(1.0, 0.0)),
        (M::SmoothStep, _) => each([a, b, c], |[from, to, x]| {
            let part = ((x - from) / (to - from)).clamp(0.0, 1.0);
            part * part * (x.constant(3.0) - part * 2.0)
        }),
        (M::Dot, ScalarKind::Float) if !b.is_empty() => vec![dot(a, b)],
        (M::Dot, _) => vec![integer_dot(a, b)?],
        (M::Length, _) => vec![length(a)],
        (M::Distance, _) if !b.is_empty() => vec![length(&each([a, b], |[a, b]| a - b))],
        (M::Normalize, _) => each([a, &[length(a)]], |[x, length]| x / length),
        (M::Cross, _) => cross(a.try_into().ok()?, b.try_into().ok()?).to_vec(),
        (M::FaceForward, _) if !b.is_empty() && !c.is_empty() => {
            let faces = dot(b, c).less(0.0);
            each([a], |[x]| faces.pick(x, -x))
        }
        (M::Reflect, _) if !b.is_empty() => {
            let twice = dot(b, a) * 2.0;
            each([a, b], |[ray, normal]| ray - twice * normal)
        }
        (M::Refract, _) if !b.is_empty() => {
            let (ratio, cosine) = (*c.first()?, dot(b, a));
            let square = one - ratio * ratio * (one - cosine * cosine);
            let bend = ratio * cosine + square.then(Op::Sqrt);
            each([a, b], |[ray, normal]| square.less(0.0).pick(0.0, ratio * ray - bend * normal))
        }
        (M::Transpose | M::Determinant, _) => {
            let &TypeInner::Matrix { rows, .. } = first else { return None };
            match function {
                M::Transpose => transpose(a, rows as usize),
                _ => vec![determinant(a, rows as usize)?],
            }
        }
        _ => return bits::call(function, kind, arguments),
    })
}

/// The operation that is the whole of a built-in.
fn operation(function: MathFunction) -> Option<Op> {
    macro_rules! alike {
        ($($name:ident)*) => {
            match function {
                $(MathFunction::$name => Some(Op::$name),)*
                MathFunction::CountOneBits => Some(Op::CountOnes),
                MathFunction::CountLeadingZeros => Some(Op::LeadingZeros),
                _ => None,
            }
        };
    }
    alike! {
        Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Exp Exp2 Log Log2 Pow Sqrt
        Floor Ceil Round Trunc ReverseBits
    }
}

/// Neither vector is empty.
pub(super) fn dot<'a>(a: &[Term<'a>], b: &[Term<'a>]) -> Term<'a> {
    a.iter().zip(b).skip(1).fold(a[0] * b[0], |sum, (&a, &b)| sum + a * b)
}

pub(super) fn integer_dot<'a>(a: &[Term<'a>], b: &[Term<'a>]) -> Option<Term<'a>> {
    each([a, b], |[a, b]| a.with(Op::IntegerMultiply, b)).into_iter().reduce(Term::plus)
}

fn length<'a>(vector: &[Term<'a>]) -> Term<'a> {
    match vector {
        [x] => x.then(Op::Abs),
        _ => dot(vector, vector).then(Op::Sqrt),
    }
}

fn cross<'a>(a: [Term<'a>; 3], b: [Term<'a>; 3]) -> [Term<'a>; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

/// Expands along the first column.
fn determinant<'a>(matrix: &[Term<'a>], size: usize) -> Option<Term<'a>> {
    if size == 1 {
        return matrix.first().copied();
    }
    let product = |row: usize| {
        let kept = (size..matrix.len()).filter(|index| index % size != row);
        let minor: Vec<_> = kept.map(|index| matrix[index]).collect();
        Some(*matrix.get(row)? * determinant(&minor, size - 1)?)
    };
    (1..size).try_fold(product(0)?, |sum, row| {
        Some(if row % 2 == 0 { sum + product(row)? } else { sum - product(row)? })
    })
}
