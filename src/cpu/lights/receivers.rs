//! The functions of `draw::light` on sixteen pixels at once.
//!
//! They must be inlined to get their caller's SIMD level. A browser has only one level and a small
//! stack, so there the large ones are left as calls.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use glam::{IVec2, IVec3};

use crate::Rect;
use crate::draw::block::PADDING;
use crate::draw::light::Lit;
use crate::draw::light::field::{Banding, Cells, Field, SUN_RAYS, Sunlight};
use crate::draw::light::lamp::*;
use crate::draw::light::receiver::*;

pub(super) type Lanes<S> = i32x16<S>;

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn gather<S: Simd>(words: &[u32], places: Lanes<S>) -> Lanes<S> {
    let indices = places.cast_unsigned().to_array();
    Lanes::from_fn(places.simd, |lane| words[indices[lane] as usize] as i32)
}

/// `above / below`, rounded down, for a result below 2^20. The floats' guess is off by one at most.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn quotient<S: Simd>(above: Lanes<S>, below: Lanes<S>) -> Lanes<S> {
    let guess: Lanes<S> = (above.to_float::<f32x16<S>>() / below.to_float::<f32x16<S>>()).to_int();
    let rest = above - guess * below;
    guess + (rest >> 31) - ((below - 1 - rest) >> 31)
}

/// The square root, rounded down, of up to 2^30.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn root<S: Simd>(square: Lanes<S>) -> Lanes<S> {
    let guess: Lanes<S> = square.to_float::<f32x16<S>>().sqrt().to_int();
    let rest = square - guess * guess;
    guess + (rest >> 31) - ((guess + guess - rest) >> 31)
}

