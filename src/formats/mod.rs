//! The readers of files: bytes in, plain data out.

#[cfg(feature = "aseprite")]
mod aseprite;
#[cfg(feature = "atlas-json")]
mod atlas_json;
#[cfg(feature = "bmfont")]
pub(crate) mod bmfont;
#[cfg(feature = "gif")]
mod gif;
pub(crate) mod linked;
mod raster;
#[cfg(feature = "tiled")]
pub(crate) mod tiled;
#[cfg(any(feature = "aseprite", feature = "atlas-json"))]
mod timeline;
pub(crate) mod typeface;
#[cfg(feature = "wardrobe-file")]
pub(crate) mod wardrobe;
#[cfg(any(feature = "bmfont", feature = "tiled"))]
mod xml;

use std::path::{Path, PathBuf};

use crate::{Art, Error, Image, Result, limits};
use linked::Fetch;

impl Art {
    /// Reads a PNG, a BMP, a GIF, an Aseprite file, or atlas JSON with all of its pages.
    /// The contents decide which, not the name.
    ///
    /// ```no_run
    /// let hero = quarrel::Art::open("hero.aseprite")?;
    /// println!("{} frames, {} animations", hero.frames.len(), hero.tags.len());
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::open_with_sources(path)?.0)
    }

    /// Like [`open`](Self::open), with the path of every file that was read, `path` first.
    pub fn open_with_sources(path: impl AsRef<Path>) -> Result<(Self, Vec<PathBuf>)> {
        linked::on_disk(path.as_ref(), |bytes, path, fetch| read(bytes, Some((path, fetch))))
    }

    /// Like [`open`](Self::open), for files that are in memory. `file` is asked for `name`, and
    /// then for each page of an atlas. It answers `None` for a name that it does not have.
    ///
    /// A page's name is joined to the folder in `name`, with `/` between the parts and each `..`
    /// resolved.
    ///
    /// ```
    /// # #[cfg(feature = "atlas-json")] {
    /// # let png = quarrel::Image::from_fn([8, 8], |_| quarrel::Color::WHITE)?.encode()?;
    /// let json = r#"{"frames": {"coin": {"frame": {"x": 0, "y": 0, "w": 8, "h": 8}}},
    ///                "meta": {"image": "page.png"}}"#;
    /// let items = quarrel::Art::open_with("art/items.json", |name| match name {
    ///     "art/items.json" => Some(json.as_bytes()),
    ///     "art/page.png" => Some(&png),
    ///     _ => None,
    /// })?;
    /// assert_eq!(items.frames[0].name.as_deref(), Some("coin"));
    /// # }
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn open_with<B: AsRef<[u8]>>(
        name: &str,
        file: impl FnMut(&str) -> Option<B>,
    ) -> Result<Self> {
        linked::in_memory(name, file, |bytes, path, fetch| read(bytes, Some((path, fetch))))
    }

    /// Like [`open`](Self::open), for the bytes of a file that names no other: any but atlas JSON.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        read(bytes, None)
    }
}

/// `origin` is the file's path and the way to its neighbours, if it has any.
fn read(bytes: &[u8], origin: Option<(&Path, &mut Fetch)>) -> Result<Art> {
    at_most("the file's size in bytes", bytes.len() as u64, limits::FILE_BYTES)?;
    match (Format::of(bytes), origin) {
        #[cfg(feature = "aseprite")]
        (Some(Format::Aseprite), _) => aseprite::read(bytes),
        #[cfg(not(feature = "aseprite"))]
        (Some(Format::Aseprite), _) => {
            Err(Error::unsupported("an Aseprite file needs Quarrel's `aseprite` feature"))
        }
        #[cfg(feature = "atlas-json")]
        (Some(Format::Json), Some((path, fetch))) => atlas_json::read(bytes, path, fetch),
        #[cfg(not(feature = "atlas-json"))]
        (Some(Format::Json), Some(_)) => {
            Err(Error::unsupported("atlas JSON needs Quarrel's `atlas-json` feature"))
        }
        (Some(Format::Json), None) => Err(Error::invalid(
            "atlas JSON keeps its pictures in other files: read it with Art::open or Art::open_with",
        )),
        #[cfg(feature = "gif")]
        (Some(Format::Image), _) if bytes.starts_with(b"GIF") => gif::read(bytes),
        (Some(Format::Image), _) => Image::decode(bytes).map(Art::from),
        (None, _) => {
            Err(Error::damaged("this is not a PNG, BMP, GIF, Aseprite or atlas JSON file"))
        }
    }
}

enum Format {
    Aseprite,
    Image,
    Json,
}

impl Format {
    fn of(bytes: &[u8]) -> Option<Self> {
        // White space, and the bytes of a byte order mark or of UTF-16, may come before a brace.
        let mut text = bytes.iter().filter(|byte| byte.is_ascii_graphic());
        // An Aseprite file starts with its length, which may spell another format's signature.
        if bytes.get(4..6) == Some(&[0xe0, 0xa5]) {
            Some(Self::Aseprite)
        } else if image::guess_format(bytes).is_ok() {
            Some(Self::Image)
        } else {
            // The JSON parser points at an opening comment, which JSON does not allow.
            matches!(text.next(), Some(b'{' | b'/')).then_some(Self::Json)
        }
    }
}

pub(crate) fn at_most(what: &str, value: u64, most: u64) -> Result {
    if value > most {
        return Err(Error::out_of_range(what, value, format_args!("at most {most}")));
    }
    Ok(())
}

/// The number of texels in a rectangle of this size.
#[cfg(any(feature = "aseprite", feature = "atlas-json", feature = "bmfont", feature = "gif"))]
fn texels(size: glam::UVec2) -> u64 {
    u64::from(size.x) * u64::from(size.y)
}

/// A file that another library's parser has refused. `what` leads in to that library's words.
#[cfg(any(feature = "atlas-json", feature = "bmfont", feature = "gif", feature = "tiled"))]
pub(crate) fn unreadable(
    what: &str,
    source: impl std::error::Error + Send + Sync + 'static,
) -> Error {
    Error::damaged(format!("{what}: {source}")).with_source(source)
}
