//! The readers of files: bytes in, plain data out.

// The readers share their tools, and a build may have any few of the readers.
#![cfg_attr(not(feature = "game"), allow(dead_code))]

#[cfg(feature = "aseprite")]
mod aseprite;
#[cfg(feature = "atlas-json")]
mod atlas_json;
#[cfg(feature = "bmfont")]
pub(crate) mod bmfont;
pub(crate) mod fault;
#[cfg(feature = "gdx-atlas")]
mod gdx_atlas;
pub(crate) mod kind;
#[cfg(feature = "ldtk")]
pub(crate) mod ldtk;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub(crate) mod level;
pub(crate) mod linked;
#[cfg(feature = "ttf")]
pub(crate) mod opentype;
mod packed;
mod raster;
#[cfg(feature = "starling")]
mod starling;
#[cfg(feature = "tiled")]
pub(crate) mod tiled;
mod timeline;
pub(crate) mod typeface;
#[cfg(feature = "wardrobe-file")]
pub(crate) mod wardrobe;
#[cfg(any(feature = "bmfont", feature = "starling", feature = "tiled"))]
mod xml;

use std::path::{Path, PathBuf};

use glam::UVec2;

use crate::art::files;
use crate::{Art, ArtFrame, Error, Image, Result, checked, limits};
use kind::FileKind;
use linked::Linked;

/// Is shown a picture's size before the picture is decoded, and may refuse it.
type SizeCheck<'a> = dyn FnMut(UVec2) -> Result + 'a;

impl Image {
    /// Reads an image, or the first frame of an animation or an Aseprite file. The contents decide
    /// which, not the name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        files::read_with(path.as_ref(), Self::decode)
    }

    /// Like [`open`](Self::open), for a file's bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        picture(bytes, &mut |_| Ok(()))
    }
}

impl Art {
    /// Reads an image, an animation, an Aseprite file, or a packed atlas with all of its pages.
    /// The contents decide which, not the name. `docs/art-formats.md` lists the formats.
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
        Self::open_within(path.as_ref(), limits::IMAGE_SIDE)
    }

    /// Refuses an image that is longer than `side` before it is decoded. Art that will not be cut
    /// has to fit a frame.
    pub(crate) fn open_within(path: &Path, side: u32) -> Result<(Self, Vec<PathBuf>)> {
        linked::on_disk(path, |bytes, path, linked| read(bytes, Some((path, linked)), side))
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
        linked::in_memory(name, file, |bytes, path, linked| {
            read(bytes, Some((path, linked)), limits::IMAGE_SIDE)
        })
    }

    /// Like [`open`](Self::open), for the bytes of a file that names no other: any but an atlas.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::decode_within(bytes, limits::IMAGE_SIDE)
    }

    /// Like [`open_within`](Self::open_within), for a file's bytes.
    pub(crate) fn decode_within(bytes: &[u8], side: u32) -> Result<Self> {
        read(bytes, None, side)
    }
}

/// `origin` is the file's path and the way to its neighbours, if it has any.
fn read(bytes: &[u8], origin: Option<(&Path, &mut Linked<'_>)>, side: u32) -> Result<Art> {
    at_most("the file's size in bytes", bytes.len() as u64, limits::FILE_BYTES)?;
    // The JSON parser points at what is damaged, and at a comment, which JSON does not allow.
    let json_from =
        |mark| kind::opening(bytes).trim_start().starts_with(mark).then_some(FileKind::AtlasJson);
    let kind = FileKind::of_binary(bytes).or_else(|| json_from('{'));
    // A libGDX atlas may start with a slash too, in its page's full path.
    let art = match kind.or_else(|| FileKind::of(bytes)).or_else(|| json_from('/')) {
        Some(FileKind::Image(format)) => raster::art(bytes, format, &mut |size| within(size, side)),
        Some(FileKind::Aseprite) => aseprite(bytes, &mut |size| within(size, side)),
        Some(kind @ (FileKind::AtlasJson | FileKind::GdxAtlas | FileKind::Starling)) => {
            atlas(kind, bytes, origin).map_err(|error| match FileKind::of(bytes) {
                Some(other) if other != kind => other.is_not("art"),
                _ => error,
            })
        }
        Some(other) => Err(other.is_not("art that Quarrel reads")),
        None => Err(Error::damaged("this is not a PNG, or any other art that Quarrel reads")),
    }?;
    for pivot in art.frames.iter().filter_map(|frame| frame.pivot) {
        checked::pair("a frame's pivot", pivot, limits::PIVOT)?;
    }
    Ok(art)
}

fn atlas(kind: FileKind, bytes: &[u8], origin: Option<(&Path, &mut Linked<'_>)>) -> Result<Art> {
    let origin = origin.ok_or_else(|| {
        let remedy = "read it with Art::open or Art::open_with";
        Error::invalid(format!("{} keeps its pictures in other files: {remedy}", kind.name()))
    })?;
    match (kind, bytes, origin) {
        #[cfg(feature = "atlas-json")]
        (FileKind::AtlasJson, bytes, (path, linked)) => atlas_json::read(bytes, path, linked),
        #[cfg(feature = "gdx-atlas")]
        (FileKind::GdxAtlas, bytes, (path, linked)) => gdx_atlas::read(bytes, path, linked),
        #[cfg(feature = "starling")]
        (FileKind::Starling, bytes, (path, linked)) => starling::read(bytes, path, linked),
        _ => Err(kind.needs(match kind {
            FileKind::GdxAtlas => "gdx-atlas",
            FileKind::Starling => "starling",
            _ => "atlas-json",
        })),
    }
}

#[cfg(feature = "aseprite")]
use aseprite::read as aseprite;

#[cfg(not(feature = "aseprite"))]
fn aseprite(_: &[u8], _: &mut SizeCheck<'_>) -> Result<Art> {
    Err(FileKind::Aseprite.needs("aseprite"))
}

/// The picture of any art that is one file: its first frame, untrimmed.
fn picture(bytes: &[u8], check: &mut SizeCheck<'_>) -> Result<Image> {
    match FileKind::of(bytes) {
        Some(FileKind::Image(format)) => raster::still(bytes, format, check),
        Some(FileKind::Aseprite) => untrimmed(&aseprite(bytes, check)?.frames[0]),
        Some(other) => Err(other.is_not("an image that Quarrel reads")),
        None => Err(Error::damaged("this is not a PNG, or any other image that Quarrel reads")),
    }
}

fn untrimmed(frame: &ArtFrame) -> Result<Image> {
    Image::from_fn(frame.size, |at| {
        frame.image.get(at - frame.offset.as_ivec2()).unwrap_or_default()
    })
}

fn within(size: UVec2, side: u32) -> Result {
    if size.max_element() > side {
        let allowed = format_args!("at most {side} a side");
        return Err(Error::out_of_range("the picture's size", size, allowed));
    }
    Ok(())
}

pub(crate) fn at_most(what: &str, value: u64, most: u64) -> Result {
    if value > most {
        return Err(Error::out_of_range(what, value, format_args!("at most {most}")));
    }
    Ok(())
}

/// The number of texels in a rectangle of this size.
fn texels(size: UVec2) -> u64 {
    u64::from(size.x) * u64::from(size.y)
}

/// A file that another library's parser has refused. `what` leads in to that library's words.
pub(crate) fn unreadable(
    what: &str,
    source: impl std::error::Error + Send + Sync + 'static,
) -> Error {
    Error::damaged(format!("{what}: {source}")).with_source(source)
}
