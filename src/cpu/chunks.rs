//! Finds a sprite's open chunks and their texels.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use fearless_simd_macros::simd;
use glam::IVec2;

use super::lanes::{self, gather};
use super::outlines::outlined_texels;
use super::queue::{CAPACITY, Queue, Queued};
use super::reach::Stripe;
use super::strip::{COLUMN, ROWS, Strip, bits, chunk_of};
use super::styles;
use super::windows::Window;
use crate::Rect;
use crate::draw::block::PADDING;
use crate::draw::clean::{hints_for, zones};
use crate::draw::place::{Axis, Placed};
use crate::draw::records::{CLEAN, LAYERED, Style, ZOOMED};
use crate::draw::tables::Tables;

/// A sprite whose box is no more pixels wide and high together is not worth searching for empty chunks.
const SMALL: u32 = 96;

/// A sprite's way through the columns of a band.
pub(super) struct Sweep<'a> {
    pub sprite: &'a Placed,
    tables: &'a Tables<'a>,
    /// The frame's block with its padding, the index in it of the first texel, and the texels from
    /// one row to the next. Word 0 is void.
    pub texels: &'a [u32],
    address: u32,
    pitch: u32,
    /// Whether those are its colours, with no parts to stack and no palette to apply.
    is_flat: bool,
    /// The band's corner on the canvas.
    corner: IVec2,
    /// The band's pixel columns that are left to do.
    left: u32,
    right: u32,
    rows: u64,
    /// Its chunks, if they have been searched for.
    pub window: Option<&'a Window>,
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
            is_flat: sprite.flags & LAYERED == 0 && sprite.style.palette == 0,
            corner: band.min,
            left: low.x,
            right: high.x,
            rows: bits(low.y, high.y),
            window: None,
        })
    }

    /// From now on it reads these padded words, which have the sprite's parts and palette in them.
    #[inline(always)]
    pub fn take_flat(&mut self, words: &'a [u32]) {
        (self.texels, self.address, self.pitch) = (words, PADDING as u32, self.sprite.size.x);
        self.is_flat = true;
    }

    /// Fills the queue with the next columns' untinted texels.
    #[inline(always)]
    pub fn next<S: Simd>(
        &mut self,
        simd: S,
        strip: &Strip,
        queue: &mut Queue,
    ) -> Option<Queued<'a>> {
        if self.left >= self.right {
            return None;
        }
        let (sprite, tables, style) = (self.sprite, self.tables, &self.sprite.style);
        let is_outlined = style.outline != 0;
        if is_outlined && self.is_flat && sprite.flags & (CLEAN | ZOOMED) == 0 {
            return Some(Queued { len: outlined_texels(simd, self, strip, queue), words: None });
        }
        if is_outlined || !self.is_flat && !styles::dyes_by_color(sprite, tables) {
            return Some(Queued { len: styled_texels(simd, self, strip, queue), words: None });
        }
        let queued = self.plain_texels(simd, strip, queue);
        if self.is_flat && style.flash == 0 {
            return Some(queued);
        }
        let palette = if self.is_flat { 0 } else { style.palette };
        styles::restyle(simd, tables, Style { palette, ..*style }, queue, queued);
        Some(Queued { words: None, ..queued })
    }

    #[inline(always)]
    fn plain_texels<S: Simd>(&mut self, simd: S, strip: &Strip, queue: &mut Queue) -> Queued<'a> {
        let flags = self.sprite.flags;
        if self.sprite.is_upright() {
            return Queued { len: self.upright_texels(simd, strip, queue), words: None };
        }
        let len = match (flags & ZOOMED, self.window) {
            (_, Some(window)) => {
                self.left = self.right;
                window.addresses(simd, self.sprite, (self.address, self.pitch), queue)
            }
            (0, _) if self.is_long() => long_addresses(simd, self, strip, queue),
            (0, _) => self.turned_addresses(simd, strip, queue),
            _ => self.zoomed_addresses(simd, strip, queue),
        };
        if flags & CLEAN != 0 {
            self.clean_addresses(simd, queue, len);
        }
        Queued { len, words: Some(self.texels) }
    }

    /// The next column, unless there is none or the queue might not hold it.
    #[inline(always)]
    pub fn next_column<'s>(&mut self, strip: &'s Strip, queued: usize) -> Option<Chunks<'s>> {
        if self.left >= self.right || queued > CAPACITY - ROWS {
            return None;
        }
        let (index, start) = (self.left as usize / 8, self.left / 8 * 8);
        let pixels = bits(self.left - start, (self.right - start).min(8)) as u8;
        self.left = start + 8;
        Some(Chunks {
            first: ((index * COLUMN) as u32) << 8,
            top: self.corner + IVec2::new(start as i32, 0),
            rows: strip.open_rows[index] & self.rows,
            pixels,
            open: strip.column(index),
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
            // Stepping over a closed row costs less than finding each open one would.
            let (first, end) = (chunks.rows.trailing_zeros(), 64 - chunks.rows.leading_zeros());
            let (mut at_u, mut at_v) =
                (top_u + down_u * splat(first), top_v + down_v * splat(first));
            let mut place = chunks.first + (first << 8);
            for &open in &chunks.open[first.min(end) as usize..end as usize] {
                let (inside, addresses) = frame.addresses(at_u, at_v);
                queue.push_if_any(
                    &mut len,
                    place | u32::from(open & chunks.pixels) & inside,
                    addresses,
                );
                (at_u, at_v, place) = (at_u + down_u, at_v + down_v, place + (1 << 8));
            }
            (top_u, top_v) = (top_u + (u.step.x << 3) as u32, top_v + (v.step.x << 3) as u32);
        }
        len
    }

    #[simd]
    fn zoomed_addresses<S: Simd>(&mut self, simd: S, strip: &Strip, queue: &mut Queue) -> usize {
        let (frame, mut len) = (self.frame(simd), 0);
        while let Some(chunks) = self.next_column(strip, len) {
            let (top, at_top) = (chunks.top, self.maps_at(simd, chunks.top));
            for (row, place) in chunks {
                let [u, v] = self.maps_below(at_top, top, row);
                let (inside, addresses) = frame.addresses(u, v);
                queue.push_if_any(&mut len, place & (inside | !0xff), addresses);
            }
        }
        len
    }

    /// Both maps `row` canvas pixels below `top`, given their values there.
    #[inline(always)]
    fn maps_below<S: Simd>(&self, maps: [u32x8<S>; 2], top: IVec2, row: i32) -> [u32x8<S>; 2] {
        let sprite = self.sprite;
        let rows = sprite.layer_pixel(top + IVec2::new(0, row)).y - sprite.layer_pixel(top).y;
        let down = |axis: &Axis| axis.step.y.wrapping_mul(rows) as u32;
        [maps[0] + down(&sprite.u), maps[1] + down(&sprite.v)]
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
    pub fn frame<S: Simd>(&self, simd: S) -> FrameLanes<S> {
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
    #[simd]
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

    /// Where an [upright](Placed::is_upright) sprite's texels lie for some pixels of the column at `top`.
    /// Those must be within a pixel of its bounds, since the map wraps round farther out.
    #[inline(always)]
    pub fn upright_column<S: Simd>(&self, simd: S, top: IVec2, pixels: u8) -> UprightColumn<'a> {
        let Placed { u, size, .. } = self.sprite;
        let (x, mirrored) = (across(simd, u, top) >> u.shift, u.step.x < 0);
        let pixels = pixels & x.simd_lt(size.x).to_bitmask() as u8;
        // The block's padding holds whatever part of the eight texels lies outside the frame.
        let lane = pixels.trailing_zeros() % 8;
        let before = if mirrored { 7 - lane } else { lane };
        let leftmost = self.address.wrapping_add(x[lane as usize]).wrapping_sub(before);
        UprightColumn { pixels, words: self.texels, leftmost, pitch: self.pitch, mirrored }
    }

    #[inline(always)]
    fn upright_texels<S: Simd>(&mut self, simd: S, strip: &Strip, queue: &mut Queue) -> usize {
        let Placed { v, size, .. } = *self.sprite;
        let mut len = 0;
        while let Some(mut chunks) = self.next_column(strip, len) {
            let (column, top_v) =
                (self.upright_column(simd, chunks.top, chunks.pixels), v.at(chunks.top));
            chunks.pixels = column.pixels;
            if chunks.pixels == 0 {
                continue;
            }
            for (row, place) in chunks {
                let y = top_v.wrapping_add_signed(v.step.y.wrapping_mul(row)) >> v.shift;
                if y < size.y {
                    queue.push_if_any(&mut len, place, column.texels(simd, y).to_array());
                }
            }
        }
        len
    }

    /// Whether it is turned, and so large that much of its box may be empty.
    #[inline(always)]
    fn is_long(&self) -> bool {
        let Placed { bounds, u, flags, .. } = self.sprite;
        let size = (bounds.max - bounds.min).as_uvec2();
        size.x + size.y > SMALL && u.step.x != 0 && u.step.y != 0 && flags & ZOOMED == 0
    }

    #[inline(always)]
    pub fn stripes(&self) -> Stripes {
        if self.is_long() { Stripe::of(self.sprite) } else { [None; 2] }
    }

    /// [`next_column`](Self::next_column), with only the chunks that lie in both stripes.
    #[inline(always)]
    pub fn next_within<'s>(
        &mut self,
        stripes: &Stripes,
        strip: &'s Strip,
        queued: usize,
    ) -> Option<Chunks<'s>> {
        if let Some(thinner) = &stripes[0] {
            let column = self.left / 8;
            let missed = thinner.columns_missed(self.corner + IVec2::new(8 * column as i32, 0));
            self.left = self.left.max(column.saturating_add(missed).saturating_mul(8));
        }
        let mut chunks = self.next_column(strip, queued)?;
        for stripe in stripes.iter().flatten() {
            chunks.rows &= stripe.rows(chunks.top);
        }
        Some(chunks)
    }
}

