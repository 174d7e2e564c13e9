//! Finds the open chunks of a small turned or scaled sprite, 64 at a time.
//!
//! Floats say which pixels of each row the frame may reach, with room to spare. Only chunks that have
//! such a pixel open are then mapped exactly, which is under half of those in the sprite's box.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64, u32x16};
use fearless_simd_macros::simd;
use glam::IVec2;

use super::queue::Queue;
use super::strip::{COLUMN, Strip, bits};
use crate::Rect;
use crate::draw::place::{Axis, Placed};
use crate::draw::records::ZOOMED;

/// A window's size, in chunks.
pub(super) const COLUMNS: usize = 4;
const ROWS: usize = 32;
const WIDTH: u32 = 8 * COLUMNS as u32;
/// The rows, and their chunks, that are searched at once.
const LANES: usize = 16;
const CHUNKS: usize = COLUMNS * LANES;

/// The part of a band round one sprite, and the chunks there that it may draw in.
#[repr(align(64))]
pub(super) struct Window {
    /// Their numbers, counted along the rows.
    chunks: [u8; COLUMNS * ROWS],
    len: usize,
    /// The canvas pixel at its top left, and the band's column and row there.
    corner: IVec2,
    column: usize,
    row: usize,
    /// A bit for each pixel of a row that lies in the sprite's bounds.
    pixels: u32,
}

impl Default for Window {
    fn default() -> Self {
        Self { chunks: [0; _], len: 0, corner: IVec2::ZERO, column: 0, row: 0, pixels: 0 }
    }
}

impl Window {
    /// Whether the machine packs a vector's chosen bytes in one step, as AVX-512 does. With AVX2 a
    /// search costs more than it saves. The tests take it at every level, so that any machine runs it.
    #[inline(always)]
    pub fn pays<S: Simd>() -> bool {
        size_of::<S::u32s>() == size_of::<[u32; LANES]>() || cfg!(test)
    }

    /// The band's columns under it, of which some may lie past the right edge.
    #[inline(always)]
    pub fn columns(&self) -> Range<usize> {
        self.column..self.column + COLUMNS
    }

    /// Moves over the sprite and lists its open chunks, if it is of that kind and fits. The list
    /// holds for as long as no pixel is opened again.
    #[inline(always)]
    pub fn search<S: Simd>(
        &mut self,
        simd: S,
        sprite: &Placed,
        band: Rect,
        strip: &Strip,
    ) -> Option<&Self> {
        if sprite.flags & ZOOMED != 0 || sprite.style.outline != 0 || sprite.is_upright() {
            return None;
        }
        let bounds = sprite.bounds.intersection(band);
        let (low, high) = ((bounds.min - band.min).as_uvec2(), (bounds.max - band.min).as_uvec2());
        let (left, height) = (low.x / 8 * 8, high.y.wrapping_sub(low.y));
        if bounds.is_empty() || high.x - left > WIDTH || height > ROWS as u32 {
            return None;
        }
        self.corner = band.min + IVec2::new(left as i32, low.y as i32);
        (self.column, self.row) = (left as usize / 8, low.y as usize);
        self.pixels = bits(low.x - left, high.x - left) as u32;

        let Placed { u, v, size, middle, .. } = sprite;
        let u = Reach::new(u, size.x, *middle, self.corner);
        let v = Reach::new(v, size.y, *middle, self.corner);
        let open = &strip.open[self.column * COLUMN + self.row..][..(COLUMNS - 1) * COLUMN + ROWS];
        let mut len = 0;
        for top in [0, LANES] {
            let rows = i32x16::from_fn(simd, |lane| (top + lane) as i32);
            let wanted = reached(simd, rows.to_float(), &u, &v)
                & self.pixels
                & open_pixels(simd, &open[top..]);
            let wanted = rows.simd_lt(height as i32).select(wanted, u32x16::splat(simd, 0));
            let any = wanted.bitcast::<u8x64<S>>().simd_ne(0);
            let numbers = u8x64::from_fn(simd, |lane| (COLUMNS * top + lane) as u8);
            numbers.compress(any).store_slice(&mut self.chunks[len..][..CHUNKS]);
            len += any.to_bitmask().count_ones() as usize;
        }
        self.len = len;
        Some(self)
    }

