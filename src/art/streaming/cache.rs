//! What a streamer knows of each sheet, and the way from a sheet to a frame in the atlas.

use std::collections::HashMap;
use std::sync::Arc;

use super::eviction::Victims;
use super::loads::{Load, Loader};
use super::source::Decoded;
use super::{ArtSource, Loading, Progress, StreamStats, StreamedSheet};
use crate::art::sheet::no_such_frame;
use crate::art::store::unique;
use crate::{Atlas, Error, Frame, Result, Sheet};

pub(crate) struct Cache {
    id: u32,
    pub(super) atlas: Atlas,
    pub(super) budget: usize,
    pub(super) loading: Loading,
    pub(super) sheets: Vec<Entry>,
    by_source: HashMap<Arc<ArtSource>, u32>,
    /// The atlas's clock at the last update.
    pub(super) now: u64,
    /// Its time at the update before. Nothing that has been used since is evicted.
    pub(super) recent: u64,
    pub(super) loader: Loader,
    pub(super) victims: Victims,
    /// Sheets to read again.
    pub(super) changed: Vec<usize>,
    /// Sheets whose frames in the atlas are older than their decoded art.
    pub(super) outdated: Vec<usize>,
    pub(super) failures: Vec<Error>,
    pub(super) progress: Progress,
    pub(super) stats: StreamStats,
    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    pub(super) watcher: Option<super::watch::Watcher>,
}

pub(super) struct Entry {
    pub source: Arc<ArtSource>,
    pub load: Load,
    pub decoded: Option<Box<Decoded>>,
    /// What outlives the decoded art.
    pub summary: Option<Summary>,
    /// By index. It is only as long as it has needed to be.
    pub frames: Vec<Option<Resident>>,
    /// When any of it was last asked for.
    pub asked: u64,
    /// When its decoded art was last needed.
    pub needed: u64,
    pub held: bool,
}

pub(super) struct Summary {
    pub contents: Sheet<usize>,
    pub columns: u32,
    pub fingerprint: u64,
    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    pub files: Vec<std::path::PathBuf>,
}

#[derive(Clone, Copy)]
pub(super) struct Resident {
    pub frame: Frame,
    pub asked: u64,
}

impl Cache {
    pub(super) fn new(atlas: &Atlas, budget: usize) -> Self {
        let now = atlas.store().tick();
        Self {
            id: unique(),
            atlas: atlas.clone(),
            budget,
            loading: Loading::default(),
            sheets: Vec::new(),
            by_source: HashMap::new(),
            now,
            recent: now,
            loader: Loader::default(),
            victims: Victims::default(),
            changed: Vec::new(),
            outdated: Vec::new(),
            failures: Vec::new(),
            progress: Progress::default(),
            stats: StreamStats::default(),
            #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
            watcher: None,
        }
    }

    pub(super) fn register(&mut self, source: ArtSource) -> StreamedSheet {
        let index = *self.by_source.entry(Arc::new(source)).or_insert_with_key(|source| {
            self.sheets.push(Entry {
                source: source.clone(),
                load: Load::Idle,
                decoded: None,
                summary: None,
                frames: Vec::new(),
                asked: 0,
                needed: 0,
                held: false,
            });
            self.sheets.len() as u32 - 1
        });
        StreamedSheet { streamer: self.id, index }
    }

    pub(super) fn find(&self, sheet: StreamedSheet) -> Result<usize> {
        if sheet.streamer != self.id {
            let index = sheet.index;
            return Err(Error::stale(format!("sheet {index} belongs to another streamer")));
        }
        Ok(sheet.index as usize)
    }

    pub(super) fn update(&mut self) -> Vec<Error> {
        (self.recent, self.now) = (self.now, self.atlas.store().tick());
        self.victims.forget();
        #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
        if let Some(watcher) = &mut self.watcher {
            watcher.settled(&mut self.changed);
        }
        while let Some(sheet) = self.changed.pop() {
            self.read_again(sheet);
        }
        self.advance_loads();
        while let Some(sheet) = self.outdated.pop() {
            let replaced = self.replace_frames(sheet);
            self.failures.extend(replaced.err());
        }
        self.make_room();
        std::mem::take(&mut self.failures)
    }

