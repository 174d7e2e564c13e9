// Turns each colour of a ring into the next, as old waterfalls and lava did.

// The ring is the first `count` of `colors`. `speed` is in steps a second.
struct Params { count: u32, speed: f32, colors: array<vec3f, 16> }

fn effect(texel: Texel, params: Params) -> vec4f {
    let color = source(texel.at);
    let count = f32(clamp(params.count, 1u, 16u));
    let steps = floor(texel.time * params.speed);
    let turned = u32(steps - floor(steps / count) * count);
    var result = color;
    for (var index = 0u; index < 16u; index++) {
        if index < params.count {
            let is_it = pack4x8unorm(vec4(params.colors[index], 1.0)) == pack4x8unorm(vec4(color.rgb, 1.0));
            result = select(result, vec4(params.colors[(index + turned) % u32(count)], color.a), is_it);
        }
    }
    return result;
}
