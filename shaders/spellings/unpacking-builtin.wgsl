fn to_unorm(color: u32) -> vec4<f32> {
    return unpack4x8unorm(color);
}

// GLSL ES 3.00 has no `pack4x8unorm`, and naga supplies none.
fn from_unorm(color: vec4<f32>) -> u32 {
    return pack4xU8(vec4<u32>(round(color * 255.0)));
}