    pub(super) fn frame(&mut self, sheet: usize, index: usize) -> Result<Option<Frame>> {
        let entry = &mut self.sheets[sheet];
        entry.asked = self.now;
        if let Some(Some(resident)) = entry.frames.get_mut(index) {
            resident.asked = self.now;
            return Ok(Some(resident.frame));
        }
        self.need(sheet)?;
        self.copy_to_atlas(sheet, index)
    }

    pub(super) fn contents(&mut self, sheet: usize) -> Result<Option<Sheet<usize>>> {
        Ok(self.summary(sheet)?.map(|summary| summary.contents.clone()))
    }

    pub(super) fn hold(&mut self, sheet: usize) -> Result<Sheet> {
        self.sheets[sheet].needed = self.now;
        if self.sheets[sheet].decoded.is_none() {
            self.load_now(sheet)?;
        }
        let count = self.sheets[sheet].decoded.as_ref().map_or(0, |all| all.art.frames.len());
        let frames = (0..count).filter_map(|index| self.frame(sheet, index).transpose());
        let frames: Vec<_> = frames.collect::<Result<_>>()?;
        let entry = &mut self.sheets[sheet];
        entry.held = true;
        let none = crate::Art::default();
        Sheet::new(entry.decoded.as_ref().map_or(&none, |decoded| &decoded.art), &frames)
    }

    pub(super) fn preload(&mut self, sheet: usize) -> Result {
        self.sheets[sheet].asked = self.now;
        self.request(sheet, false)?;
        self.make_room();
        Ok(())
    }

    pub(super) fn summary(&mut self, sheet: usize) -> Result<Option<&Summary>> {
        if self.sheets[sheet].summary.is_none() {
            self.need(sheet)?;
        }
        Ok(self.sheets[sheet].summary.as_ref())
    }

    /// Asks for the decoded art, and shields it from eviction.
    fn need(&mut self, sheet: usize) -> Result {
        let entry = &mut self.sheets[sheet];
        (entry.asked, entry.needed) = (self.now, self.now);
        self.request(sheet, true)
    }

    fn copy_to_atlas(&mut self, sheet: usize, index: usize) -> Result<Option<Frame>> {
        let Entry { source, decoded: Some(decoded), frames, .. } = &mut self.sheets[sheet] else {
            return Ok(None);
        };
        let art = &decoded.art;
        let frame = art.frames.get(index).ok_or_else(|| no_such_frame(index, art.frames.len()));
        let frame = frame.and_then(|frame| self.atlas.add_frame(frame, art.facing));
        let frame = frame.map_err(|error| error.in_file(source.name()))?;
        frames.resize(frames.len().max(index + 1), None);
        frames[index] = Some(Resident { frame, asked: self.now });
        self.stats.frames += 1;
        self.make_room();
        Ok(Some(frame))
    }

    /// A frame that the file no longer has keeps its art, so that its handle stays valid.
    fn replace_frames(&mut self, sheet: usize) -> Result {
        let Entry { source, decoded: Some(decoded), frames, .. } = &self.sheets[sheet] else {
            return Ok(());
        };
        let mut pairs = frames.iter().zip(&decoded.art.frames);
        let replaced = pairs.try_for_each(|(resident, art)| {
            resident.map_or(Ok(()), |old| self.atlas.replace(old.frame, art, decoded.art.facing))
        });
        replaced.map_err(|error| error.in_file(source.name()))
    }
}

impl Drop for Cache {
    /// Frames that are held stay, since their handles may be anywhere.
    fn drop(&mut self) {
        let loose = self.sheets.iter().filter(|entry| !entry.held);
        for resident in loose.flat_map(|entry| entry.frames.iter().flatten()) {
            _ = self.atlas.remove(resident.frame);
        }
    }
}
