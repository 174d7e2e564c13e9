//! Runs one effect many times on one small frame, as a crowd of dissolving sprites does.
//!
//! Every word keeps a register of its own. So after the first run of a tile, only the instructions
//! that depend on a parameter that differs, or on the time, need run again. The registers are
//! kept, so the next call may go on where one left off.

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
    pub fn of<'a>(&self, mut values: impl Iterator<Item = Values<'a>>) -> Option<Repeats<'_>> {
        let first = values.next()?;
        let differing = values.fold(0, |all, other| all | differences(first, other));
        let steps = self.sources.iter().filter(|&&sources| sources & differing != 0).count();
        (steps * 2 <= self.instructions.len()).then_some(Repeats { series: self, differing, steps })
    }
}

pub(crate) struct Repeats<'a> {
    series: &'a Series,
    /// The set of inputs in which the runs differ, and the instructions that depend on those.
    differing: u64,
    steps: usize,
}

/// Registers, and what the last tile that was made in them read.
#[derive(Default)]
pub(crate) struct LastTile {
    scratch: Scratch,
    likeness: Vec<u64>,
    /// It is `None` if the registers hold another likeness's words.
    corner: Option<IVec2>,
    parameters: Vec<u32>,
    time: u32,
    /// The instructions that depend on the inputs in `differing`.
    repeated: Vec<Instruction>,
    differing: u64,
}

impl Repeats<'_> {
    /// For each texel of each run but the first.
    pub fn steps(&self) -> u64 {
        self.steps as u64
    }

    /// Does as [`Rows::run`](super::Rows::run) for each of `runs`, with its own values in `inputs`.
    /// `likeness` must differ between calls whose program, area or other inputs do.
    pub fn run(
        &self,
        level: Level,
        (inputs, area): (&Inputs<'_>, Rect),
        likeness: impl Iterator<Item = u64> + Clone,
        runs: &mut [(Values<'_>, &mut [u32])],
        last: &mut LastTile,
    ) {
        let Series { instructions, sources, .. } = self.series;
        if !likeness.clone().eq(last.likeness.iter().copied()) {
            last.likeness.clear();
            last.likeness.extend(likeness);
            last.corner = None;
        }
        if last.corner.is_none() || last.differing != self.differing {
            let differs =
                |it: &&Instruction| sources[it.out.register as usize] & self.differing != 0;
            last.repeated.clear();
            last.repeated.extend(instructions.iter().filter(differs));
            last.differing = self.differing;
        }
        last.scratch.make_room(sources.len());
        dispatch!(level, simd => self.cover(simd, inputs, area, runs, last));
    }

    fn cover<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs<'_>,
        area: Rect,
        runs: &mut [(Values<'_>, &mut [u32])],
        last: &mut LastTile,
    ) {
        let Series { instructions: all, result, table, .. } = self.series;
        let (width, height) = (area.size().x as usize, area.size().y as usize);
        // The runs agree in all that is not repeated, and the registers end with the last one's words.
        let Some(&(latest, _)) = runs.last() else { return };
        let earlier = Values { parameters: &last.parameters, time: last.time };
        last.corner.take_if(|_| differences(earlier, latest) & !self.differing != 0);
        latest.parameters.clone_into(&mut last.parameters);
        last.time = latest.time;

        let LastTile { scratch, repeated, corner: held, .. } = last;
        for top in (0..height).step_by(SIDE) {
            for left in (0..width).step_by(SIDE) {
                let corner = area.min.wrapping_add(IVec2::new(left as i32, top as i32));
                let rows = (height - top).min(SIDE);
                for (Values { parameters, time }, out) in &mut *runs {
                    let inputs = &Inputs { parameters, time: *time, ..*inputs };
                    let instructions =
                        if held.replace(corner) == Some(corner) { &*repeated } else { all };
                    Tile { inputs, table, scratch, corner, rows }.run(simd, instructions);
                    let result = result.source(&scratch.registers);
                    kernels::write_out(simd, result, rows, &mut out[top * width..], left, width);
                }
            }
        }
    }
}

fn differences(a: Values<'_>, b: Values<'_>) -> u64 {
    let words = a.parameters.iter().zip(b.parameters).enumerate().filter(|(_, (a, b))| a != b);
    words.fold(if a.time == b.time { 0 } else { TIME }, |all, (word, _)| all | parameter_bit(word))
}
