//! A pool's shots, in chunks that are shared until one is written.
//!
//! So a scene can hold a million shots for the price of a pointer, and a pool is cheap to clone.

use std::ops::Range;
use std::sync::Arc;

use super::block::{Family, fresh_stamp};
use super::flight::{Extra, Flight};
use super::records::Row;

/// Slots in a chunk.
pub(crate) const CHUNK: usize = 256;
/// Chunks whose changes are tracked together.
const SECTION: usize = 64;
/// The rows of a [`Flight`] without its [`Extra`].
pub(crate) const BASIC_ROWS: usize = 3;
/// Old lists of chunks that are kept to be used again: more than a scene and its lists can hold.
const SPARE_LISTS: usize = 8;

/// Names one shot. It stops naming anything once the shot is removed or its slot is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShotId {
    pub(crate) slot: u32,
    /// The low bits of the shot's serial number, which are never all zero.
    pub(crate) serial: u32,
    /// Tells pools apart. Clones share it, and count serials alike, so a replay gives the same ids.
    family: u32,
}

impl ShotId {
    /// Its slot, which is below the pool's capacity: an index for the game's own data on the shot.
    pub fn slot(self) -> usize {
        self.slot as usize
    }
}

#[derive(Clone)]
pub(crate) struct Chunk {
    basics: [[Row; BASIC_ROWS]; CHUNK],
    /// Empty until a shot of the pool needs one.
    extras: Vec<Extra>,
    /// For each slot, its shot's place in the order of spawning, or 0.
    serials: [u64; CHUNK],
    /// For each slot, the tick at which its shot's first arc started.
    fired: [i64; CHUNK],
    /// No redirected shot of the chunk was fired after this tick.
    last_fired: i64,
    pub stamp: u64,
}

impl Chunk {
    const EMPTY: Self = Self {
        basics: [[[0; 4]; BASIC_ROWS]; CHUNK],
        extras: Vec::new(),
        serials: [0; CHUNK],
        fired: [0; CHUNK],
        last_fired: i64::MIN,
        stamp: 0,
    };

    #[inline(always)]
    pub fn flight(&self, index: usize) -> Flight {
        let [a, b, c] = self.basics[index];
        let extra = self.extras.get(index).copied().unwrap_or(Extra::NONE);
        bytemuck::cast([a, b, c, bytemuck::cast(extra)])
    }

    pub fn serials(&self) -> &[u64; CHUNK] {
        &self.serials
    }

    fn copy_from(&mut self, other: &Self) {
        (self.basics, self.serials) = (other.basics, other.serials);
        (self.fired, self.last_fired) = (other.fired, other.last_fired);
        self.extras.clone_from(&other.extras);
    }
}

#[derive(Clone, Default)]
struct ChunkList {
    chunks: Vec<Arc<Chunk>>,
    /// A stamp for each [`SECTION`] of chunks.
    sections: Vec<u64>,
}

impl ChunkList {
    fn chunks_changed_from<'a>(&'a self, known: &'a [u64]) -> impl Iterator<Item = usize> {
        let sections = self.sections.iter().enumerate();
        let changed = sections.filter(|&(section, stamp)| known.get(section) != Some(stamp));
        changed.flat_map(|(section, _)| {
            section * SECTION..((section + 1) * SECTION).min(self.chunks.len())
        })
    }

    /// Becomes equal to `other`, at a cost that follows their differences.
    fn copy_from(&mut self, other: &Self) {
        self.chunks.truncate(other.chunks.len());
        for index in other.chunks_changed_from(&self.sections) {
            match self.chunks.get_mut(index) {
                Some(own) if Arc::ptr_eq(own, &other.chunks[index]) => {}
                Some(own) => *own = other.chunks[index].clone(),
                None => self.chunks.push(other.chunks[index].clone()),
            }
        }
        self.sections.clone_from(&other.sections);
    }
}

/// Memory that a pool had to leave to a scene or a clone, and takes back when they let go of it.
#[derive(Default)]
pub(crate) struct Spares {
    /// The oldest comes first.
    lists: Vec<Arc<ChunkList>>,
    lent: Vec<Arc<Chunk>>,
    free: Vec<Arc<Chunk>>,
    /// The most chunks that the pool has had.
    peak: usize,
}

