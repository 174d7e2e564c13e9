struct Screen {
    @builtin(position) position: vec4<f32>,
    @location(0) corner: vec2<f32>,
}

@vertex
fn vertex(@location(0) position: vec4<f32>, @location(1) point: vec2<f32>) -> Screen {
    return Screen(position, quad_corner(textureLoad(inputs, vec2<i32>(point), 0).x & 3u));
}

@fragment
fn fragment(in: Screen) -> @location(0) u32 {
    return u32(in.corner.x + in.corner.y * 2.0 + 0.5);
}
