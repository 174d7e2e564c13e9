//! Shares one table out among everything that a GPU holds, and takes back what is no longer alive.
//!
//! The host never learns these addresses. So between frames the heap can move or forget anything,
//! and whatever a frame needs is then uploaded again.

use std::ops::Range;
use std::sync::{Arc, Weak};

use bytemuck::{Pod, cast_slice};
use foldhash::HashMap;

use super::pipelines::Pipelines;
use super::scatter::Scatter;
use super::space::{Packing, Space};
use super::staging::Upload;
use super::table::{LINE, Move, PAGE, Table};
use super::writes::{SMALL, Writes};
use crate::draw::block::Family;
use crate::draw::records::ADDRESS_MASK;
use crate::{Error, Result};

/// Entries that are left free before a pool. The frame's small tables go there and not after it, so
/// it can usually grow where it is.
const BEFORE_POOL: u32 = 512;

/// How a place is expected to change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Growth {
    /// It keeps its length.
    Fixed,
    /// It may grow, and is then written anew.
    Rewritten,
    /// It may grow, and then keeps what it holds, as a pool does.
    Appended,
}

/// A place in the heap, and what it holds.
#[derive(Default)]
pub(super) struct Tenant<S> {
    pub start: u32,
    room: u32,
    /// The most entries that it has been claimed for since the last review.
    peak: Option<u32>,
    /// The version that it was last claimed for.
    claimed: u64,
    /// The caller's note of what has been written. It is the default if nothing has.
    pub held: S,
}

/// The places of one part of one family. A frame that draws two versions of it takes two.
struct Tenancy<S> {
    family: Weak<Family>,
    places: Vec<Tenant<S>>,
    /// The frame that last claimed any, and how many it claimed.
    frame: u64,
    claimed: usize,
}

pub(super) struct Heap<S> {
    /// It has room for every place only after a [`flush`](Self::flush).
    pub table: Table,
    /// By the family's address, which nothing else can take while it is held weakly, and the part.
    tenancies: HashMap<(usize, u8), Tenancy<S>>,
    space: Space,
    /// Entries that the table will have after the next flush, and the most that the device allows.
    capacity: u32,
    limit: u32,
    /// The lines that were in use at the last flush, and any that a new table must take elsewhere.
    flushed_lines: u32,
    moves: Vec<Move>,
    writes: Writes,
    frame: u64,
    /// Whether the last review found the table too large, and it has not grown since.
    was_roomy: bool,
}

impl<S: Default> Heap<S> {
    pub fn new(pipelines: &Pipelines, format: wgpu::TextureFormat) -> Self {
        let pages = pipelines.device.limits().max_texture_array_layers;
        let table = Table::new(pipelines, format, 1);
        Self {
            capacity: table.capacity(),
            limit: pages.saturating_mul(PAGE).min(ADDRESS_MASK + 1),
            table,
            tenancies: HashMap::default(),
            space: Space::around(&[]),
            flushed_lines: 0,
            moves: Vec::new(),
            writes: Writes::default(),
            frame: 0,
            was_roomy: false,
        }
    }

    pub fn begin_frame(&mut self) {
        self.frame += 1;
    }

    /// A place of at least `len` entries for one version of a part of a family.
    pub fn claim(
        &mut self,
        (family, part, version): (&Arc<Family>, u8, u64),
        len: usize,
        growth: Growth,
    ) -> Result<&mut Tenant<S>> {
        let len = u32::try_from(len).ok().filter(|&len| len < self.limit).ok_or_else(full)?;
        let (key, frame) = ((Arc::as_ptr(family).addr(), part), self.frame);
        let new =
            || Tenancy { family: Arc::downgrade(family), places: Vec::new(), frame, claimed: 0 };
        let tenancy = self.tenancies.entry(key).or_insert_with(new);
        if std::mem::replace(&mut tenancy.frame, frame) != frame {
            tenancy.claimed = 0;
        }
        let known = tenancy.places[..tenancy.claimed].iter().rposition(|it| it.claimed == version);
        let index = known.unwrap_or(tenancy.claimed);
        tenancy.claimed = tenancy.claimed.max(index + 1);
        tenancy.places.resize_with(tenancy.places.len().max(index + 1), Tenant::default);

        let Tenant { mut start, mut room, .. } = tenancy.places[index];
        if room < len {
            let old = start..start + room;
            room = len + if growth == Growth::Fixed { 0 } else { len / 8 };
            // Uploading a small place again is cheaper than the new table that moving it takes.
            let is_large = old.len() * self.table.entry_size() > SMALL;
            start = if growth == Growth::Appended && (is_large || old.end == self.space.end) {
                self.enlarge(old, room)?
            } else {
                tenancy.places[index] = Tenant::default();
                self.allocate(room, if growth == Growth::Appended { BEFORE_POOL } else { 0 })?
            };
        }
        let place = &mut self.tenancies.entry(key).or_insert_with(new).places[index];
        (place.start, place.room, place.claimed) = (start, room, version);
        place.peak = place.peak.max(Some(len));
        Ok(place)
    }

