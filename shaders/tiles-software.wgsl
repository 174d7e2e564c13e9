// Drawing tiles on a software driver. src/gpu/tiles/mod.rs describes the passes.
//
// Such a driver runs eight invocations at once, is slow to load from a buffer, and runs both sides
// of every branch. So an invocation keeps its pixels in registers and draws them without a branch.
// A batch here is one tree.

// An invocation's 4x4 pixels, row by row. So many share the cost of finding and loading a sprite.
struct Block {
    a: vec4<u32>,
    b: vec4<u32>,
    c: vec4<u32>,
    d: vec4<u32>,
}

// A tile is 4x2 blocks. This starts the walk, and gives the block's first pixel.
fn enter_block(group: vec2<u32>, index: u32) -> vec2<u32> {
    let tile = vec2(shr(group.x * WORKGROUP + index, 3u), group.y);
    start_walk(tile, 0u);
    return (tile << view.tile_bits) + 4u * vec2(field(index, 0u, 2u), field(index, 2u, 1u));
}

// Where the colours of the block's four rows start in `pixels`.
fn rows_at(corner: vec2<u32>) -> vec4<u32> {
    return color_of(corner) + vec4(0u, 1u, 2u, 3u) * color_of(vec2(0u, 1u));
}

fn load_four(at: u32) -> vec4<u32> {
    return vec4(pixels[at], pixels[at + 1u], pixels[at + 2u], pixels[at + 3u]);
}

fn load_block(rows: vec4<u32>) -> Block {
    return Block(load_four(rows.x), load_four(rows.y), load_four(rows.z), load_four(rows.w));
}

fn store_four(at: u32, values: vec4<u32>, wanted: vec4<bool>) {
    if wanted.x {
        pixels[at] = values.x;
    }
    if wanted.y {
        pixels[at + 1u] = values.y;
    }
    if wanted.z {
        pixels[at + 2u] = values.z;
    }
    if wanted.w {
        pixels[at + 3u] = values.w;
    }
}

// Stores the pixels that `wanted` has a bit for.
fn store_block(rows: vec4<u32>, block: Block, wanted: u32) {
    store_four(rows.x, block.a, lanes_of(wanted, 0u));
    store_four(rows.y, block.b, lanes_of(wanted, 1u));
    store_four(rows.z, block.c, lanes_of(wanted, 2u));
    store_four(rows.w, block.d, lanes_of(wanted, 3u));
}

fn pick4(condition: vec4<bool>, yes: vec4<u32>, no: vec4<u32>) -> vec4<u32> {
    return vec4(
        pick(condition.x, yes.x, no.x),
        pick(condition.y, yes.y, no.y),
        pick(condition.z, yes.z, no.z),
        pick(condition.w, yes.w, no.w),
    );
}

// `across` is how many pixels of the sprite's layer each column lies from the first.
fn plain_row(sprite: Placed, zone: Zones, mapped: vec2<u32>, across: vec4<u32>, wanted: vec4<bool>) -> vec4<u32> {
    return vec4(
        plain_color(sprite, zone, mapped, wanted.x),
        plain_color(sprite, zone, mapped + across.y * sprite.right, wanted.y),
        plain_color(sprite, zone, mapped + across.z * sprite.right, wanted.z),
        plain_color(sprite, zone, mapped + across.w * sprite.right, wanted.w),
    );
}

fn row_bits(wanted: vec4<bool>) -> u32 {
    let bits = pick4(wanted, vec4(1u, 2u, 4u, 8u), vec4(0u));
    return bits.x | bits.y | bits.z | bits.w;
}

// A bit for each of the block's pixels whose value is below `bound`.
fn below(block: Block, bound: u32) -> u32 {
    let bounds = vec4(bound);
    return row_bits(block.a < bounds) | (row_bits(block.b < bounds) << 4u)
        | (row_bits(block.c < bounds) << 8u) | (row_bits(block.d < bounds) << 12u);
}

fn lanes_of(bits: u32, row: u32) -> vec4<bool> {
    return (vec4(bits) & (vec4(1u, 2u, 4u, 8u) << vec4(4u * row))) != vec4(0u);
}

fn plain_block(sprite: Placed, zone: Zones, mapped: vec2<u32>, across: vec4<u32>, down: vec4<u32>, wanted: u32) -> Block {
    return Block(
        plain_row(sprite, zone, mapped, across, lanes_of(wanted, 0u)),
        plain_row(sprite, zone, mapped + down.y * sprite.down, across, lanes_of(wanted, 1u)),
        plain_row(sprite, zone, mapped + down.z * sprite.down, across, lanes_of(wanted, 2u)),
        plain_row(sprite, zone, mapped + down.w * sprite.down, across, lanes_of(wanted, 3u)),
    );
}

