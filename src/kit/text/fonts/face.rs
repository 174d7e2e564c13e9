//! One font of a chain, whichever kind it is.

use unicode_normalization::UnicodeNormalization;

use super::BitmapFace;
use crate::kit::text::layout::{Layout, is_invisible};
use crate::{Image, Result};

pub(in crate::kit::text) enum Face {
    Bitmap(BitmapFace),
    #[cfg_attr(not(feature = "ttf"), expect(dead_code))]
    Outline(Box<dyn Outlines>),
}

/// A face whose glyphs are shaped and filled as they are needed. It is a trait so that the linker
/// can leave all of that out of a game that opens no such font.
pub(in crate::kit::text) trait Outlines: Send + Sync {
    fn metrics(&self) -> Metrics;
    /// Texels to the em.
    fn size(&self) -> u32;
    fn has(&self, character: char) -> bool;
    /// Finds the glyphs of the letters that it draws, as the face at this place in the chain.
    fn shape(&self, layout: &mut Layout, place: u8, string: &str);
    fn image(&self, id: u32) -> Result<Image>;
}

/// A face's measures, in texels.
#[derive(Clone, Copy)]
pub(in crate::kit::text) struct Metrics {
    /// What a line takes on either side of its baseline.
    pub above: i32,
    pub below: i32,
    /// How far its usual accents and tails reach above the baseline and below, which in many fonts is
    /// beyond the line. Every text leaves that room, so that labels side by side share a baseline.
    pub reach: [i32; 2],
    /// The blank rows between lines, and the blank columns that end each advance.
    pub line_gap: i32,
    pub letter_gap: i32,
    /// The height of a capital.
    pub capital: i32,
    /// The advance of a space.
    pub space: i32,
}

impl Face {
    pub fn metrics(&self) -> Metrics {
        match self {
            Self::Bitmap(face) => face.metrics,
            Self::Outline(face) => face.metrics(),
        }
    }

    pub fn as_bitmap(&self) -> Option<&BitmapFace> {
        match self {
            Self::Bitmap(face) => Some(face),
            Self::Outline(_) => None,
        }
    }

    pub fn as_outlines(&self) -> Option<&dyn Outlines> {
        match self {
            Self::Bitmap(_) => None,
            Self::Outline(face) => Some(&**face),
        }
    }

    pub fn has(&self, character: char) -> bool {
        match self {
            Self::Bitmap(face) => face.has(character),
            Self::Outline(face) => face.has(character),
        }
    }

    /// Whether it can draw a letter: composed, decomposed or as it is written. `spelling` is left
    /// holding the first of those that it can, or else the composed one.
    pub fn spell(&self, letter: &str, spelling: &mut String) -> bool {
        let mut try_with = |characters: &mut dyn Iterator<Item = char>| {
            spelling.clear();
            spelling.extend(characters.filter(|&character| !is_invisible(character)));
            spelling.chars().all(|character| self.has(character))
        };
        letter.chars().nth(1).is_none() && try_with(&mut letter.chars())
            || try_with(&mut letter.nfc())
            || try_with(&mut letter.nfd())
            || try_with(&mut letter.chars())
            || try_with(&mut letter.nfc())
    }
}
