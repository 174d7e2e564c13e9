// Each word travels as two floats of 16 bits each.
struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) point: vec2<f32>,
    @location(1) @interpolate(flat, either) a_low: vec4<f32>,
    @location(2) @interpolate(flat, either) a_high: vec4<f32>,
    @location(3) @interpolate(flat, either) b_low: vec4<f32>,
    @location(4) @interpolate(flat, either) b_high: vec4<f32>,
    @location(5) @interpolate(flat, either) c_low: vec4<f32>,
    @location(6) @interpolate(flat, either) c_high: vec4<f32>,
    @location(7) @interpolate(flat, either) d_low: vec4<f32>,
    @location(8) @interpolate(flat, either) d_high: vec4<f32>,
}

fn lows(row: vec4<u32>) -> vec4<f32> {
    return vec4<f32>(row & vec4(0xffffu));
}

fn highs(row: vec4<u32>) -> vec4<f32> {
    return vec4<f32>(vec4(shr(row.x, 16u), shr(row.y, 16u), shr(row.z, 16u), shr(row.w, 16u)));
}

fn whole(low: vec4<f32>, high: vec4<f32>) -> vec4<u32> {
    return vec4<u32>(low) | (vec4<u32>(high) << vec4(16u));
}

fn send(position: vec4<f32>, point: vec2<f32>, rows: PlacedRows) -> Varyings {
    return Varyings(
        position, point,
        lows(rows.a), highs(rows.a), lows(rows.b), highs(rows.b),
        lows(rows.c), highs(rows.c), lows(rows.d), highs(rows.d),
    );
}

fn receive(in: Varyings) -> Placed {
    return placed_from(
        whole(in.a_low, in.a_high),
        whole(in.b_low, in.b_high),
        whole(in.c_low, in.c_high),
        whole(in.d_low, in.d_high),
    );
}
