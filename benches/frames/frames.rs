//! Frame times of each renderer, beside plain float quads on the same adapter.

use quarrel::{Mode, Renderer, Result, Rotation};

use crate::common::table::Table;
use crate::common::timer::{BUDGET, Timing, measure};
use crate::common::workload::{RECIPES, Recipe, Workload};
use crate::float_quads::FloatQuads;
use crate::quarrel_contestant::Quarrel;
use crate::wanted;

const BASELINE: &str = "float-quads";
const CONTESTANTS: [&str; 6] = [BASELINE, "gpu", "quads", "tiles", "cpu", "reference"];

fn recipes() -> impl Iterator<Item = Recipe> {
    RECIPES.into_iter().filter(|recipe| wanted(recipe.name, &RECIPES.map(|recipe| recipe.name)))
}

fn modes(modes: &[Mode]) -> impl Iterator<Item = Mode> {
    modes.iter().copied().filter(|mode| wanted(mode.name(), &CONTESTANTS))
}

fn adapter_of(renderer: &Renderer) -> String {
    match (renderer.adapter(), renderer.mode()) {
        (Some(info), _) => format!("{}, {:?}", info.name, info.backend),
        (None, Mode::Reference) => "CPU, 1 thread".to_owned(),
        (None, _) => format!("CPU, {} threads", rayon::current_num_threads()),
    }
}

/// The timing, and the renderer after it. `None` if this mode cannot draw the workload here.
fn time(mode: Mode, recipe: Recipe, rotation: Rotation) -> Option<(Timing, Renderer)> {
    let mut workload = Workload::new(recipe);
    let mut contestant = Quarrel::new(Renderer::new(mode).ok()?, &workload, rotation).ok()?;
    Some((measure(&mut contestant, &mut workload, BUDGET), contestant.renderer))
}

/// A device on the adapter that Quarrel chooses, and that adapter's name.
pub fn baseline_device() -> Option<((wgpu::Device, wgpu::Queue), String)> {
    let ours = Renderer::new(Mode::Quads).ok()?;
    let adapter = quarrel::adapters()
        .into_iter()
        .find(|adapter| ours.adapter() == Some(&adapter.get_info()))?;
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    Some((pollster::block_on(adapter.request_device(&descriptor)).ok()?, adapter_of(&ours)))
}

fn time_baseline(table: &mut Table) -> Option<()> {
    let ((device, queue), adapter) = baseline_device()?;
    for mut workload in recipes().map(Workload::new) {
        let timing =
            measure(&mut FloatQuads::new(&device, &queue, &workload), &mut workload, BUDGET);
        table.add(BASELINE, &adapter, workload.name, &timing);
    }
    Some(())
}

pub fn run() -> Result {
    let mut table = Table::default();
    if wanted(BASELINE, &CONTESTANTS) && time_baseline(&mut table).is_none() {
        println!("There is no GPU adapter, so only the CPU is timed.\n");
    }
    let mut ratios = Vec::new();
    for mode in modes(&[Mode::Gpu, Mode::Quads, Mode::Tiles, Mode::Cpu, Mode::Reference]) {
        let mut row = Vec::new();
        for recipe in recipes() {
            let Some((mut timing, renderer)) = time(mode, recipe, Rotation::Nearest) else {
                continue;
            };
            timing.recording.take_if(|_| mode != Mode::Cpu);
            table.add(mode.name(), &adapter_of(&renderer), recipe.name, &timing);
            let baseline = table
                .cells
                .iter()
                .find(|cell| cell.contestant == BASELINE && cell.workload == recipe.name);
            row.extend(baseline.map(|cell| {
                format!("{} {:.3}", recipe.name, timing.frame.median / cell.spread.median)
            }));
        }
        ratios.extend(
            (!row.is_empty()).then(|| {
                format!("{mode}, as a share of the float quads' time: {}", row.join(", "))
            }),
        );
    }
    println!("{table}\n{}", ratios.join("\n"));
    Ok(())
}

pub fn run_clean() -> Result {
    for mode in modes(&[Mode::Quads, Mode::Tiles, Mode::Cpu, Mode::Reference]) {
        let times =
            [Rotation::Nearest, Rotation::Clean].map(|rotation| time(mode, RECIPES[0], rotation));
        if let [Some((nearest, renderer)), Some((clean, _))] = times {
            let (adapter, nearest, clean) =
                (adapter_of(&renderer), nearest.frame.median, clean.frame.median);
            println!(
                "{mode} ({adapter}), light: nearest {nearest:.2} ms, clean {clean:.2} ms, {:.2} times",
                clean / nearest
            );
        }
    }
    Ok(())
}

pub fn run_scaling() -> Result {
    for mode in modes(&[Mode::Gpu, Mode::Cpu]) {
        let times = [100_000, 1_000_000]
            .map(|count| time(mode, Recipe { count, ..RECIPES[2] }, Rotation::Nearest));
        if let [Some((few, _)), Some((many, renderer))] = times {
            let (adapter, few, many) = (adapter_of(&renderer), few.frame.median, many.frame.median);
            let bytes = renderer.stats().uploaded_bytes as f64 / 1e6;
            println!(
                "{mode} ({adapter}), 1920x1080: 100,000 in {few:.1} ms, 1,000,000 in {many:.1} ms, {:.1} times",
                many / few
            );
            println!("    {bytes:.1} bytes uploaded a sprite");
        }
    }
    Ok(())
}
