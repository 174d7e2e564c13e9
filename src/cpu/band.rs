//! Draws one band of the canvas.
//!
//! The first pass goes from the front to the back. It writes each pixel's topmost opaque texel, and
//! notes the translucent sprites that can still be seen. The second takes those from the back to the
//! front, with the coverage rewound to what it was at each, so they blend in the reference's order.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use fearless_simd_macros::simd;

use super::chunks::Sweep;
use super::extents::{Extents, GROUP};
use super::flattened::Flattened;
use super::queue::{Queue, Queued};
use super::strip::{Strip, bits, columns_of};
use super::windows::Window;
use super::{Below, effects, lanes, styles};
use crate::Rect;
use crate::draw::blend::{ALPHA, WHITE};
use crate::draw::page::Page;
use crate::draw::pass::{Items, Run, Setting, Source, Sprites};
use crate::draw::place::Placed;
use crate::draw::records::*;
use crate::draw::tables::Tables;

pub(super) struct Band<'a> {
    pub page: &'a Page<'a>,
    pub extents: &'a Extents,
    pub flattened: &'a Flattened,
    pub below: Below,
    /// Canvas pixels.
    pub area: Rect,
}

/// One thread's working memory. It shares no cache line with another's.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Scratch {
    batch: Batch,
    drawing: Drawing,
}

#[derive(Default)]
struct Drawing {
    strip: Strip,
    queue: Box<Queue>,
    translucent: Vec<Met>,
    /// The places that have been covered since the first translucent sprite, in order. A pixel is
    /// covered once, so it is bounded.
    covered: Vec<u32>,
    identity: Vec<u64>,
}

/// Items are placed this many at a time. Their loads then miss the cache together, and their long
/// chains of multiplications overlap.
const BATCH: usize = 16;

#[derive(Clone, Copy)]
struct Met {
    setting: u32,
    item: u32,
    /// For a translucent item, how much had been covered when it was met.
    covered: u32,
}

/// Some items in the order of drawing them, and what placing them has given so far.
#[derive(Default)]
struct Batch {
    items: Vec<Met>,
    poses: [Option<Pose>; BATCH],
    sprites: [Option<Placed>; BATCH],
    windows: [Window; BATCH],
}

/// Draws into `pixels`, whose rows are `stride` words apart.
#[simd]
pub(super) fn draw<S: Simd>(
    simd: S,
    band: &Band<'_>,
    Scratch { batch, drawing }: &mut Scratch,
    pixels: &mut [u32],
    stride: usize,
) {
    drawing.strip.reset(band.area.size(), band.page.background);
    if band.below == Below::Pixels {
        drawing.strip.copy_from(pixels, stride);
    }
    band.cover(simd, batch, drawing);
    while !drawing.translucent.is_empty() {
        let first = drawing.translucent.len().saturating_sub(BATCH);
        batch.items.extend(drawing.translucent.drain(first..).rev());
        draw_batch(simd, band, batch, true, drawing);
    }
    drawing.strip.copy_to(pixels, stride);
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
    fn follow(&self, held: &mut Held<'a>, met: &Met) {
        if held.index != met.setting {
            *held = self.hold(met.setting);
        }
    }

    #[inline(always)]
    fn cover<S: Simd>(&self, simd: S, batch: &mut Batch, drawing: &mut Drawing) {
        let Extents { rows, columns, starts } = self.extents;
        let top = (self.area.min.y - self.page.area.min.y) as u32;
        let (bottom, mut run) = (top + self.area.size().y, starts.len().saturating_sub(1));
        for (group, extents) in rows.as_chunks::<GROUP>().0.iter().enumerate().rev() {
            if group % 16 == 0 && drawing.strip.is_full() {
                break;
            }
            let mut hits = crossing(simd, extents, top, bottom);
            while hits != 0 {
                let index = group * GROUP + hits.ilog2() as usize;
                hits ^= 1 << hits.ilog2();
                let rows = unpair(extents[index % GROUP]);
                let rows = bits(rows.x.max(top) - top, rows.y.min(bottom) - top);
                if !drawing.strip.any_open(unpair(columns[index]), rows) {
                    continue;
                }
                if starts[run] > index {
                    run = starts[..run].partition_point(|&start| start <= index) - 1;
                }
                let Run { setting, items } = &self.page.runs[run];
                let item = items.start + (index - starts[run]) as u32;
                batch.items.push(Met { setting: *setting, item, covered: 0 });
                if batch.items.len() == BATCH {
                    draw_batch(simd, self, batch, false, drawing);
                }
            }
        }
        draw_batch(simd, self, batch, false, drawing);
    }
}

