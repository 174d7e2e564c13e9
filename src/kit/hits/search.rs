//! What one straight line touches.

use std::collections::HashMap;

use glam::{DVec2, IVec2};

use super::geometry::{Line, Rounded};
use super::index::{Content, Index, Node, Visitor};
use super::targets::Body;
use crate::Stencils;

/// The most pixels of piles that are remembered.
const REMEMBERED: usize = 1 << 20;

/// Where a target is touched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The target's number: they count from 0 as they are added.
    pub target: usize,
    /// World pixels: a point on the target's edge, or the start of what began inside it.
    pub point: DVec2,
    /// The unit vector out of the target there. For a sprite it is out of the touched pixel.
    pub normal: DVec2,
}

/// For a pile's node and a pixel, the target that covers it. So each pixel of a pile is worked out
/// once, however many shots cross it.
pub(super) type Owners = HashMap<(u32, IVec2), Option<u32>>;

/// The targets, ready to be searched.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub index: &'a Index,
    pub bodies: &'a [Body],
    pub stencils: &'a Stencils,
}

impl Field<'_> {
    /// Appends the line's first contact, or with `piercing` its first with each target, and their
    /// fractions.
    #[inline]
    pub fn touch(
        &self,
        line: &Line,
        piercing: bool,
        owners: &mut Owners,
        found: &mut Vec<(f64, Contact)>,
    ) {
        let limit = f64::INFINITY;
        self.index.walk(
            0,
            line,
            &mut Touches { field: self, line, piercing, limit, owners, found },
        );
    }

    /// Whether the line meets any target's bounds.
    pub fn is_near(&self, line: &Line) -> bool {
        self.any(0, line, |_| true).is_some()
    }

    fn any(&self, root: u32, line: &Line, accepts: impl Fn(&Body) -> bool) -> Option<u32> {
        let accepts = |target: u32| accepts(&self.bodies[target as usize]);
        let mut visitor = Any { accepts, found: None };
        self.index.walk(root, line, &mut visitor);
        visitor.found
    }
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

    fn meet(&mut self, _: u32, node: &Node, _: f64) -> bool {
        if let Content::Target(target) = node.content {
            self.found = (self.accepts)(target).then_some(target);
        }
        false
    }
}

struct Touches<'a> {
    field: &'a Field<'a>,
    line: &'a Line,
    piercing: bool,
    limit: f64,
    owners: &'a mut Owners,
    found: &'a mut Vec<(f64, Contact)>,
}

impl Touches<'_> {
    fn note(&mut self, target: u32, fraction: f64, shape: Rounded) {
        if !self.piercing && std::mem::replace(&mut self.limit, fraction).is_finite() {
            self.found.pop();
        }
        let (point, normal) = shape.nearest(self.line.at(fraction));
        self.found.push((fraction, Contact { target: target as usize, point, normal }));
    }

    fn owner(&mut self, pile: u32, pixel: IVec2) -> Option<u32> {
        if self.owners.len() == REMEMBERED {
            self.owners.clear();
        }
        *self.owners.entry((pile, pixel)).or_insert_with(|| {
            let center = pixel.as_dvec2() + 0.5;
            let covers = |body: &Body| body.covers(self.field.stencils, pixel);
            self.field.any(pile, &Line::new(center, center, 0.0), covers)
        })
    }
}

impl Visitor for Touches<'_> {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.limit
    }

    fn meet(&mut self, index: u32, node: &Node, entry: f64) -> bool {
        let (field, line, limit) = (self.field, self.line, self.limit);
        match node.content {
            Content::Target(target) => match &field.bodies[target as usize] {
                body @ Body::Sprite(_) => {
                    let solid = |pixel| body.covers(field.stencils, pixel);
                    if let Some((entry, pixel)) =
                        line.first_pixel(node.bounds.pixels(), limit, solid)
                    {
                        self.note(target, entry, Rounded::of_pixel(pixel));
                    }
                }
                _ => self.note(target, entry, node.bounds),
            },
            Content::Fork { .. } if self.piercing => return false,
            Content::Fork { .. } => {
                let solid = |pixel| self.owner(index, pixel).is_some();
                if let Some((entry, pixel)) = line.first_pixel(node.bounds.pixels(), limit, solid)
                    && let Some(target) = self.owner(index, pixel)
                {
                    self.note(target, entry, Rounded::of_pixel(pixel));
                }
            }
        }
        true
    }
}
