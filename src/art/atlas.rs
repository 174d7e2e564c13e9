//! The atlas: all the art that scenes can draw, and the handles that name it.

use std::fmt;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::{DVec2, UVec2};

use super::store::{Key, Store};
use crate::draw::records::*;
use crate::math::quantize;
use crate::{Art, ArtFrame, Error, Result, Sheet, limits};

/// One picture in an [`Atlas`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame(pub(crate) Key);

/// Holds art for any number of scenes and renderers. A clone is another handle to the same atlas.
///
/// It lives on the CPU and grows as needed. Renderers upload whatever has changed.
///
/// ```
/// use quarrel::{Atlas, Color, Image};
/// let atlas = Atlas::new();
/// let dot = atlas.add(&Image::from_fn([3, 2], |_| Color::WHITE)?.into())?.frame(0)?;
/// assert_eq!(atlas.size(dot)?, [3, 2].into());
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Atlas(Arc<RwLock<Store>>);

impl Atlas {
    /// An empty atlas.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds every frame of `art`. After an error, none of it has been added.
    pub fn add(&self, art: &Art) -> Result<Sheet> {
        self.add_trimmed(art, true)
    }

    /// Without `trim`, transparent edges are stored too.
    pub(crate) fn add_trimmed(&self, art: &Art, trim: bool) -> Result<Sheet> {
        let mut frames = Vec::with_capacity(art.frames.len());
        let added = art.frames.iter().try_for_each(|frame| {
            let (words, entry) = pack(frame, art.facing, trim)?;
            frames.push(Frame(self.write().insert(&words, entry, art.facing)?));
            Ok(())
        });
        added.and_then(|()| Sheet::new(art, &frames)).inspect_err(|_| {
            frames.iter().for_each(|&frame| drop(self.remove(frame)));
        })
    }

    /// Reads an art file with [`Art::open`] and adds it.
    pub fn load(&self, path: impl AsRef<std::path::Path>) -> Result<Sheet> {
        let path = path.as_ref();
        self.add(&Art::open(path)?).map_err(|error| error.in_file(path))
    }

    /// Adds one frame whose art points `facing` radians clockwise from right.
    pub fn add_frame(&self, frame: &ArtFrame, facing: f64) -> Result<Frame> {
        let (words, entry) = pack(frame, facing, true)?;
        self.write().insert(&words, entry, facing).map(Frame)
    }

    /// Gives a frame new art. Its handle stays valid, and shots in flight take the new look.
    /// A scene that has already drawn the frame must be recorded again.
    pub fn replace(&self, frame: Frame, art: &ArtFrame, facing: f64) -> Result {
        let (words, entry) = pack(art, facing, true)?;
        self.write().replace(frame.0, &words, entry, facing)
    }

    /// Makes a handle invalid, and frees its texels once no scene or pool uses them.
    pub fn remove(&self, frame: Frame) -> Result {
        self.write().remove(frame.0)
    }

    /// A frame's untrimmed size.
    pub fn size(&self, frame: Frame) -> Result<UVec2> {
        Ok(unpair(self.read().entry(frame.0)?.full_size))
    }

    /// A frame's default pivot.
    pub fn pivot(&self, frame: Frame) -> Result<DVec2> {
        Ok(signed_unpair(self.read().entry(frame.0)?.pivot).as_dvec2() / 2.0)
    }

    /// Bytes that frames and palettes take now.
    pub fn resident_bytes(&self) -> usize {
        self.read().used_bytes()
    }

    // No panic can leave the store half changed, so a poisoned lock is still good.
    pub(crate) fn read(&self) -> RwLockReadGuard<'_, Store> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn write(&self) -> RwLockWriteGuard<'_, Store> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PartialEq for Atlas {
    /// Whether both are handles to one atlas.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Atlas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Atlas({} bytes)", self.resident_bytes())
    }
}

/// A frame's visible texels, with any indices after them, and its entry without an address.
fn pack(frame: &ArtFrame, facing: f64, trim: bool) -> Result<(Vec<u32>, FrameEntry)> {
    let ArtFrame { image, offset, size, .. } = frame;
    quantize::angle("the facing", facing)?;
    if size.max_element() > limits::FRAME_SIDE {
        let allowed = format_args!("at most {} a side", limits::FRAME_SIDE);
        return Err(Error::out_of_range("a frame's size", size, allowed));
    }
    if offset.saturating_add(image.size()).cmpgt(*size).any() {
        return Err(Error::invalid(format!(
            "{image:?} at {offset} does not fit a frame of {size}"
        )));
    }

    let visible = if trim { image.visible_bounds() } else { image.bounds() };
    let texels = image.cut(image.pixels(), visible);
    let mut flags = 0;
    let mut words = Vec::with_capacity(texels.len());
    for texel in texels {
        flags |= match texel.a {
            0 => 0,
            255 => SOLID,
            _ => SHEER,
        };
        // Colour under alpha 0 must never show.
        words.push(if texel.a == 0 { 0 } else { texel.word() });
    }
    if let Some(indices) = &frame.indices {
        if indices.len() != image.pixels().len() {
            return Err(Error::invalid(format!("{} indices do not fit {image:?}", indices.len())));
        }
        flags |= INDEXED;
        let word =
            |four: &[u8]| four.iter().rev().fold(0, |word, &index| word << 8 | u32::from(index));
        words.extend(image.cut(indices, visible).chunks(4).map(word));
    }

    let entry = FrameEntry {
        address: flags << FrameEntry::FLAGS_SHIFT,
        size: pair(visible.size()),
        trim: signed_pair(visible.min + offset.as_ivec2()),
        pivot: signed_pair(quantize::pivot(frame.pivot.unwrap_or(size.as_dvec2() / 2.0))?),
        full_size: pair(*size),
        ..FrameEntry::default()
    };
    Ok((words, FrameEntry { reach: entry.reach_with(&Shape::plain(0)), ..entry }))
}
