// Where a shot is now: the twin of src/draw/flight.rs.

struct Extra {
    played: u32,
    played_scale: u32,
    pace: u32,
    drag: u32,
}

struct Flight {
    origin: vec2<i32>,
    velocity: vec2<i32>,
    acceleration: vec2<i32>,
    born: u32,
    era_kind: u32,
    life: u32,
    angle_kind: u32,
    spin: i32,
    tint: u32,
    extra: Extra,
}

fn half_gain(acceleration: i32, age: u32) -> i32 {
    return i32(bits_from(mul_wide(acceleration, age), 25u));
}

fn decay(age: u32, drag: u32) -> u32 {
    let zeros = leading_zeros(drag);
    let halvings = mul_unsigned(age, mul_high(reciprocal(drag << zeros), 3098164009u));
    let rest = mul_high(bits_from(halvings, 29u - zeros), 2977044472u);
    var series = 11836u - mul_high(rest, 1184u);
    series = 106522u - mul_high(rest, series);
    series = 852176u - mul_high(rest, series);
    series = 5965232u - mul_high(rest, series);
    series = 35791394u - mul_high(rest, series);
    series = 178956971u - mul_high(rest, series);
    series = 715827883u - mul_high(rest, series);
    series = 0x80000000u - mul_high(rest, series);
    let lost = rest - mul_high(rest, mul_high(rest, series));
    let whole = shr(halvings.y, 29u - zeros);
    return pick(whole < 32u, shr(~lost, whole & 31u), 0u);
}

fn share_left(value: i32, share: u32) -> i32 {
    let size = mul_unsigned(magnitude(value), share);
    return negate_if(i32(size.y + shr(size.x, 31u)), value < 0);
}

// One axis of `Flight::moved` under drag.
fn moved(terminal: i32, excess: i32, age: u32, coasted: vec2<u32>) -> vec2<u32> {
    let fraction = mul_wide(excess, coasted.x).y;
    let whole = add_wide(mul_wide(terminal, age), mul_wide(excess, coasted.y));
    return add_wide(whole, vec2(fraction, u32(sar(i32(fraction), 31u))));
}

fn pixel_at(origin: i32, way: vec2<u32>) -> i32 {
    // The origin has 8 fractional bits, so the movement's lower ones cannot carry.
    let fraction = shr(way.x, 24u) + (u32(origin) & 255u) + 128u;
    return sar(origin, 8u) + i32(way.y + shr(fraction, 8u));
}

fn fly(shot: Flight) -> Pose {
    // The high word of the ticks since its arc started. The era is a signed number of 16 bits.
    let era = ((shot.era_kind & 0xffffu) ^ 0x8000u) - 0x8000u;
    let eras = setting.now.y - era - pick(setting.now.x < shot.born, 1u, 0u);
    let waits = has(eras, 0x80000000u) & has(shot.angle_kind, REDIRECTED);
    let age = pick(waits, 0u, setting.now.x - shot.born);
    let gain = vec2(half_gain(shot.acceleration.x, age), half_gain(shot.acceleration.y, age));
    let mean_velocity = shot.velocity + gain;
    var moved_x = mul_wide(mean_velocity.x, age);
    var moved_y = mul_wide(mean_velocity.y, age);
    var velocity = mean_velocity + gain;
    if PARTICLES {
        if shot.extra.drag != 0u {
            let left = decay(age, shot.extra.drag);
            let coasted = mul_unsigned(~left, shot.extra.drag);
            let excess = shot.velocity - shot.acceleration;
            moved_x = moved(shot.acceleration.x, excess.x, age, coasted);
            moved_y = moved(shot.acceleration.y, excess.y, age, coasted);
            let turning_share = pick((shot.acceleration.x | shot.acceleration.y) == 0, 0xffffffffu, left);
            velocity = shot.acceleration + vec2(share_left(excess.x, turning_share), share_left(excess.y, turning_share));
        }
    }
    let position = vec2(pixel_at(shot.origin.x, moved_x), pixel_at(shot.origin.y, moved_y)) - setting.camera;
    let near = max(magnitude(position.x), magnitude(position.y)) < FAR;

    var turn = bits_from(mul_wide(shot.spin, age), 22u);
    if has(shot.angle_kind, HEADED) {
        turn = pick((velocity.x | velocity.y) == 0, u32(shot.spin), heading(velocity));
    }
    let row = shr(shot.era_kind, 16u) | (field(shot.angle_kind, 20u, 10u) << 16u);
    let words = row_at(setting.details + row);
    let kind = Kind(words.x, words.y, words.z, words.w);
    let alive = near & (age < shot.life) & (waits | (eras == 0u));
    let angle = (shot.angle_kind + turn) & pick(has(kind.flags, UNTURNED), 0u, ANGLE_MASK);
    var pose = Pose(position, angle, kind.flags & ~UNTURNED, row + 1u, shot.tint, UNGROWN, alive);
    if PARTICLES {
        if kind.steps > 1u {
            pose.index = step_row(shot, age, kind, row);
        }
        let looks = aged(shot, age, kind, row);
        pose.tint = looks.x;
        pose.growth = max(looks.y, kind.least_growth);
        pose.alive = alive & (looks.y >= kind.least_growth);
    }
    return pose;
}