// Texels after the flash. Void ones that are `touching` the sprite take its outline.
fn restyled_row(sprite: Placed, colors: vec4<u32>, touching: vec4<bool>) -> vec4<u32> {
    let lit = vec4(flashed(sprite, colors.x), flashed(sprite, colors.y), flashed(sprite, colors.z), flashed(sprite, colors.w));
    return pick4(colors != vec4(0u), lit, pick4(touching, vec4(sprite.outline), vec4(0u)));
}

// The sprite's untinted colours at the pixels that `asked` has a bit for, and 0 at the others.
fn sample_block(sprite: Placed, corner: vec2<u32>, asked: u32) -> Block {
    var wanted = asked & within(corner, 0u, unpair(sprite.low), unpair(sprite.high));
    let first = layer_pixel(sprite, corner);
    let mapped = map_at(sprite, first);
    let zone = zones(sprite);
    var across = vec4(0u, 1u, 2u, 3u);
    var down = across;
    if MAPPING {
        let second = layer_pixel(sprite, corner + 1u) - first;
        let third = layer_pixel(sprite, corner + 2u) - first;
        let fourth = layer_pixel(sprite, corner + 3u) - first;
        across = vec4(0u, second.x, third.x, fourth.x);
        down = vec4(0u, second.y, third.y, fourth.y);
    }

    if !STYLES {
        return plain_block(sprite, zone, mapped, across, down, wanted);
    }

    // Figures and palettes go one pixel at a time, which is several times as slow.
    if has(sprite.flags, LAYERED) | (sprite.palette != 0u) {
        var block = Block();
        while wanted != 0u {
            let pixel = firstTrailingBit(wanted);
            wanted &= wanted - 1u;
            let color = styled_color(sprite, zone, map_at(sprite, layer_pixel(sprite, corner + vec2(pixel & 3u, shr(pixel, 2u)))));
            block.a = pick4(vec4(pixel) == vec4(0u, 1u, 2u, 3u), vec4(color), block.a);
            block.b = pick4(vec4(pixel) == vec4(4u, 5u, 6u, 7u), vec4(color), block.b);
            block.c = pick4(vec4(pixel) == vec4(8u, 9u, 10u, 11u), vec4(color), block.c);
            block.d = pick4(vec4(pixel) == vec4(12u, 13u, 14u, 15u), vec4(color), block.d);
        }
        return block;
    }

    // An outline's taps come first, so that the last turn leaves the pixels' own colours.
    var tap = pick(sprite.outline != 0u, 4u, 0u);
    var own = Block();
    var touching = 0u;
    loop {
        own = plain_block(sprite, zone, tapped(sprite, mapped, tap), across, down, wanted);
        if tap == 0u {
            break;
        }
        touching |= ~below(own, 1u);
        tap -= 1u;
    }
    return Block(
        restyled_row(sprite, own.a, lanes_of(touching, 0u)),
        restyled_row(sprite, own.b, lanes_of(touching, 1u)),
        restyled_row(sprite, own.c, lanes_of(touching, 2u)),
        restyled_row(sprite, own.d, lanes_of(touching, 3u)),
    );
}

// Where `found` is opaque, `yes`.
fn where_opaque(found: Block, yes: Block, no: Block) -> Block {
    return Block(
        pick4(found.a >= vec4(ALPHA), yes.a, no.a),
        pick4(found.b >= vec4(ALPHA), yes.b, no.b),
        pick4(found.c >= vec4(ALPHA), yes.c, no.c),
        pick4(found.d >= vec4(ALPHA), yes.d, no.d),
    );
}

fn all_of(value: u32) -> Block {
    return Block(vec4(value), vec4(value), vec4(value), vec4(value));
}

fn tinted_row(colors: vec4<u32>, tints: vec4<u32>) -> vec4<u32> {
    return vec4(modulate(colors.x, tints.x), modulate(colors.y, tints.y), modulate(colors.z, tints.z), modulate(colors.w, tints.w));
}

