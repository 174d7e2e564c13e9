//! Bounds the work of one shader invocation, and of one frame.
//!
//! Mesa's software drivers silently end every loop once an invocation has made 65,535 turns in all,
//! and a system resets a card whose work takes too long: Windows after two seconds. So batches are
//! cut where their worst case would pass a budget, and a card is never given an endless frame.

use wgpu::DeviceType;

use super::pipelines::Pipelines;
use super::stages::Features;
use crate::draw::page::Page;
use crate::draw::pass::Pass;
use crate::draw::records::{LAYERED, MODAL, Pose, STYLED};
use crate::draw::tables::Tables;
use crate::limits;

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
            // Few sprites fill a tile. The bound on a frame's pixels covers those that do.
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

    fn fetches(self) -> u32 {
        self.taps * self.parts
    }

    /// The turns of the loops over the taps, the parts and a blend mode's pixels.
    pub fn turns(self) -> u32 {
        2 + self.taps * (1 + 2 * self.parts)
    }
}

/// Why a frame might keep an adapter of this kind busy until the system resets it, if it might.
///
/// The frame is one submission, which cannot be cut because the encoder may be the caller's.
pub(crate) fn objection(pass: &Pass, kind: DeviceType) -> Option<&'static str> {
    // The pixels that a slow device of each kind is estimated to blend in a second. They are 500
    // and 8,000 layers of 1920x1080.
    let most: u64 = match kind {
        DeviceType::Cpu => return None,
        DeviceType::DiscreteGpu => 1 << 34,
        _ => 1 << 30,
    };
    // Either figure can be far too high: the first for sprites that reach off the canvas or a pool
    // with one large look, and the second if it happens on a backdrop among a million shots.
    let bound = |pass: &Pass| {
        let taps = if pass.needs & LOOPED == 0 { 1.0 } else { 5.0 * limits::PARTS as f64 };
        (pass.touched as f64 * pass.zoom.factor.max(1.0).powi(2) * taps) as u64
    };
    let passes = |measure: &dyn Fn(&Pass) -> u64| {
        pass.with_surfaces().map(measure).fold(0, u64::saturating_add) > most
    };
    (passes(&bound) && passes(&sampled_fetches))
        .then_some("the frame has so many large sprites that the system might reset the GPU")
}

/// About how many texels the pass fetches, from the bounds of some of its items.
fn sampled_fetches(pass: &Pass) -> u64 {
    const SAMPLES: usize = 256;
    let page = Page::flat(pass);
    // An odd stride meets every member of a short pattern that repeats.
    let stride = (page.item_count() / SAMPLES) | 1;
    let (mut skipped, mut total) = (stride / 2, 0);
    for run in page.runs {
        let (setting, count) = (page.setting(run), run.items.len());
        let source = pass.source(setting.source);
        let items = run.items.clone().skip(skipped).step_by(stride);
        for pose in items.filter_map(|item| source.pose_of_item(setting, item)) {
            let bounds = page.place_on_page(setting, &pose, &source.tables).bounds;
            let fetches = Loops::of(&pose, &source.tables).map_or(1, Loops::fetches);
            total += bounds.intersection(page.area).area() * u64::from(fetches);
        }
        skipped = (skipped + stride - count % stride) % stride;
    }
    total.saturating_mul(stride as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Atlas, Color, Image, Result, Scene, Sprite};

    /// Whether an integrated GPU is given a 1920x1080 frame with some sprites at each scale.
    fn is_drawn(sprites: &[(usize, f64)]) -> Result<bool> {
        let atlas = Atlas::new();
        let frame = atlas.add_frame(&Image::from_fn([8, 8], |_| Color::WHITE)?.into(), 0.0)?;
        let mut scene = Scene::new(&atlas, [1920, 1080])?;
        for &(count, scale) in sprites {
            let sprite = Sprite::new(frame).at([960.0, 540.0]).scale([scale; 2]);
            (0..count).try_for_each(|_| scene.draw(sprite))?;
        }
        assert_eq!(objection(&scene.pass(), DeviceType::Cpu), None);
        Ok(objection(&scene.pass(), DeviceType::IntegratedGpu).is_none())
    }

    #[test]
    fn only_a_frame_that_fills_the_canvas_hundreds_of_times_is_kept_from_a_card() -> Result {
        assert!(is_drawn(&[(400, 240.0)])?);
        assert!(is_drawn(&[(400, 8000.0)])?, "only what lies on the canvas counts");
        assert!(is_drawn(&[(500, 1.0), (1, 240.0), (255_500, 1.0)])?, "one backdrop is sampled");
        assert!(!is_drawn(&[(3000, 240.0)])?);
        assert!(!is_drawn(&[(50_000, 1.0), (3000, 240.0)])?);
        Ok(())
    }

    #[test]
    fn a_card_takes_a_million_styled_shots_in_at_most_24_dispatches() {
        let card = Effort { software: false, counts_turns: false, budget: CARD_BUDGET };
        let turns = card.tile_turns(Features::default(), Some(Loops::ANY_SHOT));
        let slots = crate::gpu::tiles::CARD_SLOTS.min(card.budget / turns);
        assert!(3 * 1_000_000u32.div_ceil(slots) <= 24);
    }
}
