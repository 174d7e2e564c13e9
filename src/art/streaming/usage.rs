//! Whether a sheet is in use, judged by when it has been asked for. Times count updates.
//!
//! A sheet that is asked for in every frame is plainly in use. So is one file of an animation that
//! has a file for each frame, or a sprite that blinks, though both pause between their showings.

/// The longest pause after which a sheet counts as having come back: 10 seconds at 60 Hz.
const LONGEST_PAUSE: u64 = 600;

#[derive(Default)]
pub(super) struct Usage {
    /// The first and the last update of its latest unbroken run of use.
    run: Option<(u64, u64)>,
    /// The last two pauses, latest first, or 0. Two are kept since a ping-pong's pauses alternate.
    pauses: [u64; 2],
    /// Whether it is expected to come back again.
    recurring: bool,
    /// Whether any of its frames has been handed out in this run.
    pub on_show: bool,
}

impl Usage {
    pub fn note(&mut self, now: u64) {
        match self.run {
            Some((first, last)) if now - last <= 1 => self.run = Some((first, now)),
            Some((first, last)) => {
                // Single frames at uneven times are chance, as in a crowd that changes at random.
                let pause = now - last;
                let is_regular = self.pauses.iter().any(|earlier| earlier.abs_diff(pause) <= 1);
                *self = Self {
                    run: Some((now, now)),
                    pauses: [pause, self.pauses[0]],
                    recurring: pause <= LONGEST_PAUSE && (first < last || is_regular),
                    on_show: false,
                };
            }
            None => self.run = Some((now, now)),
        }
    }

    pub fn is_in_use(&self, now: u64) -> bool {
        let patience = if self.recurring { LONGEST_PAUSE } else { 1 };
        self.run.is_some_and(|(_, last)| now - last <= patience)
    }

    /// Whether its latest run began soon after the one before, or after about the same pause as then.
    pub fn has_come_back(&self) -> bool {
        let [last, before] = self.pauses;
        last != 0 && (last <= LONGEST_PAUSE || last.abs_diff(before) <= last / 8)
    }
}
