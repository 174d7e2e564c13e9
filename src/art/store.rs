//! The atlas's memory: a heap of texels and the table of frames, exactly as the GPU holds them.
//!
//! A frame's visible texels lie row by row in one run of the heap. So nothing is packed in two
//! dimensions, no space is lost between frames, and a frame of any size may span pages.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::Pod;
use range_alloc::RangeAllocator;

use crate::draw::records::{ADDRESS_MASK, FrameEntry, Row, Tables, unpair};
use crate::{Error, Result, limits};

/// Names a slot, and proves that it still holds the same thing in the same atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub slot: u32,
    /// Unique in the process, and never 0.
    pub tag: u32,
}

#[derive(Default)]
struct Slot {
    /// 0 once removed.
    tag: u32,
    /// Scenes and pools that use it. A removed slot is freed only when they have let go.
    pins: u32,
    /// Counts replacements.
    version: u32,
    /// The store's clock when it was last pinned.
    drawn: u64,
    /// Whether its owner can work it out again, so that a streamer may remove it.
    spare: bool,
    words: Vec<Range<u32>>,
    /// Radians.
    facing: f64,
}

pub(crate) struct Store {
    /// Unique in the process.
    pub id: u32,
    pub texels: Tracked<u32>,
    pub frames: Tracked<FrameEntry>,
    slots: Vec<Slot>,
    free_slots: Vec<u32>,
    heap: RangeAllocator<u32>,
    used_words: usize,
    /// Counts the updates of streamers.
    clock: u64,
}

pub(super) fn unique() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed).max(1)
}

/// Threads that may share work while the atlas is locked. A rayon task gets only its own: while it
/// waited for others it would run more of its caller's tasks, and one that locked the atlas would hang.
pub(crate) fn spare_threads() -> usize {
    rayon::current_thread_index().map_or_else(rayon::current_num_threads, |_| 1)
}

impl Default for Store {
    fn default() -> Self {
        let mut store = Self {
            id: unique(),
            texels: Tracked::default(),
            frames: Tracked::default(),
            slots: Vec::new(),
            free_slots: Vec::new(),
            heap: RangeAllocator::new(1..limits::TEXELS as u32),
            used_words: 0,
            clock: 0,
        };
        store.texels.write(0, &[0]);
        store
    }
}

impl Store {
    pub fn tables<'a>(&'a self, details: &'a [Row]) -> Tables<'a> {
        Tables { texels: self.texels.values(), frames: self.frames.values(), details }
    }

    pub fn used_bytes(&self) -> usize {
        self.used_words * 4
    }

    pub fn entry(&self, key: Key) -> Result<&FrameEntry> {
        match self.slots.get(key.slot as usize) {
            Some(slot) if slot.tag == key.tag => Ok(&self.frames.values()[key.slot as usize]),
            _ => Err(Error::invalid(format!(
                "handle {} is not in this atlas: it belongs to another, or was removed",
                key.slot
            ))),
        }
    }

    pub fn facing(&self, slot: u32) -> f64 {
        self.slots[slot as usize].facing
    }

    pub fn version(&self, slot: u32) -> u32 {
        self.slots[slot as usize].version
    }

    /// Stores `words`, and `entry` with their address added to its own.
    pub fn insert(&mut self, words: &[u32], entry: FrameEntry, facing: f64) -> Result<Key> {
        if self.free_slots.is_empty() && self.slots.len() == limits::FRAMES {
            let allowed = format_args!("at most {}", limits::FRAMES);
            return Err(Error::out_of_range(
                "the atlas's number of frames",
                limits::FRAMES + 1,
                allowed,
            ));
        }
        let range = self.allocate(words)?;
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        let key = Key { slot, tag: unique() };
        let held = &mut self.slots[slot as usize];
        (held.tag, held.drawn, held.spare) = (key.tag, self.clock, false);
        self.fill(slot, range, entry, facing);
        Ok(key)
    }

    /// Stores words that a streamer may remove while nothing pins them.
    pub fn insert_spare(&mut self, words: &[u32]) -> Result<Key> {
        let key = self.insert(words, FrameEntry::default(), 0.0)?;
        self.slots[key.slot as usize].spare = true;
        Ok(key)
    }

    pub fn spares(&self) -> impl Iterator<Item = Key> {
        let spares = (0..).zip(&self.slots).filter(|(_, held)| held.spare && held.tag != 0);
        spares.map(|(slot, held)| Key { slot, tag: held.tag })
    }

    /// Advances the clock, and gives its new time.
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// The clock's time when the slot was last drawn, or the end of time while it is in use.
    pub fn last_drawn(&self, slot: u32) -> u64 {
        if self.is_pinned(slot) { u64::MAX } else { self.slots[slot as usize].drawn }
    }

