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
    pub name: String,
    pub frames: Range<usize>,
    pub direction: Direction,
    /// Zero plays for ever.
    pub repeat: u32,
}

/// Lists the frames of each span. A span with no frames makes no tag.
pub(super) fn tags(spans: Vec<TagSpan>) -> Result<Vec<Tag>> {
    let total = spans.iter().map(|span| span.frames.len() as u64).sum();
    at_most("the number of frames in all tags", total, limits::FRAMES as u64)?;
    let tag = |TagSpan { name, frames, direction, repeat }| Tag {
        name,
        frames: frames.collect(),
        direction,
        repeat: (repeat != 0).then_some(repeat),
    };
    Ok(spans.into_iter().filter(|span| !span.frames.is_empty()).map(tag).collect())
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
