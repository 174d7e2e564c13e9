//! The event loop: when to update, when to draw, and what to do when the display fails.

use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::display::{Display, Showing, Shown, Swapchain};
use super::{Game, Player, Window, events};
use crate::{Canvas, Error, Fit, Renderer, Result};

/// Seconds that one frame may catch up on. Past that the game slows down, so it never spirals.
const CATCH_UP: f64 = 0.25;
/// Devices that may be lost in a row, with no frame shown, before the CPU takes over.
const RETRIES: u32 = 3;
/// The least time between frames where the display does not set the pace.
const PACE: Duration = Duration::from_micros(16_667);

pub(super) struct App<G> {
    settings: Window,
    pub player: Player<G>,
    pub canvas: Canvas,
    renderer: Renderer,
    window: Option<Arc<winit::window::Window>>,
    display: Option<Display>,
    suspended: bool,
    losses: u32,
    last_frame: Instant,
    next_frame: Instant,
    /// Updates that are due, and the fraction of one.
    due: f64,
    /// When the frame rate was last worked out, and the frames since.
    counted: (Instant, u32),
    pub outcome: Result,
}

impl<G: Game> App<G> {
    pub fn new(settings: Window, mut player: Player<G>) -> Self {
        let mut renderer = Renderer::without_device(settings.mode, "the window is not open");
        renderer.set_spelling(settings.spelling);
        player.host.mode = settings.mode;
        let now = Instant::now();
        Self {
            settings,
            player,
            canvas: Canvas::new(),
            renderer,
            window: None,
            display: None,
            suspended: false,
            losses: 0,
            last_frame: now,
            next_frame: now,
            due: 0.0,
            counted: (now, 0),
            outcome: Ok(()),
        }
    }

    fn open_window(&mut self, events: &ActiveEventLoop) -> Result {
        let canvas = self.player.scene.size();
        let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
        let room = monitor.map_or(UVec2::new(1280, 720), |monitor| {
            UVec2::new(monitor.size().width, monitor.size().height) * 4 / 5
        });
        let size = canvas * Fit::new(canvas, room).scale();
        let attributes = winit::window::Window::default_attributes()
            .with_title(&self.settings.title)
            .with_inner_size(PhysicalSize::new(size.x, size.y));
        self.window = Some(Arc::new(events.create_window(attributes).map_err(Error::device)?));
        Ok(())
    }

    fn open_display(
        &mut self,
        events: &ActiveEventLoop,
        window: &Arc<winit::window::Window>,
    ) -> Result {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(
            events.owned_display_handle(),
        ));
        match pollster::block_on(Swapchain::open(wgpu::Instance::new(descriptor), window.clone())) {
            Ok(swapchain) => {
                self.renderer.replace_device(&swapchain.device, &swapchain.queue);
                self.player.host.device = Some(swapchain.device.clone());
                self.display = Some(Display::Gpu(Box::new(swapchain)));
                Ok(())
            }
            Err(why) => self.draw_in_memory(window, &why),
        }
    }

    fn draw_in_memory(&mut self, window: &Arc<winit::window::Window>, why: &Error) -> Result {
        log::warn!("the window is drawn without a GPU: {why}");
        self.close_display(why);
        self.display = Some(Display::in_memory(window)?);
        Ok(())
    }

    /// A window takes one surface at a time, so the old one goes before a new one is made.
    fn close_display(&mut self, why: &Error) {
        self.renderer.drop_device(why);
        (self.display, self.player.host.device, self.canvas) = (None, None, Canvas::new());
    }

    fn update(&mut self, now: Instant) -> Result {
        let elapsed = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        self.due += if self.settings.lockstep {
            1.0
        } else {
            elapsed.min(CATCH_UP) / self.player.host.step()
        };
        while self.due >= 1.0 && !self.player.host.quitting {
            self.due -= 1.0;
            self.player.update(None)?;
        }
        Ok(())
    }

    fn frame(&mut self, events: &ActiveEventLoop, window: &Arc<winit::window::Window>) -> Result {
        let now = Instant::now();
        self.update(now)?;
        self.player.draw_between(self.due.min(1.0))?;
        self.renderer.set_mode(self.player.host.mode);
        let shown = self.show(events, window)?;
        let paced =
            shown && (self.settings.lockstep || matches!(self.display, Some(Display::Gpu(_))));
        self.next_frame = if paced { now } else { now + PACE };

        self.player.host.stats.clone_from(self.renderer.stats());
        self.counted.1 += u32::from(shown);
        if let span @ 0.5.. = (now - self.counted.0).as_secs_f64() {
            self.player.host.frame_rate = f64::from(self.counted.1) / span;
            self.counted = (now, 0);
        }
        Ok(())
    }

    /// Says whether the frame reached the window. After a failed device it tries again at once.
    fn show(
        &mut self,
        events: &ActiveEventLoop,
        window: &Arc<winit::window::Window>,
    ) -> Result<bool> {
        loop {
            let Some(display) = &mut self.display else {
                self.open_display(events, window)?;
                continue;
            };
            let frame = Showing {
                renderer: &mut self.renderer,
                scene: &self.player.scene,
                canvas: &mut self.canvas,
            };
            match display.show(window, frame)? {
                Shown::Yes => {
                    self.losses = 0;
                    return Ok(true);
                }
                Shown::Skipped => return Ok(false),
                Shown::Lost(why) if self.losses < RETRIES => {
                    log::warn!("opening the device again: {why}");
                    self.losses += 1;
                    self.close_display(&why);
                }
                Shown::Lost(why) | Shown::Unfit(why) => self.draw_in_memory(window, &why)?,
            }
        }
    }

    fn settle(&mut self, events: &ActiveEventLoop, outcome: Result) {
        if outcome.is_err() || self.player.host.quitting {
            self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(outcome);
            events.exit();
        }
    }
}

impl<G: Game> ApplicationHandler for App<G> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        (self.suspended, self.last_frame) = (false, Instant::now());
        if self.window.is_none() {
            let opened = self.open_window(events);
            self.settle(events, opened);
        }
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.suspended = true;
        self.display.take_if(|display| !display.suspend());
        self.player.feed(super::Event::Cancel);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window.clone().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested if !self.suspended => {
                let drawn = self.frame(events, &window);
                self.settle(events, drawn);
            }
            event => {
                let screen = window.inner_size();
                let fit = Fit::new(self.player.scene.size(), [screen.width, screen.height]);
                events::translate(event, fit).into_iter().for_each(|event| self.player.feed(event));
            }
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(window) = self.window.as_ref().filter(|_| !self.suspended) else {
            return events.set_control_flow(ControlFlow::Wait);
        };
        if Instant::now() >= self.next_frame {
            window.request_redraw();
            events.set_control_flow(ControlFlow::Wait);
        } else {
            events.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The last frame outlives the window, and the device must not outlive the display connection.
        self.canvas.keep_in_memory();
        self.renderer.drop_device(&Error::device("the window has closed"));
        (self.display, self.player.host.device, self.window) = (None, None, None);
    }
}