// From the front to the back, until every pixel has its topmost opaque texel.
@compute @workgroup_size(WORKGROUP)
fn cover_tiles(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let corner = enter_block(group.xy, index);
    let state = block_floor(walk.tile, index & 7u);
    var open = within(corner, 0u, vec2(0u), view.size);
    if has(view.flags, LOAD_FLOORS) {
        open = pixels[state];
        if (walk.top == 0u) | (open >= FIRST_DEPTH) {
            return;
        }
    }

    let was_open = open;
    var canvas = all_of(view.background);
    var tints = all_of(NONE);
    var depths = all_of(0u);
    var depth = NONE;
    // These loops test at the end, because a software driver runs the whole body on a failed test too.
    if (walk.top != 0u) & (open != 0u) {
        loop {
            next_group(true);
            loop {
                let slot = next_slot(true);
                let sprite = placed_at(slot);
                let found = sample_block(sprite, corner, open);
                depth = view.depth + slot;
                canvas = where_opaque(found, found, canvas);
                tints = where_opaque(found, all_of(sprite.tint), tints);
                depths = where_opaque(found, all_of(depth), depths);
                open &= below(found, ALPHA);
                if group_ended() | (open == 0u) {
                    break;
                }
            }
            if (walk.top == 0u) | (open == 0u) {
                break;
            }
        }
    }

    pixels[state] = pick(open == 0u, depth, open);
    // The first batch starts every pixel off. Later ones write only those that they cover.
    let written = pick(has(view.flags, LOAD_FLOORS), was_open - open, 0xffffu);
    var values = Block(tinted_row(canvas.a, tints.a), tinted_row(canvas.b, tints.b), tinted_row(canvas.c, tints.c), tinted_row(canvas.d, tints.d));
    // The floors take a second turn of one loop, because a branch would cost as much when it is not taken.
    var first = 0u;
    loop {
        store_block(rows_at(corner) + first, values, written);
        if (first != 0u) | !has(view.flags, STORE_FLOORS) {
            break;
        }
        values = depths;
        first = first_floor();
    }
}

fn blend_row(canvas: vec4<u32>, found: vec4<u32>, sprite: Placed) -> vec4<u32> {
    return vec4(
        blend(canvas.x, modulate(found.x, sprite.tint), sprite.flags),
        blend(canvas.y, modulate(found.y, sprite.tint), sprite.flags),
        blend(canvas.z, modulate(found.z, sprite.tint), sprite.flags),
        blend(canvas.w, modulate(found.w, sprite.tint), sprite.flags),
    );
}

// The block with its first pixel dropped, the others moved up, and `last` at the end.
fn rolled(block: Block, last: u32) -> Block {
    return Block(vec4(block.a.yzw, block.b.x), vec4(block.b.yzw, block.c.x), vec4(block.c.yzw, block.d.x), vec4(block.d.yzw, last));
}

fn blend_block(before: Block, colors: Block, sprite: Placed) -> Block {
    var canvas = before;
    if MODES & (mode(sprite) != 0u) {
        // One pixel at a time, so that a driver that inlines everything gets one copy of the modes.
        var found = colors;
        var left = 16u;
        loop {
            canvas = rolled(canvas, blend_in_mode(canvas.a.x, modulate(found.a.x, sprite.tint), mode(sprite)));
            found = rolled(found, 0u);
            left -= 1u;
            if left == 0u {
                break;
            }
        }
        return canvas;
    }
    return Block(
        blend_row(canvas.a, colors.a, sprite),
        blend_row(canvas.b, colors.b, sprite),
        blend_row(canvas.c, colors.c, sprite),
        blend_row(canvas.d, colors.d, sprite),
    );
}

// From the back to the front, whatever lies above each pixel's floor.
@compute @workgroup_size(WORKGROUP)
fn blend_tiles(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let corner = enter_block(group.xy, index);
    var canvas = all_of(view.background);
    if has(view.flags, LOAD_COLORS) {
        if walk.top == 0u {
            return;
        }
        canvas = load_block(rows_at(corner));
    }
    var depths = all_of(0u);
    if has(view.flags, LOAD_FLOORS) {
        depths = load_block(rows_at(corner) + first_floor());
    }

    if walk.top != 0u {
        loop {
            next_group(false);
            loop {
                let slot = next_slot(false);
                let sprite = placed_at(slot);
                let found = sample_block(sprite, corner, below(depths, view.depth + slot));
                canvas = blend_block(canvas, found, sprite);
                if group_ended() {
                    break;
                }
            }
            if walk.top == 0u {
                break;
            }
        }
    }
    store_block(rows_at(corner), canvas, 0xffffu);
}
