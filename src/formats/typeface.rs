//! A bitmap font as its file describes it, before any of it is in an atlas.

use std::collections::BTreeMap;

use glam::IVec2;

use crate::{Color, Image, Result};

/// The glyphs of a bitmap font and their spacing. [`Font::new`](crate::Font::new) adds it to an atlas.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Typeface {
    /// Texels from the top of one line to the top of the next.
    pub line_height: u16,
    /// Blank texels that end every advance and every line. Measuring leaves the last ones out.
    pub gap: u16,
    /// What each character looks like. One that has no glyph is drawn as U+FFFD, or else as a box.
    pub glyphs: BTreeMap<char, Glyph>,
    /// Texels to add between two characters.
    pub kerning: BTreeMap<(char, char), i16>,
}

/// One character of a [`Typeface`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Glyph {
    /// Its picture. White takes a tint's colour exactly.
    pub image: Image,
    /// Texels from the pen, at the top of the line, to the picture's top-left corner.
    pub offset: IVec2,
    /// Texels that the pen moves on by.
    pub advance: i16,
}

impl Glyph {
    /// Stands in for a missing character, at about the size of a capital.
    pub(crate) fn hollow_box(line_height: u16) -> Result<Self> {
        let line = i32::from(line_height.clamp(6, 256));
        let size = IVec2::new(line / 2, line * 2 / 3);
        let image = Image::from_fn(size.as_uvec2(), |at| {
            let on_edge = at.min_element() == 0 || at.cmpeq(size - 1).any();
            if on_edge { Color::WHITE } else { Color::TRANSPARENT }
        })?;
        Ok(Self { image, offset: IVec2::new(0, line / 8), advance: size.x as i16 + 1 })
    }
}
