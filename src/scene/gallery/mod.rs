//! The art that one scene, pool, batch or set of stencils uses, taken from the atlas once and held.
//!
//! Instances name a frame by its place in the gallery, so nothing that happens to the atlas
//! afterwards can change what they draw. A gallery that outlives a frame follows the atlas again
//! whenever it is asked to [`refresh`](Gallery::refresh).

mod cuts;
mod derived;
mod effects;
mod figures;
mod kept;
mod maps;
mod runs;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::sprite::{Appearance, check_palette, check_span};
use crate::art::hints::hints;
use crate::art::store::{Key, Stored, Texels};
use crate::cpu::Cpu;
use crate::draw::block::Block;
use crate::draw::records::{
    ADDRESS_MASK, CLEAN, FrameEntry, LAYERED, PALETTE_BY_INDEX, SHEER, SOLID, unpair,
};
use crate::draw::sample::parts_of;
use crate::draw::tables::{ArtTable, Entry, Tables};
use crate::{Atlas, Effect, Error, Frame, Palette, Rect, Result, Sprite, limits};
use derived::Derived;
pub(super) use effects::outline_after;
use effects::{Applied, Following};
use figures::Layer;
pub use figures::Part;
pub(super) use kept::KeptArt;
use runs::Runs;

/// Up to this many texels, uploading art that no draw shows costs less than keeping track would.
const CHEAP_TEXELS: usize = 128 * 128;

/// What following the atlas has changed, the least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refreshed {
    /// No art had been replaced.
    #[default]
    Nothing,
    /// Some texels, and no frame's box or pivot.
    Texels,
    /// Some frame's box or pivot, and so the bounds of what draws it.
    Bounds,
}

/// How an entry was made. It refers only to entries before it.
#[derive(Clone)]
enum Origin {
    Atlas(Key, Arc<Stored>),
    /// Taken as it was from another gallery, or flattened from a figure. It follows nothing.
    Adopted,
    Cut(Cut),
    Applied(Box<Applied>),
    Figure {
        frame: u32,
        source: Option<Rect>,
        layers: Range<usize>,
    },
}

/// A rectangle of an entry, and whether it needs texels of its own.
type Cut = (u32, Rect, bool);

#[derive(Clone)]
pub(super) struct Gallery {
    atlas: Atlas,
    pub table: ArtTable,
    origins: Vec<Origin>,
    by_key: HashMap<Key, u32>,
    by_cut: HashMap<Cut, u32>,
    /// In a gallery that lasts, equal figures share an entry.
    by_figure: HashMap<(u32, Option<Rect>, Vec<Layer>), u32>,
    layers: Vec<Layer>,
    /// For each entry, whether any draw that can be seen uses it.
    shown: Vec<bool>,
    derived: Derived,
    runs: Runs,
    following: Following,
    /// Working memory, for the entries of an effect's extra frames.
    extras: Vec<u32>,
    /// The atlas's count of replacements when the gallery last followed it. A scene's has none: it
    /// lasts for one frame, and keeps each frame as it first saw it.
    followed: Option<u64>,
    /// Whether frames come with their normal maps and glow maps.
    pub takes_maps: bool,
}

/// A gallery's lengths, to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark([usize; 3]);

impl Gallery {
    pub fn for_one_frame(atlas: &Atlas) -> Self {
        let (table, origins, by_key, by_cut, by_figure, layers, shown) = Default::default();
        let (atlas, derived) = (atlas.clone(), Derived::new(atlas));
        Self {
            atlas,
            table,
            origins,
            by_key,
            by_cut,
            by_figure,
            layers,
            shown,
            derived,
            runs: Runs::default(),
            following: Following::default(),
            extras: Vec::new(),
            followed: None,
            takes_maps: false,
        }
    }

    pub fn lasting(atlas: &Atlas) -> Self {
        Self {
            followed: Some(atlas.replacements()),
            takes_maps: true,
            ..Self::for_one_frame(atlas)
        }
    }

    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    #[inline]
    pub fn entry(&self, index: u32) -> &Entry {
        &self.table.entries[index as usize]
    }

