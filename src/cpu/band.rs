//! Draws one band of the canvas.
//!
//! The first pass goes from the front to the back. It writes each pixel's topmost opaque texel, and
//! notes the translucent sprites that can still be seen. The second takes those from the back to the
//! front, with the coverage rewound to what it was at each, so they blend in the reference's order.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};
use fearless_simd_macros::simd;

use super::chunks::{Queue, Sweep};
use super::coverage::{Coverage, ROWS, bits};
use super::extents::{Extents, GROUP, places};
use super::lanes;
use crate::Rect;
use crate::math::blend::{ALPHA, WHITE};
use crate::math::place::{Placed, place};
use crate::math::records::{ADD, MULTIPLY, Pose, SHEER, SOLID, unpair};
use crate::scene::order::{DrawList, Overlay, Plane};

pub(super) struct Band<'a> {
    pub list: &'a DrawList<'a>,
    pub plane: &'a Plane,
    pub extents: &'a Extents,
    /// Canvas pixels.
    pub area: Rect,
    pub pixels: &'a mut [u32],
    pub stride: usize,
}

#[derive(Default)]
pub(super) struct Scratch {
    coverage: Coverage,
    queue: Box<Queue>,
    translucent: Vec<Deferred>,
}

struct Deferred {
    pool: Option<u32>,
    item: u32,
    mark: u32,
}

#[simd]
pub(super) fn draw<S: Simd>(simd: S, mut band: Band<'_>, scratch: &mut Scratch) {
    band.pixels.fill(band.plane.background);
    scratch.coverage.reset(band.area.size(), band.list.needs & (SHEER | ADD) != 0);
    band.cover(simd, scratch);
    while let Some(Deferred { pool, item, mark }) = scratch.translucent.pop() {
        scratch.coverage.rewind(mark);
        if let Some(pose) = band.list.pose(pool, item) {
            band.blend_sprite(simd, &pose, pool, scratch);
        }
    }
}

impl Band<'_> {
    #[inline(always)]
    fn cover<S: Simd>(&mut self, simd: S, scratch: &mut Scratch) {
        let top = (self.area.min.y - self.list.area.min.y) as u32;
        let bottom = top + self.area.size().y;
        let mut end = self.extents.rows.len();
        for segment in self.list.segments(self.plane).iter().rev() {
            let start = end - places(segment);
            let groups = self.extents.rows[start..end].as_chunks::<GROUP>().0;
            for (group, extents) in groups.iter().enumerate().rev() {
                if group % 16 == 0 && scratch.coverage.is_full() {
                    return;
                }
                let mut hits = crossing(simd, extents, top, bottom);
                while hits != 0 {
                    let index = group * GROUP + hits.ilog2() as usize;
                    hits ^= 1 << hits.ilog2();
                    let rows = unpair(extents[index % GROUP]);
                    let rows = bits(rows.x.max(top) - top, rows.y.min(bottom) - top);
                    if scratch.coverage.any_open(unpair(self.extents.columns[start + index]), rows)
                    {
                        self.cover_item(
                            simd,
                            segment.pool,
                            segment.items.start + index as u32,
                            scratch,
                        );
                    }
                }
            }
            end = start;
        }
    }

    #[inline(always)]
    fn cover_item<S: Simd>(
        &mut self,
        simd: S,
        pool: Option<u32>,
        item: u32,
        scratch: &mut Scratch,
    ) {
        let Some(pose) = self.list.pose(pool, item) else { return };
        if pose.flags & (ADD | MULTIPLY) == 0 && pose.tint >= ALPHA {
            let tables = self.list.tables(pool);
            let sprite = place(&pose, &tables, self.plane.overlay == Overlay::Shade);
            let Some(mut sweep) = Sweep::new(&sprite, &tables, self.area) else { return };
            while sprite.flags & SOLID != 0
                && sweep.next(simd, &scratch.coverage, &mut scratch.queue)
            {
                self.cover_chunks(simd, &sprite, &scratch.queue, &mut scratch.coverage);
            }
            if sprite.flags & SHEER == 0 {
                return;
            }
        }
        scratch.translucent.push(Deferred { pool, item, mark: scratch.coverage.mark() });
    }

    #[inline(always)]
    fn cover_chunks<S: Simd>(
        &mut self,
        simd: S,
        sprite: &Placed,
        queue: &Queue,
        coverage: &mut Coverage,
    ) {
        for (texels, place) in queue.values[..queue.len].iter().zip(&queue.places) {
            let mut colors = u32x8::load_array_ref(simd, texels);
            let opaque = (colors >> 24).simd_eq(255).to_bitmask() as u8 & *place as u8;
            if sprite.tint != WHITE {
                colors = lanes::modulate(colors, u32x8::splat(simd, sprite.tint));
            }
            let canvas = self.chunk(place >> 8);
            let wanted = mask32x8::from_bitmask(simd, opaque.into());
            wanted.select(colors, u32x8::from_slice(simd, canvas)).store_slice(canvas);
            coverage.close(place >> 8, opaque);
        }
    }

    #[inline(always)]
    fn blend_sprite<S: Simd>(
        &mut self,
        simd: S,
        pose: &Pose,
        pool: Option<u32>,
        scratch: &mut Scratch,
    ) {
        let tables = self.list.tables(pool);
        let sprite = place(pose, &tables, self.plane.overlay == Overlay::Shade);
        let Some(mut sweep) = Sweep::new(&sprite, &tables, self.area) else { return };
        let Scratch { coverage, queue, .. } = scratch;
        while sweep.next(simd, coverage, queue) {
            for (texels, place) in queue.values[..queue.len].iter().zip(&queue.places) {
                let wanted = mask32x8::from_bitmask(simd, (*place).into());
                let mut colors =
                    wanted.select(u32x8::load_array_ref(simd, texels), u32x8::splat(simd, 0));
                if sprite.tint != WHITE {
                    colors = lanes::modulate(colors, u32x8::splat(simd, sprite.tint));
                }
                let canvas = self.chunk(place >> 8);
                lanes::blend(simd, u32x8::from_slice(simd, canvas), colors, sprite.flags)
                    .store_slice(canvas);
            }
        }
    }

    #[inline(always)]
    fn chunk(&mut self, chunk: u32) -> &mut [u32] {
        let start = chunk as usize % ROWS * self.stride + chunk as usize / ROWS * 8;
        &mut self.pixels[start..start + 8]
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
