//! Entities, and the tiles that they show.

use glam::{DVec2, IVec2};

use super::{Reader, pixels};
use crate::formats::ldtk::{self, Entity, EntityDefinition, TileArea};
use crate::kit::maps::patch::Patch;
use crate::{Error, MapObject, ObjectArt, ObjectShape, Property, Rect, Result, Tilemap};

/// Some texels of a tileset, and where they go from the entity's top-left corner.
struct Part {
    source: Rect,
    corner: DVec2,
    scale: DVec2,
    repeat: [bool; 2],
    /// The corner and the size of the box that it is cut to.
    room: [DVec2; 2],
}

impl Reader<'_, '_, '_> {
    /// `zoom` is the scale of the entity's layer.
    pub(super) fn entity(
        &mut self,
        map: &mut Tilemap,
        entity: &Entity,
        zoom: f64,
    ) -> Result<MapObject> {
        let mut properties = ldtk::properties(&entity.field_instances)?;
        let tags = entity.tags.iter().cloned().map(Property::String);
        properties.insert("__tags".into(), Property::List(tags.collect()));
        let pivot = Property::List(entity.pivot.map(Property::Float).into());
        properties.insert("__pivot".into(), pivot);
        if !entity.tile.is_null() {
            properties.insert("__tile".into(), ldtk::property("", &entity.tile)?);
        }

        let unknown = EntityDefinition::default();
        let definition = self.entities.get(&entity.def_uid).copied().unwrap_or(&unknown);
        let position = (DVec2::from(entity.px) - DVec2::from(entity.pivot) * entity.size()) * zoom;
        let shape = match self.art(entity, definition, position, zoom) {
            Ok(patches) if patches.is_empty() => ObjectShape::Rectangle,
            Ok(patches) => ObjectShape::Art(ObjectArt { patches: patches.into() }),
            Err(error) => {
                let error = error.within(format_args!("the entity {:?}", entity.class));
                ObjectShape::Tile(self.loader.lost_tile(map, error)?)
            }
        };
        self.entity_count += 1;
        Ok(MapObject {
            id: self.entity_count,
            name: entity.iid.clone(),
            class: entity.class.clone(),
            position,
            size: entity.size() * zoom,
            opacity: definition.tile_opacity.unwrap_or(1.0).clamp(0.0, 1.0),
            shape,
            properties,
            ..MapObject::default()
        })
    }

    /// The patches are measured from the pixel that `position` is rounded to.
    fn art(
        &mut self,
        entity: &Entity,
        definition: &EntityDefinition,
        position: DVec2,
        zoom: f64,
    ) -> Result<Vec<Patch>> {
        let Some(TileArea { tileset, area }) = entity.tile_area()? else { return Ok(Vec::new()) };
        let tileset = self.tileset_numbered(tileset)?;
        // The built-in icons only mark entities in the editor.
        if tileset.rel_path.is_none() || area.is_empty() {
            return Ok(Vec::new());
        }
        let image = self.tileset_image(tileset)?;
        if !image.bounds().contains(area.min) {
            return Err(Error::damaged(format!("its tileset's image has no tile at {}", area.min)));
        }
        let (fraction, mut patches) = (position - (position + 0.5).floor(), Vec::new());
        for Part { source, corner, scale, repeat, room } in parts(entity, definition, area)? {
            let area = pixels(fraction + room[0] * zoom, room[1] * zoom)?;
            if !area.is_empty() && !source.is_empty() {
                let name = format!("tileset {} at {source:?} {repeat:?}", tileset.uid);
                let patch = self.loader.patch(name, &image, source, repeat)?;
                patches.push(patch.placed(fraction + corner * zoom, scale * zoom, area)?);
            }
        }
        Ok(patches)
    }
}

/// Fits a tile to an entity's box in the way that its definition asks.
fn parts(entity: &Entity, definition: &EntityDefinition, source: Rect) -> Result<Vec<Part>> {
    let (size, own) = (entity.size(), source.size().as_dvec2());
    let scaled = |scale: DVec2| {
        let corner = DVec2::from(entity.pivot) * (size - own * scale);
        Part { source, corner, scale, repeat: [false; 2], room: [DVec2::ZERO, size] }
    };
    let (filling, plain) = (size / own, scaled(DVec2::ONE));
    Ok(vec![match definition.tile_render_mode.as_deref().unwrap_or("FitInside") {
        "Stretch" => scaled(filling),
        "FitInside" => scaled(DVec2::splat(filling.min_element())),
        // Old projects call it "Crop".
        "Cover" | "Crop" => scaled(DVec2::splat(filling.max_element())),
        "FullSizeCropped" => plain,
        "FullSizeUncropped" => Part { room: [plain.corner, own], ..plain },
        "Repeat" => Part { corner: DVec2::ZERO, repeat: [true; 2], ..plain },
        "NineSlice" => return nine_slices(&definition.nine_slice_borders, source, size),
        other => {
            return Err(Error::unsupported(format!("the tileRenderMode {other:?} is not drawn")));
        }
    }])
}

/// The corners stay as they are, and the edges and the centre repeat.
fn nine_slices(borders: &[u16], source: Rect, size: DVec2) -> Result<Vec<Part>> {
    let &[top, right, bottom, left] = borders else {
        return Err(Error::damaged("its nineSliceBorders are not four numbers"));
    };
    let [first, last] = [[left, top], [right, bottom]].map(|it| IVec2::from(it.map(i32::from)));
    let (inner_min, inner_max) = (source.min.saturating_add(first), source.max - last);
    let texels = [source.min, inner_min, inner_max, source.max];
    let places = [DVec2::ZERO, first.as_dvec2(), size - last.as_dvec2(), size];
    let part = |slice: IVec2| {
        let (x, y) = (slice.x as usize, slice.y as usize);
        let [min, max] = [0, 1].map(|next| texels[x + next].with_y(texels[y + next].y));
        let [corner, end] = [0, 1].map(|next| places[x + next].with_y(places[y + next].y));
        let (source, repeat) = (Rect { min, max }.intersection(source), [x == 1, y == 1]);
        Part { source, corner, scale: DVec2::ONE, repeat, room: [corner, end - corner] }
    };
    Ok(Rect::new(0, 0, 3, 3).pixels().map(part).collect())
}
