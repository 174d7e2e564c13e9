// One channel to each lane of a vector.

fn channels(color: u32) -> vec4<u32> {
    return vec4(color, shr(color, 8u), shr(color, 16u), shr(color, 24u)) & vec4(0xffu);
}

fn joined(lanes: vec4<u32>) -> u32 {
    let moved = lanes << vec4(0u, 8u, 16u, 24u);
    return moved.x | moved.y | moved.z | moved.w;
}

// Divides each lane by 255, to the nearest, and puts the four channels together.
fn over_255(lanes: vec4<u32>) -> u32 {
    let wide = (lanes + 128u) * 257u;
    return joined(vec4(shr(wide.x, 16u), shr(wide.y, 16u), shr(wide.z, 16u), shr(wide.w, 16u)));
}

fn modulate(a: u32, b: u32) -> u32 {
    return over_255(channels(a) * channels(b));
}

fn mingle(bottom: u32, top: u32, share: u32) -> u32 {
    return over_255(channels(top) * share + channels(bottom) * (255u - share));
}

fn brighten(a: u32, b: u32) -> u32 {
    return joined(min(channels(a) + channels(b), vec4(255u)));
}
