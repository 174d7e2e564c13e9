//! The promise: every renderer on every adapter gives the reference's bytes, in all four channels.

mod characters;
mod devices;
mod effects;
mod extremes;
mod lights;
mod passes;
mod pools;
mod presenting;
mod projectiles;
#[path = "../support/random.rs"]
mod random;
#[path = "../support/random_effects.rs"]
mod random_effects;
#[path = "../support/random_lights.rs"]
mod random_lights;
mod sequences;
mod sprites;
#[path = "../support/mod.rs"]
mod support;
mod uploads;
mod world;

use std::path::Path;

use quarrel::wgpu::{self, Adapter};
use quarrel::{Canvas, Difference, Image, Mode, Renderer, Scene};
use support::{Outcome, Suite};

/// More frames than a renderer takes to give memory back.
const SETTLING: usize = 200;

/// A named scene. Its golden is `tests/goldens/NAME.png`.
pub type Case = (&'static str, fn() -> quarrel::Result<Scene>);

fn bytes(renderer: &mut Renderer, scene: &Scene) -> quarrel::Result<Image> {
    let mut canvas = Canvas::new();
    // Otherwise the CPU could stand in for a GPU path.
    renderer.prepare(scene)?;
    renderer.draw(scene, &mut canvas)?;
    canvas.read()
}

fn reference(scene: &Scene) -> quarrel::Result<Image> {
    bytes(&mut Renderer::new(Mode::Reference)?, scene)
}

fn same(what: impl std::fmt::Display, got: &Image, want: &Image) -> Outcome {
    Difference::between(got, want)
        .map_or(Ok(()), |difference| Err(format!("{what}: {difference}").into()))
}

fn open(adapter: &Adapter, required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).expect("the adapter opens")
}

/// One adapter's GPU paths. They are kept, since building pipelines is most of a test's time.
struct Paths {
    quads: Renderer,
    tiles: Renderer,
    /// Tiles on a device without compute.
    fragment_tiles: Renderer,
}

impl Paths {
    fn with(adapter: &Adapter, test: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        static KEPT: std::sync::Mutex<Vec<(wgpu::AdapterInfo, Paths)>> =
            std::sync::Mutex::new(Vec::new());
        let mut kept = KEPT.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let index =
            kept.iter().position(|(info, _)| *info == adapter.get_info()).unwrap_or(kept.len());
        if index == kept.len() {
            // Another handle, since on OpenGL a device stops drawing once a later one of its adapter is dropped.
            let same = |other: &Adapter| other.get_info() == adapter.get_info();
            let adapter =
                &quarrel::adapters().into_iter().find(same).expect("the adapter is still there");
            let renderer = |limits, mode| {
                let (device, queue) = open(adapter, limits);
                let mut renderer = Renderer::on_device(&device, &queue, mode);
                // So that nothing can stand in for the path under test.
                renderer.set_self_check(false);
                renderer
            };
            let webgl = wgpu::Limits::downlevel_webgl2_defaults;
            let computes = wgpu::Limits::downlevel_defaults().check_limits(&adapter.limits());
            let tiles = renderer(
                if computes { wgpu::Limits::downlevel_defaults() } else { webgl() },
                Mode::Tiles,
            );
            let paths = Self {
                quads: renderer(webgl(), Mode::Quads),
                tiles,
                fragment_tiles: renderer(webgl(), Mode::Tiles),
            };
            kept.push((adapter.get_info(), paths));
        }
        test(&mut kept[index].1)
    }

    /// For a test that counts bytes. Giving back what earlier tests took may upload a little again.
    fn settled(adapter: &Adapter, test: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (empty, mut canvas) = (Scene::new(&quarrel::Atlas::new(), [1, 1])?, Canvas::new());
        Self::with(adapter, |paths| {
            for renderer in [&mut paths.quads, &mut paths.tiles] {
                (0..SETTLING).try_for_each(|_| renderer.draw(&empty, &mut canvas).map(drop))?;
            }
            test(paths)
        })
    }

