//! Frames in time.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use crate::math::quantize::nearest;
use crate::{Direction, Error, Frame, FrameOwner, Result, limits};

/// Which frame to show at any time after a start. It holds no playing state, so it can be shared.
///
/// ```
/// use quarrel::{Animation, Direction};
/// use std::time::Duration;
/// let steps = ['a', 'b', 'c'].map(|frame| (frame, Duration::from_millis(100)));
/// let swing = Animation::new(steps, Direction::PingPong, None)?;
/// assert_eq!([0.0, 0.1, 0.2, 0.3, 0.4].map(|time| swing.at(time)), ['a', 'b', 'c', 'b', 'a']);
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Animation<T = Frame> {
    /// One cycle: each frame, with the microsecond at which it gives way to the next.
    steps: Arc<[(T, i64)]>,
    /// The microsecond at which it ends, unless it plays for ever.
    end: Option<i64>,
    /// Keeps the frames in the atlas. It plays no part in comparing animations.
    owner: Option<FrameOwner>,
}

impl<T: PartialEq> PartialEq for Animation<T> {
    fn eq(&self, other: &Self) -> bool {
        self.steps == other.steps && self.end == other.end
    }
}

impl<T: Eq> Eq for Animation<T> {}

impl<T: Hash> Hash for Animation<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.steps, self.end).hash(hasher);
    }
}

impl<T: Copy> Animation<T> {
    /// Plays frames, each for its duration. After `repeat` passes it holds its last frame; `None`
    /// plays for ever. There and back is two passes.
    pub fn new(
        frames: impl IntoIterator<Item = (T, Duration)>,
        direction: Direction,
        repeat: Option<u32>,
    ) -> Result<Self> {
        let mut frames: Vec<_> = frames.into_iter().collect();
        let count = frames.len();
        if count == 0 {
            return Err(Error::invalid("an animation needs at least one frame"));
        }
        if matches!(direction, Direction::Reverse | Direction::PingPongReverse) {
            frames.reverse();
        }
        let bounces =
            count > 1 && matches!(direction, Direction::PingPong | Direction::PingPongReverse);
        if bounces {
            frames.extend_from_within(1..count - 1);
            frames[count..].reverse();
        }

        let mut cycle = 0_i64;
        let ending = |(frame, duration): (T, Duration)| {
            let micros = i64::try_from(duration.as_micros()).unwrap_or(i64::MAX);
            cycle = cycle.saturating_add(micros.max(1));
            (frame, cycle)
        };
        let steps: Arc<[_]> = frames.into_iter().map(ending).collect();
        let end = repeat.map(|passes| {
            let (passes, count) = (i64::from(passes.max(1)), count as i64);
            let last = if bounces { passes * (count - 1) } else { passes * count - 1 };
            let length = steps.len() as i64;
            cycle.saturating_mul(last / length).saturating_add(steps[(last % length) as usize].1)
        });
        Ok(Self { steps, end, owner: None })
    }

    /// The same animation, which keeps `owner`'s frames in the atlas while it or a clone lives.
    pub fn keeping(self, owner: &FrameOwner) -> Self {
        Self { owner: Some(owner.clone()), ..self }
    }

    /// The frame to show `seconds` after the start.
    pub fn at(&self, seconds: f64) -> T {
        let seconds =
            if seconds.is_nan() { 0.0 } else { seconds.clamp(-limits::TIME, limits::TIME) };
        // Whole seconds are set aside, so that a late time is rounded as exactly as an early one.
        let whole = seconds as i64;
        self.at_micros(whole * 1_000_000 + nearest((seconds - whole as f64) * 1e6))
    }

    /// Seconds until it ends, or `None` if it plays for ever.
    pub fn duration(&self) -> Option<f64> {
        self.end.map(|end| end as f64 / 1e6)
    }

    /// The frames of one cycle, in the order of play.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = T> {
        self.steps.iter().map(|&(frame, _)| frame)
    }

    /// The same timing over other frames.
    pub fn map<U>(&self, mut convert: impl FnMut(T) -> U) -> Animation<U> {
        let steps = self.steps.iter().map(|&(frame, end)| (convert(frame), end)).collect();
        Animation { steps, end: self.end, owner: self.owner.clone() }
    }

    fn cycle(&self) -> i64 {
        self.steps[self.steps.len() - 1].1
    }

    fn at_micros(&self, micros: i64) -> T {
        let micros =
            self.end.map_or(micros, |end| micros.clamp(0, end - 1)).rem_euclid(self.cycle());
        self.steps[self.steps.partition_point(|&(_, end)| end <= micros)].0
    }

    /// The microsecond at which each step of a cycle ends, and the last one that it ever shows.
    pub(crate) fn schedule(&self) -> (impl Iterator<Item = u64>, u64) {
        let latest = (limits::TIME * 1e6) as i64;
        let last = self.end.map_or(latest, |end| latest.min(end - 1));
        (self.steps.iter().map(|&(_, end)| end as u64), last as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn played(direction: Direction, repeat: Option<u32>) -> String {
        let steps = ['a', 'b', 'c'].map(|frame| (frame, Duration::from_millis(100)));
        let animation = Animation::new(steps, direction, repeat).unwrap();
        (0..9).map(|tenth| animation.at(f64::from(tenth) * 0.1)).collect()
    }

    #[test]
    fn all_four_directions_play_and_stop_as_stated() {
        assert_eq!(played(Direction::Forward, None), "abcabcabc");
        assert_eq!(played(Direction::Reverse, Some(2)), "cbacbaaaa");
        assert_eq!(played(Direction::PingPong, None), "abcbabcba");
        assert_eq!(played(Direction::PingPong, Some(1)), "abccccccc");
        assert_eq!(played(Direction::PingPongReverse, Some(2)), "cbabccccc");
    }
}
