//! Makes a program that gives the same texels sooner.
//!
//! Most of the gain is from knowing ranges, since a sum or a product that is known to be tame
//! is one step where it would be several. Each pass goes over the program a fixed number of times.

mod builder;
mod facts;
mod float_rules;
mod floats;
mod hints;
mod integer_rules;
mod packing;
mod prune;
mod rebuild;
mod skip;
mod walk;

use super::compiled::{Alpha, Compiled, Parameter};
use super::program::{Expression, Input, Program, Step};
use crate::limits::{EFFECT_TURNS, EFFECT_WORK};
pub(super) use builder::{Builder, TRUE};
pub(super) use hints::{Counter, Hints};
pub(super) use prune::prune;
use prune::renumber;
use rebuild::Rebuilder;
pub(super) use walk::{Size, walk};

/// A texel whose loops took too long.
pub(super) const MAGENTA: u32 = 0xffff_00ff;

pub(super) fn compile(mut plain: Program, hints: &Hints, parameters: Vec<Parameter>) -> Compiled {
    let (fast, alpha) = optimise(&plain, hints);
    renumber(&mut plain);

    let (mut reads_time, mut longest_turn) = (false, 0);
    walk(&fast.steps, &mut |step| match step {
        Step::Let(_, Expression::Input(Input::Time)) => reads_time = true,
        Step::Loop(steps, _) => longest_turn = longest_turn.max(Size::of(steps).turn_steps()),
        _ => {}
    });
    let cost = Size::of(&fast.steps).cost;
    // The budget pays for every turn but the first of each loop.
    let work = hints.worst.min(EFFECT_WORK).min(longest_turn.saturating_mul(EFFECT_TURNS));
    Compiled { plain, fast, parameters, alpha, cost: cost + work, length: cost, reads_time }
}

fn optimise(plain: &Program, hints: &Hints) -> (Program, Alpha) {
    let mut rebuilder = Rebuilder::new(plain, hints);
    let colour = hints.colour.map(|channel| rebuilder.renamed(channel));
    let alpha = if rebuilder.is_cut_out(colour[3]) { Alpha::CutOut } else { Alpha::Any };
    let mut result = rebuilder.pack(colour);
    for (truth, texel) in [(hints.discarded, 0), (hints.exhausted, MAGENTA)] {
        let texel = rebuilder.constant(texel);
        result = rebuilder.select(rebuilder.renamed(truth), texel, result);
    }

    let mut fast = rebuilder.builder.finish(result, plain.table.clone());
    prune(&mut fast, &[]);
    skip::skip(&mut fast);
    prune(&mut fast, &[]);
    renumber(&mut fast);
    (fast, alpha)
}
