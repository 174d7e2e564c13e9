//! What a streamer's update has to tell.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use crate::art::reads::absolute;
use crate::{Error, StreamedSheet};

/// What has failed and what has been reloaded since the last [`Streamer::update`](crate::Streamer::update).
///
/// It dereferences to the failures, and iterates over them. Each names its file.
#[derive(Debug, Default)]
#[must_use = "a failed load is reported only once"]
pub struct Update {
    pub(super) failures: Vec<Error>,
    pub(super) reloaded: Vec<PathBuf>,
    pub(super) sheets: Vec<StreamedSheet>,
}

impl Update {
    /// The absolute path of each sheet, wardrobe and [`Live`](crate::Live) value that has been
    /// reloaded. It is the path that was opened, whichever of the files behind it changed.
    pub fn reloaded(&self) -> &[PathBuf] {
        &self.reloaded
    }

    /// Whether what was opened from this path has been reloaded.
    pub fn has_reloaded(&self, path: impl AsRef<Path>) -> bool {
        !self.reloaded.is_empty() && self.reloaded.contains(&absolute(path.as_ref()))
    }

    /// The sheets whose art, names, tags, timing or slices have changed.
    pub fn reloaded_sheets(&self) -> &[StreamedSheet] {
        &self.sheets
    }

    /// Lists each path once, though several sheets may have been made from it.
    pub(super) fn without_repeats(mut self) -> Self {
        let mut seen = HashSet::new();
        self.reloaded.retain(|path| seen.insert(path.clone()));
        self
    }
}

impl Deref for Update {
    type Target = Vec<Error>;

    fn deref(&self) -> &Vec<Error> {
        &self.failures
    }
}

impl DerefMut for Update {
    fn deref_mut(&mut self) -> &mut Vec<Error> {
        &mut self.failures
    }
}

impl IntoIterator for Update {
    type Item = Error;
    type IntoIter = std::vec::IntoIter<Error>;

    fn into_iter(self) -> Self::IntoIter {
        self.failures.into_iter()
    }
}

impl<'a> IntoIterator for &'a Update {
    type Item = &'a Error;
    type IntoIter = std::slice::Iter<'a, Error>;

    fn into_iter(self) -> Self::IntoIter {
        self.failures.iter()
    }
}

impl From<Update> for Vec<Error> {
    fn from(update: Update) -> Self {
        update.failures
    }
}
