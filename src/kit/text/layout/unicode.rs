//! Unicode's rules for where lines may break and for which way letters run.

use std::sync::Arc;

use icu_segmenter::LineSegmenter;
use unicode_bidi::{BidiInfo, Level};

use super::{Kind, Letter};
use crate::kit::text::fonts::Face;

/// Latin, Greek, Cyrillic, their punctuation and an inline sprite. In a bitmap font, lines break
/// between two of these by the plain rule, so such text is the same with the `ttf` feature and without.
fn is_plain(character: char) -> bool {
    let is_direction_mark =
        matches!(character, '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    matches!(character, ..'\u{590}' | '\u{1e00}'..'\u{2300}' | '\u{fffc}') && !is_direction_mark
}

/// Whether these rules can change a string's layout in a bitmap font.
pub(super) fn has_a_say_in(string: &str) -> bool {
    !string.is_ascii() && !string.chars().all(is_plain)
}

/// Tells each letter whether a line may start with it, and which way it runs.
pub(super) fn apply(letters: &mut [Letter], faces: &[Arc<Face>], string: &str) {
    find_breaks(letters, faces, string);
    find_levels(letters, string);
}

/// Finding the words of Thai, Lao, Burmese and Khmer would take megabytes of dictionaries. Without
/// them, Unicode has their letters break as Latin ones do, so this gives one of as many bytes.
fn without_dictionary(character: char) -> char {
    let code = u32::from(character);
    let is_thai_or_lao = matches!(code, 0xe01..=0xe4e | 0xe81..=0xedf);
    let is_burmese =
        matches!(code, 0x1000..=0x103f | 0x1050..=0x109f | 0xa9e0..=0xa9fe | 0xaa60..=0xaa7f);
    let is_khmer = matches!(code, 0x1780..=0x17d3 | 0x17d7 | 0x17dc | 0x17dd);
    if is_thai_or_lao || is_burmese || is_khmer { 'ẞ' } else { character }
}

fn find_breaks(letters: &mut [Letter], faces: &[Arc<Face>], string: &str) {
    let string: String = string.chars().map(without_dictionary).collect();
    let segmenter = LineSegmenter::new_for_non_complex_scripts(Default::default());
    let mut breaks = segmenter.segment_str(&string).peekable();
    let is_plain = |letter: &Letter| {
        is_plain(letter.first_character) && faces[usize::from(letter.face)].as_bitmap().is_some()
    };
    let mut previous: Option<(char, bool)> = None;
    for letter in letters {
        while breaks.next_if(|&index| index < letter.start).is_some() {}
        if let Some((before, was_plain)) = previous
            && !(was_plain && is_plain(letter))
        {
            // A break at a soft hyphen would need a hyphen drawn there.
            letter.may_start_line =
                Some(breaks.peek() == Some(&letter.start) && before != '\u{ad}');
        }
        previous = Some((letter.first_character, is_plain(letter)));
    }
}

/// Each paragraph runs the way that its first letter of a script does.
fn find_levels(letters: &mut [Letter], string: &str) {
    if !has_a_say_in(string) {
        return;
    }
    for paragraph in letters.split_inclusive_mut(|letter| letter.kind == Kind::LineEnd) {
        let (start, end) = (paragraph[0].start, paragraph[paragraph.len() - 1].start);
        let found = BidiInfo::new(&string[start..end], None);
        let base = found.paragraphs.first().map_or(0, |first| first.level.number());
        for letter in paragraph {
            let own = found.levels.get(letter.start - start).filter(|_| letter.kind != Kind::Tab);
            (letter.level, letter.paragraph_level) = (own.map_or(base, Level::number), base);
        }
    }
}

/// The indices of a line's letters from left to right, unless that is the order that they are in.
pub(super) fn reordered(line: &[Letter]) -> Option<Vec<usize>> {
    line.iter().any(Letter::runs_leftwards).then(|| {
        let levels: Vec<_> = line.iter().map(|letter| Level::from(letter.level)).collect();
        BidiInfo::reorder_visual(&levels)
    })
}
