//! Sprites that erase just the pixels on which other sprites draw anything.

use foldhash::HashMap;

use super::baking::{Baked, baked_entry};
use super::{Workshop, excerpt};
use crate::Rect;
use crate::draw::blend::WHITE;
use crate::draw::modes::ERASE;
use crate::draw::pass::{Pass, Setting, Stance};
use crate::draw::records::*;
use crate::draw::tables::Details;
use crate::scene::sprite::Appearance;

/// A sprite of any source, and the canvas pixels of its box.
#[derive(Clone, Copy)]
pub(super) struct Original {
    pub setting: u32,
    pub pose: Pose,
    pub bounds: Rect,
    /// Whether nothing lit is drawn after it.
    pub is_topmost: bool,
}

pub(super) struct Eraser {
    setting: Setting,
    pose: Pose,
    pub bounds: Rect,
}

/// Adds the art and the details of erasers to a copy of a pass.
pub(super) struct Erasers<'a> {
    pub plain: &'a Pass,
    pub workshop: &'a mut Workshop,
    /// The added entries, by the source, the entry and the palette that they stand for.
    pub added: HashMap<Option<(u32, u32, u32)>, u32>,
}

impl Erasers<'_> {
    pub fn add(&mut self, original: Original, pass: &mut Pass) -> Eraser {
        let Original { setting, pose, bounds, is_topmost } = original;
        let old = self.plain.settings[setting as usize];
        let tables = self.plain.source(old.source).tables;
        let Details { shape, style, .. } = tables.details_of(&pose);
        let is_made = tables.is_made(shape.entry());
        // The CPU would have to make those texels to learn their shape. With no art it erases its box,
        // which could show only through something lit.
        let art = (!(is_made && is_topmost)).then_some((shape.entry(), style.palette));
        let key = art.map(|(index, palette)| (old.source, index, palette));
        let index = *self.added.entry(key).or_insert_with(|| {
            let memo = &mut self.workshop.baked;
            let bake = |art| baked_entry(&tables, art, Baked::Silhouette, memo);
            pass.art.entries.push(art.map_or_else(excerpt::white_texel, bake));
            pass.art.entries.len() as u32 - 1
        });
        let frame = index | ERASE << SHAPE_MODE_SHIFT;
        let (setting, pose, appearance) = if art.is_some() {
            let outline = if style.outline == 0 { 0 } else { WHITE };
            let style = Style { flash: 0, outline, ..style };
            let mut appearance =
                Appearance { flags: pose.flags, shape, style }.of_plain_frame(index);
            appearance.shape.frame = frame;
            (Setting { zoomed: old.zoomed, clip: old.clip, ..Setting::PLAIN }, pose, appearance)
        } else {
            let shape = excerpt::filling(bounds, frame);
            let appearance = Appearance { flags: SHAPED | MODAL, shape, style: Style::default() };
            (Setting::PLAIN, Pose { position: bounds.min, angle: 0, ..pose }, appearance)
        };
        let (flags, index) = (appearance.flags, appearance.write(&mut pass.sprites.details));
        let pose = Pose { flags, index, tint: WHITE, growth: UNGROWN, ..pose };
        Eraser { setting: Setting { lit: false, ..setting }, pose, bounds }
    }
}

impl Eraser {
    /// Draws it in a pass that has its art and details, and gives the index of its setting.
    pub fn draw(&self, pass: &mut Pass) -> u32 {
        let setting = self.setting.index_in(&mut pass.settings);
        excerpt::add_sprite(pass, (self.pose, Stance::default()), setting);
        pass.needs |= ERASING;
        pass.touched += self.bounds.area();
        setting
    }
}
