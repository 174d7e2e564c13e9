// What every drawing shader has bound.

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
    tiles: u32,
    first_run: u32,
    run_count: u32,
    forward: vec2<u32>,
    backward: vec2<u32>,
    tile_bits: vec2<u32>,
    blocks: u32,
    trees: u32,
    zoom: f32,
    line_bits: u32,
}

// How the present item is put on the page: the rows at which its tables start, the camera, the clip
// rectangle as signed pairs, and a pool's tick with its low word first.
struct Setting {
    details: u32,
    art: u32,
    camera: vec2<i32>,
    clip: vec2<u32>,
    now: vec2<u32>,
    zoomed: bool,
    // See `Page::treatment` in src/draw/light.
    treatment: u32,
}

var<private> setting: Setting;

@group(0) @binding(0) var<uniform> view: View;

// The other bindings are tables: one of texels, and one of rows, which holds items, details, frames,
// parts and runs. fetch-card.wgsl or fetch-software.wgsl declares them.
fn word(address: u32) -> u32 {
    return word_on_pages(address, view.line_bits);
}

// The pages of texels may be lower than other tables' are.
fn word_on_pages(address: u32, line_bits: u32) -> u32 {
    let line = shr(address, PAGE_BITS);
    let at = vec2(field(address, 0u, PAGE_BITS), field(line, 0u, line_bits));
    return load_texel(vec2<i32>(at), i32(shr(line, line_bits)));
}
