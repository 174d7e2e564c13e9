//! Programs and inputs for holding one back end against another.

use fastrand::Rng;
use glam::UVec2;

use super::operands::{any_float, any_integer, gives_float, operands, takes_floats};
use crate::Rect;
use crate::effect::inputs::{Inputs, Texels};
use crate::effect::program::Expression::{self, *};
use crate::effect::program::Op::{self, *};
use crate::effect::program::{Input, Program, Step, Value, Variable};

/// A program, and all that a run of it needs.
pub struct Case {
    pub program: Program,
    /// Each frame's words, and where they lie. Its pitch is its width.
    pub frames: Vec<(Vec<u32>, Rect)>,
    pub parameters: Vec<u32>,
    pub area: Rect,
}

impl Case {
    pub fn texels(&self, run: impl FnOnce(&Inputs<'_>, &mut [u32])) -> Vec<u32> {
        let frames = self.frames.iter().map(|(words, visible)| Texels {
            words,
            pitch: visible.size().x,
            visible: *visible,
            size: visible.max.as_uvec2() + UVec2::ONE,
        });
        let (frames, parameters) = (&frames.collect::<Vec<_>>(), &self.parameters);
        let [time, enlargement] = [12.3f32, 3.0].map(f32::to_bits);
        let mut out = vec![0xdead; self.area.area() as usize];
        run(&Inputs { frames, parameters, time, enlargement }, &mut out);
        out
    }

    /// Applies `op` to all its edges and to `seeded` more operands, which the frames hold.
    pub fn of_operation(op: Op, seeded: usize) -> Self {
        let operands = operands(op, seeded);
        let area = Rect::new(0, 0, 125, operands.len().div_ceil(125) as u32);
        let frame = |index: usize| {
            let words = operands.iter().map(|operands| operands[index]).cycle();
            (words.take(area.area() as usize + 7).collect(), area)
        };
        let mut maker = Maker::new(0);
        let [x, y] = [Input::X, Input::Y].map(|input| maker.make(Expression::Input(input)));
        let fetched = [0, 1, 2].map(|index| {
            let frame = maker.make(Constant(index));
            maker.make(Fetch { frame, x, y })
        });
        let mut result = maker.apply(op, &fetched[..op.arity()]);
        if gives_float(op) {
            // Taming it would hide more than the sign of a zero.
            let [zero, sign] = [0, 1 << 31].map(|bits| maker.make(Constant(bits)));
            let is_negative_zero = maker.apply(IntegerEqual, &[result, sign]);
            result = maker.apply(Select, &[is_negative_zero, zero, result]);
        }
        let frames = (0..3).map(frame).collect();
        Self { program: maker.finish(result), frames, parameters: Vec::new(), area }
    }

    /// Every kind of step, on words of every shape, over an odd area.
    pub fn random(seed: u64) -> Self {
        let mut maker = Maker::new(seed);
        let [x, y, time, enlargement] = [Input::X, Input::Y, Input::Time, Input::Enlargement]
            .map(|input| maker.make(Expression::Input(input)));
        let always = maker.make(Constant(u32::MAX));
        maker.seen = [vec![time, enlargement], vec![x, y], vec![always]];
        maker.program.variables = 4;
        maker.program.table = (0..8).map(|_| any_integer(&mut maker.rng)).collect();
        maker.block([x, y], always, 0);
        for variable in 0..4 {
            let value = maker.make(Get(Variable(variable)));
            maker.seen[INTEGER].push(value);
        }
        let result = if seed.is_multiple_of(8) { maker.any(INTEGER) } else { maker.digest(0) };

        let rng = &mut maker.rng.fork();
        let frame = |_| {
            let visible = Rect::new(rng.i32(0..5), rng.i32(0..5), rng.u32(..40), rng.u32(..30));
            ((0..visible.area() + 7).map(|_| rng.u32(..)).collect(), visible)
        };
        Self {
            program: maker.finish(result),
            frames: (0..3).map(frame).collect(),
            parameters: (0..8).map(|_| any_integer(rng)).collect(),
            area: Rect::new(rng.i32(-9..9), rng.i32(-9..9), rng.u32(..40), rng.u32(..40)),
        }
    }
}

/// The kinds of word.
const FLOAT: usize = 0;
const INTEGER: usize = 1;
const TRUTH: usize = 2;

struct Maker {
    rng: Rng,
    /// Its steps are those of the innermost block so far.
    program: Program,
    /// The values of each kind that the next step may use.
    seen: [Vec<Value>; 3],
}

impl Maker {
    fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), program: Program::default(), seen: Default::default() }
    }

    fn finish(self, result: Value) -> Program {
        Program { result: Some(result), ..self.program }
    }

    fn make(&mut self, expression: Expression) -> Value {
        let value = Value(self.program.values);
        self.program.values += 1;
        self.program.steps.push(Step::Let(value, expression));
        value
    }

    fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        self.make(Apply(op, [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&operands[0]))))
    }

    fn with_constant(&mut self, op: Op, value: Value, constant: u32) -> Value {
        let constant = self.make(Constant(constant));
        self.apply(op, &[value, constant])
    }

    fn any(&mut self, kind: usize) -> Value {
        self.seen[kind][self.rng.usize(..self.seen[kind].len())]
    }

    fn any_masked(&mut self, mask: u32) -> Value {
        let value = self.any(INTEGER);
        self.with_constant(And, value, mask)
    }

    /// A word that depends on the integers from `first` on, so that no mistake in them is lost.
    fn digest(&mut self, first: usize) -> Value {
        let mut sum = self.any(INTEGER);
        for index in first..self.seen[INTEGER].len() {
            sum = self.with_constant(IntegerMultiply, sum, 31);
            sum = self.apply(IntegerAdd, &[sum, self.seen[INTEGER][index]]);
        }
        sum
    }

    /// Sets one of the shared variables, for those texels that ask.
    fn set(&mut self, asks: Value, value: Value) {
        let variable = Variable(self.rng.u32(..4));
        let old = self.make(Get(variable));
        let new = self.apply(Select, &[asks, value, old]);
        self.program.steps.push(Step::Set(variable, new));
    }

    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let (outer, seen) = (std::mem::take(&mut self.program.steps), self.seen.clone());
        let result = inside(self);
        self.seen = seen;
        (std::mem::replace(&mut self.program.steps, outer), result)
    }

    fn block(&mut self, at: [Value; 2], asks: Value, depth: u32) {
        let first = self.seen[INTEGER].len();
        for _ in 0..self.rng.u32(..40 >> depth) {
            match self.rng.u32(..16) {
                0 if depth < 3 => self.branch(at, asks, depth + 1),
                1 if depth < 3 => self.repeat(at, asks, depth + 1),
                2 => {
                    let value = self.any(INTEGER);
                    self.set(asks, value);
                }
                3..8 => {
                    let expression = self.reading(at);
                    let value = self.make(expression);
                    self.seen[INTEGER].push(value);
                }
                _ => self.operation(),
            }
        }
        let digest = self.digest(first);
        self.set(asks, digest);
    }

    fn branch(&mut self, at: [Value; 2], asks: Value, depth: u32) {
        let (value, bound) = (self.any(INTEGER), self.rng.u32(..24));
        let truth = self.with_constant(SignedLess, value, bound);
        let asks = self.apply(And, &[asks, truth]);
        let (steps, ()) = self.nested(|maker| maker.block(at, asks, depth));
        self.program.steps.push(Step::If(asks, steps));
    }

    fn repeat(&mut self, at: [Value; 2], asks: Value, depth: u32) {
        let (counter, zero) = (Variable(self.program.variables), self.make(Constant(0)));
        self.program.variables += 1;
        self.program.steps.push(Step::Set(counter, zero));
        let turns = self.any_masked(3);
        let (steps, again) = self.nested(|maker| {
            let turn = maker.make(Get(counter));
            maker.seen[INTEGER].push(turn);
            let is_due = maker.apply(UnsignedLess, &[turn, turns]);
            let asks = maker.apply(And, &[asks, is_due]);
            maker.block(at, asks, depth);
            let next = maker.with_constant(IntegerAdd, turn, 1);
            maker.program.steps.push(Step::Set(counter, next));
            maker.apply(UnsignedLess, &[next, turns])
        });
        self.program.steps.push(Step::Loop(steps, again));
    }

    fn reading(&mut self, at: [Value; 2]) -> Expression {
        match self.rng.u32(..9) {
            0 => Constant(any_integer(&mut self.rng)),
            1 | 2 => Get(Variable(self.rng.u32(..4))),
            3 => Parameter(self.any_masked(7)),
            4 => Table(self.any_masked(7)),
            5 => FrameSize(self.any_masked(3)),
            _ => {
                let index = self.rng.u32(..5);
                let frame = if index < 4 { self.make(Constant(index)) } else { self.any_masked(3) };
                let [x, y] = at.map(|at| match self.rng.u32(..6) {
                    0 => self.any(INTEGER),
                    1 => self.any_masked(15),
                    2 => {
                        let shift = self.any_masked(3);
                        self.apply(IntegerSubtract, &[at, shift])
                    }
                    _ => at,
                });
                Fetch { frame, x, y }
            }
        }
    }

    fn operation(&mut self) {
        let op = Op::ALL[self.rng.usize(..Op::ALL.len())];
        let kind = if takes_floats(op) { FLOAT } else { INTEGER };
        let value = match op {
            AddInRange | SubtractInRange | MultiplyInRange => {
                let bits = any_float(&mut self.rng);
                self.make(Constant(bits))
            }
            FromByte => {
                let byte = self.any_masked(255);
                self.apply(op, &[byte])
            }
            Select => {
                let operands = [TRUTH, INTEGER, INTEGER].map(|kind| self.any(kind));
                self.apply(op, &operands)
            }
            _ => {
                let operands = [self.any(kind), self.any(kind)];
                self.apply(op, &operands[..op.arity()])
            }
        };
        if matches!(op, Less | LessOrEqual | Equal | SignedLess | UnsignedLess | IntegerEqual) {
            self.seen[TRUTH].push(value);
        }
        let bits = if gives_float(op) { self.apply(Tame, &[value]) } else { value };
        self.seen[FLOAT].extend(gives_float(op).then_some(value));
        self.seen[INTEGER].push(bits);
    }
}
