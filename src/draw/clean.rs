//! Clean rotation: a pixel shows the texel that it falls in, or one of the four beside it.
//! The twin of `shaders/clean.wgsl`. `docs/clean-rotation.md` explains the method.
//!
//! A texel's hint has a byte for each side, and a bit in that byte for each reason to show the texel
//! on that side. A reason holds in a zone of the texel that depends only on the angle and the scale.
//! One addition tests a zone for all four sides.

use glam::{IVec2, UVec2};

use super::place::{Axis, Placed};
use super::records::shared_constants;
use crate::math::fixed::negate_if;

// Each reason is the left shift that brings its bit to the top of the byte.
shared_constants! { CONSTANTS:
    /// A diagonal line passes this corner.
    JOIN = 0;
    /// This corner sticks out of a diagonal edge.
    CUT = 1;
    /// The silhouette turns by 45 degrees here, and a pixel that juts out alone is dropped.
    BEND = 2;
    /// The same at a right angle.
    CORNER = 3;
    /// The pixel behind one that `BEND` or `CORNER` dropped becomes outline.
    BEHIND = 4;
    /// A lone texel whose pixel the outline may take.
    SQUEEZED = 5;
    /// A lone texel, which may fall between four pixels.
    MISSED = 6;
    /// Widens `MISSED` to cover the lone texel's next side, where an outline may not give way.
    WIDE = 7;
    TOP_BITS = 0x8080_8080;
}

/// Where each zone starts: for each side, a byte of 128 less the threshold in 64ths of a texel.
#[derive(Clone, Copy, Default)]
pub(crate) struct Zones {
    /// Which way the pixel grid leans from the nearest texel axis. Each way has its own hints.
    pub mirrored: bool,
    pub join: u32,
    pub cut: u32,
    pub jut: u32,
    pub bend: u32,
    pub corner: u32,
    pub behind: u32,
    pub squeezed: u32,
    pub missed_sum: u32,
    pub missed_difference: u32,
}

/// A step in 4096ths of a texel, rounded away from zero so that no band is too narrow for it.
#[inline(always)]
fn narrowed(step: i32, shift: u32) -> i32 {
    let dropped = shift.max(12) - 12;
    negate_if(((step.unsigned_abs() + (1 << dropped) - 1) >> dropped).min(1 << 18) as i32, step < 0)
}

/// The size of such a step in 64ths of a texel, rounded up.
#[inline(always)]
fn sixty_fourths(step: i32) -> i32 {
    (step.abs() + 63) >> 6
}

/// Four bytes whose top bits are set by adding `least` or more to them.
#[inline(always)]
fn level(least: i32) -> u32 {
    ((128 - least) as u32).wrapping_mul(0x0101_0101)
}

#[inline(always)]
pub(crate) fn zones(sprite: &Placed) -> Zones {
    let Placed { u, v, .. } = sprite;
    let (right_u, right_v) = (narrowed(u.step.x, u.shift), narrowed(v.step.x, v.shift));
    let mirrored = ((right_u < 0) == (right_v < 0)) != (right_u.abs() >= right_v.abs());
    let (a, b) = (sixty_fourths(right_u), sixty_fourths(right_v));
    let (p, q) =
        (sixty_fourths(narrowed(u.step.y, u.shift)), sixty_fourths(narrowed(v.step.y, v.shift)));
    let (long, short) = (a.max(b).max(p.max(q)), a.min(b).max(p.min(q)));
    let half = ((a + b).max(p + q) >> 1).clamp(32, 60);

    // At 45 degrees a diagonal through the pivot lies midway between two rows, and would light both.
    // So every diagonal moves a little to the right: the bytes are 1, 1, -1, -1 or 1, -1, -1, 1.
    let nudge = ((64 - long) >> 1).clamp(0, 3);
    let lean = (nudge as u32).wrapping_mul(if mirrored { 0xfeff_0101 } else { 0x00fe_ff01 });
    let leaning = |least: i32| level(least).wrapping_sub(lean);
    let (join, cut) = (127 - half, 64 + half);
    let diagonals = Zones { mirrored, join: leaning(join), cut: leaning(cut), ..Zones::default() };

    // The other reasons are about single pixels, so they hold only where a pixel is about a texel.
    let square = (a - q).abs() <= 1 && (b - p).abs() <= 1;
    if !square || long + short < 64 || long * long + short * short > 68 * 68 {
        return diagonals;
    }
    let (jut, bend) = (65 - short, cut - long + short + 1);
    Zones {
        jut: level(jut),
        bend: leaning(bend),
        corner: leaning(join + long + short - 128),
        behind: level(jut.max(bend - nudge - 63) + 64 - long),
        squeezed: leaning(join + 64 - long - short),
        missed_sum: level(127 - short),
        missed_difference: level(127 - long),
        ..diagonals
    }
}

/// Where the hints that suit these zones start among the frame's.
#[inline(always)]
pub(crate) fn hints_for(sprite: &Placed, zones: &Zones) -> u32 {
    if zones.mirrored { sprite.size.element_product() } else { 0 }
}

/// Where a pixel's centre lies within its texel, in 64ths.
#[inline(always)]
pub(crate) fn fraction(axis: &Axis, pixel: IVec2) -> u32 {
    axis.at(pixel) << (32 - axis.shift) >> 26
}

/// The way from the texel that a pixel falls in to the one that it shows.
#[inline(always)]
pub(crate) fn choose(hint: u32, within: UVec2, zones: &Zones) -> IVec2 {
    // For each side: how far the pixel is out towards it, and how far along it.
    let out = ((within.x | within.y << 8) * 0x1_0001) ^ 0x3f3f_0000;
    let along = out.rotate_right(if zones.mirrored { 24 } else { 8 });
    let (sum, difference) = (out + along, out + (along ^ 0x3f3f_3f3f));
    let past = u32::wrapping_add;
    let spur = past(out, zones.jut)
        & (hint << BEND & past(sum, zones.bend) | hint << CORNER & past(sum, zones.corner));
    let lines = hint << JOIN & past(sum, zones.join)
        | hint << CUT & past(sum, zones.cut)
        | hint << BEHIND & past(out, zones.behind)
        | spur;
    let missed = hint << MISSED
        & past(sum, zones.missed_sum)
        & (hint << WIDE | past(difference, zones.missed_difference));
    let dots = hint << SQUEEZED & past(sum, zones.squeezed) | missed;
    let hits = if lines & TOP_BITS != 0 { lines & TOP_BITS } else { dots & TOP_BITS };
    let first = (hits & hits.wrapping_neg()) >> 7;
    // The product's top byte is the constant's byte for that side.
    IVec2::new(
        first.wrapping_mul(0x0100_ff00) as i32 >> 24,
        first.wrapping_mul(0x0001_00ff) as i32 >> 24,
    )
}
