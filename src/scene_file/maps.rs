//! The scene file's maps.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::DVec2;

use super::keys::Keys;
use crate::{Atlas, Batch, Orientation, Result, Scene, Tilemap, Walls};

/// Maps, each with the place of its origin.
type Placed = Vec<(DVec2, Tilemap)>;

/// Reads each file or level once, however often it is drawn.
pub(super) struct Maps {
    atlas: Atlas,
    folder: PathBuf,
    read: HashMap<(PathBuf, Option<String>), Placed>,
}

pub(super) struct MapDraw {
    maps: Placed,
    /// Each with the place of its origin.
    walls: Vec<(DVec2, Walls)>,
    /// Each with the scene's layer on which its art is drawn.
    casters: Vec<(Batch, i32)>,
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
        let level = keys.take("level", "a level's name")?;
        let at = keys.point("at")?.unwrap_or_default();
        let moved: BTreeMap<String, i32> =
            keys.take("layers", "an object of names and whole numbers")?.unwrap_or_default();
        let tiled_parallax = keys.flag("tiled_parallax")?.unwrap_or_default();
        let mut names = |key: &'static str| -> Result<(&'static str, Vec<String>)> {
            Ok((key, keys.take(key, "a list of names of layers")?.unwrap_or_default()))
        };
        let (walls, collision_walls) = (names("walls")?, names("collision_walls")?);
        let casters = names("casters")?;
        keys.finish()?;

        let mut maps = match self.read.entry((path, level)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let (maps, read) = open(&self.atlas, &new.key().0, new.key().1.as_deref())?;
                sources.extend(read);
                new.insert(maps).clone()
            }
        };
        for (name, above) in moved {
            // In a world, it is enough that one map has the layer.
            let moves = maps.iter_mut().map(|(_, map)| {
                map.find_layer(&name).map(|index| map.layers_mut()[index].layer = above)
            });
            moves.reduce(Result::or).transpose()?;
        }
        let corner = maps.iter().map(|(origin, map)| origin + corner(map)).reduce(DVec2::min);
        for (origin, map) in &mut maps {
            for outermost in map.layers_mut().iter_mut().filter(|layer| layer.group.is_none()) {
                outermost.layer = outermost.layer.saturating_add(layer);
            }
            map.settings_mut().parallax_origin.take_if(|_| !tiled_parallax);
            *origin = at + (*origin - corner.unwrap_or_default());
        }
        let mut walls = of_layers(&maps, walls, |map, index, at| Ok((at, map.walls(index)?)))?;
        walls.extend(of_layers(&maps, collision_walls, |map, index, at| {
            Ok((at, map.collision_walls(index)?))
        })?);
        let casters = of_layers(&maps, casters, |map, index, at| {
            Ok((map.casters(index, at)?, map.scene_layer(index)))
        })?;
        Ok(MapDraw { maps, walls, casters })
    }
}

/// What `make` gives for each layer that a key names, in each map that has it. At least one must.
fn of_layers<T>(
    maps: &Placed,
    (key, names): (&str, Vec<String>),
    make: impl Fn(&Tilemap, usize, DVec2) -> Result<T>,
) -> Result<Vec<T>> {
    let mut made = Vec::new();
    let outcome = names.iter().try_for_each(|name| {
        maps.iter().map(|(_, map)| map.find_layer(name)).reduce(Result::or).transpose()?;
        maps.iter().try_for_each(|(origin, map)| {
            let Ok(index) = map.find_layer(name) else { return Ok(()) };
            make(map, index, *origin).map(|it| made.push(it))
        })
    });
    outcome.map(|()| made).map_err(|error| error.within(format_args!("\"{key}\"")))
}

/// Pixels from a map's origin to its top-left corner.
fn corner(map: &Tilemap) -> DVec2 {
    let mut margin = DVec2::ZERO;
    // Tiled's pictures of other grids leave room for layers that are moved up or to the left.
    if map.grid().orientation() != Orientation::Orthogonal {
        let layers = map.layers();
        let groups: HashSet<_> = layers.iter().filter_map(|layer| layer.group).collect();
        let leaves = (0..layers.len()).filter(|index| !groups.contains(index));
        margin = leaves.map(|index| map.layer_origin(index).floor()).fold(margin, DVec2::min);
    }
    margin
        + match map.grid().orientation() {
            // Where an infinite map's picture starts, although its diamond may reach further left.
            Orientation::Isometric { .. } => {
                (map.bounds().min.as_dvec2().element_sum() * map.cell_size().as_dvec2() / 2.0)
                    .floor()
            }
            _ => map.pixel_bounds().min.as_dvec2(),
        }
}

impl MapDraw {
    pub fn record(&self, scene: &mut Scene, time: f64) -> Result {
        self.walls.iter().try_for_each(|(origin, walls)| scene.draw_walls(walls, *origin))?;
        self.casters.iter().try_for_each(|(batch, layer)| scene.draw_batch(batch, *layer))?;
        self.maps.iter().try_for_each(|(origin, map)| scene.draw_map(map, *origin, time))
    }
}

#[cfg(any(feature = "ldtk", feature = "tiled"))]
fn open(atlas: &Atlas, path: &Path, level: Option<&str>) -> Result<(Placed, Vec<PathBuf>)> {
    use crate::kit::maps::files::{Wanted, open_maps};

    let (maps, read) = open_maps(atlas, path, level.map_or(Wanted::Picture, Wanted::Named))?;
    Ok((maps.into_iter().map(|(level, map)| (level.position.as_dvec2(), map)).collect(), read))
}

#[cfg(not(any(feature = "ldtk", feature = "tiled")))]
fn open(_: &Atlas, path: &Path, _: Option<&str>) -> Result<(Placed, Vec<PathBuf>)> {
    Err(crate::Error::unsupported("a map needs Quarrel's `tiled` or `ldtk` feature").in_file(path))
}
