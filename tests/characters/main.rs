//! Streaming, palettes and characters. Nothing here needs a GPU.

#[path = "../formats/aseprite_writer.rs"]
#[allow(dead_code, reason = "the tests of formats use the rest")]
mod aseprite_writer;
mod codes;
mod crowds;
mod drafts;
mod dressing;
mod layers;
mod reloading;
mod streaming;
mod styles;

use std::time::{Duration, Instant};

use quarrel::ErrorKind::*;
use quarrel::*;

const RED: Color = Color::hex(0xff0000);
const GREEN: Color = Color::hex(0x00ff00);
const BLUE: Color = Color::hex(0x0000ff);
const NONE: Color = Color::TRANSPARENT;
const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/wardrobe");

/// Rows of texels with `/` between: r, g, b, w and k are colours, and anything else is clear.
fn image(rows: &str) -> Image {
    let rows: Vec<_> = rows.split('/').map(str::as_bytes).collect();
    let color = |at: IVec2| match rows[at.y as usize][at.x as usize] {
        b'r' => RED,
        b'g' => GREEN,
        b'b' => BLUE,
        b'w' => Color::WHITE,
        b'k' => Color::BLACK,
        _ => NONE,
    };
    Image::from_fn([rows[0].len() as u32, rows.len() as u32], color).unwrap()
}

fn png(rows: &str) -> Vec<u8> {
    image(rows).encode().unwrap()
}

fn render(scene: &Scene) -> Image {
    Renderer::new(Mode::Reference).unwrap().render(scene).unwrap()
}

/// The picture as [`image`] reads it, with `?` for any other colour.
fn text(scene: &Scene) -> String {
    let picture = render(scene);
    let known = image("rgbwk.");
    let letter = |color| known.pixels().iter().position(|known| known == color).unwrap_or(6);
    let row = |row| {
        Vec::from_iter(<[Color]>::iter(row).map(|color| &"rgbwk.?"[letter(color)..][..1])).concat()
    };
    Vec::from_iter(picture.pixels().chunks(picture.size().x as usize).map(row)).join("/")
}

fn stage(size: [u32; 2], budget: usize) -> (Scene, Streamer) {
    let atlas = Atlas::new();
    (Scene::new(&atlas, size).unwrap(), Streamer::new(&atlas, budget))
}

fn next_frame(scene: &mut Scene, streamer: &Streamer) {
    scene.clear();
    let failures = streamer.update();
    assert!(failures.is_empty(), "{failures:?}");
}

/// Each path in the manifest spells its own picture, as [`image`] reads it.
fn spelled(streamer: &Streamer, manifest: &str) -> Result<Wardrobe> {
    Wardrobe::in_memory(streamer, manifest, |path| Some(png(path)))
}

/// Waits for another thread. The limit only keeps a fault from hanging the tests.
fn eventually(mut done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !done() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    let message = error.to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}
