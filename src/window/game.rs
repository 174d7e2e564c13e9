//! A game's loop, apart from any window.

use super::input::{Event, Input};
use crate::{Mode, Result, Scene, Stats};

/// What a [`Window`](crate::Window) or a [`Player`] runs.
pub trait Game {
    /// Advances the game by one fixed step, up to [`Host::time`].
    fn update(&mut self, _host: &mut Host) -> Result {
        Ok(())
    }

    /// Records a frame in `scene`, which is empty and keeps its settings.
    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result;
}

/// A game's clock and input, and what it may ask of whatever runs it.
#[derive(Debug)]
pub struct Host {
    input: Input,
    /// Updates begun.
    updates: u64,
    pub(super) updates_per_second: u32,
    between: f64,
    pub(super) quitting: bool,
    pub(super) mode: Mode,
    pub(super) stats: Stats,
    pub(super) frame_rate: f64,
    pub(super) device: Option<wgpu::Device>,
}

impl Host {
    /// Keys, mouse and touch.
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

    /// Frames that a window has lately drawn in a second.
    pub fn frame_rate(&self) -> f64 {
        self.frame_rate
    }

    /// The window's device, if it has one. A lost one is replaced.
    pub fn device(&self) -> Option<&wgpu::Device> {
        self.device.as_ref()
    }
}

/// Runs a game step by step with no window, as a replay or a test does.
///
/// ```
/// use quarrel::*;
/// struct Jumps(u32);
/// impl Game for Jumps {
///     fn update(&mut self, host: &mut Host) -> Result {
///         self.0 += u32::from(host.input().pressed(Key::Space));
///         Ok(())
///     }
///     fn draw(&mut self, _: &mut Scene, _: &Host) -> Result { Ok(()) }
/// }
/// let mut player = Player::new(Scene::new(&Atlas::new(), [32, 32])?, Jumps(0));
/// player.update([Event::Down(Key::Space.into())])?;
/// assert_eq!(player.game().0, 1);
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Debug)]
pub struct Player<G> {
    pub(super) game: G,
    pub(super) scene: Scene,
    pub(super) host: Host,
}

impl<G: Game> Player<G> {
    /// Starts at time 0, with 60 updates a second.
    pub fn new(scene: Scene, game: G) -> Self {
        let host = Host {
            input: Input::default(),
            updates: 0,
            updates_per_second: 60,
            between: 0.0,
            quitting: false,
            mode: Mode::Auto,
            stats: Stats::default(),
            frame_rate: 0.0,
            device: None,
        };
        Self { game, scene, host }
    }

    /// Another number of updates a second, of at least 1.
    pub fn updates_per_second(mut self, rate: u32) -> Self {
        self.host.updates_per_second = rate.max(1);
        self
    }

    /// The game.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Runs one update, which sees these events.
    pub fn update(&mut self, events: impl IntoIterator<Item = Event>) -> Result {
        events.into_iter().for_each(|event| self.feed(event));
        // A scene shares the pools that it drew, and a pool that is shared copies before it changes.
        self.scene.clear();
        (self.host.updates, self.host.between) = (self.host.updates + 1, 0.0);
        self.scene.atlas().set_time(self.host.time())?;
        let updated = self.game.update(&mut self.host);
        self.host.input.advance(self.host.step());
        updated
    }

    /// Records a frame at the time of the last update.
    pub fn draw(&mut self) -> Result<&Scene> {
        self.draw_between(0.0)?;
        Ok(&self.scene)
    }

    pub(super) fn feed(&mut self, event: Event) {
        self.host.input.apply(event);
    }

    pub(super) fn draw_between(&mut self, between: f64) -> Result {
        self.scene.clear();
        self.host.between = between;
        self.scene.atlas().set_time(self.host.time())?;
        self.game.draw(&mut self.scene, &self.host)
    }
}
