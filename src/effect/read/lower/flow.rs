//! Statements, branches and calls.
//!
//! Both sides of a branch are written out, and their variables are then blended. A jump is kept as
//! an [`Exit`], and blended in where it lands.

use std::mem::{replace, take};

use naga::{Block, Expression, Function, Handle, Statement, SwitchCase, SwitchValue};

use super::memory::{Memory, Place};
use super::term::Term;
use super::{Call, Lowering, Words};
use crate::effect::read::fault::{Fault, Outcome};

/// Blocks within blocks, counting through calls. It bounds the stack.
const DEPTH: usize = 160;

/// The texels that leave by one jump, and what their variables hold.
pub(super) struct Exit<'a> {
    pub path: Term<'a>,
    pub memory: Memory<'a>,
}

/// The jumps that have not landed yet.
#[derive(Default)]
pub(super) struct Exits<'a> {
    pub breaks: Vec<Exit<'a>>,
    pub continues: Vec<Exit<'a>>,
    pub returns: Vec<Exit<'a>>,
}

impl<'a> Lowering<'a> {
    pub(super) fn is_reached(&self) -> bool {
        self.path.bits() != Some(0)
    }

    pub(super) fn block(&mut self, call: &mut Call<'a>, block: &'a Block) -> Outcome {
        if self.depth == DEPTH {
            let message = format!("calls and blocks may lie only {DEPTH} deep within each other");
            return Err(Fault::too_large(self.span, message));
        }
        self.depth += 1;
        let outcome = block.span_iter().try_for_each(|(statement, &span)| {
            if span.is_defined() {
                self.span = span;
            }
            self.spend(1)?;
            if self.is_reached() {
                self.statement(call, statement)
            } else {
                self.skip(call, statement)
            }
        });
        self.depth -= 1;
        outcome
    }

    /// A `continuing` block must not find what an earlier turn left of a statement.
    fn skip(&mut self, call: &mut Call<'a>, statement: &Statement) -> Outcome {
        match statement {
            Statement::Emit(range) => range.clone().try_for_each(|handle| {
                call.places[handle.index()] = None;
                self.spend(1)
            })?,
            Statement::Call { result: Some(result), .. } => call.places[result.index()] = None,
            _ => {}
        }
        Ok(())
    }

    fn statement(&mut self, call: &mut Call<'a>, statement: &'a Statement) -> Outcome {
        match statement {
            Statement::Block(block) => self.block(call, block),
            Statement::If { condition, accept, reject } => {
                self.branch(call, *condition, accept, reject)
            }
            Statement::Switch { selector, cases } => self.switch(call, *selector, cases),
            Statement::Loop { body, continuing, break_if } => {
                self.repeat(call, super::loops::Loop { body, continuing, break_if: *break_if })
            }
            Statement::Call { function, arguments, result } => {
                let arguments = arguments.iter().map(|&argument| self.place(call, argument));
                let arguments = arguments.collect::<Outcome<_>>()?;
                let words = self.call(*function, arguments)?;
                if let Some(result) = result {
                    call.places[result.index()] = Some(Place::of(words));
                }
                Ok(())
            }
            _ => self.simple_statement(call, statement),
        }
    }

