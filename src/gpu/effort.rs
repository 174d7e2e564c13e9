//! Bounds the loops of one shader invocation.
//!
//! Mesa's software drivers silently end every loop once an invocation has made 65,535 turns in all,
//! and a card can be interrupted only between dispatches. So batches are cut where their worst case
//! would pass a budget. [`watchdog`](super::watchdog) bounds the whole frame.

use wgpu::DeviceType;

use super::pipelines::Pipelines;
use super::stages::Features;
use crate::draw::records::{LAYERED, MODAL, Pose, STYLED};
use crate::draw::tables::Tables;

/// The needs of a sprite whose pixels are worked out in loops.
pub(super) const LOOPED: u32 = STYLED | LAYERED | MODAL;

/// A million fetches, each of which waits for the last, should take a card about 0.2 seconds.
const CARD_BUDGET: u32 = 1_000_000;

/// What one device can take.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// See [`Pipelines::software`].
    software: bool,
    /// Whether the driver counts every turn of every loop. A card's turns are texels fetched.
    counts_turns: bool,
    /// The turns that one invocation may make.
    pub budget: u32,
}

impl Effort {
    pub fn of(pipelines: &Pipelines) -> Self {
        let counts_turns = pipelines.device.adapter_info().device_type == DeviceType::Cpu;
        let budget = if counts_turns { 60_000 } else { CARD_BUDGET };
        Self { software: pipelines.software, counts_turns, budget }
    }

    /// The most turns that one sprite may take of an invocation that draws a block of a tile.
    #[inline]
    pub fn tile_turns(self, features: Features, loops: Option<Loops>) -> u32 {
        let looped = loops.map_or(0, Loops::turns);
        match (self.counts_turns, self.software) {
            (true, true) => 1 + idle_turns(features) + 17 * looped,
            (true, false) => 3 + 17 * (1 + idle_turns(features) + looped),
            // This counts one pixel, not the block's 16: few sprites fill a tile.
            (false, _) => loops.map_or(1, Loops::fetches),
        }
    }
}

/// The turns that a pipeline's sampling loops make even for a sprite that has no use for them.
pub(super) fn idle_turns(features: Features) -> u32 {
    5 * u32::from(features.styles) + u32::from(features.modes)
}

/// The loops that sampling one pixel of a sprite takes.
#[derive(Clone, Copy)]
pub(super) struct Loops {
    /// The pixel itself, and for an outline its four neighbours.
    taps: u32,
    parts: u32,
}

impl Loops {
    /// A look may have an outline, and is never a figure.
    pub const ANY_SHOT: Self = Self { taps: 5, parts: 1 };

    /// `None` for a plain sprite.
    #[inline]
    pub fn of(pose: &Pose, tables: &Tables<'_>) -> Option<Self> {
        let details = tables.details_of(pose);
        let (frame, taps) = (&details.entry.frame, if details.style.outline == 0 { 1 } else { 5 });
        ((pose.flags | frame.flags) & LOOPED != 0).then(|| Self { taps, parts: frame.parts.max(1) })
    }

    /// The most texels that it fetches.
    pub fn fetches(self) -> u32 {
        self.taps * self.parts
    }

    /// The turns of the loops over the taps, the parts and a blend mode's pixels.
    pub fn turns(self) -> u32 {
        2 + self.taps * (1 + 2 * self.parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_takes_a_million_styled_shots_in_at_most_24_dispatches() {
        let card = Effort { software: false, counts_turns: false, budget: CARD_BUDGET };
        let turns = card.tile_turns(Features::default(), Some(Loops::ANY_SHOT));
        let slots = crate::gpu::tiles::CARD_SLOTS.min(card.budget / turns);
        assert!(3 * 1_000_000u32.div_ceil(slots) <= 24);
    }
}
