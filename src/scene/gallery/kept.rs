//! The gallery of a pool or a batch, which scenes share and which follows replaced art by itself.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Gallery;
use crate::draw::block::fresh_stamp;
use crate::draw::tables::ArtTable;
use crate::{Atlas, Result};

/// A clone shares it until either adds to it.
#[derive(Clone)]
pub(in crate::scene) struct KeptArt {
    atlas: Atlas,
    shared: Arc<Mutex<Kept>>,
}

#[derive(Clone)]
struct Kept {
    gallery: Gallery,
    /// The copy of its table that scenes hold, until that is out of date.
    table: Option<Arc<ArtTable>>,
    /// Changes whenever a frame's box, pivot or flags do.
    geometry: u64,
}

impl KeptArt {
    pub fn new(atlas: &Atlas) -> Self {
        let kept = Kept { gallery: Gallery::lasting(atlas), table: None, geometry: 0 };
        Self { atlas: atlas.clone(), shared: Arc::new(Mutex::new(kept)) }
    }

    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds to the gallery, or after an error, leaves it as it was.
    pub fn add<T>(&mut self, add: impl FnOnce(&mut Gallery) -> Result<T>) -> Result<T> {
        if Arc::strong_count(&self.shared) > 1 {
            let own = self.lock().clone();
            self.shared = Arc::new(Mutex::new(own));
        }
        let mut kept = self.lock();
        kept.table = None;
        kept.gallery.atomically(add)
    }

    /// The table as the atlas has it now, and a stamp of its frames' boxes, pivots and flags.
    pub fn table(&self) -> Result<(Arc<ArtTable>, u64)> {
        let Kept { gallery, table, geometry } = &mut *self.lock();
        if gallery.refresh()? != super::Refreshed::Nothing {
            let frames =
                |table: &ArtTable| table.entries.iter().map(|it| it.frame).collect::<Vec<_>>();
            if table.take().is_none_or(|old| frames(&old) != frames(&gallery.table)) {
                *geometry = fresh_stamp();
            }
        }
        Ok((table.get_or_insert_with(|| Arc::new(gallery.table.clone())).clone(), *geometry))
    }
}
