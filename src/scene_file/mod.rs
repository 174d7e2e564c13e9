//! One frame as JSON. `docs/scene-file.md` describes the format.

mod draws;
mod keys;
mod maps;
mod save;
mod sheets;
mod texts;

use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use crate::art::files;
use crate::formats::within;
use crate::{Atlas, Camera, Error, Layer, Result, Scene};
use draws::{Draw, Reader};
use keys::Keys;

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
    /// Each with its place among the file's draws.
    draws: Vec<(usize, Draw)>,
}

impl SceneFile {
    /// Reads the file, and the art that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        files::read_with(path, |bytes| Self::parse(path, &files::text(bytes)?))
    }

    fn parse(path: &Path, json: &str) -> Result<Self> {
        let mut keys = Keys::parse(json)?;
        let version: u64 = keys.require("version", "1")?;
        if version != VERSION {
            return Err(Error::invalid(format!(
                "the file is of version {version}, and this Quarrel reads version {VERSION}"
            )));
        }
        let size: [u32; 2] = keys.require("size", "two whole numbers, [width, height]")?;
        let mut scene = Scene::new(&Atlas::new(), size)?;
        scene.set_background(keys.color("clear")?.unwrap_or_default());
        scene.set_camera(Camera::at(keys.point("camera")?.unwrap_or_default()))?;
        let time = keys.number("time")?.unwrap_or_default();
        crate::math::quantize::ticks("\"time\"", time)?;
        keys.each("layers", |name, keys| {
            let number = name
                .trim()
                .parse()
                .map_err(|_| Error::invalid("a layer's name must be a whole number"))?;
            let camera_factor =
                keys.factors("camera_factor")?.unwrap_or(Layer::WORLD.camera_factor);
            scene.set_layer(
                number,
                Layer { camera_factor, y_sort: keys.flag("y_sort")?.unwrap_or_default() },
            )
        })?;

        let listed: Vec<&RawValue> = keys.take("draws", "a list")?.unwrap_or_default();
        let mut reader = Reader::new(scene.atlas(), path, &mut keys)?;
        keys.finish()?;
        for (index, raw) in listed.into_iter().enumerate() {
            Keys::read(raw, |keys| reader.read(index, keys))
                .map_err(|error| in_draw(index, error))?;
        }
        let Reader { draws, sources, .. } = reader;
        Ok(Self { path: path.to_owned(), sources, scene, time, draws })
    }

    /// Every file that was read: the scene file, and its art, fonts and maps.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    /// Records the file's draws afresh. Pools are kept from one call to the next.
    pub fn record(&mut self) -> Result<&Scene> {
        self.scene.clear();
        for (index, draw) in &self.draws {
            let recorded = draw.record(&mut self.scene, self.time);
            recorded.map_err(|error| in_draw(*index, error).in_file(&self.path))?;
        }
        Ok(&self.scene)
    }
}

fn in_draw(index: usize, error: Error) -> Error {
    within(format_args!("draws[{index}]"), error)
}

impl std::fmt::Debug for SceneFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "SceneFile({})", self.path.display())
    }
}
