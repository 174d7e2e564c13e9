// What the shaders that rasterise share.

struct Screen {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec2<f32>,
}

// From pixels of a target of this size to clip space.
fn clip_position(point: vec2<f32>, size: vec2<u32>) -> vec4<f32> {
    return vec4((point * vec2(2.0, -2.0)) / vec2<f32>(size) + vec2(-1.0, 1.0), 0.0, 1.0);
}
