//! Finds a sprite's open chunks and their texels.
//!
//! Chunks are queued without a branch and worked off afterwards. Which chunks a turned sprite
//! touches cannot be predicted, and a wrong guess costs more than the chunk does.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::IVec2;

use super::lanes;
use super::surface::{ROWS, Surface, bits, chunk_of};
use crate::Rect;
use crate::draw::clean::{hints_for, zones};
use crate::draw::place::{Axis, Placed};
use crate::draw::records::{CLEAN, LAYERED, STYLED, Tables};
use crate::draw::sample::styled_color;

const CAPACITY: usize = 4 * ROWS;

/// Chunks that a sprite may draw in.
#[repr(align(64))]
pub(super) struct Queue {
    /// Addresses of texels at first, and then the texels.
    pub values: [[u32; 8]; CAPACITY],
    /// The chunk, over eight bits for the pixels that are both open and inside the sprite.
    pub places: [u32; CAPACITY],
}

impl Default for Queue {
    fn default() -> Self {
        Self { values: [[0; 8]; CAPACITY], places: [0; CAPACITY] }
    }
}

impl Queue {
    #[inline(always)]
    fn push_if_any(&mut self, len: &mut usize, place: u32, values: [u32; 8]) {
        self.values[*len % CAPACITY] = values;
        self.places[*len % CAPACITY] = place;
        *len += usize::from(place as u8 != 0);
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

    /// Fills the queue with the next columns' untinted texels, and gives its length.
    #[inline(always)]
    pub fn next<S: Simd>(
        &mut self,
        simd: S,
        surface: &Surface,
        queue: &mut Queue,
    ) -> Option<usize> {
        if self.left >= self.right {
            return None;
        }
        let Placed { u, v, flags, .. } = self.sprite;
        if flags & (STYLED | LAYERED) != 0 {
            return Some(self.styled_texels(surface, queue));
        }
        if flags & CLEAN == 0
            && u.step.x.unsigned_abs() == 1 << u.shift
            && u.step.y == 0
            && v.step.x == 0
        {
            return Some(self.upright_texels(simd, surface, queue));
        }
        let len = self.turned_addresses(simd, surface, queue);
        if flags & CLEAN != 0 {
            self.clean_addresses(simd, queue, len);
        }
        for addresses in &mut queue.values[..len] {
            gather(simd, self.tables.texels, addresses).store_array(addresses);
        }
        Some(len)
    }

    /// The next column, unless there is none or the queue might not hold it.
    #[inline(always)]
    fn next_column<'s>(&mut self, surface: &'s Surface, queued: usize) -> Option<Chunks<'s>> {
        if self.left >= self.right || queued > CAPACITY - ROWS {
            return None;
        }
        let (index, start) = (self.left as usize / 8, self.left / 8 * 8);
        let pixels = bits(self.left - start, (self.right - start).min(8)) as u8;
        self.left = start + 8;
        Some(Chunks {
            first: ((index * ROWS) as u32) << 8,
            top: self.corner + IVec2::new(start as i32, 0),
            rows: surface.open_rows[index] & self.rows,
            pixels,
            open: &surface.columns[index].open,
        })
    }

    #[inline(always)]
    fn turned_addresses<S: Simd>(
        &mut self,
        simd: S,
        surface: &Surface,
        queue: &mut Queue,
    ) -> usize {
        let Placed { u, v, size, address, .. } = *self.sprite;
        let splat = |value: u32| u32x8::splat(simd, value);
        let (width, height, address) = (splat(size.x), splat(size.y), splat(address));
        let (shift_u, shift_v) = (splat(u.shift), splat(v.shift));
        let (down_u, down_v) = (splat(u.step.y as u32), splat(v.step.y as u32));
        let first = self.corner + IVec2::new((self.left / 8 * 8) as i32, 0);
        let (mut top_u, mut top_v) = (across(simd, &u, first), across(simd, &v, first));
        let mut len = 0;
        while let Some(chunks) = self.next_column(surface, len) {
            for (row, place) in chunks {
                let row = splat(row as u32);
                let (x, y) = ((top_u + down_u * row) >> shift_u, (top_v + down_v * row) >> shift_v);
                // Both are below 2^31, and a signed comparison is one instruction everywhere.
                let inside = x.cast_signed().simd_lt(width.cast_signed())
                    & y.cast_signed().simd_lt(height.cast_signed());
                let addresses = inside.select(y * width + x + address, splat(0));
                queue.push_if_any(
                    &mut len,
                    place & (inside.to_bitmask() as u32 | !0xff),
                    addresses.to_array(),
                );
            }
            (top_u, top_v) = (top_u + (u.step.x << 3) as u32, top_v + (v.step.x << 3) as u32);
        }
        len
    }

    /// Moves each queued address to the texel that clean rotation shows.
    #[inline(always)]
    fn clean_addresses<S: Simd>(&self, simd: S, queue: &mut Queue, len: usize) {
        let Placed { u, v, size, address, .. } = self.sprite;
        let (zones, void) = (zones(self.sprite), u32x8::splat(simd, 0));
        let to_hints = hints_for(self.sprite, &zones).wrapping_sub(*address);
        for (values, &place) in queue.values[..len].iter_mut().zip(&queue.places) {
            let addresses = u32x8::load_array_ref(simd, values);
            let hints = gather(
                simd,
                self.tables.texels,
                addresses.simd_eq(0).select(void, addresses + to_hints).as_array(),
            );
            let (column, row) = chunk_of(place);
            let first = self.corner + IVec2::new(column as i32 * 8, row as i32);
            let (at_u, at_v) = (across(simd, u, first), across(simd, v, first));
            let within = [(at_u << (32 - u.shift)) >> 26, (at_v << (32 - v.shift)) >> 26];
            let [right, down] = lanes::choose(simd, hints, within, &zones);
            let (x, y) = ((at_u >> u.shift) + right, (at_v >> v.shift) + down);
            (x.simd_lt(size.x) & y.simd_lt(size.y))
                .select(y * size.x + x + *address, void)
                .store_array(values);
        }
    }

    /// One texel to a pixel along the rows: a chunk's texels lie side by side.
    #[inline(always)]
    fn upright_texels<S: Simd>(&mut self, simd: S, surface: &Surface, queue: &mut Queue) -> usize {
        let Placed { u, v, size, address, .. } = *self.sprite;
        let (texels, mirrored) = (self.tables.texels, u.step.x < 0);
        let mut len = 0;
        while let Some(mut chunks) = self.next_column(surface, len) {
            let x = across(simd, &u, chunks.top) >> u.shift;
            chunks.pixels &= x.simd_lt(size.x).to_bitmask() as u8;
            let lane = chunks.pixels.trailing_zeros() % 8;
            let leftmost =
                (address + x[lane as usize]).wrapping_sub(if mirrored { 7 - lane } else { lane });
            let top_v = v.at(chunks.top);
            for (row, place) in chunks {
                let y = top_v.wrapping_add_signed(v.step.y.wrapping_mul(row)) >> v.shift;
                if y < size.y {
                    let start = leftmost.wrapping_add(y * size.x);
                    let eight = match texels.get(start as usize..).and_then(<[u32]>::first_chunk) {
                        Some(eight) => u32x8::load_array_ref(simd, eight),
                        None => u32x8::load_array(simd, at_an_end(texels, start)),
                    };
                    queue.push_if_any(
                        &mut len,
                        place,
                        if mirrored { eight.reverse() } else { eight }.to_array(),
                    );
                }
            }
        }
        len
    }

    #[inline(never)]
    fn styled_texels(&mut self, surface: &Surface, queue: &mut Queue) -> usize {
        let mut len = 0;
        while let Some(chunks) = self.next_column(surface, len) {
            let top = chunks.top;
            for (row, place) in chunks {
                let color = |lane: usize| match place >> lane & 1 {
                    0 => 0,
                    _ => styled_color(self.sprite, self.tables, top + IVec2::new(lane as i32, row)),
                };
                queue.push_if_any(&mut len, place, std::array::from_fn(color));
            }
        }
        len
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, texels: &[u32], addresses: &[u32; 8]) -> u32x8<S> {
    u32x8::from_fn(simd, |lane| texels[addresses[lane] as usize])
}

/// Eight texels of which some lie outside the atlas. Their pixels are outside the sprite.
#[cold]
fn at_an_end(texels: &[u32], start: u32) -> [u32; 8] {
    std::array::from_fn(|lane| *texels.get(start.wrapping_add(lane as u32) as usize).unwrap_or(&0))
}

/// The map at eight pixels from `first` rightwards.
#[inline(always)]
fn across<S: Simd>(simd: S, axis: &Axis, first: IVec2) -> u32x8<S> {
    u32x8::from_fn(simd, |lane| lane as u32) * axis.step.x as u32 + axis.at(first)
}

/// The chunks of one column that are open and within a sprite's bounds.
struct Chunks<'a> {
    /// The place of the column's top chunk.
    first: u32,
    /// The canvas pixel at the column's top left.
    top: IVec2,
    rows: u64,
    pixels: u8,
    open: &'a [u8; ROWS],
}

impl Iterator for Chunks<'_> {
    /// The row, and the chunk over its wanted pixels.
    type Item = (i32, u32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rows == 0 {
            return None;
        }
        let row = self.rows.trailing_zeros();
        self.rows &= self.rows - 1;
        Some((row as i32, self.first | row << 8 | u32::from(self.open[row as usize] & self.pixels)))
    }
}
