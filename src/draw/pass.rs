//! One picture's draws, in their final order, with everything that they need.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

use glam::{IVec2, UVec2};

use super::block::{Block, Family};
use super::flight::fly;
use super::light::Lit;
use super::making::{EffectRun, Enlarged, Gathering, Maker};
use super::records::*;
use super::slots::{PoolView, ShotId};
use super::tables::{ArtTable, Entry, Tables};
use super::zoom::Zoom;
use crate::Rect;

/// What was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pick {
    /// The sprite or figure with this [`id`](crate::Sprite::id).
    Sprite(u64),
    /// A shot of a pool.
    Shot(ShotId),
}

/// Sprites in drawing order: a scene's own, or a batch's.
#[derive(Clone, Default)]
pub(crate) struct Sprites {
    pub stamp: u64,
    pub instances: Vec<Instance>,
    pub details: Vec<Row>,
    /// What picking gives for some of them, by their place in the order of submission.
    pub names: Vec<(u32, Pick)>,
    /// Each instance's place in the order of submission, if there are names and it differs.
    pub submitted: Vec<u32>,
    /// One for each instance, if any stands or is bevelled. No renderer reads them.
    pub stances: Vec<Stance>,
}

/// How a sprite's layer has it take light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stance {
    /// If it stands, the row that it stands on, counted as its position is.
    pub foot: Option<i32>,
    /// Texels from its edge over which its silhouette gives it normals, or 0.
    pub bevel: u8,
}

impl Sprites {
    /// An instance's place in the order of submission. It is known only if there are names.
    pub fn submitted_as(&self, item: u32) -> u32 {
        self.submitted.get(item as usize).copied().unwrap_or(item)
    }

    pub fn name_of(&self, item: u32) -> Option<Pick> {
        let found = self.names.binary_search_by_key(&self.submitted_as(item), |name| name.0);
        found.ok().map(|index| self.names[index].1)
    }
}

/// A batch or a pool, which outlives a frame and stays on the GPU.
#[derive(Clone)]
pub(crate) struct Resident {
    pub family: Arc<Family>,
    pub items: ResidentItems,
    pub art: Arc<ArtTable>,
    /// As [`Pass::needs`].
    pub needs: u32,
}

#[derive(Clone)]
pub(crate) enum ResidentItems {
    Batch(Arc<Sprites>),
    Pool(PoolView),
}

/// Some items, whoever holds them, with the tables that they index.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub family: &'a Arc<Family>,
    pub items: Items<'a>,
    pub tables: Tables<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    Sprites(&'a Sprites),
    Shots(&'a PoolView),
}

impl Source<'_> {
    /// One item, unless it is a shot that cannot be seen.
    #[inline(always)]
    pub fn pose_of_item(&self, setting: &Setting, item: u32) -> Option<Pose> {
        match self.items {
            Items::Sprites(sprites) => {
                Some(sprites.instances[item as usize].pose_of(setting.camera))
            }
            Items::Shots(view) => {
                fly(&view.flight(item), self.tables.details, setting.now, setting.camera)
            }
        }
    }

    pub fn name_of(&self, item: u32) -> Option<Pick> {
        match self.items {
            Items::Sprites(sprites) => sprites.name_of(item),
            Items::Shots(view) => Some(Pick::Shot(view.id_at(item))),
        }
    }
}

/// How the items of a run are put on the canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    /// 0 for the pass's own sprites, or one more than an index into its residents.
    pub source: u32,
    /// Taken from each item's position.
    pub camera: IVec2,
    /// For a pool, the tick to show.
    pub now: i64,
    /// Canvas pixels outside this are not drawn.
    pub clip: Rect,
    pub zoomed: bool,
    /// Under a gliding camera, how far it is moved when it is presented, in Q16 pixels of its layer.
    pub offset: IVec2,
    /// Whether its items take any lighting that the pass has.
    pub lit: bool,
}

impl Setting {
    /// A clip rectangle that holds every canvas, and whose corners fit signed pairs.
    pub const UNCLIPPED: Rect = Rect { min: IVec2::splat(-0x8000), max: IVec2::splat(0x7fff) };

    /// That of a pass's own sprites, as they are.
    pub const PLAIN: Self = Self {
        source: 0,
        camera: IVec2::ZERO,
        now: 0,
        clip: Self::UNCLIPPED,
        zoomed: false,
        offset: IVec2::ZERO,
        lit: true,
    };

    /// Whether a gliding camera shows its pixels anywhere but on the canvas's own.
    pub fn moves(&self) -> bool {
        self.offset != IVec2::ZERO || self.zoomed
    }

    /// Its index in `settings`. It is added unless it is among the latest few.
    #[inline]
    pub fn index_in(self, settings: &mut Vec<Self>) -> u32 {
        let known = (0..settings.len()).rev().take(8).find(|&index| settings[index] == self);
        known.unwrap_or_else(|| {
            settings.push(self);
            settings.len() - 1
        }) as u32
    }
}

/// Consecutive items of one source.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub setting: u32,
    pub items: Range<u32>,
}

