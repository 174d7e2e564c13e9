//! Turns a string into letters, glyphs and lines. All lengths are in texels.
//!
//! `letters` splits the string and gives each letter a face. `unicode` finds where lines may break
//! and which way the letters run. `spelling` and `shaping` find the glyphs of bitmap and of outline
//! faces, and `lines` wraps and places them. Tint, scale and alignment play no part.

mod letters;
mod lines;
#[cfg(feature = "ttf")]
mod shaping;
mod spelling;
mod typesetter;
#[cfg_attr(not(feature = "ttf"), path = "no_unicode.rs")]
mod unicode;

use std::ops::Range;

use glam::{I64Vec2, IVec2, UVec2};

use crate::formats::fault::Fault;
use crate::{Frame, Result};
pub(super) use letters::is_invisible;
#[cfg(feature = "ttf")]
pub(super) use shaping::Shaper;
pub(super) use typesetter::Typesetter;

#[derive(Clone, Default)]
pub(super) struct Layout {
    /// In the order of the string. The last is a line end that the string does not have, so that
    /// a caret at the string's end has a letter to stand before.
    pub letters: Vec<Letter>,
    pub glyphs: Vec<PlacedGlyph>,
    /// There is at least one.
    pub lines: Vec<Line>,
    pub size: I64Vec2,
    /// Why it cannot be drawn, if its font's file spoils one of its glyphs.
    fault: Option<Fault>,
}

/// What a reader takes for one character, such as a letter with its accents: a grapheme cluster.
#[derive(Clone, Default)]
pub(super) struct Letter {
    /// The byte of the string at which it starts.
    pub start: usize,
    pub glyphs: Range<usize>,
    /// From the left end of its line to its own.
    pub x: i64,
    first_character: char,
    kind: Kind,
    /// Its place in the font's chain.
    face: u8,
    /// Its level in Unicode's bidirectional algorithm, and its paragraph's. Odd ones run leftwards.
    level: u8,
    paragraph_level: u8,
    /// Whether Unicode lets a line start with it, or `None` where the plain rule decides.
    may_start_line: Option<bool>,
    /// Whether it is part of a ligature that an earlier letter holds the glyphs of.
    is_joined: bool,
    /// Whether its colour differs from that of the letter before.
    changes_color: bool,
    /// Whether it is shaped apart from the letter before, to keep it out of that one's ligature.
    #[cfg(feature = "ttf")]
    starts_run: bool,
    /// What comes between it and the letter before, unless it starts a line.
    kerning: i32,
    advance: i32,
    /// The blank columns that end its advance.
    gap: i32,
    /// What it needs of its line, on either side of the baseline.
    above: i32,
    below: i32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    /// Anything that a face draws, down to a no-break space.
    #[default]
    Ink,
    Sprite,
    /// These three are the white space at which a line may break.
    Space,
    ZeroWidthSpace,
    Tab,
    Invisible,
    LineEnd,
}

#[derive(Clone, Copy)]
pub(super) struct PlacedGlyph {
    pub art: Art,
    /// From its letter's left end on the baseline to its top-left corner.
    pub offset: IVec2,
}

#[derive(Clone, Copy)]
pub(super) enum Art {
    /// A bitmap glyph's face and halo.
    Bitmap([Frame; 2]),
    #[cfg_attr(not(feature = "ttf"), expect(dead_code))]
    Outline { face: u8, id: u32, size: UVec2 },
    /// Its span has the frame, so that an animation does not change the layout.
    Sprite,
}

impl Art {
    /// The size of a glyph that enters the atlas only when it is needed.
    pub fn size_if_on_demand(&self) -> Option<UVec2> {
        match self {
            Self::Outline { size, .. } => Some(*size),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Line {
    /// Every letter is in one line, even a space at which the text wrapped.
    pub letters: Range<usize>,
    pub width: i64,
    /// From the top of the text.
    pub top: i64,
    /// From its own top. The height leaves out the gap between lines.
    pub baseline: i64,
    pub height: i64,
}

impl Letter {
    fn runs_leftwards(&self) -> bool {
        self.level % 2 == 1
    }

    /// The x of a caret in the gap on its right, or on its left.
    fn caret(&self, is_right: bool) -> i64 {
        let edge = self.x + if is_right { self.advance.into() } else { 0 };
        (edge - i64::from(self.gap)).max(0)
    }
}

impl Layout {
    /// Fails if it has a glyph that could not be read from the font's file.
    pub fn check(&self) -> Result {
        self.fault.as_ref().map_or(Ok(()), |fault| Err(fault.error()))
    }

    /// Keeps the first error for when it is drawn. It can still be measured.
    #[cfg(feature = "ttf")]
    pub fn spoil(&mut self, error: crate::Error) {
        self.fault.get_or_insert(error.into());
    }

    pub fn letter_count(&self) -> usize {
        self.letters.len() - 1
    }

    /// The line of the letter that holds a byte, and the x of the caret before that letter.
    pub fn caret(&self, index: usize) -> (&Line, i64) {
        let letter = self.letters.partition_point(|letter| letter.start <= index) - 1;
        let line = &self.lines[self.lines.partition_point(|line| line.letters.end <= letter)];
        (line, self.caret_before(line, letter))
    }

    /// Where the direction changes, a caret keeps to the inner run. So each end of that run has one,
    /// and it follows what is being typed.
    fn caret_before(&self, line: &Line, index: usize) -> i64 {
        let letter = &self.letters[index];
        match self.letters[line.letters.start..index].last() {
            Some(before) if before.level > letter.level => before.caret(!before.runs_leftwards()),
            _ => letter.caret(letter.runs_leftwards()),
        }
    }

    /// The line that holds a row, or else the first or the last.
    pub fn line_at(&self, y: i64) -> &Line {
        &self.lines[self.lines.partition_point(|line| line.top <= y).saturating_sub(1)]
    }

    /// The byte that starts the letter of a line whose caret is nearest to `x`.
    pub fn index_at(&self, line: &Line, x: i64) -> usize {
        let distance = |&index: &usize| self.caret_before(line, index).abs_diff(x);
        line.letters.clone().min_by_key(distance).map_or(0, |index| self.letters[index].start)
    }
}
