//! Turns the time between frames into game time.
//!
//! A monitor shows frames at an even beat, but the clock that a program reads jitters round it. Taken
//! as it is, at 60 Hz some frames would get no update and the next ones two.

/// Seconds that one frame may catch up on. Past that the game slows down, so it never spirals.
const CATCH_UP: f64 = 0.25;
/// The frames over which their rate is averaged.
const MEMORY: f64 = 128.0;
/// The share by which the game may run fast or slow to stay on a beat, as at 59.94 Hz.
const SLACK: f64 = 0.01;

/// Its times are counted in updates.
pub(super) struct Pacing {
    /// The usual time between frames.
    average: f64,
    /// Time that has passed and not been given to the game. It may be negative.
    owed: f64,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { average: 1.0, owed: 0.0 }
    }
}

impl Pacing {
    /// The updates, and the fraction of one, for a frame that comes `seconds` after the last.
    pub fn advance(&mut self, seconds: f64, step: f64) -> f64 {
        let elapsed = seconds.min(CATCH_UP) / step;
        // One long frame says little about the monitor.
        self.average += (elapsed.min(2.0 * self.average) - self.average) / MEMORY;
        self.owed += elapsed;
        let given = match self.beat() {
            // Away from one beat there is a margin, so that jitter cannot tip it back and forth.
            Some(beat) if (self.owed - beat).abs() < 0.75 * beat => beat,
            Some(beat) => (self.owed / beat).round().max(0.0) * beat,
            None => self.owed.max(0.0),
        };
        self.owed -= given;
        self.owed -= self.owed.clamp(-SLACK * given, SLACK * given);
        given
    }

    /// The whole number of updates to a frame, or one over that of frames to an update, if there is one.
    fn beat(&self) -> Option<f64> {
        let average = self.average;
        let beat = if average < 1.0 { average.recip().round().recip() } else { average.round() };
        ((average - beat).abs() < SLACK * beat).then_some(beat)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f64 = 1.0 / 60.0;

    /// What 3,000 frames are given, after as many to settle. Each comes up to 3 ms late.
    fn given(hertz: f64) -> Vec<f64> {
        let (mut rng, mut pacing, mut last) = (fastrand::Rng::with_seed(1), Pacing::default(), 0.0);
        let frame = |index: u32| {
            let now = f64::from(index) / hertz + rng.f64() * 0.003;
            pacing.advance(now - std::mem::replace(&mut last, now), STEP)
        };
        (1..=6000).map(frame).collect::<Vec<_>>().split_off(3000)
    }

    #[test]
    fn frames_on_a_beat_all_get_the_same() {
        for (hertz, each) in [(60.0, 1.0), (59.94, 1.0), (60.05, 1.0), (120.0, 0.5), (30.0, 2.0)] {
            assert!(given(hertz).iter().all(|&updates| updates == each), "{hertz} Hz");
        }
    }

    #[test]
    fn the_game_keeps_time_at_any_rate() {
        for hertz in [24.0, 50.0, 58.0, 59.94, 62.0, 75.0, 144.0, 165.0, 175.0, 240.0] {
            let given = given(hertz);
            let speed = given.iter().sum::<f64>() * STEP * hertz / given.len() as f64;
            assert!((speed - 1.0).abs() < 1.2 * SLACK, "{speed} at {hertz} Hz");
            assert!(
                given.iter().all(|&updates| updates > 0.0),
                "a frame stands still at {hertz} Hz"
            );
        }
    }

    #[test]
    fn a_missed_frame_is_caught_up_and_a_long_pause_is_not() {
        let mut pacing = Pacing::default();
        let given = [1.0, 2.1, 0.9, 600.0].map(|frames| pacing.advance(frames * STEP, STEP));
        assert_eq!(given[..3], [1.0, 2.0, 1.0]);
        assert!((14.5..15.5).contains(&given[3]), "{given:?}");
    }
}
