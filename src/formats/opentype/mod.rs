//! TrueType and OpenType fonts at one size. `skrifa` reads and hints the glyphs in fixed point, and
//! `harfrust` shapes in integers, so every platform gets the same texels in the same places.
//!
//! The outlines are filled here, because the crates that fill them do so in floats and in greys.

mod fill;
mod outline;

use std::sync::Arc;

use glam::{IVec2, UVec2};
use harfrust::ShaperFont;
use skrifa::bitmap::{BitmapData, BitmapFormat, BitmapStrike, BitmapStrikes};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, Engine, HintingInstance, HintingOptions, Target};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::kind::{FileKind, OUTLINE_FONT};
use super::typeface::Glyph;
use crate::{Color, Error, Image, Rect, Result, limits};
use outline::Outline;

/// A font file's contents, which several sizes may share.
pub(crate) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

pub(crate) struct OpenTypeFont {
    bytes: Bytes,
    pub shaper: harfrust::Font,
    /// Texels to the em.
    pub size: u32,
    units_per_em: i64,
    /// `None` for a pixel font at a size that suits it, which hints could only spoil.
    hinting: Option<HintingInstance>,
    /// Texels above the baseline, below it, and between lines.
    pub ascent: i32,
    pub descent: i32,
    pub line_gap: i32,
}

/// One glyph, read but not yet filled.
pub(crate) struct Drawing {
    /// Its texels, from the pen on the baseline. A blank has none.
    pub bounds: Rect,
    /// Texels that the pen moves on by.
    pub advance: i32,
    ink: Ink,
}

enum Ink {
    Bitmap(Image),
    Outline(Outline),
}

impl Drawing {
    /// White texels, and clear ones.
    pub fn image(self) -> Result<Image> {
        match self.ink {
            Ink::Bitmap(image) => Ok(image),
            Ink::Outline(outline) => fill::fill(&outline),
        }
    }
}

impl OpenTypeFont {
    /// Of a collection, it reads the first font.
    pub fn read(bytes: Bytes, size: u32) -> Result<Self> {
        if !(1..=limits::FONT_SIZE).contains(&size) {
            let allowed = format_args!("from 1 to {}", limits::FONT_SIZE);
            return Err(Error::out_of_range("the font's size", size, allowed));
        }
        let file = parse((*bytes).as_ref())?;
        check_has_glyphs(&file, size)?;
        let metrics = file.metrics(Size::unscaled(), LocationRef::default());
        let units_per_em = i64::from(metrics.units_per_em);
        if units_per_em == 0 {
            return Err(Error::damaged("the font's em has no size"));
        }
        // Anything over an eighth of a texel takes a whole row. Less is a pixel font's rounding.
        let rows = |units: f32| {
            let eighths = units as i64 * i64::from(size) * 8 / units_per_em;
            ((eighths + 7) / 8).clamp(0, limits::GLYPH_SIDE.into()) as i32
        };
        let (ascent, descent) = match [metrics.ascent, metrics.descent.abs()].map(rows) {
            [0, 0] => (size as i32, 0),
            [ascent, descent] => (ascent, descent),
        };
        let (hinting, line_gap) = (hinting(&file, size), rows(metrics.leading));
        let shaper = harfrust::Font::new(bytes.clone(), 0)
            .ok_or_else(|| Error::damaged("the font's list of tables is damaged"))?;
        Ok(Self { bytes, shaper, size, units_per_em, hinting, ascent, descent, line_gap })
    }

    /// The glyph for a character, before any shaping.
    pub fn glyph_of(&self, character: char) -> Option<u32> {
        let glyph = ShaperFont::new(&self.shaper).nominal_glyph(character.into());
        glyph.map(GlyphId::to_u32).filter(|&id| id != 0)
    }

