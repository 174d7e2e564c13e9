//! Checks that run on a worker while frames go on, with a compiler that the test holds up.

use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use quarrel::wgpu::{self, Adapter};
use quarrel::*;

use crate::damage::{FaultyDriver, products_are_sums};
use crate::faults::{crowd, small_device};
use crate::support::{Outcome, Suite, eventually};

/// Names the part that this program plays as a child.
const CHILD: &str = "QUARREL_TEST_GAME";

pub fn add(suite: &mut Suite) {
    suite.on_each_adapter("the CPU draws while a shader compiles", draws_meanwhile);
    suite.on_each_adapter(
        "recording goes on, and callbacks stay on the caller's thread",
        records_meanwhile,
    );
    suite.on_each_adapter(
        "a device is replaced or dropped in the middle of a check",
        replaced_meanwhile,
    );
    suite.on_each_adapter("a device is lost in the middle of a check", lost_meanwhile);
    suite.on_each_adapter("a game exits in the middle of a check", |_| child("exit", |_| {}));
    suite.on_each_adapter("a hopeless adapter makes way for the next", |_| {
        child("rival", |command| {
            command.env_remove("WGPU_BACKEND");
        })
    });
    suite.on_each_adapter("frames from short-lived threads reach the GPU", short_lived_threads);
    suite.on_each_adapter("a frame that the CPU draws is on the caller's device", drawn_meanwhile);
    suite.on_each_adapter("a wrong picture is never presented", never_presented);
}

/// A compiler that waits until it is let go.
struct Slow {
    _driver: FaultyDriver,
    held: Arc<AtomicBool>,
    begun: Arc<AtomicU32>,
}

impl Slow {
    fn new() -> Self {
        let (held, begun) = (Arc::new(AtomicBool::new(true)), Arc::new(AtomicU32::new(0)));
        let (is_held, count, game) = (held.clone(), begun.clone(), thread::current().id());
        let _driver = FaultyDriver::compiling(move |source| {
            count.fetch_add(1, SeqCst);
            while is_held.load(SeqCst) {
                assert_ne!(thread::current().id(), game, "a frame waits for a shader");
                thread::sleep(Duration::from_millis(1));
            }
            naga::front::wgsl::parse_str(source).unwrap()
        });
        Self { _driver, held, begun }
    }

    fn has_begun(&self) -> bool {
        self.begun.load(SeqCst) > 0
    }

    fn let_go(&self) {
        self.held.store(false, SeqCst);
    }
}

impl Drop for Slow {
    fn drop(&mut self) {
        self.let_go();
    }
}

/// Draws one frame, which must be exact, and says which renderer drew it.
fn frame(renderer: &mut Renderer, (scene, want): &(Scene, Image)) -> Mode {
    let mut canvas = Canvas::new();
    let drawer = renderer.draw(scene, &mut canvas).unwrap().renderer;
    assert_eq!(Difference::between(&canvas.read().unwrap(), want), None);
    drawer
}

/// Draws until the compiler has begun, and a few frames more.
fn draw_on_the_cpu(renderer: &mut Renderer, slow: &Slow, case: &(Scene, Image)) {
    for _ in 0..3 {
        eventually(|| {
            assert_eq!(frame(renderer, case), Mode::Cpu);
            slow.has_begun()
        });
    }
    assert_eq!(renderer.stats().reason, "the self-check is still running");
}

fn draws_meanwhile(adapter: &Adapter) -> Outcome {
    let (mut renderer, case) = (Renderer::on_adapter(adapter, Mode::Gpu)?, crowd()?);
    let slow = Slow::new();
    draw_on_the_cpu(&mut renderer, &slow, &case);
    slow.let_go();
    eventually(|| frame(&mut renderer, &case) != Mode::Cpu);
    assert!(renderer.report().unwrap().exact());
    Ok(())
}

fn short_lived_threads(adapter: &Adapter) -> Outcome {
    let (mut renderer, case) = (Renderer::on_adapter(adapter, Mode::Gpu)?, crowd()?);
    eventually(|| {
        let drawer = thread::scope(|scope| scope.spawn(|| frame(&mut renderer, &case)).join());
        drawer.unwrap() != Mode::Cpu
    });
    Ok(())
}

fn drawn_meanwhile(adapter: &Adapter) -> Outcome {
    let ((device, queue), (scene, _)) = (small_device(adapter), crowd()?);
    let (mut renderer, mut canvas) = (Renderer::new(Mode::Cpu)?, Canvas::new());
    renderer.replace_device(&device, &queue);
    renderer.set_mode(Mode::Gpu);
    assert_eq!(renderer.draw(&scene, &mut canvas)?.renderer, Mode::Cpu);
    assert!(renderer.device() == Some(&device) && canvas.texture().is_some());
    Ok(())
}

