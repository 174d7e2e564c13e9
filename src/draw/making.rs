//! Texels that a renderer has to work out before it can draw them.

use std::collections::HashSet;
use std::sync::Arc;

use glam::UVec2;

use super::block::{Block, PADDING};
use super::layout::Layout;
use super::pass::Pass;
use super::records::*;
use super::tables::Entry;
use crate::effect::Code;
use crate::effect::compiled::Alpha;
use crate::effect::inputs::{Inputs, Texels};
use crate::{Rect, limits};

/// What makes a block's texels. They have straight alpha, and lie row by row.
pub(crate) enum Maker {
    /// A surface's picture.
    Pass(Arc<Pass>),
    Effect(Box<EffectRun>),
    Screen(Box<Enlarged>),
}

/// One run of an effect, with all that it reads.
#[derive(Clone)]
pub(crate) struct EffectRun {
    pub code: Arc<Code>,
    /// The texels that it makes, in the source's untrimmed frame.
    pub area: Rect,
    /// The source, and then the extras. None is a figure.
    pub frames: Vec<Entry>,
    pub parameters: Vec<u32>,
    /// Floats' bits. The time is 0 if the effect does not read it.
    pub time: u32,
    pub enlargement: u32,
}

/// A pass as a screen shows it: enlarged by a whole number, with a gliding camera's fractions.
pub(crate) struct Enlarged {
    pub pass: Arc<Pass>,
    pub layout: Layout,
    /// Screen pixels.
    pub size: UVec2,
}

impl Maker {
    /// The number of texels that it makes.
    pub fn len(&self) -> usize {
        let size = match self {
            Self::Pass(pass) => pass.size,
            Self::Effect(run) => run.area.size(),
            Self::Screen(enlarged) => enlarged.size,
        };
        size.element_product() as usize
    }

    /// The longest chain of made blocks that it reads.
    #[inline]
    pub fn depth(&self) -> u32 {
        match self {
            Self::Pass(pass) => pass.depth,
            Self::Effect(run) => run.blocks().map(|block| block.depth).max().unwrap_or(0),
            Self::Screen(enlarged) => enlarged.pass.depth,
        }
    }
}

impl EffectRun {
    pub fn blocks(&self) -> impl Iterator<Item = &Arc<Block>> {
        self.frames.iter().filter_map(|entry| entry.texels.as_ref())
    }

    /// The frame that it makes. That keeps the source's size and pivot, so a margin moves nothing.
    #[inline]
    pub fn result(&self) -> FrameEntry {
        let is_sheer = self.code.compiled.alpha == Alpha::Any
            || self.frames.iter().any(|entry| entry.frame.flags & SHEER != 0);
        let flags = if is_sheer { SOLID | SHEER } else { SOLID };
        FrameEntry { flags, ..self.frames[0].frame.with_visible(self.area) }
    }

    /// Whether the two differ only in their parameters and their time.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.code.id, self.area, self.enlargement)
            == (other.code.id, other.area, other.enlargement)
            && self.frames.len() == other.frames.len()
            && self.frames.iter().zip(&other.frames).all(|(a, b)| a.look() == b.look())
    }

    /// Numbers that are the same only for runs that are [alike](Self::is_like).
    pub fn likeness(&self) -> impl Iterator<Item = u64> + Clone {
        let [min, max] = [self.area.min, self.area.max].map(|it| bytemuck::cast(it.to_array()));
        let looks = self.frames.iter().map(Entry::look);
        let looks = looks.flat_map(|(stamp, [a, b, c, d])| [stamp, a, b, c, d]);
        [self.code.id, min, max, self.enlargement.into()].into_iter().chain(looks)
    }

    /// Gives `work` what the run reads. Its frames must have their texels.
    pub fn with_inputs<T>(&self, work: impl FnOnce(&Inputs<'_>) -> T) -> T {
        let mut frames = [texels_of(&self.frames[0]); 1 + limits::EFFECT_EXTRAS];
        for (texels, entry) in frames.iter_mut().zip(&self.frames).skip(1) {
            *texels = texels_of(entry);
        }
        let Self { parameters, time, enlargement, .. } = self;
        let frames = &frames[..self.frames.len()];
        work(&Inputs { frames, parameters, time: *time, enlargement: *enlargement })
    }

    /// About how many steps it takes at most.
    pub fn work(&self) -> u64 {
        self.area.area() * u64::from(self.code.compiled.cost)
    }
}

fn texels_of(entry: &Entry) -> Texels<'_> {
    let frame = &entry.frame;
    Texels {
        words: &entry.padded_texels()[PADDING + frame.address as usize..],
        pitch: frame.pitch(),
        visible: frame.visible(),
        size: unpair(frame.full_size),
    }
}

/// Gathers the blocks that a pass needs made, at any depth.
pub(super) struct Gathering {
    made: Vec<Arc<Block>>,
    listed: Stamps,
}

/// A set. Most blocks are met in the order in which they were made, and those need no hashing.
#[derive(Default)]
struct Stamps {
    rising: Vec<u64>,
    others: HashSet<u64, foldhash::fast::FixedState>,
}

impl Stamps {
    /// Says whether it is new.
    #[inline]
    fn insert(&mut self, stamp: u64) -> bool {
        if self.rising.last().is_none_or(|&last| last < stamp) {
            self.rising.push(stamp);
            return true;
        }
        self.rising.binary_search(&stamp).is_err() && self.others.insert(stamp)
    }
}

impl Gathering {
    /// It fills `room`, which is empty.
    pub fn new(room: Vec<Arc<Block>>) -> Self {
        Self { made: room, listed: Stamps::default() }
    }

    #[inline]
    pub fn add(&mut self, block: &Arc<Block>) {
        if block.maker.is_none() || !self.listed.insert(block.stamp) {
            return;
        }
        if let Some(pass) = block.pass() {
            let new = pass.made.iter().filter(|block| self.listed.insert(block.stamp));
            self.made.extend(new.cloned());
        }
        block.effect().into_iter().flat_map(EffectRun::blocks).for_each(|input| self.add(input));
        self.made.push(block.clone());
    }

    /// In the order that [`Pass::made`] describes.
    pub fn finish(mut self) -> Vec<Arc<Block>> {
        self.made.sort_by_key(|block| block.stage());
        self.made
    }
}
