fn shr(value: u32, bits: u32) -> u32 {
    return value >> bits;
}

// Biased, so that it never sees a negative number.
fn sar(value: i32, bits: u32) -> i32 {
    return i32(((u32(value) ^ 0x80000000u) >> bits) - (0x80000000u >> bits));
}
