//! The folders that the operating system is asked to watch.
//!
//! Folders are watched rather than files, since many editors save by renaming a new file over the
//! old one. macOS allows a process about 21 watches, and Windows holds each watched folder open, but
//! both watch a whole tree for the price of one folder. So they get a few common ancestors. Linux
//! allows thousands and pays for every folder of a tree, so it gets just the ones that matter.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind};

use crate::{Error, Result};

/// Few enough to leave room for other streamers and for the game's own watches.
const MOST_TREES: usize = 4;

pub(super) struct Folders {
    system: RecommendedWatcher,
    by_trees: bool,
    watched: BTreeSet<PathBuf>,
}

impl Folders {
    /// `changed` is called on another thread.
    pub fn new(changed: impl Fn(Event) + Send + 'static) -> Result<Self> {
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) => changed(event),
            Err(error) => log::warn!("{}", refused(error)),
        };
        // Our own reading would be an event too.
        let config = notify::Config::default().with_event_kinds(notify::EventKindMask::CORE);
        let by_trees = matches!(
            RecommendedWatcher::kind(),
            WatcherKind::Fsevent | WatcherKind::ReadDirectoryChangesWatcher
        );
        let system = RecommendedWatcher::new(handle, config).map_err(refused)?;
        Ok(Self { system, by_trees, watched: BTreeSet::new() })
    }

    /// Sees to it that there is an event when this file changes, or a folder on the way to it appears.
    pub fn cover(&mut self, file: &Path) -> Result {
        let Some(folder) = file.parent() else { return Ok(()) };
        if self.by_trees { self.cover_by_tree(folder) } else { self.cover_each(folder) }
    }

    /// Stops watching a folder that has gone or been replaced, and those under it.
    pub fn forget(&mut self, folder: &Path) {
        let from_here = self.watched.range(folder.to_owned()..);
        for gone in Vec::from_iter(from_here.take_while(|it| it.starts_with(folder)).cloned()) {
            // The system may have dropped the watch already.
            _ = self.system.unwatch(&gone);
            self.watched.remove(&gone);
        }
    }

    /// It goes from the root down, so that a folder is either found or seen to appear.
    fn cover_each(&mut self, folder: &Path) -> Result {
        let mut outcome = Ok(());
        for folder in Vec::from_iter(folder.ancestors()).into_iter().rev() {
            if self.watched.contains(folder) {
                continue;
            }
            let watched = self.system.watch(folder, RecursiveMode::NonRecursive);
            if watched.is_err() && !folder.is_dir() {
                break;
            }
            // Only the nearest folder is needed, and a refusal is reported once.
            outcome = watched.map_err(|error| refused(error).in_file(folder));
            self.watched.insert(folder.to_owned());
        }
        outcome
    }

    fn cover_by_tree(&mut self, folder: &Path) -> Result {
        if self.watched.iter().any(|tree| folder.starts_with(tree)) {
            return Ok(());
        }
        // From the folder above, the folder itself can be seen to come and go.
        let above = folder.ancestors().skip(1).find(|above| above.is_dir());
        self.watch_tree(above.unwrap_or(folder))?;
        if self.watched.len() > MOST_TREES {
            let neighbours = self.watched.iter().zip(self.watched.iter().skip(1));
            let shared = neighbours.filter_map(|(a, b)| a.ancestors().find(|up| b.starts_with(up)));
            if let Some(nearest) = shared.max_by_key(|up| up.iter().count()).map(Path::to_owned) {
                self.watch_tree(&nearest)?;
            }
        }
        Ok(())
    }

    /// The trees under it are let go afterwards, so that no change is missed.
    fn watch_tree(&mut self, root: &Path) -> Result {
        let watched = self.system.watch(root, RecursiveMode::Recursive);
        watched.map_err(|error| refused(error).in_file(root))?;
        self.forget(root);
        self.watched.insert(root.to_owned());
        Ok(())
    }
}

fn refused(error: notify::Error) -> Error {
    let message = format!("changes to files cannot be watched: {error}");
    Error::from(std::io::Error::other(message)).with_source(error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_trees_cover_any_number_of_folders() -> Result {
        let temporary = tempfile::tempdir()?;
        let root = temporary.path().canonicalize()?;
        let (sender, events) = std::sync::mpsc::channel();
        let mut folders = Folders::new(move |event| _ = sender.send(event))?;
        folders.by_trees = true;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut file = || (0..4).fold(root.clone(), |path, _| path.join(rng.u8(..6).to_string()));
        let files = Vec::from_iter((0..300).map(|_| file().join("art.png")));
        files.iter().try_for_each(|file| std::fs::create_dir_all(file.with_file_name("")))?;
        for (count, file) in files.iter().enumerate() {
            folders.cover(file)?;
            let is_covered = |file: &PathBuf| folders.watched.iter().any(|it| file.starts_with(it));
            assert!(folders.watched.len() <= MOST_TREES && files[..=count].iter().all(is_covered));
            assert!(folders.watched.iter().all(|tree| tree.starts_with(&root)));
        }
        for file in files.iter().step_by(10) {
            std::fs::write(file, "new")?;
            // The limit only keeps a fault from hanging the tests.
            let next = || events.recv_timeout(std::time::Duration::from_secs(60)).ok();
            assert!(std::iter::from_fn(next).any(|event| event.paths.contains(file)));
        }
        Ok(())
    }
}
