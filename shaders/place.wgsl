// The inverse map of one sprite, worked out once: the twin of src/draw/place.rs.

struct Side {
    length: i32,
    pivot: i32,
    scale: u32,
    flipped: bool,
}

struct Axis {
    origin: u32,
    step: vec2<i32>,
    shift: u32,
}

// A placed sprite, and the turned rectangle that it fills, in Q8 pixels from its position.
struct Placement {
    sprite: Placed,
    middle: vec2<i32>,
    radius: vec2<i32>,
    along: vec2<i32>,
}

fn middle_of(side: Side) -> i32 {
    return negate_if(scaled(side.length - side.pivot, side.scale), side.flipped);
}

fn radius_of(side: Side) -> i32 {
    return scaled(side.length, side.scale);
}

fn whole_scale(side: Side) -> u32 {
    return pick(has(side.scale, SCALE_ONE - 1u), 0u, shr(side.scale, 18u));
}

fn landing_of(side: Side) -> i32 {
    let whole = whole_scale(side);
    return side.pivot & i32(pick(whole == 0u, 1u, whole & 1u));
}

// The first pixel and one past the last.
fn pixels_around(middle: vec2<i32>, radius: vec2<i32>) -> vec4<i32> {
    let low = middle - radius + 127;
    let high = middle + radius + 128;
    return vec4(sar(low.x, 8u), sar(low.y, 8u), sar(high.x, 8u), sar(high.y, 8u));
}

fn intersection(a: vec4<i32>, b: vec4<i32>) -> vec4<i32> {
    return vec4(max(a.xy, b.xy), min(a.zw, b.zw));
}

fn spread(distance: i32, way: vec2<i32>) -> vec2<i32> {
    return vec2(project(distance, way.x), project(distance, way.y));
}

fn step_for(factor: i32, inverse: u32, excess: u32, has_ties: bool, flipped: bool) -> i32 {
    let rounding = pick(has_ties & (factor != 0), (1u << excess) + 4u, shr(1u << excess, 1u));
    let size = shr(mul_high(magnitude(factor) << 1u, inverse) + rounding, excess);
    return negate_if(i32(size), (factor < 0) != flipped);
}

fn map_onto(side: Side, along: vec2<i32>, across: i32, position: vec2<i32>, landing: vec2<i32>) -> Axis {
    let aligned = (along.x == 0) | (along.y == 0);
    let zeros = leading_zeros(side.scale);
    let inverse = reciprocal(side.scale << zeros);
    let span = shr(u32(2 * radius_of(side) + pick_signed(aligned, 0, across)), 8u) + 4u;
    let shift = leading_zeros(shr(mul_high(span << 14u, inverse), 26u - zeros) | 1u);

    let excess = 43u - zeros - shift;
    let whole = whole_scale(side);
    let has_ties = aligned & (whole == 0u) & has(side.scale, side.scale - 1u);
    let step = vec2(
        step_for(along.x, inverse, excess, has_ties, side.flipped),
        step_for(along.y, inverse, excess, has_ties, side.flipped),
    );

    // Unsigned, because it wraps.
    var origin = u32(side.pivot) << (shift - 1u);
    if aligned & (whole != 0u) {
        let drift = (1u << shift) - whole * magnitude(step.x + step.y);
        origin += drift * u32(sar(side.length - side.pivot, 1u));
    }
    origin += u32(sar(step.x * (1 - landing.x) + step.y * (1 - landing.y), 1u));
    origin -= u32(step.x) * u32(position.x) + u32(step.y) * u32(position.y);
    return Axis(origin, step, shift);
}

