//! Keeps memory within the budget by dropping what was drawn longest ago.

use std::collections::VecDeque;

use super::cache::{Cache, Entry};
use super::loads::Load;
use crate::art::store::{Key, Store, Texels};

#[derive(Clone, Copy)]
enum Victim {
    Decoded { sheet: usize },
    Frame { sheet: usize, index: usize },
    Hints(Key),
}

/// What may be evicted, with when it was last used, oldest first. It is listed at most once
/// between updates, so a frame that overruns the budget does not search again for every sprite.
#[derive(Default)]
pub(super) struct Victims {
    queue: VecDeque<(u64, Victim)>,
    listed: bool,
}

impl Victims {
    pub fn forget(&mut self) {
        self.queue.clear();
        self.listed = false;
    }

    /// Adds a sheet that has been decoded since the list was made.
    pub fn add_newest(&mut self, sheet: usize) {
        if self.listed {
            self.queue.push_back((u64::MAX, Victim::Decoded { sheet }));
        }
    }
}

impl Entry {
    /// Whether its file is being read again, or cannot be, so that evicted art might not come back.
    /// That does not matter once the sheet has been superseded.
    fn is_the_only_copy(&self) -> bool {
        match self.load {
            Load::Idle => false,
            Load::Failed => !self.superseded,
            _ => true,
        }
    }
}

impl Cache {
    pub(super) fn resident_bytes(&self) -> usize {
        self.atlas.resident_bytes() + self.stats.decoded_bytes
    }

    pub fn make_room(&mut self) {
        if self.resident_bytes() <= self.budget {
            return;
        }
        let atlas = self.atlas.clone();
        let store: &mut Store = &mut atlas.store();
        if !self.victims.listed {
            self.list_victims(store);
        }
        while self.resident_bytes() > self.budget
            && let Some((_, victim)) = self.victims.queue.pop_front()
        {
            // It may have been used since it was listed.
            if self.idle_since(victim, store).is_some() {
                self.evict(victim, store);
            }
        }
    }

    fn list_victims(&mut self, store: &Store) {
        let mut queue = std::mem::take(&mut self.victims.queue);
        let streamed = self.sheets.iter().enumerate().flat_map(|(sheet, entry)| {
            let frames = (0..entry.frames.len()).map(move |index| Victim::Frame { sheet, index });
            frames.chain([Victim::Decoded { sheet }])
        });
        let all = streamed.chain(store.spares().map(Victim::Hints));
        queue.extend(all.filter_map(|victim| Some((self.idle_since(victim, store)?, victim))));
        queue.make_contiguous().sort_unstable_by_key(|&(used, _)| used);
        self.victims = Victims { queue, listed: true };
    }

    /// When it was last used, or `None` if it is gone or has to stay.
    fn idle_since(&self, victim: Victim, store: &Store) -> Option<u64> {
        let used = match victim {
            Victim::Decoded { sheet } => {
                let entry = &self.sheets[sheet];
                let is_spare = entry.decoded.is_some()
                    && !entry.is_the_only_copy()
                    && (!entry.usage.is_in_use(self.updates) || entry.is_complete());
                return is_spare.then_some(entry.touched);
            }
            Victim::Frame { sheet, index } => {
                let entry = &self.sheets[sheet];
                let stays = entry.held
                    || entry.usage.is_in_use(self.updates)
                    || entry.is_the_only_copy() && entry.decoded.is_none();
                let resident = entry.frames[index].filter(|_| !stays)?;
                // Paint cannot be read from the file again.
                let art = store.find(resident.frame.0);
                if !entry.released && art.is_some_and(|art| art.texels != Texels::Shared) {
                    return None;
                }
                resident.asked.max(store.last_drawn(resident.frame.0.slot))
            }
            Victim::Hints(key) => store.find(key).map(|_| store.last_drawn(key.slot))?,
        };
        (used < self.recent).then_some(used)
    }

    fn evict(&mut self, victim: Victim, store: &mut Store) {
        self.stats.evictions += 1;
        match victim {
            Victim::Decoded { sheet } => {
                let decoded = self.sheets[sheet].decoded.take();
                self.stats.decoded_bytes -= decoded.map_or(0, |decoded| decoded.bytes);
            }
            Victim::Frame { sheet, index } => {
                if let Some(resident) = self.sheets[sheet].frames[index].take() {
                    // The game may have removed it itself.
                    _ = store.remove(resident.frame.0);
                    self.stats.frames -= 1;
                }
            }
            Victim::Hints(key) => _ = store.remove(key),
        }
    }
}
