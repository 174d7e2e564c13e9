//! Lowers a text to sprites.

use glam::{DVec2, I64Vec2};

use super::fonts::{Frames, Side};
use super::layout::{Art, Layout};
use super::span::{Span, faded};
use crate::{Blend, Color, Error, Frame, Part, Rect, Result, Scene, Sprite, Text, checked, limits};

impl Scene {
    /// Draws a text. After an error the scene is as it was.
    ///
    /// Words that were drawn lately allocate nothing. With bitmap fonts alone nor do new ones, if
    /// they are Latin, Greek or Cyrillic and have no translucent outline.
    pub fn draw_text(&mut self, text: Text<'_>) -> Result {
        let origin = text.origin()?;
        text.placing.check()?;
        if text.font.atlas() != self.atlas() {
            return Err(Error::stale("the font and the scene use different atlases"));
        }
        let text = text.offset(checked::pixel("the offset", text.offset)?);
        let spans = text.content.spans();
        for frame in spans.iter().filter_map(|span| span.sprite) {
            self.frame_size(frame)?;
        }
        // An effect may bring into view what lies well outside it.
        let margin = (limits::EFFECT_MARGIN * text.whole_scale()) as i32;
        let view = self.visible(text.placing.layer)?.shifted(-origin).grown(margin);
        text.font.lay_out(spans, text.most_width(), |layout, frames| {
            layout.check()?;
            self.atomically(|scene| Writer { scene, text: &text, layout, frames, view }.write())
        })
    }
}

/// A glyph or an inline sprite in its place.
#[derive(Clone, Copy)]
struct Item<'a> {
    art: &'a Art,
    /// Texels from the text's position to its top-left corner.
    corner: I64Vec2,
    /// The byte at which its letter starts.
    index: usize,
}

struct Writer<'a, 'f> {
    scene: &'a mut Scene,
    text: &'a Text<'a>,
    layout: &'a Layout,
    frames: &'a mut Frames<'f>,
    /// Pixels from the text's position, outside which nothing can show.
    view: Rect,
}

impl<'a> Writer<'a, '_> {
    /// All shadows come first and then all outlines, so that neither covers a neighbouring glyph.
    fn write(&mut self) -> Result {
        let Text { shadow, outline, tint, scale, .. } = *self.text;
        if scale == 0.0 || tint.a == 0 {
            return Ok(());
        }
        self.write_behind(
            if outline.a == 0 { Side::Face } else { Side::Halo },
            1,
            faded(shadow, tint),
        )?;
        self.write_behind(Side::Halo, 0, faded(outline, tint))?;

        let (mut spans, mut span, mut end) = (self.text.content.spans().iter(), &Span::new(""), 0);
        let mut color = tint;
        for item in self.items() {
            while let Some(next) = (end <= item.index).then(|| spans.next()).flatten() {
                (span, end, color) = (next, end + next.string.len(), next.tint(tint));
            }
            if color.a == 0 {
                continue;
            }
            match span.sprite.map(|frame| self.sprite(frame, item.corner, color)) {
                Some(Some(sprite)) => self.scene.draw(sprite.pivot(DVec2::ZERO))?,
                Some(None) => {}
                None => self.write_glyph(item, Side::Face, 0, color)?,
            }
        }
        Ok(())
    }

    /// What has been revealed, in the order of the string.
    fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let (text, layout) = (self.text, self.layout);
        layout.lines.iter().flat_map(move |line| {
            let pen = text.corner_of(line) + I64Vec2::Y * line.baseline;
            let shown =
                line.letters.start..text.revealed.clamp(line.letters.start, line.letters.end);
            layout.letters[shown].iter().flat_map(move |letter| {
                layout.glyphs[letter.glyphs.clone()].iter().map(move |glyph| Item {
                    art: &glyph.art,
                    corner: pen + I64Vec2::X * letter.x + glyph.offset.as_i64vec2(),
                    index: letter.start,
                })
            })
        })
    }

    /// Draws one side of every glyph, moved `shift` texels down and to the right.
    fn write_behind(&mut self, side: Side, shift: i64, tint: Color) -> Result {
        let mut glyphs = self.items().filter(|item| !matches!(item.art, Art::Sprite));
        let overlaps_show = tint.a != 255 || self.text.placing.blend != Blend::Normal;
        match side {
            _ if tint.a == 0 => Ok(()),
            Side::Halo if overlaps_show => self.write_merged_halos(glyphs, shift, tint),
            _ => glyphs.try_for_each(|item| self.write_glyph(item, side, shift, tint)),
        }
    }

    #[inline]
    fn write_glyph(&mut self, item: Item<'_>, side: Side, shift: i64, tint: Color) -> Result {
        if !self.may_show(item) {
            return Ok(());
        }
        let frame = self.frames.of(item.art, side)?;
        let sprite = self.sprite(frame, item.corner + shift - side.margin(), tint);
        sprite.map_or(Ok(()), |sprite| self.scene.draw(sprite))
    }

    /// Neighbouring halos overlap, so they are drawn as figures, which blend once.
    fn write_merged_halos(
        &mut self,
        glyphs: impl Iterator<Item = Item<'a>>,
        shift: i64,
        tint: Color,
    ) -> Result {
        /// Pixels across a figure: well within what one may spread over.
        const SPREAD: i64 = 2048;
        let (mut glyphs, most) = (glyphs.peekable(), SPREAD / i64::from(self.text.whole_scale()));
        while let Some(first) = glyphs.next() {
            let is_near =
                |next: &Item<'_>| (next.corner - first.corner).abs().max_element() <= most;
            let (mut group, mut count) = ([first; limits::PARTS], 1);
            for place in &mut group[1..] {
                let Some(next) = glyphs.next_if(is_near) else { break };
                (*place, count) = (next, count + 1);
            }
            // Whole groups are left out, so that the groups do not change as the text scrolls.
            if !group[..count].iter().any(|&item| self.may_show(item)) {
                continue;
            }
            let frame = self.frames.of(first.art, Side::Halo)?;
            let mut parts = [Part::from(frame); limits::PARTS];
            for (part, item) in parts.iter_mut().zip(&group[..count]) {
                part.frame = self.frames.of(item.art, Side::Halo)?;
                part.offset = (item.corner - first.corner).as_ivec2();
            }
            if let Some(sprite) =
                self.sprite(frame, first.corner + shift - Side::Halo.margin(), tint)
            {
                self.scene.draw_flattened(sprite, &parts[..count])?;
            }
        }
        Ok(())
    }

    /// False for a glyph that is so far from view that it need not be added to the atlas.
    #[inline]
    fn may_show(&self, item: Item<'_>) -> bool {
        item.art.size_if_on_demand().is_none_or(|size| {
            let pixel = |texel: I64Vec2| (texel.as_dvec2() * self.text.scale).as_ivec2();
            let area =
                Rect { min: pixel(item.corner), max: pixel(item.corner + size.as_i64vec2()) };
            !area.intersection(self.view).is_empty()
        })
    }

    /// `None` beyond the edge of the world, where the end of a long log may lie.
    #[inline]
    fn sprite(&self, frame: Frame, corner: I64Vec2, tint: Color) -> Option<Sprite> {
        let Text { at, offset, scale, placing, .. } = *self.text;
        let offset = offset + corner.as_dvec2() * scale;
        let sprite = placing.sprite(frame).at(at).offset(offset).scale(scale).tint(tint);
        (offset.abs().max_element() <= limits::WORLD).then_some(sprite)
    }
}
