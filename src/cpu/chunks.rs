//! Finds a sprite's open chunks and their texels.
//!
//! Chunks are queued without a branch and worked off afterwards. Which chunks a turned sprite
//! touches cannot be predicted, and a wrong guess costs more than the chunk does.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::{IVec2, UVec2};

use super::coverage::{Coverage, ROWS, bits};
use super::lanes;
use crate::Rect;
use crate::math::clean::{hints_for, zones};
use crate::math::place::{Axis, Placed};
use crate::math::records::{CLEAN, LAYERED, STYLED, Tables};
use crate::math::sample::styled_color;

const CAPACITY: usize = 4 * ROWS;

/// Chunks that a sprite may draw in.
pub(super) struct Queue {
    /// Addresses of texels at first, and then the texels.
    pub values: [[u32; 8]; CAPACITY],
    /// The chunk, over eight bits for the pixels that are both open and inside the sprite.
    pub places: [u32; CAPACITY],
    pub len: usize,
}

impl Default for Queue {
    fn default() -> Self {
        Self { values: [[0; 8]; CAPACITY], places: [0; CAPACITY], len: 0 }
    }
}

impl Queue {
    #[inline(always)]
    fn push_if_any(&mut self, len: &mut usize, chunk: usize, pixels: u8, values: [u32; 8]) {
        self.values[*len % CAPACITY] = values;
        self.places[*len % CAPACITY] = (chunk as u32) << 8 | u32::from(pixels);
        *len += usize::from(pixels != 0);
    }
}

/// A sprite's way through the columns of a band.
pub(super) struct Sweep<'a> {
    sprite: &'a Placed,
    tables: &'a Tables<'a>,
    /// The band's corner on the canvas.
    corner: IVec2,
    /// The band's pixel columns that are left to do.
    left: u32,
    right: u32,
    rows: u64,
}

impl<'a> Sweep<'a> {
    #[inline(always)]
    pub fn new(sprite: &'a Placed, tables: &'a Tables<'a>, band: Rect) -> Option<Self> {
        let bounds = sprite.bounds.intersection(band);
        if bounds.is_empty() {
            return None;
        }
        let (low, high) = ((bounds.min - band.min).as_uvec2(), (bounds.max - band.min).as_uvec2());
        Some(Self {
            sprite,
            tables,
            corner: band.min,
            left: low.x,
            right: high.x,
            rows: bits(low.y, high.y),
        })
    }

