// Floods the lower part of a picture, and mirrors the rest in it.

// `level` is the surface, from 0 at the top to 1 at the bottom. `ripple` is in texels.
// The alpha of `color` is how much it hides the reflection.
struct Params { level: f32, ripple: f32, speed: f32, color: vec4f }

fn effect(texel: Texel, params: Params) -> vec4f {
    let surface = floor(params.level * texel.size.y);
    let depth = texel.at.y - surface;
    if depth < 0.0 {
        return source(texel.at);
    }
    // Waves lengthen and widen as they come nearer.
    let time = texel.time * params.speed;
    let phase = sqrt(depth) * 5.0 - time * 3.0;
    let sway = sin(phase) * params.ripple * min(0.3 + depth / 24.0, 1.0);
    let mirrored = source(clamp(vec2(texel.at.x + sway, surface - depth), vec2(0.5), texel.size - 0.5));
    let water = mix(params.color.rgb, mirrored.rgb, mirrored.a * (1.0 - params.color.a));
    let glints = depth < 1.0 || sin(phase) * sin(texel.at.x * 0.11 + floor(depth) * 2.4 + time) > 0.97;
    return vec4(water + select(0.0, 0.18, glints), 1.0);
}
