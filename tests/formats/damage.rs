//! Whatever happens to a file, it gives sound art or an error with its name.

use fastrand::Rng;
use gif::DisposalMethod;
use image::ImageFormat::{Bmp, Jpeg, Png, Qoi, Tga, WebP};
use quarrel::{Art, Image, Result};
use serde_json::{Value, json};

use crate::aseprite_writer::*;
use crate::raster::{animated_webp, apng_file, encoded, gif_file, row};
use crate::{BLUE, GREEN, RED, noise, open, packed};

fn aseprite(depth: u16, rng: &mut Rng) -> Vec<u8> {
    let mut texels = |count: u16| (0..count * depth / 8).map(|_| rng.u8(..4)).collect::<Vec<_>>();
    let first = vec![
        old_palette(0x0011, &[[1, 2, 3]]),
        palette(&[RED, GREEN, BLUE]),
        tileset([2, 3], 2, &texels(12)),
        LAYER.chunk(),
        Layer { blend: 13, opacity: 200, ..GROUP }.chunk(),
        Layer { blend: 6, ..CHILD }.chunk(),
        Layer { level: 1, ..TILEMAP }.chunk(),
        tags(&[("walk", [0, 1], 2, 1)]),
        slice("box", 3, &[&[0, 1, 1, 4, 4, 1, 1, 2, 2, 2, 2]]),
        cel(0).raw([3, 3], &texels(9)),
        Cel { at: [-1, 2], z_index: 1, ..cel(2) }.compressed([5, 4], &texels(20)),
        cel(3).tiles([2, 1], &[1 | FLIP_DIAGONAL, 1 | FLIP_X]),
    ];
    let header = Header { depth, flags: 3, ..Header::rgba([6, 5]) };
    header.file(&[first, vec![cel(0).linked(0), cel(3).linked(0)]])
}

fn atlas() -> Value {
    let area = json!({"x": 1, "y": 1, "w": 4, "h": 3});
    let frame = json!({"frame": area, "rotated": true, "spriteSourceSize": area, "duration": 50,
                       "sourceSize": {"w": 8, "h": 8}, "anchor": {"x": 0.5, "y": 1}});
    let key = json!({"frame": 1, "bounds": area, "center": area, "pivot": {"x": 1, "y": 1}});
    json!({
        "frames": {"a 0": frame, "a 1": {"frame": area}}, "animations": {"run": ["a 1", "a 0"]},
        "meta": {"image": "page.png", "related_multi_packs": ["sample"],
                 "frameTags": [{"name": "walk", "from": 0, "to": 1, "repeat": "2"}],
                 "slices": [{"name": "box", "keys": [key]}]},
    })
}

fn images(seed: u64) -> Vec<Vec<u8>> {
    let rows = [0, 1, 2].map(|left| row(left, &[1, 2, 0, 3], 5, DisposalMethod::Keep));
    let stills =
        [Png, Bmp, Jpeg, WebP, Tga, Qoi].map(|format| encoded(&noise([7, 5], seed), format));
    stills.into_iter().chain([gif_file([6, 2], &rows), apng_file(true), animated_webp()]).collect()
}

fn samples(rng: &mut Rng) -> Vec<Vec<u8>> {
    let mut samples = images(rng.u64(..));
    samples.extend([8, 16, 32].map(|depth| aseprite(depth, rng)));
    samples.push(atlas().to_string().into_bytes());
    samples.push(packed::STARLING.into());
    samples
}

/// Opens a sample, and checks what must hold of any art and of any error.
fn open_checked(bytes: &[u8], page: &[u8]) -> Result<Art> {
    let result = open(&[("sample", bytes), ("page.png", page)]);
    match &result {
        Err(error) => assert!(error.to_string().starts_with("sample: "), "{error}"),
        Ok(art) => {
            assert!(!art.frames.is_empty());
            for frame in &art.frames {
                assert!((frame.offset + frame.image.size()).cmple(frame.size).all());
                let count = frame.image.pixels().len();
                assert!(frame.indices.as_ref().is_none_or(|indices| indices.len() == count));
            }
            for tag in &art.tags {
                assert!(tag.frames.iter().all(|&index| index < art.frames.len()));
            }
        }
    }
    result
}

#[test]
fn a_file_cut_off_anywhere_is_an_error() {
    let page = noise([8, 8], 0).encode().unwrap();
    for (index, sample) in samples(&mut Rng::with_seed(1)).iter().enumerate() {
        let whole = open_checked(sample, &page).unwrap();
        for length in 0..sample.len() {
            // A GIF need not have its closing byte, so one that is cut between frames is whole.
            if let (true, Ok(art)) = (sample.starts_with(b"GIF"), Art::decode(&sample[..length])) {
                assert!(matches!(sample[length], b'!' | b',' | b';') && sample[length - 1] == 0);
                assert!(whole.frames.starts_with(&art.frames));
                continue;
            }
            let error = open_checked(&sample[..length], &page).unwrap_err();
            assert_eq!(error.kind(), quarrel::ErrorKind::Damaged, "{index} at {length}: {error}");
            assert!(Image::decode(&sample[..length]).is_err(), "{index} at {length}");
        }
    }
    let error = open_checked(atlas().to_string().as_bytes(), &page[..page.len() - 1]).unwrap_err();
    assert!(error.to_string().contains("page.png"), "{error}");
}

#[test]
fn changed_bytes_never_panic() {
    let (mut rng, page) = (Rng::with_seed(2), noise([8, 8], 0).encode().unwrap());
    for sample in samples(&mut rng).into_iter().chain([packed::OLD.into(), packed::NEW.into()]) {
        let mut refusals = 0;
        for _ in 0..3000 {
            let mut bytes = sample.clone();
            for _ in 0..rng.usize(1..4) {
                let at = rng.usize(..bytes.len());
                let end = bytes.len().min(at + rng.usize(1..5));
                match rng.u8(..5) {
                    0 => bytes[at] ^= 1 << rng.u8(..8),
                    1 => bytes[at] = rng.u8(..),
                    2 => bytes[at..end].fill(0),
                    3 => bytes[at..end].fill(255),
                    _ => drop(bytes.drain(at..end)),
                }
            }
            refusals += usize::from(open_checked(&bytes, &page).is_err());
        }
        assert!(refusals > 0);
    }
}

/// Replaces a value at some random depth.
fn replace(value: &mut Value, with: &Value, rng: &mut Rng) {
    let inner = match value {
        Value::Array(list) => rng.choice(list.iter_mut()),
        Value::Object(object) => rng.choice(object.values_mut()),
        _ => None,
    };
    match inner {
        Some(inner) if rng.u8(..16) != 0 => replace(inner, with, rng),
        _ => *value = with.clone(),
    }
}

#[test]
fn odd_values_in_json_never_panic() {
    let (mut rng, page) = (Rng::with_seed(3), noise([8, 8], 0).encode().unwrap());
    let odd =
        json!([0, 1, 6, -1, 0.5, 1e300, i32::MAX, i32::MIN, u32::MAX, "", "..", null, [], {}]);
    let mut accepted = 0;
    for _ in 0..10_000 {
        let mut json = atlas();
        for _ in 0..rng.usize(1..4) {
            replace(&mut json, rng.choice(odd.as_array().unwrap()).unwrap(), &mut rng);
        }
        accepted += usize::from(open_checked(json.to_string().as_bytes(), &page).is_ok());
    }
    assert!((100..9900).contains(&accepted), "{accepted} were accepted");
}
