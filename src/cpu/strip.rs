//! A band's pixels, and which of them no opaque texel has covered yet.
//!
//! A chunk is eight pixels of a row, numbered `column * COLUMN + row`. Sprites are walked down the
//! columns, so that is how the chunks lie in memory. A place is a chunk's number, with a bit for
//! each of its pixels in the byte below it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x32;
use glam::UVec2;

/// The most rows in a band: one for each bit of a word.
pub(super) const ROWS: usize = 64;
/// Chunks from one column to the next. With a power of two, a row's would all compete for one set
/// of the cache.
pub(super) const COLUMN: usize = ROWS + 2;
/// Closed columns past the right edge, into which a window may look.
const SPARE: usize = super::windows::COLUMNS;

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Chunk(pub [u32; 8]);

#[derive(Default)]
pub(super) struct Strip {
    pub chunks: Vec<Chunk>,
    /// For each chunk, a bit for each open pixel.
    pub open: Vec<u8>,
    /// For each column, a bit for each row that has an open pixel. A row that has just been closed
    /// keeps its bit until [`note_closed`](Self::note_closed).
    pub open_rows: Vec<u64>,
}

/// The bits from `start` up to `end`, which is above it and at most 64.
#[inline(always)]
pub(super) fn bits(start: u32, end: u32) -> u64 {
    u64::MAX >> (64 - (end - start)) << start
}

/// The column and the row of a place.
#[inline(always)]
pub(super) fn chunk_of(place: u32) -> (usize, usize) {
    ((place >> 8) as usize / COLUMN, (place >> 8) as usize % COLUMN)
}

/// The columns of some places, which are in order.
#[inline(always)]
pub(super) fn columns_of(places: &[u32]) -> Range<usize> {
    let ends = places.first().zip(places.last());
    ends.map_or(0..0, |(&first, &last)| chunk_of(first).0..chunk_of(last).0 + 1)
}

impl Strip {
    /// Opens a band of `size` pixels.
    #[inline(always)]
    pub fn reset(&mut self, size: UVec2, background: u32) {
        let count = size.x.div_ceil(8) as usize;
        self.chunks.clear();
        self.chunks.resize(count * COLUMN, Chunk([background; 8]));
        self.open.clear();
        self.open.resize((count + SPARE) * COLUMN, 0);
        for (column, open) in self.open.as_chunks_mut::<COLUMN>().0[..count].iter_mut().enumerate()
        {
            let past_the_edge = (8 * column as u32 + 8).saturating_sub(size.x);
            open[..size.y as usize].fill(0xff >> past_the_edge);
        }
        self.open_rows.clear();
        self.open_rows.resize(count, bits(0, size.y));
        self.open_rows.resize(count + SPARE, 0);
    }

    /// Reads the band from rows that are `stride` words apart.
    #[inline(always)]
    pub fn copy_from(&mut self, pixels: &[u32], stride: usize) {
        let columns = self.chunks.as_chunks_mut::<COLUMN>().0;
        for (row, pixels) in pixels.chunks(stride).enumerate() {
            for (chunk, column) in pixels.as_chunks().0.iter().zip(&mut *columns) {
                column[row % ROWS].0 = *chunk;
            }
        }
    }

    /// Writes the band into rows that are `stride` words apart.
    #[inline(always)]
    pub fn copy_to(&self, pixels: &mut [u32], stride: usize) {
        let columns = self.chunks.as_chunks::<COLUMN>().0;
        for (row, pixels) in pixels.chunks_mut(stride).enumerate() {
            for (chunk, column) in pixels.as_chunks_mut().0.iter_mut().zip(columns) {
                *chunk = column[row % ROWS].0;
            }
        }
    }

    /// The open pixels of each of a column's rows.
    #[inline(always)]
    pub fn column(&self, column: usize) -> &[u8; COLUMN] {
        &self.open.as_chunks().0[column]
    }

    pub fn is_full(&self) -> bool {
        self.open_rows.iter().all(|&rows| rows == 0)
    }

    /// Whether any of these rows may be open between these pixel columns.
    #[inline(always)]
    pub fn any_open(&self, columns: UVec2, rows: u64) -> bool {
        let columns = &self.open_rows[columns.x as usize / 8..columns.y.div_ceil(8) as usize];
        let open = match *columns {
            // Most sprites are this narrow, and a loop's end would be hard to predict.
            [first, .., last] if columns.len() <= 4 => {
                first | columns[1] | columns[columns.len() - 2] | last
            }
            _ => columns.iter().fold(0, |any, open| any | open),
        };
        open & rows != 0
    }

    /// Brings `open_rows` up to date after pixels of these columns were closed.
    #[inline(always)]
    pub fn note_closed<S: Simd>(&mut self, simd: S, columns: Range<usize>) {
        for column in columns {
            let open = self.column(column);
            let closed =
                |row: usize| u8x32::from_slice(simd, &open[row..row + 32]).simd_eq(0).to_bitmask();
            self.open_rows[column] = !(closed(0) | closed(32) << 32);
        }
    }

    /// Opens again the pixels of these places.
    #[inline(always)]
    pub fn reopen(&mut self, places: impl Iterator<Item = u32>) {
        for place in places {
            let (column, row) = chunk_of(place);
            self.open[(place >> 8) as usize] |= place as u8;
            self.open_rows[column] |= 1 << row;
        }
    }
}
