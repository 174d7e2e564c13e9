//! A typeface's glyphs in an atlas.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::IVec2;

use super::Metrics;
use super::frames::halo;
use crate::formats::fault::Fault;
use crate::{Art, Atlas, Frame, FrameOwner, Glyph, Rect, Result, Typeface, checked, limits};

pub(in crate::kit::text) struct BitmapFace {
    pub metrics: Metrics,
    /// Whether its combining marks are to be centred on their letters and piled up. Otherwise their
    /// own offsets place them.
    pub stacks_marks: bool,
    glyphs: HashMap<char, BitmapGlyph>,
    missing: BitmapGlyph,
    kerning: HashMap<(char, char), i16>,
    /// Why each character that its file spoils cannot be drawn.
    faults: BTreeMap<char, Fault>,
    _owner: FrameOwner,
}

#[derive(Clone, Copy, Default)]
pub(in crate::kit::text) struct BitmapGlyph {
    /// Its face and its halo, or `None` for a blank. The pivot of each is its top-left corner.
    pub frames: Option<[Frame; 2]>,
    /// The face's top-left corner and its visible texels, from the pen on the baseline.
    pub offset: IVec2,
    pub ink: Rect,
    pub advance: i32,
}

impl BitmapFace {
    pub fn new(atlas: &Atlas, typeface: &Typeface, faults: BTreeMap<char, Fault>) -> Result<Self> {
        let boxed = Glyph::hollow_box(typeface.line_height)?;
        let missing = typeface.glyphs.get(&char::REPLACEMENT_CHARACTER).unwrap_or(&boxed);
        let is_inked = |glyph: &Glyph| glyph.image.pixels().iter().any(|texel| texel.a != 0);

        let mut art = Art::default();
        for glyph in typeface.glyphs.values().chain([missing]).filter(|glyph| is_inked(glyph)) {
            checked::pair("a glyph's offset", glyph.offset, limits::PIVOT)?;
            art.frames.extend([glyph.image.clone().into(), halo(&glyph.image)?.into()]);
        }
        let owner = FrameOwner::new(atlas);
        let sheet = owner.add(&art.with_pivot([0.0, 0.0]))?;

        let (metrics, mut pairs) = (metrics(typeface), sheet.frames().chunks(2));
        let mut added = |glyph: &Glyph| {
            let frames = is_inked(glyph).then(|| pairs.next()).flatten().map(|it| [it[0], it[1]]);
            let offset = glyph.offset.saturating_sub(IVec2::Y * metrics.above);
            let ink = glyph.image.visible_bounds().shifted(offset);
            BitmapGlyph { frames, offset, ink, advance: glyph.advance.into() }
        };
        Ok(Self {
            metrics,
            stacks_marks: false,
            glyphs: typeface.glyphs.iter().map(|(&key, glyph)| (key, added(glyph))).collect(),
            missing: added(missing),
            kerning: typeface.kerning.iter().map(|(&pair, &texels)| (pair, texels)).collect(),
            faults,
            _owner: owner,
        })
    }

    pub fn stacking_marks(self) -> Self {
        Self { stacks_marks: true, ..self }
    }

    /// A spoilt glyph counts, so that its fault is reported.
    pub fn has(&self, character: char) -> bool {
        self.glyphs.contains_key(&character) || self.faults.contains_key(&character)
    }

    #[inline]
    pub fn fault(&self, character: char) -> Option<&Fault> {
        self.faults.get(&character)
    }

    #[inline]
    pub fn kerning(&self, first: char, second: char) -> i32 {
        self.kerning.get(&(first, second)).map_or(0, |&texels| texels.into())
    }

    /// What to draw for any character, whether or not the face has it.
    #[inline]
    pub fn glyph(&self, character: char) -> BitmapGlyph {
        match self.glyphs.get(&character) {
            Some(glyph) => *glyph,
            None if !character.is_whitespace() => self.missing,
            None if character != ' ' => self.glyph(' '),
            None => BitmapGlyph { advance: self.metrics.space, ..BitmapGlyph::default() },
        }
    }
}

/// A typeface does not say where its baseline is, so that is taken from the foot of a capital.
fn metrics(typeface: &Typeface) -> Metrics {
    let (line, gap) = (i32::from(typeface.line_height), i32::from(typeface.gap));
    let ink = |character| {
        let glyph = typeface.glyphs.get(&character)?;
        Some(glyph.image.visible_bounds().shifted(glyph.offset)).filter(|ink| !ink.is_empty())
    };
    let capital = ['H', '\u{41d}', '0'].into_iter().find_map(ink);
    let above = capital.map_or(line * 7 / 8, |ink| ink.max.y.clamp(0, line));
    Metrics {
        above,
        below: line - gap - above,
        reach: [0, 0],
        line_gap: gap,
        letter_gap: gap,
        capital: capital.map_or(above, |ink| ink.size().y as i32),
        space: typeface.glyphs.get(&' ').map_or((line / 3).max(1), |glyph| glyph.advance.into()),
    }
}
