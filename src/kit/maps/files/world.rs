//! Several maps, each in its place.

use std::path::Path;

use super::{Wanted, open_maps, read_once};
use crate::formats::kind::FileKind;
use crate::formats::linked::{self, Linked};
use crate::{Atlas, IntoPoint, Level, Result, Tilemap};

/// The words for a file that has levels.
pub(super) const WORLD: &str = "an LDtk project or a Tiled world";

/// Every map of a Tiled world or an LDtk project. Art that they share is in the atlas once.
///
/// ```no_run
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let mut scene = Scene::new(&atlas, [320, 180])?;
/// let world = MapWorld::open(&atlas, "overworld.world")?;
/// scene.draw_world(&world, [0.0, 0.0], 0.0)?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MapWorld {
    /// Each map with its place, from the back to the front.
    pub maps: Vec<(Level, Tilemap)>,
}

impl MapWorld {
    /// Reads every map, as [`Tilemap::open`] does one.
    pub fn open(atlas: &Atlas, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { maps: open_maps(atlas, path.as_ref(), Wanted::All)?.0 })
    }

    /// Like [`open`](Self::open), for files that are in memory, as in [`Tilemap::open_with`].
    pub fn open_with<B: AsRef<[u8]>>(
        atlas: &Atlas,
        name: &str,
        file: impl FnMut(&str) -> Option<B>,
    ) -> Result<Self> {
        Ok(Self { maps: linked::in_memory(name, file, read_once(atlas, Wanted::All))? })
    }

    /// Lists a file's levels and reads none of them, so that a game can
    /// [open](Tilemap::open_level) only those that are near.
    pub fn levels(path: impl AsRef<Path>) -> Result<Vec<Level>> {
        Ok(linked::on_disk(path.as_ref(), list)?.0)
    }

    /// The frontmost map that covers a point of the world.
    pub fn map_at<K>(&self, point: impl IntoPoint<K>) -> Option<&(Level, Tilemap)> {
        let pixel = point.into_point().floor().as_ivec2();
        self.maps.iter().rev().find(|(level, _)| level.area().contains(pixel))
    }
}

#[cfg_attr(not(feature = "tiled"), allow(unused_variables))]
fn list(bytes: &[u8], path: &Path, linked: &mut Linked<'_>) -> Result<Vec<Level>> {
    match FileKind::of(bytes) {
        #[cfg(feature = "ldtk")]
        Some(FileKind::Ldtk) => {
            crate::formats::ldtk::Project::parse(&crate::art::files::text(bytes)?)?.levels()
        }
        #[cfg(not(feature = "ldtk"))]
        Some(kind @ FileKind::Ldtk) => Err(kind.needs("ldtk")),
        #[cfg(feature = "tiled")]
        Some(FileKind::TiledWorld) => crate::formats::tiled::world::levels(bytes, path, linked),
        #[cfg(not(feature = "tiled"))]
        Some(kind @ FileKind::TiledWorld) => Err(kind.needs("tiled")),
        Some(other) => Err(other.is_not(WORLD)),
        None => Err(crate::Error::damaged(format!("this is not {WORLD}, or it is damaged"))),
    }
}
