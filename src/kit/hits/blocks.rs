//! A large disc against a sprite's pixels.
//!
//! Such a disc passes over far too many pixels to ask about each for every shot. So the sprite is
//! a quadtree of square blocks, and which of them are empty is worked out once, when first needed.

use foldhash::HashMap;
use glam::IVec2;

use super::geometry::{Line, Rounded};
use crate::Rect;

/// A block of this level is 8 by 8 pixels, which are the bits of one word.
const TILE: u32 = 3;

/// By a node of the index, a level and a top-left pixel: a tile's solid pixels, row by row. For a
/// larger block it is only known whether this is zero.
pub(super) type Masks = HashMap<(u32, u32, IVec2), u64>;

/// Like [`Line::first_pixel`], with what it learns of the sprite at `node` kept in `masks`.
pub(super) fn first_pixel(
    line: &Line,
    (node, bounds): (u32, Rect),
    limit: f64,
    masks: &mut Masks,
    solid: impl FnMut(IVec2) -> bool,
) -> Option<(f64, IVec2)> {
    let level_of = |side: u32| side.next_power_of_two().ilog2().max(TILE);
    let top = level_of(line.radius() as u32);
    let mut descent = Descent { line, node, bounds, top, masks, solid, limit, found: None };
    descent.visit(level_of(bounds.size().max_element()), bounds.min, 0);
    descent.found
}

struct Descent<'a, F> {
    line: &'a Line,
    node: u32,
    bounds: Rect,
    /// The highest level that is checked for being empty. A larger block lies mostly out of reach.
    top: u32,
    masks: &'a mut Masks,
    solid: F,
    limit: f64,
    found: Option<(f64, IVec2)>,
}

impl<F: FnMut(IVec2) -> bool> Descent<'_, F> {
    /// Searches the block of `1 << level` pixels a side. Within a tile, `mask` is the tile's.
    fn visit(&mut self, level: u32, corner: IVec2, mut mask: u64) {
        if (TILE..=self.top).contains(&level) {
            mask = self.mask(level, corner);
        }
        if level <= self.top && mask & self.bits(level, corner) == 0 {
            return;
        }
        if level == 0 {
            let entry = self.line.meets(&Rounded::of_pixel(corner));
            if let Some(entry) = entry.filter(|&entry| entry < self.limit) {
                (self.limit, self.found) = (entry, Some((entry, corner)));
            }
            return;
        }
        let mut quarters = quarters(level, corner).map(|corner| {
            let area = self.area(level - 1, corner);
            let block = Rounded::of_pixels(area);
            let entry = block.entry(self.line).filter(|_| !area.is_empty());
            (entry.unwrap_or(f64::INFINITY), block.gap(self.line.at(0.0)), corner)
        });
        // Of those that the disc overlaps from the start, the nearest comes first.
        quarters.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for (entry, _, corner) in quarters {
            if entry < self.limit {
                self.visit(level - 1, corner, mask);
            }
        }
    }

    fn area(&self, level: u32, corner: IVec2) -> Rect {
        Rect::new(corner.x, corner.y, 1 << level, 1 << level).intersection(self.bounds)
    }

    /// The bits of its tile's mask that a block takes up.
    fn bits(&self, level: u32, corner: IVec2) -> u64 {
        const AT_ORIGIN: [u64; 4] = [1, 0x0303, 0x0f0f_0f0f, u64::MAX];
        let within = (corner - self.bounds.min) & 7_i32;
        AT_ORIGIN[level.min(TILE) as usize] << (within.y * 8 + within.x)
    }

    fn mask(&mut self, level: u32, corner: IVec2) -> u64 {
        let (key, area) = ((self.node, level, corner), self.area(level, corner));
        if area.is_empty() {
            return 0;
        }
        if let Some(&mask) = self.masks.get(&key) {
            return mask;
        }
        let mut mask = 0;
        if level == TILE {
            for pixel in area.pixels() {
                mask |= u64::from((self.solid)(pixel)) * self.bits(0, pixel);
            }
        } else if quarters(level, corner).into_iter().any(|part| self.mask(level - 1, part) != 0) {
            mask = u64::MAX;
        }
        self.masks.insert(key, mask);
        mask
    }
}

fn quarters(level: u32, corner: IVec2) -> [IVec2; 4] {
    [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|way| corner + way * (1 << (level - 1)))
}