fn records_meanwhile(adapter: &Adapter) -> Outcome {
    let ((device, queue), (scene, want)) = (small_device(adapter), crowd()?);
    let (mut renderer, mut canvas) =
        (Renderer::on_device(&device, &queue, Mode::Gpu), Canvas::new());
    let (slow, called_on) = (Slow::new(), Arc::new(Mutex::new(Vec::new())));
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let mut frame = || {
        let mut encoder = device.create_command_encoder(&Default::default());
        let drawer = renderer.record(&scene, &mut canvas, &mut encoder).unwrap().renderer;
        let called_on = called_on.clone();
        encoder
            .on_submitted_work_done(move || called_on.lock().unwrap().push(thread::current().id()));
        queue.submit([encoder.finish()]);
        // The callback is due all this while, so a worker that polled would run it.
        thread::sleep(Duration::from_millis(10));
        assert_eq!(Difference::between(&canvas.read().unwrap(), &want), None);
        drawer
    };
    eventually(|| frame() == Mode::Cpu && slow.has_begun());
    assert_eq!(frame(), Mode::Cpu);
    slow.let_go();
    eventually(|| frame() != Mode::Cpu);
    assert!(pollster::block_on(scope.pop()).is_none());
    let called_on = called_on.lock().unwrap();
    assert!(called_on.len() > 2 && called_on.iter().all(|&id| id == thread::current().id()));
    Ok(())
}

fn replaced_meanwhile(adapter: &Adapter) -> Outcome {
    let ((device, queue), case) = (small_device(adapter), crowd()?);
    let (mut renderer, slow) = (Renderer::on_device(&device, &queue, Mode::Gpu), Slow::new());
    draw_on_the_cpu(&mut renderer, &slow, &case);
    let (device, queue) = small_device(adapter);
    renderer.replace_device(&device, &queue);
    draw_on_the_cpu(&mut renderer, &slow, &case);
    drop(renderer);

    let mut renderer = Renderer::on_device(&device, &queue, Mode::Gpu);
    draw_on_the_cpu(&mut renderer, &slow, &case);
    slow.let_go();
    // It does not wait for the worker, which needs frames to go on.
    renderer.prepare(&case.0)?;
    assert_eq!(frame(&mut renderer, &case), Mode::Quads);
    Ok(())
}

fn lost_meanwhile(adapter: &Adapter) -> Outcome {
    let (mut renderer, case) = (Renderer::on_adapter(adapter, Mode::Gpu)?, crowd()?);
    let (slow, first) = (Slow::new(), renderer.device().unwrap().clone());
    draw_on_the_cpu(&mut renderer, &slow, &case);
    first.destroy();
    slow.let_go();
    eventually(|| frame(&mut renderer, &case) != Mode::Cpu);
    assert_ne!(renderer.device(), Some(&first));
    assert_eq!(renderer.report().unwrap().failed().count(), 0);
    Ok(())
}

fn never_presented(adapter: &Adapter) -> Outcome {
    let (_driver, (scene, _)) = (FaultyDriver::new(products_are_sums), crowd()?);
    let ((device, queue), mut canvas) = (small_device(adapter), Canvas::new());
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Cpu);
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut screen = Canvas::new();
    renderer.record(&scene, &mut screen, &mut encoder)?;
    renderer.record(&scene, &mut canvas, &mut encoder)?;
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: screen.texture().unwrap(),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    });
    let target = Target::new(wgpu::TextureFormat::Rgba8Unorm, scene.size());
    let error = renderer.present(&mut canvas, &mut pass, target).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Device);
    assert!(error.to_string().contains("integer multiplication"), "{error}");
    Ok(())
}

fn child(part: &str, set_up: impl Fn(&mut Command)) -> Outcome {
    let mut command = Command::new(std::env::current_exe()?);
    set_up(command.env(CHILD, part));
    let output = command.output()?;
    assert!(output.status.success(), "{output:?}");
    let said = String::from_utf8(output.stdout)?;
    assert!(said.ends_with("all is well\n"), "{said}");
    Ok(())
}

pub fn play_if_child() -> Option<ExitCode> {
    match std::env::var(CHILD).ok()?.as_str() {
        "exit" => exit_meanwhile(),
        _ => move_to_a_rival(),
    }
    Some(ExitCode::SUCCESS)
}

/// Only the worker can say that all is well, so the process must wait for it to leave the compiler.
fn exit_meanwhile() {
    static BEGUN: AtomicBool = AtomicBool::new(false);
    let _driver = FaultyDriver::compiling(|source| {
        if !BEGUN.swap(true, SeqCst) {
            thread::sleep(Duration::from_millis(500));
            println!("all is well");
        }
        naga::front::wgsl::parse_str(source).unwrap()
    });
    let (mut renderer, case) = (Renderer::new(Mode::Gpu).unwrap(), crowd().unwrap());
    eventually(|| frame(&mut renderer, &case) == Mode::Cpu && BEGUN.load(SeqCst));
    if cfg!(windows) {
        // There the worker is ended at once, which is safe.
        println!("all is well");
    }
    std::process::exit(0);
}

fn move_to_a_rival() {
    let (mut renderer, case) = (Renderer::new(Mode::Gpu).unwrap(), crowd().unwrap());
    let (driver, first) =
        (FaultyDriver::new(products_are_sums), renderer.adapter().unwrap().clone());
    eventually(|| {
        assert_eq!(frame(&mut renderer, &case), Mode::Cpu);
        renderer.adapter().is_none() || renderer.stats().reason.contains("multiplication")
    });
    drop(driver);
    let alike = |other: &&Adapter| other.get_info().device_type == first.device_type;
    if quarrel::adapters().iter().filter(alike).count() > 1 || renderer.adapter().is_none() {
        eventually(|| frame(&mut renderer, &case) != Mode::Cpu);
        assert_ne!(renderer.adapter(), Some(&first));
    } else {
        assert_eq!(renderer.adapter(), Some(&first));
    }
    println!("all is well");
}
