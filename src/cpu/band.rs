//! Draws one band of the canvas.
//!
//! The first pass goes from the front to the back. It writes each pixel's topmost opaque texel, and
//! notes the translucent sprites that can still be seen. The second takes those from the back to the
//! front, with the coverage rewound to what it was at each, so they blend in the reference's order.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use fearless_simd_macros::simd;

use super::chunks::{Queue, Sweep};
use super::extents::{Extents, GROUP};
use super::strip::{Strip, bits, chunk_of};
use super::{Below, lanes};
use crate::Rect;
use crate::draw::blend::{ALPHA, WHITE};
use crate::draw::page::Page;
use crate::draw::pass::{Setting, Source};
use crate::draw::place::Placed;
use crate::draw::records::{ADD, MODAL, MULTIPLY, SHEER, SOLID, unpair};

pub(super) struct Band<'a> {
    pub page: &'a Page<'a>,
    pub extents: &'a Extents,
    pub below: Below,
    /// Canvas pixels.
    pub area: Rect,
}

/// One thread's working memory.
#[derive(Default)]
pub(super) struct Scratch {
    strip: Strip,
    queue: Box<Queue>,
    translucent: Vec<Deferred>,
    /// The places that have been covered since the first translucent sprite, in order. A pixel is
    /// covered once, so it is bounded.
    covered: Vec<u32>,
}

struct Deferred {
    setting: u32,
    item: u32,
    /// How much had been covered when it was met.
    covered: u32,
}

/// Draws into `pixels`, whose rows are `stride` words apart.
#[simd]
pub(super) fn draw<S: Simd>(
    simd: S,
    band: &Band<'_>,
    scratch: &mut Scratch,
    pixels: &mut [u32],
    stride: usize,
) {
    scratch.strip.reset(band.area.size(), band.page.background);
    if band.below == Below::Pixels {
        scratch.strip.copy_from(pixels, stride);
    }
    if let Some(last) = band.page.runs.last() {
        let mut held = band.hold(last.setting);
        band.cover(simd, &mut held, scratch);
        while let Some(Deferred { setting, item, covered }) = scratch.translucent.pop() {
            scratch.strip.reopen(scratch.covered.drain(covered as usize..));
            if held.index != setting {
                held = band.hold(setting);
            }
            draw_item(simd, band, &held, item, true, scratch);
        }
    }
    scratch.strip.copy_to(pixels, stride);
}

/// A setting and its source, looked up once for all the items that share them.
struct Held<'a> {
    index: u32,
    setting: &'a Setting,
    source: Source<'a>,
}

impl<'a> Band<'a> {
    #[inline(always)]
    fn hold(&self, index: u32) -> Held<'a> {
        let setting = &self.page.settings[index as usize];
        Held { index, setting, source: self.page.pass.source(setting.source) }
    }

    #[inline(always)]
    fn cover<S: Simd>(&self, simd: S, held: &mut Held<'a>, scratch: &mut Scratch) {
        let Extents { rows, columns, starts } = self.extents;
        let top = (self.area.min.y - self.page.area.min.y) as u32;
        let (bottom, mut run) = (top + self.area.size().y, starts.len() - 1);
        for (group, extents) in rows.as_chunks::<GROUP>().0.iter().enumerate().rev() {
            if group % 16 == 0 && scratch.strip.is_full() {
                return;
            }
            let mut hits = crossing(simd, extents, top, bottom);
            while hits != 0 {
                let index = group * GROUP + hits.ilog2() as usize;
                hits ^= 1 << hits.ilog2();
                let rows = unpair(extents[index % GROUP]);
                let rows = bits(rows.x.max(top) - top, rows.y.min(bottom) - top);
                if !scratch.strip.any_open(unpair(columns[index]), rows) {
                    continue;
                }
                if starts[run] > index {
                    run = starts[..run].partition_point(|&start| start <= index) - 1;
                    *held = self.hold(self.page.runs[run].setting);
                }
                let item = self.page.runs[run].items.start + (index - starts[run]) as u32;
                if draw_item(simd, self, held, item, false, scratch) {
                    let covered = scratch.covered.len() as u32;
                    scratch.translucent.push(Deferred { setting: held.index, item, covered });
                }
            }
        }
    }
}

