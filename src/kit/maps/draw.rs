//! Draws the part of a map that can be seen.
//!
//! Each layer's origin is rounded once and cells lie whole pixels from it, so no seam can open.

use glam::{BVec2, DVec2, IVec2};

use super::RUN;
use super::measures::Measures;
use super::patch::Patch;
use crate::kit::placing::fraction;
use crate::{
    Color, Error, IntoPoint, MapLayer, ObjectShape, Rect, Result, Scene, Sprite, Tilemap, checked,
    limits,
};

/// A layer with its groups and the camera taken into account.
#[derive(Clone, Copy)]
struct Shown<'a> {
    /// Its place among the map's layers.
    index: usize,
    settings: &'a MapLayer,
    /// Where the map layer's origin lies on the scene's layer.
    origin: IVec2,
    /// What can be seen, from `origin`.
    view: Rect,
    layer: i32,
    sort_offset: f64,
    tint: Color,
    id: Option<u64>,
    /// The map's fraction of a pixel, if the layer is followed.
    followed: Option<DVec2>,
}

impl Shown<'_> {
    /// Moves a sprite from the origin to `position` on the map's layer.
    #[inline(always)]
    fn put(&self, sprite: Sprite, position: IVec2) -> Sprite {
        // A tile that straddles the edge of the world is reached by its offset.
        let (position, edge) = (position + self.origin, IVec2::splat(limits::WORLD as i32));
        let at = position.clamp(-edge, edge);
        let own = sprite.settings();
        let sprite = sprite.at(at).offset(own.offset + (position - at).as_dvec2());
        let sprite = sprite.layer(self.layer).sort_offset(own.sort_offset + self.sort_offset);
        let sprite = sprite.tint(self.tint).blend(self.settings.blend);
        let sprite = self.id.map_or(sprite, |id| sprite.id(id));
        self.followed.map_or(sprite, |fraction| {
            let edge = edge.as_dvec2();
            sprite.at((at.as_dvec2() + fraction).clamp(-edge, edge)).followed(true)
        })
    }
}

impl Scene {
    /// Draws a map with the origin of its [grid](Tilemap::grid) at a position. `time` is
    /// the seconds that its animations have played. After an error the scene is as it was.
    pub fn draw_map<K>(&mut self, map: &Tilemap, at: impl IntoPoint<K>, time: f64) -> Result {
        let exact = at.into_point();
        let (at, fraction) = (checked::pixel("the map's position", exact)?, fraction(exact)?);
        checked::number("the time", time, limits::TIME)?;
        let newer = map.newer_measures()?;
        let measures = newer.as_deref().unwrap_or(&map.measures);
        self.atomically(|scene| {
            for index in 0..map.layers.len() {
                if let Some(shown) = scene.show(map, index, at, fraction)? {
                    if let Some(fault) = &map.contents[index].fault {
                        return Err(measures.in_file(fault.error()));
                    }
                    scene.draw_backdrop(map.contents[index].backdrop.as_ref(), &shown)?;
                    scene.draw_cells(map, measures, &shown, time)?;
                    scene.draw_objects(map, measures, &shown, time)?;
                }
            }
            Ok(())
        })
    }

    /// Draws each of a world's maps in its place, with the world's origin at a position.
    #[cfg(any(feature = "ldtk", feature = "tiled"))]
    pub fn draw_world<K>(
        &mut self,
        world: &crate::MapWorld,
        at: impl IntoPoint<K>,
        time: f64,
    ) -> Result {
        let at = at.into_point();
        self.atomically(|scene| {
            let mut maps = world.maps.iter();
            maps.try_for_each(|(level, map)| {
                scene.draw_map(map, at + level.position.as_dvec2(), time)
            })
        })
    }

