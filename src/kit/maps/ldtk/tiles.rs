//! A layer's tiles, and the tileset that they come from.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{BVec2, DVec2, IVec2, UVec2};

use super::{Reader, pixels};
use crate::formats::at_most;
use crate::formats::ldtk::{Layer, LayerDefinition, Tileset};
use crate::formats::linked::NamedImage;
use crate::kit::maps::cells::Cells;
use crate::{
    Art, ArtFrame, Error, Grid, Image, MapObject, ObjectShape, Property, Rect, Result, Tile,
    TileKind, Tilemap, limits,
};

/// A tileset whose tiles are among a map's kinds.
#[derive(Clone, Copy)]
pub(super) struct Added {
    first: u32,
    grid: Grid,
    /// Its columns and rows.
    count: UVec2,
}

impl<'l> Reader<'l, '_, '_> {
    /// A cell takes the first tile that fills it exactly. Those that are stacked on it, moved, faded
    /// or scaled by `zoom` become objects, which are drawn after the cells and in LDtk's order.
    pub(super) fn tiles(
        &mut self,
        map: &mut Tilemap,
        layer: &Layer,
        definition: &LayerDefinition,
        zoom: f64,
    ) -> Result<(Cells, Vec<MapObject>)> {
        let (mut cells, mut objects) = (Cells::default(), Vec::new());
        let all = layer.auto_layer_tiles.iter().chain(&layer.grid_tiles);
        let mut placed = all.filter(|tile| tile.a != Some(0.0)).peekable();
        let Some(uid) = layer.tileset.filter(|_| placed.peek().is_some()) else {
            return Ok((cells, objects));
        };
        let tileset = self.tileset(map, uid)?;
        let (side, cell_side) = (tileset.grid.cell.x as i32, layer.grid_size as i32);
        let pivot = DVec2::new(definition.tile_pivot_x, definition.tile_pivot_y);
        let (area, mut covered) = (Rect::new(0, 0, layer.columns, layer.rows), HashSet::new());
        for placed in placed {
            let [flip_x, flip_y] = [1, 2].map(|bit| placed.f & bit != 0);
            let tile = Tile { flip_x, flip_y, ..Tile::new(tileset.id_at(placed.src.into())?) };
            let (corner, opacity) =
                (IVec2::from(placed.px), placed.a.unwrap_or(1.0).clamp(0.0, 1.0));
            if side == cell_side && zoom == 1.0 {
                let first = corner.div_euclid(IVec2::splat(side));
                let last =
                    corner.saturating_add(IVec2::splat(side - 1)).div_euclid(IVec2::splat(side));
                let is_free = !covered.contains(&first) && area.contains(first);
                covered.extend([first, last, first.with_x(last.x), first.with_y(last.y)]);
                if is_free && first == last && opacity == 1.0 {
                    cells.write(first, &[tile.word()]);
                    continue;
                }
            }
            // A tile of another size than its cell is flipped about the cell's middle.
            let pivot = DVec2::select(BVec2::new(flip_x, flip_y), 1.0 - pivot, pivot);
            let corner = corner.as_dvec2() + pivot * f64::from(cell_side - side);
            // Neighbours share their rounded edges, so that no seam shows.
            let area = pixels(corner * zoom, DVec2::splat(f64::from(side) * zoom))?;
            if !area.is_empty() {
                objects.push(MapObject {
                    position: area.min.with_y(area.max.y).as_dvec2(),
                    size: if zoom == 1.0 { DVec2::ZERO } else { area.size().as_dvec2() },
                    opacity,
                    shape: ObjectShape::Tile(tile),
                    ..MapObject::default()
                });
            }
        }
        Ok((cells, objects))
    }

    fn tileset(&mut self, map: &mut Tilemap, uid: i64) -> Result<Added> {
        if let Some(&added) = self.in_map.get(&uid) {
            return Ok(added);
        }
        let tileset = self.tileset_numbered(uid)?;
        let added = self.add_tileset(map, tileset);
        let added =
            added.map_err(|it| it.within(format_args!("the tileset {:?}", tileset.identifier)))?;
        Ok(*self.in_map.entry(uid).or_insert(added))
    }

