//! An endless grid of packed tiles that takes memory only where it has any.

use std::collections::BTreeMap;

use glam::IVec2;

use crate::Tile;

const SIDE: i32 = Cells::CHUNK;

type Chunk = [[u32; SIDE as usize]; SIDE as usize];

#[derive(Clone, Default)]
pub(super) struct Cells {
    /// By row and then column, so that the chunks across a view are one range.
    chunks: BTreeMap<(i32, i32), Box<Chunk>>,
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
        let (key, row, column) = locate(cell);
        Tile::from_word(self.chunks.get(&key)?[row][column])
    }

    /// Writes packed tiles from `start` rightwards.
    pub fn write(&mut self, mut start: IVec2, mut words: &[u32]) {
        while !words.is_empty() {
            let (key, row, column) = locate(start);
            let (piece, rest) = words.split_at(words.len().min(SIDE as usize - column));
            let blank = piece.iter().all(|&word| word == 0);
            let chunk = match blank {
                true => self.chunks.get_mut(&key),
                false => Some(self.chunks.entry(key).or_default()),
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

    /// Every tile, in no useful order.
    #[cfg(feature = "tiled")]
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        let words = self.chunks.values().flat_map(|chunk| chunk.as_flattened());
        words.filter_map(|&word| Tile::from_word(word))
    }

    /// The cells of the chunks that hold any tile.
    #[cfg(feature = "tiled")]
    pub fn bounds(&self) -> crate::Rect {
        use crate::Rect;

        let area = |&(y, x): &(i32, i32)| Rect::new(x * SIDE, y * SIDE, SIDE as u32, SIDE as u32);
        self.chunks.keys().map(area).fold(Rect::default(), Rect::union)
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
