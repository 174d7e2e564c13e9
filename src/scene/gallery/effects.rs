//! Entries whose texels an effect makes.

use super::runs::{Request, Runs};
use super::{Gallery, Origin};
use crate::art::effect::{Stage, reloads};
use crate::art::packing::check_frame_size;
use crate::draw::making::EffectRun;
use crate::draw::records::{FrameEntry, unpair};
use crate::draw::tables::{ArtTable, Entry};
use crate::effect::{Code, float_word};
use crate::{Atlas, Effect, Rect, Result};

/// What an effect reads: a table if that is not the gallery's own, an entry, and a palette as
/// [`Style::palette`](crate::draw::records::Style::palette) holds it.
pub(in crate::scene) type Source<'a> = (Option<&'a ArtTable>, u32, u32);

/// How an entry of a gallery that lasts was made, so that it can be made again.
#[derive(Clone)]
pub(super) struct Applied {
    source: u32,
    /// As [`Style::palette`](crate::draw::records::Style::palette).
    palette: u32,
    effect: Effect,
    /// The entries of every stage's extra frames, in order.
    extras: Vec<u32>,
}

/// In a gallery that lasts and has effects: the count of reloads that they have followed, and the
/// time, if any of them reads it.
#[derive(Clone, Default)]
pub(super) struct Following(Option<(u64, Option<f64>)>);

/// The time as a stage's run holds it.
fn time_of(stage: &Stage, code: &Code, atlas: &Atlas) -> u32 {
    if code.compiled.reads_time { float_word(stage.time.unwrap_or(atlas.time())) } else { 0 }
}

/// The texels that an effect with this margin makes of a frame. A figure may stick out of its box.
fn area_of(source: &FrameEntry, margin: u32) -> Rect {
    let size = unpair(source.full_size);
    Rect::new(0, 0, size.x, size.y).union(source.visible()).grown(margin as i32)
}

/// The box and the pivot of what `effect` makes of a frame.
pub(in crate::scene) fn outline_after(source: &FrameEntry, effect: &Effect) -> Result<FrameEntry> {
    let area = area_of(source, effect.stages().iter().map(|stage| stage.margin).sum());
    check_frame_size("the size of the frame with its effect's margin", area.size())?;
    Ok(source.with_visible(area))
}

impl Following {
    /// Forgets what was followed, since the entries are gone or are about to be made again.
    pub fn unfollow(&mut self) {
        self.0 = None;
    }

    /// Whether some effect that a lasting gallery holds would now give other texels.
    pub fn is_behind(&self, atlas: &Atlas) -> bool {
        let moved = |time: f64| time != atlas.time();
        self.0.is_some_and(|(seen, time)| seen != reloads() || time.is_some_and(moved))
    }

    /// What was followed first stands, since the entries of that moment are the oldest.
    fn follow(&mut self, effect: &Effect, atlas: &Atlas) {
        let (_, time) = self.0.get_or_insert((reloads(), None));
        if effect.stages().iter().any(Stage::follows_the_clock) {
            time.get_or_insert(atlas.time());
        }
    }
}

impl Gallery {
    /// Adds what `effect` makes of an entry of `art`, or of its own, after a palette. Of its last
    /// effect's texels, only those in `wanted` are made. The entry follows nothing.
    pub fn apply(
        &mut self,
        source: Source<'_>,
        effect: &Effect,
        wanted: Option<Rect>,
    ) -> Result<u32> {
        let mut extras = std::mem::take(&mut self.extras);
        let entry = self.see_extras(effect, &mut extras);
        let entry = entry.and_then(|()| self.run_stages(source, effect, &extras, wanted));
        self.extras = extras;
        self.push_made(entry?)
    }

    /// [`apply`](Self::apply) for one stage with no extra frames, on one of its own frames.
    /// After an error it has added nothing.
    pub fn apply_stage(&mut self, source: u32, stage: &Stage) -> Result<u32> {
        let Self { atlas, table, runs, .. } = self;
        let source = &table.entries[source as usize];
        let area = area_of(&source.frame, stage.margin);
        let entry = run_stage(stage, (source, [].iter()), area, (runs, atlas))?;
        self.push_made(entry)
    }

