//! Turns naga's expressions into words.

use std::rc::Rc;

use naga::{ArraySize, Expression, Handle, Literal, RelationalFunction, ScalarKind, TypeInner};

use super::memory::{Index, Place};
use super::term::{Term, each};
use super::{Call, Lowering, Words, maths, operators};
use crate::effect::program::Op;
use crate::effect::read::fault::Outcome;

impl<'a> Lowering<'a> {
    /// What an expression stood for when it was worked out.
    pub(super) fn place(&mut self, call: &Call<'a>, of: Handle<Expression>) -> Outcome<Place<'a>> {
        if let Some(place) = &call.places[of.index()] {
            return Ok(place.clone());
        }
        Ok(match call.function.expressions[of] {
            Expression::FunctionArgument(index) => call.arguments[index as usize].clone(),
            Expression::GlobalVariable(global) => self.pointer_to(global.index()),
            Expression::LocalVariable(local) => self.pointer_to(call.result + 1 + local.index()),
            _ => Place::of(self.constant(&call.function.expressions, of)?),
        })
    }

    pub(super) fn words(&mut self, call: &Call<'a>, of: Handle<Expression>) -> Outcome<Words<'a>> {
        let place = self.place(call, of)?;
        self.load(&place)
    }

    pub(super) fn word(&mut self, call: &Call<'a>, of: Handle<Expression>) -> Outcome<Term<'a>> {
        self.words(call, of)?.first().copied().ok_or_else(|| self.not_understood())
    }

    pub(super) fn zeros(&mut self, of: Handle<naga::Type>) -> Outcome<Words<'a>> {
        let size = self.shader.size(of);
        self.spend(size)?;
        Ok(Rc::new(vec![self.always.constant(0); size]))
    }

    /// An expression that naga has worked out already.
    pub(super) fn constant(
        &mut self,
        arena: &'a naga::Arena<Expression>,
        of: Handle<Expression>,
    ) -> Outcome<Words<'a>> {
        let any = self.always;
        let words = match arena[of] {
            Expression::Literal(Literal::F32(x)) => vec![any.constant(x)],
            Expression::Literal(Literal::I32(n)) => vec![any.constant(n.cast_unsigned())],
            Expression::Literal(Literal::U32(n)) => vec![any.constant(n)],
            Expression::Literal(Literal::Bool(is)) => vec![if is { any } else { !any }],
            Expression::ZeroValue(of) => return self.zeros(of),
            Expression::Constant(constant) => {
                if let Some(words) = &self.constants[constant.index()] {
                    return Ok(Rc::clone(words));
                }
                let module = &self.shader.module;
                let words =
                    self.constant(&module.global_expressions, module.constants[constant].init)?;
                self.constants[constant.index()] = Some(Rc::clone(&words));
                return Ok(words);
            }
            Expression::Splat { size, value } => self.constant(arena, value)?.repeat(size as usize),
            Expression::Compose { ref components, .. } => {
                let mut words = Vec::new();
                for &component in components {
                    words.extend(self.constant(arena, component)?.iter());
                }
                words
            }
            _ => return Err(self.not_understood()),
        };
        self.spend(words.len())?;
        Ok(Rc::new(words))
    }

    pub(super) fn evaluate(
        &mut self,
        call: &Call<'a>,
        handle: Handle<Expression>,
    ) -> Outcome<Place<'a>> {
        let types = &self.shader.module.types;
        let type_of = |of: Handle<Expression>| call.info[of].ty.inner_with(types);
        let kind = |of| type_of(of).scalar_kind().unwrap_or(ScalarKind::Float);
        let words = match call.function.expressions[handle] {
            Expression::AccessIndex { base, index } => {
                let base_place = self.place(call, base)?;
                return self.index(base_place, type_of(base), self.always.constant(index), false);
            }
            Expression::Access { base, index } => {
                let (base_place, term) = (self.place(call, base)?, self.word(call, index)?);
                return self.index(
                    base_place,
                    type_of(base),
                    term,
                    kind(index) == ScalarKind::Sint,
                );
            }
            Expression::Load { pointer } => return self.words(call, pointer).map(Place::of),
            Expression::Compose { ref components, .. } => {
                let mut words = Vec::new();
                for &component in components {
                    words.extend(self.words(call, component)?.iter());
                }
                words
            }
            Expression::Splat { size, value } => vec![self.word(call, value)?; size as usize],
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.words(call, vector)?;
                let chosen = pattern.iter().take(size as usize);
                chosen.filter_map(|&component| vector.get(component as usize)).copied().collect()
            }
            Expression::Unary { op, expr } => {
                each([&self.words(call, expr)?], |[x]| operators::unary(op, kind(expr), x))
            }
            Expression::Binary { op, left, right } => {
                let (a, b) = (self.words(call, left)?, self.words(call, right)?);
                operators::binary(op, (type_of(left), &a), (type_of(right), &b))
            }
            Expression::Select { condition, accept, reject } => {
                let truth = self.words(call, condition)?;
                let (yes, no) = (self.words(call, accept)?, self.words(call, reject)?);
                each([&truth, &yes, &no], |[truth, yes, no]| truth.pick(yes, no))
            }
            Expression::Relational { fun: RelationalFunction::All, argument } => {
                vec![self.words(call, argument)?.iter().fold(self.always, |all, &it| all & it)]
            }
            Expression::Relational { fun: RelationalFunction::Any, argument } => {
                vec![self.words(call, argument)?.iter().fold(!self.always, |any, &it| any | it)]
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let mut arguments: [Words<'a>; 4] = Default::default();
                for (words, argument) in arguments.iter_mut().zip([Some(arg), arg1, arg2, arg3]) {
                    if let Some(argument) = argument {
                        *words = self.words(call, argument)?;
                    }
                }
                let arguments = arguments.each_ref().map(|words| words.as_slice());
                maths::call(fun, type_of(arg), arguments).ok_or_else(|| self.not_understood())?
            }
            Expression::As { expr, target } => {
                let words = self.words(call, expr)?;
                each([&words], |[x]| operators::convert(x, kind(expr), target.kind))
            }
            Expression::Bitcast { expr, .. } => {
                let words = self.words(call, expr)?;
                each([&words], |[x]| operators::bitcast(x, kind(expr), kind(handle)))
            }
            _ => return self.constant(&call.function.expressions, handle).map(Place::of),
        };
        if words.is_empty() {
            return Err(self.not_understood());
        }
        self.spend(words.len())?;
        Ok(Place::of(words))
    }

