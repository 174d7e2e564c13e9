//! Effects on many draws at once: a range of layers, the whole picture, or the screen.
//!
//! When the scene becomes a pass, those draws move to a surface of their own. The effect reads
//! that, and one sprite shows the result in their place.

use std::ops::{Bound, RangeBounds, RangeInclusive};
use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::lights::Workshop;
use crate::art::packing::check_frame_size;
use crate::draw::block::{Block, Family, fresh_stamp};
use crate::draw::layout::Layout;
use crate::draw::making::{EffectRun, Enlarged, Maker};
use crate::draw::pass::{Pass, Run, Setting, Sprites, Stance, needs_of};
use crate::draw::records::*;
use crate::draw::tables::Entry;
use crate::{DrawList, Effect, Error, Fit, Rect, Result, Scene, limits};

const EVERY_LAYER: RangeInclusive<i32> = i32::MIN..=i32::MAX;

/// A chain of effects, and what it is run on.
pub(super) struct Filter {
    /// `None` for the screen. Layers from the lowest possible one include the background.
    layers: Option<RangeInclusive<i32>>,
    /// Each lacks its source and its area.
    runs: Vec<EffectRun>,
}

impl Scene {
    /// Runs an effect over the finished picture, until the scene is cleared. Several run in the order
    /// of these calls, which may come before or after the draws.
    ///
    /// Under a gliding camera the result glides if all draws move together. Otherwise, as with a
    /// HUD or zoom, it is drawn as under an ordinary camera: see [`filter_screen`](Self::filter_screen).
    pub fn filter(&mut self, effect: &Effect) -> Result {
        self.filter_layers(.., effect)
    }

    /// Like [`filter`](Self::filter), for the draws on some layers, as one picture of the canvas's
    /// size. A range with no start, such as `..10`, takes the background too.
    ///
    /// One range may lie within another, and its effect then runs first. Two may not cross.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let mut scene = Scene::new(&Atlas::new(), [320, 180])?;
    /// // The world is under water, and the HUD on layer 10 is not.
    /// scene.filter_layers(..10, &Shelf::Wave.effect()?)?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn filter_layers(&mut self, layers: impl RangeBounds<i32>, effect: &Effect) -> Result {
        let first = match layers.start_bound() {
            Bound::Included(&first) => Some(first),
            Bound::Excluded(before) => before.checked_add(1),
            Bound::Unbounded => Some(i32::MIN),
        };
        let last = match layers.end_bound() {
            Bound::Included(&last) => Some(last),
            Bound::Excluded(after) => after.checked_sub(1),
            Bound::Unbounded => Some(i32::MAX),
        };
        let layers = first.zip(last).map(|(first, last)| first..=last).filter(|it| !it.is_empty());
        let layers = layers.ok_or_else(|| Error::invalid("the effect's range has no layers"))?;
        let crosses = |a: &RangeInclusive<i32>, b: &RangeInclusive<i32>| {
            a.start() < b.start() && b.start() <= a.end() && a.end() < b.end()
        };
        let mut others = self.recording.filters.iter().filter_map(|it| it.layers.as_ref());
        if let Some(other) = others.find(|it| crosses(it, &layers) || crosses(&layers, it)) {
            return Err(Error::invalid(format!(
                "the layers {layers:?} and {other:?} both have effects, so one must hold the other"
            )));
        }
        self.add_filter(Some(layers), effect)
    }

    /// Runs an effect over the enlarged picture that a window shows, as a CRT needs. It sees screen
    /// pixels and a gliding camera's fractions, and `enlargement()` gives it the scale.
    ///
    /// It is no part of the canvas. Without Quarrel's window, see [`list_on`](Self::list_on).
    pub fn filter_screen(&mut self, effect: &Effect) -> Result {
        self.add_filter(None, effect)
    }

    fn add_filter(&mut self, layers: Option<RangeInclusive<i32>>, effect: &Effect) -> Result {
        check_frame_size("the size of a canvas with an effect", self.size)?;
        let count = self.recording.filters.iter().map(|it| it.runs.len()).sum::<usize>();
        if count + effect.stages().len() > limits::FILTERS {
            let (what, most) = ("the number of effects on layers and pictures", limits::FILTERS);
            return Err(Error::out_of_range(what, most + 1, format_args!("at most {most}")));
        }
        let runs = self.or_undo(|scene| scene.gallery.unfinished_runs(effect))?;
        self.recording.filters.push(Filter { layers, runs });
        self.begun = true;
        self.outdate_list();
        Ok(())
    }

    /// The frame to show on a screen of this size. It is [`list`](Self::list), unless there are
    /// [effects on the screen](Self::filter_screen). Then it is as large as the enlarged canvas.
    pub fn list_on(&self, screen: impl Into<UVec2>) -> DrawList {
        let pass = self.pass();
        let filters = self.recording.filters.iter().filter(|filter| filter.layers.is_none());
        let mut runs = filters.flat_map(|filter| &filter.runs).peekable();
        if runs.peek().is_none() {
            return DrawList(pass);
        }
        let screen = screen.into().min(UVec2::splat(limits::FRAME_SIDE));
        let scale = Fit::new(pass.size, screen).scale();
        let (size, family, mut layout) =
            (pass.size * scale, self.filter_family(), Layout::default());
        layout.arrange(&pass, false);
        layout.composition.show_on(size);
        let mut shown = Pass { family: pass.family.clone(), size, ..Pass::default() };
        let (area, flags) = (shown.area(), pass.opacity_flags());
        let picture =
            Block::made(family.clone(), Maker::Screen(Box::new(Enlarged { pass, layout, size })));
        let result = run_all(runs, picture_entry(picture, (area, size), flags), scale, &family);
        let run = add_picture(&mut shown, result, IVec2::ZERO);
        shown.runs.push(run);
        shown.find_made();
        DrawList(Arc::new(shown))
    }
}

