//! The blocks that effects make.
//!
//! Equal runs share one block, also from one recording to the next. A renderer makes a block's
//! texels once, so an effect runs again only when something that it reads has changed.

use std::collections::hash_map::Entry as Slot;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;

use crate::draw::block::Block;
use crate::draw::making::{EffectRun, Maker};
use crate::draw::tables::Entry;
use crate::effect::Code;
use crate::{Atlas, Rect, Result, limits};

/// Recordings without any effect that the last runs outlive. A game's loop may clear its scene
/// several times from one picture to the next.
const IDLE: u32 = 64;

/// A run whose parts are still borrowed, so that finding an equal one allocates nothing.
pub(super) struct Request<'a, Frames> {
    pub code: &'a Arc<Code>,
    pub area: Rect,
    pub frames: Frames,
    pub parameters: &'a [u32],
    pub time: u32,
}

impl<'a, Frames: Iterator<Item = &'a Entry> + Clone> Request<'_, Frames> {
    #[inline(always)]
    fn digest(&self) -> u64 {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        (self.code.id, self.area, self.time).hash(&mut hasher);
        // Whole words hash sooner than a slice of them.
        self.parameters.iter().for_each(|&word| hasher.write_u32(word));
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

    #[inline(always)]
    fn has_frames_of(&self, run: &EffectRun) -> bool {
        let mut held = run.frames.iter();
        let is_next = |entry: &Entry| held.next().is_some_and(|it| it.look() == entry.look());
        self.frames.clone().all(is_next) && held.next().is_none()
    }

    fn owned_frames(&self) -> impl Iterator<Item = Entry> {
        self.frames.clone().map(|entry| Entry { hints: None, ..entry.clone() })
    }

    /// What is the same is not written, so that it stays in the caches of the threads that draw.
    #[inline]
    fn write_over(&self, run: &mut EffectRun) {
        if !Arc::ptr_eq(&run.code, self.code) {
            run.code = self.code.clone();
        }
        if !self.has_frames_of(run) {
            run.frames.clear();
            run.frames.extend(self.owned_frames());
        }
        if run.parameters.len() != self.parameters.len() {
            run.parameters.resize(self.parameters.len(), 0);
        }
        run.parameters.copy_from_slice(self.parameters);
        if (run.area, run.time) != (self.area, self.time) {
            (run.area, run.time) = (self.area, self.time);
        }
    }

    pub fn to_run(&self) -> EffectRun {
        EffectRun {
            code: self.code.clone(),
            area: self.area,
            frames: self.owned_frames().collect(),
            parameters: self.parameters.to_vec(),
            time: self.time,
            enlargement: 1.0_f32.to_bits(),
        }
    }
}

/// The blocks of one recording.
#[derive(Clone, Default)]
struct Recorded {
    /// In the order of asking, unless the next recording has taken them.
    blocks: Vec<Option<Arc<Block>>>,
    /// Their indices, by their [`Request::digest`].
    by_digest: HashMap<u64, usize>,
}

#[derive(Clone, Default)]
pub(super) struct Runs {
    current: Recorded,
    previous: Recorded,
    /// Blocks that the last recording no longer asked for, with its first at the end. New runs take
    /// over their memory in the same order, which a processor can fetch ahead.
    spare: Vec<Arc<Block>>,
    idle: u32,
}

impl Runs {
    /// Counts the end of a recording.
    pub fn age(&mut self) {
        self.idle = if self.current.blocks.is_empty() { self.idle.saturating_add(1) } else { 0 };
        self.spare.clear();
        if self.idle == 0 {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.spare.extend(self.current.blocks.drain(..).rev().flatten());
            self.current.by_digest.clear();
            retire_all(&mut self.spare);
        } else if self.idle == IDLE {
            self.previous = Recorded::default();
        }
    }

    #[inline]
    pub fn block<'a>(
        &mut self,
        request: &Request<'_, impl Iterator<Item = &'a Entry> + Clone>,
        atlas: &Atlas,
    ) -> Result<Arc<Block>> {
        let Self { current: Recorded { blocks, by_digest }, previous, spare, .. } = self;
        let is_equal = |block: &Arc<Block>| block.effect().is_some_and(|run| request.equals(run));
        let digest = request.digest();
        let slot = by_digest.entry(digest);
        if let Slot::Occupied(index) = &slot
            && let Some(block) = blocks[*index.get()].as_ref().filter(|block| is_equal(block))
        {
            return Ok(block.clone());
        }
        let earlier = previous.by_digest.get(&digest);
        let block = match earlier.and_then(|&index| previous.blocks[index].take()).filter(is_equal)
        {
            Some(block) => block,
            None => new_block(spare, request, atlas)?,
        };
        slot.insert_entry(blocks.len());
        blocks.push(Some(block.clone()));
        Ok(block)
    }
}

/// Other cores have drawn these. Retiring many in a row lets their cache misses overlap.
fn retire_all(blocks: &mut [Arc<Block>]) {
    const TOGETHER: usize = 32;
    for some in blocks.chunks_mut(TOGETHER) {
        // An atomic step waits for every write before it, so all of those come first.
        let mut unshared = some.iter_mut().map(Arc::get_mut);
        let unshared: [_; TOGETHER] = std::array::from_fn(|_| unshared.next().flatten());
        unshared.into_iter().flatten().for_each(Block::retire);
    }
}

#[inline]
fn new_block<'a>(
    spare: &mut Vec<Arc<Block>>,
    request: &Request<'_, impl Iterator<Item = &'a Entry> + Clone>,
    atlas: &Atlas,
) -> Result<Arc<Block>> {
    let (len, mut freed) = (request.area.area() as usize, 0);
    // Spares that do not fit are dropped, to make room under the atlas's limit.
    while freed < len && !spare.is_empty() {
        // Each result of a chain is held by the next, so it is free only once that has been taken.
        let mut nearest = spare.iter().rev().take(limits::EFFECT_CHAIN);
        let held = nearest.position(|block| Arc::strong_count(block) == 1).unwrap_or(0);
        let mut block = spare.remove(spare.len() - 1 - held);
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
