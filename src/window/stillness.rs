//! Spares the window a frame that is the same as the one that it shows.
//!
//! A frame that repeats the draws of the last one is not even drawn. One that the CPU has drawn is
//! also held against the last one's pixels, since showing it costs many times what drawing it does.

use std::time::Duration;

use web_time::Instant;

use super::transcript::Transcript;
use crate::draw::fill::Placement;
use crate::{Canvas, DrawList};

/// How long a picture stays the same before it counts as still. Until then every frame is shown, so
/// that a game which moves keeps the monitor's time.
const SETTLING: Duration = Duration::from_millis(250);
/// How long frames go without being compared after two have differed, so that a moving game pays little.
const LOOKING_AWAY: Duration = Duration::from_millis(100);
/// The longest that a still picture goes without being shown again, in case its pixels were lost.
const REMINDER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Stillness {
    draws: Draws,
    /// Whether the frame at hand repeats the draws of the last.
    repeats: bool,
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

impl Showings {
    fn can_rest(self, now: Instant) -> bool {
        now - self.first > SETTLING && now - self.latest < REMINDER
    }
}

impl Stillness {
    /// Whether the window can do without this frame before it is drawn. Every frame starts here.
    pub fn spares_drawing(&mut self, list: &DrawList, placement: Placement) -> bool {
        let now = Instant::now();
        self.repeats = self.draws.are_repeated_by(list, now);
        self.repeats && self.shown.is_some_and(|it| it.placement == placement && it.can_rest(now))
    }

    /// Whether the window can do without it now that it is drawn. If not, it is taken to be shown.
    pub fn spares_showing(&mut self, canvas: &Canvas, placement: Placement) -> bool {
        let now = Instant::now();
        let is_same = || self.repeats || canvas.is_known_to_equal(&self.last);
        match &mut self.shown {
            Some(shown) if shown.placement == placement && is_same() => {
                if shown.can_rest(now) {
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

    /// Makes sure that the next frame is drawn and shown.
    pub fn forget(&mut self) {
        self.shown = None;
    }
}

/// Holds each frame's draws against those of the frame before it.
#[derive(Default)]
struct Draws {
    last: Transcript,
    new: Transcript,
    /// Whether `last` is of the frame just before.
    knows_last: bool,
    /// When two frames last differed.
    differed: Option<Instant>,
}

impl Draws {
    fn are_repeated_by(&mut self, list: &DrawList, now: Instant) -> bool {
        if self.differed.is_some_and(|differed| now - differed < LOOKING_AWAY) {
            return false;
        }
        if !std::mem::replace(&mut self.knows_last, true) {
            self.last.take_down(list);
            return false;
        }
        self.new.take_down(list);
        self.knows_last = self.new == self.last;
        self.differed = (!self.knows_last).then_some(now);
        self.knows_last
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Atlas, Color, Result, Scene};

    #[test]
    fn a_frame_repeats_only_the_one_just_before_it() -> Result {
        let (mut rng, mut scene) =
            (fastrand::Rng::with_seed(1), Scene::new(&Atlas::new(), [4, 4])?);
        let (mut draws, mut now, mut shade, mut found) = (Draws::default(), Instant::now(), 0, 0);
        for _ in 0..5000 {
            let changes = rng.u8(..20) == 0;
            (shade, now) = (shade ^ u32::from(changes), now + LOOKING_AWAY / 5);
            scene.set_background(Color::hex(shade));
            let repeats = draws.are_repeated_by(&scene.list(), now);
            assert!(!(repeats && changes));
            found += u32::from(repeats);
        }
        assert!(found > 3000, "only {found} repeats were found");
        Ok(())
    }
}
