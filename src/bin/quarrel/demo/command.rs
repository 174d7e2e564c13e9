//! The demo as a command.

use std::num::NonZeroU32;
use std::path::PathBuf;

use quarrel::*;

use super::bars::Bars;
use super::{File, Launch, STAGES};

/// Steps that the demo plays by itself when there is no display and nothing else was asked for.
const OFFSCREEN_FRAMES: NonZeroU32 = NonZeroU32::new(240).unwrap();

#[derive(clap::Args, Default)]
pub struct Options {
    /// The stage to start on
    #[arg(value_parser = STAGES.map(|stage| stage.name), ignore_case = true)]
    stage: Option<String>,
    /// An image or Aseprite file for the turning stage, or WGSL for the effects stage
    file: Option<PathBuf>,
    /// auto, gpu, quads, tiles, cpu or reference
    #[arg(long, default_value_t, value_name = "R")]
    renderer: Mode,
    /// Force a spelling of the shaders, such as choice=select,shifts=signed
    #[arg(long, value_name = "SPELLING")]
    variant: Option<Spelling>,
    /// Start with the difference between the GPU's picture and the CPU's
    #[arg(long)]
    difference: bool,
    /// Play by itself for N fixed steps, and exit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Save the last frame
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
}

impl Options {
    fn launch(&self) -> Result<Launch> {
        let name = self.stage.as_deref().unwrap_or_default();
        let index = STAGES.iter().position(|stage| stage.name.eq_ignore_ascii_case(name));
        let launch = Launch::at(index.unwrap_or(0));
        if let Some(file) = self.file.as_ref().filter(|_| STAGES[launch.stage].opens.is_none()) {
            return Err(Error::Invalid(format!(
                "only the turning and effects stages take a file, such as {}",
                file.display()
            )));
        }
        Ok(Launch {
            file: self.file.clone().map(File::OnDisk),
            mode: self.renderer,
            spelling: self.variant,
            frames: self.frames.and_then(NonZeroU32::new),
            is_comparing: self.difference,
            ..launch
        })
    }
}

pub fn run(options: &Options) -> Result {
    options
        .screenshot
        .iter()
        .try_for_each(|path| crate::check_image_output(path, options.file.as_slice()))?;
    match (options.launch()?.open(Box::<Bars>::default()), &options.screenshot) {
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

fn play_offscreen(options: &Options) -> Result<Canvas> {
    let mut launch = options.launch()?;
    let frames = *launch.frames.get_or_insert(OFFSCREEN_FRAMES);
    let mut player = launch.player(Box::<Bars>::default())?;
    let mut renderer = Renderer::new(options.renderer)?;
    renderer.set_spelling(options.variant);
    // Every step is recorded, since drawing is what asks for streamed art.
    for _ in 1..frames.get() {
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
