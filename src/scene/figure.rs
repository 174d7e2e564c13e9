//! Several frames drawn as one: the shader stacks their texels before anything else is applied.

use glam::IVec2;

use super::sprite::check_palette;
use crate::draw::records::{self, *};
use crate::math::fixed::QUARTER_TURN;
use crate::math::quantize::both_within;
use crate::{Error, Frame, Palette, Rect, Result, Scene, Sprite, limits};

/// One layer of a figure. See [`Scene::draw_figure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// Its art.
    pub frame: Frame,
    /// Texels from the figure's top-left corner to this frame's.
    pub offset: IVec2,
    /// Whether left and right are mirrored within this frame's own box.
    pub mirrored: bool,
    /// Its dye. Without one it takes the sprite's palette.
    pub palette: Option<Palette>,
}

impl From<Frame> for Part {
    fn from(frame: Frame) -> Self {
        Self { frame, offset: IVec2::ZERO, mirrored: false, palette: None }
    }
}

impl Part {
    /// The box of its visible texels in the figure.
    fn visible(&self, entry: &FrameEntry) -> Rect {
        let mut visible = entry.visible();
        if self.mirrored {
            let width = unpair(entry.full_size).x as i32;
            (visible.min.x, visible.max.x) = (width - visible.max.x, width - visible.min.x);
        }
        visible.shifted(self.offset)
    }
}

impl Scene {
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
        self.or_undo(|scene| scene.lower_figure(sprite, parts))
    }

    fn lower_figure(&mut self, sprite: Sprite, parts: &[Part]) -> Result {
        let spot = self.locate(&sprite)?;
        let parts =
            parts.iter().map(|part| Part { palette: part.palette.or(sprite.palette), ..*part });
        let mut entry = self.figure_entry(sprite.frame, parts.clone())?;
        let Some(mut appearance) = sprite.appearance(0)? else { return Ok(()) };
        appearance.flags |= LAYERED;
        if entry.parts == 0 || !self.can_show(&spot, &appearance, &entry)? {
            return Ok(());
        }

        self.lower_parts(parts.clone(), entry.visible().min)?;
        if appearance.flags & CLEAN != 0 && !spot.angle.is_multiple_of(QUARTER_TURN) {
            entry.hints = self.figure_hints.address(parts, &self.parts, unpair(entry.size))?;
        }
        self.emit_detailed(&spot, appearance, &entry)?;
        let details = &mut self.recording.details;
        entry.address |= details.len() as u32 + 2;
        details.extend(bytemuck::cast::<_, [Row; 2]>(entry));
        details.extend(&self.parts);
        Ok(())
    }

    /// `corner` is where the figure's visible texels start.
    fn lower_parts(&mut self, parts: impl Iterator<Item = Part>, corner: IVec2) -> Result {
        self.parts.clear();
        for part in parts {
            let art = *self.recording.see(part.frame.0)?;
            if art.size != 0 {
                let mirrored = if part.mirrored { PART_MIRRORED } else { 0 };
                let indexed = if art.flags() & INDEXED != 0 { PART_INDEXED } else { 0 };
                let record = records::Part {
                    address: art.address & ADDRESS_MASK | mirrored | indexed,
                    size: art.size,
                    offset: pair((part.visible(&art).min - corner).as_uvec2()),
                    palette: self.palette_word(part.palette)?,
                };
                self.parts.push(bytemuck::cast(record));
            }
        }
        Ok(())
    }

    /// Checks the parts, and describes them together as a frame without an address.
    fn figure_entry(
        &mut self,
        frame: Frame,
        parts: impl ExactSizeIterator<Item = Part>,
    ) -> Result<FrameEntry> {
        if parts.len() > limits::PARTS {
            let allowed = format_args!("at most {}", limits::PARTS);
            return Err(Error::out_of_range("the figure's number of parts", parts.len(), allowed));
        }
        let (mut visible, mut flags, mut count) = (Rect::default(), 0, 0);
        for part in parts {
            let art = *self.recording.see(part.frame.0)?;
            let palette = part.palette;
            both_within("a part's offset", part.offset.as_dvec2(), limits::WORLD)?;
            check_palette(self.palette_word(palette)?, art.flags())?;
            if art.size != 0 {
                visible = visible.union(part.visible(&art));
                flags |= art.flags() & (SOLID | SHEER);
                flags |= if palette.is_some_and(|palette| palette.sheer) { SHEER } else { 0 };
                count += 1;
            }
        }
        let side = limits::FRAME_SIDE;
        let farthest =
            visible.min.as_i64vec2().abs().max(visible.size().as_i64vec2()).max_element();
        if farthest > i64::from(side) {
            let what = "the spread of the figure's parts, in texels,";
            return Err(Error::out_of_range(what, farthest, format_args!("at most {side}")));
        }
        Ok(FrameEntry {
            address: flags << FrameEntry::FLAGS_SHIFT,
            size: pair(visible.size()),
            trim: signed_pair(visible.min),
            parts: count,
            hints: 0,
            ..*self.recording.see(frame.0)?
        })
    }
}
