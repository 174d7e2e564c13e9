//! The short way for a plain sprite whose frame and layer have been drawn before.
//!
//! It decides nothing that `lower` would not, and hands over whatever it is unsure of. It makes no
//! call and has no error of its own, so that the sprite never has to leave the registers.

use glam::{DVec2, IVec2};

use super::lower::reaches;
use super::recording::{Depth, Source, needs_of};
use crate::art::store::Key;
use crate::draw::records::{CLEAN, FrameEntry, Instance, Pose, unpair};
use crate::math::fixed::ANGLE_MASK;
use crate::math::quantize::{STEPS_PER_RADIAN, half_up, nearest};
use crate::{Scene, Sprite, limits};

/// What the short way needs of a frame.
#[derive(Clone, Copy, Default)]
struct Known {
    tag: u32,
    reach: u32,
    /// The frame's own, and [`CLEAN`] if it has its hints.
    flags: u32,
    texels: u32,
}

/// The frames that this recording has drawn, by slot.
#[derive(Default)]
pub(super) struct KnownFrames(Vec<Known>);

impl KnownFrames {
    pub fn learn(&mut self, key: Key, entry: &FrameEntry) {
        let slot = key.slot as usize;
        self.0.resize(self.0.len().max(slot + 1), Known::default());
        let flags = entry.flags() | if entry.hints != 0 { CLEAN } else { 0 };
        self.0[slot] = Known {
            tag: key.tag,
            reach: entry.reach,
            flags,
            texels: unpair(entry.size).element_product(),
        };
    }

    pub fn forget(&mut self, keys: impl Iterator<Item = Key>) {
        for key in keys {
            self.0.get_mut(key.slot as usize).map(std::mem::take);
        }
    }
}

impl Scene {
    /// Says whether it dealt with the sprite.
    #[inline(always)]
    pub(super) fn draw_plain(&mut self, sprite: &Sprite) -> bool {
        let (Some(known), Some(layer)) =
            (self.known.0.get(sprite.frame.0.slot as usize), &self.current)
        else {
            return false;
        };
        let in_world =
            |point: DVec2| (point.x.abs() <= limits::WORLD) & (point.y.abs() <= limits::WORLD);
        let count = self.recording.instances.len();
        let usual = sprite.is_plain()
            && sprite.id.is_none()
            && !sprite.followed
            && in_world(sprite.at)
            && in_world(sprite.offset)
            && sprite.sort_offset.abs() <= limits::WORLD
            && sprite.angle.abs() <= limits::ANGLE
            && known.tag == sprite.frame.0.tag
            && sprite.flags & CLEAN & !known.flags == 0
            && layer.number == sprite.layer
            && self.clip.is_none()
            && count < self.recording.instances.capacity()
            && count < limits::SPRITES;
        if !usual {
            return false;
        }

        let pixel = |point: DVec2| IVec2::new(half_up(point.x), half_up(point.y));
        let at = pixel(sprite.at);
        let position = at - layer.camera + pixel(sprite.offset);
        if reaches(position, known.reach, layer.area) {
            let (flags, tint) = (sprite.flags, sprite.tint.word());
            let angle = nearest(sprite.angle * STEPS_PER_RADIAN) as u32 & ANGLE_MASK;
            let instance =
                Instance::new(Pose { position, angle, flags, index: sprite.frame.0.slot, tint });
            let recording = &mut self.recording;
            recording.needs |= needs_of(flags | known.flags & !CLEAN, tint);
            recording.area += u64::from(known.texels);
            recording.enter(layer.depth(at.y, sprite.sort_offset), Source::Sprites);
            recording.instances.push(instance);
        }
        true
    }
}

impl super::CurrentLayer {
    #[inline(always)]
    pub(super) fn depth(&self, y: i32, sort_offset: f64) -> Depth {
        Depth::new(
            self.number,
            if self.y_sort { y * 64 + nearest(sort_offset * 64.0) as i32 } else { 0 },
        )
    }
}
