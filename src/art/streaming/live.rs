//! Maps, fonts and anything else that is made from files, and made again when they change.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::cache::Cache;
use super::reloads::Reader;
use crate::art::reads::{self, FileRead};
use crate::{Atlas, Error, Result, Streamer};

/// A value that its [`Streamer`] makes again when its files change. See [`Streamer::open`].
pub struct Live<T>(Arc<Shared<T>>);

struct Shared<T> {
    value: Mutex<Arc<T>>,
    make: Mutex<Box<dyn FnMut(PathBuf) -> Result<T> + Send>>,
}

/// What a streamer knows of a [`Live`] value.
pub(super) struct Opened {
    path: PathBuf,
    value: Weak<dyn Remake>,
    /// The files that were read in the last attempt to make it.
    pub reads: Vec<FileRead>,
    pub failed: bool,
}

trait Remake: Send + Sync {
    fn remake(&self, path: PathBuf) -> Result;
}

impl<T: Send + Sync> Remake for Shared<T> {
    fn remake(&self, path: PathBuf) -> Result {
        let mut make = lock(&self.make);
        let new = Arc::new(make(path)?);
        // The old value is dropped only after its lock has been let go.
        let _old = std::mem::replace(&mut *lock(&self.value), new);
        Ok(())
    }
}

// After a panic in the game's code, the value is as that code left it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Live<T> {
    /// The value as it is now. Ask each time that it is used, since a reload makes another.
    pub fn get(&self) -> Arc<T> {
        lock(&self.0.value).clone()
    }

    /// Changes the value until its next reload. It is cloned only if an answer of
    /// [`get`](Self::get) is still held.
    pub fn edit<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R
    where
        T: Clone,
    {
        change(Arc::make_mut(&mut lock(&self.0.value)))
    }
}

impl<T: fmt::Debug> fmt::Debug for Live<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Live").field(&self.get()).finish()
    }
}

impl Streamer {
    /// Makes a value from a file now, and again in [`update`](Self::update) whenever that file is
    /// reloaded, or any other that Quarrel read for `make`. If `make` then fails, the old value stays.
    ///
    /// ```no_run
    /// # use quarrel::*;
    /// # let streamer = Streamer::new(&Atlas::new(), 32 << 20);
    /// # let mut scene = Scene::new(&streamer.atlas(), [320, 180])?;
    /// let panel = streamer.open("panel.png", |atlas, path| {
    ///     Panel::new(atlas, &Image::open(path)?, [8; 4])
    /// })?;
    /// scene.draw_panel(panel.get(), Rect::new(10, 120, 300, 50))?;
    /// # Ok::<(), quarrel::Error>(())
    /// ```
    pub fn open<T: Send + Sync + 'static>(
        &self,
        path: impl AsRef<Path>,
        mut make: impl FnMut(&Atlas, PathBuf) -> Result<T> + Send + 'static,
    ) -> Result<Live<T>> {
        let (atlas, path) = (self.atlas(), path.as_ref());
        let mut make = move |path| make(&atlas, path);
        let (value, reads) = attempt(path, &mut make);
        let (value, make) = (Arc::new(value?).into(), Mutex::new(Box::new(make) as _));
        let shared = Arc::new(Shared { value, make });
        let value = Arc::downgrade(&shared) as Weak<dyn Remake>;
        self.lock().add_opened(Opened { path: reads::absolute(path), value, reads, failed: false });
        Ok(Live(shared))
    }

    /// The streamer is not locked while the game's code runs, so that code may use it.
    pub(super) fn remake(&self, number: u64) {
        let find = |opened: &Opened| Some((opened.value.upgrade()?, opened.path.clone()));
        let Some((value, path)) = self.lock().opened.get(&number).and_then(find) else { return };
        let (outcome, reads) = attempt(&path, |path| value.remake(path));
        let mut cache = self.lock();
        if let Some(opened) = cache.opened.get_mut(&number) {
            (opened.reads, opened.failed) = (reads, outcome.is_err());
        }
        cache.watch_files_of(Reader::Value(number));
        match outcome {
            Ok(()) => cache.news.reloaded.push(path),
            Err(failure) => cache.news.failures.push(failure),
        }
    }
}

/// Runs `make`, and gives the files that it read too. Any error names a file.
fn attempt<T>(path: &Path, make: impl FnOnce(PathBuf) -> Result<T>) -> (Result<T>, Vec<FileRead>) {
    reads::tracked(|| {
        reads::note(path);
        make(path.to_owned()).map_err(|error| match error {
            Error::File { .. } => error,
            _ => error.in_file(path),
        })
    })
}

impl Cache {
    fn add_opened(&mut self, opened: Opened) {
        let number = self.opened.last_key_value().map_or(0, |(last, _)| last + 1);
        self.opened.insert(number, opened);
        self.watch_files_of(Reader::Value(number));
        // Dropped values are forgotten each time that the list has doubled.
        if self.opened.len() >= self.sweep_at {
            let dropped = self.opened.extract_if(.., |_, old| old.value.strong_count() == 0);
            for (number, _) in Vec::from_iter(dropped) {
                self.watch_files_of(Reader::Value(number));
            }
            self.sweep_at = 2 * self.opened.len() + 16;
        }
    }
}
