//! Removes the steps that a program's result does not need.

use super::walk::walk;
use crate::effect::program::{Expression, Program, Step, Value, Variable};

/// What is left keeps its numbers.
pub(crate) fn prune(program: &mut Program, also_needed: &[Value]) {
    let mut graph = Graph {
        needs: vec![Vec::new(); (program.values + program.variables) as usize],
        first_variable: program.values as usize,
    };
    graph.add(&program.steps, None);
    let mut is_needed = vec![false; graph.needs.len()];
    let roots = program.result.iter().chain(also_needed);
    let mut waiting: Vec<_> = roots.map(|value| value.0 as usize).collect();
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut is_needed[node], true) {
            waiting.extend(&graph.needs[node]);
        }
    }
    let (values, variables) = is_needed.split_at(graph.first_variable);
    keep(&mut program.steps, values, variables);
}

/// Its nodes are the values, then the variables, and then the `If`s and `Loop`s.
struct Graph {
    needs: Vec<Vec<usize>>,
    first_variable: usize,
}

impl Graph {
    fn add(&mut self, steps: &[Step], within: Option<usize>) {
        for step in steps {
            match step {
                Step::Let(value, Expression::Get(variable)) => {
                    self.needs[value.0 as usize].push(self.first_variable + variable.0 as usize);
                    self.needs[value.0 as usize].extend(within);
                }
                Step::Let(value, expression) => {
                    let operands = expression.operands().map(|operand| operand.0 as usize);
                    self.needs[value.0 as usize].extend(operands.chain(within));
                }
                Step::Set(variable, value) => {
                    let needs = &mut self.needs[self.first_variable + variable.0 as usize];
                    needs.extend(within.into_iter().chain([value.0 as usize]));
                }
                Step::If(truth, steps) | Step::Loop(steps, truth) => {
                    self.needs.push(within.into_iter().chain([truth.0 as usize]).collect());
                    self.add(steps, Some(self.needs.len() - 1));
                }
            }
        }
    }
}

fn keep(steps: &mut Vec<Step>, values: &[bool], variables: &[bool]) {
    steps.retain_mut(|step| match step {
        Step::Let(value, _) => values[value.0 as usize],
        Step::Set(variable, _) => variables[variable.0 as usize],
        Step::If(_, steps) | Step::Loop(steps, _) => {
            keep(steps, values, variables);
            !steps.is_empty()
        }
    });
}

/// Numbers the values and the variables from 0 with no gaps, and drops a table that is not read.
pub(crate) fn renumber(program: &mut Program) {
    let mut values = vec![Value(0); program.values as usize];
    let mut variables = vec![None; program.variables as usize];
    let (mut next_value, mut next_variable, mut reads_table) = (0, 0, false);
    walk(&program.steps, &mut |step| {
        if let Step::Let(value, expression) = step {
            values[value.0 as usize] = Value(next_value);
            next_value += 1;
            reads_table |= matches!(expression, Expression::Table(_));
        }
        if let Step::Let(_, Expression::Get(variable)) | Step::Set(variable, _) = step {
            variables[variable.0 as usize].get_or_insert_with(|| {
                next_variable += 1;
                Variable(next_variable - 1)
            });
        }
    });
    rename(&mut program.steps, &values, &variables);
    program.result = program.result.map(|value| values[value.0 as usize]);
    (program.values, program.variables) = (next_value, next_variable);
    if !reads_table {
        program.table.clear();
    }
}

fn rename(steps: &mut [Step], values: &[Value], variables: &[Option<Variable>]) {
    let new = |value: Value| values[value.0 as usize];
    for step in steps {
        if let Step::Let(_, Expression::Get(variable)) | Step::Set(variable, _) = step {
            *variable = variables[variable.0 as usize].unwrap_or(*variable);
        }
        match step {
            Step::Let(value, expression) => {
                (*value, *expression) = (new(*value), expression.map(new));
            }
            Step::Set(_, value) => *value = new(*value),
            Step::If(truth, steps) | Step::Loop(steps, truth) => {
                *truth = new(*truth);
                rename(steps, values, variables);
            }
        }
    }
}
