//! A band's pixels, and which of them no opaque texel has covered yet.
//!
//! A chunk is eight pixels of a row, numbered `column * ROWS + row`. Sprites are walked down the
//! columns, so that is how the chunks lie in memory.

use glam::UVec2;

/// The most rows in a band: one for each bit of a word.
pub(super) const ROWS: usize = 64;

#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Column {
    pub pixels: [[u32; 8]; ROWS],
    /// For each chunk, a bit for each open pixel.
    pub open: [u8; ROWS],
}

#[derive(Default)]
pub(super) struct Strip {
    pub columns: Vec<Column>,
    /// For each column, a bit for each row that has an open pixel.
    pub open_rows: Vec<u64>,
}

/// The bits from `start` up to `end`, which is above it and at most 64.
#[inline(always)]
pub(super) fn bits(start: u32, end: u32) -> u64 {
    u64::MAX >> (64 - (end - start)) << start
}

/// The column and the row of a place: a chunk's number, with a bit for each of its pixels below it.
#[inline(always)]
pub(super) fn chunk_of(place: u32) -> (usize, usize) {
    ((place >> 8) as usize / ROWS, (place >> 8) as usize % ROWS)
}

impl Strip {
    /// Opens a band of `size` pixels.
    #[inline(always)]
    pub fn reset(&mut self, size: UVec2, background: u32) {
        let count = size.x.div_ceil(8) as usize;
        self.columns.clear();
        self.columns.resize(count, Column { pixels: [[background; 8]; ROWS], open: [0xff; ROWS] });
        self.columns[count - 1].open.fill(0xff >> (count as u32 * 8 - size.x));
        self.open_rows.clear();
        self.open_rows.resize(count, bits(0, size.y));
    }

    /// Reads the band from rows that are `stride` words apart.
    #[inline(always)]
    pub fn copy_from(&mut self, pixels: &[u32], stride: usize) {
        for (row, pixels) in pixels.chunks(stride).enumerate() {
            for (chunk, column) in pixels.as_chunks().0.iter().zip(&mut self.columns) {
                column.pixels[row % ROWS] = *chunk;
            }
        }
    }

    /// Writes the band into rows that are `stride` words apart.
    #[inline(always)]
    pub fn copy_to(&self, pixels: &mut [u32], stride: usize) {
        for (row, pixels) in pixels.chunks_mut(stride).enumerate() {
            for (chunk, column) in pixels.as_chunks_mut().0.iter_mut().zip(&self.columns) {
                *chunk = column.pixels[row % ROWS];
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.open_rows.iter().all(|&rows| rows == 0)
    }

    /// Whether any of these rows may be open between these pixel columns.
    #[inline(always)]
    pub fn any_open(&self, columns: UVec2, rows: u64) -> bool {
        let columns = &self.open_rows[columns.x as usize / 8..columns.y.div_ceil(8) as usize];
        columns.iter().fold(0, |any, open| any | open) & rows != 0
    }

    /// Opens again the pixels of these places.
    #[inline(always)]
    pub fn reopen(&mut self, places: impl Iterator<Item = u32>) {
        for place in places {
            let (column, row) = chunk_of(place);
            self.columns[column].open[row] |= place as u8;
            self.open_rows[column] |= 1 << row;
        }
    }
}
