//! Art that is loaded when it is first wanted.

mod cache;
mod eviction;
mod layers;
mod live;
mod loads;
mod reloads;
mod source;
mod update;
mod usage;
#[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
mod watch;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cache::Cache;
pub use layers::Availability;
pub use live::Live;
use reloads::Reader;
pub use source::ArtSource;
pub use update::Update;

use crate::{Atlas, Frame, Result, Sheet};

/// Loads art into an [`Atlas`] when it is first wanted, and evicts what was drawn longest ago when
/// memory passes a budget. A clone is another handle to the same streamer.
///
/// It waits for its art until [`set_loading`](Self::set_loading) says otherwise, so a picture drawn
/// without a window never depends on timing.
///
/// ```
/// # use quarrel::*;
/// # #[cfg(feature = "png")] {
/// # let png = Image::from_fn([64, 16], |_| Color::WHITE)?.encode()?;
/// let atlas = Atlas::new();
/// let streamer = Streamer::new(&atlas, 32 << 20);
/// let bats = streamer.register(ArtSource::bytes("bats.png", png).grid(Grid::new([16, 16])));
/// let mut scene = Scene::new(&atlas, [320, 180])?;
///
/// // For each frame:
/// scene.clear();
/// for failure in streamer.update() {
///     eprintln!("{failure}");
/// }
/// if let Some(bat) = streamer.frame(bats, 2)? {
///     scene.draw(Sprite::new(bat).at([40.0, 60.0]))?;
/// }
/// assert_eq!(streamer.stats().frames, 1);
/// # }
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone)]
pub struct Streamer(Arc<Mutex<Cache>>);

/// Art that a [`Streamer`] knows of. It stays valid through eviction and reloading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamedSheet {
    streamer: u32,
    index: u32,
}

/// Where and when a [`Streamer`] decodes art.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Loading {
    /// In the call that wants it, which also returns any failure. Nothing depends on timing.
    #[default]
    Wait,
    /// On other threads. Where there are none, as on the web, it is [`InUpdate`](Self::InUpdate).
    Background,
    /// In [`Streamer::update`]: whole sheets, until about a million texels have been decoded.
    InUpdate,
}

/// How far a [`Streamer`] is through the loads asked for since it was last idle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Sheets that have loaded or failed.
    pub done: usize,
    /// Sheets asked for.
    pub total: usize,
}

impl Progress {
    /// Whether nothing is left to load.
    pub fn is_done(self) -> bool {
        self.done == self.total
    }
}

/// What a [`Streamer`] holds and has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamStats {
    /// What the budget limits: the whole atlas, with its hints, and the decoded sheets.
    pub resident_bytes: usize,
    /// The decoded sheets' share of that.
    pub decoded_bytes: usize,
    /// Streamed frames in the atlas.
    pub frames: usize,
    /// Times that a sheet has been decoded.
    pub loads: u64,
    /// Frames, sheets and hints that have been evicted.
    pub evictions: u64,
}

impl Streamer {
    /// Keeps all of `atlas` and its own decoded sheets within `budget` bytes. A sheet that is in
    /// use is never evicted, so if those need more, memory grows until they need less.
    pub fn new(atlas: &Atlas, budget: usize) -> Self {
        Self(Arc::new(Mutex::new(Cache::new(atlas, budget))))
    }

    /// The atlas that it fills.
    pub fn atlas(&self) -> Atlas {
        self.lock().atlas.clone()
    }

    /// Changes the budget, in bytes, from the next [`update`](Self::update) on.
    pub fn set_budget(&self, budget: usize) {
        self.lock().budget = budget;
    }

    /// Changes where and when art is decoded. A game wants [`Loading::Background`].
    pub fn set_loading(&self, loading: Loading) {
        self.lock().loading = loading;
    }

    /// Notes where art is, and reads nothing. The same source again gives the same sheet.
    pub fn register(&self, source: ArtSource) -> StreamedSheet {
        self.lock().register(source)
    }

