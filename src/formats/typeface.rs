//! A bitmap font as its file describes it, before any of it is in an atlas.

use std::collections::BTreeMap;

use glam::IVec2;

use crate::Image;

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
