//! Drawing without a window: the renderer finds its own device, and waits for each frame.

use super::adapters::{self, Trouble};
use super::waiting;
use crate::gpu::is_software;
use crate::{Canvas, Error, Image, Mode, Renderer, Result, Scene, Stats};

#[derive(Default)]
pub(super) struct Headless {
    /// `None` until a mode needs one. The error is why there is none.
    adapter: Option<Result<wgpu::Adapter, String>>,
    /// Set once the adapter has been opened.
    trouble: Option<Trouble>,
    /// Whether the adapter has been found to be a software driver.
    software: bool,
    canvas: Canvas,
}

impl Renderer {
    /// A renderer that opens the best adapter, if `mode` has a use for one. wgpu's environment
    /// variables, such as `WGPU_BACKEND`, apply. If its device is lost it opens another.
    ///
    /// Only [`Mode::Quads`] and [`Mode::Tiles`] fail for want of an adapter.
    ///
    /// A browser cannot wait for an adapter, so there it draws on the CPU. To use a GPU there, open
    /// it yourself and call [`on_device`](Self::on_device).
    pub fn new(mode: Mode) -> Result<Self> {
        Self::headless(None, mode)
    }

    /// Like [`new`](Self::new), on one of the [`adapters`](crate::adapters()).
    #[cfg(not(target_family = "wasm"))]
    pub fn on_adapter(adapter: &wgpu::Adapter, mode: Mode) -> Result<Self> {
        // An OpenGL adapter's devices share one context, and when wgpu drops the newest, the others
        // silently stop drawing. A fresh handle has a context of its own.
        let info = adapter.get_info();
        let fresh = || adapters::adapters().into_iter().find(|other| other.get_info() == info);
        let own = (info.backend == wgpu::Backend::Gl).then(fresh).flatten();
        Self::headless(Some(own.unwrap_or_else(|| adapter.clone())), mode)
    }

    fn headless(adapter: Option<wgpu::Adapter>, mode: Mode) -> Result<Self> {
        let headless = Some(Headless { adapter: adapter.map(Ok), ..Headless::default() });
        let mut renderer =
            Self { headless, ..Self::without_device(mode, "no mode has needed one") };
        renderer.open_device();
        match (&renderer.gpu, mode) {
            (Err(why), Mode::Quads | Mode::Tiles) => {
                Err(Error::device(format!("{mode} needs a GPU, but {why}")))
            }
            _ => Ok(renderer),
        }
    }

    /// From now on it finds a device as [`new`](Self::new) does.
    #[cfg(feature = "window")]
    pub(crate) fn open_own_devices(&mut self) {
        self.headless = Some(Headless::default());
    }

    /// Opens a device if the mode needs one and there is no sound one.
    pub(super) fn open_device(&mut self) {
        let Some(headless) = &mut self.headless else { return };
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
            Err(why) => {
                self.gpu.as_mut().err().into_iter().for_each(|reason| reason.clone_from(why))
            }
            Ok(_) if self.mode == Mode::Auto && headless.software => {}
            Ok(adapter) if self.mode == Mode::Auto && is_software(&adapter.get_info()) => {
                (self.gpu, headless.software) = (Err(super::SOFTWARE.into()), true);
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

    /// Draws `scene` on `canvas` in a submission of its own, and, except in a browser, waits
    /// until it is done.
    pub fn draw(&mut self, scene: &Scene, canvas: &mut Canvas) -> Result<&Stats> {
        self.draw_and_wait(scene, canvas, false)?;
        Ok(&self.stats)
    }

    /// Draws `scene` and gives the picture with straight alpha, as a PNG holds it. A picture has no
    /// room between its pixels, so a gliding camera is taken as an ordinary one.
    pub fn render(&mut self, scene: &Scene) -> Result<Image> {
        let mut canvas = self
            .headless
            .as_mut()
            .map(|headless| std::mem::take(&mut headless.canvas))
            .unwrap_or_default();
        let picture = self.draw_and_wait(scene, &mut canvas, true).and_then(|()| canvas.read());
        if let Some(headless) = &mut self.headless {
            headless.canvas = canvas;
        }
        picture.map(Image::unpremultiplied)
    }

    /// A device that fails is opened again. If the new one fails too, the CPU takes over.
    fn draw_and_wait(&mut self, scene: &Scene, canvas: &mut Canvas, flat: bool) -> Result {
        for last_chance in [false, true] {
            self.open_device();
            let painted = self.paint(scene, canvas, None, flat);
            // A loss is only reported to one who polls, so a failed frame is waited for too.
            let waited = if painted.is_ok() && canvas.in_memory { Ok(()) } else { self.wait() };
            let Some(headless) = self.headless.as_mut().filter(|_| needs_device(self.mode)) else {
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
        self.paint(scene, canvas, None, flat)
    }

    fn wait(&self) -> Result {
        let Some(device) = self.device().filter(|_| cfg!(not(target_family = "wasm"))) else {
            return Ok(());
        };
        device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(Error::device)
    }
}

fn needs_device(mode: Mode) -> bool {
    !matches!(mode, Mode::Cpu | Mode::Reference)
}
