//! `quarrel compare`

use std::path::PathBuf;

use quarrel::tools::FileBatch;
use quarrel::{Canvas, Difference, Image, Mode, Renderer, Result, Scene, SceneFile};

use crate::say;

#[derive(clap::Args)]
pub struct Options {
    /// The scene file
    scene: PathBuf,
    /// Write a map of the first difference that is found
    #[arg(long, value_name = "OUT.png")]
    diff: Option<PathBuf>,
}

fn bytes(renderer: &mut Renderer, scene: &Scene) -> Result<Image> {
    let mut canvas = Canvas::new();
    renderer.draw(scene, &mut canvas)?;
    canvas.read()
}

/// Says whether every picture that was drawn is the reference's.
pub fn run(options: &Options) -> Result<bool> {
    let mut file = SceneFile::open(&options.scene)?;
    options.diff.iter().try_for_each(|diff| crate::check_image_output(diff, file.sources()))?;
    let scene = file.record()?;
    let want = bytes(&mut Renderer::new(Mode::Reference)?, scene)?;

    let (mut same, mut files) = (true, FileBatch::new());
    let mut report = |mode: Mode, place: &str, got: Result<Image>| {
        let outcome = match got.map(|got| (Difference::between(&got, &want), got)) {
            Ok((None, _)) => "same bytes".to_owned(),
            Ok((Some(difference), got)) => {
                if let Some(path) = options.diff.as_ref().filter(|_| same) {
                    files.add_image(path, &Difference::picture(&got, &want))?;
                }
                same = false;
                format!("DIFFERENT: {difference}")
            }
            Err(error) => format!("not drawn: {error}"),
        };
        say(format_args!("{mode:<6} {place}: {outcome}"))
    };

    report(Mode::Cpu, "CPU", bytes(&mut Renderer::new(Mode::Cpu)?, scene))?;
    let adapters = quarrel::adapters();
    for adapter in &adapters {
        let info = adapter.get_info();
        for mode in [Mode::Quads, Mode::Tiles] {
            let got = Renderer::on_adapter(adapter, mode)
                .and_then(|mut renderer| bytes(&mut renderer, scene));
            report(mode, &format!("{} ({})", info.name, info.backend), got)?;
        }
    }
    if adapters.is_empty() {
        say("There is no GPU adapter, so only the CPU renderers were compared.")?;
    }
    files.commit()?;
    Ok(same)
}
