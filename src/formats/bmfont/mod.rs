//! AngelCode's BMFont files, in text, XML and binary.
//!
//! The `bmfont_rs` crate refuses ordinary files in ways that none of its settings lift: empty values
//! such as `unicode=`, extra keys such as `letter=`, and the id -1 of the missing character. It also
//! reserves memory for whatever count a file claims. So the three forms are read here.

mod binary;
mod written;

use std::collections::BTreeMap;
use std::path::Path;

use glam::IVec2;

use super::at_most;
use super::linked::{self, Fetch, Linked};
use crate::{Color, Error, Glyph, Image, Rect, Result, Typeface, limits};

/// Texels in all of a font's glyphs: 65,536 glyphs of 32x32.
const TEXELS: u64 = 1 << 26;

/// What each form of the file is read into.
#[derive(Default)]
struct Description {
    line_height: Option<u16>,
    /// What the ids mean, if they are not Unicode.
    code_page: Option<&'static encoding_rs::Encoding>,
    /// Whether each channel of a page holds different glyphs.
    packed: bool,
    /// Whether the glyphs were given an outline.
    outlined: bool,
    /// Whether a lone channel holds an outline below its halfway value and the glyph above it.
    two_level: bool,
    pages: BTreeMap<u16, String>,
    characters: Vec<Character>,
    kerning: Vec<([u32; 2], i16)>,
}

struct Character {
    id: u32,
    area: Rect,
    offset: IVec2,
    advance: i16,
    page: u16,
    channels: u8,
}

/// Windows' character sets that have one byte a character: number, name and code page.
const CHARSETS: [(u8, &str, &encoding_rs::Encoding); 9] = [
    (0, "ANSI", &encoding_rs::WINDOWS_1252_INIT),
    (161, "GREEK", &encoding_rs::WINDOWS_1253_INIT),
    (162, "TURKISH", &encoding_rs::WINDOWS_1254_INIT),
    (163, "VIETNAMESE", &encoding_rs::WINDOWS_1258_INIT),
    (177, "HEBREW", &encoding_rs::WINDOWS_1255_INIT),
    (178, "ARABIC", &encoding_rs::WINDOWS_1256_INIT),
    (186, "BALTIC", &encoding_rs::WINDOWS_1257_INIT),
    (204, "RUSSIAN", &encoding_rs::WINDOWS_1251_INIT),
    (238, "EASTEUROPE", &encoding_rs::WINDOWS_1250_INIT),
];

pub(crate) fn read(bytes: &[u8], path: &Path, fetch: &mut Fetch) -> Result<Typeface> {
    let font = match bytes.strip_prefix(b"BMF") {
        Some(rest) => binary::parse(rest),
        None => written::parse(&crate::art::files::text(bytes)?),
    }?;
    let (Some(line_height), false) = (font.line_height, font.characters.is_empty()) else {
        let cause = "it gives no \"lineHeight\" or no characters";
        return Err(Error::damaged(format!("this is not a whole BMFont file: {cause}")));
    };
    let texels = |glyph: &Character| super::texels(glyph.area.size());
    at_most("the number of characters", font.characters.len() as u64, limits::FRAMES as u64 / 4)?;
    at_most(
        "the number of texels in all glyphs",
        font.characters.iter().map(texels).sum(),
        TEXELS,
    )?;

    let (mut linked, mut pages) = (Linked::new(fetch), BTreeMap::new());
    for (&id, name) in &font.pages {
        let image = linked.image(&linked::resolve(path, name))?;
        pages.insert(id, (is_mask(&image), image));
    }
    let mut typeface = Typeface { line_height, ..Typeface::default() };
    for character in &font.characters {
        let image = font.cut(character, &pages);
        let image =
            image.map_err(|cause| cause.within(format_args!("character {}", character.id)))?;
        let glyph = Glyph { image, offset: character.offset, advance: character.advance };
        typeface.glyphs.extend(font.character(character.id).map(|character| (character, glyph)));
    }
    let pair = |&([first, second], amount): &([u32; 2], i16)| {
        Some(((font.character(first)?, font.character(second)?), amount))
    };
    typeface.kerning = font.kerning.iter().filter_map(pair).collect();
    Ok(typeface)
}

/// Whether a page is grey and its alpha says nothing, so that brightness is opacity.
fn is_mask(page: &Image) -> bool {
    let alpha = page.pixels().first().map_or(0, |texel| texel.a);
    page.pixels().iter().all(|&texel| texel == Color::rgba(texel.r, texel.r, texel.r, alpha))
}

impl Description {
    fn character(&self, id: u32) -> Option<char> {
        match (id, self.code_page) {
            (u32::MAX, _) => Some(char::REPLACEMENT_CHARACTER),
            (..256, Some(page)) => page.decode_without_bom_handling(&[id as u8]).0.chars().next(),
            _ => char::from_u32(id),
        }
    }

    fn cut(&self, character: &Character, pages: &BTreeMap<u16, (bool, Image)>) -> Result<Image> {
        let Character { area, page, channels, .. } = *character;
        if area.is_empty() {
            return Ok(Image::default());
        }
        let (is_mask, page) =
            pages.get(&page).ok_or_else(|| Error::damaged(format!("there is no page {page}")))?;
        if area.intersection(page.bounds()) != area {
            let (size, corner) = (area.size(), area.min);
            return Err(Error::damaged(format!(
                "its {}x{} texels at {corner} reach outside the page, {page:?}",
                size.x, size.y
            )));
        }
        let mut image = page.crop(area);
        let channel: fn(Color) -> u8 = match (self.packed, channels) {
            (true, 1) => |texel| texel.b,
            (true, 2) => |texel| texel.g,
            (true, 4) => |texel| texel.r,
            (true, 8) => |texel| texel.a,
            _ if *is_mask => |texel| texel.r,
            _ => return Ok(image),
        };
        for texel in image.pixels_mut() {
            *texel = match (channel(*texel), self.outlined && self.two_level) {
                (value, false) => Color::WHITE.with_alpha(value),
                (value @ ..128, true) => Color::BLACK.with_alpha(2 * value + value / 127),
                (value, true) => Color::hex(0x010101 * (2 * u32::from(value) - 255)),
            };
        }
        Ok(image)
    }
}
