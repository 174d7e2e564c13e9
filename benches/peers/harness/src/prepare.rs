//! Art and geometry in the forms that several peers want.

use std::collections::HashMap;

use crate::common::art::Picture;
use crate::common::workload::{Sprite, Workload};

/// The frame without its clear border. Opposite sides lose the same, so its centre stays put.
pub fn trimmed(frame: &Picture) -> Picture {
    let (mut left, mut top) = (frame.width / 2 - 1, frame.height / 2 - 1);
    for (i, _) in (0..).zip(&frame.pixels).filter(|(_, [.., alpha])| *alpha > 0) {
        let (x, y) = (i % frame.width, i / frame.width);
        (left, top) = (left.min(x).min(frame.width - 1 - x), top.min(y).min(frame.height - 1 - y));
    }
    Picture::from_fn(frame.width - 2 * left, frame.height - 2 * top, |x, y| {
        texel(frame, left + x, top + y)
    })
}

/// Premultiplied art with each tint's colour baked in, for a peer that can fade an image but not tint it.
/// Baking is not timed, which favours that peer.
pub struct TintedArt {
    pub pictures: Vec<Picture>,
    /// For each sprite, an index into `pictures`.
    pub picture_of_sprite: Vec<usize>,
}

impl TintedArt {
    pub fn bake(workload: &Workload) -> Self {
        let (mut pictures, mut baked) = (Vec::new(), HashMap::new());
        let indices =
            workload.sprites.iter().map(|&Sprite { frame, tint: [r, g, b, _], .. }| {
                *baked.entry((frame, r, g, b)).or_insert_with(|| {
                    let art = &workload.frames[usize::from(frame)];
                    pictures.push(Picture::from_fn(art.width, art.height, |x, y| {
                        let pixel @ [.., alpha] = texel(art, x, y);
                        multiply(multiply(pixel, [r, g, b, 255]), [alpha, alpha, alpha, 255])
                    }));
                    pictures.len() - 1
                })
            });
        Self { picture_of_sprite: indices.collect(), pictures }
    }
}

fn texel(picture: &Picture, x: u32, y: u32) -> [u8; 4] {
    picture.pixels[(y * picture.width + x) as usize]
}

fn multiply(a: [u8; 4], b: [u8; 4]) -> [u8; 4] {
    std::array::from_fn(|i| ((u16::from(a[i]) * u16::from(b[i]) + 127) / 255) as u8)
}

/// The map `[a, b, c, d, e, f]` from a frame's texels to the canvas: (x, y) goes to (ax + cy + e, bx + dy + f).
#[inline]
pub fn texels_to_canvas(sprite: &Sprite, [width, height]: [f32; 2]) -> [f32; 6] {
    let (sin, cos) = sprite.angle.sin_cos();
    let scale_x = if sprite.flip_x { -sprite.scale } else { sprite.scale };
    let [a, b, c, d] = [cos * scale_x, sin * scale_x, -sin * sprite.scale, cos * sprite.scale];
    [
        a,
        b,
        c,
        d,
        sprite.at[0] - (a * width + c * height) / 2.0,
        sprite.at[1] - (b * width + d * height) / 2.0,
    ]
}
