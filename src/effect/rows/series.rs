//! Runs one effect many times on one small frame, as a crowd of dissolving sprites does.
//!
//! Every word keeps a register of its own. So after the first run of a tile, only the instructions
//! that depend on a parameter that differs, or on the time, need run again.

use fearless_simd::{Level, Simd, dispatch};
use glam::IVec2;

use super::instruction::{Action, Instruction, Place, SIDE};
use super::plan::Plan;
use super::{Scratch, Tile, kernels};
use crate::Rect;
use crate::effect::inputs::Inputs;
use crate::effect::program::Input;

/// Each takes 1 KiB on every thread.
const MOST_REGISTERS: usize = 256;

/// A set of inputs has a bit for the time, and one for each word of parameters. Late words share one.
const TIME: u64 = 1 << 63;

fn parameter_bit(word: usize) -> u64 {
    1 << word.min(62)
}

/// What may differ between the runs of a series.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    pub parameters: &'a [u32],
    pub time: u32,
}

pub(crate) struct Series {
    instructions: Vec<Instruction>,
    /// For each register, the set of inputs that its word depends on.
    sources: Vec<u64>,
    result: Place,
    table: Vec<u32>,
}

impl Series {
    /// For a plan whose registers are not shared yet, if it is short and changes no word twice.
    pub(super) fn new(plan: &Plan, table: &[u32]) -> Option<Self> {
        if plan.registers > MOST_REGISTERS {
            return None;
        }
        let (mut sources, mut writers) = (vec![0; plan.registers], vec![None; plan.registers]);
        let mut instructions = Vec::new();
        for &instruction in plan.instructions() {
            let operands = instruction.operands.map(|place| place.register as usize);
            let own = match (instruction.action, writers[operands[0]]) {
                (Action::RepeatIf(_), _) => return None,
                // A skipped word would be missing in a later run. Running it changes no texel.
                (Action::SkipUnless(_), _) => continue,
                (Action::Input(Input::Time), _) => TIME,
                (Action::Parameter, Some(Action::Constant(word))) => parameter_bit(word as usize),
                (Action::Parameter, _) => !TIME,
                _ => 0,
            };
            let out = instruction.out.register as usize;
            if writers[out].replace(instruction.action).is_some() {
                return None;
            }
            sources[out] = operands.iter().fold(own, |all, &operand| all | sources[operand]);
            instructions.push(instruction);
        }
        Some(Self { instructions, sources, result: plan.result, table: table.to_vec() })
    }

    /// The work for runs with these values, unless they share too little of it.
    pub fn of<'a>(&'a self, values: Vec<Values<'a>>) -> Option<Repeats<'a>> {
        let differing = values.windows(2).fold(0, |all, two| all | differences(two[0], two[1]));
        let differs = |it: &Instruction| self.sources[it.out.register as usize] & differing != 0;
        let repeated: Vec<_> = self.instructions.iter().copied().filter(differs).collect();
        let pays = repeated.len() * 2 <= self.instructions.len();
        pays.then_some(Repeats { series: self, values, repeated })
    }
}

pub(crate) struct Repeats<'a> {
    series: &'a Series,
    values: Vec<Values<'a>>,
    /// What runs for each but the first.
    repeated: Vec<Instruction>,
}

impl Repeats<'_> {
    /// For each texel of each run but the first.
    pub fn steps(&self) -> u64 {
        self.repeated.len() as u64
    }

    /// Does as [`Rows::run`](super::Rows::run) for each of `outs`, with its own values in `inputs`.
    pub fn run(
        &self,
        level: Level,
        inputs: &Inputs<'_>,
        area: Rect,
        outs: &mut [&mut [u32]],
        scratch: &mut Scratch,
    ) {
        scratch.make_room(self.series.sources.len());
        dispatch!(level, simd => self.cover(simd, inputs, area, outs, scratch));
    }

    fn cover<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs<'_>,
        area: Rect,
        outs: &mut [&mut [u32]],
        scratch: &mut Scratch,
    ) {
        let Series { instructions: all, result, table, .. } = self.series;
        let (width, height) = (area.size().x as usize, area.size().y as usize);
        for top in (0..height).step_by(SIDE) {
            for left in (0..width).step_by(SIDE) {
                let corner = area.min.wrapping_add(IVec2::new(left as i32, top as i32));
                let (rows, mut instructions) = ((height - top).min(SIDE), all);
                for (&Values { parameters, time }, out) in self.values.iter().zip(&mut *outs) {
                    let inputs = &Inputs { parameters, time, ..*inputs };
                    let mut tile = Tile { inputs, table, scratch, corner, rows };
                    tile.run(simd, instructions);
                    let result = result.source(&scratch.registers);
                    kernels::write_out(simd, result, rows, &mut out[top * width..], left, width);
                    instructions = &self.repeated;
                }
            }
        }
    }
}

fn differences(a: Values<'_>, b: Values<'_>) -> u64 {
    let words = a.parameters.iter().zip(b.parameters).enumerate().filter(|(_, (a, b))| a != b);
    words.fold(if a.time == b.time { 0 } else { TIME }, |all, (word, _)| all | parameter_bit(word))
}
