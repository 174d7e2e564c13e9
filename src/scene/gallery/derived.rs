//! Blocks that are worked out from other art: a figure's hints or flat texels, or a copy of a source rectangle.
//!
//! Each is made on first use, shared by all draws that look the same, and dropped once unused.
//! It is kept in the atlas, where a streamer that is short of room may drop it sooner.

use std::sync::Arc;

use foldhash::HashMap;

use crate::art::store::{Key, Stored, Texels};
use crate::draw::block::Block;
use crate::draw::tables::Entry;
use crate::{Atlas, Result};

/// Recordings that a block outlives its last use by: long enough for a walk cycle to come round.
const KEPT: u32 = 64;

struct Known {
    key: Key,
    /// Held while the present recording uses it, which tells a streamer to leave it.
    in_use: Option<Arc<Stored>>,
    /// Recordings since it was used, and how many of those it outlives.
    age: u32,
    kept: u32,
}

pub(super) struct Derived {
    atlas: Atlas,
    /// By all that decides the block's words.
    known: HashMap<Vec<u64>, Known>,
    look: Vec<u64>,
}

impl Derived {
    pub fn new(atlas: &Atlas) -> Self {
        Self { atlas: atlas.clone(), known: HashMap::default(), look: Vec::new() }
    }

    /// The block for the look that `identify` writes, from `make` if there is none. A `changing`
    /// look is not expected to come round again, so its block goes as soon as it is unused.
    pub fn block(
        &mut self,
        identify: impl FnOnce(&mut Vec<u64>),
        changing: bool,
        make: impl FnOnce() -> Block,
    ) -> Result<Arc<Block>> {
        self.look.clear();
        identify(&mut self.look);
        if let Some(Known { key, in_use, age, .. }) = self.known.get_mut(&self.look) {
            *in_use = in_use.take().or_else(|| self.atlas.store().fetch(*key).ok());
            if let Some(block) = in_use.as_ref().and_then(|stored| stored.entry.texels.clone()) {
                *age = 0;
                return Ok(block);
            }
        }
        let kept = if changing { 1 } else { KEPT };
        let block = self.atlas.counted(make());
        let entry = Entry { texels: Some(block.clone()), ..Entry::default() };
        let stored = Arc::new(Stored { entry, facing: 0.0, texels: Texels::Shared });
        let key = self.atlas.store().insert(stored.clone(), true)?;
        self.known.insert(self.look.clone(), Known { key, in_use: Some(stored), age: 0, kept });
        Ok(block)
    }

    /// Counts the end of a recording.
    pub fn age(&mut self) {
        self.drop_older_than(KEPT);
    }

    fn drop_older_than(&mut self, most: u32) {
        self.known.retain(|_, known| {
            (known.in_use, known.age) = (None, known.age + 1);
            let most = most.min(known.kept);
            if known.age > most {
                // A streamer may have removed it already.
                _ = self.atlas.store().remove(known.key);
            }
            known.age <= most
        });
    }
}

impl Clone for Derived {
    /// The clone starts empty. Entries that were made from these blocks hold them by themselves.
    fn clone(&self) -> Self {
        Self::new(&self.atlas)
    }
}

impl Drop for Derived {
    fn drop(&mut self) {
        self.drop_older_than(0);
    }
}