/// Draws an item's opaque texels or, with `blending`, its others. Says whether it may have others.
#[simd]
fn draw_item<S: Simd>(
    simd: S,
    band: &Band<'_>,
    held: &Held<'_>,
    item: u32,
    blending: bool,
    scratch: &mut Scratch,
) -> bool {
    let Held { setting, source, .. } = held;
    let Some(pose) = source.pose_of_item(setting, item) else { return false };
    if !blending && (pose.flags & (ADD | MULTIPLY | MODAL) != 0 || pose.tint < ALPHA) {
        return true;
    }
    let sprite = band.page.place_on_page(setting, &pose, &source.tables);
    let Some(mut sweep) = Sweep::new(&sprite, &source.tables, band.area) else { return false };
    if !blending && sprite.flags & SOLID == 0 {
        return sprite.flags & SHEER != 0;
    }
    let Scratch { strip, queue, translucent, covered } = scratch;
    let mut sheer = false;
    while let Some(len) = sweep.next(simd, strip, queue) {
        if blending {
            blend(simd, &sprite, queue, len, strip);
            continue;
        }
        sheer |= sprite.flags & SHEER != 0 && any_sheer(simd, queue, len);
        cover(simd, sprite.tint, queue, len, strip);
        if !translucent.is_empty() {
            let kept = queue.places[..len].iter().filter(|&&place| place as u8 != 0);
            covered.extend(kept);
        }
    }
    sheer
}

/// Whether any queued texel that can be seen is translucent.
#[inline(always)]
fn any_sheer<S: Simd>(simd: S, queue: &Queue, len: usize) -> bool {
    let mut any = 0;
    for (texels, &place) in queue.values[..len].iter().zip(&queue.places) {
        any |= ((u32x8::load_array_ref(simd, texels) >> 24) - 1).simd_lt(254).to_bitmask() as u8
            & place as u8;
    }
    any != 0
}

/// Writes and closes the queue's opaque texels. Its places are left with just those pixels.
#[inline(always)]
fn cover<S: Simd>(simd: S, tint: u32, queue: &mut Queue, len: usize, strip: &mut Strip) {
    let columns = &mut strip.columns[..];
    let open_rows = &mut strip.open_rows[..columns.len()];
    for (texels, place) in queue.values[..len].iter().zip(&mut queue.places) {
        let mut colors = u32x8::load_array_ref(simd, texels);
        *place &= (colors >> 24).simd_eq(255).to_bitmask() as u32 | !0xff;
        if tint != WHITE {
            colors = lanes::modulate(colors, u32x8::splat(simd, tint));
        }
        let (index, row) = chunk_of(*place);
        let (column, wanted) = (&mut columns[index], mask32x8::from_bitmask(simd, (*place).into()));
        let chunk = &mut column.pixels[row];
        wanted.select(colors, u32x8::load_array_ref(simd, chunk)).store_array(chunk);
        column.open[row] ^= *place as u8;
        open_rows[index] ^= u64::from(column.open[row] == 0) << row;
    }
}

#[inline(always)]
fn blend<S: Simd>(simd: S, sprite: &Placed, queue: &Queue, len: usize, strip: &mut Strip) {
    let (columns, tint, flags) = (&mut strip.columns[..], sprite.tint, sprite.flags);
    for (texels, &place) in queue.values[..len].iter().zip(&queue.places) {
        let wanted = mask32x8::from_bitmask(simd, place.into());
        let mut colors = wanted.select(u32x8::load_array_ref(simd, texels), u32x8::splat(simd, 0));
        if tint != WHITE {
            colors = lanes::modulate(colors, u32x8::splat(simd, tint));
        }
        let (column, row) = chunk_of(place);
        let chunk = &mut columns[column].pixels[row];
        let canvas = u32x8::load_array_ref(simd, chunk);
        match sprite.mode() {
            0 => lanes::blend(simd, canvas, colors, flags),
            mode => lanes::blend_in_mode(simd, canvas, colors, mode),
        }
        .store_array(chunk);
    }
}

/// A bit for each extent that has a row from `top` up to `bottom`.
#[inline(always)]
fn crossing<S: Simd>(simd: S, extents: &[u32; GROUP], top: u32, bottom: u32) -> u64 {
    let mut hits = 0;
    for (index, eight) in extents.as_chunks::<8>().0.iter().enumerate() {
        let extents = u32x8::load_array_ref(simd, eight).cast_signed();
        let crosses =
            (extents & 0xffff).simd_lt(bottom as i32) & (extents >> 16).simd_gt(top as i32);
        hits |= crosses.to_bitmask() << (8 * index);
    }
    hits
}
