//! Named scenes of projectiles.

use std::time::Duration;

use fastrand::Rng;
use quarrel::*;

use crate::Case;

pub const CASES: &[Case] = &[
    ("shot-patterns", || patterns(Color::WHITE)),
    ("translucent-shots", || patterns(Color::WHITE.with_alpha(150))),
    ("shots-at-the-limits", at_the_limits),
    ("sorted-and-clipped-shots", sorted_and_clipped),
    ("particles", || particles(true)),
    ("opaque-particles", || particles(false)),
];

pub const WEEK: f64 = 7.0 * 86_400.0;
const SIZE: [u32; 2] = [128, 96];

/// An empty scene, and a pool with a still, an animated and a styled look.
pub fn start() -> Result<(Scene, Pool, [Shot; 3])> {
    let atlas = Atlas::new();
    let arrow = |head: u32| {
        let image = Image::from_fn([9, 5], |at| match (at.x, (at.y - 2).abs()) {
            (x @ 6.., off) if off <= 8 - x => Color::hex(head),
            (_, 0) => Color::hex(0xc98d52),
            _ => Color::TRANSPARENT,
        })?;
        atlas.add_frame(&image.into(), 0.0)
    };
    let frames = [arrow(0xfff4d6)?, arrow(0xe55a3a)?, arrow(0x4fa8d4)?];
    let steps = frames.into_iter().zip([100, 50, 150].map(Duration::from_millis));
    let styled = Sprite::new(frames[1]).scale([1.5, -1.5]).outline(Color::BLACK);
    let mut pool = Pool::new(&atlas, 5000)?;
    let looks = [
        pool.add_look(frames[0])?,
        pool.add_animated_look(frames[0], &Animation::new(steps, Direction::PingPong, None)?)?,
        pool.add_look(styled.rotation(Rotation::Clean))?,
    ];
    let mut scene = Scene::new(&atlas, SIZE)?;
    scene.set_background(Color::hex(0x281e3c));
    Ok((scene, pool, looks.map(Shot::new)))
}

fn patterns(tint: Color) -> Result<Scene> {
    let (mut scene, mut pool, shots) = start()?;
    let [still, animated, styled] = shots.map(|shot| shot.at([64.0, 48.0]).tint(tint));
    pool.spawn_all(0.0, still.velocity([42.0, 0.0]).ring(24))?;
    pool.spawn_all(0.0, animated.velocity([34.0, 0.0]).spiral(20, 0.5, 0.04))?;
    pool.spawn_all(0.0, styled.velocity([0.0, -75.0]).acceleration([0.0, 90.0]).fan(5, 1.9))?;
    pool.spawn_all(0.0, styled.velocity([-60.0, 40.0]).spin(-5.0).burst(3, 0.25))?;
    // One at rest, one at the top of a vertical throw, one stopped, one dead and one not yet born.
    pool.spawn(0.0, still.at([8.0, 8.0]).angle(1.0))?;
    pool.spawn(0.0, still.at([120.0, 40.0]).velocity([0.0, -64.0]).acceleration([0.0, 64.0]))?;
    let stopped = pool.spawn(0.0, still.at([100.0, 70.0]).velocity([40.0, 36.0]))?;
    pool.redirect(stopped, 0.5, [0.0, 0.0], [0.0, 0.0])?;
    pool.spawn_all(0.0, [styled.life(1.0), styled.delay(1.001)])?;
    scene.draw_pool(&pool, 1.0, 0)?;
    Ok(scene)
}

/// Shots that cross the world at full speed to arrive on the canvas, just after the clock's low
/// word has wrapped, among dead ones that a wrapping age would bring back.
fn at_the_limits() -> Result<Scene> {
    let ((mut scene, mut pool, shots), mut rng) = (start()?, Rng::with_seed(1));
    let (now, corner) = (148.0 * 4096.0 + 0.5, DVec2::new(8e6, -8e6));
    for index in 0..90 {
        let shot = shots[index % 3];
        let age = [60.0, 7.0, 3000.0][index / 30] * (0.5 + rng.f64() / 2.0);
        let mut way = || DVec2::new(rng.f64(), -rng.f64()) * (1.5e7 / age).min(limits::SPEED - 1.0);
        let (first, last) = (way(), way());
        let to = corner + DVec2::new(rng.f64() * 128.0, rng.f64() * 96.0);
        let flying = shot.at(to - (first + last) / 2.0 * age).velocity(first).delay(-age);
        let most = DVec2::splat(limits::ACCELERATION);
        let flying = flying.acceleration(((last - first) / age).clamp(-most, most));
        pool.spawn(now, if index % 4 == 0 { flying.spin(limits::SPIN) } else { flying })?;
    }
    for wraps in [1.0, 2.0, 147.0, 256.0] {
        let born = now - wraps * 4096.0 - 1.0;
        pool.spawn(-WEEK, shots[2].at(corner + 40.0).delay(born + WEEK).life(9.0))?;
    }
    scene.set_camera(Camera::at(corner))?;
    scene.draw_pool(&pool, now, 0)?;
    Ok(scene)
}

