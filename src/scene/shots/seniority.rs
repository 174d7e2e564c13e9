//! Finds the shot that was spawned first, for a full pool that replaces it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::draw::slots::{CHUNK, PoolView};

/// Each chunk, under a serial number that none of its shots is below. A slot's next shot always has
/// a higher number, so nothing need be noted when shots come and go.
#[derive(Clone, Default)]
pub(super) struct Seniority(BinaryHeap<Reverse<(u64, usize)>>);

impl Seniority {
    /// The slot of the oldest shot. Every used slot must hold one.
    pub fn oldest(&mut self, view: &PoolView) -> Option<u32> {
        let unknown = self.0.len()..view.chunks().len();
        self.0.extend(unknown.map(|chunk| Reverse((0, chunk))));
        loop {
            let Reverse((_, chunk)) = *self.0.peek()?;
            let serials = &view.chunks()[chunk].serials()[..view.slots_of(chunk).len()];
            let (place, &least) = serials.iter().enumerate().min_by_key(|(_, serial)| **serial)?;
            *self.0.peek_mut()? = Reverse((least, chunk));
            if self.0.peek() == Some(&Reverse((least, chunk))) {
                return Some((chunk * CHUNK + place) as u32);
            }
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
