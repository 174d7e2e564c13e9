//! `quarrel demo`: the stages, and the shell that switches between them.

mod archery;
mod creator;
mod storm;
mod town;
mod turning;
mod variants;

use std::path::{Path, PathBuf};

use quarrel::{Atlas, Host, Mode, Result, Scene, Spelling, UVec2};

/// The canvas of every stage.
pub const SIZE: UVec2 = UVec2::new(480, 270);
/// The layer of a stage's own labels. It stays still, and the shell draws above it.
pub const HUD: i32 = 1000;

/// Decodes a PNG that is built into the program.
macro_rules! asset {
    ($name:literal) => {
        quarrel::Art::decode(include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/", $name)))
    };
}
use asset;

/// What a stage starts from.
pub struct Setup<'a> {
    /// A fresh atlas, which the stage's scene draws from.
    pub atlas: &'a Atlas,
    /// The file that the command line names, if any.
    pub file: Option<&'a Path>,
}

/// One screen of the demo. The shell keeps Tab, Escape, the digits, G, H and P, and the top and
/// bottom 12 pixels.
pub trait Stage {
    /// With `unattended`, nobody has touched anything yet and the stage plays itself.
    fn update(&mut self, host: &Host, unattended: bool) -> Result;

    /// The scene is empty, with default settings but for its [`HUD`] layer.
    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result;

    /// Its keys, for the bottom line.
    fn help(&self) -> &'static str;

    /// A few words for the top line, such as how many arrows there are.
    fn status(&self) -> String;
}

#[derive(clap::Args, Default)]
pub struct Options {
    stage: Option<String>,
    file: Option<PathBuf>,
    #[arg(long, default_value_t, value_name = "R")]
    renderer: Mode,
    #[arg(long, value_name = "SPELLING")]
    variant: Option<Spelling>,
}

pub fn run(_: &Options) -> Result {
    Ok(())
}
