//! Work that no frame waits for. It has a thread of its own, or in a browser, each poll moves it along.

#[cfg(target_family = "wasm")]
pub(crate) use browser::Task;
#[cfg(not(target_family = "wasm"))]
pub(crate) use native::Task;
#[cfg(all(feature = "window", not(target_family = "wasm")))]
pub(crate) use native::stop_all;

/// How far a task has come.
#[cfg_attr(target_family = "wasm", allow(dead_code, reason = "only a thread stops or fails"))]
pub(crate) enum Progress<T> {
    Running,
    Done(T),
    /// The thread that started it has ended. It may be started again.
    Stopped,
    /// It panicked, or there was no thread to be had.
    Failed,
}

#[cfg(not(target_family = "wasm"))]
mod native {
    use std::cell::RefCell;
    use std::sync::{Arc, Mutex};
    use std::thread::{Builder, JoinHandle};
    use std::time::{Duration, Instant};

    use super::Progress;
    use crate::gpu::sharing::{Stop, locked};

    /// Bytes. Drivers' compilers recurse deeply, and expect as much as a main thread has.
    const STACK: usize = 8 << 20;
    /// The longest that a driver may hold up the end of a program.
    const PATIENCE: Duration = Duration::from_secs(20);

    /// Dropping it asks it to stop, and does not wait.
    pub(crate) struct Task<T> {
        stop: Stop,
        progress: Arc<Mutex<Progress<T>>>,
    }

    /// Marks a task that ends without a result.
    struct Ending<T>(Arc<Mutex<Progress<T>>>);

    impl<T> Drop for Ending<T> {
        fn drop(&mut self) {
            if let progress @ Progress::Running = &mut *locked(&self.0) {
                *progress = Progress::Failed;
            }
        }
    }

    impl<T: Send + 'static> Task<T> {
        /// It is stopped when this thread ends, unless it is `untied`. Ask for that once a task has
        /// been stopped so: a program that draws from short-lived threads would never finish one.
        pub fn spawn(untied: bool, work: impl AsyncFnOnce(Stop) -> T + Send + 'static) -> Self {
            let task = Self { stop: Stop::default(), progress: Arc::new(Progress::Running.into()) };
            let (stop, ending) = (task.stop.clone(), Ending(task.progress.clone()));
            #[cfg(debug_assertions)]
            let damage = crate::doctor::damage::COMPILER.with_borrow(Clone::clone);
            let thread =
                Builder::new().name("quarrel worker".into()).stack_size(STACK).spawn(move || {
                    #[cfg(debug_assertions)]
                    crate::doctor::damage::set(damage);
                    let (ending, result) = (ending, pollster::block_on(work(stop.clone())));
                    *locked(&ending.0) =
                        if stop.is_raised() { Progress::Stopped } else { Progress::Done(result) };
                });
            let _ = STARTED.try_with(|started| {
                let threads = &mut started.0.borrow_mut();
                threads.retain(|(_, thread)| !thread.is_finished());
                threads.extend(
                    thread.ok().filter(|_| !untied).map(|thread| (task.stop.clone(), thread)),
                );
            });
            task
        }

        /// It gives its end only once.
        pub fn poll(&mut self) -> Progress<T> {
            std::mem::replace(&mut locked(&self.progress), Progress::Running)
        }
    }

    impl<T> Drop for Task<T> {
        fn drop(&mut self) {
            self.stop.raise();
        }
    }

    /// The workers that one thread has started.
    ///
    /// When a process exits, drivers free their compilers, and a thread that is still in one crashes.
    /// The exiting thread's locals are dropped before that, so these workers are stopped in time.
    struct Started(RefCell<Vec<(Stop, JoinHandle<()>)>>);

    thread_local! {
        static STARTED: Started = const { Started(RefCell::new(Vec::new())) };
    }

    impl Started {
        fn stop(&self) {
            let (threads, start) = (self.0.take(), Instant::now());
            threads.iter().for_each(|(stop, _)| stop.raise());
            // Windows ends all other threads first, so there is nothing to wait for.
            for (_, thread) in threads.into_iter().filter(|_| !cfg!(windows)) {
                while !thread.is_finished() && start.elapsed() < PATIENCE {
                    std::thread::sleep(Duration::from_millis(1));
                }
                if thread.is_finished() {
                    let _ = thread.join();
                }
            }
        }
    }

    impl Drop for Started {
        fn drop(&mut self) {
            self.stop();
        }
    }

    /// Stops this thread's workers, and waits until they have let go of their devices.
    #[cfg(feature = "window")]
    pub(crate) fn stop_all() {
        STARTED.with(Started::stop);
    }
}

#[cfg(target_family = "wasm")]
mod browser {
    use std::pin::Pin;

    use super::Progress;
    use crate::gpu::sharing::Stop;
    use crate::renderer::waiting::advance;

    pub(crate) struct Task<T>(Pin<Box<dyn Future<Output = T>>>);

    impl<T: 'static> Task<T> {
        pub fn spawn(_untied: bool, work: impl AsyncFnOnce(Stop) -> T + 'static) -> Self {
            Self(Box::pin(async move { work(Stop::default()).await }))
        }

        pub fn poll(&mut self) -> Progress<T> {
            advance(self.0.as_mut()).map_or(Progress::Running, Progress::Done)
        }
    }
}
