//! Lights a page in blocks of 16x16 pixels, which take their tiles' lamps one by one.

mod columns;
pub(super) mod glimmers;
mod receivers;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask32x16};
use fearless_simd_macros::simd;
use glam::{IVec2, IVec3};
use rayon::prelude::*;

use crate::Rect;
use crate::draw::blend::ALPHA;
use crate::draw::compose::stride;
use crate::draw::light::field::{FILM_ROUNDING, Field, SHARE_BITS, UNOBSTRUCTED};
use crate::draw::light::lamp::{ONE, SHADOWED};
use crate::draw::light::{Lit, Region, Twins};
use crate::draw::page::Page;
use crate::draw::zoom::Zoom;
use columns::Columns;
use receivers::{Lanes, Receivers, cell_index, quotient, weighted};

/// Pixels along the side of a block. A row of one is a vector, and a row of blocks is a task.
const SIDE: usize = 16;

struct Job<'a> {
    lit: &'a Lit,
    twins: &'a Twins<Vec<u32>>,
    regions: Vec<Region>,
    zoom: Zoom,
    /// The page's, and the words from one of its rows to the next.
    area: Rect,
    stride: usize,
}

/// Lights a drawn page. `threads` is one, or all of rayon's current pool.
pub(super) fn light(
    (level, threads): (Level, usize),
    (page, lit): (&Page<'_>, &Lit),
    twins: &Twins<Vec<u32>>,
    pixels: &mut [u32],
) {
    let ((regions, zoom), stride) = (page.lit_regions(lit), stride(page.area.size()));
    let job = &Job { lit, twins, regions: regions.collect(), zoom, area: page.area, stride };
    let band = |(index, pixels): (usize, &mut [u32])| {
        dispatch!(level, simd => light_band(simd, job, index * SIDE, pixels));
    };
    if threads == 1 {
        pixels.chunks_mut(SIDE * stride).enumerate().for_each(band);
    } else {
        pixels.par_chunks_mut(SIDE * stride).enumerate().with_max_len(1).for_each(band);
    }
}

/// One row of a block.
#[derive(Clone, Copy)]
struct Row<S: Simd> {
    receivers: Receivers<S>,
    /// The tile that each lane takes its lamps from, and the lanes that have yet to.
    tiles: Lanes<S>,
    waiting: u16,
    sum: [Lanes<S>; 3],
}

impl<S: Simd> Row<S> {
    /// With all light but that of the lamps. Only the `waiting` lanes have any colour that takes light.
    #[inline(always)]
    fn new(field: &Field, pixels: [Lanes<S>; 2], relief: Lanes<S>, waiting: u16) -> Self {
        let receivers = Receivers::new(relief.simd, pixels, relief, &field.banding);
        let (tiles, sum) = (cell_index(&field.tiles, receivers.ground), receivers.daylight(field));
        Self { receivers, tiles, waiting, sum }
    }

    /// Whether all waiting lanes lie in the tiles of the first and the last, and those have no lamps.
    #[inline(always)]
    fn has_no_lamps(&self, field: &Field) -> bool {
        let ends = [self.waiting.trailing_zeros(), self.waiting.ilog2()];
        let [first, last] = ends.map(|lane| self.tiles[lane as usize]);
        let inside = (self.tiles.simd_eq(first) | self.tiles.simd_eq(last)).to_bitmask() as u16;
        field.listed(first).is_empty()
            && field.listed(last).is_empty()
            && self.waiting & !inside == 0
    }
}

/// `pixels` start at the page's row `top`.
#[simd]
fn light_band<S: Simd>(simd: S, job: &Job<'_>, top: usize, pixels: &mut [u32]) {
    let (Job { lit, twins, zoom, area, stride, .. }, zero) = (job, Lanes::splat(simd, 0));
    let [darks, reliefs, unveileds, shares, raiseds, films] =
        twins.each_ref().map(|words| words.get(top * stride..).unwrap_or_default());
    let mixes = !unveileds.is_empty() || !shares.is_empty();
    let band = Rect::new(area.min.x, area.min.y + top as i32, area.size().x, SIDE as u32);
    let (field, mut rows, mut starts) =
        (&*lit.field, Vec::with_capacity(SIDE), Vec::with_capacity(SIDE));
    // For each row in which something flat lies on relief, the same row as flat ground.
    let mut grounds = Vec::new();
    for &Region { area, shift } in &job.regions {
        let Rect { min, max } = area.intersection(band);
        if min.y >= max.y {
            continue;
        }
        // Unzoomed, blocks then start where tiles do. A narrow region gains more from having one block fewer.
        let is_narrow = max.x - min.x < 4 * SIDE as i32;
        let first = min.x - if is_narrow { 0 } else { (min.x + shift.x).rem_euclid(SIDE as i32) };
        for left in (first..max.x).step_by(SIDE) {
            let (left, right) = (left.max(min.x), (left + SIDE as i32).min(max.x));
            let columns = Columns::new(simd, (right - left) as usize);
            let x = Lanes::from_fn(simd, |lane| {
                zoom.unzoomed((left + lane as i32).min(right - 1)) + shift.x
            });
            let mixing = |start: usize| {
                mixes.then(|| [columns.load(unveileds, start), columns.load(shares, start)])
            };
            let over_relief =
                |start: usize| [columns.load(raiseds, start), columns.load(films, start)];
            for y in min.y..max.y {
                let at = (IVec2::new(left, y) - band.min).as_uvec2();
                let start = at.y as usize * stride + at.x as usize;
                let colors = [columns.load(pixels, start), columns.load(darks, start)];
                let waiting = has_color(colors[0] ^ colors[1]).to_bitmask() as u16;
                if waiting == 0 {
                    continue;
                }
                let (y, relief) = (zero + zoom.unzoomed(y) + shift.y, columns.load(reliefs, start));
                let row = Row::new(field, [x, y], relief, waiting);
                let has_ground = !raiseds.is_empty()
                    && (has_color(relief) & has_film(colors[0], over_relief(start))).any_true();
                if has_ground {
                    grounds.push(Row::new(field, [x, y], zero, waiting));
                } else if row.has_no_lamps(field) {
                    let (light, threshold) = (clamped(field, row.sum), row.receivers.threshold);
                    let lit = lit_colors(field, (colors, mixing(start)), light, threshold);
                    columns.store(lit, pixels, start);
                    continue;
                }
                rows.push(row);
                starts.push((start, has_ground.then(|| grounds.len() - 1)));
            }
            if rows.is_empty() {
                continue;
            }
            add_lamps(simd, lit, &mut rows);
            add_lamps(simd, lit, &mut grounds);
            for (row, &(start, ground)) in rows.iter().zip(&starts) {
                let colors = [columns.load(pixels, start), columns.load(darks, start)];
                let mut light = clamped(field, row.sum);
                if let Some(ground) = ground {
                    let lights = [light, clamped(field, grounds[ground].sum)];
                    light = shared_light(
                        lights,
                        colors,
                        columns.load(shares, start),
                        over_relief(start),
                    );
                }
                let lit =
                    lit_colors(field, (colors, mixing(start)), light, row.receivers.threshold);
                columns.store(lit, pixels, start);
            }
            rows.clear();
            grounds.clear();
            starts.clear();
        }
    }
}

/// A block lies in several tiles only under zoom, on a plane, or where something stands.
#[simd]
fn add_lamps<S: Simd>(simd: S, lit: &Lit, rows: &mut [Row<S>]) {
    let (field, words) = (&*lit.field, lit.field.words.words());
    while let Some(row) = rows.iter().find(|row| row.waiting != 0) {
        let tile = row.tiles[row.waiting.trailing_zeros() as usize];
        let list = field.listed(tile);
        // For each row: its lanes in this tile, and the first and the last row of ground under those.
        let (mut lanes, mut top, mut bottom) = ([0; SIDE], [i32::MAX; SIDE], [i32::MIN; SIDE]);
        for (index, row) in rows.iter_mut().enumerate() {
            let (inside, y) = (row.tiles.simd_eq(tile), row.receivers.ground[1]);
            lanes[index] = inside.to_bitmask() as u16;
            row.waiting &= !lanes[index];
            if lanes[index] != 0 {
                (top[index], bottom[index]) = (y.reduce_min(), y.reduce_max());
            }
        }
        let [top, bottom] = [Lanes::load_array(simd, top), Lanes::load_array(simd, bottom)];
        for &listed in list {
            let lamp = field.lamps[(listed & !UNOBSTRUCTED) as usize];
            let flags = lamp.flags & !if listed & UNOBSTRUCTED != 0 { SHADOWED } else { 0 };
            let radius = if lamp.reach == i32::MAX { 1 << 29 } else { lamp.half_side };
            let near = bottom.simd_ge(lamp.center.y - radius) & top.simd_lt(lamp.center.y + radius);
            let mut near = near.to_bitmask() as u16;
            while near != 0 {
                let index = near.trailing_zeros() as usize;
                let (Row { receivers, sum, .. }, lanes) =
                    (&mut rows[index], mask32x16::from_bitmask(simd, lanes[index].into()));
                receivers.add_lamp((lit, words), (&lamp, flags), lanes, sum);
                near &= near - 1;
            }
        }
    }
}

#[inline(always)]
fn has_color<S: Simd>(words: Lanes<S>) -> mask32x16<S> {
    (words & !ALPHA as i32).simd_ne(0)
}

/// Whether anything that takes the ground's light shows in a pixel.
#[inline(always)]
fn has_film<S: Simd>(color: Lanes<S>, [raised, film]: [Lanes<S>; 2]) -> mask32x16<S> {
    raised.simd_ne(0) & has_color((color ^ raised) | film)
}

#[inline(always)]
fn clamped<S: Simd>(field: &Field, [red, green, blue]: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
    let most = field.brightest;
    [red.max(0).min(most), green.max(0).min(most), blue.max(0).min(most)]
}

/// See [`Lit::shared_light`].
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn shared_light<S: Simd>(
    [mut own, ground]: [[Lanes<S>; 3]; 2],
    [color, dark]: [Lanes<S>; 2],
    share: Lanes<S>,
    [raised, film]: [Lanes<S>; 2],
) -> [Lanes<S>; 3] {
    let share = film.simd_eq(0).select(film, share);
    for ((own, ground), shift) in own.iter_mut().zip(ground).zip([0_u32, 8, 16]) {
        let (color, dark, share) =
            ((color >> shift) & 255, (dark >> shift) & 255, (share >> shift) & 255);
        let whole = (dark + share).simd_gt(255).select(share, color - dark);
        let over = color - ((raised >> shift) & 255);
        let lost = ((film >> shift) & 255) - over.max(0) - FILM_ROUNDING as i32;
        let mixed =
            *own + times_share(ground - *own, over, whole) + times_share(ground, lost, whole);
        *own = raised.simd_eq(0).select(*own, mixed.min(own.max(ground)));
    }
    own
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn times_share<S: Simd>(light: Lanes<S>, part: Lanes<S>, whole: Lanes<S>) -> Lanes<S> {
    let share = quotient(part.max(0) << SHARE_BITS, whole.max(part).max(1));
    (light * share + (1 << SHARE_BITS >> 1)) >> SHARE_BITS
}

/// See [`Field::lit_color`]. `mixing` has the unveiled twin and the share, if either was drawn.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn lit_colors<S: Simd>(
    field: &Field,
    ([color, dark], mixing): ([Lanes<S>; 2], Option<[Lanes<S>; 2]>),
    light: [Lanes<S>; 3],
    threshold: Lanes<S>,
) -> Lanes<S> {
    let (alpha, mut lit) = ((color >> 24) & 255, color & ALPHA as i32);
    for (mut light, shift) in light.into_iter().zip([0_u32, 8, 16]) {
        let (bright, dark) = ((color >> shift) & 255, (dark >> shift) & 255);
        let mut least = Lanes::splat(color.simd, 0);
        if let Some([unveiled, share]) = mixing {
            let (art, share) = ((unveiled >> shift) & 255, (share >> shift) & 255);
            let whitening = quotient(art.max((unveiled >> 24) & 255) * ONE + art - 1, art.max(1));
            light = art.simd_eq(0).select(light, light.min(whitening));
            let restored = (dark + weighted(share, light)).min(bright);
            least = (dark + share).simd_gt(255).select(restored, least);
        }
        lit |= (dark + weighted(bright - dark, light)).max(least).min(bright.max(alpha)) << shift;
    }
    if field.ramps.is_none() {
        return lit;
    }
    Lanes::from_fn(color.simd, |lane| {
        let light = IVec3::new(light[0][lane], light[1][lane], light[2][lane]);
        let ramped = field.ramped(color[lane] as u32, dark[lane] as u32, light, threshold[lane]);
        ramped.map_or(lit[lane], |color| color as i32)
    })
}
