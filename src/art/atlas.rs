//! The atlas: all the art that scenes can draw, and the handles that name it.

use std::fmt;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{DVec2, UVec2};

use super::packing::Sharing;
use super::store::{Key, Store, Stored};
use crate::draw::block::{Block, Charge, Family};
use crate::draw::records::{signed_unpair, unpair};
use crate::{Art, ArtFrame, Color, Error, Image, Rect, Result, Sheet, limits};

/// One picture in an [`Atlas`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame(pub(crate) Key);

/// Holds art for any number of scenes and renderers. A clone is another handle to the same atlas.
///
/// Any thread may add, replace or remove art at any time. That never holds a frame up, and never
/// changes one that has been recorded: a scene keeps the art that it has drawn.
///
/// ```
/// use quarrel::{Atlas, Color, Image};
/// let atlas = Atlas::new();
/// let dot = atlas.add(&Image::from_fn([3, 2], |_| Color::WHITE)?.into())?.frame(0)?;
/// assert_eq!(atlas.size(dot)?, [3, 2].into());
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Atlas(Arc<Shared>);

#[derive(Default)]
struct Shared {
    store: Mutex<Store>,
    sharing: Mutex<Sharing>,
    /// Counts changes to frames that keep their handles.
    replacements: AtomicU64,
    /// Counts those that change a frame's size or pivot.
    geometry_version: AtomicU64,
    /// The bits of the seconds that effects read.
    time: AtomicU64,
    /// Totals over every block that is alive, whether the atlas or a scene holds it.
    bytes: Arc<AtomicUsize>,
    texels: Arc<AtomicUsize>,
}

impl Atlas {
    /// An empty atlas.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds every frame of `art`. After an error, none of it has been added. Frames that share an
    /// image share its texels.
    pub fn add(&self, art: &Art) -> Result<Sheet> {
        self.add_trimmed(art, true)
    }

    /// Without `trim`, transparent edges are stored too.
    pub(crate) fn add_trimmed(&self, art: &Art, trim: bool) -> Result<Sheet> {
        let mut frames = Vec::with_capacity(art.frames.len());
        let added = art.frames.iter().try_for_each(|frame| {
            let stored = self.pack(frame, art.facing, trim, 0)?;
            frames.push(Frame(self.store().insert(stored, false)?));
            Ok(())
        });
        added.and_then(|()| Sheet::new(art, &frames)).inspect_err(|_| {
            frames.iter().for_each(|&frame| drop(self.remove(frame)));
        })
    }

    /// Reads an art file with [`Art::open`] and adds it.
    pub fn load(&self, path: impl AsRef<std::path::Path>) -> Result<Sheet> {
        let path = path.as_ref();
        self.add(&Art::open_within(path, limits::FRAME_SIDE)?.0)
            .map_err(|error| error.in_file(path))
    }

    /// Adds one frame whose art points `facing` radians clockwise from right.
    pub fn add_frame(&self, frame: &ArtFrame, facing: f64) -> Result<Frame> {
        let stored = self.pack(frame, facing, true, 0)?;
        self.store().insert(stored, false).map(Frame)
    }

    /// Gives a frame new art. Its handle stays valid, and pools, batches, targets and maps follow it.
    /// A scene that has already drawn the frame keeps the old art until it is cleared.
    pub fn replace(&self, frame: Frame, art: &ArtFrame, facing: f64) -> Result {
        let freed = self.store().get(frame.0)?.texel_count();
        self.put(frame, self.pack(art, facing, true, freed)?)
    }

    /// Makes a handle invalid, and frees its texels once nothing that draws uses them.
    pub fn remove(&self, frame: Frame) -> Result {
        let held = self.store().remove(frame.0);
        held.map(drop)
    }

    /// A frame's untrimmed size.
    pub fn size(&self, frame: Frame) -> Result<UVec2> {
        Ok(unpair(self.store().get(frame.0)?.entry.frame.full_size))
    }

    /// A frame's default pivot.
    pub fn pivot(&self, frame: Frame) -> Result<DVec2> {
        Ok(signed_unpair(self.store().get(frame.0)?.entry.frame.pivot).as_dvec2() / 2.0)
    }

    /// A number that rises whenever new art gives some frame another [size](Self::size) or
    /// [pivot](Self::pivot). A drawable that remembers those asks for them again when it has.
    pub fn geometry_version(&self) -> u64 {
        self.0.geometry_version.load(Ordering::Acquire)
    }

    /// A frame's untrimmed picture. The CPU works out that of a surface, so no GPU is waited for.
    pub fn image(&self, frame: Frame) -> Result<Image> {
        let stored = self.store().get(frame.0)?.clone();
        let size = unpair(stored.entry.frame.full_size);
        let mut texels = vec![0; size.element_product() as usize];
        stored.read(Rect::new(0, 0, size.x, size.y), &mut texels, size.x as usize);
        Image::new(size, texels.into_iter().map(Color::from_word).collect())
    }

    /// Sets the seconds that [effects](crate::Effect) read from now on, in every scene, surface, pool
    /// and set of targets that uses this atlas. A `Window` or a `Player` does so by itself.
    pub fn set_time(&self, seconds: f64) -> Result {
        let seconds = crate::math::quantize::within("the time", seconds, limits::TIME)?;
        self.0.time.store(seconds.to_bits(), Ordering::Relaxed);
        Ok(())
    }

    /// The seconds that effects read.
    pub fn time(&self) -> f64 {
        f64::from_bits(self.0.time.load(Ordering::Relaxed))
    }

    /// Bytes that frames, their hints and palettes take now.
    pub fn resident_bytes(&self) -> usize {
        self.0.bytes.load(Ordering::Relaxed)
    }

    // No panic can leave either table half changed, so a poisoned lock is still good.
    pub(crate) fn store(&self) -> MutexGuard<'_, Store> {
        self.0.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn sharing(&self) -> MutexGuard<'_, Sharing> {
        self.0.sharing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts new art in a frame's slot.
    pub(crate) fn put(&self, frame: Frame, art: Arc<Stored>) -> Result {
        let mut store = self.store();
        let slot = store.slot(frame.0)?;
        let geometry = |art: &Stored| (art.entry.frame.full_size, art.entry.frame.pivot);
        if slot.art.as_deref().map(geometry) != Some(geometry(&art)) {
            self.0.geometry_version.fetch_add(1, Ordering::Release);
        }
        let old = slot.replace(art);
        self.note_replacement();
        // The old art is freed only after the lock has been let go.
        drop((store, old));
        Ok(())
    }

    /// While this stays the same, every frame has the art that it had.
    pub(crate) fn replacements(&self) -> u64 {
        self.0.replacements.load(Ordering::Acquire)
    }

    pub(super) fn note_replacement(&self) {
        self.0.replacements.fetch_add(1, Ordering::Release);
    }

    /// Makes room for `texels` more, of which `freed` take the place of others.
    pub(crate) fn new_family(&self, texels: usize, freed: usize) -> Result<Arc<Family>> {
        let (texels, total) = Charge::new(&self.0.texels, texels);
        let total = total.saturating_sub(freed);
        if total > limits::TEXELS {
            let allowed = format_args!("at most {}", limits::TEXELS);
            return Err(Error::out_of_range("the atlas's number of texels", total, allowed));
        }
        Ok(Arc::new(Family { texels }))
    }

    /// The block, counted among the atlas's bytes for as long as it lives.
    pub(crate) fn counted(&self, mut block: Block) -> Arc<Block> {
        block.bytes = Charge::new(&self.0.bytes, block.len() * 4).0;
        Arc::new(block)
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
