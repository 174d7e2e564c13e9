struct Screen {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec2<f32>,
}

@vertex
fn vertex(@location(0) position: vec4<f32>, @location(1) point: vec2<f32>) -> Screen {
    return Screen(position, point);
}

@fragment
fn fragment(in: Screen) -> @location(0) u32 {
    let texel = textureLoad(inputs, pixel_of(in.position, in.point), 0);
    return probe(texel.x, texel.y, texel.z, texel.w);
}
