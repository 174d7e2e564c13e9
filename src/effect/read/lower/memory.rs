//! Variables, and the parts of values that indices choose.

use std::ops::Range;
use std::rc::Rc;

use super::term::Term;
use super::{Lowering, Words};
use crate::effect::program::{Expression, Op};
use crate::effect::read::fault::{Fault, Outcome};
use crate::limits::EFFECT_STEPS;

/// What each variable holds: the private ones, and then those of each call under way.
pub(super) type Memory<'a> = Vec<Words<'a>>;

/// What an expression stands for: some words of a value, or a pointer to some of a variable.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub root: Root<'a>,
    /// Where it lies if every index is 0.
    pub words: Range<usize>,
    pub indices: Vec<Index<'a>>,
}

#[derive(Clone)]
pub(super) enum Root<'a> {
    Value(Words<'a>),
    Variable(usize),
}

/// An index that only the texel knows.
#[derive(Clone, Copy)]
pub(super) struct Index<'a> {
    /// It is less than `count`.
    pub term: Term<'a>,
    pub count: usize,
    pub stride: usize,
}

impl<'a> Place<'a> {
    pub fn of(words: impl Into<Words<'a>>) -> Self {
        let words = words.into();
        Self { words: 0..words.len(), root: Root::Value(words), indices: Vec::new() }
    }

    pub fn part(mut self, offset: usize, length: usize) -> Self {
        self.words.start += offset;
        self.words.end = self.words.start + length;
        self
    }

    /// Every word that it might be.
    fn reach(&self) -> Range<usize> {
        let beyond: usize = self.indices.iter().map(|it| (it.count - 1) * it.stride).sum();
        self.words.start..self.words.end + beyond
    }

    /// Each offset that the indices can give, and whether they do.
    fn choices(&self, always: Term<'a>) -> Vec<(usize, Term<'a>)> {
        self.indices.iter().fold(vec![(0, always)], |choices, index| {
            let within = |(offset, truth): (usize, Term<'a>)| {
                (0..index.count)
                    .map(move |n| (offset + n * index.stride, truth & index.term.is(n as u32)))
            };
            choices.into_iter().flat_map(within).collect()
        })
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn pointer_to(&self, variable: usize) -> Place<'a> {
        let words = 0..self.memory[variable].len();
        Place { root: Root::Variable(variable), words, indices: Vec::new() }
    }

    /// The words that are there now.
    pub(super) fn load(&mut self, place: &Place<'a>) -> Outcome<Words<'a>> {
        let all = match &place.root {
            Root::Value(words) => Rc::clone(words),
            Root::Variable(variable) => Rc::clone(&self.memory[*variable]),
        };
        if place.indices.is_empty() && place.words == (0..all.len()) {
            return Ok(all);
        }
        let reach = all.get(place.reach()).ok_or_else(|| self.not_understood())?;
        let length = place.words.len();
        self.spend(reach.len())?;
        if place.indices.is_empty() {
            return Ok(Rc::new(reach.to_vec()));
        }

        let always = self.always;
        let address = |start: u32, word: usize| {
            let scaled = |it: &Index<'a>| it.term.with(Op::IntegerMultiply, it.stride as u32);
            let offset = place.indices.iter().map(scaled).fold(always.constant(0), Term::plus);
            offset.plus(start + word as u32).value
        };
        let read = |start, expression: fn(_) -> _| {
            Rc::new((0..length).map(|word| always.make(expression(address(start, word)))).collect())
        };
        if let Some(constants) = reach.iter().map(|word| word.bits()).collect() {
            return Ok(read(self.tabulate(constants)?, Expression::Table));
        }
        if let Some(start) = self.run_of_parameters(reach) {
            return Ok(read(start, Expression::Parameter));
        }
        let choices = place.choices(always);
        let choose = |word: usize| {
            let others = choices.iter().skip(1);
            others.fold(reach[word], |rest, &(offset, is)| is.pick(reach[offset + word], rest))
        };
        Ok(Rc::new((0..length).map(choose).collect()))
    }

    pub(super) fn store(&mut self, place: &Place<'a>, new: &[Term<'a>]) -> Outcome {
        let Root::Variable(variable) = place.root else { return Err(self.not_understood()) };
        let words = &self.memory[variable];
        if place.reach().end > words.len() || place.words.len() != new.len() {
            return Err(self.not_understood());
        }
        self.spend(if Rc::strong_count(words) > 1 { words.len() } else { place.reach().len() })?;
        let words = Rc::make_mut(&mut self.memory[variable]);
        for (offset, is) in place.choices(self.always) {
            for (word, &new) in words[place.words.start + offset..].iter_mut().zip(new) {
                *word = is.pick(new, *word);
            }
        }
        Ok(())
    }

    /// Makes the variables hold `other` where the truth holds.
    pub(super) fn blend(&mut self, truth: Term<'a>, other: &Memory<'a>) -> Outcome {
        let mut work = other.len();
        for (words, other) in self.memory.iter_mut().zip(other) {
            if !Rc::ptr_eq(words, other) {
                let pairs = other.iter().zip(words.iter());
                *words = Rc::new(pairs.map(|(&yes, &no)| truth.pick(yes, no)).collect());
                work += words.len();
            }
        }
        self.spend(work)
    }

    /// Where the table has these words.
    fn tabulate(&mut self, words: Vec<u32>) -> Outcome<u32> {
        if let Some(&start) = self.tabulated.get(&words) {
            return Ok(start);
        }
        if self.table.len() + words.len() > EFFECT_STEPS {
            let message = format!("constant arrays may hold {EFFECT_STEPS} numbers in all");
            return Err(Fault::too_large(self.span, message));
        }
        let start = self.table.len() as u32;
        self.table.extend(&words);
        self.tabulated.insert(words, start);
        Ok(start)
    }

    /// The index of the first, if these are parameters that follow each other.
    fn run_of_parameters(&self, words: &[Term<'a>]) -> Option<u32> {
        let index = |word: &Term<'a>| match word.definition() {
            Expression::Parameter(index) => self.builder.borrow().bits(index),
            _ => None,
        };
        let start = index(words.first()?)?;
        words.iter().zip(start..).all(|(word, next)| index(word) == Some(next)).then_some(start)
    }
}
