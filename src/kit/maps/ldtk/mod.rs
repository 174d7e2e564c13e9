//! Builds maps from the levels of an LDtk project.

mod background;
mod entities;
mod tiles;

use std::collections::HashMap;
use std::path::Path;

use glam::{DVec2, IVec2};

use super::cells::Cells;
use super::files::Wanted;
use super::files::loader::Loader;
use crate::art::files;
use crate::formats::ldtk::{
    self, EntityDefinition, Layer, LayerDefinition, LevelEntry, Project, Tileset,
};
use crate::formats::linked;
use crate::{
    Error, Level, MapGrid, MapLayer, MapSettings, Orientation, Property, Rect, Result, Tilemap,
    checked,
};

pub(super) fn read(
    loader: &mut Loader<'_, '_>,
    bytes: &[u8],
    path: &Path,
    wanted: Wanted<'_>,
) -> Result<Vec<(Level, Tilemap)>> {
    let text = files::text(bytes)?;
    let project = Project::parse(&text)?;
    let (levels, entries) = (project.levels()?, Vec::from_iter(project.entries()));
    let mut reader = Reader {
        loader,
        path,
        grid_size: project.default_grid_size.unwrap_or(16),
        layers: project.defs.layers.iter().map(|layer| (layer.uid, layer)).collect(),
        tilesets: project.defs.tilesets.iter().map(|tileset| (tileset.uid, tileset)).collect(),
        entities: project.defs.entities.iter().map(|entity| (entity.uid, entity)).collect(),
        in_map: HashMap::new(),
        entity_count: 0,
    };
    let level = |place: usize| {
        let within =
            |error: Error| error.within(format_args!("the level {:?}", levels[place].name));
        Ok((levels[place].clone(), reader.level(entries[place]).map_err(within)?))
    };
    let wanted = if wanted == Wanted::Picture { Wanted::First } else { wanted };
    wanted.among(&levels)?.into_iter().map(level).collect()
}

struct Reader<'l, 'a, 'f> {
    loader: &'l mut Loader<'a, 'f>,
    /// The project's file. Images are named from there, also by levels that have their own files.
    path: &'l Path,
    grid_size: u32,
    layers: HashMap<i64, &'l LayerDefinition>,
    tilesets: HashMap<i64, &'l Tileset>,
    entities: HashMap<i64, &'l EntityDefinition>,
    /// The tilesets that the present level has used so far.
    in_map: HashMap<i64, tiles::Added>,
    /// How many entities it has had so far.
    entity_count: u32,
}