    /// Takes in finished loads, applies reloads and evicts. Call it once before recording each frame.
    ///
    /// It tells of the failures that have not been returned yet, and of what has been reloaded.
    pub fn update(&self) -> Update {
        let changed_values = self.lock().advance();
        changed_values.into_iter().for_each(|number| self.remake(number));
        let mut cache = self.lock();
        cache.make_room();
        std::mem::take(&mut cache.news).without_repeats()
    }

    /// A frame of the sheet, or `None` while it is loading or after it has failed.
    ///
    /// Ask each time that it is drawn. That keeps the whole sheet in use, so that the next frame of
    /// an animation is there too. The frames of a sheet that is not in use may be evicted.
    pub fn frame(&self, sheet: StreamedSheet, index: usize) -> Result<Option<Frame>> {
        let mut cache = self.lock();
        let sheet = cache.find(sheet)?;
        cache.forget_if_removed(sheet, index);
        cache.frame(sheet, index)
    }

    /// The sheet's names, tags and slices, over the indices that [`frame`](Self::frame) takes.
    /// It is `None` until the sheet first loads.
    pub fn contents(&self, sheet: StreamedSheet) -> Result<Option<Sheet<usize>>> {
        let mut cache = self.lock();
        let sheet = cache.find(sheet)?;
        cache.contents(sheet)
    }

    /// Waits for the sheet, and keeps every frame in the atlas until [`release`](Self::release).
    /// This suits art whose handles are stored, as by a tilemap. It still reloads.
    pub fn hold(&self, sheet: StreamedSheet) -> Result<Sheet> {
        let mut cache = self.lock();
        let sheet = cache.find(sheet)?;
        cache.hold(sheet)
    }

    /// Lets a sheet that was held be evicted again, and any of its frames that were painted on.
    pub fn release(&self, sheet: StreamedSheet) -> Result {
        let mut cache = self.lock();
        let sheet = cache.find(sheet)?;
        let entry = &mut cache.sheets[sheet];
        (entry.held, entry.released) = (false, true);
        Ok(())
    }

    /// Decodes a sheet ahead of need, after any that are being drawn. It takes no atlas space.
    pub fn preload(&self, sheet: StreamedSheet) -> Result {
        let mut cache = self.lock();
        let sheet = cache.find(sheet)?;
        cache.preload(sheet)
    }

    /// Reads the sheet again, from the next [`update`](Self::update) on, even if it failed before.
    /// Its frames keep their handles, and if the file cannot be read, their art.
    pub fn reload(&self, sheet: StreamedSheet) -> Result {
        let mut cache = self.lock();
        let sheet = cache.find(sheet)?;
        cache.changed.insert(Reader::Sheet(sheet));
        Ok(())
    }

    /// [Reloads](Self::reload) every sheet, wardrobe and [`Live`] value that was made from this file.
    pub fn reload_file(&self, path: impl AsRef<Path>) {
        self.lock().reload_file(path.as_ref());
    }

    /// [Reloads](Self::reload) everything whose last load has failed.
    pub fn retry(&self) {
        self.lock().retry();
    }

    /// From now on, [reloads](Self::reload) any sheet, wardrobe or [`Live`] value whose files
    /// change, however many folders they are in, and whether or not those exist yet.
    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    pub fn watch(&self) -> Result {
        self.lock().watch()
    }

    /// How many of the loads that were asked for have ended.
    pub fn progress(&self) -> Progress {
        self.lock().progress
    }

    /// What it holds and has done.
    pub fn stats(&self) -> StreamStats {
        let cache = self.lock();
        StreamStats { resident_bytes: cache.resident_bytes(), ..cache.stats }
    }

    // Decoding, which is what might panic, changes nothing in the cache.
    fn lock(&self) -> MutexGuard<'_, Cache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Streamer").field(&self.stats()).finish()
    }
}
