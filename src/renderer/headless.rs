//! Drawing without a window: the renderer finds its own device, and waits for each frame.

use super::adapters::{self, Opened, Trouble, Wanted};
use super::checker::Owner;
use super::gpu::{Gpu, Setback};
use super::recovery::Recovery;
use super::task::{Progress, Task};
use super::waiting;
use crate::draw::pass::Pass;
use crate::gpu::sharing::poll;
use crate::{Canvas, Error, Mode, Renderer, Result};

#[derive(Default)]
pub(super) struct Headless {
    /// The one adapter that may be opened, if the caller has chosen it.
    chosen: Option<Chosen>,
    recovery: Recovery,
    /// Set while a device is open, with whether another adapter could take over.
    open: Option<(Trouble, bool)>,
    opening: Option<Task<Result<Opened>>>,
    /// Whether the last attempt passed over software drivers.
    was_choosy: bool,
    /// See [`Task::spawn`].
    was_stopped: bool,
}

#[derive(Clone)]
struct Chosen {
    info: wgpu::AdapterInfo,
    /// The caller's handle, unless a device must not be opened from it.
    handle: Option<wgpu::Adapter>,
}

/// Opens the best adapter that will do.
async fn open(wanted: Wanted, chosen: Option<Chosen>) -> Result<Opened> {
    if cfg!(target_family = "wasm") {
        return Err(Error::device(
            "a browser cannot wait for an adapter: use `Renderer::on_device`",
        ));
    }
    let candidates = match chosen {
        None => wanted.candidates(&adapters::instance(), None).await?,
        Some(Chosen { info, handle }) => {
            // An OpenGL adapter's devices share one context, and when wgpu drops the newest, the
            // others silently stop drawing. A fresh handle has a context of its own.
            let fresh = match handle.is_none() || info.backend == wgpu::Backend::Gl {
                true => adapters::find_again(&info).await,
                false => None,
            };
            let gone = || Error::device(format!("{} is no longer there", info.name));
            wanted.rank(vec![fresh.or(handle).ok_or_else(gone)?], wgpu::Adapter::get_info)?
        }
    };
    Ok(adapters::open_first(&candidates).await?.1)
}

impl Renderer {
    /// Like [`new`](Self::new), on one of the [`adapters`](crate::adapters()) and no other.
    #[cfg(not(target_family = "wasm"))]
    pub fn on_adapter(adapter: &wgpu::Adapter, mode: Mode) -> Result<Self> {
        let chosen = Some(Chosen { info: adapter.get_info(), handle: Some(adapter.clone()) });
        let mut renderer = Self::in_mode(mode);
        renderer.devices.headless = Some(Headless { chosen, ..Headless::default() });
        renderer.opened()
    }

    /// Opens a device if the mode has a use for one.
    pub(super) fn opened(mut self) -> Result<Self> {
        self.devices.headless.get_or_insert_default();
        self.open_device(true);
        match (&self.devices.gpu, self.mode) {
            (Err(why), mode @ (Mode::Quads | Mode::Tiles)) => {
                Err(Error::device(format!("{mode} needs a GPU, but {why}")))
            }
            _ => Ok(self),
        }
    }

    /// From now on it finds a device as [`new`](Self::new) does, or else it is given one.
    #[cfg(feature = "window")]
    pub(crate) fn open_own_devices(&mut self, on: bool) {
        self.devices.headless = on.then(Headless::default);
    }

