//! The window and its display, and what to do when the display fails.

use std::pin::Pin;
use std::sync::Arc;

use glam::UVec2;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowId};

use super::display::{Display, Showing, Shown, Swapchain};
use crate::renderer::adapters::{self, Wanted};
use crate::renderer::recovery::Recovery;
use crate::renderer::task::{Progress, Task};
use crate::renderer::waiting;
use crate::{Canvas, Error, Mode, Renderer, Result, Scene};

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
    // Before the window, so that they are dropped first.
    display: Option<Display>,
    opening: Option<Pin<Box<dyn Future<Output = Result<Swapchain>>>>>,
    /// Finds out whether a GPU is back, while the window is shown without one.
    scout: Option<Task<bool>>,
    window: Arc<Window>,
    /// In screen pixels. Asking X11 costs a round trip, and panics once the window is destroyed.
    size: UVec2,
    occluded: bool,
    /// An index into [`BACKENDS`].
    backends: usize,
    recovery: Recovery,
    /// Frames that the display has shown.
    frames: u32,
}

impl Screen {
    pub fn open(
        events: &ActiveEventLoop,
        title: &str,
        canvas: UVec2,
        renderer: Renderer,
    ) -> Result<Self> {
        let window = open_window(events, title, canvas)?;
        Ok(Self {
            renderer,
            canvas: Canvas::new(),
            display: None,
            opening: None,
            scout: None,
            size: size_of(&window),
            window,
            occluded: false,
            backends: 0,
            recovery: Recovery::default(),
            frames: 0,
        })
    }

    pub fn id(&self) -> WindowId {
        self.window.id()
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    /// Whether showing a frame waits for the monitor.
    pub fn keeps_time(&self) -> bool {
        cfg!(target_family = "wasm") || matches!(self.display, Some(Display::Gpu(_)))
    }

    /// A change of scale factor arrives as a change of size.
    pub fn notice(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::Resized(size) => self.size = UVec2::new(size.width, size.height),
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            // Android does not report what changed while the activity was paused.
            WindowEvent::RedrawRequested if cfg!(target_os = "android") => {
                self.size = size_of(&self.window);
            }
            _ => {}
        }
    }

    /// Lets go of the window's surface, as Android demands.
    pub fn suspend(&mut self) {
        self.display.take_if(|display| !display.suspend());
    }

    /// Says whether the frame reached the window. After a failed device it tries again at once.
    pub fn show(&mut self, events: &ActiveEventLoop, scene: &Scene) -> Result<bool> {
        let hidden = self.occluded || self.window.is_minimized() == Some(true);
        while !hidden && self.size.min_element() > 0 {
            self.change_display_if_better(events, scene)?;
            let Self { renderer, canvas, .. } = self;
            match (&mut self.display, &mut self.opening) {
                (Some(display), _) => {
                    match display.show(
                        &self.window,
                        self.size,
                        Showing { renderer, scene, canvas },
                    )? {
                        Shown::Yes => {
                            self.frames = self.frames.saturating_add(1);
                            if self.frames >= SOUND && !renderer.is_checking() {
                                self.recovery.proved_sound();
                            }
                            return Ok(true);
                        }
                        Shown::Skipped => break,
                        Shown::Failed(setback) => {
                            let why = self.recovery.give_up(setback);
                            self.close_display(events, scene, why)?;
                        }
                    }
                }
                (None, Some(opening)) => match waiting::advance(opening.as_mut()) {
                    Some(Ok(swapchain)) => self.adopt(swapchain),
                    Some(Err(why)) => {
                        self.backends += 1;
                        if self.backends < BACKENDS.len() {
                            log::info!("trying another back end: {why}");
                        } else {
                            log::warn!("the window is shown without a GPU: {why}");
                            self.recovery.failed_to_open();
                        }
                        self.close_display(events, scene, why)?;
                    }
                    None => break,
                },
                (None, None) => self.start_display(events)?,
            }
        }
        Ok(false)
    }

