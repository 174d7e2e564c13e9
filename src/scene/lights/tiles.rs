//! Lists for each tile of the view the lamps that reach it, so that a pixel pays only for those.

use glam::IVec2;

use crate::Rect;
use crate::draw::light::field::{Cells, UNOBSTRUCTED};
use crate::draw::light::lamp::{DEPTH_BITS, Lamp, RAY_BITS, SHADOWED, bin_of};

/// The log2 of the side of a tile, in canvas pixels.
const TILE_BITS: u32 = 4;
/// Past this many entries in all the lists, tiles are made larger.
const ROOM: u64 = 1 << 22;

/// The tiles for lamps with these bounds. `cell_bits` is the log2 of the view pixels along a canvas pixel.
pub(super) fn tiles_for(
    area: Rect,
    cell_bits: u32,
    bounds: impl Iterator<Item = Rect> + Clone,
) -> Cells {
    let mut tiles = Cells::covering(area, IVec2::ZERO, TILE_BITS + cell_bits);
    let entries = |tiles: &Cells| {
        bounds.clone().map(|it| tiles.under(it).area().saturating_sub(4)).sum::<u64>()
    };
    while entries(&tiles) + tiles.len() as u64 > ROOM {
        tiles = Cells::covering(area, IVec2::ZERO, tiles.bits + 1);
    }
    tiles
}

/// Appends each tile that a lamp may light, with the lamp's entry there. `maps` are its shadow maps.
#[inline]
pub(super) fn list(
    tiles: &Cells,
    (lamp, index): (&Lamp, u32),
    bounds: Rect,
    maps: &[u32],
    listings: &mut Vec<[u32; 2]>,
) {
    let under = tiles.under(bounds);
    for row in under.min.y..under.max.y {
        for column in under.min.x..under.max.x {
            let pixels = tiles.pixels(Rect::new(column, row, 1, 1)).intersection(bounds);
            let nearest = lamp.center.clamp(pixels.min, pixels.max - 1);
            let offset = (2 * (nearest - lamp.center) + 1).as_i64vec2();
            if offset.length_squared() >= i64::from(lamp.reach) && lamp.reach != i32::MAX {
                continue;
            }
            let mark =
                if lamp.flags & SHADOWED == 0 { Some(0) } else { mark_for(lamp, maps, pixels) };
            listings.extend(mark.map(|mark| [(row * tiles.count.x + column) as u32, index | mark]));
        }
    }
}

/// `None` if all of `pixels` are in shadow, and [`UNOBSTRUCTED`] if none is in any.
fn mark_for(lamp: &Lamp, maps: &[u32], pixels: Rect) -> Option<u32> {
    if pixels.grown(2).contains(lamp.center) {
        return Some(0);
    }
    // The corners that are the first and the last, clockwise round the lamp.
    let (min, max) = (lamp.ray_to(pixels.min), lamp.ray_to(pixels.max - 1));
    let ends = |low: i32, high: i32, rises: bool, falls: bool| match (rises, falls) {
        (true, _) => [low, high],
        (_, true) => [high, low],
        _ if low > 0 => [low, low],
        _ => [high, high],
    };
    let [x, y] =
        [ends(min.x, max.x, max.y < 0, min.y > 0), ends(min.y, max.y, min.x > 0, max.x < 0)];
    let bin = |end: usize| bin_of(IVec2::new(x[end], y[end]), lamp.half_side).0 as usize;
    let (first, last) = (bin(0), bin(1));

    let depth = |ray: IVec2| ray.max_element() >> (RAY_BITS - DEPTH_BITS);
    let (nearest, farthest) = (depth(min.max(-max)), depth(max.max(-min)));
    let (mut is_lit, mut is_shaded) = (0, 0);
    for map in maps.chunks(8 * lamp.half_side as usize) {
        let parts =
            if first <= last { [&map[first..=last], &[]] } else { [&map[first..], &map[..=last]] };
        for part in parts {
            // Only the signs count. So written, the loop needs no more than any CPU's vectors have.
            for &word in part {
                let (shadow, penumbra) = ((word & 0xffff) as i32, (word >> 26) as i32);
                is_lit |= nearest - shadow;
                is_shaded |= (shadow - farthest - 1) | -penumbra;
            }
        }
    }
    (is_lit < 0).then_some(if is_shaded < 0 { 0 } else { UNOBSTRUCTED })
}

/// Appends the lists, as [`Field::lists`](crate::draw::light::field::Field::lists) describes them,
/// and gives the length of the longest. `words` start `skipped` words before the field's do.
pub(super) fn append<'a>(
    tiles: &Cells,
    listings: impl Iterator<Item = &'a [u32; 2]> + Clone,
    (words, skipped): (&mut Vec<u32>, usize),
) -> u32 {
    let mut next = vec![0_u32; tiles.len() + 1];
    listings.clone().for_each(|&[tile, _]| next[tile as usize] += 1);
    let deepest = next.iter().copied().max().unwrap_or(0);
    let first = (words.len() - skipped + next.len()) as u32;
    let end = next.iter_mut().fold(first, |start, count| start + std::mem::replace(count, start));
    words.extend(&next);
    words.resize(skipped + end as usize, 0);
    listings.for_each(|&[tile, entry]| {
        words[skipped + next[tile as usize] as usize] = entry;
        next[tile as usize] += 1;
    });
    deepest
}