    pub(super) fn tileset_numbered(&self, uid: i64) -> Result<&'l Tileset> {
        let missing = || Error::damaged(format!("the project has no tileset with the uid {uid}"));
        self.tilesets.get(&uid).copied().ok_or_else(missing)
    }

    pub(super) fn tileset_image(&mut self, tileset: &Tileset) -> Result<Arc<Image>> {
        let name = tileset.rel_path.as_deref().ok_or_else(|| {
            Error::unsupported(
                "it has no image file, and LDtk's built-in icons are not part of a project",
            )
        })?;
        let size = Some(UVec2::new(tileset.px_wid, tileset.px_hei));
        self.loader.image(self.path, NamedImage { name: Some(name), size, is_only: false }, None)
    }

    fn add_tileset(&mut self, map: &mut Tilemap, tileset: &Tileset) -> Result<Added> {
        let image = self.tileset_image(tileset)?;
        let cell =
            crate::MapGrid::new([tileset.tile_grid_size; 2], Default::default())?.cell_size();
        let grid = Grid { cell, margin: tileset.padding, spacing: tileset.spacing };
        // LDtk counts a last column or row that the image fills only in part.
        let cells_in = |length: u32| {
            let room = length.saturating_sub(grid.margin.saturating_mul(2));
            room.div_ceil(cell.x.saturating_add(grid.spacing))
        };
        let count = image.size().map(cells_in);
        at_most("the number of tiles", count.element_product().into(), limits::FRAMES as u64)?;
        let frames =
            self.loader.frames(format!("tileset {}", tileset.uid), &image, grid, |image| {
                let places = Rect::new(0, 0, count.x, count.y).pixels();
                let cut = |place: IVec2| ArtFrame {
                    size: cell,
                    ..image.crop(grid.area(place.as_uvec2())).into()
                };
                Ok(Art { frames: places.map(cut).collect(), ..Art::default() })
            })?;

        let mut kinds: Vec<_> = frames.into_iter().map(TileKind::from).collect();
        let mut tags = HashMap::<_, Vec<_>>::new();
        for (tag, id) in
            tileset.enum_tags.iter().flat_map(|tag| tag.tile_ids.iter().map(move |id| (tag, id)))
        {
            self.loader.linked.count_bytes(tag.enum_value_id.len() + 1)?;
            tags.entry(*id).or_default().push(Property::String(tag.enum_value_id.clone()));
        }
        self.loader
            .linked
            .count_bytes(tileset.custom_data.iter().map(|it| it.data.len() + 1).sum())?;
        let data = tileset
            .custom_data
            .iter()
            .map(|it| (it.tile_id, "data", Property::String(it.data.clone())));
        // The ids count the columns that the image had when the project was saved.
        let columns = cells_in(tileset.px_wid).max(1);
        for (id, name, value) in
            data.chain(tags.into_iter().map(|(id, tags)| (id, "tags", Property::List(tags))))
        {
            let place = UVec2::new(id % columns, id / columns);
            if place.cmplt(count).all() {
                kinds[(place.y * count.x + place.x) as usize].properties.insert(name.into(), value);
            }
        }
        let first = map.measures.kinds.len() as u32;
        (first.into()..)
            .zip(kinds)
            .try_for_each(|(id, kind)| self.loader.put_kind(map, id, kind))?;
        Ok(Added { first, grid, count })
    }
}

impl Added {
    /// The id of the tile whose top-left corner lies here in the image.
    fn id_at(self, corner: UVec2) -> Result<u32> {
        let pitch = self.grid.cell.saturating_add(UVec2::splat(self.grid.spacing));
        let place = corner.saturating_sub(UVec2::splat(self.grid.margin)) / pitch;
        if place.cmpge(self.count).any() || self.grid.area(place).min != corner.as_ivec2() {
            return Err(Error::damaged(format!("its tileset's image has no tile at {corner}")));
        }
        Ok(self.first + place.y * self.count.x + place.x)
    }
}