    /// Closes a display that works, if the mode has changed or a lost GPU has come back.
    fn change_display_if_better(&mut self, events: &ActiveEventLoop, scene: &Scene) -> Result {
        let mode = self.renderer.mode();
        let (why, backends) = match &self.display {
            _ if cfg!(target_family = "wasm") => return Ok(()),
            Some(Display::Gpu(swapchain)) if swapchain.thrifty && mode.may_use_gpu() => {
                ("the mode needs a faster adapter", 0)
            }
            // It compiles while it draws, and its swap chain would have to wait for that.
            Some(Display::Gpu(swapchain)) if swapchain.software && mode == Mode::Gpu => {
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
        self.close_display(events, scene, Error::device(why))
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
    fn close_display(&mut self, events: &ActiveEventLoop, scene: &Scene, why: Error) -> Result {
        self.renderer.drop_device(why);
        // An adapter that cannot show a frame may still draw one.
        let only_draws = self.backends == BACKENDS.len() && !self.recovery.follows_a_loss();
        self.renderer.open_own_devices(only_draws);
        (self.opening, self.canvas, self.frames) = (None, Canvas::new(), 0);
        let was_used = self.display.take().is_some() || cfg!(target_family = "wasm");
        if ONE_DISPLAY_EACH && was_used {
            self.window = replace_window(events, &self.window, scene.size())?;
        }
        Ok(())
    }

    fn start_display(&mut self, events: &ActiveEventLoop) -> Result {
        let Some(&backends) = BACKENDS.get(self.backends) else {
            self.display = Some(Display::in_memory(&self.window)?);
            return Ok(());
        };
        let display = Box::new(events.owned_display_handle());
        let mut descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
        descriptor.backends &= backends;
        let instance = wgpu::Instance::new(descriptor);
        self.opening =
            Some(Box::pin(Swapchain::open(instance, self.window.clone(), self.wanted())));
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

fn size_of(window: &Window) -> UVec2 {
    <[u32; 2]>::from(window.inner_size()).into()
}

#[cfg(not(target_family = "wasm"))]
fn open_window(events: &ActiveEventLoop, title: &str, canvas: UVec2) -> Result<Arc<Window>> {
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let room = monitor.map(|monitor| UVec2::from(<[u32; 2]>::from(monitor.size())) * 4 / 5);
    let room = room.filter(|room| room.min_element() > 0).unwrap_or(UVec2::new(1280, 720));
    let size = canvas * crate::Fit::new(canvas, room).scale();
    let attributes = Window::default_attributes()
        .with_title(title)
        .with_inner_size(winit::dpi::PhysicalSize::new(size.x, size.y));
    events.create_window(attributes).map(Arc::new).map_err(super::refused)
}

/// Opens a window like `old` in its place.
#[cfg(not(target_family = "wasm"))]
fn replace_window(events: &ActiveEventLoop, old: &Window, _: UVec2) -> Result<Arc<Window>> {
    let mut attributes = Window::default_attributes()
        .with_title(old.title())
        .with_inner_size(old.inner_size())
        .with_maximized(old.is_maximized())
        .with_fullscreen(old.fullscreen());
    attributes.position = old.outer_position().ok().map(Into::into);
    events.create_window(attributes).map(Arc::new).map_err(super::refused)
}

#[cfg(target_family = "wasm")]
fn replace_window(events: &ActiveEventLoop, old: &Window, canvas: UVec2) -> Result<Arc<Window>> {
    super::browser::remove_canvas(old);
    open_window(events, "", canvas)
}

/// The page decides the title and the size.
#[cfg(target_family = "wasm")]
fn open_window(events: &ActiveEventLoop, _: &str, _: UVec2) -> Result<Arc<Window>> {
    events.create_window(super::browser::add_canvas()?).map(Arc::new).map_err(super::refused)
}