/// Draws the items' opaque texels or, with `blending`, their others. It leaves the batch empty.
#[simd]
fn draw_batch<S: Simd>(
    simd: S,
    band: &Band<'_>,
    Batch { items, poses, sprites, windows }: &mut Batch,
    blending: bool,
    drawing: &mut Drawing,
) {
    let Some(mut held) = items.first().map(|met| band.hold(met.setting)) else { return };
    if let Items::Sprites(Sprites { instances, .. }) = held.source.items {
        // A loop this short has all its loads under way at once. The next one finds them cached.
        let tints = items.iter().filter_map(|met| instances.get(met.item as usize));
        black_box(tints.fold(0, |any, instance| any | instance.tint));
    }
    for (met, pose) in items.iter().zip(&mut *poses) {
        band.follow(&mut held, met);
        *pose = held.source.pose_of_item(held.setting, met.item);
    }
    let has_made = !band.page.pass.made.is_empty();
    if has_made {
        // Likewise for effects' results, since each sprite may have an entry and a block of its own.
        let mut any = 0;
        for (met, pose) in items.iter().zip(&*poses) {
            band.follow(&mut held, met);
            let Some(entry) = pose.map(|it| held.source.tables.details_of(&it).entry) else {
                continue;
            };
            let block = entry.texels.as_ref().map_or(0, |it| it.depth | u32::from(it.is_filled()));
            any |= entry.frame.size | entry.reach | block;
        }
        black_box(any);
    }
    for ((met, pose), sprite) in items.iter().zip(&*poses).zip(&mut *sprites) {
        band.follow(&mut held, met);
        let only_blends = |it: &Pose| it.flags & (ADD | MULTIPLY | MODAL) != 0 || it.tint < ALPHA;
        let (page, Held { setting, source: Source { tables, .. }, .. }) = (band.page, &held);
        *sprite = match *pose {
            Some(pose) if !blending && only_blends(&pose) => None,
            // In this copy the compiler knows that the scale is 1.
            Some(pose) if pose.flags & DETAILED == 0 => {
                let plain = Pose { flags: pose.flags & !DETAILED, ..pose };
                Some(page.place_on_page(setting, &plain, tables))
            }
            Some(pose) => Some(page.place_on_page(setting, &pose, tables)),
            None => None,
        };
    }
    if has_made {
        let mut blocks = [None; BATCH];
        for ((met, sprite), block) in items.iter().zip(&*sprites).zip(&mut blocks) {
            band.follow(&mut held, met);
            let seen = sprite.as_ref().filter(|it| !it.bounds.intersection(band.area).is_empty());
            let entry = seen.map(|it| &held.source.tables.entries[it.entry as usize]);
            *block = entry.and_then(|entry| entry.texels.as_deref());
        }
        effects::fill_here(simd.level(), blocks.into_iter().flatten());
    }
    let mut searched = [None; BATCH];
    // Blending opens pixels again, unless none were covered.
    if Window::pays::<S>() && (!blending || drawing.covered.is_empty()) {
        search_all(
            simd,
            &sprites[..items.len()],
            (band.area, &drawing.strip),
            windows,
            &mut searched,
        );
    }
    for (((met, pose), sprite), &window) in
        items.drain(..).zip(&*poses).zip(&*sprites).zip(&searched)
    {
        band.follow(&mut held, &met);
        if blending {
            drawing.strip.reopen(drawing.covered.drain(met.covered as usize..));
        }
        let is_left = match sprite {
            Some(sprite) => {
                drawing.draw(simd, band, (sprite, window), &held.source.tables, blending)
            }
            None => pose.is_some(),
        };
        if is_left {
            drawing.translucent.push(Met { covered: drawing.covered.len() as u32, ..met });
        }
    }
    // By now the stores of single bytes are done, which a wide load would have to wait for.
    for window in searched.into_iter().flatten().filter(|_| !blending) {
        drawing.strip.note_closed(simd, window.columns());
    }
}

/// All of a batch's searches come before its drawing, so that their long chains overlap too.
#[simd]
fn search_all<'a, S: Simd>(
    simd: S,
    sprites: &[Option<Placed>],
    (area, strip): (Rect, &Strip),
    windows: &'a mut [Window; BATCH],
    searched: &mut [Option<&'a Window>; BATCH],
) {
    for ((sprite, window), searched) in sprites.iter().zip(windows).zip(searched) {
        if let Some(sprite) = sprite {
            *searched = window.search(simd, sprite, area, strip);
        }
    }
}

