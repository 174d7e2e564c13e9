//! Finds the glyphs of the letters that outline faces draw, with their ligatures, joins and marks.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;
use glam::IVec2;
use harfrust::{Buffer, BufferFlags, Direction, GlyphInfo, GlyphPosition, Script};
use harfrust::{ShapeOptions, ShapePlan, ShaperFont};

use super::{Art, Kind, Layout, Letter, PlacedGlyph};
use crate::formats::opentype::OpenTypeFont;
use crate::{Error, Rect, Result};

/// Shapes in one font. Its tables are bounded by that font's scripts and glyphs.
#[derive(Default)]
pub(in crate::kit::text) struct Shaper {
    buffer: Buffer,
    /// By script, and whether the letters run leftwards.
    plans: HashMap<(Option<Script>, bool), ShapePlan>,
    /// The bounds and the advance of each glyph that has been read.
    measured: HashMap<u32, (Rect, i32)>,
}

impl Shaper {
    /// Shapes the letters of the face at this place in the chain.
    pub fn shape(
        &mut self,
        layout: &mut Layout,
        file: &OpenTypeFont,
        face: u8,
        string: &str,
    ) -> Result {
        let is_own = |letter: &Letter| letter.face == face && is_shaped(letter);
        let (mut done, mut outcome) = (0, Ok(()));
        while let Some(skipped) = layout.letters[done..].iter().position(is_own) {
            let start = done + skipped;
            let (length, script) = first_run(&layout.letters[start..]);
            let (run, glyphs) = (start..start + length, layout.glyphs.len());
            outcome = outcome.and(self.shape_run(layout, run.clone(), script, file, string));
            if split_at_colors(&mut layout.letters[run.clone()]) {
                layout.glyphs.truncate(glyphs);
            } else {
                done = run.end;
            }
        }
        outcome
    }

    fn shape_run(
        &mut self,
        layout: &mut Layout,
        run: Range<usize>,
        script: Option<Script>,
        file: &OpenTypeFont,
        string: &str,
    ) -> Result {
        // The layout's last letter is in no run, so every run has one after it.
        let letters = &layout.letters[run.start..=run.end];
        let leftwards = letters[0].runs_leftwards();
        let direction = if leftwards { Direction::RightToLeft } else { Direction::LeftToRight };
        let buffer = &mut self.buffer;
        buffer.clear();
        for (cluster, pair) in (0..).zip(letters.windows(2)) {
            let characters = string[pair[0].start..pair[1].start].chars();
            characters.for_each(|character| buffer.push(character.into(), cluster));
        }
        buffer.set_pre_context(&string[..letters[0].start]);
        buffer.set_post_context(&string[letters[run.len()].start..]);
        buffer.set_direction(direction);
        buffer.set_script(script);
        buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
        let plan = self.plans.entry((script, leftwards));
        let plan =
            plan.or_insert_with(|| ShapePlan::new(&file.shaper, direction, script, None, &[]));
        let font = ShaperFont::new(&file.shaper);
        harfrust::shape(&font, buffer, ShapeOptions::new().plan(Some(plan)))
            .map_err(Error::damaged)?;
        if !buffer.allocation_successful() {
            return Err(Error::damaged("the font's rules for shaping this text never end"));
        }
        gather_kerning(buffer.glyph_positions_mut());
        if leftwards {
            buffer.reverse_clusters();
        }

        let (mut infos, mut positions) = (buffer.glyph_infos(), buffer.glyph_positions());
        while let Some(first) = infos.first() {
            let count = infos.iter().take_while(|info| info.cluster == first.cluster).count();
            let end = infos.get(count).map_or(run.end, |next| run.start + next.cluster as usize);
            let start = run.start + first.cluster as usize;
            let mut cluster = Cluster { file, font: &font, measured: &mut self.measured };
            let letters = &mut layout.letters[start..end.max(start + 1)];
            cluster.place(letters, infos[..count].iter().zip(positions), &mut layout.glyphs)?;
            (infos, positions) = (&infos[count..], &positions[count..]);
        }
        Ok(())
    }
}

/// A ligature has one colour, so a run in which one spans two is undone, to be shaped again in
/// pieces. Says whether it was.
fn split_at_colors(run: &mut [Letter]) -> bool {
    let straddles = |letter: &Letter| letter.is_joined && letter.changes_color;
    let is_undone = run.iter().any(straddles);
    if is_undone {
        for letter in run {
            letter.starts_run |= straddles(letter);
            (letter.is_joined, letter.advance, letter.glyphs) = (false, 0, 0..0);
        }
    }
    is_undone
}

