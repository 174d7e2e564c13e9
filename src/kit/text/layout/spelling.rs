//! Finds the glyphs of the letters that bitmap faces draw.

use std::sync::Arc;

use glam::IVec2;
use unicode_normalization::char::is_combining_mark;

use super::{Art, Kind, Layout, PlacedGlyph};
use crate::Rect;
use crate::kit::text::fonts::{Face, is_above};

pub(super) fn spell(layout: &mut Layout, faces: &[Arc<Face>], string: &str, spelling: &mut String) {
    let Layout { letters, glyphs, fault, .. } = layout;
    // The face and the character that the next one is kerned against.
    let mut previous = None;
    for index in 1..letters.len() {
        let (end, letter) = (letters[index].start, &mut letters[index - 1]);
        let face = &*faces[usize::from(letter.face)];
        let bitmaps = match (letter.kind, face.as_bitmap()) {
            (Kind::Ink | Kind::Space, Some(bitmaps)) => bitmaps,
            (Kind::Invisible | Kind::ZeroWidthSpace, _) => continue,
            _ => {
                previous = None;
                continue;
            }
        };
        let mut characters = &string[letter.start..end];
        if characters.len() > 1 {
            face.spell(characters, spelling);
            characters = spelling;
        }
        let (first, mut pile) = (glyphs.len(), Rect::default());
        for (place, mut character) in characters.char_indices() {
            if letter.runs_leftwards() {
                (character, previous) = (mirrored(character), None);
            }
            if let Some((_, before)) = previous.filter(|&(face, _)| face == letter.face) {
                let gap = if place == 0 { &mut letter.kerning } else { &mut letter.advance };
                *gap = gap.saturating_add(bitmaps.kerning(before, character));
            }
            if fault.is_none() {
                *fault = bitmaps.fault(character).cloned();
            }
            let glyph = bitmaps.glyph(character);
            let mut pen = IVec2::new(letter.advance, 0);
            if bitmaps.stacks_marks && glyph.advance == 0 && is_combining_mark(character) {
                let ceiling = -bitmaps.metrics.above;
                let Some(corner) = place_on(pile, glyph.ink, is_above(character), ceiling) else {
                    continue;
                };
                pen = corner - glyph.ink.min;
                letter.above = letter.above.max(-corner.y);
                letter.below = letter.below.max(glyph.ink.max.y + pen.y);
            }
            pile = pile.union(glyph.ink.shifted(pen));
            let offset = pen.saturating_add(glyph.offset);
            glyphs.extend(
                glyph.frames.map(|frames| PlacedGlyph { art: Art::Bitmap(frames), offset }),
            );
            letter.advance = letter.advance.saturating_add(glyph.advance);
            previous = Some((letter.face, character));
        }
        letter.glyphs = first..glyphs.len();
    }
}

/// The corner of a mark that is centred above or below what its letter has so far. It is `None` once
/// the pile is higher than any language's, so that a prankster's name cannot fill the screen.
fn place_on(pile: Rect, mark: Rect, is_above: bool, ceiling: i32) -> Option<IVec2> {
    /// Texels: a capital with three marks.
    const HIGHEST: u32 = 16;
    let size = mark.size().as_ivec2();
    let left = (pile.min.x + pile.max.x - size.x + 1).max(0) / 2;
    // A mark on a space stands where it would on a small letter.
    let touching = pile.min.y.min(-5) - size.y;
    // It goes without the blank row below it, if that keeps the line from growing.
    let top = if is_above { touching - i32::from(touching != ceiling) } else { pile.max.y.max(0) };
    (pile.size().y < HIGHEST).then_some(IVec2::new(left, top))
}

/// A bracket faces the other way in text that runs leftwards.
fn mirrored(character: char) -> char {
    const PAIRS: [char; 12] = ['(', ')', '[', ']', '{', '}', '<', '>', '«', '»', '‹', '›'];
    PAIRS
        .iter()
        .position(|&bracket| bracket == character)
        .map_or(character, |index| PAIRS[index ^ 1])
}
