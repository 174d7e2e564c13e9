// Clean rotation: the twin of src/draw/clean.rs.

struct Zones {
    mirrored: bool,
    join: u32,
    cut: u32,
    jut: u32,
    bend: u32,
    corner: u32,
    behind: u32,
    squeezed: u32,
    missed_sum: u32,
    missed_difference: u32,
}

fn narrowed(step: u32, shift: u32) -> i32 {
    let dropped = max(shift, 12u) - 12u;
    return i32(min(shr(magnitude(i32(step)) + (1u << dropped) - 1u, dropped), 1u << 18u));
}

fn sixty_fourths(size: i32) -> i32 {
    return i32(shr(u32(size) + 63u, 6u));
}

fn level(least: i32) -> u32 {
    return u32(128 - least) * 0x01010101u;
}

fn zones(sprite: Placed) -> Zones {
    let shift = shifts(sprite);
    let right_u = narrowed(sprite.right.x, shift.x);
    let right_v = narrowed(sprite.right.y, shift.y);
    let mirrored = (i32(sprite.right.x ^ sprite.right.y) >= 0) != (right_u >= right_v);
    let a = sixty_fourths(right_u);
    let b = sixty_fourths(right_v);
    let p = sixty_fourths(narrowed(sprite.down.x, shift.x));
    let q = sixty_fourths(narrowed(sprite.down.y, shift.y));
    let longer = max(max(a, b), max(p, q));
    let shorter = max(min(a, b), min(p, q));
    let half_step = clamp(sar(max(a + b, p + q), 1u), 32, 60);

    let nudge = clamp(sar(64 - longer, 1u), 0, 3);
    let lean = u32(nudge) * pick(mirrored, 0xfeff0101u, 0x00feff01u);
    let join = 127 - half_step;
    let cut = 64 + half_step;

    let square = (magnitude(a - q) <= 1u) & (magnitude(b - p) <= 1u);
    let natural = pick(square & (longer + shorter >= 64) & (longer * longer + shorter * shorter <= 68 * 68), 0xffffffffu, 0u);
    let jut = 65 - shorter;
    let bend = cut - longer + shorter + 1;
    return Zones(
        mirrored,
        level(join) - lean,
        level(cut) - lean,
        natural & level(jut),
        natural & (level(bend) - lean),
        natural & (level(join + longer + shorter - 128) - lean),
        natural & level(max(jut, bend - nudge - 63) + 64 - longer),
        natural & (level(join + 64 - longer - shorter) - lean),
        natural & level(127 - shorter),
        natural & level(127 - longer),
    );
}

fn choose(hint: u32, within: vec2<u32>, zone: Zones) -> vec2<u32> {
    let outward = ((within.x | (within.y << 8u)) * 0x10001u) ^ 0x3f3f0000u;
    let turn = pick(zone.mirrored, 24u, 8u);
    let along = shr(outward, turn) | (outward << (32u - turn));
    let sum = outward + along;
    let difference = outward + (along ^ 0x3f3f3f3fu);
    let spur = (outward + zone.jut) & (((hint << BEND) & (sum + zone.bend)) | ((hint << CORNER) & (sum + zone.corner)));
    let diagonals = ((hint << JOIN) & (sum + zone.join)) | ((hint << CUT) & (sum + zone.cut));
    let lines = (diagonals | ((hint << BEHIND) & (outward + zone.behind)) | spur) & TOP_BITS;
    let missed = (hint << MISSED) & (sum + zone.missed_sum) & ((hint << WIDE) | (difference + zone.missed_difference));
    let dots = (((hint << SQUEEZED) & (sum + zone.squeezed)) | missed) & TOP_BITS;
    let hits = pick(lines != 0u, lines, dots);
    let first = shr(hits & (0u - hits), 7u);
    return vec2<u32>(vec2(sar(i32(first * 0x0100ff00u), 24u), sar(i32(first * 0x000100ffu), 24u)));
}

// The texel that a pixel shows. A sprite that is not clean reads the void hint, which changes nothing.
fn texel_shown(sprite: Placed, zone: Zones, mapped: vec2<u32>) -> vec2<u32> {
    let at = texel_under(sprite, mapped);
    if !CLEANING {
        return at;
    }
    let size = unpair(sprite.size);
    let hints = sprite.pitch_or_hints + pick(zone.mirrored, size.x * size.y, 0u);
    let hint = word(pick(has(sprite.flags, CLEAN) & inside(at, size), hints + at.y * size.x + at.x, 0u));
    let fraction = mapped << (32u - shifts(sprite));
    return at + choose(hint, vec2(shr(fraction.x, 26u), shr(fraction.y, 26u)), zone);
}
