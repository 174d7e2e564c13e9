fn quad_corner(index: u32) -> vec2<f32> {
    return vec2(f32(index & 1u), f32(shr(index, 1u)));
}