fn sorted_and_clipped() -> Result<Scene> {
    let (mut scene, mut pool, [_, animated, styled]) = start()?;
    let fan = |shot: Shot| shot.at([0.0, 48.0]).velocity([50.0, 0.0]).fan(14, 1.8);
    pool.spawn_all(WEEK, fan(styled).chain(fan(animated.delay(0.1))))?;
    let wall = scene
        .atlas()
        .add_frame(&Image::from_fn([40, 30], |_| Color::hex(0x4b8c48))?.into(), 0.0)?;
    scene.set_layer(1, Layer::Y_SORTED)?;
    scene.draw(Sprite::new(wall).at([45.0, 48.0]).layer(1))?;
    scene.draw_pool(&pool, WEEK + 1.0, 1)?;
    scene.set_clip(Rect::new(70, 20, 28, 50));
    scene.draw_pool(&pool, WEEK + 2.0, 0)?;
    Ok(scene)
}

/// Sparks, a plume of smoke, rain, and a row of arrows that shows a whole life from left to right.
fn particles(fading: bool) -> Result<Scene> {
    let (mut scene, mut pool, _) = start()?;
    let atlas = scene.atlas().clone();
    let disc = Image::from_fn([7, 7], |at| match (at - 3).length_squared() {
        ..=10 => Color::WHITE,
        _ => Color::TRANSPARENT,
    })?;
    let disc = atlas.add_frame(&disc.into(), 0.0)?;
    let dash = atlas.add_frame(&Image::from_fn([4, 1], |_| Color::WHITE)?.into(), 0.0)?;
    let fire = [0xfff4d6, 0xffc040, 0xe55a3a, 0x602030].map(Color::hex);
    let mut add = |particle: Particle| {
        let look = if fading { particle.opacity([1.0, 0.8, 0.0]) } else { particle };
        pool.add_look(look).map(Shot::new)
    };
    let spark = add(Particle::new(Sprite::new(dash).blend(Blend::Add)).tint(fire))?;
    let smoke = add(Particle::new(disc).tint([fire[2], Color::hex(0x808090)]).scale([0.3, 2.0]))?;
    let rain = add(Particle::new(Sprite::new(dash).tint(Color::hex(0x4fa8d4))))?;
    let outlined = Sprite::new(disc).outline(Color::BLACK);
    let life = add(Particle::new(outlined).tint(Curve::steps(fire)).scale([0.0, 1.5, 0.5]))?;

    let rain = rain.at([64.0, -4.0]).velocity([-30.0, 110.0]).life(0.7).scatter(40, 1);
    pool.emit(WEEK, rain.in_box([160.0, 0.0]).delay(1.3..2.0))?;
    let smoke = smoke.at([88.0, 76.0]).velocity([0.0, -60.0]).acceleration([14.0, -16.0]).drag(1.5);
    pool.emit(WEEK, smoke.life(2.0).scatter(30, 2).spread(0.6).delay(0.0..2.0).scale(0.6..1.1))?;
    let spark = spark.at([36.0, 36.0]).acceleration([0.0, 60.0]).drag(5.0).delay(1.6);
    pool.emit(WEEK, spark.scatter(70, 3).spread(6.3).speed(30.0..170.0).life(0.45..1.5))?;
    let life = life.at([4.0, 88.0]).velocity([60.0, 0.0]).life(2.0);
    pool.emit(WEEK, life.burst(11, 0.18))?;
    scene.draw_pool(&pool, WEEK + 2.0, 0)?;
    Ok(scene)
}
