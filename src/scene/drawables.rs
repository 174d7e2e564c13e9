//! What a drawable that is made of sprites needs to know of them.

use glam::{DVec2, IVec2};

use crate::draw::blend::modulate;
use crate::draw::records::{CLEAN, FLIP_X, FLIP_Y};
use crate::math::fixed::{QUARTER_TURN, SCALE_ONE, direction};
use crate::math::quantize;
use crate::{Color, Frame, IntoPoint, Rect, Result, Rotation, Sprite};

/// How a [`Sprite`] is placed, as it was set. See [`Sprite::settings`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteSettings {
    /// See [`Sprite::frame`].
    pub frame: Frame,
    /// See [`Sprite::at`].
    pub at: DVec2,
    /// See [`Sprite::offset`].
    pub offset: DVec2,
    /// See [`Sprite::angle`].
    pub angle: f64,
    /// See [`Sprite::scale`].
    pub scale: DVec2,
    /// See [`Sprite::pivot`]. `None` is the frame's own.
    pub pivot: Option<DVec2>,
    /// See [`Sprite::source`].
    pub source: Option<Rect>,
    /// See [`Sprite::flip_x`].
    pub flip_x: bool,
    /// See [`Sprite::flip_y`].
    pub flip_y: bool,
    /// See [`Sprite::rotation`].
    pub rotation: Rotation,
    /// See [`Sprite::tint`].
    pub tint: Color,
    /// See [`Sprite::layer`].
    pub layer: i32,
    /// See [`Sprite::sort_offset`].
    pub sort_offset: f64,
}

impl Sprite {
    /// Reads it back, so that a drawable can add to what its caller has set.
    #[inline(always)]
    pub fn settings(&self) -> SpriteSettings {
        SpriteSettings {
            frame: self.frame,
            at: self.at,
            offset: self.offset,
            angle: self.angle,
            scale: self.scale,
            pivot: self.pivot,
            source: self.source,
            flip_x: self.flags & FLIP_X != 0,
            flip_y: self.flags & FLIP_Y != 0,
            rotation: if self.flags & CLEAN != 0 { Rotation::Clean } else { Rotation::Nearest },
            tint: self.tint,
            layer: self.layer,
            sort_offset: self.sort_offset,
        }
    }

    /// Where a point of its frame, such as a muzzle, is drawn in the world. `point` is in texels
    /// of the whole frame, whatever its source rectangle.
    /// `frame_pivot` is the frame's [own pivot](crate::Atlas::pivot), for a sprite that sets none.
    pub fn to_world<K>(&self, point: impl IntoPoint<K>, frame_pivot: DVec2) -> Result<DVec2> {
        let at = quantize::pixel("the position", self.at)?;
        let at = at + quantize::pixel("the offset", self.offset)?;
        let own_pivot = self.source.map_or(frame_pivot, |source| source.size().as_dvec2() / 2.0);
        let pivot = quantize::pivot(self.pivot.unwrap_or(own_pivot))?;
        let point = point.into_point() - self.source.unwrap_or_default().min.as_dvec2();
        let angle = quantize::angle("the angle", self.angle)?;
        let Some(scale) = quantize::scale(self.scale)? else { return Ok(at.as_dvec2()) };

        // A pivot in the middle of a texel lands in the middle of a pixel, except at an even scale.
        let mut landing = pivot & 1;
        if angle.is_multiple_of(QUARTER_TURN) {
            landing *= IVec2::from(scale.map(|k| i32::from(!k.is_multiple_of(2 * SCALE_ONE))));
            if angle & QUARTER_TURN != 0 {
                (landing.x, landing.y) = (landing.y, landing.x);
            }
        }
        let flip = [FLIP_X, FLIP_Y].map(|flag| if self.flags & flag == 0 { 1.0 } else { -1.0 });
        let arm = (point - pivot.as_dvec2() / 2.0) * DVec2::from(flip) * self.scale;
        let along = direction(angle).as_dvec2() / f64::from(1 << 30);
        Ok(at.as_dvec2() + landing.as_dvec2() / 2.0 + along * arm.x + along.perp() * arm.y)
    }
}

impl Color {
    /// Multiplies colour and alpha, with the rounding of [`Sprite::tint`].
    #[inline]
    pub fn tinted(self, tint: Self) -> Self {
        Self::from_word(modulate(self.word(), tint.word()))
    }
}
