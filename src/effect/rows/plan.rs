//! Turns a program into lists of instructions, each run as seldom as it can be.

use super::instruction::{Action, Instruction, Place};
use super::shapes::{Shape, Shapes, operands};
use crate::effect::program::{Expression, Op, Program, Step, Value, Variable};

pub(super) struct Plan {
    /// What is the same for every texel.
    pub once: Vec<Instruction>,
    /// What depends on the row alone, and so serves a whole strip of tiles.
    pub each_strip: Vec<Instruction>,
    pub each_tile: Vec<Instruction>,
    pub result: Place,
    pub registers: usize,
}

impl Plan {
    /// Each word has a register of its own.
    pub fn new(program: &Program) -> Self {
        let mut planner = Planner {
            shapes: Shapes::new(program),
            values: vec![[Place::UNUSED; 2]; program.values as usize],
            variables: Vec::new(),
            places: 1,
            lists: Default::default(),
        };
        let zero = planner.emit(Shape::default(), Action::Constant(0), [Place::UNUSED; 3]);
        for variable in (0..program.variables).map(Variable) {
            let shape = planner.shapes.of_variable(variable);
            let place = planner.emit(shape, COPY, [zero; 3]);
            planner.variables.push(place);
        }
        planner.lower(&program.steps);
        let result = program.result.map_or(zero, |result| planner.place(result, true));

        let [once, each_strip, mut each_tile, changing] = planner.lists;
        each_tile.extend(changing);
        Self { once, each_strip, each_tile, result, registers: planner.places }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.once.iter().chain(&self.each_strip).chain(&self.each_tile)
    }
}

const COPY: Action = Action::Apply(Op::Or);

/// The lists that instructions go in, in the order that they run.
const ONCE: usize = 0;
const EACH_STRIP: usize = 1;
const EACH_COLUMN: usize = 2;
const IN_PLACE: usize = 3;

/// Gives each word a register of its own.
struct Planner {
    shapes: Shapes,
    /// Each value's place, and where a step that fills a tile finds it.
    values: Vec<[Place; 2]>,
    variables: Vec<Place>,
    places: usize,
    lists: [Vec<Instruction>; 4],
}

impl Planner {
    fn place(&self, value: Value, for_tile: bool) -> Place {
        self.values[value.0 as usize][usize::from(for_tile)]
    }

    fn new_place(&mut self, is_tile: bool) -> Place {
        self.places += 1;
        Place::new(self.places as u32 - 1, is_tile)
    }

    fn list(&mut self, shape: Shape) -> &mut Vec<Instruction> {
        &mut self.lists[match shape {
            _ if shape.is_changing || shape.is_tile() => IN_PLACE,
            _ if shape.by_column => EACH_COLUMN,
            _ if shape.by_row => EACH_STRIP,
            _ => ONCE,
        }]
    }

    fn emit(&mut self, shape: Shape, action: Action, operands: [Place; 3]) -> Place {
        let out = self.new_place(shape.is_tile());
        self.list(shape).push(Instruction { action, out, operands });
        out
    }

    fn jump(&mut self, action: Action, truth: Value) {
        let truth = self.place(truth, false);
        let out = self.new_place(truth.is_tile());
        self.lists[IN_PLACE].push(Instruction { action, out, operands: [truth; 3] });
    }

    fn lower(&mut self, steps: &[Step]) {
        for step in steps {
            let start = self.lists[IN_PLACE].len();
            match *step {
                Step::Let(value, expression) => self.define(value, expression),
                Step::Set(variable, value) => {
                    let out = self.variables[variable.0 as usize];
                    let operands = [self.place(value, out.is_tile()); 3];
                    self.lists[IN_PLACE].push(Instruction { action: COPY, out, operands });
                }
                Step::If(truth, ref steps) => {
                    self.jump(Action::SkipUnless(0), truth);
                    self.lower(steps);
                    let count = self.lists[IN_PLACE].len() - start - 1;
                    self.lists[IN_PLACE][start].action = Action::SkipUnless(count as u32);
                }
                Step::Loop(ref steps, again) => {
                    self.lower(steps);
                    let count = self.lists[IN_PLACE].len() - start;
                    self.jump(Action::RepeatIf(count as u32), again);
                }
            }
        }
    }

    fn define(&mut self, value: Value, expression: Expression) {
        let shape = self.shapes.of(value);
        let mut places = [Place::UNUSED; 3];
        for (place, operand) in places.iter_mut().zip(operands(expression)) {
            *place = self.place(operand, shape.is_tile());
        }
        let action = match expression {
            Expression::Constant(bits) => Action::Constant(bits),
            Expression::Input(input) => Action::Input(input),
            Expression::Get(variable) => {
                places = [self.variables[variable.0 as usize]; 3];
                COPY
            }
            Expression::Parameter(_) => Action::Parameter,
            Expression::Table(_) => Action::Table,
            Expression::Fetch { frame, .. } => {
                let Shape { by_column, by_row, .. } = self.shapes.of(frame);
                if by_column || by_row { Action::FetchFromAny } else { Action::Fetch }
            }
            Expression::FrameSize(_) => Action::FrameSize,
            Expression::Apply(op, _) => Action::Apply(op),
        };
        let place = self.emit(shape, action, places);
        self.values[value.0 as usize] = [place; 2];
        if self.shapes.needs_spreading(value) {
            let (out, operands) = (self.new_place(true), [place; 3]);
            self.list(shape).push(Instruction { action: Action::Spread, out, operands });
            self.values[value.0 as usize][1] = out;
        }
    }
}
