//! The order in which a frame's cels are painted, and what that will cost.

use super::document::{Cel, Document, Encoding, Frame};
use crate::formats::texels;
use crate::{Error, Rect, Result};

/// What is painted on one surface, from the bottom up.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Stack {
    /// The part of the canvas that the items cover.
    pub bounds: Rect,
    pub items: Vec<Item>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// `bounds` lies in the canvas. `stored` counts the texels or tiles of the whole picture.
    Cel { cel: Cel, bounds: Rect, stored: u64 },
    /// A group that is painted apart and then blended as one layer.
    Group { layer: usize, stack: Stack },
}

impl Stack {
    pub fn of(document: &Document, frame: &Frame) -> Result<Self> {
        Self::at_depth(document, &frame.cels.values().copied().collect::<Vec<_>>(), 0)
    }

    /// `cels` are in the order of their layers, and share their first `depth` groups.
    fn at_depth(document: &Document, cels: &[Cel], depth: usize) -> Result<Self> {
        let group = |cel: &Cel| document.layers[cel.layer].groups.get(depth).copied();
        let mut items = Vec::new();
        for run in cels.chunk_by(|a, b| group(a).is_some() && group(a) == group(b)) {
            items.push(match group(&run[0]) {
                Some(layer) => {
                    Item::Group { layer, stack: Self::at_depth(document, run, depth + 1)? }
                }
                None => Item::cel(document, run[0])?,
            });
        }
        items.retain(|item| !item.bounds().is_empty());
        items.sort_by_key(|item| {
            let (layer, z_index) = match item {
                Item::Cel { cel, .. } => (&document.layers[cel.layer], cel.z_index),
                Item::Group { layer, .. } => (&document.layers[*layer], 0),
            };
            (!layer.background, layer.rank + i64::from(z_index), z_index)
        });
        let bounds = items.iter().map(Item::bounds).fold(Rect::default(), Rect::union);
        Ok(Self { bounds, items })
    }

    /// The texels that painting inflates or blends.
    pub fn painted_texels(&self) -> u64 {
        let painted = |item: &Item| match item {
            Item::Cel { bounds, stored, .. } => texels(bounds.size()).max(*stored),
            Item::Group { stack, .. } => texels(stack.bounds.size()) + stack.painted_texels(),
        };
        self.items.iter().map(painted).sum()
    }

    /// The most texels of surfaces that painting holds at once.
    pub fn held_texels(&self) -> u64 {
        let held = |item: &Item| match item {
            Item::Cel { .. } => 0,
            Item::Group { stack, .. } => stack.held_texels(),
        };
        texels(self.bounds.size()) + self.items.iter().map(held).max().unwrap_or(0)
    }
}

impl Item {
    fn cel(document: &Document, cel: Cel) -> Result<Self> {
        let (picture, layer) = (&document.pictures[cel.picture], &document.layers[cel.layer]);
        let mut size = picture.size;
        if let Encoding::Tilemap(_) = picture.encoding {
            let Some(tileset) = layer.tileset.and_then(|id| document.tilesets.get(&id)) else {
                let name = &layer.name;
                return Err(Error::unsupported(format!(
                    "the tileset of {name:?} is not in this file"
                )));
            };
            size *= tileset.tile_size;
        }
        let canvas = Rect::new(0, 0, document.size.x, document.size.y);
        let bounds = Rect::new(cel.at.x, cel.at.y, size.x, size.y).intersection(canvas);
        Ok(Self::Cel { cel, bounds, stored: texels(picture.size) })
    }

    fn bounds(&self) -> Rect {
        match self {
            Self::Cel { bounds, .. } => *bounds,
            Self::Group { stack, .. } => stack.bounds,
        }
    }
}
