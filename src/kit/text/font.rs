//! A typeface's glyphs in an atlas.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec2;

use crate::formats::fault::Fault;
use crate::{
    Art, Atlas, Color, Frame, FrameOwner, Glyph, Image, Result, Typeface, checked, limits,
};

/// ASCII 32 to 126 and then the missing character, in bands of 16 cells of 6x9.
const BUILTIN: &str = include_str!("builtin.txt");

/// A bitmap font that is ready to draw. See [`Text`](crate::Text).
///
/// It is cheap to clone, and its glyphs leave the atlas when the last clone is dropped.
#[derive(Clone)]
pub struct Font(Arc<Contents>);

struct Contents {
    line_height: u16,
    gap: u16,
    /// Sorted, and in step with `letters`.
    characters: Vec<char>,
    letters: Vec<Letter>,
    missing: Letter,
    kerning: BTreeMap<(char, char), i16>,
    /// Why each character that its file spoils cannot be drawn.
    faults: BTreeMap<char, Fault>,
    _owner: FrameOwner,
}

/// A glyph in the atlas. The pivot of each frame is its top-left corner.
#[derive(Clone, Copy)]
pub(super) struct Letter {
    /// `None` for a blank.
    pub ink: Option<Ink>,
    pub advance: i16,
}

#[derive(Clone, Copy)]
pub(super) struct Ink {
    pub face: Frame,
    /// The white ring around the face, which starts one texel above it and to its left.
    pub halo: Frame,
    pub offset: IVec2,
}

impl Font {
    /// Adds Quarrel's own font: white, proportional ASCII with 7-pixel capitals and 10-pixel lines.
    pub fn builtin(atlas: &Atlas) -> Result<Self> {
        let rows: Vec<_> = BUILTIN.lines().map(str::as_bytes).collect();
        let mut glyphs = BTreeMap::new();
        for (index, character) in (' '..='~').chain([char::REPLACEMENT_CHARACTER]).enumerate() {
            let (left, top) = (index % 16 * 7, index / 16 * 10);
            let image = Image::from_fn([6, 9], |at| {
                let inked = rows[top + at.y as usize][left + at.x as usize] == b'#';
                if inked { Color::WHITE } else { Color::TRANSPARENT }
            })?;
            let width = if character == ' ' { 2 } else { image.visible_bounds().max.x as i16 };
            glyphs.insert(character, Glyph { image, offset: IVec2::ZERO, advance: width + 1 });
        }
        Self::new(atlas, &Typeface { line_height: 10, gap: 1, glyphs, kerning: BTreeMap::new() })
    }

    /// Adds a typeface's glyphs to an atlas. After an error, none of them has been added.
    pub fn new(atlas: &Atlas, typeface: &Typeface) -> Result<Self> {
        Self::with_faults(atlas, typeface, BTreeMap::new())
    }

    pub(super) fn with_faults(
        atlas: &Atlas,
        typeface: &Typeface,
        faults: BTreeMap<char, Fault>,
    ) -> Result<Self> {
        let boxed = hollow_box(typeface.line_height)?;
        let missing = typeface.glyphs.get(&char::REPLACEMENT_CHARACTER).unwrap_or(&boxed);
        let glyphs = || typeface.glyphs.values().chain([missing]);
        let is_inked = |glyph: &Glyph| glyph.image.pixels().iter().any(|texel| texel.a != 0);

        let mut art = Art::default();
        for glyph in glyphs().filter(|glyph| is_inked(glyph)) {
            checked::pair("a glyph's offset", glyph.offset, limits::PIVOT)?;
            art.frames.extend([glyph.image.clone().into(), halo(&glyph.image)?.into()]);
        }
        let owner = FrameOwner::new(atlas);
        let sheet = owner.add(&art.with_pivot([0.0, 0.0]))?;
        let mut frames = sheet.frames().chunks(2);
        let letter = |glyph: &Glyph| {
            let pair = is_inked(glyph).then(|| frames.next()).flatten();
            let ink = pair.map(|pair| Ink { face: pair[0], halo: pair[1], offset: glyph.offset });
            Letter { ink, advance: glyph.advance }
        };
        let mut letters: Vec<_> = glyphs().map(letter).collect();
        Ok(Self(Arc::new(Contents {
            line_height: typeface.line_height,
            gap: typeface.gap,
            characters: typeface.glyphs.keys().copied().collect(),
            missing: letters.remove(typeface.glyphs.len()),
            letters,
            kerning: typeface.kerning.clone(),
            faults,
            _owner: owner,
        })))
    }

    /// Texels from the top of one line to the top of the next.
    pub fn line_height(&self) -> u32 {
        self.0.line_height.into()
    }

    /// Fails if the string has a character whose glyph could not be read from the font's file.
    pub(super) fn check(&self, string: &str) -> Result {
        let faults = &self.0.faults;
        let mut letters = string.chars().take_while(|_| !faults.is_empty());
        letters.find_map(|letter| faults.get(&letter)).map_or(Ok(()), |fault| Err(fault.error()))
    }

    pub(super) fn gap(&self) -> i64 {
        self.0.gap.into()
    }

    pub(super) fn kerning(&self, first: char, second: char) -> i64 {
        self.0.kerning.get(&(first, second)).map_or(0, |&texels| texels.into())
    }

    /// What to draw for any character, whether or not the font has it.
    pub(super) fn letter(&self, character: char) -> Letter {
        let blank = |advance| Letter { ink: None, advance };
        match (self.0.characters.binary_search(&character), character) {
            (Ok(index), _) => self.0.letters[index],
            (_, ' ') => blank((self.0.line_height / 3).max(1) as i16),
            _ if character.is_whitespace() => self.letter(' '),
            _ => self.0.missing,
        }
    }
}

impl std::fmt::Debug for Font {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Font({} glyphs)", self.0.letters.len())
    }
}

/// As opaque as the most opaque of a texel's neighbours, and clear where the glyph hides it.
fn halo(glyph: &Image) -> Result<Image> {
    let alpha = |at: IVec2| glyph.get(at - 1).map_or(0, |texel| texel.a);
    Image::from_fn(glyph.size() + 2, |at| {
        let around = crate::Rect::new(at.x - 1, at.y - 1, 3, 3).pixels().map(alpha);
        Color::WHITE.with_alpha(if alpha(at) == 255 { 0 } else { around.max().unwrap_or(0) })
    })
}

/// Stands in for a missing character, at about the size of a capital.
fn hollow_box(line_height: u16) -> Result<Glyph> {
    let line = i32::from(line_height.clamp(6, 256));
    let size = IVec2::new(line / 2, line * 2 / 3);
    let image = Image::from_fn(size.as_uvec2(), |at| {
        let on_edge = at.min_element() == 0 || at.cmpeq(size - 1).any();
        if on_edge { Color::WHITE } else { Color::TRANSPARENT }
    })?;
    Ok(Glyph { image, offset: IVec2::new(0, line / 8), advance: size.x as i16 + 1 })
}
