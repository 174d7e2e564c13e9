//! Fonts from BMFont files.

use std::path::{Path, PathBuf};

use crate::formats::{bmfont, linked};
use crate::{Atlas, Font, Result};

impl Font {
    /// Reads a BMFont file in any of its three forms, with its pages, and adds it to an atlas.
    pub fn open(atlas: &Atlas, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::open_with_sources(atlas, path)?.0)
    }

    /// Like [`open`](Self::open), with the path of every file that was read.
    pub fn open_with_sources(
        atlas: &Atlas,
        path: impl AsRef<Path>,
    ) -> Result<(Self, Vec<PathBuf>)> {
        linked::on_disk(path.as_ref(), |bytes, path, fetch| {
            Self::new(atlas, &bmfont::read(bytes, path, fetch)?)
        })
    }

    /// Like [`open`](Self::open), for files that are in memory. `file` is asked for them by name,
    /// as in [`Art::open_with`](crate::Art::open_with).
    pub fn open_with<B: AsRef<[u8]>>(
        atlas: &Atlas,
        name: &str,
        file: impl FnMut(&str) -> Option<B>,
    ) -> Result<Self> {
        linked::in_memory(name, file, |bytes, path, fetch| {
            Self::new(atlas, &bmfont::read(bytes, path, fetch)?)
        })
    }
}
