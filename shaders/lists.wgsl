// The tiles' loop as a fragment shader, for devices without compute. src/gpu/lists.rs bins on the
// CPU and lays out rows from `view.first`: a row for each tile, four for each sprite, then the tiles' lists.

// What earlier batches drew.
@group(1) @binding(0) var below: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    let point = quad_corner(index) * vec2<f32>(view.size);
    return Screen(clip_position(point, view.size), point);
}

fn listed(entry: u32) -> Placed {
    let four = row_at(view.first + shr(entry, 2u));
    let odd = has(entry, 1u);
    let row = view.first + pick(has(entry, 2u), pick(odd, four.w, four.z), pick(odd, four.y, four.x));
    var last = vec4(0u);
    if STYLES | CLEANING | MAPPING {
        last = row_at(row + 3u);
    }
    return placed_from(row_at(row), row_at(row + 1u), row_at(row + 2u), last);
}

@fragment
fn fragment(in: Screen) -> @location(0) vec4<f32> {
    let pixel = pixel_of(in.position, in.point);
    let list = row_at(view.first + shr(pixel.y, LIST_TILE_BITS) * view.columns + shr(pixel.x, LIST_TILE_BITS));
    var canvas = view.background;
    if has(view.flags, LOAD_COLORS) {
        canvas = from_unorm(textureLoad(below, vec2<i32>(pixel), 0));
    }

    // Down the list to the topmost opaque texel, then up again as far as anything was translucent.
    var entry = list.y;
    var end = list.x;
    var descending = true;
    loop {
        if descending & (entry == list.x) {
            descending = false;
        }
        if !descending & (entry >= end) {
            break;
        }
        entry -= pick(descending, 1u, 0u);
        let sprite = listed(entry);
        let sampled = sample_sprite(sprite, pixel);
        let color = pick(has(sprite.flags, SHEER) | (sampled >= ALPHA), sampled, 0u);
        let hides = has(sprite.flags, SOLID) & (color >= ALPHA);
        if descending & !hides {
            end = max(end, pick(has(color, ALPHA), entry + 1u, 0u));
        } else {
            canvas = blend_sprite(canvas, color, sprite);
            descending = false;
            entry += 1u;
        }
    }
    return to_unorm(canvas);
}
