//! Outlines from one sample of each pixel: a chunk's neighbours are bits of the chunks round it.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use fearless_simd_macros::simd;
use glam::IVec2;

use super::chunks::{Sweep, across};
use super::lanes::{self, gather};
use super::queue::Queue;
use super::strip::{ROWS, Strip};
use super::styles::flashed;
use crate::draw::place::{Axis, Placed};

/// Queues the next columns of an outlined sprite whose texels are plain, and that is neither zoomed
/// nor turned cleanly. It gives the queue's length.
#[simd]
pub(super) fn outlined_texels<S: Simd>(
    simd: S,
    sweep: &mut Sweep<'_>,
    strip: &Strip,
    queue: &mut Queue,
) -> usize {
    let Placed { u, v, style, size, .. } = *sweep.sprite;
    let (frame, outline, mut len) = (sweep.frame(simd), u32x8::splat(simd, style.outline), 0);
    let (texels, is_upright) = (sweep.texels, sweep.sprite.is_upright());
    // Row `r` of the band is at `r + 1`. `drawn` has a bit for each pixel that is not void.
    let (mut colors, mut drawn) = ([[0; 8]; ROWS + 2], [0u8; ROWS + 2]);
    let stripes = sweep.stripes();
    while let Some(chunks) = sweep.next_within(&stripes, strip, len) {
        if chunks.rows == 0 {
            continue;
        }
        let rows = chunks.rows.trailing_zeros() as usize..chunks.rows.ilog2() as usize + 1;
        let above = chunks.top + IVec2::new(0, rows.start as i32 - 1);
        let (mut at_u, mut at_v) = (across(simd, &u, above), across(simd, &v, above));
        let sampled = chunks.pixels | chunks.pixels << 1 | chunks.pixels >> 1;
        let upright = is_upright.then(|| sweep.upright_column(simd, above, sampled));
        for index in rows.start..rows.end + 2 {
            let found = match &upright {
                Some(column) if column.pixels != 0 && at_v[0] >> v.shift < size.y => {
                    let eight = column.texels(simd, at_v[0] >> v.shift);
                    lanes::mask(simd, column.pixels).select(eight, u32x8::splat(simd, 0))
                }
                Some(_) => u32x8::splat(simd, 0),
                None => gather(simd, texels, &frame.addresses(at_u, at_v).1),
            };
            (colors[index], drawn[index]) =
                (found.to_array(), !found.simd_eq(0).to_bitmask() as u8);
            (at_u, at_v) = (at_u + u.step.y as u32, at_v + v.step.y as u32);
        }

        // The pixels beside the column, eight rows at a time.
        let mut beside = [0u64; 2];
        for (side, x, pixel) in [(0, -1, 1), (1, 8, 0x80)] {
            for row in rows.clone().step_by(8).filter(|_| chunks.pixels & pixel != 0) {
                let first = chunks.top + IVec2::new(x, row as i32);
                let (inside, addresses) =
                    frame.addresses(down(simd, &u, first), down(simd, &v, first));
                if inside != 0 {
                    let void = gather(simd, texels, &addresses).simd_eq(0).to_bitmask();
                    beside[side] |= (void ^ 0xff) << row;
                }
            }
        }

        for (row, place) in chunks {
            let (index, own) = (row as usize % ROWS + 1, drawn[row as usize % ROWS + 1]);
            let sides = (beside[0] >> row) as u8 & 1 | ((beside[1] >> row) as u8) << 7;
            let near = drawn[index - 1] | drawn[index + 1] | own << 1 | own >> 1 | sides;
            let found = flashed(simd, u32x8::load_array_ref(simd, &colors[index]), style.flash);
            let found = found.simd_eq(0).select(outline, found);
            queue.push_if_any(&mut len, place & (u32::from(own | near) | !0xff), found.to_array());
        }
    }
    len
}

/// The map at eight pixels from `first` downwards.
#[inline(always)]
fn down<S: Simd>(simd: S, axis: &Axis, first: IVec2) -> u32x8<S> {
    u32x8::from_fn(simd, |lane| lane as u32) * axis.step.y as u32 + axis.at(first)
}
