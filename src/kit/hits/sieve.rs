//! A coarse map of where targets are. Most shots are near none, and it spares them the tree.

use glam::DVec2;

use super::geometry::{Line, Rounded};

/// Cells along each side: a row is one word.
const SIDE: usize = u128::BITS as usize;

#[derive(Default)]
pub(super) struct Sieve {
    corner: DVec2,
    /// Cells in a pixel.
    scale: DVec2,
    rows: Vec<u128>,
}

impl Sieve {
    /// Maps `parts`, all of which lie in `whole`.
    pub fn fill(&mut self, whole: Rounded, parts: impl Iterator<Item = Rounded>) {
        let [min, max] = whole.corners();
        (self.corner, self.scale) = (min, SIDE as f64 / (max - min).max(DVec2::ONE));
        self.rows.clear();
        self.rows.resize(SIDE, 0);
        parts.for_each(|part| self.mark(part));
    }

    /// Adds to a map that has been filled. The part may lie anywhere.
    pub fn mark(&mut self, part: Rounded) {
        let (rows, columns) = self.cells(part.corners());
        self.rows[rows].iter_mut().for_each(|row| *row |= columns);
    }

    /// False only if the line touches nothing.
    #[inline(always)]
    pub fn may_touch(&self, line: &Line) -> bool {
        let (rows, columns) = self.cells(line.corners());
        self.rows.get(rows).is_some_and(|rows| rows.iter().any(|row| row & columns != 0))
    }

    /// The rows and the columns that a box lies in. Those at the edges go on for ever.
    #[inline(always)]
    fn cells(&self, [min, max]: [DVec2; 2]) -> (std::ops::Range<usize>, u128) {
        let cell = |at: f64| (at as i32).clamp(0, SIDE as i32 - 1) as usize;
        let (min, max) = ((min - self.corner) * self.scale, (max - self.corner) * self.scale);
        let columns = u128::MAX << cell(min.x) & u128::MAX >> (SIDE - 1 - cell(max.x));
        (cell(min.y)..cell(max.y) + 1, columns)
    }
}
