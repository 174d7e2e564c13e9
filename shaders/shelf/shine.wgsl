// Sweeps a slanted gleam across a sprite, again and again.

// `period` is in seconds, of which the sweep takes the first half. `width` is in texels.
struct Params { period: f32, width: f32, color: vec4f }

fn effect(texel: Texel, params: Params) -> vec4f {
    let color = source(texel.at);
    let way = texel.size.x + texel.size.y + 2.0 * params.width;
    let behind = fract(texel.time / params.period) * 2.0 * way - (texel.at.x + texel.at.y);
    // A broad band, and a thin one after it.
    let bands = behind / params.width;
    let gleams = (bands > 0.0 && bands <= 1.0) || (bands > 1.5 && bands <= 1.8);
    return select(color, vec4(mix(color.rgb, params.color.rgb, params.color.a), color.a), gleams);
}
