// 64-bit numbers, which Rust has built in, as (low word, high word).

fn mul_wide(a: i32, b: u32) -> vec2<u32> {
    return vec2(u32(a) * b, mul_high(u32(a), b) - pick(a < 0, b, 0u));
}

fn mul_unsigned(a: u32, b: u32) -> vec2<u32> {
    return vec2(a * b, mul_high(a, b));
}

fn add_wide(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + pick(low < a.x, 1u, 0u));
}

// The 32 bits of a wide number from `offset` up.
fn bits_from(wide: vec2<u32>, offset: u32) -> u32 {
    return shr(wide.x, offset) | (wide.y << (32u - offset));
}

fn is_below(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}

fn subtract_wide(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x - b.x, a.y - b.y - pick(a.x < b.x, 1u, 0u));
}

fn least_wide(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let first = is_below(a, b);
    return vec2(pick(first, a.x, b.x), pick(first, a.y, b.y));
}
