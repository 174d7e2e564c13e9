//! A level's background image, which is cropped and scaled, or repeated.

use glam::DVec2;

use super::{Reader, pixels};
use crate::formats::ldtk::LevelEntry;
use crate::formats::linked::NamedImage;
use crate::kit::maps::cells::Cells;
use crate::{MapLayer, Result, Tilemap};

impl Reader<'_, '_, '_> {
    pub(super) fn background(&mut self, map: &mut Tilemap, level: &LevelEntry<'_>) -> Result {
        let Some(name) = level.bg_rel_path.as_deref() else { return Ok(()) };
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
            None => {
                let pivot = DVec2::new(level.bg_pivot_x, level.bg_pivot_y);
                ((pivot * (room - image.size().as_dvec2())).floor(), DVec2::ONE)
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
