// A placed sprite as it travels between stages, in up to four rows, and how to read it.

// Four rows. Only pipelines with styles, clean rotation or source rectangles carry the last.
struct Placed {
    // The map (u, v) at the view's first pixel, and its change for one pixel right and one down.
    origin: vec2<u32>,
    right: vec2<u32>,
    down: vec2<u32>,
    // Pairs: the first pixel of the bounds, and one past the last. Both are 0 if nothing shows.
    low: u32,
    high: u32,
    address: u32,
    size: u32,
    tint: u32,
    // With the shifts of u and v in the top ten bits.
    flags: u32,
    // For a figure, whose parts have their own palettes, the number of parts.
    palette: u32,
    flash: u32,
    outline: u32,
    pitch_or_hints: u32,
}

struct PlacedRows {
    a: vec4<u32>,
    b: vec4<u32>,
    c: vec4<u32>,
    d: vec4<u32>,
}

fn rows_of(s: Placed) -> PlacedRows {
    return PlacedRows(
        vec4(s.origin, s.right),
        vec4(s.down, s.low, s.high),
        vec4(s.address, s.size, s.tint, s.flags),
        vec4(s.palette, s.flash, s.outline, s.pitch_or_hints),
    );
}

fn placed_from(a: vec4<u32>, b: vec4<u32>, c: vec4<u32>, d: vec4<u32>) -> Placed {
    return Placed(a.xy, a.zw, b.xy, b.z, b.w, c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w);
}

fn layer_pixel(sprite: Placed, pixel: vec2<u32>) -> vec2<u32> {
    if !MAPPING {
        return pixel;
    }
    let zoomed = has(sprite.flags, ZOOMED);
    let on_page = pixel + vec2<u32>(view.corner);
    return vec2(pick(zoomed, unzoomed(on_page.x), pixel.x), pick(zoomed, unzoomed(on_page.y), pixel.y));
}

fn pitch(sprite: Placed) -> u32 {
    return pick(MAPPING & has(sprite.flags, CROPPED), sprite.pitch_or_hints, sprite.size & 0xffffu);
}

fn mode(sprite: Placed) -> u32 {
    return field(sprite.flags, MODE_SHIFT, 4u);
}

fn map_at(sprite: Placed, pixel: vec2<u32>) -> vec2<u32> {
    return sprite.origin + sprite.right * pixel.x + sprite.down * pixel.y;
}

fn shifts(sprite: Placed) -> vec2<u32> {
    return vec2(field(sprite.flags, U_SHIFT, 5u), field(sprite.flags, V_SHIFT, 5u));
}

fn texel_under(sprite: Placed, mapped: vec2<u32>) -> vec2<u32> {
    let shift = shifts(sprite);
    return vec2(shr(mapped.x, shift.x), shr(mapped.y, shift.y));
}

// The map at one of an outline's taps: the pixel itself, then those to its right, left, bottom and top.
fn tapped(sprite: Placed, mapped: vec2<u32>, tap: u32) -> vec2<u32> {
    let right = pick(tap == 1u, 1u, 0u) - pick(tap == 2u, 1u, 0u);
    let down = pick(tap == 3u, 1u, 0u) - pick(tap == 4u, 1u, 0u);
    return mapped + sprite.right * right + sprite.down * down;
}

// For a texel that is not void.
fn flashed(sprite: Placed, color: u32) -> u32 {
    return mingle(color, (sprite.flash & ~ALPHA) | (color & ALPHA), shr(sprite.flash, 24u));
}

// `styled_color` for a sprite with no style and no parts. It has no branch: word 0 is void.
fn plain_color(sprite: Placed, zone: Zones, mapped: vec2<u32>, wanted: bool) -> u32 {
    let at = texel_shown(sprite, zone, mapped);
    let size = unpair(sprite.size);
    return word(pick(wanted & inside(at, size), sprite.address + at.y * pitch(sprite) + at.x, 0u));
}

// One of the sprite's tinted colours on a pixel of the canvas.
fn blend_sprite(canvas: u32, color: u32, sprite: Placed) -> u32 {
    if MODES & (mode(sprite) != 0u) {
        return blend_in_mode(canvas, color, mode(sprite));
    }
    return blend(canvas, color, sprite.flags);
}