type Stripes = [Option<Stripe>; 2];

/// Eight pixels' columns in the frame of an upright sprite.
pub(super) struct UprightColumn<'a> {
    /// A bit for each that falls in the frame.
    pub pixels: u8,
    words: &'a [u32],
    leftmost: u32,
    pitch: u32,
    mirrored: bool,
}

impl UprightColumn<'_> {
    /// Those of a row of the frame. Some pixel must fall in it, and only such pixels are right.
    #[inline(always)]
    pub fn texels<S: Simd>(&self, simd: S, row: u32) -> u32x8<S> {
        let first = (self.leftmost + row * self.pitch) as usize;
        let eight = u32x8::from_slice(simd, &self.words[first..][..8]);
        if self.mirrored { eight.reverse() } else { eight }
    }
}

/// This and the next are functions of their own, so that the commonest loops keep their registers.
#[simd]
fn long_addresses<S: Simd>(
    simd: S,
    sweep: &mut Sweep<'_>,
    strip: &Strip,
    queue: &mut Queue,
) -> usize {
    let (Placed { u, v, .. }, stripes) = (sweep.sprite, sweep.stripes());
    let (frame, mut len) = (sweep.frame(simd), 0);
    while let Some(chunks) = sweep.next_within(&stripes, strip, len) {
        let (top_u, top_v) = (across(simd, u, chunks.top), across(simd, v, chunks.top));
        for (row, place) in chunks {
            let down = |axis: &Axis| axis.step.y.wrapping_mul(row) as u32;
            let (inside, addresses) = frame.addresses(top_u + down(u), top_v + down(v));
            queue.push_if_any(&mut len, place & (inside | !0xff), addresses);
        }
    }
    len
}

