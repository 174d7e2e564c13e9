//! Fonts: chains of faces, and the memory in which their texts are laid out.

mod bitmap;
#[cfg(feature = "bmfont")]
mod bmfont;
mod builtin;
mod face;
mod frames;
#[cfg(feature = "ttf")]
mod ttf;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::Span;
use super::layout::{Layout, Typesetter};
use crate::{Atlas, Error, Result, Typeface, limits};
pub(super) use bitmap::BitmapFace;
pub(super) use builtin::is_above;
pub(super) use face::{Face, Metrics};
pub(super) use frames::{Frames, Side};

/// A font that is ready to draw, with any [fallbacks](Self::with_fallback). See [`Text`](crate::Text).
///
/// It is cheap to clone, and its glyphs leave the atlas when the last clone is dropped.
#[derive(Clone)]
pub struct Font(Arc<Contents>);

struct Contents {
    atlas: Atlas,
    /// Its own, and then those that it falls back on.
    faces: Vec<Arc<Face>>,
    memory: Mutex<(Typesetter, frames::Store)>,
}

impl Font {
    /// Adds Quarrel's own font, which is white and proportional, with 7-pixel capitals and 10-pixel
    /// lines. It has the Latin and Cyrillic letters of Europe's languages.
    pub fn builtin(atlas: &Atlas) -> Result<Self> {
        let face = BitmapFace::new(atlas, builtin::typeface()?, BTreeMap::new())?;
        Ok(Self::of_face(atlas, Face::Bitmap(face.stacking_marks())))
    }

    /// Adds a typeface's glyphs to an atlas. After an error, none of them has been added.
    pub fn new(atlas: &Atlas, typeface: &Typeface) -> Result<Self> {
        Ok(Self::of_face(atlas, Face::Bitmap(BitmapFace::new(atlas, typeface, BTreeMap::new())?)))
    }

    /// A font that takes from `fallback` each letter that this one lacks. Their baselines line up,
    /// and a line with a taller font's letter grows to hold it. Make it once, and keep it.
    pub fn with_fallback(&self, fallback: &Self) -> Result<Self> {
        if self.atlas() != fallback.atlas() {
            return Err(Error::stale("the font and its fallback use different atlases"));
        }
        let faces = [&self.0.faces[..], &fallback.0.faces].concat();
        if faces.len() > limits::FALLBACKS {
            let allowed = format_args!("at most {}", limits::FALLBACKS);
            return Err(Error::out_of_range(
                "the number of fonts in the chain",
                faces.len(),
                allowed,
            ));
        }
        Ok(Self::of_faces(self.atlas(), faces))
    }

    /// Texels from the top of one line to the top of the next, unless a fallback or a sprite is taller.
    pub fn line_height(&self) -> u32 {
        let Metrics { above, below, line_gap, .. } = self.0.faces[0].metrics();
        (above + below + line_gap) as u32
    }

    fn of_face(atlas: &Atlas, face: Face) -> Self {
        Self::of_faces(atlas, vec![Arc::new(face)])
    }

    fn of_faces(atlas: &Atlas, faces: Vec<Arc<Face>>) -> Self {
        Self(Arc::new(Contents { atlas: atlas.clone(), faces, memory: Mutex::default() }))
    }

    pub(super) fn atlas(&self) -> &Atlas {
        &self.0.atlas
    }

    /// Hands `read` the layout of some spans, in lines of at most `width` texels, and the source of
    /// its glyphs' frames. Those stay in the atlas until `read` returns.
    pub(super) fn lay_out<T>(
        &self,
        spans: &[Span<'_>],
        width: i64,
        read: impl FnOnce(&Layout, &mut Frames<'_>) -> T,
    ) -> T {
        let Contents { atlas, faces, memory } = &*self.0;
        // Each layout starts afresh and is kept only once it is whole, so a poisoned lock is still good.
        let (typesetter, store) = &mut *memory.lock().unwrap_or_else(PoisonError::into_inner);
        read(typesetter.lay_out(atlas, faces, spans, width), &mut Frames::new(atlas, faces, store))
    }
}

impl std::fmt::Debug for Font {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Font({}-texel lines, {} fallbacks)", self.line_height(), self.0.faces.len() - 1)
    }
}
