//! The pixels of a survey that have yet to show anything, in a quadtree that skips those that have.

use glam::{IVec2, UVec2};

use crate::Rect;

/// Pixels along the side of a leaf, as a power of two.
const LEAF_BITS: u32 = 2;

pub(super) struct Open {
    area: Rect,
    /// From the leaves up to the root: the nodes across, and for each node its open pixels or, above
    /// the leaves, its children that have any.
    levels: Vec<(u32, Vec<u8>)>,
}

impl Open {
    /// Every pixel of `area`.
    pub fn new(area: Rect) -> Self {
        let (mut levels, mut below, mut side) = (Vec::new(), area.size(), 1 << LEAF_BITS);
        loop {
            let grid = below.map(|count| count.div_ceil(side).max(1));
            let held = |at: IVec2| (below - at.as_uvec2() * side).min(UVec2::splat(side));
            let nodes = Rect::new(0, 0, grid.x, grid.y).pixels();
            levels.push((grid.x, nodes.map(|at| held(at).element_product() as u8).collect()));
            if grid == UVec2::ONE {
                return Self { area, levels };
            }
            (below, side) = (grid, 2);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.levels.last().is_none_or(|(_, root)| root[0] == 0)
    }

    /// Takes out a pixel that is open.
    pub fn close(&mut self, pixel: IVec2) {
        let mut node = (pixel - self.area.min).as_uvec2() >> LEAF_BITS;
        for (across, counts) in &mut self.levels {
            let count = &mut counts[(node.y * *across + node.x) as usize];
            *count -= 1;
            if *count != 0 {
                return;
            }
            node /= 2;
        }
    }

    /// Small rectangles that hold each open pixel of `pixels` once, but for those within a
    /// rectangle that `may_matter` turns down.
    pub fn find(&self, pixels: Rect, mut may_matter: impl FnMut(Rect) -> bool) -> Vec<Rect> {
        let (mut found, mut pending) = (Vec::new(), vec![(self.levels.len() - 1, UVec2::ZERO)]);
        while let Some((level, node)) = pending.pop() {
            let ((across, counts), side) = (&self.levels[level], 1 << (LEAF_BITS + level as u32));
            let min = self.area.min + node.as_ivec2() * side;
            let part = Rect { min, max: min + side }.intersection(pixels);
            if part.is_empty()
                || counts[(node.y * across + node.x) as usize] == 0
                || !may_matter(part)
            {
                continue;
            }
            match level.checked_sub(1) {
                Some(below) => {
                    let children = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];
                    pending.extend(children.map(|child| (below, 2 * node + child)));
                }
                None => found.push(part),
            }
        }
        found
    }
}
