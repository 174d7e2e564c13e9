//! `quarrel demo`: the stages, and the shell that switches between them.

mod archery;
#[cfg(not(target_family = "wasm"))]
mod bars;
#[cfg(not(target_family = "wasm"))]
pub mod command;
mod comparison;
mod console;
mod creator;
mod effects;
mod intent;
mod night;
mod read_back;
mod second_gpu;
mod shell;
mod stage;
mod storm;
mod town;
mod turning;
mod variants;

use std::num::NonZeroU32;

pub use console::{Console, Heard, Readout, Request, Tools};
use intent::Intent;
use quarrel::*;
use shell::Shell;
use stage::{Action, File, Listing, Setup, Stage};

/// The canvas of every stage.
const SIZE: UVec2 = UVec2::new(480, 270);
/// The layer of a stage's own labels. It stays still, and the shell draws above it.
const HUD: i32 = 1000;

const INK: Color = Color::hex(0xf4ecd8);
const DIM: Color = Color::hex(0xa5a3b8);
const DARK: Color = Color::hex(0x1c1428);
const GOLD: Color = Color::hex(0xf9c440);
const RIGHT: Color = Color::hex(0x9fd45c);
const WRONG: Color = Color::hex(0xff7a66);
/// A button, and one under the pointer.
const KEYCAP: Color = Color::hex(0x474562);
const LIT: Color = Color::hex(0x7a3f8c);

pub const STAGES: [Listing; 8] = [
    archery::LISTING,
    storm::LISTING,
    turning::LISTING,
    creator::LISTING,
    town::LISTING,
    variants::LISTING,
    effects::LISTING,
    night::LISTING,
];

/// Decodes a PNG that is built into the program.
macro_rules! asset {
    ($name:literal) => {
        quarrel::Art::decode(include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/", $name)))
    };
}
use asset;

/// How the demo starts, as the command line or the page's address has it.
#[derive(Default)]
pub struct Launch {
    /// An index into [`STAGES`].
    stage: usize,
    file: Option<File>,
    pub mode: Mode,
    pub spelling: Option<Spelling>,
    /// Fixed steps that it plays by itself before it ends.
    pub frames: Option<NonZeroU32>,
    pub is_comparing: bool,
    pub notice: Option<String>,
}

impl Launch {
    pub fn at(stage: usize) -> Self {
        Self { stage: stage % STAGES.len(), ..Self::default() }
    }

    /// Plays in a window, and gives the last frame.
    pub fn open(self, console: Box<dyn Console>) -> Result<Canvas> {
        let window =
            Window::new("Quarrel").fill(Fill::Sharp).mode(self.mode).spelling(self.spelling);
        window.lockstep(self.frames.is_some()).run(self.player(console)?)
    }

    fn player(self, console: Box<dyn Console>) -> Result<Player<Shell>> {
        Ok(Player::new(Scene::new(&Atlas::new(), SIZE)?, Shell::new(self, console)?))
    }
}

/// A count with commas between its thousands.
fn grouped(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}
