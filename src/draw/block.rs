//! Shared, unchanging runs of words: a frame's texels, its hints, or a palette.
//!
//! Whoever holds a block keeps it alive, so no renderer ever needs the atlas or its lock.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::making::{EffectRun, Maker};
use super::pass::Pass;

/// Void words on both sides of a block, so that the CPU may load eight texels from any of its own.
pub(crate) const PADDING: usize = 8;
/// Words whose changes are tracked together: 1 KiB.
const STRETCH: usize = 256;

/// A number that the process has not given out before. Equal stamps mean equal contents.
pub(crate) fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// An amount that counts towards a total for as long as this lives.
#[derive(Default)]
pub(crate) struct Charge(Option<(Arc<AtomicUsize>, usize)>);

impl Charge {
    /// Also gives the new total.
    pub fn new(total: &Arc<AtomicUsize>, amount: usize) -> (Self, usize) {
        let before = total.fetch_add(amount, Ordering::Relaxed);
        (Self(Some((total.clone(), amount))), before + amount)
    }

    pub fn amount(&self) -> usize {
        self.0.as_ref().map_or(0, |&(_, amount)| amount)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some((total, amount)) = &self.0 {
            total.fetch_sub(*amount, Ordering::Relaxed);
        }
    }
}

/// What all versions of one thing share. A GPU keeps one place for a family, writes each version
/// over the last, and frees the place when the family is gone.
#[derive(Default)]
pub(crate) struct Family {
    /// Its texels, which count towards its atlas's limit.
    pub texels: Charge,
}

/// The alignment leaves an `Arc`'s counts on a cache line of their own, so that the thread that
/// records does not take it from those that draw. The first line has all that those write.
#[repr(C, align(64))]
pub(crate) struct Block {
    /// With the padding. A made block has none until the CPU has run its maker.
    words: OnceLock<Vec<u32>>,
    /// Memory for those words, if it has had some before.
    room: Mutex<Option<Vec<u32>>>,
    pub family: Arc<Family>,
    pub stamp: u64,
    len: usize,
    /// For a surface or an effect's result, what makes its texels.
    pub maker: Option<Maker>,
    /// The longest chain of made blocks that ends in it.
    pub depth: u32,
    /// For a block that is painted on, the stamp of the last write to each stretch.
    pub stretches: Vec<u64>,
    /// Hints for clean rotation, once they have been needed.
    pub hints: OnceLock<Arc<Block>>,
    /// Its bytes, which count towards its atlas's.
    pub bytes: Charge,
}

/// Room for `len` void words and their padding.
pub(crate) fn padded(len: usize) -> Vec<u32> {
    vec![0; len + 2 * PADDING]
}

impl Block {
    /// A block of words that came from [`padded`].
    pub fn new(family: Arc<Family>, words: Vec<u32>) -> Self {
        let len = words.len() - 2 * PADDING;
        Self { words: words.into(), ..Self::unfilled(family, len, None) }
    }

    pub fn made(family: Arc<Family>, maker: Maker) -> Self {
        Self::unfilled(family, maker.len(), Some(maker))
    }

    fn unfilled(family: Arc<Family>, len: usize, maker: Option<Maker>) -> Self {
        let (stamp, (words, room, stretches, hints, bytes)) = (fresh_stamp(), Default::default());
        let depth = maker.as_ref().map_or(0, |maker| maker.depth() + 1);
        Self { family, stamp, len, words, room, maker, depth, stretches, hints, bytes }
    }

    /// Makes an effect's result stand for no run, and keeps its memory. It writes to every cache line
    /// that [`renew`](Self::renew) is sure to.
    #[inline]
    pub fn retire(&mut self) {
        self.stamp = 0;
        if let Some(Maker::Effect(run)) = &mut self.maker {
            run.parameters.fill(0);
        }
        self.take_room();
    }

    #[inline]
    fn take_room(&mut self) {
        if let Some(words) = self.words.take() {
            self.room = Some(words).into();
        }
    }

