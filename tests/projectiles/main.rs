//! Pools, aiming, hits and picking, with no GPU.

mod ballistics;
mod bounces;
mod flight;
mod hits;
mod looks;
mod particles;
mod patterns;
mod picking;
mod pixels;
mod pool;
mod pushing;
mod recipes;

use std::fmt::Debug;

use fastrand::Rng;
use quarrel::*;

const STEP: f64 = 1.0 / 60.0;
const WEEK: f64 = 7.0 * 86_400.0;

fn block(atlas: &Atlas, size: [u32; 2], color: Color) -> Frame {
    atlas.add_frame(&Image::from_fn(size, |_| color).unwrap().into(), 0.0).unwrap()
}

/// A pool, and a shot that is one white pixel.
fn dots(capacity: usize) -> (Pool, Shot) {
    let atlas = Atlas::new();
    let mut pool = Pool::new(&atlas, capacity).unwrap();
    let look = pool.add_look(block(&atlas, [1, 1], Color::WHITE)).unwrap();
    (pool, Shot::new(look))
}

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

fn point(rng: &mut Rng, reach: f64) -> DVec2 {
    DVec2::new(between(rng, -reach, reach), between(rng, -reach, reach))
}

fn render(scene: &Scene) -> Image {
    Renderer::new(Mode::Reference).unwrap().render(scene).unwrap()
}

/// The pool at `time`, on 32x32 pixels whose middle is the world position `center`.
fn picture(pool: &Pool, time: f64, center: DVec2) -> Image {
    let mut scene = Scene::new(pool.atlas(), [32, 32]).unwrap();
    scene.set_camera(Camera::at(center - 16.0)).unwrap();
    scene.draw_pool(pool, time, 0).unwrap();
    render(&scene)
}

#[track_caller]
fn refused<T: Debug>(result: Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} in {message:?}");
}
