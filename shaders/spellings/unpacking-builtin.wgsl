fn to_unorm(color: u32) -> vec4<f32> {
    return unpack4x8unorm(color);
}

fn from_unorm(color: vec4<f32>) -> u32 {
    return pack4x8unorm(color);
}