/// Any style on any art, pixel by pixel.
#[simd]
fn styled_texels<S: Simd>(
    simd: S,
    sweep: &mut Sweep<'_>,
    strip: &Strip,
    queue: &mut Queue,
) -> usize {
    let (sprite, stripes, mut len) = (sweep.sprite, sweep.stripes(), 0);
    while let Some(chunks) = sweep.next_within(&stripes, strip, len) {
        let (top, at_top) = (chunks.top, sweep.maps_at(simd, chunks.top));
        for (row, place) in chunks {
            let maps = sweep.maps_below(at_top, top, row);
            let colors = styles::styled_colors(simd, sprite, sweep.tables, maps, place as u8);
            let seen = !colors.simd_eq(0).to_bitmask() as u32;
            queue.push_if_any(&mut len, place & seen, colors.to_array());
        }
    }
    len
}

/// What turns a sprite's maps into addresses, in every lane.
pub(super) struct FrameLanes<S: Simd> {
    shifts: [u32x8<S>; 2],
    size: [u32x8<S>; 2],
    pitch: u32x8<S>,
    address: u32x8<S>,
    void: u32x8<S>,
}

impl<S: Simd> FrameLanes<S> {
    /// A bit for each pixel that falls in the frame, and its texel's address.
    #[inline(always)]
    pub fn addresses(&self, u: u32x8<S>, v: u32x8<S>) -> (u32, [u32; 8]) {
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
pub(super) fn across<S: Simd>(simd: S, axis: &Axis, first: IVec2) -> u32x8<S> {
    u32x8::from_fn(simd, |lane| lane as u32) * axis.step.x as u32 + axis.at(first)
}

/// The chunks of one column that are open and within a sprite's bounds.
pub(super) struct Chunks<'a> {
    /// The place of the column's top chunk.
    first: u32,
    /// The canvas pixel at the column's top left.
    pub top: IVec2,
    pub rows: u64,
    pub pixels: u8,
    open: &'a [u8; COLUMN],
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
        Some((
            row as i32,
            (self.first + (row << 8)) | u32::from(self.open[row as usize] & self.pixels),
        ))
    }
}
