//! Lays runs of effects out as the rows that `shaders/effects.wgsl` reads.
//!
//! No pass may write the table of texels while it reads it. So a *round* draws runs side by side on
//! a scratch texture, and then moves their texels to the table: by one more draw for all the small
//! runs, and by copies for the large ones.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, UVec2};

use crate::Rect;
use crate::draw::making::EffectRun;
use crate::draw::records::{Row, pair, signed_pair};
use crate::effect::Code;
use crate::gpu::table::LINE;

/// The most lines of the scratch texture: 8 MiB.
const SCRATCH_LINES: u32 = 1024;
/// A run of more texels than this is worth copies of its own.
pub(super) const LARGE: u32 = 1 << 16;
/// A small run that is taller than this is folded into a wider quad.
const TALLEST: u32 = 256;
/// Rasterisers shade blocks of up to this many pixels each way, and quads start on one.
const BLOCK: u32 = 4;

/// Runs of one effect, none of which reads another.
pub(super) struct Group {
    pub code: Arc<Code>,
    /// The row of its constant arrays.
    pub table: u32,
    runs: Range<usize>,
    pub rounds: Range<usize>,
}

#[derive(Clone, Copy)]
struct Run {
    /// Where its texels go.
    address: u32,
    area: Rect,
    /// The row of its source. The extras come before that, and the parameters after.
    row: u32,
}

pub(super) struct Round {
    /// Rows, two for each quad.
    pub quads: Range<u32>,
    /// The quads that go to each page of the table.
    pub keeps: Vec<(u32, Range<u32>)>,
    /// Corners on the scratch texture, and where each goes.
    pub copies: Vec<(UVec2, Span)>,
}

/// A rectangle on one page of the table, whose texels are consecutive.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub page: u32,
    pub corner: UVec2,
    pub size: UVec2,
    /// The texels of the run that come before it.
    skipped: u32,
}

#[derive(Default)]
pub(super) struct Plan {
    pub rows: Vec<Row>,
    pub groups: Vec<Group>,
    pub rounds: Vec<Round>,
    /// The lines of the scratch texture that the rounds need.
    pub lines: u32,
    runs: Vec<Run>,
    /// Of the round that is being laid out: its first row, what it moves, and where the next quad goes.
    first_quad: u32,
    keeps: Vec<(u32, [Row; 2])>,
    copies: Vec<(UVec2, Span)>,
    cursor: UVec2,
    bottom: u32,
}

/// A quad of `size` at `corner`. Its first pixel is the texel `skipped`, of rows that are `width`
/// long and start at `origin`.
pub(super) fn quad(
    (corner, size): (UVec2, UVec2),
    skipped: u32,
    (origin, width): (IVec2, u32),
    run: u32,
) -> [Row; 2] {
    let at_zero = skipped.wrapping_sub(corner.y * size.x + corner.x);
    [
        [at_zero, pair(size.with_y(width)), u32::MAX / width, signed_pair(origin)],
        [pair(corner), pair(size), run, 0],
    ]
}

/// Cuts `len` texels at `address` into the end of a line, whole lines, and the start of a line.
fn spans(address: u32, len: u32, page_height: u32) -> impl Iterator<Item = Span> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (line, left) = ((address + done) / LINE, len - done);
        let corner = UVec2::new((address + done) % LINE, line % page_height);
        let width = left.min(LINE - corner.x);
        let whole_lines = (left / LINE).min(page_height - corner.y).min(SCRATCH_LINES);
        let size = UVec2::new(width, if width == LINE { whole_lines } else { 1 });
        let span = Span { page: line / page_height, corner, size, skipped: done };
        done += size.element_product();
        (left != 0).then_some(span)
    })
}

