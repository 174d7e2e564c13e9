//! Opens maps from the files of Tiled and LDtk.

pub(super) mod loader;
mod own_art;
pub(super) mod world;

use std::path::{Path, PathBuf};

use crate::formats::kind::FileKind;
use crate::formats::linked::{self, Linked};
use crate::{Atlas, Error, Level, Live, Result, Streamer, Tilemap};
use loader::Loader;
use own_art::{NewArt, OwnArt};

/// Which of a file's maps to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted<'a> {
    /// The only map, or a project's first level.
    First,
    Named(&'a str),
    All,
    /// All of a Tiled world, and otherwise the first.
    #[cfg_attr(not(feature = "scene-file"), allow(dead_code))]
    Picture,
}

type Maps = Vec<(Level, Tilemap)>;

impl Tilemap {
    /// Reads a Tiled map, or the first level of an LDtk project, with all the files that it uses,
    /// and adds its art to an atlas. The contents decide the format. After an error the atlas is as
    /// it was.
    ///
    /// ```no_run
    /// # use quarrel::*;
    /// let mut map = Tilemap::open(&Atlas::new(), "town.tmx")?;
    /// let trees = map.find_layer("Trees")?;
    /// map.layers_mut()[trees].layer = 1;
    /// for object in map.objects(map.find_layer("Spawns")?) {
    ///     println!("{} at {}", object.name, object.position);
    /// }
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn open(atlas: &Atlas, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::open_with_sources(atlas, path)?.0)
    }

    /// Like [`open`](Self::open), with the path of every file that was read.
    pub fn open_with_sources(
        atlas: &Atlas,
        path: impl AsRef<Path>,
    ) -> Result<(Self, Vec<PathBuf>)> {
        open_maps(atlas, path.as_ref(), Wanted::First).map(|(maps, sources)| (only(maps), sources))
    }

    /// Like [`open`](Self::open), for one [`Level`] of an LDtk project or a Tiled world.
    pub fn open_level(atlas: &Atlas, path: impl AsRef<Path>, level: &str) -> Result<Self> {
        Ok(only(open_maps(atlas, path.as_ref(), Wanted::Named(level))?.0))
    }

    /// Like [`open`](Self::open), for a map that the streamer [reloads](Streamer::open) when any of
    /// its files change. `set_up` makes the game's own changes to each reading. If that or the
    /// reading fails, the old map stays as it was.
    ///
    /// A tile keeps its frame, so pools, batches and targets that were made from it follow too.
    ///
    /// ```no_run
    /// # use quarrel::*;
    /// # let streamer = Streamer::new(&Atlas::new(), 32 << 20);
    /// # let mut scene = Scene::new(&streamer.atlas(), [320, 180])?;
    /// let town = Tilemap::live(&streamer, "town.tmx", |map| {
    ///     let trees = map.find_layer("Trees")?;
    ///     map.layers_mut()[trees].layer = 1;
    ///     Ok(())
    /// })?;
    /// scene.draw_map(&town.get(), [0.0, 0.0], 0.0)?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn live(
        streamer: &Streamer,
        path: impl AsRef<Path>,
        set_up: impl FnMut(&mut Self) -> Result + Send + 'static,
    ) -> Result<Live<Self>> {
        live(streamer, path.as_ref(), None, set_up)
    }

    /// Like [`live`](Self::live), for one [`Level`] of an LDtk project or a Tiled world.
    pub fn live_level(
        streamer: &Streamer,
        path: impl AsRef<Path>,
        level: &str,
        set_up: impl FnMut(&mut Self) -> Result + Send + 'static,
    ) -> Result<Live<Self>> {
        live(streamer, path.as_ref(), Some(level.to_owned()), set_up)
    }

    /// Like [`open`](Self::open), for files that are in memory. `file` is asked for them by name,
    /// as in [`Art::open_with`](crate::Art::open_with).
    pub fn open_with<B: AsRef<[u8]>>(
        atlas: &Atlas,
        name: &str,
        file: impl FnMut(&str) -> Option<B>,
    ) -> Result<Self> {
        linked::in_memory(name, file, read_once(atlas, Wanted::First)).map(only)
    }

    /// Like [`open_level`](Self::open_level), for files that are in memory.
    pub fn open_level_with<B: AsRef<[u8]>>(
        atlas: &Atlas,
        name: &str,
        level: &str,
        file: impl FnMut(&str) -> Option<B>,
    ) -> Result<Self> {
        linked::in_memory(name, file, read_once(atlas, Wanted::Named(level))).map(only)
    }
}

