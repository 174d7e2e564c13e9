//! How a region is cut into tiles. A card and a software driver want different sizes.

use glam::UVec2;

use super::{CELLS, SUMMARY_WORDS, WORKGROUP};
use crate::gpu::views::View;

/// The slots under one word of the highest summary bits: three levels of 32.
pub(crate) const TREE_SLOTS: u32 = 1 << 15;
/// About as many workgroups as keep a large card busy. More would only bin each sprite more often.
const CARD_TILES: u32 = 2304;
/// The log2 of a card's tile sizes, the smallest first.
const CARD_TILE_BITS: [[u32; 2]; 5] = [[3, 3], [4, 3], [4, 4], [5, 4], [5, 5]];
/// A software driver runs eight invocations at once, and these 16x8 pixels are eight blocks.
const SOFTWARE_TILE_BITS: UVec2 = UVec2::new(4, 3);
const SOFTWARE_BLOCKS: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    /// Tiles across and down.
    tiles: UVec2,
    /// The log2 of a tile's size.
    bits: UVec2,
    /// The invocations that draw one tile. Each draws a block of up to 4x4 pixels.
    blocks: u32,
}

impl Grid {
    pub fn for_software(size: UVec2) -> Self {
        Self::new(size, SOFTWARE_TILE_BITS, SOFTWARE_BLOCKS)
    }

    /// `largest` asks for the largest tiles, which run every part of the shader.
    pub fn for_card(size: UVec2, largest: bool) -> Self {
        let [smaller @ .., last] =
            CARD_TILE_BITS.map(|bits| Self::new(size, bits.into(), WORKGROUP));
        let fits = |grid: &Self| !largest && grid.tiles.element_product() <= CARD_TILES;
        smaller.into_iter().find(fits).unwrap_or(last)
    }

    /// Rows of pixels are whole workgroups, and the 256 bytes that a copy wants.
    fn new(size: UVec2, bits: UVec2, blocks: u32) -> Self {
        let width = size.x.next_multiple_of(((WORKGROUP / blocks) << bits.x).max(64));
        Self { tiles: UVec2::new(width >> bits.x, size.y.div_ceil(1 << bits.y)), bits, blocks }
    }

    /// Pixels from one row of the colours to the next.
    pub fn stride(self) -> u32 {
        self.tiles.x << self.bits.x
    }

    /// The workgroups that draw it.
    pub fn drawing_groups(self) -> UVec2 {
        UVec2::new(self.tiles.x * self.blocks / WORKGROUP, self.tiles.y)
    }

    /// Its tiles, with those that fill up the last squares of 4x4.
    fn count(self) -> u32 {
        self.tiles.map(|side| side.next_multiple_of(4)).element_product()
    }

    /// The workgroups that sweep one tree of each of its bins.
    pub fn sweeping_groups(self) -> u32 {
        (self.count() + CELLS).div_ceil(WORKGROUP)
    }

    pub fn in_view(self, view: View) -> View {
        let Self { tiles, bits, blocks } = self;
        View { columns: tiles.x, tiles: self.count(), tile_bits: bits.into(), blocks, ..view }
    }

    /// Bytes of the bins for a batch of `slots`, and of the pixels. `shaders/bins.wgsl` lays both out.
    pub fn buffer_sizes(self, slots: u32) -> [u64; 2] {
        let set_words = trees(slots) * SUMMARY_WORDS + slots.div_ceil(32);
        let tile_words = (2 << self.bits.element_sum()) + 1 + self.blocks;
        [(self.count() + CELLS, set_words), (self.count(), tile_words)]
            .map(|(count, words)| 4 * u64::from(count) * u64::from(words))
    }
}

/// The trees that a batch of `slots` takes in each bin.
pub(super) fn trees(slots: u32) -> u32 {
    slots.div_ceil(TREE_SLOTS).max(1)
}
