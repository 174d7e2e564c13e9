//! Objects and their templates.

use std::path::Path;

use glam::DVec2;

use super::Reader;
use crate::formats::linked;
use crate::formats::tiled::node::{self, Node, wrong};
use crate::formats::tiled::properties;
use crate::{Error, MapObject, ObjectShape, Result, Tile};

impl Reader<'_, '_> {
    /// The objects of a group in the file at `path`, in the file's order.
    pub(super) fn objects(&mut self, group: &Node<'_>, path: &Path) -> Result<Vec<MapObject>> {
        let object = |node: &Node<'_>| {
            let template = node.filled("template").map(|name| linked::resolve(path, &name));
            let base = template.map_or(Ok(MapObject::default()), |path| self.template(&path));
            base.and_then(|base| read(node, base)).map_err(|error| {
                error.within(format_args!("object {}", node.text("id").unwrap_or_default()))
            })
        };
        group.children(&["object"], "objects")?.iter().map(object).collect()
    }

    fn template(&mut self, path: &Path) -> Result<MapObject> {
        if let Some((object, length)) = self.templates.get(path) {
            // Every use is a copy, so every use counts.
            return self.linked.count_bytes(*length).map(|()| object.clone());
        }
        let bytes = self.linked.bytes(path)?;
        let object = node::parse(&bytes, "template", |root| {
            let object = root.child("object")?.ok_or_else(|| Error::damaged("it has no object"))?;
            let mut object = read(&object, MapObject::default())?;
            if let ObjectShape::Tile(tile) = &mut object.shape {
                tile.id = self.id_in_map(root, path, tile.id)?;
            }
            Ok(object)
        });
        let object = object.map_err(|error| error.in_file(path))?;
        self.templates.insert(path.to_owned(), (object.clone(), bytes.len()));
        Ok(object)
    }

    /// A template numbers its tile in its own way. Tiled always lists its tileset in the map too.
    fn id_in_map(&self, template: &Node<'_>, path: &Path, id: u32) -> Result<u32> {
        let tileset = template.child("tileset")?;
        let tileset = tileset.ok_or_else(|| Error::damaged("its tile has no tileset"))?;
        let source = tileset.text("source").unwrap_or_default();
        let first = self.tilesets.get(&linked::tidy(&linked::resolve(path, &source)));
        let first = first.ok_or_else(|| {
            Error::damaged(format!("its tileset {source:?} is not one of the map's tilesets"))
        })?;
        let id = (first + id + 1).checked_sub(tileset.require("firstgid")?);
        id.ok_or_else(|| Error::damaged("its gid is below its tileset's firstgid"))
    }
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
        shape: shape(node)?.unwrap_or(base.shape),
        properties: base.properties,
    })
}

fn shape(node: &Node<'_>) -> Result<Option<ObjectShape>> {
    if let Some(tile) = node.whole("gid")?.and_then(Tile::from_word) {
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
