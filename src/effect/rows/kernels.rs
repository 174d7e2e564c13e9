//! The loops over a tile's lanes.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use fearless_simd_macros::simd;

use super::instruction::{SIDE, Source, TILE, Work};
use super::lanes::Lanes;
use crate::effect::arithmetic::{Runner, define};
use crate::effect::inputs::Texels;
use crate::effect::program::Op;

const COUNTING: [u32; SIDE] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[inline]
fn load<S: Simd>(simd: S, source: Source<'_>, lane: usize) -> S::u32s {
    S::u32s::from_slice(simd, source.lanes(lane, S::u32s::LEN))
}

#[inline]
fn store<S: Simd>(vector: S::u32s, out: &mut [u32; TILE], lane: usize) {
    let first = lane & (TILE - S::u32s::LEN);
    vector.store_slice(&mut out[first..first + S::u32s::LEN]);
}

/// Stores the vector that `$vector` makes for each `$lane` that starts one.
macro_rules! each_vector {
    ($work:ident, |$lane:ident| $vector:expr) => {{
        let (out, lanes, mut $lane) = (&mut *$work.out, $work.lanes, 0);
        while $lane < lanes {
            store::<S>($vector, out, $lane);
            $lane = $lane.wrapping_add(S::u32s::LEN);
        }
    }};
}

#[inline(always)]
pub(super) fn apply<S: Simd>(simd: S, op: Op, work: &mut Work<'_>) {
    define(op, (simd, work));
}

impl<S: Simd> Runner<Lanes<S>> for (S, &mut Work<'_>) {
    type Output = ();

    #[inline]
    fn run(self, definition: impl Fn(Lanes<S>, Lanes<S>, Lanes<S>) -> Lanes<S>) {
        let (simd, work) = self;
        simd.vectorize(
            #[inline(always)]
            move || {
                let [a, b, c] = work.sources;
                each_vector!(work, |lane| {
                    let (a, b, c) = (load(simd, a, lane), load(simd, b, lane), load(simd, c, lane));
                    definition(Lanes(a), Lanes(b), Lanes(c)).0
                });
            },
        );
    }
}

#[simd]
pub(super) fn fill<S: Simd>(simd: S, bits: u32, work: &mut Work<'_>) {
    u32x16::splat(simd, bits).store_slice(&mut work.out[..SIDE]);
}

#[simd]
pub(super) fn count_from<S: Simd>(simd: S, first: i32, work: &mut Work<'_>) {
    // A tile may overhang its area, but a program relies on the range of a coordinate.
    let coordinates = i32x16::splat(simd, first);
    let coordinates = coordinates + u32x16::from_slice(simd, &COUNTING).cast_signed();
    coordinates.min(i32::from(i16::MAX)).cast_unsigned().store_slice(&mut work.out[..SIDE]);
}

#[simd]
pub(super) fn spread<S: Simd>(simd: S, work: &mut Work<'_>) {
    let line = work.sources[0].lanes(0, SIDE);
    for (&word, row) in line.iter().zip(work.out.chunks_exact_mut(SIDE)) {
        u32x16::splat(simd, word).store_slice(row);
    }
}

/// Whether a truth holds for any lane.
#[simd]
pub(super) fn any<S: Simd>(simd: S, work: &Work<'_>) -> bool {
    let (mut all, mut lane) = (S::u32s::splat(simd, 0), 0);
    while lane < work.lanes {
        all |= load(simd, work.sources[0], lane);
        lane += S::u32s::LEN;
    }
    all.simd_eq(0).any_false()
}

#[inline(always)]
fn word_at(words: &[u32], index: u32) -> u32 {
    if (index as usize) < words.len() { words[index as usize] } else { 0 }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, words: &[u32], indices: S::u32s) -> S::u32s {
    S::u32s::from_fn(
        simd,
        #[inline(always)]
        |lane| word_at(words, indices[lane]),
    )
}

#[simd]
pub(super) fn look_up<S: Simd>(simd: S, words: &[u32], work: &mut Work<'_>) {
    let indices = work.sources[0];
    each_vector!(work, |lane| {
        let indices = load(simd, indices, lane);
        if indices.simd_eq(indices[0]).all_true() {
            S::u32s::splat(simd, word_at(words, indices[0]))
        } else {
            gather(simd, words, indices)
        }
    });
}

#[simd]
pub(super) fn fetch<S: Simd>(simd: S, frame: Option<&Texels<'_>>, work: &mut Work<'_>) {
    let Some(&Texels { words, pitch, visible, .. }) = frame else { return work.out.fill(0) };
    let (corner, size, [_, x, y]) = (visible.min.as_uvec2(), visible.size(), work.sources);
    let counting = S::u32s::from_slice(simd, &COUNTING[..S::u32s::LEN]);
    let zero = S::u32s::splat(simd, 0);
    each_vector!(work, |lane| {
        let (x, y) = (load(simd, x, lane) - corner.x, load(simd, y, lane) - corner.y);
        let is_inside = x.simd_lt(size.x) & y.simd_lt(size.y);
        let indices = y * pitch + x;
        // Most effects move a row as a whole, if at all, and then its texels lie side by side.
        let first = indices[0] as usize;
        let is_astray = is_inside & !(indices - counting).simd_eq(indices[0]);
        let texels = match words.get(first..first.wrapping_add(S::u32s::LEN)) {
            Some(row) if is_astray.all_false() => S::u32s::from_slice(simd, row),
            _ if is_inside.all_false() => zero,
            _ => gather(simd, words, is_inside.select(indices, zero)),
        };
        is_inside.select(texels, zero)
    });
}

/// Copies a tile into a strip of rows that are `width` long, from the column `left`.
#[simd]
pub(super) fn write_out<S: Simd>(
    simd: S,
    tile: Source<'_>,
    rows: usize,
    strip: &mut [u32],
    left: usize,
    width: usize,
) {
    let columns = (width - left).min(SIDE);
    for row in 0..rows {
        let Some(out) = strip.get_mut(row * width + left..) else { return };
        let (line, count) = (tile.lanes(row * SIDE, SIDE), columns.min(out.len()));
        if count == SIDE {
            u32x16::from_slice(simd, line).store_slice(&mut out[..SIDE]);
        } else {
            out[..count].copy_from_slice(&line[..count]);
        }
    }
}
