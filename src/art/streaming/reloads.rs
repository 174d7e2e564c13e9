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

    /// If files are being watched, brings the reader's up to date.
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
    pub(super) fn replace_frames(&self, sheet: usize, Decoded { art, .. }: &Decoded) -> Result {
        art.frames.iter().try_for_each(|frame| check_frame_size("a frame's size", frame.size))?;
        let (mut packed, mut freed) = (Vec::new(), 0);
        for (resident, new) in self.sheets[sheet].frames.iter().zip(&art.frames) {
            if let Some(resident) = resident {
                freed += self.atlas.store().find(resident.frame.0).map_or(0, |it| it.texel_count());
                packed.push((resident.frame, self.atlas.pack(new, art.facing, true, freed)?));
            }
        }
        // The game may have removed some of them itself.
        packed.into_iter().for_each(|(frame, art)| _ = self.atlas.put(frame, art));
        Ok(())
    }
}
