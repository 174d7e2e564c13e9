// Enlarges a canvas, or puts a gliding camera's planes together, as src/draw/compose.rs does.
// `stretch` then gives that any size, as src/draw/stretch.rs does.

// Whether the target will encode to sRGB, which this must undo first.
override ENCODES: bool = false;
// Whether the blend unit leaves transparent pixels alone. Otherwise they are discarded.
override BLENDED: bool = true;

struct Showing {
    // The target's pixels to cover: the first, and one past the last.
    bounds: vec4<i32>,
    target_size: vec2<u32>,
    // The target pixel at which the canvas, or this piece of it, starts.
    origin: vec2<i32>,
    // Q16 pixels of an unzoomed and of a zoomed layer, for half a pixel of the target.
    half_step: vec2<u32>,
    zoomed_half_step: vec2<u32>,
    // 2^31 over the enlargement, rounded up.
    inverse: u32,
    // What lies under the patches.
    background: u32,
    // The log2 of a tile's side in canvas pixels, and the tiles across.
    tile_bits: u32,
    columns: u32,
    // For `stretch`, across and then down: the picture's pixels for each of the target's, and
    // 256ths of the target's for each of the picture's.
    to_picture: vec4<u32>,
    to_shares: vec4<u32>,
}

@group(0) @binding(0) var<uniform> shown: Showing;
// One piece of a flat frame.
@group(0) @binding(1) var canvas: texture_2d<f32>;
// In its place, a gliding frame's pages and its table. That has a row for each tile, which says
// where the tile's list starts and ends, and then the lists, with a row for each patch.
// With `MODES`, a second row follows each, which holds its clip rectangle.
@group(0) @binding(1) var pages: texture_2d_array<f32>;
@group(0) @binding(2) var patches: texture_2d_array<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    let point = mix(vec2<f32>(shown.bounds.xy), vec2<f32>(shown.bounds.zw), quad_corner(index));
    return Screen(clip_position(point, shown.target_size), point);
}

// A GPU shades whole blocks, and drops what lies outside the quad. Such a pixel must not steer a
// loop far astray, because its neighbours wait for it.
fn pixel_within(in: Screen) -> vec2<u32> {
    let bounds = vec4<u32>(shown.bounds);
    return clamp(pixel_of(in.position, in.point), bounds.xy, bounds.zw - 1u);
}

// The centre of a pixel of the target, in Q16 pixels of a layer.
fn center_of(pixel: vec2<u32>, half_step: vec2<u32>) -> vec2<u32> {
    let halves = 2u * (pixel - vec2<u32>(shown.origin)) + 1u;
    return vec2(times(half_step, halves.x), times(half_step, halves.y));
}

fn overlay(below: u32, above: u32, how: u32) -> u32 {
    let clearness = (255u - shr(above, 24u)) * 0x01010101u;
    let passed = pick(how == PATCH_SHADE, above, clearness | pick(how == PATCH_LIGHT, ~ALPHA, 0u));
    // Saturating with a ceiling's complement, and taking that away again, leaves the lesser bytes.
    let ceiling = how == PATCH_CEILING;
    let added = pick(ceiling, ~above, pick(how == PATCH_SHADE, 0u, above));
    var color = brighten(pick(ceiling, below, modulate(below, passed)), added) - pick(ceiling, ~above, 0u);
    if MODES {
        if how < PATCH_COVER {
            color = blend_in_mode(below, above, how);
        }
    }
    return color;
}

fn linear_light(encoded: f32) -> f32 {
    let dark = encoded / 12.92;
    let bright = pow((encoded + 0.055) / 1.055, 2.4);
    return bitcast<f32>(pick(encoded <= 0.04045, bitcast<u32>(dark), bitcast<u32>(bright)));
}

fn for_target(bytes: vec4<f32>) -> vec4<f32> {
    if !BLENDED {
        if bytes.a == 0.0 {
            discard;
        }
    }
    if ENCODES {
        return vec4(linear_light(bytes.r), linear_light(bytes.g), linear_light(bytes.b), bytes.a);
    }
    return bytes;
}

