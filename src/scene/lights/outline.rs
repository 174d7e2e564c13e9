//! Finds the sides between a caster's opaque cells and its others, a row of bits at a time.

use glam::IVec2;

use super::walls::{Edge, EdgeKind};

/// The most cells along the side of a [`Mask`].
pub(super) const MASK_SIDE: usize = 64;
/// In cells. See [`Side::notches`].
const WIDEST_PIT: i32 = 3;

/// A straight piece of an outline, which goes clockwise round the opaque pixels.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub from: IVec2,
    pub to: IVec2,
    /// At each end: if the outline turns outwards there, the pixels that it then runs for within the
    /// mask, or else 0. A *pit* is a short notch that ends in a wall which faces all of this side. That
    /// catches every ray which an endless notch would, and so is held as `u16::MAX`.
    pub notches: [u16; 2],
}

impl Side {
    pub fn edge(&self, position: IVec2) -> Edge {
        let [from, to] = [self.from, self.to].map(|end| (end + position).as_dvec2());
        Edge { from, to, kind: EdgeKind::Pixels }
    }
}

/// For each row of some cells, a bit for each that is opaque. The lowest is the leftmost.
pub(super) struct Mask {
    pub rows: [u64; MASK_SIDE],
    pub count: IVec2,
}

impl Mask {
    /// Its sides, joined where they run on. The `margin` of cells all round is only looked at, as it
    /// belongs to other masks. Its first cell is at `corner`, and each is `step` pixels wide.
    pub fn outline(&self, margin: i32, (corner, step): (IVec2, i32)) -> Vec<Side> {
        let (mut sides, transposed) = (Vec::with_capacity(64), self.transposed());
        for (mask, is_level) in [(self, true), (&transposed, false)] {
            mask.each_level_side(margin, |(row, [left, right]), is_top, notches| {
                let point = |along: i32| {
                    corner
                        + step
                            * if is_level { IVec2::new(along, row) } else { IVec2::new(row, along) }
                };
                let [first, last] = notches.map(|cells| (cells * step).min(u16::MAX.into()) as u16);
                sides.push(match is_top == is_level {
                    true => Side { from: point(left), to: point(right), notches: [first, last] },
                    false => Side { from: point(right), to: point(left), notches: [last, first] },
                });
            });
        }
        sides
    }

    /// Gives `visit` each level side's row and ends, whether it is a top, and its notches in cells.
    #[inline(always)]
    fn each_level_side(&self, margin: i32, mut visit: impl FnMut((i32, [i32; 2]), bool, [i32; 2])) {
        let inner = (u64::MAX << margin) & (u64::MAX >> (64 - self.count.x + margin));
        for row in margin..self.count.y - margin {
            for outward in [-1, 1] {
                let row_at = |cells: i32| self.rows.get((row + outward * cells) as usize);
                // The cells outwards for which column `beyond` is opaque and column `own` is not.
                let notch = |own: i32, beyond: i32| {
                    let turns = |bits: &u64| bits >> beyond & !(bits >> own) & 1 != 0;
                    (1..).take_while(|&cells| row_at(cells).is_some_and(turns)).count() as i32
                };
                let mut open = self.rows[row as usize] & !row_at(1).unwrap_or(&0) & inner;
                while open != 0 {
                    let left = open.trailing_zeros() as i32;
                    let right = left + (open >> left).trailing_ones() as i32;
                    open &= u64::MAX << right;
                    let columns = u64::MAX << left & !(u64::MAX << right);
                    let is_pit = |cells: i32| {
                        (1..=WIDEST_PIT).contains(&cells)
                            && row_at(cells + 1).is_some_and(|bits| bits & columns == columns)
                    };
                    let notches = [notch(left, left - 1), notch(right - 1, right)]
                        .map(|cells| if is_pit(cells) { u16::MAX.into() } else { cells });
                    visit((row + outward.max(0), [left, right]), outward < 0, notches);
                }
            }
        }
    }

    /// Swaps ever smaller squares across the diagonal.
    fn transposed(&self) -> Self {
        let mut rows = self.rows;
        for side in [32, 16, 8, 4, 2, 1] {
            let low = u64::MAX / ((1 << side) + 1);
            for square in rows.chunks_exact_mut(2 * side) {
                let (upper, lower) = square.split_at_mut(side);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    let swapped = (*upper >> side ^ *lower) & low;
                    (*upper, *lower) = (*upper ^ swapped << side, *lower ^ swapped);
                }
            }
        }
        Self { rows, count: IVec2::new(self.count.y, self.count.x) }
    }
}
