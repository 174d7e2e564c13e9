// Enlarges one piece of a canvas and puts its planes together: the twin of src/scene/raster.rs.

override PLANE_COUNT: u32 = 1u;
// Whether the target will encode to sRGB, which this must undo first.
override ENCODES: bool = false;

struct Showing {
    // The target's pixels to cover: the first, and one past the last.
    bounds: vec4<i32>,
    target_size: vec2<u32>,
    // 2^31 over the enlargement, rounded up.
    inverse: u32,
    unused: u32,
    // For each plane, the target pixel at which its texture starts, and its `Overlay`.
    planes: array<vec4<i32>, 12>,
}

@group(0) @binding(0) var<uniform> showing: Showing;
@group(0) @binding(1) var plane0: texture_2d<f32>;
@group(0) @binding(2) var plane1: texture_2d<f32>;
@group(0) @binding(3) var plane2: texture_2d<f32>;
@group(0) @binding(4) var plane3: texture_2d<f32>;
@group(0) @binding(5) var plane4: texture_2d<f32>;
@group(0) @binding(6) var plane5: texture_2d<f32>;
@group(0) @binding(7) var plane6: texture_2d<f32>;
@group(0) @binding(8) var plane7: texture_2d<f32>;
@group(0) @binding(9) var plane8: texture_2d<f32>;
@group(0) @binding(10) var plane9: texture_2d<f32>;
@group(0) @binding(11) var plane10: texture_2d<f32>;
@group(0) @binding(12) var plane11: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    let point = mix(vec2<f32>(showing.bounds.xy), vec2<f32>(showing.bounds.zw), quad_corner(index));
    return Screen(clip_position(point, showing.target_size), point);
}

fn texel_of(plane: u32, pixel: vec2<u32>) -> vec2<i32> {
    let doubled = 2u * (pixel - vec2<u32>(showing.planes[plane].xy)) + 1u;
    return vec2<i32>(vec2(mul_high(doubled.x, showing.inverse), mul_high(doubled.y, showing.inverse)));
}

fn overlay(below: u32, plane: u32, texel: vec4<f32>) -> u32 {
    let above = from_unorm(texel);
    let how = u32(showing.planes[plane].z);
    let clearness = (255u - shr(above, 24u)) * 0x01010101u;
    let passed = pick(how == OVERLAY_SHADE, above, clearness | pick(how == OVERLAY_LIGHT, ~ALPHA, 0u));
    let lit = brighten(modulate(below, passed), pick(how == OVERLAY_SHADE, 0u, above));
    // A ceiling: saturating with its complement, and taking that away again, leaves the lesser bytes.
    return pick(how == OVERLAY_CEILING, brighten(below, ~above) - ~above, lit);
}

fn linear_light(encoded: f32) -> f32 {
    let dark = encoded / 12.92;
    let bright = pow((encoded + 0.055) / 1.055, 2.4);
    return bitcast<f32>(pick(encoded <= 0.04045, bitcast<u32>(dark), bitcast<u32>(bright)));
}

@fragment
fn fragment(in: Screen) -> @location(0) vec4<f32> {
    let at = pixel_of(in.position, in.point);
    var color = from_unorm(textureLoad(plane0, texel_of(0u, at), 0));
    if PLANE_COUNT > 1u { color = overlay(color, 1u, textureLoad(plane1, texel_of(1u, at), 0)); }
    if PLANE_COUNT > 2u { color = overlay(color, 2u, textureLoad(plane2, texel_of(2u, at), 0)); }
    if PLANE_COUNT > 3u { color = overlay(color, 3u, textureLoad(plane3, texel_of(3u, at), 0)); }
    if PLANE_COUNT > 4u { color = overlay(color, 4u, textureLoad(plane4, texel_of(4u, at), 0)); }
    if PLANE_COUNT > 5u { color = overlay(color, 5u, textureLoad(plane5, texel_of(5u, at), 0)); }
    if PLANE_COUNT > 6u { color = overlay(color, 6u, textureLoad(plane6, texel_of(6u, at), 0)); }
    if PLANE_COUNT > 7u { color = overlay(color, 7u, textureLoad(plane7, texel_of(7u, at), 0)); }
    if PLANE_COUNT > 8u { color = overlay(color, 8u, textureLoad(plane8, texel_of(8u, at), 0)); }
    if PLANE_COUNT > 9u { color = overlay(color, 9u, textureLoad(plane9, texel_of(9u, at), 0)); }
    if PLANE_COUNT > 10u { color = overlay(color, 10u, textureLoad(plane10, texel_of(10u, at), 0)); }
    if PLANE_COUNT > 11u { color = overlay(color, 11u, textureLoad(plane11, texel_of(11u, at), 0)); }
    let bytes = to_unorm(color);
    if ENCODES {
        return vec4(linear_light(bytes.r), linear_light(bytes.g), linear_light(bytes.b), bytes.a);
    }
    return bytes;
}
