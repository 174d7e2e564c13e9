// Lays the first extra frame down as an endless floor. The source stays as the sky.

// The eye is `height` texels above `position` on the floor, and looks along `angle`, in radians.
// `horizon` goes from 0 at the top to 1 at the bottom. Far ground fades into `haze`.
struct Params { position: vec2f, angle: f32, height: f32, horizon: f32, haze: vec4f }

fn effect(texel: Texel, params: Params) -> vec4f {
    let below = texel.at.y - params.horizon * texel.size.y;
    if below <= 0.0 {
        return source(texel.at);
    }
    let ahead = vec2(cos(params.angle), sin(params.angle));
    let ray = ahead * texel.size.x * 0.5 + vec2(-ahead.y, ahead.x) * (texel.at.x - texel.size.x * 0.5);
    let ground = params.position + ray * (params.height / below);
    let size = extra_size(0u);
    let color = extra(0u, ground - floor(ground / size) * size);
    let hazy = params.haze.a * saturate(1.0 - below / (0.2 * texel.size.y));
    return mix(color, vec4(params.haze.rgb, 1.0), hazy);
}
