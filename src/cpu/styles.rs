//! Palettes, flashes, outlines and figures on eight pixels at once, as `draw::sample` has them.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use fearless_simd_macros::simd;
use glam::IVec2;

use super::lanes::{self, gather};
use super::queue::{Queue, Queued};
use crate::Rect;
use crate::draw::blend::{ALPHA, stack};
use crate::draw::block::{PADDING, padded};
use crate::draw::clean::{hints_for, zones};
use crate::draw::place::Placed;
use crate::draw::records::*;
use crate::draw::sample::parts_of;
use crate::draw::tables::{Entry, Tables};

/// A value for each axis in each lane: a sprite's maps, or a texel's column and row.
type Pairs<S> = [u32x8<S>; 2];

/// Whether a sprite's palette goes by colour, so that [`restyle`] can apply it to plain texels.
#[inline(always)]
pub(super) fn dyes_by_color(sprite: &Placed, tables: &Tables<'_>) -> bool {
    palette(tables, sprite.style.palette).is_some_and(|it| it.0 != PALETTE_BY_INDEX)
}

/// Leaves the queue with its texels after a palette by colour and a flash.
#[simd]
pub(super) fn restyle<S: Simd>(
    simd: S,
    tables: &Tables<'_>,
    style: Style,
    queue: &mut Queue,
    queued: Queued<'_>,
) {
    let palette = palette(tables, style.palette);
    for values in &mut queue.values[..queued.len] {
        let mut colors = queued.texels(simd, values);
        if let Some((bits, words)) = palette {
            colors = swapped(simd, colors, swaps_by_color(simd, colors, bits, words));
        }
        flashed(simd, colors, style.flash).store_array(values);
    }
}

/// A figure's stacked texels, or a frame's after a palette, as the words of a block.
#[simd]
pub(super) fn flat_texels<S: Simd>(simd: S, tables: &Tables<'_>, entry: u32, dye: u32) -> Vec<u32> {
    let frame = &tables.entries[entry as usize].frame;
    let whole =
        [Part { address: entry, size: frame.size, offset: signed_pair(IVec2::ZERO), palette: dye }];
    let parts = if frame.flags & LAYERED == 0 { &whole } else { parts_of(frame, tables) };
    let (size, lanes) = (unpair(frame.size), u32x8::from_fn(simd, |lane| lane as u32));
    let mut words = padded(size.element_product() as usize);
    for part in parts.iter().rev() {
        let art = &tables.entries[(part.address & ADDRESS_MASK) as usize];
        let (offset, width) = (signed_unpair(part.offset), unpair(part.size).x);
        let within = Rect::new(offset.x, offset.y, width, unpair(part.size).y);
        let within = within.intersection(Rect::new(0, 0, size.x, size.y));
        let (palette, mirrored) =
            (palette(tables, part.palette), part.address & PART_MIRRORED != 0);
        for y in within.min.y..within.max.y {
            let row = art.frame.address + (y - offset.y) as u32 * art.frame.pitch();
            for x in (within.min.x..within.max.x).step_by(8) {
                let columns = lanes + (x - offset.x) as u32;
                let columns =
                    if mirrored { u32x8::splat(simd, width - 1) - columns } else { columns };
                let wanted = 0xff >> (8 - (within.max.x - x).min(8));
                let below = dyed_texels(simd, art, columns + row, palette, wanted);
                // The padding holds whatever part of the last eight lies past the end.
                let eight = &mut words[PADDING + (y * size.x as i32 + x) as usize..][..8];
                eight_stacked(below, u32x8::from_slice(simd, eight)).store_slice(eight);
            }
        }
    }
    words
}

#[inline(always)]
fn eight_stacked<S: Simd>(below: u32x8<S>, above: u32x8<S>) -> u32x8<S> {
    // A translucent texel over another takes a division. That is rare, so it goes by lanes.
    let mut both = (((above >> 24) - 1).simd_lt(254) & !below.simd_eq(0)).to_bitmask();
    let mut colors = above.simd_eq(0).select(below, above);
    while both != 0 {
        let lane = both.trailing_zeros() as usize;
        colors[lane] = stack(below[lane], above[lane]);
        both &= both - 1;
    }
    colors
}

/// The untinted colours where the maps have these values. Only the lanes in `wanted` are right.
#[inline(always)]
pub(super) fn styled_colors<S: Simd>(
    simd: S,
    sprite: &Placed,
    tables: &Tables<'_>,
    [u, v]: Pairs<S>,
    wanted: u8,
) -> u32x8<S> {
    let colors = turned_colors(simd, sprite, tables, [u, v], wanted);
    let mut result = flashed(simd, colors, sprite.style.flash);
    if sprite.style.outline == 0 {
        return result;
    }
    let mut void = wanted & colors.simd_eq(0).to_bitmask() as u8;
    let (across, down) = ([sprite.u.step.x, sprite.v.step.x], [sprite.u.step.y, sprite.v.step.y]);
    for step in [down, down.map(i32::wrapping_neg), across, across.map(i32::wrapping_neg)] {
        if void == 0 {
            break;
        }
        let beside = [u + step[0] as u32, v + step[1] as u32];
        let apart = turned_colors(simd, sprite, tables, beside, void).simd_eq(0);
        let touching = void & !apart.to_bitmask() as u8;
        let outline = u32x8::splat(simd, sprite.style.outline);
        result = lanes::mask(simd, touching).select(outline, result);
        void ^= touching;
    }
    result
}

