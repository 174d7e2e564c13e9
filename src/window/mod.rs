//! A window with a game loop, for those who have none of their own.

#[cfg(target_os = "android")]
mod android;
mod app;
#[cfg(target_family = "wasm")]
mod browser;
mod buttons;
#[cfg(not(any(target_family = "wasm", target_os = "android")))]
mod clipboard;
mod controls;
mod display;
mod events;
mod game;
mod gamepad;
mod input;
mod native;
mod pacing;
#[cfg_attr(not(feature = "gamepad"), path = "no_pads.rs")]
mod pads;
mod picture;
mod player;
#[cfg(feature = "replay")]
mod replay;
mod screen;
mod stillness;
mod system;
mod thumbs;
mod transcript;

pub use controls::{Cursor, WindowControls};
pub use game::{Game, Host};
pub use gamepad::{Gamepad, Pad, PadEvent, Stick};
pub use input::{Button, Event, Input, InputDevice, Key, Modifiers, Touch};
pub use player::Player;
#[cfg(feature = "replay")]
pub use replay::Replay;
pub use thumbs::Thumbs;

use glam::UVec2;
use winit::error::EventLoopError;
use winit::event_loop::EventLoop;
#[cfg(target_os = "android")]
use winit::platform::android::{EventLoopBuilderExtAndroid, activity::AndroidApp};

use crate::{Canvas, Error, Fill, Image, Mode, Result, Scene, Spelling};

/// Opens a window, runs a game at a fixed step, and shows its canvas enlarged.
///
/// It carries on through resizing, minimising, suspension, and a lost surface or device. With no
/// GPU it draws on the CPU. A program has one window, on its main thread.
///
/// In a browser it is a canvas that fills the element whose id is `quarrel`, or else the page. On
/// Android it needs `android_app`.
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
    size: Option<UVec2>,
    icon: Option<Image>,
    cursor: Cursor,
    fill: Fill,
    fullscreen: bool,
    vsync: bool,
    mode: Mode,
    spelling: Option<Spelling>,
    lockstep: bool,
    #[cfg(target_os = "android")]
    android_app: Option<AndroidApp>,
}

impl Window {
    /// A window with this title, as large as a whole enlargement of the canvas comfortably fits.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            size: None,
            icon: None,
            cursor: Cursor::Arrow,
            fill: Fill::Whole,
            fullscreen: false,
            vsync: true,
            mode: Mode::Auto,
            spelling: None,
            lockstep: false,
            #[cfg(target_os = "android")]
            android_app: None,
        }
    }

    /// The activity to run in, as `android_main` is given it.
    #[cfg(target_os = "android")]
    pub fn android_app(self, app: AndroidApp) -> Self {
        Self { android_app: Some(app), ..self }
    }

    /// Starts as after [`WindowControls::set_size`].
    pub fn size(self, size: impl Into<UVec2>) -> Self {
        Self { size: Some(size.into()), ..self }
    }

    /// Starts as after [`WindowControls::set_fullscreen`].
    pub fn fullscreen(self, fullscreen: bool) -> Self {
        Self { fullscreen, ..self }
    }

    /// Starts as after [`WindowControls::set_fill`].
    pub fn fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    /// Starts as after [`WindowControls::set_icon`].
    pub fn icon(self, icon: Image) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Starts as after [`WindowControls::set_cursor`].
    pub fn cursor(self, cursor: Cursor) -> Self {
        Self { cursor, ..self }
    }

    /// Starts as after [`WindowControls::set_vsync`].
    pub fn vsync(self, vsync: bool) -> Self {
        Self { vsync, ..self }
    }

    /// The renderer to start with.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Forces one spelling of the shaders.
    pub fn spelling(self, spelling: impl Into<Option<Spelling>>) -> Self {
        Self { spelling: spelling.into(), ..self }
    }

    /// Runs exactly one update for each frame, whatever the clock says, as a video needs.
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
    ///
    /// A browser cannot wait, so there it starts the game and gives an empty canvas at once. An
    /// error that ends the game later is shown on the page.
    pub fn run<E>(self, mut player: Player<impl Game<E> + 'static, E>) -> Result<Canvas, E>
    where
        E: From<Error> + std::fmt::Display + 'static,
    {
        self.set_up(&mut player.host)?;
        let events = self.event_loop()?;
        let app = app::App::new(self, player);
        #[cfg(target_family = "wasm")]
        {
            winit::platform::web::EventLoopExtWebSys::spawn_app(events, app);
            Ok(Canvas::new())
        }
        #[cfg(not(target_family = "wasm"))]
        {
            let mut app = app;
            #[cfg(target_os = "android")]
            android::run(events, &mut app);
            #[cfg(not(target_os = "android"))]
            events.run_app(&mut app).map_err(refused)?;
            app.outcome
        }
    }

    fn set_up(&self, host: &mut Host) -> Result {
        host.set_mode(self.mode);
        let window = host.window_mut();
        window.set_title(&self.title);
        window.set_fullscreen(self.fullscreen);
        window.set_fill(self.fill);
        window.set_vsync(self.vsync);
        window.set_icon(self.icon.clone())?;
        window.set_cursor(self.cursor.clone())?;
        self.size.map_or(Ok(()), |size| window.set_size(size))
    }

    fn event_loop(&self) -> Result<EventLoop<()>> {
        let mut builder = EventLoop::builder();
        #[cfg(target_os = "android")]
        builder.with_android_app(self.android_app.clone().ok_or_else(|| {
            Error::invalid("on Android, give the window its activity with `Window::android_app`")
        })?);
        builder.build().map_err(|error| match error {
            EventLoopError::RecreationAttempt => {
                Error::invalid("a process can run only one window")
            }
            error => Error::NoDisplay(error.to_string()),
        })
    }
}

/// A failure of winit or wgpu, which is kept as the source.
fn refused(source: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::device(&source).with_source(source)
}
