//! What one straight line touches.

use foldhash::HashMap;
use glam::{DVec2, IVec2};

use super::blocks::{self, Masks};
use super::body::{Body, Form};
use super::geometry::{Line, Overlap, Rounded, SKIN};
use super::index::{Content, Index, Node, Visitor};
use crate::{Rect, Stencils};

/// The most entries in each table of a [`Memo`].
const REMEMBERED: usize = 1 << 20;
/// Pixels of radius above which a disc searches sprites block by block.
const LARGE_RADIUS: f64 = 4.0;

/// A line meets a target.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// How far along the line.
    pub fraction: f64,
    pub target: usize,
    /// The shape or the pixel that is touched, where it is at the end of the sweep.
    pub piece: Rounded,
}

/// What searches have learnt about sprites' pixels. It holds until the index changes.
#[derive(Default)]
pub(super) struct Memo {
    /// By a pile's node and a pixel, the target that covers it.
    owners: HashMap<(u32, IVec2), Option<u32>>,
    masks: Masks,
}

impl Memo {
    pub fn forget(&mut self) {
        empty(&mut self.owners);
        empty(&mut self.masks);
    }
}

/// Empties a table in a time that goes with its entries, whatever it once held.
pub(super) fn empty<K: Eq + std::hash::Hash, V>(table: &mut HashMap<K, V>) {
    if !table.is_empty() {
        table.shrink_to(4 * table.len() + 1024);
        table.clear();
    }
}

/// The targets, ready to be searched.
pub(super) struct Search<'a> {
    pub index: &'a Index,
    pub bodies: &'a [Body],
    pub stencils: &'a Stencils,
    pub memo: &'a mut Memo,
}

impl Search<'_> {
    /// The first thing that the line touches.
    #[inline]
    pub fn first(&mut self, line: &Line) -> Option<Touch> {
        let index = self.index;
        let mut visitor = Touches { search: self, line, first: None, each: None };
        index.walk(line, &mut visitor);
        visitor.first
    }

    /// Appends the line's first touch of each target.
    pub fn each(&mut self, line: &Line, found: &mut Vec<Touch>) {
        let index = self.index;
        index.walk(line, &mut Touches { search: self, line, first: None, each: Some(found) });
    }

    /// Whether the line meets any target's bounds.
    pub fn is_near(&self, line: &Line) -> bool {
        let mut visitor = Any { accepts: |_| true, found: None };
        self.index.walk(line, &mut visitor);
        visitor.found.is_some()
    }

    /// The nearest piece within `reach` of a point, and its distance. For a point that is inside
    /// several, it is any of them. See [`Line::lagging`] for `lag`.
    pub fn nearest(&mut self, point: DVec2, lag: f64, mut reach: f64) -> Option<(f64, Touch)> {
        let mut nearest = None;
        while reach >= 0.0
            && let Some(touch) = self.first(&Line::new(point, point, reach).lagging([lag; 2]))
        {
            let gap = touch.piece.gap(point + self.bodies[touch.target].movement * lag);
            (nearest, reach) = (Some((gap, touch)), gap.min(reach) - 2.0 * SKIN);
        }
        nearest
    }

    /// A target in the pile that covers the pixel.
    fn owner(
        index: &Index,
        bodies: &[Body],
        stencils: &Stencils,
        pile: u32,
        pixel: IVec2,
    ) -> Option<u32> {
        let center = pixel.as_dvec2() + 0.5;
        let accepts = |target: u32| bodies[target as usize].covers(stencils, pixel);
        let mut visitor = Any { accepts, found: None };
        index.walk_under(pile, &Line::new(center, center, 0.0), &mut visitor);
        visitor.found
    }

    /// The first touch before `limit` of the target at a node.
    #[inline]
    fn touch_target(&mut self, node: u32, target: u32, line: &Line, limit: f64) -> Option<Touch> {
        let (target, stencils) = (target as usize, self.stencils);
        let Body { form, movement } = self.bodies[target];
        let line = &line.seen_from(movement);
        let (fraction, piece) = match form {
            Form::Shape(shape) => {
                let shape = if line.overlap == Overlap::Ray { shape } else { shape.thickened() };
                (line.meets(&shape).filter(|&entry| entry < limit)?, shape)
            }
            Form::Sprite(stencil) => {
                let (place, masks) = ((node, stencils.bounds(stencil)), &mut self.memo.masks);
                let solid = |pixel| stencils.covers(stencil, pixel);
                let (fraction, pixel) = first_pixel(line, place, limit, masks, solid)?;
                (fraction, Rounded::of_pixel(pixel))
            }
        };
        Some(Touch { fraction, target, piece })
    }

    /// The first touch before `limit` of the pile at a node. Each of its pixels is worked out once,
    /// however many shots cross it.
    fn touch_pile(&mut self, pile: u32, bounds: Rect, line: &Line, limit: f64) -> Option<Touch> {
        let Self { index, bodies, stencils, memo: Memo { owners, masks } } = self;
        let mut owner = |pixel| {
            if owners.len() == REMEMBERED {
                owners.clear();
            }
            let find = || Self::owner(index, bodies, stencils, pile, pixel);
            *owners.entry((pile, pixel)).or_insert_with(find)
        };
        let solid = |pixel| owner(pixel).is_some();
        let (fraction, pixel) = first_pixel(line, (pile, bounds), limit, masks, solid)?;
        Some(Touch { fraction, target: owner(pixel)? as usize, piece: Rounded::of_pixel(pixel) })
    }
}

#[inline]
fn first_pixel(
    line: &Line,
    (node, bounds): (u32, Rect),
    limit: f64,
    masks: &mut Masks,
    solid: impl FnMut(IVec2) -> bool,
) -> Option<(f64, IVec2)> {
    if line.radius() <= LARGE_RADIUS {
        return line.first_pixel(bounds, limit, solid);
    }
    if masks.len() >= REMEMBERED {
        masks.clear();
    }
    blocks::first_pixel(line, (node, bounds), limit, masks, solid)
}

/// Stops at the first target that it accepts.
struct Any<F> {
    accepts: F,
    found: Option<u32>,
}

impl<F: Fn(u32) -> bool> Visitor for Any<F> {
    fn limit(&self) -> f64 {
        if self.found.is_some() { 0.0 } else { f64::INFINITY }
    }

    fn meet(&mut self, _: u32, node: &Node) -> bool {
        if let Content::Target(target) = node.content {
            self.found = (self.accepts)(target).then_some(target);
        }
        false
    }
}

/// Finds the first touch, or else lists `each`.
struct Touches<'a, 'b> {
    search: &'a mut Search<'b>,
    line: &'a Line,
    first: Option<Touch>,
    each: Option<&'a mut Vec<Touch>>,
}

impl Visitor for Touches<'_, '_> {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.first.as_ref().map_or(f64::INFINITY, |touch| touch.fraction)
    }

    fn meet(&mut self, index: u32, node: &Node) -> bool {
        let (line, limit) = (self.line, self.limit());
        let touch = match node.content {
            Content::Target(target) => self.search.touch_target(index, target, line, limit),
            Content::Fork { .. } if self.each.is_some() => return false,
            Content::Fork { .. } => {
                self.search.touch_pile(index, node.bounds.pixels(), line, limit)
            }
        };
        match (touch, &mut self.each) {
            (Some(touch), Some(each)) => each.push(touch),
            (Some(touch), None) => self.first = Some(touch),
            (None, _) => {}
        }
        true
    }
}
