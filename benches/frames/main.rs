//! `cargo bench`: every figure is a ratio to something else in the same run.
//!
//! Arguments choose sections, contestants and workloads: `cargo bench -- frames cpu light`.

#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "the peers' package uses the rest")]
mod common;
mod effects;
mod float_quads;
mod frames;
mod game;
mod hitches;
mod lights;
mod maps;
mod passes;
mod projectiles;
mod quarrel_contestant;
mod styles;
mod wardrobe;

use std::time::{Duration, Instant};

use quarrel::{Mode, Renderer, Result, Rotation};

type Section = (&'static str, fn() -> Result);

const SECTIONS: &[Section] = &[
    ("frames", frames::run),
    ("clean", frames::run_clean),
    ("scaling", frames::run_scaling),
    ("projectiles", projectiles::run),
    ("wardrobe", wardrobe::run),
    ("maps", maps::run),
    ("options", passes::run_options),
    ("styles", styles::run),
    ("resident", passes::run_resident),
    ("gliding", passes::run_gliding),
    ("effects", effects::run),
    ("dissolves", effects::run_dissolves),
    ("lights", lights::run),
    ("game", game::run),
    ("hitches", hitches::run),
];

/// Whether the command line asks for `name`, or for none of the `names` among which it is.
fn wanted(name: &str, names: &[&str]) -> bool {
    let mut chosen =
        std::env::args().filter(|argument| names.contains(&argument.as_str())).peekable();
    chosen.peek().is_none() || chosen.any(|argument| argument == name)
}

/// The median of a second's worth of `work`, and of at least five, in milliseconds. `work` gives
/// the time that counts.
fn median_ms(mut work: impl FnMut() -> Result<Duration>) -> Result<f64> {
    work()?;
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || began.elapsed() < Duration::from_secs(1) {
        times.push(work()?);
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}

/// The yardstick of several targets: milliseconds that the reference takes over the light scene.
fn reference_on_light_ms() -> Result<f64> {
    let mut workload = common::workload::Workload::new(common::workload::RECIPES[0]);
    let mut reference = quarrel_contestant::Quarrel::new(
        Renderer::new(Mode::Reference)?,
        &workload,
        Rotation::Nearest,
    )?;
    Ok(common::timer::measure(&mut reference, &mut workload, Duration::from_secs(1)).frame.median)
}

fn main() -> Result {
    let names: Vec<&str> = SECTIONS.iter().map(|section| section.0).collect();
    for (name, run) in SECTIONS.iter().filter(|section| wanted(section.0, &names)) {
        println!("\n## {name}\n");
        run()?;
    }
    Ok(())
}
