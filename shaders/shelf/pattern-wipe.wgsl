// Covers a picture with diamonds that grow from left to right. With an extra frame, that is the
// pattern instead: it is tiled, and its darkest texels are covered first.

// `amount` goes from 0, open, to 1, closed. `cell` is a diamond's size in texels.
struct Params { amount: f32, cell: f32, color: vec4f }

fn effect(texel: Texel, params: Params) -> vec4f {
    let within = abs(fract(texel.at / params.cell) - 0.5);
    var turn = (within.x + within.y + 2.0 * texel.at.x / texel.size.x) / 3.0;
    let size = extra_size(0u);
    if size.x > 0.0 {
        turn = extra(0u, texel.at - floor(texel.at / size) * size).g;
    }
    return select(source(texel.at), params.color, clamp(turn, 0.0, 0.999) < params.amount);
}
