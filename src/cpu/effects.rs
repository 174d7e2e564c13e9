//! Shares runs of effects among threads: small ones whole, and large ones in bands.

use std::cell::RefCell;
use std::sync::Arc;

use fearless_simd::Level;
use rayon::prelude::*;

use super::threads;
use crate::Rect;
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::making::EffectRun;
use crate::effect::rows::Scratch;

/// Fewer steps than this are done sooner than another thread wakes.
const LITTLE_WORK: u64 = 400_000;
/// About how many texels one task makes.
const BAND: usize = 1 << 14;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Runs the effects of those blocks that have no texels yet. What they read must have its texels.
pub(super) fn fill_all(level: Level, blocks: &[Arc<Block>]) {
    let unfilled = blocks.iter().filter(|block| !block.is_filled());
    let work: u64 = unfilled.filter_map(|block| block.effect()).map(EffectRun::work).sum();
    share(work, |shared| match shared {
        true => blocks.par_iter().for_each(|block| fill_with(level, block, true)),
        false => blocks.iter().for_each(|block| fill_with(level, block, false)),
    });
}

/// Like [`fill_all`], for one block.
pub(super) fn fill(level: Level, block: &Block) {
    share(block.effect().map_or(0, EffectRun::work), |shared| fill_with(level, block, shared));
}

/// Tells `fill` whether it may use parallel iterators.
fn share(work: u64, fill: impl FnOnce(bool) + Send) {
    if work < LITTLE_WORK { fill(false) } else { threads::share(|threads| fill(threads > 1)) }
}

fn fill_with(level: Level, block: &Block, shared: bool) {
    let Some(run) = block.effect().filter(|_| !block.is_filled()) else { return };
    let (mut words, width) = (padded(block.len()), run.area.size().x);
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
