//! What a streamer knows of each sheet, and the way from a sheet to a frame in the atlas.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use super::eviction::Victims;
use super::live::Opened;
use super::loads::{Load, Loader};
use super::reloads::Reader;
use super::source::Decoded;
use super::usage::Usage;
use super::{ArtSource, Loading, Progress, StreamStats, StreamedSheet, Update};
use crate::art::reads::FileRead;
use crate::art::sheet::no_such_frame;
use crate::art::store::unique;
use crate::{Art, Atlas, Error, Frame, Result, Sheet};

pub(crate) struct Cache {
    id: u32,
    pub(super) atlas: Atlas,
    pub(super) budget: usize,
    pub(super) loading: Loading,
    pub(super) sheets: Vec<Entry>,
    by_source: HashMap<Arc<ArtSource>, u32>,
    /// The sheet that was registered last for each file.
    by_file: HashMap<PathBuf, usize>,
    pub(super) opened: BTreeMap<u64, Opened>,
    /// The length at which `opened` is next cleared of values that have been dropped.
    pub(super) sweep_at: usize,
    /// How many updates there have been.
    pub(super) updates: u64,
    /// The atlas's clock at the last update. Other streamers advance it too.
    pub(super) now: u64,
    /// That clock at the update before. Nothing that has been drawn since is evicted.
    pub(super) recent: u64,
    pub(super) loader: Loader,
    pub(super) victims: Victims,
    /// What to read again at the next update.
    pub(super) changed: BTreeSet<Reader>,
    /// The failures and reloads that the next update will return.
    pub(super) news: Update,
    pub(super) progress: Progress,
    pub(super) stats: StreamStats,
    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    pub(super) watcher: Option<super::watch::Watcher>,
}

pub(super) struct Entry {
    pub source: Arc<ArtSource>,
    pub load: Load,
    pub decoded: Option<Box<Decoded>>,
    /// What is still known once the decoded art has been evicted.
    pub summary: Option<Summary>,
    /// By index. It is only as long as it has needed to be.
    pub frames: Vec<Option<Resident>>,
    /// The files of its last load.
    pub reads: Vec<FileRead>,
    /// The atlas's clock when it was last asked for, preloaded or loaded.
    pub touched: u64,
    pub usage: Usage,
    pub held: bool,
    /// Whether the game has released it, and not asked for it since.
    pub released: bool,
    /// Whether its frames are asked for by column and row, rather than by index.
    pub by_cell: bool,
    /// Whether its file has since been registered with other settings, as by a changed manifest.
    pub superseded: bool,
    /// The failure of a superseded sheet's reload. It is reported if the sheet is wanted again.
    pub unreported: Option<Box<Error>>,
}

impl Entry {
    /// Whether every frame is in the atlas, so that none has to be copied from the decoded art.
    pub fn is_complete(&self) -> bool {
        let count = self.summary.as_ref().map(|summary| summary.contents.frames().len());
        let frames = count.and_then(|count| self.frames.get(..count));
        frames.is_some_and(|frames| frames.iter().all(Option::is_some))
    }
}

