//! The CPU renderers.
//!
//! The fast one cuts the canvas into bands, one for each task. A band takes its sprites from the
//! front to the back, eight pixels at a time, and skips what is already covered.

mod band;
mod chunks;
mod extents;
mod lanes;
pub(crate) mod reference;
mod surface;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::Rect;
use crate::scene::order::{DrawList, Plane};
use band::{Band, Scratch};
use extents::Extents;

/// The fast renderer's working memory, kept from frame to frame.
pub(crate) struct Cpu {
    level: Level,
    extents: Extents,
    /// One for each thread, so that it stays in that core's cache.
    scratch: Vec<Mutex<Scratch>>,
}

impl Default for Cpu {
    fn default() -> Self {
        Self { level: Level::new(), extents: Extents::default(), scratch: Vec::new() }
    }
}

impl Cpu {
    /// Draws one plane into `pixels`, whose rows are `stride` words apart, with `threads` of rayon's current pool: one, or all.
    pub fn draw(
        &mut self,
        list: &DrawList<'_>,
        plane: &Plane,
        (pixels, stride): (&mut [u32], usize),
        threads: usize,
    ) {
        let size = list.area.size();
        // Tall bands place fewer sprites twice. A multiple of the threads shares the work evenly.
        let count = (size.y as usize).div_ceil(surface::ROWS).next_multiple_of(threads);
        let rows = (size.y as usize).div_ceil(count).max(8);
        self.scratch.resize_with(self.scratch.len().max(threads), Mutex::default);
        self.extents.measure(list, plane, threads);

        let Self { level, extents, scratch } = &*self;
        let draw_band = |(index, pixels): (usize, &mut [u32])| {
            let corner = list.area.min + glam::IVec2::new(0, (index * rows) as i32);
            let area = Rect::new(corner.x, corner.y, size.x, (pixels.len() / stride) as u32);
            let (band, thread) =
                (&Band { list, plane, extents, area }, rayon::current_thread_index().unwrap_or(0));
            let scratch =
                &mut *scratch[thread % threads].lock().unwrap_or_else(PoisonError::into_inner);
            dispatch!(*level, simd => band::draw(simd, band, scratch, pixels, stride));
        };
        if threads == 1 {
            pixels.chunks_mut(rows * stride).enumerate().for_each(draw_band);
        } else {
            pixels.par_chunks_mut(rows * stride).enumerate().with_max_len(1).for_each(draw_band);
        }
    }
}
