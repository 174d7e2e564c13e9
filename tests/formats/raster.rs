use gif::DisposalMethod;
use image::ImageFormat;
use quarrel::{Art, Color, Image, Tag, UVec2};

use crate::aseprite_writer::rgba;
use crate::{BLUE, CLEAR, GREEN, RED, assert_refused, noise, whole};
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
fn a_gif_plays_as_often_as_it_says_and_may_lack_its_closing_byte() {
    let mut file = gif_file([1, 1], &[1, 2].map(|index| row(0, &[index], 5, DisposalMethod::Keep)));
    let art = Art::decode(&file).unwrap();
    assert_eq!((&*art.tags[0].name, &*art.tags[0].frames), (Tag::ALL, &[0, 1][..]));
    assert_eq!(art.animation(&art.tags[0]).unwrap().duration(), Some(0.1));
    file.pop();
    assert_eq!(Art::decode(&file).unwrap(), art);

    let mut encoder = gif::Encoder::new(Vec::new(), 1, 1, &[0; 6]).unwrap();
    encoder.set_repeat(gif::Repeat::Infinite).unwrap();
    encoder.write_frame(&row(0, &[1], 5, DisposalMethod::Keep)).unwrap();
    assert_eq!(Art::decode(&encoder.into_inner().unwrap()).unwrap().tags[0].repeat, None);
}

/// Three texels wide. With `cover`, a picture that is no frame comes first.
pub fn apng_file(cover: bool) -> Vec<u8> {
    use png::{BlendOp::*, DisposeOp};
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(4, 2).unwrap();
    encoder.set_sep_def_img(cover).unwrap();
    let mut writer = encoder.write_header().unwrap();
    if cover {
        writer.write_image_data(rgba(&[GREEN; 3])).unwrap();
    }
    for (left, texels, blend, dispose) in [
        (0, &[RED, RED, RED][..], Source, DisposeOp::None),
        (0, &[CLEAR, BLUE.with_alpha(51)], Over, DisposeOp::Background),
        (1, &[GREEN, CLEAR], Source, DisposeOp::Previous),
        (0, &[BLUE], Over, DisposeOp::None),
    ] {
        writer.reset_frame_position().unwrap();
        writer.set_frame_dimension(texels.len() as u32, 1).unwrap();
        writer.set_frame_position(left, 0).unwrap();
        writer.set_frame_delay(1, 8).unwrap();
        writer.set_blend_op(blend).unwrap();
        writer.set_dispose_op(dispose).unwrap();
        writer.write_image_data(rgba(texels)).unwrap();
    }
    writer.finish().unwrap();
    file
}

#[test]
fn an_animated_png_gives_every_frame_as_it_is_shown() {
    for cover in [false, true] {
        let art = Art::decode(&apng_file(cover)).unwrap();
        let shown: Vec<_> = art.frames.iter().map(|frame| whole(frame).pixels().to_vec()).collect();
        let mixed = Color::hex(0xcc0033);
        assert_eq!(shown, [[RED; 3], [RED, mixed, RED], [CLEAR, GREEN, CLEAR], [BLUE, CLEAR, RED]]);
        assert_eq!(art.animation(&art.tags[0]).unwrap().duration(), Some(1.0));
    }
}

pub fn encoded(picture: &Image, format: ImageFormat) -> Vec<u8> {
    let (size, mut file) = (picture.size(), std::io::Cursor::new(Vec::new()));
    let whole = image::RgbaImage::from_raw(size.x, size.y, rgba(picture.pixels()).to_vec());
    let whole = image::DynamicImage::from(whole.unwrap());
    let whole = if format == ImageFormat::Jpeg { whole.to_rgb8().into() } else { whole };
    whole.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Two frames of 5x4, which last 40 ms each and play three times.
pub fn animated_webp() -> Vec<u8> {
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let frame = |seed| {
        let still = encoded(&noise([5, 4], seed), ImageFormat::WebP);
        chunk(b"ANMF", &[&[0, 0, 0, 0, 0, 0, 4, 0, 0, 3, 0, 0, 40, 0, 0, 2], &still[12..]].concat())
    };
    let head =
        [chunk(b"VP8X", &[0x12, 0, 0, 0, 4, 0, 0, 3, 0, 0]), chunk(b"ANIM", &[0, 0, 0, 0, 3, 0])];
    chunk(b"RIFF", &[b"WEBP".to_vec(), head.concat(), frame(0), frame(1)].concat())
}

#[test]
fn jpeg_webp_tga_and_qoi_are_told_by_their_contents() {
    let mut picture = noise([7, 5], 1);
    picture.pixels_mut()[3].a = 77;
    for format in [ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Qoi] {
        assert_eq!(Art::decode(&encoded(&picture, format)).unwrap(), picture.clone().into());
    }
    let art = Art::decode(&animated_webp()).unwrap();
    assert_eq!(
        Vec::from_iter(art.frames.iter().map(whole)),
        [0, 1].map(|seed| noise([5, 4], seed))
    );
    assert_eq!(art.animation(&art.tags[0]).unwrap().duration(), Some(0.24));

    let grey = |size| Image::from_fn(size, |_| Color::hex(0x808080)).unwrap();
    let jpeg = encoded(&grey([16, 8]), ImageFormat::Jpeg);
    assert_eq!(Image::decode(&jpeg).unwrap(), grey([16, 8]));
    let turn =
        b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    assert_eq!(Image::decode(&[&jpeg[..2], turn, &jpeg[2..]].concat()).unwrap(), grey([8, 16]));
}

#[test]
fn a_vast_canvas_costs_only_what_is_drawn_on_it() {
    let dot = [row(0, &[1], 0, DisposalMethod::Keep)];
    let [large, vast] = [8192, 16_384].map(|side| gif_file([side; 2], &dot));
    let spent = allocation_counter::measure(|| {
        assert_eq!(Art::decode(&large).unwrap().frames[0].size, UVec2::splat(8192));
        assert_eq!(Art::decode(&vast).unwrap_err().kind(), OutOfRange);
        assert_eq!(Image::decode(&vast).unwrap_err().kind(), OutOfRange);
    });
    assert!(spent.bytes_max < 1 << 20, "{spent:?}");
}

#[test]
fn art_that_no_frame_can_hold_is_refused_before_it_is_decoded() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let png = Image::from_fn([9000, 64], |_| RED).unwrap().encode().unwrap();
    std::fs::write(&file, png).unwrap();
    let spent = allocation_counter::measure(|| {
        assert_eq!(quarrel::Atlas::new().load(&file).unwrap_err().kind(), OutOfRange);
    });
    assert!(spent.bytes_max < 1 << 20, "{spent:?}");
    assert_eq!(
        Art::open(&file).unwrap().cut(quarrel::Grid::new([90, 64])).unwrap().frames.len(),
        100
    );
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
    assert_refused(&[("empty.png", b"")], Damaged, &["an empty file"]);
    assert_refused(&[("notes.txt", b"walk: 8 frames")], Damaged, &["not a PNG"]);
    for (bytes, name) in [
        (&b"\0\x01\0\0\0\x0c\0\x80"[..], "TrueType"),
        (b"8BPS\0\x01", "Photoshop"),
        (b"<?xml version='1.0'?><map/>", "a Tiled map"),
        (br#"{"jsonVersion": "1.5.3"}"#, "an LDtk project"),
        (b"info face=Arial", "a BMFont file"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
    ] {
        assert_refused(&[("hero.png", bytes)], Damaged, &[name]);
    }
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
