//! Spares the window a frame that is the same as the one that it shows.
//!
//! Where the CPU draws, enlarging and showing a frame costs many times what drawing it does.

use std::time::Duration;

use web_time::Instant;

use crate::Canvas;
use crate::draw::fill::Placement;

/// How long a picture stays the same before it counts as still. Until then every frame is shown, so
/// that a game which moves keeps the monitor's time.
const SETTLING: Duration = Duration::from_millis(250);
/// The longest that a still picture goes without being shown again, in case its pixels were lost.
const REMINDER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Stillness {
    last: Canvas,
    shown: Option<Showings>,
}

/// When the last picture was shown, and where.
#[derive(Clone, Copy)]
struct Showings {
    first: Instant,
    latest: Instant,
    placement: Placement,
}

impl Stillness {
    /// Whether the window can do without this frame. If not, it is taken to be shown now.
    pub fn holds(&mut self, canvas: &Canvas, placement: Placement) -> bool {
        let now = Instant::now();
        match &mut self.shown {
            Some(shown) if shown.placement == placement && canvas.is_known_to_equal(&self.last) => {
                if now - shown.first > SETTLING && now - shown.latest < REMINDER {
                    return true;
                }
                shown.latest = now;
            }
            shown => {
                self.last.copy_from_memory(canvas);
                *shown = Some(Showings { first: now, latest: now, placement });
            }
        }
        false
    }

    /// Makes sure that the next frame is shown.
    pub fn forget(&mut self) {
        self.shown = None;
    }
}
