//! What an Aseprite file holds, with its texels still compressed.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{IVec2, UVec2};

use super::blend::Blend;
use crate::Color;

pub(super) struct Document<'a> {
    pub size: UVec2,
    pub mode: Mode,
    /// From the bottom up, with each group just before its children.
    pub layers: Vec<Layer>,
    /// At least one.
    pub frames: Vec<Frame>,
    /// The pictures that cels show. Linked cels show the same one.
    pub pictures: Vec<Picture<'a>>,
    /// By id. Tilesets that are kept in another file are left out.
    pub tilesets: BTreeMap<u32, Tileset<'a>>,
    /// At least one. A frame may change the palette for itself and those after it.
    pub palettes: Vec<Vec<Color>>,
}

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Rgba,
    Grey,
    Indexed { transparent: u8 },
}

impl Mode {
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::Rgba => 4,
            Self::Grey => 2,
            Self::Indexed { .. } => 1,
        }
    }
}

pub(super) struct Layer {
    pub name: String,
    /// False if it or a group around it is hidden, or if it is a reference layer.
    pub shown: bool,
    pub background: bool,
    pub blend: Blend,
    pub opacity: u8,
    /// The groups around it that are painted apart and then blended, outermost first.
    pub groups: Vec<usize>,
    /// Its place among the layers that are painted together. A cel's z-index adds to this.
    pub rank: i64,
    pub tileset: Option<u32>,
}

pub(super) struct Frame {
    pub duration: Duration,
    /// An index into the document's palettes.
    pub palette: usize,
    /// By layer.
    pub cels: BTreeMap<usize, Cel>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cel {
    pub layer: usize,
    pub at: IVec2,
    pub opacity: u8,
    pub z_index: i16,
    /// An index into the document's pictures.
    pub picture: usize,
}

pub(super) struct Picture<'a> {
    /// In tiles for a tilemap, and otherwise in texels.
    pub size: UVec2,
    pub data: &'a [u8],
    pub encoding: Encoding,
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Raw,
    Compressed,
    /// Compressed words of 32 bits, one for each tile.
    Tilemap(TileMasks),
}

/// Which bits of a tile's word mean what.
#[derive(Clone, Copy)]
pub(super) struct TileMasks {
    pub id: u32,
    pub flip_x: u32,
    pub flip_y: u32,
    pub flip_diagonal: u32,
}

pub(super) struct Tileset<'a> {
    pub tile_size: UVec2,
    pub count: u32,
    /// False in files from before tile 0 came to mean "no tile".
    pub zero_is_empty: bool,
    /// The compressed texels of every tile, one under another.
    pub data: &'a [u8],
}
