//! Bitmap text.

#[cfg(feature = "bmfont")]
mod bmfont;
mod font;
mod layout;

use glam::{DVec2, I64Vec2, UVec2};

pub use crate::art::formats::typeface::{Glyph, Typeface};
use crate::math::blend::modulate;
use crate::math::quantize;
use crate::{Color, Error, Frame, Result, Scene, Sprite, limits};
pub use font::Font;
use font::Ink;
use layout::{Cursor, Line};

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

    /// As [`Sprite::offset`]: a name above a head can keep the position of the feet.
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

    /// As [`Sprite::sort_offset`]. In a y-sorted layer the whole text sorts as one thing.
    pub fn sort_offset(self, pixels: impl Into<f64>) -> Self {
        Self { sort_offset: pixels.into(), ..self }
    }

    /// As [`Sprite::followed`].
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

impl Scene {
    /// Draws a text. It allocates nothing.
    pub fn draw_text(&mut self, text: Text<'_>) -> Result {
        if f64::from(text.scale) > limits::SCALE {
            let allowed = format_args!("at most {}", limits::SCALE);
            return Err(Error::out_of_range("the text's scale", text.scale, allowed));
        }
        quantize::pixel("the position", text.at)?;
        let faded = |color: Color| {
            Color::from_word(modulate(color.word(), Color::WHITE.with_alpha(text.tint.a).word()))
        };
        let (face, halo) = (|ink: Ink| (ink.face, 0), |ink: Ink| (ink.halo, -1));
        let outermost = if text.outline.a == 0 { face } else { halo };
        // Whole passes, so that nothing of one glyph's surround covers its neighbour.
        self.draw_glyphs(&text, outermost, 1, faded(text.shadow))?;
        self.draw_glyphs(&text, halo, 0, faded(text.outline))?;
        self.draw_glyphs(&text, face, 0, text.tint)
    }

    /// `pick` gives a frame and where it starts. That and `shift` are texels along both axes.
    fn draw_glyphs(
        &mut self,
        text: &Text<'_>,
        pick: fn(Ink) -> (Frame, i64),
        shift: i64,
        tint: Color,
    ) -> Result {
        let offset = quantize::pixel("the offset", text.offset)?.as_dvec2();
        if tint.a == 0 {
            return Ok(());
        }
        let scale = f64::from(text.scale);
        for (row, line) in (0..).zip(text.lines()) {
            let left = match text.align {
                Align::Left => 0,
                Align::Center => -line.width / 2,
                Align::Right => -line.width,
            };
            let (top, mut cursor) =
                (row * i64::from(text.font.line_height()), Cursor::new(text.font));
            for (ink, x) in line.text.chars().filter_map(|character| cursor.write(character)) {
                let (frame, start) = pick(ink);
                let corner = I64Vec2::new(left + x, top) + ink.offset.as_i64vec2() + start + shift;
                let offset = offset + corner.as_dvec2() * scale;
                // The end of a long log may lie beyond the edge of the world.
                if offset.abs().max_element() <= limits::WORLD {
                    let glyph = Sprite::new(frame).at(text.at).offset(offset).scale([scale; 2]);
                    let glyph = glyph.tint(tint).layer(text.layer).sort_offset(text.sort_offset);
                    self.draw(glyph.followed(text.followed))?;
                }
            }
        }
        Ok(())
    }
}
