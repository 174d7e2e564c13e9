//! The chunks that a large turned sprite may reach. Most of the box round a long one is empty.

use glam::IVec2;

use super::strip::{ROWS, bits};
use crate::draw::place::{Axis, Placed};

const LAST_ROW: u32 = ROWS as u32 - 1;

/// The stripe across the canvas within which one of a sprite's maps falls in its frame.
#[derive(Clone, Copy)]
pub(super) struct Stripe {
    /// The sprite's map, mirrored if need be so that it grows downwards. It is also shifted: at the
    /// top-left pixel of a column of chunks, it gives the map's highest value in that column.
    axis: Axis,
    /// A column may reach the frame only if `axis` is below this there.
    depth: u32,
    /// One over the step down.
    inverse: f64,
}

impl Stripe {
    /// `None` where the stripe is upright, or too wide to rule anything out.
    fn new(axis: &Axis, texels: u32, outlined: bool) -> Option<Self> {
        let [across, down] = axis.step.to_array().map(|step| u64::from(step.unsigned_abs()));
        // A chunk's maps span seven steps, and an outline looks one step further each way.
        let (frame, margin) =
            (u64::from(texels) << axis.shift, across.max(down) * u64::from(outlined));
        let depth =
            u32::try_from(frame + 7 * across + 2 * margin + u64::from(LAST_ROW) * down).ok();
        let mut axis = *axis;
        if axis.step.y < 0 {
            axis.origin = (frame as u32).wrapping_sub(1).wrapping_sub(axis.origin);
            axis.step = axis.step.wrapping_mul(IVec2::NEG_ONE);
        }
        let highest = margin + 7 * axis.step.x.max(0) as u64 + u64::from(LAST_ROW) * down;
        axis.origin = axis.origin.wrapping_add(highest as u32);
        Some(Self { axis, depth: depth.filter(|_| down != 0)?, inverse: 1.0 / down as f64 })
    }

    /// Those of both maps, the thinner first.
    pub fn of(sprite: &Placed) -> [Option<Self>; 2] {
        let outlined = sprite.style.outline != 0;
        let mut sides = [(&sprite.u, sprite.size.x), (&sprite.v, sprite.size.y)];
        sides.sort_by_key(|side| side.1);
        sides.map(|(axis, texels)| Self::new(axis, texels, outlined))
    }

    /// How many columns, from the one at `top`, certainly miss it.
    #[inline(always)]
    pub fn columns_missed(&self, top: IVec2) -> u32 {
        let (value, step) = (self.axis.at(top), self.axis.step.x);
        let Some(beyond) = value.checked_sub(self.depth) else { return 0 };
        let gap = if step > 0 { !value } else { beyond };
        1 + (gap / 8).checked_div(step.unsigned_abs()).unwrap_or(0)
    }

    /// A bit for each row of the column at `top` that may be in it.
    #[inline(always)]
    pub fn rows(&self, top: IVec2) -> u64 {
        let value = self.axis.at(top);
        if value >= self.depth {
            return 0;
        }
        // Rows are counted from the bottom here. The margin is far more than the floats' error.
        let width = self.depth - LAST_ROW * self.axis.step.y as u32;
        let highest = (f64::from(value) * self.inverse + 0.001) as u32;
        let lowest = ((f64::from(value) - f64::from(width)) * self.inverse + 0.999) as u32;
        let (highest, lowest) = (highest.min(LAST_ROW), lowest.min(LAST_ROW));
        bits(LAST_ROW - highest.max(lowest), LAST_ROW + 1 - lowest)
    }
}
