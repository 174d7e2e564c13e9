//! The specification: each sprite in turn, each pixel in turn. It is never optimised.

use crate::draw::blend::blend;
use crate::draw::place::place;
use crate::draw::sample::sample;
use crate::scene::order::{DrawList, Overlay, Plane};

/// Draws one plane into `pixels`, whose rows are `stride` words apart.
pub(crate) fn draw(list: &DrawList<'_>, plane: &Plane, pixels: &mut [u32], stride: usize) {
    pixels.fill(plane.background);
    for (pose, tables) in list.poses(plane) {
        let sprite = place(&pose, &tables, plane.overlay == Overlay::Shade);
        for pixel in sprite.bounds.intersection(list.area).pixels() {
            let color = sample(&sprite, &tables, pixel);
            if color >> 24 != 0 {
                let at = (pixel - list.area.min).as_uvec2();
                let canvas = &mut pixels[at.y as usize * stride + at.x as usize];
                *canvas = blend(*canvas, color, sprite.flags);
            }
        }
    }
}
