//! The scene file's fonts and texts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::DVec2;

use super::draws::BLENDS;
use super::keys::Keys;
use crate::art::sheet::look_up;
use crate::{Align, Atlas, Blend, Color, Font, Result, Scene, Text};

const ALIGNS: [(&str, Align); 3] =
    [("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];

pub(super) struct Fonts {
    atlas: Atlas,
    named: HashMap<String, Font>,
    /// What texts have asked for, by the font's name and its fallbacks'. The built-in font has none.
    chains: HashMap<(Option<String>, Vec<String>), Font>,
}

pub(super) struct TextDraw {
    font: Font,
    string: String,
    at: DVec2,
    offset: DVec2,
    align: Align,
    wrap: u32,
    scale: u32,
    tint: Color,
    outline: Color,
    shadow: Color,
    blend: Blend,
    layer: i32,
    sort_offset: f64,
}

impl Fonts {
    pub fn read(
        atlas: &Atlas,
        folder: &Path,
        sources: &mut Vec<PathBuf>,
        keys: &mut Keys<'_>,
    ) -> Result<Self> {
        let named = keys.each("fonts", |_, keys| {
            let path = keys.require_path("path", folder)?;
            let size = keys.take("size", "a whole number of pixels")?;
            let has_pages = size.is_none() && keys.has("atlas");
            let pages = has_pages.then(|| keys.require_path("atlas", folder)).transpose()?;
            keys.finish()?;
            let (font, read) = match size {
                Some(size) => (open_ttf(atlas, &path, size)?, vec![path]),
                None => open(atlas, &path, pages)?,
            };
            sources.extend(read);
            Ok(font)
        })?;
        Ok(Self {
            atlas: atlas.clone(),
            named: named.into_iter().collect(),
            chains: HashMap::new(),
        })
    }

    pub fn text(&mut self, layer: i32, keys: &mut Keys<'_>) -> Result<TextDraw> {
        let name = keys.take("font", "a font's name")?;
        let fallbacks = keys.take("fallbacks", "a list of fonts' names")?.unwrap_or_default();
        Ok(TextDraw {
            font: self.chain(name, fallbacks)?,
            string: keys.require("text", "a string in quotes")?,
            at: keys.point("at")?.unwrap_or_default(),
            offset: keys.point("offset")?.unwrap_or_default(),
            align: keys.word("align", &ALIGNS)?.unwrap_or_default(),
            wrap: keys.take("wrap", "a whole number of pixels")?.unwrap_or(u32::MAX),
            scale: keys.take("scale", "a whole number")?.unwrap_or(1),
            tint: keys.color("tint")?.unwrap_or(Color::WHITE),
            outline: keys.color("outline")?.unwrap_or_default(),
            shadow: keys.color("shadow")?.unwrap_or_default(),
            blend: keys.word("blend", &BLENDS)?.unwrap_or_default(),
            layer,
            sort_offset: keys.number("sort_offset")?.unwrap_or_default(),
        })
    }

    fn chain(&mut self, name: Option<String>, fallbacks: Vec<String>) -> Result<Font> {
        let key = (name, fallbacks);
        if let Some(font) = self.chains.get(&key) {
            return Ok(font.clone());
        }
        let mut font = match &key {
            (Some(name), _) => look_up("font", &self.named, name)?.clone(),
            (None, fallbacks) if fallbacks.is_empty() => Font::builtin(&self.atlas)?,
            (None, _) => self.chain(None, Vec::new())?,
        };
        for name in &key.1 {
            font = font.with_fallback(look_up("font", &self.named, name)?)?;
        }
        self.chains.insert(key, font.clone());
        Ok(font)
    }
}

impl TextDraw {
    pub fn record(&self, scene: &mut Scene) -> Result {
        let text = Text::new(&self.font, &self.string).at(self.at).offset(self.offset);
        let text = text.align(self.align).wrap(self.wrap).scale(self.scale);
        let text = text.tint(self.tint).outline(self.outline).shadow(self.shadow).blend(self.blend);
        scene.draw_text(text.layer(self.layer).sort_offset(self.sort_offset))
    }
}

#[cfg(feature = "ttf")]
fn open_ttf(atlas: &Atlas, path: &Path, size: u32) -> Result<Font> {
    Font::open_ttf(atlas, path, size)
}

#[cfg(not(feature = "ttf"))]
fn open_ttf(_: &Atlas, path: &Path, _: u32) -> Result<Font> {
    Err(crate::Error::invalid("a font with a size needs Quarrel's `ttf` feature").in_file(path))
}

#[cfg(feature = "bmfont")]
fn open(atlas: &Atlas, path: &Path, pages: Option<PathBuf>) -> Result<(Font, Vec<PathBuf>)> {
    let Some(pages) = pages else { return Font::open_with_sources(atlas, path) };
    let (pages, mut read) = crate::Art::open_with_sources(pages)?;
    let bytes = crate::art::files::read_with(path, |bytes| Ok(bytes.to_vec()))?;
    read.push(path.to_owned());
    Ok((Font::packed(atlas, path, &bytes, &pages)?, read))
}

#[cfg(not(feature = "bmfont"))]
fn open(_: &Atlas, path: &Path, _: Option<PathBuf>) -> Result<(Font, Vec<PathBuf>)> {
    Err(crate::Error::invalid("a font file needs Quarrel's `bmfont` feature").in_file(path))
}
