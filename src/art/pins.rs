//! Keeps frames and palettes alive while a scene or a pool refers to them by slot.

use super::store::Key;
use crate::draw::records::FrameEntry;
use crate::{Atlas, Error, Result};

pub(crate) struct Pins {
    atlas: Atlas,
    /// Each key with the version that was pinned.
    held: Vec<(Key, u32)>,
}

impl Pins {
    pub fn new(atlas: &Atlas) -> Self {
        Self { atlas: atlas.clone(), held: Vec::new() }
    }

    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.held.iter().map(|&(key, _)| key)
    }

    /// Fails for a foreign or removed key.
    pub fn pin(&mut self, key: Key) -> Result<FrameEntry> {
        let mut store = self.atlas.write();
        let entry = *store.entry(key)?;
        store.pin(key.slot);
        self.held.push((key, store.version(key.slot)));
        Ok(entry)
    }

    /// Pins what other pins on the same atlas already hold, even if it has been removed.
    pub fn share(&mut self, key: Key) -> FrameEntry {
        let mut store = self.atlas.write();
        store.pin(key.slot);
        self.held.push((key, store.version(key.slot)));
        store.frames.values()[key.slot as usize]
    }

    /// Fails if any art has been replaced since it was pinned.
    pub fn check_unchanged(&self, store: &super::store::Store) -> Result {
        match self.held.iter().find(|(key, version)| store.version(key.slot) != *version) {
            Some((key, _)) => Err(Error::invalid(format!(
                "frame {} was replaced after the scene drew it: record the scene again",
                key.slot
            ))),
            None => Ok(()),
        }
    }

    pub fn release(&mut self) {
        let mut store = self.atlas.write();
        self.held.drain(..).for_each(|(key, _)| store.unpin(key.slot));
    }
}

impl Clone for Pins {
    fn clone(&self) -> Self {
        let mut store = self.atlas.write();
        self.keys().for_each(|key| store.pin(key.slot));
        Self { atlas: self.atlas.clone(), held: self.held.clone() }
    }
}

impl Drop for Pins {
    fn drop(&mut self) {
        self.release();
    }
}