    #[inline(always)]
    fn push_made(&mut self, entry: Entry) -> Result<u32> {
        let last = self.table.entries.len().saturating_sub(1);
        // Equal draws mostly come together, as the trees of a wood do.
        match self.table.entries.get(last) {
            Some(known) if known.look() == entry.look() && known.shares_maps_with(&entry) => {
                Ok(last as u32)
            }
            _ => self.push(entry, Origin::Adopted),
        }
    }

    /// Adds what `effect` makes of an entry after a palette, and keeps that up to date.
    pub(super) fn apply_and_follow(
        &mut self,
        source: u32,
        palette: u32,
        effect: &Effect,
    ) -> Result<u32> {
        let mut applied = Applied { source, palette, effect: effect.clone(), extras: Vec::new() };
        self.see_extras(effect, &mut applied.extras)?;
        let entry = self.applied_entry(&applied)?;
        self.push(entry, Origin::Applied(Box::new(applied)))
    }

    pub(super) fn applied_entry(&mut self, applied: &Applied) -> Result<Entry> {
        let Applied { source, palette, effect, extras } = applied;
        outline_after(&self.entry(*source).frame, effect)?;
        self.following.follow(effect, &self.atlas);
        self.run_stages((None, *source, *palette), effect, extras, None)
    }

    /// A run for each stage of `effect`, with no area yet and an empty frame as its source.
    pub fn unfinished_runs(&mut self, effect: &Effect) -> Result<Vec<EffectRun>> {
        let run = |stage: &Stage| {
            let mut frames = vec![Entry::default()];
            for extra in &stage.extras {
                let index = self.see(extra.0)?;
                frames.push(self.entry(index).clone());
            }
            Ok(stage.with_latest(|code, parameters| {
                let (area, time) = (Rect::default(), time_of(stage, code, &self.atlas));
                Request { code, area, frames: frames.iter(), parameters, time }.to_run()
            }))
        };
        effect.stages().iter().map(run).collect()
    }

    /// Fails unless every extra frame is in the atlas. Otherwise `entries` becomes theirs.
    pub fn see_extras(&mut self, effect: &Effect, entries: &mut Vec<u32>) -> Result {
        entries.clear();
        for extra in effect.stages().iter().flat_map(|stage| &stage.extras) {
            entries.push(self.see(extra.0)?);
        }
        Ok(())
    }

    fn run_stages(
        &mut self,
        (art, index, palette): Source<'_>,
        effect: &Effect,
        mut extras: &[u32],
        wanted: Option<Rect>,
    ) -> Result<Entry> {
        let mut made = self.flattened(art, index, palette)?;
        let Self { atlas, table, runs, .. } = self;
        let first = &art.unwrap_or(table).entries[index as usize];
        for (index, stage) in effect.stages().iter().enumerate() {
            let source = made.as_ref().unwrap_or(first);
            let mut area = area_of(&source.frame, stage.margin);
            // A later effect may read any texel of an earlier one.
            if let Some(wanted) = wanted.filter(|_| index + 1 == effect.stages().len()) {
                area = area.intersection(wanted);
            }
            let own;
            (own, extras) = extras.split_at(stage.extras.len());
            let own = own.iter().map(|&extra| &table.entries[extra as usize]);
            made = Some(run_stage(stage, (source, own), area, (runs, atlas))?);
        }
        Ok(made.unwrap_or_else(|| first.clone()))
    }
}

/// What one stage makes of `area`.
#[inline(always)]
fn run_stage<'a>(
    stage: &Stage,
    (source, extras): (&'a Entry, impl Iterator<Item = &'a Entry> + Clone),
    area: Rect,
    (runs, atlas): (&mut Runs, &Atlas),
) -> Result<Entry> {
    if area.is_empty() {
        return Ok(Entry::new(source.frame.with_visible(Rect::default()), None));
    }
    let block = stage.with_latest(|code, parameters| {
        let (frames, time) = (std::iter::once(source).chain(extras), time_of(stage, code, atlas));
        runs.block(&Request { code, area, frames, parameters, time }, atlas)
    })?;
    let frame = block.effect().map(EffectRun::result).unwrap_or_default();
    Ok(Entry { maps: source.maps.clone(), ..Entry::new(frame, Some(block)) })
}
