//! Objects and their templates.

use std::path::Path;
use std::sync::Arc;

use glam::DVec2;

use super::{Reader, data, isometric};
use crate::formats::linked;
use crate::formats::tiled::node::{self, Node, wrong};
use crate::formats::tiled::properties;
use crate::{Error, MapObject, ObjectShape, Orientation, Result, Tile, TileKind, limits};

pub(super) struct Template {
    /// If the file cannot be read, this is a blank object with a lost tile.
    object: MapObject,
    is_lost: bool,
    /// The length of its file.
    bytes: usize,
}

impl Reader<'_, '_, '_> {
    /// The objects of a layer in the map at `path`, in the order of drawing.
    pub(super) fn layer_objects(
        &mut self,
        layer: &Node<'_>,
        path: &Path,
    ) -> Result<Vec<MapObject>> {
        let mut objects = Vec::new();
        for node in layer.children(&["object"], "objects")? {
            let mut object = self.object(&node, path)?;
            self.inherit(&mut object)?;
            objects.push(object);
        }
        if layer.word("draworder", &[("topdown", true), ("index", false)])? {
            objects.sort_by(|a, b| a.position.y.total_cmp(&b.position.y));
        }
        if let Orientation::Isometric { rows } = self.map.grid.orientation() {
            let cell = self.map.cell_size().as_dvec2();
            objects.iter_mut().for_each(|object| isometric::project(object, cell, rows));
        }
        Ok(objects)
    }

    /// The collision shapes of a tile in the file at `path`.
    pub(super) fn shapes(&mut self, group: &Node<'_>, path: &Path) -> Result<Vec<MapObject>> {
        group.children(&["object"], "objects")?.iter().map(|node| self.object(node, path)).collect()
    }

    /// Gives a tile object whatever class and properties it lacks and its tile has.
    fn inherit(&mut self, object: &mut MapObject) -> Result {
        let ObjectShape::Tile(tile) = object.shape else { return Ok(()) };
        let Some(TileKind { class, properties, .. }) = self.map.kind(tile.id) else {
            return Ok(());
        };
        // Every object has a copy, so every copy counts.
        let measured = || class.len() + format!("{properties:?}").len();
        self.loader
            .linked
            .count_bytes(*self.inherited_bytes.entry(tile.id).or_insert_with(measured))?;
        if object.class.is_empty() {
            object.class.clone_from(class);
        }
        let own = std::mem::replace(&mut object.properties, properties.clone());
        object.properties.extend(own);
        Ok(())
    }

    /// An object in the file at `path`, with what its template gives it.
    fn object(&mut self, node: &Node<'_>, path: &Path) -> Result<MapObject> {
        let own = |base| read(node, base).map_err(|error| in_object(node, error));
        let Some(name) = node.filled("template") else { return own(MapObject::default()) };
        let key = (linked::resolve(path, &name), self.may_add_tilesets);
        if !self.templates.contains_key(&key) {
            let template = self.template(&key.0)?;
            self.templates.insert(key.clone(), template);
        }
        let template = &self.templates[&key];
        // Every use is a copy, so every use counts.
        self.loader.linked.count_bytes(template.bytes)?;
        let mut object = own(template.object.clone())?;
        // Even a tile of its own may have had its size or its angle from the template.
        if template.is_lost && matches!(object.shape, ObjectShape::Tile(_)) {
            object.shape = template.object.shape.clone();
        }
        Ok(object)
    }

    /// What is wrong with a template or its tile is kept for whatever draws it.
    fn template(&mut self, path: &Path) -> Result<Template> {
        let template = self.loader.linked.bytes(path).and_then(|bytes| {
            let object = node::parse(&bytes, "template", |root| self.object_of(root, path));
            let object = object.map_err(|error| error.in_file(path))?;
            Ok(Template { object, is_lost: false, bytes: bytes.len() })
        });
        template.or_else(|error| {
            let shape = ObjectShape::Tile(self.loader.lost_tile(&mut self.map, error)?);
            let object = MapObject { shape, ..MapObject::default() };
            Ok(Template { object, is_lost: true, bytes: 0 })
        })
    }

    fn object_of(&mut self, template: &Node<'_>, path: &Path) -> Result<MapObject> {
        let object = template.child("object")?.ok_or_else(|| Error::damaged("it has no object"))?;
        let mut object = read(&object, MapObject::default())?;
        if let ObjectShape::Tile(tile) = &mut object.shape {
            tile.id = match self.id_in_map(template, path, tile.id) {
                Ok(id) => id,
                Err(error) => self.loader.lost_tile(&mut self.map, error.in_file(path))?.id,
            };
        }
        Ok(object)
    }

    /// A template numbers its tile in its own way, and the map need not list its tileset.
    fn id_in_map(&mut self, template: &Node<'_>, path: &Path, id: u32) -> Result<u32> {
        let tileset = template.child("tileset")?.filter(|it| it.filled("source").is_some());
        let tileset = tileset.ok_or_else(|| Error::damaged("its tile has no tileset"))?;
        let source = tileset.text("source").unwrap_or_default();
        let place = linked::tidy(&linked::resolve(path, &source));
        if !self.tilesets.contains_key(&place) && std::mem::take(&mut self.may_add_tilesets) {
            let added = self.tileset(&tileset, self.map.measures.kinds.len() as u32 + 1, path);
            self.may_add_tilesets = true;
            added?;
        }
        let first = self.tilesets.get(&place).ok_or_else(|| {
            Error::damaged(format!("its tileset {source:?} is not one of the map's tilesets"))
        })?;
        let own = (id + 1).checked_sub(tileset.require("firstgid")?);
        let own = own.ok_or_else(|| Error::damaged("its gid is below its tileset's firstgid"))?;
        let id = first + own;
        if id >= limits::FRAMES as u32 || self.first_ids.range(..=id).next_back() != Some(first) {
            return Err(Error::not_found(format!("its tileset {source:?} has no tile {own}")));
        }
        // If the tile is missing, no later tileset may take its id.
        let kinds = Arc::make_mut(&mut self.map.measures.kinds);
        if self.may_add_tilesets && kinds.len() <= id as usize {
            kinds.resize(id as usize + 1, None);
        }
        Ok(id)
    }
}

