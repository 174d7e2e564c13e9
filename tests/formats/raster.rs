use gif::DisposalMethod;
use quarrel::{Art, Image, UVec2};

use crate::{BLUE, CLEAR, GREEN, RED, assert_refused, whole};
use quarrel::ErrorKind::*;

/// A frame of one row, in which 0 is clear, 1 red, 2 green and 3 blue.
pub fn row(left: u16, indices: &[u8], delay: u16, dispose: DisposalMethod) -> gif::Frame<'static> {
    let plain = gif::Frame::from_indexed_pixels(indices.len() as u16, 1, indices, Some(0));
    gif::Frame { left, delay, dispose, ..plain }
}

pub fn gif_file([width, height]: [u16; 2], frames: &[gif::Frame]) -> Vec<u8> {
    let palette = [0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255];
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette).unwrap();
    frames.iter().for_each(|frame| encoder.write_frame(frame).unwrap());
    encoder.into_inner().unwrap()
}

#[test]
fn a_gif_gives_every_frame_as_it_is_shown() {
    let frames = [
        row(0, &[1, 1, 0], 5, DisposalMethod::Keep),
        row(1, &[0, 2], 0, DisposalMethod::Previous),
        row(0, &[3], 20, DisposalMethod::Background),
        row(2, &[0], 1, DisposalMethod::Keep),
    ];
    let file = gif_file([3, 1], &frames);
    let art = Art::decode(&file).unwrap();
    let shown: Vec<_> = art.frames.iter().map(|frame| whole(frame).pixels().to_vec()).collect();
    let want = [[RED, RED, CLEAR], [RED, RED, GREEN], [BLUE, RED, CLEAR], [CLEAR, RED, CLEAR]];
    assert_eq!(shown, want);
    assert_eq!((art.frames[3].offset, art.frames[3].image.size()), (UVec2::X, UVec2::ONE));
    let durations: Vec<_> = art.frames.iter().map(|frame| frame.duration.as_millis()).collect();
    assert_eq!(durations, [50, 100, 200, 10]);
    assert_eq!(Image::decode(&file).unwrap().pixels(), want[0]);
}

#[test]
fn oversized_images_are_refused() {
    let dot = row(0, &[1], 0, DisposalMethod::Keep);
    let many = gif_file([8192, 8192], &vec![dot.clone(); 3000]);
    assert_refused(&[("many.gif", &many)], OutOfRange, &["texels in all frames"]);
    assert_refused(&[("wide.gif", &gif_file([60_000, 1], &[dot]))], OutOfRange, &["60000"]);

    let mut wide = Vec::new();
    let image = image::GrayImage::new(20_000, 1);
    for format in [image::ImageFormat::Png, image::ImageFormat::Bmp] {
        wide.clear();
        image.write_to(&mut std::io::Cursor::new(&mut wide), format).unwrap();
        assert_refused(&[("wide", &wide)], OutOfRange, &["20000"]);
    }
}

#[test]
fn other_files_are_refused() {
    assert_refused(&[("empty.png", b"")], Damaged, &["not a PNG"]);
    assert_refused(&[("notes.txt", b"walk: 8 frames")], Damaged, &["not a PNG"]);
    assert_refused(&[("blank.gif", &gif_file([4, 4], &[]))], Damaged, &[]);
}

#[test]
fn a_parser_s_own_error_is_the_source() {
    use std::error::Error;

    let mut png = crate::noise([4, 4], 1).encode().unwrap();
    png[20] ^= 1;
    let error = crate::open(&[("a.png", &png)]).unwrap_err();
    assert!(error.source().unwrap().is::<image::ImageError>(), "{error}");
    let error = crate::open(&[("a.json", b"{")]).unwrap_err();
    assert!(error.source().unwrap().is::<serde_json::Error>(), "{error}");
}
