//! Which of a pool's slots a GPU holds, and which it must be sent.
//!
//! A slot is first sent when a frame draws it, so long stretches of dead shots never are. From then
//! on it is sent whenever it changes.

use std::ops::Range;

use crate::draw::records::Row;
use crate::draw::slots::{CHUNK, PoolView};

#[derive(Default)]
pub(super) struct HeldShots {
    /// The stamps of the pool, its sections and its chunks, when it was last compared.
    stamp: u64,
    sections: Vec<u64>,
    chunks: Vec<u64>,
    /// The rows that a shot takes.
    stride: usize,
    /// The slots that have been sent, as rising ranges with gaps between them, and a copy of their rows.
    sent: Vec<Range<u32>>,
    rows: Vec<Row>,
}

impl HeldShots {
    /// Calls `send` with the index of a row and the rows from there, for all that a frame needs in
    /// order to draw the slots `drawn`. Those are in any order, and may overlap.
    pub fn update(
        &mut self,
        view: &PoolView,
        drawn: impl Iterator<Item = Range<u32>>,
        mut send: impl FnMut(u32, &[Row]),
    ) {
        if self.stride != view.rows_per_shot() {
            *self = Self { stride: view.rows_per_shot(), ..Self::default() };
        }
        let stride = self.stride;
        let mut send = |rows: &[Row], Range { start, end }: Range<u32>| {
            if start != end {
                send(start * stride as u32, &rows[start as usize * stride..end as usize * stride]);
            }
        };
        if std::mem::replace(&mut self.stamp, view.stamp) != view.stamp {
            self.send_changes(view, &mut send);
        }

        let mut missing: Vec<_> = drawn.flat_map(|slots| gaps(&self.sent, slots)).collect();
        join(&mut missing);
        let Some(last) = missing.last() else { return };
        self.rows.resize(self.rows.len().max(last.end as usize * stride), Row::default());
        for slots in &missing {
            slots.clone().for_each(|slot| _ = copy_shot(view, slot, stride, &mut self.rows));
            send(&self.rows, slots.clone());
        }
        self.sent.append(&mut missing);
        join(&mut self.sent);
    }

    /// Sends again those of the sent slots that have changed.
    fn send_changes(&mut self, view: &PoolView, mut send: impl FnMut(&[Row], Range<u32>)) {
        self.chunks.resize(self.chunks.len().max(view.chunks().len()), 0);
        let mut changed = 0..0;
        for index in view.chunks_changed_from(&self.sections) {
            let stamp = view.chunks()[index].stamp;
            if std::mem::replace(&mut self.chunks[index], stamp) == stamp {
                continue;
            }
            for slot in overlaps(&self.sent, view.slots_of(index)).flatten() {
                if copy_shot(view, slot, self.stride, &mut self.rows) {
                    if slot != changed.end {
                        send(&self.rows, std::mem::replace(&mut changed, slot..slot));
                    }
                    changed.end = slot + 1;
                }
            }
        }
        send(&self.rows, changed);
        view.sections().clone_into(&mut self.sections);
    }
}

/// The rows that a pool takes.
pub(super) fn rows_of(view: &PoolView) -> usize {
    (view.len() as usize).next_multiple_of(CHUNK) * view.rows_per_shot()
}

/// Copies a slot's shot into `rows`, and says whether that changed them.
#[inline]
fn copy_shot(view: &PoolView, slot: u32, stride: usize, rows: &mut [Row]) -> bool {
    let flight: [Row; 4] = bytemuck::cast(view.flight(slot));
    let held = &mut rows[slot as usize * stride..][..stride];
    let differs = !held.iter().eq(&flight[..stride]);
    if differs {
        held.copy_from_slice(&flight[..stride]);
    }
    differs
}

/// The parts of `slots` that lie within some rising ranges.
fn overlaps(ranges: &[Range<u32>], slots: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    let Range { start, end } = slots;
    let ranges = ranges[ranges.partition_point(|range| range.end <= start)..].iter();
    let ranges = ranges.take_while(move |range| range.start < end);
    ranges.map(move |range| range.start.max(start)..range.end.min(end))
}

/// The parts of `slots` that lie outside them.
fn gaps(ranges: &[Range<u32>], slots: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    let Range { mut start, end } = slots;
    let overlaps = overlaps(ranges, slots).chain(std::iter::once(end..end));
    let gaps = overlaps.map(move |next| std::mem::replace(&mut start, next.end)..next.start);
    gaps.filter(|gap| !gap.is_empty())
}

/// Sorts ranges, and joins those that touch.
fn join(ranges: &mut Vec<Range<u32>>) {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
}
