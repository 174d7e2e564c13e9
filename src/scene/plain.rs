//! The short way for a plain sprite whose frame and layer have been drawn before.
//!
//! It decides nothing that `lower` would not, and hands over whatever it is unsure of. It makes no
//! call and has no error of its own, so that the sprite never has to leave the registers.

use glam::{DVec2, IVec2};

use super::lower::reaches;
use super::recording::{Depth, sort_key};
use crate::art::store::Key;
use crate::draw::pass::needs_of;
use crate::draw::records::{CLEAN, Pose, UNGROWN, unpair};
use crate::draw::tables::Entry;
use crate::math::fixed::ANGLE_MASK;
use crate::math::quantize::{STEPS_PER_RADIAN, half_up, nearest};
use crate::{Scene, Sprite, limits};

/// What the short way needs of a frame.
#[derive(Clone, Copy, Default)]
struct Known {
    tag: u32,
    /// Its entry in the scene's gallery.
    index: u32,
    reach: u32,
    /// The frame's own, and [`CLEAN`] if it has its hints.
    flags: u32,
    texels: u32,
}

/// The frames that this recording has drawn, by their slots in the atlas.
#[derive(Default)]
pub(super) struct KnownFrames(Vec<Known>);

impl KnownFrames {
    pub fn learn(&mut self, key: Key, index: u32, entry: &Entry) {
        let slot = key.slot as usize;
        self.0.resize(self.0.len().max(slot + 1), Known::default());
        let flags = entry.frame.flags | if entry.hints.is_some() { CLEAN } else { 0 };
        let texels = unpair(entry.frame.size).element_product();
        self.0[slot] = Known { tag: key.tag, index, reach: entry.reach, flags, texels };
    }

    /// The frame's entry in the gallery, which is found sooner here than there.
    #[inline(always)]
    pub fn index_of(&self, key: Key) -> Option<u32> {
        self.0.get(key.slot as usize).filter(|known| known.tag == key.tag).map(|known| known.index)
    }

    pub fn forget(&mut self, slots: impl Iterator<Item = u32>) {
        for slot in slots {
            self.0.get_mut(slot as usize).map(std::mem::take);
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
        let instances = &self.recording.sprites.instances;
        let usual = sprite.is_plain()
            && sprite.id.is_none()
            && !sprite.followed
            && in_world(sprite.at)
            && in_world(sprite.offset)
            && sprite.sort_offset.abs() <= limits::WORLD
            && sprite.angle.abs() <= limits::ANGLE
            && known.tag == sprite.frame.0.tag
            && (sprite.flags & CLEAN & !known.flags == 0 || sprite.angle == 0.0)
            && layer.number == sprite.layer
            && !layer.followed
            && instances.len() < instances.capacity()
            && instances.len() < limits::SPRITES;
        if !usual {
            return false;
        }

        let pixel = |point: DVec2| IVec2::new(half_up(point.x), half_up(point.y));
        let at = pixel(sprite.at);
        let position = at - layer.camera + pixel(sprite.offset);
        if reaches(position, known.reach, layer.area) {
            let (flags, tint) = (sprite.flags, sprite.tint.word());
            let angle = nearest(sprite.angle * STEPS_PER_RADIAN) as u32 & ANGLE_MASK;
            let key = if layer.y_sort { sort_key(at.y, sprite.sort_offset) } else { 0 };
            let recording = &mut self.recording;
            recording.totals.needs |= needs_of(flags | known.flags & !CLEAN, tint);
            recording.totals.touched += u64::from(known.texels);
            let pose = Pose { position, angle, flags, index: known.index, tint, growth: UNGROWN };
            recording.push(pose, Depth::new(layer.number, key), layer.setting);
        }
        true
    }
}