/// Whether any filter is run on layers, so that [`filtered`] has work to do.
pub(super) fn any_on_layers(filters: &[Filter]) -> bool {
    filters.iter().any(|filter| filter.layers.is_some())
}

/// The pass with the filters on its layers. `layers` has the layer of each of its runs.
pub(super) fn filtered(
    plain: &Arc<Pass>,
    layers: &[i32],
    filters: &[Filter],
    (family, workshop): (&Arc<Family>, &mut Workshop),
) -> Arc<Pass> {
    let mut filters: Vec<_> =
        filters.iter().filter_map(|it| Some((it.layers.as_ref()?, &it.runs))).collect();
    filters.sort_by_key(|(range, _)| (range.end().abs_diff(*range.start()), *range.start()));
    let (mut pass, mut layers) = (plain.clone(), layers.to_vec());
    for same in filters.chunk_by(|a, b| a.0 == b.0) {
        let range = same[0].0;
        let inside = layers.partition_point(|layer| layer < range.start())
            ..layers.partition_point(|layer| layer <= range.end());
        let (below, above) = (&pass.runs[..inside.start], &pass.runs[inside.end..]);
        let takes_background = *range.start() == i32::MIN;
        let mut outer = part_of(&pass, below.iter().chain(above), !takes_background);
        let offset = shared_offset(&pass, &pass.runs[inside.clone()]);
        let inner = if *range == EVERY_LAYER && offset == IVec2::ZERO {
            pass.clone()
        } else {
            let mut inner = part_of(&pass, pass.runs[inside.clone()].iter(), takes_background);
            if offset != IVec2::ZERO {
                add_border(&mut inner);
            }
            workshop.add_twins(&mut inner);
            inner.find_made();
            Arc::new(inner)
        };
        let area = pass.area().grown((offset != IVec2::ZERO).into());
        let flags = inner.opacity_flags();
        let picture = Block::made(family.clone(), Maker::Pass(workshop.backed(inner)));
        let runs = same.iter().flat_map(|(_, runs)| *runs);
        let result = run_all(runs, picture_entry(picture, (area, pass.size), flags), 1, family);
        let run = add_picture(&mut outer, result, offset);
        outer.runs.insert(inside.start, run);
        layers.splice(inside, [*range.start()]);
        workshop.add_twins(&mut outer);
        outer.find_made();
        pass = Arc::new(outer);
    }
    pass
}

/// The fraction of a pixel by which a gliding camera moves all of these runs alike, or else zero.
fn shared_offset(pass: &Pass, runs: &[Run]) -> IVec2 {
    let mut settings = runs.iter().map(|run| &pass.settings[run.setting as usize]);
    let Some(&Setting { offset, zoomed: false, .. }) = settings.next() else { return IVec2::ZERO };
    if settings.all(|it| it.offset == offset && !it.zoomed) { offset } else { IVec2::ZERO }
}

