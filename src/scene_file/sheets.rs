//! The scene file's sheets and palettes.

use std::path::{Path, PathBuf};

use base64::prelude::*;

use super::keys::Keys;
use crate::{Art, Atlas, Color, Error, Frame, Grid, Image, Palette, Result, Sheet, limits};

pub(super) fn sheet(
    atlas: &Atlas,
    folder: &Path,
    sources: &mut Vec<PathBuf>,
    keys: &mut Keys<'_>,
) -> Result<Sheet> {
    let source = Source::read(keys, folder);
    let mut map = |key: &str| match keys.has_object(key) {
        true => keys.object(key, |keys| Source::read(keys, folder)),
        false => {
            keys.has(key).then(|| keys.require_path(key, folder).map(Source::Path)).transpose()
        }
    };
    let (normals, glow) = (map("normals")?, map("glow")?);
    let cell: Option<[u32; 2]> = keys.take("grid", "two whole numbers, [width, height]")?;
    let (margin, spacing) =
        (keys.take("margin", "a whole number")?, keys.take("spacing", "a whole number")?);
    let (key, facing, trim) = (keys.color("key")?, keys.number("facing")?, keys.flag("trim")?);
    let indices: Option<String> = keys.take("indices", "a byte for each texel, in Base64")?;
    keys.finish()?;

    let side = if cell.is_some() { limits::IMAGE_SIDE } else { limits::FRAME_SIDE };
    let mut art = source?.open(side, sources)?;
    if let Some((indices, frame)) = indices.zip(art.frames.first_mut()) {
        frame.indices = Some(BASE64_STANDARD.decode(indices).map_err(Error::invalid)?.into());
    }
    if let Some(key) = key {
        art = art.keyed(key);
    }
    let (margin, spacing) = (margin.unwrap_or(0), spacing.unwrap_or(0));
    let cut = |art: Art| match cell {
        Some(cell) => art.cut(Grid { cell: cell.into(), margin, spacing }),
        None if margin != 0 || spacing != 0 => {
            Err(Error::invalid("\"margin\" and \"spacing\" need a \"grid\""))
        }
        None => Ok(art),
    };
    art = cut(art)?;
    art.facing = facing.unwrap_or(art.facing);
    let sheet = atlas.add_trimmed(&art, trim.unwrap_or(true))?;
    type Pair = fn(&Atlas, &[Frame], &[Frame]) -> Result;
    for (key, source, pair) in
        [("normals", normals, Atlas::set_normals as Pair), ("glow", glow, Atlas::set_glow)]
    {
        let Some(source) = source else { continue };
        let maps = source.open(side, sources).and_then(cut).and_then(|art| atlas.add(&art));
        let paired = maps.and_then(|maps| pair(atlas, sheet.frames(), maps.frames()));
        paired.map_err(|error| error.within(format_args!("\"{key}\"")))?;
    }
    Ok(sheet)
}

/// Where some art is.
enum Source {
    Path(PathBuf),
    /// In Base64.
    Png(String),
}

impl Source {
    fn read(keys: &mut Keys<'_>, folder: &Path) -> Result<Self> {
        let path = keys.has("path").then(|| keys.require_path("path", folder)).transpose()?;
        match (path, keys.take("png", "a PNG in Base64")?) {
            (Some(path), None) => Ok(Self::Path(path)),
            (None, Some(png)) => Ok(Self::Png(png)),
            _ => Err(Error::invalid("a sheet needs either \"path\" or \"png\"")),
        }
    }

    /// An image may have `side` texels along a side. The files that are read go to `sources`.
    fn open(self, side: u32, sources: &mut Vec<PathBuf>) -> Result<Art> {
        match self {
            Self::Path(path) => {
                let (art, read) = Art::open_within(&path, side)?;
                sources.extend(read);
                Ok(art)
            }
            Self::Png(png) => {
                Ok(Image::decode(&BASE64_STANDARD.decode(png).map_err(Error::invalid)?)?.into())
            }
        }
    }
}

/// Every key is a colour, or else every key is an index.
pub(super) fn palette(atlas: &Atlas, keys: &mut Keys<'_>) -> Result<Palette> {
    let names: Vec<String> = keys.names().into_iter().cloned().collect();
    let mut swaps = Vec::with_capacity(names.len());
    for name in names {
        let to =
            keys.color(&name)?.ok_or_else(|| Error::invalid(format!("{name:?} needs a colour")))?;
        swaps.push((name, to));
    }
    let by_index: Option<Vec<(u8, Color)>> =
        swaps.iter().map(|(from, to)| Some((from.parse().ok()?, *to))).collect();
    match by_index.filter(|swaps| !swaps.is_empty()) {
        Some(swaps) => atlas.palette_by_index(&swaps),
        None => atlas.palette_by_color(
            &swaps.iter().map(|(from, to)| Ok((from.parse()?, *to))).collect::<Result<Vec<_>>>()?,
        ),
    }
}