/// Moves each spacing glyph's offset into the advance of the one to its left, which changes no
/// glyph's place. Some tables split a pair's kerning between the two, and halves would round to nothing.
fn gather_kerning(positions: &mut [GlyphPosition]) {
    let mut last_spacing: Option<usize> = None;
    for index in 0..positions.len() {
        let GlyphPosition { x_advance, x_offset, .. } = positions[index];
        if x_advance != 0
            && let Some(left) = last_spacing.replace(index)
        {
            positions[left].x_advance = positions[left].x_advance.saturating_add(x_offset);
            positions[index].x_advance = x_advance.saturating_sub(x_offset);
            for position in &mut positions[left + 1..=index] {
                position.x_offset = position.x_offset.saturating_sub(x_offset);
            }
        }
    }
}

fn is_shaped(letter: &Letter) -> bool {
    matches!(letter.kind, Kind::Ink | Kind::Space)
}

/// How many of the letters share the first one's face, direction and script, and that script.
/// Digits and punctuation go with any.
fn first_run(letters: &[Letter]) -> (usize, Option<Script>) {
    let (first, mut script) = (&letters[0], None);
    let alike = letters.iter().take_while(|letter| {
        let own = harfrust::unicode::script(letter.first_character.into());
        is_shaped(letter)
            && (!letter.starts_run || letter.start == first.start)
            && (letter.face, letter.level) == (first.face, first.level)
            && (matches!(own, Script::COMMON | Script::INHERITED | Script::UNKNOWN)
                || *script.get_or_insert(own) == own)
    });
    (alike.count(), script)
}

/// Places the glyphs that one letter, or a ligature of several, was shaped into.
struct Cluster<'a, 'f> {
    file: &'a OpenTypeFont,
    font: &'a ShaperFont<'f, 'f>,
    measured: &'a mut HashMap<u32, (Rect, i32)>,
}

impl Cluster<'_, '_> {
    /// Each advance is rounded by itself, so a word has the same spacing wherever it stands. Within
    /// the cluster only sums are rounded, so a mark stays on its letter.
    fn place<'g>(
        &mut self,
        letters: &mut [Letter],
        shaped: impl Iterator<Item = (&'g GlyphInfo, &'g GlyphPosition)>,
        glyphs: &mut Vec<PlacedGlyph>,
    ) -> Result {
        let (file, face, first) = (self.file, letters[0].face, glyphs.len());
        let (mut units, mut advance) = (0_i64, 0_i32);
        for (&GlyphInfo { glyph_id: id, .. }, position) in shaped {
            if id == 0 && letters[0].first_character.is_whitespace() {
                advance = advance.saturating_add(file.size.div_ceil(3) as i32);
                continue;
            }
            let (bounds, own_advance) = self.measure(id)?;
            // The stand-in for a missing mark takes room of its own, or it would hide other letters.
            let is_missing = id == 0;
            let x = file.texels(units + i64::from(position.x_offset), 2);
            let y = -file.texels(position.y_offset.into(), 2);
            let pen = if is_missing { IVec2::new(advance, 0) } else { IVec2::new(x, y) };
            let offset = pen.saturating_add(bounds.min);
            if !bounds.is_empty() {
                glyphs.push(PlacedGlyph {
                    art: Art::Outline { face, id, size: bounds.size() },
                    offset,
                });
            }
            if is_missing {
                advance = advance.saturating_add(own_advance);
            } else if position.x_advance != 0 {
                let kerning =
                    i64::from(position.x_advance) - i64::from(self.font.glyph_h_advance(id.into()));
                // Kerning is rounded down from 3/4, since a whole texel too much makes small letters touch.
                advance = advance.saturating_add(own_advance + file.texels(kerning, 3));
                units += i64::from(position.x_advance);
            }
        }
        // A ligature's letters share its width, so that a caret can stand between them.
        let share = advance / letters.len() as i32;
        for letter in &mut letters[1..] {
            (letter.advance, letter.is_joined) = (share, true);
        }
        let others = share * (letters.len() as i32 - 1);
        (letters[0].advance, letters[0].glyphs) = (advance - others, first..glyphs.len());
        if letters[0].runs_leftwards() {
            glyphs[first..]
                .iter_mut()
                .for_each(|glyph| glyph.offset.x = glyph.offset.x.saturating_sub(others));
        }
        Ok(())
    }

    fn measure(&mut self, id: u32) -> Result<(Rect, i32)> {
        Ok(match self.measured.entry(id) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                let drawing = self
                    .file
                    .drawing(id)
                    .map_err(|error| error.within(format_args!("glyph {id}")))?;
                *place.insert((drawing.bounds, drawing.advance))
            }
        })
    }
}