    /// This is apart so that its locals do not lie on the stack once for each block.
    #[inline(never)]
    fn simple_statement(&mut self, call: &mut Call<'a>, statement: &Statement) -> Outcome {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.span = call.function.expressions.get_span(handle);
                    self.spend(1)?;
                    call.places[handle.index()] = Some(self.evaluate(call, handle)?);
                }
            }
            Statement::Store { pointer, value } => {
                let (place, words) = (self.place(call, pointer)?, self.words(call, value)?);
                self.store(&place, &words)?;
            }
            Statement::Break => call.exits.breaks.extend(self.leave()?),
            Statement::Continue => call.exits.continues.extend(self.leave()?),
            Statement::Return { value } => {
                if let Some(value) = value {
                    let words = self.words(call, value)?;
                    self.store(&self.pointer_to(call.result), &words)?;
                }
                call.exits.returns.extend(self.leave()?);
            }
            Statement::Kill => {
                self.discarded = self.discarded | (self.entered & self.path);
                self.path = !self.always;
            }
            _ => return Err(self.not_understood()),
        }
        Ok(())
    }

    /// Sends every texel that is here by a jump.
    pub(super) fn leave(&mut self) -> Outcome<Option<Exit<'a>>> {
        let exit = self.exit_if(self.always)?;
        self.path = !self.always;
        Ok(exit)
    }

    /// Sends the texels for which the truth holds by a jump.
    pub(super) fn exit_if(&mut self, truth: Term<'a>) -> Outcome<Option<Exit<'a>>> {
        self.spend(self.memory.len())?;
        let path = self.path & truth;
        self.path = self.path & !truth;
        Ok((path.bits() != Some(0)).then(|| Exit { path, memory: self.memory.clone() }))
    }

    /// Joins the texels that jumped to those that are here.
    pub(super) fn land(&mut self, exits: Vec<Exit<'a>>) -> Outcome {
        for exit in exits.into_iter().rev() {
            if self.is_reached() {
                self.blend(exit.path, &exit.memory)?;
            } else {
                self.memory = exit.memory;
            }
            self.path = self.path | exit.path;
        }
        Ok(())
    }

    fn branch(
        &mut self,
        call: &mut Call<'a>,
        condition: Handle<Expression>,
        accept: &'a Block,
        reject: &'a Block,
    ) -> Outcome {
        let truth = self.word(call, condition)?;
        if let Some(bits) = truth.bits() {
            let breaks = |block: &Block| matches!(block.last(), Some(Statement::Break));
            call.is_counting |= breaks(accept) || breaks(reject);
            return self.block(call, if bits == 0 { reject } else { accept });
        }
        self.spend(self.memory.len())?;
        let (path, before) = (self.path, self.memory.clone());
        let (yes, no) = (path & truth, path & !truth);
        self.path = yes;
        self.block(call, accept)?;
        let (accepted, memory) = (replace(&mut self.path, no), replace(&mut self.memory, before));
        self.block(call, reject)?;
        if !self.is_reached() {
            self.memory = memory;
        } else if accepted.bits() != Some(0) {
            self.blend(truth, &memory)?;
        }
        self.path = if accepted == yes && self.path == no { path } else { accepted | self.path };
        Ok(())
    }

    fn switch(
        &mut self,
        call: &mut Call<'a>,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
    ) -> Outcome {
        let (selector, never) = (self.word(call, selector)?, !self.always);
        let matches = |case: &SwitchCase| match case.value {
            SwitchValue::I32(n) => Some(selector.is(n.cast_unsigned())),
            SwitchValue::U32(n) => Some(selector.is(n)),
            SwitchValue::Default => None,
        };
        let is_default = !cases.iter().filter_map(matches).fold(never, |any, it| any | it);
        let (path, before) = (self.path, self.memory.clone());
        let (outer, is_counting) = (take(&mut call.exits.breaks), call.is_counting);
        let jumps = call.exits.continues.len() + call.exits.returns.len();

        // Only a case with no body falls through, to share the next one's.
        let mut is_chosen = never;
        for case in cases {
            is_chosen = is_chosen | matches(case).unwrap_or(is_default);
            if !case.fall_through {
                self.path = path & replace(&mut is_chosen, never);
                self.memory.clone_from(&before);
                self.block(call, &case.body)?;
                call.exits.breaks.extend(self.leave()?);
            }
        }
        call.is_counting = is_counting;
        self.land(replace(&mut call.exits.breaks, outer))?;
        if self.is_reached() && jumps == call.exits.continues.len() + call.exits.returns.len() {
            self.path = path;
        }
        Ok(())
    }

    /// Writes a function out in place, and gives its result.
    pub(super) fn call(
        &mut self,
        handle: Handle<Function>,
        arguments: Vec<Place<'a>>,
    ) -> Outcome<Words<'a>> {
        if let Some(supplied) = self.shader.supplied(handle) {
            return self.supplied(supplied, &arguments);
        }
        let (entered, path, span) = (self.entered, self.path, self.span);
        let mut call = self.enter(handle, arguments)?;
        (self.entered, self.path) = (entered & path, self.always);
        let body = &call.function.body;
        self.block(&mut call, body)?;

        // Its locals end here, so they need no blending.
        let mut returns = call.exits.returns;
        self.memory.truncate(call.result + 1);
        for exit in &mut returns {
            exit.memory.truncate(call.result + 1);
        }
        self.land(returns)?;
        (self.entered, self.path, self.span) = (entered, path, span);
        self.memory.pop().ok_or_else(|| self.not_understood())
    }

    /// Makes the variables of a call.
    #[inline(never)]
    fn enter(&mut self, handle: Handle<Function>, arguments: Vec<Place<'a>>) -> Outcome<Call<'a>> {
        let function = &self.shader.module.functions[handle];
        self.spend(function.expressions.len())?;
        let result = self.memory.len();
        let words = function.result.as_ref().map(|result| self.zeros(result.ty)).transpose()?;
        self.memory.push(words.unwrap_or_default());
        for (_, local) in function.local_variables.iter() {
            let words = match local.init {
                Some(init) => self.constant(&function.expressions, init)?,
                None => self.zeros(local.ty)?,
            };
            self.memory.push(words);
        }
        Ok(Call {
            function,
            info: &self.shader.info[handle],
            arguments,
            result,
            places: vec![None; function.expressions.len()],
            exits: Exits::default(),
            is_counting: false,
        })
    }
}
