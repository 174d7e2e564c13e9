//! Enlarges a drawn frame and puts its planes together, as `shaders/present.wgsl` does.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::{IVec2, UVec2};

use super::blend::{ALPHA, brighten, each, modulate};
use super::fit::Fit;
use super::modes::blend_in_mode;
use super::records::shared_constants;
use crate::Rect;
use crate::math::fixed::Ratio;

// How a patch meets what is below it. The numbers below 16 are the modes of `modes`.
shared_constants! { CONSTANTS:
    /// As premultiplied colour.
    PATCH_COVER = 16;
    /// Additive and multiplying sprites change what is below them channel by channel, which alpha
    /// cannot say. So their plane is drawn twice. This patch multiplies what is below.
    PATCH_SHADE = 17;
    /// This patch is then added.
    PATCH_LIGHT = 18;
    /// Light saturates before a later draw dims it. So such a plane is drawn once more, on white,
    /// and no channel may exceed this patch.
    PATCH_CEILING = 19;
}

/// A rectangle of one plane, and the place on a page where it was drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Patch {
    /// Where it is shown, in Q16 pixels of its layer.
    pub start: IVec2,
    pub size: UVec2,
    pub zoomed: bool,
    /// Canvas pixels outside this do not show it.
    pub clip: Option<Rect>,
    pub page: u32,
    pub corner: UVec2,
    pub how: u32,
}

/// What a drawn frame's pixels mean, wherever they are kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Composition {
    pub size: UVec2,
    pub glide: bool,
    pub zoom: f64,
    /// The pixels of each page that are used.
    pub pages: Vec<UVec2>,
    /// What lies under the patches, premultiplied.
    pub background: u32,
    /// From the back to the front. With none, the one page is the picture.
    pub patches: Vec<Patch>,
    /// See [`Pass::shown_at`](super::pass::Pass::shown_at).
    pub shown_at: Arc<AtomicU32>,
}

/// Words from one row of a page to the next: whole SIMD chunks, and the 256 bytes that GPU copies want.
pub(crate) fn stride(page: UVec2) -> usize {
    (page.x as usize).next_multiple_of(64)
}

/// Q16 pixels of a layer for half a screen pixel, at this many screen pixels to each of the layer's.
pub(crate) fn half_step(enlargement: f64) -> Ratio {
    Ratio::above(32768.0 / enlargement)
}

/// The pixel, counted from a Q16 `start`, that a screen pixel shows along either axis.
#[inline(always)]
pub(crate) fn patch_pixel(screen: i32, half_step: Ratio, start: i32) -> i32 {
    (half_step.times(2 * screen as u32 + 1) as i32).wrapping_sub(start) >> 16
}

#[inline(always)]
fn overlay(below: u32, above: u32, how: u32) -> u32 {
    let clearness = 255 - (above >> 24);
    match how {
        PATCH_COVER if clearness == 0 => above,
        PATCH_COVER => brighten(modulate(below, clearness * 0x0101_0101), above),
        PATCH_SHADE => modulate(below, above),
        PATCH_LIGHT => brighten(modulate(below, !ALPHA | clearness << 24), above),
        PATCH_CEILING => each(below, above, u32::min),
        mode => blend_in_mode(below, above, mode),
    }
}

/// A patch on one screen.
struct Shown<'a> {
    patch: &'a Patch,
    half_step: Ratio,
    /// Screen pixels, from the canvas's corner.
    bounds: Rect,
    /// Where its first pixel lies among the frame's words, and the words from row to row.
    first: usize,
    stride: usize,
    /// The row that it last gave.
    row: i32,
}

impl Composition {
    /// Whether the same pixels mean the same picture in both.
    #[cfg(feature = "window")]
    pub fn is_like(&self, other: &Self) -> bool {
        let Self { size, glide, zoom, pages, background, patches, shown_at: _ } = self;
        (*size, *glide, *zoom, *background)
            == (other.size, other.glide, other.zoom, other.background)
            && (pages, patches) == (&other.pages, &other.patches)
    }

    /// Like `clone_from`, but it keeps its memory.
    pub fn copy_from(&mut self, other: &Self) {
        (self.size, self.glide, self.zoom) = (other.size, other.glide, other.zoom);
        self.background = other.background;
        self.pages.clone_from(&other.pages);
        self.patches.clone_from(&other.patches);
        self.shown_at.clone_from(&other.shown_at);
    }

    /// Each page's size, and where it starts among the frame's words.
    pub fn page_starts(&self) -> impl Iterator<Item = (UVec2, usize)> {
        self.pages.iter().scan(0, |next, &page| {
            Some((page, std::mem::replace(next, *next + stride(page) * page.y as usize)))
        })
    }

    pub fn words(&self) -> usize {
        self.pages.iter().map(|&page| stride(page) * page.y as usize).sum()
    }

    /// Notes that the frame is shown on a screen of this size, and says where.
    pub fn show_on(&self, screen: UVec2) -> Fit {
        self.show_at(Fit::new(self.size, screen))
    }

    /// Notes that the frame is shown there.
    pub fn show_at(&self, fit: Fit) -> Fit {
        self.shown_at.store(fit.scale(), Ordering::Relaxed);
        fit
    }

