//! How much a frame asks of a GPU, and the path that this suggests.

use super::tiles::TREE_SLOTS;
use crate::draw::page::Page;
use crate::draw::pass::Pass;

/// The totals of a frame and its surfaces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workload {
    pub pixels: u64,
    /// The pixels that its items may touch, counted once for each item.
    pub touched: u64,
    pub items: u64,
}

impl Workload {
    pub fn of(pass: &Pass) -> Self {
        let total = |of: fn(&Pass) -> u64| pass.with_surfaces().map(of).sum();
        Self {
            pixels: total(|pass| pass.size.element_product().into()),
            touched: total(|pass| pass.touched),
            items: total(|pass| Page::flat(pass).item_count() as u64),
        }
    }

    /// Whether compute tiles should be faster than quads, where both can draw the frame. On a card,
    /// a [`Race`](super::race::Race) finds the lighter frames on which they are.
    pub fn suits_tiles(self, software: bool) -> bool {
        let Self { pixels, touched, items } = self;
        if !software {
            return touched > 16 * pixels;
        }
        // A software rasteriser spends as long on each quad as on 256 pixels, but tiles pay for the
        // whole canvas in every batch.
        touched + 256 * items > 3 * pixels * items.div_ceil(TREE_SLOTS.into())
    }
}
