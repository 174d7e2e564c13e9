//! Values that write their own steps, so that a formula reads as one.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use crate::effect::optimise::{Builder, TRUE};
use crate::effect::program::{Expression, Op, Value};
use crate::effect::scalar;

/// Its arithmetic operators are those of floats, and its shifts are unsigned.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    builder: &'a RefCell<Builder>,
    pub value: Value,
}

/// A term, or a constant that can stand for one.
pub(super) trait Operand: Copy {
    fn value(self, builder: &RefCell<Builder>) -> Value;
}

impl Operand for Term<'_> {
    fn value(self, _: &RefCell<Builder>) -> Value {
        self.value
    }
}

impl Operand for u32 {
    fn value(self, builder: &RefCell<Builder>) -> Value {
        builder.borrow_mut().constant(self)
    }
}

impl Operand for f32 {
    fn value(self, builder: &RefCell<Builder>) -> Value {
        scalar::apply(Op::Tame, [self.to_bits(); 3]).value(builder)
    }
}

impl<'a> Term<'a> {
    pub fn new(builder: &'a RefCell<Builder>, operand: impl Operand) -> Self {
        Self { builder, value: operand.value(builder) }
    }

    /// Another term of the same program.
    pub fn constant(self, operand: impl Operand) -> Self {
        Self::new(self.builder, operand)
    }

    /// Another term of the same program.
    pub fn sibling(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// Another term of the same program.
    pub fn make(self, expression: Expression) -> Self {
        self.sibling(self.builder.borrow_mut().make(expression))
    }

    pub fn definition(self) -> Expression {
        self.builder.borrow().definition(self.value)
    }

    /// Its bits, if it is a constant.
    pub fn bits(self) -> Option<u32> {
        self.builder.borrow().bits(self.value)
    }

    pub fn then(self, op: Op) -> Self {
        self.make(Expression::Apply(op, [self.value; 3]))
    }

    pub fn with(self, op: Op, other: impl Operand) -> Self {
        self.make(Expression::Apply(op, [self.value, other.value(self.builder), self.value]))
    }

    /// One of two, by this truth.
    pub fn pick(self, yes: impl Operand, no: impl Operand) -> Self {
        let operands = [self.value, yes.value(self.builder), no.value(self.builder)];
        self.make(Expression::Apply(Op::Select, operands))
    }

    pub fn less(self, other: impl Operand) -> Self {
        self.with(Op::Less, other)
    }

    /// Whether two integers or truths are the same.
    pub fn is(self, other: impl Operand) -> Self {
        self.with(Op::IntegerEqual, other)
    }

    pub fn plus(self, other: impl Operand) -> Self {
        self.with(Op::IntegerAdd, other)
    }

    pub fn minus(self, other: impl Operand) -> Self {
        self.with(Op::IntegerSubtract, other)
    }

    pub fn clamp(self, least: impl Operand, most: impl Operand) -> Self {
        self.with(Op::Max, least).with(Op::Min, most)
    }

    pub fn clamp_signed(self, least: i32, most: i32) -> Self {
        self.with(Op::SignedMax, least.cast_unsigned()).with(Op::SignedMin, most.cast_unsigned())
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

macro_rules! operators {
    ($($operator:ident $function:ident = $op:ident,)*) => {$(
        impl<Other: Operand> $operator<Other> for Term<'_> {
            type Output = Self;

            fn $function(self, other: Other) -> Self {
                self.with(Op::$op, other)
            }
        }
    )*};
}

operators! {
    Add add = Add,
    Sub sub = Subtract,
    Mul mul = Multiply,
    Div div = Divide,
    BitAnd bitand = And,
    BitOr bitor = Or,
    BitXor bitxor = Xor,
    Shl shl = ShiftLeft,
    Shr shr = UnsignedShiftRight,
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.then(Op::Negate)
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ TRUE
    }
}

/// Works out each component of a result. An operand with one component serves for them all.
pub(super) fn each<'a, const N: usize>(
    operands: [&[Term<'a>]; N],
    component: impl Fn([Term<'a>; N]) -> Term<'a>,
) -> Vec<Term<'a>> {
    if operands.iter().any(|words| words.is_empty()) {
        return Vec::new();
    }
    let count = operands.iter().map(|words| words.len()).max().unwrap_or(0);
    (0..count).map(|index| component(operands.map(|words| words[index % words.len()]))).collect()
}