#[inline(always)]
pub(super) fn weighted<S: Simd>(value: Lanes<S>, weight: Lanes<S>) -> Lanes<S> {
    (value * weight + ONE / 2) >> 12
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn cell_index<S: Simd>(cells: &Cells, [x, y]: [Lanes<S>; 2]) -> Lanes<S> {
    let column = ((x - cells.corner.x) >> cells.bits).max(0).min(cells.count.x - 1);
    let row = ((y - cells.corner.y) >> cells.bits).max(0).min(cells.count.y - 1);
    row * cells.count.x + column
}

/// Sixteen of [`Receiver`].
#[derive(Clone, Copy)]
pub(super) struct Receivers<S: Simd> {
    pub ground: [Lanes<S>; 2],
    height: Lanes<S>,
    stands: mask32x16<S>,
    /// Which have a normal, and the normals, if any has.
    normals: Option<(mask32x16<S>, [Lanes<S>; 3])>,
    pub threshold: Lanes<S>,
}

impl<S: Simd> Receivers<S> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn new(simd: S, [x, y]: [Lanes<S>; 2], relief: Lanes<S>, banding: &Banding) -> Self {
        let stands = (relief & STANDS as i32).simd_ne(0);
        let foot = ((relief >> 6) & 0x300) | ((relief >> 16) & 255);
        let height = (foot - y) & (FOOT_PERIOD - 1) as i32;
        let height =
            (stands & height.simd_le(TALLEST as i32)).select(height, Lanes::splat(simd, 0));
        let (sloping, mut normals) = ((relief & 63).simd_ne(0), None);
        if sloping.any_true() {
            let (middle, step) = (1 + NORMAL_STEPS as i32, (NORMAL_LENGTH / NORMAL_STEPS) as i32);
            let (x, y) = (((relief & 63) - middle) * step, (((relief >> 8) & 63) - middle) * step);
            let rest = Lanes::splat(simd, NORMAL_LENGTH.pow(2) as i32) - x * x - y * y;
            normals = Some((sloping, [x, y, root(rest.max(0))]));
        }
        let (mixed, row) = ((x + banding.phase.x) ^ (y + banding.phase.y), y + banding.phase.y);
        let rank = ((mixed & 1) << 3) | ((row & 1) << 2) | (mixed & 2) | ((row & 2) >> 1);
        let threshold = (rank + rank - 15) * banding.dither + ONE / 2;
        Self { ground: [x, y + height], height, stands, normals, threshold }
    }

    #[inline(always)]
    fn splat(&self, value: i32) -> Lanes<S> {
        Lanes::splat(self.height.simd, value)
    }

    /// The light that needs no list: the ambient light and the sun's.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn daylight(&self, field: &Field) -> [Lanes<S>; 3] {
        let IVec3 { x: red, y: green, z: blue } = field.ambient;
        let mut sum = [self.splat(red), self.splat(green), self.splat(blue)];
        if let Some(sun) = &field.sun {
            let weight = self.banded(field, self.sunlight(sun, field.words.words()));
            self.add(&mut sum, sun.color, [weight; 3]);
        }
        sum
    }

    /// Adds a lamp's light to some lanes. `flags` stand in for its own, and `words` are the field's.
    #[inline(always)]
    pub fn add_lamp(
        &self,
        (lit, words): (&Lit, &[u32]),
        (lamp, flags): (&Lamp, u32),
        lanes: mask32x16<S>,
        sum: &mut [Lanes<S>; 3],
    ) {
        let Some(weight) = self.weight(lamp, flags, lanes, words) else { return };
        let weights = match flags & STENCILLED {
            0 => [self.banded(&lit.field, weight); 3],
            _ => self.stencilled(lit, lamp, weight),
        };
        self.add(sum, lamp.color, weights);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn add(&self, sum: &mut [Lanes<S>; 3], color: IVec3, weights: [Lanes<S>; 3]) {
        for channel in 0..3 {
            sum[channel] += weighted(self.splat(color[channel]), weights[channel]);
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn banded(&self, field: &Field, weight: Lanes<S>) -> Lanes<S> {
        match field.banding {
            Banding { bands: ONE, .. } => weight,
            Banding { bands, step, .. } => {
                ((((weight * bands + self.threshold) >> 12) * step) >> 4).min(ONE)
            }
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn sunlight(&self, sun: &Sunlight, words: &[u32]) -> Lanes<S> {
        let cells = cell_index(&sun.cells, self.ground);
        let shades = &words[sun.shade as usize..];
        let level = self.stands.select(self.height.min(253) + 1, self.splat(0));
        let mut weight = self.splat(ONE);
        if let Some((sloping, [x, y, z])) = self.normals {
            let facing = (x * sun.way.x + y * sun.way.y + z * sun.way.z) >> 8;
            weight = sloping.select(facing.max(0).min(ONE), weight);
        }
        if !sun.is_soft {
            let shade = (gather(shades, cells >> 2) >> ((cells & 3) << 3)) & 255;
            return shade.simd_gt(level).select(self.splat(0), weight);
        }
        let mut rays = self.splat(SUN_RAYS as i32);
        for word in [gather(shades, cells + cells), gather(shades, cells + cells + 1)] {
            for shift in [0_u32, 8, 16, 24] {
                rays += (level - ((word >> shift) & 255)) >> 31;
            }
        }
        (weight * rays) >> SUN_RAYS.ilog2()
    }

    /// See [`Lamp::weight_at`]. It is 0 outside `lanes`, or `None` if it is so everywhere.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn weight(
        &self,
        lamp: &Lamp,
        flags: u32,
        lanes: mask32x16<S>,
        words: &[u32],
    ) -> Option<Lanes<S>> {
        let ([x, y], farthest) = (self.ground, FARTHEST_OFFSET as i32);
        let x = (x + x + (1 - 2 * lamp.center.x)).max(-farthest).min(farthest);
        let y = (y + y + (1 - 2 * lamp.center.y)).max(-farthest).min(farthest);
        let square = x * x + y * y;
        let reached = lanes & square.simd_lt(lamp.reach);
        // For a cheap lamp, a wrong guess at this branch would cost more than it saves.
        if flags & (SHADOWED | STENCILLED) != 0 && !reached.any_true() {
            return None;
        }
        let share = ((square.cast_unsigned() * lamp.inverse) >> 1).min(1 << 30).cast_signed();
        let left = self.splat(1 << 15)
            - if flags & FADES_LINEARLY != 0 { root(share) } else { share >> 15 };
        let mut weight = if flags & FADES_TWICE != 0 { (left * left) >> 18 } else { left >> 3 };
        let normals = self.normals.filter(|_| flags & DIFFUSE == 0);
        if flags & (CONE | SHADOWED) != 0 || normals.is_some() {
            // Lanes that are out of reach get an offset that overflows nothing.
            let (x, y) = (reached.select(x, self.splat(1)), reached.select(y, self.splat(1)));
            let square = reached.select(square, self.splat(2));
            if flags & CONE != 0 {
                let [a, b] = lamp.sides;
                let (a, b) = (x * a.x + y * a.y, x * b.x + y * b.y);
                let inside = if flags & WIDE_CONE != 0 { a.max(b) } else { a.min(b) };
                let sine = quotient(inside.max(0) << 2, root(square << 4));
                weight = weighted(weight, ((sine * lamp.sharpness) >> 4).min(ONE));
            }
            if let Some((sloping, normal)) = normals {
                let along = normal[2] * lamp.height - normal[0] * x - normal[1] * y;
                let facing = quotient(along.max(0) << 4, root((square + lamp.height.pow(2)) << 4));
                weight = sloping.select(weighted(weight, facing.min(ONE)), weight);
            }
            if flags & SHADOWED != 0 {
                weight = self.shadowed(lamp, [x, y], weight, words);
            }
        }
        Some(reached.select(weight, self.splat(0)))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn shadowed(
        &self,
        lamp: &Lamp,
        [x, y]: [Lanes<S>; 2],
        weight: Lanes<S>,
        words: &[u32],
    ) -> Lanes<S> {
        let (x, y) = ((x << (RAY_BITS - 1)) - lamp.nudge.x, (y << (RAY_BITS - 1)) - lamp.nudge.y);
        let (steep, depth, side) =
            (y.abs().simd_gt(x.abs()), x.abs().max(y.abs()), 2 * lamp.half_side);
        // All ones on the left and the top side.
        let back = steep.select(y, x) >> 31;
        let across = (steep.select(self.splat(0) - x, y) ^ back) - back;
        let mut bin = quotient((across + depth) * lamp.half_side, depth).min(side - 1);
        bin = steep.select(bin + side, bin) + (back & (2 * side));
        if lamp.flags & TWO_MAPS != 0 {
            bin = self.stands.select(bin + 4 * side, bin);
        }
        let (word, depth) =
            (gather(&words[lamp.shadows as usize..], bin), depth >> (RAY_BITS - DEPTH_BITS));
        let weight = depth.simd_lt(word & 0xffff).select(weight, self.splat(0));
        if lamp.flags & SOFT == 0 {
            return weight;
        }
        let behind = depth - ((((word >> 16) & 1023) * lamp.half_side) >> (10 - DEPTH_BITS));
        let (shown, divisor) = (self.splat(ONE) - ((word >> 20) & 0xfc0), behind.max(1));
        let share = quotient((shown * depth).min(divisor << 12), divisor);
        behind.simd_gt(0).select(weighted(weight, share), weight)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn stencilled(&self, lit: &Lit, lamp: &Lamp, weight: Lanes<S>) -> [Lanes<S>; 3] {
        let (index, [x, y]) = (lamp.stencil as usize, self.ground);
        let (Stencil { bounds: Rect { min, max }, u, v }, shape) =
            (&lit.field.stencils[index], &lit.shapes[index]);
        let (frame, size): (_, IVec2) = (&shape.frame, shape.frame.visible().size().as_ivec2());
        let column = (x * u.step.x + y * u.step.y + u.origin as i32).cast_unsigned() >> u.shift;
        let row = (x * v.step.x + y * v.step.y + v.origin as i32).cast_unsigned() >> v.shift;
        let inside = x.simd_ge(min.x) & x.simd_lt(max.x) & y.simd_ge(min.y) & y.simd_lt(max.y);
        let inside = inside & column.simd_lt(size.x as u32) & row.simd_lt(size.y as u32);
        let places = (row * frame.pitch() + column + frame.address).cast_signed();
        // The first of the padded words is void.
        let places = inside.select(places + PADDING as i32, self.splat(0));
        let texels = gather(shape.padded_texels(), places);
        let (alpha, mut weights) = (((texels >> 24) & 255) * TEXEL_WEIGHT as i32, [weight; 3]);
        for (weight, shift) in weights.iter_mut().zip([0_u32, 8, 16]) {
            let own = (((texels >> shift) & 255) * alpha + (1 << 15)) >> 16;
            *weight = self.banded(&lit.field, weighted(*weight, own));
        }
        weights
    }
}
