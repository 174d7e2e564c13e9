//! Text, shapes, maps and the scene file, drawn by the reference.

#![cfg(all(feature = "bmfont", feature = "scene-file", feature = "tiled"))]

mod bmfont;
mod damage;
mod drawables;
mod font_writer;
mod grids;
mod ldtk_art;
mod levels;
mod maps;
mod ownership;
mod points;
mod saving;
mod scene_file;
mod shapes;
mod spans;
mod text;
mod tiled;
mod ttf;
mod zoom;

use quarrel::ErrorKind::*;
use quarrel::*;

const RED: Color = Color::hex(0xff0000);
const BLUE: Color = Color::hex(0x0000ff);
const HALF: Color = Color::WHITE.with_alpha(128);

fn render(scene: &Scene) -> Image {
    Renderer::new(Mode::Reference).unwrap().render(scene).unwrap()
}

fn picture(atlas: &Atlas, size: [u32; 2], draw: impl FnOnce(&mut Scene) -> Result) -> Image {
    let mut scene = Scene::new(atlas, size).unwrap();
    draw(&mut scene).unwrap();
    render(&scene)
}

/// Random opaque colours.
fn noise(size: [u32; 2], seed: u64) -> Image {
    let mut rng = fastrand::Rng::with_seed(seed);
    Image::from_fn(size, |_| Color::hex(rng.u32(..1 << 24))).unwrap()
}

fn frame(atlas: &Atlas, image: &Image) -> Frame {
    atlas.add_frame(&image.clone().into(), 0.0).unwrap()
}

fn sprite_count(scene: &Scene) -> usize {
    format!("{scene:?}").split(' ').nth(1).unwrap().parse().unwrap()
}

#[track_caller]
fn assert_pixels(got: &Image, mut want: impl FnMut(IVec2) -> Color) {
    got.bounds().pixels().for_each(|at| assert_eq!(got.get(at), Some(want(at)), "at {at}"));
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("it was accepted, not refused with {words:?}") };
    let message = error.to_string();
    words.iter().for_each(|word| assert!(message.contains(word), "{message:?} lacks {word:?}"));
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    if let Err(error) = &result {
        assert_eq!(error.kind(), kind, "{error}");
    }
    assert_refused(result, words);
}

/// The text with `from`, which it must hold, changed once.
#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "there is no {from:?} to change");
    text.replacen(from, to, 1)
}

/// A text file as it may be saved: with a byte order mark and CRLF, in UTF-8 and in UTF-16.
fn resaved(text: &str) -> [Vec<u8>; 2] {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()]
}
