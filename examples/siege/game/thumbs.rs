//! Two sticks and a pause button on a touch screen.

use quarrel::*;

/// Pixels that a thumb moves to lean its stick all the way.
pub const REACH: f64 = 18.0;
/// A thumb that moves less is at rest.
const TREMBLE: f64 = 2.0;

/// A stick whose middle is wherever the thumb came down.
#[derive(Clone, Copy)]
pub struct Thumb(Touch);

impl Thumb {
    /// The first to come down on the left half of the canvas, and on the right.
    pub fn both(input: &Input, canvas: UVec2) -> [Option<Self>; 2] {
        [false, true].map(|is_right| {
            let is_on_side =
                |touch: &&Touch| (touch.start.x >= f64::from(canvas.x) / 2.0) == is_right;
            input.touches().iter().find(is_on_side).copied().map(Self)
        })
    }

    pub fn middle(self) -> DVec2 {
        self.0.start
    }

    /// Its length is at most 1.
    pub fn lean(self) -> DVec2 {
        let moved = self.0.at - self.0.start;
        if moved.length() < TREMBLE { DVec2::ZERO } else { (moved / REACH).clamp_length_max(1.0) }
    }
}

pub fn pause_button(canvas: UVec2) -> Rect {
    Rect::new(canvas.x as i32 / 2 - 8, 4, 16, 16)
}
