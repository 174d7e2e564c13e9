//! The code that an effect's clones share, and how it is replaced under them.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::effect::Code;
use crate::effect::compiled::Parameter;
use crate::{Error, Live, Result};

static RELOADS: AtomicU64 = AtomicU64::new(0);

/// While this stays the same, every effect has the code that it had.
pub(crate) fn reloads() -> u64 {
    RELOADS.load(Ordering::Acquire)
}

pub(super) struct Slot {
    latest: Mutex<Arc<Version>>,
    /// The id of that version's code, to be read without the lock.
    id: AtomicU64,
    /// Keeps a streamer following the file.
    reloader: OnceLock<Live<()>>,
}

pub(super) struct Version {
    pub code: Arc<Code>,
    /// For each parameter, whether the game has set it, in this version or an earlier one.
    was_set: Vec<AtomicBool>,
}

// No panic can leave what these locks guard half changed, so a poisoned one is still good.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Slot {
    pub fn new(code: Arc<Code>) -> Self {
        let id = code.id.into();
        Self { latest: Mutex::new(Arc::new(Version::new(code))), id, reloader: OnceLock::new() }
    }

    pub fn keep(&self, reloader: Live<()>) {
        _ = self.reloader.set(reloader);
    }

    pub fn version(&self) -> Arc<Version> {
        locked(&self.latest).clone()
    }

    #[inline]
    pub fn holds(&self, version: &Version) -> bool {
        self.id.load(Ordering::Acquire) == version.code.id
    }

    #[cfg(feature = "effects")]
    pub fn replace(&self, wgsl: &str) -> Result {
        // It is compiled before the lock is taken, so that no draw waits for that.
        let new = Version::new(Code::new(&self.version().code.name, wgsl)?.into());
        let mut latest = locked(&self.latest);
        let old = latest.code.compiled.parameters.iter().zip(&latest.was_set);
        for (parameter, _) in old.filter(|(_, was_set)| was_set.load(Ordering::Relaxed)) {
            let Parameter { name, type_name, .. } = parameter;
            let (index, _) = new.counterpart(parameter).ok_or_else(|| {
                let problem = format!("the game sets `{name}: {type_name}`, so `Params` needs it");
                Error::invalid(problem).within(&new.code.name)
            })?;
            new.note_set(index);
        }
        self.id.store(new.code.id, Ordering::Release);
        *latest = Arc::new(new);
        RELOADS.fetch_add(1, Ordering::Release);
        Ok(())
    }
}

impl Version {
    fn new(code: Arc<Code>) -> Self {
        let was_set = code.compiled.parameters.iter().map(|_| false.into()).collect();
        Self { code, was_set }
    }

    #[inline]
    pub fn parameter(&self, name: &str) -> Option<(usize, &Parameter)> {
        self.code.compiled.parameters.iter().enumerate().find(|(_, known)| known.name == name)
    }

    /// Its parameter with the name and the type of another version's.
    fn counterpart(&self, other: &Parameter) -> Option<(usize, &Parameter)> {
        let alike = |own: &Parameter| (&own.words, own.element) == (&other.words, other.element);
        self.parameter(&other.name).filter(|(_, own)| alike(own))
    }

    #[inline]
    pub fn note_set(&self, index: usize) {
        self.was_set[index].store(true, Ordering::Relaxed);
    }

    /// Another version's parameters, laid out for this one. New ones are zero.
    pub fn words_from(&self, other: &Self, old: &[u32]) -> Vec<u32> {
        let mut words = vec![0; self.code.parameter_words()];
        for from in &other.code.compiled.parameters {
            if let Some((_, to)) = self.counterpart(from) {
                let old = &old[from.offset as usize..][..from.words.len()];
                words[to.offset as usize..][..old.len()].copy_from_slice(old);
            }
        }
        words
    }
}
