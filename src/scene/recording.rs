//! The integer records of one frame's draws, in the order of submission.

use std::ops::Range;

use glam::DVec2;

use super::filters::Filter;
use super::lights::Lights;
use crate::draw::pass::{Resident, Setting, Sprites};
use crate::draw::records::{Instance, Pose};
use crate::math::quantize::nearest;
use crate::{Error, Result, limits};

/// Sorts draws: the layer in the high half, and the [`sort_key`] in the low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Depth(pub u64);

impl Depth {
    #[inline(always)]
    pub fn new(layer: i32, key: i32) -> Self {
        let biased = |value: i32| u64::from(value as u32 ^ 1 << 31);
        Self(biased(layer) << 32 | biased(key))
    }

    pub fn layer(self) -> i32 {
        (self.0 >> 32) as i32 ^ i32::MIN
    }

    pub fn key(self) -> i32 {
        self.0 as i32 ^ i32::MIN
    }
}

/// A sprite's place in a y-sorted layer, in 64ths of a pixel.
#[inline(always)]
pub(super) fn sort_key(y: i32, sort_offset: f64) -> i32 {
    y * 64 + nearest(sort_offset * 64.0) as i32
}

/// Consecutive draws at one depth. Only these are sorted, so unsorted layers cost next to nothing.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub depth: Depth,
    pub setting: u32,
    pub items: Range<u32>,
}

#[derive(Default)]
pub(super) struct Recording {
    pub sprites: Sprites,
    pub residents: Vec<Resident>,
    pub settings: Vec<Setting>,
    pub stretches: Vec<Stretch>,
    pub filters: Vec<Filter>,
    pub lights: Lights,
    pub totals: Totals,
}

/// What is known of all the draws together.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    /// See [`Pass::needs`](crate::draw::pass::Pass::needs).
    pub needs: u32,
    /// About how many pixels they touch.
    pub touched: u64,
    /// Whether any stretch lies deeper than the one before it.
    pub shuffled: bool,
    /// The first followed sprite's fraction of a pixel.
    pub followed_fraction: Option<DVec2>,
    /// The sizes of the lights' intensities, added up.
    pub intensity: f64,
    /// The radii of those with shadows, likewise.
    pub radius: f64,
}

/// A recording's state, to go back to.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    lengths: [usize; 7],
    lights: [u32; 6],
    /// Where the last stretch ended.
    end: u32,
    totals: Totals,
}

impl Recording {
    #[inline]
    pub fn mark(&self) -> Mark {
        let Self { sprites, residents, settings, stretches, filters, lights, totals } = self;
        let Sprites { instances, details, names, .. } = sprites;
        let lengths = [
            instances.len(),
            details.len(),
            names.len(),
            residents.len(),
            settings.len(),
            stretches.len(),
            filters.len(),
        ];
        let end = stretches.last().map_or(0, |last| last.items.end);
        Mark { lengths, lights: lights.lengths(), end, totals: *totals }
    }

    /// The default mark empties it.
    pub fn rewind(&mut self, Mark { lengths, lights, end, totals }: Mark) {
        self.sprites.instances.truncate(lengths[0]);
        self.sprites.details.truncate(lengths[1]);
        self.sprites.names.truncate(lengths[2]);
        self.residents.truncate(lengths[3]);
        self.settings.truncate(lengths[4]);
        self.stretches.truncate(lengths[5]);
        self.filters.truncate(lengths[6]);
        self.lights.truncate(lights);
        self.stretches.last_mut().into_iter().for_each(|last| last.items.end = end);
        self.totals = totals;
    }

    /// Puts items at `depth`, as part of the last stretch if they carry that one on.
    #[inline(always)]
    pub fn enter(&mut self, depth: Depth, setting: u32, items: Range<u32>) {
        if let Some(last) = self.stretches.last_mut() {
            if last.depth == depth && last.setting == setting && last.items.end == items.start {
                last.items.end = items.end;
                return;
            }
            self.totals.shuffled |= depth < last.depth;
        }
        self.stretches.push(Stretch { depth, setting, items });
    }

    /// Adds one of the scene's own sprites. There must be room for it.
    #[inline(always)]
    pub fn push(&mut self, pose: Pose, depth: Depth, setting: u32) {
        let item = self.sprites.instances.len() as u32;
        // A stretch with this setting is of the scene's own sprites, so it ends at this one.
        match self.stretches.last_mut() {
            Some(last) if last.depth == depth && last.setting == setting => {
                last.items.end = item + 1
            }
            _ => self.enter(depth, setting, item..item + 1),
        }
        self.sprites.instances.push(Instance::new(pose));
    }

    /// Adds a pool or a batch, and gives the setting for its items.
    pub fn add_resident(&mut self, resident: Resident, setting: Setting) -> u32 {
        self.totals.needs |= resident.needs;
        self.residents.push(resident);
        self.settings.push(Setting { source: self.residents.len() as u32, ..setting });
        self.settings.len() as u32 - 1
    }
}

/// Fails unless one more sprite can join `count` others, and bring the rows of details to `details`.
#[inline]
pub(super) fn check_room(count: usize, details: usize) -> Result {
    #[cold]
    fn too_many(what: &str, limit: usize) -> Error {
        let what = format!("the number of {what}");
        Error::out_of_range(&what, limit + 1, format_args!("at most {limit}"))
    }
    match (count < limits::SPRITES, details <= limits::DETAILS) {
        (false, _) => Err(too_many("sprites", limits::SPRITES)),
        (_, false) => Err(too_many("shapes and styles", limits::DETAILS)),
        _ => Ok(()),
    }
}
