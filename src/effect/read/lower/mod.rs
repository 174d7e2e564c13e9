//! Turns an effect's functions into one [`Program`], by running them on names in place of numbers.
//!
//! A value is a list of words, and each of the effect's variables is whichever words were last
//! stored in it. Only loops need the program's own variables.

mod bits;
mod counting;
mod expressions;
mod flow;
mod loops;
mod maths;
mod memory;
mod operators;
mod term;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use naga::Span;

use super::fault::{Fault, Outcome};
use super::interface::{Interface, Supplied, TexelMember};
use super::shader::Shader;
use crate::effect::optimise::{Builder, Counter, Hints, MAGENTA, Size, TRUE, prune};
use crate::effect::program::{Expression, Input, Op, Program, Variable};
use crate::limits::{EFFECT_STEPS, EFFECT_WORK};
use flow::Exits;
use memory::{Memory, Place};
use term::Term;

/// Statements, expressions and words that may be handled. It bounds the time that reading takes.
const EFFORT: usize = EFFECT_STEPS << 8;
/// Values that may be made, most of which may turn out not to be needed.
const VALUES: usize = EFFECT_STEPS << 3;

type Words<'a> = Rc<Vec<Term<'a>>>;

struct Lowering<'a> {
    shader: &'a Shader,
    builder: &'a RefCell<Builder>,
    always: Term<'a>,
    /// Whether the texel is in the innermost call, or turn of a kept loop.
    entered: Term<'a>,
    /// Whether it has come this far, if so.
    path: Term<'a>,
    discarded: Term<'a>,
    /// What its loops have cost so far.
    work: Term<'a>,
    /// These three are for the optimiser's [`Hints`].
    worst: u32,
    budgets: Vec<Variable>,
    counters: Vec<Counter>,
    memory: Memory<'a>,
    /// The words of the module's constants, once they are needed.
    constants: Vec<Option<Words<'a>>>,
    table: Vec<u32>,
    tabulated: HashMap<Vec<u32>, u32>,
    may_unroll: bool,
    /// The bodies of loops that were too long to write out.
    long_loops: HashSet<*const naga::Block>,
    /// The blocks, and the kept loops, that are open.
    depth: usize,
    loops: usize,
    effort: usize,
    /// Where a fault would be.
    span: Span,
}

/// A function that is being written out.
struct Call<'a> {
    function: &'a naga::Function,
    info: &'a naga::valid::FunctionInfo,
    arguments: Vec<Place<'a>>,
    /// The variable for its result. Its locals follow.
    result: usize,
    /// What each expression stands for.
    places: Vec<Option<Place<'a>>>,
    exits: Exits<'a>,
    /// Whether a constant has decided against leaving the innermost loop on this turn.
    is_counting: bool,
}

pub(super) fn lower(shader: &Shader, interface: &Interface) -> Outcome<(Program, Hints)> {
    // An effect that is too large with its loops written out may fit with them kept.
    attempt(shader, interface, true).or_else(|_| attempt(shader, interface, false))
}

fn attempt(shader: &Shader, interface: &Interface, may_unroll: bool) -> Outcome<(Program, Hints)> {
    let builder = RefCell::new(Builder::new());
    let always = Term::new(&builder, TRUE);
    let span = shader.module.functions.get_span(interface.effect);
    let mut lowering = Lowering {
        shader,
        builder: &builder,
        always,
        entered: always,
        path: always,
        discarded: !always,
        work: always.constant(0),
        worst: 0,
        budgets: Vec::new(),
        counters: Vec::new(),
        memory: Vec::new(),
        constants: vec![None; shader.module.constants.len()],
        table: Vec::new(),
        tabulated: HashMap::default(),
        may_unroll,
        long_loops: HashSet::default(),
        depth: 0,
        loops: 0,
        effort: 0,
        span,
    };
    let colour = lowering.effect(interface)?;
    let discarded = lowering.discarded;
    let exhausted = always.constant(EFFECT_WORK).with(Op::SignedLess, lowering.work);

    let [red, green, blue, alpha] = colour.map(|channel| channel.then(Op::ToByte));
    let packed = red | (green << 8) | (blue << 16) | (alpha << 24);
    let result = exhausted.pick(MAGENTA, discarded.pick(0, alpha.is(0).pick(0, packed))).value;
    let hints = Hints {
        colour: colour.map(|channel| channel.value),
        discarded: discarded.value,
        exhausted: exhausted.value,
        worst: lowering.worst,
        budgets: lowering.budgets,
        counters: lowering.counters,
    };
    let table = lowering.table;
    let mut program = builder.take().finish(result, table);
    prune(&mut program, &[&hints.colour[..], &[hints.discarded, hints.exhausted]].concat());
    if Size::of(&program.steps).steps > EFFECT_STEPS {
        return Err(too_long(span));
    }
    Ok((program, hints))
}