/// Also gives the path of every file that was read.
pub(crate) fn open_maps(
    atlas: &Atlas,
    path: &Path,
    wanted: Wanted<'_>,
) -> Result<(Maps, Vec<PathBuf>)> {
    linked::on_disk(path, read_once(atlas, wanted))
}

fn only(mut maps: Maps) -> Tilemap {
    maps.swap_remove(0).1
}

fn live(
    streamer: &Streamer,
    path: &Path,
    level: Option<String>,
    mut set_up: impl FnMut(&mut Tilemap) -> Result + Send + 'static,
) -> Result<Live<Tilemap>> {
    let mut own = OwnArt::new(&streamer.atlas());
    streamer.open(path, move |_, path| {
        let wanted = level.as_deref().map_or(Wanted::First, Wanted::Named);
        let ((maps, art), _) =
            linked::on_disk(&path, |bytes, path, linked| read(&own, bytes, path, linked, wanted))?;
        let mut map = only(maps);
        own.commit_then(art, || set_up(&mut map)).map(|()| map)
    })
}

fn read_once(
    atlas: &Atlas,
    wanted: Wanted<'_>,
) -> impl FnOnce(&[u8], &Path, &mut Linked<'_>) -> Result<Maps> {
    move |bytes, path, linked| {
        let mut own = OwnArt::new(atlas);
        let (maps, art) = read(&own, bytes, path, linked, wanted)?;
        own.commit_then(art, || Ok(())).map(|()| maps)
    }
}

/// Gives exactly one map unless more are wanted.
fn read(
    own: &OwnArt,
    bytes: &[u8],
    path: &Path,
    linked: &mut Linked<'_>,
    wanted: Wanted<'_>,
) -> Result<(Maps, NewArt)> {
    let mut loader = Loader::new(own, linked);
    let maps = match (FileKind::of(bytes), wanted) {
        #[cfg(feature = "ldtk")]
        (Some(FileKind::Ldtk), _) => super::ldtk::read(&mut loader, bytes, path, wanted),
        #[cfg(not(feature = "ldtk"))]
        (Some(kind @ FileKind::Ldtk), _) => Err(kind.needs("ldtk")),
        (Some(kind @ FileKind::TiledMap), Wanted::Named(_)) => Err(kind.is_not(world::WORLD)),
        (Some(kind @ FileKind::TiledWorld), Wanted::First) => {
            Err(kind.is_not("one map: name a level, or open it as a MapWorld"))
        }
        #[cfg(feature = "tiled")]
        (Some(FileKind::TiledWorld), _) => {
            super::tiled::read_world(&mut loader, bytes, path, wanted)
        }
        // The reader says what is wrong with a file that is too damaged to tell.
        #[cfg(feature = "tiled")]
        (Some(FileKind::TiledMap | FileKind::TiledTileset) | None, _) => {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let map = super::tiled::read(&mut loader, bytes, path);
            map.map(|map| {
                vec![(Level { name, size: map.pixel_bounds().size(), ..Level::default() }, map)]
            })
        }
        #[cfg(not(feature = "tiled"))]
        (Some(kind @ (FileKind::TiledMap | FileKind::TiledWorld)), _) => Err(kind.needs("tiled")),
        #[cfg(not(feature = "tiled"))]
        (None, _) => super::ldtk::read(&mut loader, bytes, path, wanted),
        (Some(other), _) => Err(other.is_not("a Tiled map or an LDtk project")),
    }?;
    Ok(loader.finish(maps))
}

impl Wanted<'_> {
    /// The places of the wanted levels. `Picture` counts as all.
    pub(super) fn among(self, levels: &[Level]) -> Result<Vec<usize>> {
        let names = || levels.iter().map(|level| &*level.name);
        match self {
            Self::First if levels.is_empty() => Err(Error::not_found("it has no levels")),
            Self::First => Ok(vec![0]),
            Self::Named(name) => match names().position(|other| other == name) {
                Some(place) => Ok(vec![place]),
                None => Err(Error::unknown_name("level", name, names())),
            },
            Self::All | Self::Picture => {
                let mut places = Vec::from_iter(0..levels.len());
                places.sort_by_key(|&place| levels[place].depth);
                Ok(places)
            }
        }
    }
}