impl Reader<'_, '_, '_> {
    fn level(&mut self, entry: &LevelEntry<'_>) -> Result<Tilemap> {
        let (None, Some(name)) = (&entry.layer_instances, &entry.external_rel_path) else {
            return self.map(entry);
        };
        let path = linked::resolve(self.path, name);
        let bytes = self.loader.linked.bytes(&path)?;
        let map = files::text(&bytes).and_then(|text| self.map(&ldtk::parse(&text)?));
        map.map_err(|error| error.in_file(&path))
    }

    fn map(&mut self, entry: &LevelEntry<'_>) -> Result<Tilemap> {
        let raw = entry.layer_instances.as_ref();
        let raw = raw.ok_or_else(|| Error::damaged("it has no \"layerInstances\""))?;
        let parsed = raw.iter().enumerate().rev().map(|(index, raw)| {
            ldtk::parse(raw.get())
                .map_err(|error| error.within(format_args!("layerInstances[{index}]")))
        });
        let layers = parsed.collect::<Result<Vec<Layer>>>()?;
        let tiled = layers.iter().find(|layer| layer.class != "Entities");
        let side = tiled.map_or(self.grid_size, |layer| layer.grid_size);
        let mut map = self.loader.new_map(MapGrid::new([side; 2], Orientation::Orthogonal)?);
        map.bounds = Rect::new(0, 0, entry.px_wid.div_ceil(side), entry.px_hei.div_ceil(side));
        map.settings = MapSettings {
            parallax_origin: Some(entry.size().as_dvec2() / 2.0),
            background: entry.color.as_deref().map(str::parse).transpose()?,
            properties: ldtk::properties(&entry.field_instances)?,
            ..MapSettings::default()
        };
        let iid = entry.iid.clone().map(|iid| ("__iid".into(), Property::String(iid)));
        map.settings.properties.extend(iid);
        (self.in_map, self.entity_count) = (HashMap::new(), 0);
        self.background(&mut map, entry).map_err(|error| error.within("its background"))?;
        for layer in &layers {
            let added = self.layer(&mut map, layer);
            added.map_err(|error| error.within(format_args!("the layer {:?}", layer.name)))?;
        }
        self.loader.finish_map(map, self.path)
    }

    fn layer(&mut self, map: &mut Tilemap, layer: &Layer) -> Result {
        let unknown = LayerDefinition::default();
        let definition = self.layers.get(&layer.layer_def_uid).copied().unwrap_or(&unknown);
        let named =
            definition.int_grid_values.iter().filter_map(|it| it.identifier.clone().zip(it.value));
        let properties: crate::Properties =
            named.map(|(name, value)| (name, Property::Int(value))).collect();
        // Every level has a copy of the names, so every copy counts.
        self.loader.linked.count_bytes(properties.keys().map(|name| name.len() + 1).sum())?;
        let (factor, scale) = (definition.parallax_factor(), definition.parallax_scale());
        let zoom = scale.unwrap_or(1.0);
        // With scaling, LDtk lines a layer up at the level's corner. Without, it does so at half the
        // layer's size, which is the level's less the layer's own offset.
        let own_offset = DVec2::new(layer.px_offset_x, layer.px_offset_y);
        let shift = scale.and(map.settings.parallax_origin).unwrap_or(own_offset / 2.0) * factor;
        let index = map.add_layer(MapLayer {
            class: layer.class.clone(),
            visible: layer.visible.unwrap_or(true),
            offset: DVec2::new(layer.offset_x, layer.offset_y) * zoom + shift,
            parallax: 1.0 - factor,
            opacity: layer.opacity.clamp(0.0, 1.0),
            properties,
            ..MapLayer::new(&layer.name)
        });
        let grid = MapGrid::new([layer.grid_size; 2], Orientation::Orthogonal)?;
        let area = Rect::new(0, 0, layer.columns, layer.rows);
        self.loader.claim(grid, area)?;
        let contents = map.contents_mut(index)?;
        (contents.grid, contents.values) = (Some(grid), values(&layer.int_grid_csv, area)?);

        let (mut cells, mut objects) = (Cells::default(), Vec::new());
        let placed = self.tiles(map, layer, definition, zoom).map(|tiles| (cells, objects) = tiles);
        map.excuse_if_hidden(index, placed)?;
        for entity in &layer.entity_instances {
            let within = |error: Error| error.within(format_args!("the entity {:?}", entity.class));
            objects.push(self.entity(map, entity, zoom).map_err(within)?);
        }
        map.fill(index, cells, objects)
    }
}

fn values(listed: &[u32], area: Rect) -> Result<Cells> {
    let (mut values, size) = (Cells::default(), area.size());
    if !listed.is_empty() && listed.len() as u64 != area.area() {
        let count = listed.len();
        return Err(Error::damaged(format!(
            "it has {count} values for {}x{} cells",
            size.x, size.y
        )));
    }
    for (row, y) in listed.chunks(size.x.max(1) as usize).zip(0..) {
        values.write(IVec2::new(0, y), row);
    }
    Ok(values)
}

/// The pixels of a box, with each edge rounded.
fn pixels(corner: DVec2, size: DVec2) -> Result<Rect> {
    let [min, max] = [corner, corner + size].map(|point| checked::pixel("its edge", point));
    Ok(Rect { min: min?, max: max? })
}
