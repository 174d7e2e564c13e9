// The light on one pixel: the twin of src/draw/light. lighting.wgsl says where its records lie.

struct Receiver {
    ground: vec2<i32>,
    height: i32,
    stands: bool,
    has_normal: bool,
    normal: vec3<i32>,
    threshold: i32,
}

struct Lamp {
    center: vec2<i32>,
    reach: i32,
    inverse: u32,
    color: vec3<i32>,
    flags: u32,
    shadows: u32,
    half_side: i32,
    nudge: vec2<i32>,
    height: i32,
    first_side: vec2<i32>,
    second_side: vec2<i32>,
    sharpness: i32,
    // The first row of its stencil.
    stencil: u32,
}

struct Cells {
    corner: vec2<i32>,
    count: vec2<i32>,
    bits: u32,
}

fn receiver_at(pixel: vec2<i32>, relief: u32, threshold: i32) -> Receiver {
    let stands = has(relief, STANDS);
    let foot = (field(relief, 14u, 2u) << 8u) | field(relief, 16u, 8u);
    let above = (foot - u32(pixel.y)) & (FOOT_PERIOD - 1u);
    let height = i32(pick(stands & (above <= TALLEST), above, 0u));
    let codes = vec2<i32>(vec2(relief & 63u, field(relief, 8u, 6u)));
    let slope = (codes - i32(1u + NORMAL_STEPS)) * i32(NORMAL_LENGTH / NORMAL_STEPS);
    let up = root(max(i32(NORMAL_LENGTH * NORMAL_LENGTH) - dot2(slope, slope), 0));
    return Receiver(pixel + vec2(0, height), height, stands, codes.x != 0, vec3(slope, up), threshold);
}

fn cell_index(cells: Cells, pixel: vec2<i32>) -> u32 {
    let from_corner = pixel - cells.corner;
    let cell = vec2(sar(from_corner.x, cells.bits), sar(from_corner.y, cells.bits));
    let nearest = min(max(cell, vec2(0)), cells.count - 1);
    return u32(nearest.y * cells.count.x + nearest.x);
}

fn threshold_at(pixel: vec2<i32>) -> i32 {
    let at = vec2<u32>(pixel) + vec2(field(lighting.dither, 16u, 2u), field(lighting.dither, 24u, 2u));
    let mixed = at.x ^ at.y;
    let rank = ((mixed & 1u) << 3u) | ((at.y & 1u) << 2u) | (mixed & 2u) | field(at.y, 1u, 1u);
    return 2048 + (2 * i32(rank) - 15) * i32(lighting.dither & 0xffu);
}

fn banded(weight: i32, threshold: i32) -> i32 {
    return min(sar(sar(weight * lighting.bands + threshold, 12u) * lighting.step, 4u), ONE);
}

fn weighted(value: i32, weight: i32) -> i32 {
    return sar(value * weight + 2048, 12u);
}

fn colored(color: vec3<i32>, weights: vec3<i32>) -> vec3<i32> {
    return vec3(weighted(color.x, weights.x), weighted(color.y, weights.y), weighted(color.z, weights.z));
}

fn channels_of(color: u32) -> vec3<i32> {
    return vec3<i32>(vec3(color & 255u, field(color, 8u, 8u), field(color, 16u, 8u)));
}

fn faded(lamp: Lamp, square: i32) -> i32 {
    let share = i32(min(shr(u32(square) * lamp.inverse, 1u), 1u << 30u));
    let left = 32768 - pick_signed(has(lamp.flags, FADES_LINEARLY), root(share), sar(share, 15u));
    return pick_signed(has(lamp.flags, FADES_TWICE), sar(left * left, 18u), sar(left, 3u));
}

fn within_cone(lamp: Lamp, offset: vec2<i32>, square: i32) -> i32 {
    let first = dot2(lamp.first_side, offset);
    let second = dot2(lamp.second_side, offset);
    let inner = pick_signed(has(lamp.flags, WIDE_CONE), max(first, second), min(first, second));
    return min(sar(quotient(4 * max(inner, 0), root(16 * square)) * lamp.sharpness, 4u), ONE);
}

