//! Lights a page in blocks of 16x16 pixels, which take their tiles' lamps one by one.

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
use crate::draw::light::field::{Field, UNOBSTRUCTED};
use crate::draw::light::lamp::SHADOWED;
use crate::draw::light::{Lit, Region};
use crate::draw::page::Page;
use crate::draw::zoom::Zoom;
use receivers::{Lanes, Receivers, cell_index, weighted};

/// Pixels along the side of a block. A row of one is a vector, and a row of blocks is a task.
const SIDE: usize = 16;

/// A page's twins, laid out as its own pixels are. Each is empty if the page has none.
#[derive(Default)]
pub(super) struct Twins {
    pub dark: Vec<u32>,
    pub relief: Vec<u32>,
}

struct Job<'a> {
    lit: &'a Lit,
    twins: &'a Twins,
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
    twins: &Twins,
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

/// `pixels` start at the page's row `top`.
#[simd]
fn light_band<S: Simd>(simd: S, job: &Job<'_>, top: usize, pixels: &mut [u32]) {
    let (Job { lit, twins, zoom, area, stride, .. }, zero) = (job, Lanes::splat(simd, 0));
    let band = Rect::new(area.min.x, area.min.y + top as i32, area.size().x, SIDE as u32);
    let (field, mut rows, mut starts) =
        (&*lit.field, Vec::with_capacity(SIDE), Vec::with_capacity(SIDE));
    for &Region { area, shift } in &job.regions {
        let Rect { min, max } = area.intersection(band);
        // Unzoomed, blocks then start where tiles do.
        let first = min.x - (min.x + shift.x).rem_euclid(SIDE as i32);
        for left in (first..max.x).step_by(SIDE).filter(|_| min.y < max.y) {
            let (left, right) = (left.max(min.x), (left + SIDE as i32).min(max.x));
            let len = (right - left) as usize;
            let x = Lanes::from_fn(simd, |lane| {
                zoom.unzoomed((left + lane as i32).min(right - 1)) + shift.x
            });
            let twin = |words: &[u32], start: usize| {
                if words.is_empty() {
                    zero
                } else {
                    load(simd, &words[top * stride + start..][..len])
                }
            };
            for y in min.y..max.y {
                let at = (IVec2::new(left, y) - band.min).as_uvec2();
                let start = at.y as usize * stride + at.x as usize;
                let (pixels, dark) = (&mut pixels[start..][..len], twin(&twins.dark, start));
                if ((load(simd, pixels) ^ dark) & !ALPHA as i32).simd_eq(0).all_true() {
                    continue;
                }
                let (y, relief) = (zero + zoom.unzoomed(y) + shift.y, twin(&twins.relief, start));
                let receivers = Receivers::new(simd, [x, y], relief, &field.banding);
                let (tiles, sum) =
                    (cell_index(&field.tiles, receivers.ground), receivers.daylight(field));
                if field.listed(tiles[0]).is_empty() && tiles.simd_eq(tiles[0]).all_true() {
                    store(
                        lit_colors(field, [load(simd, pixels), dark], sum, receivers.threshold),
                        pixels,
                    );
                } else {
                    rows.push(Row { receivers, tiles, waiting: u16::MAX, sum });
                    starts.push(start);
                }
            }
            add_lamps(simd, lit, &mut rows);
            for (row, &start) in rows.iter().zip(&starts) {
                let pixels = &mut pixels[start..][..len];
                let colors = [load(simd, pixels), twin(&twins.dark, start)];
                store(lit_colors(field, colors, row.sum, row.receivers.threshold), pixels);
            }
            rows.clear();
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

/// Up to sixteen words, and then zeros.
#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u32]) -> Lanes<S> {
    match bytemuck::cast_slice(words).try_into() {
        Ok(whole) => Lanes::load_array_ref(simd, whole),
        Err(_) => Lanes::from_fn(simd, |lane| words.get(lane).map_or(0, |&word| word as i32)),
    }
}

#[inline(always)]
fn store<S: Simd>(lanes: Lanes<S>, words: &mut [u32]) {
    match <&mut [u32; SIDE]>::try_from(&mut *words) {
        Ok(whole) => lanes.cast_unsigned().store_array(whole),
        Err(_) => words.copy_from_slice(&lanes.cast_unsigned().as_array()[..words.len()]),
    }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn lit_colors<S: Simd>(
    field: &Field,
    [color, dark]: [Lanes<S>; 2],
    [red, green, blue]: [Lanes<S>; 3],
    threshold: Lanes<S>,
) -> Lanes<S> {
    let most = field.brightest;
    let light = [red.max(0).min(most), green.max(0).min(most), blue.max(0).min(most)];
    let (alpha, mut lit) = ((color >> 24) & 255, color & ALPHA as i32);
    for (light, shift) in light.into_iter().zip([0_u32, 8, 16]) {
        let (bright, dark) = ((color >> shift) & 255, (dark >> shift) & 255);
        lit |= (dark + weighted(bright - dark, light)).max(0).min(bright.max(alpha)) << shift;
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
