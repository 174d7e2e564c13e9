//! The colour of a placed sprite at one pixel. The twin of `shaders/sample.wgsl`.

use glam::{IVec2, UVec2};

use super::blend::{ALPHA, mingle, modulate, stack};
use super::clean::{choose, fraction, hints_for, zones};
use super::place::Placed;
use super::records::*;

/// The straight, tinted colour that the sprite draws at `pixel`. Alpha 0 draws nothing.
#[inline]
pub(crate) fn sample(sprite: &Placed, tables: &Tables<'_>, pixel: IVec2) -> u32 {
    if !sprite.bounds.contains(pixel) {
        return 0;
    }
    modulate(styled_color(sprite, tables, pixel), sprite.tint)
}

/// The colour after the flash and the outline, and before the tint.
#[inline(always)]
pub(crate) fn styled_color(sprite: &Placed, tables: &Tables<'_>, pixel: IVec2) -> u32 {
    let Style { flash, outline, .. } = sprite.style;
    let color = turned_color(sprite, tables, pixel);
    if color != 0 {
        return mingle(color, flash & !ALPHA | color & ALPHA, flash >> 24);
    }
    let touches = |side: &IVec2| turned_color(sprite, tables, pixel + *side) != 0;
    let sides = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
    if outline != 0 && sides.iter().any(touches) { outline } else { 0 }
}

/// The texel that the pixel's centre maps to, or the one beside it that clean rotation chooses.
#[inline(always)]
fn turned_color(sprite: &Placed, tables: &Tables<'_>, pixel: IVec2) -> u32 {
    let (u, v) = (&sprite.u, &sprite.v);
    let mut at = UVec2::new(u.at(pixel) >> u.shift, v.at(pixel) >> v.shift);
    if at.cmpge(sprite.size).any() {
        return 0;
    }
    if sprite.flags & CLEAN != 0 {
        let zones = zones(sprite);
        let hint =
            tables.texels[(hints_for(sprite, &zones) + at.y * sprite.size.x + at.x) as usize];
        at = at.wrapping_add_signed(choose(
            hint,
            UVec2::new(fraction(u, pixel), fraction(v, pixel)),
            &zones,
        ));
    }
    texel(sprite, tables, at)
}

/// The sprite's texel after its palette, or its parts' texels stacked. Any void texel is 0.
#[inline(always)]
pub(crate) fn texel(sprite: &Placed, tables: &Tables<'_>, at: UVec2) -> u32 {
    if sprite.flags & LAYERED == 0 {
        let indexed = if sprite.flags & INDEXED != 0 { PART_INDEXED } else { 0 };
        let (address, palette) = (sprite.address | indexed, sprite.style.palette);
        return part_texel(
            &Part { address, size: pair(sprite.size), offset: 0, palette },
            tables,
            at,
        );
    }
    stacked(sprite.parts(tables), tables, at)
}

/// The texels of a figure's parts, one over another.
#[inline(always)]
pub(crate) fn stacked(parts: &[Row], tables: &Tables<'_>, at: UVec2) -> u32 {
    let mut color = 0;
    for row in parts.iter().rev() {
        let below = part_texel(bytemuck::cast_ref(row), tables, at);
        if below != 0 {
            color = if color == 0 { below } else { stack(below, color) };
            if color >= ALPHA {
                break;
            }
        }
    }
    color
}

#[inline(always)]
fn part_texel(part: &Part, tables: &Tables<'_>, at: UVec2) -> u32 {
    let (at, size) = (at.wrapping_sub(unpair(part.offset)), unpair(part.size));
    if at.x >= size.x || at.y >= size.y {
        return 0;
    }
    let column = if part.address & PART_MIRRORED != 0 { size.x - 1 - at.x } else { at.x };
    let (address, offset) = (part.address & ADDRESS_MASK, at.y * size.x + column);
    let word = |address: u32| tables.texels[address as usize];
    let color = word(address + offset);
    if part.palette == 0 || color == 0 {
        return color;
    }

    let (palette, kind) = (part.palette & ADDRESS_MASK, part.palette >> 28);
    let swap = if kind != PALETTE_BY_INDEX {
        let key = color | ALPHA;
        let slots =
            [FIRST_HASH, SECOND_HASH].map(|hash| palette + 2 * palette_slot(key, hash, kind));
        slots.into_iter().find(|&slot| word(slot) == key).map_or(0, |slot| word(slot + 1))
    } else if part.address & PART_INDEXED != 0 {
        let indices = word(address + size.x * size.y + (offset >> 2));
        word(palette + (indices >> (8 * (offset & 3)) & 255))
    } else {
        0
    };
    swapped(color, swap)
}

/// Where `key` may lie in a palette of 2^`bits` slots.
#[inline(always)]
pub(crate) fn palette_slot(key: u32, hash: u32, bits: u32) -> u32 {
    key.wrapping_mul(hash) >> (32 - bits)
}

/// The texel in the colour of `swap`, with their opacities multiplied. A `swap` of 0 keeps it.
#[inline(always)]
fn swapped(color: u32, swap: u32) -> u32 {
    let result = if swap == 0 { color } else { modulate(swap, color | !ALPHA) };
    if result >> 24 == 0 { 0 } else { result }
}
