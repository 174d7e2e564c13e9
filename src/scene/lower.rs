//! Records a sprite or a figure as an instance and its details.

use glam::{DVec2, IVec2};

use super::CurrentLayer;
use super::recording::{Depth, check_room};
use super::sprite::{Appearance, Spot};
use crate::draw::modes::{ERASE, SCREEN};
use crate::draw::pass::needs_of;
use crate::draw::records::*;
use crate::math::fixed::SCALE_ONE;
use crate::{Frame, Part, Pick, Rect, Result, Scene, Sprite};

impl Scene {
    /// Draws a sprite. One that lies off the canvas is checked and dropped.
    ///
    /// After an error the scene is as it was.
    #[inline(always)]
    pub fn draw(&mut self, sprite: Sprite) -> Result {
        if self.draw_known(&sprite) {
            return Ok(());
        }
        // A new value, so that only this branch has to put a sprite in memory.
        self.lower(
            &Sprite { followed: sprite.followed && self.camera.glide, ..sprite },
            None,
            false,
        )
    }

    /// Draws `parts`, the first at the back, as if they were one frame: they sort, turn, fade and
    /// are outlined together. The sprite's own frame gives only the box and the default pivot.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let body = atlas.add(&Image::from_fn([8, 8], |_| Color::WHITE)?.into())?.frame(0)?;
    /// # let (shirt, mut scene) = (body, Scene::new(&atlas, [32, 32])?);
    /// let ghost = Sprite::new(body).at([16.0, 16.0]).tint(Color::WHITE.with_alpha(128));
    /// scene.draw_figure(ghost, &[body.into(), shirt.into()])?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn draw_figure(&mut self, sprite: Sprite, parts: &[Part]) -> Result {
        self.lower(&sprite.followed(sprite.followed && self.camera.glide), Some(parts), false)
    }

    /// Draws what [`draw_figure`](Self::draw_figure) does, from a flat copy that is kept for as long
    /// as the same parts are drawn. It suits many parts that lie side by side and seldom change.
    pub fn draw_flattened(&mut self, sprite: Sprite, parts: &[Part]) -> Result {
        self.lower(&sprite.followed(sprite.followed && self.camera.glide), Some(parts), true)
    }

    #[inline(never)]
    fn lower(&mut self, sprite: &Sprite, parts: Option<&[Part]>, flat: bool) -> Result {
        if sprite.casts && self.lighting.is_some() {
            return self.or_undo(|scene| {
                scene.add_caster(sprite, parts)?;
                if sprite.only_casts() {
                    Ok(())
                } else {
                    scene.lower(&sprite.casts(false), parts, flat)
                }
            });
        }
        match self.effect.clone() {
            Some(effect) => self.lower_with(&effect, sprite, parts),
            None => self.or_undo(|scene| scene.lower_or_fail(sprite, parts, flat)),
        }
    }

    /// Enters the sprite's layer. Also gives its position from that layer's camera.
    #[inline(always)]
    pub(super) fn locate(&mut self, sprite: &Sprite) -> Result<(Spot, CurrentLayer, IVec2)> {
        let spot @ Spot { at, offset, .. } = sprite.spot()?;
        if sprite.followed {
            self.recording.totals.followed_fraction.get_or_insert(sprite.at - DVec2::from(at));
        }
        let layer = self.enter_layer(sprite.layer, sprite.followed)?;
        Ok((spot, layer, at - layer.camera + offset))
    }

    #[inline(always)]
    fn lower_or_fail(&mut self, sprite: &Sprite, parts: Option<&[Part]>, flat: bool) -> Result {
        let (spot @ Spot { angle, .. }, layer, position) = self.locate(sprite)?;
        let known = self.known.index_of(sprite.frame.0);
        let frame = known.map_or_else(|| self.gallery.see(sprite.frame.0), Ok)?;
        let appearance = self.gallery.lower(frame, sprite, parts, spot.is_turned())?;
        match appearance.filter(|appearance| self.shows(position, appearance, layer.area)) {
            Some(appearance) => {
                if flat {
                    self.gallery.flatten_figure()?;
                }
                self.gallery.ready(&appearance, spot.is_turned())?;
                let tint = sprite.tint.word();
                let pose = Pose { position, angle, flags: 0, index: 0, tint, growth: UNGROWN };
                let depth = Depth::new(layer.number, if layer.y_sort { spot.sort_key } else { 0 });
                self.emit(pose, &appearance, depth, layer.setting, sprite.id.map(Pick::Sprite))?;
            }
            None if parts.is_some() => self.gallery.drop_figure(),
            None => {}
        }
        // A clean sprite may have given its frame hints since that was learnt.
        if known.is_none() || sprite.flags & CLEAN != 0 {
            self.learn_frame(sprite.frame, frame);
        }
        if let Some((palette, appearance)) = sprite.palette.zip(appearance)
            && let Some(index) = appearance.style.palette.checked_sub(1)
        {
            self.known.learn(palette.key, index, self.gallery.entry(index));
        }
        Ok(())
    }

    /// Lets later draws of a frame take the short way, if they may. `index` is its entry.
    #[inline(always)]
    pub(super) fn learn_frame(&mut self, frame: Frame, index: u32) {
        if self.gallery.is_settled(index) && !self.gallery.is_costly(index) {
            self.known.learn(frame.0, index, self.gallery.entry(index));
        }
    }

    /// Whether any of it may lie in `area`.
    #[inline(always)]
    pub(super) fn shows(&self, position: IVec2, appearance: &Appearance, area: Rect) -> bool {
        let frame = &self.gallery.entry(appearance.shape.entry()).frame;
        frame.size != 0 && reaches(position, frame.reach_with(&appearance.shape), area)
    }

    /// Records a sprite. Its appearance gives the pose its flags and its index.
    #[inline(always)]
    pub(super) fn emit(
        &mut self,
        pose: Pose,
        appearance: &Appearance,
        depth: Depth,
        setting: u32,
        name: Option<Pick>,
    ) -> Result {
        self.gallery.show(appearance.shape.entry());
        let (recording, frame) =
            (&mut self.recording, &self.gallery.entry(appearance.shape.entry()).frame);
        let sprites = &mut recording.sprites;
        let index = appearance.write(&mut sprites.details);
        check_room(sprites.instances.len(), sprites.details.len())?;
        if let Some(name) = name {
            sprites.names.push((sprites.instances.len() as u32, name));
        }
        recording.push(Pose { flags: appearance.flags, index, ..pose }, depth, setting);
        recording.totals.needs |= needs(appearance, frame.flags, pose.tint);
        recording.totals.touched += u64::from(pixels_touched(frame, &appearance.shape));
        Ok(())
    }
}

