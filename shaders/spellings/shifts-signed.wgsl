// The mask clears the copies of the sign bit.
fn shr(value: u32, bits: u32) -> u32 {
    return u32(i32(value) >> bits) & ~(0xfffffffeu << (31u - bits));
}

fn sar(value: i32, bits: u32) -> i32 {
    return value >> bits;
}
