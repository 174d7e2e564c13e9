//! Effects on every path: the shelf, random programs, and all that an effect can be put on.

use fastrand::Rng;
use quarrel::wgpu::{self, Adapter};
use quarrel::*;

use crate::random_effects::random_effect;
use crate::support::{Outcome, Suite, eventually};
use crate::{Case, Paths, bytes, on_the_cpu, open, reference, same};

pub const CASES: &[Case] = &[("the-shelf", the_shelf)];

pub fn add(suite: &mut Suite) {
    for (name, scene) in
        [("random effects", random as fn() -> _), ("effects of every size", of_every_size)]
    {
        suite.anywhere(name, move || on_the_cpu(&scene()?));
        suite.on_each_adapter(name, move |adapter| {
            Paths::with(adapter, |paths| paths.check(&scene()?).map(drop))
        });
    }
    suite.on_each_adapter("floats done in integers", in_integers);
    suite.on_each_adapter("effects in a long play", long_play);
    suite.on_each_adapter("a thousand runs take two more draws", a_thousand_runs);
    suite.on_each_adapter("a new effect never holds a frame up", reloading);
}

fn noise(atlas: &Atlas, size: [u32; 2], rng: &mut Rng) -> Result<Sprite> {
    let texel =
        |_| Color::hex(rng.u32(..1 << 24)).with_alpha(if rng.u8(..5) == 0 { 0 } else { 255 });
    Ok(Sprite::new(atlas.add_frame(&Image::from_fn(size, texel)?.into(), 0.0)?))
}

fn the_shelf() -> Result<Scene> {
    let atlas = Atlas::new();
    let sheet = |png: &[u8], cell: [u32; 2]| atlas.add(&Art::decode(png)?.cut(Grid::new(cell))?);
    let sky = Sprite::new(sheet(include_bytes!("../../assets/sky.png"), [480, 270])?.frame(0)?);
    let props = sheet(include_bytes!("../../assets/props.png"), [32, 48])?;
    let tiles = sheet(include_bytes!("../../assets/town.png"), [16, 16])?;
    let tree = Sprite::new(props.frame(2)?).pivot([16.0, 48.0]).at([32.0, 50.0]);
    let (mut scene, mut cell) = (Scene::new(&atlas, [448, 128])?, Surface::new(&atlas, [64, 64])?);
    atlas.set_time(0.45)?;
    for (index, &ready) in (0..).zip(Shelf::ALL) {
        let (effect, reds) = (ready.effect()?, [0xb0343c, 0xe55a3a, 0xf58f34].map(Color::hex));
        let effect = match ready {
            Shelf::Dissolve => effect.with("amount", 0.4)?.with("edge", Color::WHITE)?,
            Shelf::CircleWipe | Shelf::PatternWipe => effect.with("amount", 0.45)?,
            Shelf::PaletteCycle => {
                effect.with("colors", reds)?.with("count", 3)?.with("speed", 3)?
            }
            Shelf::Mode7 => effect.extras([tiles.frame(14)?])?,
            _ => effect,
        };
        cell.draw(|view| {
            use Shelf::{Dissolve, DropShadow, PaletteCycle, Shine, Wind};
            view.draw(sky.source(Rect::new(90, 125, 64, 64)).pivot([0.0, 0.0]))?;
            match ready {
                Dissolve | Wind | Shine | DropShadow | PaletteCycle => {
                    view.draw_with(&effect, tree)
                }
                _ => view.draw(tree).and_then(|()| view.filter(&effect)),
            }
        })?;
        scene.draw(Sprite::new(cell.frame()).at(IVec2::new(index % 7, index / 7) * 64 + 32))?;
    }
    Ok(scene)
}

