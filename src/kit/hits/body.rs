//! One target.

use glam::{DVec2, IVec2};

use super::geometry::Rounded;
use crate::Stencils;

#[derive(Clone, Copy)]
pub(super) enum Form {
    Shape(Rounded),
    /// The number of its stencil.
    Sprite(usize),
}

pub(super) struct Body {
    pub form: Form,
    /// Pixels that it moves during a sweep, which ends where its form is.
    pub movement: DVec2,
}

impl Body {
    /// Whether a sprite draws on the pixel, or a shape holds its centre.
    #[inline]
    pub fn covers(&self, stencils: &Stencils, pixel: IVec2) -> bool {
        match self.form {
            Form::Sprite(stencil) => stencils.covers(stencil, pixel),
            Form::Shape(shape) => shape.gap(pixel.as_dvec2() + 0.5) <= 0.0,
        }
    }

    /// What it lies in, or `None` for a sprite that draws nothing.
    pub fn bounds(&self, stencils: &Stencils) -> Option<Rounded> {
        match self.form {
            Form::Shape(shape) => Some(shape),
            Form::Sprite(stencil) => {
                let bounds = stencils.bounds(stencil);
                (!bounds.is_empty()).then(|| Rounded::of_pixels(bounds))
            }
        }
    }

    /// What it lies in throughout a sweep.
    pub fn swept_bounds(&self, stencils: &Stencils) -> Option<Rounded> {
        let end = self.bounds(stencils)?.thickened();
        Some(end.union(Rounded {
            min: end.min - self.movement,
            max: end.max - self.movement,
            ..end
        }))
    }

    pub fn is_still_sprite(&self) -> bool {
        matches!(self.form, Form::Sprite(_)) && self.movement == DVec2::ZERO
    }
}
