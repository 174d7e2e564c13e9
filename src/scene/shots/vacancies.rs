//! Finds the lowest slot that is free at a given time, which keeps the living together.
//!
//! The answer depends only on the shots and the time, so time may go backwards, and a clone of a
//! pool copies one number for each chunk.

use std::ops::Range;

use crate::draw::slots::{CHUNK, PoolView};

#[derive(Clone, Default)]
pub(super) struct Vacancies {
    /// For each chunk, a tick before which all its used slots are taken.
    first_deaths: Vec<i64>,
    /// Where the last search stopped. Every slot below it is taken before the tick `until`.
    next: u32,
    until: i64,
}

impl Vacancies {
    pub fn clear(&mut self) {
        self.first_deaths.clear();
        (self.next, self.until) = (0, 0);
    }

    /// A used slot that is free at `now`, or else the first unused one.
    pub fn lowest(&mut self, view: &PoolView, now: i64) -> u32 {
        if now >= self.until {
            (self.next, self.until) = (0, i64::MAX);
        }
        while self.next < view.len() {
            let chunk = self.next as usize / CHUNK;
            let slots = view.slots_of(chunk);
            if self.first_deaths[chunk] <= now {
                for slot in self.next..slots.end {
                    let death = view.flight(slot).free_from();
                    if death <= now {
                        return slot;
                    }
                    (self.next, self.until) = (slot + 1, self.until.min(death));
                }
                let deaths = slots.clone().map(|slot| view.flight(slot).free_from());
                self.first_deaths[chunk] = deaths.fold(i64::MAX, i64::min);
            }
            (self.next, self.until) = (slots.end, self.until.min(self.first_deaths[chunk]));
        }
        self.next
    }

    /// Notes that `slot` is now free from the tick `death`.
    pub fn note(&mut self, slot: u32, death: i64) {
        match self.first_deaths.get_mut(slot as usize / CHUNK) {
            Some(first) => *first = death.min(*first),
            None => self.first_deaths.push(death),
        }
        if death < self.until {
            self.next = self.next.min(slot);
        }
    }

    /// How many of these slots are taken at `now`.
    pub fn taken(&self, view: &PoolView, slots: Range<u32>, now: i64) -> usize {
        let in_chunk = |chunk: usize| {
            let own = view.slots_of(chunk);
            let slots = own.start.max(slots.start)..own.end.min(slots.end);
            match self.first_deaths[chunk] > now {
                true => slots.len(),
                false => slots.filter(|&slot| view.flight(slot).free_from() > now).count(),
            }
        };
        (slots.start as usize / CHUNK..(slots.end as usize).div_ceil(CHUNK)).map(in_chunk).sum()
    }

    /// For each chunk that may have any, how many of its used slots are free at `now`.
    pub fn counts(&self, view: &PoolView, now: i64) -> impl Iterator<Item = usize> {
        let chunks = self.first_deaths.iter().enumerate().filter(move |(_, first)| **first <= now);
        chunks.map(move |(chunk, _)| {
            view.slots_of(chunk).filter(|&slot| view.flight(slot).free_from() <= now).count()
        })
    }
}
