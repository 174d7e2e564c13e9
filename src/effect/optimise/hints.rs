//! What reading knows of a program, which its steps would not easily show.

use super::Size;
use crate::effect::program::{Value, Variable};
use crate::limits::{EFFECT_TURNS, EFFECT_WORK};

/// The least that the budget charges for a turn, so that one count keeps to both limits.
const LEAST_CHARGE: u32 = EFFECT_WORK / EFFECT_TURNS;
/// The least time that a turn takes, in steps.
const LEAST_STEPS: u32 = 32;

pub(crate) struct Hints {
    /// The floats that the result is packed from.
    pub colour: [Value; 4],
    /// Whether the texel is void, whatever its colour.
    pub discarded: Value,
    /// Whether it is magenta, whatever else.
    pub exhausted: Value,
    /// The most [steps](Size::turn_steps) that all loops could take for one texel, if they had no budget.
    pub worst: u32,
    /// The variables that count the work of loops.
    pub budgets: Vec<Variable>,
    pub counters: Vec<Counter>,
}

impl Hints {
    /// Whether no texel can use up the budget, even if every turn is of the shortest kind.
    pub fn keeps_to_the_budget(&self) -> bool {
        self.worst <= LEAST_STEPS * EFFECT_TURNS
    }
}

impl Size {
    /// About how long one turn of a loop of this size takes.
    pub fn turn_steps(&self) -> u32 {
        self.cost.max(LEAST_STEPS * (self.loops + 1))
    }

    /// What the budget charges for that turn.
    pub fn turn_charge(&self) -> u32 {
        self.cost.max(LEAST_CHARGE * (self.loops + 1))
    }
}

/// A variable that stays within bounds, as a signed integer.
pub(crate) struct Counter {
    pub variable: Variable,
    pub low: i32,
    pub high: i32,
}
