//! Shares runs of effects among threads: small ones in series, and large ones in bands.

use std::cell::RefCell;
use std::cmp::Reverse;

use fearless_simd::Level;
use rayon::prelude::*;

use super::threads;
use crate::Rect;
use crate::draw::block::{Block, PADDING};
use crate::draw::making::EffectRun;
use crate::effect::rows::{LastTile, Repeats, Scratch, Values};

/// Fewer steps than this are done sooner than another thread wakes.
const LITTLE_WORK: u64 = 400_000;
/// Steps that take as long as moving one run's records to another core's cache and back.
const MOVING: u64 = 4_000;
/// The most steps in a run that a band makes for itself. Larger ones could load the bands unevenly.
const BAND_WORK: u64 = 100_000;
/// About how many texels one task makes.
const BAND: usize = 1 << 14;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
    static LAST_TILE: RefCell<LastTile> = RefCell::default();
}

/// Runs the effects of those blocks that have no texels yet. What they read must have its texels.
pub(super) fn fill_all<'a>(level: Level, blocks: impl Iterator<Item = &'a Block>) {
    let runs = unfilled(blocks);
    let tasks: Vec<_> = tasks(&runs).collect();
    share(tasks.iter().map(Task::work_to_share).sum(), |shared| match shared {
        true => tasks.par_iter().for_each(|task| task.fill(level, true)),
        false => tasks.iter().for_each(|task| task.fill(level, false)),
    });
}

/// Whether a block is better left to the band that draws it. Its texels then stay in that core's
/// cache, and are not made if the band skips its sprite as hidden.
pub(super) fn suits_a_band(block: &Block) -> bool {
    block.effect().is_some_and(|run| run.work() <= BAND_WORK)
}

/// Like [`fill_all`], on this thread alone.
pub(super) fn fill_here<'a>(level: Level, blocks: impl Iterator<Item = &'a Block>) {
    tasks(&unfilled(blocks)).for_each(|task| task.fill(level, false));
}

/// A block that has no texels yet.
struct Unfilled<'a> {
    block: &'a Block,
    run: &'a EffectRun,
    /// Sorts alike runs together. A band meets the latest block first, so that is the order.
    key: ((u64, u64, u32), Reverse<u64>),
}

/// Each such block once, with alike runs together.
fn unfilled<'a>(blocks: impl Iterator<Item = &'a Block>) -> Vec<Unfilled<'a>> {
    let (mut runs, most) = (Vec::new(), blocks.size_hint().1.unwrap_or(0));
    for block in blocks.filter(|block| !block.is_filled()) {
        let Some(run) = block.effect() else { continue };
        let (source, address) = (run.frames[0].look().0, run.frames[0].frame.address);
        runs.reserve(most.saturating_sub(runs.len()));
        runs.push(Unfilled {
            block,
            run,
            key: ((run.code.id, source, address), Reverse(block.stamp)),
        });
    }
    runs.sort_unstable_by_key(|it| it.key);
    runs.dedup_by_key(|it| it.key);
    runs
}

fn tasks<'a>(runs: &'a [Unfilled<'a>]) -> impl Iterator<Item = Task<'a>> {
    let alike = runs.chunk_by(|a, b| a.run.is_like(b.run));
    alike.flat_map(|it| it.chunks(BAND.div_ceil(it[0].block.len().max(1)))).map(Task::new)
}

fn values_of<'a>(Unfilled { run, .. }: &Unfilled<'a>) -> Values<'a> {
    Values { parameters: &run.parameters, time: run.time }
}

/// Like [`fill_all`], for one block.
pub(super) fn fill(level: Level, block: &Block) {
    share(block.effect().map_or(0, EffectRun::work), |shared| fill_with(level, block, shared));
}

/// Tells `fill` whether it may use parallel iterators.
fn share(work: u64, fill: impl FnOnce(bool) + Send) {
    if work < LITTLE_WORK { fill(false) } else { threads::share(|threads| fill(threads > 1)) }
}

/// Some blocks whose runs are [alike](EffectRun::is_like).
struct Task<'a> {
    blocks: &'a [Unfilled<'a>],
    /// The work that the runs do not have in common, if that is little.
    repeats: Option<Repeats<'a>>,
}

impl<'a> Task<'a> {
    fn new(blocks: &'a [Unfilled<'a>]) -> Self {
        let series = blocks[0].run.code.rows.series.as_ref().filter(|_| blocks.len() > 1);
        Self { blocks, repeats: series.and_then(|series| series.of(blocks.iter().map(values_of))) }
    }

    /// The steps that this thread is spared if another takes the task.
    fn work_to_share(&self) -> u64 {
        let run = self.blocks[0].run;
        let each = self.repeats.as_ref().map_or(run.work(), |it| run.area.area() * it.steps());
        each.saturating_sub(MOVING) * self.blocks.len() as u64
    }

    fn fill(&self, level: Level, shared: bool) {
        let Some(repeats) = &self.repeats else {
            return self.blocks.iter().for_each(|it| fill_with(level, it.block, shared));
        };
        let (len, first) = (self.blocks[0].block.len(), self.blocks[0].run);
        let mut rooms: Vec<_> = self.blocks.iter().map(|it| it.block.room()).collect();
        let outs = rooms.iter_mut().map(|it| &mut it[PADDING..][..len]);
        let mut runs: Vec<_> = self.blocks.iter().map(values_of).zip(outs).collect();
        first.with_inputs(|inputs| {
            LAST_TILE.with_borrow_mut(|last| {
                repeats.run(level, (inputs, first.area), first.likeness(), &mut runs, last);
            });
        });
        self.blocks.iter().zip(rooms).for_each(|(it, words)| it.block.fill(words));
    }
}

fn fill_with(level: Level, block: &Block, shared: bool) {
    let Some(run) = block.effect().filter(|_| !block.is_filled()) else { return };
    let (mut words, width) = (block.room(), run.area.size().x);
    let texels = &mut words[PADDING..][..block.len()];
    run.with_inputs(|inputs| {
        let fill_rows = |first: usize, texels: &mut [u32]| {
            let (corner, height) = (run.area.min, texels.len() as u32 / width);
            let area = Rect::new(corner.x, corner.y + first as i32, width, height);
            SCRATCH.with_borrow_mut(|it| run.code.rows.run(level, inputs, area, texels, it));
        };
        if !shared || texels.len() <= BAND {
            return fill_rows(0, texels);
        }
        let rows = BAND.div_ceil(width as usize);
        let bands = texels.par_chunks_mut(rows * width as usize).enumerate();
        bands.for_each(|(band, texels)| fill_rows(band * rows, texels));
    });
    block.fill(words);
}
