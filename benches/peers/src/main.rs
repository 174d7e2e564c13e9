//! Times Quarrel and its peers on the benchmark workloads and prints one table. Start it with `benches/peers/run`.

#[path = "../../frames/float_quads.rs"]
mod float_quads;
mod macroquad_peer;
mod pixman_peer;
#[path = "../../frames/quarrel_contestant.rs"]
mod quarrel_contestant;
mod sdl_peer;
mod vello_peer;

use std::env;
use std::process::{Command, ExitCode};

use float_quads::FloatQuads;
use harness::{Result, Run, common};
use pixman_peer::Pixman;
use quarrel::{Mode, Renderer, Rotation};
use quarrel_contestant::Quarrel;
use sdl_peer::Sdl;
use vello_peer::Vello;

/// Set for the copy of this program that gives its main thread to macroquad's event loop.
const MACROQUAD_CHILD: &str = "PEERS_MACROQUAD_CHILD";

fn main() -> ExitCode {
    let mut run = Run::from_args();
    if env::var_os(MACROQUAD_CHILD).is_some() {
        macroquad_peer::start(run);
        return ExitCode::SUCCESS;
    }
    // One peer's failure costs only its own rows.
    let mut outcomes: Vec<Result> = ENTRIES.iter().map(|enter| enter(&mut run)).collect();
    outcomes.push(run.print_table());
    let mut status = ExitCode::SUCCESS;
    for error in outcomes.into_iter().filter_map(Result::err) {
        eprintln!("error: {error}");
        status = ExitCode::FAILURE;
    }
    status
}

/// Every contestant enters through one of these, in the table's order.
const ENTRIES: &[fn(&mut Run) -> Result] =
    &[quarrel_gpu, float_quads, macroquad, bevy, quarrel_cpu, sdl, pixman, tiny_skia, vello];

/// A device on wgpu's default adapter, or on the one that its environment variables name.
struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    adapter_name: String,
}

impl Gpu {
    fn open() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(
            &instance, None,
        ))?;
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let info = adapter.get_info();
        Ok(Self { device, queue, adapter_name: format!("{}, {:?}", info.name, info.backend) })
    }
}

fn quarrel_gpu(run: &mut Run) -> Result {
    if !run.wants("quarrel-gpu") {
        return Ok(());
    }
    let Gpu { device, queue, adapter_name } = Gpu::open()?;
    run.enter("quarrel-gpu", &adapter_name, |workload| {
        Ok(Quarrel::new(Renderer::on_device(&device, &queue, Mode::Gpu), workload, Rotation::Nearest)?)
    })
}

fn quarrel_cpu(run: &mut Run) -> Result {
    let adapter = format!("CPU, {} threads", std::thread::available_parallelism()?);
    run.enter("quarrel-cpu", &adapter, |workload| Ok(Quarrel::new(Renderer::new(Mode::Cpu)?, workload, Rotation::Nearest)?))
}

fn float_quads(run: &mut Run) -> Result {
    if !run.wants("float-quads") {
        return Ok(());
    }
    let Gpu { device, queue, adapter_name } = Gpu::open()?;
    run.enter("float-quads", &adapter_name, |workload| {
        Ok(FloatQuads::new(&device, &queue, workload))
    })
}

fn macroquad(run: &mut Run) -> Result {
    if !run.wants("macroquad") {
        return Ok(());
    }
    let needs_display =
        cfg!(target_os = "linux") && env::var_os("DISPLAY").is_none_or(|name| name.is_empty());
    let mut command =
        Command::new(if needs_display { "xvfb-run".into() } else { env::current_exe()? });
    if needs_display {
        command.arg("--auto-servernum").arg(env::current_exe()?);
    }
    run.enter_child(command.env(MACROQUAD_CHILD, "1"))
}

fn bevy(run: &mut Run) -> Result {
    if !run.wants("bevy") {
        return Ok(());
    }
    run.enter_child(&mut cargo_run("bevy")?)
}

fn sdl(run: &mut Run) -> Result {
    run.enter("sdl3", "CPU, 1 thread", Sdl::new)
}

fn pixman(run: &mut Run) -> Result {
    run.enter("pixman", "CPU, 1 thread", Pixman::new)
}

fn tiny_skia(run: &mut Run) -> Result {
    if !run.wants("tiny-skia") {
        return Ok(());
    }
    // It picks its SIMD when it is compiled, and its README asks for a target CPU.
    run.enter_child(cargo_run("tiny-skia")?.env("RUSTFLAGS", "-C target-cpu=native"))
}

fn vello(run: &mut Run) -> Result {
    let cores = u16::try_from(std::thread::available_parallelism()?.get())?;
    run.enter("vello_cpu-single", "CPU, 1 thread", |workload| Vello::new(workload, 0))?;
    run.enter("vello_cpu-threads", &format!("CPU, {cores} workers"), |workload| {
        Vello::new(workload, cores)
    })
}

/// Builds and runs a peer's own package, in a build folder of its own inside this program's.
fn cargo_run(peer: &str) -> Result<Command> {
    let program = env::current_exe()?;
    let target = program.ancestors().nth(2).ok_or("this program is not in a build folder")?;
    let mut command = Command::new("cargo");
    command.args([
        "run",
        "--release",
        "--manifest-path",
        concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"),
    ]);
    command
        .args(["--package", &format!("{peer}-peer"), "--target-dir"])
        .arg(target.join(peer))
        .arg("--");
    Ok(command)
}
