// Instanced drawing. The quad only bounds the sprite; integers in the fragment shader decide each
// pixel.

// Whether the blend unit gets straight alpha. Only the doctor asks, to see how a device rounds.
override HARDWARE_ALPHA: bool = false;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let pose = pose_of_item(view.first + instance);
    let placed = place(pose);
    let sprite = placed.sprite;
    let corner = quad_corner(index);

    var point = mix(vec2<f32>(unpair(sprite.low)), vec2<f32>(unpair(sprite.high)), corner);
    // A rasteriser loses precision where corners lie far off the page.
    let far = (reach_of(placed) >= NEAR) | (MAPPING & (view.zoom > 8.0));
    if has(pose.angle, QUARTER_TURN - 1u) & (sprite.high != 0u) & !far {
        let footprint = footprint_of(pose, placed);
        let arm = footprint.radius * (corner * 2.0 - 1.0);
        point = footprint.middle + footprint.along * arm.x + vec2(-footprint.along.y, footprint.along.x) * arm.y;
    }
    return send(clip_position(point, view.size), point, rows_of(sprite));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let sprite = receive(in);
    let sampled = sample_sprite(sprite, pixel_of(in.position, in.point));
    let color = pick(has(sprite.flags, SHEER) | (sampled >= ALPHA), sampled, 0u);
    skip_if_void(color);
    if HARDWARE_ALPHA {
        return to_unorm(color);
    }
    // The blend unit adds this to the canvas times one minus its alpha, which is only ever 0 or 1.
    let light = mingle(0u, color | ALPHA, shr(color, 24u));
    return to_unorm(light & pick(has(sprite.flags, ADD), ~ALPHA, 0xffffffffu));
}
