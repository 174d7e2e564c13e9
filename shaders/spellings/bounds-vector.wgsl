fn inside(at: vec2<u32>, size: vec2<u32>) -> bool {
    return all(at < size);
}
