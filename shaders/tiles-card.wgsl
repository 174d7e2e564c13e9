// Drawing tiles on a graphics card. src/gpu/tiles/mod.rs describes the passes.
//
// A workgroup draws one tile, so all its invocations walk the same sprites, and a card keeps each
// sprite in scalar registers. An invocation's block is every eighth pixel of every eighth row: any
// 8x8 pixels then keep the whole workgroup busy. No pixel has two owners, so there is no barrier,
// and pixels stay in memory, which leaves few registers in use and many waves in flight.

// The pixels of a block lie 2^3 apart.
const APART: u32 = 3u;

fn block_corner(tile: vec2<u32>, block: u32) -> vec2<u32> {
    return (tile << view.tile_bits) + vec2(field(block, 0u, APART), shr(block, APART));
}

// A bit for each of the block's pixels that lies in its tile and in the view.
fn whole_block(tile: vec2<u32>, corner: vec2<u32>) -> u32 {
    return within(corner, APART, vec2(0u), min((tile + 1u) << view.tile_bits, view.size));
}

fn block_pixel(corner: vec2<u32>, bit: u32) -> vec2<u32> {
    return corner + (vec2(bit & 3u, shr(bit, 2u)) << vec2(APART));
}

fn clear_pixels(corner: vec2<u32>, wanted: u32) {
    for (var left = wanted; left != 0u; left &= left - 1u) {
        let at = color_of(block_pixel(corner, firstTrailingBit(left)));
        pixels[at] = view.background;
        if has(view.flags, STORE_FLOORS) {
            pixels[first_floor() + at] = 0u;
        }
    }
}

// The sprite's untinted colour at a pixel within its bounds.
fn untinted_at(sprite: Placed, zone: Zones, pixel: vec2<u32>) -> u32 {
    let mapped = map_at(sprite, layer_pixel(sprite, pixel));
    if STYLES & has(sprite.flags, STYLED | LAYERED) {
        return styled_color(sprite, zone, mapped);
    }
    if !inside(texel_under(sprite, mapped), unpair(sprite.size)) {
        return 0u;
    }
    return plain_color(sprite, zone, mapped, true);
}

// Writes the sprite's opaque texels on the block's open pixels, and gives those that are left.
fn cover_with(slot: u32, corner: vec2<u32>, open: u32) -> u32 {
    let sprite = placed_at(slot);
    let zone = zones(sprite);
    var still_open = open;
    for (var left = open & within(corner, APART, unpair(sprite.low), unpair(sprite.high)); left != 0u; left &= left - 1u) {
        let bit = firstTrailingBit(left);
        let pixel = block_pixel(corner, bit);
        let color = untinted_at(sprite, zone, pixel);
        if color >= ALPHA {
            still_open -= 1u << bit;
            pixels[color_of(pixel)] = modulate(color, sprite.tint);
            if has(view.flags, STORE_FLOORS) {
                pixels[first_floor() + color_of(pixel)] = view.depth + slot;
            }
        }
    }
    return still_open;
}

// From the front to the back, until every pixel has its topmost opaque texel.
@compute @workgroup_size(WORKGROUP)
fn cover_tiles(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) block: u32) {
    let corner = block_corner(group.xy, block);
    let state = block_floor(tile_at(group.xy), block);
    var open = whole_block(group.xy, corner);
    if has(view.flags, LOAD_FLOORS) {
        open = pixels[state];
        if open >= FIRST_DEPTH {
            return;
        }
    }

    var depth = NONE;
    for (var trees = view.trees; (trees != 0u) & (open != 0u); trees--) {
        start_walk(group.xy, trees - 1u);
        while (walk.top != 0u) | !group_ended() {
            if group_ended() {
                next_group(true);
            }
            let slot = next_slot(true);
            open = cover_with(slot, corner, open);
            if open == 0u {
                depth = view.depth + slot;
                break;
            }
        }
    }
    pixels[state] = pick(open == 0u, depth, open);
    clear_pixels(corner, pick(has(view.flags, LOAD_FLOORS), 0u, open));
}

fn blend_with(slot: u32, corner: vec2<u32>, wanted: u32) {
    let sprite = placed_at(slot);
    let zone = zones(sprite);
    for (var left = wanted & within(corner, APART, unpair(sprite.low), unpair(sprite.high)); left != 0u; left &= left - 1u) {
        let pixel = block_pixel(corner, firstTrailingBit(left));
        let at = color_of(pixel);
        // All three loads are under way at once.
        let canvas = pixels[at];
        var hidden = false;
        if has(view.flags, LOAD_FLOORS) {
            hidden = pixels[first_floor() + at] >= view.depth + slot;
        }
        let color = untinted_at(sprite, zone, pixel);
        if has(color, ALPHA) & !hidden {
            pixels[at] = blend_sprite(canvas, modulate(color, sprite.tint), sprite);
        }
    }
}

// From the back to the front, whatever lies above each pixel's floor.
@compute @workgroup_size(WORKGROUP)
fn blend_tiles(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) block: u32) {
    let corner = block_corner(group.xy, block);
    let whole = whole_block(group.xy, corner);
    clear_pixels(corner, pick(has(view.flags, LOAD_COLORS), 0u, whole));
    for (var tree = 0u; tree < view.trees; tree++) {
        start_walk(group.xy, tree);
        while (walk.top != 0u) | !group_ended() {
            if group_ended() {
                next_group(false);
            }
            blend_with(next_slot(false), corner, whole);
        }
    }
}