    /// A length in the font's units as texels. A fraction counts as one from `quarters` fourths up.
    pub fn texels(&self, units: i64, quarters: i64) -> i32 {
        let length = units.abs().saturating_mul(4 * i64::from(self.size)) / self.units_per_em;
        (units.signum() * ((length / 4 + i64::from(length % 4 >= quarters)).min(1 << 20))) as i32
    }

    /// Reads a glyph: the bitmap that the file has for this size, or else the outline.
    pub fn drawing(&self, id: u32) -> Result<Drawing> {
        let (file, id) =
            (FontRef::from_index((*self.bytes).as_ref(), 0).map_err(unreadable)?, id.into());
        let advance = self.texels(ShaperFont::new(&self.shaper).glyph_h_advance(id).into(), 2);
        let drawing = match embedded_bitmap(&file, self.size, id, advance) {
            Some(bitmap) => bitmap?,
            None => self.outline(&file, id, advance)?,
        };
        // A missing character must show, and so must one that the font has only in colour.
        if drawing.bounds.is_empty()
            && (id == GlyphId::NOTDEF || file.color_glyphs().get(id).is_some())
        {
            let Glyph { image, advance, .. } = Glyph::hollow_box(self.size as u16)?;
            let bounds = image.bounds().shifted(-IVec2::Y * image.size().y as i32);
            return Ok(Drawing { bounds, advance: advance.into(), ink: Ink::Bitmap(image) });
        }
        Ok(drawing)
    }

    fn outline(&self, file: &FontRef<'_>, id: GlyphId, mut advance: i32) -> Result<Drawing> {
        let (glyphs, mut outline) = (file.outline_glyphs(), Outline::default());
        if let Some(glyph) = glyphs.get(id) {
            let settings = match &self.hinting {
                Some(hinting) => DrawSettings::hinted(hinting, false),
                None => unhinted(self.size),
            };
            let adjusted = glyph.draw(settings, &mut outline).map_err(Error::damaged)?;
            match adjusted.advance_width.filter(|_| self.hinting.is_some()) {
                Some(hinted) => advance = i32::from(hinted.round() as i16),
                None => outline.snap_to_grid(),
            }
        } else if strike(file, self.size).is_none() {
            return Err(Error::damaged("its outline is missing or cut off"));
        }
        Ok(Drawing { bounds: outline.checked_bounds()?, advance, ink: Ink::Outline(outline) })
    }
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::damaged(format!("the font's list of tables is cut off or damaged: {error}"))
}

/// Fails unless the file is a font that is all there and has the tables that every font needs.
fn parse(bytes: &[u8]) -> Result<FontRef<'_>> {
    let wanted = OUTLINE_FONT.name();
    if bytes.starts_with(b"wOF") {
        return Err(Error::unsupported("this is a WOFF font: convert it to TTF or OTF"));
    }
    if ![b"\0\x01\0\0", b"OTTO", b"true", b"ttcf"].iter().any(|start| bytes.starts_with(*start)) {
        let unknown = || Error::damaged(format!("this is not {wanted}"));
        return Err(FileKind::of(bytes).map_or_else(unknown, |kind| kind.is_not(wanted)));
    }
    let file = FontRef::from_index(bytes, 0).map_err(unreadable)?;
    let tables = file.table_directory().table_records();
    if tables.len() != usize::from(file.table_directory().num_tables()) {
        return Err(Error::damaged("the font is cut off in its list of tables"));
    }
    for table in tables {
        if u64::from(table.offset()) + u64::from(table.length()) > bytes.len() as u64 {
            return Err(Error::damaged(format!(
                "the font is cut off in its {:?} table",
                table.tag().to_string()
            )));
        }
    }
    let needed = [
        ("head", file.head().err()),
        ("maxp", file.maxp().err()),
        ("cmap", file.cmap().err()),
        ("hmtx", file.hmtx().err()),
    ];
    match needed.into_iter().find_map(|(name, error)| Some((name, error?))) {
        Some((name, error)) => {
            Err(Error::damaged(format!("the font's {name:?} table cannot be read: {error}")))
        }
        None => Ok(file),
    }
}

