// The compute renderer's drawing. src/gpu/tiles.rs describes its passes.

fn sprite_in(slot: u32) -> Placed {
    var last = vec4(0u);
    if STYLES | CLEANING {
        last = placed[4u * slot + 3u];
    }
    return placed_from(placed[4u * slot], placed[4u * slot + 1u], placed[4u * slot + 2u], last);
}

// An invocation's 4x4 pixels, row by row. So many share the cost of finding and loading a sprite.
struct Block {
    a: vec4<u32>,
    b: vec4<u32>,
    c: vec4<u32>,
    d: vec4<u32>,
}

// Starts the walk, and gives the block's first pixel.
fn enter_block(group: vec2<u32>, index: u32) -> vec2<u32> {
    let across = TILE_WIDTH_BITS - 2u;
    let down = TILE_HEIGHT_BITS - 2u;
    let tile = vec2(shr(group.x * WORKGROUP + index, across + down), group.y);
    let block = vec2(field(index, 0u, across), field(index, across, down));
    let corner = (tile << vec2(TILE_WIDTH_BITS, TILE_HEIGHT_BITS)) + 4u * block;
    walk = Walk(tile.y * view.columns + tile.x, cell_at(shr2(corner, vec2(CELL_BITS))), 0u, 0u, 0u, 0u, 0u);
    walk.top = both_sets(TOP);
    return corner;
}

// Where the block's four rows lie in `colors` and in `floors`.
fn rows_at(corner: vec2<u32>) -> vec4<u32> {
    return (corner.y + vec4(0u, 1u, 2u, 3u)) * (view.columns << (TILE_WIDTH_BITS - 2u)) + shr(corner.x, 2u);
}

fn load_colors(rows: vec4<u32>) -> Block {
    if has(view.flags, LOAD_COLORS) {
        return Block(colors[rows.x], colors[rows.y], colors[rows.z], colors[rows.w]);
    }
    let plain = vec4(view.background);
    return Block(plain, plain, plain, plain);
}

fn store_colors(rows: vec4<u32>, block: Block) {
    colors[rows.x] = block.a;
    colors[rows.y] = block.b;
    colors[rows.z] = block.c;
    colors[rows.w] = block.d;
}

// Pixels past the view's edge count as covered, so that they keep no tile open.
fn load_floors(rows: vec4<u32>, corner: vec2<u32>) -> Block {
    if has(view.flags, LOAD_FLOORS) {
        return Block(floors[rows.x], floors[rows.y], floors[rows.z], floors[rows.w]);
    }
    let x = pick4(corner.x + vec4(0u, 1u, 2u, 3u) < vec4(view.size.x), vec4(0u), vec4(NONE));
    let y = pick4(corner.y + vec4(0u, 1u, 2u, 3u) < vec4(view.size.y), vec4(0u), vec4(NONE));
    return Block(x | y.xxxx, x | y.yyyy, x | y.zzzz, x | y.wwww);
}

fn pick4(condition: vec4<bool>, yes: vec4<u32>, no: vec4<u32>) -> vec4<u32> {
    return vec4(
        pick(condition.x, yes.x, no.x),
        pick(condition.y, yes.y, no.y),
        pick(condition.z, yes.z, no.z),
        pick(condition.w, yes.w, no.w),
    );
}

fn least(block: Block) -> u32 {
    let columns = min(min(block.a, block.b), min(block.c, block.d));
    return min(min(columns.x, columns.y), min(columns.z, columns.w));
}

fn plain_row(sprite: Placed, zone: Zones, mapped: vec2<u32>, wanted: vec4<bool>) -> vec4<u32> {
    return vec4(
        plain_color(sprite, zone, mapped, wanted.x),
        plain_color(sprite, zone, mapped + sprite.right, wanted.y),
        plain_color(sprite, zone, mapped + 2u * sprite.right, wanted.z),
        plain_color(sprite, zone, mapped + 3u * sprite.right, wanted.w),
    );
}

fn row_bits(wanted: vec4<bool>) -> u32 {
    let bits = pick4(wanted, vec4(1u, 2u, 4u, 8u), vec4(0u));
    return bits.x | bits.y | bits.z | bits.w;
}