fn facing(normal: vec3<i32>, way: vec3<i32>) -> i32 {
    return min(quotient(16 * max(dot3(normal, way), 0), root(16 * dot3(way, way))), ONE);
}

// The bin, and the depth.
fn bin_of(ray: vec2<i32>, half_side: i32) -> vec2<i32> {
    let size = vec2<i32>(vec2(magnitude(ray.x), magnitude(ray.y)));
    let steep = size.y > size.x;
    let back = pick_signed(steep, ray.y, ray.x) < 0;
    let depth = max(size.x, size.y);
    let across = negate_if(pick_signed(steep, -ray.x, ray.y), back);
    let side = i32(pick(steep, 1u, 0u) + pick(back, 2u, 0u));
    let along = min(quotient((across + depth) * half_side, depth), 2 * half_side - 1);
    return vec2(2 * half_side * side + along, depth);
}

fn unshadowed(lamp: Lamp, offset: vec2<i32>, stands: bool) -> i32 {
    let found = bin_of(offset * i32(1u << (RAY_BITS - 1u)) - lamp.nudge, lamp.half_side);
    let map = pick_signed(stands & has(lamp.flags, TWO_MAPS), 8 * lamp.half_side, 0);
    let bin = field_word(lamp.shadows + u32(map + found.x));
    let depth = sar(found.y, RAY_BITS - DEPTH_BITS);
    var weight = ONE;
    if RICH {
        let behind = depth - sar(i32(field(bin, 16u, 10u)) * lamp.half_side, 10u - DEPTH_BITS);
        let shown = ONE - i32(shr(bin, 26u) << 6u);
        let divisor = max(behind, 1);
        weight = pick_signed(behind > 0, quotient(min(shown * depth, ONE * divisor), divisor), ONE);
    }
    return pick_signed(depth < i32(bin & 0xffffu), weight, 0);
}

fn weight_at(lamp: Lamp, receiver: Receiver) -> i32 {
    let farthest = vec2(i32(FARTHEST_OFFSET));
    let offset = min(max(2 * (receiver.ground - lamp.center) + 1, -farthest), farthest);
    let square = dot2(offset, offset);
    if square >= lamp.reach {
        return 0;
    }
    var weight = faded(lamp, square);
    if RICH {
        if has(lamp.flags, CONE) {
            weight = weighted(weight, within_cone(lamp, offset, square));
        }
        if receiver.has_normal & !has(lamp.flags, DIFFUSE) {
            weight = weighted(weight, facing(receiver.normal, vec3(-offset, lamp.height)));
        }
    }
    if has(lamp.flags, SHADOWED) {
        weight = weighted(weight, unshadowed(lamp, offset, receiver.stands));
    }
    return weight;
}

fn texel_weight(channel: i32, alpha: i32) -> i32 {
    return sar(channel * alpha * i32(TEXEL_WEIGHT) + 32768, 16u);
}

fn stencil_texel(row: u32, pixel: vec2<i32>) -> u32 {
    let bounds = vec4<i32>(row_at(row));
    let u = row_at(row + 1u);
    let v = row_at(row + 2u);
    let frame = row_at(row + 3u);
    let at = vec2<u32>(pixel);
    let texel = vec2(shr(u.x + u.y * at.x + u.z * at.y, u.w), shr(v.x + v.y * at.x + v.z * at.y, v.w));
    let shows = inside(vec2<u32>(pixel - bounds.xy), vec2<u32>(bounds.zw - bounds.xy)) & inside(texel, frame.zw);
    return pick(shows, lighting_word(pick(shows, frame.x + texel.y * frame.y + texel.x, 0u)), 0u);
}

