// Lights a page, given its picture and its twins. src/gpu/lights.rs lays out what it reads.

// Whether this pipeline pays for more than round lamps with hard shadows on flat ground.
override RICH: bool = false;

// White light, and a whole weight.
const ONE: i32 = 4096;

struct Lighting {
    corner: vec2<i32>,
    size: vec2<u32>,
    backward: vec2<u32>,
    tiles_corner: vec2<i32>,
    ambient: vec2<u32>,
    tile_count: u32,
    brightest: i32,
    tile_bits: u32,
    lists: u32,
    deepest: u32,
    ramps: u32,
    words: u32,
    line_bits: u32,
    regions: u32,
    lamps: u32,
    flags: u32,
    bands: i32,
    step: i32,
    dither: u32,
}

@group(0) @binding(0) var<uniform> lighting: Lighting;
@group(1) @binding(0) var usual_picture: texture_2d<f32>;
@group(1) @binding(1) var dark_picture: texture_2d<f32>;
@group(1) @binding(2) var relief_picture: texture_2d<f32>;
@group(1) @binding(3) var unveiled_picture: texture_2d<f32>;
@group(1) @binding(4) var share_picture: texture_2d<f32>;
@group(1) @binding(5) var raised_picture: texture_2d<f32>;
@group(1) @binding(6) var film_picture: texture_2d<f32>;

// `above / below`, rounded down, for a result below 2^20. The floats only guess, to within one.
fn quotient(above: i32, below: i32) -> i32 {
    let guess = i32(f32(above) / f32(below));
    let rest = above - guess * below;
    return guess + sar(rest, 31u) - sar(below - 1 - rest, 31u);
}

// The square root, rounded down, of up to 2^30. The floats only guess here too.
fn root(square: i32) -> i32 {
    let guess = i32(sqrt(f32(square) + 0.25));
    let rest = square - guess * guess;
    return guess + sar(rest, 31u) - sar(2 * guess - rest, 31u);
}

fn dot2(a: vec2<i32>, b: vec2<i32>) -> i32 {
    return a.x * b.x + a.y * b.y;
}

fn dot3(a: vec3<i32>, b: vec3<i32>) -> i32 {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// A signed pair, and the low half of another.
fn triple(words: vec2<u32>) -> vec3<i32> {
    return vec3(signed_unpair(words.x), signed_unpair(words.y).x);
}

fn lighting_word(address: u32) -> u32 {
    return word_on_pages(address, lighting.line_bits);
}

fn field_word(index: u32) -> u32 {
    return lighting_word(lighting.words + index);
}

fn lamp_at(index: u32) -> Lamp {
    let row = lighting.lamps + SUN_ROWS + index * pick(RICH, 3u, 2u);
    let a = row_at(row);
    let b = row_at(row + 1u);
    var c = vec4(0u);
    if RICH {
        c = row_at(row + 2u);
    }
    let nudge = vec2<i32>(vec2(field(b.w, 16u, 8u), shr(b.w, 24u))) - 128;
    return Lamp(
        vec2<i32>(a.xy), i32(a.z), a.w,
        triple(b.xy), shr(b.y, 16u), b.z, i32(b.w & 0xffffu), nudge,
        i32(c.x & 0xffffu), signed_unpair(c.y), signed_unpair(c.z), i32(shr(c.x, 16u)), c.w,
    );
}

struct LitScreen {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec2<f32>,
    // The region's shift. It is the same at every corner, so it need not be flat.
    @location(1) shift: vec2<f32>,
}

@vertex
fn light_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> LitScreen {
    let region = row_at(lighting.regions + instance);
    let point = vec2<f32>(unpair(region.x)) + quad_corner(index) * vec2<f32>(unpair(region.y));
    return LitScreen(clip_position(point, lighting.size), point, vec2<f32>(vec2<i32>(region.zw)));
}

@fragment
fn light_fragment(in: LitScreen) -> @location(0) vec4<f32> {
    let at = vec2<i32>(pixel_of(in.position, in.point));
    var color = from_unorm(textureLoad(usual_picture, at, 0));
    let dark = pick(has(lighting.flags, HAS_DARK), from_unorm(textureLoad(dark_picture, at, 0)), 0u);
    var relief = 0u;
    var unveiled = 0u;
    var share = 0u;
    var raised = 0u;
    var film = 0u;
    if RICH {
        relief = pick(has(lighting.flags, HAS_RELIEF), from_unorm(textureLoad(relief_picture, at, 0)), 0u);
        unveiled = pick(has(lighting.flags, HAS_UNVEILED), from_unorm(textureLoad(unveiled_picture, at, 0)), 0u);
        share = pick(has(lighting.flags, HAS_SHARE), from_unorm(textureLoad(share_picture, at, 0)), 0u);
        raised = pick(has(lighting.flags, HAS_RAISED), from_unorm(textureLoad(raised_picture, at, 0)), 0u);
        film = pick(has(lighting.flags, HAS_FILM), from_unorm(textureLoad(film_picture, at, 0)), 0u);
    }
    if has(color ^ dark, ~ALPHA) {
        let halves = vec2<u32>(2 * (at + lighting.corner) + 1);
        let seen = vec2(times(lighting.backward, halves.x), times(lighting.backward, halves.y));
        let pixel = vec2<i32>(seen) + vec2<i32>(floor(in.shift + 0.5));
        let light = shared_light(pixel, color, dark, relief, share, raised, film);
        color = lit_color(color, dark, unveiled, share, light, threshold_at(pixel));
    }
    return to_unorm(color);
}
