//! The window and its display, and what to do when the display fails.

use std::pin::Pin;
use std::sync::Arc;

use glam::UVec2;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowId};

use super::display::{Display, Showing, Shown, Swapchain};
use crate::renderer::waiting;
use crate::{Canvas, Mode, Renderer, Result, Scene};

/// What to try, in order, before drawing without a GPU.
const BACKENDS: &[wgpu::Backends] = if cfg!(target_family = "wasm") {
    &[wgpu::Backends::BROWSER_WEBGPU, wgpu::Backends::GL]
} else {
    &[wgpu::Backends::all()]
};
/// Devices that may be lost in a row before their back end is given up.
const RETRIES: u32 = 3;
/// Frames after which a device counts as sound. A browser reports a loss some frames late.
const SOUND: u32 = 30;

pub(super) struct Screen {
    pub renderer: Renderer,
    pub canvas: Canvas,
    // Before the window, so that they are dropped first.
    display: Option<Display>,
    opening: Option<Pin<Box<dyn Future<Output = Result<Swapchain>>>>>,
    window: Arc<Window>,
    /// In screen pixels. Asking X11 costs a round trip, and panics once the window is destroyed.
    size: UVec2,
    occluded: bool,
    /// An index into [`BACKENDS`].
    backends: usize,
    losses: u32,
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
            size: size_of(&window),
            window,
            occluded: false,
            backends: 0,
            losses: 0,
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
            let shown = match (&mut self.display, &mut self.opening) {
                (Some(display), _) => {
                    let Self { renderer, canvas, .. } = self;
                    display.show(&self.window, self.size, Showing { renderer, scene, canvas })?
                }
                (None, Some(opening)) => match waiting::advance(opening.as_mut()) {
                    Some(Ok(swapchain)) => {
                        self.adopt(swapchain);
                        continue;
                    }
                    Some(Err(why)) => Shown::Unfit(why),
                    None => Shown::Skipped,
                },
                (None, None) => {
                    self.start_display(events)?;
                    continue;
                }
            };
            let unfit = matches!(shown, Shown::Unfit(_));
            let why = match shown {
                Shown::Yes => {
                    self.frames = self.frames.saturating_add(1);
                    return Ok(true);
                }
                Shown::Skipped => break,
                Shown::Lost(why) if self.losses < RETRIES || self.frames >= SOUND => {
                    log::warn!("opening the device again: {why}");
                    self.losses = if self.frames >= SOUND { 1 } else { self.losses + 1 };
                    why
                }
                Shown::Lost(why) | Shown::Unfit(why) => {
                    (self.backends, self.losses) = (self.backends + 1, 0);
                    match BACKENDS.get(self.backends) {
                        Some(_) => log::info!("trying another back end: {why}"),
                        None => log::warn!("the window is shown without a GPU: {why}"),
                    }
                    why
                }
            };
            // A window takes one surface at a time, so the old one goes before a new one is made.
            self.renderer.drop_device(&why);
            if unfit && self.backends == BACKENDS.len() {
                // An adapter that cannot show a frame may still draw one.
                self.renderer.open_own_devices();
            }
            (self.display, self.opening, self.canvas, self.frames) = (None, None, Canvas::new(), 0);
            // A page's canvas keeps its first context for good.
            #[cfg(target_family = "wasm")]
            {
                super::browser::remove_canvas(&self.window);
                self.window = open_window(events, "", scene.size())?;
            }
        }
        Ok(false)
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
        self.opening = Some(Box::pin(Swapchain::open(instance, self.window.clone())));
        Ok(())
    }

    fn adopt(&mut self, swapchain: Swapchain) {
        let adapter = swapchain.device.adapter_info();
        log::info!("the window is shown by {} {}", adapter.backend, adapter.name);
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

/// The page decides the title and the size.
#[cfg(target_family = "wasm")]
fn open_window(events: &ActiveEventLoop, _: &str, _: UVec2) -> Result<Arc<Window>> {
    events.create_window(super::browser::add_canvas()?).map(Arc::new).map_err(super::refused)
}
