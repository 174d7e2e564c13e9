//! What a back end draws in one go: some runs, on one rectangle of pixels.

use super::light::{Region, Twin};
use super::pass::{Pass, Run, Setting};
use super::place::{Ink, Placed, place};
use super::records::Pose;
use super::tables::Tables;
use crate::Rect;

/// A whole pass or, under a gliding camera, some of its planes side by side.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a> {
    pub pass: &'a Pass,
    pub runs: &'a [Run],
    pub settings: &'a [Setting],
    /// The pixels to draw. None is left of or above pixel 0, 0.
    pub area: Rect,
    /// Premultiplied.
    pub background: u32,
    pub ink: Ink,
    pub twin: Option<Twin>,
    /// The parts of it that are lit, such as its patches, unless all of it is.
    pub regions: &'a [Region],
    /// Whether its background takes light.
    pub lit_background: bool,
}

impl<'a> Page<'a> {
    /// The pass as one picture, taking a gliding camera as an ordinary one.
    pub fn flat(pass: &'a Pass) -> Self {
        let Pass { runs, settings, background, .. } = pass;
        let (area, background, ink) = (pass.area(), *background, Ink::Color);
        let regions = pass.lit.as_ref().map_or(&[][..], |lit| &lit.regions);
        let (twin, lit_background) = (None, true);
        Self { pass, runs, settings, area, background, ink, twin, regions, lit_background }
    }

    #[inline(always)]
    pub fn setting(&self, run: &Run) -> &'a Setting {
        &self.settings[run.setting as usize]
    }

    pub fn item_count(&self) -> usize {
        self.runs.iter().map(|run| run.items.len()).sum()
    }

    /// The sprite, zoomed and clipped as its setting says.
    #[inline(always)]
    pub fn place_on_page(&self, setting: &Setting, pose: &Pose, tables: &Tables<'_>) -> Placed {
        let mut sprite = place(pose, tables, self.ink);
        if setting.zoomed {
            sprite.zoom(&self.pass.zoom);
        }
        sprite.bounds = sprite.bounds.intersection(setting.clip);
        if self.twin.is_some() {
            sprite.treat(self.treatment(setting));
        }
        sprite
    }

    /// Every pose, from the back to the front.
    pub fn poses(self) -> impl Iterator<Item = (&'a Setting, Pose, Tables<'a>)> {
        self.runs.iter().flat_map(move |run| {
            let setting = self.setting(run);
            let source = self.pass.source(setting.source);
            let pose = move |item| source.pose_of_item(setting, item);
            run.items.clone().filter_map(pose).map(move |pose| (setting, pose, source.tables))
        })
    }
}
