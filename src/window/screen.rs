//! The window and its display, and what to do when the display fails.

use std::pin::Pin;

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::display::{Display, Showing, Shown, Swapchain};
use super::native::Native;
use super::stillness::Stillness;
use crate::renderer::adapters::{self, Wanted};
use crate::renderer::recovery::Recovery;
use crate::renderer::task::{Progress, Task};
use crate::renderer::waiting;
use crate::{Canvas, Error, Mode, Renderer, Result, Scene, WindowControls};

/// What to try, in order, before drawing without a GPU.
const BACKENDS: &[wgpu::Backends] = if cfg!(target_family = "wasm") {
    &[wgpu::Backends::BROWSER_WEBGPU, wgpu::Backends::GL]
} else {
    &[wgpu::Backends::all()]
};
/// Whether a window only ever takes the first way of drawing that is used on it. A page's canvas keeps
/// its first context, and Windows shows nothing else on a window that has had a flip-model swap chain.
const ONE_DISPLAY_EACH: bool = cfg!(any(target_family = "wasm", windows));
/// Frames after which a device counts as sound. A browser reports a loss some frames late.
const SOUND: u32 = 30;

pub(super) struct Screen {
    pub renderer: Renderer,
    pub canvas: Canvas,
    pub stillness: Stillness,
    // Before the window, so that they are dropped first.
    display: Option<Display>,
    opening: Option<Pin<Box<dyn Future<Output = Result<Swapchain>>>>>,
    /// Finds out whether a GPU is back, while the window is shown without one.
    scout: Option<Task<bool>>,
    pub native: Native,
    /// An index into [`BACKENDS`].
    backends: usize,
    recovery: Recovery,
    /// Frames that the display has shown.
    frames: u32,
}

impl Screen {
    pub fn new(native: Native, renderer: Renderer) -> Self {
        Self {
            renderer,
            canvas: Canvas::new(),
            stillness: Stillness::default(),
            display: None,
            opening: None,
            scout: None,
            native,
            backends: 0,
            recovery: Recovery::default(),
            frames: 0,
        }
    }

    /// Whether showing a frame waits for the monitor. A software driver may only pretend to.
    pub fn keeps_time(&self) -> bool {
        cfg!(target_family = "wasm")
            || matches!(&self.display, Some(Display::Gpu(swapchain)) if !swapchain.software)
    }

    pub fn notice(&mut self, event: &WindowEvent) {
        self.native.notice(event);
        if let WindowEvent::Resized(_) | WindowEvent::Occluded(_) | WindowEvent::Focused(_) = event
        {
            self.stillness.forget();
        }
    }

    /// Another renderer draws the next frame, even if that is the same as the last.
    pub fn set_mode(&mut self, mode: Mode) {
        if mode != self.renderer.mode() {
            self.renderer.set_mode(mode);
            self.stillness.forget();
        }
    }

    /// Lets go of the window's surface, as Android demands.
    pub fn suspend(&mut self) {
        self.display.take_if(|display| !display.suspend());
        self.stillness.forget();
    }

    /// After a failed device it tries again at once, so it never gives [`Shown::Failed`].
    pub fn show(
        &mut self,
        events: &ActiveEventLoop,
        scene: &Scene,
        controls: &WindowControls,
    ) -> Result<Shown> {
        let (vsync, fill) = (controls.vsync(), controls.fill());
        while self.native.can_be_seen() {
            self.change_display_if_better(events)?;
            let Self { renderer, canvas, stillness, native: Native { window, size, .. }, .. } =
                self;
            match (&mut self.display, &mut self.opening) {
                (Some(display), _) => {
                    match display.show(
                        window,
                        *size,
                        Showing { renderer, scene, canvas, stillness, vsync, fill },
                    )? {
                        shown @ (Shown::Yes | Shown::Already) => {
                            self.frames = self.frames.saturating_add(1);
                            if self.frames >= SOUND && !renderer.is_checking() {
                                self.recovery.proved_sound();
                            }
                            return Ok(shown);
                        }
                        Shown::Skipped => break,
                        Shown::Failed(setback) => {
                            let why = self.recovery.give_up(setback);
                            self.close_display(events, why)?;
                        }
                    }
                }
                (None, Some(opening)) => match waiting::advance(opening.as_mut()) {
                    Some(Ok(swapchain)) => self.adopt(swapchain),
                    Some(Err(mut why)) => {
                        self.backends += 1;
                        if self.backends < BACKENDS.len() {
                            log::info!("trying another back end: {why}");
                        } else {
                            log::warn!("the window is shown without a GPU: {why}");
                            self.recovery.failed_to_open();
                            // The error is WebGL2's alone, though WebGPU has failed too.
                            if cfg!(target_family = "wasm") {
                                why = Error::device("the browser gives the page no working GPU");
                            }
                        }
                        self.close_display(events, why)?;
                    }
                    None => break,
                },
                (None, None) => self.start_display(events)?,
            }
        }
        self.stillness.forget();
        Ok(Shown::Skipped)
    }

