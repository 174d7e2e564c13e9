struct PlacedRows {
    a: vec4<u32>,
    b: vec4<u32>,
    c: vec4<u32>,
    d: vec4<u32>,
}

alias Placed = u32;

fn placed_from(a: vec4<u32>, b: vec4<u32>, c: vec4<u32>, d: vec4<u32>) -> Placed {
    return a.x + b.y + c.z + d.w - 6u;
}

@vertex
fn vertex(@location(0) position: vec4<f32>, @location(1) point: vec2<f32>) -> Varyings {
    let texel = textureLoad(inputs, vec2<i32>(point), 0);
    // The rows differ, so that mixing them up shows.
    return send(position, point, PlacedRows(texel, texel + 1u, texel + 2u, texel + 3u));
}

@fragment
fn fragment(in: Varyings) -> @location(0) u32 {
    return receive(in);
}
