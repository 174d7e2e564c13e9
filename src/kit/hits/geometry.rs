//! Straight lines against rounded boxes. A circle, a box, a pixel and a node of the index are all one.

use glam::{DVec2, IVec2};

use crate::Rect;

/// Pixels by which everything is grown. It is far more than rounding loses anywhere in the world,
/// so no line slips between two pixels that share only a corner.
pub(super) const SKIN: f64 = 1.0 / 1_048_576.0;
/// Pixels. To a shot no box is thinner, so that rounding its position cannot take it across one.
const THINNEST: f64 = 1.0 / 64.0;
/// A disc that is no more pixels than this into a piece is at its edge.
const EDGE: f64 = 1.0 / 128.0;

/// Whether a line touches a piece that it overlaps from its start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlap {
    Always,
    /// Always, and boxes are as thin as they were given.
    Ray,
    /// Unless it is at the piece's edge and leads away from it.
    UnlessLeavingEdge,
    /// Only if it leads further in.
    IfEntering,
    Never,
}

/// A disc that moves in a straight line as a fraction goes from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Line {
    from: DVec2,
    step: DVec2,
    inverse: DVec2,
    radius: f64,
    lag: [f64; 2],
    pub overlap: Overlap,
}

impl Line {
    #[inline(always)]
    pub fn new(from: DVec2, to: DVec2, radius: f64) -> Self {
        let step = to - from;
        // Finite, or a line along a box's edge would multiply zero by infinity.
        let invert = |x: f64| if x.abs() < 1e-100 { 1e100 } else { 1.0 / x };
        let inverse = DVec2::new(invert(step.x), invert(step.y));
        Self { from, step, inverse, radius: radius + SKIN, lag: [0.0; 2], overlap: Overlap::Always }
    }

    /// Sets the share of their movement that targets still have to make, at each end of the line.
    #[inline(always)]
    pub fn lagging(self, lag: [f64; 2]) -> Self {
        Self { lag, ..self }
    }

    #[inline(always)]
    pub fn overlapping(self, overlap: Overlap) -> Self {
        Self { overlap, ..self }
    }

    /// The line relative to a target with this movement, which then stands where it ends up.
    #[inline]
    pub fn seen_from(&self, movement: DVec2) -> Self {
        if movement == DVec2::ZERO {
            return *self;
        }
        let [from, to] = [0, 1].map(|end| self.at(end as f64) + movement * self.lag[end]);
        Self { radius: self.radius, overlap: self.overlap, ..Self::new(from, to, 0.0) }
    }

    #[inline(always)]
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The fraction at which it first touches a piece of a target, by its rule for overlaps.
    #[inline(always)]
    pub fn meets(&self, piece: &Rounded) -> Option<f64> {
        piece.entry(self).filter(|&entry| entry > 0.0 || self.counts_overlap(piece))
    }

    fn counts_overlap(&self, piece: &Rounded) -> bool {
        // A piece is convex, so a line that sets out away from it never comes back.
        let outward = || piece.nearest(self.from).1.dot(self.step);
        match self.overlap {
            Overlap::Always | Overlap::Ray => true,
            Overlap::UnlessLeavingEdge => !(self.is_at_edge(piece, self.from) && outward() > 0.0),
            Overlap::IfEntering => outward() < 0.0,
            Overlap::Never => false,
        }
    }

    /// Whether the disc at `center` is hardly in a piece, if at all.
    pub fn is_at_edge(&self, piece: &Rounded, center: DVec2) -> bool {
        piece.gap(center) > self.radius - EDGE
    }

    #[inline(always)]
    pub fn at(&self, fraction: f64) -> DVec2 {
        self.from + self.step * fraction
    }

    /// The least and the greatest corner of the box round all that it touches.
    #[inline(always)]
    pub fn corners(&self) -> [DVec2; 2] {
        let to = self.from + self.step;
        [self.from.min(to) - self.radius, self.from.max(to) + self.radius]
    }

    /// The first of the `solid` pixels in `bounds` that the disc touches before `limit`, and when.
    pub fn first_pixel(
        &self,
        bounds: Rect,
        mut limit: f64,
        mut solid: impl FnMut(IVec2) -> bool,
    ) -> Option<(f64, IVec2)> {
        // Columns across the longer axis, in the order in which the disc reaches them.
        let (long, short) = if self.step.x.abs() >= self.step.y.abs() { (0, 1) } else { (1, 0) };
        let touched = |axis: usize, first: f64, last: f64| {
            let (a, b) = (self.at(first)[axis], self.at(last)[axis]);
            let low = floor(a.min(b) - self.radius).max(bounds.min[axis]);
            low..(floor(a.max(b) + self.radius) + 1).min(bounds.max[axis])
        };
        let (first, last) = Rounded::of_pixels(bounds).crossing(self)?;
        let (mut columns, mut found) = (touched(long, first, last), None);
        while let Some(column) =
            if self.step[long] < 0.0 { columns.next_back() } else { columns.next() }
        {
            let sides = [f64::from(column) - self.radius, f64::from(column + 1) + self.radius];
            let [a, b] = sides.map(|side| (side - self.from[long]) * self.inverse[long]);
            let arrival = a.min(b).max(first);
            if arrival >= limit {
                break;
            }
            for row in touched(short, arrival, a.max(b).min(last)) {
                let pixel =
                    if long == 0 { IVec2::new(column, row) } else { IVec2::new(row, column) };
                if solid(pixel)
                    && let Some(entry) = self.meets(&Rounded::of_pixel(pixel))
                    && entry < limit
                {
                    (limit, found) = (entry, Some((entry, pixel)));
                }
            }
        }
        found
    }
}

