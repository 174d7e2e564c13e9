//! An edge as one lamp sees it. Lengths are in the steps of [`Lamp::ray_to`].

use std::ops::Range;

use glam::{DVec2, I64Vec2};

#[cfg(doc)]
use crate::draw::light::lamp::Lamp;
use crate::draw::light::lamp::RAY_BITS;

/// Steps in a pixel.
pub(super) const PIXEL: f64 = (1 << RAY_BITS) as f64;

/// The side of a shadow map that a point lies towards.
#[inline(always)]
fn side_of(point: DVec2) -> usize {
    match point.y.abs() > point.x.abs() {
        false => 2 * usize::from(point.x < 0.0),
        true => 1 + 2 * usize::from(point.y < 0.0),
    }
}

/// The point, turned so that x is its depth towards a side.
#[inline(always)]
fn facing(side: usize, point: DVec2) -> DVec2 {
    [DVec2::X, DVec2::NEG_Y, DVec2::NEG_X, DVec2::Y][side % 4].rotate(point)
}

/// A slope's bin along a side that has `bins`.
#[inline(always)]
fn bin_along(slope: f64, bins: usize) -> usize {
    (((slope + 1.0) * (bins / 2) as f64) as u32 as usize).min(bins - 1)
}

/// A point's bin in a map of `len`.
#[inline(always)]
pub(super) fn bin_towards(point: DVec2, len: usize) -> usize {
    let (side, bins) = (side_of(point), len / 4);
    let turned = facing(side, point);
    side * bins + bin_along(turned.y / turned.x, bins)
}

/// The first and the last of some bins, clockwise.
pub(super) type Bins = [usize; 2];

/// Those bins in a map of `len`, before its end and after its start.
#[inline(always)]
pub(super) fn stretches([first, last]: Bins, len: usize) -> [Range<usize>; 2] {
    if first <= last { [first..last + 1, 0..0] } else { [first..len, 0..last + 1] }
}

/// It counts from the lamp, and goes clockwise round it.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub from: DVec2,
    pub to: DVec2,
    /// Twice the area between it and the lamp, which is above zero.
    pub area: f64,
}

impl Seen {
    /// Also says whether it already went clockwise. It is `None` if it points at the lamp.
    pub fn new(from: DVec2, to: DVec2) -> Option<(Self, bool)> {
        let area = match from.perp_dot(to) {
            0.0 if from.dot(to) >= 0.0 => return None,
            // A lamp on the edge counts as a hair to its right.
            0.0 => (from.y - to.y) * 1e-3,
            area => area,
        };
        let (from, to) = if area > 0.0 { (from, to) } else { (to, from) };
        Some((Self { from, to, area: area.abs() }, area > 0.0))
    }

    /// The unit normal that points away from the lamp.
    pub fn outward(&self) -> DVec2 {
        -(self.to - self.from).normalize().perp()
    }

    pub fn ends(&self) -> [I64Vec2; 2] {
        [self.from.as_i64vec2(), self.to.as_i64vec2()]
    }

    /// Those of its two ends.
    pub fn depths(&self) -> [f64; 2] {
        [self.from, self.to].map(|end| end.abs().max_element())
    }

    pub fn distance(&self) -> f64 {
        let along = self.to - self.from;
        (self.from - along * (self.from.dot(along) / along.length_squared()).clamp(-1.0, 0.0))
            .length()
    }

    /// Gives `put` the nearness of the edge in each bin that it touches, and that bin's index.
    #[inline(always)]
    pub fn draw(&self, map: &mut [f32], mut put: impl FnMut(usize, f32) -> f32) -> Bins {
        let (first, bins) = (side_of(self.from), map.len() / 4);
        let (last, half) = (first + (side_of(self.to) + 4 - first) % 4, (bins / 2) as f64);
        let mut touched = [0; 2];
        for side in first..last + 1 {
            let (from, to) = (facing(side, self.from), facing(side, self.to));
            let along = (to - from) / self.area;
            let nearness = |slope: f64| along.y - slope * along.x;
            let end = |point: DVec2| (point.y / point.x, 1.0 / point.x);
            let (low, at_low) = if side == first { end(from) } else { (-1.0, nearness(-1.0)) };
            let (high, at_high) = if side == last { end(to) } else { (1.0, nearness(1.0)) };
            let (low, high) = (bin_along(low.min(high), bins), bin_along(low.max(high), bins));
            // Each bin takes the nearer of its two ends.
            let step = -along.x / half;
            let start = (nearness(f64::from(low as u32) / half - 1.0) + step.max(0.0)) as f32;
            let (step, nearest, offset) =
                (step as f32, at_low.max(at_high) as f32, side % 4 * bins + low);
            touched = [if side == first { offset } else { touched[0] }, offset + high - low];
            for (index, bin) in map[offset..touched[1] + 1].iter_mut().enumerate() {
                let new = start + index as i32 as f32 * step;
                let new = put(offset + index, if new < nearest { new } else { nearest });
                *bin = if new > *bin { new } else { *bin };
            }
        }
        touched
    }
}
