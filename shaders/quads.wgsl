// Instanced drawing. The quad only bounds the sprite; integers in the fragment shader decide each
// pixel. So the floats here need only err on the large side.

// Whether the blend unit gets straight alpha. Only the doctor asks, to see how a device rounds.
override HARDWARE_ALPHA: bool = false;

// Pixels: room for the rasteriser to snap corners to its sixteenths.
const SNAP: f32 = 0.125;
// Q8 pixels. The map of a sprite that reaches farther may stray from its true rectangle.
// So may the rasteriser, if a great zoom puts the corners far off the page.
const SMALL: i32 = 2048 * 256;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let pose = pose_of_item(view.first + instance);
    let placed = place(pose);
    let sprite = placed.sprite;
    let corner = quad_corner(index);

    var point = mix(vec2<f32>(unpair(sprite.low)), vec2<f32>(unpair(sprite.high)), corner);
    let reach = abs(placed.middle) + placed.radius;
    if has(pose.angle, QUARTER_TURN - 1u) & (sprite.high != 0u) & (max(reach.x, reach.y) < SMALL) & !(MAPPING & (view.zoom > 8.0)) {
        let along = vec2<f32>(placed.along) * 0x1p-30;
        var radius = vec2<f32>(placed.radius) * 0x1p-8;
        var middle = vec2<f32>(pose.position - view.corner) + vec2<f32>(placed.middle) * 0x1p-8;
        if MAPPING & setting.zoomed {
            // A canvas pixel lies up to half a diagonal from the centre of the world pixel that it shows.
            radius = (radius + 0.75) * view.zoom;
            middle = (middle + vec2<f32>(view.corner)) * view.zoom - vec2<f32>(view.corner);
        }
        let arm = (radius + SNAP) * (corner * 2.0 - 1.0);
        point = middle + along * arm.x + vec2(-along.y, along.x) * arm.y;
    }
    return send(clip_position(point, view.size), point, rows_of(sprite));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let sprite = receive(in);
    let color = sample_sprite(sprite, pixel_of(in.position, in.point));
    skip_if_void(color);
    if HARDWARE_ALPHA {
        return to_unorm(color);
    }
    // The blend unit adds this to the canvas times one minus its alpha, which is only ever 0 or 1.
    let light = mingle(0u, color | ALPHA, shr(color, 24u));
    return to_unorm(light & pick(has(sprite.flags, ADD), ~ALPHA, 0xffffffffu));
}
