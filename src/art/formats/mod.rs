//! One file for each art format.

mod raster;

use std::path::Path;

use super::files;
use crate::{Art, Image, Result};

impl Art {
    /// Reads an art file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        files::read_with(path.as_ref(), Self::decode)
    }

    /// Like [`open`](Self::open), for the bytes of a file that names no other.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Image::decode(bytes).map(Self::from)
    }
}
