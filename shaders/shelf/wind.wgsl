// Bends a plant in gusts. Its foot stays where it is.

// `sway` is in texels, and needs as much margin. Give each plant a `phase` of its own.
struct Params { sway: f32, speed: f32, phase: f32 }

fn effect(texel: Texel, params: Params) -> vec4f {
    let height = saturate(1.0 - texel.at.y / texel.size.y);
    let time = texel.time * params.speed + params.phase;
    let gust = 0.7 * sin(time) + 0.3 * sin(time * 2.3 + height * 2.0);
    return source(texel.at - vec2(gust * params.sway * height * height, 0.0));
}
