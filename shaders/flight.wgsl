// Where a shot is now: the twin of src/draw/flight.rs. A wide number is (low word, high word).

struct Flight {
    origin: vec2<i32>,
    velocity: vec2<i32>,
    acceleration: vec2<i32>,
    born: u32,
    era_kind: u32,
    life: u32,
    angle_phase: u32,
    spin: i32,
    tint: u32,
}

struct Kind {
    flags: u32,
    first: u32,
    steps: u32,
    rate: u32,
}

fn mul_wide(a: i32, b: u32) -> vec2<u32> {
    return vec2(u32(a) * b, mul_high(u32(a), b) - pick(a < 0, b, 0u));
}

// The 32 bits of a wide number from `offset` up.
fn bits_from(wide: vec2<u32>, offset: u32) -> u32 {
    return shr(wide.x, offset) | (wide.y << (32u - offset));
}

fn half_gain(acceleration: i32, age: u32) -> i32 {
    return i32(bits_from(mul_wide(acceleration, age), 25u));
}

fn pixel_at(origin: i32, mean_velocity: i32, age: u32) -> i32 {
    let moved = mul_wide(mean_velocity, age);
    // The origin has 8 fractional bits, so the movement's lower ones cannot carry.
    let fraction = shr(moved.x, 24u) + (u32(origin) & 255u) + 128u;
    return sar(origin, 8u) + i32(moved.y + shr(fraction, 8u));
}

fn phase_at(shot: Flight, age: u32, kind: Kind) -> u32 {
    let played = vec2(age * kind.rate, mul_high(age, kind.rate));
    let start = shot.angle_phase & ~ANGLE_MASK;
    let phase = bits_from(played, 8u) + start;
    let ended = (played.y > 255u) | (phase < start);
    return pick(ended & !has(kind.flags, LOOPING), 0xffffffffu, phase);
}

fn fly(shot: Flight) -> Pose {
    let age = setting.now.x - shot.born;
    let eras = setting.now.y - shot.era_kind - pick(setting.now.x < shot.born, 1u, 0u);
    let gain = vec2(half_gain(shot.acceleration.x, age), half_gain(shot.acceleration.y, age));
    let mean_velocity = shot.velocity + gain;
    let position = vec2(
        pixel_at(shot.origin.x, mean_velocity.x, age),
        pixel_at(shot.origin.y, mean_velocity.y, age),
    ) - setting.camera;
    let near = max(magnitude(position.x), magnitude(position.y)) < FAR;

    let row = row_at(setting.details + shr(shot.era_kind, 16u));
    let kind = Kind(row.x, row.y, row.z, row.w);
    let velocity = mean_velocity + gain;
    var turn = bits_from(mul_wide(shot.spin, age), 22u);
    if has(kind.flags, HEADED) {
        turn = pick((velocity.x | velocity.y) == 0, u32(shot.spin), heading(velocity));
    }
    let frame = mul_high(phase_at(shot, age, kind), kind.steps);
    return Pose(
        position,
        (shot.angle_phase + turn) & ANGLE_MASK,
        kind.flags & ~(HEADED | LOOPING),
        kind.first + pick(has(kind.flags, STYLED), 2u * frame, frame),
        shot.tint,
        near & (age < shot.life) & !has(eras, 0xffffu),
    );
}
