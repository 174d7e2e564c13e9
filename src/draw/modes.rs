//! The blend modes beyond normal, add and multiply. The twin of `shaders/modes.wgsl`.

use super::blend::{ALPHA, blend, each, mingle, modulate, over_255, unpremultiply};
use super::records::{MULTIPLY, shared_constants};

shared_constants! { CONSTANTS:
    SCREEN = 1;
    OVERLAY = 2;
    DARKEN = 3;
    LIGHTEN = 4;
    COLOR_DODGE = 5;
    COLOR_BURN = 6;
    HARD_LIGHT = 7;
    SOFT_LIGHT = 8;
    DIFFERENCE = 9;
    /// The last of the modes that [`mix_channel`] works out.
    EXCLUSION = 10;
    ERASE = 11;
    INSIDE = 12;
    /// Writes the straight texel itself, to be blended when its plane is presented.
    REPLACE = 13;
    /// What screen lets through of the planes below: it multiplies by the inverted colour.
    SCREEN_SHADE = 14;
}

/// 255 times `part` over `whole`, to the nearest, and at most 255. Nothing over nothing is nothing.
#[inline(always)]
pub(crate) fn share_of(part: u32, whole: u32) -> u32 {
    ((part * 255 + whole / 2) / whole.max(1)).min(255)
}

#[inline(always)]
fn hard_light(below: u32, above: u32) -> u32 {
    match above {
        ..128 => over_255(2 * above * below),
        _ => 255 - over_255(2 * (255 - above) * (255 - below)),
    }
}

#[inline(always)]
fn soft_light(below: u32, above: u32) -> u32 {
    // How far the formula's curve lies above `below`, in 16ths. Up to a quarter that curve is the
    // W3C's own cubic. From there it is a least-squares cubic, in place of a square root.
    let [d, squared, cubed] = [below, below * below, below * below * below];
    let lift = match below {
        ..64 => (cubed * 258 + d * 3_145_728 - squared * 49_345) >> 16,
        _ => (60_409_221 + d * 287_991 + cubed * 4 - squared * 3_074) >> 16,
    };
    match above {
        ..128 => below - over_255((255 - 2 * above) * over_255(below * (255 - below))),
        _ => (below + over_255(((2 * above - 255) * lift + 8) >> 4)).min(255),
    }
}

/// The W3C's blending function of one channel, on straight bytes.
#[inline]
pub(crate) fn mix_channel(below: u32, above: u32, mode: u32) -> u32 {
    match mode {
        SCREEN => below + above - over_255(below * above),
        OVERLAY => hard_light(above, below),
        DARKEN => below.min(above),
        LIGHTEN => below.max(above),
        COLOR_DODGE => share_of(below, 255 - above),
        COLOR_BURN => 255 - share_of(255 - below, above),
        HARD_LIGHT => hard_light(below, above),
        SOFT_LIGHT => soft_light(below, above),
        DIFFERENCE => below.abs_diff(above),
        _ => over_255(below * (255 - above) + above * (255 - below)),
    }
}

/// Draws a straight `source` on a premultiplied `canvas` pixel.
#[inline]
pub(crate) fn blend_in_mode(canvas: u32, source: u32, mode: u32) -> u32 {
    let (alpha, coverage) = (source >> 24, canvas >> 24);
    let color = match mode {
        REPLACE => return if alpha == 0 { canvas } else { source },
        SCREEN_SHADE => return blend(canvas, source ^ !ALPHA, MULTIPLY),
        ERASE => 0,
        INSIDE => modulate(source | ALPHA, coverage * 0x0101_0101),
        _ => {
            let mix = |below, above| mix_channel(below, above, mode);
            mingle(source, each(unpremultiply(canvas), source, mix), coverage) | ALPHA
        }
    };
    mingle(canvas, color, alpha)
}
