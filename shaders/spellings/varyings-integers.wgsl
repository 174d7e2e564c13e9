struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec2<f32>,
    @location(1) @interpolate(flat, either) a: vec4<u32>,
    @location(2) @interpolate(flat, either) b: vec4<u32>,
    @location(3) @interpolate(flat, either) c: vec4<u32>,
    @location(4) @interpolate(flat, either) d: vec4<u32>,
}

fn send(position: vec4<f32>, point: vec2<f32>, rows: PlacedRows) -> Varyings {
    return Varyings(position, point, rows.a, rows.b, rows.c, rows.d);
}

fn receive(in: Varyings) -> Placed {
    return placed_from(in.a, in.b, in.c, in.d);
}
