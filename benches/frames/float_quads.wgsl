// The usual sprite shader: a float quad, a nearest sampler and hardware blending.

struct Instance {
    @location(0) at: vec2<f32>,
    // Pixels. A negative width flips the sprite.
    @location(1) size: vec2<f32>,
    @location(2) angle: f32,
    // Left, top, right and bottom in the atlas, from 0 to 1.
    @location(3) uv_rect: vec4<f32>,
    @location(4) tint: vec4<f32>,
}

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) @interpolate(flat, either) tint: vec4<f32>,
}

override canvas_width: f32;
override canvas_height: f32;

@group(0) @binding(0) var atlas: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32, sprite: Instance) -> Varyings {
    let corner: vec2<f32> = vec2<f32>(f32(index & 1u), f32(index >> 1u));
    let offset: vec2<f32> = (corner - 0.5) * sprite.size;
    let axis: vec2<f32> = vec2<f32>(cos(sprite.angle), sin(sprite.angle));
    let pixel: vec2<f32> = sprite.at + offset.x * axis + offset.y * vec2<f32>(-axis.y, axis.x);
    let position: vec4<f32> = vec4<f32>(pixel.x * 2.0 / canvas_width - 1.0, 1.0 - pixel.y * 2.0 / canvas_height, 0.0, 1.0);
    return Varyings(position, mix(sprite.uv_rect.xy, sprite.uv_rect.zw, corner), sprite.tint);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    return textureSample(atlas, nearest, in.uv) * in.tint;
}
