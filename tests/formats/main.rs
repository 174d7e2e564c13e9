//! The art readers, on files that these tests make.

#![cfg(feature = "game")]

mod aseprite;
mod aseprite_writer;
mod atlas_json;
mod damage;
mod packed;
mod raster;
mod tags;

use std::path::Path;

use quarrel::{Art, ArtFrame, Color, ErrorKind, Image, Result};

const RED: Color = Color::hex(0xff0000);
const GREEN: Color = Color::hex(0x00ff00);
const BLUE: Color = Color::hex(0x0000ff);
const CLEAR: Color = Color::TRANSPARENT;

/// The untrimmed frame.
fn whole(frame: &ArtFrame) -> Image {
    let texel = |at| frame.image.get(at - frame.offset.as_ivec2()).unwrap_or_default();
    Image::from_fn(frame.size, texel).unwrap()
}

/// Random opaque colours.
fn noise(size: [u32; 2], seed: u64) -> Image {
    let mut rng = fastrand::Rng::with_seed(seed);
    Image::from_fn(size, |_| Color::hex(rng.u32(..1 << 24))).unwrap()
}

/// Opens the first of these named files from memory.
fn open(files: &[(&str, &[u8])]) -> Result<Art> {
    Art::open_with(files[0].0, |name| files.iter().find(|file| file.0 == name).map(|file| file.1))
}

/// Writes the files into `folder`, and opens the first.
fn open_on_disk(folder: &Path, files: &[(&str, &[u8])]) -> Result<Art> {
    for (name, bytes) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    Art::open(folder.join(files[0].0))
}

/// Opening the first file must fail with this kind of error, its name and all of `words`.
#[track_caller]
fn assert_refused(files: &[(&str, &[u8])], kind: ErrorKind, words: &[&str]) {
    let Err(error) = open(files) else { panic!("{} was accepted", files[0].0) };
    assert_eq!(error.kind(), kind, "{error}");
    let message = error.to_string();
    for word in words.iter().chain([&files[0].0]) {
        assert!(message.contains(word), "{message:?} does not mention {word:?}");
    }
}