// The sprite's untinted colours, at the pixels whose floor is below `depth`.
fn sample_block(sprite: Placed, corner: vec2<u32>, under: Block, depth: u32) -> Block {
    let low = unpair(sprite.low);
    let size = unpair(sprite.high) - low;
    let columns = corner.x - low.x + vec4(0u, 1u, 2u, 3u) < vec4(size.x);
    let rows = corner.y - low.y + vec4(0u, 1u, 2u, 3u) < vec4(size.y);
    let a = columns & rows.xxxx & (under.a < vec4(depth));
    let b = columns & rows.yyyy & (under.b < vec4(depth));
    let c = columns & rows.zzzz & (under.c < vec4(depth));
    let d = columns & rows.wwww & (under.d < vec4(depth));
    let mapped = map_at(sprite, corner);
    let zone = zones(sprite);

    if STYLES & has(sprite.flags, STYLED | LAYERED) {
        var block = Block();
        var wanted = row_bits(a) | (row_bits(b) << 4u) | (row_bits(c) << 8u) | (row_bits(d) << 12u);
        while wanted != 0u {
            let pixel = firstTrailingBit(wanted);
            wanted &= wanted - 1u;
            let color = styled_color(sprite, zone, mapped + sprite.right * (pixel & 3u) + sprite.down * shr(pixel, 2u));
            block.a = pick4(vec4(pixel) == vec4(0u, 1u, 2u, 3u), vec4(color), block.a);
            block.b = pick4(vec4(pixel) == vec4(4u, 5u, 6u, 7u), vec4(color), block.b);
            block.c = pick4(vec4(pixel) == vec4(8u, 9u, 10u, 11u), vec4(color), block.c);
            block.d = pick4(vec4(pixel) == vec4(12u, 13u, 14u, 15u), vec4(color), block.d);
        }
        return block;
    }
    return Block(
        plain_row(sprite, zone, mapped, a),
        plain_row(sprite, zone, mapped + sprite.down, b),
        plain_row(sprite, zone, mapped + 2u * sprite.down, c),
        plain_row(sprite, zone, mapped + 3u * sprite.down, d),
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

fn modulate_row(a: vec4<u32>, b: vec4<u32>) -> vec4<u32> {
    return vec4(modulate(a.x, b.x), modulate(a.y, b.y), modulate(a.z, b.z), modulate(a.w, b.w));
}

// From the front to the back, until every pixel has its topmost opaque texel.
@compute @workgroup_size(WORKGROUP)
fn cover_tiles(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let corner = enter_block(group.xy, index);
    if walk_ended() & has(view.flags, LOAD_COLORS) {
        return;
    }
    let rows = rows_at(corner);
    var canvas = load_colors(rows);
    var under = load_floors(rows, corner);
    var tints = all_of(NONE);
    while !walk_ended() & (least(under) == 0u) {
        let slot = next_slot(true);
        let sprite = sprite_in(slot);
        let found = sample_block(sprite, corner, under, 1u);
        canvas = where_opaque(found, found, canvas);
        tints = where_opaque(found, all_of(sprite.tint), tints);
        under = where_opaque(found, all_of(view.depth + slot), under);
    }

    store_colors(rows, Block(
        modulate_row(canvas.a, tints.a),
        modulate_row(canvas.b, tints.b),
        modulate_row(canvas.c, tints.c),
        modulate_row(canvas.d, tints.d),
    ));
    if has(view.flags, STORE_FLOORS) {
        floors[rows.x] = under.a;
        floors[rows.y] = under.b;
        floors[rows.z] = under.c;
        floors[rows.w] = under.d;
        floors[block_floor(walk.tile, index & (BLOCKS - 1u))].x = least(under);
    }
}

fn blend_row(canvas: vec4<u32>, found: vec4<u32>, sprite: Placed) -> vec4<u32> {
    let source = modulate_row(found, vec4(sprite.tint));
    return vec4(
        blend(canvas.x, source.x, sprite.flags),
        blend(canvas.y, source.y, sprite.flags),
        blend(canvas.z, source.z, sprite.flags),
        blend(canvas.w, source.w, sprite.flags),
    );
}

// From the back to the front, whatever lies above each pixel's floor.
@compute @workgroup_size(WORKGROUP)
fn blend_tiles(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let corner = enter_block(group.xy, index);
    if walk_ended() & has(view.flags, LOAD_COLORS) {
        return;
    }
    let rows = rows_at(corner);
    var canvas = load_colors(rows);
    let under = load_floors(rows, corner);
    while !walk_ended() {
        let slot = next_slot(false);
        let sprite = sprite_in(slot);
        let found = sample_block(sprite, corner, under, view.depth + slot);
        canvas = Block(
            blend_row(canvas.a, found.a, sprite),
            blend_row(canvas.b, found.b, sprite),
            blend_row(canvas.c, found.c, sprite),
            blend_row(canvas.d, found.d, sprite),
        );
    }
    store_colors(rows, canvas);
}
