//! Quarrel's own typeface. Letters and accents are drawn in a text file, and put together here.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::IVec2;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};

use crate::{Color, Glyph, Image, Rect, Result, Typeface};

/// Bands of glyphs, each under a line that names them. An accent, which is named on a dotted circle,
/// may be drawn twice: for letters of odd width and of even.
const DRAWINGS: &str = include_str!("builtin.txt");

/// Letters that look just like others, and those others.
const TWINS: [&str; 2] = ["АВЕЅІЈМНОРСТХаеѕіјорсухĐĸμʼ‐‑−", "ABESIJMHOPCTXaesijopcyxÐкµ’---"];

/// The blocks whose accented letters get glyphs of their own, fitted to the line. Other letters are
/// drawn with their marks piled on them.
const ACCENTED: [std::ops::RangeInclusive<char>; 5] =
    ['À'..='ſ', 'Ș'..='ț', 'Ѐ'..='џ', 'Ẁ'..='ẅ', 'Ỳ'..='ỳ'];

/// The rows at which small letters start, and at which all but descenders have ended.
const X_HEIGHT: i32 = 2;
const BASELINE: i32 = 7;

pub(super) fn typeface() -> Result<&'static Typeface> {
    static TYPEFACE: OnceLock<Typeface> = OnceLock::new();
    match TYPEFACE.get() {
        Some(typeface) => Ok(typeface),
        None => assemble().map(|typeface| TYPEFACE.get_or_init(|| typeface)),
    }
}

fn assemble() -> Result<Typeface> {
    let (mut glyphs, mut accents) = (BTreeMap::new(), Vec::new());
    for (character, image) in drawings()? {
        let ink = image.visible_bounds();
        if is_combining_mark(character) {
            let image = image.crop(ink);
            glyphs.entry(character).or_insert(Glyph { image: image.clone(), ..Glyph::default() });
            accents.push((character, image));
        } else {
            glyphs.insert(
                character,
                Glyph { image, offset: IVec2::ZERO, advance: ink.max.x as i16 + 1 },
            );
        }
    }
    glyphs.insert(' ', Glyph { advance: 3, ..Glyph::default() });
    for (twin, original) in TWINS[0].chars().zip(TWINS[1].chars()) {
        glyphs.insert(twin, glyphs[&original].clone());
    }
    for character in ACCENTED.into_iter().flatten() {
        let parts: Vec<_> = character.nfd().collect();
        // A letter that would come out badly has a drawing of its own.
        let (&[base, mark], false) = (&parts[..], glyphs.contains_key(&character)) else {
            continue;
        };
        let (base, mark) = match (base, mark) {
            // An accent takes the place of a dot.
            ('i' | 'і', _) if is_above(mark) => ('ı', mark),
            ('j', _) => ('ȷ', mark),
            // Latvian's cedillas are written as commas.
            ('G' | 'K' | 'L' | 'N' | 'R' | 'k' | 'l' | 'n' | 'r', '\u{327}') => (base, '\u{326}'),
            parts => parts,
        };
        let base = &glyphs[&base];
        let fitting = accents.iter().filter(|(character, _)| *character == mark);
        let is_off_center = |accent: &Image| (accent.size().x as i16 + base.advance) % 2 == 0;
        if let Some((_, accent)) = fitting.min_by_key(|(_, accent)| is_off_center(accent)) {
            glyphs.insert(character, accented(&base.image, accent, mark)?);
        }
    }
    Ok(Typeface { line_height: 10, gap: 1, glyphs, kerning: BTreeMap::new() })
}

fn drawings() -> Result<Vec<(char, Image)>> {
    let (lines, mut drawings) = (DRAWINGS.lines().collect::<Vec<_>>(), Vec::new());
    for band in lines.split(|line| line.is_empty()) {
        let rows: Vec<Vec<_>> = band.iter().map(|row| row.split_whitespace().collect()).collect();
        for (cell, name) in rows[0].iter().enumerate() {
            let image =
                Image::from_fn([rows[1][cell].len() as u32, rows.len() as u32 - 1], |at| {
                    ink_if(rows[at.y as usize + 1][cell].as_bytes()[at.x as usize] == b'#')
                })?;
            drawings.extend(name.chars().last().map(|character| (character, image)));
        }
    }
    Ok(drawings)
}

fn ink_if(inked: bool) -> Color {
    if inked { Color::WHITE } else { Color::TRANSPARENT }
}

/// Whether a combining mark goes above its letter.
pub(in crate::kit::text) fn is_above(mark: char) -> bool {
    canonical_combining_class(mark) == 230
}

/// A letter with an accent, all within its line. The letter is shortened to make room.
fn accented(base: &Image, accent: &Image, mark: char) -> Result<Glyph> {
    let (ink, size) = (base.visible_bounds(), accent.size().as_ivec2());
    let mut base = base.clone();
    if is_above(mark) {
        // A tilde, a breve, a ring or a double acute would be a blot if it touched the letter's top.
        // So would a circumflex on a small letter.
        let needs_more_room = matches!(mark, '\u{303}' | '\u{306}' | '\u{30a}' | '\u{30b}')
            || mark == '\u{302}' && ink.min.y >= X_HEIGHT;
        for top in ink.min.y..X_HEIGHT + i32::from(needs_more_room) {
            base = shortened(&base, top)?;
        }
    }
    let top = if is_above(mark) { 0 } else { BASELINE };
    let width = ink.max.x.max(size.x);
    // An ogonek hangs from the letter's right foot.
    let left = if mark == '\u{328}' { width - size.x } else { (width - size.x + 1) / 2 };
    let image = Image::from_fn([width as u32, base.size().y], |IVec2 { x, y }| {
        let in_base = base.get([x - (width - ink.max.x) / 2, y]);
        ink_if([in_base, accent.get([x - left, y - top])].contains(&Some(Color::WHITE)))
    })?;
    Ok(Glyph { image, offset: IVec2::ZERO, advance: width as i16 + 1 })
}

/// A letter that starts at the row `top`, without one row: one that it repeats, or else its second.
fn shortened(letter: &Image, top: i32) -> Result<Image> {
    let row = |y: i32| letter.crop(Rect::new(0, y, letter.size().x, 1));
    let lost = (top + 1..BASELINE - 1).find(|&y| row(y) == row(y + 1)).unwrap_or(top + 1);
    Image::from_fn(letter.size(), |IVec2 { x, y }| {
        letter.get([x, if y <= lost { y - 1 } else { y }]).unwrap_or_default()
    })
}