fn too_long(span: Span) -> Fault {
    let message = format!(
        "the effect takes more than {EFFECT_STEPS} steps once its calls are written out in place: \
         use loops, fewer calls or smaller arrays"
    );
    Fault::too_large(span, message)
}

impl<'a> Lowering<'a> {
    fn effect(&mut self, interface: &Interface) -> Outcome<[Term<'a>; 4]> {
        let module = &self.shader.module;
        for (_, global) in module.global_variables.iter() {
            let words = match global.init {
                Some(init) => self.constant(&module.global_expressions, init)?,
                None => self.zeros(global.ty)?,
            };
            self.memory.push(words);
        }
        let any = self.always;
        let input = |input| any.make(Expression::Input(input));
        let member = |member: &TexelMember| match member {
            TexelMember::At => {
                [Input::X, Input::Y].map(|axis| input(axis).then(Op::FromSigned) + 0.5).to_vec()
            }
            TexelMember::Size => frame_size(any.constant(0)),
            TexelMember::Time => vec![input(Input::Time)],
        };
        let texel: Vec<_> = interface.texel.iter().flat_map(member).collect();
        let count: usize = interface.parameters.iter().map(|member| member.words.len()).sum();
        let parameter = |index| any.make(Expression::Parameter(any.constant(index).value));
        let parameters: Vec<_> = (0..count as u32).map(parameter).collect();
        let colour = self.call(interface.effect, vec![Place::of(texel), Place::of(parameters)])?;
        colour.as_slice().try_into().map_err(|_| self.not_understood())
    }

    /// Calls one of the functions that every effect has.
    fn supplied(&mut self, function: Supplied, arguments: &[Place<'a>]) -> Outcome<Words<'a>> {
        let mut words = Vec::new();
        for argument in arguments {
            words.extend(self.load(argument)?.iter().copied());
        }
        // The largest index must not wrap round to the source.
        let extra = |index: Term<'a>| index.with(Op::UnsignedMin, 0xffff).plus(1);
        let fetch = |frame: Term<'a>, at: [Term<'a>; 2]| {
            let [x, y] = at.map(|it| it.then(Op::FloorToSigned).value);
            bits::colour(frame.make(Expression::Fetch { frame: frame.value, x, y }))
        };
        Ok(Rc::new(match (function, words.as_slice()) {
            (Supplied::Source, &[x, y]) => fetch(x.constant(0), [x, y]),
            (Supplied::Extra, &[index, x, y]) => fetch(extra(index), [x, y]),
            (Supplied::ExtraSize, &[index]) => frame_size(extra(index)),
            (Supplied::Enlargement, []) => {
                vec![self.always.make(Expression::Input(Input::Enlargement))]
            }
            _ => return Err(self.not_understood()),
        }))
    }

    fn spend(&mut self, effort: usize) -> Outcome {
        self.effort += effort;
        if self.effort > EFFORT || self.builder.borrow().values() > VALUES {
            return Err(too_long(self.span));
        }
        Ok(())
    }

    fn not_understood(&self) -> Fault {
        Fault::unsupported(self.span, "an effect cannot do this").quoting()
    }
}

fn frame_size(frame: Term<'_>) -> Vec<Term<'_>> {
    let halves = bits::fields(frame.make(Expression::FrameSize(frame.value)), 16);
    halves.into_iter().map(|half| half.then(Op::FromSigned)).collect()
}
