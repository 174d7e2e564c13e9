//! Breaks letters into lines, and places them along each.

use std::ops::Range;

use glam::I64Vec2;

use super::{Kind, Layout, Letter, Line, PlacedGlyph};
use crate::kit::text::fonts::Metrics;

/// Spaces from one tab stop to the next.
const TAB: i64 = 4;

/// Makes lines that are no wider than `most`, unless they are a single letter.
pub(super) fn arrange(layout: &mut Layout, metrics: Metrics, most: i64) {
    let Layout { letters, glyphs, lines, size, .. } = layout;
    let cursor =
        Cursor { x: 0, gap: 0, has_written: false, tab: TAB * i64::from(metrics.space.max(1)) };
    let (mut start, mut top) = (0, 0);
    lines.clear();
    *size = I64Vec2::ZERO;
    while start < letters.len() {
        let Cut { shown, end } = first_line(&letters[start..], cursor, most);
        let is_past_the_end = start == letters.len() - 1;
        let is_last = start + end >= letters.len() - 1;
        let line = &mut letters[start..start + end];
        let mut above = line.iter().map(|letter| letter.above).fold(metrics.above, i32::max);
        let mut below = line.iter().map(|letter| letter.below).fold(metrics.below, i32::max);
        // A glyph may reach into another line, but not out of the text, where it might be cut off.
        if start == 0 || is_last {
            let [rise, drop] = outline_reach(line, glyphs, metrics.reach, above + below);
            above = above.max(if start == 0 { rise } else { 0 });
            below = below.max(if is_last { drop } else { 0 });
        }
        let (width, height) = (place(line, shown, cursor), i64::from(above + below));
        lines.push(Line {
            letters: start..start + end,
            width,
            top,
            baseline: above.into(),
            height,
        });
        // The empty line after a final line end holds a caret, but takes no room.
        if !is_past_the_end {
            *size = I64Vec2::new(size.x.max(width), top + height);
        }
        (start, top) = (start + end, top + height + i64::from(metrics.line_gap));
    }
}

/// How far a line's outline glyphs reach above its baseline, and below. Each stops at twice the
/// line's height, so that a prankster's pile of marks cannot push the words off the screen.
fn outline_reach(
    line: &[Letter],
    glyphs: &[PlacedGlyph],
    least: [i32; 2],
    height: i32,
) -> [i32; 2] {
    let glyphs = line.iter().flat_map(|letter| &glyphs[letter.glyphs.clone()]);
    let reach = glyphs.fold(least, |[rise, drop], PlacedGlyph { art, offset }| {
        let Some(size) = art.size_if_on_demand() else { return [rise, drop] };
        [rise.max(offset.y.saturating_neg()), drop.max(offset.y.saturating_add_unsigned(size.y))]
    });
    reach.map(|texels| texels.min(height.saturating_mul(2)))
}

/// Moves along one line, in the order of the string.
#[derive(Clone, Copy)]
struct Cursor {
    x: i64,
    /// The blank columns that end the last letter.
    gap: i32,
    has_written: bool,
    /// The distance between tab stops.
    tab: i64,
}

impl Cursor {
    /// Steps over a letter. Gives its kerning and its advance, as they are in this place.
    #[inline]
    fn write(&mut self, letter: &Letter) -> (i32, i32) {
        let steps = match letter.kind {
            Kind::Invisible | Kind::ZeroWidthSpace | Kind::LineEnd => return (0, 0),
            Kind::Tab => (0, (self.tab - self.x.rem_euclid(self.tab)) as i32),
            _ => (if self.has_written { letter.kerning } else { 0 }, letter.advance),
        };
        self.x += i64::from(steps.0) + i64::from(steps.1);
        (self.gap, self.has_written) = (letter.gap, true);
        steps
    }

    fn width(&self) -> i64 {
        (self.x - i64::from(self.gap)).max(0)
    }
}

/// Where a line ends. Its letters outside `shown` are white space that takes no room.
#[derive(Clone)]
struct Cut {
    shown: Range<usize>,
    end: usize,
}

/// The plain rule is that a line may break after white space, or after a hyphen within a word.
fn first_line(letters: &[Letter], fresh: Cursor, most: i64) -> Cut {
    // `written` ends after the last letter that is not white space.
    let (mut cursor, mut written, mut plain_break) = (fresh, 0..0, false);
    let (mut between_words, mut within_word) = (None, None);
    for (index, letter) in letters.iter().enumerate() {
        cursor.write(letter);
        match letter.kind {
            // Spaces at the end of a line count, as a caret needs, unless they overflow.
            Kind::LineEnd if cursor.width() <= most => {
                return Cut { shown: written.start..index, end: index + 1 };
            }
            Kind::LineEnd => return Cut { shown: written, end: index + 1 },
            Kind::Space | Kind::ZeroWidthSpace | Kind::Tab => plain_break = true,
            Kind::Invisible => {}
            Kind::Ink | Kind::Sprite if written.is_empty() => {
                if cursor.width() > most {
                    // An indent that leaves no room is dropped.
                    (cursor, written.start) = (fresh, index);
                    cursor.write(letter);
                }
                (written.end, plain_break) = (index + 1, false);
            }
            Kind::Ink | Kind::Sprite => {
                let here = Cut { shown: written.clone(), end: index };
                match letter.may_start_line.unwrap_or(plain_break) {
                    _ if letter.is_joined => {}
                    true => between_words = Some(here),
                    false if within_word.is_some() && clings(letter) => {}
                    false => within_word = Some(here),
                }
                if cursor.width() > most
                    && let Some(cut) = between_words.take().or(within_word.take())
                {
                    return cut;
                }
                plain_break = letter.first_character == '-' && !plain_break;
                written.end = index + 1;
            }
        }
    }
    Cut { shown: written, end: letters.len() }
}

/// Whether it is punctuation that takes a letter along, if a word must be broken just before it.
fn clings(letter: &Letter) -> bool {
    letter.may_start_line == Some(false) && !letter.first_character.is_alphanumeric()
}

/// Gives each letter of a line its x, and gives the line's width.
fn place(line: &mut [Letter], shown: Range<usize>, mut cursor: Cursor) -> i64 {
    for (index, letter) in line.iter_mut().enumerate() {
        (letter.kerning, letter.advance) =
            if shown.contains(&index) { cursor.write(letter) } else { (0, 0) };
    }
    // White space that ends a line goes the way of its paragraph.
    let is_blank = |letter: &&mut Letter| !matches!(letter.kind, Kind::Ink | Kind::Sprite);
    line.iter_mut()
        .rev()
        .take_while(is_blank)
        .for_each(|letter| letter.level = letter.paragraph_level);

    let mut x = 0;
    let mut step = |letter: &mut Letter| {
        letter.x = x + i64::from(letter.kerning);
        x = letter.x + i64::from(letter.advance);
    };
    match super::unicode::reordered(line) {
        Some(order) => order.into_iter().for_each(|index| step(&mut line[index])),
        None => line.iter_mut().for_each(step),
    }
    cursor.width()
}
