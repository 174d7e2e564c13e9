//! The scene file's maps.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use glam::DVec2;

use super::keys::Keys;
use crate::{Atlas, Result, Scene, Tilemap};

/// Reads each file once, however often it is drawn.
pub(super) struct Maps {
    atlas: Atlas,
    folder: PathBuf,
    read: HashMap<PathBuf, Tilemap>,
}

pub(super) struct MapDraw {
    map: Tilemap,
    origin: DVec2,
}

impl Maps {
    pub fn new(atlas: &Atlas, folder: &Path) -> Self {
        Self { atlas: atlas.clone(), folder: folder.to_owned(), read: HashMap::new() }
    }

    pub fn draw(
        &mut self,
        layer: i32,
        sources: &mut Vec<PathBuf>,
        keys: &mut Keys<'_>,
    ) -> Result<MapDraw> {
        let path = keys.require_path("map", &self.folder)?;
        let at = keys.point("at")?.unwrap_or_default();
        let moved: BTreeMap<String, i32> =
            keys.take("layers", "an object of names and whole numbers")?.unwrap_or_default();
        let tiled_parallax = keys.flag("tiled_parallax")?.unwrap_or_default();
        keys.finish()?;

        let mut map = match self.read.entry(path) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let (map, read) = open(&self.atlas, new.key())?;
                sources.extend(read);
                new.insert(map).clone()
            }
        };
        for (name, above) in moved {
            let index = map.find_layer(&name)?;
            map.layers_mut()[index].layer = above;
        }
        for outermost in map.layers_mut().iter_mut().filter(|layer| layer.group.is_none()) {
            outermost.layer = outermost.layer.saturating_add(layer);
        }
        map.settings_mut().parallax_origin.take_if(|_| !tiled_parallax);
        let origin = at - map.bounds().min.as_dvec2() * map.cell_size().as_dvec2();
        Ok(MapDraw { map, origin })
    }
}

impl MapDraw {
    pub fn record(&self, scene: &mut Scene, time: f64) -> Result {
        scene.draw_map(&self.map, self.origin, time)
    }
}

#[cfg(feature = "tiled")]
fn open(atlas: &Atlas, path: &Path) -> Result<(Tilemap, Vec<PathBuf>)> {
    Tilemap::open_with_sources(atlas, path)
}

#[cfg(not(feature = "tiled"))]
fn open(_: &Atlas, path: &Path) -> Result<(Tilemap, Vec<PathBuf>)> {
    Err(crate::Error::invalid("a map needs Quarrel's `tiled` feature").in_file(path))
}
