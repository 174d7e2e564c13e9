// The effect that chooses how a device's floats are spelled. Every bit of each result reaches the texel.

struct Params { scale: f32, by: vec2f, turns: u32, more: array<f32, 5> }

const WEIGHTS = array(0.1, -7.3, 1e-30, 3e37, 0.333333);

fn stir(sum: u32, value: f32) -> u32 {
    return (sum ^ bitcast<u32>(value)) * 0x9e3779b1u + (sum >> 15u);
}

fn effect(texel: Texel, params: Params) -> vec4f {
    let color = source(texel.at + params.by);
    let other = extra(u32(color.g * 2.9), texel.size - texel.at);
    let a = (color.r - 0.4) * params.scale + texel.at.x;
    let b = other.b * texel.at.y - texel.time;
    // A fused product, a regrouped sum or another rounding changes each of these.
    var sum = stir(stir(0u, a * b + color.b), (a + 1e5) - 1e5 + b);
    for (var turn = 0u; turn < params.turns + u32(color.a * 2.0); turn++) {
        let scaled = a * WEIGHTS[(sum >> 9u) % 5u] * params.more[turn % 5u];
        sum = stir(stir(sum, scaled / b), max(floor(scaled), f32(i32(sum))));
    }
    sum = stir(stir(sum, sin(a * 40.0)), sqrt(abs(b)) * exp2(color.r * 9.0));
    return unpack4x8unorm((sum + u32(i32(b))) | 0x01000000u);
}
