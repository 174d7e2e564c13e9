// A pixel's centre is half a pixel from going wrong, which is far more than interpolation loses.
fn pixel_of(position: vec4<f32>, point: vec2<f32>) -> vec2<u32> {
    return vec2<u32>(point);
}
