// Lays a sprite over its own shadow.

// `offset` is in texels, and needs as much margin.
struct Params { offset: vec2f, color: vec4f }

fn effect(texel: Texel, params: Params) -> vec4f {
    let color = source(texel.at);
    let shade = source(texel.at - params.offset).a * params.color.a * (1.0 - color.a);
    let alpha = color.a + shade;
    return vec4((color.rgb * color.a + params.color.rgb * shade) / max(alpha, 0.001), alpha);
}
