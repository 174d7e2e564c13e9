//! Writes a program again, with each step made as simple as what is known of its operands allows.

use super::builder::{Builder, TRUE};
use super::facts::{Facts, Integers};
use super::floats::{Floats, two_to};
use super::hints::Hints;
use super::walk::walk;
use crate::effect::program::{Expression, Input, Op, Program, Step, Value};

pub(super) struct Rebuilder {
    pub builder: Builder,
    /// Of each new value.
    facts: Vec<Facts>,
    /// The new value for each old one.
    renamed: Vec<Value>,
    variables: Vec<Held>,
}

/// What stands for one of the old variables.
#[derive(Clone, Copy)]
enum Held {
    Variable(Integers),
    /// It counts work towards a limit that cannot be reached, so it may stay at zero.
    Zero,
    /// It is set only once, and reading sets each before it is used.
    Value(Value),
}

impl Rebuilder {
    pub fn new(program: &Program, hints: &Hints) -> Self {
        let mut sets = vec![0; program.variables as usize];
        walk(&program.steps, &mut |step| {
            if let Step::Set(variable, _) = step {
                sets[variable.0 as usize] += 1;
            }
        });
        let mut builder = Builder::new();
        let zero = builder.constant(0);
        let held = |sets: u32| {
            builder.variable();
            if sets > 1 { Held::Variable(Integers::ANY) } else { Held::Value(zero) }
        };
        let mut variables: Vec<_> = sets.into_iter().map(held).collect();
        for counter in &hints.counters {
            if let Held::Variable(range) = &mut variables[counter.variable.0 as usize] {
                *range = Integers::between(counter.low.into(), counter.high.into());
            }
        }
        for budget in hints.budgets.iter().filter(|_| hints.keeps_to_the_budget()) {
            variables[budget.0 as usize] = Held::Zero;
        }
        let (facts, renamed) = (vec![Facts::constant(0)], vec![zero; program.values as usize]);
        let mut rebuilder = Self { builder, facts, renamed, variables };
        rebuilder.steps(&program.steps);
        rebuilder
    }

