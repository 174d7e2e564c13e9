// A cathode-ray tube: curved glass, scan lines and stripes of phosphor. Run it on the screen.

// Each goes from 0, none, to 1.
struct Params { curve: f32, scanlines: f32, mask: f32, vignette: f32 }

fn effect(texel: Texel, params: Params) -> vec4f {
    let flat = texel.at / texel.size * 2.0 - 1.0;
    let bent = flat * (1.0 + flat.yx * flat.yx * params.curve * 0.12);
    let at = (bent * 0.5 + 0.5) * texel.size;
    // The beam smears each pixel a little into the last.
    let color = mix(source(at).rgb, source(at - vec2(enlargement() * 0.4, 0.0)).rgb, 0.3);

    // One line for each row of the canvas. A bright line is wider than a dim one. Lines that are
    // too fine stay straight, or they would beat against the screen's rows.
    let row = select(at.y, texel.at.y + 0.5, enlargement() < 3.0) / enlargement();
    let gap = (1.0 + cos(fract(row) * 6.2831853)) / 3.0;
    let depth = params.scanlines * saturate(enlargement() - 1.0);
    let beam = 1.0 - depth * gap * (1.0 - 0.4 * max(color.r, max(color.g, color.b)));
    let stripe = u32(texel.at.x) % 3u;
    let phosphor = select(vec3(1.0 - params.mask), vec3(1.0), vec3(stripe) == vec3(0u, 1u, 2u));
    let gain = (1.0 + 0.3 * depth + 0.6 * params.mask) * (1.0 - params.vignette * dot(bent, bent) * 0.4);
    return vec4(color * phosphor * (beam * gain * f32(all(abs(bent) < vec2(1.0)))), 1.0);
}
