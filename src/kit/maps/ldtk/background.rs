//! A level's background image, which is cropped and scaled, or repeated.

use glam::DVec2;

use super::{Reader, pixels};
use crate::formats::ldtk::LevelEntry;
use crate::formats::linked::NamedImage;
use crate::kit::maps::cells::Cells;
use crate::{Error, MapLayer, Result, Tilemap};

impl Reader<'_, '_, '_> {
    pub(super) fn background(&mut self, map: &mut Tilemap, level: &LevelEntry<'_>) -> Result {
        let Some(name) = level.bg_rel_path.as_deref().filter(|name| !name.is_empty()) else {
            return Ok(());
        };
        let named = NamedImage { name: Some(name), ..Default::default() };
        let image = self.loader.image(self.path, named, None)?;
        let (room, repeats) = (level.size().as_dvec2(), level.bg_pos.as_deref() == Some("Repeat"));
        let mut area = pixels(DVec2::ZERO, room)?;
        let (corner, scale) = match level.placing.as_ref().filter(|_| !repeats) {
            Some(placing) => {
                let [left, top, width, height] = placing.crop_rect;
                let (corner, scale) =
                    (DVec2::from(placing.top_left_px), DVec2::from(placing.scale));
                area = area.intersection(pixels(corner, DVec2::new(width, height) * scale)?);
                (corner - DVec2::new(left, top) * scale, scale)
            }
            // LDtk writes no placing if it could not read the image when it saved.
            None => {
                let (size, pivot) =
                    (image.size().as_dvec2(), DVec2::new(level.bg_pivot_x, level.bg_pivot_y));
                let scale = scale(level.bg_pos.as_deref(), room / size)?;
                ((pivot * (room - size * scale)).floor(), scale)
            }
        };
        if area.is_empty() {
            return Ok(());
        }
        let repeat = [repeats; 2];
        let patch = self.loader.patch("background".into(), &image, image.bounds(), repeat)?;
        let layer = map.add_layer(MapLayer { repeat, ..MapLayer::new("__background") });
        map.contents_mut(layer)?.backdrop = Some(patch.placed(corner, scale, area)?);
        map.fill(layer, Cells::default(), Vec::new())
    }
}

/// `filling` is the scale at which the image would just fill its level.
fn scale(mode: Option<&str>, filling: DVec2) -> Result<DVec2> {
    Ok(match mode {
        None | Some("Unscaled" | "Repeat") => DVec2::ONE,
        Some("Contain") => DVec2::splat(filling.min_element()),
        Some("Cover") => DVec2::splat(filling.max_element()),
        Some("CoverDirty") => filling,
        Some(other) => return Err(Error::unsupported(format!("the bgPos {other:?} is not drawn"))),
    })
}
