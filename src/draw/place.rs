//! The inverse map of one sprite, worked out once. The twin of `shaders/place.wgsl`.
//!
//! `docs/arithmetic.md` derives the precision and the limits.

use glam::{IVec2, UVec2};

use super::modes::{REPLACE, SCREEN_SHADE};
use super::records::*;
use super::tables::{Details, Tables};
use super::zoom::Zoom;
use crate::Rect;
use crate::math::fixed::{QUARTER_TURN, Ratio, SCALE_ONE};
use crate::math::fixed::{direction, mul_high, negate_if, project, reciprocal, scaled};

/// A sprite ready to be sampled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    /// Canvas pixels outside this are not drawn.
    pub bounds: Rect,
    /// The pixel of its own layer that holds the middle of its visible texels.
    pub middle: IVec2,
    /// The maps to the texel's column and row.
    pub u: Axis,
    pub v: Axis,
    /// The index of its frame's entry.
    pub entry: u32,
    /// The size of the visible texels' box.
    pub size: UVec2,
    pub tint: u32,
    pub flags: u32,
    pub style: Style,
    /// With [`ZOOMED`], see [`Zoom::backward`].
    pub backward: Ratio,
}

impl Placed {
    /// Its blend mode if that is [`MODAL`], or else 0.
    #[inline(always)]
    pub fn mode(&self) -> u32 {
        self.flags >> MODE_SHIFT & 15
    }

    /// Whether there is one texel to a pixel along the rows, so that neighbours' lie side by side.
    #[inline(always)]
    pub fn is_upright(&self) -> bool {
        let Self { u, v, flags, .. } = self;
        flags & (CLEAN | ZOOMED) == 0
            && u.step.x.unsigned_abs() == 1 << u.shift
            && u.step.y == 0
            && v.step.x == 0
    }

    #[inline(always)]
    pub fn zoom(&mut self, zoom: &Zoom) {
        (self.bounds, self.backward) = (zoom.showing(self.bounds), zoom.backward);
        self.flags |= ZOOMED;
    }

    /// The pixel of its own layer that a canvas pixel shows.
    #[inline(always)]
    pub fn layer_pixel(&self, pixel: IVec2) -> IVec2 {
        if self.flags & ZOOMED == 0 {
            return pixel;
        }
        let halves = (2 * pixel + 1).as_uvec2();
        UVec2::new(self.backward.times(halves.x), self.backward.times(halves.y)).as_ivec2()
    }
}

/// What sprites leave on a page. Only the planes of a gliding camera use the last two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ink {
    #[default]
    Color,
    /// They only darken. What is left of a white page is the share of each channel that they let
    /// through.
    Shade,
    /// They are not blended: the page takes their straight colours.
    Raw,
}

/// A linear map from canvas pixels to one texel coordinate, in fixed point modulo 2^32.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    /// The value at the centre of pixel (0, 0).
    pub origin: u32,
    /// The change for one pixel right, and for one pixel down.
    pub step: IVec2,
    /// Fractional bits: as many as leave the sprite's bounds clear of wrapping round.
    pub shift: u32,
}

impl Axis {
    #[inline(always)]
    pub fn at(&self, pixel: IVec2) -> u32 {
        let moved = self.step.wrapping_mul(pixel);
        self.origin.wrapping_add_signed(moved.x.wrapping_add(moved.y))
    }
}

/// One axis of the frame, measured from the start of its visible texels.
#[derive(Clone, Copy)]
struct Side {
    /// Texels.
    length: i32,
    /// Half texels.
    pivot: i32,
    /// Q18.
    scale: u32,
    flipped: bool,
}

impl Side {
    /// Q8 pixels from the pivot to the middle.
    #[inline(always)]
    fn middle_of(self) -> i32 {
        negate_if(scaled(self.length - self.pivot, self.scale), self.flipped)
    }

    /// Q8 pixels from the middle to an end.
    #[inline(always)]
    fn radius_of(self) -> i32 {
        scaled(self.length, self.scale)
    }

