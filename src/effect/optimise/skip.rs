//! Puts costly steps that only one side of a choice needs in an `If`.
//!
//! It goes by what uses each value, and so serves a branch, an early return and a `select` alike.

use std::mem::take;

use foldhash::HashMap;

use super::builder::TRUE;
use super::walk::{Size, walk};
use crate::effect::program::{Expression, Op, Program, Step, Value, Variable};

/// Cheaper steps are quicker to run than to jump over.
const WORTH_SKIPPING: u32 = 32;
/// `If`s within each other, within one loop or none.
const NESTING: u32 = 4;

pub(super) fn skip(program: &mut Program) {
    let ones = Value(program.values);
    let mut skipper = Skipper { values: program.values + 1, ones, needed_in: HashMap::default() };
    let mut steps = vec![Step::Let(ones, Expression::Constant(TRUE))];
    steps.extend(skipper.list(take(&mut program.steps), program.result));

    let mut bridge = Bridge {
        is_in_scope: vec![false; skipper.values as usize],
        variables: HashMap::default(),
        first_variable: program.variables,
    };
    let mut steps = bridge.add_gets(steps);
    bridge.add_sets(&mut steps);
    program.steps = steps;
    program.values = bridge.is_in_scope.len() as u32;
    program.variables += bridge.variables.len() as u32;
}

/// The texels for which some truths each hold or do not. Region 0 is all of them.
struct Region {
    parent: usize,
    depth: u32,
    truth: Value,
    holds: bool,
    /// Its steps that nothing outside has asked for yet.
    steps: Vec<Step>,
}

struct Regions {
    all: Vec<Region>,
    known: HashMap<(usize, Value, bool), usize>,
}

impl Regions {
    fn within(&mut self, parent: usize, truth: Value, holds: bool) -> usize {
        let depth = self.all[parent].depth + 1;
        if depth > NESTING {
            return parent;
        }
        *self.known.entry((parent, truth, holds)).or_insert_with(|| {
            self.all.push(Region { parent, depth, truth, holds, steps: Vec::new() });
            self.all.len() - 1
        })
    }

    /// The smallest that holds both.
    fn around(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let deeper = if self.all[a].depth > self.all[b].depth { &mut a } else { &mut b };
            *deeper = self.all[*deeper].parent;
        }
        a
    }
}

struct Skipper {
    values: u32,
    ones: Value,
    /// The region that needs each value of the list in hand.
    needed_in: HashMap<Value, usize>,
}

impl Skipper {
    /// `last` is used after the list.
    fn list(&mut self, steps: Vec<Step>, last: Option<Value>) -> Vec<Step> {
        let everywhere =
            Region { parent: 0, depth: 0, truth: self.ones, holds: true, steps: vec![] };
        let mut regions = Regions { all: vec![everywhere], known: HashMap::default() };
        self.needed_in = last.map(|value| (value, 0)).into_iter().collect();
        let homes: Vec<_> = steps.iter().rev().map(|it| self.find_home(it, &mut regions)).collect();

        for (step, home) in steps.into_iter().zip(homes.into_iter().rev()) {
            let step = match step {
                Step::Let(_, Expression::Apply(Op::Select, [truth, ..])) => {
                    for holds in [true, false] {
                        let side = regions.within(home, truth, holds);
                        if side != home {
                            let steps = self.guarded(&mut regions.all[side]);
                            regions.all[home].steps.extend(steps);
                        }
                    }
                    step
                }
                Step::If(truth, steps) => Step::If(truth, self.list(steps, None)),
                Step::Loop(steps, again) => Step::Loop(self.list(steps, Some(again)), again),
                _ => step,
            };
            regions.all[home].steps.push(step);
        }
        take(&mut regions.all[0].steps)
    }

    /// Gives a step's region, which every later step has had its say in, and has it ask in turn.
    fn find_home(&mut self, step: &Step, regions: &mut Regions) -> usize {
        let home = match step {
            // A `Get` must keep its place among the `Set`s.
            Step::Let(_, Expression::Get(_) | Expression::Constant(_)) => 0,
            Step::Let(value, _) => self.needed_in.get(value).copied().unwrap_or(0),
            _ => 0,
        };
        let mut need = |value, region, regions: &Regions| {
            let known = self.needed_in.entry(value).or_insert(region);
            *known = regions.around(*known, region);
        };
        if let &Step::Let(_, Expression::Apply(Op::Select, [truth, yes, no])) = step {
            need(truth, home, regions);
            need(yes, regions.within(home, truth, true), regions);
            need(no, regions.within(home, truth, false), regions);
            return home;
        }
        walk(std::slice::from_ref(step), &mut |step| match *step {
            Step::Let(_, expression) => {
                expression.operands().for_each(|it| need(it, home, regions))
            }
            Step::Set(_, value) | Step::If(value, _) | Step::Loop(_, value) => {
                need(value, 0, regions)
            }
        });
        home
    }

    fn guarded(&mut self, region: &mut Region) -> Vec<Step> {
        let steps = take(&mut region.steps);
        if Size::of(&steps).cost < WORTH_SKIPPING {
            return steps;
        }
        let truth = region.truth;
        if region.holds {
            return vec![Step::If(truth, steps)];
        }
        let opposite = Value(self.values);
        self.values += 1;
        let negation = Expression::Apply(Op::Xor, [truth, self.ones, truth]);
        vec![Step::Let(opposite, negation), Step::If(opposite, steps)]
    }
}

/// Brings the values that are used after their `If` out through variables.
struct Bridge {
    is_in_scope: Vec<bool>,
    variables: HashMap<Value, Variable>,
    first_variable: u32,
}

impl Bridge {
    fn add_gets(&mut self, steps: Vec<Step>) -> Vec<Step> {
        let mut new = Vec::with_capacity(steps.len());
        for step in steps {
            let step = match step {
                Step::Let(value, expression) => {
                    let mut reached = HashMap::default();
                    let reach = |it| *reached.entry(it).or_insert_with(|| self.reach(it, &mut new));
                    let expression = expression.map(reach);
                    self.is_in_scope[value.0 as usize] = true;
                    Step::Let(value, expression)
                }
                Step::If(truth, steps) => {
                    Step::If(self.reach(truth, &mut new), self.add_gets(steps))
                }
                Step::Loop(steps, again) => Step::Loop(self.add_gets(steps), again),
                Step::Set(..) => step,
            };
            new.push(step);
        }
        for step in &new {
            if let Step::Let(value, _) = step {
                self.is_in_scope[value.0 as usize] = false;
            }
        }
        new
    }

    fn reach(&mut self, value: Value, steps: &mut Vec<Step>) -> Value {
        if self.is_in_scope[value.0 as usize] {
            return value;
        }
        let next = Variable(self.first_variable + self.variables.len() as u32);
        let copy = Value(self.is_in_scope.len() as u32);
        self.is_in_scope.push(true);
        steps.push(Step::Let(copy, Expression::Get(*self.variables.entry(value).or_insert(next))));
        copy
    }

    fn add_sets(&self, steps: &mut Vec<Step>) {
        let mut sets = Vec::new();
        for step in steps.iter_mut() {
            match step {
                Step::Let(value, _) => {
                    sets.extend(self.variables.get(value).map(|&it| Step::Set(it, *value)));
                }
                Step::If(_, steps) | Step::Loop(steps, _) => self.add_sets(steps),
                Step::Set(..) => {}
            }
        }
        steps.extend(sets);
    }
}
