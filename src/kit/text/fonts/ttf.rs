//! Fonts from TrueType and OpenType files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::face::{Face, Metrics, Outlines};
use crate::art::files;
use crate::formats::opentype::{Bytes, OpenTypeFont};
use crate::kit::text::layout::{Layout, Shaper};
use crate::{Atlas, Font, Image, Result};

impl Font {
    /// Reads a TrueType or OpenType file, for drawing at `size` pixels to the em.
    ///
    /// Its glyphs have no grey edges, and are the same on every platform. A pixel font at its own
    /// size, or a multiple of that, is drawn as designed, and any other is hinted. Each glyph enters
    /// the atlas when it is first drawn.
    ///
    /// ```no_run
    /// # use quarrel::*;
    /// # let atlas = Atlas::new();
    /// let japanese = Font::open_ttf(&atlas, "fonts/japanese.otf", 16)?;
    /// let font = Font::open_ttf(&atlas, "fonts/story.ttf", 16)?.with_fallback(&japanese)?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn open_ttf(atlas: &Atlas, path: impl AsRef<Path>, size: u32) -> Result<Self> {
        let path = path.as_ref();
        files::read_with(path, |bytes| {
            Self::of_outlines(atlas, Arc::new(bytes.to_vec()), size, Some(path.to_owned()))
        })
    }

    /// Like [`open_ttf`](Self::open_ttf), for a file that is in memory. It keeps `bytes` and copies
    /// none, so several sizes can share what `include_bytes!` gives, or an `Arc<[u8]>`.
    pub fn from_ttf(
        atlas: &Atlas,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
        size: u32,
    ) -> Result<Self> {
        Self::of_outlines(atlas, Arc::new(bytes), size, None)
    }

    fn of_outlines(atlas: &Atlas, bytes: Bytes, size: u32, path: Option<PathBuf>) -> Result<Self> {
        let file = OpenTypeFont::read(bytes, size)?;
        let drawing = |character| file.drawing(file.glyph_of(character)?).ok();
        let usual = "ÂÄÅÉÑŠЙçgjy".chars().filter_map(drawing).map(|letter| letter.bounds);
        let metrics = Metrics {
            above: file.ascent,
            below: file.descent,
            reach: usual
                .fold([0, 0], |[rise, drop], ink| [rise.max(-ink.min.y), drop.max(ink.max.y)]),
            line_gap: file.line_gap,
            letter_gap: 0,
            capital: drawing('H')
                .map_or(file.ascent * 3 / 4, |capital| capital.bounds.size().y as i32),
            space: drawing(' ').map_or((size as i32 / 3).max(1), |space| space.advance),
        };
        let face = OutlineFace { file, path, metrics, shaper: Mutex::default() };
        Ok(Self::of_face(atlas, Face::Outline(Box::new(face))))
    }
}

struct OutlineFace {
    file: OpenTypeFont,
    /// For errors to name.
    path: Option<PathBuf>,
    metrics: Metrics,
    shaper: Mutex<Shaper>,
}

impl Outlines for OutlineFace {
    fn metrics(&self) -> Metrics {
        self.metrics
    }

    fn size(&self) -> u32 {
        self.file.size
    }

    fn has(&self, character: char) -> bool {
        self.file.glyph_of(character).is_some()
    }

    fn shape(&self, layout: &mut Layout, place: u8, string: &str) {
        // Its buffer is cleared for each run, so a poisoned lock is still good.
        let mut shaper = self.shaper.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = shaper.shape(layout, &self.file, place, string) {
            layout.spoil(self.path.iter().fold(error, |error, path| error.in_file(path)));
        }
    }

    fn image(&self, id: u32) -> Result<Image> {
        self.file.drawing(id)?.image()
    }
}
