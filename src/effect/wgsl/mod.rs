//! Writes a program as WGSL that gives the same bits on every GPU.
//!
//! Every word is a `u32`. The text calls the `float_` functions of either spelling of floats, and
//! these, which the host supplies:
//!
//! ```wgsl
//! var<private> hidden_zero: u32
//! fn effect_parameter(index: u32) -> u32
//! fn effect_table(index: u32) -> u32
//! fn effect_fetch(frame: u32, x: i32, y: i32) -> u32
//! fn effect_frame_size(frame: u32) -> u32
//! fn effect_time() -> u32
//! fn effect_enlargement() -> u32
//! ```

mod operations;

use std::collections::BTreeSet;

use super::program::{Expression, Input, Op, Program, Step, Value};

/// Compilers limit how deep blocks may lie. A deeper `If` always runs, which changes no texel.
const DEEPEST_IF: usize = 12;

/// Defines `fn run_effect(x: i32, y: i32) -> u32`, and an `op_` function for each operation in it.
pub(crate) fn write(program: &Program) -> String {
    let mut writer = Writer { body: String::new(), used: BTreeSet::new(), depth: 1 };
    // Mesa follows every path from a condition back to the uniforms, to see whether it could compile
    // their values in, and that can take hours. It gives up at once on what varies by texel.
    writer.line("hidden_zero &= bitcast<u32>(x);");
    for variable in 0..program.variables {
        writer.line(&format!("var variable{variable} = 0u;"));
    }
    writer.steps(&program.steps);
    writer.line(&format!("return {};", program.result.map_or("0u".to_owned(), name)));

    let functions: String = writer.used.into_iter().map(operations::function).collect();
    format!("{functions}fn run_effect(x: i32, y: i32) -> u32 {{\n{}}}\n", writer.body)
}

fn name(value: Value) -> String {
    format!("v{}", value.0)
}

/// Makes what may come from a uniform seem to vary by texel.
fn varying(call: &str) -> String {
    format!("{call} | hidden_zero")
}

struct Writer {
    body: String,
    used: BTreeSet<Op>,
    depth: usize,
}

impl Writer {
    fn line(&mut self, line: &str) {
        self.body.extend(std::iter::repeat_n("    ", self.depth).chain([line, "\n"]));
    }

    fn block(&mut self, opening: &str, inside: impl FnOnce(&mut Self)) {
        self.line(&format!("{opening} {{"));
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line("}");
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match *step {
                Step::Let(value, expression) => {
                    let expression = self.expression(expression);
                    self.line(&format!("let {} = {expression};", name(value)));
                }
                Step::Set(variable, value) => {
                    self.line(&format!("variable{} = {};", variable.0, name(value)));
                }
                Step::If(_, ref steps) if self.depth > DEEPEST_IF => self.steps(steps),
                Step::If(truth, ref steps) => {
                    self.block(&format!("if {} != 0u", name(truth)), |inner| inner.steps(steps));
                }
                Step::Loop(ref steps, again) => self.block("loop", |inner| {
                    inner.steps(steps);
                    inner.line(&format!("if {} == 0u {{ break; }}", name(again)));
                }),
            }
        }
    }

    fn expression(&mut self, expression: Expression) -> String {
        match expression {
            Expression::Constant(bits) => format!("{bits:#x}u"),
            Expression::Input(Input::X) => "bitcast<u32>(x)".to_owned(),
            Expression::Input(Input::Y) => "bitcast<u32>(y)".to_owned(),
            Expression::Input(Input::Time) => varying("effect_time()"),
            Expression::Input(Input::Enlargement) => varying("effect_enlargement()"),
            Expression::Get(variable) => format!("variable{}", variable.0),
            Expression::Parameter(index) => varying(&format!("effect_parameter({})", name(index))),
            Expression::Table(index) => varying(&format!("effect_table({})", name(index))),
            Expression::Fetch { frame, x, y } => {
                let [frame, x, y] = [frame, x, y].map(name);
                format!("effect_fetch({frame}, bitcast<i32>({x}), bitcast<i32>({y}))")
            }
            Expression::FrameSize(frame) => varying(&format!("effect_frame_size({})", name(frame))),
            Expression::Apply(op, operands) => {
                self.used.insert(op);
                format!("op_{op:?}({})", operands.map(name)[..op.arity()].join(", "))
            }
        }
    }
}
