//! One step over a tile, and the lanes that it reads and writes.

use super::registers::Register;
use crate::effect::program::{Input, Op};

/// Texels along a tile's side. One line of them fills the widest vector.
pub(super) const SIDE: usize = 16;
pub(super) const TILE: usize = SIDE * SIDE;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Apply(Op),
    Constant(u32),
    Input(Input),
    Parameter,
    Table,
    /// From a frame that is the same for every lane.
    Fetch,
    FetchFromAny,
    FrameSize,
    /// Makes each lane of a line into a row of a tile.
    Spread,
    /// Skips this many instructions unless the truth holds for some lane.
    SkipUnless(u32),
    /// Goes back this many instructions if the truth holds for some lane.
    RepeatIf(u32),
}

/// Where a word's lanes are kept.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub register: u32,
    /// The bits of a lane's number that pick its word. A line ignores those of the row.
    lane_mask: u8,
}

impl Place {
    /// For operands that an instruction lacks. Nothing is written here.
    pub const UNUSED: Self = Self::new(0, false);

    pub const fn new(register: u32, is_tile: bool) -> Self {
        Self { register, lane_mask: (if is_tile { TILE } else { SIDE } - 1) as u8 }
    }

    #[inline(always)]
    pub fn is_tile(self) -> bool {
        self.lane_mask as usize >= SIDE
    }

    #[inline(always)]
    pub fn source(self, registers: &[Register]) -> Source<'_> {
        Source { words: registers[self.register as usize].words(), lane_mask: self.lane_mask }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Instruction {
    pub action: Action,
    /// A jump leaves nothing of use there, but it says how many lanes to ask.
    pub out: Place,
    pub operands: [Place; 3],
}

/// An operand's lanes, as if they filled a tile.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    words: &'a [u32; TILE],
    lane_mask: u8,
}

impl<'a> Source<'a> {
    /// For a `count` that divides both [`SIDE`] and `first`. The masks spare a check of bounds.
    #[inline(always)]
    pub fn lanes(self, first: usize, count: usize) -> &'a [u32] {
        let first = first & self.lane_mask as usize & (TILE - count);
        &self.words[first..first + count]
    }

    #[inline(always)]
    pub fn first(self) -> u32 {
        self.words[0]
    }
}

/// What a kernel is given.
pub(super) struct Work<'a> {
    pub out: &'a mut [u32; TILE],
    pub sources: [Source<'a>; 3],
    /// How many to work out. It is a multiple of [`SIDE`].
    pub lanes: usize,
}

impl Work<'_> {
    /// For what is too rare to need a kernel.
    pub fn each_lane(&mut self, word: impl Fn([u32; 3]) -> u32) {
        for (lane, out) in self.out[..self.lanes].iter_mut().enumerate() {
            *out = word(self.sources.map(|source| source.lanes(lane, 1)[0]));
        }
    }
}
