//! Lines, boxes, circles, polygons and panels.

mod circles;
mod coverage;
mod lines;
mod panel;
mod pen;
mod polygons;

use glam::{DVec2, IVec2};

pub use panel::Panel;
pub use pen::Pen;

use super::placing::{Placing, fraction};
use crate::{Image, Rect, Result, Scene, Sprite, limits};

impl Scene {
    /// Fills the visible part of `area` with copies of the sprite's frame, one of which has its
    /// top-left corner at `origin`. They all sort by the sprite's position.
    pub(super) fn draw_repeated(&mut self, sprite: Sprite, origin: IVec2, area: Rect) -> Result {
        let settings = sprite.settings();
        let size = self.frame_size(settings.frame)?.as_ivec2();
        let visible = self.visible(settings.layer)?;
        let seen = area.intersection(visible);
        if seen.is_empty() || size.min_element() == 0 {
            return Ok(());
        }
        let phase = (seen.min.as_i64vec2() - origin.as_i64vec2()).rem_euclid(size.as_i64vec2());
        let copies = Rect { min: seen.min - phase.as_ivec2(), max: seen.max };
        let sprite = sprite.pivot([0.0, 0.0]);
        copies.pieces(size.as_uvec2()).try_for_each(|Rect { min, .. }| {
            let whole = Rect { min, max: min + size };
            if whole.intersection(visible) == whole.intersection(seen) {
                self.draw(moved_to(sprite, min))
            } else {
                let kept = whole.intersection(seen);
                self.draw(moved_to(sprite.source(kept.shifted(-min)), kept.min))
            }
        })
    }

    /// The fraction of a pixel for a followed rectangle, which has none of its own. With the
    /// camera's it stands still on the screen, and so does whatever is followed after it.
    fn camera_fraction(&self, placing: Placing) -> Result<DVec2> {
        if !placing.followed {
            return Ok(DVec2::ZERO);
        }
        fraction(self.camera().corner(self.layer(placing.layer).camera_factor))
    }
}

/// A small image repeated to about 64 texels along the chosen axes, so that filling an area with it
/// takes few sprites.
pub(super) fn repeated(image: &Image, along: [bool; 2]) -> Result<Image> {
    let (image, size) = (image.straight(), image.size().as_ivec2());
    let times = (64 / size.max(IVec2::ONE)).max(IVec2::ONE);
    let grown = size * IVec2::select(along.into(), times, IVec2::ONE);
    Image::from_fn(grown.as_uvec2(), |at| image.get(at % size).unwrap_or_default())
}

/// Puts a sprite's pivot at `corner`, which is in view. It keeps its place in a y-sorted layer, and
/// the fraction of a pixel that a gliding camera follows.
fn moved_to(sprite: Sprite, corner: IVec2) -> Sprite {
    // From farther off than this it sorts the same, and the offset might pass its limit.
    let (corner, near) = (corner.as_dvec2(), (limits::WORLD / 2.0).floor());
    let edge = DVec2::splat(limits::WORLD);
    let at = sprite.settings().at.clamp(corner - near, corner + near).clamp(-edge, edge);
    sprite.at(at).offset(corner - (at + 0.5).floor())
}
