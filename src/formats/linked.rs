//! Files that name other files, on disk or in memory.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use glam::UVec2;

use super::{at_most, texels};
use crate::art::{files, reads};
use crate::{Error, Image, Result, limits};

/// Gives a file's bytes. `None` means that there is no such file.
type Fetch<'a> = dyn FnMut(&Path) -> Result<Option<Vec<u8>>> + 'a;

/// Reads the files that one file names, and refuses when they add up to too much.
pub(crate) struct Linked<'a> {
    fetch: &'a mut Fetch<'a>,
    is_on_disk: bool,
    bytes: u64,
    texels: u64,
}

/// What a file says of an image that it uses.
#[derive(Clone, Copy, Default)]
pub(crate) struct NamedImage<'a> {
    pub name: Option<&'a str>,
    /// The size that the file states. Only a guess at where the image has gone is held to it.
    pub size: Option<UVec2>,
    /// Whether the file uses no other, so that the two may have been renamed together.
    pub is_only: bool,
}

/// Hands a file to `read`. Also gives the path of every file that was read, `path` first.
pub(crate) fn on_disk<T>(
    path: &Path,
    read: impl FnOnce(&[u8], &Path, &mut Linked<'_>) -> Result<T>,
) -> Result<(T, Vec<PathBuf>)> {
    let (mut sources, mut known) = (vec![path.to_owned()], HashSet::from([path.to_owned()]));
    let mut folders = Folders::default();
    let mut fetch = |named: &Path| {
        reads::note(named);
        // Reading a pipe or a device that a file names might never end.
        let Some(other) = folders.find(named).filter(|other| other.is_file()) else {
            return Ok(None);
        };
        if known.insert(other.clone()) {
            sources.push(other.clone());
        }
        files::read_with(&other, |bytes| Ok(Some(bytes.to_vec())))
    };
    let value =
        files::read_with(path, |bytes| read(bytes, path, &mut Linked::new(&mut fetch, true)))?;
    Ok((value, sources))
}

/// Hands `read` the bytes that `file` has for `name`.
pub(crate) fn in_memory<T, B: AsRef<[u8]>>(
    name: &str,
    mut file: impl FnMut(&str) -> Option<B>,
    read: impl FnOnce(&[u8], &Path, &mut Linked<'_>) -> Result<T>,
) -> Result<T> {
    let path = Path::new(name);
    let bytes = file(name).ok_or_else(|| missing(path))?;
    let mut fetch = |other: &Path| {
        let bytes = file(&tidy(other).to_string_lossy().replace('\\', "/"));
        Ok(bytes.map(|bytes| bytes.as_ref().to_vec()))
    };
    let mut linked = Linked::new(&mut fetch, false);
    read(bytes.as_ref(), path, &mut linked).map_err(|error| error.in_file(path))
}

/// The names in each folder that has been searched, by their lower-case spellings.
#[derive(Default)]
struct Folders(HashMap<PathBuf, HashMap<String, OsString>>);

impl Folders {
    /// The path as it is spelled on disk. Files from Windows and macOS often have the case wrong.
    fn find(&mut self, path: &Path) -> Option<PathBuf> {
        if path.exists() {
            return Some(path.to_owned());
        }
        let mut found = PathBuf::new();
        for part in path.components() {
            if matches!(part, Component::Normal(_)) && !found.join(part).exists() {
                let lower = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
                let names = self.0.entry(found.clone()).or_insert_with(|| {
                    names_in(&found).into_iter().map(|name| (lower(&name), name)).collect()
                });
                found.push(names.get(&lower(part.as_os_str()))?);
            } else {
                found.push(part);
            }
        }
        Some(found)
    }
}

/// Sorted. A folder that cannot be read has none.
fn names_in(folder: &Path) -> Vec<OsString> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort();
    names
}

/// The path that the file at `from` means by `name`, which may have either kind of slash.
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

impl<'a> Linked<'a> {
    fn new(fetch: &'a mut Fetch<'a>, is_on_disk: bool) -> Self {
        Self { fetch, is_on_disk, bytes: 0, texels: 0 }
    }

    /// `None` if there is no such file.
    pub fn fetch(&mut self, path: &Path) -> Result<Option<Vec<u8>>> {
        let bytes = (self.fetch)(path)?;
        self.count_bytes(bytes.as_ref().map_or(0, Vec::len)).map(|()| bytes)
    }

    pub fn bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.fetch(path)?.ok_or_else(|| missing(path))
    }

    pub fn count_bytes(&mut self, bytes: usize) -> Result {
        self.bytes += bytes as u64;
        at_most("the number of bytes in the files that it uses", self.bytes, limits::FILE_BYTES)
    }

    /// The files in the folder that holds `path`. Those in memory cannot be listed.
    pub fn beside(&self, path: &Path) -> Option<Vec<PathBuf>> {
        let names = self.is_on_disk.then(|| names_in(path.parent().unwrap_or(Path::new(""))))?;
        Some(names.into_iter().map(|name| path.with_file_name(name)).collect())
    }

    /// Finds and decodes an image that the file at `from` uses. Every reader goes through this.
    pub fn image(&mut self, from: &Path, image: NamedImage<'_>) -> Result<Image> {
        let own = from.with_extension("png");
        let name = image.name.filter(|name| !name.is_empty());
        let named = name.map_or(own.clone(), |name| resolve(from, name));
        let beside = from.with_file_name(named.file_name().unwrap_or_default());
        // A full path is from the artist's machine, and a copy that travelled with the file is
        // the better match.
        let is_full =
            name.is_some_and(|it| it.starts_with(['/', '\\']) || it.get(1..2) == Some(":"));
        let mut places = vec![(named.clone(), None)];
        places.insert(usize::from(!is_full), (beside, image.size.filter(|_| !is_full)));
        if image.is_only {
            let renamed = from.with_extension(named.extension().unwrap_or("png".as_ref()));
            places.extend([renamed, own].map(|path| (path, image.size)));
        }
        let mut tried = HashSet::new();
        for (path, size) in places {
            let is_new = tried.insert(path.clone()) && (path != from || path == named);
            let Some(bytes) = (if is_new { self.fetch(&path)? } else { None }) else { continue };
            let found = self.decode(&bytes).map_err(|error| error.in_file(&path))?;
            if size.is_none_or(|size| size == found.size()) {
                return Ok(found);
            }
        }
        Err(missing(&named))
    }

    /// Decodes an image, if its size leaves the total within the limit.
    pub fn decode(&mut self, bytes: &[u8]) -> Result<Image> {
        super::picture(bytes, &mut |size| {
            let total = self.texels + texels(size);
            at_most("the number of texels in all images", total, limits::TEXELS as u64)?;
            self.texels = total;
            Ok(())
        })
    }
}
