//! Loops: written out turn by turn if they are short, and otherwise kept within a budget.

use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::rc::Rc;

use naga::{Block, Expression, Handle, Statement, TypeInner};

use super::counting::{Candidate, count};
use super::flow::{Exit, Exits};
use super::memory::{Memory, Root};
use super::term::Term;
use super::{Call, Lowering};
use crate::effect::optimise::{Size, TRUE};
use crate::effect::program::{self, Op, Step, Variable};
use crate::effect::read::fault::{Fault, Outcome};
use crate::limits::{EFFECT_STEPS, EFFECT_TURNS, EFFECT_WORK};

/// The most turns that are written out.
const UNROLLED_TURNS: usize = 64;
/// Loops are written out until the whole program costs this much, since a driver's time and memory
/// grow much faster than a shader's length. After that only small loops are.
const UNROLLED_COST: usize = 1280;
const SMALL_LOOP: usize = 128;
/// A loop that texels may leave early saves work by staying a loop, once it has more such exits.
const UNROLLED_EXITS: usize = 8;
/// Loops within loops, counting through calls. Shader compilers bound their nesting.
const NESTING: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Loop<'a> {
    pub body: &'a Block,
    pub continuing: &'a Block,
    pub break_if: Option<Handle<Expression>>,
}

/// The program's variables that take a loop from one turn to the next.
struct Carried {
    /// For each of the effect's variables that the loop may change.
    memory: Vec<(usize, Vec<Variable>)>,
    running: Variable,
    returned: Variable,
    discarded: Variable,
    work: Variable,
}

impl<'a> Lowering<'a> {
    pub(super) fn repeat(&mut self, call: &mut Call<'a>, the_loop: Loop<'a>) -> Outcome {
        let (outer, is_counting) = (take(&mut call.exits), call.is_counting);
        let path = self.path;
        if !self.unroll(call, the_loop)? {
            self.keep(call, the_loop)?;
        }
        let returns = replace(&mut call.exits, outer).returns;
        if returns.is_empty() && self.is_reached() {
            self.path = path;
        }
        call.exits.returns.extend(returns);
        call.is_counting = is_counting;
        Ok(())
    }

    /// Leaves the path at the texels that go round again.
    fn turn(&mut self, call: &mut Call<'a>, the_loop: Loop<'a>) -> Outcome {
        self.block(call, the_loop.body)?;
        self.land(take(&mut call.exits.continues))?;
        self.block(call, the_loop.continuing)?;
        if let Some(condition) = the_loop.break_if
            && self.is_reached()
        {
            let truth = self.word(call, condition)?;
            call.is_counting |= truth.bits().is_some();
            call.exits.breaks.extend(self.exit_if(truth)?);
        }
        Ok(())
    }

    /// Whether the loop came to an end soon enough. If not, nothing has changed.
    fn unroll(&mut self, call: &mut Call<'a>, the_loop: Loop<'a>) -> Outcome<bool> {
        let identity = std::ptr::from_ref(the_loop.body);
        if !self.may_unroll || self.long_loops.contains(&identity) {
            return Ok(false);
        }
        let (mark, cost) = (self.builder.borrow().mark(), self.builder.borrow().cost());
        let before = (self.path, self.discarded, self.work, self.memory.clone(), self.span);
        let worst = self.worst;
        for _ in 0..=UNROLLED_TURNS {
            call.is_counting = false;
            self.turn(call, the_loop)?;
            if !self.is_reached() {
                self.land(take(&mut call.exits.breaks))?;
                return Ok(true);
            }
            let exits = call.exits.breaks.len() + call.exits.returns.len();
            let most = (cost + SMALL_LOOP).clamp(UNROLLED_COST, EFFECT_STEPS / 2);
            if !call.is_counting || exits > UNROLLED_EXITS || self.builder.borrow().cost() > most {
                break;
            }
        }
        // Trying again on each turn of each loop around it would take exponential time.
        self.long_loops.insert(identity);
        self.builder.borrow_mut().rewind(&mark);
        (self.path, self.discarded, self.work, self.memory, self.span) = before;
        self.worst = worst;
        take(&mut call.exits);
        Ok(false)
    }

