//! Runs a program one texel and one step at a time. The other ways must give the same texels.

use glam::IVec2;

use super::arithmetic::define;
use super::inputs::Inputs;
use super::program::{Expression, Input, Op, Program, Step, Value};
use crate::Rect;

pub(crate) fn apply(op: Op, operands: [u32; 3]) -> u32 {
    define(op, operands)
}

/// Fills `out` with the texels of an area of the untrimmed frame, row by row.
pub(crate) fn run(program: &Program, inputs: &Inputs<'_>, area: Rect, out: &mut [u32]) {
    let mut texel = Texel::new(program, inputs, area.min);
    for (at, out) in area.pixels().zip(out) {
        texel.at = at;
        texel.variables.fill(0);
        texel.run(&program.steps);
        *out = program.result.map_or(0, |result| texel.get(result));
    }
}

/// Of the source's visible texels that making the one `at` reads, the nearest to it.
pub(crate) fn nearest_read(program: &Program, inputs: &Inputs<'_>, at: IVec2) -> Option<IVec2> {
    let mut texel = Texel::new(program, inputs, at);
    texel.run(&program.steps);
    texel.nearest_read
}

struct Texel<'a> {
    program: &'a Program,
    inputs: &'a Inputs<'a>,
    at: IVec2,
    values: Vec<u32>,
    variables: Vec<u32>,
    nearest_read: Option<IVec2>,
}

impl<'a> Texel<'a> {
    fn new(program: &'a Program, inputs: &'a Inputs<'a>, at: IVec2) -> Self {
        let [values, variables] = [program.values, program.variables].map(|n| vec![0; n as usize]);
        Self { program, inputs, at, values, variables, nearest_read: None }
    }

    fn get(&self, value: Value) -> u32 {
        self.values[value.0 as usize]
    }

    fn run(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Let(value, expression) => {
                    self.values[value.0 as usize] = self.evaluate(*expression);
                }
                Step::Set(variable, value) => {
                    self.variables[variable.0 as usize] = self.get(*value);
                }
                Step::If(truth, steps) => {
                    if self.get(*truth) != 0 {
                        self.run(steps);
                    }
                }
                Step::Loop(steps, again) => {
                    self.run(steps);
                    while self.get(*again) != 0 {
                        self.run(steps);
                    }
                }
            }
        }
    }

    fn evaluate(&mut self, expression: Expression) -> u32 {
        let frame = |index: Value| self.inputs.frames.get(self.get(index) as usize);
        match expression {
            Expression::Constant(bits) => bits,
            Expression::Input(Input::X) => self.at.x.cast_unsigned(),
            Expression::Input(Input::Y) => self.at.y.cast_unsigned(),
            Expression::Input(Input::Time) => self.inputs.time,
            Expression::Input(Input::Enlargement) => self.inputs.enlargement,
            Expression::Get(variable) => self.variables[variable.0 as usize],
            Expression::Parameter(index) => self.inputs.parameters[self.get(index) as usize],
            Expression::Table(index) => self.program.table[self.get(index) as usize],
            Expression::Fetch { frame: index, x, y } => {
                let at = IVec2::new(self.get(x).cast_signed(), self.get(y).cast_signed());
                let Some(texels) = frame(index) else { return 0 };
                if self.get(index) == 0 && texels.visible.contains(at) {
                    let reads = self.nearest_read.into_iter().chain([at]);
                    self.nearest_read = reads.min_by_key(|read| read.manhattan_distance(self.at));
                }
                texels.get(at)
            }
            Expression::FrameSize(index) => {
                frame(index).map_or(0, |texels| texels.size.x | (texels.size.y << 16))
            }
            Expression::Apply(op, operands) => apply(op, operands.map(|value| self.get(value))),
        }
    }
}