    /// The scale if it is whole, or else zero.
    #[inline(always)]
    fn whole_scale(self) -> u32 {
        if self.scale & (SCALE_ONE - 1) == 0 { self.scale >> 18 } else { 0 }
    }

    /// 1 if the pivot lands on a pixel's centre when this side lies along a canvas axis, else 0.
    /// Either way texel edges fall between pixel centres.
    #[inline(always)]
    fn landing_of(self) -> i32 {
        let whole = self.whole_scale();
        self.pivot & if whole == 0 { 1 } else { whole as i32 & 1 }
    }
}

/// The pixels whose centres lie within `radius` of `middle`, both in Q8 pixels.
#[inline(always)]
fn pixels_around(middle: IVec2, radius: IVec2) -> Rect {
    Rect { min: (middle - radius + 127) >> 8, max: (middle + radius + 128) >> 8 }
}

/// A length along a Q30 direction.
#[inline(always)]
fn spread(length: i32, way: IVec2) -> IVec2 {
    IVec2::new(project(length, way.x), project(length, way.y))
}

/// A Q30 sine or cosine over the scale, whose `inverse` has `excess` more bits than the map.
#[inline(always)]
fn step_for(factor: i32, inverse: u32, excess: u32, has_ties: bool, flipped: bool) -> i32 {
    let rounding = if has_ties && factor != 0 { (1 << excess) + 4 } else { 1 << excess >> 1 };
    let size = (mul_high(factor.unsigned_abs() << 1, inverse) + rounding) >> excess;
    negate_if(size as i32, (factor < 0) != flipped)
}

/// The map onto `side`, which points along `along` (Q30) on the canvas. `across` is the other
/// side's radius, which widens the bounds of a turned sprite.
#[inline(always)]
fn map_onto(side: Side, along: IVec2, across: i32, position: IVec2, landing: IVec2) -> Axis {
    let aligned = along.x == 0 || along.y == 0;
    let zeros = side.scale.leading_zeros();
    let inverse = reciprocal(side.scale << zeros);
    let span = ((2 * side.radius_of() + if aligned { 0 } else { across }) >> 8) as u32 + 4;
    // At least one texel, for a frame that has none.
    let shift = (mul_high(span << 14, inverse) >> (26 - zeros) | 1).leading_zeros();

    let excess = 43 - zeros - shift;
    // At a scale such as 1.5 some pixel centres lie exactly on texel edges. Rounding the step up
    // settles them all away from the pivot, whatever the shift, and so however the frame is trimmed.
    let has_ties = aligned && side.whole_scale() == 0 && !side.scale.is_power_of_two();
    let step = IVec2::new(
        step_for(along.x, inverse, excess, has_ties, side.flipped),
        step_for(along.y, inverse, excess, has_ties, side.flipped),
    );

    let mut origin = side.pivot << (shift - 1);
    if aligned && side.whole_scale() != 0 {
        // Cancel the step's rounding at the frame's middle, so that no texel gains a pixel.
        let stride = side.whole_scale().wrapping_mul((step.x + step.y).unsigned_abs());
        let drift = (1u32 << shift).wrapping_sub(stride) as i32;
        origin = origin.wrapping_add(drift.wrapping_mul((side.length - side.pivot) >> 1));
    }
    let to_center = step.dot(1 - landing) >> 1;
    let at_position = Axis { origin: origin.wrapping_add(to_center) as u32, step, shift };
    Axis { origin: at_position.at(-position), ..at_position }
}

