//! The scene file's sheets and palettes.

use std::path::{Path, PathBuf};

use base64::prelude::*;

use super::keys::Keys;
use crate::{Art, Atlas, Color, Error, Grid, Image, Palette, Result, Sheet, limits};

pub(super) fn sheet(
    atlas: &Atlas,
    folder: &Path,
    sources: &mut Vec<PathBuf>,
    keys: &mut Keys<'_>,
) -> Result<Sheet> {
    let (path, png) = (
        keys.has("path").then(|| keys.require_path("path", folder)).transpose()?,
        keys.take::<String>("png", "a PNG in Base64")?,
    );
    let cell: Option<[u32; 2]> = keys.take("grid", "two whole numbers, [width, height]")?;
    let (margin, spacing) =
        (keys.take("margin", "a whole number")?, keys.take("spacing", "a whole number")?);
    let (key, facing, trim) = (keys.color("key")?, keys.number("facing")?, keys.flag("trim")?);
    let indices: Option<String> = keys.take("indices", "a byte for each texel, in Base64")?;
    keys.finish()?;

    let mut art = match (path, png) {
        (Some(path), None) => {
            let side = if cell.is_some() { limits::IMAGE_SIDE } else { limits::FRAME_SIDE };
            let (art, read) = Art::open_within(&path, side)?;
            sources.extend(read);
            art
        }
        (None, Some(png)) => {
            Image::decode(&BASE64_STANDARD.decode(png).map_err(Error::invalid)?)?.into()
        }
        _ => return Err(Error::invalid("a sheet needs either \"path\" or \"png\"")),
    };
    if let Some((indices, frame)) = indices.zip(art.frames.first_mut()) {
        frame.indices = Some(BASE64_STANDARD.decode(indices).map_err(Error::invalid)?.into());
    }
    if let Some(key) = key {
        art = art.keyed(key);
    }
    let (margin, spacing) = (margin.unwrap_or(0), spacing.unwrap_or(0));
    match cell {
        Some(cell) => art = art.cut(Grid { cell: cell.into(), margin, spacing })?,
        None if margin != 0 || spacing != 0 => {
            return Err(Error::invalid("\"margin\" and \"spacing\" need a \"grid\""));
        }
        None => {}
    }
    art.facing = facing.unwrap_or(art.facing);
    atlas.add_trimmed(&art, trim.unwrap_or(true))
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
