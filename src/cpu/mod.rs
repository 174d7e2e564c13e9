//! The CPU renderers.
//!
//! The fast one cuts a page into bands, one for each task. A band takes its sprites from the
//! front to the back, eight pixels at a time, and skips what is already covered.
//!
//! Only the commonest loops are inlined into one function. An unoptimised build gives every inlined
//! value its own place on the stack, and a browser's stack is 1 MiB.

mod band;
mod chunks;
mod effects;
mod extents;
mod flattened;
mod lanes;
mod lights;
mod outlines;
mod queue;
mod reach;
pub(crate) mod reference;
mod strip;
mod styles;
#[cfg(test)]
mod tests;
pub(crate) mod threads;
mod windows;

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use glam::UVec2;
use rayon::prelude::*;

use crate::Rect;
use crate::draw::blend::{ALPHA, unpremultiply};
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::compose::stride;
use crate::draw::light::{Twin, Twins};
use crate::draw::making::{Enlarged, Maker};
use crate::draw::page::Page;
use crate::draw::pass::Pass;
use crate::draw::tables::Tables;
use band::{Band, Scratch};
use extents::Extents;
use flattened::Flattened;

/// A page of fewer pixels and items than these is drawn sooner than another thread wakes.
const FEW_PIXELS: u32 = 128 * 128;
const FEW_ITEMS: usize = 64;

/// The fast renderer's working memory, kept from frame to frame.
pub(crate) struct Cpu {
    level: Level,
    extents: Extents,
    flattened: Flattened,
    /// One for each thread, so that it stays in that core's cache.
    scratch: Vec<Mutex<Scratch>>,
    /// The premultiplied picture of the surface that is being drawn.
    surface: Vec<u32>,
    /// A lit page's twins, laid out as its own pixels are. Each is empty if the page has none.
    twins: Twins<Vec<u32>>,
}

/// What a page's sprites are drawn on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Below {
    /// The page's background.
    Background,
    /// What the pixels hold already.
    Pixels,
}

impl Default for Cpu {
    fn default() -> Self {
        let (extents, flattened, scratch, surface, twins) = Default::default();
        Self { level: Level::new(), extents, flattened, scratch, surface, twins }
    }
}

impl Cpu {
    /// Makes those blocks of the pass that have no texels yet.
    pub fn fill_made(&mut self, pass: &Pass) {
        self.fill_some(pass, |_| true);
    }

    /// Makes those that must come before its pages. Small results of effects that only sprites read
    /// are left to the bands, so some may have no texels even after the pages are drawn.
    pub fn fill_for_pages(&mut self, pass: &Pass) {
        // No other block reads one of the greatest depth.
        self.fill_some(pass, |block| block.depth < pass.depth || !effects::suits_a_band(block));
    }

    fn fill_some(&mut self, pass: &Pass, is_due: impl Fn(&&Block) -> bool) {
        for together in pass.made.chunk_by(|a, b| a.stage() == b.stage()) {
            match together[0].effect() {
                Some(_) => {
                    effects::fill_all(self.level, together.iter().map(|it| &**it).filter(&is_due))
                }
                None => together.iter().for_each(|block| self.fill(block)),
            }
        }
    }

    /// Makes sure that a block has its texels.
    pub fn fill(&mut self, block: &Block) {
        let Some(maker) = block.maker.as_ref().filter(|_| !block.is_filled()) else { return };
        match maker {
            Maker::Pass(pass) => {
                self.fill_for_pages(pass);
                let mut pixels = std::mem::take(&mut self.surface);
                pixels.resize(stride(pass.size) * pass.size.y as usize, 0);
                self.draw(&Page::flat(pass), &mut pixels, Below::Background);
                block.fill(as_texels(&pixels, pass.size));
                self.surface = pixels;
            }
            Maker::Effect(run) => {
                run.blocks().for_each(|input| self.fill(input));
                effects::fill(self.level, block);
            }
            Maker::Screen(enlarged) => {
                self.fill_for_pages(&enlarged.pass);
                block.fill(enlarged_texels((enlarged, &enlarged.pass), |page, pixels| {
                    self.draw(page, pixels, Below::Background);
                }));
            }
        }
    }

    /// Draws a page into `pixels`, whose rows are the [`stride`] of its size apart.
    pub fn draw(&mut self, page: &Page<'_>, pixels: &mut [u32], below: Below) {
        if page.area.size().element_product() < FEW_PIXELS && page.item_count() < FEW_ITEMS {
            return self.draw_on(1, page, pixels, below);
        }
        threads::share(|threads| self.draw_on(threads, page, pixels, below));
    }

