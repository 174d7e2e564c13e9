//! Where one map lies among others.

use glam::{DVec2, IVec2, UVec2};

use crate::{Rect, Result, checked};

/// One level of an LDtk project, or one map of a Tiled world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// LDtk's identifier, or the map's file as the world names it. In a project of several worlds
    /// it is `WORLD/LEVEL`.
    pub name: String,
    /// Pixels from the world's origin to the map's.
    pub position: IVec2,
    /// In pixels. It is zero for a map that has not been read, if its world does not say.
    pub size: UVec2,
    /// Levels of greater depth lie in front.
    pub depth: i32,
}

impl Level {
    pub(crate) fn new(name: String, position: DVec2, size: UVec2) -> Result<Self> {
        let position = checked::pixel("its position", position)
            .map_err(|error| error.within(format_args!("the level {name:?}")))?;
        Ok(Self { name, position, size, depth: 0 })
    }

    /// The pixels of the world that it covers.
    pub fn area(&self) -> Rect {
        Rect::new(self.position.x, self.position.y, self.size.x, self.size.y)
    }
}
