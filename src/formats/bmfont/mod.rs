//! AngelCode's BMFont files, in text, XML and binary.
//!
//! The `bmfont_rs` crate refuses ordinary files in ways that none of its settings lift: empty values
//! such as `unicode=`, extra keys such as `letter=`, and the id -1 of the missing character. It also
//! reserves memory for whatever count a file claims. So the three forms are read here.

mod binary;
mod page;
mod written;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::{IVec2, UVec2};

use self::page::Page;
use super::fault::Fault;
use super::kind::FileKind;
use super::linked::{Linked, NamedImage};
use super::{at_most, untrimmed};
use crate::art::files;
use crate::{Art, ArtFrame, Error, ErrorKind, Glyph, Image, Rect, Result, Typeface, limits};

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
    /// What the red, green, blue and alpha channels hold, by the codes in [`page`].
    contents: [u8; 4],
    page_size: Option<UVec2>,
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
const CHARSETS: [(u8, &str, &encoding_rs::Encoding); 11] = [
    (0, "ANSI", &encoding_rs::WINDOWS_1252_INIT),
    (77, "MAC", &encoding_rs::MACINTOSH_INIT),
    (161, "GREEK", &encoding_rs::WINDOWS_1253_INIT),
    (162, "TURKISH", &encoding_rs::WINDOWS_1254_INIT),
    (163, "VIETNAMESE", &encoding_rs::WINDOWS_1258_INIT),
    (177, "HEBREW", &encoding_rs::WINDOWS_1255_INIT),
    (178, "ARABIC", &encoding_rs::WINDOWS_1256_INIT),
    (186, "BALTIC", &encoding_rs::WINDOWS_1257_INIT),
    (204, "RUSSIAN", &encoding_rs::WINDOWS_1251_INIT),
    (222, "THAI", &encoding_rs::WINDOWS_874_INIT),
    (238, "EASTEUROPE", &encoding_rs::WINDOWS_1250_INIT),
];

/// A font, and why each character that cannot be drawn cannot.
pub(crate) type Read = (Typeface, BTreeMap<char, Fault>);

/// Reads a font whose pages are image files, or else regions of a libGDX atlas beside it.
pub(crate) fn read(bytes: &[u8], path: &Path, linked: &mut Linked<'_>) -> Result<Read> {
    if FileKind::of_binary(bytes) == Some(super::kind::OUTLINE_FONT) {
        let wanted =
            "a BMFont file: open it with `Font::open_ttf`, or in a scene file, give it a \"size\"";
        return Err(super::kind::OUTLINE_FONT.is_not(wanted));
    }
    let font = Description::parse(bytes).map_err(|error| FileKind::BmFont.explain(bytes, error))?;
    let mut regions = None;
    font.typeface(|id| {
        let name = font.pages.get(&id).map(String::as_str);
        let named = NamedImage { name, size: font.page_size, is_only: font.pages.len() <= 1 };
        match linked.image(path, named) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let regions = match &regions {
                    Some(known) => known,
                    None => regions.insert(font.regions_beside(path, linked)?),
                };
                font.page_among(regions, path, id).map_or(Err(error), untrimmed)
            }
            outcome => outcome,
        }
    })
}

/// Reads a font whose pages are frames of `art`.
pub(crate) fn read_packed(bytes: &[u8], path: &Path, art: &Art) -> Result<Read> {
    let font = Description::parse(bytes).map_err(|error| FileKind::BmFont.explain(bytes, error))?;
    font.typeface(|id| {
        let names = art.frames.iter().filter_map(|frame| frame.name.as_deref());
        let unknown = || Error::unknown_name("frame", &font.region_names(path, id)[0], names);
        untrimmed(font.page_among(&art.frames, path, id).ok_or_else(unknown)?)
    })
}

/// BMFont writes the names of the face and the pages in Windows' code page.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    files::text(bytes).unwrap_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0)
}