    /// `threads` is one, or all of rayon's current pool.
    fn draw_on(&mut self, threads: usize, page: &Page<'_>, pixels: &mut [u32], below: Below) {
        if page.pass.is_sum {
            let runs = &lights::glimmers::add_up((self.level, threads), page, pixels);
            if !runs.is_empty() {
                self.draw_sprites(threads, &Page { runs, ..*page }, pixels, Below::Pixels);
            }
            return;
        }
        let Some(lit) = page.lit() else { return self.draw_sprites(threads, page, pixels, below) };
        let mut twins = std::mem::take(&mut self.twins);
        // What was there before has had its light.
        let pages = match below {
            Below::Pixels => {
                let [raised, film] = page.over_relief(lit);
                [Some(page.whole_dark(lit)), page.relief(lit), None, None, raised, film]
            }
            _ => page.twins(lit),
        };
        for (twin, words) in pages.into_iter().zip(&mut twins) {
            let is_dark = twin.is_some_and(|page| page.twin == Some(Twin::Dark));
            let below = if is_dark { below } else { Below::Background };
            words.resize(twin.map_or(0, |_| pixels.len()), 0);
            if below == Below::Pixels {
                words.copy_from_slice(pixels);
            }
            twin.inspect(|twin| self.draw_sprites(threads, twin, words, below));
        }
        self.draw_sprites(threads, page, pixels, below);
        lights::light((self.level, threads), (page, lit), &twins, pixels);
        self.twins = twins;
    }

    fn draw_sprites(&mut self, threads: usize, page: &Page<'_>, pixels: &mut [u32], below: Below) {
        let (corner, size) = (page.area.min, page.area.size());
        // Tall bands place fewer sprites twice. A multiple of the threads shares the work evenly.
        let count = (size.y as usize).div_ceil(strip::ROWS).next_multiple_of(threads);
        let (rows, stride) = ((size.y as usize).div_ceil(count).max(8), stride(size));
        self.scratch.resize_with(self.scratch.len().max(threads), Mutex::default);
        self.extents.measure(page, threads);

        let Self { level, extents, flattened, scratch, .. } = &*self;
        let draw_band = |(index, pixels): (usize, &mut [u32])| {
            let (top, height) = (corner.y + (index * rows) as i32, (pixels.len() / stride) as u32);
            let band = &Band {
                page,
                extents,
                flattened,
                below,
                area: Rect::new(corner.x, top, size.x, height),
            };
            let scratch = &scratch[rayon::current_thread_index().unwrap_or(0) % threads];
            let scratch = &mut *scratch.lock().unwrap_or_else(PoisonError::into_inner);
            dispatch!(*level, simd => band::draw(simd, band, scratch, pixels, stride));
        };
        if threads == 1 {
            pixels.chunks_mut(rows * stride).enumerate().for_each(draw_band);
        } else {
            pixels.par_chunks_mut(rows * stride).enumerate().with_max_len(1).for_each(draw_band);
        }
        self.flattened.end_page();
    }
}

/// A figure's stacked texels or a frame's dyed ones, as the words of a block. Its made blocks must
/// have their texels. `palette` is as a style holds it.
pub(crate) fn flatten(tables: &Tables<'_>, entry: u32, palette: u32) -> Vec<u32> {
    dispatch!(Level::new(), simd => styles::flat_texels(simd, tables, entry, palette))
}

/// What a screen shows, as the words of a block. `draw` draws one page of `pass`, which stands in
/// for the enlarged one.
fn enlarged_texels(
    (Enlarged { layout, size, .. }, pass): (&Enlarged, &Pass),
    mut draw: impl FnMut(&Page<'_>, &mut [u32]),
) -> Vec<u32> {
    let (frame, len) = (&layout.composition, size.element_product() as usize);
    let (mut pages, mut words) = (vec![0; frame.words()], padded(len));
    for (page, (size, start)) in layout.pages(pass).zip(frame.page_starts()) {
        draw(&page, &mut pages[start..][..stride(size) * size.y as usize]);
    }
    let straight = |pixel: u32| if pixel >= ALPHA { pixel } else { unpremultiply(pixel) };
    let fit = crate::Fit::new(frame.size, *size);
    frame.present(&pages, fit, (&mut words[PADDING..][..len], *size), straight);
    words
}

/// A drawn page as the words of a block: straight, and with no gap between rows.
fn as_texels(pixels: &[u32], size: UVec2) -> Vec<u32> {
    let mut words = padded(size.element_product() as usize);
    let rows = words[PADDING..].chunks_exact_mut(size.x as usize).zip(pixels.chunks(stride(size)));
    for (texels, pixels) in rows {
        let pixels = &pixels[..texels.len()];
        texels.copy_from_slice(pixels);
        // Opaque and void pixels are the same either way, and most rows hold nothing else.
        if pixels.iter().fold(false, |any, &pixel| any | (1..ALPHA).contains(&pixel)) {
            texels.iter_mut().for_each(|texel| *texel = unpremultiply(*texel));
        }
    }
    words
}
