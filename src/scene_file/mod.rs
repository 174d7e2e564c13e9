//! One frame as JSON. `docs/scene-file.md` describes the format.

mod draws;
mod effects;
mod keys;
mod lights;
mod maps;
mod pictures;
mod save;
mod sheets;
mod texts;

use std::path::{Path, PathBuf};

use crate::art::files;
use crate::formats::kind::FileKind;
use crate::{Atlas, Error, Result, Scene, Surface};
use draws::Reader;
use keys::Keys;
use pictures::{Picture, View, drawing_order, in_surface};

const VERSION: u64 = 1;

/// A scene file with its art loaded, ready to be recorded any number of times.
///
/// ```no_run
/// use quarrel::{Mode, Renderer, SceneFile};
/// let mut file = SceneFile::open("frame.json")?;
/// Renderer::new(Mode::Auto)?.render(file.record()?)?.save("frame.png")?;
/// # Ok::<(), quarrel::Error>(())
/// ```
pub struct SceneFile {
    path: PathBuf,
    sources: Vec<PathBuf>,
    scene: Scene,
    time: f64,
    picture: Picture,
    views: Vec<View>,
    /// The order in which to draw the views.
    order: Vec<usize>,
}

impl SceneFile {
    /// Reads the file, and the art that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        files::read_with(path, |bytes| {
            let file = files::text(bytes).and_then(|json| Self::parse(path, &json));
            file.map_err(|error| FileKind::Scene.explain(bytes, error))
        })
    }

    fn parse(path: &Path, json: &str) -> Result<Self> {
        let mut keys = Keys::parse(json)?;
        let version: u64 = keys.require("version", "1")?;
        if version != VERSION {
            return Err(Error::unsupported(format!(
                "the file is of version {version}, and this Quarrel reads version {VERSION}"
            )));
        }
        let (mut picture, listed) = Picture::read(&mut keys)?;
        let atlas = Atlas::new();
        let mut scene = Scene::new(&atlas, picture.size)?;
        picture.set_up(&mut scene)?;
        let time = keys.number("time")?.unwrap_or_default();
        crate::math::quantize::ticks("\"time\"", time)?;
        atlas.set_time(time)?;

        let mut reader = Reader::new(&atlas, path, &mut keys)?;
        let surfaces = keys.each("surfaces", |name, keys| {
            let (picture, listed) = Picture::read(keys)?;
            let mut surface = Surface::new(&atlas, picture.size)?;
            surface.draw(|scene| picture.set_up(scene))?;
            reader.add_surface(name, surface.frame())?;
            Ok((surface, picture, listed))
        })?;
        keys.finish()?;
        let mut views = Vec::with_capacity(surfaces.len());
        for (name, (surface, picture, listed)) in surfaces {
            let (draws, named) =
                reader.read_all(&listed).map_err(|error| in_surface(&name, error))?;
            views.push(View { name, surface, picture: picture.with_draws(draws), named });
        }
        picture = picture.with_draws(reader.read_all(&listed)?.0);
        let (path, sources, order) = (path.to_owned(), reader.sources, drawing_order(&views)?);
        Ok(Self { path, sources, scene, time, picture, views, order })
    }

    /// Every file that was read: the scene file, and its art, effects, fonts and maps.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// Records the file's draws afresh. Pools are kept from one call to the next.
    pub fn record(&mut self) -> Result<&Scene> {
        self.scene.clear();
        for &index in &self.order {
            let View { name, surface, picture, .. } = &mut self.views[index];
            let drawn = surface.draw(|scene| picture.record(scene, self.time));
            drawn.map_err(|error| in_surface(name, error).in_file(&self.path))?;
        }
        self.picture
            .record(&mut self.scene, self.time)
            .map_err(|error| error.in_file(&self.path))?;
        Ok(&self.scene)
    }
}

impl std::fmt::Debug for SceneFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "SceneFile({})", self.path.display())
    }
}