/// A path's last part, without its extension.
fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl Description {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let font = match bytes.strip_prefix(b"BMF") {
            Some(rest) => binary::parse(rest),
            None => written::parse(&text(bytes)),
        }?;
        if font.line_height.is_none() || font.characters.is_empty() {
            let cause = "it gives no \"lineHeight\" or no characters";
            return Err(Error::damaged(format!("this is not a whole BMFont file: {cause}")));
        }
        let count = font.characters.len() as u64;
        at_most("the number of characters", count, limits::FRAMES as u64 / 4)?;
        let total = font.characters.iter().map(|glyph| super::texels(glyph.area.size())).sum();
        at_most("the number of texels in all glyphs", total, TEXELS).map(|()| font)
    }

    /// `image_of` is asked once for each page that holds a glyph.
    fn typeface(&self, mut image_of: impl FnMut(u16) -> Result<Image>) -> Result<Read> {
        let mut pages = BTreeMap::new();
        let inked = || self.characters.iter().filter(|character| !character.area.is_empty());
        for id in inked().map(|character| character.page).collect::<BTreeSet<_>>() {
            let is_listed = self.pages.contains_key(&id) || (self.pages.is_empty() && id == 0);
            let page = match is_listed.then(|| image_of(id)) {
                None => Err(Error::damaged(format!("there is no page {id}"))),
                Some(Err(error)) if error.kind() == ErrorKind::NotFound => Err(error),
                // A page that is there but cannot be read may be half written.
                Some(image) => Ok(Page::new(image?, self)),
            };
            pages.insert(id, page.map_err(Fault::from));
        }

        let line_height = self.line_height.unwrap_or_default();
        let (mut typeface, mut faults) =
            (Typeface { line_height, ..Default::default() }, BTreeMap::new());
        for character in &self.characters {
            let Some(letter) = self.character(character.id) else { continue };
            let image = match pages.get(&character.page).filter(|_| !character.area.is_empty()) {
                Some(page) => {
                    page.as_ref().map_err(Fault::error).and_then(|it| it.cut(character, self))
                }
                None => Ok(Image::default()),
            };
            faults.remove(&letter);
            let image = image.unwrap_or_else(|error| {
                let error = error.within(format_args!("character {}", character.id));
                faults.insert(letter, Fault::from(error));
                Image::default()
            });
            let glyph = Glyph { image, offset: character.offset, advance: character.advance };
            typeface.glyphs.insert(letter, glyph);
        }
        let has_image = |glyph: &&Glyph| !glyph.image.pixels().is_empty();
        if let (None, Some(fault)) =
            (typeface.glyphs.values().find(has_image), faults.values().next())
        {
            return Err(fault.error());
        }
        // BMFont gives the stand-in for missing characters the id -1, and libGDX's tools give it 0.
        if faults.remove(&char::REPLACEMENT_CHARACTER).is_some() {
            typeface.glyphs.remove(&char::REPLACEMENT_CHARACTER);
        }
        if let Some(zero) = typeface.glyphs.get(&'\0').filter(has_image).cloned() {
            typeface.glyphs.entry(char::REPLACEMENT_CHARACTER).or_insert(zero);
        }
        let pair = |&([first, second], amount): &([u32; 2], i16)| {
            Some(((self.character(first)?, self.character(second)?), amount))
        };
        typeface.kerning = self.kerning.iter().filter_map(pair).collect();
        Ok((typeface, faults))
    }

    fn character(&self, id: u32) -> Option<char> {
        match (id, self.code_page) {
            (u32::MAX, _) => Some(char::REPLACEMENT_CHARACTER),
            (..256, Some(page)) => page.decode_without_bom_handling(&[id as u8]).0.chars().next(),
            _ => char::from_u32(id),
        }
    }

    /// What a packer may have called a page: by its image's name, or as libGDX's skins expect.
    fn region_names(&self, path: &Path, id: u16) -> Vec<String> {
        let own = path.file_stem().unwrap_or_default().to_string_lossy();
        let image = self.pages.get(&id).map(|name| stem(name).to_owned());
        let only = (self.pages.len() <= 1).then(|| own.to_string());
        image.into_iter().chain([format!("{own}_{id}")]).chain(only).collect()
    }

    fn page_among<'a>(&self, frames: &'a [ArtFrame], path: &Path, id: u16) -> Option<&'a ArtFrame> {
        self.region_names(path, id).iter().find_map(|wanted| {
            let is_wanted = |name: &str| name == wanted || stem(name) == wanted;
            frames.iter().find(|frame| frame.name.as_deref().is_some_and(is_wanted))
        })
    }

    /// The regions that may be its pages, from every libGDX atlas in its folder.
    #[cfg(feature = "gdx-atlas")]
    fn regions_beside(&self, path: &Path, linked: &mut Linked<'_>) -> Result<Vec<ArtFrame>> {
        let ids = self.pages.keys().copied().chain([0]);
        let names: BTreeSet<_> = ids.flat_map(|id| self.region_names(path, id)).collect();
        // The packer takes a name's closing number for an index.
        let unnumbered = names.iter().filter_map(|name| Some(name.rsplit_once('_')?.0));
        let names: BTreeSet<_> = unnumbered.chain(names.iter().map(String::as_str)).collect();
        let mut frames = Vec::new();
        for file in linked.beside(path).unwrap_or_default() {
            if file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("atlas")) {
                let Some(bytes) = linked.fetch(&file)? else { continue };
                let wanted = |name: &str| names.contains(name) || names.contains(stem(name));
                let art = super::gdx_atlas::read_only(&bytes, &file, linked, wanted);
                frames.extend(art.map_err(|error| error.in_file(&file))?.frames);
            }
        }
        let mut first_of = BTreeMap::new();
        match frames.iter().find(|it| first_of.entry(&it.name).or_insert(*it).image != it.image) {
            Some(twin) => Err(Error::invalid(format!(
                "the atlases in its folder have different regions named {:?}: say which atlas is meant",
                twin.name.as_deref().unwrap_or_default()
            ))),
            None => Ok(frames),
        }
    }

    #[cfg(not(feature = "gdx-atlas"))]
    fn regions_beside(&self, _: &Path, _: &mut Linked<'_>) -> Result<Vec<ArtFrame>> {
        Ok(Vec::new())
    }
}
