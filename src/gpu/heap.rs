//! Shares one table out among everything that a GPU holds, and takes back what is no longer alive.
//!
//! The host never learns these addresses. So the heap can start afresh at any time, and whatever a
//! frame needs is then uploaded again.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use bytemuck::{Pod, cast_slice};
use foldhash::HashMap;

use super::staging::Upload;
use super::table::Table;
use crate::draw::block::Family;
use crate::draw::records::ADDRESS_MASK;
use crate::{Error, Result};

/// Bytes. Writes that follow each other in the table are joined up to this size, into one copy.
const JOINED: usize = 1 << 20;
/// Up to this many families, or once in this many frames, dead ones are looked for.
const CHEAP_SEARCH: u64 = 256;

/// A place in the heap, and what it holds.
#[derive(Default)]
pub(super) struct Tenant<S> {
    pub start: u32,
    room: u32,
    /// The version that it was last claimed for.
    claimed: u64,
    /// The caller's note of what has been written. It is the default in a new place.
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
    pub table: Table,
    /// By the family's address, which nothing else can take while it is held weakly, and the part.
    tenancies: HashMap<(usize, u8), Tenancy<S>>,
    /// The length and the start of each free range.
    holes: BTreeSet<(u32, u32)>,
    frame: u64,
    /// A write that has yet to be recorded, and the index at which it starts.
    pending: Vec<u8>,
    pending_start: u32,
}

impl<S: Default> Heap<S> {
    pub fn new(table: Table) -> Self {
        let (tenancies, holes, pending) = Default::default();
        Self { table, tenancies, holes, frame: 0, pending, pending_start: 0 }
    }

    pub fn begin_frame(&mut self) {
        self.frame += 1;
        if self.tenancies.len() as u64 <= CHEAP_SEARCH || self.frame.is_multiple_of(CHEAP_SEARCH) {
            self.tenancies.retain(|_, tenancy| tenancy.family.strong_count() != 0);
        }
    }

    /// A place of at least `len` entries for one version of a part of a family. If that takes a
    /// new place, it has room for `slack` more.
    pub fn claim(
        &mut self,
        upload: &mut Upload<'_>,
        (family, part, version): (&Arc<Family>, u8, u64),
        len: usize,
        slack: usize,
    ) -> Result<&mut Tenant<S>> {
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
        let mut moved = None;
        if (tenancy.places[index].room as usize) < len {
            tenancy.places[index] = Tenant::default();
            moved = Some((self.allocate(upload, len + slack)?, (len + slack) as u32));
        }
        let place = &mut self.tenancies.entry(key).or_insert_with(new).places[index];
        (place.start, place.room) = moved.unwrap_or((place.start, place.room));
        place.claimed = version;
        Ok(place)
    }

    fn allocate(&mut self, upload: &mut Upload<'_>, len: usize) -> Result<u32> {
        let fitting =
            |holes: &BTreeSet<_>| holes.range((u32::try_from(len).ok()?, 0)..).next().copied();
        if fitting(&self.holes).is_none() {
            // A table that stayed nearly full would be swept for every allocation.
            let (used, end) = self.sweep();
            let wanted = match fitting(&self.holes) {
                Some(_) => (used + len) / 7 * 8,
                None => end + len,
            };
            if self.table.grow(upload, wanted.min(ADDRESS_MASK as usize + 1)) {
                self.sweep();
            }
        }
        let Some((room, start)) = fitting(&self.holes) else {
            return Err(Error::device(
                "the frame's art and sprites do not fit this device's textures",
            ));
        };
        self.holes.remove(&(room, start));
        self.holes.insert((room - len as u32, start + len as u32));
        Ok(start)
    }

    /// Lists the holes afresh. Gives the number of entries in use, and the end of the last.
    fn sweep(&mut self) -> (usize, usize) {
        self.tenancies.retain(|_, tenancy| {
            tenancy.places.truncate(tenancy.claimed.max(1));
            tenancy.family.strong_count() != 0
        });
        let places = self.tenancies.values().flat_map(|tenancy| &tenancy.places);
        let mut taken: Vec<_> =
            places.filter(|it| it.room != 0).map(|it| (it.start, it.room)).collect();
        taken.sort_unstable();
        self.holes.clear();
        // Entry 0 is never given out: it stays zero, which is the void texel.
        let (mut used, mut end) = (0, 1);
        for (start, room) in taken {
            self.holes.extend((start > end).then(|| (start - end, end)));
            (used, end) = (used + room as usize, start + room);
        }
        let capacity = self.table.capacity().min(ADDRESS_MASK as usize + 1) as u32;
        self.holes.insert((capacity - end, end));
        (used, end as usize)
    }

    /// Writes whole entries from the index `start`. They are all recorded by the next `flush`.
    pub fn write<T: Pod>(&mut self, upload: &mut Upload<'_>, start: u32, values: &[T]) {
        let bytes: &[u8] = cast_slice(values);
        let end = self.pending_start as usize + self.pending.len() / self.table.entry_size();
        if start as usize != end || self.pending.len() + bytes.len() > JOINED {
            self.flush(upload);
            self.pending_start = start;
        }
        if bytes.len() > JOINED / 16 {
            self.flush(upload);
            self.table.write(upload, start as usize, bytes);
        } else {
            self.pending.extend_from_slice(bytes);
        }
    }

    pub fn flush(&mut self, upload: &mut Upload<'_>) {
        self.table.write(upload, self.pending_start as usize, &self.pending);
        self.pending.clear();
    }
}
