//! The worst frame of a game that turns every feature on, one by one, with the driver's cache off.

use std::process::Command;
use std::time::{Duration, Instant};

use quarrel::*;

const SIZE: UVec2 = UVec2::new(1280, 720);
const SPRITES: usize = 20_000;
/// The least frames that each feature is drawn for.
const FRAMES: usize = 60;
/// A frame and the pause after it, as at 60 Hz.
const PERIOD: Duration = Duration::from_micros(16_667);
const NO_CACHE: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

/// The last feature, which also takes another camera.
const GLIDING: &str = "gliding glow";

type Feature = (&'static str, fn(&mut Scene, &mut Props) -> Result);

const FEATURES: &[Feature] = &[
    ("plain", |scene, props| props.crowd.iter().try_for_each(|&sprite| scene.draw(sprite))),
    ("translucency", |scene, props| scene.draw(props.hero.tint(Color::WHITE.with_alpha(99)))),
    ("outline", |scene, props| scene.draw(props.hero.outline(Color::WHITE))),
    ("shots", |scene, props| scene.draw_pool(&props.shots, 0.5, 0)),
    ("surface", |scene, props| scene.draw(props.hero.frame(props.surface.frame()))),
    ("clean rotation", |scene, props| scene.draw(props.hero.rotation(Rotation::Clean))),
    ("source", |scene, props| scene.draw(props.hero.source(Rect::new(2, 2, 9, 9)))),
    ("blend mode", |scene, props| scene.draw(props.hero.blend(Blend::Overlay))),
    ("particles", |scene, props| scene.draw_pool(&props.particles, 0.5, 0)),
    ("effect", |scene, props| scene.draw_with(&Shelf::Wave.effect()?, props.hero)),
    (GLIDING, |scene, props| scene.draw(props.hero.blend(Blend::Add).layer(1))),
];

struct Props {
    crowd: Vec<Sprite>,
    hero: Sprite,
    shots: Pool,
    particles: Pool,
    surface: Surface,
}

impl Props {
    fn new(atlas: &Atlas) -> Result<Self> {
        let disc = Image::from_fn([16, 16], |at| {
            Color::hex(0xe08030).with_alpha(if (at - 8).length_squared() < 60 { 255 } else { 0 })
        })?;
        let hero = Sprite::new(atlas.add_frame(&disc.into(), 0.0)?).at([99.0, 99.0]).angle(0.4);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut anywhere = || hero.at(DVec2::new(rng.f64(), rng.f64()) * SIZE.as_dvec2());
        let crowd = (0..SPRITES).map(|_| anywhere()).collect();
        let pool = |look: Particle| {
            let mut pool = Pool::new(atlas, 16)?;
            let look = pool.add_look(look)?;
            pool.spawn(0.0, Shot::new(look).velocity([90.0, 90.0]).life(1.0)).map(|_| pool)
        };
        let plain = Particle::new(Sprite::new(hero.settings().frame));
        let (shots, particles) = (pool(plain.clone())?, pool(plain.opacity([1.0, 0.0]))?);
        let mut surface = Surface::new(atlas, [128, 128])?;
        surface.draw(|view| view.draw(hero))?;
        Ok(Self { crowd, hero, shots, particles, surface })
    }
}

/// A renderer, and the milliseconds that its frames took, with whether the CPU drew them.
struct Player {
    renderer: Renderer,
    canvas: Canvas,
    frames: Vec<(f64, bool)>,
}

impl Player {
    fn new(mode: Mode) -> Result<Self> {
        Ok(Self { renderer: Renderer::new(mode)?, canvas: Canvas::new(), frames: Vec::new() })
    }

    /// Draws until it has `least` frames, of which the last few had no check to wait for.
    fn play(&mut self, scene: &Scene, least: usize) -> Result {
        let mut settled = 0;
        self.frames.clear();
        while self.frames.len() < least || settled < 5 {
            let start = Instant::now();
            let stats = self.renderer.draw(scene, &mut self.canvas)?;
            self.frames.push((start.elapsed().as_secs_f64() * 1e3, stats.renderer == Mode::Cpu));
            settled += usize::from(!stats.reason.contains("still running"));
            std::thread::sleep(PERIOD.saturating_sub(start.elapsed()));
        }
        Ok(())
    }

    fn times(&self, on_cpu: bool) -> impl Iterator<Item = f64> {
        self.frames.iter().filter(move |frame| frame.1 == on_cpu).map(|frame| frame.0)
    }

    fn worst(&self, on_cpu: bool) -> f64 {
        self.times(on_cpu).fold(0.0, f64::max)
    }
}

pub fn run() -> Result {
    // A driver reads these once, so they take a new process.
    if std::env::var_os(NO_CACHE[0].0).is_none() {
        let child =
            Command::new(std::env::current_exe()?).arg("hitches").envs(NO_CACHE).output()?;
        let table = String::from_utf8_lossy(&child.stdout);
        print!("{}", table.split_once("hitches\n\n").unwrap_or_default().1);
        let failure = || Error::Device(String::from_utf8_lossy(&child.stderr).into());
        return child.status.success().then_some(()).ok_or_else(failure);
    }
    let atlas = Atlas::new();
    let (mut props, mut scene) = (Props::new(&atlas)?, Scene::new(&atlas, SIZE)?);
    scene.set_background(Color::hex(0x203040));
    scene.set_layer(1, Layer::parallax(0.5))?;
    let [mut cpu, mut auto, mut gpu] =
        [Player::new(Mode::Cpu)?, Player::new(Mode::Auto)?, Player::new(Mode::Gpu)?];
    let adapter = gpu.renderer.adapter().map_or("no adapter", |adapter| &adapter.name);
    println!(
        "{SPRITES} sprites at {}x{} on {adapter}. Times are in milliseconds.\n",
        SIZE.x, SIZE.y
    );
    println!(
        "| Feature | `cpu`, worst | `auto`, worst | `gpu`, frames on the CPU | Their worst \
         | First on the GPU | Last on the GPU |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    let mut worst = [0.0_f64; 3];
    for (index, &(name, _)) in FEATURES.iter().enumerate() {
        scene.clear();
        if name == GLIDING {
            scene.set_camera(Camera::gliding([0.3, 0.3]))?;
        }
        FEATURES[..=index].iter().try_for_each(|(_, add)| add(&mut scene, &mut props))?;
        gpu.play(&scene, 0)?;
        let waited = gpu.times(true).count();
        // Equally many frames give chance an equal say in the worst.
        cpu.play(&scene, FRAMES.max(waited))?;
        auto.play(&scene, FRAMES.max(waited))?;
        let now = [cpu.worst(true), auto.worst(true).max(auto.worst(false)), gpu.worst(true)];
        worst = std::array::from_fn(|index| worst[index].max(now[index]));
        let [first, last] =
            [gpu.times(false).next(), gpu.times(false).last()].map(Option::unwrap_or_default);
        println!(
            "| {name} | {:.1} | {:.1} | {waited} | {:.1} | {first:.1} | {last:.1} |",
            now[0], now[1], now[2]
        );
    }
    println!(
        "\nThe worst frame, times that of `cpu`: {:.2} for `auto`, and {:.2} for `gpu` while it waits.",
        worst[1] / worst[0],
        worst[2] / worst[0]
    );
    Ok(())
}
