// Blurs along one direction. Run it across and then down.

// `radius` is in texels. Past 4, the taps spread out. Set `soft_edge` for a sprite with a margin.
struct Params { radius: f32, along: vec2f, soft_edge: bool }

fn effect(texel: Texel, params: Params) -> vec4f {
    let stride = max(params.radius / 4.0, 1.0);
    // Otherwise the frame's edge carries on, so that a blurred picture stays opaque.
    let is_within = !params.soft_edge && all(texel.at > vec2(0.0)) && all(texel.at < texel.size);
    var sum = vec4(0.0);
    var total = 0.0;
    for (var tap = -4; tap <= 4; tap++) {
        let away = f32(tap) * stride;
        let weight = smoothstep(0.0, 1.0, 1.0 - abs(away) / (max(params.radius, 0.0) + 1.0));
        let at = texel.at + params.along * away;
        let color = source(select(at, clamp(at, vec2(0.5), texel.size - 0.5), is_within));
        sum += vec4(color.rgb, 1.0) * (color.a * weight);
        total += weight;
    }
    return vec4(sum.rgb / max(sum.a, 0.0001), sum.a / total);
}
