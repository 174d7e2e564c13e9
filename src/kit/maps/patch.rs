//! Images that are scaled, repeated and cut as they are drawn, so that they cost only their texels.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use crate::{Frame, Rect, Result, Sprite, limits};

/// Texels along the side of one scaled sprite. Up to here a sprite keeps its full accuracy.
const SCALED_SIDE: f64 = 256.0;

/// An image of any size in its place.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Patch {
    /// The image in pieces of the largest frame's size, row by row.
    pub frames: Arc<[Frame]>,
    /// The image's texels along each side.
    pub size: UVec2,
    /// Where the image's top-left corner lies.
    pub corner: DVec2,
    /// Pixels for each texel.
    pub scale: DVec2,
    /// Whether it repeats along x, and along y.
    pub repeat: [bool; 2],
    /// It draws nothing outside these pixels.
    pub area: Rect,
}

/// Along one axis, some texels of one frame and the pixels that they fill.
struct Span {
    texels: Range<u32>,
    pixels: Range<i32>,
}

impl Patch {
    /// Moves and scales it, and cuts it to `area`.
    #[cfg(feature = "ldtk")]
    pub fn placed(self, corner: DVec2, scale: DVec2, area: Rect) -> Result<Self> {
        crate::checked::pixel("its image's position", corner)?;
        let most = f64::from(limits::FRAME_SIDE);
        if !scale.to_array().iter().all(|scale| (1.0 / most..=most).contains(scale)) {
            let allowed = format_args!("from 1/{most} to {most}");
            return Err(crate::Error::out_of_range("its image's scale", scale, allowed));
        }
        Ok(Self { corner, scale, area, ..self })
    }

    /// Hands `draw` the sprites that reach into `view`, each with its top-left corner.
    pub fn each_sprite(&self, view: Rect, mut draw: impl FnMut(Sprite, IVec2) -> Result) -> Result {
        let (seen, side) = (self.area.intersection(view), limits::FRAME_SIDE);
        if seen.is_empty() || self.size.min_element() == 0 {
            return Ok(());
        }
        for down in self.spans(1, seen) {
            for across in self.spans(0, seen) {
                let first = UVec2::new(across.texels.start, down.texels.start);
                let size = UVec2::new(across.texels.end, down.texels.end) - first;
                let corner = IVec2::new(across.pixels.start, down.pixels.start);
                let room = IVec2::new(across.pixels.end, down.pixels.end) - corner;
                let (piece, within) = (first / side, (first % side).as_ivec2());
                let frame = self.frames[(piece.y * self.size.x.div_ceil(side) + piece.x) as usize];
                let sprite =
                    Sprite::new(frame).source(Rect::new(within.x, within.y, size.x, size.y));
                draw(sprite.pivot([0.0; 2]).scale(room.as_dvec2() / size.as_dvec2()), corner)?;
            }
        }
        Ok(())
    }

    /// Spans meet on whole pixels, so no seam shows. Their ends do not depend on what is `seen`, so
    /// the picture holds still under a moving camera.
    fn spans(&self, axis: usize, seen: Rect) -> impl Iterator<Item = Span> {
        let (corner, scale, length) = (self.corner[axis], self.scale[axis], self.size[axis].into());
        let (min, max) = (self.area.min[axis], self.area.max[axis]);
        // Texels are counted on through all the copies.
        let texel_at = move |pixel: i32| ((f64::from(pixel) + 0.5 - corner) / scale).floor() as i64;
        let edge = move |texel: i64| (corner + texel as f64 * scale - 0.5).ceil() as i32;
        let (mut first, mut end) = (texel_at(min), texel_at(max - 1) + 1);
        // Where a pixel's centre lies on a texel's edge, the two may have rounded apart.
        (first, end) = (first - i64::from(edge(first) > min), end + i64::from(edge(end) < max));
        if !self.repeat[axis] {
            (first, end) = (first.max(0), end.min(length));
        }
        // This divides a frame's side, so that no span lies in two frames.
        let side = f64::from(limits::FRAME_SIDE);
        let longest = if scale == 1.0 { side } else { (side / scale).clamp(1.0, SCALED_SIDE) };
        let longest = 1_i64 << (longest as u32).ilog2();

        let in_view = texel_at(seen.min[axis]) - 1;
        let mut next = first.max(in_view - in_view.rem_euclid(length) % longest);
        let spans = std::iter::from_fn(move || {
            let (start, own) = (next, next.rem_euclid(length));
            if start >= end || edge(start) >= seen.max[axis] {
                return None;
            }
            next = end.min(start + (longest - own % longest).min(length - own));
            // A texel that the area cuts through is a span by itself.
            if edge(start) < min {
                next = start + 1;
            } else if edge(next) > max && next > start + 1 {
                next -= 1;
            }
            let texels = own as u32..(own + next - start) as u32;
            Some(Span { texels, pixels: edge(start).max(min)..edge(next).min(max) })
        });
        spans.filter(move |span| span.pixels.end > span.pixels.start.max(seen.min[axis]))
    }
}
