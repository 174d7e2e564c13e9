// Lets bright colours glow on what is near them.

// What is brighter than `threshold`, from 0 to 1, glows as far as `radius` texels.
struct Params { threshold: f32, strength: f32, radius: f32 }

const TAPS = 24;

fn effect(texel: Texel, params: Params) -> vec4f {
    var glow = vec3(0.0);
    for (var tap = 0; tap < TAPS; tap++) {
        // A spiral with the golden angle between taps. They crowd near the middle, so the glow fades.
        let angle = f32(tap) * 2.3999632;
        let arm = vec2(cos(angle), sin(angle)) * (f32(tap + 2) / f32(TAPS + 1) * params.radius);
        let near = source(texel.at + round(arm));
        glow += near.rgb * (near.a * max(max(near.r, max(near.g, near.b)) - params.threshold, 0.0));
    }
    glow *= params.strength / (f32(TAPS) * max(1.0 - params.threshold, 0.01));
    let color = source(texel.at);
    let alpha = min(color.a + max(glow.r, max(glow.g, glow.b)), 1.0);
    return vec4((color.rgb * color.a + glow) / max(alpha, 0.001), alpha);
}
