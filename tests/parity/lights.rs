//! Lighting: a named scene, random ones, and the limits.

use std::f64::consts::PI;

use quarrel::*;

use crate::support::{Outcome, Suite};
use crate::{Paths, bytes, on_the_cpu, open, presenting, random_lights, reference, same};

const SEEDS: u64 = 14;

pub fn add(suite: &mut Suite) {
    fn each_scene(mut check: impl FnMut(&Scene, bool) -> Outcome) -> Outcome {
        (0..2 * SEEDS).try_for_each(|seed| {
            let checked = check(&random_lights::scene(seed, seed >= SEEDS)?, seed >= SEEDS);
            checked.map_err(|error| {
                format!("seed {seed}: {}", error.message().unwrap_or_default()).into()
            })
        })
    }
    suite.anywhere("random lights", || each_scene(|scene, _| on_the_cpu(scene)));
    suite.on_each_adapter("random lights", |adapter| {
        let mut on_quads = 0;
        Paths::with(adapter, |paths| {
            each_scene(|scene, _| paths.check(scene).map(|drew| on_quads += u32::from(drew)))
        })?;
        assert!(on_quads >= 5, "quads drew only {on_quads} scenes");
        Ok(())
    });
    for (name, scene) in
        [("the largest lights", largest as fn() -> _), ("thousands of lights", thousands)]
    {
        suite.anywhere(name, move || on_the_cpu(&scene()?));
        suite.on_each_adapter(name, move |adapter| {
            Paths::with(adapter, |paths| paths.check(&scene()?).map(|drew| assert!(drew)))
        });
    }
    let each_crowd = || [1.0, 0.6, 0.13].into_iter().map(fading_crowd);
    suite.anywhere("a fading crowd in fog", move || {
        each_crowd().try_for_each(|it| on_the_cpu(&it?))
    });
    suite.on_each_adapter("a fading crowd in fog", move |adapter| {
        Paths::with(adapter, |paths| each_crowd().try_for_each(|it| paths.check(&it?).map(drop)))
    });
    suite.on_each_adapter("lights over many frames", |adapter| Paths::with(adapter, play));
    suite.on_each_adapter("lights on a fading crowd that drifts", drifting);
    suite.on_each_adapter("lights meet maps that are reloaded from disk", reloading);
    suite.on_each_adapter("65,536 lights on one spot", |adapter| {
        let mut scene = Scene::new(&Atlas::new(), [4, 4])?;
        scene.set_background(Color::WHITE);
        scene.set_lighting(Lighting::new(Color::hex(0x408020)))?;
        let light = Light::new(9.0).falloff(Falloff::None);
        (0..1 << 16).try_for_each(|index| {
            scene.draw_light(light.intensity(if index < 1 << 15 { 8 } else { -8 }))
        })?;
        let (device, queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
        let mut renderer = Renderer::on_device(&device, &queue, Mode::Gpu);
        renderer.set_self_check(false);
        let got = bytes(&mut renderer, &scene)?;
        assert_eq!(got.get([1, 1]), Some(Color::hex(0x408020)));
        // A software driver would end the loop early, and leave the frame to the CPU.
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        assert_eq!(renderer.stats().renderer == Mode::Cpu, is_software);
        same("gpu", &got, &reference(&scene)?)
    });
}

/// One scene plays on while lights come and go, a sprite turns, and its normal map is replaced.
/// What the GPU keeps must not grow.
fn play(paths: &mut Paths) -> Outcome {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(7));
    let mut noise =
        || Image::from_fn([12, 12], |_| Color::hex(rng.u32(..1 << 24))).map(ArtFrame::from);
    let [slab, normals] = [atlas.add_frame(&noise()?, 0.0)?, atlas.add_frame(&noise()?, 0.0)?];
    atlas.set_normals(&[slab], &[normals])?;
    let (mut scene, mut pool) = (Scene::new(&atlas, [48, 32])?, Pool::new(&atlas, 99)?);
    let look = pool.add_look(Particle::new(slab).light(Light::new(9.0).shadows(false)))?;
    scene.set_background(Color::WHITE);
    let (mut canvas, mut most) = (Canvas::new(), [0; 2]);
    for frame in 0..600 {
        let time = f64::from(frame) / 10.0;
        scene.clear();
        scene.set_camera(Camera::gliding([time % 3.0, 0.0]))?;
        scene.set_lighting((frame % 50 != 49).then(|| Lighting::new(Color::hex(0x303030))))?;
        atlas.replace(normals, &noise()?, 0.0)?;
        pool.spawn(time, Shot::new(look).velocity([30.0, 4.0]).life(2.0))?;
        scene.draw_pool(&pool, time, 0)?;
        scene.draw(Sprite::new(slab).at([24.0, 20.0]).angle(time).casts(true))?;
        for index in (0..frame % 7).filter(|_| frame % 50 != 49) {
            scene.draw_light(Light::new(30.0).at([f64::from(index) * 8.0, 30.0]).intensity(0.3))?;
        }
        if frame % 37 == 0 || frame % 50 == 0 {
            paths.check(&scene)?;
        }
        let held = paths.quads.draw(&scene, &mut canvas)?.gpu_bytes;
        most[frame as usize / 300] = held.max(most[frame as usize / 300]);
    }
    assert!(most[1] <= most[0] + most[0] / 8, "{most:?}");
    Ok(())
}