pub(super) struct Summary {
    pub contents: Sheet<usize>,
    pub columns: u32,
    pub texels: usize,
    pub fingerprint: u64,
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
            by_file: HashMap::new(),
            opened: BTreeMap::new(),
            sweep_at: 0,
            updates: 0,
            now,
            recent: now,
            loader: Loader::default(),
            victims: Victims::default(),
            changed: BTreeSet::new(),
            news: Update::default(),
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
                reads: Vec::new(),
                touched: 0,
                usage: Usage::default(),
                held: false,
                released: false,
                by_cell: false,
                superseded: false,
                unreported: None,
            });
            self.sheets.len() as u32 - 1
        });
        let sheet = index as usize;
        if let Some(file) = self.sheets[sheet].source.file()
            && let Some(earlier) = self.by_file.insert(file.to_owned(), sheet)
        {
            self.sheets[earlier].superseded = true;
            self.sheets[sheet].superseded = false;
        }
        self.handle(sheet)
    }

    pub(super) fn handle(&self, sheet: usize) -> StreamedSheet {
        StreamedSheet { streamer: self.id, index: sheet as u32 }
    }

    pub(super) fn find(&self, sheet: StreamedSheet) -> Result<usize> {
        if sheet.streamer != self.id {
            let index = sheet.index;
            return Err(Error::stale(format!("sheet {index} belongs to another streamer")));
        }
        Ok(sheet.index as usize)
    }

    /// Starts an update, and does its loads. It gives the live values that have to be made again.
    pub(super) fn advance(&mut self) -> Vec<u64> {
        (self.recent, self.now) = (self.now, self.atlas.store().tick());
        self.updates += 1;
        self.victims.forget();
        #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
        if let Some(watcher) = &mut self.watcher {
            watcher.settled(&mut self.changed);
        }
        let mut values = Vec::new();
        for reader in std::mem::take(&mut self.changed) {
            match reader {
                Reader::Sheet(sheet) => self.read_again(sheet),
                Reader::Value(number) => values.push(number),
            }
        }
        self.advance_loads();
        values
    }

    pub(super) fn frame(&mut self, sheet: usize, index: usize) -> Result<Option<Frame>> {
        self.note_use(sheet);
        if let Some(frame) = self.resident(sheet, index) {
            return Ok(Some(frame));
        }
        let Entry { summary, source, .. } = &self.sheets[sheet];
        let count = summary.as_ref().map(|summary| summary.contents.frames().len());
        if let Some(count) = count.filter(|&count| index >= count) {
            return Err(no_such_frame(index, count).in_file(source.name()));
        }
        self.need(sheet)?;
        // If the file has changed, loading it may have moved a frame to this index.
        self.resident(sheet, index)
            .map_or_else(|| self.copy_to_atlas(sheet, index), |it| Ok(Some(it)))
    }

    pub(super) fn contents(&mut self, sheet: usize) -> Result<Option<Sheet<usize>>> {
        Ok(self.summary(sheet)?.map(|summary| summary.contents.clone()))
    }

    pub(super) fn hold(&mut self, sheet: usize) -> Result<Sheet> {
        self.note_use(sheet);
        (0..self.sheets[sheet].frames.len()).for_each(|index| self.forget_if_removed(sheet, index));
        if self.sheets[sheet].decoded.is_none() && !self.sheets[sheet].is_complete() {
            self.load_now(sheet)?;
        }
        let Some(contents) = self.contents(sheet)? else { return Sheet::new(&Art::default(), &[]) };
        let frames = contents.frames().iter().filter_map(|&at| self.frame(sheet, at).transpose());
        let frames: Vec<_> = frames.collect::<Result<_>>()?;
        self.sheets[sheet].held = true;
        Ok(contents.map(|index| frames[index]))
    }

    pub(super) fn preload(&mut self, sheet: usize) -> Result {
        self.sheets[sheet].touched = self.now;
        if !self.sheets[sheet].is_complete() {
            self.request(sheet, false)?;
        }
        self.make_room();
        Ok(())
    }

    pub(super) fn summary(&mut self, sheet: usize) -> Result<Option<&Summary>> {
        if self.sheets[sheet].summary.is_none() {
            self.note_use(sheet);
            self.need(sheet)?;
        }
        Ok(self.sheets[sheet].summary.as_ref())
    }

    fn note_use(&mut self, sheet: usize) {
        let entry = &mut self.sheets[sheet];
        (entry.touched, entry.released) = (self.now, false);
        entry.usage.note(self.updates);
        if let Some(failure) = entry.unreported.take() {
            self.news.failures.push(*failure);
        }
    }

    /// A frame that the game has removed from the atlas counts as evicted.
    pub(super) fn forget_if_removed(&mut self, sheet: usize, index: usize) {
        let Some(place) = self.sheets[sheet].frames.get_mut(index) else { return };
        if place.take_if(|resident| self.atlas.store().find(resident.frame.0).is_none()).is_some() {
            self.stats.frames -= 1;
        }
    }

    /// Hands out a frame, if it is in the atlas.
    fn resident(&mut self, sheet: usize, index: usize) -> Option<Frame> {
        let entry = &mut self.sheets[sheet];
        let resident = entry.frames.get_mut(index)?.as_mut()?;
        (resident.asked, entry.usage.on_show) = (self.now, true);
        Some(resident.frame)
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
        Ok(self.resident(sheet, index))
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
