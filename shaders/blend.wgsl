// Blending on packed bytes: the twin of src/draw/blend.rs.
// `modulate`, `mingle` and `brighten` come from the spelling of lanes.

fn blend(canvas: u32, source: u32, flags: u32) -> u32 {
    let adds = has(flags, ADD);
    let multiplies = has(flags, MULTIPLY);
    let base = pick(multiplies, 0xffffffffu, pick(adds, canvas & ALPHA, canvas));
    var result = mingle(base, source | ALPHA, shr(source, 24u));
    if adds {
        result = brighten(canvas & ~ALPHA, result);
    }
    if multiplies {
        result = modulate(canvas, result);
    }
    return result;
}

fn stack(bottom: u32, top: u32) -> u32 {
    let alpha = shr(mingle(bottom, ALPHA, shr(top, 24u)), 24u);
    let zeros = leading_zeros(max(alpha, 1u));
    let ratio = shr(mul_high(shr(top, 24u) << zeros, reciprocal(max(alpha, 1u) << zeros)), 8u);
    return (mingle(bottom, top, shr(ratio * 255u + (1u << 21u), 22u)) & ~ALPHA) | (alpha << 24u);
}

fn unpremultiply(pixel: u32) -> u32 {
    let alpha = shr(pixel, 24u);
    let color = share_of(pixel & 255u, alpha)
        | (share_of(field(pixel, 8u, 8u), alpha) << 8u)
        | (share_of(field(pixel, 16u, 8u), alpha) << 16u);
    return pick(alpha == 0u, 0u, color | (alpha << 24u));
}
