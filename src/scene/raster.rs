//! A drawn frame in main memory, and the twin of `shaders/present.wgsl` that enlarges it.

use glam::UVec2;

use super::order::{DrawList, Overlay, Plane};
use crate::draw::blend::{ALPHA, brighten, modulate};
use crate::{Fit, Image, Rect, Result};

/// What a frame's pixels mean, wherever they are kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub size: UVec2,
    /// The canvas pixels that each plane holds.
    pub area: Rect,
    pub planes: Vec<Plane>,
}

impl Layout {
    pub fn copy_from(&mut self, list: &DrawList<'_>) {
        (self.size, self.area) = (list.size, list.area);
        list.planes.clone_into(&mut self.planes);
    }

    /// Words from one row to the next: whole SIMD chunks, and the 256 bytes that GPU copies want.
    pub fn stride(&self) -> usize {
        (self.area.size().x as usize).next_multiple_of(64)
    }

    pub fn plane_words(&self) -> usize {
        self.stride() * self.area.size().y as usize
    }

    pub fn words(&self) -> usize {
        self.plane_words() * self.planes.len()
    }

    /// What presenting `planes` puts on a transparent screen of `size` pixels.
    pub fn image(&self, planes: &[u32], size: UVec2) -> Result<Image> {
        let mut screen = vec![0; Image::checked_area(size)?];
        self.present(planes, size, &mut screen, u32::to_le);
        Image::premultiplied(size, screen)
    }

    /// Enlarges `planes`, which lie one after another, into the part of `screen` that the canvas
    /// covers. `screen` is `size` pixels, and `finish` converts each premultiplied word for it.
    pub fn present(
        &self,
        planes: &[u32],
        size: UVec2,
        screen: &mut [u32],
        finish: impl Fn(u32) -> u32,
    ) {
        let fit = Fit::new(self.size, size);
        let (shown, scale) =
            (fit.bounds().intersection(Rect::new(0, 0, size.x, size.y)), fit.scale() as usize);
        let (width, columns) = (size.x as usize, shown.min.x as usize..shown.max.x as usize);
        let start_of = |plane: &Plane| fit.start_of(self.area.min, plane.offset);
        for y in (shown.min.y..shown.max.y).filter(|_| !shown.is_empty()) {
            let row = y as usize * width;
            let repeats = |plane: &Plane| !((y - start_of(plane).y) as usize).is_multiple_of(scale);
            if y > shown.min.y && self.planes.iter().all(repeats) {
                let above = row - width;
                screen.copy_within(above + columns.start..above + columns.end, row + columns.start);
                continue;
            }
            let row = &mut screen[row..][columns.clone()];
            for (index, plane) in self.planes.iter().enumerate() {
                let within = (shown.min.with_y(y) - start_of(plane)).as_uvec2();
                let (x, y) = (within.x as usize, within.y as usize);
                let source =
                    &planes[index * self.plane_words() + y / scale * self.stride() + x / scale..];
                let (first, rest) = row.split_at_mut((scale - x % scale).min(row.len()));
                for (run, &color) in
                    std::iter::once(first).chain(rest.chunks_mut(scale)).zip(source)
                {
                    match index {
                        0 => run.fill(color),
                        _ => run
                            .iter_mut()
                            .for_each(|below| *below = overlay(*below, color, plane.overlay)),
                    }
                }
            }
            row.iter_mut().for_each(|pixel| *pixel = finish(*pixel));
        }
    }
}

#[inline]
fn overlay(below: u32, above: u32, how: Overlay) -> u32 {
    let clearness = 255 - (above >> 24);
    match how {
        Overlay::Cover if above == 0 => below,
        Overlay::Cover => brighten(modulate(below, clearness * 0x0101_0101), above),
        Overlay::Shade => modulate(below, above),
        Overlay::Ceiling => {
            let (below, above) = (below.to_le_bytes(), above.to_le_bytes());
            u32::from_le_bytes(std::array::from_fn(|channel| below[channel].min(above[channel])))
        }
        Overlay::Light => brighten(modulate(below, !ALPHA | clearness << 24), above),
    }
}
