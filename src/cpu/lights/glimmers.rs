//! Draws a page on which everything is [added up](crate::draw::pass::Pass::is_sum).
//!
//! Order makes no difference there. So a sprite that is neither turned nor scaled is simply added
//! row by row, and only the others are left to the usual way.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u32x8};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::Rect;
use crate::cpu::lanes::modulate;
use crate::draw::blend::{ALPHA, WHITE, blend, modulate as tinted};
use crate::draw::compose::stride;
use crate::draw::page::Page;
use crate::draw::pass::Run;
use crate::draw::records::{ADD, UNGROWN, signed_unpair};
use crate::draw::tables::Details;

/// Rows in one task.
const BAND: usize = 32;

struct Stamp<'a> {
    /// Pixels of the page.
    bounds: Rect,
    /// Each is void or opaque.
    texels: &'a [u32],
    tint: u32,
}

/// Draws the background and what it can, and gives the runs that are left. `threads` is one, or all
/// of rayon's current pool.
pub(in crate::cpu) fn add_up(
    (level, threads): (Level, usize),
    page: &Page<'_>,
    pixels: &mut [u32],
) -> Vec<Run> {
    let (stride, mut left) = (stride(page.area.size()), Vec::new());
    let mut bands: Vec<Vec<Stamp<'_>>> = pixels.chunks(BAND * stride).map(|_| Vec::new()).collect();
    for run in page.runs {
        let (setting, source) = (page.setting(run), page.pass.source(page.setting(run).source));
        for item in run.items.clone() {
            let Some(pose) = source.pose_of_item(setting, item) else { continue };
            let Details { entry, .. } = source.tables.details_of(&pose);
            let Some(texels) = entry.texels.as_ref().map(|block| block.words()) else { continue };
            if pose.angle != 0 || pose.growth != UNGROWN || setting.zoomed {
                Run { setting: run.setting, items: item..item + 1 }.append_to(&mut left);
                continue;
            }
            let corner = pose.position - page.area.min - signed_unpair(entry.frame.pivot) / 2;
            let bounds = entry.frame.visible().shifted(corner);
            let seen = bounds.intersection(page.area.shifted(-page.area.min));
            if !seen.is_empty() {
                let bands =
                    &mut bands[seen.min.y as usize / BAND..=(seen.max.y - 1) as usize / BAND];
                bands
                    .iter_mut()
                    .for_each(|band| band.push(Stamp { bounds, texels, tint: pose.tint }));
            }
        }
    }
    let draw = |(index, pixels): (usize, &mut [u32])| {
        let area =
            Rect::new(0, (index * BAND) as i32, stride as u32, (pixels.len() / stride) as u32);
        pixels.fill(page.background);
        dispatch!(level, simd => add_stamps(simd, &bands[index], area, pixels));
    };
    if threads == 1 {
        pixels.chunks_mut(BAND * stride).enumerate().for_each(draw);
    } else {
        pixels.par_chunks_mut(BAND * stride).enumerate().for_each(draw);
    }
    left
}

/// `pixels` are those of `area`, with no gap between rows.
#[simd]
fn add_stamps<S: Simd>(simd: S, stamps: &[Stamp<'_>], area: Rect, pixels: &mut [u32]) {
    let place = |within: Rect, x: i32, y: i32| {
        ((y - within.min.y) * (within.max.x - within.min.x) + x - within.min.x) as usize
    };
    for &Stamp { bounds, texels, tint } in stamps {
        let Rect { min, max } = bounds.intersection(area);
        let (len, color) = ((max.x - min.x) as usize, u32x8::splat(simd, tint | ALPHA));
        let opacity = u32x8::splat(simd, (tint >> 24) * 0x0101_0101);
        for y in min.y..max.y {
            let (chunks, rest) = pixels[place(area, min.x, y)..][..len].as_chunks_mut::<8>();
            let (lights, last) = texels[place(bounds, min.x, y)..][..len].as_chunks::<8>();
            for (chunk, light) in chunks.iter_mut().zip(lights) {
                let mut light = u32x8::load_array_ref(simd, light);
                if tint != WHITE {
                    light = modulate(modulate(light, color), opacity);
                }
                let canvas: u8x32<S> = u32x8::load_array_ref(simd, chunk).bitcast();
                canvas
                    .saturating_add(light.bitcast::<u8x32<S>>())
                    .bitcast::<u32x8<S>>()
                    .store_array(chunk);
            }
            rest.iter_mut()
                .zip(last)
                .for_each(|(pixel, &light)| *pixel = blend(*pixel, tinted(light, tint), ADD));
        }
    }
}
