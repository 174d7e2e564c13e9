// Which pixel of the world a zoomed canvas shows: the twin of src/draw/zoom.rs.

fn unzoomed(pixel: u32) -> u32 {
    return times(view.backward, 2u * pixel + 1u);
}

fn first_showing(pixel_of_world: i32) -> i32 {
    let world = u32(clamp(pixel_of_world, 0, i32(BEYOND)));
    var pixel = times(view.forward, world);
    pixel += pick(unzoomed(pixel) < world, 1u, 0u);
    return i32(pixel + pick(unzoomed(pixel) < world, 1u, 0u));
}

fn showing(world: vec4<i32>) -> vec4<i32> {
    return vec4(first_showing(world.x), first_showing(world.y), first_showing(world.z), first_showing(world.w));
}
