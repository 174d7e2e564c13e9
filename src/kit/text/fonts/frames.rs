//! The frames of a font's glyphs. Those of outlines enter the atlas when they are first drawn, and
//! leave it once many others have been drawn since.

use std::sync::Arc;

use glam::IVec2;

use super::Face;
use crate::kit::text::cache::Cache;
use crate::kit::text::layout::Art;
use crate::{Atlas, Color, Error, Frame, FrameOwner, Image, Rect, Result};

/// Each glyph has two pictures.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::kit::text) enum Side {
    Face,
    /// The white ring around the face, from which outlines are drawn.
    Halo,
}

impl Side {
    /// Texels by which it starts above the face and to its left.
    pub fn margin(self) -> i64 {
        (self == Self::Halo).into()
    }
}

/// The frames that have been added on demand, by face, glyph and side, each weighed in texels.
pub(super) type Store = Cache<(u8, u32, Side), (Frame, FrameOwner)>;

/// Gives the frames for one text.
pub(in crate::kit::text) struct Frames<'a> {
    atlas: &'a Atlas,
    faces: &'a [Arc<Face>],
    store: &'a mut Store,
}

impl<'a> Frames<'a> {
    pub(super) fn new(atlas: &'a Atlas, faces: &'a [Arc<Face>], store: &'a mut Store) -> Self {
        store.trim(texel_budget(faces));
        Self { atlas, faces, store }
    }

    #[inline]
    pub fn of(&mut self, art: &Art, side: Side) -> Result<Frame> {
        match *art {
            Art::Bitmap(frames) => Ok(frames[side as usize]),
            Art::Outline { face, id, .. } => self.on_demand(face, id, side),
            Art::Sprite => Err(Error::invalid("an inline sprite is no glyph")),
        }
    }

    fn on_demand(&mut self, face: u8, id: u32, side: Side) -> Result<Frame> {
        /// What a frame costs besides its texels, in texels.
        const OVERHEAD: usize = 128;
        let added = self.store.fetch(&(face, id, side), || {
            let face = self.faces[usize::from(face)].as_outlines();
            let image =
                face.ok_or_else(|| Error::invalid("the font has no outlines"))?.image(id)?;
            let image = if side == Side::Halo { halo(&image)? } else { image };
            let (weight, owner) = (image.pixels().len() + OVERHEAD, FrameOwner::new(self.atlas));
            let frame = owner.add(&crate::Art::from(image).with_pivot([0.0, 0.0]))?.frame(0)?;
            Ok(((frame, owner), weight))
        });
        added.map(|&(frame, _)| frame)
    }
}

/// Room for several screens of different glyphs, or in a very large font, for its alphabet.
fn texel_budget(faces: &[Arc<Face>]) -> usize {
    let sizes = faces.iter().filter_map(|face| face.as_outlines()).map(|face| face.size() as usize);
    sizes.map(|size| 128 * size.pow(2)).fold(1 << 22, usize::max)
}

/// As opaque as the most opaque of a texel's neighbours, and clear where the glyph hides it.
pub(super) fn halo(glyph: &Image) -> Result<Image> {
    let alpha = |at: IVec2| glyph.get(at - 1).map_or(0, |texel| texel.a);
    Image::from_fn(glyph.size() + 2, |at| {
        let around = Rect::new(at.x - 1, at.y - 1, 3, 3).pixels().map(alpha);
        Color::WHITE.with_alpha(if alpha(at) == 255 { 0 } else { around.max().unwrap_or(0) })
    })
}