impl Plan {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.groups.clear();
        self.rounds.clear();
        self.runs.clear();
        self.lines = 0;
    }

    /// Starts a group, and gives its index.
    pub fn begin_group(&mut self, code: &Arc<Code>) -> usize {
        let (table, runs) = (self.next_row(), self.runs.len()..self.runs.len());
        self.add_words(&code.compiled.fast.table);
        self.groups.push(Group { code: code.clone(), table, runs, rounds: 0..0 });
        self.groups.len() - 1
    }

    /// Adds a run to the latest group. `frames` are the addresses of its frames' blocks.
    pub fn add(&mut self, run: &EffectRun, frames: &[u32], address: u32) {
        for (entry, block) in run.frames.iter().zip(frames).rev() {
            let (frame, count) = (&entry.frame, frames.len() as u32);
            let (visible, pitch) = (frame.visible(), pair(UVec2::new(frame.pitch(), count)));
            self.rows.extend([
                [block + frame.address, pitch, signed_pair(visible.min), pair(visible.size())],
                [frame.full_size, run.time, run.enlargement, 0],
            ]);
        }
        self.runs.push(Run { address, area: run.area, row: self.next_row() - 2 });
        self.add_words(&run.parameters);
        self.groups.iter_mut().rev().take(1).for_each(|group| group.runs.end += 1);
    }

    fn add_words(&mut self, words: &[u32]) {
        let row = |four: &[u32]| std::array::from_fn(|place| four.get(place).copied().unwrap_or(0));
        self.rows.extend(words.chunks(4).map(row));
    }

    fn next_row(&self) -> u32 {
        self.rows.len() as u32
    }

    /// Cuts the groups into rounds, once the height of the table's pages is known. Runs of more
    /// than `large` texels are copied.
    pub fn lay_out(&mut self, page_height: u32, large: u32) {
        self.first_quad = self.next_row();
        for group in 0..self.groups.len() {
            let first = self.rounds.len();
            for run in self.groups[group].runs.clone() {
                self.lay_out_run(self.runs[run], page_height, large);
            }
            self.end_round();
            self.groups[group].rounds = first..self.rounds.len();
        }
    }

    fn lay_out_run(&mut self, Run { address, area, row }: Run, page_height: u32, large: u32) {
        let (len, texels) = (area.area() as u32, (area.min, area.size().x));
        let spans = spans(address, len, page_height);
        if len > large {
            for span in spans {
                let spot = self.place(span.size);
                self.rows.extend(quad((spot, span.size), span.skipped, texels, row));
                self.copies.push((spot, span));
            }
            return;
        }
        let width = area.size().x.clamp(len.div_ceil(TALLEST), LINE);
        let size = UVec2::new(width, len.div_ceil(width));
        let spot = self.place(size);
        self.rows.extend(quad((spot, size), 0, texels, row));
        self.keeps.extend(spans.map(|Span { page, corner, size, skipped }| {
            (page, quad((corner, size), skipped, (spot.as_ivec2(), width), row))
        }));
    }

    /// Finds room on the scratch texture, shelf by shelf. When it is full, another round starts.
    fn place(&mut self, size: UVec2) -> UVec2 {
        if self.cursor.x + size.x > LINE {
            self.cursor = UVec2::new(0, self.bottom.next_multiple_of(BLOCK));
        }
        if self.cursor.y + size.y > SCRATCH_LINES {
            self.end_round();
        }
        let spot = self.cursor;
        self.cursor.x += size.x.next_multiple_of(BLOCK);
        self.bottom = self.bottom.max(spot.y + size.y);
        spot
    }

    fn end_round(&mut self) {
        let (quads, mut keeps) = (self.first_quad..self.next_row(), Vec::new());
        self.keeps.sort_by_key(|&(page, _)| page);
        for same in self.keeps.chunk_by(|a, b| a.0 == b.0) {
            let first = self.rows.len() as u32;
            self.rows.extend(same.iter().flat_map(|&(_, rows)| rows));
            keeps.push((same[0].0, first..self.rows.len() as u32));
        }
        self.keeps.clear();
        self.rounds.push(Round { quads, keeps, copies: std::mem::take(&mut self.copies) });
        self.lines = self.lines.max(self.bottom);
        (self.first_quad, self.cursor, self.bottom) = (self.next_row(), UVec2::ZERO, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_hold_each_texel_once_and_stay_on_their_pages() {
        let mut rng = fastrand::Rng::with_seed(14);
        for _ in 0..2000 {
            let [address, len] = [(); 2].map(|()| rng.u32(1..1 << 24) >> rng.u32(..24) | 1);
            let (height, mut next) = ([64, 256, LINE][rng.usize(..3)], address);
            for Span { page, corner, size, skipped } in spans(address, len, height) {
                assert_eq!((page * height + corner.y) * LINE + corner.x, next);
                assert_eq!(address + skipped, next);
                assert!(corner.x + size.x <= LINE && corner.y + size.y <= height);
                assert!(size.y == 1 || size.x == LINE && size.y <= SCRATCH_LINES);
                next += size.element_product();
            }
            assert_eq!(next, address + len);
        }
    }
}
