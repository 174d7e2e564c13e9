//! Bitmap text.

#[cfg(feature = "bmfont")]
mod bmfont;
mod draw;
mod font;
mod layout;

use glam::{DVec2, I64Vec2, UVec2};

use crate::Color;
pub use crate::formats::typeface::{Glyph, Typeface};
pub use font::Font;
use layout::Line;

/// Which part of each line of a [`Text`] lies at its position's x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Align {
    /// Its start.
    #[default]
    Left,
    /// Its middle.
    Center,
    /// Its end.
    Right,
}

/// A string and how to draw it.
///
/// ```
/// # use quarrel::*;
/// let atlas = Atlas::new();
/// let (font, mut scene) = (Font::builtin(&atlas)?, Scene::new(&atlas, [320, 180])?);
/// let title = Text::new(&font, "Game over").scale(2).align(Align::Center).outline(Color::BLACK);
/// assert_eq!(title.measure().y, 18);
/// scene.draw_text(title.at([160.0, 80.0]))?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Text<'a> {
    font: &'a Font,
    string: &'a str,
    at: DVec2,
    offset: DVec2,
    align: Align,
    wrap: Option<u32>,
    scale: u32,
    tint: Color,
    outline: Color,
    shadow: Color,
    layer: i32,
    sort_offset: f64,
    followed: bool,
}

impl<'a> Text<'a> {
    /// The string with its top-left corner at the origin, on layer 0.
    pub fn new(font: &'a Font, string: &'a str) -> Self {
        Self {
            font,
            string,
            at: DVec2::ZERO,
            offset: DVec2::ZERO,
            align: Align::Left,
            wrap: None,
            scale: 1,
            tint: Color::WHITE,
            outline: Color::TRANSPARENT,
            shadow: Color::TRANSPARENT,
            layer: 0,
            sort_offset: 0.0,
            followed: false,
        }
    }

    /// The top of the first line, and its left end unless it is [aligned](Self::align) otherwise.
    pub fn at(self, at: impl Into<DVec2>) -> Self {
        Self { at: at.into(), ..self }
    }

    /// As [`Sprite::offset`](crate::Sprite::offset): a name above a head can keep the position of the feet.
    pub fn offset(self, offset: impl Into<DVec2>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// Whether each line starts, is centred or ends at the position's x.
    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// Breaks lines that are wider than this many pixels: at a space, after a hyphen, or else
    /// within the word.
    pub fn wrap(self, width: u32) -> Self {
        Self { wrap: Some(width), ..self }
    }

    /// Pixels for each texel. Zero draws nothing.
    pub fn scale(self, scale: u32) -> Self {
        Self { scale, ..self }
    }

    /// Multiplies the glyphs' colour and alpha. Its alpha also fades the outline and the shadow.
    pub fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    /// Surrounds the glyphs with a line one texel wide, which lies behind them all.
    pub fn outline(self, outline: Color) -> Self {
        Self { outline, ..self }
    }

    /// Repeats the text behind itself, one texel down and to the right, with this tint.
    pub fn shadow(self, shadow: Color) -> Self {
        Self { shadow, ..self }
    }

    /// Lower layers are drawn first.
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// As [`Sprite::sort_offset`](crate::Sprite::sort_offset). In a y-sorted layer the whole text sorts as one thing.
    pub fn sort_offset(self, pixels: impl Into<f64>) -> Self {
        Self { sort_offset: pixels.into(), ..self }
    }

    /// As [`Sprite::followed`](crate::Sprite::followed).
    pub fn followed(self, followed: bool) -> Self {
        Self { followed, ..self }
    }

    /// The pixels that its lines take, without the outline and the shadow.
    pub fn measure(&self) -> UVec2 {
        let line_height = i64::from(self.font.line_height());
        let add =
            |size: I64Vec2, line: Line| I64Vec2::new(size.x.max(line.width), size.y + line_height);
        let texels = self.lines().fold(I64Vec2::new(0, -self.font.gap()), add);
        let pixels = texels.saturating_mul(I64Vec2::splat(self.scale.into()));
        pixels.clamp(I64Vec2::ZERO, I64Vec2::splat(u32::MAX.into())).as_uvec2()
    }

    fn lines(&self) -> impl Iterator<Item = Line<'a>> {
        let most = self.wrap.map_or(i64::MAX, |width| (width / self.scale.max(1)).into());
        layout::lines(self.font, self.string, most)
    }
}
