// A coordinate below zero has wrapped round, so one comparison tests both ends.
fn inside(at: vec2<u32>, size: vec2<u32>) -> bool {
    return (at.x < size.x) & (at.y < size.y);
}
