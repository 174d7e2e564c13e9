// With `&&`, the branches in the tiles' sixteen copies take SwiftShader gigabytes to compile.
fn inside(at: vec2<u32>, size: vec2<u32>) -> bool {
    return (i32(at.x) >= 0) & (i32(at.y) >= 0) & (i32(at.x) < i32(size.x)) & (i32(at.y) < i32(size.y));
}
