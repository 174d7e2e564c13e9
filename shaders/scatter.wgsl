// Writes one row of a table for each point. See src/gpu/scatter.rs.
//
// It has no spellings, so it uses none of the constructs that have them. A row crosses to the
// fragment as eight floats, each of which holds half of a word.

struct Point {
    @builtin(position) position: vec4<f32>,
    @location(0) front: vec4<f32>,
    @location(1) back: vec4<f32>,
}

@vertex
fn scatter_vertex(
    @location(0) position: vec2<f32>,
    @location(1) front: vec4<u32>,
    @location(2) back: vec4<u32>,
) -> Point {
    // The added halves keep a driver that interpolates a little low from changing a number.
    return Point(vec4(position, 0.5, 1.0), vec4<f32>(front) + 0.5, vec4<f32>(back) + 0.5);
}

fn joined(low: f32, high: f32) -> u32 {
    return u32(low) | (u32(high) << 16u);
}

@fragment
fn scatter_fragment(@location(0) front: vec4<f32>, @location(1) back: vec4<f32>) -> @location(0) vec4<u32> {
    return vec4(joined(front.x, front.y), joined(front.z, front.w), joined(back.x, back.y), joined(back.z, back.w));
}
