//! What reading knows of a program, which its steps would not easily show.

use crate::effect::program::{Value, Variable};

pub(crate) struct Hints {
    /// The floats that the result is packed from.
    pub colour: [Value; 4],
    /// Whether the texel is void, whatever its colour.
    pub discarded: Value,
    /// Whether it is magenta, whatever else.
    pub exhausted: Value,
    /// The most work that all loops could count for one texel, if they had no budget.
    pub worst: u32,
    /// The variables that count the work of loops.
    pub budgets: Vec<Variable>,
    pub counters: Vec<Counter>,
}

/// A variable that stays within bounds, as a signed integer.
pub(crate) struct Counter {
    pub variable: Variable,
    pub low: i32,
    pub high: i32,
}