impl Run {
    /// Adds it to a list, as part of the last run if it carries that one on.
    #[inline(always)]
    pub fn append_to(self, runs: &mut Vec<Self>) {
        match runs.last_mut() {
            Some(last) if last.setting == self.setting && last.items.end == self.items.start => {
                last.items.end = self.items.end;
            }
            _ => runs.push(self),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Pass {
    /// Shared by every pass of one scene.
    pub family: Arc<Family>,
    /// The canvas pixel at its corner. Only a surface that holds part of a canvas has any but zero.
    pub origin: IVec2,
    pub size: UVec2,
    /// Premultiplied.
    pub background: u32,
    pub zoom: Zoom,
    pub glide: bool,
    pub sprites: Sprites,
    pub art: ArtTable,
    pub residents: Vec<Resident>,
    pub settings: Vec<Setting>,
    /// From the back to the front.
    pub runs: Vec<Run>,
    /// The flags of all its draws together, as [`needs_of`] gives them.
    pub needs: u32,
    /// About how many pixels its draws touch.
    pub touched: u64,
    /// The surfaces and effects' results that it draws, at any depth, by [`Block::stage`]. So each
    /// comes after those that it reads.
    pub made: Vec<Arc<Block>>,
    /// How deeply they are nested.
    pub depth: u32,
    /// The enlargement at which its scene was last shown, or 0. Picking reads it.
    pub shown_at: Arc<AtomicU32>,
    /// Under a gliding camera, whether it is drawn as planes, once that has been worked out.
    pub has_planes: OnceLock<bool>,
    pub lit: Option<Lit>,
    /// Whether it holds only the lights of shots: whole frames of void and opaque texels, with their
    /// pivots on corners, which are added to an opaque background.
    pub is_sum: bool,
}

/// What a draw asks of a renderer. `flags` includes the frame's. Here [`SHEER`] means that the draw
/// must be blended in a shader, which additive ones need not be.
#[inline(always)]
pub(crate) fn needs_of(flags: u32, tint: u32) -> u32 {
    if flags & ADD != 0 {
        flags & !(SHEER | SOLID)
    } else if flags & (MULTIPLY | MODAL) != 0 || tint >> 24 != 255 {
        flags & !SOLID | SHEER
    } else {
        flags
    }
}

impl Pass {
    pub fn area(&self) -> Rect {
        Rect::new(self.origin.x, self.origin.y, self.size.x, self.size.y)
    }

    #[inline(always)]
    pub fn source(&self, index: u32) -> Source<'_> {
        let Some(resident) = index.checked_sub(1) else {
            let tables = self.art.tables(&self.sprites.details);
            return Source { family: &self.family, items: Items::Sprites(&self.sprites), tables };
        };
        let Resident { family, items, art, .. } = &self.residents[resident as usize];
        let (items, details) = match items {
            ResidentItems::Batch(sprites) => (Items::Sprites(sprites), &sprites.details[..]),
            ResidentItems::Pool(view) => (Items::Shots(view), view.details()),
        };
        Source { family, items, tables: art.tables(details) }
    }

    /// The needs of one source, or more.
    pub fn needs_of_source(&self, index: u32) -> u32 {
        index.checked_sub(1).map_or(self.needs, |resident| self.residents[resident as usize].needs)
    }

    pub fn sources(&self) -> impl Iterator<Item = Source<'_>> {
        (0..=self.residents.len() as u32).map(|index| self.source(index))
    }

    /// The passes of its surfaces, and then itself: every pass that drawing it takes.
    pub fn with_surfaces(&self) -> impl Iterator<Item = &Self> {
        self.made.iter().filter_map(|block| block.pass()).chain([self])
    }

    /// Every run of an effect that drawing it takes.
    pub fn effects(&self) -> impl Iterator<Item = &EffectRun> {
        self.made.iter().filter_map(|block| block.effect())
    }

    /// The enlarged picture that its effects on the screen read, if it has any.
    pub fn screens(&self) -> impl Iterator<Item = &Enlarged> {
        self.made.iter().filter_map(|block| match &block.maker {
            Some(Maker::Screen(enlarged)) => Some(&**enlarged),
            _ => None,
        })
    }

    /// Every entry that drawing it reads.
    pub fn all_entries(&self) -> impl Iterator<Item = &Entry> {
        let drawn = self.with_surfaces().flat_map(Self::entries);
        drawn.chain(self.effects().flat_map(|run| &run.frames))
    }

    /// The entries of its sources and of its lights.
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        let shapes = self.lit.iter().flat_map(|lit| &lit.shapes);
        self.sources().flat_map(|source| source.tables.entries).chain(shapes)
    }

    /// Works out `made` and `depth` from its art.
    pub fn find_made(&mut self) {
        let mut gathering = Gathering::new(std::mem::take(&mut self.made));
        let blocks = self.entries().filter_map(|entry| entry.texels.as_ref());
        blocks.for_each(|block| gathering.add(block));
        self.made = gathering.finish();
        self.depth = self.made.last().map_or(0, |block| block.depth);
    }

    /// Whether its picture may have translucent pixels ([`SHEER`]) and opaque ones ([`SOLID`]).
    pub fn opacity_flags(&self) -> u32 {
        match self.background >> 24 {
            255 if self.needs & ERASING == 0 => SOLID,
            0 if self.needs & (SHEER | ADD) == 0 => SOLID,
            _ => SOLID | SHEER,
        }
    }

    /// Lets go of all art, and keeps the memory.
    pub fn release(&mut self) {
        self.art.clear();
        self.residents.clear();
        self.made.clear();
        self.has_planes.take();
        self.lit = None;
    }
}
