//! Which entries of a table are free, and how to pack those that are not.

use std::collections::BTreeSet;
use std::ops::Range;

use super::table::{LINE, Move};

/// Entry 0 is never given out: it stays zero, which is the void texel.
const FIRST: u32 = 1;
/// Entries. Packing copies only stretches of this length or more, so it takes few copies, and the
/// lines that each shares with nothing else waste at most a sixteenth.
const WORTH_COPYING: u32 = 32 * LINE;

/// Freed entries are not noticed until the space is [made anew](Self::around).
pub(super) struct Space {
    /// The length and the start of each free range below `end`.
    holes: BTreeSet<(u32, u32)>,
    /// Every entry from here on is free.
    pub end: u32,
}

impl Space {
    /// All but some rising ranges.
    pub fn around(taken: &[Range<u32>]) -> Self {
        let mut space = Self { holes: BTreeSet::new(), end: FIRST };
        for range in taken {
            space.skip(range.start - space.end);
            space.end = range.end;
        }
        space
    }

    /// Leaves a hole at the end.
    pub fn skip(&mut self, len: u32) {
        self.holes.extend((len != 0).then_some((len, self.end)));
        self.end += len;
    }

    /// The start of the smallest hole that has room, if any has.
    pub fn take_hole(&mut self, len: u32) -> Option<u32> {
        let (room, start) = *self.holes.range((len, 0)..).next()?;
        self.holes.remove(&(room, start));
        self.holes.extend((room > len).then_some((room - len, start + len)));
        Some(start)
    }
}

/// A way to move what a table holds to the start of a smaller one. Every entry keeps its column, so
/// that whole lines are copied. What is too short to be worth a copy has to be uploaded again.
pub(super) struct Packing {
    /// Rising stretches of the old table, and the move that takes each to the new one.
    stretches: Vec<Range<u32>>,
    pub moves: Vec<Move>,
    /// Entries that the new table needs, with room for what is not copied.
    pub len: u32,
}

impl Packing {
    /// `taken` are rising ranges.
    pub fn of(taken: &[Range<u32>]) -> Self {
        let mut packing = Self { stretches: Vec::new(), moves: Vec::new(), len: 0 };
        // Line 0 holds the void texel, so only a stretch that is already there may lie on it.
        let (mut next_line, mut rest) = (1, taken);
        while let Some(first) = rest.first() {
            let (mut stretch, mut used) = (first.start..first.start, 0);
            while let Some(next) = rest.first()
                && next.start - stretch.start <= used + used / 64
            {
                (stretch.end, used, rest) = (next.end, used + next.len() as u32, &rest[1..]);
            }
            if used < WORTH_COPYING {
                packing.len += used;
                continue;
            }
            let from = stretch.start / LINE;
            let to = if from == 0 { 0 } else { next_line };
            let lines = stretch.end.div_ceil(LINE) - from;
            packing.moves.push(Move { from, to, lines });
            packing.stretches.push(stretch);
            next_line = to + lines;
        }
        packing.len += next_line * LINE;
        packing
    }

    /// Where an entry goes, if it is copied.
    pub fn new_index(&self, old: u32) -> Option<u32> {
        let index = self.stretches.partition_point(|stretch| stretch.end <= old);
        let Move { from, to, .. } = self.moves.get(index)?;
        self.stretches[index].contains(&old).then(|| old - from * LINE + to * LINE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_keeps_ranges_whole_and_apart_and_wastes_little() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (longest, mut end) = (1 << rng.u32(4..20), FIRST);
            let range = |_| {
                let start = end + if rng.u8(..8) == 0 { rng.u32(..longest) } else { 0 };
                end = start + rng.u32(1..longest);
                start..end
            };
            let taken: Vec<_> = (0..200).map(range).collect();
            let (packing, used) =
                (Packing::of(&taken), taken.iter().map(Range::len).sum::<usize>());
            assert!(packing.len as usize <= used + used / 12 + LINE as usize);
            let mut end = FIRST;
            for range in &taken {
                let Some(start) = packing.new_index(range.start) else { continue };
                assert!(start >= end && start % LINE == range.start % LINE);
                end = start + range.len() as u32;
                assert_eq!(packing.new_index(range.end - 1), Some(end - 1));
            }
            assert!(end <= packing.len);
        }
    }
}
