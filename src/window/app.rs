//! The event loop: when to update and when to draw.

use std::fmt::Display;

use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::display::Shown;
use super::events::Translator;
use super::native::Native;
use super::pacing::Pacing;
use super::pads::Pads;
use super::screen::Screen;
use super::system::System;
use super::{Event, Game, InputDevice, Player, Window};
use crate::{Canvas, Error, Renderer, Result};

pub(super) struct App<G, E> {
    settings: Window,
    player: Player<G, E>,
    screen: Option<Screen>,
    translator: Translator,
    pads: Pads,
    system: System,
    pub suspended: bool,
    /// Whether the window shows the last frame.
    shown: bool,
    last_frame: Instant,
    next_frame: Instant,
    pacing: Pacing,
    /// Updates that are due, and the fraction of one.
    due: f64,
    /// When the frame rate was last worked out, and the frames since.
    counted: (Instant, u32),
    /// The first error, or once the loop has ended, the last frame.
    pub outcome: Result<Canvas, E>,
}

impl<G: Game<E>, E: From<Error> + Display> App<G, E> {
    pub fn new(settings: Window, player: Player<G, E>) -> Self {
        let now = Instant::now();
        Self {
            settings,
            player,
            screen: None,
            translator: Translator::default(),
            pads: Pads::default(),
            system: System::default(),
            suspended: false,
            shown: false,
            last_frame: now,
            next_frame: now,
            pacing: Pacing::default(),
            due: 0.0,
            counted: (now, 0),
            outcome: Ok(Canvas::new()),
        }
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result {
        let mut renderer = Renderer::in_mode(self.settings.mode);
        renderer.drop_device("the window is not open");
        renderer.set_spelling(self.settings.spelling);
        let native = Native::open(events, &mut self.player.host.window)?;
        self.screen = Some(Screen::new(native, renderer));
        Ok(())
    }

    /// Takes the input that comes with no event from winit.
    fn gather_input(&mut self) {
        let Self { player, translator, .. } = self;
        self.system.poll(|event| player.feed(event));
        let pads = self.pads.poll(player.host.input.gamepads(), !translator.is_unfocused());
        let placed = player.placement(player.host.window.size());
        // A mouse that lies idle must not seem to be used just because the window has changed.
        let points = player.host.input.device() == InputDevice::KeysAndMouse;
        let pointer = points.then(|| translator.follow(placed)).flatten();
        pads.into_iter().chain(pointer).for_each(|event| player.feed(event));
    }

    fn update(&mut self, now: Instant) -> Result<(), E> {
        let elapsed = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        self.due += match self.settings.lockstep {
            true => 1.0,
            false => self.pacing.advance(elapsed, self.player.host.step()),
        };
        while self.due >= 1.0 && !self.player.host.quitting {
            self.due -= 1.0;
            self.player.update(None)?;
        }
        self.player.draw_between(self.due.min(1.0))
    }

    fn frame(&mut self, events: &ActiveEventLoop) -> Result<(), E> {
        let now = Instant::now();
        self.screen.iter_mut().for_each(|it| it.native.report(&mut self.player.host.window));
        self.player.follow_window();
        self.gather_input();
        self.update(now)?;
        let (Some(screen), Player { game, scene, host, .. }) = (&mut self.screen, &mut self.player)
        else {
            return Ok(());
        };
        screen.native.follow(events, &mut host.window)?;
        host.window.wants_paste |= std::mem::take(&mut self.translator.wants_paste);
        self.system.follow(&screen.native.window, &mut host.window);
        // A frame before its time is the system's own idea, as when it has lost the window's pixels.
        if now < self.next_frame {
            screen.stillness.forget();
        }
        screen.set_mode(host.mode);
        // The game's copy must not keep a lost device alive while another is opened.
        host.device = None;
        let shown = screen.show(events, scene, &host.window).or_else(|error| {
            screen.stillness.forget();
            let outcome = game.frame_failed(host, error);
            // A page would otherwise wait for a last frame that may never come.
            if host.quitting {
                events.exit();
            }
            outcome.map(|()| Shown::Skipped)
        })?;
        self.shown = matches!(shown, Shown::Yes | Shown::Already);
        let follows_at_once = match shown {
            Shown::Yes => screen.keeps_time() || self.settings.lockstep || !host.window.vsync(),
            // A browser hands out its frames at the monitor's rate, whatever is done with them.
            _ => self.shown && cfg!(target_family = "wasm"),
        };
        if follows_at_once {
            self.next_frame = now;
        } else if now >= self.next_frame {
            // Counted from when this one was due, so that late wakings do not add up.
            let refresh = screen.native.refresh();
            self.next_frame = (self.next_frame + refresh).max(now + refresh / 2);
        }
        // While its title bar is held, Windows hands out frames but never comes to wait. So there each
        // frame waits for the next one itself.
        if follows_at_once || self.shown && cfg!(windows) {
            #[cfg(windows)]
            std::thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
            screen.native.window.request_redraw();
        }

        host.device = screen.renderer.device().cloned();
        host.stats.clone_from(screen.renderer.stats());
        self.counted.1 += u32::from(self.shown);
        if let span @ 0.5.. = (now - self.counted.0).as_secs_f64() {
            host.frame_rate = f64::from(self.counted.1) / span;
            self.counted = (now, 0);
        }
        Ok(())
    }

    /// Starts the game's clock again.
    pub fn wake(&mut self) {
        (self.suspended, self.last_frame) = (false, Instant::now());
    }

    /// On Android, winit may not have heard that the activity is back, and then hands out no frames.
    #[cfg(target_os = "android")]
    fn carry_on(&mut self, events: &ActiveEventLoop) {
        match self.screen.as_ref().map(|screen| screen.native.window.id()) {
            None => self.resumed(events),
            Some(id) if Instant::now() >= self.next_frame => {
                self.window_event(events, id, WindowEvent::RedrawRequested);
            }
            Some(_) => {}
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
    }

    /// Closes the window, and keeps its last frame as the outcome.
    pub fn finish(&mut self) {
        if cfg!(target_family = "wasm") {
            // Dropping the device would blank the canvas, which stays in the page.
            return std::mem::forget(self.screen.take());
        }
        // The device must not outlive the connection to the display.
        self.player.host.device = None;
        if let Some(screen) = self.screen.take().filter(|_| self.outcome.is_ok()) {
            self.outcome = screen.close(&self.player.scene, self.shown).map_err(E::from);
        }
        #[cfg(not(target_family = "wasm"))]
        crate::renderer::task::stop_all();
    }

    fn settle(&mut self, events: &ActiveEventLoop, outcome: Result<(), E>) {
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

impl<G: Game<E>, E: From<Error> + Display> ApplicationHandler for App<G, E> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = if self.screen.is_none() { self.open(events) } else { Ok(()) };
        self.wake();
        self.settle(events, opened.map_err(E::from));
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.suspended = true;
        self.screen.iter_mut().for_each(Screen::suspend);
        self.player.feed(Event::Cancel);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let screen = self
            .screen
            .as_mut()
            .filter(|screen| screen.native.window.id() == id && !events.exiting());
        let Some(screen) = screen else { return };
        screen.notice(&event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested if !self.suspended => {
                let drawn = self.frame(events);
                self.settle(events, drawn);
            }
            event => {
                // This comes first, so that a page's typed text keeps its place among the keys.
                self.system.poll(|event| self.player.feed(event));
                let placed = self.player.placement(screen.native.size);
                let view = (placed, self.player.host.window.scale_factor());
                self.translator.translate(event, view, |event| self.player.feed(event));
            }
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.translator.overhear(&event);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        #[cfg(target_os = "android")]
        if !self.suspended {
            return self.carry_on(events);
        }
        events.set_control_flow(ControlFlow::Wait);
        match self.screen.as_ref().filter(|_| !self.suspended) {
            Some(screen) if Instant::now() >= self.next_frame => {
                screen.native.window.request_redraw()
            }
            Some(_) => events.set_control_flow(ControlFlow::WaitUntil(self.next_frame)),
            None => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.finish();
    }
}
