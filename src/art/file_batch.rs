//! The one place where files are written: all of a batch, or none.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use crate::{Error, Result};

/// Files that are written together. Nothing changes until [`commit`](Self::commit), and after any
/// failure the earlier files are as they were.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let (level, notes) = (folder.path().join("level.json"), folder.path().join("notes.txt"));
/// let mut files = quarrel::tools::FileBatch::new();
/// files.add(&level, "{}")?;
/// files.add(&notes, "An empty level")?;
/// assert!(!level.exists());
/// files.commit()?;
/// # assert!(level.exists() && notes.exists());
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Debug, Default)]
#[must_use]
pub struct FileBatch {
    staged: Vec<Staged>,
    /// Pipes and devices, which are written in place, with their bytes.
    streams: Vec<(PathBuf, Vec<u8>)>,
}

/// New contents, in a temporary file beside their place.
#[derive(Debug)]
struct Staged {
    /// As it was given, for messages.
    name: PathBuf,
    /// With links followed, since a link's target is what gets replaced.
    place: PathBuf,
    contents: TempPath,
    may_replace: bool,
}

impl FileBatch {
    /// No files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file. One that is already there will be replaced, and keeps its permissions.
    pub fn add(&mut self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result {
        let path = path.as_ref();
        self.stage(path, bytes.as_ref(), true).map_err(in_file(path))
    }

    /// Adds a file that must not exist yet.
    pub fn add_new(&mut self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result {
        let path = path.as_ref();
        if path.symlink_metadata().is_ok() {
            let message = format!("{} exists: rename or delete it first", path.display());
            return Err(Error::invalid(message));
        }
        self.stage(path, bytes.as_ref(), false).map_err(in_file(path))
    }

    /// Adds an image as a PNG, if [`check_image_path`](Self::check_image_path) allows its name.
    #[cfg(feature = "png")]
    pub fn add_image(&mut self, path: impl AsRef<Path>, image: &crate::Image) -> Result {
        Self::check_image_path(&path)?;
        self.add(path, image.encode()?)
    }

    /// Fails if the name promises a format other than PNG. A name with no extension, such as a
    /// pipe's, promises none.
    pub fn check_image_path(path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        match path.extension().filter(|extension| !extension.eq_ignore_ascii_case("png")) {
            Some(other) => Err(Error::unsupported(format!(
                "an image cannot be saved as .{}: end the name in .png",
                other.display()
            ))
            .in_file(path)),
            None => Ok(()),
        }
    }

    /// Puts every file in its place.
    pub fn commit(self) -> Result {
        self.install(None::<fn() -> Result>)
    }

    /// Puts every file in its place and then runs `finish`, such as a report of the work. If that
    /// fails, the earlier files are put back.
    pub fn commit_then(self, finish: impl FnOnce() -> Result) -> Result {
        self.install(Some(finish))
    }

    fn stage(&mut self, path: &Path, bytes: &[u8], may_replace: bool) -> io::Result<()> {
        let (place, earlier) = (follow_links(path)?, path.metadata().ok());
        match &earlier {
            Some(earlier) if earlier.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            // A file that is open but has no name, as /dev/stdout may be, cannot be renamed over.
            Some(earlier) if !earlier.is_file() || !place.exists() => {
                self.streams.push((path.to_owned(), bytes.to_vec()));
                return Ok(());
            }
            _ => {}
        }
        // This gives the usual permissions, where `tempfile` would make the file private.
        let mut file = Builder::new().make_in(folder_of(&place), |path| File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        if let Some(earlier) = earlier {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        let contents = file.into_temp_path();
        self.staged.push(Staged { name: path.to_owned(), place, contents, may_replace });
        Ok(())
    }

    fn install(self, finish: Option<impl FnOnce() -> Result>) -> Result {
        // A lone rename either happens or does not, so it needs no backup.
        let needs_backups = self.staged.len() + self.streams.len() > 1 || finish.is_some();
        let mut installed = Vec::new();
        let install_all = || {
            for Staged { name, place, contents, may_replace } in self.staged {
                let backup = (needs_backups && place.exists()).then(|| back_up(&place));
                let backup = backup.transpose().map_err(in_file(&name))?;
                let rename =
                    if may_replace { TempPath::persist } else { TempPath::persist_noclobber };
                rename(contents, &place).map_err(|failed| in_file(&name)(failed.error))?;
                installed.push((place, backup));
            }
            // What goes into a pipe cannot be taken back, so it comes after the renames.
            for (path, bytes) in &self.streams {
                fs::write(path, bytes).map_err(in_file(path))?;
            }
            finish.map_or(Ok(()), |finish| finish())
        };
        install_all().inspect_err(|_| {
            for (place, backup) in installed.into_iter().rev() {
                match backup {
                    // A backup that cannot go back is the only copy, so it is not deleted.
                    Some(backup) => _ = backup.persist(place).map_err(|failed| failed.path.keep()),
                    None => _ = fs::remove_file(place),
                }
            }
        })
    }
}

/// The path that a link leads to, whether or not anything is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    /// As on Linux.
    const MOST_LINKS: usize = 40;
    let mut place = std::path::absolute(path)?;
    for _ in 0..=MOST_LINKS {
        let Ok(target) = place.read_link() else { return Ok(place) };
        place = folder_of(&place).join(target);
    }
    Err(io::Error::other("its links go round in a loop"))
}

/// A second name for the file, or a copy on a file system without hard links.
fn back_up(file: &Path) -> io::Result<TempPath> {
    let link = |backup: &Path| match fs::hard_link(file, backup) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            fs::copy(file, backup).map(drop).inspect_err(|_| _ = fs::remove_file(backup))
        }
        outcome => outcome,
    };
    Ok(Builder::new().make_in(folder_of(file), link)?.into_temp_path())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new("."))
}

fn in_file(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::from(error).in_file(path)
}
