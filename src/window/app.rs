//! The event loop: when to update and when to draw.

use std::time::Duration;

use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::screen::Screen;
use super::{Event, Game, Player, Window, events};
use crate::{Canvas, Fit, Renderer, Result};

/// Seconds that one frame may catch up on. Past that the game slows down, so it never spirals.
const CATCH_UP: f64 = 0.25;
/// The least time between frames where the display does not set the pace.
const PACE: Duration = Duration::from_micros(16_667);

pub(super) struct App<G> {
    settings: Window,
    player: Player<G>,
    screen: Option<Screen>,
    suspended: bool,
    /// Whether the last frame reached the window.
    shown: bool,
    last_frame: Instant,
    next_frame: Instant,
    /// Updates that are due, and the fraction of one.
    due: f64,
    /// When the frame rate was last worked out, and the frames since.
    counted: (Instant, u32),
    /// The first error, or once the loop has ended, the last frame.
    pub outcome: Result<Canvas>,
}

impl<G: Game> App<G> {
    pub fn new(settings: Window, mut player: Player<G>) -> Self {
        player.host.mode = settings.mode;
        let now = Instant::now();
        Self {
            settings,
            player,
            screen: None,
            suspended: false,
            shown: false,
            last_frame: now,
            next_frame: now,
            due: 0.0,
            counted: (now, 0),
            outcome: Ok(Canvas::new()),
        }
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result {
        let Window { title, mode, spelling, .. } = &self.settings;
        let mut renderer = Renderer::in_mode(*mode);
        renderer.drop_device("the window is not open");
        renderer.set_spelling(*spelling);
        self.screen = Some(Screen::open(events, title, self.player.scene.size(), renderer)?);
        Ok(())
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
        self.player.draw_between(self.due.min(1.0))
    }

    fn frame(&mut self, events: &ActiveEventLoop) -> Result {
        let now = Instant::now();
        self.update(now)?;
        let (Some(screen), Player { scene, host, .. }) = (&mut self.screen, &mut self.player)
        else {
            return Ok(());
        };
        screen.renderer.set_mode(host.mode);
        // The game's copy must not keep a lost device alive while another is opened.
        host.device = None;
        self.shown = screen.show(events, scene)?;
        let paced = self.shown && (self.settings.lockstep || screen.keeps_time());
        self.next_frame = if paced { now } else { now + PACE };

        host.device = screen.renderer.device().cloned();
        host.stats.clone_from(screen.renderer.stats());
        self.counted.1 += u32::from(self.shown);
        if let span @ 0.5.. = (now - self.counted.0).as_secs_f64() {
            host.frame_rate = f64::from(self.counted.1) / span;
            self.counted = (now, 0);
        }
        Ok(())
    }

    fn settle(&mut self, events: &ActiveEventLoop, outcome: Result) {
        if let Err(error) = outcome {
            #[cfg(target_family = "wasm")]
            super::browser::report(&error);
            self.outcome = Err(error);
        }
        // A page keeps its last frame in view, so there that frame has to be shown first.
        let done = self.player.host.quitting && (self.shown || !cfg!(target_family = "wasm"));
        if self.outcome.is_err() || done {
            events.exit();
        }
    }
}

impl<G: Game> ApplicationHandler for App<G> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = if self.screen.is_none() { self.open(events) } else { Ok(()) };
        (self.suspended, self.last_frame) = (false, Instant::now());
        self.settle(events, opened);
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.suspended = true;
        self.screen.iter_mut().for_each(Screen::suspend);
        self.player.feed(Event::Cancel);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let screen = self.screen.as_mut().filter(|screen| screen.id() == id && !events.exiting());
        let Some(screen) = screen else { return };
        screen.notice(&event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested if !self.suspended => {
                let drawn = self.frame(events);
                self.settle(events, drawn);
            }
            event => {
                let fit = Fit::new(self.player.scene.size(), screen.size());
                events::translate(event, fit).into_iter().for_each(|event| self.player.feed(event));
            }
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        events.set_control_flow(ControlFlow::Wait);
        match self.screen.as_ref().filter(|_| !self.suspended) {
            Some(screen) if Instant::now() >= self.next_frame => screen.request_redraw(),
            Some(_) => events.set_control_flow(ControlFlow::WaitUntil(self.next_frame)),
            None => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if cfg!(target_family = "wasm") {
            // Dropping the device would blank the canvas, which stays in the page.
            return std::mem::forget(self.screen.take());
        }
        // The device must not outlive the connection to the display.
        self.player.host.device = None;
        if let Some(screen) = self.screen.take().filter(|_| self.outcome.is_ok()) {
            self.outcome = screen.close(&self.player.scene, self.shown);
        }
        #[cfg(not(target_family = "wasm"))]
        crate::renderer::task::stop_all();
    }
}
