//! `quarrel render`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use quarrel::tools::FileBatch;
use quarrel::{Canvas, Mode, Renderer, Result, SceneFile, Spelling};

#[derive(clap::Args)]
pub struct Options {
    /// The scene file
    scene: PathBuf,
    /// The PNG to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// auto, gpu, quads, tiles, cpu or reference
    #[arg(long, default_value_t, value_name = "R")]
    renderer: Mode,
    /// Force a spelling of the shaders, such as choice=select,shifts=signed
    #[arg(long, value_name = "SPELLING")]
    variant: Option<Spelling>,
    /// Draw the frame this many times
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    repeat: u32,
    /// Print how it was drawn, as JSON
    #[arg(long)]
    stats: bool,
}

pub fn run(options: &Options) -> Result {
    let mut file = SceneFile::open(&options.scene)?;
    crate::check_image_output(&options.output, file.sources())?;
    let scene = file.record()?;
    let mut renderer = Renderer::new(options.renderer)?;
    renderer.set_spelling(options.variant);
    renderer.prepare(scene)?;

    let (mut canvas, mut times) = (Canvas::new(), Vec::new());
    for _ in 0..options.repeat {
        let start = Instant::now();
        renderer.draw(file.record()?, &mut canvas)?;
        times.push(start.elapsed());
    }
    let mut files = FileBatch::new();
    files.add_image(&options.output, &canvas.read()?.unpremultiplied())?;
    if options.stats {
        files.commit_then(|| crate::say(statistics(&renderer, times)))
    } else {
        files.commit()
    }
}

fn statistics(renderer: &Renderer, mut times: Vec<Duration>) -> serde_json::Value {
    times.sort();
    let median = (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2;
    let stats = renderer.stats();
    let adapter =
        renderer.adapter().filter(|_| matches!(stats.renderer, Mode::Quads | Mode::Tiles));
    serde_json::json!({
        "renderer": stats.renderer.name(),
        "reason": stats.reason,
        "adapter": adapter.map_or("CPU", |adapter| &adapter.name),
        "draw_calls": stats.draw_calls,
        "dispatches": stats.dispatches,
        "copies": stats.copies,
        "uploaded_bytes": stats.uploaded_bytes,
        "gpu_bytes": stats.gpu_bytes,
        "gpu_ms": stats.gpu_time.map(|time| time.as_secs_f64() * 1000.0),
        "frame_ms": median.as_secs_f64() * 1000.0,
    })
}
