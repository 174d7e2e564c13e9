// Brings a picture down to a few colours, by ordered dither.

// The first `count` of `colors` are used. `spread` is how far apart two may be and still be mixed.
struct Params { count: u32, spread: f32, colors: array<vec3f, 16> }

// The 4x4 Bayer matrix, from -0.5 to 0.5.
fn bayer(at: vec2u) -> f32 {
    let crossed = at.x ^ at.y;
    let rank = ((crossed & 1u) << 3u) | ((at.y & 1u) << 2u) | (crossed & 2u) | ((at.y & 2u) >> 1u);
    return (f32(rank) - 7.5) / 16.0;
}

fn effect(texel: Texel, params: Params) -> vec4f {
    let color = source(texel.at);
    let wanted = color.rgb + bayer(vec2u(vec2i(floor(texel.at)))) * params.spread;
    var nearest = color.rgb;
    var least = 1000.0;
    for (var index = 0u; index < 16u; index++) {
        if index < params.count {
            let miss = wanted - params.colors[index];
            // The eye minds green most, and blue least.
            let error = dot(miss * miss, vec3(0.3, 0.59, 0.11));
            nearest = select(nearest, params.colors[index], error < least);
            least = min(least, error);
        }
    }
    return vec4(nearest, color.a);
}
