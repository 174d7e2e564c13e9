// How a software driver's tiles read the tables. Mesa's drivers call a function for each load from
// a sampled texture, and do one from a storage texture in line.

@group(0) @binding(1) var texels: texture_storage_2d_array<r32uint, read>;
@group(0) @binding(2) var rows: texture_storage_2d_array<rgba32uint, read>;
@group(1) @binding(3) var placed_rows: texture_storage_2d_array<rgba32uint, read>;

fn load_texel(at: vec2<i32>, layer: i32) -> u32 {
    return textureLoad(texels, at, layer).x;
}

fn row_at(index: u32) -> vec4<u32> {
    return textureLoad(rows, on_page(index), page(index));
}

fn placed_row(index: u32) -> vec4<u32> {
    return textureLoad(placed_rows, on_page(index), page(index));
}
