//! Which slot a new shot takes.

use super::seniority::Seniority;
use crate::draw::flight::Flight;
use crate::math::quantize;
use crate::{Error, Pool, Result, Shot, ShotId};

/// Checked shots whose memory is kept for the next call, however few the last one had.
const KEPT_FLIGHTS: usize = 1 << 16;

/// What a [`Pool`] does with a shot for which it has no room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WhenFull {
    /// The new shot is not fired.
    #[default]
    Refuse,
    /// It takes the slot of the shot that was spawned first, which is removed.
    ReplaceOldest,
}

#[derive(Clone, Default)]
pub(super) struct Spawning {
    when_full: WhenFull,
    last_serial: u64,
    pub seniority: Seniority,
    /// Shots that have been checked and not yet fired. Between calls it only keeps its memory.
    checked: Vec<Flight>,
}

impl Pool {
    /// The same pool, with another way to meet a shot for which it has no room.
    pub fn when_full(mut self, when_full: WhenFull) -> Self {
        self.spawning.when_full = when_full;
        self
    }

    /// How many more shots can be spawned at `now`, without replacing any.
    pub fn room(&self, now: f64) -> Result<usize> {
        let now = quantize::ticks("the time", now)?;
        let taken = |slots| self.vacancies.taken(&self.view, slots, now);
        Ok(self.capacity() - self.ranges_alive(now).map(taken).sum::<usize>())
    }

    /// Fires a shot at `now`. It takes the lowest slot whose shot has died by then.
    pub fn spawn(&mut self, now: f64, shot: Shot) -> Result<ShotId> {
        let tick = quantize::ticks("the time", now)?;
        self.insert_lowest(tick, &shot.flight(now, self.look_info(shot.look)?)?)
    }

    /// Fires all the shots at `now`, or after an error, none of them.
    pub fn spawn_all(
        &mut self,
        now: f64,
        shots: impl IntoIterator<Item = Shot>,
    ) -> Result<Vec<ShotId>> {
        let shots = shots.into_iter().take(self.capacity() + 1);
        self.with_checked(now, shots, |pool, tick, flights| {
            let fitting = pool.fitting(flights.len(), tick);
            if fitting < flights.len() {
                return Err(pool.too_many(pool.capacity() - fitting + flights.len()));
            }
            flights.iter().map(|flight| pool.insert_lowest(tick, flight)).collect()
        })
    }

    /// Fires as many of the shots as fit at `now`, and says how many. It is for particles: it makes
    /// no list of ids, and a full pool is no error. After an error it has fired none.
    pub fn emit(&mut self, now: f64, shots: impl IntoIterator<Item = Shot>) -> Result<usize> {
        let shots = shots.into_iter().take(self.capacity());
        self.with_checked(now, shots, |pool, tick, flights| {
            let flights = &flights[..pool.fitting(flights.len(), tick)];
            flights.iter().try_for_each(|flight| pool.insert_lowest(tick, flight).map(drop))?;
            Ok(flights.len())
        })
    }

    /// Fires a shot without reusing the slot of one that has died.
    #[cfg(feature = "scene-file")]
    pub(crate) fn append(&mut self, now: f64, shot: Shot) -> Result<ShotId> {
        self.insert(self.view.len(), &shot.flight(now, self.look_info(shot.look)?)?)
    }

    /// Gives `fire` the tick of `now` and the shots' flights, unless any of them is wrong.
    fn with_checked<T>(
        &mut self,
        now: f64,
        mut shots: impl Iterator<Item = Shot>,
        fire: impl FnOnce(&mut Self, i64, &[Flight]) -> Result<T>,
    ) -> Result<T> {
        let tick = quantize::ticks("the time", now)?;
        let mut flights = std::mem::take(&mut self.spawning.checked);
        let checked = shots.try_for_each(|shot| {
            shot.flight(now, self.look_info(shot.look)?).map(|flight| flights.push(flight))
        });
        let outcome = checked.and_then(|()| fire(self, tick, &flights));
        // One great volley should not cost its memory for ever.
        flights.shrink_to(KEPT_FLIGHTS.max(4 * flights.len()));
        flights.clear();
        self.spawning.checked = flights;
        outcome
    }

    /// How many of `wanted` shots can be fired together at `now`.
    fn fitting(&self, wanted: usize, now: i64) -> usize {
        if self.spawning.when_full == WhenFull::ReplaceOldest {
            return wanted.min(self.capacity());
        }
        let mut counts = self.vacancies.counts(&self.view, now);
        let mut room = self.capacity() - self.view.len() as usize;
        while room < wanted
            && let Some(count) = counts.next()
        {
            room += count;
        }
        room.min(wanted)
    }

    fn insert_lowest(&mut self, now: i64, flight: &Flight) -> Result<ShotId> {
        let slot = self.vacancies.lowest(&self.view, now);
        self.insert(slot, flight)
    }

    fn insert(&mut self, mut slot: u32, flight: &Flight) -> Result<ShotId> {
        if slot as usize == self.capacity() {
            let replaced = match self.spawning.when_full {
                WhenFull::Refuse => None,
                WhenFull::ReplaceOldest => self.spawning.seniority.oldest(&self.view),
            };
            slot = replaced.ok_or_else(|| self.too_many(self.capacity() + 1))?;
        }
        // An id holds the low bits of the serial number, and those of an empty slot are 0.
        let next = self.spawning.last_serial + 1;
        self.spawning.last_serial = next + u64::from(next as u32 == 0);
        self.store(slot, flight, self.spawning.last_serial);
        self.resting.end(slot);
        Ok(self.view.id_at(slot))
    }

    fn too_many(&self, count: usize) -> Error {
        let most = self.capacity();
        Error::pool_full(format!(
            "the number of shots is {count}, but it must be at most the pool's capacity of {most}"
        ))
    }
}
