//! Draws sprites through an effect. The effect makes a frame, which is then drawn like any other.

use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use super::CurrentLayer;
use super::gallery::outline_after;
use super::lower::reaches;
use super::recording::Depth;
use super::sprite::{Appearance, check_span};
use crate::draw::records::*;
use crate::draw::tables::{ArtTable, Details};
use crate::math::fixed::{QUARTER_TURN, SCALE_ONE, direction};
use crate::{Effect, Part, Pick, Rect, Result, Scene, Sprite};

/// Of a frame with more texels than this, only the part that can be seen is made.
pub(super) const LARGE: u64 = 256 * 256;
/// That part's edges are multiples of this, so that a slow camera seldom changes it.
const GRID: i32 = 32;

/// A draw that is lowered but for its effect.
pub(super) struct Pending<'a> {
    /// Its flags and its index are not used.
    pub pose: Pose,
    pub appearance: Appearance,
    /// The art that the appearance indexes, unless that is the scene's own.
    pub art: Option<&'a ArtTable>,
    pub sort_key: i32,
    pub name: Option<Pick>,
}

impl Scene {
    /// Draws a sprite through an effect, after its palette and before all else that is set on it.
    ///
    /// The effect runs only if the sprite can be seen, once for equal draws, and not again while
    /// its parameters, its frames and any time that it reads stay the same.
    pub fn draw_with(&mut self, effect: &Effect, sprite: Sprite) -> Result {
        if self.draw_known_with(effect, &sprite) {
            return Ok(());
        }
        if self.effect.is_some() || sprite.casts {
            return self.with_effect(effect, |scene| scene.draw(sprite));
        }
        self.lower_with(effect, &sprite.followed(sprite.followed && self.camera.glide), None)
    }

    /// Runs `draws`, and draws each sprite, figure, shot, glyph and tile of those through `effect`,
    /// as [`draw_with`](Self::draw_with) does. In nested calls the inner effect runs first.
    ///
    /// To treat several draws as one picture, see [`filter_layers`](Self::filter_layers).
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let body = atlas.add_frame(&Image::from_fn([8, 8], |_| Color::WHITE)?.into(), 0.0)?;
    /// # let (shirt, mut scene) = (body, Scene::new(&atlas, [32, 32])?);
    /// let dying = Shelf::Dissolve.effect()?.with("amount", 0.4)?;
    /// scene.with_effect(&dying, |scene| {
    ///     scene.draw_figure(Sprite::new(body).at([16.0, 16.0]), &[body.into(), shirt.into()])
    /// })?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn with_effect<T>(
        &mut self,
        effect: &Effect,
        draws: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let chain = match &self.effect {
            Some(outer) => effect.clone().then(outer)?,
            None => effect.clone(),
        };
        let outer = self.effect.replace(Arc::new(chain));
        let outcome = draws(self);
        self.effect = outer;
        outcome
    }

    #[inline(never)]
    pub(super) fn lower_with(
        &mut self,
        effect: &Effect,
        sprite: &Sprite,
        parts: Option<&[Part]>,
    ) -> Result {
        self.or_undo(|scene| {
            let (spot, layer, position) = scene.locate(sprite)?;
            let frame = scene.gallery.see(sprite.frame.0)?;
            let Some(appearance) = scene.gallery.lower(frame, sprite, parts, false)? else {
                return Ok(());
            };
            if scene.known.index_of(sprite.frame.0).is_none() {
                scene.learn_frame(sprite.frame, frame);
            }
            let (angle, tint) = (spot.angle, sprite.tint.word());
            let pose = Pose { position, angle, flags: 0, index: 0, tint, growth: UNGROWN };
            let (sort_key, name) = (spot.sort_key, sprite.id.map(Pick::Sprite));
            scene.emit_with(effect, Pending { pose, appearance, art: None, sort_key, name }, &layer)
        })
    }

    /// Records one item of a pool or a batch through an effect.
    pub(super) fn emit_item_with(
        &mut self,
        effect: &Effect,
        (pose, art, details): (Pose, &ArtTable, &[Row]),
        (sort_key, name): (i32, Option<Pick>),
        layer: &CurrentLayer,
    ) -> Result {
        let Details { shape, style, .. } = art.tables(details).details_of(&pose);
        let appearance = Appearance { flags: pose.flags, shape, style };
        self.emit_with(effect, Pending { pose, appearance, art: Some(art), sort_key, name }, layer)
    }

    #[inline(always)]
    fn emit_with(&mut self, effect: &Effect, draw: Pending<'_>, layer: &CurrentLayer) -> Result {
        let Pending { pose, appearance, art, sort_key, name } = draw;
        let Appearance { shape, style, .. } = appearance;
        let source = &art.unwrap_or(&self.gallery.table).entries[shape.entry() as usize].frame;
        let outline = outline_after(source, effect)?;
        check_span(&outline, &shape)?;
        // Most sprites stand in view, and are spared the root in their reach.
        let is_near = |reach| reaches(pose.position, reach, layer.area);
        if outline.size == 0 || !(is_near(1) || is_near(outline.reach_with(&shape))) {
            // A stale frame is an error wherever the sprite stands.
            return self.gallery.see_extras(effect, &mut Vec::new());
        }
        let is_large = outline.visible().area() > LARGE;
        let wanted = is_large.then(|| texels_seen(&pose, &appearance, &outline, layer.area));
        let source = (art, shape.entry(), style.palette);
        let appearance = appearance.of_plain_frame(self.gallery.apply(source, effect, wanted)?);
        // A small frame is made whole, so it reaches as far as its outline.
        if !is_large || self.shows(pose.position, &appearance, layer.area) {
            self.gallery.ready(&appearance, !pose.angle.is_multiple_of(QUARTER_TURN))?;
            let depth = Depth::new(layer.number, if layer.y_sort { sort_key } else { 0 });
            self.emit(pose, &appearance, depth, layer.setting, name)?;
        }
        Ok(())
    }
}

/// A box round the texels of the untrimmed frame that may decide any of the pixels in `view`.
fn texels_seen(pose: &Pose, appearance: &Appearance, frame: &FrameEntry, view: Rect) -> Rect {
    /// Pixels for an outline and the landing point, and texels for clean rotation's neighbours.
    const SLACK: i32 = 4;
    /// Texels: beyond every frame, and within 32 bits.
    const FAR: f64 = 1e6;
    let Appearance { flags, shape, .. } = appearance;
    let along = direction(pose.angle).as_dvec2() / f64::from(1 << 30);
    let flip = DVec2::from([FLIP_X, FLIP_Y].map(|flag| if flags & flag == 0 { 1.0 } else { -1.0 }));
    let scale = UVec2::from(shape.scale).as_dvec2() / f64::from(SCALE_ONE) * flip;
    let (Rect { min, max }, pivot) = (view.grown(SLACK), frame.pivot_of(shape).as_dvec2() / 2.0);
    let texels = [min, max, min.with_x(max.x), min.with_y(max.y)].map(|corner| {
        let arm = (corner - pose.position).as_dvec2();
        let texel = pivot + DVec2::new(arm.dot(along), arm.dot(along.perp())) / scale;
        texel.clamp(DVec2::splat(-FAR), DVec2::splat(FAR)).as_ivec2()
    });
    let low = texels.into_iter().fold(IVec2::MAX, IVec2::min) - SLACK;
    let high = texels.into_iter().fold(IVec2::MIN, IVec2::max) + SLACK;
    Rect { min: low & -GRID, max: (high + GRID) & -GRID }
}
