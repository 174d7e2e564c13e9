//! Sprites that erase just the pixels on which other sprites draw anything.

use foldhash::HashMap;

use super::super::baking::{Baked, baked_entry};
use super::super::{Workshop, excerpt};
use crate::Rect;
use crate::draw::blend::WHITE;
use crate::draw::modes::ERASE;
use crate::draw::pass::{Pass, Setting, Stance};
use crate::draw::records::*;
use crate::draw::tables::{Details, Entry};
use crate::scene::sprite::Appearance;

/// A sprite of any source, and the canvas pixels of its box.
#[derive(Clone, Copy)]
pub(super) struct Original {
    pub setting: u32,
    pub pose: Pose,
    pub bounds: Rect,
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
    pub added: HashMap<Option<[u32; 3]>, u32>,
}

impl Erasers<'_> {
    pub fn of_sprite(
        &mut self,
        Original { setting, pose, bounds }: Original,
        pass: &mut Pass,
    ) -> Eraser {
        let old = self.plain.settings[setting as usize];
        let tables = self.plain.source(old.source).tables;
        let Details { shape, style, .. } = tables.details_of(&pose);
        let (art, memo) = ((shape.entry(), style.palette), &mut self.workshop.baked);
        let bake = || baked_entry(&tables, art, Baked::Silhouette, memo);
        let index =
            *self.added.entry(Some([old.source, art.0, art.1])).or_insert_with(|| push(pass, bake));
        let style =
            Style { flash: 0, outline: if style.outline == 0 { 0 } else { WHITE }, ..style };
        let mut appearance = Appearance { flags: pose.flags, shape, style }.of_plain_frame(index);
        appearance.shape.frame = index | ERASE << SHAPE_MODE_SHIFT;
        let setting = Setting { zoomed: old.zoomed, clip: old.clip, ..Setting::PLAIN };
        Eraser::new((setting, bounds), (pose, appearance), pass)
    }

    /// One for all of some canvas pixels.
    pub fn of_box(&mut self, bounds: Rect, pass: &mut Pass) -> Eraser {
        let index = *self.added.entry(None).or_insert_with(|| push(pass, excerpt::white_texel));
        let shape = excerpt::filling(bounds, index | ERASE << SHAPE_MODE_SHIFT);
        let appearance = Appearance { flags: SHAPED | MODAL, shape, style: Style::default() };
        Eraser::new(
            (Setting::PLAIN, bounds),
            (excerpt::plain_pose(bounds.min, 0), appearance),
            pass,
        )
    }
}

/// Adds an entry to the pass's art, and gives its index.
fn push(pass: &mut Pass, make: impl FnOnce() -> Entry) -> u32 {
    pass.art.entries.push(make());
    pass.art.entries.len() as u32 - 1
}

impl Eraser {
    /// The appearance holds any growth of a shot already.
    fn new(
        (setting, bounds): (Setting, Rect),
        (pose, appearance): (Pose, Appearance),
        pass: &mut Pass,
    ) -> Self {
        let (flags, index) = (appearance.flags, appearance.write(&mut pass.sprites.details));
        let pose = Pose { flags, index, tint: WHITE, growth: UNGROWN, ..pose };
        Self { setting: Setting { lit: false, ..setting }, pose, bounds }
    }

    /// Draws it in a pass that has its art and details, and gives the index of its setting.
    pub fn draw(&self, pass: &mut Pass) -> u32 {
        let setting = self.setting.index_in(&mut pass.settings);
        excerpt::add_sprite(pass, (self.pose, Stance::default()), setting);
        pass.needs |= ERASING;
        pass.touched += self.bounds.area();
        setting
    }
}