/// Each effect's texels lie on a clear canvas as they are, so that no bit of them is lost.
fn random_scene(seeds: std::ops::Range<u64>) -> Result<Scene> {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(14));
    let mut scene = Scene::new(&atlas, [32 * (seeds.end - seeds.start) as u32, 48])?;
    for (column, seed) in (0..).zip(seeds) {
        let extras = [noise(&atlas, [9, 30], &mut rng)?, noise(&atlas, [1, 1], &mut rng)?];
        let effect = Effect::new("random", &random_effect(seed))?.margin(2)?;
        let mut effect = effect.extras(extras.map(|extra| extra.settings().frame))?;
        for row in 0..2 {
            atlas.set_time(rng.f64() * 100.0)?;
            effect.set("amount", rng.f64() * 4.0 - 1.0)?;
            effect.set("by", [rng.f64() * 9.0, -rng.f64()])?;
            effect.set("count", rng.i32(-1..6))?;
            effect.set("colors", [(); 4].map(|()| Color::hex(rng.u32(..1 << 24))))?;
            let at = IVec2::new(32 * column + 16, 24 * row + 12);
            scene.draw_with(&effect, noise(&atlas, [27, 19], &mut rng)?.at(at))?;
        }
    }
    Ok(scene)
}

/// `QUARREL_RANDOM_EFFECTS` tries more of them.
fn random() -> Result<Scene> {
    let count = std::env::var("QUARREL_RANDOM_EFFECTS").ok().and_then(|count| count.parse().ok());
    random_scene(0..count.unwrap_or(6))
}

fn in_integers(adapter: &Adapter) -> Outcome {
    let (scene, spelling) = (random_scene(100..102)?, "floats=integers".parse::<Spelling>()?);
    Paths::with(adapter, |paths| {
        paths.fragment_tiles.set_spelling(spelling);
        let got = bytes(&mut paths.fragment_tiles, &scene);
        paths.fragment_tiles.set_spelling(None);
        same(spelling, &got?, &reference(&scene)?)
    })
}

/// Moves each texel by an amount that only the run's own parameters give.
fn shift() -> Result<Effect> {
    let wgsl = "
        struct Params { unused: vec4f, by: vec2f }
        fn effect(texel: Texel, params: Params) -> vec4f { return source(texel.at + params.by).gbra; }";
    Effect::new("shift", wgsl)
}

/// Runs that are copied, folded and kept, and more of them than one round holds.
fn of_every_size() -> Result<Scene> {
    let (atlas, mut rng, mut effect) = (Atlas::new(), Rng::with_seed(3), shift()?);
    let mut scene = Scene::new(&atlas, [600, 300])?;
    let wide = [[250, 250]; 36];
    for size in [[700, 333], [1, 1], [3, 3000], [5000, 2], [255, 257]].into_iter().chain(wide) {
        effect.set("by", [rng.i32(-2..3), rng.i32(-1..2)])?;
        let sprite =
            noise(&atlas, size, &mut rng)?.at(IVec2::new(rng.i32(0..600), rng.i32(0..300)));
        let shrunk =
            DVec2::splat(if size == wide[0] { 60.0 } else { 300.0 }) / UVec2::from(size).as_dvec2();
        scene.draw_with(&effect, sprite.scale(shrunk.min(DVec2::ONE)))?;
    }
    Ok(scene)
}

