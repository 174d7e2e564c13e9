//! Lowers a text to sprites.

use glam::{DVec2, I64Vec2};

use super::font::Ink;
use super::layout::{Cursor, Line};
use crate::{Align, Color, Error, Frame, Part, Result, Scene, Sprite, Text, checked, limits};

/// A frame, and the texels from the text's position to its top-left corner.
type Placed = (Frame, I64Vec2);

impl Text<'_> {
    fn inks(&self) -> impl Iterator<Item = (Ink, I64Vec2)> {
        (0..).zip(self.lines()).flat_map(|(row, line): (i64, Line<'_>)| {
            let left = match self.align {
                Align::Left => 0,
                Align::Center => -line.width / 2,
                Align::Right => -line.width,
            };
            let (top, mut cursor) =
                (row * i64::from(self.font.line_height()), Cursor::new(self.font));
            let inks = line.text.chars().filter_map(move |character| cursor.write(character));
            inks.map(move |(ink, x)| (ink, I64Vec2::new(left + x, top) + ink.offset.as_i64vec2()))
        })
    }

    /// The glyphs, moved `shift` texels down and to the right.
    fn faces(&self, shift: i64) -> impl Iterator<Item = Placed> {
        self.inks().map(move |(ink, corner)| (ink.face, corner + shift))
    }

    /// The rings around them.
    fn halos(&self, shift: i64) -> impl Iterator<Item = Placed> {
        self.inks().map(move |(ink, corner)| (ink.halo, corner + shift - 1))
    }

    /// `None` beyond the edge of the world, where the end of a long log may lie.
    fn sprite(&self, (frame, corner): Placed, tint: Color) -> Option<Sprite> {
        let scale = DVec2::splat(self.scale.into());
        let offset = self.offset + corner.as_dvec2() * scale;
        let sprite = Sprite::new(frame).at(self.at).offset(offset).scale(scale).tint(tint);
        let sprite = sprite.layer(self.layer).sort_offset(self.sort_offset).followed(self.followed);
        (offset.abs().max_element() <= limits::WORLD).then_some(sprite)
    }
}

impl Scene {
    /// Draws a text. It allocates only for a translucent outline, when the words change.
    /// After an error the scene is as it was.
    pub fn draw_text(&mut self, text: Text<'_>) -> Result {
        if f64::from(text.scale) > limits::SCALE {
            let allowed = format_args!("at most {}", limits::SCALE);
            return Err(Error::out_of_range("the text's scale", text.scale, allowed));
        }
        text.font.check(text.string)?;
        checked::pixel("the position", text.at)?;
        let text = text.offset(checked::pixel("the offset", text.offset)?);
        let fade = Color::WHITE.with_alpha(text.tint.a);
        let [shadow, outline] = [text.shadow, text.outline].map(|color| color.tinted(fade));
        // All shadows come first and then all outlines, so that neither covers a neighbouring glyph.
        self.atomically(|scene| {
            match text.outline.a {
                0 => scene.draw_each(&text, text.faces(1), shadow),
                _ => scene.draw_merged(&text, text.halos(1), shadow),
            }?;
            scene.draw_merged(&text, text.halos(0), outline)?;
            scene.draw_each(&text, text.faces(0), text.tint)
        })
    }

    fn draw_each(
        &mut self,
        text: &Text<'_>,
        frames: impl Iterator<Item = Placed>,
        tint: Color,
    ) -> Result {
        let sprites = frames.filter_map(|placed| text.sprite(placed, tint));
        sprites.take_while(|_| tint.a != 0).try_for_each(|sprite| self.draw(sprite))
    }

    /// Neighbouring rings overlap, so translucent ones are drawn as figures, which blend once.
    fn draw_merged(
        &mut self,
        text: &Text<'_>,
        frames: impl Iterator<Item = Placed>,
        tint: Color,
    ) -> Result {
        /// Pixels across a figure: well within what one may spread over.
        const SPREAD: i64 = 2048;
        if matches!(tint.a, 0 | 255) {
            return self.draw_each(text, frames, tint);
        }
        let mut frames = frames.peekable();
        while let Some(first @ (frame, corner)) = frames.next() {
            let (mut parts, mut count) = ([Part::from(frame); limits::PARTS], 1);
            let most = SPREAD / i64::from(text.scale.max(1));
            let is_near = |next: &Placed| (next.1 - corner).abs().max_element() <= most;
            for part in &mut parts[1..] {
                let Some((frame, at)) = frames.next_if(is_near) else { break };
                (*part, count) =
                    (Part { offset: (at - corner).as_ivec2(), ..frame.into() }, count + 1);
            }
            if let Some(sprite) = text.sprite(first, tint) {
                self.draw_flattened(sprite, &parts[..count])?;
            }
        }
        Ok(())
    }
}
