//! Writes a [`Program`] step by step.
//!
//! It makes each expression once, works out those of constants, and puts each in the outermost
//! list that has its operands. So a value never has to be looked for in a list that is closed.

use foldhash::HashMap;

use crate::effect::program::{Expression, Op, Program, Step, Value, Variable};
use crate::effect::scalar;

pub(crate) const TRUE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Builder {
    /// These come first in the program, and are never taken back.
    constants: Vec<Step>,
    /// The program's own steps, and then the unfinished lists within them.
    lists: Vec<Vec<Step>>,
    /// Each value's expression, and which of the lists holds it.
    values: Vec<(Expression, usize)>,
    known: HashMap<Expression, Value>,
    variables: u32,
    cost: usize,
}

/// A point to [rewind](Builder::rewind) to.
pub(crate) struct Mark {
    lengths: Vec<usize>,
    values: usize,
    cost: usize,
}

impl Builder {
    pub fn new() -> Self {
        Self { lists: vec![Vec::new()], ..Self::default() }
    }

    /// The cost of every step so far.
    pub fn cost(&self) -> usize {
        self.cost
    }

    /// How many values were made, including those that were taken back.
    pub fn values(&self) -> usize {
        self.values.len()
    }

    pub fn definition(&self, value: Value) -> Expression {
        self.values[value.0 as usize].0
    }

    pub fn bits(&self, value: Value) -> Option<u32> {
        match self.definition(value) {
            Expression::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn constant(&mut self, bits: u32) -> Value {
        self.make(Expression::Constant(bits))
    }

    pub fn make(&mut self, expression: Expression) -> Value {
        if let Expression::Apply(op, operands) = expression
            && let Some(value) = self.fold(op, operands)
        {
            return value;
        }
        if let Some(&value) = self.known.get(&expression) {
            return value;
        }
        let value = Value(self.values.len() as u32);
        let list = if let Expression::Get(_) = expression {
            self.lists.len() - 1
        } else {
            self.known.insert(expression, value);
            expression.operands().map(|value| self.values[value.0 as usize].1).max().unwrap_or(0)
        };
        self.values.push((expression, list));
        self.cost += expression.cost() as usize;
        match expression {
            Expression::Constant(_) => self.constants.push(Step::Let(value, expression)),
            _ => self.lists[list].push(Step::Let(value, expression)),
        }
        value
    }

    /// Only what reading needs, to tell which branches are taken and which indices are fixed.
    fn fold(&mut self, op: Op, operands: [Value; 3]) -> Option<Value> {
        let [a, b, c] = operands;
        Some(match (op, operands.map(|value| self.bits(value))) {
            (_, [Some(a), Some(b), Some(c)]) => self.constant(scalar::apply(op, [a, b, c])),
            (Op::Select, [Some(0), ..]) => c,
            (Op::Select, [Some(_), ..]) => b,
            (Op::Select, [_, Some(TRUE), Some(0)]) => a,
            (Op::Select, _) if b == c => b,
            (Op::And, [Some(0), ..] | [_, Some(TRUE), _]) => a,
            (Op::And, [Some(TRUE), ..] | [_, Some(0), _]) => b,
            (Op::Or, [Some(TRUE), ..]) | (Op::Or | Op::IntegerAdd, [_, Some(0), _]) => a,
            (Op::Or, [_, Some(TRUE), _]) | (Op::Or | Op::IntegerAdd, [Some(0), ..]) => b,
            _ => return None,
        })
    }

    pub fn variable(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    /// Adds a step that is not a `Let` to the innermost list.
    pub fn push(&mut self, step: Step) {
        if let Some(list) = self.lists.last_mut() {
            list.push(step);
        }
    }

    /// Starts the list of an `If` or a `Loop`.
    pub fn open(&mut self) {
        self.lists.push(Vec::new());
    }

    /// The innermost list so far.
    pub fn innermost(&self) -> &[Step] {
        self.lists.last().map_or(&[], Vec::as_slice)
    }

    /// Ends the innermost list. Its values may not be used again.
    pub fn close(&mut self) -> Vec<Step> {
        self.lists.pop().unwrap_or_default()
    }

    pub fn mark(&self) -> Mark {
        let lengths = self.lists.iter().map(Vec::len).collect();
        Mark { lengths, values: self.values.len(), cost: self.cost }
    }

    /// Takes back every step since the mark, except constants.
    pub fn rewind(&mut self, mark: &Mark) {
        self.lists.truncate(mark.lengths.len());
        for (list, &length) in self.lists.iter_mut().zip(&mark.lengths) {
            list.truncate(length);
        }
        for (expression, _) in &self.values[mark.values..] {
            if !matches!(expression, Expression::Constant(_)) {
                self.known.remove(expression);
            }
        }
        self.cost = mark.cost;
    }

    pub fn finish(mut self, result: Value, table: Vec<u32>) -> Program {
        let (values, variables) = (self.values.len() as u32, self.variables);
        self.constants.extend(self.lists.into_iter().flatten());
        Program { steps: self.constants, result: Some(result), values, variables, table }
    }
}
