//! The slots, options and dyes that characters are dressed from.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, IVec2};

use super::motion::{Motion, When};
use super::resolve::resolve;
use crate::art::files;
use crate::formats::wardrobe::Manifest;
use crate::{
    Animation, ArtSource, Atlas, Error, Frame, FrameOwner, Live, Palette, Result, StreamedSheet,
    Streamer,
};

/// Slots, each with a list of options, read from a manifest. It is cheap to clone.
///
/// Opening one decodes no image: its [`Streamer`] loads each sheet when a
/// [`Character`](crate::Character) first shows it. When the streamer reloads its manifest, the
/// wardrobe, its outfits and its characters all follow.
///
/// ```no_run
/// # use quarrel::*;
/// let streamer = Streamer::new(&Atlas::new(), 32 << 20);
/// let wardrobe = Wardrobe::open(&streamer, "art/wardrobe.json")?;
/// let mut outfit = wardrobe.plain_outfit();
/// outfit.wear("hat", "wizard")?;
/// assert_eq!(wardrobe.outfit(&outfit.to_string())?, outfit);
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone)]
pub struct Wardrobe {
    /// The edition that was the latest when this handle was made.
    pub(super) edition: Arc<Edition>,
    /// While it is held, the streamer reloads the manifest.
    live: Option<Arc<Live<Arc<Edition>>>>,
}

/// One reading of the manifest.
///
/// A wardrobe lends out its names, so a reload cannot change them. It adds an edition after the
/// last one instead, and each is freed once no handle to it or to an earlier one is left.
pub(super) struct Edition {
    pub next: OnceLock<Arc<Edition>>,
    pub streamer: Streamer,
    pub atlas: Atlas,
    /// An empty frame with the cell's size and pivot. All editions share it.
    pub cell: Frame,
    pub cell_owner: FrameOwner,
    pub pivot: DVec2,
    pub motions: Vec<Motion>,
    pub ramps: Vec<Vec<Dye>>,
    /// From back to front.
    pub slots: Vec<Slot>,
    pub moves: Vec<Move>,
    pub points: Vec<Point>,
    /// Those of the items' points too.
    pub point_names: BTreeSet<String>,
}

pub(super) struct Slot {
    pub number: u32,
    pub name: String,
    pub required: bool,
    pub ramp: Option<usize>,
    /// The slot whose dye it takes, which is usually itself.
    pub dyed_like: usize,
    pub items: Vec<Item>,
}

/// One of a slot's options.
pub(super) struct Item {
    pub number: u32,
    pub name: String,
    pub pieces: Vec<Piece>,
    /// A bit for each slot.
    pub hides: u128,
    pub points: Vec<Point>,
}

/// An item's art on one side of the body.
pub(super) struct Piece {
    /// `None` stands for all.
    pub motions: Option<Vec<usize>>,
    pub behind: bool,
    pub sheet: StreamedSheet,
    /// Texels from the wardrobe's cell to its own.
    pub offset: IVec2,
}

pub(super) struct Dye {
    pub number: u32,
    pub name: String,
    pub palette: Palette,
}

/// Takes a layer out of the order and puts it next to another. Layers count through the slots'
/// behind parts, and then through their front parts.
pub(super) struct Move {
    pub when: When,
    pub layer: u8,
    pub beside: u8,
    pub over: bool,
}

pub(super) struct Point {
    pub when: When,
    pub name: String,
    pub at: DVec2,
}

impl Wardrobe {
    /// The most slots in a wardrobe, and the highest number that one may have.
    pub const SLOTS: usize = 128;
    /// The most animations in a wardrobe.
    pub const ANIMATIONS: usize = 1024;
    /// The most sheets in a wardrobe.
    pub const SHEETS: usize = 1 << 20;

    /// Reads a manifest whose paths are relative to its own folder.
    pub fn open(streamer: &Streamer, path: impl AsRef<Path>) -> Result<Self> {
        let (own_streamer, mut last) = (streamer.clone(), None::<Arc<Edition>>);
        let live = streamer.open(path, move |_, path| {
            let folder = path.parent().unwrap_or(Path::new(""));
            let read = |text: &[u8]| read_in(&own_streamer, text, folder, last.as_deref());
            let edition = files::read_with(&path, read)?;
            if let Some(earlier) = last.replace(edition.clone()) {
                earlier.next.get_or_init(|| edition.clone());
            }
            Ok(edition)
        })?;
        Ok(Self { edition: Arc::unwrap_or_clone(live.get()), live: Some(Arc::new(live)) })
    }

    /// Takes the text of a manifest whose paths are relative to `folder`.
    pub fn in_folder(
        streamer: &Streamer,
        manifest: impl AsRef<[u8]>,
        folder: impl AsRef<Path>,
    ) -> Result<Self> {
        let edition = read_in(streamer, manifest.as_ref(), folder.as_ref(), None)?;
        Ok(Self { edition, live: None })
    }