    /// Closes a display that works, if the mode has changed or a lost GPU has come back.
    fn change_display_if_better(&mut self, events: &ActiveEventLoop) -> Result {
        let mode = self.renderer.mode();
        let (why, backends) = match &self.display {
            _ if cfg!(target_family = "wasm") => return Ok(()),
            Some(Display::Gpu(swapchain)) if swapchain.thrifty && mode.may_use_gpu() => {
                ("the mode needs a faster adapter", 0)
            }
            // The CPU enlarges a frame several times as fast, and waits for no shader to compile.
            Some(Display::Gpu(swapchain)) if swapchain.software && !mode.names_a_path() => {
                ("a software driver's frames are shown from main memory", BACKENDS.len())
            }
            Some(Display::Memory(_)) if self.recovery.is_due() => {
                if !self.gpu_is_back() {
                    return Ok(());
                }
                ("a GPU is back", 0)
            }
            _ => return Ok(()),
        };
        log::info!("opening the window's display again: {why}");
        self.backends = backends;
        self.close_display(events, Error::device(why))
    }

    /// Opening a device takes several frames' time, so a worker tries first.
    fn gpu_is_back(&mut self) -> bool {
        let wanted = self.wanted();
        let scout = self.scout.get_or_insert_with(|| {
            Task::spawn(false, async move |_| {
                match wanted.candidates(&adapters::instance(), None).await {
                    Ok(candidates) => adapters::open_first(&candidates).await.is_ok(),
                    Err(_) => false,
                }
            })
        });
        let found = match scout.poll() {
            Progress::Running => return false,
            ended => matches!(ended, Progress::Done(true)),
        };
        self.scout = None;
        if !found {
            self.recovery.failed_to_open();
        }
        found
    }

    fn wanted(&self) -> Wanted {
        Wanted { low_power: !self.renderer.mode().may_use_gpu(), ..self.recovery.wanted() }
    }

    /// A window takes one surface at a time, and Direct3D 12 opens no new device while anything of
    /// a removed one is left. So all of the old display goes before a new one is made.
    fn close_display(&mut self, events: &ActiveEventLoop, why: Error) -> Result {
        self.renderer.drop_device(why);
        // An adapter that cannot show a frame may still draw one, except in a browser.
        let only_draws = self.backends == BACKENDS.len() && !self.recovery.follows_a_loss();
        self.renderer.open_own_devices(only_draws && cfg!(not(target_family = "wasm")));
        (self.opening, self.canvas, self.frames) = (None, Canvas::new(), 0);
        self.stillness.forget();
        let was_used =
            self.display.take().is_some_and(|it| it.was_used()) || cfg!(target_family = "wasm");
        if ONE_DISPLAY_EACH && was_used {
            self.native.replace(events)?;
        }
        Ok(())
    }

    fn start_display(&mut self, events: &ActiveEventLoop) -> Result {
        let Some(&backends) = BACKENDS.get(self.backends) else {
            self.display = Some(Display::in_memory(&self.native.window)?);
            return Ok(());
        };
        let display = Box::new(events.owned_display_handle());
        let mut descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
        descriptor.backends &= backends;
        let instance = wgpu::Instance::new(descriptor);
        self.opening =
            Some(Box::pin(Swapchain::open(instance, self.native.window.clone(), self.wanted())));
        Ok(())
    }

    fn adopt(&mut self, swapchain: Swapchain) {
        let adapter = swapchain.device.adapter_info();
        log::info!("the window is shown by {} {}", adapter.backend, adapter.name);
        self.recovery.opened(adapter);
        self.renderer.replace_device(&swapchain.device, &swapchain.queue);
        (self.display, self.opening) = (Some(Display::Gpu(Box::new(swapchain))), None);
    }

    /// Closes the window and gives `scene`'s picture, read back if that was the last one `shown`.
    pub fn close(mut self, scene: &Scene, shown: bool) -> Result<Canvas> {
        if !(shown && self.canvas.keep_in_memory()) {
            self.canvas = Canvas::new();
            Renderer::new(Mode::Cpu)?.draw(scene, &mut self.canvas)?;
        }
        Ok(self.canvas)
    }
}