    /// Gives the reference's picture.
    fn check_tiles(&mut self, scene: &Scene) -> Result<Image, libtest_mimic::Failed> {
        let want = reference(scene)?;
        for (name, renderer) in
            [("tiles", &mut self.tiles), ("fragment tiles", &mut self.fragment_tiles)]
        {
            same(name, &bytes(renderer, scene)?, &want)?;
            assert_eq!(renderer.stats().renderer, Mode::Tiles);
        }
        Ok(want)
    }

    /// Says whether quads took part. They refuse translucency, and nothing else.
    fn check(&mut self, scene: &Scene) -> Result<bool, libtest_mimic::Failed> {
        let want = self.check_tiles(scene)?;
        match bytes(&mut self.quads, scene) {
            Err(error) if error.to_string().contains("hardware blends inexactly") => Ok(false),
            got => same("quads", &got?, &want).map(|()| self.quads.stats().renderer == Mode::Quads),
        }
    }
}

fn on_the_cpu(scene: &Scene) -> Outcome {
    same("cpu", &bytes(&mut Renderer::new(Mode::Cpu)?, scene)?, &reference(scene)?)
}

fn main() -> std::process::ExitCode {
    let mut suite = Suite::new();
    for &(name, scene) in [
        sprites::CASES,
        passes::CASES,
        projectiles::CASES,
        characters::CASES,
        world::CASES,
        effects::CASES,
    ]
    .into_iter()
    .flatten()
    {
        suite.anywhere(&format!("{name} is its golden"), move || {
            on_the_cpu(&scene()?)?;
            let goldens = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/goldens");
            Ok(quarrel::check_golden(&scene()?, goldens.join(name).with_extension("png"))?)
        });
        suite.on_each_adapter(name, move |adapter| {
            Paths::with(adapter, |paths| paths.check(&scene()?).map(drop))
        });
    }

    for (name, translucent) in
        [("random cut-out scenes", false), ("random translucent scenes", true)]
    {
        let scenes = move || (0..24).map(move |seed| (seed, random::scene(seed, translucent)));
        let seeded = |seed: u64| {
            move |error: libtest_mimic::Failed| {
                format!("seed {seed}: {}", error.message().unwrap_or_default())
            }
        };
        suite.anywhere(name, move || {
            scenes().try_for_each(|(seed, scene)| Ok(on_the_cpu(&scene?).map_err(seeded(seed))?))
        });
        suite.on_each_adapter(name, move |adapter| {
            Paths::with(adapter, |paths| {
                scenes().try_for_each(|(seed, scene)| {
                    let quads_drew = paths.check(&scene?).map_err(seeded(seed))?;
                    assert!(quads_drew || translucent, "quads refused seed {seed}");
                    Ok(())
                })
            })
        });
    }

    for &(name, scene) in extremes::CASES {
        suite.anywhere(name, move || on_the_cpu(&scene()?));
        suite.on_each_adapter(name, move |adapter| {
            Paths::with(adapter, |paths| paths.check(&scene()?).map(drop))
        });
    }
    for &(name, scene) in extremes::PILES {
        suite.anywhere(name, move || on_the_cpu(&scene()?));
        suite.on_each_adapter(name, move |adapter| {
            Paths::with(adapter, |paths| paths.check_tiles(&scene()?).map(drop))
        });
    }
    suite.anywhere("a gliding window is its golden", || {
        let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/goldens/gliding-window.png");
        Ok(quarrel::check_window_golden(&passes::gliding()?, [300, 170], golden)?)
    });
    devices::add(&mut suite);
    effects::add(&mut suite);
    lights::add(&mut suite);
    pools::add(&mut suite);
    presenting::add(&mut suite);
    sequences::add(&mut suite);
    uploads::add(&mut suite);
    suite.run()
}
