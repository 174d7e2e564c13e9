//! Entries whose texels an effect makes.
//!
//! Equal runs share one block, also from one recording to the next. A renderer makes a block's
//! texels once, so an effect runs again only when something that it reads has changed.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Gallery, Origin};
use crate::art::effect::{Stage, reloads};
use crate::art::packing::check_frame_size;
use crate::draw::block::Block;
use crate::draw::making::{EffectRun, Maker};
use crate::draw::records::{FrameEntry, unpair};
use crate::draw::tables::Entry;
use crate::effect::{Code, float_word};
use crate::{Atlas, Effect, Rect, Result};

/// Recordings without any effect that the last runs outlive. A game's loop may clear its scene
/// several times from one picture to the next.
const IDLE: u32 = 64;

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

#[derive(Clone, Default)]
pub(super) struct Runs {
    /// The blocks of this recording and of the one before, by their [`Request::digest`].
    current: HashMap<u64, Arc<Block>>,
    previous: HashMap<u64, Arc<Block>>,
    /// Blocks that the last recording no longer asked for. New runs take over their memory.
    spare: Vec<Arc<Block>>,
    idle: u32,
    /// Working memory.
    extras: Vec<u32>,
    /// In a gallery that lasts and has effects: the count of reloads that they have followed, and
    /// the time, if any of them reads it.
    followed: Option<(u64, Option<f64>)>,
}

/// A run whose parts are still borrowed, so that finding an equal one allocates nothing.
struct Request<'a, Frames> {
    code: &'a Arc<Code>,
    area: Rect,
    frames: Frames,
    parameters: &'a [u32],
    time: u32,
}

impl<'a, Frames: Iterator<Item = &'a Entry> + Clone> Request<'_, Frames> {
    fn digest(&self) -> u64 {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        (self.code.id, self.area, self.time, self.parameters).hash(&mut hasher);
        // Whole words hash sooner than a slice of them.
        for (stamp, frame) in self.frames.clone().map(Entry::look) {
            hasher.write_u64(stamp);
            frame.into_iter().for_each(|word| hasher.write_u64(word));
        }
        hasher.finish()
    }

    fn equals(&self, run: &EffectRun) -> bool {
        (self.code.id, self.area, self.time) == (run.code.id, run.area, run.time)
            && self.parameters == run.parameters
            && self.has_frames_of(run)
    }

    fn has_frames_of(&self, run: &EffectRun) -> bool {
        self.frames.clone().map(Entry::look).eq(run.frames.iter().map(Entry::look))
    }

    fn write_over(&self, run: &mut EffectRun) {
        if !Arc::ptr_eq(&run.code, self.code) {
            run.code = self.code.clone();
        }
        if !self.has_frames_of(run) {
            run.frames.clear();
            run.frames.extend(self.frames.clone().cloned());
        }
        self.parameters.clone_into(&mut run.parameters);
        (run.area, run.time) = (self.area, self.time);
    }

    fn to_run(&self) -> EffectRun {
        EffectRun {
            code: self.code.clone(),
            area: self.area,
            frames: self.frames.clone().cloned().collect(),
            parameters: self.parameters.to_vec(),
            time: self.time,
            enlargement: 1.0_f32.to_bits(),
        }
    }
}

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

impl Runs {
    /// Counts the end of a recording.
    pub fn age(&mut self) {
        self.idle = if self.current.is_empty() { self.idle.saturating_add(1) } else { 0 };
        self.spare.clear();
        if self.idle == 0 {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.spare.extend(self.current.drain().map(|(_, block)| block));
        } else if self.idle == IDLE {
            self.previous.clear();
        }
    }

    /// Forgets what was followed, since the entries are gone or are about to be made again.
    pub fn unfollow(&mut self) {
        self.followed = None;
    }

    /// Whether some effect that a lasting gallery holds would now give other texels.
    pub fn is_behind(&self, atlas: &Atlas) -> bool {
        let moved = |time: f64| time != atlas.time();
        self.followed.is_some_and(|(seen, time)| seen != reloads() || time.is_some_and(moved))
    }