    /// Makes an effect's result stand for another run of the same size, in the same memory here
    /// and on a GPU.
    #[inline]
    pub fn renew(&mut self, change: impl FnOnce(&mut EffectRun)) {
        let stamp = fresh_stamp();
        let Some(maker) = &mut self.maker else { return };
        if let Maker::Effect(run) = maker {
            change(run);
        }
        (self.stamp, self.depth) = (stamp, maker.depth() + 1);
        self.hints.take();
        self.take_room();
    }

    /// Padded words to [`fill`](Self::fill) it with. Those between the padding may hold anything.
    pub fn room(&self) -> Vec<u32> {
        self.room.lock().ok().and_then(|mut room| room.take()).unwrap_or_else(|| padded(self.len))
    }

    /// The pass that has to be drawn to make it, if there is one.
    pub fn pass(&self) -> Option<&Pass> {
        match self.maker.as_ref()? {
            Maker::Pass(pass) => Some(pass),
            Maker::Screen(enlarged) => Some(&enlarged.pass),
            Maker::Effect(_) => None,
        }
    }

    /// The effect that has to be run to make it, if there is one.
    #[inline]
    pub fn effect(&self) -> Option<&EffectRun> {
        match self.maker.as_ref()? {
            Maker::Effect(run) => Some(run),
            _ => None,
        }
    }

    /// Made blocks are made in this order. Equal ones can be made together.
    #[inline]
    pub fn stage(&self) -> (u32, u64) {
        (self.depth, self.effect().map_or(0, |run| run.code.id))
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_filled(&self) -> bool {
        self.words.get().is_some()
    }

    /// Gives a made block its words. If two threads race, both have made the same ones.
    pub fn fill(&self, words: Vec<u32>) {
        _ = self.words.set(words);
    }

    /// The words with their padding. A made block must have been filled.
    #[inline(always)]
    pub fn padded_words(&self) -> &[u32] {
        self.words.get().map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        &self.padded_words()[PADDING..][..self.len]
    }

    /// Starts a new version, which `write` may then change.
    pub fn revise(&mut self) {
        self.stretches.resize(self.len.div_ceil(STRETCH), self.stamp);
        self.stamp = fresh_stamp();
        self.hints.take();
    }

    /// Only stretches whose words really change count as written.
    pub fn write(&mut self, mut start: usize, mut new: &[u32]) {
        let Some(words) = self.words.get_mut() else { return };
        while !new.is_empty() {
            let (now, later) = new.split_at(new.len().min(STRETCH - start % STRETCH));
            let old = &mut words[PADDING + start..][..now.len()];
            if old != now {
                old.copy_from_slice(now);
                self.stretches[start / STRETCH] = self.stamp;
            }
            (start, new) = (start + now.len(), later);
        }
    }

    /// Becomes equal to another painted version of its family, copying only what differs.
    pub fn catch_up(&mut self, newer: &Self) {
        let Some(words) = self.words.get_mut() else { return };
        for range in newer.changes_from(&self.stretches) {
            words[PADDING..][range.clone()].copy_from_slice(&newer.words()[range]);
        }
        self.stretches.clone_from(&newer.stretches);
    }

    /// The words that may differ from those of a version whose stretches were `other`.
    pub fn changes_from<'a>(&'a self, other: &'a [u64]) -> impl Iterator<Item = Range<usize>> {
        let comparable = !other.is_empty() && other.len() == self.stretches.len();
        let differs = move |index: usize| !comparable || other[index] != self.stretches[index];
        let (count, mut next) = (self.len.div_ceil(STRETCH), 0);
        std::iter::from_fn(move || {
            let start = (next..count).find(|&index| differs(index))?;
            next = (start..count).find(|&index| !differs(index)).unwrap_or(count);
            Some(start * STRETCH..(next * STRETCH).min(self.len))
        })
    }
}