    fn keep(&mut self, call: &mut Call<'a>, the_loop: Loop<'a>) -> Outcome {
        if self.loops == NESTING {
            let message = format!("loops may lie only {NESTING} deep within each other");
            return Err(Fault::too_large(self.span, message));
        }
        let mut changed = BTreeSet::new();
        self.find_changed(call, the_loop.body, &mut changed)?;
        self.find_changed(call, the_loop.continuing, &mut changed)?;
        let (entered, path, outside) = (self.entered, self.path, self.memory.clone());
        let starts = entered & path & self.may_go_on();
        let carry = |variable: usize| {
            (variable, outside[variable].iter().map(|&word| self.variable(word)).collect())
        };
        let carried = Carried {
            memory: changed.into_iter().map(carry).collect(),
            running: self.variable(starts),
            returned: self.variable(!self.always),
            discarded: self.variable(self.discarded),
            work: self.variable(self.work),
        };

        self.budgets.push(carried.work);
        self.loops += 1;
        self.builder.borrow_mut().open();
        let (again, breaks, returns) = self.kept_turn(call, the_loop, &carried)?;
        let mut step = Step::Loop(self.builder.borrow_mut().close(), again.value);
        if starts.bits() != Some(TRUE) {
            step = Step::If(starts.value, vec![step]);
        }
        self.builder.borrow_mut().push(step);
        self.loops -= 1;

        (self.entered, self.path, self.memory) = (entered, path, outside);
        self.fetch(&carried)?;
        if returns {
            let returned = if breaks { self.get(carried.returned) } else { self.always };
            call.exits.returns.extend(self.exit_if(returned)?);
        }
        if !breaks {
            self.path = !self.always;
        }
        Ok(())
    }

    /// Gives whether to go round again, whether any texel can break, and whether any can return.
    fn kept_turn(
        &mut self,
        call: &mut Call<'a>,
        the_loop: Loop<'a>,
        carried: &Carried,
    ) -> Outcome<(Term<'a>, bool, bool)> {
        let running = self.get(carried.running);
        let (first, earlier) = (self.memory.clone(), take(&mut self.worst));
        self.fetch(carried)?;
        let (start, discarded) = (self.memory.clone(), self.discarded);
        (self.entered, self.path) = (running, self.always);
        self.turn(call, the_loop)?;

        let goes_round = running & self.path;
        let exits = take(&mut call.exits);
        let rounds = self.rounds(carried, [&first, &start], &exits)?;
        let (breaks, returns) = (!exits.breaks.is_empty(), !exits.returns.is_empty());
        if returns {
            let now = exits.returns.iter().fold(!self.always, |any, it: &Exit<'a>| any | it.path);
            self.set(carried.returned, self.get(carried.returned) | (running & now));
        }
        self.land(exits.breaks)?;
        self.land(exits.returns)?;
        for (variable, words) in &carried.memory {
            let changes = self.memory[*variable].iter().zip(start[*variable].iter());
            for (&word, (&new, &old)) in words.iter().zip(changes) {
                if new != old {
                    self.set(word, running.pick(new, old));
                }
            }
        }
        if self.discarded != discarded {
            self.set(carried.discarded, self.discarded);
        }

        // A loop's first turn is paid for by whatever it lies in.
        let size = Size::of(self.builder.borrow().innermost());
        let within = self.worst.saturating_mul(rounds + 1);
        let own = rounds.saturating_mul(size.turn_steps());
        self.worst = earlier.saturating_add(within).saturating_add(own);
        self.work = self.work.plus(goes_round & size.turn_charge());
        let again = goes_round & self.may_go_on();
        self.set(carried.work, self.work);
        self.set(carried.running, again);
        Ok((again, breaks, returns))
    }

    /// The most turns after the first, or more than any budget allows. The variables are given as
    /// before the loop and as at the start of a turn, and are now as at its end.
    fn rounds(
        &mut self,
        carried: &Carried,
        [first, start]: [&Memory<'a>; 2],
        exits: &Exits<'a>,
    ) -> Outcome<u32> {
        if !self.is_reached() {
            return Ok(0);
        }
        let exits: Vec<_> = exits.breaks.iter().chain(&exits.returns).collect();
        let mut candidates = Vec::new();
        for &(index, ref variables) in &carried.memory {
            self.spend(variables.len() * exits.len())?;
            for (word, &variable) in variables.iter().enumerate() {
                let Some(bits) = first[index][word].bits() else { continue };
                let (now, next) = (start[index][word], self.memory[index][word]);
                let is_steady =
                    exits.iter().all(|it| [now, next].contains(&it.memory[index][word]));
                candidates.push(Candidate { variable, bits, now, next, is_steady });
            }
        }
        let paths: Vec<_> = exits.iter().map(|exit| exit.path).collect();
        let found = count(candidates, &paths);
        let rounds = found.as_ref().map_or(EFFECT_TURNS + 1, |it| it.rounds);
        self.counters.extend(found.into_iter().flat_map(|it| it.counters));
        self.spend(rounds as usize)?;
        Ok(rounds)
    }

    fn may_go_on(&self) -> Term<'a> {
        self.work.with(Op::SignedLess, EFFECT_WORK + 1) & !self.discarded
    }

    /// Takes up what the loop's variables hold.
    fn fetch(&mut self, carried: &Carried) -> Outcome {
        for (variable, words) in &carried.memory {
            self.spend(words.len())?;
            self.memory[*variable] = Rc::new(words.iter().map(|&word| self.get(word)).collect());
        }
        (self.discarded, self.work) = (self.get(carried.discarded), self.get(carried.work));
        Ok(())
    }

    fn variable(&self, first: Term<'a>) -> Variable {
        let variable = self.builder.borrow_mut().variable();
        self.set(variable, first);
        variable
    }

    fn get(&self, variable: Variable) -> Term<'a> {
        self.always.make(program::Expression::Get(variable))
    }