#[inline(always)]
pub(super) fn flashed<S: Simd>(simd: S, colors: u32x8<S>, flash: u32) -> u32x8<S> {
    if flash >> 24 == 0 {
        return colors;
    }
    let share = u32x8::splat(simd, flash >> 24);
    colors.simd_eq(0).select(colors, lanes::mingle(colors, colors & ALPHA | flash & !ALPHA, share))
}

#[simd]
fn turned_colors<S: Simd>(
    simd: S,
    sprite: &Placed,
    tables: &Tables<'_>,
    [u, v]: Pairs<S>,
    mut wanted: u8,
) -> u32x8<S> {
    let (entry, void) = (&tables.entries[sprite.entry as usize], u32x8::splat(simd, 0));
    let [mut x, mut y] = [u >> sprite.u.shift, v >> sprite.v.shift];
    wanted &= inside([x, y], sprite.size);
    if wanted == 0 {
        return void;
    }
    if sprite.flags & CLEAN != 0 {
        let zones = zones(sprite);
        let index = y * sprite.size.x + x + hints_for(sprite, &zones);
        let hints = words_at(simd, entry.padded_hints(), index, wanted);
        let within = [(u << (32 - sprite.u.shift)) >> 26, (v << (32 - sprite.v.shift)) >> 26];
        let [right, down] = lanes::choose(simd, hints, within, &zones);
        (x, y) = (x + right, y + down);
        wanted &= inside([x, y], sprite.size);
    }
    if sprite.flags & LAYERED != 0 {
        return stacked(simd, parts_of(&entry.frame, tables), tables, [x, y], wanted);
    }
    let index = y * entry.frame.pitch() + x + entry.frame.address;
    dyed_texels(simd, entry, index, palette(tables, sprite.style.palette), wanted)
}

#[simd]
fn stacked<S: Simd>(
    simd: S,
    parts: &[Part],
    tables: &Tables<'_>,
    [x, y]: Pairs<S>,
    mut wanted: u8,
) -> u32x8<S> {
    let mut colors = u32x8::splat(simd, 0);
    for part in parts.iter().rev() {
        let (offset, size) = (signed_unpair(part.offset), unpair(part.size));
        let (x, y) = (x - offset.x as u32, y - offset.y as u32);
        let here = wanted & inside([x, y], size);
        if here == 0 {
            continue;
        }
        let mirrored = part.address & PART_MIRRORED != 0;
        let column = if mirrored { u32x8::splat(simd, size.x - 1) - x } else { x };
        let entry = &tables.entries[(part.address & ADDRESS_MASK) as usize];
        let below =
            dyed_texels(simd, entry, y * size.x + column, palette(tables, part.palette), here);
        colors = eight_stacked(below, colors);
        wanted &= !(colors >> 24).simd_eq(255).to_bitmask() as u8;
        if wanted == 0 {
            break;
        }
    }
    colors
}

/// A palette's kind, which is the bits of its slots' index or [`PALETTE_BY_INDEX`], and its words.
#[inline(always)]
fn palette<'a>(tables: &Tables<'a>, number: u32) -> Option<(u32, &'a [u32])> {
    let entry = &tables.entries[number.checked_sub(1)? as usize];
    Some((entry.frame.address >> 28, &entry.padded_texels()[PADDING..]))
}

#[inline(always)]
fn dyed_texels<S: Simd>(
    simd: S,
    entry: &Entry,
    index: u32x8<S>,
    palette: Option<(u32, &[u32])>,
    wanted: u8,
) -> u32x8<S> {
    let colors = words_at(simd, entry.padded_texels(), index, wanted);
    let Some((kind, words)) = palette.filter(|_| !colors.simd_eq(0).all_true()) else {
        return colors;
    };
    let swaps = if kind != PALETTE_BY_INDEX {
        swaps_by_color(simd, colors, kind, words)
    } else if entry.frame.flags & INDEXED != 0 {
        let packed = (index >> 2) + unpair(entry.frame.size).element_product();
        let indices = words_at(simd, entry.padded_texels(), packed, wanted);
        gather(simd, words, ((indices >> ((index & 3) << 3)) & 255).as_array())
    } else {
        return colors;
    };
    swapped(simd, colors, swaps)
}

#[inline(always)]
fn swaps_by_color<S: Simd>(simd: S, colors: u32x8<S>, bits: u32, words: &[u32]) -> u32x8<S> {
    let keys = colors | ALPHA;
    let (first, second) = ((keys * FIRST_HASH) >> (32 - bits), (keys * SECOND_HASH) >> (32 - bits));
    let in_first = gather(simd, words, (first << 1).as_array()).simd_eq(keys);
    let slots = in_first.select(first, second) << 1;
    let found = gather(simd, words, slots.as_array()).simd_eq(keys);
    found.select(gather(simd, words, (slots + 1).as_array()), u32x8::splat(simd, 0))
}

#[inline(always)]
fn swapped<S: Simd>(simd: S, colors: u32x8<S>, swaps: u32x8<S>) -> u32x8<S> {
    let result = swaps.simd_eq(0).select(colors, lanes::modulate(swaps, colors | !ALPHA));
    (result >> 24).simd_eq(0).select(u32x8::splat(simd, 0), result)
}

/// The words of a padded block in the lanes of `wanted`, and 0 in the others.
#[inline(always)]
fn words_at<S: Simd>(simd: S, padded: &[u32], index: u32x8<S>, wanted: u8) -> u32x8<S> {
    let index = lanes::mask(simd, wanted).select(index + PADDING as u32, u32x8::splat(simd, 0));
    gather(simd, padded, index.as_array())
}

#[inline(always)]
fn inside<S: Simd>([x, y]: Pairs<S>, size: glam::UVec2) -> u8 {
    (x.simd_lt(size.x) & y.simd_lt(size.y)).to_bitmask() as u8
}
