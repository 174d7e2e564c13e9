//! Cuts a plane's items into batches that fit the bins and the shaders' loops.

use std::ops::Range;

use super::FIRST_DEPTH;
use crate::draw::records::{LAYERED, STYLED};
use crate::gpu::{Job, effort};
use crate::scene::order::{Plane, Segment};

/// A plane's items, cut into batches.
#[derive(Default)]
pub(super) struct Batches {
    pub pieces: Vec<Segment>,
    /// Each batch's pieces, and the depth of its first item.
    pub batches: Vec<(Range<usize>, u32)>,
    /// Slots and turns in the last batch.
    slots: u32,
    turns: u32,
}

impl Batches {
    pub fn cut(&mut self, job: &Job<'_>, plane: &Plane, most_slots: u32) {
        self.pieces.clear();
        self.batches.clear();
        self.batches.push((0..0, FIRST_DEPTH));
        (self.slots, self.turns) = (0, 0);
        let (list, budget) = (&job.list, job.budget);
        let plain = 1 + effort::idle_turns(job.features);
        let turns = |pixel_turns: Option<u32>| plain + 17 * pixel_turns.unwrap_or(0);
        let special = |needs: u32| needs & (STYLED | LAYERED) != 0;
        for Segment { pool, items } in list.segments(plane) {
            let mut add =
                |items: Range<u32>, turns: u32| self.add(*pool, items, turns, (most_slots, budget));
            match pool {
                Some(pool) => {
                    let worst = special(list.pools[*pool as usize].needs)
                        .then(|| effort::tap_turns(true, 1));
                    add(items.clone(), turns(worst));
                }
                None if special(list.needs) => {
                    for item in items.clone() {
                        let pose = list.instances[item as usize].pose();
                        add(item..item + 1, turns(effort::pixel_turns(&pose, &list.tables(None))));
                    }
                }
                None => add(items.clone(), plain),
            }
        }
    }

    /// Adds items that may each take `turns`.
    #[inline]
    fn add(
        &mut self,
        pool: Option<u32>,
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
                Some(piece) if piece.pool == pool && piece.items.end == items.start => {
                    piece.items.end += count
                }
                _ => self.pieces.push(Segment { pool, items: items.start..items.start + count }),
            }
            self.batches[last].0.end = self.pieces.len();
            (self.slots, self.turns) = (self.slots + count, self.turns + count * turns);
            items.start += count;
        }
    }
}