@fragment
fn fragment(in: Screen) -> @location(0) vec4<f32> {
    let halves = 2u * (pixel_of(in.position, in.point) - vec2<u32>(shown.origin)) + 1u;
    let texel = vec2(mul_high(halves.x, shown.inverse), mul_high(halves.y, shown.inverse));
    return for_target(to_unorm(from_unorm(textureLoad(canvas, vec2<i32>(texel), 0))));
}

// Adds a share of a colour to a sum, whose two words hold every other channel.
fn add_share(sum: vec2<u32>, color: u32, share: u32) -> vec2<u32> {
    return vec2(sum.x + (color & 0x00ff00ffu) * share, sum.y + (shr(color, 8u) & 0x00ff00ffu) * share);
}

fn mean_of(sum: vec2<u32>) -> u32 {
    return (shr(sum.x + 0x00800080u, 8u) & 0x00ff00ffu) | ((sum.y + 0x00800080u) & 0xff00ff00u);
}

@fragment
fn stretch(in: Screen) -> @location(0) vec4<f32> {
    let pixel = pixel_within(in) - vec2<u32>(shown.origin);
    let start = pixel * 256u;
    let end = start + 256u;
    let first_x = times(shown.to_picture.xy, pixel.x);
    var y = times(shown.to_picture.zw, pixel.y);
    var top = start.y;
    var sum = vec2(0u);
    while top < end.y {
        var x = first_x;
        var left = start.x;
        var row = vec2(0u);
        while left < end.x {
            let right = min(times(shown.to_shares.xy, x + 1u), end.x);
            row = add_share(row, from_unorm(textureLoad(canvas, vec2(i32(x), i32(y)), 0)), right - left);
            left = right;
            x += 1u;
        }
        let bottom = min(times(shown.to_shares.zw, y + 1u), end.y);
        sum = add_share(sum, mean_of(row), bottom - top);
        top = bottom;
        y += 1u;
    }
    return for_target(to_unorm(mean_of(sum)));
}

fn patch_row(index: u32) -> vec4<u32> {
    return textureLoad(patches, on_page(index), page(index), 0);
}

@fragment
fn compose(in: Screen) -> @location(0) vec4<f32> {
    let pixel = pixel_within(in);
    let center = center_of(pixel, shown.half_step);
    let zoomed_center = center_of(pixel, shown.zoomed_half_step);
    let tile = shr2(center, vec2(16u + shown.tile_bits));
    let list = patch_row(tile.y * shown.columns + tile.x);
    var color = shown.background;
    var entry = list.x;
    if entry >= list.y {
        return for_target(to_unorm(color));
    }
    loop {
        // Its start, then its size with how it is laid on, then its corner with its page.
        let row = patch_row(entry);
        let zoomed = has(row.z, 1u << 31u);
        let from_start = vec2(pick(zoomed, zoomed_center.x, center.x), pick(zoomed, zoomed_center.y, center.y)) - row.xy;
        let at = shr2(from_start, vec2(16u));
        var within = (at.x < field(row.z, 0u, 12u)) & (at.y < field(row.z, 12u, 12u));
        if MODES {
            entry += 1u;
            let clip = patch_row(entry);
            let in_clip = shr2(center, vec2(16u)) - clip.xy;
            within = within & (in_clip.x < clip.z) & (in_clip.y < clip.w);
        }
        let texel = vec2(field(row.w, 0u, 12u) + pick(within, at.x, 0u), field(row.w, 12u, 12u) + pick(within, at.y, 0u));
        let above = from_unorm(textureLoad(pages, vec2<i32>(texel), i32(shr(row.w, 24u)), 0));
        color = pick(within, overlay(color, above, field(row.z, 24u, 5u)), color);
        entry += 1u;
        if entry >= list.y {
            break;
        }
    }
    return for_target(to_unorm(color));
}
