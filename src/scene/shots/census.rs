//! Finds the slots that are in use at a time, at a cost that follows their number.
//!
//! Slots are taken in groups, and a group is in use until its last shot dies. A binary tree over the
//! chunks skips any number of groups that are all in use, or all free, in a few steps.

use std::ops::Range;

use crate::draw::slots::{CHUNK, PoolView};

/// Slots in a group. A renderer passes over this many dead shots in about the time that one more
/// range would take.
const GROUP: u32 = 32;
const GROUPS_IN_CHUNK: usize = CHUNK / GROUP as usize;

/// The first and the last tick at which any of some groups stops being in use.
#[derive(Clone, Copy, PartialEq)]
struct Ends {
    first: i64,
    last: i64,
}

impl Ends {
    const UNUSED: Self = Self::at(i64::MIN);

    const fn at(tick: i64) -> Self {
        Self { first: tick, last: tick }
    }

    fn with(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Whether any of the groups is in use at `now`, or with `in_use` false, whether any is free.
    fn has_any(self, in_use: bool, now: i64) -> bool {
        if in_use { self.last > now } else { self.first <= now }
    }
}

#[derive(Clone, Default)]
pub(super) struct Census {
    /// For each chunk, the tick from which each of its groups is free.
    groups: Vec<[i64; GROUPS_IN_CHUNK]>,
    /// Node n has the children 2n and 2n + 1. The second half is the leaves: one for each chunk.
    tree: Vec<Ends>,
}

impl Census {
    pub fn clear(&mut self) {
        self.groups.clear();
        self.tree.clear();
    }

    /// Notes that `slot`, which was free from the tick `old`, is now free from `new`.
    #[inline]
    pub fn note(&mut self, view: &PoolView, slot: u32, old: i64, new: i64) {
        let chunk = slot as usize / CHUNK;
        if chunk == self.groups.len() {
            self.add_chunk();
        }
        let end = &mut self.groups[chunk][(slot / GROUP) as usize % GROUPS_IN_CHUNK];
        let before = *end;
        if new >= before {
            *end = new;
        } else if old == before {
            let slots = slots_of(view, (slot / GROUP) as usize);
            *end = slots.map(|slot| view.flight(slot).free_from()).fold(i64::MIN, i64::max);
        }
        if *end != before {
            self.update(chunk);
        }
    }

    fn add_chunk(&mut self) {
        self.groups.push([i64::MIN; GROUPS_IN_CHUNK]);
        if self.groups.len() > self.tree.len() / 2 {
            self.tree.clear();
            self.tree.resize(2 * self.groups.len().next_power_of_two(), Ends::UNUSED);
            (0..self.groups.len()).for_each(|chunk| self.update(chunk));
        }
    }

    fn update(&mut self, chunk: usize) {
        let groups = self.groups[chunk].map(Ends::at);
        let mut ends = groups.into_iter().fold(groups[0], Ends::with);
        let mut node = self.tree.len() / 2 + chunk;
        while std::mem::replace(&mut self.tree[node], ends) != ends && node > 1 {
            (ends, node) = (ends.with(self.tree[node ^ 1]), node / 2);
        }
    }

    /// The first group from `from` on that is in use at `now`, or with `in_use` false, that is free.
    fn next_group(&self, from: usize, in_use: bool, now: i64) -> Option<usize> {
        let in_chunk = |from: usize| {
            let ends = &self.groups.get(from / GROUPS_IN_CHUNK)?[from % GROUPS_IN_CHUNK..];
            Some(from + ends.iter().position(|&end| (end > now) == in_use)?)
        };
        in_chunk(from).or_else(|| {
            in_chunk(self.next_chunk(from / GROUPS_IN_CHUNK, in_use, now)? * GROUPS_IN_CHUNK)
        })
    }

