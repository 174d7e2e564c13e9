//! The short way for a sprite whose frame, palette and layer have been drawn before.
//!
//! It decides nothing that `lower` would not, and hands over whatever it is unsure of. It has no error
//! of its own, and without an effect it makes no call, so that the sprite never leaves the registers.

use glam::{DVec2, IVec2};

use super::CurrentLayer;
use super::effects::LARGE;
use super::lower::{needs, pixels_covered, reaches};
use super::recording::{Depth, sort_key};
use super::sprite::Appearance;
use crate::art::store::Key;
use crate::draw::records::*;
use crate::draw::tables::Entry;
use crate::math::fixed::{ANGLE_MASK, SCALE_ONE};
use crate::math::quantize::{STEPS_PER_RADIAN, half_up, nearest, scale_in_range};
use crate::{Effect, Palette, Scene, Sprite, limits};

/// What the short way needs of a frame or a palette.
#[derive(Clone, Copy, Default)]
struct Known {
    tag: u32,
    /// Its entry in the scene's gallery.
    index: u32,
    reach: u32,
    /// A frame's own, and [`CLEAN`] if it has its hints. A palette has [`INDEXED`] if it needs that.
    flags: u32,
    texels: u32,
    /// The farthest that any corner or its own pivot lies from its origin, in half texels.
    extent: u32,
    /// Half texels.
    pivot: IVec2,
}

/// The frames that this recording has drawn, by their slots in the atlas.
#[derive(Default)]
pub(super) struct KnownFrames(Vec<Known>);

