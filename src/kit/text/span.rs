//! Parts of a text: words in a colour of their own, and sprites among them.

use crate::{Color, Frame};

/// Some of a [`Text`](crate::Text)'s words, or a sprite that stands among them.
///
/// No string is ever read as markup, so a player's name is drawn just as it was typed.
///
/// ```
/// # use quarrel::*;
/// # let atlas = Atlas::new();
/// # let coin = atlas.add_frame(&Image::from_fn([7, 7], |_| Color::WHITE)?.into(), 0.0)?;
/// # let (font, mut scene) = (Font::builtin(&atlas)?, Scene::new(&atlas, [320, 180])?);
/// let gold = Color::rgb(255, 200, 60);
/// let offer = [Span::new("That will be "), Span::new("30").color(gold), Span::sprite(coin)];
/// scene.draw_text(Text::spans(&font, &offer).at([8, 8]).wrap(120))?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Span<'a> {
    pub(super) string: &'a str,
    pub(super) sprite: Option<Frame>,
    pub(super) color: Option<Color>,
}

impl<'a> Span<'a> {
    /// Words in the text's tint.
    pub fn new(string: &'a str) -> Self {
        Self { string, sprite: None, color: None }
    }

    /// A frame in its own colours, which takes the place of one letter. It is centred on the capitals,
    /// and its line grows if it must. It has no outline or shadow.
    ///
    /// Where a text's bytes are counted, it is the three of U+FFFC.
    pub fn sprite(frame: Frame) -> Self {
        Self { sprite: Some(frame), ..Self::new("\u{fffc}") }
    }

    /// A tint in place of the text's. The text's alpha still fades it.
    pub fn color(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    /// Its tint within a text that has this one.
    pub(super) fn tint(&self, of_text: Color) -> Color {
        let own = self.color.or(self.sprite.map(|_| Color::WHITE));
        own.map_or(of_text, |color| faded(color, of_text))
    }
}

impl<'a> From<&'a str> for Span<'a> {
    fn from(string: &'a str) -> Self {
        Self::new(string)
    }
}

/// A colour that is as much fainter as a text's tint is.
pub(super) fn faded(color: Color, tint: Color) -> Color {
    color.tinted(Color::WHITE.with_alpha(tint.a))
}

/// All that a text says.
#[derive(Clone, Copy, Debug)]
pub(super) enum Content<'a> {
    Plain(Span<'a>),
    Spans(&'a [Span<'a>]),
}

impl<'a> Content<'a> {
    pub fn spans(&self) -> &[Span<'a>] {
        match self {
            Self::Plain(span) => std::slice::from_ref(span),
            Self::Spans(spans) => spans,
        }
    }
}
