//! Tinting and blending on packed bytes. The twin of `shaders/blend.wgsl`.

use std::array;

use super::records::{ADD, MULTIPLY};
use crate::math::fixed::{mul_high, reciprocal};

pub(crate) const ALPHA: u32 = 0xff00_0000;
pub(crate) const WHITE: u32 = 0xffff_ffff;

#[inline(always)]
pub(crate) fn each(a: u32, b: u32, combine: impl Fn(u32, u32) -> u32) -> u32 {
    let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
    u32::from_le_bytes(array::from_fn(|i| combine(a[i].into(), b[i].into()) as u8))
}

/// The nearest integer to `value` / 255.
#[inline(always)]
pub(crate) fn over_255(value: u32) -> u32 {
    (value + 127) / 255
}

/// Multiplies each channel.
#[inline(always)]
pub(crate) fn modulate(a: u32, b: u32) -> u32 {
    each(a, b, |a, b| over_255(a * b))
}

/// `share` 255ths of `top` and the rest of `bottom`, rounded once.
#[inline(always)]
pub(crate) fn mingle(bottom: u32, top: u32, share: u32) -> u32 {
    each(bottom, top, |bottom, top| over_255(top * share + bottom * (255 - share)))
}

/// Adds each channel, up to 255.
#[inline(always)]
pub(crate) fn brighten(a: u32, b: u32) -> u32 {
    each(a, b, |a, b| (a + b).min(255))
}

/// Draws a straight `source` on a premultiplied `canvas` pixel: normally, or as [`ADD`] or
/// [`MULTIPLY`] among `flags` say.
#[inline(always)]
pub(crate) fn blend(canvas: u32, source: u32, flags: u32) -> u32 {
    let (color, alpha) = (source | ALPHA, source >> 24);
    if flags & ADD != 0 {
        brighten(canvas & !ALPHA, mingle(canvas & ALPHA, color, alpha))
    } else if flags & MULTIPLY != 0 {
        modulate(canvas, mingle(WHITE, color, alpha))
    } else {
        mingle(canvas, color, alpha)
    }
}

/// One straight texel over another, as a straight texel.
#[inline]
pub(crate) fn stack(bottom: u32, top: u32) -> u32 {
    let alpha = mingle(bottom, ALPHA, top >> 24) >> 24;
    let zeros = alpha.max(1).leading_zeros();
    // The top's share of the result, in 255ths: its alpha over the result's.
    let ratio = mul_high((top >> 24) << zeros, reciprocal(alpha.max(1) << zeros)) >> 8;
    mingle(bottom, top, (ratio * 255 + (1 << 21)) >> 22) & !ALPHA | alpha << 24
}

/// A straight colour as the canvas holds it.
pub(crate) fn premultiply(color: u32) -> u32 {
    blend(0, color, 0)
}

/// A canvas pixel as a straight colour.
#[inline]
pub(crate) fn unpremultiply(pixel: u32) -> u32 {
    match pixel >> 24 {
        0 => 0,
        255 => pixel,
        alpha => {
            each(pixel, 0, |c, _| ((c * 255 + alpha / 2) / alpha).min(255)) & !ALPHA | alpha << 24
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blends_are_within_the_stated_error() {
        let mut rng = fastrand::Rng::with_seed(2);
        for round in 0..300_000 {
            let (source, canvas) = (rng.u32(..), rng.u32(..) | ALPHA);
            let (tint, allowed) = if round % 2 == 0 { (WHITE, 1.0) } else { (rng.u32(..), 2.0) };
            let unit = |word: u32, shift: u32| f64::from(word >> shift & 255) / 255.0;
            let (s, a) = (unit(source, 0) * unit(tint, 0), unit(source, 24) * unit(tint, 24));
            let d = unit(canvas, 0);
            let add = (d + s * a).min(1.0);
            for (flags, want) in
                [(0, s * a + d * (1.0 - a)), (ADD, add), (MULTIPLY, d * (s * a + 1.0 - a))]
            {
                let got = blend(canvas, modulate(source, tint), flags);
                assert!((unit(got, 0) - want).abs() * 255.0 <= allowed);
                assert_eq!(got >> 24, 255);
            }
        }
    }

    #[test]
    fn stacking_keeps_a_lone_texel_and_blends_over_an_opaque_one() {
        for alpha in 1..=255 {
            let texel = 0x0012_99fe | alpha << 24;
            assert_eq!((stack(0, texel), stack(texel, 0)), (texel, texel));
            assert_eq!(stack(0xff80_4020, texel), blend(0xff80_4020, texel, 0));
        }
    }
}
