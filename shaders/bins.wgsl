// The compute renderer's bins: filling them, walking them and emptying them.
//
// A tile's sprites are a set of bits, one for each slot of the batch, so they keep their order and
// cannot overflow. Two levels of summary bits above them let a walk skip what is empty. A sprite
// that touches many tiles goes into coarse cells instead, and a tile walks its cell's set too.

// Four rows for each slot. It is a texture because Mesa's software drivers fetch from one many times
// as fast as they load from a buffer. Binning writes it and drawing reads it as `placed_rows`.
@group(1) @binding(0) var placed: texture_storage_2d_array<rgba32uint, write>;
// For each level of bits, one word for each tile and then for each cell. `sets` is the same memory.
@group(1) @binding(1) var<storage, read_write> marks: array<atomic<u32>>;
@group(1) @binding(1) var<storage, read_write> sets: array<u32>;
// Four arrays, one after another:
// - The canvas's colours, row by row.
// - The floors: for each pixel, the depth of its topmost opaque texel, or 0.
// - The least floor of each tile.
// - That of each block. While a block has open pixels it is a mask of them, which is below any depth.
@group(1) @binding(2) var<storage, read_write> pixels: array<u32>;

// Where each level starts within a tree, which holds 32,768 slots. Its one top word has a bit for
// each middle word, and so on down. A larger batch has several trees, one after another.
const TOP: u32 = 0u;
const MIDDLE: u32 = 1u;
const BOTTOM: u32 = SUMMARY_WORDS;
const TREE_WORDS: u32 = BOTTOM + 1024u;
const NONE: u32 = 0xffffffffu;
// A sprite over more tiles than this would keep one invocation marking for too long.
const MOST_TILES: f32 = 256.0;

// Tiles are numbered by squares of 4x4, whose words share a cache line at each level.
fn tile_at(tile: vec2<u32>) -> u32 {
    return 16u * (shr(tile.y, 2u) * shr(view.columns + 3u, 2u) + shr(tile.x, 2u)) + 4u * (tile.y & 3u) + (tile.x & 3u);
}

fn cell_at(cell: vec2<u32>) -> u32 {
    return view.tiles + cell.y * CELLS_ACROSS + cell.x;
}

fn set_word(tree: u32, level: u32, bin: u32) -> u32 {
    return (tree * TREE_WORDS + level) * (view.tiles + CELLS) + bin;
}

// These give indices into `pixels`.
fn color_of(pixel: vec2<u32>) -> u32 {
    return pixel.y * (view.columns << view.tile_bits.x) + pixel.x;
}

fn first_floor() -> u32 {
    return view.tiles << (view.tile_bits.x + view.tile_bits.y);
}

fn tile_floor(tile: u32) -> u32 {
    return 2u * first_floor() + tile;
}

fn block_floor(tile: u32, block: u32) -> u32 {
    return tile_floor(view.tiles) + tile * view.blocks + block;
}

fn mark(bin: u32, slot: u32) {
    let tree = shr(slot, 15u);
    let bottom = field(slot, 5u, 10u);
    let middle = shr(bottom, 5u);
    if atomicOr(&marks[set_word(tree, BOTTOM + bottom, bin)], 1u << (slot & 31u)) == 0u {
        if atomicOr(&marks[set_word(tree, MIDDLE + middle, bin)], 1u << (bottom & 31u)) == 0u {
            atomicOr(&marks[set_word(tree, TOP, bin)], 1u << middle);
        }
    }
}

fn store_row(index: u32, row: vec4<u32>) {
    textureStore(placed, on_page(index), page(index), row);
}

fn placed_at(slot: u32) -> Placed {
    var last = vec4(0u);
    if STYLES | CLEANING | MAPPING {
        last = placed_row(4u * slot + 3u);
    }
    return placed_from(placed_row(4u * slot), placed_row(4u * slot + 1u), placed_row(4u * slot + 2u), last);
}

// A footprint is where two strips cross. Within a row of bins, each strip spans `radius` pixels to
// either side of a point that moves by `slope` for each pixel down.
struct Strips {
    slope: vec2<f32>,
    radius: vec2<f32>,
}

fn strips_of(footprint: Footprint, row_height: f32) -> Strips {
    // The nudge is far below the least sine of any angle, and keeps a level strip's slope finite.
    let across = vec2(footprint.along.x, -footprint.along.y) + 0x1p-24;
    let down = footprint.along.yx;
    return Strips(-down / across, (footprint.radius + 0.5 * (row_height - 1.0) * abs(down)) / abs(across));
}

