fn skip_if_void(color: u32) {
    if color < 0x01000000u {
        discard;
    }
}