    /// Opens a device if the mode needs one, there is none, and an attempt is due. Unless it may
    /// `wait`, that is left to a worker.
    fn open_device(&mut self, wait: bool) {
        let Some(headless) = &mut self.devices.headless else { return };
        if headless.was_choosy && self.mode.insists_on_gpu() {
            headless.recovery.reconsider();
        }
        if headless.open.is_some() || !self.mode.may_use_gpu() || !headless.recovery.is_due() {
            return;
        }
        let mut start = || {
            let (mut wanted, chosen) = (headless.recovery.wanted(), headless.chosen.clone());
            headless.was_choosy = self.mode == Mode::Auto;
            wanted.hardware_only |= headless.was_choosy;
            (wanted, chosen)
        };
        let opened = if wait || cfg!(target_family = "wasm") {
            let (wanted, chosen) = start();
            waiting::finish(open(wanted, chosen))
        } else {
            let task = headless.opening.get_or_insert_with(|| {
                let (wanted, chosen) = start();
                Task::spawn(headless.was_stopped, async move |_| open(wanted, chosen).await)
            });
            match task.poll() {
                Progress::Running => return self.drop_device(super::on_device::OPENING),
                Progress::Stopped => {
                    return (headless.opening, headless.was_stopped) = (None, true);
                }
                Progress::Done(opened) => opened,
                Progress::Failed => Err(Error::device("no device could be opened")),
            }
        };
        headless.opening = None;
        match opened {
            Ok(Opened { device, queue, trouble, has_rival }) => {
                headless.recovery.opened(device.adapter_info());
                (headless.open, headless.was_choosy) = (Some((trouble, has_rival)), false);
                self.devices.gpu = Ok(Gpu::new(&device, &queue, Owner::Renderer));
            }
            Err(why) => {
                headless.recovery.failed_to_open();
                self.drop_device(why);
            }
        }
    }

    /// Gives up the renderer's own device if it has failed, and says whether it did.
    fn gave_up_device(&mut self, waited: &Result) -> bool {
        let open = self.devices.headless.as_ref().and_then(|headless| headless.open.as_ref());
        let Some((trouble, has_rival)) = open else { return false };
        let lost = trouble.check().err().or_else(|| waited.as_ref().err().map(Error::device_lost));
        let setback = lost.map(Setback::Lost).or_else(|| self.setback(*has_rival));
        let (Some(setback), Some(headless)) = (setback, &mut self.devices.headless) else {
            return false;
        };
        // Direct3D 12 gives out the same removed device until every handle to it is gone, and an
        // adapter's handle is one.
        if let Some(Chosen { info, handle }) = &mut headless.chosen {
            handle.take_if(|_| info.backend == wgpu::Backend::Dx12);
        }
        headless.open = None;
        let why = headless.recovery.give_up(setback);
        self.drop_device(why);
        true
    }

    pub(super) fn warm_up(&mut self, pass: &Pass) -> Result {
        self.layout.arrange(pass, false);
        loop {
            self.open_device(true);
            let chosen = self.choose(pass, true, false).map(drop);
            if !self.gave_up_device(&Ok(())) {
                return chosen;
            }
        }
    }

    /// Draws a frame and waits until it is done. Unless it may `wait` for them too, the CPU draws
    /// while a device is opened or its pipelines are checked.
    pub(super) fn draw_and_wait(&mut self, pass: &Pass, canvas: &mut Canvas, wait: bool) -> Result {
        let wait = wait || self.mode.names_a_path();
        // This ends, because an adapter that keeps failing is shunned.
        loop {
            self.open_device(wait);
            let painted = self.paint(pass, canvas, None, wait);
            // A loss is only reported to one who polls, so a failed frame is waited for too.
            let used_gpu = painted.is_err() || !canvas.in_memory;
            let waited = match self.device().filter(|_| used_gpu && !cfg!(target_family = "wasm")) {
                Some(device) => poll(device, wgpu::PollType::wait_indefinitely()).map(drop),
                None => Ok(()),
            };
            let painted = painted.map(drop);
            if !self.gave_up_device(&waited) {
                let is_sound = used_gpu && !self.is_checking();
                if let Some(headless) = self.devices.headless.as_mut().filter(|_| is_sound) {
                    headless.recovery.proved_sound();
                }
                return painted.and(waited);
            }
            canvas.release_textures(None);
        }
    }
}
