//! Joins the game to a window, or to a replay.

use quarrel::{Game, Host, Key, Result, Scene};

use super::{Controls, Siege};

impl Game for Siege {
    fn update(&mut self, host: &mut Host) -> Result {
        if host.input().pressed(Key::Escape) {
            host.quit();
        }
        if host.input().pressed(Key::F11) {
            let window = host.window_mut();
            window.set_fullscreen(!window.is_fullscreen());
        }
        self.step(Controls::read(host.input()), host.time(), host.step())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        Siege::draw(self, scene, host.time())
    }
}