/// The sprite on the pixels of its own layer, before any zoom or clip rectangle.
#[inline(always)]
pub(crate) fn place(pose: &Pose, tables: &Tables<'_>, ink: Ink) -> Placed {
    let Details { shape, style, entry } = tables.details_of(pose);
    let entry = &entry.frame;
    let full_pivot = entry.pivot_of(&shape);
    let pivot = full_pivot - 2 * signed_unpair(entry.trim);
    let size = unpair(entry.size);
    let side = |axis: usize, flip: u32| Side {
        length: size[axis] as i32,
        pivot: pivot[axis],
        scale: shape.scale[axis],
        flipped: pose.flags & flip != 0,
    };
    let (x, y) = (side(0, FLIP_X), side(1, FLIP_Y));

    let along = direction(pose.angle);
    let aligned = pose.angle & (QUARTER_TURN - 1) == 0;
    let unturned_landing = IVec2::new(x.landing_of(), y.landing_of());
    let landing = match (aligned, pose.angle & QUARTER_TURN != 0) {
        (false, _) => pivot & 1,
        (true, false) => unturned_landing,
        (true, true) => IVec2::new(y.landing_of(), x.landing_of()),
    };

    let middle = spread(x.middle_of(), along) + spread(y.middle_of(), along.perp()) + landing * 128;
    let radius = spread(x.radius_of(), along).abs() + spread(y.radius_of(), along.perp()).abs();
    let margin = if style.outline != 0 { 256 + 16 } else { 16 };
    let mut bounds = pixels_around(middle, radius + margin);
    if pose.flags & CLIP != 0 && pose.angle != 0 {
        let full = unpair(entry.full_size).as_ivec2();
        let x = Side { length: full.x, pivot: full_pivot.x, ..x };
        let y = Side { length: full.y, pivot: full_pivot.y, ..y };
        // The far edges are not part of the frame, so a pixel centre on one is left out.
        let inward = IVec2::new(negate_if(-1, x.flipped), negate_if(-1, y.flipped));
        let middle = IVec2::new(x.middle_of(), y.middle_of()) + unturned_landing * 128 + inward;
        bounds =
            bounds.intersection(pixels_around(middle, IVec2::new(x.radius_of(), y.radius_of())));
    }
    bounds = Rect { min: bounds.min + pose.position, max: bounds.max + pose.position };

    let mut flags = pose.flags & !if aligned { CLEAN } else { 0 } | entry.flags;
    let mut tint = pose.tint;
    if ink == Ink::Shade && flags & (MULTIPLY | MODAL) == 0 {
        tint &= if flags & ADD == 0 { 0xff00_0000 } else { 0 };
    }
    if flags & MODAL != 0 {
        flags |= match ink {
            Ink::Color => shape.mode(),
            Ink::Shade => SCREEN_SHADE,
            Ink::Raw => REPLACE,
        } << MODE_SHIFT;
    }
    if flags & (ADD | MULTIPLY | MODAL) != 0 || tint >> 24 != 255 {
        flags = flags & !SOLID | SHEER;
    }
    Placed {
        bounds,
        middle: (middle >> 8) + pose.position,
        u: map_onto(x, along, y.radius_of(), pose.position, landing),
        v: map_onto(y, along.perp(), x.radius_of(), pose.position, landing),
        entry: shape.entry(),
        size,
        tint,
        flags,
        style,
        backward: Ratio::default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits;

    /// The error grows away from the middle, so the end texels are the first to go wrong.
    #[test]
    fn every_whole_scale_within_the_limits_makes_even_blocks() {
        for length in 1..=limits::FRAME_SIDE as i32 {
            for k in 1..=(limits::SPAN as i32 / length).min(limits::SCALE as i32) {
                let side = Side { length, pivot: 0, scale: k as u32 * SCALE_ONE, flipped: false };
                let map = map_onto(side, direction(0), 0, IVec2::ZERO, IVec2::ZERO);
                let texel = |x: i32| (map.at(IVec2::new(x, 0)) >> map.shift) as i32;
                let end = length * k;
                let got = [0, k - 1, end - k, end - 1].map(texel);
                assert_eq!(got, [0, 0, length - 1, length - 1], "{length} texels at scale {k}");
                assert!(texel(-1) >= length && texel(end) >= length, "{length} at scale {k}");
            }
        }
    }
}
