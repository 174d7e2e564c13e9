//! Two sticks on a touch screen.

use glam::{DVec2, UVec2};

use super::{Stick, Touch};
use crate::{Color, Pen, Result, Scene};

/// Canvas pixels that a thumb moves to lean its stick all the way.
const REACH: f64 = 18.0;
/// A thumb that moves less is at rest.
const TREMBLE: f64 = 2.0;

/// A stick for each half of a touch screen, whose middle is wherever the thumb came down.
///
/// ```
/// # use quarrel::*;
/// # fn update(host: &Host) {
/// let thumbs = Thumbs::new(host.input().touches(), host.canvas_size());
/// let (walk, aim) = (thumbs.stick(Stick::Left), thumbs.stick(Stick::Right));
/// # }
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Thumbs([Option<Touch>; 2]);

impl Thumbs {
    /// Takes the first of the `touches` that came down on each half of a canvas of this size.
    pub fn new<'a>(touches: impl IntoIterator<Item = &'a Touch>, canvas: UVec2) -> Self {
        let mut thumbs = [None; 2];
        for &touch in touches {
            thumbs[usize::from(touch.start.x >= f64::from(canvas.x) / 2.0)].get_or_insert(touch);
        }
        Self(thumbs)
    }

    /// How a stick leans, as [`Gamepad::stick`](crate::Gamepad::stick) gives it.
    pub fn stick(&self, stick: Stick) -> DVec2 {
        self.0[stick as usize].map_or(DVec2::ZERO, lean)
    }

    /// Draws both sticks in a translucent `color`, with a pen whose layer stays on the screen. One that
    /// is not held shows faintly where a thumb might go.
    pub fn draw(&self, scene: &mut Scene, pen: Pen, color: Color) -> Result {
        let size = scene.size().as_dvec2();
        for (thumb, x) in self.0.into_iter().zip([40.0, size.x - 40.0]) {
            let (middle, lean, alpha) = match thumb {
                Some(thumb) => (thumb.start, lean(thumb), 150),
                None => (DVec2::new(x, size.y - 50.0), DVec2::ZERO, 70),
            };
            let pen = pen.color(color.with_alpha(alpha));
            scene.draw_circle(pen, middle, REACH)?;
            scene.fill_circle(pen, middle + lean * REACH, 7.0)?;
        }
        Ok(())
    }
}

fn lean(thumb: Touch) -> DVec2 {
    let moved = thumb.at - thumb.start;
    if moved.length() < TREMBLE { DVec2::ZERO } else { (moved / REACH).clamp_length_max(1.0) }
}
