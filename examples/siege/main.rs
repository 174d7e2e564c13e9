//! Siege: hold the village through five waves. Arrows or WASD move; the mouse or a finger aims and fires.
//!
//!     cargo run --release --example siege
//!     cargo run --release --example siege -- flood      # the frame that `cargo bench` times
//!     cargo run --release --example siege -- record > tests/siege/replay.txt

mod game;

use game::{Controls, Siege};
use quarrel::{Game, Host, Key, Player, Result, Scene, Window};

struct Playing {
    siege: Siege,
    /// While recording: the updates so far, and the controls that were last written.
    recording: Option<(u32, Controls)>,
}

impl Game for Playing {
    fn update(&mut self, host: &mut Host) -> Result {
        if host.input().pressed(Key::Escape) {
            host.quit();
        }
        let controls = Controls::read(host.input());
        if let Some((updates, last)) = &mut self.recording {
            if std::mem::replace(last, controls) != controls {
                let Controls { walk, pointer, fire } = controls;
                println!(
                    "{updates} {} {} {} {} {}",
                    walk.x,
                    walk.y,
                    pointer.x,
                    pointer.y,
                    u8::from(fire)
                );
            }
            *updates += 1;
        }
        self.siege.step(controls, host.time(), host.step())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        self.siege.draw(scene, host.time())
    }
}

fn main() -> Result {
    let asked = |word: &str| std::env::args().any(|argument| argument == word);
    let (mut siege, scene) = Siege::new(if asked("flood") { [640, 360] } else { [320, 180] })?;
    if asked("flood") {
        siege.flood()?;
    }
    let recording = asked("record").then(Default::default);
    Window::new("Siege").run(Player::new(scene, Playing { siege, recording })).map(drop)
}
