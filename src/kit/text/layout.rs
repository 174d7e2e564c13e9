//! Breaks text into lines and places its letters, in texels and without allocating.

use super::font::{Font, Ink};

/// Spaces from one tab stop to the next.
const TAB: i64 = 4;

/// Moves along one line.
pub(super) struct Cursor<'a> {
    font: &'a Font,
    x: i64,
    previous: Option<char>,
}

impl<'a> Cursor<'a> {
    pub fn new(font: &'a Font) -> Self {
        Self { font, x: 0, previous: None }
    }

    /// Steps over a character. Gives its ink, if it has any, and where the cursor stood for it.
    pub fn write(&mut self, character: char) -> Option<(Ink, i64)> {
        if character == '\t' {
            let stop = TAB * i64::from(self.font.letter(' ').advance.max(1));
            (self.x, self.previous) = ((self.x.div_euclid(stop) + 1) * stop, None);
        }
        if is_invisible(character) {
            return None;
        }
        let letter = self.font.letter(character);
        let kerning = self.previous.map_or(0, |previous| self.font.kerning(previous, character));
        let x = self.x + kerning;
        (self.x, self.previous) = (x + i64::from(letter.advance), Some(character));
        letter.ink.map(|ink| (ink, x))
    }

    fn width(&self) -> i64 {
        (self.x - self.font.gap()).max(0)
    }
}

/// Controls, soft hyphens, joiners, direction marks, variation selectors and byte order marks.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        )
}

/// White space at which a line may break.
fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\u{200b}' | '\u{3000}')
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    pub width: i64,
}

/// The lines of `text`, none wider than `most` unless it is a single letter.
pub(super) fn lines<'a>(
    font: &'a Font,
    mut text: &'a str,
    most: i64,
) -> impl Iterator<Item = Line<'a>> {
    std::iter::from_fn(move || {
        (!text.is_empty()).then(|| {
            let line;
            (line, text) = first_line(font, text, most);
            line
        })
    })
}

/// The first line, and the text after it.
fn first_line<'a>(font: &Font, text: &'a str, most: i64) -> (Line<'a>, &'a str) {
    let mut cursor = Cursor::new(font);
    // The line up to its last letter, and the last place where it could have ended.
    let (mut written, mut last_break) = (Line { text: "", width: 0 }, None);
    let mut may_break = false;
    for (index, character) in text.char_indices() {
        let (before, rest) = text.split_at(index);
        if let Some(rest) = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r'])) {
            return (ended(before, &cursor, written, most), rest);
        }
        cursor.write(character);
        if is_space(character) {
            may_break = true;
        } else if !is_invisible(character) {
            if may_break && !written.text.is_empty() {
                last_break = Some((written, rest));
            }
            if cursor.width() > most && !before.is_empty() {
                return match written.text {
                    // An indent that leaves no room is dropped.
                    "" => first_line(font, rest, most),
                    _ => last_break.unwrap_or((written, rest)),
                };
            }
            may_break = character == '-' && !may_break && !written.text.is_empty();
            written = Line { text: &text[..index + character.len_utf8()], width: cursor.width() };
        }
    }
    (ended(text, &cursor, written, most), "")
}

/// Spaces at the end of a line count, as a text cursor needs, unless they overflow.
fn ended<'a>(text: &'a str, cursor: &Cursor<'_>, written: Line<'a>, most: i64) -> Line<'a> {
    if cursor.width() <= most { Line { text, width: cursor.width() } } else { written }
}
