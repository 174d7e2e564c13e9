//! Siege: hold the village through five waves, with keys and a mouse, a gamepad or two thumbs.
//! A gamepad needs `--features gamepad`.
//!
//!     cargo run --release --example siege
//!     cargo run --release --example siege -- flood      # the frame that `cargo bench` times
//!     cargo run --release --example siege -- record my.replay
//!     cargo run --release --example siege -- replay my.replay

mod game;

use game::Siege;
use quarrel::{Error, Fill, Player, Replay, Result, Window};

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let floods = arguments == ["flood"];
    let (siege, scene) = Siege::new(if floods { [640, 360] } else { [320, 180] })?;
    let mut player = Player::new(scene, siege);
    match arguments[..] {
        [] => {}
        ["flood"] => player.game_mut().flood()?,
        ["record", path] => player = player.record(path)?,
        ["replay", path] => player = player.replay(Replay::open(path)?)?,
        _ => {
            return Err(Error::invalid("the choices are `flood`, `record FILE` and `replay FILE`"));
        }
    }
    Window::new("Siege").fill(Fill::Grow).run(player).map(drop)
}
