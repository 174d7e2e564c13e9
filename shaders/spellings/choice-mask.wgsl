fn pick(condition: bool, yes: u32, no: u32) -> u32 {
    let mask = 0u - u32(condition);
    return (yes & mask) | (no & ~mask);
}