// Marks the bins under a sprite, row by row, and says whether there were any.
fn mark_all(sprite: Placed, footprint: Footprint, slot: u32) -> bool {
    let low = unpair(sprite.low);
    let high = unpair(sprite.high) - 1u;
    let tile = vec2<f32>(vec2(1u) << view.tile_bits);
    let spread = shr2(high, view.tile_bits) - shr2(low, view.tile_bits) + 1u;
    let grown = 2.0 * footprint.radius + tile.x;
    let coarse = min(f32(spread.x * spread.y), grown.x * grown.y / (tile.x * tile.y)) > MOST_TILES;
    let bits = vec2(pick(coarse, CELL_BITS, view.tile_bits.x), pick(coarse, CELL_BITS, view.tile_bits.y));
    let height = f32(1u << bits.y);
    let strips = strips_of(footprint, height);

    let last_row = shr(high.y, bits.y);
    var row = shr(low.y, bits.y);
    var done = 0u;
    var marked = false;
    loop {
        // Pixel x has its centre at x + 0.5.
        let middles = footprint.middle.x - 0.5 + strips.slope * ((f32(row) + 0.5) * height - footprint.middle.y);
        let lefts = middles - strips.radius;
        let rights = middles + strips.radius;
        let left = ceil(clamp(max(lefts.x, lefts.y), f32(low.x), f32(high.x + 1u)));
        let right = min(min(rights.x, rights.y), f32(high.x));
        let column = shr(u32(i32(left)), bits.x) + done;

        let bin = pick(coarse, cell_at(vec2(column, row)), tile_at(vec2(column, row)));
        var wanted = left <= right;
        if wanted & !coarse & has(view.flags, LOAD_FLOORS) {
            wanted = pixels[tile_floor(bin)] < view.depth + slot;
        }
        if wanted {
            mark(bin, slot);
            marked = true;
        }
        let more = f32((column + 1u) << bits.x) <= right;
        done = pick(more, done + 1u, 0u);
        row += pick(more, 0u, 1u);
        if row > last_row {
            break;
        }
    }
    return marked;
}

// One invocation for each item.
@compute @workgroup_size(WORKGROUP)
fn bin_items(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= view.count {
        return;
    }
    let pose = pose_of_item(view.first + id.x);
    let placement = place(pose);
    let sprite = placement.sprite;
    if (sprite.high == 0u) | !has(sprite.flags, pick(has(view.flags, BLENDING), SHEER, SOLID)) {
        return;
    }
    let slot = view.slot + id.x;
    if mark_all(sprite, footprint_of(pose, placement), slot) {
        let fields = rows_of(sprite);
        store_row(4u * slot, fields.a);
        store_row(4u * slot + 1u, fields.b);
        store_row(4u * slot + 2u, fields.c);
        if STYLES | CLEANING | MAPPING {
            store_row(4u * slot + 3u, fields.d);
        }
    }
}

// An invocation's way through the union of its tile's set and its cell's, within one tree.
struct Walk {
    tile: u32,
    // `NONE` if the cell is empty, as most are.
    cell: u32,
    tree: u32,
    // The bits not yet taken at each level, and which words the lower two came from.
    top: u32,
    middle: u32,
    bottom: u32,
    middle_index: u32,
    bottom_index: u32,
}

var<private> walk: Walk;

fn start_walk(tile: vec2<u32>, tree: u32) {
    let bin = tile_at(tile);
    let cell = cell_at(shr2(tile << view.tile_bits, vec2(CELL_BITS)));
    let large = sets[set_word(tree, TOP, cell)];
    walk = Walk(bin, pick(large == 0u, NONE, cell), tree, sets[set_word(tree, TOP, bin)] | large, 0u, 0u, 0u, 0u);
}

fn both_sets(level: u32) -> u32 {
    var bits = sets[set_word(walk.tree, level, walk.tile)];
    if walk.cell != NONE {
        bits |= sets[set_word(walk.tree, level, walk.cell)];
    }
    return bits;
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
    return (walk.tree << 15u) + 32u * walk.bottom_index + bit;
}

// A bit for each pixel of a block that lies in a rectangle. The block's 4x4 pixels start at `corner`
// and lie 2^`apart` pixels from one another.
fn within(corner: vec2<u32>, apart: u32, low: vec2<u32>, high: vec2<u32>) -> u32 {
    let up = (1u << apart) - 1u;
    let first = min(shr2(max(low, corner) - corner + up, vec2(apart)), vec2(4u));
    let end = min(shr2(max(high, corner) - corner + up, vec2(apart)), vec2(4u));
    return (((1u << end.x) - (1u << first.x)) * 0x1111u) & ((1u << (4u * end.y)) - (1u << (4u * first.y)));
}

// One invocation for each tree of each tile and cell. It empties the tree, touching only the words
// in use, and notes the tile's least floor, so that later batches drop what is hidden there.
@compute @workgroup_size(WORKGROUP)
fn sweep_bins(@builtin(global_invocation_id) id: vec3<u32>) {
    let bin = id.x;
    let tree = id.y;
    if bin >= view.tiles + CELLS {
        return;
    }
    if !has(view.flags, BLENDING) & (bin < view.tiles) & (tree == 0u) {
        var lowest = NONE;
        for (var block = 0u; (block < view.blocks) & (lowest >= FIRST_DEPTH); block++) {
            lowest = min(lowest, pixels[block_floor(bin, block)]);
        }
        pixels[tile_floor(bin)] = lowest;
    }
    var top = sets[set_word(tree, TOP, bin)];
    var middle = 0u;
    var middle_index = 0u;
    sets[set_word(tree, TOP, bin)] = 0u;
    while (top | middle) != 0u {
        if middle == 0u {
            middle_index = firstTrailingBit(top);
            top &= top - 1u;
            middle = sets[set_word(tree, MIDDLE + middle_index, bin)];
            sets[set_word(tree, MIDDLE + middle_index, bin)] = 0u;
        }
        if middle != 0u {
            sets[set_word(tree, BOTTOM + 32u * middle_index + firstTrailingBit(middle), bin)] = 0u;
            middle &= middle - 1u;
        }
    }
}
