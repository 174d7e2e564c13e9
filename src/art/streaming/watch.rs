//! Notices when the files of streamed sheets change.
//!
//! It watches folders, since many editors save by renaming a new file over the old one.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::cache::Cache;
use super::loads::Load;
use crate::{Error, Result};

/// How long a file must lie still before it is read, so that one save is one reload.
const SETTLING: Duration = Duration::from_millis(50);

pub(super) struct Watcher {
    system: RecommendedWatcher,
    events: Receiver<(Instant, Event)>,
    folders: HashSet<PathBuf>,
    /// The sheets that are made from each file.
    readers: HashMap<PathBuf, Vec<usize>>,
    /// When each changed sheet's files were last touched.
    unsettled: HashMap<usize, Instant>,
}

impl Cache {
    pub(super) fn watch(&mut self) -> Result {
        if self.watcher.is_none() {
            self.watcher = Some(Watcher::new().map_err(refused)?);
            for sheet in 0..self.sheets.len() {
                if self.sheets[sheet].load != Load::Idle || self.sheets[sheet].summary.is_some() {
                    self.watch_sheet(sheet);
                }
            }
        }
        Ok(())
    }

    pub(super) fn watch_sheet(&mut self, sheet: usize) {
        let (Some(watcher), entry) = (&mut self.watcher, &self.sheets[sheet]) else { return };
        let pages = entry.summary.iter().flat_map(|summary| &summary.files).map(PathBuf::as_path);
        for file in entry.source.file().into_iter().chain(pages) {
            self.failures.extend(watcher.add(file, sheet).err());
        }
    }
}

impl Watcher {
    fn new() -> notify::Result<Self> {
        let (sender, events) = channel();
        let system =
            notify::recommended_watcher(move |event: notify::Result<Event>| match event {
                // Our own reading is an event too.
                Ok(event) if event.kind.is_access() => {}
                Ok(event) => _ = sender.send((Instant::now(), event)),
                Err(error) => log::warn!("{}", refused(error)),
            })?;
        let (folders, readers, unsettled) = Default::default();
        Ok(Self { system, events, folders, readers, unsettled })
    }

    fn add(&mut self, file: &Path, sheet: usize) -> Result {
        // Events name real folders. If the file is a link, it or its target may change.
        let itself = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
        for file in [itself(), file.canonicalize().ok()].into_iter().flatten() {
            let folder = file.parent().unwrap_or(&file).to_owned();
            let readers = self.readers.entry(file).or_default();
            if !readers.contains(&sheet) {
                readers.push(sheet);
            }
            if self.folders.insert(folder.clone()) {
                let watched = self.system.watch(&folder, RecursiveMode::NonRecursive);
                watched.map_err(|error| refused(error).in_file(&folder))?;
            }
        }
        Ok(())
    }

    /// Adds the sheets whose files have changed and then lain still.
    pub fn settled(&mut self, changed: &mut Vec<usize>) {
        for (time, event) in self.events.try_iter() {
            let touched = |&sheet: &usize| (sheet, time);
            if event.need_rescan() {
                self.unsettled.extend(self.readers.values().flatten().map(touched));
            }
            let readers = event.paths.iter().filter_map(|path| self.readers.get(path));
            self.unsettled.extend(readers.flatten().map(touched));
        }
        let settled = self.unsettled.extract_if(|_, touched| touched.elapsed() >= SETTLING);
        changed.extend(settled.map(|(sheet, _)| sheet));
    }
}

fn refused(error: notify::Error) -> Error {
    let message = format!("changes to files cannot be watched: {error}");
    Error::from(std::io::Error::other(message)).with_source(error)
}
