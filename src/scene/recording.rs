//! The integer records of one frame's draws, in the order of submission.

use glam::{DVec2, IVec2};

use super::shots::PoolView;
use crate::art::pins::Pins;
use crate::art::store::Key;
use crate::draw::records::*;
use crate::{Atlas, Error, Result, ShotId, limits};

/// Sorts draws: the layer in the high half, and 64ths of a pixel of y in the low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Depth(pub u64);

impl Depth {
    #[inline(always)]
    pub fn new(layer: i32, y: i32) -> Self {
        let biased = |value: i32| u64::from(value as u32 ^ 1 << 31);
        Self(biased(layer) << 32 | biased(y))
    }

    pub fn layer(self) -> i32 {
        ((self.0 >> 32) as u32 ^ 1 << 31) as i32
    }
}

/// What a [`Run`] draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Sprites,
    /// Sprites that a gliding camera follows.
    Followed,
    /// An index into the pools.
    Pool(u32),
}

/// Consecutive draws at one depth. Only runs are sorted, so unsorted layers cost next to nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub depth: Depth,
    pub source: Source,
    /// Its first instance. The next run's is its end.
    pub start: u32,
}

/// A pool at one moment.
pub(crate) struct PoolDraw {
    pub view: PoolView,
    /// Ticks.
    pub now: i64,
    pub camera: IVec2,
    /// As [`Recording::needs`].
    pub needs: u32,
}

/// What is known of a frame or a palette that this recording has pinned.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seen {
    tag: u32,
    pub entry: FrameEntry,
}

pub(crate) struct Recording {
    pub instances: Vec<Instance>,
    pub details: Vec<Row>,
    pub runs: Vec<Run>,
    pub pools: Vec<PoolDraw>,
    /// The instances that have an id, in order.
    pub ids: Vec<(u32, u64)>,
    /// The instances that are shots of a y-sorted or clipped pool, in order.
    pub shot_ids: Vec<(u32, ShotId)>,
    /// The flags of all draws together. Here [`SHEER`] leaves out additive draws.
    pub needs: u32,
    /// About how many pixels the draws touch.
    pub area: u64,
    /// Whether any run lies deeper than the one before it.
    pub shuffled: bool,
    /// The first followed sprite's fraction of a pixel.
    pub followed_fraction: Option<DVec2>,
    pub pins: Pins,
    /// By slot, so that only a frame's first draw takes the atlas's lock.
    seen: Vec<Seen>,
}

/// What a draw adds to [`Recording::needs`]. `flags` includes the frame's.
#[inline(always)]
pub(crate) fn needs_of(flags: u32, tint: u32) -> u32 {
    if flags & ADD != 0 {
        flags & !(SHEER | SOLID)
    } else if flags & MULTIPLY != 0 || tint >> 24 != 255 {
        flags & !SOLID | SHEER
    } else {
        flags
    }
}

impl Recording {
    pub fn new(atlas: &Atlas) -> Self {
        Self {
            instances: Vec::new(),
            details: Vec::new(),
            runs: Vec::new(),
            pools: Vec::new(),
            ids: Vec::new(),
            shot_ids: Vec::new(),
            needs: 0,
            area: 0,
            shuffled: false,
            followed_fraction: None,
            pins: Pins::new(atlas),
            seen: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.instances.clear();
        self.details.clear();
        self.runs.clear();
        self.pools.clear();
        self.ids.clear();
        self.shot_ids.clear();
        (self.needs, self.area, self.shuffled, self.followed_fraction) = (0, 0, false, None);
        for key in self.pins.keys() {
            self.seen[key.slot as usize].tag = 0;
        }
        self.pins.release();
    }

    /// The entry that `key` names, pinned until the next [`clear`](Self::clear).
    #[inline(always)]
    pub fn see(&mut self, key: Key) -> Result<&FrameEntry> {
        if !self.has_seen(key) {
            self.see_first(key)?;
        }
        Ok(&self.seen[key.slot as usize].entry)
    }

    /// Like [`see`](Self::see) for a key that a pool has pinned, which may have been removed since.
    pub fn share(&mut self, key: Key) -> FrameEntry {
        if !self.has_seen(key) {
            let entry = self.pins.share(key);
            self.remember(key, entry);
        }
        self.seen[key.slot as usize].entry
    }

    /// Readies a frame that has been seen for a draw with these flags.
    #[inline(always)]
    pub fn ready(&mut self, slot: u32, flags: u32) -> Result {
        if flags & CLEAN != 0 && self.seen[slot as usize].entry.hints == 0 {
            self.seen[slot as usize].entry.hints = self.pins.atlas().write().hinted(slot)?.hints;
        }
        Ok(())
    }

    /// The entry in a slot that has been seen.
    pub fn pinned(&self, slot: u32) -> FrameEntry {
        self.seen[slot as usize].entry
    }

    #[inline(always)]
    fn has_seen(&self, key: Key) -> bool {
        self.seen.get(key.slot as usize).is_some_and(|seen| seen.tag == key.tag)
    }

    #[cold]
    fn see_first(&mut self, key: Key) -> Result {
        let entry = self.pins.pin(key)?;
        self.remember(key, entry);
        Ok(())
    }

    fn remember(&mut self, key: Key, entry: FrameEntry) {
        let slot = key.slot as usize;
        self.seen.resize(self.seen.len().max(slot + 1), Seen::default());
        self.seen[slot] = Seen { tag: key.tag, entry };
    }

    /// Makes the next instance, or the pool, part of a run at `depth`.
    #[inline(always)]
    pub fn enter(&mut self, depth: Depth, source: Source) {
        if let Some(last) = self.runs.last() {
            if last.depth == depth && last.source == source {
                return;
            }
            self.shuffled |= depth < last.depth;
        }
        self.runs.push(Run { depth, source, start: self.instances.len() as u32 });
    }

    #[inline(always)]
    pub fn push(&mut self, pose: Pose, depth: Depth, source: Source) -> Result {
        if self.instances.len() == limits::SPRITES {
            return Err(too_many("sprites", limits::SPRITES));
        }
        self.enter(depth, source);
        self.instances.push(Instance::new(pose));
        Ok(())
    }

    /// The row at which the next sprite's details will start.
    #[inline]
    pub fn next_detail(&self) -> Result<u32> {
        const ROWS: usize = 1 << 24;
        match self.details.len() {
            row @ ..ROWS => Ok(row as u32),
            _ => Err(too_many("shapes, styles, clips and parts", ROWS)),
        }
    }

    /// The instances of the run at `index`.
    #[inline]
    pub fn span_of(&self, index: usize) -> std::ops::Range<usize> {
        let end = self.runs.get(index + 1).map_or(self.instances.len(), |next| next.start as usize);
        self.runs[index].start as usize..end
    }
}

#[cold]
fn too_many(what: &str, limit: usize) -> Error {
    let what = format!("the scene's number of {what}");
    Error::out_of_range(&what, limit + 1, format_args!("at most {limit}"))
}