impl KnownFrames {
    pub fn learn(&mut self, key: Key, index: u32, entry: &Entry) {
        let slot = key.slot as usize;
        self.0.resize(self.0.len().max(slot + 1), Known::default());
        let (frame, visible) = (&entry.frame, entry.frame.visible());
        let flags = frame.flags
            | if entry.hints.is_some() { CLEAN } else { 0 }
            | if frame.address >> 28 == PALETTE_BY_INDEX { INDEXED } else { 0 };
        let corners = visible.min.abs().max(visible.max).max(unpair(frame.full_size).as_ivec2());
        let pivot = signed_unpair(frame.pivot);
        let extent = (2 * corners).max(pivot.abs()).max_element() as u32;
        let texels = unpair(frame.size).element_product();
        self.0[slot] =
            Known { tag: key.tag, index, reach: entry.reach, flags, texels, extent, pivot };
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
    pub(super) fn draw_known(&mut self, sprite: &Sprite) -> bool {
        let Some((known, layer)) = self.usual(sprite) else { return false };
        let Some((appearance, reach)) = self.known_appearance(sprite, known) else { return false };
        if reaches(position_in(layer, sprite), reach, layer.area) {
            self.push_known(sprite, &appearance, (known.flags & !CLEAN, known.texels), *layer);
        }
        true
    }

    /// Likewise for a small sprite that stands in view, through one effect with no extra frames.
    #[inline(always)]
    pub(super) fn draw_known_with(&mut self, effect: &Effect, sprite: &Sprite) -> bool {
        let (Some((known, &layer)), [stage]) = (self.usual(sprite), effect.stages()) else {
            return false;
        };
        let grown = Known { extent: known.extent + 2 * stage.margin, ..*known };
        let suits = u64::from(grown.extent).pow(2) <= LARGE
            && stage.extras.is_empty()
            && sprite.palette.is_none()
            && sprite.flags & CLEAN == 0
            && reaches(position_in(&layer, sprite), 1, layer.area);
        let Some((appearance, _)) = self.known_appearance(sprite, &grown).filter(|_| suits) else {
            return false;
        };
        let Ok(made) = self.gallery.apply_stage(grown.index, stage) else { return false };
        self.gallery.show(made);
        let FrameEntry { flags, size, .. } = self.gallery.entry(made).frame;
        let texels = unpair(size).element_product();
        self.push_known(sprite, &appearance.of_plain_frame(made), (flags, texels), layer);
        true
    }

    /// The sprite's frame and layer, if both are known and it asks for nothing rare.
    #[inline(always)]
    fn usual(&self, sprite: &Sprite) -> Option<(&Known, &CurrentLayer)> {
        let (known, layer) =
            (self.known.0.get(sprite.frame.0.slot as usize)?, self.current.as_ref()?);
        let in_world =
            |point: DVec2| (point.x.abs() <= limits::WORLD) & (point.y.abs() <= limits::WORLD);
        let instances = &self.recording.sprites.instances;
        let usual = sprite.source.is_none()
            && sprite.id.is_none()
            && !sprite.followed
            && !(sprite.casts && self.lighting.is_some())
            && in_world(sprite.at)
            && in_world(sprite.offset)
            && sprite.sort_offset.abs() <= limits::WORLD
            && sprite.angle.abs() <= limits::ANGLE
            && known.tag == sprite.frame.0.tag
            && (sprite.flags & CLEAN & !known.flags == 0 || sprite.angle == 0.0)
            && layer.number == sprite.layer
            && !layer.followed
            && self.effect.is_none()
            && instances.len() < instances.capacity()
            && instances.len() < limits::SPRITES;
        usual.then_some((known, layer))
    }

    /// Records a sprite whose frame has these flags and this many texels.
    #[inline(always)]
    fn push_known(
        &mut self,
        sprite: &Sprite,
        appearance: &Appearance,
        (frame_flags, texels): (u32, u32),
        layer: CurrentLayer,
    ) {
        let (position, flags, tint) =
            (position_in(&layer, sprite), appearance.flags, sprite.tint.word());
        let angle = nearest(sprite.angle * STEPS_PER_RADIAN) as u32 & ANGLE_MASK;
        let key = if layer.y_sort { sort_key(half_up(sprite.at.y), sprite.sort_offset) } else { 0 };
        let recording = &mut self.recording;
        recording.totals.needs |= needs(appearance, frame_flags, tint);
        recording.totals.touched += u64::from(match flags & SHAPED {
            0 => texels,
            _ => pixels_covered(texels, &appearance.shape),
        });
        let index = appearance.write(&mut recording.sprites.details);
        let pose = Pose { position, angle, flags, index, tint, growth: UNGROWN };
        recording.push(pose, Depth::new(layer.number, key), layer.setting);
    }

    /// The sprite's appearance, and the pixels from its position beyond which it draws nothing.
    #[inline(always)]
    fn known_appearance(&self, sprite: &Sprite, known: &Known) -> Option<(Appearance, u32)> {
        if sprite.is_plain() {
            let (shape, style) = (Shape::plain(known.index), Style::default());
            return Some((Appearance { flags: sprite.flags, shape, style }, known.reach));
        }
        let details = &self.recording.sprites.details;
        if details.len() + Appearance::MOST_ROWS > details.capacity().min(limits::DETAILS) {
            return None;
        }
        let mut palette = 0;
        if let Some(Palette { key, .. }) = sprite.palette {
            let suits =
                |dye: &&Known| dye.tag == key.tag && dye.flags & INDEXED & !known.flags == 0;
            palette = self.known.0.get(key.slot as usize).filter(suits)?.index + 1;
        }
        let within = |point: DVec2, limit: f64| (point.x.abs() <= limit) & (point.y.abs() <= limit);
        let scale = within(sprite.scale, limits::SCALE).then(|| scale_in_range(sprite.scale))??;
        let (mut pivot, mut extent, mut reach) = (OWN_PIVOT, known.extent, known.reach);
        if let Some(point) = sprite.pivot {
            let halves = || IVec2::new(half_up(2.0 * point.x), half_up(2.0 * point.y));
            let halves = within(point, limits::PIVOT).then(halves)?;
            (pivot, extent) = (signed_pair(halves), extent.max(halves.abs().max_element() as u32));
            reach += (halves - known.pivot).abs().element_sum() as u32 / 2 + 1;
        }
        let scaled = |length: u32| {
            u64::from(length) * u64::from(scale[0].max(scale[1])) / u64::from(SCALE_ONE)
        };
        if scaled(extent) > u64::from(limits::SPAN) {
            return None;
        }
        Some((sprite.appearance_with(scale, pivot, known.index, palette), scaled(reach) as u32 + 3))
    }
}

/// The sprite's position from the layer's camera.
#[inline(always)]
fn position_in(layer: &CurrentLayer, sprite: &Sprite) -> IVec2 {
    let pixel = |point: DVec2| IVec2::new(half_up(point.x), half_up(point.y));
    pixel(sprite.at) - layer.camera + pixel(sprite.offset)
}
