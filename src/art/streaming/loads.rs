//! The queue of sheets to decode, and the threads that decode them.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::cache::{Cache, Summary};
use super::reloads::Reader;
use super::source::{Attempt, Decoded};
use super::{Loading, Progress};
use crate::{Error, Result};

/// Loads that may be with the threads at once. Their art is not counted until it is taken in.
const MOST_RUNNING: usize = 64;
/// How many of those may be preloads, which a sheet that is being drawn has to wait behind.
const MOST_PRELOADING: usize = 16;
const MOST_THREADS: usize = 4;
/// Texels that the game's thread decodes in one frame before it leaves further sheets for later.
const TEXELS_PER_UPDATE: usize = 1 << 20;
/// What a small or failed sheet counts as, in texels.
const LEAST_COST: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Load {
    Idle,
    Queued {
        urgent: bool,
    },
    /// The number tells this load's result from that of one which it has superseded.
    Running(u64),
    /// It is not tried again until it is reloaded.
    Failed,
}

struct Finished {
    sheet: usize,
    number: u64,
    attempt: Attempt,
}

pub(super) struct Loader {
    /// Either may still list a sheet that has since left the queue.
    urgent: VecDeque<usize>,
    preloads: VecDeque<usize>,
    /// Started when first needed. They are not the CPU renderer's, which a long load would stall.
    threads: std::cell::OnceCell<Option<ThreadPool>>,
    results: (Sender<Finished>, Receiver<Finished>),
    started: u64,
    running: usize,
    /// Texels that the game's thread has decoded since the last update began.
    texels: usize,
}

impl Default for Loader {
    fn default() -> Self {
        let (urgent, preloads, threads) = Default::default();
        Self { urgent, preloads, threads, results: channel(), started: 0, running: 0, texels: 0 }
    }
}

impl Loader {
    /// `None` where threads cannot be started.
    fn threads(&self) -> Option<&ThreadPool> {
        let start = || {
            let count = std::thread::available_parallelism().ok()?.get().min(MOST_THREADS);
            let builder = ThreadPoolBuilder::new().num_threads(count);
            builder.thread_name(|number| format!("quarrel art {number}")).build().ok()
        };
        self.threads.get_or_init(start).as_ref()
    }
}

impl Cache {
    /// Asks for the decoded art of a sheet that is wanted now.
    pub(super) fn need(&mut self, sheet: usize) -> Result {
        let entry = &self.sheets[sheet];
        let evicted = entry.summary.as_ref().filter(|_| entry.decoded.is_none());
        // A short wait for art that was evicted is better than a gap in the picture.
        let spare_texels = TEXELS_PER_UPDATE.saturating_sub(self.loader.texels);
        let is_worth_a_wait = evicted.is_some_and(|summary| {
            entry.usage.on_show
                || spare_texels != 0
                    && (summary.texels <= spare_texels || entry.usage.has_come_back())
        });
        if is_worth_a_wait && entry.load != Load::Failed && self.loading != Loading::Wait {
            let loaded = self.load_now(sheet);
            self.news.failures.extend(loaded.err());
        }
        self.request(sheet, true)
    }

    /// Sees to it that the sheet is decoded, now or later, unless it has failed.
    pub(super) fn request(&mut self, sheet: usize, urgent: bool) -> Result {
        let entry = &self.sheets[sheet];
        if entry.decoded.is_some() || entry.load == Load::Failed {
            return Ok(());
        }
        if self.loading == Loading::Wait {
            return self.load_now(sheet);
        }
        if entry.load == Load::Idle || urgent && entry.load == (Load::Queued { urgent: false }) {
            self.enqueue(sheet, urgent);
            self.start_threads();
        }
        Ok(())
    }

    pub(super) fn load_now(&mut self, sheet: usize) -> Result {
        self.begin(sheet, Load::Queued { urgent: true });
        let attempt = self.sheets[sheet].source.decode();
        let texels = attempt.0.as_ref().map_or(0, |decoded| decoded.texels);
        self.loader.texels = self.loader.texels.saturating_add(texels.max(LEAST_COST));
        self.finish(sheet, attempt)
    }

    pub(super) fn read_again(&mut self, sheet: usize) {
        let entry = &self.sheets[sheet];
        if entry.load != Load::Idle || entry.summary.is_some() {
            self.enqueue(sheet, true);
        }
    }

