// The colour of a placed sprite at one pixel: the twin of src/draw/sample.rs.

// Four rows. Only pipelines with styles, clean rotation or source rectangles carry the last.
struct Placed {
    // The map (u, v) at the view's first pixel, and its change for one pixel right and one down.
    origin: vec2<u32>,
    right: vec2<u32>,
    down: vec2<u32>,
    // Pairs: the first pixel of the bounds, and one past the last. Both are 0 if nothing shows.
    low: u32,
    high: u32,
    address: u32,
    size: u32,
    tint: u32,
    // With the shifts of u and v in the top ten bits.
    flags: u32,
    // For a figure, whose parts have their own palettes, the number of parts.
    palette: u32,
    flash: u32,
    outline: u32,
    pitch_or_hints: u32,
}

struct PlacedRows {
    a: vec4<u32>,
    b: vec4<u32>,
    c: vec4<u32>,
    d: vec4<u32>,
}

fn rows_of(s: Placed) -> PlacedRows {
    return PlacedRows(
        vec4(s.origin, s.right),
        vec4(s.down, s.low, s.high),
        vec4(s.address, s.size, s.tint, s.flags),
        vec4(s.palette, s.flash, s.outline, s.pitch_or_hints),
    );
}

fn placed_from(a: vec4<u32>, b: vec4<u32>, c: vec4<u32>, d: vec4<u32>) -> Placed {
    return Placed(a.xy, a.zw, b.xy, b.z, b.w, c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w);
}

fn layer_pixel(sprite: Placed, pixel: vec2<u32>) -> vec2<u32> {
    if !MAPPING {
        return pixel;
    }
    let zoomed = has(sprite.flags, ZOOMED);
    let on_page = pixel + vec2<u32>(view.corner);
    return vec2(pick(zoomed, unzoomed(on_page.x), pixel.x), pick(zoomed, unzoomed(on_page.y), pixel.y));
}

fn pitch(sprite: Placed) -> u32 {
    return pick(MAPPING & has(sprite.flags, CROPPED), sprite.pitch_or_hints, sprite.size & 0xffffu);
}

fn mode(sprite: Placed) -> u32 {
    return field(sprite.flags, MODE_SHIFT, 4u);
}

fn map_at(sprite: Placed, pixel: vec2<u32>) -> vec2<u32> {
    return sprite.origin + sprite.right * pixel.x + sprite.down * pixel.y;
}

fn shifts(sprite: Placed) -> vec2<u32> {
    return vec2(field(sprite.flags, U_SHIFT, 5u), field(sprite.flags, V_SHIFT, 5u));
}

fn texel_under(sprite: Placed, mapped: vec2<u32>) -> vec2<u32> {
    let shift = shifts(sprite);
    return vec2(shr(mapped.x, shift.x), shr(mapped.y, shift.y));
}

// The straight, tinted colour that the sprite draws at a pixel of the view.
fn sample_sprite(sprite: Placed, pixel: vec2<u32>) -> u32 {
    let low = unpair(sprite.low);
    let wanted = inside(pixel - low, unpair(sprite.high) - low);
    let mapped = map_at(sprite, layer_pixel(sprite, pixel));
    var color = 0u;
    if STYLES {
        if wanted {
            color = styled_color(sprite, zones(sprite), mapped);
        }
    } else {
        color = plain_color(sprite, zones(sprite), mapped, wanted);
    }
    return modulate(color, sprite.tint);
}

// `styled_color` for a sprite with no style and no parts. It has no branch: word 0 is void.
fn plain_color(sprite: Placed, zone: Zones, mapped: vec2<u32>, wanted: bool) -> u32 {
    let at = texel_shown(sprite, zone, mapped);
    let size = unpair(sprite.size);
    return word(pick(wanted & inside(at, size), sprite.address + at.y * pitch(sprite) + at.x, 0u));
}

// Each loop below has one call in it, so that a driver that inlines everything gets one copy.
// src/gpu/effort.rs counts their turns.
fn styled_color(sprite: Placed, zone: Zones, mapped: vec2<u32>) -> u32 {
    let taps = pick(sprite.outline != 0u, 5u, 1u);
    var color = 0u;
    var tap = 0u;
    loop {
        // The pixel itself, then those to its right, left, bottom and top.
        let right = pick(tap == 1u, 1u, 0u) - pick(tap == 2u, 1u, 0u);
        let down = pick(tap == 3u, 1u, 0u) - pick(tap == 4u, 1u, 0u);
        color = texel(sprite, texel_shown(sprite, zone, mapped + sprite.right * right + sprite.down * down));
        tap += 1u;
        if (color != 0u) | (tap >= taps) {
            break;
        }
    }
    let flashed = mingle(color, (sprite.flash & ~ALPHA) | (color & ALPHA), shr(sprite.flash, 24u));
    return pick(color == 0u, 0u, pick(tap == 1u, flashed, sprite.outline));
}

fn texel(sprite: Placed, at: vec2<u32>) -> u32 {
    let layered = has(sprite.flags, LAYERED);
    let indexed = pick(has(sprite.flags, INDEXED), PART_INDEXED, 0u);
    var part = Part(sprite.address | indexed, sprite.size, 0x80008000u, sprite.palette);
    var left = pick(layered, sprite.palette, 1u);
    var color = 0u;
    loop {
        left -= 1u;
        if layered {
            let row = row_at(sprite.address + left);
            part = Part(row.x, row.y, row.z, row.w);
        }
        let below = part_texel(part, at, pick(layered, part.size & 0xffffu, pitch(sprite)));
        if (color != 0u) & (below != 0u) {
            color = stack(below, color);
        }
        color = pick(color == 0u, below, color);
        if (color >= ALPHA) | (left == 0u) {
            break;
        }
    }
    // A source rectangle may cut a figure's parts.
    return pick(inside(at, unpair(sprite.size)), color, 0u);
}

fn part_texel(part: Part, in_figure: vec2<u32>, row_length: u32) -> u32 {
    let at = in_figure - vec2<u32>(signed_unpair(part.offset));
    let size = unpair(part.size);
    if !inside(at, size) {
        return 0u;
    }
    let address = part.address & ADDRESS_MASK;
    let offset = at.y * row_length + pick(has(part.address, PART_MIRRORED), size.x - 1u - at.x, at.x);
    let color = word(address + offset);
    if (part.palette == 0u) | (color == 0u) {
        return color;
    }

    let palette = part.palette & ADDRESS_MASK;
    let kind = shr(part.palette, 28u);
    var found = 0u;
    if kind != PALETTE_BY_INDEX {
        let key = color | ALPHA;
        let first = palette + 2u * palette_slot(key, FIRST_HASH, kind);
        let second = palette + 2u * palette_slot(key, SECOND_HASH, kind);
        found = pick(word(first) == key, first + 1u, pick(word(second) == key, second + 1u, 0u));
    } else if has(part.address, PART_INDEXED) {
        let indices = word(address + size.x * size.y + shr(offset, 2u));
        found = palette + field(indices, 8u * (offset & 3u), 8u);
    }
    return swapped(color, word(found));
}

fn palette_slot(key: u32, hash: u32, bits: u32) -> u32 {
    return shr(key * hash, 32u - bits);
}

fn swapped(color: u32, swap: u32) -> u32 {
    let result = pick(swap == 0u, color, modulate(swap, color | ~ALPHA));
    return pick(has(result, ALPHA), result, 0u);
}
