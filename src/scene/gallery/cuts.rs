//! Source rectangles: a part of a frame, drawn as if it had been cut out.

use std::sync::Arc;

use glam::IVec2;

use super::{Cut, Gallery, Origin, fill_made};
use crate::art::packing::{check_frame_size, pack_indices};
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::records::*;
use crate::draw::tables::Entry;
use crate::math::quantize::both_within;
use crate::{Rect, Result, limits};

/// The entry of `source` as a frame whose visible texels are `visible`, with no address or flags.
pub(super) fn frame_within(source: Rect, visible: Rect) -> FrameEntry {
    let visible = if visible.is_empty() { Rect::default() } else { visible.shifted(-source.min) };
    FrameEntry {
        size: pair(visible.size()),
        trim: signed_pair(visible.min),
        // In half texels, the centre lies at the size.
        pivot: signed_pair(source.size().as_ivec2()),
        full_size: pair(source.size()),
        ..FrameEntry::default()
    }
}

pub(super) fn check_source(source: Rect) -> Result {
    both_within("the source rectangle's corner", source.min.as_dvec2(), limits::WORLD)?;
    check_frame_size("the source rectangle's size", source.size())
}

impl Gallery {
    pub(super) fn cut(&mut self, cut: Cut) -> Result<u32> {
        if let Some(&index) = self.by_cut.get(&cut) {
            return Ok(index);
        }
        check_source(cut.1)?;
        let entry = self.mapped_cut(cut)?;
        let index = self.push(entry, Origin::Cut(cut))?;
        self.by_cut.insert(cut, index);
        Ok(index)
    }

    /// It reads the whole frame's texels where they lie, unless it is `copied`: hints and palette
    /// indices are found from a texel's place in its block, so they need a block of their own.
    pub(super) fn cut_entry(&mut self, (whole, source, copied): Cut) -> Result<Entry> {
        let changing = Self::is_changing(&self.origins, whole);
        let whole = &self.table.entries[whole as usize];
        let (held, pitch) = (whole.frame.visible(), whole.frame.pitch() as usize);
        let mut area = source.intersection(held);
        let Some(block) = whole.texels.as_ref().filter(|_| !area.is_empty()) else {
            return Ok(Entry::new(frame_within(source, Rect::default()), None));
        };
        let index = |at: IVec2| (at.y - held.min.y) as usize * pitch + (at.x - held.min.x) as usize;
        let row = |area: Rect, y: i32| {
            let start = index(area.min.with_y(y));
            start..start + area.size().x as usize
        };
        if copied {
            fill_made([whole]);
        }
        // A cut-out picture would be trimmed, and its box sets the precision of a turned sprite.
        if copied || block.maker.is_none() {
            area = trimmed(area, |y| &block.words()[row(area, y)]);
        }
        let mut frame = frame_within(source, area);
        if area.is_empty() {
            return Ok(Entry::new(frame, None));
        }
        frame.flags = whole.frame.flags & (SOLID | SHEER);
        if !copied {
            frame.address = index(area.min) as u32;
            if area.size().x as usize != pitch {
                (frame.flags, frame.pitch_or_hints) = (frame.flags | CROPPED, pitch as u32);
            }
            return Ok(Entry::new(frame, Some(block.clone())));
        }

        frame.flags |= whole.frame.flags & INDEXED;
        let copy = || {
            let places = || (area.min.y..area.max.y).flat_map(|y| row(area, y));
            let (count, words) = (area.size().element_product() as usize, block.words());
            let indices = &words[held.size().element_product() as usize..];
            let index_at = |place: usize| Some((indices.get(place / 4)? >> (place % 4 * 8)) as u8);
            let indices: Vec<u8> = places().map_while(index_at).collect();
            let mut copy = padded(count + indices.len().div_ceil(4));
            copy[PADDING..].iter_mut().zip(places()).for_each(|(word, place)| *word = words[place]);
            pack_indices(&indices, &mut copy[PADDING + count..]);
            Block::new(Arc::default(), copy)
        };
        let look = [block.stamp, index(area.min) as u64, frame.size.into()];
        Ok(Entry::new(frame, Some(self.derived.block(|it| it.extend(look), changing, copy)?)))
    }
}

/// The box of the texels in `area` that are not void. `row` gives those of one of its rows.
fn trimmed<'a>(area: Rect, row: impl Fn(i32) -> &'a [u32]) -> Rect {
    let shows = |&y: &i32| row(y).iter().fold(0, |any, texel| any | texel) != 0;
    let rows = area.min.y..area.max.y;
    let Some((top, bottom)) = rows.clone().find(shows).zip(rows.rev().find(shows)) else {
        return Rect::default();
    };
    let (mut left, mut right) = (area.size().x as usize, 0);
    for row in (top..=bottom).map(&row) {
        left = row[..left].iter().position(|&texel| texel != 0).unwrap_or(left);
        right += row[right..].iter().rposition(|&texel| texel != 0).map_or(0, |last| last + 1);
    }
    Rect::new(area.min.x + left as i32, top, (right - left) as u32, (bottom + 1 - top) as u32)
}
