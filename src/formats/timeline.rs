//! Tags and slices, which Aseprite describes alike in its own files and in its JSON.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::IVec2;

use super::at_most;
use crate::{ArtFrame, Direction, Rect, Result, Slice, Tag, limits};

/// Every key keeps a copy of its slice's name, so a long name would multiply a file's size.
const SLICE_NAME_BYTES: u64 = 1024;

/// A tag over a run of frames.
pub(super) struct TagSpan {
    /// `None` for a span that only repeats within others.
    pub name: Option<String>,
    /// Empty if the file does not tell which frames are the tag's.
    pub frames: Range<usize>,
    pub direction: Direction,
    /// Zero plays for ever, or once within another tag.
    pub repeat: u32,
}

/// The tag of art that has durations and no tag of its own.
pub(super) fn whole(count: usize, repeat: Option<u32>) -> Tag {
    let (name, direction) = (Tag::ALL.to_owned(), Direction::Forward);
    Tag { name, frames: (0..count).collect(), direction, repeat }
}

/// Lists the frames of each span. A span within a longer one plays there in its own direction, as
/// often as it says.
pub(super) fn tags(spans: Vec<TagSpan>) -> Result<Vec<Tag>> {
    let check = |total| at_most("the number of frames in all tags", total, limits::FRAMES as u64);
    let mut total = spans.iter().map(|span| span.frames.len() as u64).sum();
    check(total)?;
    let mut shortest_first: Vec<_> = (0..spans.len()).collect();
    shortest_first.sort_by_key(|&index| spans[index].frames.len());
    let mut lists = vec![Vec::new(); spans.len()];
    // The spans so far that differ from one plain pass, by their first frame and their end.
    let mut inner = BTreeMap::new();
    for index in shortest_first {
        let (span, mut list) = (&spans[index], Vec::new());
        let Range { start, end } = span.frames;
        let mut frame = start;
        for nested in within(start..end, &inner) {
            let (nested, frames): (&TagSpan, &Vec<usize>) = (&spans[nested], &lists[nested]);
            total += frames.len() as u64 * u64::from(nested.passes()) - nested.frames.len() as u64;
            check(total)?;
            list.extend(frame..nested.frames.start);
            nested.play(frames, &mut list);
            frame = nested.frames.end;
        }
        list.extend(frame..end);
        lists[index] = list;
        if start < end && !span.is_plain() {
            inner.entry((start, end)).or_insert(index);
        }
    }
    let tag = |(TagSpan { name, direction, repeat, .. }, frames)| {
        Some(Tag { name: name?, frames, direction, repeat: (repeat != 0).then_some(repeat) })
    };
    Ok(spans.into_iter().zip(lists).filter_map(tag).collect())
}

/// Which of the `inner` spans play within `outer`, from its start to its end. Of two that overlap,
/// the first in the file does. Aseprite lists a tag before those within it.
fn within(outer: Range<usize>, inner: &BTreeMap<(usize, usize), usize>) -> Vec<usize> {
    let starting = inner.range((outer.start, 0)..(outer.end.max(outer.start), 0));
    let held = starting.filter(|&(&(start, end), _)| end <= outer.end && (start..end) != outer);
    let mut held: Vec<_> = held.collect();
    held.sort_by_key(|&(_, index)| index);
    let mut chosen = BTreeMap::new();
    for (&(start, end), &index) in held {
        if chosen.range(..end).next_back().is_none_or(|(_, &(earlier_end, _))| earlier_end <= start)
        {
            chosen.insert(start, (end, index));
        }
    }
    chosen.into_values().map(|(_, index)| index).collect()
}

impl TagSpan {
    /// Whether it makes no difference to a tag around it.
    pub fn is_plain(&self) -> bool {
        self.direction == Direction::Forward && self.repeat <= 1
    }

    fn bounces(&self) -> bool {
        matches!(self.direction, Direction::PingPong | Direction::PingPongReverse)
    }

    /// Within another tag. With no count, a ping-pong goes there and back.
    fn passes(&self) -> u32 {
        if self.repeat == 0 {
            1 + u32::from(self.bounces() && self.frames.len() > 1)
        } else {
            self.repeat
        }
    }

    /// Adds all of its passes over `frames` to `list`.
    fn play(&self, frames: &[usize], list: &mut Vec<usize>) {
        let mut pass = frames.to_vec();
        if matches!(self.direction, Direction::Reverse | Direction::PingPongReverse) {
            pass.reverse();
        }
        let bounces = self.bounces() && frames.len() > 1;
        for number in 0..self.passes() {
            list.extend(&pass[usize::from(bounces && number > 0)..]);
            if bounces {
                pass.reverse();
            }
        }
    }
}

/// One key of a slice. `center` and `pivot` are relative to `bounds`, as files give them.
pub(super) fn slice_key(
    name: &str,
    from_frame: usize,
    bounds: Rect,
    center: Option<Rect>,
    pivot: Option<IVec2>,
) -> Result<Slice> {
    at_most("the length of a slice's name", name.len() as u64, SLICE_NAME_BYTES)?;
    Ok(Slice {
        name: name.to_owned(),
        from_frame,
        bounds,
        center: center.map(|center| center.shifted(bounds.min)),
        pivot: pivot.map(|pivot| pivot.saturating_add(bounds.min)),
    })
}

/// Gives each frame that has no pivot that of the first slice which has one in that frame.
pub(super) fn apply_pivots(slices: &[Slice], frames: &mut [ArtFrame]) {
    let mut ranks = HashMap::new();
    let mut keys = Vec::with_capacity(slices.len());
    for (place, key) in slices.iter().enumerate() {
        keys.push((*ranks.entry(&key.name).or_insert(place), key));
    }
    keys.sort_by_key(|(_, key)| key.from_frame);
    let mut keys = keys.into_iter().peekable();
    let mut in_force = BTreeMap::new();
    for (index, frame) in frames.iter_mut().enumerate() {
        while let Some((rank, key)) = keys.next_if(|(_, key)| key.from_frame <= index) {
            // A key with no area hides its slice.
            match key.pivot.filter(|_| !key.bounds.is_empty()) {
                Some(pivot) => in_force.insert(rank, pivot.as_dvec2()),
                None => in_force.remove(&rank),
            };
        }
        frame.pivot = frame.pivot.or(in_force.values().next().copied());
    }
}
