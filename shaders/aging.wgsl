// Which frame, tint and scale a shot has at an age: the twin of src/draw/aging.rs, which lays out
// the rows of a look. `row` is that of the look's kind, counted from the pool's details.

struct Kind {
    flags: u32,
    steps: u32,
    segments: u32,
    least_growth: u32,
}

fn rows_per_step(kind: Kind) -> u32 {
    return pick(has(kind.flags, STYLED), 2u, 1u);
}

fn segments_row(kind: Kind, row: u32) -> u32 {
    return setting.details + row + 1u + kind.steps * rows_per_step(kind);
}

// A binary search among records of `stride` rows. Its turns are counted, as in `run_at`.
fn last_started(first_row: u32, stride: u32, records: u32, time: vec2<u32>) -> u32 {
    var first = 0u;
    var count = records;
    for (var turn = 0u; turn < 32u; turn++) {
        let half = shr(count, 1u);
        let earlier = is_below(time, row_at(first_row + stride * (first + half)).xy);
        first += pick(earlier, 0u, half);
        count = pick(earlier, half, count - half);
        if count <= 1u {
            break;
        }
    }
    return first;
}

fn microseconds(ticks: vec2<u32>) -> vec2<u32> {
    let product = mul_unsigned(ticks.x, 15625u) + vec2(0u, ticks.y * 15625u);
    let rounded = add_wide(product, vec2(8191u + field(product.x, 14u, 1u), 0u));
    return vec2(bits_from(rounded, 14u), shr(rounded.y, 14u));
}

fn within_cycle(time: vec2<u32>, cycle: vec2<u32>, inverse: vec2<u32>) -> vec2<u32> {
    let first = add_wide(mul_unsigned(time.y, inverse.x), vec2(mul_high(time.x, inverse.x), 0u));
    let second = add_wide(mul_unsigned(time.x, inverse.y), vec2(first.x, 0u));
    let cycles = add_wide(add_wide(mul_unsigned(time.y, inverse.y), vec2(first.y, 0u)), vec2(second.y, 0u));
    let whole = mul_unsigned(cycles.x, cycle.x) + vec2(0u, cycles.x * cycle.y + cycles.y * cycle.x);
    let rest = subtract_wide(time, whole);
    // Below the cycle, the difference wraps round to a greater number.
    return least_wide(rest, subtract_wide(rest, cycle));
}

fn step_row(shot: Flight, age: u32, kind: Kind, row: u32) -> u32 {
    let timing_row = segments_row(kind, row) + 2u * kind.segments;
    let timing = row_at(timing_row);
    let played = add_wide(vec2(shot.extra.played, shot.extra.played_scale & 0xffffu), vec2(age, 0u));
    let time = least_wide(microseconds(played), row_at(timing_row + 1u).xy);
    let found = last_started(timing_row + 2u, 1u, kind.steps, within_cycle(time, timing.xy, timing.zw));
    return row + 1u + found * rows_per_step(kind);
}

fn life_left(shot: Flight, age: u32) -> u32 {
    let shift = shot.extra.pace & 31u;
    let ticks = min(shot.life - age, shr(0xffffffffu, shift));
    return min(mul_high(ticks << shift, shr(shot.extra.pace, 5u)), ALL_LEFT);
}

// The tint and the growth.
fn aged(shot: Flight, age: u32, kind: Kind, row: u32) -> vec2<u32> {
    var tint = shot.tint;
    var scale = UNGROWN;
    if kind.segments != 0u {
        let lived = min(shr(ALL_LEFT - life_left(shot, age), 8u), LIFETIME - 1u);
        let first_row = segments_row(kind, row);
        let found = first_row + 2u * last_started(first_row, 2u, kind.segments, vec2(lived, 0u));
        let head = row_at(found);
        let ends = row_at(found + 1u);
        let share = (lived - head.x) * head.z;
        let in_255ths = shr(mul_high(share, 510u) + 1u, 1u);
        let opacity = mingle((head.w << 24u) | ~ALPHA, head.w | ~ALPHA, in_255ths);
        tint = modulate(tint, modulate(mingle(ends.x, ends.y, in_255ths), opacity));
        let change = mul_high(max(ends.z, ends.w) - min(ends.z, ends.w), share);
        scale = pick(ends.w < ends.z, ends.z - change, ends.z + change);
    }
    return vec2(tint, mul_high(scale << 8u, shot.extra.played_scale & 0xffff0000u));
}