// It also zooms and clips, as `place_on_page` does. The bounds are measured from the view's corner
// and cut to the view. So is the map, unless it is zoomed.
fn place(pose: Pose) -> Placement {
    let found = details_of(pose);
    let entry = found.entry;
    let scale = found.shape.scale;
    let full_pivot = signed_unpair(pick(found.shape.pivot == OWN_PIVOT, entry.pivot, found.shape.pivot));
    let pivot = full_pivot - 2 * signed_unpair(entry.trim);
    let size = vec2<i32>(unpair(entry.size));
    let x = Side(size.x, pivot.x, scale.x, has(pose.flags, FLIP_X));
    let y = Side(size.y, pivot.y, scale.y, has(pose.flags, FLIP_Y));

    let along = direction(pose.angle);
    let across = vec2(-along.y, along.x);
    let aligned = !has(pose.angle, QUARTER_TURN - 1u);
    let unturned_landing = vec2(landing_of(x), landing_of(y));
    var landing = pivot & vec2(1);
    if aligned {
        landing = unturned_landing;
        if has(pose.angle, QUARTER_TURN) {
            landing = unturned_landing.yx;
        }
    }

    let radius = vec2(radius_of(x), radius_of(y));
    let middle = spread(middle_of(x), along) + spread(middle_of(y), across) + landing * 128;
    let margin = pick_signed(found.style.outline != 0u, 256 + 16, 16);
    var bounds = pixels_around(middle, spread(radius.x, abs(along)) + spread(radius.y, abs(across)) + margin);
    if has(pose.flags, CLIP) & (pose.angle != 0u) {
        let full = vec2<i32>(unpair(entry.full_size));
        let full_x = Side(full.x, full_pivot.x, x.scale, x.flipped);
        let full_y = Side(full.y, full_pivot.y, y.scale, y.flipped);
        let inward = vec2(negate_if(-1, x.flipped), negate_if(-1, y.flipped));
        let unturned = vec2(middle_of(full_x), middle_of(full_y)) + unturned_landing * 128 + inward;
        bounds = intersection(bounds, pixels_around(unturned, vec2(radius_of(full_x), radius_of(full_y))));
    }
    bounds += pose.position.xyxy;
    var position = pose.position - view.corner;
    var flags = (pose.flags & ~pick(aligned, CLEAN, 0u)) | entry.flags;
    if MAPPING {
        if setting.zoomed {
            bounds = showing(bounds);
            position = pose.position;
            flags |= ZOOMED;
        }
    }
    bounds = intersection(bounds, vec4(signed_unpair(setting.clip.x), signed_unpair(setting.clip.y))) - view.corner.xyxy;
    bounds = intersection(bounds, vec4(vec2(0), vec2<i32>(view.size)));
    var visible = pose.alive & (bounds.x < bounds.z) & (bounds.y < bounds.w);

    var tint = pose.tint;
    if has(view.flags, SHADING) & !has(flags, MULTIPLY | MODAL) {
        tint &= pick(has(flags, ADD), 0u, ALPHA);
    }
    if MODES & has(flags, MODAL) {
        let own_mode = pick(has(view.flags, SHADING), SCREEN_SHADE, shr(found.shape.frame, SHAPE_MODE_SHIFT));
        flags |= pick(has(view.flags, RAW), REPLACE, own_mode) << MODE_SHIFT;
    }
    if has(flags, ADD | MULTIPLY | MODAL) | (tint < ALPHA) {
        flags = (flags & ~SOLID) | SHEER;
    }
    if has(setting.treatment, BLACKEN_ALL | pick(has(flags, UNLIT | MULTIPLY), 0u, BLACKEN_LIT)) {
        tint &= ALPHA;
    }
    if has(setting.treatment, SOLID_ONLY) {
        flags &= ~SHEER;
        visible &= has(flags, SOLID);
    }

    let u = map_onto(x, along, radius.y, position, landing);
    let v = map_onto(y, across, radius.x, position, landing);
    let sprite = Placed(
        vec2(u.origin, v.origin),
        vec2<u32>(vec2(u.step.x, v.step.x)),
        vec2<u32>(vec2(u.step.y, v.step.y)),
        pick(visible, pair(vec2<u32>(bounds.xy)), 0u),
        pick(visible, pair(vec2<u32>(bounds.zw)), 0u),
        entry.address,
        entry.size,
        tint,
        flags | (u.shift << U_SHIFT) | (v.shift << V_SHIFT),
        found.style.palette | entry.parts,
        found.style.flash,
        found.style.outline,
        entry.pitch_or_hints,
    );
    return Placement(sprite, middle, radius + margin, along);
}
