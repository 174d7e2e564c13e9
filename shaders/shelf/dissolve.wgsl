// Eats a sprite away in grains, behind a glowing edge.

// `amount` goes from 0, whole, to 1, gone. `grain` is in texels. An `edge` with no alpha is none.
struct Params { amount: f32, grain: f32, edge: vec4f }

// From 0 to just under 1.
fn hash(cell: vec2i) -> f32 {
    let mixed = u32(cell.x) * 0x9e3779b1u + u32(cell.y) * 0x85ebca6bu;
    return f32(((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 16u) / 65536.0;
}

fn effect(texel: Texel, params: Params) -> vec4f {
    let color = source(texel.at);
    let left = hash(vec2i(floor(texel.at / max(params.grain, 1.0)))) - params.amount;
    let glows = params.edge.a > 0.0 && left < min(params.amount, 0.125);
    // The sprite keeps its own alpha, so a cut-out stays one and is drawn sooner.
    return select(vec4(select(color.rgb, params.edge.rgb, glows), color.a), vec4(0.0), left < 0.0);
}
