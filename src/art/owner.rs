//! Frames that leave the atlas when their last user is dropped.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Art, Atlas, Frame, Result, Sheet};

/// Removes its frames from their atlas when it and all of its clones have been dropped. Fonts,
/// panels and maps have one each, and a game can keep one for a level or in a drawable of its own.
///
/// A scene that has drawn the frames keeps its picture.
///
/// ```
/// # use quarrel::*;
/// let atlas = Atlas::new();
/// let level = FrameOwner::new(&atlas);
/// let door = level.add(&Image::from_fn([8, 8], |_| Color::WHITE)?.into())?.frame(0)?;
/// drop(level);
/// assert_eq!((atlas.size(door).ok(), atlas.resident_bytes()), (None, 0));
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone)]
pub struct FrameOwner(Arc<Owned>);

struct Owned {
    atlas: Atlas,
    frames: Mutex<Vec<Frame>>,
}

impl FrameOwner {
    /// An owner of no frames yet.
    pub fn new(atlas: &Atlas) -> Self {
        Self(Arc::new(Owned { atlas: atlas.clone(), frames: Mutex::default() }))
    }

    /// Like [`Atlas::add`], for frames that it then owns.
    pub fn add(&self, art: &Art) -> Result<Sheet> {
        self.0.atlas.add(art).inspect(|sheet| self.0.frames().extend(sheet.frames()))
    }

    /// Takes over frames that are already in its atlas. After an error it has taken none of them.
    pub fn adopt(&self, frames: &[Frame]) -> Result {
        frames.iter().try_for_each(|&frame| self.0.atlas.size(frame).map(drop))?;
        self.0.frames().extend(frames);
        Ok(())
    }

    /// Gives up the frames that it has so far. They stay until they are [removed](Atlas::remove).
    pub fn disown(&self) {
        self.0.frames().clear();
    }
}

impl Owned {
    // No panic can leave the list half changed, so a poisoned lock is still good.
    fn frames(&self) -> MutexGuard<'_, Vec<Frame>> {
        self.frames.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // The game may have removed some of them itself.
        self.frames().iter().for_each(|&frame| _ = self.atlas.remove(frame));
    }
}

impl fmt::Debug for FrameOwner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FrameOwner({} frames)", self.0.frames().len())
    }
}
