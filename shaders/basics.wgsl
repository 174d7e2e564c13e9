// What Rust has built in, and WGSL on every device does not.
//
// Every choice goes through `pick` and every right shift through `shr` or `sar`, so that a spelling
// can replace all of them. No integer is ever divided.

fn has(flags: u32, any_of: u32) -> bool {
    return (flags & any_of) != 0u;
}

fn field(value: u32, offset: u32, bits: u32) -> u32 {
    return shr(value, offset) & ((1u << bits) - 1u);
}

fn pick_signed(condition: bool, yes: i32, no: i32) -> i32 {
    return i32(pick(condition, u32(yes), u32(no)));
}

fn magnitude(value: i32) -> u32 {
    return u32(negate_if(value, value < 0));
}

// For a value that is not zero. GLSL ES 3.00 has no built-in for it.
fn leading_zeros(value: u32) -> u32 {
    var zeros = pick(value < 0x10000u, 16u, 0u);
    zeros += pick((value << zeros) < 0x1000000u, 8u, 0u);
    zeros += pick((value << zeros) < 0x10000000u, 4u, 0u);
    zeros += pick((value << zeros) < 0x40000000u, 2u, 0u);
    return zeros + pick((value << zeros) < 0x80000000u, 1u, 0u);
}

fn shr2(value: vec2<u32>, bits: vec2<u32>) -> vec2<u32> {
    return vec2(shr(value.x, bits.x), shr(value.y, bits.y));
}

// Where an index lies in a table: see src/gpu/table.rs.
fn on_page(index: u32) -> vec2<i32> {
    return vec2<i32>(vec2(field(index, 0u, PAGE_BITS), field(index, PAGE_BITS, PAGE_BITS)));
}

fn page(index: u32) -> i32 {
    return i32(shr(index, 2u * PAGE_BITS));
}

// The nearest integer to a 255th of a product of two bytes.
fn nearest_255th(value: u32) -> u32 {
    return shr((value + 128u) * 257u, 16u);
}