/// Makes a pass larger by the pixel on each side that gliding can bring into view.
fn add_border(pass: &mut Pass) {
    pass.size += 2;
    pass.lit.iter_mut().for_each(|lit| lit.corner -= 1);
    for setting in &mut pass.settings {
        setting.camera -= 1;
        if setting.clip != Setting::UNCLIPPED {
            setting.clip = setting.clip.shifted(IVec2::ONE).intersection(Setting::UNCLIPPED);
        }
    }
}

/// A pass with only some of the runs, one for one. Its `made` is yet to be found.
fn part_of<'a>(pass: &Pass, runs: impl Iterator<Item = &'a Run>, with_background: bool) -> Pass {
    let (Pass { family, size, zoom, glide, shown_at, .. }, all) = (pass, &pass.sprites);
    let mut part = Pass {
        family: family.clone(),
        size: *size,
        background: if with_background { pass.background } else { 0 },
        zoom: *zoom,
        glide: *glide,
        sprites: Sprites { stamp: fresh_stamp(), ..Sprites::default() },
        shown_at: shown_at.clone(),
        ..Pass::default()
    };
    for run in runs {
        let (sprites, mut items) = (&mut part.sprites, run.items.clone());
        if pass.settings[run.setting as usize].source == 0 {
            let start = sprites.instances.len() as u32;
            sprites.instances.extend(&all.instances[items.start as usize..items.end as usize]);
            sprites.stances.extend(
                all.stances.get(items.start as usize..items.end as usize).unwrap_or_default(),
            );
            if !all.names.is_empty() {
                sprites.submitted.extend(items.map(|item| all.submitted_as(item)));
            }
            items = start..sprites.instances.len() as u32;
        }
        part.runs.push(Run { setting: run.setting, items });
    }
    if part.background != 0 || part.runs.iter().any(|run| pass.settings[run.setting as usize].lit) {
        part.lit.clone_from(&pass.lit);
    }
    if !part.runs.is_empty() {
        (part.sprites.details, part.sprites.names) = (all.details.clone(), all.names.clone());
        (part.art, part.residents) = (pass.art.clone(), pass.residents.clone());
        (part.settings, part.needs, part.touched) =
            (pass.settings.clone(), pass.needs, pass.touched);
    }
    part
}

/// A block that covers `area` of a canvas of `size`, as a frame whose pivot is the canvas's corner.
fn picture_entry(block: Block, (area, size): (Rect, UVec2), flags: u32) -> Entry {
    let canvas = FrameEntry {
        pivot: signed_pair(IVec2::ZERO),
        full_size: pair(size),
        ..FrameEntry::default()
    };
    Entry::new(FrameEntry { flags, ..canvas.with_visible(area) }, Some(Arc::new(block)))
}

fn run_all<'a>(
    runs: impl Iterator<Item = &'a EffectRun>,
    picture: Entry,
    enlargement: u32,
    family: &Arc<Family>,
) -> Entry {
    runs.fold(picture, |source, run| {
        let (area, enlargement) = (source.frame.visible(), (enlargement as f32).to_bits());
        let mut run = Box::new(EffectRun { area, enlargement, ..run.clone() });
        run.frames[0] = source;
        Entry::new(run.result(), Some(Arc::new(Block::made(family.clone(), Maker::Effect(run)))))
    })
}

/// Adds a sprite that shows `picture`, and gives its run.
fn add_picture(pass: &mut Pass, picture: Entry, offset: IVec2) -> Run {
    let (item, index) = (pass.sprites.instances.len() as u32, pass.art.entries.len() as u32);
    let tint = u32::MAX;
    let pose = Pose { position: IVec2::ZERO, angle: 0, flags: 0, index, tint, growth: UNGROWN };
    pass.sprites.stamp = fresh_stamp();
    pass.sprites.instances.push(Instance::new(pose));
    if !pass.sprites.stances.is_empty() {
        pass.sprites.stances.push(Stance::default());
    }
    if !pass.sprites.names.is_empty() {
        // No name has this place, so picking looks into the picture.
        pass.sprites.submitted.push(u32::MAX);
    }
    pass.needs |= needs_of(picture.frame.flags, tint);
    pass.touched += picture.frame.visible().area();
    pass.art.entries.push(picture);
    // It has had its light.
    pass.settings.push(Setting { offset, lit: false, ..Setting::PLAIN });
    Run { setting: pass.settings.len() as u32 - 1, items: item..item + 1 }
}
