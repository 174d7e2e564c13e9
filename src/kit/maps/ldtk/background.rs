//! A level's background image, cropped, scaled or repeated into a picture of the level's size.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::Reader;
use crate::formats::ldtk::{LevelEntry, Placing};
use crate::formats::linked::NamedImage;
use crate::kit::maps::cells::Cells;
use crate::{Image, MapLayer, Rect, Result, Tilemap};

impl Reader<'_, '_, '_> {
    pub(super) fn background(&mut self, map: &mut Tilemap, level: &LevelEntry<'_>) -> Result {
        let Some(name) = level.bg_rel_path.as_deref() else { return Ok(()) };
        let image = self.loader.image(
            self.path,
            NamedImage { name: Some(name), ..Default::default() },
            None,
        )?;
        let (size, repeats) = (image.size().as_dvec2(), level.bg_pos.as_deref() == Some("Repeat"));
        let pivot = DVec2::new(level.bg_pivot_x, level.bg_pivot_y);
        let plain = Placing {
            crop_rect: [0.0, 0.0, size.x, size.y],
            scale: [1.0; 2],
            top_left_px: (pivot * (level.size().as_dvec2() - size)).floor().into(),
        };
        let placing = level.placing.as_ref().filter(|_| !repeats).unwrap_or(&plain);
        let [left, top, width, height] = placing.crop_rect;
        let (scale, corner) = (DVec2::from(placing.scale), DVec2::from(placing.top_left_px));

        let mut area = Rect::new(0, 0, level.px_wid, level.px_hei);
        if !repeats {
            let [min, max] = [corner, corner + DVec2::new(width, height) * scale]
                .map(|it| it.round().as_ivec2());
            area = area.intersection(Rect { min, max });
        }
        if area.is_empty() {
            return Ok(());
        }
        let texel = |at: IVec2| {
            let from = ((at + area.min).as_dvec2() + 0.5 - corner) / scale + DVec2::new(left, top);
            let from = if repeats { from.rem_euclid(size) } else { from.min(size - 1.0) };
            image.get(from.floor().as_ivec2()).unwrap_or_default()
        };
        let picture = Arc::new(Image::from_fn(area.size(), texel)?);
        let layer = map
            .add_layer(MapLayer { offset: area.min.as_dvec2(), ..MapLayer::new("__background") });
        self.loader.set_backdrop(map, layer, &picture)?;
        map.fill(layer, Cells::default(), Vec::new())
    }
}
