//! The threads that drawing is shared among.
//!
//! They are a pool of their own. In rayon's global pool a frame would queue behind whatever the
//! game had spawned there, such as the loading of a level's art.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// As large as the global pool. There is none on a platform without threads.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().thread_name(|index| format!("quarrel {index}"));
    let count = Some(rayon::current_num_threads()).filter(|&count| count > 1)?;
    builder.num_threads(count).build().ok()
});

/// Runs `work`, and tells it how many threads its parallel iterators will have.
///
/// A caller that is itself a rayon task keeps the work on its own thread. While it waited for
/// others it would run more of its own pool's tasks, however long those take.
pub(crate) fn share<T: Send>(work: impl FnOnce(usize) -> T + Send) -> T {
    match rayon::current_thread_index().is_none().then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.install(|| work(pool.current_num_threads())),
        None => work(1),
    }
}
