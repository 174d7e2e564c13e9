// The blend modes beyond normal, add and multiply: the twin of src/draw/modes.rs.

// Whether this pipeline pays for them.
override MODES: bool = false;

// Some drivers get integer division wrong. So floats guess the quotient to within one, and integers
// then make it exact.
fn share_of(part: u32, whole: u32) -> u32 {
    let total = part * 255u + shr(whole, 1u);
    let divisor = max(whole, 1u);
    var quotient = u32(i32(f32(i32(total)) / f32(i32(divisor))));
    quotient -= pick(quotient * divisor > total, 1u, 0u);
    quotient += pick((quotient + 1u) * divisor <= total, 1u, 0u);
    return min(quotient, 255u);
}

fn hard_light(below: u32, above: u32) -> u32 {
    let flip = pick(above < 128u, 0u, 255u);
    return nearest_255th(2u * (above ^ flip) * (below ^ flip)) ^ flip;
}

fn soft_light(below: u32, above: u32) -> u32 {
    let d = below;
    let squared = d * d;
    let cubed = squared * d;
    let lift = shr(pick(below < 64u, cubed * 258u + d * 3145728u - squared * 49345u, 60409221u + d * 287991u + cubed * 4u - squared * 3074u), 16u);
    let darker = below - nearest_255th((255u - 2u * above) * nearest_255th(below * (255u - below)));
    let lighter = min(below + nearest_255th(shr((2u * above - 255u) * lift + 8u, 4u)), 255u);
    return pick(above < 128u, darker, lighter);
}

// Modes that mirror each other share one call, since a driver may run every branch.
fn mix_channel(below: u32, above: u32, mode: u32) -> u32 {
    let swapped = mode == OVERLAY;
    let flip = pick(mode == COLOR_BURN, 255u, 0u);
    var mixed = nearest_255th(below * (255u - above) + above * (255u - below));
    mixed = pick(mode == SCREEN, below + above - nearest_255th(below * above), mixed);
    mixed = pick(mode == DARKEN, min(below, above), mixed);
    mixed = pick(mode == LIGHTEN, max(below, above), mixed);
    mixed = pick(mode == DIFFERENCE, max(below, above) - min(below, above), mixed);
    mixed = pick(mode == SOFT_LIGHT, soft_light(below, above), mixed);
    mixed = pick(swapped | (mode == HARD_LIGHT), hard_light(pick(swapped, above, below), pick(swapped, below, above)), mixed);
    return pick((mode == COLOR_DODGE) | (mode == COLOR_BURN), share_of(below ^ flip, above ^ flip ^ 255u) ^ flip, mixed);
}

fn blend_in_mode(canvas: u32, source: u32, mode: u32) -> u32 {
    let alpha = shr(source, 24u);
    let coverage = shr(canvas, 24u);
    let below = unpremultiply(canvas);
    let mixed = mix_channel(below & 255u, source & 255u, mode)
        | (mix_channel(field(below, 8u, 8u), field(source, 8u, 8u), mode) << 8u)
        | (mix_channel(field(below, 16u, 8u), field(source, 16u, 8u), mode) << 16u);
    var color = mingle(source, mixed, coverage) | ALPHA;
    color = pick(mode == INSIDE, modulate(source | ALPHA, coverage * 0x01010101u), color);
    color = pick(mode == ERASE, 0u, color);
    color = pick(mode == SCREEN_SHADE, blend(canvas, source ^ ~ALPHA, MULTIPLY), mingle(canvas, color, alpha));
    return pick((mode == REPLACE) & (alpha != 0u), source, color);
}