    /// Queues the listed chunks with their texels' addresses, and gives their number. `address` is
    /// that of the first texel, and `pitch` the step to the next row. Pixels outside the frame get 0.
    #[simd]
    pub fn addresses<S: Simd>(
        &self,
        simd: S,
        Placed { u, v, size, .. }: &Placed,
        (address, pitch): (u32, u32),
        Queue { values, places, maps }: &mut Queue,
    ) -> usize {
        let first = (self.column * COLUMN + self.row) as u32;
        for start in (0..self.len.min(COLUMNS * ROWS)).step_by(LANES) {
            let numbers = &self.chunks[start..][..LANES];
            let numbers = u32x16::from_fn(simd, |lane| numbers[lane].into());
            let (rows, lefts) = (numbers >> COLUMNS.ilog2(), (numbers & (COLUMNS as u32 - 1)) << 3);
            for (axis, maps) in [u, v].into_iter().zip(&mut *maps) {
                (lefts * axis.step.x as u32 + rows * axis.step.y as u32 + axis.at(self.corner))
                    .store_slice(&mut maps[start..][..LANES]);
            }
            let pixels = (u32x16::splat(simd, self.pixels) >> lefts) & 0xff;
            let chunks = (lefts >> 3) * COLUMN as u32 + rows + first;
            ((chunks << 8) | pixels).store_slice(&mut places[start..][..LANES]);
        }
        let shifts = [u32x16::splat(simd, u.shift), u32x16::splat(simd, v.shift)];
        // Two chunks fill a vector of the widest kind.
        let (across_u, across_v) = (across_two(simd, u), across_two(simd, v));
        let pairs = values[..self.len.next_multiple_of(2)].as_chunks_mut::<2>().0.iter_mut();
        let starts = maps[0].as_chunks::<2>().0.iter().zip(maps[1].as_chunks::<2>().0);
        for (values, (u, v)) in pairs.zip(starts) {
            let (u, v) = (spread(simd, u) + across_u, spread(simd, v) + across_v);
            let (x, y) = (u >> shifts[0], v >> shifts[1]);
            let inside =
                x.cast_signed().simd_lt(size.x as i32) & y.cast_signed().simd_lt(size.y as i32);
            inside
                .select(y * pitch + x + address, u32x16::splat(simd, 0))
                .store_slice(values.as_flattened_mut());
        }
        self.len
    }
}

/// What the map gains from the first pixel of a chunk to each of them, for two chunks.
#[inline(always)]
fn across_two<S: Simd>(simd: S, axis: &Axis) -> u32x16<S> {
    u32x16::from_fn(simd, |lane| lane as u32 % 8) * axis.step.x as u32
}

/// Each value for all the pixels of a chunk.
#[inline(always)]
fn spread<S: Simd>(simd: S, values: &[u32; 2]) -> u32x16<S> {
    u32x16::from_fn(simd, |lane| values[lane / 8])
}

/// Where one of a sprite's maps falls in its frame: within `radius` pixels of a point that is at
/// `middle` in a window's top row, and moves by `slope` for each row down.
struct Reach {
    middle: f32,
    slope: f32,
    radius: f32,
}

impl Reach {
    #[inline(always)]
    fn new(axis: &Axis, texels: u32, middle: IVec2, corner: IVec2) -> Self {
        /// In the map's units, of which a frame has up to 2^32. The floats err by far less.
        const SPARE: f32 = 65536.0;
        let half = texels << (axis.shift - 1);
        // The map wraps round, but not between the frame's middle and the pixel that holds it.
        let (step, arm) = (axis.step.as_i64vec2(), (corner - middle).as_i64vec2());
        let at_corner = i64::from(axis.at(middle).wrapping_sub(half) as i32) + step.dot(arm);
        // An odd step is never zero. It errs by one unit a pixel, which is within what is spare.
        let inverse = -1.0 / (axis.step.x | 1) as f32;
        Self {
            middle: at_corner as f32 * inverse,
            slope: axis.step.y as f32 * inverse,
            radius: (half as f32 + SPARE) * inverse.abs(),
        }
    }
}

/// For each row, a bit for each pixel that both maps may reach.
#[inline(always)]
fn reached<S: Simd>(simd: S, rows: f32x16<S>, u: &Reach, v: &Reach) -> u32x16<S> {
    let (at_u, at_v) = (rows * u.slope + u.middle, rows * v.slope + v.middle);
    // This rounds up, or else down to one pixel more, which does no harm.
    let first = pixel((at_u - u.radius).max(at_v - v.radius) + 0.99);
    let last = pixel((at_u + u.radius).min(at_v + v.radius));
    let all = u32x16::splat(simd, u32::MAX);
    (all << first) & (all >> (last ^ (WIDTH - 1)))
}

/// The pixel at or before `x`, or the window's nearest if that lies outside it.
#[inline(always)]
fn pixel<S: Simd>(x: f32x16<S>) -> u32x16<S> {
    x.max(0.0).min((WIDTH - 1) as f32).to_int::<i32x16<S>>().cast_unsigned()
}

/// For each row from the start of `open`, a bit for each open pixel.
#[inline(always)]
fn open_pixels<S: Simd>(simd: S, open: &[u8]) -> u32x16<S> {
    let mut pixels = u32x16::splat(simd, 0);
    for column in 0..COLUMNS {
        let rows = &open[column * COLUMN..][..LANES];
        pixels |= u32x16::from_fn(simd, |row| rows[row].into()) << (8 * column as u32);
    }
    pixels
}