/// A pool's look, a figure, a surface, nested layers and the screen, under a gliding camera, while
/// the art, the code and the screen's size change.
fn long_play(adapter: &Adapter) -> Outcome {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(5));
    let [hero, hat] = [noise(&atlas, [14, 18], &mut rng)?, noise(&atlas, [9, 5], &mut rng)?];
    let (wave, mut shifting) = (Shelf::Wave.effect()?, shift()?.margin(1)?);
    let (mut scene, mut surface) = (Scene::new(&atlas, [64, 40])?, Surface::new(&atlas, [20, 20])?);
    let mut pool = Pool::new(&atlas, 8)?;
    let look = pool.add_look(Particle::new(hat).effect(&wave))?;
    pool.spawn(0.0, Shot::new(look).velocity([9.0, 5.0]).life(9.0))?;
    scene.set_background(Color::hex(0x304050));
    scene.set_layer(2, Layer::SCREEN)?;
    let parts = [hero, hat].map(|part| Part::from(part.settings().frame));
    Paths::with(adapter, |paths| {
        let (mut canvas, mut wanted) = (Canvas::new(), Canvas::new());
        for frame in 0..150 {
            let time = f64::from(frame / 2) * 0.07;
            atlas.set_time(time)?;
            shifting.set("by", [frame / 20 % 3, 0])?;
            if frame == 70 {
                wave.replace(&Shelf::Wave.wgsl().replace("sin(", "cos("))?;
                atlas.replace(
                    parts[1].frame,
                    &Image::from_fn([7, 7], |_| Color::WHITE)?.into(),
                    0.0,
                )?;
            }
            scene.clear();
            scene.set_camera(Camera::gliding([time * 0.7, 0.3]))?;
            surface.draw(|view| view.draw_with(&shifting, hero.at([10.0, 10.0]).angle(time)))?;
            scene.draw_with(&wave, Sprite::new(surface.frame()).at([14.0, 14.0]))?;
            scene
                .with_effect(&shifting, |scene| scene.draw_figure(hero.at([40.0, 20.0]), &parts))?;
            scene.draw_pool(&pool, time, 1)?;
            scene.draw(hat.at([8.0, 34.0]).layer(2))?;
            scene.filter_layers(1..=1, &shifting)?;
            scene.filter_layers(..2, &wave)?;
            if frame % 50 < 30 {
                scene.filter_screen(&shifting)?;
            }
            let screen = UVec2::new(200, 90 + frame / 40 * 15);
            let list = scene.list_on(screen);
            let mut cpu = Renderer::new(if frame % 7 == 0 { Mode::Cpu } else { Mode::Reference })?;
            cpu.draw_list(&list, &mut wanted)?;
            let want = pollster::block_on(wanted.screenshot(screen))?;
            let renderer =
                if frame % 60 < 50 { &mut paths.tiles } else { &mut paths.fragment_tiles };
            renderer.draw_list(&list, &mut canvas)?;
            same(frame, &pollster::block_on(canvas.screenshot(screen))?, &want)?;
        }
        Ok(())
    })
}

fn a_thousand_runs(adapter: &Adapter) -> Outcome {
    let (atlas, mut rng, mut effect) = (Atlas::new(), Rng::with_seed(1), Shelf::Dissolve.effect()?);
    let (sprite, mut scene) = (noise(&atlas, [16, 16], &mut rng)?, Scene::new(&atlas, [320, 180])?);
    Paths::settled(adapter, |paths| {
        // The second time nothing has changed, so nothing runs.
        for draw_calls in [3, 1] {
            scene.clear();
            for index in 0..1000 {
                effect.set("amount", f64::from(index) / 1000.0)?;
                scene
                    .draw_with(&effect, sprite.at(IVec2::new(index * 7 % 320, index * 11 % 180)))?;
            }
            same("quads", &bytes(&mut paths.quads, &scene)?, &reference(&scene)?)?;
            assert_eq!(paths.quads.stats().draw_calls, draw_calls);
        }
        Ok(())
    })
}

fn reloading(adapter: &Adapter) -> Outcome {
    let (atlas, effect) = (Atlas::new(), shift()?.with("by", [1, 2])?);
    let sprite = noise(&atlas, [16, 16], &mut Rng::with_seed(1))?.at([9.0, 9.0]);
    let (mut scene, mut canvas) = (Scene::new(&atlas, [20, 20])?, Canvas::new());
    let (device, queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Gpu);
    renderer.prepare(&scene)?;
    for swizzle in ["brga", "rrga", "bbba"] {
        effect.replace(&format!(
            "struct Params {{ by: vec2f }}
             fn effect(texel: Texel, params: Params) -> vec4f {{ return source(texel.at - params.by).{swizzle}; }}"
        ))?;
        scene.clear();
        scene.draw_with(&effect, sprite)?;
        let want = reference(&scene)?;
        assert_eq!(renderer.draw(&scene, &mut canvas)?.renderer, Mode::Cpu);
        eventually(|| {
            let drawn_by = renderer.draw(&scene, &mut canvas).unwrap().renderer;
            same(drawn_by, &canvas.read().unwrap(), &want).unwrap();
            drawn_by == Mode::Quads
        });
    }
    let findings = renderer.report().unwrap().findings().iter();
    let kept = findings.filter(|finding| finding.subject() == "game's effects").count();
    assert!(kept <= 2, "{kept} versions are remembered");
    Ok(())
}