impl Drawing {
    /// Draws a sprite's opaque texels or, with `blending`, its others. Says whether it has others left.
    #[inline(always)]
    fn draw<S: Simd>(
        &mut self,
        simd: S,
        band: &Band<'_>,
        (sprite, window): (&Placed, Option<&Window>),
        tables: &Tables<'_>,
        blending: bool,
    ) -> bool {
        let Some(mut sweep) = Sweep::new(sprite, tables, band.area) else { return false };
        if !blending && sprite.flags & SOLID == 0 {
            return sprite.flags & SHEER != 0;
        }
        let Self { strip, queue, translucent, covered, identity } = self;
        sweep.window = window;
        let flat;
        if sprite.flags & LAYERED != 0 || sprite.style.palette != 0 {
            flat = band.flattened.find(sprite, tables, band.page.area, identity);
            if let Some(flat) = &flat {
                let flatten =
                    || styles::flat_texels(simd, tables, sprite.entry, sprite.style.palette);
                sweep.take_flat(flat.words.get_or_init(flatten));
            }
        }
        let mut sheer = false;
        while let Some(queued) = sweep.next(simd, strip, queue) {
            if blending {
                blend(simd, sprite, queue, queued, strip);
                continue;
            }
            // The commonest sprite gets a loop of its own, with no test in it.
            sheer |= match (sprite.tint, sprite.flags & SHEER) {
                (WHITE, 0) if queued.words.is_some() => cover_plain(simd, queue, queued, strip),
                _ => cover_any(simd, sprite, queue, queued, strip),
            };
            if window.is_none() {
                strip.note_closed(simd, columns_of(&queue.places[..queued.len]));
            }
            if !translucent.is_empty() {
                covered
                    .extend(queue.places[..queued.len].iter().filter(|&&place| place as u8 != 0));
            }
        }
        sheer
    }
}

/// Writes and closes the queue's opaque texels, and leaves its places with just those pixels.
/// Says whether any texel that can be seen is translucent.
#[inline(always)]
fn cover<S: Simd>(
    simd: S,
    (tint, flags): (u32, u32),
    queue: &mut Queue,
    queued: Queued<'_>,
    strip: &mut Strip,
) -> bool {
    let chunks = &mut strip.chunks[..];
    let (open, mut sheer) = (&mut strip.open[..chunks.len()], 0);
    for (values, place) in queue.values[..queued.len].iter().zip(&mut queue.places) {
        let (mut colors, index) = (queued.texels(simd, values), (*place >> 8) as usize);
        let pixels = open[index] & *place as u8;
        if flags & SHEER != 0 {
            sheer |= ((colors >> 24) - 1).simd_lt(254).to_bitmask() as u8 & pixels;
        }
        let wanted = lanes::mask(simd, pixels) & (colors >> 24).simd_eq(255);
        if tint != WHITE {
            colors = lanes::modulate(colors, u32x8::splat(simd, tint));
        }
        let (chunk, closed) = (&mut chunks[index].0, wanted.to_bitmask() as u8);
        wanted.select(colors, u32x8::load_array_ref(simd, chunk)).store_array(chunk);
        open[index] ^= closed;
        *place = *place & !0xff | u32::from(closed);
    }
    sheer != 0
}

/// [`cover`] for the addresses of cut-out art with no tint. Out of line, it has the registers to itself.
#[simd]
#[inline(never)]
fn cover_plain<S: Simd>(simd: S, queue: &mut Queue, queued: Queued<'_>, strip: &mut Strip) -> bool {
    queued.words.is_some() && cover(simd, (WHITE, 0), queue, queued, strip)
}

/// [`cover`] for any sprite.
#[simd]
fn cover_any<S: Simd>(
    simd: S,
    sprite: &Placed,
    queue: &mut Queue,
    queued: Queued<'_>,
    strip: &mut Strip,
) -> bool {
    cover(simd, (sprite.tint, sprite.flags), queue, queued, strip)
}

#[simd]
fn blend<S: Simd>(simd: S, sprite: &Placed, queue: &Queue, queued: Queued<'_>, strip: &mut Strip) {
    let (chunks, tint, flags) = (&mut strip.chunks[..], sprite.tint, sprite.flags);
    let open = &strip.open[..chunks.len()];
    for (values, &place) in queue.values[..queued.len].iter().zip(&queue.places) {
        let wanted = lanes::mask(simd, open[(place >> 8) as usize] & place as u8);
        let mut colors = wanted.select(queued.texels(simd, values), u32x8::splat(simd, 0));
        if tint != WHITE {
            colors = lanes::modulate(colors, u32x8::splat(simd, tint));
        }
        let chunk = &mut chunks[(place >> 8) as usize].0;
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
