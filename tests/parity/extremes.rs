//! Scenes at the edges of the renderers' capacities.

use std::f64::consts::TAU;

use fastrand::Rng;
use quarrel::*;

use crate::Case;

pub const CASES: &[Case] = &[
    ("a sweep of 65536 angles", sweep),
    ("one sprite over every tile of a canvas in pieces", blanket),
    ("a frame that spans pages", huge_frame),
    ("sprites at the limits of scale and reach", far_reaching),
    ("beams on a small canvas", || beams([150, 90], 1.0)),
    ("beams on a zoomed canvas", || beams([640, 360], 2.7)),
    ("beams on a canvas zoomed out", || beams([900, 500], 0.3)),
    ("beams on a wide canvas", || beams([1280, 720], 1.0)),
    ("beams on the largest tiles", || beams([1920, 1080], 1.0)),
    ("figures of the most parts with outlines", heavy_figures),
    ("thousands of small pools between sprites", many_pools),
    ("a blank frame at any scale", blank),
    ("an empty scene", || Scene::new(&Atlas::new(), [5, 3])),
];

/// What only tiles find hard.
pub const PILES: &[Case] = &[
    ("a million sprites on one tile", pile),
    ("a crowd that fills a card's batch", crowd),
    ("seventy thousand translucent sprites on one tile", glowing_pile),
];

fn noise(size: [u32; 2], holes: u8, scene: &Scene) -> Result<Frame> {
    let mut rng = Rng::with_seed(size[0].into());
    let image = Image::from_fn(size, |_| {
        Color::hex(rng.u32(..)).with_alpha(if rng.u8(..) < holes { 0 } else { 255 })
    })?;
    scene.atlas().add_frame(&image.into(), 0.0)
}

fn opaque(size: [u32; 2]) -> Result<Scene> {
    let mut scene = Scene::new(&Atlas::new(), size)?;
    scene.set_background(Color::hex(0x203040));
    Ok(scene)
}

/// Long, thin sprites, most of whose box every renderer skips. A card's tiles grow with the canvas.
fn beams(size: [u32; 2], zoom: f64) -> Result<Scene> {
    let (mut scene, mut rng) = (opaque(size)?, Rng::with_seed(size[0].into()));
    scene.set_camera(Camera { zoom, ..Camera::default() })?;
    let frames = [[700, 2], [1, 150], [60, 50]].map(|size| noise(size, 30, &scene));
    let frames = frames.into_iter().collect::<Result<Vec<_>>>()?;
    for index in 0..60 {
        let at = DVec2::new(rng.f64(), rng.f64()) * scene.size().as_dvec2() / zoom;
        // Some lie a hair off level or upright, where a slope is huge.
        let off = [rng.f64() * TAU, 6e-6, -1e-3][rng.usize(..3)];
        let beam =
            Sprite::new(frames[index % 3]).at(at).angle(f64::from(rng.u8(..4)) * TAU / 4.0 + off);
        let stretch = [1.0, 0.4, 3.3, 80.0][rng.usize(..4)];
        let beam = beam.scale(if index % 3 == 0 { [stretch, 1.0] } else { [1.0, stretch] });
        scene.draw(match index % 5 {
            0 => beam.outline(Color::WHITE),
            1 => beam.blend(Blend::Add),
            _ => beam.flip_x(rng.bool()),
        })?;
    }
    Ok(scene)
}

/// More sprites than a card takes in one batch, each of which leaves a mark.
fn crowd() -> Result<Scene> {
    let (mut scene, mut rng) = (opaque([640, 480])?, Rng::with_seed(4));
    let speck = Sprite::new(noise([2, 1], 0, &scene)?);
    for _ in 0..230_000 {
        let tint = Color::hex(rng.u32(..)).with_alpha(if rng.bool() { 255 } else { 128 });
        scene.draw(speck.at(IVec2::new(rng.i32(0..640), rng.i32(0..480))).tint(tint))?;
    }
    Ok(scene)
}

/// No sprite overlaps another, so a wrong pixel at any angle shows.
fn sweep() -> Result<Scene> {
    let mut scene = opaque([256 * 7, 256 * 7])?;
    let frame = noise([5, 3], 0, &scene)?;
    for step in 0..65_536 {
        let at = IVec2::new(step % 256, step / 256) * 7 + 3;
        scene.draw(Sprite::new(frame).at(at).angle(f64::from(step) * TAU / 65_536.0))?;
    }
    Ok(scene)
}

/// Some pixels are covered only by the very first sprites, so every batch must be walked.
fn pile() -> Result<Scene> {
    let mut scene = opaque([8, 4])?;
    let dot = noise([1, 1], 0, &scene)?;
    for index in 0..1_000_000 {
        let pixel = index / 31_250;
        scene.draw(
            Sprite::new(dot)
                .at([f64::from(pixel % 8), f64::from(pixel / 8)])
                .tint(Color::hex(index * 977)),
        )?;
    }
    Ok(scene)
}

