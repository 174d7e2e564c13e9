// Runs an effect for some rectangles of texels, and moves what it made into the table of texels.
// See src/gpu/effects. `run_effect` is written from the game's WGSL, and follows this file.
//
// `view.first` is the row of the first quad, and `view.slot` that of the effect's constant arrays.
// A run's row counts from `view.depth`.

// The compiler cannot know that it is zero. See spellings/floats-fenced.wgsl.
var<private> hidden_zero: u32;

struct PlacedRows {
    // How a pixel becomes a texel: see `texel_at`.
    a: vec4<u32>,
    // The run's row, and then the source's untrimmed size, the time and the enlargement.
    b: vec4<u32>,
    // The source's first row, and the first four parameters. Most effects need no other row.
    c: vec4<u32>,
    d: vec4<u32>,
}

alias Placed = PlacedRows;

var<private> present_run: Placed;

fn placed_from(a: vec4<u32>, b: vec4<u32>, c: vec4<u32>, d: vec4<u32>) -> Placed {
    return PlacedRows(a, b, c, d);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let mapping = row_at(view.first + 2u * instance);
    let quad = row_at(view.first + 2u * instance + 1u);
    let point = vec2<f32>(unpair(quad.x)) + quad_corner(index) * vec2<f32>(unpair(quad.y));
    let run = view.depth + quad.z;
    let rows = PlacedRows(mapping, vec4(run, row_at(run + 1u).xyz), row_at(run), row_at(run + 2u));
    return send(clip_position(point, view.size), point, rows);
}

// A quad's pixels are counted row by row. `mapping` holds the count at pixel (0, 0), the quad's
// width with that of the texels, 2^32 over the latter, and the first texel as a signed pair.
fn count_at(mapping: vec4<u32>, pixel: vec2<u32>) -> u32 {
    return mapping.x + pixel.y * unpair(mapping.y).x + pixel.x;
}

fn texel_at(mapping: vec4<u32>, pixel: vec2<u32>) -> vec2<i32> {
    let count = count_at(mapping, pixel);
    let width = unpair(mapping.y).y;
    var row = mul_high(count, mapping.z);
    row += pick(count - row * width >= width, 1u, 0u);
    return signed_unpair(mapping.w) + vec2<i32>(vec2(count - row * width, row));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<u32> {
    present_run = receive(in);
    hidden_zero = view.flags;
    let at = texel_at(present_run.a, pixel_of(in.position, in.point));
    return vec4(run_effect(at.x, at.y), 0u, 0u, 0u);
}

// Here the scratch texture is bound in place of the texels.
@fragment
fn keep_fragment(in: Varyings) -> @location(0) vec4<u32> {
    return vec4(load_texel(texel_at(receive(in).a, pixel_of(in.position, in.point)), 0), 0u, 0u, 0u);
}

// Shows texels as they are, for the self-check. Not every device can read an integer texture back.
@fragment
fn show_fragment(in: Varyings) -> @location(0) vec4<f32> {
    return to_unorm(word(count_at(receive(in).a, pixel_of(in.position, in.point))));
}

fn word_of_row(row: vec4<u32>, index: u32) -> u32 {
    let odd = has(index, 1u);
    return pick(has(index, 2u), pick(odd, row.w, row.z), pick(odd, row.y, row.x));
}

fn effect_parameter(index: u32) -> u32 {
    if index < 4u {
        return word_of_row(present_run.d, index);
    }
    return word_of_row(row_at(present_run.b.x + 2u + shr(index, 2u)), index);
}

fn effect_table(index: u32) -> u32 {
    return word_of_row(row_at(view.slot + shr(index, 2u)), index);
}

// One of the two rows of an extra frame. They lie before the source's, and are zero if there is none.
fn extra_row(frame: u32, second: u32) -> vec4<u32> {
    let exists = frame < unpair(present_run.c.y).y;
    let row = row_at(present_run.b.x - 2u * pick(exists, frame, 0u) + second);
    return row & vec4(pick(exists, 0xffffffffu, 0u));
}

fn effect_fetch(frame: u32, x: i32, y: i32) -> u32 {
    // Its address, its pitch with the number of frames, and its visible corner and size.
    var row = present_run.c;
    if frame != 0u {
        row = extra_row(frame, 0u);
    }
    let at = vec2<u32>(vec2(x, y)) - vec2<u32>(signed_unpair(row.z));
    return word(pick(inside(at, unpair(row.w)), row.x + at.y * unpair(row.y).x + at.x, 0u));
}

fn effect_frame_size(frame: u32) -> u32 {
    if frame != 0u {
        return extra_row(frame, 1u).x;
    }
    return present_run.b.y;
}

fn effect_time() -> u32 {
    return present_run.b.z;
}

fn effect_enlargement() -> u32 {
    return present_run.b.w;
}