    /// An element or a member. An index that is out of range gives the nearest element.
    fn index(
        &self,
        mut base: Place<'a>,
        of: &TypeInner,
        index: Term<'a>,
        is_signed: bool,
    ) -> Outcome<Place<'a>> {
        let of = match *of {
            TypeInner::Pointer { base, .. } => &self.shader.module.types[base].inner,
            _ => of,
        };
        let count = match *of {
            TypeInner::Vector { size, .. }
            | TypeInner::ValuePointer { size: Some(size), .. }
            | TypeInner::Matrix { columns: size, .. } => size as usize,
            TypeInner::Array { size: ArraySize::Constant(count), .. } => count.get() as usize,
            TypeInner::Struct { ref members, .. } => {
                let mut sizes = members.iter().map(|member| self.shader.size(member.ty));
                let offset = sizes.by_ref().take(index.bits().unwrap_or(0) as usize).sum();
                return Ok(base.part(offset, sizes.next().ok_or_else(|| self.not_understood())?));
            }
            _ => return Err(self.not_understood()),
        };
        let stride = base.words.len() / count;
        let term = if is_signed {
            index.clamp_signed(0, count as i32 - 1)
        } else {
            index.with(Op::UnsignedMin, count as u32 - 1)
        };
        if let Some(index) = term.bits() {
            return Ok(base.part(index as usize * stride, stride));
        }
        base.indices.push(Index { term, count, stride });
        Ok(base.part(0, stride))
    }
}
