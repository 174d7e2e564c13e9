//! A glyph's outline as straight edges, in integers.

use glam::{I64Vec2, Vec2};
use skrifa::outline::OutlinePen;

use crate::{Error, Rect, Result, limits};

/// The units in a texel.
pub(super) const TEXEL: i64 = 1024;
/// The most edges, and the most texels that they may run for in all. The busiest real glyphs have a
/// small part of either, and a glyph within both is filled in well under a second.
const MOST_EDGES: usize = 1 << 18;
const MOST_LENGTH: i64 = 1 << 21;

/// x runs right and y down, from the pen on the baseline.
#[derive(Default)]
pub(super) struct Outline {
    pub edges: Vec<[I64Vec2; 2]>,
    is_curved: bool,
    /// Where the present contour began, and where it has got to.
    start: I64Vec2,
    end: I64Vec2,
}

impl Outline {
    /// Whether its corners are whole texels apart, as nearly as a font's units can put them.
    pub fn is_on_grid(&self) -> bool {
        let Some(&[first, _]) = self.edges.first() else { return true };
        let is_whole = |arm: I64Vec2| (arm - nearest_corner(arm)).abs().max_element() <= TEXEL / 8;
        !self.is_curved && self.edges.iter().all(|&[from, _]| is_whole(from - first))
    }

    /// Puts the corners of a pixel font's glyph exactly on those of texels. Some are drawn half a
    /// texel off, where the least error would otherwise add or lose a column.
    pub fn snap_to_grid(&mut self) {
        if let Some(&[first, _]) = self.edges.first().filter(|_| self.is_on_grid()) {
            let points = self.edges.iter_mut().flatten();
            points
                .for_each(|point| *point = nearest_corner(first) + nearest_corner(*point - first));
        }
    }

    /// The texels that it touches.
    pub fn bounds(&self) -> Rect {
        let points = || self.edges.iter().map(|edge| edge[0]);
        let texel = |point: I64Vec2| point.div_euclid(I64Vec2::splat(TEXEL)).as_ivec2();
        let (min, max) = (points().reduce(I64Vec2::min), points().reduce(I64Vec2::max));
        Rect {
            min: texel(min.unwrap_or_default()),
            max: texel(max.unwrap_or_default() + TEXEL - 1),
        }
    }

    /// Its bounds, if it is within the limits.
    pub fn checked_bounds(&self) -> Result<Rect> {
        let side = self.bounds().size().max_element();
        if side > limits::GLYPH_SIDE {
            let allowed = format_args!("at most {}", limits::GLYPH_SIDE);
            return Err(Error::out_of_range("its side in texels", side, allowed));
        }
        let length: i64 =
            self.edges.iter().map(|&[from, to]| (to - from).abs().element_sum()).sum();
        if self.edges.len() >= MOST_EDGES || length > MOST_LENGTH * TEXEL {
            return Err(Error::damaged("its outline is too intricate to be a letter's"));
        }
        Ok(self.bounds())
    }

    fn edge_to(&mut self, point: I64Vec2) {
        if point != self.end && self.edges.len() < MOST_EDGES {
            self.edges.push([self.end, point]);
        }
        self.end = point;
    }

    /// Follows a cubic curve in steps that stray about 1/64 texel from it.
    fn follow(&mut self, [b, c, d]: [I64Vec2; 3]) {
        let a = self.end;
        let bend = (a - 2 * b + c).abs().max((b - 2 * c + d).abs()).max_element();
        let steps = ((bend * 48 / TEXEL).isqrt() + 1).min(64);
        for t in 1..=steps {
            let u = steps - t;
            let sum = a * u.pow(3) + b * 3 * u * u * t + c * 3 * u * t * t + d * t.pow(3);
            self.edge_to(sum / steps.pow(3));
        }
        self.is_curved = true;
    }
}

fn nearest_corner(point: I64Vec2) -> I64Vec2 {
    (point + TEXEL / 2) & -TEXEL
}

/// The floats hold `skrifa`'s fixed-point numbers, so nothing is rounded here.
fn point(x: f32, y: f32) -> I64Vec2 {
    (Vec2::new(x, -y) * TEXEL as f32).as_ivec2().as_i64vec2()
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        (self.start, self.end) = (point(x, y), point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.edge_to(point(x, y));
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let (control, end) = (point(control_x, control_y), point(x, y));
        self.follow([(self.end + 2 * control) / 3, (end + 2 * control) / 3, end]);
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.follow([point(x0, y0), point(x1, y1), point(x, y)]);
    }

    fn close(&mut self) {
        self.edge_to(self.start);
    }
}
