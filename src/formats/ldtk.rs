//! The keys of an LDtk project that are read.
//!
//! The `ldtk2` crate requires every key of one release, the editor's own among them, so it refuses
//! a project from before tiles had an alpha. It also parses every level to give one.

use glam::{DVec2, UVec2};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::level::Level;
use super::{at_most, unreadable};
use crate::{Error, Properties, Property, Rect, Result};

const LEVELS: u64 = 1 << 16;

pub(crate) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| unreadable("the LDtk file cannot be read", error))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Project<'a> {
    pub default_grid_size: Option<u32>,
    pub defs: Definitions,
    world_layout: Option<String>,
    #[serde(borrow, default)]
    levels: Vec<LevelEntry<'a>>,
    #[serde(borrow, default)]
    worlds: Vec<World<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World<'a> {
    identifier: String,
    world_layout: Option<String>,
    #[serde(borrow)]
    levels: Vec<LevelEntry<'a>>,
}

#[derive(Deserialize)]
pub(crate) struct Definitions {
    pub layers: Vec<LayerDefinition>,
    pub tilesets: Vec<Tileset>,
    #[serde(default)]
    pub entities: Vec<EntityDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LayerDefinition {
    pub uid: i64,
    parallax_factor_x: f64,
    parallax_factor_y: f64,
    parallax_scaling: Option<bool>,
    /// Where a tile of another size than the grid's lies in its cell, from 0 to 1.
    pub tile_pivot_x: f64,
    pub tile_pivot_y: f64,
    pub int_grid_values: Vec<GridValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct EntityDefinition {
    pub uid: i64,
    pub tile_render_mode: Option<String>,
    pub tile_opacity: Option<f64>,
    /// The top, the right, the bottom and the left.
    pub nine_slice_borders: Vec<u16>,
}

#[derive(Deserialize)]
pub(crate) struct GridValue {
    pub value: Option<i64>,
    pub identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tileset {
    pub uid: i64,
    pub identifier: String,
    pub rel_path: Option<String>,
    pub px_wid: u32,
    pub px_hei: u32,
    pub tile_grid_size: u32,
    #[serde(default)]
    pub spacing: u32,
    #[serde(default)]
    pub padding: u32,
    #[serde(default)]
    pub custom_data: Vec<TileData>,
    #[serde(default)]
    pub enum_tags: Vec<TileTag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TileData {
    pub tile_id: u32,
    pub data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TileTag {
    pub enum_value_id: String,
    pub tile_ids: Vec<u32>,
}

/// A level, with its layers left unparsed until they are wanted.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LevelEntry<'a> {
    pub identifier: String,
    pub iid: Option<String>,
    #[serde(default)]
    world_x: f64,
    #[serde(default)]
    world_y: f64,
    #[serde(default)]
    world_depth: i32,
    pub px_wid: u32,
    pub px_hei: u32,
    #[serde(rename = "__bgColor")]
    pub color: Option<String>,
    pub bg_rel_path: Option<String>,
    pub bg_pos: Option<String>,
    #[serde(default)]
    pub bg_pivot_x: f64,
    #[serde(default)]
    pub bg_pivot_y: f64,
    #[serde(rename = "__bgPos")]
    pub placing: Option<Placing>,
    pub external_rel_path: Option<String>,
    #[serde(default)]
    pub field_instances: Vec<Field>,
    /// From the top down.
    #[serde(borrow)]
    pub layer_instances: Option<Vec<&'a RawValue>>,
}

/// How a level's background image is cropped, then scaled, then placed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Placing {
    pub crop_rect: [f64; 4],
    pub scale: [f64; 2],
    pub top_left_px: [f64; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Layer {
    #[serde(rename = "__identifier")]
    pub name: String,
    #[serde(rename = "__type")]
    pub class: String,
    #[serde(rename = "__cWid")]
    pub columns: u32,
    #[serde(rename = "__cHei")]
    pub rows: u32,
    #[serde(rename = "__gridSize")]
    pub grid_size: u32,
    #[serde(rename = "__opacity")]
    pub opacity: f64,
    #[serde(rename = "__pxTotalOffsetX")]
    pub offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY")]
    pub offset_y: f64,
    /// The part of the offset that is the level's own, and not the definition's.
    #[serde(default)]
    pub px_offset_x: f64,
    #[serde(default)]
    pub px_offset_y: f64,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset: Option<i64>,
    pub layer_def_uid: i64,
    pub visible: Option<bool>,
    pub int_grid_csv: Vec<u32>,
    /// From the back to the front, as are `grid_tiles`.
    pub auto_layer_tiles: Vec<PlacedTile>,
    pub grid_tiles: Vec<PlacedTile>,
    pub entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
pub(crate) struct PlacedTile {
    /// Its top-left corner in the layer.
    pub px: [i32; 2],
    /// Its top-left corner in the tileset's image.
    pub src: [u32; 2],
    /// Bit 0 flips x, and bit 1 flips y.
    #[serde(default)]
    pub f: u8,
    pub a: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entity {
    #[serde(rename = "__identifier")]
    pub class: String,
    #[serde(default)]
    pub iid: String,
    #[serde(rename = "__pivot", default)]
    pub pivot: [f64; 2],
    #[serde(rename = "__tags", default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub def_uid: i64,
    /// The tile that it shows, or null.
    #[serde(rename = "__tile", default)]
    pub tile: Value,
    /// Where its pivot lies.
    pub px: [f64; 2],
    width: f64,
    height: f64,
    #[serde(default)]
    pub field_instances: Vec<Field>,
}

/// A rectangle of the image of the tileset with this uid.
pub(crate) struct TileArea {
    pub tileset: i64,
    pub area: Rect,
}

#[derive(Deserialize)]
pub(crate) struct Field {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__value", default)]
    value: Value,
}

impl<'a> Project<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        parse(json)
    }

    /// The levels of every world.
    pub fn entries(&self) -> impl Iterator<Item = &LevelEntry<'a>> {
        self.levels.iter().chain(self.worlds.iter().flat_map(|world| &world.levels))
    }

    /// One for each of the [`entries`](Self::entries).
    pub fn levels(&self) -> Result<Vec<Level>> {
        at_most("the number of levels", self.entries().count() as u64, LEVELS)?;
        let worlds = self.worlds.iter().map(|world| {
            let name = (self.worlds.len() > 1).then_some(&world.identifier);
            (name, &world.world_layout, &world.levels)
        });
        let mut levels = Vec::new();
        for (world, layout, entries) in
            [(None, &self.world_layout, &self.levels)].into_iter().chain(worlds)
        {
            // Levels in a line have no positions, so they are laid edge to edge.
            let along = match layout.as_deref() {
                Some("LinearHorizontal") => Some(DVec2::X),
                Some("LinearVertical") => Some(DVec2::Y),
                _ => None,
            };
            let mut end = DVec2::ZERO;
            for entry in entries {
                let own = &entry.identifier;
                let name = world.map_or_else(|| own.clone(), |world| format!("{world:.256}/{own}"));
                let position =
                    along.map_or(DVec2::new(entry.world_x, entry.world_y), |along| end * along);
                levels.push(Level {
                    depth: entry.world_depth,
                    ..Level::new(name, position, entry.size())?
                });
                end += entry.size().as_dvec2();
            }
        }
        Ok(levels)
    }
}

impl LayerDefinition {
    /// The share of the camera's movement that the layer moves along with.
    pub fn parallax_factor(&self) -> DVec2 {
        DVec2::new(self.parallax_factor_x, self.parallax_factor_y)
    }

    /// With parallax scaling, the scale of both axes. The horizontal factor alone decides it.
    pub fn parallax_scale(&self) -> Option<f64> {
        self.parallax_scaling.unwrap_or(true).then(|| (1.0 - self.parallax_factor_x).max(0.01))
    }
}

impl Entity {
    pub fn size(&self) -> DVec2 {
        DVec2::new(self.width, self.height)
    }

    pub fn tile_area(&self) -> Result<Option<TileArea>> {
        if self.tile.is_null() {
            return Ok(None);
        }
        // Before LDtk 1.0 the four numbers were a list.
        let number = |place: usize| {
            let value = self.tile.get(["x", "y", "w", "h"][place]);
            u16::try_from(value.unwrap_or(&self.tile["srcRect"][place]).as_u64()?).ok()
        };
        let read = || {
            let (x, y, width, height) = (number(0)?, number(1)?, number(2)?, number(3)?);
            let area = Rect::new(x.into(), y.into(), width.into(), height.into());
            Some(TileArea { tileset: self.tile["tilesetUid"].as_i64()?, area })
        };
        read().map(Some).ok_or_else(|| Error::damaged("its __tile is not a rectangle of a tileset"))
    }
}

impl LevelEntry<'_> {
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.px_wid, self.px_hei)
    }
}

/// A field that has no value is left out.
pub(crate) fn properties(fields: &[Field]) -> Result<Properties> {
    let named = |field: &Field| {
        let kind = field.kind.trim_start_matches("Array<").trim_end_matches('>');
        let within = |error: Error| error.within(format_args!("the field {:?}", field.name));
        Ok((field.name.clone(), property(kind, &field.value).map_err(within)?))
    };
    fields.iter().filter(|field| !field.value.is_null()).map(named).collect()
}

pub(crate) fn property(kind: &str, value: &Value) -> Result<Property> {
    let members = |members: &Map<String, Value>| {
        let member = |(name, value): (&String, _)| Ok((name.clone(), property("", value)?));
        members.iter().map(member).collect::<Result<_>>()
    };
    Ok(match (value, kind) {
        // A gap in a list keeps its place.
        (Value::Null, _) => Property::Class(Properties::new()),
        (Value::Bool(flag), _) => Property::Bool(*flag),
        (Value::Number(number), _) => match number.as_i64().filter(|_| kind != "Float") {
            Some(whole) => Property::Int(whole),
            None => Property::Float(number.as_f64().unwrap_or_default()),
        },
        (Value::String(text), "Color") => Property::Color(text.parse()?),
        (Value::String(text), "FilePath") => Property::File(text.clone()),
        (Value::String(text), _) => Property::String(text.clone()),
        (Value::Array(items), _) => {
            Property::List(items.iter().map(|item| property(kind, item)).collect::<Result<_>>()?)
        }
        (Value::Object(object), _) => Property::Class(members(object)?),
    })
}
