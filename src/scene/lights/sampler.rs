//! Finds which of a caster's pixels are opaque. One that turns needs that anew in each frame.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::memo::Memo;
use super::outline::{MASK_SIDE, Mask};
use crate::Rect;
use crate::cpu::flatten;
use crate::draw::blend::ALPHA;
use crate::draw::block::PADDING;
use crate::draw::place::Placed;
use crate::draw::records::{CLEAN, LAYERED};
use crate::draw::sample::texel_shown;
use crate::draw::tables::Tables;
use crate::scene::fill_art;

pub(super) struct Sampler<'a> {
    sprite: &'a Placed,
    tables: &'a Tables<'a>,
    /// For a figure or a dyed frame, its texels as the words of a block.
    flat: Option<Arc<Vec<u32>>>,
}

impl<'a> Sampler<'a> {
    pub fn new(sprite: &'a Placed, tables: &'a Tables<'a>, memo: &mut Memo<Arc<Vec<u32>>>) -> Self {
        let (entry, palette) = (sprite.entry, sprite.style.palette);
        fill_art(tables, entry);
        let make = || {
            let words = flatten(tables, entry, palette);
            let len = words.len();
            (Arc::new(words), len)
        };
        let flat = (sprite.flags & LAYERED != 0 || palette != 0)
            .then(|| memo.get(|key| tables.identity(entry, palette, key), make));
        Self { sprite, tables, flat }
    }

    /// The cells of `area`, which are `step` pixels wide and fit a mask.
    pub fn mask(&self, area: Rect, step: i32) -> Mask {
        let mut mask = Mask { rows: [0; MASK_SIDE], count: area.size().as_ivec2() / step };
        for (row, bits) in (0..mask.count.y).zip(&mut mask.rows) {
            self.each_in_row(area, (row, step), |column, it| *bits |= u64::from(it) << column);
        }
        mask
    }

    /// Tells `visit` whether the middle of each cell is opaque, for those in one row of `area` that
    /// lie within the sprite's bounds.
    #[inline(always)]
    pub fn each_in_row(
        &self,
        area: Rect,
        (row, step): (i32, i32),
        mut visit: impl FnMut(usize, bool),
    ) {
        let (sprite @ Placed { u, v, size, bounds, .. }, tables) = (self.sprite, self.tables);
        let start = area.min + IVec2::Y * row * step + step / 2;
        if !(bounds.min.y..bounds.max.y).contains(&start.y) {
            return;
        }
        let column_from = |x: i32| ((x - start.x).max(0) as u32).div_ceil(step as u32) as usize;
        let columns = column_from(bounds.min.x)..column_from(bounds.max.x.min(area.max.x));
        let pixel = |column: usize| start + IVec2::X * column as i32 * step;
        let entry = &tables.entries[sprite.entry as usize];
        let (texels, pitch) = match &self.flat {
            Some(flat) => (&flat[PADDING..], size.x),
            None => (
                &entry.padded_texels()[PADDING + entry.frame.address as usize..],
                entry.frame.pitch(),
            ),
        };
        let is_opaque = |at: UVec2| texels[(at.y * pitch + at.x) as usize] >= ALPHA;
        if sprite.flags & CLEAN != 0 {
            let shown = |column| texel_shown(sprite, tables, pixel(column));
            return columns.for_each(|column| visit(column, shown(column).is_some_and(is_opaque)));
        }
        let stride = IVec2::new(u.step.x, v.step.x).wrapping_mul(IVec2::splat(step));
        let mut point = UVec2::new(u.at(pixel(columns.start)), v.at(pixel(columns.start)));
        for column in columns {
            let at = UVec2::new(point.x >> u.shift, point.y >> v.shift);
            visit(column, at.x < size.x && at.y < size.y && is_opaque(at));
            point = point.wrapping_add_signed(stride);
        }
    }
}