    /// Fills the queue with the next columns' untinted texels. Says whether there were any columns.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, coverage: &Coverage, queue: &mut Queue) -> bool {
        if self.left >= self.right {
            return false;
        }
        let Placed { u, v, flags, .. } = self.sprite;
        let special = flags & (STYLED | LAYERED) != 0;
        let upright = flags & CLEAN == 0 && u.step == IVec2::new(1 << u.shift, 0) && v.step.x == 0;
        let mut len = 0;
        while self.left < self.right && len <= CAPACITY - ROWS {
            let (index, start) = (self.left as usize / 8, self.left / 8 * 8);
            let (open_rows, open) = coverage.column(index);
            let column = Column {
                first_chunk: index * ROWS,
                top: self.corner + IVec2::new(start as i32, 0),
                rows: open_rows & self.rows,
                pixels: bits(self.left - start, (self.right - start).min(8)) as u8,
                open,
            };
            self.left = start + 8;
            if special {
                self.styled_texels(column, queue, &mut len);
            } else if upright {
                self.upright_texels(column, queue, &mut len);
            } else {
                self.turned_addresses(simd, column, queue, &mut len);
            }
        }
        queue.len = len;
        if !special && !upright {
            if flags & CLEAN != 0 {
                self.clean_addresses(simd, queue);
            }
            for values in &mut queue.values[..len] {
                self.gather(simd, values).store_array(values);
            }
        }
        true
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, addresses: &[u32; 8]) -> u32x8<S> {
        u32x8::from_fn(simd, |lane| self.tables.texels[addresses[lane] as usize])
    }

    /// Moves each queued address to the texel that clean rotation shows.
    #[inline(always)]
    fn clean_addresses<S: Simd>(&self, simd: S, queue: &mut Queue) {
        let Placed { u, v, size, address, .. } = self.sprite;
        let (zones, void) = (zones(self.sprite), u32x8::splat(simd, 0));
        let to_hints = hints_for(self.sprite, &zones).wrapping_sub(*address);
        for (values, place) in queue.values[..queue.len].iter_mut().zip(&queue.places) {
            let addresses = u32x8::load_array_ref(simd, values);
            let hints = self
                .gather(simd, addresses.simd_eq(0).select(void, addresses + to_hints).as_array());
            let chunk = (place >> 8) as usize;
            let first = self.corner + IVec2::new((chunk / ROWS * 8) as i32, (chunk % ROWS) as i32);
            let (at_u, at_v) = (across(simd, u, first), across(simd, v, first));
            let within = [(at_u << (32 - u.shift)) >> 26, (at_v << (32 - v.shift)) >> 26];
            let [right, down] = lanes::choose(simd, hints, within, &zones);
            let (x, y) = ((at_u >> u.shift) + right, (at_v >> v.shift) + down);
            (x.simd_lt(size.x) & y.simd_lt(size.y))
                .select(y * size.x + x + *address, void)
                .store_array(values);
        }
    }

    #[inline(always)]
    fn turned_addresses<S: Simd>(
        &self,
        simd: S,
        column: Column<'_>,
        queue: &mut Queue,
        len: &mut usize,
    ) {
        let Placed { u, v, size, address, .. } = self.sprite;
        let (top_u, top_v) = (across(simd, u, column.top), across(simd, v, column.top));
        for (row, chunk, open) in column {
            let x = (top_u + u.step.y.wrapping_mul(row) as u32) >> u.shift;
            let y = (top_v + v.step.y.wrapping_mul(row) as u32) >> v.shift;
            // Both are below 2^31, and a signed comparison is one instruction everywhere.
            let inside =
                x.cast_signed().simd_lt(size.x as i32) & y.cast_signed().simd_lt(size.y as i32);
            let addresses = inside.select(y * size.x + x + *address, u32x8::splat(simd, 0));
            queue.push_if_any(len, chunk, inside.to_bitmask() as u8 & open, addresses.to_array());
        }
    }

    /// One texel to a pixel, left to right: a chunk's texels lie side by side.
    #[inline(always)]
    fn upright_texels(&self, mut column: Column<'_>, queue: &mut Queue, len: &mut usize) {
        let Placed { u, v, size, address, .. } = self.sprite;
        // The bounds fit such a sprite exactly, so its first pixel in this column is inside it.
        let skipped = column.pixels.trailing_zeros();
        let first = column.top + IVec2::new(skipped as i32, 0);
        let (x, top_v) = (u.at(first) >> u.shift, v.at(first));
        column.pixels &= bits(0, (size.x.saturating_sub(x) + skipped).clamp(1, 8)) as u8;
        for (row, chunk, open) in column {
            let y = top_v.wrapping_add_signed(v.step.y.wrapping_mul(row)) >> v.shift;
            if UVec2::new(x, y).cmplt(*size).all() {
                let start = ((address + y * size.x + x) as usize).wrapping_sub(skipped as usize);
                let texels = self.tables.texels;
                let at_an_end =
                    || std::array::from_fn(|i| *texels.get(start.wrapping_add(i)).unwrap_or(&0));
                let whole = texels.get(start..).and_then(<[u32]>::first_chunk);
                queue.push_if_any(len, chunk, open, whole.copied().unwrap_or_else(at_an_end));
            }
        }
    }

    fn styled_texels(&self, column: Column<'_>, queue: &mut Queue, len: &mut usize) {
        let top = column.top;
        for (row, chunk, open) in column {
            let color = |lane: usize| match open >> lane & 1 {
                0 => 0,
                _ => styled_color(self.sprite, self.tables, top + IVec2::new(lane as i32, row)),
            };
            queue.push_if_any(len, chunk, open, std::array::from_fn(color));
        }
    }
}

/// The map at eight pixels from `first` rightwards.
#[inline(always)]
fn across<S: Simd>(simd: S, axis: &Axis, first: IVec2) -> u32x8<S> {
    u32x8::from_fn(simd, |lane| lane as u32) * axis.step.x as u32 + axis.at(first)
}

/// The chunks of one column that are open and within a sprite's bounds.
struct Column<'a> {
    first_chunk: usize,
    /// The canvas pixel at the column's top left.
    top: IVec2,
    rows: u64,
    pixels: u8,
    open: &'a [u8; ROWS],
}

impl Iterator for Column<'_> {
    /// The row, the chunk and its wanted pixels.
    type Item = (i32, usize, u8);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rows == 0 {
            return None;
        }
        let row = self.rows.trailing_zeros() as usize;
        self.rows &= self.rows - 1;
        Some((row as i32, self.first_chunk + row, self.open[row] & self.pixels))
    }
}
