//! An endless grid of packed tiles that takes memory only where it has any.

use std::collections::BTreeMap;

use glam::IVec2;

use crate::{Rect, Tile};

const SIDE: i32 = Cells::CHUNK;

type Chunk = [[u32; SIDE as usize]; SIDE as usize];

#[derive(Clone, Default)]
pub(super) struct Cells {
    /// By row and then column, so that the chunks across a view are one range.
    chunks: BTreeMap<(i32, i32), Box<Chunk>>,
    bounds: Rect,
}

/// A cell's chunk, and its row and column there.
fn locate(cell: IVec2) -> ((i32, i32), usize, usize) {
    let (chunk, within) =
        (cell.div_euclid(IVec2::splat(SIDE)), cell.rem_euclid(IVec2::splat(SIDE)));
    ((chunk.y, chunk.x), within.y as usize, within.x as usize)
}

impl Cells {
    /// Cells along each side of a chunk.
    pub const CHUNK: i32 = 16;

    pub fn get(&self, cell: IVec2) -> Option<Tile> {
        Tile::from_word(self.word(cell))
    }

    /// Zero for an empty cell.
    pub fn word(&self, cell: IVec2) -> u32 {
        let (key, row, column) = locate(cell);
        self.chunks.get(&key).map_or(0, |chunk| chunk[row][column])
    }

    /// Writes packed tiles from `start` rightwards.
    pub fn write(&mut self, mut start: IVec2, mut words: &[u32]) {
        while !words.is_empty() {
            let (key, row, column) = locate(start);
            let (piece, rest) = words.split_at(words.len().min(SIDE as usize - column));
            let blank = piece.iter().all(|&word| word == 0);
            let chunk = match blank {
                true => self.chunks.get_mut(&key),
                false => {
                    let area = Rect::new(key.1 * SIDE, key.0 * SIDE, SIDE as u32, SIDE as u32);
                    self.bounds = self.bounds.union(area);
                    Some(self.chunks.entry(key).or_default())
                }
            };
            if let Some(chunk) = chunk {
                chunk[row][column..][..piece.len()].copy_from_slice(piece);
                if blank && chunk.as_flattened().iter().all(|&word| word == 0) {
                    self.chunks.remove(&key);
                }
            }
            (start.x, words) = (start.x + piece.len() as i32, rest);
        }
    }

    /// The tiles of row `y` from `left` up to `right`, which must lie beyond it.
    #[inline]
    pub fn row(
        &self,
        y: i32,
        left: i32,
        right: i32,
    ) -> impl DoubleEndedIterator<Item = (IVec2, Tile)> {
        let ((first, row, _), (last, ..)) =
            (locate(IVec2::new(left, y)), locate(IVec2::new(right - 1, y)));
        self.chunks.range(first..=last).flat_map(move |(&(_, column), chunk)| {
            let start = column * SIDE;
            (left.max(start)..right.min(start + SIDE)).filter_map(move |x| {
                Some((IVec2::new(x, y), Tile::from_word(chunk[row][(x - start) as usize])?))
            })
        })
    }

    /// The tiles of `count` cells from `start`, each one to the right of the last and one above it.
    pub fn diagonal(
        &self,
        mut start: IVec2,
        mut count: i32,
    ) -> impl Iterator<Item = (IVec2, Tile)> {
        const STEP: IVec2 = IVec2::new(1, -1);
        let pieces = std::iter::from_fn(move || {
            let (first, (key, row, column)) = (start, locate(start));
            let length = count.min(SIDE - column as i32).min(row as i32 + 1);
            (start, count) = (start + STEP * length, count - length);
            (length > 0)
                .then(|| self.chunks.get(&key).map(|chunk| (chunk, first, row, column, length)))
        });
        pieces.flatten().flat_map(|(chunk, first, row, column, length)| {
            (0..length).filter_map(move |step| {
                let word = chunk[row - step as usize][column + step as usize];
                Some((first + STEP * step, Tile::from_word(word)?))
            })
        })
    }

    /// Every cell that is not empty, with its word.
    pub fn words(&self) -> impl Iterator<Item = (IVec2, u32)> {
        let cells = self.chunks.iter().flat_map(|(&(row, column), chunk)| {
            let area = Rect::new(column * SIDE, row * SIDE, SIDE as u32, SIDE as u32);
            area.pixels().zip(chunk.as_flattened().iter().copied())
        });
        cells.filter(|&(_, word)| word != 0)
    }

    /// Every tile, in no useful order.
    #[cfg(any(feature = "ldtk", feature = "tiled"))]
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        let words = self.chunks.values().flat_map(|chunk| chunk.as_flattened());
        words.filter_map(|&word| Tile::from_word(word))
    }

    /// The cells of the chunks that have ever held a tile.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_chunks_with_tiles_take_memory() {
        let mut cells = Cells::default();
        cells.write(IVec2::new(-500_000, 9), &[0; 1000]);
        for far in [-500_000, 500_000] {
            cells.write(IVec2::splat(far), &[7]);
        }
        assert_eq!(cells.chunks.len(), 2);
        cells.write(IVec2::splat(500_000), &[0]);
        assert_eq!(cells.chunks.len(), 1);
        assert_eq!(cells.get(IVec2::splat(-500_000)), Some(Tile::new(6)));
    }
}
