//! A game, and what it is given.

use std::path::Path;

use glam::UVec2;

use super::controls::WindowControls;
use super::input::Input;
use crate::{Error, Image, Mode, Result, Scene, Stats};

/// What a [`Window`](crate::Window) or a [`Player`](crate::Player) runs.
///
/// A game with an error type of its own implements `Game<ThatType>`. The type must convert from
/// Quarrel's [`Error`] and implement `Display`, as `anyhow::Error` and `Box<dyn Error>` do.
pub trait Game<E = Error> {
    /// Advances the game by one fixed step, up to [`Host::time`].
    fn update(&mut self, _host: &mut Host) -> Result<(), E> {
        Ok(())
    }

    /// Records a frame in `scene`, which is empty and keeps its settings.
    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result<(), E>;

    /// Hears that the window could not draw or show a frame, as when [`Mode::Tiles`] finds no GPU. The
    /// error ends the game, unless this gives `Ok`, say after [`Host::set_mode`]. [`Host::device`] is `None` meanwhile.
    fn frame_failed(&mut self, _host: &mut Host, error: Error) -> Result<(), E>
    where
        E: From<Error>,
    {
        Err(error.into())
    }
}

/// A game's clock and input, and what it may ask of whatever runs it.
#[derive(Debug)]
pub struct Host {
    pub(super) input: Input,
    pub(super) window: WindowControls,
    /// Updates begun.
    pub(super) updates: u64,
    pub(super) updates_per_second: u32,
    pub(super) between: f64,
    pub(super) quitting: bool,
    pub(super) mode: Mode,
    pub(super) stats: Stats,
    pub(super) frame_rate: f64,
    pub(super) device: Option<wgpu::Device>,
    #[cfg(feature = "replay")]
    pub(super) recording: String,
}

impl Host {
    pub(super) fn new(canvas: UVec2) -> Self {
        Self {
            input: Input::default(),
            window: WindowControls::new(canvas),
            updates: 0,
            updates_per_second: 60,
            between: 0.0,
            quitting: false,
            mode: Mode::Auto,
            stats: Stats::default(),
            frame_rate: 0.0,
            device: None,
            #[cfg(feature = "replay")]
            recording: String::new(),
        }
    }

    /// The window's size and state.
    pub fn window(&self) -> &WindowControls {
        &self.window
    }

    /// The window, to change its size, title, cursor and the like.
    pub fn window_mut(&mut self) -> &mut WindowControls {
        &mut self.window
    }

    /// The picture that the window shows for `scene`, bars included. It is drawn on the CPU before
    /// this returns, so call it at the end of [`Game::draw`].
    pub fn screenshot(&self, scene: &Scene) -> Result<Image> {
        scene.window_picture(self.window.fill(), self.window.screen().unwrap_or(scene.size()))
    }

    /// The size of the scene, which follows the window under [`Fill::Grow`](crate::Fill::Grow).
    pub fn canvas_size(&self) -> UVec2 {
        self.window.canvas
    }

    /// The text of a replay of the run so far, after [`Player::record_in_memory`](crate::Player::record_in_memory).
    #[cfg(feature = "replay")]
    pub fn recording(&self) -> &str {
        &self.recording
    }

    /// The bytes of one of [`Input::dropped_files`]. In a browser, where the path is only a name,
    /// they are kept until the next drop.
    pub fn read_dropped(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        #[cfg(target_family = "wasm")]
        let read = super::browser::read_dropped;
        #[cfg(not(target_family = "wasm"))]
        let read = crate::art::files::read;
        read(path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Keys, typed text, the mouse, touch and gamepads.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Seconds of game time. While drawing, it includes the part of a step since the last update.
    pub fn time(&self) -> f64 {
        (self.updates as f64 + self.between) / f64::from(self.updates_per_second)
    }

    /// Seconds in one update.
    pub fn step(&self) -> f64 {
        1.0 / f64::from(self.updates_per_second)
    }

    /// While drawing, the part of a step since the last update, from 0 to 1: for smoothing motion.
    pub fn between(&self) -> f64 {
        self.between
    }

    /// Ends the game after one more frame.
    pub fn quit(&mut self) {
        self.quitting = true;
    }

    /// Which renderer is asked to draw.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Asks another renderer to draw the frames that follow.
    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
    }

    /// How a window drew the last frame.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Frames that a window has lately had in a second, counting those of a still game that it spared.
    pub fn frame_rate(&self) -> f64 {
        self.frame_rate
    }

    /// The device that shows or draws the window's frames, if any does. A lost one is replaced.
    pub fn device(&self) -> Option<&wgpu::Device> {
        self.device.as_ref()
    }
}
