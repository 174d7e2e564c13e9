//! Streaming and hot reload in long play. What is kept is held against the same thing made afresh.

mod budgets;
mod following;
mod live;
mod wardrobes;
mod watching;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use quarrel::*;

const MODES: [Loading; 3] = [Loading::Wait, Loading::InUpdate, Loading::Background];

/// Random opaque colours, with some texels clear.
fn noise(size: impl Into<UVec2>, rng: &mut Rng) -> Image {
    let color =
        |_| if rng.u8(..5) == 0 { Color::TRANSPARENT } else { Color::hex(rng.u32(..1 << 24)) };
    Image::from_fn(size, color).unwrap()
}

fn write_png(path: impl AsRef<Path>, image: &Image) -> Result {
    Ok(fs::write(path, image.encode()?)?)
}

fn picture(atlas: &Atlas, size: [u32; 2], draw: impl FnOnce(&mut Scene) -> Result) -> Image {
    let mut scene = Scene::new(atlas, size).unwrap();
    draw(&mut scene).unwrap();
    Renderer::new(Mode::Reference).unwrap().render(&scene).unwrap()
}

/// Waits for another thread. The limit only keeps a fault from hanging the tests.
#[track_caller]
fn eventually(mut done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !done() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Updates until nothing is loading, and gives the numbers of failures and of reloads.
fn settle(streamer: &Streamer) -> (usize, usize) {
    let (mut failures, mut reloads) = (0, 0);
    eventually(|| {
        let update = streamer.update();
        (failures, reloads) = (failures + update.len(), reloads + update.reloaded().len());
        streamer.progress().is_done()
    });
    (failures, reloads)
}