    /// The first chunk after `after` that has such a group.
    fn next_chunk(&self, after: usize, in_use: bool, now: i64) -> Option<usize> {
        let (leaves, has_any) =
            (self.tree.len() / 2, |node: usize| self.tree[node].has_any(in_use, now));
        let path = std::iter::successors(Some(leaves + after), |node| Some(node / 2));
        let mut path = path.take_while(|&node| node > 1 && after < leaves);
        let mut node = path.find(|&node| node.is_multiple_of(2) && has_any(node + 1))? + 1;
        while node < leaves {
            node = 2 * node + usize::from(!has_any(2 * node));
        }
        Some(node - leaves)
    }

    /// Rising ranges of slots that hold every shot that has yet to die at `now`. Each starts and ends
    /// with such a shot, and has one in each of its groups.
    pub fn ranges<'a>(&'a self, view: &'a PoolView, now: i64) -> impl Iterator<Item = Range<u32>> {
        let (mut from, all) = (0, self.groups.len() * GROUPS_IN_CHUNK);
        let lives = move |&slot: &u32| view.flight(slot).free_from() > now;
        std::iter::from_fn(move || {
            let first = self.next_group(from, true, now)?;
            from = self.next_group(first, false, now).unwrap_or(all);
            Some(slots_of(view, first).find(lives)?..slots_of(view, from - 1).rfind(lives)? + 1)
        })
    }
}

/// The used slots of a group.
fn slots_of(view: &PoolView, group: usize) -> Range<u32> {
    let first = group as u32 * GROUP;
    first..(first + GROUP).min(view.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::page::Page;
    use crate::{Atlas, Color, Image, Pool, Scene, Shot};

    fn dots(capacity: usize) -> (Pool, Shot) {
        let (atlas, image) = (Atlas::new(), Image::from_fn([1, 1], |_| Color::WHITE).unwrap());
        let mut pool = Pool::new(&atlas, capacity).unwrap();
        let look = pool.add_look(atlas.add_frame(&image.into(), 0.0).unwrap()).unwrap();
        (pool, Shot::new(look))
    }

    /// The items that a renderer is given.
    fn items(pool: &Pool, time: f64) -> usize {
        let mut scene = Scene::new(pool.atlas(), [8, 8]).unwrap();
        scene.draw_pool(pool, time, 0).unwrap();
        Page::flat(&scene.pass()).item_count()
    }

    #[test]
    fn a_survivor_at_each_end_of_a_million_slots_is_two_items() {
        const COUNT: usize = 1_000_000;
        let (mut pool, dot) = dots(COUNT);
        let life = |slot: usize| if slot == 0 || slot == COUNT - 1 { 9.0 } else { 1.0 };
        pool.emit(0.0, (0..COUNT).map(|slot| dot.life(life(slot)))).unwrap();
        assert_eq!(pool.ranges_alive(0).count(), 1);
        assert_eq!([0.5, 2.0, 9.0].map(|time| items(&pool, time)), [COUNT, 2, 0]);
    }

    #[test]
    fn ranges_hold_the_living_and_few_others_however_shots_end() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let count = rng.usize(1..5000);
            let (mut pool, dot) = dots(count);
            for _ in 0..4 {
                let (now, rarity) = (f64::from(rng.i32(-3..3)), 1 << rng.u32(..11));
                let fired = rng.usize(..=pool.room(now).unwrap());
                for id in pool.spawn_all(now, vec![dot.life(8.0); fired]).unwrap() {
                    match (rng.u32(..rarity), rng.u8(..3)) {
                        (0, _) => {}
                        (_, 0) => assert!(pool.remove(id)),
                        _ => pool.set_life(id, now, rng.f64() * 2.0).unwrap(),
                    }
                }
                for tick in (-4..12).map(|second: i64| second << 20) {
                    let lives = |&slot: &u32| pool.view.flight(slot).free_from() > tick;
                    let living: Vec<_> = (0..pool.view.len()).filter(lives).collect();
                    let listed: Vec<_> = pool.ranges_alive(tick).flatten().collect();
                    assert!(listed.len() <= living.len() * GROUP as usize);
                    assert_eq!(listed.into_iter().filter(lives).collect::<Vec<_>>(), living);
                }
                if rng.u8(..6) == 0 {
                    pool.clear();
                }
            }
        }
    }
}
