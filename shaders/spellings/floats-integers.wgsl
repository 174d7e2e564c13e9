// An effect's float steps, in integers alone, for a device that rounds in another way.
// No operand is infinite, NaN or denormal. Nothing branches, which keeps compiling quick.

const FLOAT_SIGN = 0x80000000u;

fn float_exponent(a: u32) -> u32 {
    return (a >> 23u) & 255u;
}

fn float_significand(a: u32) -> u32 {
    return (a & 0x7fffffu) | (min(float_exponent(a), 1u) << 23u);
}

fn float_negated_by(sign_of: u32, size: u32) -> u32 {
    return select(size, 0u - size, sign_of >= FLOAT_SIGN);
}

// Rounds digits that are zero or have their top bit set to the nearest float, and ties to even.
// What is too large becomes an infinity, and what is too small becomes zero.
fn float_rounded(sign_of: u32, exponent: u32, digits: u32) -> u32 {
    let kept = digits >> 8u;
    let carry = ((digits & 255u) + (kept & 1u) + 127u) >> 8u;
    let size = min(((exponent - 1u) << 23u) + kept + carry, 0x7f800000u);
    // One test serves for both: an exponent below 1 has wrapped, and any other is under 512.
    return select(0u, size | (sign_of & FLOAT_SIGN), exponent - 1u < (digits >> 22u));
}

// The same for any digits. The exponent is that of their top bit.
fn float_normalised(sign_of: u32, exponent: u32, digits: u32) -> u32 {
    let by_16 = select(0u, 16u, digits < 0x10000u);
    let after_16 = digits << by_16;
    let by_8 = select(0u, 8u, after_16 < 0x1000000u);
    let after_8 = after_16 << by_8;
    let by_4 = select(0u, 4u, after_8 < 0x10000000u);
    let after_4 = after_8 << by_4;
    // The constant holds the leading zeros of each nibble, in two bits.
    let rest = (0x55acu >> ((after_4 >> 28u) << 1u)) & 3u;
    return float_rounded(sign_of, exponent - by_16 - by_8 - by_4 - rest, after_4 << rest);
}

fn float_add(a: u32, b: u32) -> u32 {
    let large = select(b, a, (a << 1u) >= (b << 1u));
    let small = a ^ b ^ large;
    let gap = min(float_exponent(large) - float_exponent(small), 31u);
    let addend = float_significand(small) << 7u;
    let kept = addend >> gap;
    // The lowest bit remembers whether any were lost, which is all that rounding needs of them.
    let aligned = kept | min(addend - (kept << gap), 1u);
    let sum = (float_significand(large) << 7u) + float_negated_by(a ^ b, aligned);
    return float_normalised(large, float_exponent(large) + 1u, sum);
}

fn float_subtract(a: u32, b: u32) -> u32 {
    return float_add(a, b ^ FLOAT_SIGN);
}

fn float_multiply(a: u32, b: u32) -> u32 {
    let m = float_significand(a);
    let n = float_significand(b);
    // The product has 48 bits, so it is made from three bytes of one factor, one at a time.
    let low = m * (n & 255u);
    let middle = m * ((n >> 8u) & 255u) + (low >> 8u);
    let high = m * (n >> 16u) + (middle >> 8u);
    let digits = high | min((low | middle) & 255u, 1u);
    let carry = digits >> 31u;
    let exponent = float_exponent(a) + float_exponent(b) + carry - 127u;
    return float_rounded(a ^ b, exponent, digits << (carry ^ 1u));
}

// An integer that sorts as the float does. Both zeros have the same.
fn float_rank(a: u32) -> i32 {
    return bitcast<i32>(float_negated_by(a, a & 0x7fffffffu));
}

fn float_min(a: u32, b: u32) -> u32 {
    return select(b, a, float_less(a, b));
}

fn float_max(a: u32, b: u32) -> u32 {
    return select(a, b, float_less(a, b));
}

fn float_less(a: u32, b: u32) -> bool {
    return float_rank(a) < float_rank(b);
}

fn float_less_or_equal(a: u32, b: u32) -> bool {
    return float_rank(a) <= float_rank(b);
}

fn float_equal(a: u32, b: u32) -> bool {
    return float_rank(a) == float_rank(b);
}

fn float_floor(a: u32) -> u32 {
    let fraction = 0x7fffffu >> min(float_exponent(a) - 127u, 23u);
    let is_negative = a > FLOAT_SIGN;
    let whole = (a + select(0u, fraction, is_negative)) & ~fraction;
    let near_zero = select(0u, 0xbf800000u, is_negative);
    return select(whole, near_zero, float_exponent(a) < 127u);
}

fn float_to_signed(a: u32) -> u32 {
    let size = ((a << 8u) | FLOAT_SIGN) >> ((158u - float_exponent(a)) & 31u);
    return select(float_negated_by(a, size), 0u, float_exponent(a) < 127u);
}

fn float_from_signed(a: u32) -> u32 {
    return float_normalised(a, 158u, float_negated_by(a, a));
}
