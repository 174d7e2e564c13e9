// Ripples a picture, as heat or deep water does. Its edges never open.

// `amplitude` and `length` are in texels, and `speed` is in waves a second.
struct Params { amplitude: vec2f, length: f32, speed: f32 }

fn effect(texel: Texel, params: Params) -> vec4f {
    let shift = params.amplitude * sin((texel.at.yx / params.length + texel.time * params.speed) * 6.2831853);
    return source(clamp(texel.at + shift, vec2(0.5), texel.size - 0.5));
}
