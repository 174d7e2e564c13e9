//! A frame's writes to one table. They wait until the table has its size for the frame, so that it
//! grows once however much art arrives, and so that small ones can share a copy.

use std::ops::Range;

use super::belt::CHUNK;
use super::scatter::Scatter;
use super::staging::Upload;
use super::table::{LINE, Piece, ROWS, Table};

/// Bytes. A larger write has copies of its own.
pub(super) const SMALL: usize = 1 << 16;
/// Small writes that take no more copies than this are not worth a scatter's render pass.
const FEW_COPIES: usize = 2;

/// No two of them overlap, so their order does not matter.
#[derive(Default)]
pub(super) struct Writes {
    /// The small ones: the entries that they go to, and their bytes one after another.
    spans: Vec<Range<u32>>,
    bytes: Vec<u8>,
    staged: Vec<Piece>,
}

impl Writes {
    /// Adds whole entries, from the one at `start`.
    pub fn add(&mut self, upload: &mut Upload<'_>, table: &Table, start: u32, bytes: &[u8]) {
        if bytes.len() > SMALL {
            return table.stage(upload, start, bytes, &mut self.staged);
        }
        let end = start + (bytes.len() / table.entry_size()) as u32;
        match self.spans.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => self.spans.extend((start != end).then_some(start..end)),
        }
        self.bytes.extend_from_slice(bytes);
        // Only rows can be scattered, so nothing else gains by piling up.
        if self.bytes.len() > CHUNK && table.texture().format() != ROWS {
            self.stage_small(upload, table);
        }
    }

    fn stage_small(&mut self, upload: &mut Upload<'_>, table: &Table) {
        let mut rest = &self.bytes[..];
        for span in self.spans.drain(..) {
            let (bytes, later) = rest.split_at(span.len() * table.entry_size());
            table.stage(upload, span.start, bytes, &mut self.staged);
            rest = later;
        }
        self.bytes.clear();
    }

    /// Records them all. The table must have room for them.
    pub fn record(
        &mut self,
        upload: &mut Upload<'_>,
        table: &Table,
        scatter: Option<&mut Scatter>,
    ) {
        let lines = |span: &Range<u32>| (span.end.div_ceil(LINE) - span.start / LINE) as usize;
        if let Some(scatter) = scatter
            && self.spans.iter().map(lines).sum::<usize>() > FEW_COPIES
        {
            let rows = self.bytes.as_chunks().0.iter().map(|row: &[u8; 16]| bytemuck::cast(*row));
            scatter.write(upload, table, self.spans.drain(..).flatten().zip(rows));
        }
        self.stage_small(upload, table);
        self.staged.drain(..).for_each(|piece| table.receive(upload, piece));
        self.bytes.shrink_to(2 * CHUNK);
    }
}
