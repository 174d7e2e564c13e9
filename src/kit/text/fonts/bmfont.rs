//! Fonts from BMFont files.

use std::path::{Path, PathBuf};

use super::{BitmapFace, Face};
use crate::formats::fault::Fault;
use crate::formats::{bmfont, linked};
use crate::{Art, Atlas, Font, Result};

impl Font {
    /// Reads a BMFont file in any of its three forms, with its pages, and adds it to an atlas.
    /// A page that has no file of its own may be a region of a libGDX atlas in the same folder.
    pub fn open(atlas: &Atlas, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::open_with_sources(atlas, path)?.0)
    }

    /// Like [`open`](Self::open), with the path of every file that was read.
    pub fn open_with_sources(
        atlas: &Atlas,
        path: impl AsRef<Path>,
    ) -> Result<(Self, Vec<PathBuf>)> {
        linked::on_disk(path.as_ref(), |bytes, path, linked| {
            Self::from_file(atlas, path, bmfont::read(bytes, path, linked)?)
        })
    }

    /// Like [`open`](Self::open), for files that are in memory. `file` is asked for them by name,
    /// as in [`Art::open_with`].
    pub fn open_with<B: AsRef<[u8]>>(
        atlas: &Atlas,
        name: &str,
        file: impl FnMut(&str) -> Option<B>,
    ) -> Result<Self> {
        linked::in_memory(name, file, |bytes, path, linked| {
            Self::from_file(atlas, path, bmfont::read(bytes, path, linked)?)
        })
    }

    /// Reads the `bytes` of the BMFont file `name`, whose pages were packed into `pages`. Each is
    /// the frame that is named after its image, or after the font's file.
    ///
    /// ```no_run
    /// # use quarrel::*;
    /// let skin = Art::open("skin/ui.atlas")?;
    /// let font = Font::packed(&Atlas::new(), "title.fnt", &std::fs::read("fonts/title.fnt")?, &skin)?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn packed(
        atlas: &Atlas,
        name: impl AsRef<Path>,
        bytes: &[u8],
        pages: &Art,
    ) -> Result<Self> {
        let path = name.as_ref();
        let font = bmfont::read_packed(bytes, path, pages);
        font.and_then(|font| Self::from_file(atlas, path, font))
            .map_err(|error| error.in_file(path))
    }

    fn from_file(atlas: &Atlas, path: &Path, (typeface, faults): bmfont::Read) -> Result<Self> {
        let named = |(letter, fault): (char, Fault)| (letter, fault.error().in_file(path).into());
        let face = BitmapFace::new(atlas, &typeface, faults.into_iter().map(named).collect())?;
        Ok(Self::of_face(atlas, Face::Bitmap(face)))
    }
}
