//! A window with a game loop, for those who have none of their own.

mod app;
mod display;
mod events;
mod game;
mod input;

pub use game::{Game, Host, Player};
pub use input::{Button, Event, Input, Key};

use crate::{Canvas, Error, Mode, Result, Scene, Spelling};

/// Opens a window, runs a game at a fixed step, and shows its canvas enlarged by a whole number.
///
/// It carries on through resizing, minimising, suspension, and a lost surface or device. With no
/// GPU it draws on the CPU.
///
/// ```no_run
/// use quarrel::{Atlas, Scene, Sprite, Window};
/// let atlas = Atlas::new();
/// let sword = atlas.load("sword.png")?.frame(0)?;
/// Window::new("Sword").show(Scene::new(&atlas, [64, 36])?, move |scene, host| {
///     scene.draw(Sprite::new(sword).at([32.0, 18.0]).angle(host.time()))
/// })?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Window {
    title: String,
    mode: Mode,
    spelling: Option<Spelling>,
    lockstep: bool,
}

impl Window {
    /// A window with this title, as large as a whole enlargement of the canvas comfortably fits.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), mode: Mode::Auto, spelling: None, lockstep: false }
    }

    /// The renderer to start with.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Forces one spelling of the shaders.
    pub fn spelling(self, spelling: impl Into<Option<Spelling>>) -> Self {
        Self { spelling: spelling.into(), ..self }
    }

    /// Runs exactly one update for each frame, whatever the clock says, as a recording needs.
    pub fn lockstep(self, lockstep: bool) -> Self {
        Self { lockstep, ..self }
    }

    /// Draws `scene` afresh with `draw` for each frame, until the window is closed.
    pub fn show(
        self,
        scene: Scene,
        draw: impl FnMut(&mut Scene, &Host) -> Result + 'static,
    ) -> Result {
        struct Drawing<F>(F);
        impl<F: FnMut(&mut Scene, &Host) -> Result> Game for Drawing<F> {
            fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
                self.0(scene, host)
            }
        }
        self.run(Player::new(scene, Drawing(draw))).map(drop)
    }

    /// Runs a game until it quits or fails, or the window is closed. Gives the last frame.
    pub fn run(self, player: Player<impl Game + 'static>) -> Result<Canvas> {
        let events = winit::event_loop::EventLoop::new()
            .map_err(|error| Error::NoDisplay(error.to_string()))?;
        let mut app = app::App::new(self, player);
        events.run_app(&mut app).map_err(Error::device)?;
        app.outcome.map(|()| app.canvas)
    }
}