    /// Like [`insert`](Self::insert), in place of what `key` names.
    pub fn replace(&mut self, key: Key, words: &[u32], entry: FrameEntry, facing: f64) -> Result {
        self.entry(key)?;
        let range = self.allocate(words)?;
        self.empty(key.slot);
        self.fill(key.slot, range, entry, facing);
        Ok(())
    }

    /// The slot's entry, with hints for clean rotation. They are worked out on first use.
    pub fn hinted(&mut self, slot: u32) -> Result<FrameEntry> {
        let mut entry = self.frames.values()[slot as usize];
        if entry.hints == 0 && entry.size != 0 {
            let (start, size) = ((entry.address & ADDRESS_MASK) as usize, unpair(entry.size));
            let texels = &self.texels.values()[start..][..size.element_product() as usize];
            let range = self.allocate(&super::hints::hints(texels, size))?;
            entry.hints = range.start;
            self.slots[slot as usize].words.push(range);
            self.frames.write(slot as usize, &[entry]);
        }
        Ok(entry)
    }

    pub fn remove(&mut self, key: Key) -> Result {
        self.entry(key)?;
        self.slots[key.slot as usize].tag = 0;
        self.free_if_unused(key.slot);
        Ok(())
    }

    pub fn pin(&mut self, slot: u32) {
        self.slots[slot as usize].pins += 1;
        self.slots[slot as usize].drawn = self.clock;
    }

    pub fn unpin(&mut self, slot: u32) {
        self.slots[slot as usize].pins -= 1;
        self.free_if_unused(slot);
    }

    /// Whether a scene or a pool is using the slot.
    pub fn is_pinned(&self, slot: u32) -> bool {
        self.slots[slot as usize].pins != 0
    }

    fn free_if_unused(&mut self, slot: u32) {
        if self.slots[slot as usize].tag == 0 && !self.is_pinned(slot) {
            self.empty(slot);
            self.free_slots.push(slot);
        }
    }

    fn allocate(&mut self, words: &[u32]) -> Result<Range<u32>> {
        if words.is_empty() {
            return Ok(0..0);
        }
        let range = self.heap.allocate_range(words.len() as u32).map_err(|_| {
            let allowed = format_args!("at most {}", limits::TEXELS);
            Error::out_of_range(
                "the atlas's number of texels",
                self.used_words + words.len(),
                allowed,
            )
        })?;
        self.texels.write(range.start as usize, words);
        self.used_words += words.len();
        Ok(range)
    }

    fn fill(&mut self, slot: u32, range: Range<u32>, entry: FrameEntry, facing: f64) {
        let entry = FrameEntry { address: entry.address | range.start, ..entry };
        self.frames.write(slot as usize, &[entry]);
        self.slots[slot as usize].words.push(range);
        self.slots[slot as usize].facing = facing;
    }

    fn empty(&mut self, slot: u32) {
        let slot = &mut self.slots[slot as usize];
        slot.version = slot.version.wrapping_add(1);
        for range in slot.words.drain(..).filter(|range| !range.is_empty()) {
            self.used_words -= range.len();
            self.heap.free_range(range);
        }
    }
}

/// A growing list that can say which parts have changed since any earlier revision.
#[derive(Default)]
pub(crate) struct Tracked<T> {
    values: Vec<T>,
    /// For each block of values, the revision that last wrote to it.
    stamps: Vec<u64>,
    revision: u64,
}

impl<T: Pod> Tracked<T> {
    const BLOCK: usize = 4096 / size_of::<T>();

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    fn write(&mut self, start: usize, values: &[T]) {
        let end = start + values.len();
        self.values.resize(self.values.len().max(end), T::zeroed());
        self.values[start..end].copy_from_slice(values);
        self.revision += 1;
        self.stamps.resize(self.values.len().div_ceil(Self::BLOCK), self.revision);
        self.stamps[start / Self::BLOCK..end.div_ceil(Self::BLOCK)].fill(self.revision);
    }

    /// Ranges that hold every value written after `revision`.
    pub fn changes_since(&self, revision: u64) -> impl Iterator<Item = Range<usize>> {
        let stamps = if revision == self.revision { &[][..] } else { &self.stamps };
        let mut next = 0;
        stamps.chunk_by(move |&a, &b| (a > revision) == (b > revision)).filter_map(move |blocks| {
            let start = next;
            next += blocks.len() * Self::BLOCK;
            (blocks[0] > revision).then_some(start..next.min(self.values.len()))
        })
    }
}