/// Without a library call, which `f64::floor` is on some targets.
#[inline(always)]
fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole - i32::from(f64::from(whole) > value)
}

/// The points within `radius` of the box from `min` to `max`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rounded {
    pub min: DVec2,
    pub max: DVec2,
    pub radius: f64,
}

impl Rounded {
    #[inline(always)]
    pub fn of_pixels(pixels: Rect) -> Self {
        Self { min: pixels.min.as_dvec2(), max: pixels.max.as_dvec2(), radius: 0.0 }
    }

    #[inline(always)]
    pub fn of_pixel(pixel: IVec2) -> Self {
        Self::of_pixels(Rect { min: pixel, max: pixel + 1 })
    }

    /// The least and the greatest corner of the box round it.
    pub fn corners(&self) -> [DVec2; 2] {
        [self.min - self.radius, self.max + self.radius]
    }

    /// The pixels that it reaches into.
    pub fn pixels(&self) -> Rect {
        let [min, max] = self.corners();
        let (min, max) = (min.to_array().map(floor), max.to_array().map(|x| -floor(-x)));
        Rect { min: min.into(), max: max.into() }
    }

    /// One that holds both. It stays round, so a line that misses a pile of circles misses this too.
    pub fn union(self, other: Self) -> Self {
        let radius = self.radius.min(other.radius);
        let (own, others) = (self.radius - radius, other.radius - radius);
        let min = (self.min - own).min(other.min - others);
        Self { min, max: (self.max + own).max(other.max + others), radius }
    }

    /// Itself, grown to [`THINNEST`] along each axis.
    #[inline(always)]
    pub fn thickened(self) -> Self {
        let lack = (THINNEST - 2.0 * self.radius - (self.max - self.min)).max(DVec2::ZERO) / 2.0;
        Self { min: self.min - lack, max: self.max + lack, ..self }
    }

    /// The distance from its edge to a point, which is negative inside.
    pub fn gap(&self, point: DVec2) -> f64 {
        let out = (self.min - point).max(point - self.max);
        out.max(DVec2::ZERO).length() + out.max_element().min(0.0) - self.radius
    }

    pub fn touches(&self, other: &Self) -> bool {
        let gap = (self.min - other.max).max(other.min - self.max).max(DVec2::ZERO);
        gap.length() <= self.radius + other.radius
    }

    /// The fractions between which the line would touch it, if its corners were square.
    #[inline(always)]
    fn crossing(&self, line: &Line) -> Option<(f64, f64)> {
        let radius = self.radius + line.radius;
        let along = |axis: usize| {
            let a = (self.min[axis] - radius - line.from[axis]) * line.inverse[axis];
            let b = (self.max[axis] + radius - line.from[axis]) * line.inverse[axis];
            (lesser(a, b), greater(a, b))
        };
        let (x, y) = (along(0), along(1));
        let (first, last) = (greater(greater(x.0, y.0), 0.0), lesser(lesser(x.1, y.1), 1.0));
        (first <= last).then_some((first, last))
    }

    /// The fraction at which the line first touches it.
    #[inline(always)]
    pub fn entry(&self, line: &Line) -> Option<f64> {
        let (first, _) = self.crossing(line)?;
        let (point, radius) = (line.at(first), self.radius + line.radius);
        let out = point - point.clamp(self.min, self.max);
        let excess = out.length_squared() - radius * radius;
        if (excess <= 0.0) | (out.x == 0.0) | (out.y == 0.0) {
            return Some(first);
        }
        // It is in a corner's square, and there is no way in from there but through the arc.
        let approach = -out.dot(line.step);
        let square = approach * approach - line.step.length_squared() * excess;
        let entry = first + excess / (approach + square.sqrt());
        (approach > 0.0 && entry <= 1.0).then_some(entry)
    }

    /// Its nearest point to `point`, which is that point if it is inside, and the way out there.
    pub fn nearest(&self, point: DVec2) -> (DVec2, DVec2) {
        let core = point.clamp(self.min, self.max);
        if let Some(normal) = (point - core).try_normalize() {
            return (core + normal * point.distance(core).min(self.radius), normal);
        }
        let (low, high) = (point - self.min, self.max - point);
        let others = [(low.x, DVec2::NEG_X), (high.x, DVec2::X), (high.y, DVec2::Y)];
        let shallower = |a: (f64, DVec2), b: (f64, DVec2)| if b.0 < a.0 { b } else { a };
        (point, others.into_iter().fold((low.y, DVec2::NEG_Y), shallower).1)
    }
}

/// One instruction, where `f64::min` takes several to deal with NaN.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