    /// `None` if nothing of the layer can be seen.
    fn show<'a>(
        &self,
        map: &'a Tilemap,
        index: usize,
        at: IVec2,
        fraction: DVec2,
    ) -> Result<Option<Shown<'a>>> {
        let settings = &map.layers[index];
        if let Some(group) = settings.group.filter(|&group| group >= index) {
            let what = format!("the group of the map layer {:?}", settings.name);
            return Err(Error::out_of_range(&what, group, format_args!("less than {index}")));
        }
        let (layer, mut sort_offset, mut parallax) = (map.scene_layer(index), 0.0, DVec2::ONE);
        let mut shares = [255.0; 4];
        for level in map.lineage(index) {
            if !level.visible {
                return Ok(None);
            }
            sort_offset += level.sort_offset;
            parallax *= level.parallax;
            let Color { r, g, b, a } = level.tint;
            for (share, byte) in shares.iter_mut().zip([r, g, b, a]) {
                *share *= f64::from(byte) / 255.0;
            }
            shares[3] *= checked::number("a map layer's opacity", level.opacity, 1.0)?;
        }
        let tint = bytemuck::cast::<_, Color>(shares.map(|share| (share + 0.5) as u8));
        if tint.a == 0 {
            return Ok(None);
        }
        let origin = at
            + checked::pixel("a map layer's offset", map.layer_origin(index))?
            + self.parallax_shift(map, at, layer, parallax)?;
        let view = self.visible(layer)?.shifted(-origin);
        let id = map.lineage(index).find_map(|level| level.id);
        let followed = map.lineage(index).any(|level| level.followed).then_some(fraction);
        let shown = Shown { index, settings, origin, view, layer, sort_offset, tint, id, followed };
        Ok((!view.is_empty()).then_some(shown))
    }

    /// What makes a map layer move by `parallax` instead of its scene layer's camera factor.
    fn parallax_shift(
        &self,
        map: &Tilemap,
        at: IVec2,
        layer: i32,
        parallax: DVec2,
    ) -> Result<IVec2> {
        if parallax == DVec2::ONE {
            return Ok(IVec2::ZERO);
        }
        let (camera, factor) = (self.camera(), self.layer(layer).camera_factor);
        let (mut wanted, mut lining_up) = (camera.corner(parallax), DVec2::ZERO);
        if factor == DVec2::ZERO {
            wanted = camera.position * parallax;
        }
        if let Some(origin) = map.settings.parallax_origin {
            let half = self.size().as_dvec2() / 2.0;
            let (mut corner, mut middle) = (camera.corner(DVec2::ONE), half / camera.zoom);
            if factor == DVec2::ZERO {
                // The layer is not zoomed, so it takes the unzoomed view that has the same middle.
                (corner, middle) = (corner + (middle - half), half);
            }
            (wanted, lining_up) =
                (corner * parallax, (origin + at.as_dvec2() - middle) * (parallax - 1.0));
        }
        Ok(checked::pixel("the camera's position times its layer's factor", camera.corner(factor))?
            - checked::pixel("the camera's position times a map layer's parallax", wanted)?
            + checked::pixel("the parallax origin's effect", lining_up)?)
    }

    fn draw_backdrop(&mut self, backdrop: Option<&Patch>, shown: &Shown<'_>) -> Result {
        let Some(image) = shown.settings.image else {
            let patch = backdrop.map(|it| Patch { repeat: shown.settings.repeat, ..it.clone() });
            return patch.map_or(Ok(()), |patch| self.draw_patch(&patch, shown, 0.0));
        };
        let size = self.frame_size(image)?.as_ivec2();
        let repeat = BVec2::from(shown.settings.repeat);
        let area = Rect {
            min: IVec2::select(repeat, IVec2::MIN, IVec2::ZERO),
            max: IVec2::select(repeat, IVec2::MAX, size),
        };
        let sprite = shown.put(Sprite::new(image), IVec2::ZERO);
        self.draw_repeated(sprite, shown.origin, area.shifted(shown.origin))
    }

    /// All of it sorts by `sort_y`, which is in pixels from the origin.
    fn draw_patch(&mut self, patch: &Patch, shown: &Shown<'_>, sort_y: f64) -> Result {
        patch.each_sprite(shown.view, |sprite, corner| {
            // From farther off than this it sorts the same, and the offset might pass its limit.
            let near = limits::WORLD / 2.0;
            let sprite = sprite.sort_offset((sort_y - f64::from(corner.y)).clamp(-near, near));
            self.draw(shown.put(sprite, corner))
        })
    }

    fn draw_cells(
        &mut self,
        map: &Tilemap,
        measures: &Measures,
        shown: &Shown<'_>,
        time: f64,
    ) -> Result {
        let (grid, reach) = (map.layer_grid(shown.index), measures.extents[shown.index].reach);
        if reach.is_empty() {
            return Ok(());
        }
        // The bottom-left corners that bring a tile into view.
        let feet = Rect {
            min: (shown.view.min + 1).saturating_sub(reach.max),
            max: shown.view.max.saturating_sub(reach.min),
        };
        let shown = Shown { sort_offset: shown.sort_offset + grid.sort_offset(), ..*shown };
        let cells = &map.contents[shown.index].cells;
        grid.each_tile(cells, feet, map.settings.reversed, |tile, foot| {
            self.draw(shown.put(measures.kind(tile.id)?.in_cell(tile, time), foot))
        })
    }

    fn draw_objects(
        &mut self,
        map: &Tilemap,
        measures: &Measures,
        shown: &Shown<'_>,
        time: f64,
    ) -> Result {
        let runs = map.contents[shown.index].objects.chunks(RUN);
        let runs = runs.zip(measures.extents[shown.index].runs.iter());
        let in_view = runs.filter(|(_, area)| !area.intersection(shown.view).is_empty());
        for object in in_view.flat_map(|(run, _)| run).filter(|object| object.is_shown()) {
            let position = || checked::pixel("an object's position", object.position);
            let tint =
                shown.tint.with_alpha((f64::from(shown.tint.a) * object.opacity + 0.5) as u8);
            match &object.shape {
                &ObjectShape::Tile(tile) => {
                    let sprite = measures.kind(tile.id)?.as_object(tile, time, object);
                    self.draw(shown.put(sprite, position()?).tint(tint))?;
                }
                ObjectShape::Art(art) => {
                    let position = position()?;
                    let (origin, view) = (shown.origin + position, shown.view.shifted(-position));
                    let shown = Shown { origin, view, tint, ..*shown };
                    for patch in art.patches.iter() {
                        self.draw_patch(patch, &shown, object.size.y)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
