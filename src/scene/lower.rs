//! Lowers a sprite to an instance and its details.

use glam::{DVec2, IVec2};

use super::recording::{Depth, Source, needs_of};
use super::sprite::{Appearance, check_palette, check_span};
use crate::draw::records::*;
use crate::math::fixed::SCALE_ONE;
use crate::math::quantize;
use crate::{Palette, Rect, Result, Scene, Sprite, limits};

/// The part of a draw that does not depend on its art.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// Canvas pixels.
    pub position: IVec2,
    pub angle: u32,
    pub tint: u32,
    pub depth: Depth,
    pub source: Source,
    pub id: Option<u64>,
}

impl Scene {
    /// Draws a sprite. One that lies off the canvas is checked and dropped.
    ///
    /// After an error the scene is as it was.
    #[inline(always)]
    pub fn draw(&mut self, sprite: Sprite) -> Result {
        if self.draw_plain(&sprite) {
            return Ok(());
        }
        // A new value, so that only this branch has to put a sprite in memory.
        self.lower(&Sprite { followed: sprite.followed && self.camera.glide, ..sprite })
    }

    #[inline(never)]
    fn lower(&mut self, sprite: &Sprite) -> Result {
        self.or_undo(|scene| scene.lower_sprite(sprite))
    }

    /// A draw notes its layer before all its checks are done. This takes that back after an error.
    #[inline]
    pub(super) fn or_undo(&mut self, draw: impl FnOnce(&mut Self) -> Result) -> Result {
        let before = (self.current, self.recording.followed_fraction);
        draw(self).inspect_err(|_| (self.current, self.recording.followed_fraction) = before)
    }

    #[inline]
    fn lower_sprite(&mut self, sprite: &Sprite) -> Result {
        let (spot, key) = (self.locate(sprite)?, sprite.frame.0);
        let entry = *self.recording.see(key)?;
        let palette = self.palette_word(sprite.palette)?;
        check_palette(palette, entry.flags())?;
        let Some(appearance) = sprite.appearance(palette)? else { return Ok(()) };
        if self.can_show(&spot, &appearance, &entry)? {
            self.recording.ready(key.slot, sprite.flags)?;
            self.emit_detailed(&spot, appearance, &entry)?;
        }
        if sprite.is_plain() {
            self.known.learn(key, &self.recording.pinned(key.slot));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn locate(&mut self, sprite: &Sprite) -> Result<Spot> {
        let at = quantize::pixel("the position", sprite.at)?;
        let offset = quantize::pixel("the offset", sprite.offset)?;
        let angle = quantize::angle("the angle", sprite.angle)?;
        let sort_offset = quantize::within("the sort offset", sprite.sort_offset, limits::WORLD)?;
        let layer = self.enter_layer(sprite.layer)?;
        let mut source = Source::Sprites;
        if sprite.followed && self.camera.glide {
            self.recording.followed_fraction.get_or_insert(sprite.at - DVec2::from(at));
            source = Source::Followed;
        }
        Ok(Spot {
            position: at - layer.camera + offset,
            angle,
            tint: sprite.tint.word(),
            depth: layer.depth(at.y, sort_offset),
            source,
            id: sprite.id,
        })
    }

    #[inline]
    pub(super) fn palette_word(&mut self, palette: Option<Palette>) -> Result<u32> {
        palette.map_or(Ok(0), |palette| Ok(self.recording.see(palette.key)?.address))
    }

    /// Checks the sprite's size, and says whether any of it may be seen.
    #[inline]
    pub(super) fn can_show(
        &self,
        spot: &Spot,
        appearance: &Appearance,
        entry: &FrameEntry,
    ) -> Result<bool> {
        check_span(entry, &appearance.shape)?;
        let shown = self.shown();
        Ok(!shown.is_empty() && reaches(spot.position, entry.reach_with(&appearance.shape), shown))
    }

    /// Records the sprite with its shape, style and window.
    #[inline]
    pub(super) fn emit_detailed(
        &mut self,
        spot: &Spot,
        mut appearance: Appearance,
        entry: &FrameEntry,
    ) -> Result {
        let (shape, shown) = (appearance.shape, self.shown());
        if self.clip.is_some()
            && !shown.grown(-(entry.reach_with(&shape) as i32)).contains(spot.position)
        {
            appearance.flags |= WINDOWED;
        }
        // The first detail names the frame, and a figure's entry has no room for it.
        if appearance.flags & DETAILED == LAYERED {
            appearance.flags |= SHAPED;
        }
        let detailed = appearance.flags & DETAILED != 0;
        let index = if detailed { self.recording.next_detail()? } else { shape.frame };
        let (Spot { position, angle, tint, depth, source, id }, flags) = (*spot, appearance.flags);
        let recording = &mut self.recording;
        recording.push(Pose { position, angle, flags, index, tint }, depth, source)?;
        recording.needs |= needs_of(flags | entry.flags(), tint);
        let [x, y] = shape.scale.map(|scale| scale as f32 / SCALE_ONE as f32);
        recording.area += u64::from((unpair(entry.size).element_product() as f32 * x * y) as u32);
        if let Some(id) = id {
            recording.ids.push((recording.instances.len() as u32 - 1, id));
        }

        appearance.write(&mut self.recording.details);
        if appearance.flags & WINDOWED != 0 {
            let (low, high) = (signed_pair(shown.min), signed_pair(shown.max));
            self.recording.details.push(bytemuck::cast(Window {
                low,
                high,
                unused: 0,
                frame: shape.frame,
            }));
        }
        Ok(())
    }
}

/// Whether anything within `reach` pixels of `position` lies in `area`.
#[inline(always)]
pub(super) fn reaches(position: IVec2, reach: u32, area: Rect) -> bool {
    let from_corner = (position - area.min + reach as i32).as_uvec2();
    let size = (area.max - area.min).as_uvec2() + 2 * reach;
    (from_corner.x < size.x) & (from_corner.y < size.y)
}
