//! `quarrel demo`: the stages, and the shell that switches between them.

mod archery;
mod comparison;
mod creator;
mod effects;
mod night;
mod shell;
mod storm;
mod town;
mod turning;
mod variants;

use std::path::{Path, PathBuf};

use quarrel::*;
use shell::Shell;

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

type Start = fn(&Setup<'_>) -> Result<Box<dyn Stage>>;

const STAGES: [(&str, Start); 8] = [
    ("archery", archery::new),
    ("storm", storm::new),
    ("turning", turning::new),
    ("creator", creator::new),
    ("town", town::new),
    ("variants", variants::new),
    ("effects", effects::new),
    ("night", night::new),
];

/// Steps that the demo plays by itself when there is no display and nothing else was asked for.
#[cfg(not(target_family = "wasm"))]
const OFFSCREEN_FRAMES: u32 = 240;

#[derive(clap::Args, Default)]
pub struct Options {
    /// The stage to start on
    #[arg(value_parser = STAGES.map(|stage| stage.0), ignore_case = true)]
    stage: Option<String>,
    /// An image or Aseprite file for the turning stage, or WGSL for the effects stage
    file: Option<PathBuf>,
    /// auto, gpu, quads, tiles, cpu or reference
    #[arg(long, default_value_t, value_name = "R")]
    renderer: Mode,
    /// Force a spelling of the shaders, such as choice=select,shifts=signed
    #[arg(long, value_name = "SPELLING")]
    variant: Option<Spelling>,
    /// Play by itself for N fixed steps, and exit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Save the last frame
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
}

impl Options {
    /// Plays in a window, and gives the last frame.
    pub fn open(&self) -> Result<Canvas> {
        let window = Window::new("Quarrel").mode(self.renderer).spelling(self.variant);
        window.lockstep(self.frames.is_some()).run(self.player(self.frames)?)
    }

    fn player(&self, frames: Option<u32>) -> Result<Player<Shell>> {
        let name = self.stage.as_deref().unwrap_or(STAGES[0].0);
        let index = STAGES.iter().position(|stage| stage.0.eq_ignore_ascii_case(name)).unwrap_or(0);
        let takes_file = matches!(STAGES[index].0, "turning" | "effects");
        if let Some(file) = self.file.as_ref().filter(|_| !takes_file) {
            return Err(Error::Invalid(format!(
                "only the turning and effects stages take a file, such as {}",
                file.display()
            )));
        }
        Ok(Player::new(
            Scene::new(&Atlas::new(), SIZE)?,
            Shell::new(index, self.file.clone(), frames)?,
        ))
    }
}

#[cfg(not(target_family = "wasm"))]
pub fn run(options: &Options) -> Result {
    options
        .screenshot
        .iter()
        .try_for_each(|path| crate::check_image_output(path, options.file.as_slice()))?;
    match (options.open(), &options.screenshot) {
        (Ok(mut last), Some(path)) => last.read()?.unpremultiplied().save(path),
        (Err(Error::NoDisplay(_)), path) => {
            let numbered = |number: u32| PathBuf::from(format!("quarrel-demo-{number}.png"));
            let path = path
                .clone()
                .or_else(|| (1..).map(numbered).find(|path| !path.exists()))
                .unwrap_or_default();
            let mut files = quarrel::tools::FileBatch::new();
            files.add_image(&path, &play_offscreen(options)?.read()?.unpremultiplied())?;
            files.commit_then(|| {
                crate::say(format_args!(
                    "There is no display, so the demo played offscreen. Its last frame is {}",
                    path.display()
                ))
            })
        }
        (outcome, _) => outcome.map(drop),
    }
}

#[cfg(not(target_family = "wasm"))]
fn play_offscreen(options: &Options) -> Result<Canvas> {
    let frames = options.frames.unwrap_or(OFFSCREEN_FRAMES);
    let (mut player, mut renderer) =
        (options.player(Some(frames))?, Renderer::new(options.renderer)?);
    renderer.set_spelling(options.variant);
    // Every step is recorded, since drawing is what asks for streamed art.
    for _ in 1..frames {
        player.update(None)?;
        player.draw()?;
    }
    player.update(None)?;
    let mut canvas = Canvas::new();
    let scene = player.draw()?;
    renderer.prepare(scene)?;
    renderer.draw(scene, &mut canvas)?;
    Ok(canvas)
}
