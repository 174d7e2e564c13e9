//! Finds how often a loop can go round, by running its counters alone.

use super::term::Term;
use crate::effect::optimise::Counter;
use crate::effect::program::{Expression, Variable};
use crate::effect::scalar;
use crate::limits::EFFECT_TURNS;

/// How many operations deep a counter's step, or a test of it, may be.
const SEARCH: u32 = 4;
/// The most counters that are followed, and the most tests.
const FOLLOWED: usize = 4;

/// A word that a loop changes, and that starts as a constant.
pub(super) struct Candidate<'a> {
    pub variable: Variable,
    pub bits: u32,
    /// At the start of a turn, and for the next.
    pub now: Term<'a>,
    pub next: Term<'a>,
    /// Whether a texel that leaves has one of those two.
    pub is_steady: bool,
}

pub(super) struct Count {
    /// The turns after the first.
    pub rounds: u32,
    pub counters: Vec<Counter>,
}

/// A texel leaves the loop on a turn in which any of `exits` holds.
pub(super) fn count<'a>(mut words: Vec<Candidate<'a>>, exits: &[Term<'a>]) -> Option<Count> {
    words.retain(|word| evaluate(word.next, std::slice::from_ref(word), SEARCH).is_some());
    let is_known = |exit: &&Term<'a>| evaluate(**exit, &words, SEARCH).is_some();
    let exits: Vec<_> = exits.iter().take(FOLLOWED).filter(is_known).collect();
    let is_tested = |word: &Candidate<'a>| exits.iter().any(|&&it| reads(it, word.now, SEARCH));
    words.retain(is_tested);
    if words.is_empty() || words.len() > FOLLOWED {
        return None;
    }

    let start = |word: &Candidate<'a>| {
        let first = word.bits.cast_signed();
        Counter { variable: word.variable, low: first, high: first }
    };
    let mut counters: Vec<_> = words.iter().map(start).collect();
    for rounds in 0..=EFFECT_TURNS {
        let leaves =
            exits.iter().any(|&&it| evaluate(it, &words, SEARCH).is_some_and(|it| it != 0));
        for (word, counter) in words.iter_mut().zip(&mut counters) {
            word.bits = evaluate(word.next, std::slice::from_ref(word), SEARCH)?;
            let next = word.bits.cast_signed();
            (counter.low, counter.high) = (counter.low.min(next), counter.high.max(next));
        }
        if leaves {
            let steady = counters.into_iter().zip(&words).filter(|it| it.1.is_steady);
            return Some(Count { rounds, counters: steady.map(|it| it.0).collect() });
        }
    }
    None
}

fn evaluate<'a>(term: Term<'a>, words: &[Candidate<'a>], search: u32) -> Option<u32> {
    match term.definition() {
        Expression::Constant(bits) => Some(bits),
        Expression::Apply(op, operands) => {
            let mut bits = [0; 3];
            for (bits, operand) in bits.iter_mut().zip(operands).take(op.arity()) {
                *bits = evaluate(term.sibling(operand), words, search.checked_sub(1)?)?;
            }
            Some(scalar::apply(op, bits))
        }
        _ => words.iter().find(|word| word.now == term).map(|word| word.bits),
    }
}

fn reads<'a>(term: Term<'a>, word: Term<'a>, search: u32) -> bool {
    let mut operands = term.definition().operands();
    term == word || search > 0 && operands.any(|it| reads(term.sibling(it), word, search - 1))
}
