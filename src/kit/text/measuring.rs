//! Where a text and its letters lie, in pixels.

use glam::{I64Vec2, IVec2, UVec2};

use super::layout::{Layout, Line};
use crate::{Align, Error, IntoPoint, Rect, Result, Text, checked, limits};

impl Text<'_> {
    /// The pixels that its lines take, without the outline and the shadow.
    pub fn measure(&self) -> UVec2 {
        let texels = self.with_layout(|layout| layout.size);
        let pixels = texels.saturating_mul(I64Vec2::splat(self.whole_scale().into()));
        pixels.clamp(I64Vec2::ZERO, I64Vec2::splat(u32::MAX.into())).as_uvec2()
    }

    /// Where those pixels lie on its layer, such as for testing a pointer against a menu's item.
    pub fn bounds(&self) -> Result<Rect> {
        let size = self.with_layout(|layout| layout.size);
        self.pixels_of(I64Vec2::new(self.left_of(size.x), 0), size)
    }

    /// How many letters it has, as a reader counts them: a letter with its accents is one. So is
    /// each space, line end and sprite.
    pub fn letters(&self) -> usize {
        self.with_layout(Layout::letter_count)
    }

    /// The caret before the letter that holds this byte of the string, or past the string's end, after
    /// the last. It is one texel wide and as high as its line, on the text's layer.
    ///
    /// ```
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// # let (font, mut scene) = (Font::builtin(&atlas)?, Scene::new(&atlas, [320, 180])?);
    /// let name = "Zoë";
    /// let field = Text::new(&font, name).at([20, 40]);
    /// scene.draw_text(field)?;
    /// scene.fill_box(Pen::new(&atlas)?, field.caret(name.len())?)?;
    /// assert_eq!(field.index_at([26, 44])?, 1);
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn caret(&self, index: usize) -> Result<Rect> {
        self.with_layout(|layout| {
            let (line, x) = layout.caret(index);
            self.pixels_of(self.corner_of(line) + I64Vec2::X * x, I64Vec2::new(1, line.height))
        })
    }

    /// The index in the string whose [caret](Self::caret) is nearest to a point on the text's layer.
    pub fn index_at<K>(&self, point: impl IntoPoint<K>) -> Result<usize> {
        let point = checked::pair("the point", point, limits::WORLD)?.floor().as_ivec2();
        let scale = I64Vec2::splat(self.whole_scale().max(1).into());
        let texel = (point - self.origin()?).as_i64vec2().div_euclid(scale);
        Ok(self.with_layout(|layout| {
            let line = layout.line_at(texel.y);
            layout.index_at(line, texel.x - self.left_of(line.width))
        }))
    }

    /// The pixel that its position and offset come to. It fails if either is bad, or the scale is.
    pub(super) fn origin(&self) -> Result<IVec2> {
        if self.scale > limits::SCALE || self.scale != f64::from(self.whole_scale()) {
            let allowed = format_args!("a whole number from 0 to {}", limits::SCALE);
            return Err(Error::out_of_range("the text's scale", self.scale, allowed));
        }
        Ok(checked::pixel("the position", self.at)? + checked::pixel("the offset", self.offset)?)
    }

    pub(super) fn whole_scale(&self) -> u32 {
        self.scale as u32
    }

    /// The width at which lines break, in texels.
    pub(super) fn most_width(&self) -> i64 {
        self.wrap.map_or(i64::MAX, |width| (width / self.whole_scale().max(1)).into())
    }

    /// Texels from the origin to a line's top-left corner.
    pub(super) fn corner_of(&self, line: &Line) -> I64Vec2 {
        I64Vec2::new(self.left_of(line.width), line.top)
    }

    fn left_of(&self, width: i64) -> i64 {
        match self.align {
            Align::Left => 0,
            Align::Center => -width / 2,
            Align::Right => -width,
        }
    }

    /// A box of texels, counted from the origin, as pixels on the layer.
    fn pixels_of(&self, corner: I64Vec2, size: I64Vec2) -> Result<Rect> {
        let (origin, scale) = (self.origin()?.as_dvec2(), self.scale);
        let pixel = |texel: I64Vec2| (origin + texel.as_dvec2() * scale).as_ivec2();
        Ok(Rect { min: pixel(corner), max: pixel(corner + size) })
    }

    fn with_layout<T>(&self, read: impl FnOnce(&Layout) -> T) -> T {
        self.font.lay_out(self.content.spans(), self.most_width(), |layout, _| read(layout))
    }
}
