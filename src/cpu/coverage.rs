//! Which pixels of a band no opaque texel has covered yet.
//!
//! A chunk is eight pixels of a row, numbered `column * ROWS + row`.

use glam::UVec2;

/// The most rows in a band: one for each bit of a word.
pub(super) const ROWS: usize = 64;

#[derive(Default)]
pub(super) struct Coverage {
    /// For each chunk, a bit for each open pixel.
    open: Vec<[u8; ROWS]>,
    /// For each column of chunks, a bit for each row that has an open pixel.
    open_rows: Vec<u64>,
    /// Each chunk with the pixels that were closed, in order. A pixel closes once, so it is bounded.
    log: Vec<u32>,
    logged: usize,
}

/// The bits from `start` up to `end`, which is above it and at most 64.
#[inline(always)]
pub(super) fn bits(start: u32, end: u32) -> u64 {
    u64::MAX >> (64 - (end - start)) << start
}

impl Coverage {
    /// Opens a band of `size` pixels. With `logged`, closing can be undone.
    pub fn reset(&mut self, size: UVec2, logged: bool) {
        let columns = size.x.div_ceil(8) as usize;
        self.open.clear();
        self.open.resize(columns, [0xff; ROWS]);
        self.open[columns - 1].fill(0xff >> (columns as u32 * 8 - size.x));
        self.open_rows.clear();
        self.open_rows.resize(columns, bits(0, size.y));
        self.log.resize(if logged { size.element_product() as usize + 1 } else { 0 }, 0);
        self.logged = 0;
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

    /// A column's open rows, and the open pixels of each row.
    #[inline(always)]
    pub fn column(&self, column: usize) -> (u64, &[u8; ROWS]) {
        (self.open_rows[column], &self.open[column])
    }

    /// Closes `pixels`, which are open.
    #[inline(always)]
    pub fn close(&mut self, chunk: u32, pixels: u8) {
        let (column, row) = (chunk as usize / ROWS, chunk as usize % ROWS);
        let open = &mut self.open[column][row];
        *open &= !pixels;
        self.open_rows[column] &= !(u64::from(*open == 0) << row);
        if let Some(entry) = self.log.get_mut(self.logged) {
            *entry = chunk << 8 | u32::from(pixels);
            self.logged += usize::from(pixels != 0);
        }
    }

    /// A moment to [`rewind`](Self::rewind) to.
    #[inline(always)]
    pub fn mark(&self) -> u32 {
        self.logged as u32
    }

    /// Opens again what has been closed since `mark`.
    #[inline(always)]
    pub fn rewind(&mut self, mark: u32) {
        for &entry in &self.log[mark as usize..self.logged] {
            let (column, row) = ((entry >> 8) as usize / ROWS, (entry >> 8) as usize % ROWS);
            self.open[column][row] |= entry as u8;
            self.open_rows[column] |= 1 << row;
        }
        self.logged = mark as usize;
    }
}