/// A clone of a pool gathers spares of its own.
impl Clone for Spares {
    fn clone(&self) -> Self {
        Self::default()
    }
}

fn is_unique<T>(shared: &Arc<T>) -> bool {
    Arc::strong_count(shared) == 1
}

impl Spares {
    #[inline]
    fn own_list<'a>(&mut self, list: &'a mut Arc<ChunkList>) -> &'a mut ChunkList {
        if !is_unique(list) {
            let free = self.lists.iter().position(is_unique);
            let mut copy = free.map(|index| self.lists.remove(index)).unwrap_or_default();
            Arc::make_mut(&mut copy).copy_from(list);
            self.lists.drain(..self.lists.len().saturating_sub(SPARE_LISTS - 1));
            self.lists.push(std::mem::replace(list, copy));
        }
        Arc::make_mut(list)
    }

    #[inline]
    fn own_chunk<'a>(&mut self, chunk: &'a mut Arc<Chunk>) -> &'a mut Chunk {
        if !is_unique(chunk) {
            let copy = self.copy_of(chunk);
            self.lent.push(std::mem::replace(chunk, copy));
        }
        Arc::make_mut(chunk)
    }

    fn copy_of(&mut self, chunk: &Chunk) -> Arc<Chunk> {
        self.stock_up(chunk);
        let mut copy = self.free.pop().unwrap_or_else(|| Arc::new(Chunk::EMPTY));
        Arc::make_mut(&mut copy).copy_from(chunk);
        copy
    }

    /// Makes sure of a free chunk. The stock grows by half at a time, as a `Vec` does, so that a
    /// frame that is a little busier than any before it does not allocate.
    fn stock_up(&mut self, model: &Chunk) {
        if !self.free.is_empty() {
            return;
        }
        self.free.extend(self.lent.extract_if(.., |chunk| is_unique(chunk)));
        if self.lent.len() > SPARE_LISTS * self.peak {
            // They belong to a long history of clones, and should go when that does.
            self.lent.clear();
        }
        if self.free.len() <= self.lent.len() / 8 {
            self.free.resize_with(self.lent.len() / 2 + 1, || Arc::new(model.clone()));
            let all = self.free.len() + self.lent.len();
            self.lent.reserve(all - self.lent.len());
            self.free.reserve(all - self.free.len());
        }
    }
}

/// What a renderer needs of a pool.
#[derive(Clone)]
pub(crate) struct PoolView {
    /// Shared by a pool and its clones, so that a rollback uploads only what differs.
    pub family: Arc<Family>,
    /// Tells its shots' ids from those of other pools.
    number: u32,
    list: Arc<ChunkList>,
    /// The slots that have been used since it was last cleared.
    len: u32,
    /// Whether any shot has had an [`Extra`].
    has_extras: bool,
    /// No redirected shot was fired after this tick.
    last_fired: i64,
    pub stamp: u64,
    pub(crate) details: Arc<Vec<Row>>,
    pub details_stamp: u64,
}

impl PoolView {
    pub(crate) fn new() -> Self {
        let (family, list, details, len, has_extras, stamp, details_stamp) = Default::default();
        let (number, last_fired) = (fresh_stamp() as u32, i64::MIN);
        Self { family, number, list, len, has_extras, last_fired, stamp, details, details_stamp }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    /// The rows that each shot takes on a GPU.
    pub fn rows_per_shot(&self) -> usize {
        BASIC_ROWS + usize::from(self.has_extras)
    }

    pub fn chunks(&self) -> &[Arc<Chunk>] {
        &self.list.chunks
    }

    /// Stamps from which [`chunks_changed_from`](Self::chunks_changed_from) can tell what is new.
    pub fn sections(&self) -> &[u64] {
        &self.list.sections
    }

    /// The chunks that may differ from those of a view with these sections.
    pub fn chunks_changed_from<'a>(&'a self, sections: &'a [u64]) -> impl Iterator<Item = usize> {
        self.list.chunks_changed_from(sections)
    }

    #[inline(always)]
    pub fn details(&self) -> &[Row] {
        &self.details
    }