fn lamplight(lamp: Lamp, receiver: Receiver) -> vec3<i32> {
    let weight = weight_at(lamp, receiver);
    let threshold = receiver.threshold;
    var weights = vec3(banded(weight, threshold));
    if RICH {
        if has(lamp.flags, STENCILLED) & (weight != 0) {
            let texel = stencil_texel(lamp.stencil, receiver.ground);
            let color = channels_of(texel);
            let alpha = i32(shr(texel, 24u));
            let own = vec3(texel_weight(color.x, alpha), texel_weight(color.y, alpha), texel_weight(color.z, alpha));
            let each = colored(vec3(weight), own);
            weights = vec3(banded(each.x, threshold), banded(each.y, threshold), banded(each.z, threshold));
        }
    }
    return colored(lamp.color, weights);
}

fn rays_reaching(shades: u32, level: i32) -> i32 {
    // Each is -1 where the shade lies above the level.
    let low = sar(level - i32(shades & 255u), 31u) + sar(level - i32(field(shades, 8u, 8u)), 31u);
    let high = sar(level - i32(field(shades, 16u, 8u)), 31u) + sar(level - i32(shr(shades, 24u)), 31u);
    return 4 + low + high;
}

fn sunlight(receiver: Receiver) -> vec3<i32> {
    let sun = row_at(lighting.lamps);
    let grid = vec4<i32>(row_at(lighting.lamps + 1u));
    let more = row_at(lighting.lamps + 2u);
    let cell = cell_index(Cells(grid.xy, grid.zw, more.x), receiver.ground);
    let level = min(receiver.height, 253) + pick_signed(receiver.stands, 1, 0);
    let is_soft = more.z != 0u;
    let first = more.y + pick(is_soft, 2u * cell, shr(cell, 2u));
    let shades = field_word(first);
    var rays = pick_signed(i32(field(shades, 8u * (cell & 3u), 8u)) > level, 0, i32(SUN_RAYS));
    if is_soft {
        rays = rays_reaching(shades, level) + rays_reaching(field_word(first + 1u), level);
    }
    let slanting = min(max(sar(dot3(receiver.normal, triple(sun.zw)), 8u), 0), ONE);
    let weight = sar(pick_signed(receiver.has_normal, slanting, ONE) * rays, 3u);
    return colored(triple(sun.xy), vec3(banded(weight, receiver.threshold)));
}

fn light_on(pixel: vec2<i32>, relief: u32) -> vec3<i32> {
    let receiver = receiver_at(pixel, relief, threshold_at(pixel));
    var sum = triple(lighting.ambient);
    if RICH {
        if has(lighting.flags, HAS_SUN) {
            sum += sunlight(receiver);
        }
    }
    let tiles = Cells(lighting.tiles_corner, vec2<i32>(unpair(lighting.tile_count)), lighting.tile_bits);
    let tile = lighting.lists + cell_index(tiles, receiver.ground);
    // The bound ends the loop even on a driver that reads the list wrongly.
    let first = field_word(tile);
    let count = min(field_word(tile + 1u) - first, lighting.deepest);
    for (var turn = 0u; turn < count; turn++) {
        sum += lamplight(lamp_at(field_word(first + turn) & ~UNOBSTRUCTED), receiver);
    }
    return min(max(sum, vec3(0)), vec3(lighting.brightest));
}

fn times_share(light: i32, part: i32, whole: i32) -> i32 {
    let share = quotient(max(part, 0) * i32(1u << SHARE_BITS), max(max(whole, part), 1));
    return sar(light * share + i32(1u << (SHARE_BITS - 1u)), SHARE_BITS);
}

fn lit_share(bright: i32, dark: i32, share: i32) -> i32 {
    return pick_signed(dark + share > 255, share, bright - dark);
}

fn light_between(own: i32, ground: i32, whole: i32, over: i32, film: i32) -> i32 {
    let lost = film - max(over, 0) - i32(FILM_ROUNDING);
    let mixed = own + times_share(ground - own, over, whole) + times_share(ground, lost, whole);
    return min(mixed, max(own, ground));
}

