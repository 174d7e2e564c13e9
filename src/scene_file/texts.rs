//! The scene file's fonts and texts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::DVec2;

use super::keys::Keys;
use crate::art::sheet::look_up;
use crate::{Align, Atlas, Color, Font, Result, Scene, Text};

const ALIGNS: [(&str, Align); 3] =
    [("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];

pub(super) struct Fonts {
    atlas: Atlas,
    named: HashMap<String, Font>,
    /// Added when a text first needs it.
    builtin: Option<Font>,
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
            let pages =
                keys.has("atlas").then(|| keys.require_path("atlas", folder)).transpose()?;
            keys.finish()?;
            let (font, read) = open(atlas, &path, pages)?;
            sources.extend(read);
            Ok(font)
        })?;
        Ok(Self { atlas: atlas.clone(), named: named.into_iter().collect(), builtin: None })
    }

    pub fn text(&mut self, layer: i32, keys: &mut Keys<'_>) -> Result<TextDraw> {
        let font = match (keys.take::<String>("font", "a font's name")?, &self.builtin) {
            (Some(name), _) => look_up("font", &self.named, &name)?,
            (None, Some(builtin)) => builtin,
            (None, None) => self.builtin.insert(Font::builtin(&self.atlas)?),
        };
        Ok(TextDraw {
            font: font.clone(),
            string: keys.require("text", "a string in quotes")?,
            at: keys.point("at")?.unwrap_or_default(),
            offset: keys.point("offset")?.unwrap_or_default(),
            align: keys.word("align", &ALIGNS)?.unwrap_or_default(),
            wrap: keys.take("wrap", "a whole number of pixels")?.unwrap_or(u32::MAX),
            scale: keys.take("scale", "a whole number")?.unwrap_or(1),
            tint: keys.color("tint")?.unwrap_or(Color::WHITE),
            outline: keys.color("outline")?.unwrap_or_default(),
            shadow: keys.color("shadow")?.unwrap_or_default(),
            layer,
            sort_offset: keys.number("sort_offset")?.unwrap_or_default(),
        })
    }
}

impl TextDraw {
    pub fn record(&self, scene: &mut Scene) -> Result {
        let text = Text::new(&self.font, &self.string).at(self.at).offset(self.offset);
        let text = text.align(self.align).wrap(self.wrap).scale(self.scale);
        let text = text.tint(self.tint).outline(self.outline).shadow(self.shadow);
        scene.draw_text(text.layer(self.layer).sort_offset(self.sort_offset))
    }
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