/// Fading sprites with auras drift through fog, while the camera zooms and at times glides, and a device
/// is lost. So the surfaces on which they are lit change in every frame.
fn drifting(adapter: &wgpu::Adapter) -> Outcome {
    const FRAMES: u32 = 60;
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(8));
    let noise = Image::from_fn([12, 12], |_| Color::hex(rng.u32(..1 << 24)))?;
    let hero = Sprite::new(atlas.add_frame(&noise.into(), 0.0)?).scale(3.0);
    let (mut scene, mut canvas) = (Scene::new(&atlas, [72, 48])?, Canvas::new());
    scene.set_background(Color::WHITE);
    scene.set_layer(0, Layer::Y_SORTED)?;
    scene.set_lighting(Lighting::new(Color::hex(0x303040)).top_down(true))?;
    let (mut device, mut queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Tiles);
    renderer.set_self_check(false);
    for frame in 0..FRAMES {
        let (time, zoom) = (f64::from(frame) / 7.0, 0.15 + f64::from(frame % 20) / 16.0);
        let camera = Camera { glide: frame / 20 % 2 == 1, ..Camera::at([time % 3.0, 0.0]) };
        let view = scene.size().as_dvec2() / zoom;
        scene.clear();
        scene.set_camera(camera.with_zoom(zoom))?;
        scene.draw_light(Light::new(view.y).at(view / 2.0).intensity(1.4))?;
        for index in 0..24 {
            let at = (DVec2::new(0.37, 0.61) * (f64::from(index) + time / 9.0)).fract() * view;
            scene.draw(hero.at(at).tint(Color::WHITE.with_alpha(255 - index % 4 * 60)))?;
            if index < 3 {
                scene.draw(hero.at(at).blend(Blend::ColorDodge).lit(false))?;
            }
        }
        scene.draw(hero.at(view / 2.0).scale(3.0 / zoom).layer(1).blend(Blend::Add))?;
        if frame == FRAMES / 2 {
            device.destroy();
            (device, queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
            renderer.replace_device(&device, &queue);
        }
        if frame % 3 == 0 {
            same(frame, &bytes(&mut renderer, &scene)?, &reference(&scene)?)?;
        } else {
            renderer.draw(&scene, &mut canvas)?;
        }
    }
    Ok(())
}

