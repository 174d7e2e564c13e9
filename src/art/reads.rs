//! Finds out which files something is made from, so that it can be made again when one changes.
//!
//! The readers of every format note their files here, so a game's own code that calls them is
//! tracked too, and so is a read that fails halfway.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file that was read, or looked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FileRead {
    pub path: PathBuf,
    /// Its length and when it was last written, just before the read. `None` if it was missing.
    version: Option<(u64, Option<SystemTime>)>,
}

impl FileRead {
    /// The file as it is now.
    pub fn of(path: &Path) -> Self {
        let version = path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
        Self { path: absolute(path), version }
    }
}

/// The path from the root, where there is one, so that it outlasts a change of working folder.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

thread_local! {
    /// `None` while nothing is being tracked.
    static READS: RefCell<Option<Vec<FileRead>>> = const { RefCell::new(None) };
}

/// Call this just before a file is read or looked for.
pub(crate) fn note(path: &Path) {
    READS.with_borrow_mut(|reads| reads.iter_mut().for_each(|all| all.push(FileRead::of(path))));
}

/// Runs `make`, and also gives the files that it noted on this thread.
pub(crate) fn tracked<T>(make: impl FnOnce() -> T) -> (T, Vec<FileRead>) {
    /// Goes back to the enclosing list, also after a panic.
    struct Outer(Option<Vec<FileRead>>);
    impl Drop for Outer {
        fn drop(&mut self) {
            READS.set(self.0.take());
        }
    }
    let _outer = Outer(READS.replace(Some(Vec::new())));
    let (made, mut reads) = (make(), READS.take().unwrap_or_default());
    reads.sort();
    reads.dedup();
    (made, reads)
}