fn in_object(node: &Node<'_>, error: Error) -> Error {
    error.within(format_args!("object {}", node.text("id").unwrap_or_default()))
}

/// What the node leaves out is taken from `base`.
fn read(node: &Node<'_>, mut base: MapObject) -> Result<MapObject> {
    base.properties.extend(properties::read(node)?);
    Ok(MapObject {
        id: node.whole("id")?.unwrap_or(0),
        name: node.filled("name").map_or(base.name, Into::into),
        class: node.class().unwrap_or(base.class),
        position: node.pair(["x", "y"], base.position)?,
        size: node.pair(["width", "height"], base.size)?,
        angle: node.number("rotation")?.map_or(base.angle, f64::to_radians),
        hidden: node.flag("visible")?.map_or(base.hidden, |visible| !visible),
        opacity: node.number("opacity")?.map_or(base.opacity, |it| it.clamp(0.0, 1.0)),
        shape: shape(node)?.unwrap_or(base.shape),
        properties: base.properties,
    })
}

pub(super) fn tile(object: &Node<'_>) -> Result<Option<Tile>> {
    data::gid_of(object).map(|gid| data::tile(gid, false))
}

fn shape(node: &Node<'_>) -> Result<Option<ObjectShape>> {
    if let Some(tile) = tile(node)? {
        return Ok(Some(ObjectShape::Tile(tile)));
    }
    let has = |name: &str| match node {
        Node::Xml(_) => node.child(name).is_ok_and(|child| child.is_some()),
        Node::Json(_) => node.raw(name).is_some_and(|raw| raw.get() != "false"),
    };
    let names = ["ellipse", "capsule", "point", "polygon", "polyline", "text"];
    Ok(Some(match names.into_iter().find(|name| has(name)) {
        None => return Ok(None),
        Some("ellipse") => ObjectShape::Ellipse,
        Some("capsule") => ObjectShape::Capsule,
        Some("point") => ObjectShape::Point,
        Some(name @ "polygon") => ObjectShape::Polygon(points(node, name)?),
        Some(name @ "polyline") => ObjectShape::Polyline(points(node, name)?),
        Some(name) => {
            let words =
                |text: Node<'_>| text.text("text").unwrap_or(text.inner_text()).into_owned();
            ObjectShape::Text(node.child(name)?.map(words).unwrap_or_default())
        }
    }))
}

fn points(object: &Node<'_>, name: &str) -> Result<Vec<DVec2>> {
    let list = object.children(&[name], name)?;
    let Some(text) = list.first().and_then(|element| element.text("points")) else {
        return list.iter().map(|point| point.pair(["x", "y"], DVec2::ZERO)).collect();
    };
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(DVec2::new(x.parse().ok()?, y.parse().ok()?)).filter(|point| point.is_finite())
    };
    let checked = |pair| point(pair).ok_or_else(|| wrong("a point", pair, "two numbers, x,y"));
    text.split_whitespace().map(checked).collect()
}
