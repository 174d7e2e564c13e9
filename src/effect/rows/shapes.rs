//! Finds how each word varies over a tile.

use crate::effect::program::{Expression, Input, Program, Step, Value, Variable};

/// What a word depends on. Branches and loops add nothing, as a whole tile takes them together.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Shape {
    pub by_column: bool,
    pub by_row: bool,
    /// It comes from a variable, so it must be worked out where it stands.
    pub is_changing: bool,
}

impl Shape {
    /// Whether it needs a lane for each texel. Otherwise one line of lanes holds it.
    pub fn is_tile(self) -> bool {
        self.by_column && self.by_row
    }

    /// Whether its line has a lane for each row, and so must be spread to meet the columns.
    pub fn is_upright(self) -> bool {
        self.by_row && !self.by_column
    }

    fn with(self, other: Self) -> Self {
        Self {
            by_column: self.by_column | other.by_column,
            by_row: self.by_row | other.by_row,
            is_changing: self.is_changing | other.is_changing,
        }
    }
}

pub(super) struct Shapes {
    values: Vec<Shape>,
    variables: Vec<Shape>,
    /// Whether a step that fills a tile reads each value.
    meets_tile: Vec<bool>,
}

impl Shapes {
    pub fn new(program: &Program) -> Self {
        let changing = Shape { is_changing: true, ..Shape::default() };
        let mut shapes = Self {
            values: vec![Shape::default(); program.values as usize],
            variables: vec![changing; program.variables as usize],
            meets_tile: vec![false; program.values as usize],
        };
        while shapes.widen(&program.steps) {}
        if let Some(result) = program.result {
            shapes.meets_tile[result.0 as usize] = true;
        }
        shapes
    }

    pub fn of(&self, value: Value) -> Shape {
        self.values[value.0 as usize]
    }

    pub fn of_variable(&self, variable: Variable) -> Shape {
        self.variables[variable.0 as usize]
    }

    pub fn needs_spreading(&self, value: Value) -> bool {
        self.of(value).is_upright() && self.meets_tile[value.0 as usize]
    }

    /// Says whether a variable grew, since steps that came before may have read it.
    fn widen(&mut self, steps: &[Step]) -> bool {
        let mut grew = false;
        for step in steps {
            match *step {
                Step::Let(value, expression) => {
                    let own = match expression {
                        Expression::Input(Input::X) => {
                            Shape { by_column: true, ..Shape::default() }
                        }
                        Expression::Input(Input::Y) => Shape { by_row: true, ..Shape::default() },
                        Expression::Get(variable) => self.of_variable(variable),
                        _ => Shape::default(),
                    };
                    let shape = operands(expression).fold(own, |all, it| all.with(self.of(it)));
                    self.values[value.0 as usize] = shape;
                    for operand in operands(expression) {
                        self.meets_tile[operand.0 as usize] |= shape.is_tile();
                    }
                }
                Step::Set(variable, value) => {
                    let shape = self.of_variable(variable).with(self.of(value));
                    grew |= shape != self.of_variable(variable);
                    self.variables[variable.0 as usize] = shape;
                    self.meets_tile[value.0 as usize] |= shape.is_tile();
                }
                Step::If(_, ref steps) | Step::Loop(ref steps, _) => grew |= self.widen(steps),
            }
        }
        grew
    }
}

pub(super) fn operands(expression: Expression) -> impl Iterator<Item = Value> {
    let (values, count) = match expression {
        Expression::Constant(_) | Expression::Input(_) | Expression::Get(_) => ([Value(0); 3], 0),
        Expression::Parameter(index) | Expression::Table(index) | Expression::FrameSize(index) => {
            ([index; 3], 1)
        }
        Expression::Fetch { frame, x, y } => ([frame, x, y], 3),
        Expression::Apply(op, values) => (values, op.arity()),
    };
    values.into_iter().take(count)
}
