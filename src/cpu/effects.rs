//! Shares runs of effects among threads: small ones in series, and large ones in bands.

use std::cell::RefCell;

use fearless_simd::Level;
use rayon::prelude::*;

use super::threads;
use crate::Rect;
use crate::draw::block::{Block, PADDING};
use crate::draw::making::EffectRun;
use crate::effect::rows::{Repeats, Scratch, Values};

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

/// Each such block once, with alike runs together.
fn unfilled<'a>(blocks: impl Iterator<Item = &'a Block>) -> Vec<(&'a Block, &'a EffectRun)> {
    let mut runs = Vec::new();
    for block in blocks.filter(|block| !block.is_filled()) {
        runs.extend(block.effect().map(|run| (block, run)));
    }
    runs.sort_unstable_by_key(|(block, run)| (run.code.id, run.frames[0].look(), block.stamp));
    runs.dedup_by_key(|(block, _)| block.stamp);
    runs
}

fn tasks<'a>(runs: &'a [(&'a Block, &'a EffectRun)]) -> impl Iterator<Item = Task<'a>> {
    let alike = runs.chunk_by(|a, b| a.1.is_like(b.1));
    alike.flat_map(|it| it.chunks(BAND.div_ceil(it[0].0.len().max(1)))).map(Task::new)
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
    blocks: &'a [(&'a Block, &'a EffectRun)],
    /// The work that the runs do not have in common, if that is little.
    repeats: Option<Repeats<'a>>,
}

impl<'a> Task<'a> {
    fn new(blocks: &'a [(&'a Block, &'a EffectRun)]) -> Self {
        let values =
            blocks.iter().map(|(_, run)| Values { parameters: &run.parameters, time: run.time });
        let series = blocks[0].1.code.rows.series.as_ref().filter(|_| blocks.len() > 1);
        Self { blocks, repeats: series.and_then(|series| series.of(values.collect())) }
    }

    /// The steps that this thread is spared if another takes the task.
    fn work_to_share(&self) -> u64 {
        let run = self.blocks[0].1;
        let each = self.repeats.as_ref().map_or(run.work(), |it| run.area.area() * it.steps());
        each.saturating_sub(MOVING) * self.blocks.len() as u64
    }

    fn fill(&self, level: Level, shared: bool) {
        let Some(repeats) = &self.repeats else {
            return self.blocks.iter().for_each(|(block, _)| fill_with(level, block, shared));
        };
        let (len, first) = (self.blocks[0].0.len(), self.blocks[0].1);
        let mut rooms: Vec<_> = self.blocks.iter().map(|(block, _)| block.room()).collect();
        let mut outs: Vec<_> = rooms.iter_mut().map(|it| &mut it[PADDING..][..len]).collect();
        first.with_inputs(|inputs| {
            SCRATCH.with_borrow_mut(|it| repeats.run(level, inputs, first.area, &mut outs, it));
        });
        self.blocks.iter().zip(rooms).for_each(|((block, _), words)| block.fill(words));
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
