//! Cuts a page's items into batches that fit the bins and the shaders' loops.

use std::ops::Range;

use super::FIRST_DEPTH;
use crate::draw::pass::Items;
use crate::gpu::{Job, Target, effort};

/// Some items of one draw.
pub(super) struct Piece {
    /// An index into the job's draws.
    pub draw: usize,
    /// Places in the page's drawing order.
    pub items: Range<u32>,
}

/// A page's items, cut into batches.
#[derive(Default)]
pub(super) struct Batches {
    pub pieces: Vec<Piece>,
    /// Each batch's pieces, and the depth of its first item.
    pub batches: Vec<(Range<usize>, u32)>,
    /// Slots and turns in the last batch.
    slots: u32,
    turns: u32,
}

impl Batches {
    pub fn cut(&mut self, job: &Job<'_>, target: &Target<'_>, most_slots: u32) {
        self.pieces.clear();
        self.batches.clear();
        self.batches.push((0..0, FIRST_DEPTH));
        (self.slots, self.turns) = (0, 0);
        let (page, plain) = (&target.page, 1 + effort::idle_turns(job.features));
        let turns = |pixel_turns: Option<u32>| plain + 17 * pixel_turns.unwrap_or(0);
        for draw in target.draws.clone() {
            let mut place = job.draws[draw].places.start;
            let mut add = |count: u32, turns: u32| {
                self.add(draw, place..place + count, turns, (most_slots, job.budget));
                place += count;
            };
            for run in &page.runs[job.draws[draw].runs.clone()] {
                let (setting, count) = (page.setting(run), run.items.len() as u32);
                let source = page.pass.source(setting.source);
                match source.items {
                    _ if page.pass.needs_of_source(setting.source) & effort::LOOPED == 0 => {
                        add(count, plain)
                    }
                    Items::Shots(_) => add(count, turns(Some(effort::tap_turns(true, 1)))),
                    Items::Sprites(sprites) => {
                        for item in run.items.clone() {
                            let pose = sprites.instances[item as usize].pose_of(setting.camera);
                            add(1, turns(effort::pixel_turns(&pose, &source.tables)));
                        }
                    }
                }
            }
        }
    }

    /// Adds items that may each take `turns`.
    #[inline]
    fn add(
        &mut self,
        draw: usize,
        mut items: Range<u32>,
        turns: u32,
        (most_slots, budget): (u32, u32),
    ) {
        while !items.is_empty() {
            let last = self.batches.len() - 1;
            let room = (most_slots - self.slots).min(budget.saturating_sub(self.turns) / turns);
            if room == 0 && self.slots != 0 {
                let next = self.pieces.len();
                self.batches.push((next..next, self.batches[last].1 + self.slots));
                (self.slots, self.turns) = (0, 0);
                continue;
            }
            let count = room.clamp(1, items.len() as u32);
            match self.pieces[self.batches[last].0.start..].last_mut() {
                Some(piece) if piece.draw == draw && piece.items.end == items.start => {
                    piece.items.end += count
                }
                _ => self.pieces.push(Piece { draw, items: items.start..items.start + count }),
            }
            self.batches[last].0.end = self.pieces.len();
            (self.slots, self.turns) = (self.slots + count, self.turns + count * turns);
            items.start += count;
        }
    }
}
