//! What a sprite's index leads to: its details, its frame and that frame's texels.

use std::sync::Arc;

use super::block::{Block, PADDING};
use super::light::maps::Maps;
use super::records::*;
use super::sample::parts_of;

/// A frame, a rectangle of one, a figure or a palette.
#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub frame: FrameEntry,
    /// [`FrameEntry::reach_with`] its own pivot at scale 1.
    pub reach: u32,
    /// A figure has none of its own.
    pub texels: Option<Arc<Block>>,
    /// Set once something has been turned cleanly with it.
    pub hints: Option<Arc<Block>>,
    /// Its normal maps and glow maps. No renderer reads them.
    pub maps: Option<Maps>,
}

impl Entry {
    pub fn new(frame: FrameEntry, texels: Option<Arc<Block>>) -> Self {
        Self { frame, reach: frame.reach_with(&Shape::plain(0)), texels, hints: None, maps: None }
    }

    /// All that an effect can tell of it.
    #[inline]
    pub fn look(&self) -> (u64, [u64; 4]) {
        (self.texels.as_ref().map_or(0, |block| block.stamp), bytemuck::cast(self.frame))
    }

    #[inline(always)]
    pub fn padded_texels(&self) -> &[u32] {
        self.texels.as_ref().map_or(&[0; 2 * PADDING], |block| block.padded_words())
    }

    #[inline(always)]
    pub fn padded_hints(&self) -> &[u32] {
        self.hints.as_ref().map_or(&[0; 2 * PADDING], |block| block.padded_words())
    }

    /// One word of its block.
    #[inline(always)]
    pub fn word(&self, index: u32) -> u32 {
        self.padded_texels()[PADDING + index as usize]
    }
}

/// All the art that a scene, a pool or a batch draws.
#[derive(Clone, Default)]
pub(crate) struct ArtTable {
    pub entries: Vec<Entry>,
    pub parts: Vec<Part>,
}

impl ArtTable {
    #[inline(always)]
    pub fn tables<'a>(&'a self, details: &'a [Row]) -> Tables<'a> {
        Tables { entries: &self.entries, parts: &self.parts, details }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.parts.clear();
    }
}

/// What the twins of the shaders read.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    pub entries: &'a [Entry],
    pub parts: &'a [Part],
    pub details: &'a [Row],
}

/// A pose's details, with defaults for those that it lacks.
pub(crate) struct Details<'a> {
    pub shape: Shape,
    pub style: Style,
    pub entry: &'a Entry,
}

impl<'a> Tables<'a> {
    #[inline(always)]
    pub fn details_of(&self, pose: &Pose) -> Details<'a> {
        let row = |skip: bool| self.details[pose.index as usize + usize::from(skip)];
        let (shaped, styled) = (pose.flags & SHAPED != 0, pose.flags & STYLED != 0);
        let style: Style = if styled { bytemuck::cast(row(shaped)) } else { Style::default() };
        let shape = match shaped {
            true if pose.growth == UNGROWN => bytemuck::cast(row(false)),
            true => bytemuck::cast::<_, Shape>(row(false)).grown(pose.growth),
            false => Shape::plain(if styled { style.frame } else { pose.index }),
        };
        Details { shape, style, entry: &self.entries[shape.entry() as usize] }
    }

    /// Whether a renderer makes the texels of an entry, or of any of its parts.
    pub fn is_made(&self, entry: u32) -> bool {
        let has_maker = |entry: u32| {
            self.entries[entry as usize].texels.as_ref().is_some_and(|it| it.maker.is_some())
        };
        let frame = &self.entries[entry as usize].frame;
        let parts =
            if frame.flags & LAYERED == 0 { &[] } else { super::sample::parts_of(frame, self) };
        has_maker(entry) || parts.iter().any(|part| has_maker(part.address & ADDRESS_MASK))
    }

    /// Appends numbers that differ wherever the texels of two entries may, after their palettes.
    /// `palette` is as [`Style::palette`] holds it.
    #[inline]
    pub fn identity(&self, entry: u32, palette: u32, numbers: &mut Vec<u64>) {
        let stamp =
            |entry: u32| self.entries[entry as usize].texels.as_ref().map_or(0, |it| it.stamp);
        let dye = |palette: u32| palette.checked_sub(1).map_or(0, stamp);
        let both = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let frame @ FrameEntry { address, size, flags, .. } = &self.entries[entry as usize].frame;
        numbers.push(both(flags & (LAYERED | INDEXED), *size));
        if flags & LAYERED == 0 {
            return numbers.extend([stamp(entry), dye(palette), both(*address, frame.pitch())]);
        }
        for part in parts_of(frame, self) {
            let place = both(part.address & PART_MIRRORED, part.offset);
            numbers.extend([stamp(part.address & ADDRESS_MASK), dye(part.palette), place]);
        }
    }

    /// Pixels from the pose's position beyond which it draws nothing.
    #[inline(always)]
    pub fn reach_of(&self, pose: &Pose) -> u32 {
        if pose.flags & DETAILED == 0 {
            return self.entries[pose.index as usize].reach;
        }
        let Details { shape, entry, .. } = self.details_of(pose);
        // Every shot has a shape, and most shapes of shots change nothing.
        if shape == Shape::plain(shape.frame) {
            entry.reach
        } else {
            entry.frame.reach_with(&shape)
        }
    }
}
