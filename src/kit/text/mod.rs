//! Text.
//!
//! A [`Font`] is a chain of faces, each of bitmaps or of outlines. `layout` turns a string into
//! letters and lines, in texels, and `draw` turns those into sprites.

mod cache;
mod draw;
mod fonts;
mod layout;
mod measuring;
mod span;

use glam::DVec2;

use super::placing::{Placing, placing_methods};
pub use crate::formats::typeface::{Glyph, Typeface};
use crate::{Color, IntoPoint};
pub use fonts::Font;
use span::Content;
pub use span::Span;

/// Which part of each line of a [`Text`] lies at its position's x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Align {
    /// Its left end.
    #[default]
    Left,
    /// Its middle.
    Center,
    /// Its right end.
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
/// scene.draw_text(title.at([160, 80]))?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Text<'a> {
    font: &'a Font,
    content: Content<'a>,
    at: DVec2,
    offset: DVec2,
    align: Align,
    wrap: Option<u32>,
    scale: f64,
    revealed: usize,
    tint: Color,
    outline: Color,
    shadow: Color,
    placing: Placing,
}

impl<'a> Text<'a> {
    /// The string with its top-left corner at the origin, on layer 0.
    pub fn new(font: &'a Font, string: &'a str) -> Self {
        Self {
            font,
            content: Content::Plain(Span::new(string)),
            at: DVec2::ZERO,
            offset: DVec2::ZERO,
            align: Align::Left,
            wrap: None,
            scale: 1.0,
            revealed: usize::MAX,
            tint: Color::WHITE,
            outline: Color::TRANSPARENT,
            shadow: Color::TRANSPARENT,
            placing: Placing::default(),
        }
    }

    /// [Spans](Span) of words and sprites, which are shaped and wrapped as one string.
    pub fn spans(font: &'a Font, spans: &'a [Span<'a>]) -> Self {
        Self { content: Content::Spans(spans), ..Self::new(font, "") }
    }

    /// The top of the first line, and its left end unless it is [aligned](Self::align) otherwise.
    pub fn at<K>(self, at: impl IntoPoint<K>) -> Self {
        Self { at: at.into_point(), ..self }
    }

    /// As [`Sprite::offset`](crate::Sprite::offset): a name above a head can keep the position of the feet.
    pub fn offset<K>(self, offset: impl IntoPoint<K>) -> Self {
        Self { offset: offset.into_point(), ..self }
    }

    /// Whether each line's left end, middle or right end lies at the position's x.
    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// Breaks lines that are wider than this many pixels: between words, or else within the word.
    pub fn wrap(self, width: u32) -> Self {
        Self { wrap: Some(width), ..self }
    }

    /// Pixels for each texel: a whole number, which keeps strokes even. Zero draws nothing.
    pub fn scale(self, scale: impl Into<f64>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Draws only this many [letters](Self::letters), each where it will be when all are shown.
    pub fn reveal(self, letters: usize) -> Self {
        Self { revealed: letters, ..self }
    }

    /// Multiplies the glyphs' colour and alpha. Its alpha also fades the outline, the shadow and spans.
    pub fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    /// Surrounds the glyphs with a line one texel wide, which lies behind them all.
    pub fn outline(self, outline: Color) -> Self {
        Self { outline, ..self }
    }

    /// Repeats the glyphs behind themselves, one texel down and to the right, with this tint.
    pub fn shadow(self, shadow: Color) -> Self {
        Self { shadow, ..self }
    }

    placing_methods!(self, Self, self);
}
