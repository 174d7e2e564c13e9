// How the tables are read, everywhere but in a software driver's tiles.

@group(0) @binding(1) var texels: texture_2d_array<u32>;
@group(0) @binding(2) var rows: texture_2d_array<u32>;
// Only the compute tiles have this. See bins.wgsl.
@group(1) @binding(3) var placed_rows: texture_2d_array<u32>;

// One function a table, because some drivers mishandle a texture that is passed as an argument.
fn load_texel(at: vec2<i32>, layer: i32) -> u32 {
    return textureLoad(texels, at, layer, 0).x;
}

fn row_at(index: u32) -> vec4<u32> {
    return textureLoad(rows, on_page(index), page(index), 0);
}

fn placed_row(index: u32) -> vec4<u32> {
    return textureLoad(placed_rows, on_page(index), page(index), 0);
}
