// The compute renderer's bins: filling them, walking them and emptying them.
//
// A tile's sprites are a set of bits, one for each slot of the batch, so they keep their order and
// cannot overflow. Two levels of summary bits above them let a walk skip what is empty. A sprite
// that touches many tiles goes into coarse cells instead, and a tile walks its cell's set too.

// Four rows for each slot. It is a texture because Mesa's software drivers fetch from one many times
// as fast as they load from a buffer. Binning writes it and drawing reads it.
@group(1) @binding(0) var placed: texture_storage_2d_array<rgba32uint, write>;
@group(1) @binding(4) var placed_rows: texture_2d_array<u32>;
// For each level of bits, one word for each tile and then for each cell. `sets` is the same memory.
@group(1) @binding(1) var<storage, read_write> marks: array<atomic<u32>>;
@group(1) @binding(1) var<storage, read_write> sets: array<u32>;
// The canvas, row by row, and the same by fours.
@group(1) @binding(2) var<storage, read_write> colors: array<u32>;
@group(1) @binding(2) var<storage, read_write> color_rows: array<vec4<u32>>;
// For each pixel, the depth of its topmost opaque texel, or 0. Then the least of each tile, and of
// each block. While a block has open pixels its word is a mask of them, which is below any depth.
@group(1) @binding(3) var<storage, read_write> floors: array<u32>;
@group(1) @binding(3) var<storage, read_write> floor_rows: array<vec4<u32>>;

// Where each level starts. One top word has a bit for each middle word, and so on down.
const TOP: u32 = 0u;
const MIDDLE: u32 = 1u;
const BOTTOM: u32 = 33u;
const NONE: u32 = 0xffffffffu;
const BLOCKS: u32 = 1u << (TILE_WIDTH_BITS + TILE_HEIGHT_BITS - 4u);

fn tile_count() -> u32 {
    return view.columns * view.rows;
}

fn set_word(level: u32, bin: u32) -> u32 {
    return level * (tile_count() + CELLS) + bin;
}

fn cell_at(cell: vec2<u32>) -> u32 {
    return tile_count() + cell.y * CELLS_ACROSS + cell.x;
}

fn tile_floor(tile: u32) -> u32 {
    return tile_count() * BLOCKS * 16u + tile;
}

fn block_floor(tile: u32, block: u32) -> u32 {
    return tile_floor(tile_count()) + tile * BLOCKS + block;
}

// Whether one coordinate of the map falls in the frame anywhere among these pixels. It may say so
// wrongly, never the reverse. Six bits are dropped so that the sums cannot wrap.
fn may_cross(at_first: u32, steps: vec2<i32>, pixels: vec2<u32>, texels: u32, shift: u32) -> bool {
    let moved = vec2(sar(steps.x, 6u), sar(steps.y, 6u)) * vec2<i32>(pixels - 1u);
    let range = magnitude(moved.x) + magnitude(moved.y) + 64u;
    let most = shr(at_first, 6u) + u32(max(moved.x, 0) + max(moved.y, 0)) + 40u;
    return (most & 0x3ffffffu) < shr(texels << shift, 6u) + range + 16u;
}

fn may_touch(sprite: Placed, low: vec2<u32>, high: vec2<u32>) -> bool {
    let first = max(low, unpair(sprite.low));
    let pixels = min(high, unpair(sprite.high)) - first;
    let mapped = map_at(sprite, first);
    let size = unpair(sprite.size);
    let shift = shifts(sprite);
    return may_cross(mapped.x, vec2<i32>(vec2(sprite.right.x, sprite.down.x)), pixels, size.x, shift.x)
        & may_cross(mapped.y, vec2<i32>(vec2(sprite.right.y, sprite.down.y)), pixels, size.y, shift.y);
}

fn mark(bin: u32, slot: u32) {
    let bottom = shr(slot, 5u);
    let middle = shr(slot, 10u);
    if atomicOr(&marks[set_word(BOTTOM + bottom, bin)], 1u << (slot & 31u)) == 0u {
        if atomicOr(&marks[set_word(MIDDLE + middle, bin)], 1u << (bottom & 31u)) == 0u {
            atomicOr(&marks[set_word(TOP, bin)], 1u << middle);
        }
    }
}

fn store_row(index: u32, row: vec4<u32>) {
    textureStore(placed, on_page(index), page(index), row);
}

fn placed_row(index: u32) -> vec4<u32> {
    return textureLoad(placed_rows, on_page(index), page(index), 0);
}