/// A sheet, its normal map and its glow map are saved anew in turn, while the camera glides and a
/// device is lost. Each frame must be that of the same files loaded afresh.
fn reloading(adapter: &wgpu::Adapter) -> Outcome {
    let (folder, mut rng) = (tempfile::tempdir()?, fastrand::Rng::with_seed(9));
    let paths = ["hero.png", "normals.png", "glow.png"].map(|name| folder.path().join(name));
    let mut save = |file: usize| -> Result {
        // The margin changes how the frames are trimmed.
        let margin = rng.i32(0..4);
        let texel = |at: IVec2| match at.x % 12 < margin || file == 2 && rng.bool() {
            true => Color::TRANSPARENT,
            false => Color::hex(rng.u32(..1 << 24)),
        };
        Ok(std::fs::write(&paths[file], Image::from_fn([24, 12], texel)?.encode()?)?)
    };
    (0..3).try_for_each(&mut save)?;
    let load = || -> Result<_> {
        let (atlas, grid) = (Atlas::new(), Grid { cell: [12, 12].into(), margin: 0, spacing: 0 });
        let streamer = Streamer::new(&atlas, 0);
        streamer.set_loading(Loading::InUpdate);
        let [hero, normals, glow] = paths
            .each_ref()
            .map(|it| streamer.hold(streamer.register(ArtSource::path(it).grid(grid))));
        let (hero, mut batch) = (hero?, Batch::new(&atlas));
        atlas.set_normals(hero.frames(), normals?.frames())?;
        atlas.set_glow(hero.frames(), glow?.frames())?;
        batch.add(Sprite::new(hero.frame(1)?).at([8.0, 20.0]))?;
        Ok((streamer, (Scene::new(&atlas, [48, 32])?, hero.frame(0)?, batch)))
    };
    let record = |(scene, frame, batch): &mut (Scene, Frame, Batch), time: f64| -> Result {
        scene.clear();
        scene.set_background(Color::WHITE);
        scene.set_camera(Camera::gliding([time * 0.3, 0.4]))?;
        scene.set_lighting(Lighting::new(Color::hex(0x202020)))?;
        scene.draw_light(Light::new(50.0).at([20.0, 30.0]))?;
        scene.draw_batch(batch, 0)?;
        scene.draw(Sprite::new(*frame).at([22.0, 12.0]).tint(Color::WHITE.with_alpha(200)))?;
        scene.draw(Sprite::new(*frame).at([36.3, 20.0]).angle(0.5).followed(true))
    };
    let shown = |game: &(Scene, Frame, Batch)| -> Result<Image> {
        let mut canvas = Canvas::new();
        Renderer::new(Mode::Reference)?.draw(&game.0, &mut canvas)?;
        pollster::block_on(canvas.screenshot([144, 96]))
    };

    let (streamer, mut game) = load()?;
    let (mut device, mut queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Tiles);
    renderer.set_self_check(false);
    for round in 0..9 {
        let (time, file) = (round as f64, (round + 1) % 3);
        record(&mut game, time)?;
        let before = shown(&game)?;
        // A file that is half written is reported, and changes nothing.
        std::fs::write(&paths[file], b"\x89PNG")?;
        streamer.reload_file(&paths[file]);
        crate::support::eventually(|| !streamer.update().is_empty());
        record(&mut game, time)?;
        same("a bad file", &shown(&game)?, &before)?;

        save(file)?;
        streamer.reload_file(&paths[file]);
        crate::support::eventually(|| streamer.update().has_reloaded(&paths[file]));
        if round == 3 {
            device.destroy();
            (device, queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
            renderer.replace_device(&device, &queue);
        }
        let (_streamer, mut fresh) = load()?;
        record(&mut game, time).and(record(&mut fresh, time))?;
        let (want, target) =
            (shown(&fresh)?, Target::new(wgpu::TextureFormat::Rgba8Unorm, [144, 96]));
        assert!(want != before, "round {round} changed nothing");
        same(round, &presenting::presented(&mut renderer, &queue, &game.0, target)?, &want)?;
    }
    Ok(())
}

/// Each of a light's numbers at its limit, seen at the rim, with a wall from one end of the world to the other.
fn largest() -> Result<Scene> {
    let (atlas, most) = (Atlas::new(), limits::LIGHT_RADIUS);
    let ball = Image::from_fn([9, 9], |_| Color::hex(0x040810))?;
    let ball = Sprite::new(atlas.add_frame(&ball.into(), 0.0)?).scale([3.0, 3.0]);
    let (mut scene, mut walls) = (Scene::new(&atlas, [64, 48])?, Walls::new());
    scene.set_background(Color::hex(0x102030));
    scene.set_camera(Camera::at([limits::WORLD - 3000.0; 2]))?;
    scene.set_lighting(Lighting::new(Color::WHITE).bevel(0, 4).bands(limits::BANDS))?;
    let middle = scene.camera().position + 24.0;
    walls.add_line([[-limits::WORLD; 2], [limits::WORLD; 2]])?;
    walls.add_line([middle - DVec2::new(900.0, 3.0), middle - DVec2::new(900.0, -3.0)])?;
    scene.draw_walls(&walls, [0.0, 0.0])?;
    scene.draw(ball.at(middle))?;
    for step in 0..12 {
        let angle = f64::from(step) * PI / 6.0;
        let way = DVec2::new(libm::cos(angle), libm::sin(angle));
        let light = Light::new(most)
            .at(middle + way * (most - 10.0))
            .height(most)
            .intensity(limits::INTENSITY);
        let light = light.falloff([Falloff::None, Falloff::Linear][step as usize % 2]);
        scene.draw_light(
            light.cone(angle + PI, 0.02).softness([0.0, 9.0, most][step as usize % 3]),
        )?;
    }
    Ok(scene)
}

/// At a zoom of 1 they are lit on two packed trays. Zoomed out, some lie in place and some are packed.
fn fading_crowd(zoom: f64) -> Result<Scene> {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(6));
    let (mut scene, view) = (Scene::new(&atlas, [90, 60])?, DVec2::new(90.0, 60.0) / zoom);
    let mut noise = || {
        let image = Image::from_fn([12, 12], |_| Color::hex(rng.u32(..1 << 24)))?;
        atlas.add_frame(&image.into(), 0.0)
    };
    let [plain, bumpy, normals] = [noise()?, noise()?, noise()?];
    atlas.set_normals(&[bumpy], &[normals])?;
    scene.set_camera(Camera::at([0.0, 0.0]).with_zoom(zoom))?;
    scene.set_layer(0, Layer::Y_SORTED)?;
    scene.set_lighting(Lighting::new(Color::hex(0x203040)).top_down(true))?;
    for index in 0..if zoom == 1.0 { 1300 } else { 90 } {
        let at = DVec2::new(rng.f64(), rng.f64()) * view;
        let tint = Color::WHITE.with_alpha(if index % 7 == 0 { 255 } else { 60 });
        let sprite = Sprite::new([plain, bumpy][index % 2]).at(at).scale(3.0).tint(tint);
        scene.draw(sprite.angle(if index % 3 == 0 { rng.f64() } else { 0.0 }))?;
        if index < 5 {
            scene.draw_light(Light::new(40.0 / zoom).at(at).intensity(1.5))?;
        }
    }
    let fog = Sprite::new(plain).at(view / 2.0).scale(5.0 / zoom).layer(1);
    scene.draw(fog.tint(Color::WHITE.with_alpha(90))).map(|()| scene)
}

fn thousands() -> Result<Scene> {
    let (mut scene, mut rng) = (Scene::new(&Atlas::new(), [70, 50])?, fastrand::Rng::with_seed(5));
    scene.set_background(Color::WHITE);
    scene.set_lighting(Lighting::new(Color::BLACK))?;
    for _ in 0..3000 {
        let light = Light::new(rng.f64() * 6.0).at([rng.f64() * 70.0, rng.f64() * 50.0]);
        scene.draw_light(light.color(Color::hex(rng.u32(..1 << 24))).intensity(0.1))?;
    }
    Ok(scene)
}