    /// Takes in what the threads have finished, and starts or does more.
    pub(super) fn advance_loads(&mut self) {
        self.loader.texels = 0;
        while let Ok(Finished { sheet, number, attempt }) = self.loader.results.1.try_recv() {
            self.loader.running -= 1;
            if self.sheets[sheet].load == Load::Running(number) {
                let finished = self.finish(sheet, attempt);
                self.news.failures.extend(finished.err());
            }
        }
        if self.progress.is_done() || self.start_threads() {
            return;
        }
        while (self.loading == Loading::Wait || self.loader.texels < TEXELS_PER_UPDATE)
            && let Some(sheet) = self.next_queued(true)
        {
            let loaded = self.load_now(sheet);
            self.news.failures.extend(loaded.err());
        }
    }

    fn enqueue(&mut self, sheet: usize, urgent: bool) {
        self.begin(sheet, Load::Queued { urgent });
        if urgent { &mut self.loader.urgent } else { &mut self.loader.preloads }.push_back(sheet);
    }

    fn next_queued(&mut self, or_preload: bool) -> Option<usize> {
        let Loader { urgent, preloads, .. } = &mut self.loader;
        let next = || urgent.pop_front().or_else(|| preloads.pop_front_if(|_| or_preload));
        std::iter::from_fn(next)
            .find(|&sheet| matches!(self.sheets[sheet].load, Load::Queued { .. }))
    }

    /// Hands queued sheets to the threads. It is false if threads are not wanted, or there are none.
    fn start_threads(&mut self) -> bool {
        if self.loading != Loading::Background || self.loader.threads().is_none() {
            return false;
        }
        while self.loader.running < MOST_RUNNING
            && let Some(sheet) = self.next_queued(self.loader.running < MOST_PRELOADING)
        {
            let (loader, entry) = (&mut self.loader, &mut self.sheets[sheet]);
            (loader.started, loader.running) = (loader.started + 1, loader.running + 1);
            let (number, source) = (loader.started, entry.source.clone());
            let results = loader.results.0.clone();
            entry.load = Load::Running(number);
            let job = move || {
                let attempt =
                    catch_unwind(AssertUnwindSafe(|| source.decode())).unwrap_or_else(|_| {
                        (
                            Err(Error::damaged("decoding panicked").in_file(source.name())),
                            Vec::new(),
                        )
                    });
                // The streamer may have gone.
                _ = results.send(Finished { sheet, number, attempt });
            };
            if let Some(threads) = loader.threads() {
                threads.spawn_fifo(job);
            }
        }
        true
    }

    fn begin(&mut self, sheet: usize, load: Load) {
        let entry = &mut self.sheets[sheet];
        if matches!(std::mem::replace(&mut entry.load, load), Load::Idle | Load::Failed) {
            if self.progress.is_done() {
                self.progress = Progress::default();
            }
            self.progress.total += 1;
        }
        if self.sheets[sheet].reads.is_empty() {
            self.watch_files_of(Reader::Sheet(sheet));
        }
    }

    /// After a failure, any earlier art stays.
    fn finish(&mut self, sheet: usize, (decoded, reads): Attempt) -> Result {
        self.progress.done += 1;
        let outcome = decoded.and_then(|decoded| self.take_in(sheet, decoded));
        let entry = &mut self.sheets[sheet];
        let is_reload = !std::mem::replace(&mut entry.reads, reads).is_empty();
        let is_wanted = entry.held || entry.usage.is_in_use(self.updates);
        entry.load = if outcome.is_ok() { Load::Idle } else { Load::Failed };
        entry.unreported = None;
        let outcome = match outcome {
            // The file may well suit its newer settings, and no longer the old ones.
            Err(failure) if is_reload && entry.superseded && !is_wanted => {
                entry.unreported = Some(Box::new(failure));
                Ok(())
            }
            outcome => outcome,
        };
        self.watch_files_of(Reader::Sheet(sheet));
        outcome
    }

    fn take_in(&mut self, sheet: usize, decoded: Decoded) -> Result {
        let entry = &self.sheets[sheet];
        if entry.summary.as_ref().is_some_and(|old| old.fingerprint != decoded.fingerprint) {
            let name = entry.source.name().to_owned();
            self.replace_frames(sheet, &decoded).map_err(|error| error.in_file(&name))?;
            self.news.reloaded.push(name);
            self.news.sheets.push(self.handle(sheet));
        }
        let entry = &mut self.sheets[sheet];
        let Decoded { ref contents, columns, texels, fingerprint, .. } = decoded;
        entry.summary = Some(Summary { contents: contents.clone(), columns, texels, fingerprint });
        entry.touched = self.now;
        self.stats.loads += 1;
        self.stats.decoded_bytes += decoded.bytes;
        let earlier = entry.decoded.replace(Box::new(decoded));
        self.stats.decoded_bytes -= earlier.map_or(0, |earlier| earlier.bytes);
        self.victims.add_newest(sheet);
        Ok(())
    }
}