    pub fn renamed(&self, old: Value) -> Value {
        self.renamed[old.0 as usize]
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match *step {
                Step::Let(value, expression) => {
                    self.renamed[value.0 as usize] = match expression.map(|it| self.renamed(it)) {
                        Expression::Apply(op, operands) => self.apply(op, operands),
                        Expression::Get(variable) => match self.variables[variable.0 as usize] {
                            Held::Value(value) => value,
                            Held::Variable(_) => self.make(expression),
                            Held::Zero => self.constant(0),
                        },
                        other => self.make(other),
                    };
                }
                Step::Set(variable, value) => {
                    let new = self.renamed(value);
                    match &mut self.variables[variable.0 as usize] {
                        Held::Value(value) => *value = new,
                        Held::Variable(_) => self.builder.push(Step::Set(variable, new)),
                        Held::Zero => {}
                    }
                }
                Step::If(truth, ref steps) | Step::Loop(ref steps, truth) => {
                    self.builder.open();
                    self.steps(steps);
                    let (steps, truth) = (self.builder.close(), self.renamed(truth));
                    match (step, self.bits(truth)) {
                        (Step::Loop(..), _) => self.builder.push(Step::Loop(steps, truth)),
                        (_, Some(0)) => {}
                        _ => self.builder.push(Step::If(truth, steps)),
                    }
                }
            }
        }
    }

    /// Makes an expression just as it is.
    pub fn make(&mut self, expression: Expression) -> Value {
        let value = self.builder.make(expression);
        if value.0 as usize == self.facts.len() {
            self.facts.push(self.find_facts(self.builder.definition(value)));
        }
        value
    }

    fn find_facts(&self, expression: Expression) -> Facts {
        match expression {
            Expression::Constant(bits) => Facts::constant(bits),
            Expression::Input(Input::X | Input::Y) => {
                Facts::integer(Integers::between(i16::MIN.into(), i16::MAX.into()))
            }
            Expression::Get(variable) => match self.variables[variable.0 as usize] {
                Held::Variable(range) => Facts::integer(range),
                _ => Facts::ANY,
            },
            Expression::Apply(op, operands @ [a, b, _]) => {
                let mut facts = Facts::of(op, operands.map(|it| self.facts(it)));
                match op {
                    Op::FromByte => facts.is_cut_out = self.byte_of(a).is_some_and(|it| it.1 == 3),
                    Op::SubtractInRange if self.operand(Op::Floor, b) == Some(a) => {
                        let Floats { least, grain, .. } = self.floats(a);
                        let least = least.min(two_to(-24));
                        facts = Facts::float(Floats {
                            low: 0.0,
                            high: 1.0,
                            least,
                            grain: grain.min(0),
                        });
                    }
                    Op::Multiply | Op::MultiplyInRange if a == b => {
                        facts.floats = facts.floats.size()
                    }
                    _ => {}
                }
                facts
            }
            _ => Facts::ANY,
        }
    }

    /// Makes whatever is quickest that gives what the operation does.
    pub fn apply(&mut self, op: Op, mut operands: [Value; 3]) -> Value {
        use Op::*;

        if operands.iter().all(|&it| self.bits(it).is_some()) {
            return self.make(Expression::Apply(op, operands));
        }
        // With one order, and any constant last, equal expressions are seen to be equal.
        let commutes = matches!(op, Add | Multiply | Min | Max | Equal | And | Or | Xor)
            || matches!(op, IntegerAdd | IntegerMultiply | IntegerEqual | SignedMin | SignedMax)
            || matches!(op, UnsignedMin | UnsignedMax);
        let [a, b, _] = operands;
        if commutes && (self.bits(a).is_some(), a) > (self.bits(b).is_some(), b) {
            operands = [b, a, b];
        }
        let [a, b, c] = operands;
        let simpler = match op {
            Select => self.simpler_select(a, b, c),
            _ => self.simpler_float(op, a, b).or_else(|| self.simpler_integer(op, a, b)),
        };
        simpler.unwrap_or_else(|| self.make(Expression::Apply(op, operands)))
    }

    fn simpler_select(&mut self, truth: Value, yes: Value, no: Value) -> Option<Value> {
        if let Some((opposite, TRUE)) = self.with_constant(Op::Xor, truth) {
            return Some(self.select(opposite, no, yes));
        }
        let settled = |value, side: usize| {
            let arms = self.operands(Op::Select, value).filter(|arms| arms[0] == truth);
            arms.map_or(value, |arms| arms[side])
        };
        let arms = (settled(yes, 1), settled(no, 2));
        (arms != (yes, no))
            .then(|| self.make(Expression::Apply(Op::Select, [truth, arms.0, arms.1])))
    }

    pub fn unary(&mut self, op: Op, a: Value) -> Value {
        self.apply(op, [a; 3])
    }

    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.apply(op, [a, b, a])
    }

    /// An operation whose second operand is a constant.
    pub fn by(&mut self, op: Op, a: Value, bits: u32) -> Value {
        let b = self.constant(bits);
        self.binary(op, a, b)
    }

    pub fn select(&mut self, truth: Value, yes: Value, no: Value) -> Value {
        self.apply(Op::Select, [truth, yes, no])
    }

    pub fn constant(&mut self, bits: u32) -> Value {
        self.make(Expression::Constant(bits))
    }

    pub fn truth(&mut self, holds: bool) -> Value {
        self.constant(if holds { TRUE } else { 0 })
    }

    pub fn bits(&self, value: Value) -> Option<u32> {
        self.builder.bits(value)
    }

    pub fn facts(&self, value: Value) -> Facts {
        self.facts[value.0 as usize]
    }

    pub fn floats(&self, value: Value) -> Floats {
        self.facts(value).floats
    }

    pub fn integers(&self, value: Value) -> Integers {
        self.facts(value).integers
    }

    /// The operands of a value, if that operation made it.
    pub fn operands(&self, op: Op, value: Value) -> Option<[Value; 3]> {
        match self.builder.definition(value) {
            Expression::Apply(found, operands) if found == op => Some(operands),
            _ => None,
        }
    }

    pub fn operand(&self, op: Op, value: Value) -> Option<Value> {
        self.operands(op, value).map(|operands| operands[0])
    }

    /// Likewise, if the second is a constant.
    pub fn with_constant(&self, op: Op, value: Value) -> Option<(Value, u32)> {
        let [a, b, _] = self.operands(op, value)?;
        Some((a, self.bits(b)?))
    }

    /// The fetched texel that a value is one byte of, and which byte.
    pub fn byte_of(&self, value: Value) -> Option<(Value, u32)> {
        let masked = self.with_constant(Op::And, value).filter(|it| it.1 == 0xff);
        let shifted = masked.map_or(value, |it| it.0);
        let (texel, shift) =
            self.with_constant(Op::UnsignedShiftRight, shifted).unwrap_or((shifted, 0));
        let is_byte = shift == 24 || masked.is_some() && matches!(shift, 0 | 8 | 16);
        let is_texel = matches!(self.builder.definition(texel), Expression::Fetch { .. });
        (is_byte && is_texel).then_some((texel, shift / 8))
    }
}
