//! The plain data of a tilemap, whether it is read from a file or made in code.

use std::time::Duration;

use glam::{DVec2, IVec2, UVec2};

use crate::{Animation, Blend, Color, Direction, Frame, MapObject, Properties};

/// What one cell of a [`Tilemap`](crate::Tilemap) holds: a kind of tile, and which way round it lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tile {
    /// Its place among the map's kinds. For a Tiled map this is the global tile ID less one, so the
    /// first tileset's tiles have the IDs that Tiled shows.
    pub id: u32,
    /// Whether x and y are swapped. This comes before the flips.
    pub transposed: bool,
    /// Whether left and right are mirrored.
    pub flip_x: bool,
    /// Whether top and bottom are mirrored.
    pub flip_y: bool,
    /// Sixths of a turn clockwise about its middle, as a hexagon's tile may make in its cell. This
    /// comes after the flips.
    pub sixths: u8,
}

impl Tile {
    /// A tile as it was drawn.
    pub const fn new(id: u32) -> Self {
        Self { id, transposed: false, flip_x: false, flip_y: false, sixths: 0 }
    }

    /// The highest id that a cell can hold.
    pub(super) const LAST_ID: u32 = (1 << 26) - 2;

    /// A cell's word has the id plus one in its low 26 bits, or 0 for no tile. Then come the sixths
    /// and the three flags.
    #[inline]
    pub(super) fn from_word(word: u32) -> Option<Self> {
        let flag = |bit: u32| word >> bit & 1 != 0;
        let (id, sixths) = ((word & (Self::LAST_ID + 1)).checked_sub(1)?, (word >> 26 & 7) as u8);
        Some(Self { id, sixths, transposed: flag(29), flip_y: flag(30), flip_x: flag(31) })
    }

    pub(super) fn word(self) -> u32 {
        let [transposed, x, y] = [self.transposed, self.flip_x, self.flip_y].map(u32::from);
        let id = self.id.min(Self::LAST_ID) + 1;
        id | u32::from(self.sixths % 6) << 26 | transposed << 29 | y << 30 | x << 31
    }
}

/// What every [`Tile`] of one id looks like and means.
#[derive(Clone, Debug, PartialEq)]
pub struct TileKind {
    /// Its art, which stands on the bottom-left corner of its cell whatever its size and pivot.
    pub animation: Animation,
    /// Texels by which the art is moved.
    pub offset: IVec2,
    /// The point of a tile object that lies at its position, from [0, 0] at the top left to
    /// [1, 1] at the bottom right.
    pub anchor: DVec2,
    /// Pixels to scale every frame to. With `None` each has its own size.
    pub size: Option<UVec2>,
    /// Whether scaled art keeps its proportions, centred in the room that it has.
    pub keeps_proportions: bool,
    /// A word of the game's choosing.
    pub class: String,
    /// The game's own data.
    pub properties: Properties,
    /// Collision shapes, measured from the art's top-left corner.
    pub shapes: Vec<MapObject>,
}

impl From<Frame> for TileKind {
    fn from(frame: Frame) -> Self {
        let still = Animation::new([(frame, Duration::ZERO)], Direction::Forward, None);
        still.expect("one frame is enough").into()
    }
}

impl From<Animation> for TileKind {
    fn from(animation: Animation) -> Self {
        Self {
            animation,
            offset: IVec2::ZERO,
            anchor: DVec2::Y,
            size: None,
            keeps_proportions: false,
            class: String::new(),
            properties: Properties::new(),
            shapes: Vec::new(),
        }
    }
}

/// How one layer of a [`Tilemap`](crate::Tilemap) is drawn: its image, then its cells, then its
/// tile objects.
///
/// A layer in a group is shown only if the group is. It adds the group's `offset`, `layer` and
/// `sort_offset` to its own, and multiplies by the group's `parallax`, `opacity` and `tint`.
/// It is `followed` if the group is, and takes the group's `id` if it has none.
#[derive(Clone, Debug, PartialEq)]
pub struct MapLayer {
    /// The name to find it by.
    pub name: String,
    /// A word of the game's choosing.
    pub class: String,
    /// The index of the earlier layer that is its group.
    pub group: Option<usize>,
    /// The scene's layer that it is drawn on. If that is y-sorted, each tile sorts by the bottom of
    /// a rectangular cell or the middle of any other, and each object by its own bottom.
    pub layer: i32,
    /// Pixels added to y for sorting.
    pub sort_offset: f64,
    /// Whether it is drawn.
    pub visible: bool,
    /// Pixels from the map's origin to the layer's.
    pub offset: DVec2,
    /// Unless it is 1, this takes the place of the scene layer's camera factor.
    pub parallax: DVec2,
    /// From 0 to 1.
    pub opacity: f64,
    /// Multiplies colour and alpha.
    pub tint: Color,
    /// How it meets what is below it.
    pub blend: Blend,
    /// A number of the game's choosing, which picking gives back for all that the layer draws.
    pub id: Option<u64>,
    /// As [`Sprite::followed`](crate::Sprite::followed), for a map that moves, such as a ship.
    pub followed: bool,
    /// A picture whose top-left corner lies at the layer's origin. One that is larger than a frame,
    /// and an LDtk level's background, are kept apart and drawn while this is `None`.
    pub image: Option<Frame>,
    /// Whether the image repeats without end along x, and along y.
    pub repeat: [bool; 2],
    /// The game's own data.
    pub properties: Properties,
}

impl MapLayer {
    /// A visible layer that is drawn as it is, on the scene's layer 0.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            class: String::new(),
            group: None,
            layer: 0,
            sort_offset: 0.0,
            visible: true,
            offset: DVec2::ZERO,
            parallax: DVec2::ONE,
            opacity: 1.0,
            tint: Color::WHITE,
            blend: Blend::Normal,
            id: None,
            followed: false,
            image: None,
            repeat: [false; 2],
            properties: Properties::new(),
        }
    }
}

/// The settings that apply to every layer of a [`Tilemap`](crate::Tilemap).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapSettings {
    /// Whether a row's cells are drawn from right to left, and whether rows are drawn from the
    /// bottom up. It shows where the tiles of an orthogonal map overlap.
    pub reversed: [bool; 2],
    /// Layers of different parallax line up when the middle of the canvas is on this point of the
    /// map, as in Tiled's editor. With `None` they line up when the camera is at [0, 0].
    pub parallax_origin: Option<DVec2>,
    /// A colour for [`Scene::set_background`](crate::Scene::set_background). The map does not draw it.
    pub background: Option<Color>,
    /// A word of the game's choosing.
    pub class: String,
    /// The game's own data.
    pub properties: Properties,
}