    /// The size of the picture that is stretched, where no whole number enlarges the frame. A flat
    /// frame would gain nothing by being enlarged first.
    #[cfg(feature = "window")]
    pub fn size_to_stretch(&self, placement: super::fill::Placement) -> UVec2 {
        if self.patches.is_empty() { self.size } else { placement.enlarged(self.size) }
    }

    /// Enlarges the pages in `words` into the part of `screen` that `fit` gives.
    /// `screen` is `size` pixels, and `finish` converts each premultiplied word for it.
    pub fn present(
        &self,
        words: &[u32],
        fit: Fit,
        (screen, size): (&mut [u32], UVec2),
        finish: impl Fn(u32) -> u32,
    ) {
        let origin = fit.bounds().min;
        let area = fit.bounds().intersection(Rect::new(0, 0, size.x, size.y)).shifted(-origin);
        if area.is_empty() {
            return;
        }
        if self.patches.is_empty() && size == self.size && area == fit.bounds() {
            for (row, words) in screen.chunks_mut(size.x as usize).zip(words.chunks(stride(size))) {
                row.iter_mut().zip(words).for_each(|(pixel, &word)| *pixel = finish(word));
            }
            return;
        }
        let whole = [Patch { size: self.size, how: PATCH_COVER, ..Patch::default() }];
        let patches = if self.patches.is_empty() { &whole[..] } else { &self.patches };
        let pages: Vec<_> = self.page_starts().collect();
        let show = |patch| self.shown(patch, fit.scale(), area, &pages);
        let mut shown: Vec<Shown<'_>> = patches.iter().map(show).collect();

        // Rows go by bands, so that each looks at only the patches that are near it.
        let (width, mut near) = (area.size().x as usize, Vec::new());
        for band in area.pieces(UVec2::new(area.size().x, 32)) {
            near.clear();
            let touches = |&index: &usize| !shown[index].bounds.intersection(band).is_empty();
            near.extend((0..shown.len()).filter(touches));
            for y in band.min.y..band.max.y {
                let start =
                    (y + origin.y) as usize * size.x as usize + (area.min + origin).x as usize;
                let moved = near.iter().filter(|&&index| shown[index].move_to(y)).count();
                if moved == 0 && y > band.min.y {
                    let above = start - size.x as usize;
                    screen.copy_within(above..above + width, start);
                    continue;
                }
                let row = &mut screen[start..][..width];
                row.fill(self.background);
                near.iter().for_each(|&index| shown[index].draw_row(words, row, area.min.x));
                row.iter_mut().for_each(|pixel| *pixel = finish(*pixel));
            }
        }
    }

    fn shown<'a>(
        &self,
        patch: &'a Patch,
        scale: u32,
        area: Rect,
        pages: &[(UVec2, usize)],
    ) -> Shown<'a> {
        let on_screen = |clip: Rect| {
            let Rect { min, max } = clip.intersection(Rect::new(0, 0, self.size.x, self.size.y));
            Rect { min: min * scale as i32, max: max * scale as i32 }
        };
        let enlargement = f64::from(scale) * if patch.zoomed { self.zoom } else { 1.0 };
        let half_step = half_step(enlargement);
        // The first screen pixel that shows this pixel of the patch, or a later one.
        let first = |axis: usize, pixel: u32| {
            let edge = (f64::from(patch.start[axis]) / 65536.0 + f64::from(pixel)) * enlargement;
            let from = (edge as i32 - 2).clamp(area.min[axis], area.max[axis]);
            let shows = |&at: &i32| patch_pixel(at, half_step, patch.start[axis]) >= pixel as i32;
            (from..area.max[axis]).find(shows).unwrap_or(area.max[axis])
        };
        let min = IVec2::new(first(0, 0), first(1, 0));
        let max = IVec2::new(first(0, patch.size.x), first(1, patch.size.y));
        let bounds = Rect { min, max }.intersection(patch.clip.map_or(area, on_screen));
        let (page, start) = pages[patch.page as usize];
        let first = start + patch.corner.y as usize * stride(page) + patch.corner.x as usize;
        Shown { patch, half_step, bounds, first, stride: stride(page), row: -1 }
    }
}

impl Shown<'_> {
    /// Says whether this screen row shows another of its rows than the last one did.
    fn move_to(&mut self, y: i32) -> bool {
        let row = match (self.bounds.min.y..self.bounds.max.y).contains(&y) {
            true => patch_pixel(y, self.half_step, self.patch.start.y),
            false => -1,
        };
        std::mem::replace(&mut self.row, row) != row
    }

    /// `screen` starts `left` pixels into the canvas.
    fn draw_row(&self, words: &[u32], screen: &mut [u32], left: i32) {
        let Ok(row) = usize::try_from(self.row) else { return };
        let (Patch { start, size, how, .. }, Rect { min, max }) = (*self.patch, self.bounds);
        let source = &words[self.first + row * self.stride..][..size.x as usize];
        let idle = if how == PATCH_SHADE || how == PATCH_CEILING { u32::MAX } else { 0 };
        // An enlarged row repeats each pair of colours several times.
        let (mut last, mut result) = ((0, idle), 0);
        for (x, below) in (min.x..max.x).zip(&mut screen[(min.x - left) as usize..]) {
            let above = source[patch_pixel(x, self.half_step, start.x) as usize];
            if above != idle {
                if last != (*below, above) {
                    (last, result) = ((*below, above), overlay(*below, above, how));
                }
                *below = result;
            }
        }
    }
}
