// Fixed-point functions: the twin of src/math/fixed.rs.

fn negate_if(value: i32, condition: bool) -> i32 {
    return pick_signed(condition, -value, value);
}

fn mul_high(a: u32, b: u32) -> u32 {
    let a_low = a & 0xffffu;
    let a_high = shr(a, 16u);
    let b_low = b & 0xffffu;
    let b_high = shr(b, 16u);
    let first = a_high * b_low + shr(a_low * b_low, 16u);
    let second = a_low * b_high + (first & 0xffffu);
    return a_high * b_high + shr(first, 16u) + shr(second, 16u);
}

// A ratio is its fraction and then its whole part.
fn times(ratio: vec2<u32>, value: u32) -> u32 {
    return value * ratio.y + mul_high(value, ratio.x);
}

fn direction(angle: u32) -> vec2<i32> {
    let within = angle & (QUARTER_TURN - 1u);
    let folded = min(within, QUARTER_TURN - within);
    let t = folded << 14u;
    let square = mul_high(t, t);
    var sine = 85552115u - mul_high(square, 4932582u);
    sine = 693597529u - mul_high(square, sine);
    sine = mul_high(t, 1686629694u - mul_high(square, sine));
    var cosine = 272309271u - mul_high(square, 21936698u);
    cosine = 1324673216u - mul_high(square, cosine);
    cosine = (1u << 30u) - mul_high(square, cosine);
    cosine = pick(2u * folded == QUARTER_TURN, sine, cosine);

    let quarters = shr(angle, 18u);
    let swapped = (within != folded) != has(quarters, 1u);
    return vec2(
        negate_if(i32(pick(swapped, sine, cosine)), has(quarters + 1u, 2u)),
        negate_if(i32(pick(swapped, cosine, sine)), has(quarters, 2u)),
    );
}

fn refine(value: u32, guess: u32) -> u32 {
    return mul_high(guess, (0x80000000u - mul_high(value, guess)) << 1u) << 1u;
}

fn reciprocal(value: u32) -> u32 {
    if value == 0x80000000u {
        return value;
    }
    return refine(value, refine(value, refine(value, 3031741621u - mul_high(value, 2021161080u))));
}

fn heading(vector: vec2<i32>) -> u32 {
    let x = magnitude(vector.x);
    let y = magnitude(vector.y);
    let zeros = leading_zeros(max(x, y));
    let ratio = mul_high(min(x, y) << zeros, reciprocal(max(x, y) << zeros));
    let slope = min(ratio, (1u << 30u) - 1u) << 2u;
    let square = mul_high(slope, slope);
    var turns = 58380937u - mul_high(square, 14307639u);
    turns = 123323072u - mul_high(square, turns);
    turns = 225853601u - mul_high(square, turns);
    turns = mul_high(slope, 683482379u - mul_high(square, turns));

    var angle = shr(turns + (1u << 11u), 12u);
    angle = pick(y > x, QUARTER_TURN - angle, angle);
    angle = pick(vector.x < 0, 2u * QUARTER_TURN - angle, angle);
    return u32(negate_if(i32(angle), vector.y < 0)) & ANGLE_MASK;
}

fn scaled(half_texels: i32, scale: u32) -> i32 {
    let size = magnitude(half_texels);
    return negate_if(i32(size * shr(scale, 11u) + shr(size * (scale & 2047u), 11u)), half_texels < 0);
}

fn project(distance: i32, factor: i32) -> i32 {
    return negate_if(i32(mul_high(magnitude(distance) << 2u, magnitude(factor))), (distance ^ factor) < 0);
}
