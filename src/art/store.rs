//! The atlas's table of slots.
//!
//! It is all that the atlas's lock guards. Art is packed before it goes in, and is drawn from
//! shared blocks after it has been looked up, so the lock is only ever held for a moment.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use crate::draw::block::Block;
use crate::draw::tables::Entry;
use crate::{Error, Result, limits};

/// Names a slot, and proves that it still holds the same thing in the same atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub slot: u32,
    /// Unique in the process, and never 0.
    pub tag: u32,
}

/// One version of a frame or a palette. Whoever draws it holds it, whatever happens to its slot.
pub(crate) struct Stored {
    pub entry: Entry,
    /// Radians.
    pub facing: f64,
    pub texels: Texels,
}

/// Whose a frame's texels are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Texels {
    /// They are trimmed, and other frames may have them too.
    Shared,
    /// A rectangle has been replaced, so they are untrimmed and its own.
    Own,
    /// As `Own`, and each draw shows them as they are at that moment.
    Surface,
}

#[derive(Default)]
pub(super) struct Slot {
    tag: u32,
    pub art: Option<Arc<Stored>>,
    /// The store's clock when it was last fetched.
    drawn: u64,
    /// Whether its owner can work it out again, so that a streamer may remove it.
    spare: bool,
    /// Earlier versions of painted texels, to be painted again once no scene holds them.
    pub retired: Vec<Arc<Block>>,
    /// Replaced art. Whoever still holds some, as a pool does until it is next drawn, uses the slot.
    replaced: Vec<Weak<Stored>>,
    /// The frames that are its normal map and its glow map.
    pub maps: [Option<Key>; 2],
}

impl Slot {
    /// Gives what it held, so that it can be freed after the lock has been let go.
    pub fn replace(&mut self, art: Arc<Stored>) -> impl Sized + use<> {
        let old = self.art.replace(art);
        self.replaced.retain(|earlier| earlier.strong_count() != 0);
        self.replaced
            .extend(old.iter().filter(|old| Arc::strong_count(old) > 1).map(Arc::downgrade));
        (old, std::mem::take(&mut self.retired))
    }
}

#[derive(Default)]
pub(crate) struct Store {
    slots: Vec<Slot>,
    free_slots: Vec<u32>,
    /// Counts the updates of streamers.
    clock: u64,
    /// The white texel, once it has been asked for.
    built_in: Option<Key>,
}

pub(super) fn unique() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed).max(1)
}

#[cold]
fn stale(key: Key) -> Error {
    let slot = key.slot;
    Error::stale(format!(
        "handle {slot} is not in this atlas: it belongs to another, or was removed"
    ))
}

impl Store {
    /// What the key names, unless it is stale.
    pub fn find(&self, key: Key) -> Option<&Arc<Stored>> {
        self.slots.get(key.slot as usize).filter(|slot| slot.tag == key.tag)?.art.as_ref()
    }

    pub fn get(&self, key: Key) -> Result<&Arc<Stored>> {
        self.find(key).ok_or_else(|| stale(key))
    }

    /// The built-in frame, from `make` the first time.
    pub(super) fn built_in(&mut self, make: impl FnOnce() -> Arc<Stored>) -> Result<Key> {
        let key = self.built_in.map_or_else(|| self.insert(make(), false), Ok)?;
        Ok(*self.built_in.insert(key))
    }

    /// The slot, to change or to empty.
    pub(super) fn slot(&mut self, key: Key) -> Result<&mut Slot> {
        if self.built_in == Some(key) {
            let problem = "the atlas's white texel is built in: it cannot be changed or removed";
            return Err(Error::invalid(problem));
        }
        let slot = self.slots.get_mut(key.slot as usize);
        slot.filter(|slot| slot.tag == key.tag).ok_or_else(|| stale(key))
    }

    /// Like [`get`](Self::get), for one who is about to draw it.
    pub fn fetch(&mut self, key: Key) -> Result<Arc<Stored>> {
        let art = self.get(key)?.clone();
        self.slots[key.slot as usize].drawn = self.clock;
        Ok(art)
    }

    /// The art of a frame's normal map and of its glow map, for one who is about to draw it.
    pub fn fetch_maps(&mut self, key: Key) -> [Option<Arc<Stored>>; 2] {
        let slot = self.slots.get(key.slot as usize).filter(|slot| slot.tag == key.tag);
        let maps = slot.map(|slot| slot.maps).unwrap_or_default();
        maps.map(|map| self.find(map?).is_some().then(|| self.fetch(map?).ok())?)
    }

    /// A streamer may remove `spare` art while nobody holds it.
    pub fn insert(&mut self, art: Arc<Stored>, spare: bool) -> Result<Key> {
        if self.free_slots.is_empty() && self.slots.len() == limits::FRAMES {
            let (what, most) = ("the atlas's number of frames", limits::FRAMES);
            return Err(Error::out_of_range(what, most + 1, format_args!("at most {most}")));
        }
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        let (tag, drawn) = (unique(), self.clock);
        self.slots[slot as usize] = Slot { tag, art: Some(art), drawn, spare, ..Slot::default() };
        Ok(Key { slot, tag })
    }

    /// Gives what the slot held, so that it can be freed after the lock has been let go.
    pub fn remove(&mut self, key: Key) -> Result<impl Sized + use<>> {
        let held = std::mem::take(self.slot(key)?);
        self.free_slots.push(key.slot);
        Ok(held)
    }

    pub fn spares(&self) -> impl Iterator<Item = Key> {
        let spares = (0..).zip(&self.slots).filter(|(_, held)| held.spare);
        spares.map(|(slot, held)| Key { slot, tag: held.tag })
    }

    /// Advances the clock, and gives its new time.
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// The clock's time when the slot was last drawn, or the end of time while it is in use.
    pub fn last_drawn(&self, slot: u32) -> u64 {
        let Slot { art, drawn, replaced, .. } = &self.slots[slot as usize];
        let is_held = art.as_ref().is_some_and(|art| Arc::strong_count(art) > 1)
            || replaced.iter().any(|earlier| earlier.strong_count() != 0);
        if is_held { u64::MAX } else { *drawn }
    }
}
