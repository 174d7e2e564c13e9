//! One light as integers, and how much of it reaches a pixel. The twin of `shaders/light.wgsl`.
//!
//! A *weight* is a Q12 share of the lamp's colour. Offsets are in half pixels, from the lamp to a
//! pixel's centre, so they are never zero.

use glam::{IVec2, IVec3, UVec2};

use super::receiver::Receiver;
use crate::Rect;
use crate::draw::place::Axis;
use crate::draw::records::shared_constants;
use crate::draw::tables::Entry;

/// White light, and a whole weight.
pub(crate) const ONE: i32 = 1 << 12;

shared_constants! { CONSTANTS:
    /// The weight falls with the distance, or else with its square.
    FADES_LINEARLY = 1 << 0;
    /// It is then squared.
    FADES_TWICE = 1 << 1;
    /// It has a shadow map.
    SHADOWED = 1 << 2;
    /// A second map follows the first, for what stands upright.
    TWO_MAPS = 1 << 3;
    /// Its maps have penumbras.
    SOFT = 1 << 4;
    /// Normals make no difference to it.
    DIFFUSE = 1 << 5;
    /// It shines between the two sides of a cone.
    CONE = 1 << 6;
    /// That cone is wider than half a turn.
    WIDE_CONE = 1 << 7;
    /// A frame colours it.
    STENCILLED = 1 << 8;

    /// Half pixels. Offsets are cut to this, which is beyond every radius.
    FARTHEST_OFFSET = 8191;
    /// Shadows are traced in pixels over 2 to this power.
    RAY_BITS = 7;
    /// A shadow map's depths are in pixels over 2 to this power.
    DEPTH_BITS = 4;
    /// 2^28 over 255 squared.
    TEXEL_WEIGHT = 4128;
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lamp {
    /// The corner of a pixel.
    pub center: IVec2,
    /// The squared offset from which it gives nothing.
    pub reach: i32,
    /// 2^31 over `reach`, rounded up, or 0 for no falloff.
    pub inverse: u32,
    /// Q12, of either sign.
    pub color: IVec3,
    pub flags: u32,
    /// Where its shadow map starts among the field's words. See [`bin_of`].
    pub shadows: u32,
    /// Its radius in whole pixels. The map has twice as many bins along each side.
    pub half_side: i32,
    /// From `center` to where its rays start. Both are odd, so no ray is level or upright.
    pub nudge: IVec2,
    /// Half pixels above the ground.
    pub height: i32,
    /// The inward normals of its cone's sides, in Q12.
    pub sides: [IVec2; 2],
    /// Q4: the weight for each unit of the sine of the angle to the nearer side.
    pub sharpness: i32,
    /// Its index among the field's stencils.
    pub stencil: u32,
}

/// The map from view pixels to the frame of a shaped lamp.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stencil {
    pub bounds: Rect,
    pub u: Axis,
    pub v: Axis,
}

impl Stencil {
    /// The texel at a pixel, or 0.
    #[inline(always)]
    pub fn stencil_texel(&self, shape: &Entry, pixel: IVec2) -> u32 {
        let (Self { bounds, u, v }, frame) = (self, &shape.frame);
        let at = UVec2::new(u.at(pixel) >> u.shift, v.at(pixel) >> v.shift);
        match bounds.contains(pixel) && at.cmplt(frame.visible().size()).all() {
            true => shape.word(frame.address + at.y * frame.pitch() + at.x),
            false => 0,
        }
    }
}

/// A Q12 product, to the nearest.
#[inline(always)]
pub(crate) fn weighted(value: i32, weight: i32) -> i32 {
    (value * weight + ONE / 2) >> 12
}

/// The weight of a texel's channel, which is 0 to 255, times its alpha.
#[inline(always)]
pub(crate) fn texel_weight(channel: i32, alpha: i32) -> i32 {
    (channel * alpha * TEXEL_WEIGHT as i32 + (1 << 15)) >> 16
}

