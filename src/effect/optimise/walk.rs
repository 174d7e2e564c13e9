//! Ways to look through a program.

use crate::effect::program::{Expression, Step, Value};

impl Expression {
    /// The values that it reads.
    pub(in crate::effect) fn operands(self) -> impl Iterator<Item = Value> {
        let (values, count) = match self {
            Self::Constant(_) | Self::Input(_) | Self::Get(_) => ([Value(0); 3], 0),
            Self::Parameter(index) | Self::Table(index) | Self::FrameSize(index) => ([index; 3], 1),
            Self::Fetch { frame, x, y } => ([frame, x, y], 3),
            Self::Apply(op, operands) => (operands, op.arity()),
        };
        values.into_iter().take(count)
    }

    /// The same expression of other values.
    pub(super) fn map(self, mut new: impl FnMut(Value) -> Value) -> Self {
        match self {
            Self::Constant(_) | Self::Input(_) | Self::Get(_) => self,
            Self::Parameter(index) => Self::Parameter(new(index)),
            Self::Table(index) => Self::Table(new(index)),
            Self::FrameSize(index) => Self::FrameSize(new(index)),
            Self::Fetch { frame, x, y } => Self::Fetch { frame: new(frame), x: new(x), y: new(y) },
            Self::Apply(op, operands) => Self::Apply(op, operands.map(new)),
        }
    }

    pub(super) fn cost(self) -> u32 {
        match self {
            Self::Constant(_) | Self::Get(_) => 0,
            Self::Apply(op, _) => op.cost(),
            _ => 1,
        }
    }
}

/// Visits every step, each before those within it.
pub(crate) fn walk<'a>(steps: &'a [Step], visit: &mut impl FnMut(&'a Step)) {
    for step in steps {
        visit(step);
        if let Step::If(_, steps) | Step::Loop(steps, _) = step {
            walk(steps, visit);
        }
    }
}

/// The size of some steps, if each loop among them makes one turn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// Constants are not counted.
    pub steps: usize,
    pub cost: u32,
    pub loops: u32,
}

impl Size {
    pub fn of(steps: &[Step]) -> Self {
        let mut size = Self::default();
        walk(steps, &mut |step| {
            size.steps += usize::from(!matches!(step, Step::Let(_, Expression::Constant(_))));
            match step {
                Step::Let(_, expression) => size.cost += expression.cost(),
                Step::Loop(..) => size.loops += 1,
                Step::Set(..) | Step::If(..) => {}
            }
        });
        size
    }
}
