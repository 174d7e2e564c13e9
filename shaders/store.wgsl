// Copies a surface's picture into the table of texels, as straight colours. See src/gpu/surfaces.rs.

struct Storing {
    // The surface's pixels that the picture holds.
    corner: vec2<u32>,
    size: vec2<u32>,
    // The texel of the surface that would lie at the first texel of the table's page. It may wrap.
    first: u32,
    // The surface's width, 2^32 over that and rounded down, and its number of texels.
    width: u32,
    inverse: u32,
    count: u32,
    page_size: vec2<u32>,
    unused: vec2<u32>,
}

@group(0) @binding(0) var<uniform> storing: Storing;
@group(0) @binding(1) var picture: texture_2d<f32>;

@vertex
fn store_vertex(@builtin(vertex_index) index: u32) -> Screen {
    let point = quad_corner(index) * vec2<f32>(storing.page_size);
    return Screen(clip_position(point, storing.page_size), point);
}

@fragment
fn store_fragment(in: Screen) -> @location(0) vec4<u32> {
    let place = pixel_of(in.position, in.point);
    let texel = storing.first + (place.y << PAGE_BITS) + place.x;
    var row = mul_high(texel, storing.inverse);
    row += pick(texel - row * storing.width >= storing.width, 1u, 0u);
    let at = vec2(texel - row * storing.width, row) - storing.corner;
    if (texel >= storing.count) | (at.x >= storing.size.x) | (at.y >= storing.size.y) {
        discard;
    }
    return vec4(unpremultiply(from_unorm(textureLoad(picture, vec2<i32>(at), 0))), 0u, 0u, 0u);
}
