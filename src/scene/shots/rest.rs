//! Shots that lie still, and remember what would pull them if they were let go.

use std::sync::Arc;

use foldhash::HashMap;
use glam::DVec2;

use crate::{Pool, Result, ShotId};

/// The acceleration that each resting shot had, by slot. Clones of a pool share it.
#[derive(Clone, Default)]
pub(super) struct Resting(Arc<HashMap<u32, DVec2>>);

impl Resting {
    /// Forgets a slot, because its shot has a new motion or is gone.
    #[inline]
    pub fn end(&mut self, slot: u32) {
        if self.0.contains_key(&slot) {
            Arc::make_mut(&mut self.0).remove(&slot);
        }
    }

    pub fn clear(&mut self) {
        if !self.0.is_empty() {
            Arc::make_mut(&mut self.0).clear();
        }
    }
}

impl Pool {
    /// Stops a shot where it is at `now`, until it is [redirected](Self::redirect). The pool
    /// remembers its acceleration, so that it can fall again when what it lies on is gone.
    pub fn rest(&mut self, id: ShotId, now: f64) -> Result {
        let pull = self.resting_pull(id).or(self.state(id, now).map(|state| state.acceleration));
        self.redirect(id, now, DVec2::ZERO, DVec2::ZERO)?;
        Arc::make_mut(&mut self.resting.0).insert(id.slot, pull.unwrap_or_default());
        Ok(())
    }

    /// The acceleration that a shot had before its [`rest`](Self::rest), if it is resting.
    pub fn resting_pull(&self, id: ShotId) -> Option<DVec2> {
        self.resting.0.get(&id.slot).copied().filter(|_| self.view.id_at(id.slot) == id)
    }
}
