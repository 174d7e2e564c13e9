//! What is read again, and how new art takes the place of old.

use std::path::Path;

use super::cache::{Cache, Entry};
use super::loads::Load;
use super::source::Decoded;
use crate::Result;
use crate::art::packing::check_frame_size;
use crate::art::reads::{FileRead, absolute};
use crate::formats::linked::tidy;

/// Something that is made from files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Reader {
    Sheet(usize),
    /// A [`Live`](crate::Live) value, by its number.
    Value(u64),
}

impl Cache {
    fn readers(&self) -> impl Iterator<Item = Reader> {
        let values = self.opened.keys().copied().map(Reader::Value);
        (0..self.sheets.len()).map(Reader::Sheet).chain(values)
    }

    /// Has everything read again that `wanted` picks.
    fn reload_where(&mut self, wanted: impl Fn(&Self, Reader) -> bool) {
        let picked = Vec::from_iter(self.readers().filter(|&reader| wanted(self, reader)));
        self.changed.extend(picked);
    }

    pub(super) fn reload_file(&mut self, path: &Path) {
        let path = tidy(&absolute(path));
        self.reload_where(|cache, reader| {
            let reads = cache.reads_of(reader).iter().map(|read| &*read.path);
            reads.chain(cache.first_file_of(reader)).any(|file| tidy(file) == path)
        });
    }

    pub(super) fn retry(&mut self) {
        self.reload_where(|cache, reader| match reader {
            Reader::Sheet(sheet) => cache.sheets[sheet].load == Load::Failed,
            Reader::Value(number) => cache.opened[&number].failed,
        });
    }

    fn reads_of(&self, reader: Reader) -> &[FileRead] {
        match reader {
            Reader::Sheet(sheet) => &self.sheets[sheet].reads,
            Reader::Value(number) => self.opened.get(&number).map_or(&[], |opened| &opened.reads),
        }
    }

    /// The file of a sheet whose first load has begun, and has yet to say what it read.
    fn first_file_of(&self, reader: Reader) -> Option<&Path> {
        let Reader::Sheet(sheet) = reader else { return None };
        let Entry { source, load, reads, .. } = &self.sheets[sheet];
        source.file().filter(|_| *load != Load::Idle && reads.is_empty())
    }

    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    pub(super) fn watch(&mut self) -> Result {
        if self.watcher.is_none() {
            self.watcher = Some(super::watch::Watcher::new()?);
            Vec::from_iter(self.readers()).into_iter().for_each(|one| self.watch_files_of(one));
        }
        Ok(())
    }

    /// If watching is on, watches the files that the reader read last.
    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    pub(super) fn watch_files_of(&mut self, reader: Reader) {
        if let Some(mut watcher) = self.watcher.take() {
            let first = self.first_file_of(reader).map(FileRead::of);
            let refusals = watcher.set(reader, self.reads_of(reader).iter().chain(&first));
            self.news.failures.extend(refusals);
            self.watcher = Some(watcher);
        }
    }

    #[cfg(not(all(feature = "hot-reload", not(target_family = "wasm"))))]
    pub(super) fn watch_files_of(&mut self, _: Reader) {}

    /// Gives the sheet's frames in the atlas their new art: all of them, or after an error, none.
    /// One that the file no longer has keeps its art, so that its handle stays valid.
    pub(super) fn replace_frames(&mut self, sheet: usize, decoded: &Decoded) -> Result {
        let (art, entry) = (&decoded.art, &mut self.sheets[sheet]);
        art.frames.iter().try_for_each(|frame| check_frame_size("a frame's size", frame.size))?;
        let (mut packed, mut freed) = (Vec::new(), 0);
        for (index, resident) in entry.frames.iter().enumerate() {
            let new = entry.index_after_reload(index, decoded).and_then(|at| art.frames.get(at));
            if let Some((resident, new)) = resident.zip(new) {
                freed += self.atlas.store().find(resident.frame.0).map_or(0, |it| it.texel_count());
                packed.push((resident.frame, self.atlas.pack(new, art.facing, true, freed)?));
            }
        }
        // The game may have removed some of them itself.
        packed.into_iter().for_each(|(frame, art)| _ = self.atlas.put(frame, art));

        for (index, resident) in std::mem::take(&mut entry.frames).into_iter().enumerate() {
            let Some(resident) = resident else { continue };
            if let Some(index) = entry.index_after_reload(index, decoded) {
                entry.frames.resize(entry.frames.len().max(index + 1), None);
                entry.frames[index] = Some(resident);
            } else {
                // Its column has gone. A batch or a target that shows it keeps its art.
                _ = self.atlas.remove(resident.frame);
                self.stats.frames -= 1;
            }
        }
        Ok(())
    }
}

impl Entry {
    /// Where a frame is in the new art. A cell keeps its column and row, so a figure keeps its pose.
    fn index_after_reload(&self, index: usize, new: &Decoded) -> Option<usize> {
        let Some(old) = self.summary.as_ref().filter(|_| self.by_cell && !self.held) else {
            return Some(index);
        };
        let (old_columns, new_columns) = (old.columns as usize, new.columns as usize);
        let (column, row) = (index % old_columns, index / old_columns);
        (column < new_columns).then_some(row * new_columns + column)
    }
}
