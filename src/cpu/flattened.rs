//! Figures and frames with a palette, each flattened into plain texels for as long as it is drawn.
//!
//! A pose stays for several frames, and a crowd shares its palettes, so most draws then cost what a
//! plain sprite does. The first thread that needs a sprite flattens it, so hidden ones cost nothing.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::Rect;
use crate::draw::place::Placed;
use crate::draw::tables::Tables;

/// A larger frame is seldom seen whole, and would keep the other threads waiting.
const LARGEST: u32 = 256 * 256;
/// The texels that are kept at most, which is 32 MiB. Past that, sprites are drawn from their parts.
const ROOM: usize = 1 << 23;
/// What keeping one costs beyond its texels, in texels.
const OVERHEAD: usize = 64;
/// The pages that one outlives its last use by: long enough for a walk cycle to come round, or when
/// room is short, for the frame to end.
const KEPT: u32 = 128;
const KEPT_WHEN_SHORT: u32 = 4;

pub(super) struct Flat {
    /// Padded, as a block's are.
    pub words: OnceLock<Vec<u32>>,
    cost: usize,
    last_page: AtomicU32,
}

/// By [`Tables::identity`].
type Flats = HashMap<Vec<u64>, Arc<Flat>>;

pub(super) struct Flattened {
    /// Those of earlier pages, which threads read without a lock.
    settled: Flats,
    fresh: Mutex<Flats>,
    used: AtomicUsize,
    room: usize,
    page: u32,
}

impl Default for Flattened {
    fn default() -> Self {
        Self::with_room(ROOM)
    }
}

impl Flattened {
    pub fn with_room(room: usize) -> Self {
        let (settled, fresh, used, page) = Default::default();
        Self { settled, fresh, used, room, page }
    }

    /// The place for a sprite's flat texels, if they are worth keeping for a sprite on `page`.
    /// `identity` is working memory.
    pub fn find(
        &self,
        sprite: &Placed,
        tables: &Tables<'_>,
        page: Rect,
        identity: &mut Vec<u64>,
    ) -> Option<Cow<'_, Arc<Flat>>> {
        let texels = sprite.size.element_product();
        if texels > LARGEST {
            return None;
        }
        identity.clear();
        tables.identity(sprite.entry, sprite.style.palette, identity);
        if let Some(flat) = self.settled.get(identity) {
            // Threads share the cache line for as long as none writes to it.
            if flat.last_page.load(Relaxed) != self.page {
                flat.last_page.store(self.page, Relaxed);
            }
            return Some(Cow::Borrowed(flat));
        }
        let cost = texels as usize + OVERHEAD;
        // Art that is shrunk, or mostly off the page, is sooner drawn than flattened.
        let is_little_seen = 4 * sprite.bounds.intersection(page).area() < u64::from(texels);
        if is_little_seen || self.used.load(Relaxed) + cost > self.room {
            return None;
        }
        let mut fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        if !fresh.contains_key(identity) {
            self.used.fetch_add(cost, Relaxed);
            let flat = Flat { words: OnceLock::new(), cost, last_page: self.page.into() };
            fresh.insert(identity.clone(), Arc::new(flat));
        }
        fresh.get(identity).cloned().map(Cow::Owned)
    }

    /// Settles what the page has added, and now and then drops what is no longer drawn.
    pub fn end_page(&mut self) {
        self.settled.extend(self.fresh.get_mut().unwrap_or_else(PoisonError::into_inner).drain());
        let (used, page) = (self.used.get_mut(), self.page);
        let kept = if *used > self.room / 4 * 3 { KEPT_WHEN_SHORT } else { KEPT };
        if page.is_multiple_of(kept) {
            self.settled.retain(|_, flat| page.wrapping_sub(flat.last_page.load(Relaxed)) < kept);
            *used = self.settled.values().map(|flat| flat.cost).sum();
        }
        self.page = page.wrapping_add(1);
    }
}