fn check_has_glyphs(file: &FontRef<'_>, size: u32) -> Result {
    // Fonts of bitmaps often have a table of outlines too, with nothing in it.
    let is_hollow = file.glyf().is_ok_and(|outlines| outlines.offset_data().is_empty());
    let has_outlines = file.outline_glyphs().format().is_some() && !is_hollow;
    if has_outlines || strike(file, size).is_some() {
        return Ok(());
    }
    let strikes = file.bitmap_strikes();
    Err(match strikes.format() {
        None => Error::damaged("the font has no outlines or bitmaps that can be read"),
        Some(BitmapFormat::Ebdt) => {
            let sizes: Vec<_> =
                strikes.iter().map(|strike| strike.ppem() as u32).take(16).collect();
            Error::out_of_range(
                "the font's size",
                size,
                format_args!("one of its bitmaps' {sizes:?}"),
            )
        }
        Some(_) => Error::unsupported("the font has only colour pictures: draw those as sprites"),
    })
}

fn unhinted(size: u32) -> DrawSettings<'static> {
    DrawSettings::unhinted(Size::new(size as f32), LocationRef::default())
}

/// What fits the font's stems to whole texels, unless they lie on them as they are.
fn hinting(file: &FontRef<'_>, size: u32) -> Option<HintingInstance> {
    /// Glyphs that are looked at, from all through the font.
    const SAMPLES: usize = 64;
    let (glyphs, count) = (file.outline_glyphs(), file.maxp().ok()?.num_glyphs());
    let mut majority = 0;
    for id in (1..count).step_by(usize::from(count) / SAMPLES + 1) {
        let mut outline = Outline::default();
        let drawn = glyphs.get(id.into()).map(|glyph| glyph.draw(unhinted(size), &mut outline));
        if matches!(drawn, Some(Ok(_))) && !outline.edges.is_empty() {
            majority += if outline.is_on_grid() { 1 } else { -1 };
        }
    }
    // PostScript's hints leave upright stems alone, which only grey texels can make up for.
    let engine = if file.glyf().is_ok() { Engine::AutoFallback } else { Engine::Auto(None) };
    let options = HintingOptions { engine, target: Target::Mono };
    let new =
        || HintingInstance::new(&glyphs, Size::new(size as f32), LocationRef::default(), options);
    // A font whose hints are broken can still be drawn without them.
    (majority < 0).then(new)?.ok()
}

/// The file's bitmaps for exactly this size.
fn strike<'a>(file: &FontRef<'a>, size: u32) -> Option<BitmapStrike<'a>> {
    let strikes = BitmapStrikes::with_format(file, BitmapFormat::Ebdt)?;
    strikes.iter().find(|strike| strike.ppem() == size as f32)
}

fn embedded_bitmap(
    file: &FontRef<'_>,
    size: u32,
    id: GlyphId,
    advance: i32,
) -> Option<Result<Drawing>> {
    let glyph = strike(file, size)?.get(id)?;
    let BitmapData::Mask(mask) = glyph.data else { return None };
    let size = UVec2::new(glyph.width, glyph.height);
    let alphas = if size.min_element() == 0 { Ok(Vec::new()) } else { mask.decode(size.x, size.y) };
    let image = alphas.map_err(|_| Error::damaged("its bitmap is cut off")).and_then(|alphas| {
        Image::new(size, alphas.into_iter().map(|alpha| Color::WHITE.with_alpha(alpha)).collect())
    });
    let corner = IVec2::new(glyph.inner_bearing_x as i32, -glyph.inner_bearing_y as i32);
    Some(image.map(|image| Drawing {
        bounds: image.bounds().shifted(corner),
        advance: glyph.advance.map_or(advance, |own| own as i32),
        ink: Ink::Bitmap(image),
    }))
}