    pub fn clear(&mut self) {
        self.table.clear();
        self.origins.clear();
        self.by_key.clear();
        self.by_cut.clear();
        self.by_figure.clear();
        self.layers.clear();
        self.shown.clear();
        self.derived.age();
        self.runs.age();
        self.following.unfollow();
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark([self.origins.len(), self.table.parts.len(), self.layers.len()])
    }

    /// The atlas's slots that it has taken since `mark`, or with `None`, at all.
    pub fn slots_since(&self, mark: Option<Mark>) -> impl Iterator<Item = u32> {
        let origins = self.origins.iter().skip(mark.map_or(0, |mark| mark.0[0]));
        origins.filter_map(|origin| match origin {
            Origin::Atlas(key, _) => Some(key.slot),
            _ => None,
        })
    }

    pub fn rewind(&mut self, Mark([entries, parts, layers]): Mark) {
        for origin in self.origins.drain(entries.min(self.origins.len())..) {
            match origin {
                Origin::Atlas(key, _) => self.by_key.remove(&key),
                Origin::Cut(cut) => self.by_cut.remove(&cut),
                Origin::Figure { frame, source, layers } if !self.by_figure.is_empty() => {
                    self.by_figure.remove(&(frame, source, self.layers[layers].to_vec()))
                }
                _ => None,
            };
        }
        self.shown.truncate(entries);
        self.table.entries.truncate(entries);
        self.table.parts.truncate(parts);
        self.layers.truncate(layers);
    }

