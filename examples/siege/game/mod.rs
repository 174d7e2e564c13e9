//! The game's screens, and how one leads to the next.

mod battle;
mod controls;
mod dusk;
mod fighter;
mod hud;
mod menu;
mod pages;
mod picture;
mod village;
mod waves;

use std::path::{Path, PathBuf};

pub use battle::{Battle, Outcome};
use controls::Controls;
use dusk::Dusk;
use hud::Hud;
use menu::{Item, Menu};
use picture::Picture;
use quarrel::*;

const GROUND: i32 = 0;
const ACTORS: i32 = 1;
const SHOTS: i32 = 2;
const HUD: i32 = 3;

const INK: Color = Color::hex(0x1c1428);
const CREAM: Color = Color::hex(0xfff4d6);
const GOLD: Color = Color::hex(0xf9c440);
const GREY: Color = Color::hex(0xa5a3b8);
const RED: Color = Color::hex(0xe55a3a);

/// Seconds from the end of a battle to its menu, so that a last shot chooses nothing.
const AFTERMATH: f64 = 1.5;

fn asset(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(name)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Title,
    Playing,
    Paused,
    /// The instructions, reached from the title or from a pause.
    Help {
        from_pause: bool,
    },
    Ended(Outcome),
}

pub struct Siege {
    battle: Battle,
    /// Without it, the village is unlit.
    pub dusk: Option<Dusk>,
    screen: Screen,
    menu: Menu,
    controls: Controls,
    picture: Picture,
    hud: Hud,
    best_score: u32,
}

impl Siege {
    pub fn new(size: [u32; 2]) -> Result<(Self, Scene)> {
        let atlas = Atlas::new();
        let battle = Battle::new(&atlas, size.into())?;
        let siege = Self {
            dusk: Some(Dusk::new(&atlas, battle.village())?),
            battle,
            screen: Screen::Title,
            menu: Menu::of(Screen::Title),
            controls: Controls::default(),
            picture: Picture::new()?,
            hud: Hud::new(&atlas)?,
            best_score: 0,
        };
        Ok((siege, Scene::new(&atlas, size)?))
    }

    pub fn screen(&self) -> Screen {
        self.screen
    }

    pub fn battle(&self) -> &Battle {
        &self.battle
    }

    /// Begins a new battle.
    pub fn start(&mut self) {
        self.battle.reset();
        self.show(Screen::Playing);
    }

    /// Begins the battle that the benchmark times.
    pub fn flood(&mut self) -> Result {
        self.show(Screen::Playing);
        self.battle.flood()
    }

    /// `ahead` is the seconds since the last update.
    pub fn draw(&mut self, scene: &mut Scene, ahead: f64) -> Result {
        let ahead = if self.is_running() { ahead } else { 0.0 };
        scene.set_layer(ACTORS, Layer::Y_SORTED)?;
        scene.set_layer(HUD, Layer::SCREEN)?;
        Picture::frame(scene, &self.battle, ahead)?;
        self.dusk.iter().try_for_each(|dusk| dusk.draw(scene, self.battle.wave()))?;
        self.picture.draw(scene, &mut self.battle, ahead)?;
        match self.screen() {
            Screen::Playing => self.hud.draw(scene, self.battle(), &self.controls),
            _ => self.draw_page(scene),
        }
    }

    /// Whether the battle's clock goes on.
    fn is_running(&self) -> bool {
        !matches!(self.screen, Screen::Paused | Screen::Help { from_pause: true })
    }

    fn show(&mut self, screen: Screen) {
        (self.screen, self.menu) = (screen, Menu::of(screen));
    }

    fn play(&mut self, host: &Host) -> Result {
        if self.controls.pauses(host.input(), host.canvas_size()) {
            self.show(Screen::Paused);
            return Ok(());
        }
        self.battle.fight(self.controls.orders(), host.step())?;
        if let Some((outcome, time)) = self.battle.outcome() {
            self.best_score = self.best_score.max(self.battle.score());
            if self.battle.time() > time + AFTERMATH {
                self.show(Screen::Ended(outcome));
            }
        }
        Ok(())
    }

    fn choose(&mut self, item: Item, host: &mut Host) {
        let is_paused = !self.is_running();
        match item {
            Item::Play | Item::PlayAgain | Item::Restart => self.start(),
            Item::Resume => self.show(Screen::Playing),
            Item::Help => self.show(Screen::Help { from_pause: is_paused }),
            Item::Back => self.show(if is_paused { Screen::Paused } else { Screen::Title }),
            Item::Fullscreen => toggle_fullscreen(host),
            Item::Leave => {
                self.battle.reset();
                self.show(Screen::Title);
            }
            Item::Quit => host.quit(),
        }
    }
}

impl Game for Siege {
    fn update(&mut self, host: &mut Host) -> Result {
        let size = host.canvas_size();
        self.battle.set_view(size);
        self.controls.read(host.input(), size);
        if self.screen == Screen::Playing {
            self.play(host)?;
        } else {
            if self.is_running() {
                self.battle.wait(host.step())?;
            }
            if let Some(item) = self.menu.update(host.input(), size) {
                self.choose(item, host);
            }
        }
        if host.input().pressed(Key::F11) {
            toggle_fullscreen(host);
        }
        // The game draws its own crosshair.
        let points =
            self.screen != Screen::Playing && self.controls.device() == InputDevice::KeysAndMouse;
        host.window_mut().set_cursor(if points { Cursor::Arrow } else { Cursor::Hidden })
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        Siege::draw(self, scene, host.between() * host.step())
    }
}

fn toggle_fullscreen(host: &mut Host) {
    let window = host.window_mut();
    window.set_fullscreen(!window.is_fullscreen());
}
