//! Drawing without a window: the renderer finds its own device, and waits for each frame.

use super::adapters::{self, Trouble};
use super::waiting;
use crate::draw::pass::Pass;
use crate::gpu::is_software;
use crate::{Canvas, Error, Mode, Renderer, Result};

#[derive(Default)]
pub(super) struct Headless {
    /// `None` until a mode needs one. The error is why there is none.
    adapter: Option<Result<wgpu::Adapter, String>>,
    /// Set once the adapter has been opened.
    trouble: Option<Trouble>,
    /// Whether the adapter has been found to be a software driver.
    software: bool,
}

impl Renderer {
    /// Like [`new`](Self::new), on one of the [`adapters`](crate::adapters()).
    #[cfg(not(target_family = "wasm"))]
    pub fn on_adapter(adapter: &wgpu::Adapter, mode: Mode) -> Result<Self> {
        // An OpenGL adapter's devices share one context, and when wgpu drops the newest, the others
        // silently stop drawing. A fresh handle has a context of its own.
        let info = adapter.get_info();
        let fresh = || adapters::adapters().into_iter().find(|other| other.get_info() == info);
        let own = (info.backend == wgpu::Backend::Gl).then(fresh).flatten();
        let (mut renderer, adapter) = (Self::in_mode(mode), own.unwrap_or_else(|| adapter.clone()));
        renderer.devices.headless =
            Some(Headless { adapter: Some(Ok(adapter)), ..Headless::default() });
        renderer.opened()
    }

    /// Opens a device if the mode has a use for one: on the adapter that it has been given, or else
    /// on the best.
    pub(super) fn opened(mut self) -> Result<Self> {
        self.devices.headless.get_or_insert_default();
        self.open_device();
        match (&self.devices.gpu, self.mode) {
            (Err(why), mode @ (Mode::Quads | Mode::Tiles)) => {
                Err(Error::device(format!("{mode} needs a GPU, but {why}")))
            }
            _ => Ok(self),
        }
    }

    /// From now on it finds a device as [`new`](Self::new) does.
    #[cfg(feature = "window")]
    pub(crate) fn open_own_devices(&mut self) {
        self.devices.headless = Some(Headless::default());
    }

    /// Opens a device if the mode needs one and there is no sound one.
    pub(super) fn open_device(&mut self) {
        let Some(headless) = &mut self.devices.headless else { return };
        if !needs_device(self.mode)
            || headless.trouble.as_ref().is_some_and(|trouble| trouble.check().is_ok())
        {
            return;
        }
        let find = || {
            if cfg!(target_family = "wasm") {
                return Err(
                    "a browser cannot wait for an adapter: use `Renderer::on_device`".into()
                );
            }
            waiting::finish(adapters::best_adapter(&adapters::instance(), None))
                .map_err(|error| error.to_string())
        };
        match headless.adapter.get_or_insert_with(find) {
            Err(why) => self
                .devices
                .gpu
                .as_mut()
                .err()
                .into_iter()
                .for_each(|reason| reason.clone_from(why)),
            Ok(_) if self.mode == Mode::Auto && headless.software => {}
            Ok(adapter) if self.mode == Mode::Auto && is_software(&adapter.get_info()) => {
                (self.devices.gpu, headless.software) =
                    (Err(super::on_device::SOFTWARE.into()), true);
            }
            Ok(adapter) => {
                let opened = waiting::finish(adapters::open(adapter));
                headless.trouble =
                    Some(opened.as_ref().map(|(.., trouble)| trouble.clone()).unwrap_or_default());
                match opened {
                    Ok((device, queue, _)) => self.replace_device(&device, &queue),
                    Err(error) => self.drop_device(&error),
                }
            }
        }
    }

    /// A device that fails is opened again. If the new one fails too, the CPU takes over.
    pub(super) fn draw_and_wait(&mut self, pass: &Pass, canvas: &mut Canvas) -> Result {
        for last_chance in [false, true] {
            self.open_device();
            let painted = self.paint(pass, canvas, None);
            // A loss is only reported to one who polls, so a failed frame is waited for too.
            let waited = if painted.is_ok() && canvas.in_memory { Ok(()) } else { self.wait() };
            let Some(headless) = self.devices.headless.as_mut().filter(|_| needs_device(self.mode))
            else {
                return painted.and(waited);
            };
            let Some(Err(why)) = headless.trouble.as_ref().map(Trouble::check) else {
                return painted.and(waited);
            };
            log::warn!("the device has failed: {why}");
            if last_chance {
                (headless.adapter, headless.trouble) = (Some(Err(why.to_string())), None);
                self.drop_device(&why);
            }
        }
        self.paint(pass, canvas, None)
    }

    fn wait(&self) -> Result {
        let Some(device) = self.device().filter(|_| cfg!(not(target_family = "wasm"))) else {
            return Ok(());
        };
        device
            .poll(wgpu::PollType::wait_indefinitely())
            .map(drop)
            .map_err(|error| Error::device_lost(&error).with_source(error))
    }
}

fn needs_device(mode: Mode) -> bool {
    !matches!(mode, Mode::Cpu | Mode::Reference)
}
