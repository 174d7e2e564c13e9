//! The drawing rules against real-number arithmetic, and what becomes of bad input.

mod allocation;
mod clean;
mod geometry;
mod order;
mod playing;
mod program;
mod refusals;

use quarrel::*;

fn render(scene: &Scene) -> Image {
    Renderer::new(Mode::Reference).unwrap().render(scene).unwrap()
}

/// Opaque texels that all differ, so that a pixel tells which one it shows.
fn numbered(size: [u32; 2]) -> Image {
    Image::from_fn(size, |at| Color::hex((at.y as u32) << 12 | at.x as u32)).unwrap()
}

fn stage(size: [u32; 2], art: &Image) -> (Scene, Sprite) {
    let atlas = Atlas::new();
    let frame = atlas.add_frame(&art.clone().into(), 0.0).unwrap();
    (Scene::new(&atlas, size).unwrap(), Sprite::new(frame))
}

/// The picture of one sprite alone.
fn alone(scene: &mut Scene, sprite: Sprite) -> Image {
    scene.clear();
    scene.draw(sprite).unwrap();
    render(scene)
}

fn visible(image: &Image) -> Image {
    image.crop(image.visible_bounds())
}

#[track_caller]
fn assert_names<T: std::fmt::Debug>(result: Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} should name {words:?}");
}