    #[inline(always)]
    pub fn flight(&self, slot: u32) -> Flight {
        self.list.chunks[slot as usize / CHUNK].flight(slot as usize % CHUNK)
    }

    /// The tick at which the slot's shot was fired.
    #[inline]
    pub fn fired_at(&self, slot: u32) -> i64 {
        self.list.chunks[slot as usize / CHUNK].fired[slot as usize % CHUNK]
    }

    /// Some slots, without those whose shots have been redirected but are fired only after `now`.
    /// A renderer would show them waiting, since a flight does not say when its shot was fired.
    pub fn fired_by(&self, mut slots: Range<u32>, now: i64) -> impl Iterator<Item = Range<u32>> {
        let is_early =
            move |&slot: &u32| self.fired_at(slot) > now && self.flight(slot).is_redirected();
        std::iter::from_fn(move || {
            if self.last_fired <= now {
                return Some(std::mem::take(&mut slots)).filter(|slots| !slots.is_empty());
            }
            let start = slots.find(|slot| !is_early(slot))?;
            let chunks = start as usize / CHUNK..(slots.end as usize).div_ceil(CHUNK);
            let chunks = chunks.filter(|&chunk| self.list.chunks[chunk].last_fired > now);
            let mut later = chunks
                .map(|chunk| self.slots_of(chunk))
                .flat_map(|own| own.start.max(start)..own.end);
            slots.start = later.find(is_early).map_or(slots.end, |slot| slot.min(slots.end));
            Some(start..slots.start)
        })
    }

    /// The slot's serial number, or 0 if it is empty.
    #[inline]
    pub fn serial_at(&self, slot: u32) -> u64 {
        let chunk = self.list.chunks.get(slot as usize / CHUNK);
        chunk.map_or(0, |chunk| chunk.serials[slot as usize % CHUNK])
    }

    /// The id of the slot's shot. That of an empty slot is one that no shot has.
    #[inline]
    pub fn id_at(&self, slot: u32) -> ShotId {
        ShotId { slot, serial: self.serial_at(slot) as u32, family: self.number }
    }

    /// The used slots of a chunk.
    pub(crate) fn slots_of(&self, chunk: usize) -> Range<u32> {
        (chunk * CHUNK) as u32..(((chunk + 1) * CHUNK) as u32).min(self.len)
    }

    /// Writes a slot that has been used, or the next one.
    pub(crate) fn set(&mut self, spares: &mut Spares, slot: u32, flight: &Flight, serial: u64) {
        let (index, place) = (slot as usize / CHUNK, slot as usize % CHUNK);
        let ChunkList { chunks, sections } = spares.own_list(&mut self.list);
        if index == chunks.len() {
            chunks.push(spares.copy_of(&Chunk::EMPTY));
            sections.resize(chunks.len().div_ceil(SECTION), 0);
        }
        spares.peak = spares.peak.max(chunks.len());
        self.len = self.len.max(slot + 1);
        self.has_extras |= flight.extra != Extra::NONE;
        self.stamp = fresh_stamp();
        sections[index / SECTION] = self.stamp;

        let chunk = spares.own_chunk(&mut chunks[index]);
        let [a, b, c, _]: [Row; 4] = bytemuck::cast(*flight);
        (chunk.basics[place], chunk.serials[place], chunk.stamp) = ([a, b, c], serial, self.stamp);
        if flight.is_redirected() {
            chunk.last_fired = chunk.last_fired.max(chunk.fired[place]);
            self.last_fired = self.last_fired.max(chunk.last_fired);
        } else {
            chunk.fired[place] = flight.birth();
        }
        if self.has_extras {
            chunk.extras.resize(CHUNK, Extra::NONE);
            chunk.extras[place] = flight.extra;
        }
    }

    /// Empties it, and keeps the memory.
    pub(crate) fn clear(&mut self, spares: &mut Spares) {
        let ChunkList { chunks, sections } = spares.own_list(&mut self.list);
        spares.lent.append(chunks);
        sections.clear();
        (self.len, self.last_fired, self.stamp) = (0, i64::MIN, fresh_stamp());
    }
}