/// A shadow map is a square round the lamp, with its sides in clockwise order from the right one.
/// Gives a ray's bin there, and the larger of its two coordinates, which is its *depth*.
#[inline(always)]
pub(crate) fn bin_of(ray: IVec2, half_side: i32) -> (i32, i32) {
    let (side, depth, across) = match (ray.y.abs() > ray.x.abs(), ray) {
        (false, IVec2 { x: 0.., .. }) => (0, ray.x, ray.y),
        (true, IVec2 { y: 0.., .. }) => (1, ray.y, -ray.x),
        (false, _) => (2, -ray.x, -ray.y),
        (true, _) => (3, -ray.y, ray.x),
    };
    let along = ((across + depth) * half_side / depth).min(2 * half_side - 1);
    (2 * half_side * side + along, depth)
}

impl Lamp {
    /// From where its rays start to a pixel's centre.
    #[inline(always)]
    pub fn ray_to(&self, pixel: IVec2) -> IVec2 {
        ((pixel - self.center) << RAY_BITS) + (1 << (RAY_BITS - 1)) - self.nudge
    }

    /// Its weight at a receiver, but for any stencil and bands. `words` are the field's.
    pub fn weight_at(&self, receiver: &Receiver, words: &[u32]) -> i32 {
        let farthest = IVec2::splat(FARTHEST_OFFSET as i32);
        let offset = (2 * (receiver.ground - self.center) + 1).clamp(-farthest, farthest);
        let square = offset.length_squared();
        if square >= self.reach {
            return 0;
        }
        let mut weight = self.faded(square);
        if self.flags & CONE != 0 {
            weight = weighted(weight, self.within_cone(offset, square));
        }
        if let Some(normal) = receiver.normal.filter(|_| self.flags & DIFFUSE == 0) {
            weight = weighted(weight, facing(normal, (-offset).extend(self.height)));
        }
        if self.flags & SHADOWED != 0 {
            weight = weighted(weight, self.unshadowed(receiver, words));
        }
        weight
    }

    fn faded(&self, square: i32) -> i32 {
        // Q30: the square of the share of the radius.
        let share = ((square as u32 * self.inverse) >> 1).min(1 << 30) as i32;
        let left =
            (1 << 15) - if self.flags & FADES_LINEARLY != 0 { share.isqrt() } else { share >> 15 };
        if self.flags & FADES_TWICE != 0 { (left * left) >> 18 } else { left >> 3 }
    }

    fn within_cone(&self, offset: IVec2, square: i32) -> i32 {
        let [first, second] = self.sides.map(|side| side.dot(offset));
        let inside =
            if self.flags & WIDE_CONE != 0 { first.max(second) } else { first.min(second) };
        let sine = 4 * inside.max(0) / (16 * square).isqrt();
        ((sine * self.sharpness) >> 4).min(ONE)
    }

    /// A bin holds in its low 16 bits the depth at which shadow starts. The next 10 have the depth of
    /// the edge that makes a penumbra, as a share of the radius. The top 6 have the 64ths of the lamp
    /// that this edge hides from far behind it.
    fn unshadowed(&self, receiver: &Receiver, words: &[u32]) -> i32 {
        let (bin, depth) = bin_of(self.ray_to(receiver.ground), self.half_side);
        let map =
            if receiver.stands && self.flags & TWO_MAPS != 0 { 8 * self.half_side } else { 0 };
        let word = words[self.shadows as usize + (map + bin) as usize];
        let depth = depth >> (RAY_BITS - DEPTH_BITS);
        if depth >= (word & 0xffff) as i32 {
            return 0;
        }
        let edge = ((word >> 16 & 1023) as i32 * self.half_side) >> (10 - DEPTH_BITS);
        let (behind, shown) = (depth - edge, ONE - ((word >> 26) << 6) as i32);
        if behind > 0 { (shown * depth).min(ONE * behind) / behind } else { ONE }
    }
}

/// The cosine between a normal and the way to a lamp, as a weight.
fn facing(normal: IVec3, way: IVec3) -> i32 {
    (16 * normal.dot(way).max(0) / (16 * way.length_squared()).isqrt()).min(ONE)
}