// One invocation for each item.
@compute @workgroup_size(WORKGROUP)
fn bin_items(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= view.count {
        return;
    }
    let sprite = place(pose_of_item(view.first + id.x)).sprite;
    if (sprite.high == 0u) | !has(sprite.flags, pick(has(view.flags, BLENDING), SHEER, SOLID)) {
        return;
    }
    let slot = view.slot + id.x;
    let low = unpair(sprite.low);
    let high = unpair(sprite.high) - 1u;
    var bits = vec2(TILE_WIDTH_BITS, TILE_HEIGHT_BITS);
    let spread = shr2(high, bits) - shr2(low, bits) + 1u;
    let coarse = spread.x * spread.y > 64u;
    if coarse {
        bits = vec2(CELL_BITS);
    }

    let first = shr2(low, bits);
    let last = shr2(high, bits);
    let unsure = coarse | (sprite.outline != 0u) | (MAPPING & has(sprite.flags, ZOOMED));
    var at = first;
    var marked = false;
    loop {
        let bin = pick(coarse, cell_at(at), at.y * view.columns + at.x);
        var wanted = unsure | may_touch(sprite, at << bits, (at + 1u) << bits);
        if wanted & !coarse & has(view.flags, LOAD_FLOORS) {
            wanted = floors[tile_floor(bin)] < view.depth + slot;
        }
        if wanted {
            mark(bin, slot);
            marked = true;
        }
        at.y += pick(at.x >= last.x, 1u, 0u);
        at.x = pick(at.x >= last.x, first.x, at.x + 1u);
        if at.y > last.y {
            break;
        }
    }

    if marked {
        let fields = rows_of(sprite);
        store_row(4u * slot, fields.a);
        store_row(4u * slot + 1u, fields.b);
        store_row(4u * slot + 2u, fields.c);
        if STYLES | CLEANING | MAPPING {
            store_row(4u * slot + 3u, fields.d);
        }
    }
}

// An invocation's way through the union of its tile's set and its cell's.
struct Walk {
    tile: u32,
    cell: u32,
    // The bits not yet taken at each level, and which words the lower two came from.
    top: u32,
    middle: u32,
    bottom: u32,
    middle_index: u32,
    bottom_index: u32,
}

var<private> walk: Walk;

fn both_sets(level: u32) -> u32 {
    return sets[set_word(level, walk.tile)] | sets[set_word(level, walk.cell)];
}

fn next_bit(bits: u32, descending: bool) -> u32 {
    return pick(descending, firstLeadingBit(bits), firstTrailingBit(bits));
}

// Moves on to the next 1024 slots that hold anything.
fn next_group(descending: bool) {
    walk.middle_index = next_bit(walk.top, descending);
    walk.top -= 1u << walk.middle_index;
    walk.middle = both_sets(MIDDLE + walk.middle_index);
}

fn group_ended() -> bool {
    return (walk.middle | walk.bottom) == 0u;
}

// It has no loop, because a summary bit is set only where there is a bit below it.
fn next_slot(descending: bool) -> u32 {
    if walk.bottom == 0u {
        let bit = next_bit(walk.middle, descending);
        walk.middle -= 1u << bit;
        walk.bottom_index = 32u * walk.middle_index + bit;
        walk.bottom = both_sets(BOTTOM + walk.bottom_index);
    }
    let bit = next_bit(walk.bottom, descending);
    walk.bottom -= 1u << bit;
    return 32u * walk.bottom_index + bit;
}

// One invocation for each tile and cell. It empties the set, touching only the words in use, and
// notes the tile's least floor, so that later batches drop what is hidden there.
@compute @workgroup_size(WORKGROUP)
fn sweep_bins(@builtin(global_invocation_id) id: vec3<u32>) {
    let bin = id.x;
    if bin >= tile_count() + CELLS {
        return;
    }
    if !has(view.flags, BLENDING) & (bin < tile_count()) {
        var lowest = NONE;
        for (var block = 0u; (block < BLOCKS) & (lowest >= FIRST_DEPTH); block++) {
            lowest = min(lowest, floors[block_floor(bin, block)]);
        }
        floors[tile_floor(bin)] = lowest;
    }
    var top = sets[set_word(TOP, bin)];
    var middle = 0u;
    var middle_index = 0u;
    sets[set_word(TOP, bin)] = 0u;
    while (top | middle) != 0u {
        if middle == 0u {
            middle_index = firstTrailingBit(top);
            top &= top - 1u;
            middle = sets[set_word(MIDDLE + middle_index, bin)];
            sets[set_word(MIDDLE + middle_index, bin)] = 0u;
        }
        if middle != 0u {
            sets[set_word(BOTTOM + 32u * middle_index + firstTrailingBit(middle), bin)] = 0u;
            middle &= middle - 1u;
        }
    }
}
