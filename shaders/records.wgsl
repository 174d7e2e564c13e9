// The records: the twin of src/draw/records.rs, which also supplies the constants, and tables.rs.

// Which features this pipeline pays for.
override STYLES: bool = false;
override CLEANING: bool = false;
override SHOTS: bool = false;
// Shots that are animated or scaled, or have curves or drag.
override PARTICLES: bool = false;
// Source rectangles and zoom.
override MAPPING: bool = false;

struct Instance {
    x_index: u32,
    y_index: u32,
    angle_flags: u32,
    tint: u32,
}

struct Shape {
    scale: vec2<u32>,
    pivot: u32,
    frame: u32,
}

struct Style {
    palette: u32,
    flash: u32,
    outline: u32,
    frame: u32,
}

struct FrameEntry {
    address: u32,
    size: u32,
    trim: u32,
    pivot: u32,
    full_size: u32,
    flags: u32,
    parts: u32,
    pitch_or_hints: u32,
}

struct Part {
    address: u32,
    size: u32,
    offset: u32,
    palette: u32,
}

struct Pose {
    position: vec2<i32>,
    angle: u32,
    flags: u32,
    index: u32,
    tint: u32,
    growth: u32,
    alive: bool,
}

struct Details {
    shape: Shape,
    style: Style,
    entry: FrameEntry,
}

fn pair(value: vec2<u32>) -> u32 {
    return value.x | (value.y << 16u);
}

fn unpair(both: u32) -> vec2<u32> {
    return vec2(both & 0xffffu, shr(both, 16u));
}

fn signed_unpair(both: u32) -> vec2<i32> {
    return vec2<i32>(unpair(both)) - 0x8000;
}

fn pose_of(instance: Instance) -> Pose {
    let position = (vec2(instance.x_index, instance.y_index) - vec2<u32>(setting.camera)) & vec2(POSITION_MASK);
    return Pose(
        vec2<i32>(position) - i32(POSITION_BIAS),
        instance.angle_flags & ANGLE_MASK,
        shr(instance.angle_flags, 20u),
        shr(instance.x_index, 20u) | (shr(instance.y_index, 20u) << 12u),
        instance.tint,
        UNGROWN,
        true,
    );
}

fn grown(scale: u32, growth: u32) -> u32 {
    return shr(scale * growth, 16u) | (mul_high(scale, growth) << 16u);
}

// Here a style's palette becomes the address that its entry holds.
fn details_of(pose: Pose) -> Details {
    var shape = Shape(vec2(SCALE_ONE), OWN_PIVOT, pose.index);
    var style = Style(0u, 0u, 0u, 0u);
    let shaped = has(pose.flags, SHAPED);
    if shaped {
        let row = row_at(setting.details + pose.index);
        shape = Shape(row.xy, row.z, row.w);
        if PARTICLES {
            shape.scale = vec2(grown(row.x, pose.growth), grown(row.y, pose.growth));
        }
    }
    if STYLES {
        if has(pose.flags, STYLED) {
            let row = row_at(setting.details + pose.index + pick(shaped, 1u, 0u));
            let palette = row_at(setting.art + 2u * (max(row.x, 1u) - 1u)).x;
            style = Style(pick(row.x == 0u, 0u, palette), row.y, row.z, row.w);
            shape.frame = pick(shaped, shape.frame, row.w);
        }
    }
    let entry = setting.art + 2u * field(shape.frame, 0u, SHAPE_MODE_SHIFT);
    let first = row_at(entry);
    let second = row_at(entry + 1u);
    return Details(shape, style, FrameEntry(first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w));
}
