//! Splits a string into letters, and chooses the face that draws each.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, UVec2};
use unicode_segmentation::UnicodeSegmentation;

use super::typesetter::Source;
use super::{Art, Kind, Layout, Letter, PlacedGlyph};
use crate::kit::text::fonts::{Face, Metrics};

/// Starts a layout afresh. Only sprites have their glyphs and advances afterwards.
pub(super) fn split(
    layout: &mut Layout,
    faces: &[Arc<Face>],
    source: &Source,
    spelling: &mut String,
) {
    layout.letters.clear();
    layout.glyphs.clear();
    layout.fault = None;
    let mut add_words = |layout: &mut Layout, bytes: Range<usize>| {
        let (mut start, mut rest) = (bytes.start, &source.string[bytes]);
        while let Some((letter, first_character)) = first_letter(rest) {
            let (kind, previous) = (kind_of(letter, first_character), layout.letters.last());
            let face = match (kind, faces.len()) {
                (Kind::LineEnd | Kind::Tab, _) | (_, 1) => 0,
                (Kind::Ink, _) => face_for(letter, faces, spelling),
                // A space suits the word before it, and leaves a run of shaped words in one piece.
                _ => previous
                    .map(|letter| letter.face)
                    .filter(|&face| {
                        kind != Kind::Space || faces[usize::from(face)].has(first_character)
                    })
                    .unwrap_or_else(|| face_for(letter, faces, spelling)),
            };
            let metrics = faces[usize::from(face)].metrics();
            layout.letters.push(Letter { first_character, face, ..blank(start, kind, metrics) });
            (start, rest) = (start + letter.len(), &rest[letter.len()..]);
        }
    };
    let (mut done, metrics) = (0, faces[0].metrics());
    for (bytes, size) in &source.sprites {
        add_words(layout, done..bytes.start);
        add_sprite(layout, bytes.start, *size, metrics);
        done = bytes.end;
    }
    add_words(layout, done..source.string.len());
    layout.letters.push(blank(source.string.len(), Kind::LineEnd, metrics));
    for &seam in &source.seams {
        let next = layout.letters.partition_point(|letter| letter.start < seam);
        layout.letters[next].changes_color = true;
    }
}

#[inline]
fn blank(start: usize, kind: Kind, metrics: Metrics) -> Letter {
    let Metrics { above, below, letter_gap: gap, .. } = metrics;
    Letter { start, kind, above, below, gap, ..Letter::default() }
}

/// A sprite is centred on the capitals, but moves to stay within the line if it can.
fn add_sprite(layout: &mut Layout, start: usize, size: UVec2, metrics: Metrics) {
    let IVec2 { x: width, y: height } = size.as_ivec2();
    let (centered, snug) =
        ((metrics.capital + height) / 2, [metrics.above, height - metrics.below]);
    let above = centered.clamp(snug[0].min(snug[1]), snug[0].max(snug[1]));
    let first = layout.glyphs.len();
    layout.glyphs.push(PlacedGlyph { art: Art::Sprite, offset: IVec2::new(0, -above) });
    layout.letters.push(Letter {
        glyphs: first..first + 1,
        advance: width + metrics.letter_gap,
        above,
        below: height - above,
        ..blank(start, Kind::Sprite, metrics)
    });
}

/// The first letter of a string, and that letter's first character.
#[inline]
fn first_letter(string: &str) -> Option<(&str, char)> {
    match string.as_bytes() {
        // Nothing in ASCII joins what comes before it, except the LF of a CRLF.
        &[first @ ..0x80, ..0x80, ..] if first != b'\r' => Some((&string[..1], first.into())),
        _ => string.graphemes(true).next().zip(string.chars().next()),
    }
}

#[inline]
fn kind_of(letter: &str, first_character: char) -> Kind {
    let is_bare = || letter.chars().skip(1).all(is_invisible);
    match first_character {
        '\n' | '\r' | '\u{2028}' | '\u{2029}' => Kind::LineEnd,
        '\t' => Kind::Tab,
        '\u{200b}' => Kind::ZeroWidthSpace,
        ' ' | '\u{3000}' if is_bare() => Kind::Space,
        _ if is_invisible(first_character) && is_bare() => Kind::Invisible,
        _ => Kind::Ink,
    }
}

/// Controls, soft hyphens, joiners, direction marks, variation selectors, tags and byte order marks.
#[inline]
pub(in crate::kit::text) fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(
            u32::from(character),
            0xad | 0x34f | 0x61c | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f
                | 0xfe00..=0xfe0f | 0xfeff | 0xe0000..=0xe0fff
        )
}

/// The first face that has the whole letter, or else its first character, or else the first of all.
fn face_for(letter: &str, faces: &[Arc<Face>], spelling: &mut String) -> u8 {
    let whole = faces.iter().position(|face| face.spell(letter, spelling));
    let base = || faces.iter().position(|face| letter.starts_with(|first| face.has(first)));
    whole.or_else(base).unwrap_or(0) as u8
}