    /// Takes the text of a manifest, and asks `file` for the bytes of each path in it.
    pub fn in_memory<B: AsRef<[u8]> + Send + Sync + 'static>(
        streamer: &Streamer,
        manifest: impl AsRef<[u8]>,
        mut file: impl FnMut(&str) -> Option<B>,
    ) -> Result<Self> {
        let mut source = |path: &str| match file(path) {
            Some(bytes) => Ok(ArtSource::bytes(path, bytes)),
            None => Err(Error::not_found(format!("there is no file named {path:?}"))),
        };
        let edition = resolve(streamer, &Manifest::parse(manifest.as_ref())?, &mut source, None)?;
        Ok(Self { edition, live: None })
    }

    /// The slots' names, from back to front.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = &str> {
        self.latest().slots.iter().map(|slot| slot.name.as_str())
    }

    /// The names of a slot's options.
    pub fn options(&self, slot: &str) -> Result<impl ExactSizeIterator<Item = &str> + use<'_>> {
        let edition = self.latest();
        Ok(edition.slots[edition.slot(slot)?].items.iter().map(|item| item.name.as_str()))
    }

    /// The names of the dyes that can be chosen for a slot.
    pub fn dyes(&self, slot: &str) -> Result<impl ExactSizeIterator<Item = &str> + use<'_>> {
        let edition = self.latest();
        Ok(edition.dyes(edition.slot(slot)?).iter().map(|dye| dye.name.as_str()))
    }

    /// The animations' names. A new character plays the first.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = &str> {
        self.latest().motions.iter().map(|motion| motion.name.as_str())
    }

    /// An animation's timing, over the columns of its sheets.
    pub fn animation(&self, name: &str) -> Result<&Animation<u32>> {
        let edition = self.latest();
        Ok(&edition.motions[edition.motion(name)?].columns)
    }

    pub(super) fn latest(&self) -> &Arc<Edition> {
        let editions = std::iter::successors(Some(&self.edition), |edition| edition.next.get());
        editions.last().unwrap_or(&self.edition)
    }

    /// A handle to the latest edition.
    pub(super) fn renewed(&self) -> Self {
        Self { edition: self.latest().clone(), live: self.live.clone() }
    }
}

fn read_in(
    streamer: &Streamer,
    manifest: &[u8],
    folder: &Path,
    earlier: Option<&Edition>,
) -> Result<Arc<Edition>> {
    let mut source = |path: &str| Ok(ArtSource::path(folder.join(path)));
    resolve(streamer, &Manifest::parse(manifest)?, &mut source, earlier)
}

impl Edition {
    pub fn is_outdated(&self) -> bool {
        self.next.get().is_some()
    }

    pub fn slot(&self, name: &str) -> Result<usize> {
        position("slot", self.slots.iter().map(|slot| &*slot.name), name)
    }

    pub fn motion(&self, name: &str) -> Result<usize> {
        position("animation", self.motions.iter().map(|motion| &*motion.name), name)
    }

    pub fn dyes(&self, slot: usize) -> &[Dye] {
        self.slots[slot].ramp.map_or(&[], |ramp| &self.ramps[ramp])
    }
}

impl Item {
    pub fn piece(&self, motion: usize, behind: bool) -> Option<&Piece> {
        self.pieces.iter().find(|piece| {
            piece.behind == behind && piece.motions.as_ref().is_none_or(|all| all.contains(&motion))
        })
    }

    pub fn shows_in(&self, motion: usize) -> bool {
        self.piece(motion, false).or_else(|| self.piece(motion, true)).is_some()
    }
}

/// Where `name` is among `names`, or an error that lists some of them.
pub(super) fn position<'a>(
    what: &str,
    names: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Result<usize> {
    names
        .clone()
        .position(|other| other == name)
        .ok_or_else(|| Error::unknown_name(what, name, names))
}

impl Drop for Edition {
    fn drop(&mut self) {
        // In a loop, since dropping a long chain by recursion would overflow the stack.
        let mut next = self.next.take();
        while let Some(mut edition) = next.and_then(Arc::into_inner) {
            next = edition.next.take();
        }
        self.ramps.iter().flatten().for_each(|dye| _ = self.atlas.remove_palette(dye.palette));
    }
}

impl PartialEq for Wardrobe {
    /// Whether both are handles to one wardrobe.
    fn eq(&self, other: &Self) -> bool {
        self.edition.cell == other.edition.cell
    }
}

impl Eq for Wardrobe {}

impl fmt::Debug for Wardrobe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Wardrobe").field(&Vec::from_iter(self.slots())).finish()
    }
}
