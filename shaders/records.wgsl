// The tables and their records: the twin of src/draw/records.rs, which also supplies the constants.

// Which features this pipeline pays for.
override STYLES: bool = false;
override CLEANING: bool = false;
override SHOTS: bool = false;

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

struct Window {
    low: u32,
    high: u32,
    unused: u32,
    frame: u32,
}

struct FrameEntry {
    address: u32,
    size: u32,
    trim: u32,
    pivot: u32,
    full_size: u32,
    parts: u32,
    hints: u32,
    reach: u32,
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
    alive: bool,
}

struct Details {
    shape: Shape,
    style: Style,
    window: Window,
    entry: FrameEntry,
}

// One draw or dispatch: see src/gpu/views.rs.
struct View {
    corner: vec2<i32>,
    size: vec2<u32>,
    first: u32,
    count: u32,
    slot: u32,
    depth: u32,
    background: u32,
    flags: u32,
    columns: u32,
    rows: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var texels: texture_2d_array<u32>;
@group(0) @binding(2) var frames: texture_2d_array<u32>;
// Instances, or a pool's shots.
@group(1) @binding(0) var items: texture_2d_array<u32>;
@group(1) @binding(1) var details: texture_2d_array<u32>;

fn on_page(index: u32) -> vec2<i32> {
    return vec2<i32>(vec2(field(index, 0u, PAGE_BITS), field(index, PAGE_BITS, PAGE_BITS)));
}

fn page(index: u32) -> i32 {
    return i32(shr(index, 2u * PAGE_BITS));
}

// One function a table, because some drivers mishandle a texture that is passed as an argument.
fn word(address: u32) -> u32 {
    return textureLoad(texels, on_page(address), page(address), 0).x;
}

fn frame_row(index: u32) -> vec4<u32> {
    return textureLoad(frames, on_page(index), page(index), 0);
}

fn item_row(index: u32) -> vec4<u32> {
    return textureLoad(items, on_page(index), page(index), 0);
}

fn detail_row(index: u32) -> vec4<u32> {
    return textureLoad(details, on_page(index), page(index), 0);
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
    let position = vec2(instance.x_index, instance.y_index) & vec2(0xfffffu);
    return Pose(
        vec2<i32>(position) - i32(POSITION_BIAS),
        instance.angle_flags & ANGLE_MASK,
        shr(instance.angle_flags, 20u),
        shr(instance.x_index, 20u) | (shr(instance.y_index, 20u) << 12u),
        instance.tint,
        true,
    );
}

fn details_of(pose: Pose) -> Details {
    var shape = Shape(vec2(SCALE_ONE), OWN_PIVOT, pose.index);
    var style = Style(0u, 0u, 0u, 0u);
    var window = Window(0u, 0xffffffffu, 0u, 0u);
    var next = pose.index;
    var row = vec4(0u);
    if has(pose.flags, DETAILED) {
        row = detail_row(next);
        shape.frame = row.w;
    }
    if has(pose.flags, SHAPED) {
        shape = Shape(row.xy, row.z, row.w);
        next += 1u;
    }
    if STYLES {
        if has(pose.flags, STYLED) {
            row = detail_row(next);
            style = Style(row.x, row.y, row.z, row.w);
            next += 1u;
        }
    }
    if has(pose.flags, WINDOWED) {
        row = detail_row(next);
        window = Window(row.x, row.y, row.z, row.w);
        next += 1u;
    }
    var first = frame_row(2u * shape.frame);
    var second = frame_row(2u * shape.frame + 1u);
    if STYLES {
        if has(pose.flags, LAYERED) {
            first = detail_row(next);
            second = detail_row(next + 1u);
        }
    }
    let entry = FrameEntry(first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w);
    return Details(shape, style, window, entry);
}
