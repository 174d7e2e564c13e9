// An effect's float steps, with the device's own floats. Each float is passed as its bits.

// No compiler can know that this changes nothing, so none can fuse or reorder steps across it.
// XOR would not do, as two of them cancel.
fn float_fence(value: f32) -> u32 {
    return bitcast<u32>(value) | hidden_zero;
}

fn float_add(a: u32, b: u32) -> u32 {
    return float_fence(bitcast<f32>(a) + bitcast<f32>(b));
}

fn float_subtract(a: u32, b: u32) -> u32 {
    return float_fence(bitcast<f32>(a) - bitcast<f32>(b));
}

fn float_multiply(a: u32, b: u32) -> u32 {
    return float_fence(bitcast<f32>(a) * bitcast<f32>(b));
}

fn float_min(a: u32, b: u32) -> u32 {
    return bitcast<u32>(min(bitcast<f32>(a), bitcast<f32>(b)));
}

fn float_max(a: u32, b: u32) -> u32 {
    return bitcast<u32>(max(bitcast<f32>(a), bitcast<f32>(b)));
}

fn float_less(a: u32, b: u32) -> bool {
    return bitcast<f32>(a) < bitcast<f32>(b);
}

fn float_less_or_equal(a: u32, b: u32) -> bool {
    return bitcast<f32>(a) <= bitcast<f32>(b);
}

fn float_equal(a: u32, b: u32) -> bool {
    return bitcast<f32>(a) == bitcast<f32>(b);
}

// A compiler might make `x - floor(x)` its own fraction, which stops short of 1.
fn float_floor(a: u32) -> u32 {
    return float_fence(floor(bitcast<f32>(a)));
}

fn float_to_signed(a: u32) -> u32 {
    return bitcast<u32>(i32(bitcast<f32>(a)));
}

fn float_from_signed(a: u32) -> u32 {
    return bitcast<u32>(f32(bitcast<i32>(a)));
}
