fn quad_corner(index: u32) -> vec2<f32> {
    var corners = array(vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0));
    return corners[index];
}
