//! A game's loop, apart from any window.

use std::marker::PhantomData;

use glam::UVec2;

use super::game::{Game, Host};
use super::input::Event;
#[cfg(feature = "replay")]
use super::replay::{Recorder, Replay};
use crate::draw::fill::Placement;
use crate::{Error, Result, Scene, WindowControls};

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
pub struct Player<G, E = Error> {
    pub(super) game: G,
    pub(super) scene: Scene,
    pub(super) host: Host,
    /// The size that the game gave its scene, and the one that an event then gave it.
    grown: Option<(UVec2, UVec2)>,
    #[cfg(feature = "replay")]
    recorder: Option<Recorder>,
    #[cfg(feature = "replay")]
    replay: Option<Replay>,
    error: PhantomData<fn() -> E>,
}

impl<G: Game<E>, E: From<Error>> Player<G, E> {
    /// Starts at time 0, with 60 updates a second.
    pub fn new(scene: Scene, game: G) -> Self {
        Self {
            host: Host::new(scene.size()),
            game,
            scene,
            grown: None,
            #[cfg(feature = "replay")]
            recorder: None,
            #[cfg(feature = "replay")]
            replay: None,
            error: PhantomData,
        }
    }

    /// Another number of updates a second, of at least 1. A replay keeps its own.
    pub fn updates_per_second(mut self, rate: u32) -> Self {
        #[cfg(feature = "replay")]
        if self.is_replaying() {
            return self;
        }
        self.host.updates_per_second = rate.max(1);
        self
    }

    /// The game.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The game, for a test to change between updates.
    pub fn game_mut(&mut self) -> &mut G {
        &mut self.game
    }

    /// The game's clock and input, and what it has asked of its window.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The window, for a test to give it a size and a way of filling it.
    pub fn window_mut(&mut self) -> &mut WindowControls {
        &mut self.host.window
    }

    /// Like [`check_golden`](crate::check_golden), for what the window would show now.
    #[cfg(all(feature = "png", not(target_family = "wasm")))]
    pub fn check_window_golden(&mut self, path: impl AsRef<std::path::Path>) -> Result<(), E> {
        self.draw()?;
        Ok(crate::golden::check(&self.host.screenshot(&self.scene)?, path.as_ref())?)
    }

    /// Runs one update, which sees these events unless a replay is playing.
    pub fn update(&mut self, events: impl IntoIterator<Item = Event>) -> Result<(), E> {
        self.follow_window();
        events.into_iter().for_each(|event| self.feed(event));
        #[cfg(feature = "replay")]
        self.play_and_record()?;
        // A scene shares the pools that it drew, and a pool that is shared copies before it changes.
        self.clear_scene()?;
        (self.host.updates, self.host.between) = (self.host.updates + 1, 0.0);
        self.scene.atlas().set_time(self.host.time())?;
        let updated = self.game.update(&mut self.host);
        self.host.input.advance(self.host.step());
        updated
    }

    /// Records a frame at the time of the last update.
    pub fn draw(&mut self) -> Result<&Scene, E> {
        self.follow_window();
        self.draw_between(0.0)?;
        Ok(&self.scene)
    }

    /// Takes an event from the player.
    pub(super) fn feed(&mut self, event: Event) {
        #[cfg(feature = "replay")]
        if self.is_replaying() {
            return;
        } else {
            self.end_replay();
        }
        self.host.input.apply(event);
    }

    pub(super) fn draw_between(&mut self, between: f64) -> Result<(), E> {
        self.clear_scene()?;
        self.host.between = between;
        self.scene.atlas().set_time(self.host.time())?;
        let drawn = self.game.draw(&mut self.scene, &self.host);
        if self.scene.size() != self.host.window.canvas {
            self.feed(Event::Resized(self.scene.size()));
        }
        drawn
    }

    /// Asks for the canvas that fills the window. That is input, so a replay keeps its own sizes.
    pub(super) fn follow_window(&mut self) {
        let window = &self.host.window;
        let Some(screen) = window.screen() else { return };
        let size = window.fill().canvas(self.designed_size(), screen);
        if size != self.host.input.resized.unwrap_or(self.scene.size()) {
            self.feed(Event::Resized(size));
        }
    }

    /// Where the last frame lies on a screen.
    pub(super) fn placement(&self, screen: UVec2) -> Placement {
        self.host.window.fill().place(self.scene.size(), screen)
    }

    fn designed_size(&self) -> UVec2 {
        let still_grown = self.grown.filter(|&(_, grown)| grown == self.scene.size());
        still_grown.map_or(self.scene.size(), |(designed, _)| designed)
    }

    fn clear_scene(&mut self) -> Result {
        self.scene.clear();
        if let Some(size) = self.host.input.resized.take() {
            let designed = self.designed_size();
            self.scene.set_size(size)?;
            (self.grown, self.host.window.canvas) = (Some((designed, size)), size);
        }
        Ok(())
    }
}

#[cfg(feature = "replay")]
impl<G: Game<E>, E: From<Error>> Player<G, E> {
    /// Writes all input to a file as it comes, in a window or without one. It replaces any such file.
    pub fn record(mut self, path: impl AsRef<std::path::Path>) -> Result<Self> {
        self.check_is_new("be recorded")?;
        self.recorder = Some(Recorder::create(Some(path.as_ref()), &mut self.host)?);
        Ok(self)
    }

    /// Like [`record`](Self::record), where there are no files, as in a browser. [`Host::recording`]
    /// gives the file's text.
    pub fn record_in_memory(mut self) -> Result<Self> {
        self.check_is_new("be recorded")?;
        self.recorder = Some(Recorder::create(None, &mut self.host)?);
        Ok(self)
    }

    /// Takes its input and its rate of updates from a recording. When that ends, the player takes
    /// over with nothing held.
    pub fn replay(mut self, replay: Replay) -> Result<Self> {
        self.check_is_new("be replayed")?;
        self.host.updates_per_second = replay.updates_per_second;
        self.replay = Some(replay);
        Ok(self)
    }

    /// Whether a replay has updates left.
    pub fn is_replaying(&self) -> bool {
        self.replay.as_ref().is_some_and(|replay| self.host.updates < replay.updates())
    }

    /// Runs the rest of the replay, and records the frame at its end.
    pub fn finish_replay(&mut self) -> Result<&Scene, E> {
        while self.is_replaying() {
            self.update(None)?;
        }
        self.draw()
    }

    fn check_is_new(&self, what: &str) -> Result {
        match self.host.updates {
            0 => Ok(()),
            _ => {
                Err(Error::invalid(format!("a game can only {what} from before its first update")))
            }
        }
    }

    fn play_and_record(&mut self) -> Result {
        if !self.is_replaying() {
            self.end_replay();
        }
        let Self { replay, recorder, host, .. } = self;
        while let Some(event) = replay.as_mut().and_then(|it| it.next_before(host.updates)) {
            host.input.apply(event);
        }
        recorder.iter_mut().try_for_each(|recorder| recorder.add(host))
    }

    /// This waits for the next event or update, so that a replay's last frame is as it was recorded.
    fn end_replay(&mut self) {
        if self.replay.take().is_some() {
            self.host.input.apply(Event::Cancel);
        }
    }
}
