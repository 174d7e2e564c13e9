//! The queue of sheets to decode, and the threads that decode them.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::cache::{Cache, Summary};
use super::source::Decoded;
use super::{Loading, Progress};
use crate::{Error, Result};

/// Loads that may be with the threads at once. Their art is not counted until it is taken in.
const MOST_RUNNING: usize = 64;
/// How many of those may be preloads, which a sheet that is being drawn has to wait behind.
const MOST_PRELOADING: usize = 16;
const MOST_THREADS: usize = 4;
/// Without threads, an update starts no sheet once it has decoded this many texels.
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
    decoded: Result<Decoded>,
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
}

impl Default for Loader {
    fn default() -> Self {
        let (urgent, preloads, threads) = Default::default();
        Self { urgent, preloads, threads, results: channel(), started: 0, running: 0 }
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
        self.finish(sheet, self.sheets[sheet].source.decode())
    }

    pub(super) fn read_again(&mut self, sheet: usize) {
        let entry = &self.sheets[sheet];
        if entry.load != Load::Idle || entry.summary.is_some() {
            self.enqueue(sheet, true);
        }
    }

    /// Takes in what the threads have finished, and starts or does more.
    pub(super) fn advance_loads(&mut self) {
        while let Ok(Finished { sheet, number, decoded }) = self.loader.results.1.try_recv() {
            self.loader.running -= 1;
            if self.sheets[sheet].load == Load::Running(number) {
                let finished = self.finish(sheet, decoded);
                self.failures.extend(finished.err());
            }
        }
        if self.progress.is_done() || self.start_threads() {
            return;
        }
        let mut texels = 0;
        while (self.loading == Loading::Wait || texels < TEXELS_PER_UPDATE)
            && let Some(sheet) = self.next_queued(true)
        {
            let decoded = self.sheets[sheet].source.decode();
            texels += decoded.as_ref().map_or(0, |decoded| decoded.texels).max(LEAST_COST);
            let finished = self.finish(sheet, decoded);
            self.failures.extend(finished.err());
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
                let panicked = |_| Err(Error::damaged("decoding panicked").in_file(source.name()));
                let decoded = catch_unwind(AssertUnwindSafe(|| source.decode()));
                // The streamer may have gone.
                _ = results.send(Finished {
                    sheet,
                    number,
                    decoded: decoded.unwrap_or_else(panicked),
                });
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
        // Before it is read, so that no change is missed and a missing file is seen to arrive.
        #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
        self.watch_sheet(sheet);
    }

    /// After a failure, any earlier art stays.
    fn finish(&mut self, sheet: usize, decoded: Result<Decoded>) -> Result {
        self.progress.done += 1;
        let entry = &mut self.sheets[sheet];
        let decoded = decoded.inspect_err(|_| entry.load = Load::Failed)?;
        let earlier = entry.summary.replace(Summary {
            contents: decoded.contents.clone(),
            columns: decoded.columns,
            fingerprint: decoded.fingerprint,
            #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
            files: decoded.files.clone(),
        });
        if earlier.is_some_and(|earlier| earlier.fingerprint != decoded.fingerprint) {
            self.outdated.push(sheet);
            entry.needed = self.now;
        }
        self.stats.loads += 1;
        self.stats.decoded_bytes += decoded.bytes;
        let earlier = entry.decoded.replace(Box::new(decoded));
        self.stats.decoded_bytes -= earlier.map_or(0, |earlier| earlier.bytes);
        (entry.load, entry.asked) = (Load::Idle, self.now);
        self.victims.add_newest(sheet);
        #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
        self.watch_sheet(sheet);
        Ok(())
    }
}