    /// If the place lies at the end, it comes after a hole of `gap` entries.
    fn allocate(&mut self, len: u32, gap: u32) -> Result<u32> {
        let mut hole = self.space.take_hole(len);
        if hole.is_none() && self.space.end + gap + len > self.capacity {
            let taken = self.sweep();
            hole = self.space.take_hole(len);
            // A table that stayed nearly full would be swept for every allocation.
            let used = len + taken.iter().map(Range::len).sum::<usize>() as u32;
            if used + used / 32 > self.capacity {
                self.make_room((self.capacity + 1).max(used).min(self.limit))?;
            }
        }
        if let Some(start) = hole {
            return Ok(start);
        }
        self.make_room(self.space.end + gap + len)?;
        self.space.skip(gap);
        self.space.end += len;
        Ok(self.space.end - len)
    }

    /// The start of a larger place that holds what `old` does.
    fn enlarge(&mut self, old: Range<u32>, len: u32) -> Result<u32> {
        if old.end == self.space.end {
            self.make_room(old.start + len)?;
            self.space.end = old.start + len;
            return Ok(old.start);
        }
        // It moves by whole lines, which it must not share with anything else.
        let padded = len + 3 * LINE;
        let area = self.allocate(padded, 0)?;
        let (from, to) = (old.start / LINE, area.div_ceil(LINE));
        self.moves.push(Move { from, to, lines: old.end.div_ceil(LINE) - from });
        let start = to * LINE + old.start % LINE;
        if area + padded == self.space.end {
            self.space.end = start + len;
        }
        Ok(start)
    }

    /// Has the table hold `entries` after the next flush. It grows by an eighth more than it must,
    /// unless that alone would take another full page.
    fn make_room(&mut self, entries: u32) -> Result {
        if entries > self.limit {
            return Err(full());
        }
        if entries > self.capacity {
            let roomy = (entries + entries / 8).min(entries.next_multiple_of(PAGE));
            (self.capacity, self.was_roomy) = (self.table.capacity_for(roomy), false);
        }
        Ok(())
    }

    /// Forgets dead families, and the places that their last frame did not need.
    fn forget_unused(&mut self) {
        self.tenancies.retain(|_, tenancy| {
            tenancy.places.truncate(tenancy.claimed.max(1));
            tenancy.family.strong_count() != 0
        });
    }

    fn places(&mut self) -> impl Iterator<Item = &mut Tenant<S>> {
        let places = self.tenancies.values_mut().flat_map(|tenancy| &mut tenancy.places);
        places.filter(|place| place.room != 0)
    }

    /// Finds the free space afresh, and gives the rising ranges that are taken.
    fn sweep(&mut self) -> Vec<Range<u32>> {
        self.forget_unused();
        let mut taken: Vec<_> = self.places().map(|it| it.start..it.start + it.room).collect();
        taken.sort_unstable_by_key(|range| range.start);
        self.space = Space::around(&taken);
        taken
    }

    /// Gives memory back, between frames. The table is packed into a smaller one once two reviews
    /// in a row have found it a fifth larger than what it holds.
    pub fn review(&mut self, upload: &mut Upload<'_>) {
        self.forget_unused();
        let mut used = 0;
        for place in self.places() {
            if place.peak.take().is_some_and(|peak| place.room > 2 * peak + LINE) {
                *place = Tenant::default();
            }
            used += place.room;
        }
        let is_roomy = self.capacity > used + used / 5 + 2 * LINE;
        if std::mem::replace(&mut self.was_roomy, is_roomy) && is_roomy {
            self.pack(upload);
        }
    }

    fn pack(&mut self, upload: &mut Upload<'_>) {
        let packing = Packing::of(&self.sweep());
        // More slack than the least that `allocate` allows, or it would grow again at once.
        let capacity = self.table.capacity_for(packing.len + packing.len / 12);
        if capacity >= self.capacity {
            return;
        }
        for place in self.places() {
            match packing.new_index(place.start) {
                Some(start) => place.start = start,
                None => *place = Tenant::default(),
            }
        }
        self.table.rebuild(upload, capacity, &packing.moves);
        self.sweep();
        (self.capacity, self.flushed_lines) = (capacity, self.space.end.div_ceil(LINE));
    }

    /// Writes whole entries from the index `start`. They are recorded by the next flush.
    pub fn write<T: Pod>(&mut self, upload: &mut Upload<'_>, start: u32, values: &[T]) {
        self.writes.add(upload, &self.table, start, cast_slice(values));
    }

    /// Grows the table, by a copy on the GPU, and records every write so far.
    pub fn flush(&mut self, upload: &mut Upload<'_>, scatter: Option<&mut Scatter>) {
        if self.capacity != self.table.capacity() || !self.moves.is_empty() {
            self.moves.insert(0, Move { from: 0, to: 0, lines: self.flushed_lines });
            self.table.rebuild(upload, self.capacity, &self.moves);
            self.moves.clear();
        }
        self.flushed_lines = self.space.end.div_ceil(LINE);
        self.writes.record(upload, &self.table, scatter);
    }
}

fn full() -> Error {
    Error::device("the frame's art and sprites do not fit this device's textures")
}
