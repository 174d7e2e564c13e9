// The colour of a placed sprite at one pixel: the twin of src/draw/sample.rs.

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

// Each loop below has one call in it, so that a driver that inlines everything gets one copy.
// src/gpu/effort.rs counts their turns.
fn styled_color(sprite: Placed, zone: Zones, mapped: vec2<u32>) -> u32 {
    let taps = pick(sprite.outline != 0u, 5u, 1u);
    var color = 0u;
    var tap = 0u;
    loop {
        color = texel(sprite, texel_shown(sprite, zone, tapped(sprite, mapped, tap)));
        tap += 1u;
        if (color != 0u) | (tap >= taps) {
            break;
        }
    }
    return pick(color == 0u, 0u, pick(tap == 1u, flashed(sprite, color), sprite.outline));
}

fn texel(sprite: Placed, at: vec2<u32>) -> u32 {
    let layered = has(sprite.flags, LAYERED);
    let indexed = pick(has(sprite.flags, INDEXED), PART_INDEXED, 0u);
    var part = Part(sprite.address | indexed, sprite.size, 0x80008000u, sprite.palette);
    var left = pick(layered, sprite.palette, 1u);
    var color = 0u;
    loop {
        // Most parts are void here. A software driver runs all of a loop's body on every turn, so
        // those are passed over in a short loop of their own.
        var index = 0u;
        var found = 0u;
        loop {
            left -= 1u;
            if layered {
                let row = row_at(sprite.address + left);
                part = Part(row.x, row.y, row.z, row.w);
            }
            let in_part = at - vec2<u32>(signed_unpair(part.offset));
            let size = unpair(part.size);
            let column = pick(has(part.address, PART_MIRRORED), size.x - 1u - in_part.x, in_part.x);
            index = in_part.y * pick(layered, size.x, pitch(sprite)) + column;
            if inside(in_part, size) {
                found = word((part.address & ADDRESS_MASK) + index);
            }
            if (found != 0u) | (left == 0u) {
                break;
            }
        }
        let below = dyed_texel(part, index, found);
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

// `color` is the part's texel at `index`.
fn dyed_texel(part: Part, index: u32, color: u32) -> u32 {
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
        let size = unpair(part.size);
        let indices = word((part.address & ADDRESS_MASK) + size.x * size.y + shr(index, 2u));
        found = palette + field(indices, 8u * (index & 3u), 8u);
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
