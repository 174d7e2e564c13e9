//! Spares the window a frame that is the same as the one that it shows.
//!
//! Where the CPU draws, enlarging and showing a frame costs many times what drawing it does.

use std::time::Duration;

use glam::UVec2;
use web_time::Instant;

use crate::Canvas;

/// The longest that a still picture goes without being shown again. A system that has lost the
/// window's pixels asks for them as it does for any frame.
const REMINDER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Stillness {
    last: Canvas,
    /// When that was shown, and the window's size then.
    shown: Option<(Instant, UVec2)>,
}

impl Stillness {
    /// Whether the window shows this frame already. If not, it is taken to be shown now.
    pub fn holds(&mut self, canvas: &Canvas, size: UVec2) -> bool {
        let is_fresh = |(when, on): (Instant, UVec2)| on == size && when.elapsed() < REMINDER;
        if self.shown.is_some_and(is_fresh) && canvas.is_known_to_equal(&self.last) {
            return true;
        }
        self.last.copy_from_memory(canvas);
        self.shown = Some((Instant::now(), size));
        false
    }

    /// Makes sure that the next frame is shown.
    pub fn forget(&mut self) {
        self.shown = None;
    }
}
