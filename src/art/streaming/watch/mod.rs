//! Notices when files change, also by the making, moving or removal of a folder above them.

mod folders;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind};

use super::reloads::Reader;
use crate::art::reads::FileRead;
use crate::{Error, Result};
use folders::Folders;

/// How long a file must lie still before it is read, so that one save is one reload.
const SETTLING: Duration = Duration::from_millis(50);

pub(super) struct Watcher {
    folders: Folders,
    events: Receiver<(Instant, Event)>,
    /// By real path. Sorting puts all that is under a folder straight after it.
    readers: BTreeMap<PathBuf, HashSet<Reader>>,
    /// The same pairs, the other way round.
    paths: HashMap<Reader, Vec<PathBuf>>,
    /// When the files of each changed reader were last touched.
    unsettled: HashMap<Reader, Instant>,
}

impl Watcher {
    pub fn new() -> Result<Self> {
        let (sender, events) = channel();
        let folders = Folders::new(move |event| _ = sender.send((Instant::now(), event)))?;
        let (readers, paths, unsettled) = Default::default();
        Ok(Self { folders, events, readers, paths, unsettled })
    }

    /// Watches these files for `reader`, instead of any earlier ones. It gives what the system refused.
    pub fn set<'a>(
        &mut self,
        reader: Reader,
        reads: impl Iterator<Item = &'a FileRead>,
    ) -> Vec<Error> {
        for path in self.paths.remove(&reader).unwrap_or_default() {
            let others = self.readers.entry(path.clone()).or_default();
            others.remove(&reader);
            if others.is_empty() {
                self.readers.remove(&path);
            }
        }
        let mut refusals = Vec::new();
        for read in reads {
            for path in real_paths(&read.path) {
                refusals.extend(self.folders.cover(&path).err());
                self.readers.entry(path.clone()).or_default().insert(reader);
                self.paths.entry(reader).or_default().push(path);
            }
            // It may have changed after it was read and before it was watched.
            if FileRead::of(&read.path) != *read {
                self.unsettled.insert(reader, Instant::now());
            }
        }
        refusals
    }

    /// Adds the readers whose files have changed and then lain still.
    pub fn settled(&mut self, changed: &mut BTreeSet<Reader>) {
        for (time, event) in self.events.try_iter() {
            let touched = |&reader: &Reader| (reader, time);
            if event.need_rescan() {
                self.folders.forget(Path::new(""));
                self.unsettled.extend(self.paths.keys().map(touched));
            }
            let comes_or_goes = matches!(
                event.kind,
                EventKind::Create(_)
                    | EventKind::Remove(_)
                    | EventKind::Modify(ModifyKind::Name(_))
            );
            for path in &event.paths {
                let affected = |other: &Path| match comes_or_goes {
                    true => other.starts_with(path),
                    false => other == path,
                };
                let from_here = self.readers.range::<Path, _>((Included(&**path), Unbounded));
                let readers = from_here.take_while(|(other, _)| affected(other));
                self.unsettled.extend(readers.flat_map(|(_, readers)| readers).map(touched));
                if comes_or_goes {
                    // Its readers cover it again as they reload.
                    self.folders.forget(path);
                }
            }
        }
        let settled = self.unsettled.extract_if(|_, touched| touched.elapsed() >= SETTLING);
        changed.extend(settled.map(|(reader, _)| reader));
    }
}

/// The paths by which events will name a file, and each link on the way to it.
fn real_paths(file: &Path) -> Vec<PathBuf> {
    let mut paths = vec![real(file)];
    for link in file.ancestors() {
        if let (Ok(target), Some(folder), Some(name)) =
            (link.read_link(), link.parent().map(real), link.file_name())
        {
            // A link whose target is missing cannot be resolved with the rest of the path.
            let rest = file.strip_prefix(link).into_iter().flatten();
            let behind = rest.fold(folder.join(target), |path, name| path.join(name));
            paths.extend([folder.join(name), real(&behind)]);
        }
    }
    paths.sort();
    paths.dedup();
    paths
}

/// The canonical form of as much of the path as exists, followed by the rest.
fn real(path: &Path) -> PathBuf {
    let resolved = |start: &Path| {
        let rest = path.strip_prefix(start).ok()?.iter();
        Some(rest.fold(start.canonicalize().ok()?, |path, name| path.join(name)))
    };
    crate::formats::linked::tidy(&path.ancestors().find_map(resolved).unwrap_or_default())
}
