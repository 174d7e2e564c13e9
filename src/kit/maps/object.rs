//! What a map hands to the game: objects and custom properties.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;

use super::patch::Patch;
use crate::{Color, Tile};

/// A spawn point, a trigger, a path or a loose tile. Only tiles and art are drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct MapObject {
    /// The number by which [`Property::Object`] names it.
    pub id: u32,
    /// Its name, which need not be unique.
    pub name: String,
    /// A word of the game's choosing.
    pub class: String,
    /// Pixels from its layer's origin to its top-left corner, or to a tile's
    /// [anchor](crate::TileKind::anchor).
    pub position: DVec2,
    /// Pixels. A tile is scaled to this unless it is zero.
    pub size: DVec2,
    /// Radians clockwise about its position.
    pub angle: f64,
    /// Whether its tile or art is left undrawn.
    pub hidden: bool,
    /// That of its tile or art, from 0 to 1.
    pub opacity: f64,
    /// What it is.
    pub shape: ObjectShape,
    /// The game's own data. A tile object from a file also has those of its tile, and its class.
    pub properties: Properties,
}

impl MapObject {
    /// Whether it is neither hidden nor wholly transparent.
    pub(super) fn is_shown(&self) -> bool {
        !self.hidden && self.opacity != 0.0
    }
}

impl Default for MapObject {
    /// An empty rectangle at the origin, with an opacity of 1.
    fn default() -> Self {
        let (id, name, class, position, size, angle, hidden, shape, properties) =
            Default::default();
        Self { id, name, class, position, size, angle, hidden, opacity: 1.0, shape, properties }
    }
}

/// What a [`MapObject`] is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ObjectShape {
    /// Its box.
    #[default]
    Rectangle,
    /// The ellipse that fills its box.
    Ellipse,
    /// Its box with the shorter sides rounded.
    Capsule,
    /// Its position.
    Point,
    /// A closed line through points that are measured from its position.
    Polygon(Vec<DVec2>),
    /// An open one.
    Polyline(Vec<DVec2>),
    /// Words in its box.
    Text(String),
    /// A tile in its box.
    Tile(Tile),
    /// Its box, with the art that an LDtk entity shows there.
    Art(ObjectArt),
}

/// An LDtk entity's tile, fitted to the box that the file gives the entity. It follows its object's
/// position and opacity, but not its size or angle.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectArt {
    pub(super) patches: Arc<[Patch]>,
}

/// Custom properties by name.
pub type Properties = BTreeMap<String, Property>;

/// The value of a custom property.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// A tick box.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any number.
    Float(f64),
    /// Text, or the name of an enum's value.
    String(String),
    /// A colour. One that is not set is transparent.
    Color(Color),
    /// A path as its file gives it.
    File(String),
    /// An object's id, or 0 for none.
    Object(u32),
    /// The members of a custom class that differ from its defaults.
    Class(Properties),
    /// Values in order.
    List(Vec<Property>),
}