    /// What was followed first stands, since the entries of that moment are the oldest.
    fn follow(&mut self, effect: &Effect, atlas: &Atlas) {
        let (_, time) = self.followed.get_or_insert((reloads(), None));
        if effect.stages().iter().any(Stage::follows_the_clock) {
            time.get_or_insert(atlas.time());
        }
    }

    fn entry<'a>(
        &mut self,
        request: &Request<'_, impl Iterator<Item = &'a Entry> + Clone>,
        atlas: &Atlas,
    ) -> Result<Entry> {
        let digest = request.digest();
        let is_equal = |block: &Arc<Block>| block.effect().is_some_and(|run| request.equals(run));
        let block = match self.current.get(&digest).filter(|block| is_equal(block)) {
            Some(block) => block.clone(),
            None => {
                let block = match self.previous.remove(&digest).filter(is_equal) {
                    Some(block) => block,
                    None => self.new_block(request, atlas)?,
                };
                self.current.insert(digest, block.clone());
                block
            }
        };
        Ok(Entry::new(block.effect().map(EffectRun::result).unwrap_or_default(), Some(block)))
    }

    fn new_block<'a>(
        &mut self,
        request: &Request<'_, impl Iterator<Item = &'a Entry> + Clone>,
        atlas: &Atlas,
    ) -> Result<Arc<Block>> {
        let (len, mut freed) = (request.area.area() as usize, 0);
        // Spares that do not fit are dropped, to make room under the atlas's limit.
        while let Some(mut block) = self.spare.pop_if(|_| freed < len) {
            let Some(unshared) = Arc::get_mut(&mut block) else { continue };
            if unshared.len() == len {
                unshared.renew(|run| request.write_over(run));
                return Ok(block);
            }
            freed += unshared.len();
        }
        let maker = Maker::Effect(Box::new(request.to_run()));
        Ok(atlas.counted(Block::made(atlas.new_family(len, 0)?, maker)))
    }
}

impl Gallery {
    /// Adds what `effect` makes of a frame that is no figure. Of its last effect's texels, only those
    /// in `wanted` are made. The entry follows nothing.
    pub fn apply(&mut self, source: Entry, effect: &Effect, wanted: Option<Rect>) -> Result<u32> {
        let mut extras = std::mem::take(&mut self.runs.extras);
        let entry = self.see_extras(effect, &mut extras);
        let entry = entry.and_then(|()| self.run_stages(source, effect, &extras, wanted));
        self.runs.extras = extras;
        let (entry, last) = (entry?, self.table.entries.len().saturating_sub(1));
        // Equal draws mostly come together, as the trees of a wood do.
        match self.table.entries.get(last) {
            Some(known) if known.look() == entry.look() => Ok(last as u32),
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
        self.runs.follow(effect, &self.atlas);
        let source = self.flat_entry(None, *source, *palette)?;
        self.run_stages(source, effect, extras, None)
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
        mut source: Entry,
        effect: &Effect,
        mut extras: &[u32],
        wanted: Option<Rect>,
    ) -> Result<Entry> {
        let Self { atlas, table, runs, .. } = self;
        for (index, stage) in effect.stages().iter().enumerate() {
            let mut area = area_of(&source.frame, stage.margin);
            // A later effect may read any texel of an earlier one.
            if let Some(wanted) = wanted.filter(|_| index + 1 == effect.stages().len()) {
                area = area.intersection(wanted);
            }
            let own;
            (own, extras) = extras.split_at(stage.extras.len());
            let own = own.iter().map(|&extra| &table.entries[extra as usize]);
            if area.is_empty() {
                source = Entry::new(source.frame.with_visible(Rect::default()), None);
                continue;
            }
            source = stage.with_latest(|code, parameters| {
                let (frames, time) =
                    ([&source].into_iter().chain(own), time_of(stage, code, atlas));
                runs.entry(&Request { code, area, frames, parameters, time }, atlas)
            })?;
        }
        Ok(source)
    }
}