fn shared_light(pixel: vec2<i32>, color: u32, dark: u32, relief: u32, share: u32, raised: u32, film: u32) -> vec3<i32> {
    if !RICH {
        return light_on(pixel, 0u);
    }
    // In a loop, the lamps are compiled only once. The second turn counts only where something lies on relief.
    let turns = pick((raised != 0u) & has((color ^ raised) | film, ~ALPHA) & has(relief, ~ALPHA), 2u, 1u);
    var own = vec3(0);
    var ground = vec3(0);
    for (var turn = 0u; turn < turns; turn++) {
        ground = light_on(pixel, pick(turn == 0u, relief, 0u));
        if turn == 0u {
            own = ground;
        }
    }
    if turns == 1u {
        return own;
    }
    let over = channels_of(color) - channels_of(raised);
    let alone = channels_of(film);
    let bright = channels_of(color);
    let unlit = channels_of(dark);
    let taking = channels_of(pick(film == 0u, 0u, share));
    return vec3(
        light_between(own.x, ground.x, lit_share(bright.x, unlit.x, taking.x), over.x, alone.x),
        light_between(own.y, ground.y, lit_share(bright.y, unlit.y, taking.y), over.y, alone.y),
        light_between(own.z, ground.z, lit_share(bright.z, unlit.z, taking.z), over.z, alone.z),
    );
}

fn ramp_slot(color: u32) -> u32 {
    return shr(color * FIRST_HASH, 32u - RAMP_SLOT_BITS);
}

// 0 if the colour is on no ramp.
fn ramped(color: u32, light: vec3<i32>, threshold: i32) -> u32 {
    var slot = ramp_slot(color);
    var key = field_word(lighting.ramps + 2u * slot);
    for (var turn = 0u; (key != color) & (key != 0u) & (turn < 1u << RAMP_SLOT_BITS); turn++) {
        slot = field(slot + 1u, 0u, RAMP_SLOT_BITS);
        key = field_word(lighting.ramps + 2u * slot);
    }
    let place = field_word(lighting.ramps + 2u * slot + 1u);
    let brightness = sar(dot3(light, vec3(77, 150, 29)), 8u);
    let step = shr(u32(i32(field(place, 12u, 10u)) * brightness + threshold), 12u);
    let colors = lighting.ramps + (2u << RAMP_SLOT_BITS);
    return pick(key == 0u, 0u, field_word(colors + (place & 4095u) + min(step, shr(place, 22u))));
}

fn whitening(art: i32, alpha: i32) -> i32 {
    return pick_signed(art == 0, 0x7fffffff, quotient(max(art, alpha) * ONE + art - 1, max(art, 1)));
}

fn mixed_channel(bright: i32, dark: i32, share: i32, light: i32) -> i32 {
    let mixed = dark + weighted(bright - dark, light);
    return pick_signed(dark + share > 255, max(mixed, min(dark + weighted(share, light), bright)), mixed);
}

fn lit_color(color: u32, dark: u32, unveiled: u32, share: u32, light: vec3<i32>, threshold: i32) -> u32 {
    let bright = channels_of(color);
    let own = channels_of(dark);
    var mixed = own + colored(bright - own, light);
    if RICH {
        if has(lighting.flags, HAS_UNVEILED | HAS_SHARE) {
            let art = channels_of(unveiled);
            let alpha = i32(shr(unveiled, 24u));
            let held = min(light, vec3(whitening(art.x, alpha), whitening(art.y, alpha), whitening(art.z, alpha)));
            let taking = channels_of(share);
            mixed = vec3(
                mixed_channel(bright.x, own.x, taking.x, held.x),
                mixed_channel(bright.y, own.y, taking.y, held.y),
                mixed_channel(bright.z, own.z, taking.z, held.z),
            );
        }
    }
    let lit = vec3<u32>(min(max(mixed, vec3(0)), max(bright, vec3(i32(shr(color, 24u))))));
    var result = (color & ALPHA) | (lit.z << 16u) | (lit.y << 8u) | lit.x;
    if RICH {
        if has(lighting.flags, HAS_RAMPS) & (color >= ALPHA) & !has(dark, ~ALPHA) {
            let found = ramped(color, light, threshold);
            result = pick(found == 0u, result, found);
        }
    }
    return result;
}
