// Closes a circle round a point.

// `amount` goes from 0, open, to 1, closed. `center` goes from 0 to 1 across the picture.
struct Params { amount: f32, center: vec2f, color: vec4f }

fn effect(texel: Texel, params: Params) -> vec4f {
    let center = params.center * texel.size;
    let radius = length(max(center, texel.size - center)) * saturate(1.0 - params.amount);
    let arm = texel.at - center;
    return select(params.color, source(texel.at), dot(arm, arm) < radius * radius);
}
