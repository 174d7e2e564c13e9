//! The colour of a placed sprite at one pixel. The twin of `shaders/sample.wgsl`.

use glam::{IVec2, UVec2};

use super::blend::{ALPHA, mingle, modulate, stack};
use super::block::PADDING;
use super::clean::{choose, fraction, hints_for, zones};
use super::place::Placed;
use super::records::*;
use super::tables::{Entry, Tables};

/// The straight, tinted colour that the sprite draws at `pixel`. Alpha 0 draws nothing.
#[inline(always)]
pub(crate) fn sample_sprite(sprite: &Placed, tables: &Tables<'_>, pixel: IVec2) -> u32 {
    if !sprite.bounds.contains(pixel) {
        return 0;
    }
    modulate(styled_color(sprite, tables, sprite.layer_pixel(pixel)), sprite.tint)
}

/// The colour at a pixel of its own layer, after the flash and the outline, and before the tint.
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

#[inline(always)]
fn turned_color(sprite: &Placed, tables: &Tables<'_>, pixel: IVec2) -> u32 {
    texel_shown(sprite, tables, pixel).map_or(0, |at| texel(sprite, tables, at))
}

/// The texel that the pixel's centre maps to, or the one beside it that clean rotation chooses.
#[inline(always)]
pub(crate) fn texel_shown(sprite: &Placed, tables: &Tables<'_>, pixel: IVec2) -> Option<UVec2> {
    let (u, v) = (&sprite.u, &sprite.v);
    let inside = |at: UVec2| (at.x < sprite.size.x && at.y < sprite.size.y).then_some(at);
    let at = inside(UVec2::new(u.at(pixel) >> u.shift, v.at(pixel) >> v.shift))?;
    if sprite.flags & CLEAN == 0 {
        return Some(at);
    }
    let (zones, hints) = (zones(sprite), tables.entries[sprite.entry as usize].padded_hints());
    let hint = hints[PADDING + (hints_for(sprite, &zones) + at.y * sprite.size.x + at.x) as usize];
    let within = UVec2::new(fraction(u, pixel), fraction(v, pixel));
    inside(at.wrapping_add_signed(choose(hint, within, &zones)))
}

/// The sprite's texel after its palette, or its parts' texels stacked. Any void texel is 0.
#[inline(always)]
pub(crate) fn texel(sprite: &Placed, tables: &Tables<'_>, at: UVec2) -> u32 {
    let entry = &tables.entries[sprite.entry as usize];
    if sprite.flags & LAYERED != 0 {
        return stacked(parts_of(&entry.frame, tables), tables, at);
    }
    let index = entry.frame.address + at.y * entry.frame.pitch() + at.x;
    dyed_texel(entry, index, sprite.style.palette, tables)
}

/// A figure's parts, from the back to the front.
#[inline(always)]
pub(crate) fn parts_of<'a>(figure: &FrameEntry, tables: &Tables<'a>) -> &'a [Part] {
    &tables.parts[figure.address as usize..][..figure.parts as usize]
}

/// The texels of a figure's parts, one over another.
#[inline(always)]
pub(crate) fn stacked(parts: &[Part], tables: &Tables<'_>, at: UVec2) -> u32 {
    let mut color = 0;
    for part in parts.iter().rev() {
        let below = part_texel(part, tables, at);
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
    let (at, size) = (at.wrapping_add_signed(-signed_unpair(part.offset)), unpair(part.size));
    if at.x >= size.x || at.y >= size.y {
        return 0;
    }
    let column = if part.address & PART_MIRRORED != 0 { size.x - 1 - at.x } else { at.x };
    let entry = &tables.entries[(part.address & ADDRESS_MASK) as usize];
    dyed_texel(entry, at.y * size.x + column, part.palette, tables)
}

/// The texel at `index` in the entry's block, after a palette.
#[inline(always)]
fn dyed_texel(entry: &Entry, index: u32, palette: u32, tables: &Tables<'_>) -> u32 {
    let color = entry.word(index);
    if palette == 0 || color == 0 {
        return color;
    }
    let palette = &tables.entries[palette as usize - 1];
    let (kind, words) = (palette.frame.address >> 28, &palette.padded_texels()[PADDING..]);
    let swap = if kind != PALETTE_BY_INDEX {
        let key = color | ALPHA;
        let slots =
            [FIRST_HASH, SECOND_HASH].map(|hash| 2 * palette_slot(key, hash, kind) as usize);
        slots.into_iter().find(|&slot| words[slot] == key).map_or(0, |slot| words[slot + 1])
    } else if entry.frame.flags & INDEXED != 0 {
        let indices = entry.word(unpair(entry.frame.size).element_product() + (index >> 2));
        words[(indices >> (8 * (index & 3)) & 255) as usize]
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
