// Two channels at a time, each in one half of a word.

fn halves(color: u32) -> u32 {
    return color & 0x00ff00ffu;
}

// Divides each half by 255, to the nearest, and puts the four channels together.
fn over_255(red_blue: u32, green_alpha: u32) -> u32 {
    let even = red_blue + 0x00800080u;
    let odd = green_alpha + 0x00800080u;
    return halves(shr(even + halves(shr(even, 8u)), 8u)) | ((odd + halves(shr(odd, 8u))) & 0xff00ff00u);
}

fn modulate(a: u32, b: u32) -> u32 {
    let odd = shr(a, 8u);
    return over_255(
        (a & 0xffu) * (b & 0xffu) + (a & 0xff0000u) * (shr(b, 16u) & 0xffu),
        (odd & 0xffu) * (shr(b, 8u) & 0xffu) + (odd & 0xff0000u) * shr(b, 24u),
    );
}

fn mingle(bottom: u32, top: u32, share: u32) -> u32 {
    let rest = 255u - share;
    return over_255(
        halves(top) * share + halves(bottom) * rest,
        halves(shr(top, 8u)) * share + halves(shr(bottom, 8u)) * rest,
    );
}

fn saturated(sums: u32) -> u32 {
    let carries = sums & 0x01000100u;
    return halves(sums | (carries - shr(carries, 8u)));
}

fn brighten(a: u32, b: u32) -> u32 {
    return saturated(halves(a) + halves(b)) | (saturated(halves(shr(a, 8u)) + halves(shr(b, 8u))) << 8u);
}
