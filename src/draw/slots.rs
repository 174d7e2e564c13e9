//! A pool's shots, in chunks that are shared until one is written.
//!
//! So a scene can hold a million shots for the price of a pointer, and a pool is cheap to clone.

use std::ops::Range;
use std::sync::Arc;

use super::block::{Family, fresh_stamp};
use super::flight::Flight;
use super::records::Row;

/// Slots in a chunk.
pub(crate) const CHUNK: usize = 256;

/// Names one shot. It stops naming anything once the shot is removed or its slot is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShotId {
    pub(crate) slot: u32,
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
    pub flights: [Flight; CHUNK],
    /// The serial number of the shot in each slot, or 0.
    serials: [u32; CHUNK],
    pub stamp: u64,
    /// No shot here is alive from this tick on.
    last_death: i64,
}

/// What a renderer needs of a pool.
#[derive(Clone)]
pub(crate) struct PoolView {
    /// Shared by a pool and its clones, so that a rollback uploads only what differs.
    pub family: Arc<Family>,
    /// Tells its shots' ids from those of other pools.
    number: u32,
    chunks: Arc<Vec<Arc<Chunk>>>,
    /// The slots that have ever been used.
    len: u32,
    pub stamp: u64,
    pub(crate) details: Arc<Vec<Row>>,
    pub details_stamp: u64,
}

impl PoolView {
    pub(crate) fn new() -> Self {
        let (family, chunks, details) = Default::default();
        Self {
            family,
            number: fresh_stamp() as u32,
            chunks,
            len: 0,
            stamp: 0,
            details,
            details_stamp: 0,
        }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn chunks(&self) -> &[Arc<Chunk>] {
        &self.chunks
    }

    #[inline(always)]
    pub fn details(&self) -> &[Row] {
        &self.details
    }

    #[inline(always)]
    pub fn flight(&self, slot: u32) -> &Flight {
        &self.chunks[slot as usize / CHUNK].flights[slot as usize % CHUNK]
    }

    /// The id of the slot's shot. That of an empty slot is one that no shot has.
    #[inline]
    pub fn id_at(&self, slot: u32) -> ShotId {
        let chunk = self.chunks.get(slot as usize / CHUNK);
        let serial = chunk.map_or(0, |chunk| chunk.serials[slot as usize % CHUNK]);
        ShotId { slot, serial, family: self.number }
    }

    /// The used slots of a chunk.
    pub(crate) fn slots_of(&self, chunk: usize) -> Range<u32> {
        (chunk * CHUNK) as u32..(((chunk + 1) * CHUNK) as u32).min(self.len)
    }

    /// Slots outside this range hold nothing that is alive at `now`.
    pub fn slots_alive(&self, now: i64) -> Range<u32> {
        let alive = |chunk: &Arc<Chunk>| chunk.last_death > now;
        let end = self.chunks.iter().rposition(alive).map_or(0, |last| last + 1);
        let start = self.chunks[..end].iter().position(alive).unwrap_or(0);
        (start * CHUNK) as u32..((end * CHUNK) as u32).min(self.len)
    }

    /// Writes a slot that has been used, or the next one.
    pub(crate) fn set(&mut self, slot: u32, flight: Flight, serial: u32) {
        let chunks = Arc::make_mut(&mut self.chunks);
        if slot as usize == chunks.len() * CHUNK {
            let flights = [Flight::default(); CHUNK];
            chunks.push(Arc::new(Chunk {
                flights,
                serials: [0; CHUNK],
                stamp: 0,
                last_death: i64::MIN,
            }));
        }
        self.len = self.len.max(slot + 1);
        self.stamp = fresh_stamp();
        let chunk = Arc::make_mut(&mut chunks[slot as usize / CHUNK]);
        chunk.flights[slot as usize % CHUNK] = flight;
        chunk.serials[slot as usize % CHUNK] = serial;
        chunk.stamp = self.stamp;
        if flight.life != 0 {
            chunk.last_death = chunk.last_death.max(flight.death());
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.chunks, self.len, self.stamp) = (Arc::default(), 0, fresh_stamp());
    }
}
