//! Runs the steps of a layout in memory that it keeps, and remembers the layouts that were costly.

use std::sync::Arc;

use glam::UVec2;

use super::{Layout, letters, lines, spelling, unicode};
use crate::kit::text::cache::Cache;
use crate::kit::text::fonts::Face;
use crate::{Atlas, Span};

/// All that decides a layout, besides the font.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Source {
    /// The spans' strings, end to end.
    pub string: String,
    /// The bytes of the string that stand for each inline sprite, and its size.
    pub sprites: Vec<(std::ops::Range<usize>, UVec2)>,
    /// The bytes at which the colour changes.
    pub seams: Vec<usize>,
    pub width: i64,
}

#[derive(Default)]
pub(in crate::kit::text) struct Typesetter {
    source: Source,
    bench: Bench,
    /// Weighed in bytes.
    remembered: Cache<Source, Layout>,
}

/// The latest layout, and the memory that its steps used.
#[derive(Default)]
struct Bench {
    layout: Layout,
    spelling: String,
}

impl Typesetter {
    pub fn lay_out(
        &mut self,
        atlas: &Atlas,
        faces: &[Arc<Face>],
        spans: &[Span<'_>],
        width: i64,
    ) -> &Layout {
        let Source { string, sprites, seams, .. } = &mut self.source;
        string.clear();
        sprites.clear();
        seams.clear();
        let mut color = None;
        for span in spans.iter().filter(|span| !span.string.is_empty()) {
            let start = string.len();
            if std::mem::replace(&mut color, span.color) != span.color && start != 0 {
                seams.push(start);
            }
            string.push_str(span.string);
            // A frame that has been removed takes no room. Drawing it is an error.
            let size = span.sprite.map(|frame| atlas.size(frame).unwrap_or_default());
            sprites.extend(size.map(|size| (start..string.len(), size)));
        }
        self.source.width = width;
        if is_costly(faces, &self.source.string) {
            return self.recall(faces);
        }
        self.bench.lay_out(faces, &self.source)
    }

    fn recall(&mut self, faces: &[Arc<Face>]) -> &Layout {
        /// Bytes: about 40,000 letters, which is more than two full-HD screens of 8x16 ones.
        const BUDGET: usize = 4 << 20;
        self.remembered.trim(BUDGET);
        let Ok(layout) = self.remembered.fetch(&self.source, || {
            let layout = self.bench.lay_out(faces, &self.source).clone();
            let Layout { letters, glyphs, lines, .. } = &layout;
            let lists =
                size_of_val(&letters[..]) + size_of_val(&glyphs[..]) + size_of_val(&lines[..]);
            let weight = size_of::<(Source, Layout)>() + self.source.string.len() + lists;
            Ok::<_, std::convert::Infallible>((layout, weight))
        });
        layout
    }
}

/// Whether it takes shaping or Unicode's rules, which are slow and allocate. Any other text is laid
/// out each time, so a score that changes every frame costs no memory.
fn is_costly(faces: &[Arc<Face>], string: &str) -> bool {
    faces.iter().any(|face| face.as_outlines().is_some()) || unicode::has_a_say_in(string)
}

impl Bench {
    fn lay_out(&mut self, faces: &[Arc<Face>], source: &Source) -> &Layout {
        let layout = &mut self.layout;
        letters::split(layout, faces, source, &mut self.spelling);
        if is_costly(faces, &source.string) {
            unicode::apply(&mut layout.letters, faces, &source.string);
        }
        for (face, place) in faces.iter().zip(0..=u8::MAX) {
            if let Some(face) = face.as_outlines() {
                face.shape(layout, place, &source.string);
            }
        }
        spelling::spell(layout, faces, &source.string, &mut self.spelling);
        lines::arrange(layout, faces[0].metrics(), source.width);
        layout
    }
}
