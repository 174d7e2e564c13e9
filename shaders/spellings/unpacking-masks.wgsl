fn to_unorm(color: u32) -> vec4<f32> {
    let bytes = vec4(color & 0xffu, shr(color, 8u) & 0xffu, shr(color, 16u) & 0xffu, shr(color, 24u));
    return vec4<f32>(vec4<i32>(bytes)) * (1.0 / 255.0);
}

fn from_unorm(color: vec4<f32>) -> u32 {
    let bytes = vec4<u32>(color * 255.0 + 0.5);
    return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
}
