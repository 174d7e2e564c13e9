// The turned rectangle that a sprite may draw in. Integers decide each pixel later, so these floats
// need only err on the large side.

// In pixels of the view.
struct Footprint {
    middle: vec2<f32>,
    radius: vec2<f32>,
    along: vec2<f32>,
}

// Pixels: room for the floats' rounding, and for a rasteriser to snap corners to its sixteenths.
const SLACK: f32 = 0.125;
// Pixels. Up to this reach the slack also covers how far the map strays from the true rectangle.
// Beyond it, that grows with the square of the reach.
const NEAR: f32 = 2048.0;

fn reach_of(placed: Placement) -> f32 {
    let reach = abs(placed.middle) + placed.radius;
    return f32(max(reach.x, reach.y)) * 0x1p-8;
}

fn footprint_of(pose: Pose, placed: Placement) -> Footprint {
    let far = max(reach_of(placed) / NEAR, 1.0);
    var radius = vec2<f32>(placed.radius) * 0x1p-8 + SLACK * far * far;
    var middle = vec2<f32>(pose.position - view.corner) + vec2<f32>(placed.middle) * 0x1p-8;
    if MAPPING & setting.zoomed {
        // A canvas pixel lies up to half a diagonal from the centre of the world pixel that it shows.
        radius = (radius + 0.75) * view.zoom + SLACK;
        middle = (middle + vec2<f32>(view.corner)) * view.zoom - vec2<f32>(view.corner);
    }
    return Footprint(middle, radius, vec2<f32>(placed.along) * 0x1p-30);
}
