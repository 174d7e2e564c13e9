//! How a self-check on a worker thread shares a device with the frames.
//!
//! Cards compile a shader when its pipeline is made, which holds up nobody else. Software drivers
//! compile it when it first draws, which holds up the whole queue. So a frame never joins the queue
//! behind a check: they take [`Turns`].

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;
use wgpu::{Device, PollType, Queue, SubmissionIndex};

use super::pipelines::Pipelines;
use crate::{Error, Result};

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Polls a device, and says whether that ended within any time-out.
pub(crate) fn poll(device: &Device, how: PollType) -> Result<bool> {
    match catch_unwind(AssertUnwindSafe(|| device.poll(how))) {
        Ok(Ok(_)) => Ok(true),
        Ok(Err(wgpu::PollError::Timeout)) => Ok(false),
        Ok(Err(error)) => Err(Error::device_lost(&error).with_source(error)),
        // wgpu panics if it is a poll that learns of a driver's reset.
        Err(panic) => match panic.downcast_ref::<String>() {
            Some(message) if message.contains("Device::poll") => {
                Err(Error::device_lost("the device was lost while it was waited for"))
            }
            _ => resume_unwind(panic),
        },
    }
}

/// Asks a worker to give up.
#[derive(Clone, Default)]
pub(crate) struct Stop(Arc<AtomicBool>);

impl Stop {
    #[cfg(not(target_family = "wasm"))]
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Who is using a device. A check waits for the frame in hand, and a frame does not wait at all.
#[derive(Clone, Default)]
pub(crate) struct Turns(Arc<(Mutex<Holders>, Condvar)>);

#[derive(Default)]
struct Holders {
    checks: u32,
    frames: u32,
}

/// Ends when it is dropped.
pub(crate) struct Turn(Turns, fn(&mut Holders) -> &mut u32);

impl Turns {
    /// `None` while a check has its turn, or waits for it.
    pub fn for_frame(&self) -> Option<Turn> {
        let mut holders = locked(&self.0.0);
        (holders.checks == 0).then(|| {
            holders.frames += 1;
            Turn(self.clone(), |holders| &mut holders.frames)
        })
    }

    pub fn for_check(&self) -> Turn {
        locked(&self.0.0).checks += 1;
        self.wait_while(|holders| holders.frames > 0);
        Turn(self.clone(), |holders| &mut holders.checks)
    }

    fn wait_while(&self, taken: impl FnMut(&mut Holders) -> bool) {
        drop(self.0.1.wait_while(locked(&self.0.0), taken));
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let (holders, changed) = &*self.0.0;
        *self.1(&mut locked(holders)) -= 1;
        changed.notify_all();
    }
}

#[cfg(not(target_family = "wasm"))]
type Errand = Box<dyn FnOnce() + Send>;
#[cfg(target_family = "wasm")]
type Errand = Box<dyn FnOnce()>;

/// Calls that a worker leaves for the thread that draws.
///
/// Whoever submits or polls runs all the device's callbacks that are due, and a waiting poll blocks
/// presenting. So on somebody else's device a worker does neither.
#[derive(Clone, Default)]
pub(crate) struct Errands(Arc<Mutex<Vec<Errand>>>);

impl Errands {
    pub fn run(&self) {
        let errands = std::mem::take(&mut *locked(&self.0));
        errands.into_iter().for_each(|errand| errand());
    }
}

/// What marks the [`Pipelines`] of a check on a worker thread.
#[derive(Clone)]
pub(crate) struct Worker {
    pub stop: Stop,
    /// `None` if it may submit and poll for itself.
    pub errands: Option<Errands>,
}

impl Worker {
    /// Makes a call on the thread that draws, and waits for the result. `None` once it is stopped.
    fn delegate<T: wgpu::WasmNotSend + 'static>(
        &self,
        errands: &Errands,
        call: impl FnOnce() -> T + wgpu::WasmNotSend + 'static,
    ) -> Option<T> {
        let ((reply, replies), stop) = (mpsc::channel(), self.stop.clone());
        locked(&errands.0).push(Box::new(move || {
            if !stop.is_raised() {
                let _ = reply.send(call());
            }
        }));
        loop {
            match replies.recv_timeout(Duration::from_millis(20)) {
                Err(RecvTimeoutError::Timeout) if !self.stop.is_raised() => {}
                result => return result.ok(),
            }
        }
    }
}

impl Pipelines {
    /// Whether these are a worker's, and it has been asked to give up.
    pub fn stopped(&self) -> bool {
        self.worker.as_ref().is_some_and(|worker| worker.stop.is_raised())
    }

    /// Waits until no worker has this device's OpenGL context. Every call to wgpu locks that, and
    /// panics after waiting for 6 seconds, or on Windows for 1.
    pub fn wait_for_context(&self) {
        if self.opengl {
            self.turns.wait_while(|holders| holders.checks > 0);
        }
    }

    /// Calls `submit`. Except on the web, it then waits for that work, for at most `patience`.
    pub fn submit_and_wait(
        &self,
        submit: impl FnOnce(&Queue) -> Option<SubmissionIndex> + wgpu::WasmNotSend + 'static,
        patience: Option<Duration>,
    ) -> Result {
        let stopped = || Error::device("the check was stopped");
        if self.stopped() {
            return Err(stopped());
        }
        let wait = |submission_index, timeout| PollType::Wait { submission_index, timeout };
        let _turn = self.worker.as_ref().map(|_| self.turns.for_check());
        let finished = match &self.worker {
            Some(worker @ Worker { errands: Some(errands), .. }) => {
                let (device, queue) = (self.device.clone(), self.queue.clone());
                let quietly = move || {
                    // A failed submission shows in the picture, and is not the owner's error.
                    let _scopes = ErrorScopes::push(&device);
                    submit(&queue)
                };
                let index = worker.delegate(errands, quietly).ok_or_else(stopped)?;
                let start = Instant::now();
                loop {
                    let (device, look) =
                        (self.device.clone(), wait(index.clone(), Some(Duration::ZERO)));
                    match worker.delegate(errands, move || poll(&device, look)) {
                        Some(Ok(false)) if patience.is_none_or(|most| start.elapsed() < most) => {}
                        Some(finished) => break finished?,
                        None => {
                            // The process may be about to end, and a driver that compiles on its
                            // queue must be idle by then.
                            if self.software_driver {
                                poll(&self.device, wait(index, patience))?;
                            }
                            return Err(stopped());
                        }
                    }
                }
            }
            _ => {
                let index = submit(&self.queue);
                cfg!(target_family = "wasm") || poll(&self.device, wait(index, patience))?
            }
        };
        finished.then_some(()).ok_or_else(|| Error::device("the GPU did not finish in time"))
    }
}

/// Takes every error of this thread, so that none reaches the device's owner. Innermost first.
pub(crate) struct ErrorScopes([wgpu::ErrorScopeGuard; 3]);

impl ErrorScopes {
    pub fn push(device: &Device) -> Self {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [outer, middle, inner] =
            [OutOfMemory, Internal, Validation].map(|filter| device.push_error_scope(filter));
        Self([inner, middle, outer])
    }

    /// Gives the result of `work`, or the first error that it causes.
    pub async fn catch<T>(device: &Device, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        let (done, errors) = {
            let Self(scopes) = Self::push(device);
            (work(), scopes.map(wgpu::ErrorScopeGuard::pop))
        };
        for error in errors {
            error.await.map_or(Ok(()), Err)?;
        }
        Ok(done)
    }
}
