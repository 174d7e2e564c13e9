//! Files that name other files, on disk or in memory.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crate::art::{files, reads};
use crate::{Error, Result};

/// Fetches another file that one names. `None` means that there is no such file.
pub(crate) type Fetch<'a> = dyn FnMut(&Path) -> Result<Option<Vec<u8>>> + 'a;

/// Hands a file to `read`. Also gives the path of every file that was read, `path` first.
pub(crate) fn on_disk<T>(
    path: &Path,
    read: impl FnOnce(&[u8], &Path, &mut Fetch) -> Result<T>,
) -> Result<(T, Vec<PathBuf>)> {
    let (mut sources, mut known) = (vec![path.to_owned()], HashSet::from([path.to_owned()]));
    let mut fetch = |other: &Path| {
        // Reading a pipe or a device that a file names might never end.
        reads::note(other);
        if !other.is_file() {
            return Ok(None);
        }
        if known.insert(other.to_owned()) {
            sources.push(other.to_owned());
        }
        files::read_with(other, |bytes| Ok(Some(bytes.to_vec())))
    };
    let value = files::read_with(path, |bytes| read(bytes, path, &mut fetch))?;
    Ok((value, sources))
}

/// Hands `read` the bytes that `file` has for `name`.
pub(crate) fn in_memory<T, B: AsRef<[u8]>>(
    name: &str,
    mut file: impl FnMut(&str) -> Option<B>,
    read: impl FnOnce(&[u8], &Path, &mut Fetch) -> Result<T>,
) -> Result<T> {
    let path = Path::new(name);
    let bytes = file(name).ok_or_else(|| missing(path))?;
    let mut fetch = |other: &Path| {
        let bytes = file(&tidy(other).to_string_lossy().replace('\\', "/"));
        Ok(bytes.map(|bytes| bytes.as_ref().to_vec()))
    };
    read(bytes.as_ref(), path, &mut fetch).map_err(|error| error.in_file(path))
}

/// The path that the file at `from` means by `name`, which may have either kind of slash.
#[cfg(any(feature = "atlas-json", feature = "bmfont", feature = "tiled"))]
pub(crate) fn resolve(from: &Path, name: &str) -> PathBuf {
    from.with_file_name(name.replace('\\', "/").trim_start_matches("./"))
}

/// The path without the folders that it enters and leaves again.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

pub(crate) fn missing(path: &Path) -> Error {
    Error::from(std::io::Error::new(std::io::ErrorKind::NotFound, "there is no such file"))
        .in_file(path)
}

/// Reads the files that a map or a font names, and refuses when they add up to too much.
#[cfg(any(feature = "bmfont", feature = "tiled"))]
pub(crate) struct Linked<'a, 'f> {
    fetch: &'a mut Fetch<'f>,
    bytes: u64,
    texels: u64,
}

#[cfg(any(feature = "bmfont", feature = "tiled"))]
impl<'a, 'f> Linked<'a, 'f> {
    pub fn new(fetch: &'a mut Fetch<'f>) -> Self {
        Self { fetch, bytes: 0, texels: 0 }
    }

    pub fn bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        let bytes = (self.fetch)(path)?.ok_or_else(|| missing(path))?;
        self.count_bytes(bytes.len())?;
        Ok(bytes)
    }

    pub fn count_bytes(&mut self, bytes: usize) -> Result {
        self.bytes += bytes as u64;
        let what = "the number of bytes in the files that it uses";
        super::at_most(what, self.bytes, crate::limits::FILE_BYTES)
    }

    pub fn image(&mut self, path: &Path) -> Result<crate::Image> {
        let bytes = self.bytes(path)?;
        self.decode(&bytes).map_err(|error| error.in_file(path))
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Result<crate::Image> {
        let image = crate::Image::decode(bytes)?;
        self.texels += image.pixels().len() as u64;
        let what = "the number of texels in all images";
        super::at_most(what, self.texels, crate::limits::TEXELS as u64).map(|()| image)
    }
}