/// What a draw adds to its pass's needs.
#[inline(always)]
pub(super) fn needs(appearance: &Appearance, frame_flags: u32, tint: u32) -> u32 {
    let of_mode = match appearance.shape.mode() {
        0 | SCREEN => 0,
        ERASE => ERASING | NONLINEAR,
        _ => NONLINEAR,
    };
    needs_of(appearance.flags | frame_flags, tint) | of_mode
}

#[inline(always)]
pub(super) fn pixels_touched(frame: &FrameEntry, shape: &Shape) -> u32 {
    pixels_covered(unpair(frame.size).element_product(), shape)
}

#[inline(always)]
pub(super) fn pixels_covered(texels: u32, shape: &Shape) -> u32 {
    let [x, y] = shape.scale.map(|scale| scale as f32 / SCALE_ONE as f32);
    (texels as f32 * x * y) as u32
}

/// Whether anything within `reach` pixels of `position` lies in `area`, which is not empty.
#[inline(always)]
pub(super) fn reaches(position: IVec2, reach: u32, area: Rect) -> bool {
    let from_corner = (position - area.min + reach as i32).as_uvec2();
    let size = (area.max - area.min).as_uvec2() + 2 * reach;
    (from_corner.x < size.x) & (from_corner.y < size.y)
}
