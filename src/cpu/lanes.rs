//! Functions of `draw::blend`, `draw::modes` and `draw::clean` on eight pixels at once.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u8x32, u16x16, u32x8};
use fearless_simd_macros::simd;

use crate::draw::blend::{ALPHA, WHITE, each, unpremultiply};
use crate::draw::clean::*;
use crate::draw::modes::{ERASE, EXCLUSION, INSIDE, REPLACE, SCREEN_SHADE, mix_channel};
use crate::draw::records::{ADD, MULTIPLY};

#[inline(always)]
pub(super) fn gather<S: Simd>(simd: S, words: &[u32], addresses: &[u32; 8]) -> u32x8<S> {
    u32x8::from_fn(simd, |lane| words[addresses[lane] as usize])
}

/// The lanes whose bits are set.
#[inline(always)]
pub(super) fn mask<S: Simd>(simd: S, bits: u8) -> mask32x8<S> {
    mask32x8::from_bitmask(simd, bits.into())
}

/// Red with blue, and green with alpha, each channel in 16 bits.
#[inline(always)]
fn spread<S: Simd>(pixels: u32x8<S>) -> [u16x16<S>; 2] {
    let pairs: u16x16<S> = pixels.bitcast();
    [pairs & 0xff, pairs >> 8]
}

/// Divides each channel by 255, to the nearest, and packs the pixels again.
#[inline(always)]
fn over_255<S: Simd>(even: u16x16<S>, odd: u16x16<S>) -> u32x8<S> {
    let (even, odd) = (even + 128, odd + 128);
    (((even + (even >> 8)) >> 8) | ((odd + (odd >> 8)) & 0xff00)).bitcast()
}

#[inline(always)]
pub(super) fn modulate<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> u32x8<S> {
    let (a, b) = (spread(a), spread(b));
    over_255(a[0] * b[0], a[1] * b[1])
}

#[inline(always)]
pub(super) fn mingle<S: Simd>(bottom: u32x8<S>, top: u32x8<S>, share: u32x8<S>) -> u32x8<S> {
    let (bottom, top) = (spread(bottom), spread(top));
    let share: u16x16<S> = (share | (share << 16)).bitcast();
    let rest = share ^ 255;
    over_255(top[0] * share + bottom[0] * rest, top[1] * share + bottom[1] * rest)
}

#[inline(always)]
pub(super) fn blend<S: Simd>(simd: S, canvas: u32x8<S>, source: u32x8<S>, flags: u32) -> u32x8<S> {
    let (color, alpha) = (source | ALPHA, source >> 24);
    if flags & ADD != 0 {
        let light: u8x32<S> = mingle(canvas & ALPHA, color, alpha).bitcast();
        light.saturating_add((canvas & !ALPHA).bitcast::<u8x32<S>>()).bitcast()
    } else if flags & MULTIPLY != 0 {
        modulate(canvas, mingle(u32x8::splat(simd, WHITE), color, alpha))
    } else {
        mingle(canvas, color, alpha)
    }
}

/// [`mix_channel`] for every pair of bytes, the upper one's in the high bits of the index.
fn mixes(mode: u32) -> &'static [u8] {
    static TABLES: [OnceLock<Vec<u8>>; EXCLUSION as usize] = [const { OnceLock::new() }; _];
    let mix = |index: u32| mix_channel(index & 255, index >> 8, mode) as u8;
    TABLES[mode as usize - 1].get_or_init(|| (0..1 << 16).map(mix).collect())
}

#[simd]
pub(super) fn blend_in_mode<S: Simd>(
    simd: S,
    canvas: u32x8<S>,
    source: u32x8<S>,
    mode: u32,
) -> u32x8<S> {
    let (alpha, coverage) = (source >> 24, canvas >> 24);
    let color = match mode {
        REPLACE => return alpha.simd_eq(0).select(canvas, source),
        SCREEN_SHADE => return blend(simd, canvas, source ^ !ALPHA, MULTIPLY),
        ERASE => u32x8::splat(simd, 0),
        INSIDE => modulate(source | ALPHA, coverage * 0x0101_0101),
        _ => {
            let (mixes, above) = (&mixes(mode)[..1 << 16], source.to_array());
            let below = canvas.to_array().map(unpremultiply);
            let mix = |below: u32, above: u32| mixes[(above << 8 | below) as usize].into();
            let mixed = u32x8::from_fn(simd, |lane| each(below[lane], above[lane], mix));
            mingle(source, mixed, coverage) | ALPHA
        }
    };
    mingle(canvas, color, alpha)
}

#[inline(always)]
pub(super) fn choose<S: Simd>(
    simd: S,
    hint: u32x8<S>,
    [x, y]: [u32x8<S>; 2],
    zones: &Zones,
) -> [u32x8<S>; 2] {
    let out = x | (y << 8);
    let out = (out | (out << 16)) ^ 0x3f3f_0000;
    let turn = if zones.mirrored { 24 } else { 8 };
    let along = (out >> turn) | (out << (32 - turn));
    let (sum, difference) = (out + along, out + (along ^ 0x3f3f_3f3f));
    let spur = (out + zones.jut)
        & ((hint << BEND) & (sum + zones.bend) | (hint << CORNER) & (sum + zones.corner));
    let diagonals = (hint << JOIN) & (sum + zones.join) | (hint << CUT) & (sum + zones.cut);
    let lines = (diagonals | (hint << BEHIND) & (out + zones.behind) | spur) & TOP_BITS;
    let missed = (hint << MISSED)
        & (sum + zones.missed_sum)
        & ((hint << WIDE) | (difference + zones.missed_difference));
    let dots = ((hint << SQUEEZED) & (sum + zones.squeezed) | missed) & TOP_BITS;
    let hits = lines.simd_eq(0).select(dots, lines);
    let first = (hits & (u32x8::splat(simd, 0) - hits)) >> 7;
    [(first & 1) - ((first >> 16) & 1), ((first >> 8) & 1) - (first >> 24)]
}