    /// Runs `change`, and takes back what it added if it fails.
    pub fn atomically<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.mark();
        change(self).inspect_err(|_| self.rewind(mark))
    }

    /// The entry of a frame or a palette.
    #[inline]
    pub fn see(&mut self, key: Key) -> Result<u32> {
        match self.by_key.get(&key) {
            Some(&index) if self.is_settled(index) => Ok(index),
            known => self.fetch(key, known.copied()),
        }
    }

    /// Whether the entry stands for its frame until the gallery is cleared. That of a surface does
    /// not, so that each draw shows what the game had put on it by then.
    #[inline]
    pub fn is_settled(&self, index: u32) -> bool {
        let still = matches!(&self.origins[index as usize], Origin::Atlas(_, art) if art.texels != Texels::Surface);
        still && self.followed.is_none()
    }

    /// Whether a renderer should hear of the entry only if it is [shown](Self::show), since it
    /// would have to make or upload many texels for it.
    #[inline]
    pub fn is_costly(&self, index: u32) -> bool {
        let Entry { frame, texels, .. } = self.entry(index);
        let costly = |block: &Arc<Block>| block.maker.is_some() || block.len() > CHEAP_TEXELS;
        frame.size != 0 && texels.as_ref().is_some_and(costly)
    }

    /// Notes that a draw that can be seen uses the entry.
    #[inline]
    pub fn show(&mut self, index: u32) {
        self.shown[index as usize] = true;
        let FrameEntry { address, parts, .. } = self.entry(index).frame;
        for part in (address..address + parts).map(|part| self.table.parts[part as usize]) {
            self.shown[(part.address & ADDRESS_MASK) as usize] = true;
        }
    }

    /// Copies the table, without the blocks of costly entries that nothing shows.
    pub fn copy_shown(&self, table: &mut ArtTable) {
        // Other cores have read this memory. Taking it all back at once lets the cache misses overlap,
        // which the atomic step in each clone would prevent.
        let start = table.entries.len();
        table.entries.resize_with(start + self.table.entries.len(), Entry::default);
        for (index, copy) in (0..).zip(&mut table.entries[start..]) {
            if self.shown[index as usize] || !self.is_costly(index) {
                *copy = self.entry(index).clone();
            }
        }
        table.parts.extend_from_slice(&self.table.parts);
    }

    /// Whether the art of an entry that came from the atlas is being painted or drawn on.
    fn is_changing(origins: &[Origin], index: u32) -> bool {
        matches!(&origins[index as usize], Origin::Atlas(_, art) if art.texels != Texels::Shared)
    }

    fn fetch(&mut self, key: Key, known: Option<u32>) -> Result<u32> {
        let art = self.atlas.store().fetch(key)?;
        if let Some(index) = known
            && matches!(&self.origins[index as usize], Origin::Atlas(_, held) if Arc::ptr_eq(held, &art))
        {
            return Ok(index);
        }
        let index = self.push(self.with_maps(key, &art), Origin::Atlas(key, art))?;
        self.by_key.insert(key, index);
        Ok(index)
    }

    /// The direction in which a frame's art points, in radians.
    pub fn facing(&self, frame: Frame) -> Result<f64> {
        Ok(self.atlas.store().get(frame.0)?.facing)
    }

    /// Holds another gallery's entry, which must not be a figure.
    pub fn adopt(&mut self, entry: &Entry) -> Result<u32> {
        self.push(entry.clone(), Origin::Adopted)
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry, origin: Origin) -> Result<u32> {
        if self.origins.len().max(self.table.parts.len()) >= limits::DETAILS {
            let (what, most) = ("the number of frames, figures and parts in use", limits::DETAILS);
            return Err(Error::out_of_range(what, most + 1, format_args!("at most {most}")));
        }
        self.table.entries.push(entry);
        self.origins.push(origin);
        self.shown.push(false);
        Ok(self.origins.len() as u32 - 1)
    }

    /// A palette as [`Style::palette`](crate::draw::records::Style::palette) holds it.
    #[inline]
    fn see_palette(&mut self, palette: Option<Palette>) -> Result<u32> {
        palette.map_or(Ok(0), |palette| Ok(self.see(palette.key)? + 1))
    }

    #[inline]
    fn is_by_index(&self, palette: u32) -> bool {
        palette != 0 && self.entry(palette - 1).frame.address >> 28 == PALETTE_BY_INDEX
    }

    /// Checks a sprite, or with `parts` a figure, and takes its art. It gives `None` at a scale of
    /// zero. `turned` says whether it may be drawn at any angle but a quarter turn.
    /// `frame` is the entry of the sprite's own frame.
    #[inline(always)]
    pub fn lower(
        &mut self,
        mut frame: u32,
        sprite: &Sprite,
        parts: Option<&[Part]>,
        turned: bool,
    ) -> Result<Option<Appearance>> {
        let mut palette = 0;
        if let Some(parts) = parts {
            frame = self.figure(frame, sprite, parts)?;
        } else {
            palette = self.see_palette(sprite.palette)?;
            let by_index = self.is_by_index(palette);
            check_palette(by_index, self.entry(frame).frame.flags)?;
            if let Some(source) = sprite.source {
                frame =
                    self.cut((frame, source, by_index || turned && sprite.flags & CLEAN != 0))?;
            }
        }
        let Some(appearance) = sprite.appearance(frame, palette)? else { return Ok(None) };
        check_span(&self.entry(frame).frame, &appearance.shape)?;
        Ok(Some(appearance))
    }

    /// [`lower`](Self::lower) and [`ready`](Self::ready), for what is kept whether it is seen or not.
    pub fn lower_ready(
        &mut self,
        sprite: &Sprite,
        parts: Option<&[Part]>,
        effect: Option<&Effect>,
        turned: bool,
    ) -> Result<Option<Appearance>> {
        let frame = self.see(sprite.frame.0)?;
        let mut appearance = self.lower(frame, sprite, parts, turned && effect.is_none())?;
        if let Some((lowered, effect)) = appearance.as_mut().zip(effect) {
            let made =
                self.apply_and_follow(lowered.shape.entry(), lowered.style.palette, effect)?;
            *lowered = lowered.of_plain_frame(made);
            check_span(&self.entry(made).frame, &lowered.shape)?;
        }
        appearance.iter().try_for_each(|appearance| self.ready(appearance, turned))?;
        Ok(appearance)
    }

    /// Works out the hints for what is about to be drawn, if it is turned cleanly.
    #[inline]
    pub fn ready(&mut self, appearance: &Appearance, turned: bool) -> Result {
        let index = appearance.shape.entry();
        if turned && appearance.flags & CLEAN != 0 && self.entry(index).hints.is_none() {
            self.add_hints(index)?;
        }
        Ok(())
    }

    fn add_hints(&mut self, index: u32) -> Result {
        let Entry { frame, texels, .. } = self.entry(index);
        let hints = match texels {
            Some(block) => block.hints.get().cloned().unwrap_or_else(|| {
                Cpu::default().fill(block);
                let size = unpair(frame.size);
                let words = hints(&block.words()[..size.element_product() as usize], size);
                // It is worked out before the cell is taken, so that no thread waits for another.
                let hints = self.atlas.counted(Block::new(Arc::default(), words));
                block.hints.get_or_init(|| hints).clone()
            }),
            None if frame.flags & LAYERED != 0 => self.figure_hints(index)?,
            None => Arc::new(Block::new(Arc::default(), hints(&[], glam::UVec2::ZERO))),
        };
        self.table.entries[index as usize].hints = Some(hints);
        Ok(())
    }

    /// Takes the new art of every frame that has been replaced, and keeps that of any that has been
    /// removed. Effects follow the clock and their reloads. Entries keep their places.
    pub fn refresh(&mut self) -> Result<Refreshed> {
        let replacements = Some(self.atlas.replacements());
        let effects_moved = self.following.is_behind(&self.atlas);
        if self.followed == replacements && !effects_moved {
            return Ok(Refreshed::Nothing);
        }
        let store = self.atlas.store();
        let newer = |(index, origin): (usize, &Origin)| match origin {
            Origin::Atlas(key, held) => {
                let art = store.find(*key).filter(|art| !Arc::ptr_eq(art, held))?;
                Some((index, Origin::Atlas(*key, art.clone())))
            }
            _ => None,
        };
        let changes: Vec<_> = self.origins.iter().enumerate().filter_map(newer).collect();
        drop(store);
        let mut changed = Refreshed::Nothing;
        if !changes.is_empty() || effects_moved || self.has_outdated_maps() {
            let mut origins = self.origins.clone();
            changes.into_iter().for_each(|(index, origin)| origins[index] = origin);
            self.derived.age();
            self.runs.age();
            self.following.unfollow();
            let old = std::mem::take(&mut self.table);
            if let Err(error) = self.rebuild(&origins, &old) {
                self.table = old;
                return Err(error);
            }
            let outline =
                |it: &Entry| FrameEntry { flags: it.frame.flags & !(SOLID | SHEER), ..it.frame };
            let same = old.entries.iter().map(outline).eq(self.table.entries.iter().map(outline));
            changed = if same { Refreshed::Texels } else { Refreshed::Bounds };
            self.origins = origins;
        }
        self.followed = replacements;
        Ok(changed)
    }

    fn rebuild(&mut self, origins: &[Origin], old: &ArtTable) -> Result {
        for ((origin, old), index) in origins.iter().zip(&old.entries).zip(0..) {
            let entry = match origin {
                Origin::Atlas(key, art) => self.with_maps(*key, art),
                Origin::Adopted => old.clone(),
                Origin::Cut(cut) => self.mapped_cut(*cut)?,
                Origin::Applied(applied) => self.applied_entry(applied)?,
                Origin::Figure { frame, source, layers } => {
                    self.figure_entry(*frame, *source, layers.clone())?
                }
            };
            self.table.entries.push(entry);
            if old.hints.is_some() {
                self.add_hints(index)?;
            }
        }
        Ok(())
    }
}

/// Makes on the CPU those of the entries that have no texels yet, so that their texels can be read.
pub(super) fn fill_made<'a>(entries: impl IntoIterator<Item = &'a Entry>) {
    let blocks = entries.into_iter().filter_map(|entry| entry.texels.as_ref());
    blocks.filter(|block| !block.is_filled()).for_each(|block| Cpu::default().fill(block));
}

/// [`fill_made`] for one entry, or for the parts of a figure.
pub(crate) fn fill_art(tables: &Tables<'_>, index: u32) {
    let entry = &tables.entries[index as usize];
    let parts = if entry.frame.flags & LAYERED != 0 { parts_of(&entry.frame, tables) } else { &[] };
    let parts = parts.iter().map(|part| &tables.entries[(part.address & ADDRESS_MASK) as usize]);
    fill_made(parts.chain([entry]));
}