    fn set(&self, variable: Variable, term: Term<'a>) {
        self.builder.borrow_mut().push(Step::Set(variable, term.value));
    }

    /// Finds every variable that a block may change.
    fn find_changed(
        &mut self,
        call: &Call<'a>,
        block: &'a Block,
        changed: &mut BTreeSet<usize>,
    ) -> Outcome {
        let module = &self.shader.module;
        let mut waiting = vec![block];
        while let Some(block) = waiting.pop() {
            self.spend(block.len())?;
            for statement in block {
                match statement {
                    Statement::Block(block) => waiting.push(block),
                    Statement::If { accept: first, reject: second, .. }
                    | Statement::Loop { body: first, continuing: second, .. } => {
                        waiting.extend([first, second]);
                    }
                    Statement::Switch { cases, .. } => {
                        waiting.extend(cases.iter().map(|case| &case.body));
                    }
                    Statement::Store { pointer, .. } => changed.extend(target(call, *pointer)),
                    Statement::Return { .. } => changed.extend([call.result]),
                    Statement::Call { function, arguments, .. } => {
                        self.spend(module.global_variables.len())?;
                        let pointers = arguments.iter().filter(|&&argument| {
                            let of = call.info[argument].ty.inner_with(&module.types);
                            matches!(of, TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. })
                        });
                        changed.extend(pointers.filter_map(|&pointer| target(call, pointer)));
                        // The optimiser frees any private variable that turns out not to change.
                        if self.shader.supplied(*function).is_none() {
                            changed.extend(0..module.global_variables.len());
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// The variable that a pointer points into.
fn target(call: &Call<'_>, mut pointer: Handle<Expression>) -> Option<usize> {
    loop {
        pointer = match call.function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => base,
            Expression::GlobalVariable(global) => return Some(global.index()),
            Expression::LocalVariable(local) => return Some(call.result + 1 + local.index()),
            Expression::FunctionArgument(index) => {
                let Root::Variable(it) = call.arguments[index as usize].root else { return None };
                return Some(it);
            }
            _ => return None,
        };
    }
}
