//! Finds a sprite's open chunks and their texels.
//!
//! Chunks are queued without a branch and worked off afterwards. Which chunks a turned sprite
//! touches cannot be predicted, and a wrong guess costs more than the chunk does.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::IVec2;

use super::lanes;
use super::strip::{ROWS, Strip, bits, chunk_of};
use crate::Rect;
use crate::draw::block::PADDING;
use crate::draw::clean::{hints_for, zones};
use crate::draw::place::{Axis, Placed};
use crate::draw::records::{CLEAN, LAYERED, STYLED, ZOOMED};
use crate::draw::sample::styled_color;
use crate::draw::tables::Tables;

const CAPACITY: usize = 4 * ROWS;

/// Chunks that a sprite may draw in.
#[repr(align(64))]
pub(super) struct Queue {
    /// Addresses of texels at first, and then the texels.
    pub values: [[u32; 8]; CAPACITY],
    /// Each chunk's number, and in the low eight bits, its pixels that are open and in the sprite.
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
    /// The frame's block with its padding, the index in it of the first texel, and the texels from
    /// one row to the next. Word 0 is void.
    texels: &'a [u32],
    address: u32,
    pitch: u32,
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
        let entry = &tables.entries[sprite.entry as usize];
        Some(Self {
            sprite,
            tables,
            texels: entry.padded_texels(),
            address: PADDING as u32 + entry.frame.address,
            pitch: entry.frame.pitch(),
            corner: band.min,
            left: low.x,
            right: high.x,
            rows: bits(low.y, high.y),
        })
    }

    /// Fills the queue with the next columns' untinted texels, and gives its length.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, strip: &Strip, queue: &mut Queue) -> Option<usize> {
        if self.left >= self.right {
            return None;
        }
        let Placed { u, v, flags, .. } = self.sprite;
        if flags & (STYLED | LAYERED) != 0 {
            return Some(self.styled_texels(strip, queue));
        }
        if flags & (CLEAN | ZOOMED) == 0
            && u.step.x.unsigned_abs() == 1 << u.shift
            && u.step.y == 0
            && v.step.x == 0
        {
            return Some(self.upright_texels(simd, strip, queue));
        }
        let len = match flags & ZOOMED {
            0 => self.turned_addresses(simd, strip, queue),
            _ => self.zoomed_addresses(simd, strip, queue),
        };
        if flags & CLEAN != 0 {
            self.clean_addresses(simd, queue, len);
        }
        for addresses in &mut queue.values[..len] {
            gather(simd, self.texels, addresses).store_array(addresses);
        }
        Some(len)
    }

    /// The next column, unless there is none or the queue might not hold it.
    #[inline(always)]
    fn next_column<'s>(&mut self, strip: &'s Strip, queued: usize) -> Option<Chunks<'s>> {
        if self.left >= self.right || queued > CAPACITY - ROWS {
            return None;
        }
        let (index, start) = (self.left as usize / 8, self.left / 8 * 8);
        let pixels = bits(self.left - start, (self.right - start).min(8)) as u8;
        self.left = start + 8;
        Some(Chunks {
            first: ((index * ROWS) as u32) << 8,
            top: self.corner + IVec2::new(start as i32, 0),
            rows: strip.open_rows[index] & self.rows,
            pixels,
            open: &strip.columns[index].open,
        })
    }

    #[inline(always)]
    fn turned_addresses<S: Simd>(&mut self, simd: S, strip: &Strip, queue: &mut Queue) -> usize {
        let Placed { u, v, .. } = *self.sprite;
        let (splat, frame) = (|value: u32| u32x8::splat(simd, value), self.frame(simd));
        let (down_u, down_v) = (splat(u.step.y as u32), splat(v.step.y as u32));
        let first = self.corner + IVec2::new((self.left / 8 * 8) as i32, 0);
        let (mut top_u, mut top_v) = (across(simd, &u, first), across(simd, &v, first));
        let mut len = 0;
        while let Some(chunks) = self.next_column(strip, len) {
            for (row, place) in chunks {
                let row = splat(row as u32);
                let (inside, addresses) =
                    frame.addresses(top_u + down_u * row, top_v + down_v * row);
                queue.push_if_any(&mut len, place & (inside | !0xff), addresses);
            }
            (top_u, top_v) = (top_u + (u.step.x << 3) as u32, top_v + (v.step.x << 3) as u32);
        }
        len
    }

    #[inline(always)]
    fn zoomed_addresses<S: Simd>(&mut self, simd: S, strip: &Strip, queue: &mut Queue) -> usize {
        let (sprite, frame) = (self.sprite, self.frame(simd));
        let mut len = 0;
        while let Some(chunks) = self.next_column(strip, len) {
            let top = chunks.top;
            let [top_u, top_v] = self.maps_at(simd, top);
            let first_row = sprite.layer_pixel(top).y;
            for (row, place) in chunks {
                let rows = sprite.layer_pixel(top + IVec2::new(0, row)).y - first_row;
                let down = |axis: &Axis| axis.step.y.wrapping_mul(rows) as u32;
                let (inside, addresses) =
                    frame.addresses(top_u + down(&sprite.u), top_v + down(&sprite.v));
                queue.push_if_any(&mut len, place & (inside | !0xff), addresses);
            }
        }
        len
    }

    /// Both maps at eight canvas pixels from `first` rightwards.
    #[inline(always)]
    fn maps_at<S: Simd>(&self, simd: S, first: IVec2) -> [u32x8<S>; 2] {
        let sprite @ Placed { u, v, .. } = self.sprite;
        if sprite.flags & ZOOMED == 0 {
            return [across(simd, u, first), across(simd, v, first)];
        }
        let column = |lane: usize| sprite.layer_pixel(first + IVec2::new(lane as i32, 0)).x as u32;
        let (columns, row) = (u32x8::from_fn(simd, column), sprite.layer_pixel(first).with_x(0));
        [columns * u.step.x as u32 + u.at(row), columns * v.step.x as u32 + v.at(row)]
    }

    #[inline(always)]
    fn frame<S: Simd>(&self, simd: S) -> FrameLanes<S> {
        let (Placed { u, v, size, .. }, splat) = (self.sprite, |value| u32x8::splat(simd, value));
        FrameLanes {
            shifts: [splat(u.shift), splat(v.shift)],
            size: [splat(size.x), splat(size.y)],
            pitch: splat(self.pitch),
            address: splat(self.address),
            void: splat(0),
        }
    }

    /// Moves each queued address to the texel that clean rotation shows.
    #[inline(always)]
    fn clean_addresses<S: Simd>(&self, simd: S, queue: &mut Queue, len: usize) {
        let Placed { u, v, size, entry, .. } = self.sprite;
        let (zones, void) = (zones(self.sprite), u32x8::splat(simd, 0));
        let all_hints = self.tables.entries[*entry as usize].padded_hints();
        let to_hints = hints_for(self.sprite, &zones);
        for (values, &place) in queue.values[..len].iter_mut().zip(&queue.places) {
            let addresses = u32x8::load_array_ref(simd, values);
            let addresses = addresses.simd_eq(0).select(void, addresses + to_hints);
            let hints = gather(simd, all_hints, addresses.as_array());
            let (column, row) = chunk_of(place);
            let first = self.corner + IVec2::new(column as i32 * 8, row as i32);
            let [at_u, at_v] = self.maps_at(simd, first);
            let within = [(at_u << (32 - u.shift)) >> 26, (at_v << (32 - v.shift)) >> 26];
            let [right, down] = lanes::choose(simd, hints, within, &zones);
            let (x, y) = ((at_u >> u.shift) + right, (at_v >> v.shift) + down);
            (x.simd_lt(size.x) & y.simd_lt(size.y))
                .select(y * size.x + x + self.address, void)
                .store_array(values);
        }
    }

    /// One texel to a pixel along the rows: a chunk's texels lie side by side.
    #[inline(always)]
    fn upright_texels<S: Simd>(&mut self, simd: S, strip: &Strip, queue: &mut Queue) -> usize {
        let Placed { u, v, size, .. } = *self.sprite;
        let (texels, address, pitch, mirrored) =
            (self.texels, self.address, self.pitch, u.step.x < 0);
        let mut len = 0;
        while let Some(mut chunks) = self.next_column(strip, len) {
            let x = across(simd, &u, chunks.top) >> u.shift;
            chunks.pixels &= x.simd_lt(size.x).to_bitmask() as u8;
            if chunks.pixels == 0 {
                continue;
            }
            // The block's padding holds whatever part of the eight texels lies outside the frame.
            let lane = chunks.pixels.trailing_zeros();
            let leftmost = address + x[lane as usize] - if mirrored { 7 - lane } else { lane };
            let top_v = v.at(chunks.top);
            for (row, place) in chunks {
                let y = top_v.wrapping_add_signed(v.step.y.wrapping_mul(row)) >> v.shift;
                if y < size.y {
                    let eight =
                        u32x8::from_slice(simd, &texels[(leftmost + y * pitch) as usize..][..8]);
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
    fn styled_texels(&mut self, strip: &Strip, queue: &mut Queue) -> usize {
        let mut len = 0;
        while let Some(chunks) = self.next_column(strip, len) {
            let top = chunks.top;
            for (row, place) in chunks {
                let color = |lane: usize| match place >> lane & 1 {
                    0 => 0,
                    _ => {
                        let pixel = self.sprite.layer_pixel(top + IVec2::new(lane as i32, row));
                        styled_color(self.sprite, self.tables, pixel)
                    }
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

/// What turns a sprite's maps into addresses, in every lane.
struct FrameLanes<S: Simd> {
    shifts: [u32x8<S>; 2],
    size: [u32x8<S>; 2],
    pitch: u32x8<S>,
    address: u32x8<S>,
    void: u32x8<S>,
}

impl<S: Simd> FrameLanes<S> {
    /// A bit for each pixel that falls in the frame, and its texel's address.
    #[inline(always)]
    fn addresses(&self, u: u32x8<S>, v: u32x8<S>) -> (u32, [u32; 8]) {
        let (x, y) = (u >> self.shifts[0], v >> self.shifts[1]);
        // Both are below 2^31, and a signed comparison is one instruction everywhere.
        let inside = x.cast_signed().simd_lt(self.size[0].cast_signed())
            & y.cast_signed().simd_lt(self.size[1].cast_signed());
        let addresses = inside.select(y * self.pitch + x + self.address, self.void);
        (inside.to_bitmask() as u32, addresses.to_array())
    }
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
    /// The row, and the chunk's place with the pixels that are wanted.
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
