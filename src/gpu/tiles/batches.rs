//! Cuts a page's items into batches that fit the bins and the shaders' loops.

use std::ops::Range;

use super::FIRST_DEPTH;
use crate::draw::pass::Items;
use crate::gpu::effort::{LOOPED, Loops};
use crate::gpu::{Job, Target};

/// Some items of one draw.
pub(super) struct Piece {
    /// An index into the job's draws.
    pub draw: usize,
    /// Places in the page's drawing order.
    pub items: Range<u32>,
}

/// Items that are binned and drawn together.
pub(super) struct Batch {
    pub pieces: Range<usize>,
    /// The depth of its first item.
    pub depth: u32,
    pub slots: u32,
    /// Those of its items' sources. See [`Pass::needs`](crate::draw::pass::Pass::needs).
    pub needs: u32,
    turns: u32,
}

/// A page's items, cut into batches. There is always one.
#[derive(Default)]
pub(super) struct Batches {
    pub pieces: Vec<Piece>,
    pub batches: Vec<Batch>,
    /// The most slots in any of them.
    pub fullest: u32,
}

/// What each of some items asks of a batch.
#[derive(Clone, Copy)]
struct Load {
    needs: u32,
    turns: u32,
}

impl Batches {
    pub fn cut(&mut self, job: &Job<'_>, target: &Target<'_>, most_slots: u32) {
        self.pieces.clear();
        self.batches.clear();
        self.start_batch(FIRST_DEPTH);
        let (page, effort) = (&target.page, job.effort);
        for draw in target.draws.clone() {
            let mut place = job.draws[draw].places.start;
            for run in &page.runs[job.draws[draw].runs.clone()] {
                let (setting, count) = (page.setting(run), run.items.len() as u32);
                let (source, needs) =
                    (page.pass.source(setting.source), page.pass.needs_of_source(setting.source));
                let mut add = |count: u32, loops: Option<Loops>| {
                    let load = Load { needs, turns: effort.tile_turns(job.features, loops) };
                    self.add(draw, place..place + count, load, (most_slots, effort.budget));
                    place += count;
                };
                match source.items {
                    _ if needs & LOOPED == 0 => add(count, None),
                    Items::Shots(_) => add(count, Some(Loops::ANY_SHOT)),
                    Items::Sprites(sprites) => {
                        for item in run.items.clone() {
                            let pose = sprites.instances[item as usize].pose_of(setting.camera);
                            add(1, Loops::of(&pose, &source.tables));
                        }
                    }
                }
            }
        }
        self.fullest = self.batches.iter().map(|batch| batch.slots).max().unwrap_or(0);
    }

    fn start_batch(&mut self, depth: u32) {
        let pieces = self.pieces.len()..self.pieces.len();
        self.batches.push(Batch { pieces, depth, slots: 0, needs: 0, turns: 0 });
    }

    #[inline]
    fn add(
        &mut self,
        draw: usize,
        mut items: Range<u32>,
        load: Load,
        (most_slots, budget): (u32, u32),
    ) {
        while let Some(batch) = self.batches.last_mut().filter(|_| !items.is_empty()) {
            let room =
                (most_slots - batch.slots).min(budget.saturating_sub(batch.turns) / load.turns);
            if room == 0 && batch.slots != 0 {
                let depth = batch.depth + batch.slots;
                self.start_batch(depth);
                continue;
            }
            let count = room.clamp(1, items.len() as u32);
            match self.pieces[batch.pieces.start..].last_mut() {
                Some(piece) if piece.draw == draw && piece.items.end == items.start => {
                    piece.items.end += count
                }
                _ => self.pieces.push(Piece { draw, items: items.start..items.start + count }),
            }
            batch.pieces.end = self.pieces.len();
            batch.slots += count;
            batch.turns += count * load.turns;
            batch.needs |= load.needs;
            items.start += count;
        }
    }
}