fn glowing_pile() -> Result<Scene> {
    let mut scene = opaque([8, 4])?;
    let (dot, mut rng) = (noise([1, 1], 0, &scene)?, Rng::with_seed(3));
    for index in 0..70_000 {
        let (pixel, tint) = (index / 2200, Color::hex(rng.u32(..)).with_alpha(rng.u8(..3)));
        scene.draw(Sprite::new(dot).at([f64::from(pixel % 8), f64::from(pixel / 8)]).tint(tint))?;
    }
    Ok(scene)
}

/// Wider than the least texture that a device offers, and taller than the tiles draw at once.
fn blanket() -> Result<Scene> {
    let mut scene = opaque([2100, 1200])?;
    let frame = noise([90, 70], 60, &scene)?;
    scene.draw(Sprite::new(frame).at([1000.0, 600.0]).scale([40.0, 40.0]).angle(0.3))?;
    for x in 0..50 {
        scene.draw(
            Sprite::new(frame)
                .at([2100.0 - f64::from(x) * 3.0, 1200.0 - f64::from(x) * 24.0])
                .angle(x),
        )?;
    }
    Ok(scene)
}

fn huge_frame() -> Result<Scene> {
    let mut scene = opaque([300, 200])?;
    let (huge, after) = (noise([4096, 1030], 30, &scene)?, noise([9, 9], 30, &scene)?);
    scene.draw(Sprite::new(huge).at([150.0, 100.0]).scale([0.07, 0.15]).angle(0.1))?;
    scene.draw(Sprite::new(huge).at([100.0, 100.0]).pivot([4096.0, 1030.0]).angle(-0.2))?;
    scene.draw(Sprite::new(after).at([200.0, 150.0]).angle(1.0))?;
    Ok(scene)
}

fn far_reaching() -> Result<Scene> {
    let mut scene = opaque([200, 150])?;
    let (beam, block, mut rng) =
        (noise([4096, 2], 0, &scene)?, noise([4, 4], 40, &scene)?, Rng::with_seed(4));
    scene.draw(
        Sprite::new(block).at([100.0, 70.0]).scale([limits::SCALE, limits::SCALE]).angle(1.0),
    )?;
    for _ in 0..60 {
        let (angle, near) = (rng.f64() * TAU, DVec2::new(rng.f64() * 200.0, rng.f64() * 150.0));
        let back = |pixels: f64| near - DVec2::from_angle(angle) * pixels;
        scene.draw(
            Sprite::new(beam).pivot([0.0, 1.0]).scale([16.0, 2.0]).angle(angle).at(back(65_500.0)),
        )?;
        scene.draw(
            Sprite::new(block)
                .pivot([-16_000.0, 2.0])
                .scale([4.0, 4.0])
                .angle(angle)
                .at(back(64_000.0)),
        )?;
        scene.draw(
            Sprite::new(block).pivot([1.5, 1.5]).scale([0.000_25, 9000.0]).angle(angle).at(near),
        )?;
    }
    Ok(scene)
}

fn heavy_figures() -> Result<Scene> {
    let mut scene = opaque([40, 40])?;
    let frame = noise([12, 12], 252, &scene)?;
    let parts: Vec<Part> = (0..limits::PARTS as i32)
        .map(|index| Part { offset: IVec2::new(index % 3, index % 2), ..frame.into() })
        .collect();
    for index in 0..40 {
        scene.draw_figure(
            Sprite::new(frame).at([20.0, 20.0]).angle(index).outline(Color::hex(index * 99_991)),
            &parts,
        )?;
    }
    Ok(scene)
}

fn many_pools() -> Result<Scene> {
    let mut scene = opaque([120, 90])?;
    let frame = noise([5, 3], 40, &scene)?;
    for index in 0..2000 {
        let (mut pool, at) =
            (Pool::new(scene.atlas(), 1)?, IVec2::new(index * 7 % 120, index * 11 % 89));
        let look = pool.add_look(frame)?;
        pool.spawn(0.0, Shot::new(look).at(at).velocity([f64::from(index % 9), 3.0]))?;
        scene.draw_pool(&pool, 0.5, 0)?;
        scene.draw(Sprite::new(frame).at(at + 2))?;
    }
    Ok(scene)
}

fn blank() -> Result<Scene> {
    let mut scene = opaque([20, 20])?;
    let frame =
        scene.atlas().add_frame(&Image::from_fn([4, 4], |_| Color::TRANSPARENT)?.into(), 0.0)?;
    for (scale, angle) in
        [1.0, 8.0, 16_000.0].into_iter().flat_map(|scale| [(scale, 0.0), (scale, 0.5)])
    {
        let sprite = Sprite::new(frame).at([10.0, 10.0]).scale([scale, scale]).angle(angle);
        scene.draw(sprite)?;
        scene.draw(sprite.rotation(Rotation::Clean).outline(Color::WHITE))?;
    }
    Ok(scene)
}
