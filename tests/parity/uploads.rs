//! What frames send to a GPU, and what it keeps.

use fastrand::Rng;
use libtest_mimic::Failed;
use quarrel::wgpu::{self, Adapter};
use quarrel::*;

use crate::support::{Outcome, Suite};
use crate::{Paths, SETTLING, bytes, open, random, reference, same};

const SIZE: [u32; 2] = [96, 64];

pub fn add(suite: &mut Suite) {
    suite.on_each_adapter("a thousand spawns take four copies", thousand_spawns);
    suite.on_each_adapter("dead slots are not uploaded", dead_slots);
    suite.on_each_adapter("growing pools are not uploaded again", growing_pools);
    suite.on_each_adapter("memory follows the art", memory_follows_art);
    suite.on_each_adapter("art that comes and goes is drawn exactly", churning_art);
    suite.on_each_adapter("planes give their memory back", shrinking_planes);
    suite.on_each_adapter("statistics count work and time", statistics);
    suite.on_each_adapter("many canvases in a submission keep their staging", many_canvases);
}

fn noise(rng: &mut Rng, atlas: &Atlas, size: [u32; 2]) -> Result<Frame> {
    atlas.add_frame(&Image::from_fn(size, |_| Color::hex(rng.u32(..1 << 24)))?.into(), 0.0)
}

fn point(rng: &mut Rng) -> DVec2 {
    DVec2::new(rng.f64(), rng.f64()) * UVec2::from(SIZE).as_dvec2()
}

/// A pool of single pixels.
fn dots(atlas: &Atlas, capacity: usize) -> Result<(Pool, Shot)> {
    let mut pool = Pool::new(atlas, capacity)?;
    let dot = atlas.add_frame(&Image::from_fn([1, 1], |_| Color::WHITE)?.into(), 0.0)?;
    let look = pool.add_look(dot)?;
    Ok((pool, Shot::new(look)))
}

/// A dot of any colour and motion.
fn stray(rng: &mut Rng, dot: Shot) -> Shot {
    dot.at(point(rng)).velocity(point(rng) - 40.0).tint(Color::hex(rng.u32(..1 << 24)))
}

/// Checks the picture, and gives the statistics of quads, which have WebGL2's limits, and of tiles
/// if those run in compute shaders.
fn draw_pools(paths: &mut Paths, pools: &[&Pool], time: f64) -> Result<Vec<Stats>, Failed> {
    let mut scene = Scene::new(pools[0].atlas(), SIZE)?;
    pools.iter().try_for_each(|pool| scene.draw_pool(pool, time, 0))?;
    assert!(paths.check(&scene)?);
    let tiles = Some(paths.tiles.stats()).filter(|stats| stats.dispatches != 0);
    Ok([paths.quads.stats()].into_iter().chain(tiles).cloned().collect())
}

/// A renderer that holds nothing yet, on a device with WebGL2's limits.
fn fresh(adapter: &Adapter) -> Renderer {
    let (device, queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Gpu);
    renderer.set_self_check(false);
    renderer
}

fn thousand_spawns(adapter: &Adapter) -> Outcome {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    let (mut pool, dot) = dots(&atlas, 30_000)?;
    let mut renderers = [Mode::Quads, Mode::Tiles].map(|mode| {
        let (device, queue) = open(adapter, adapter.limits());
        let mut renderer = Renderer::on_device(&device, &queue, mode);
        renderer.set_self_check(false);
        renderer
    });
    let mut scene = Scene::new(&atlas, SIZE)?;
    // The pool grows from nothing, until new shots take the slots of those that have died.
    for frame in 0..30 {
        let now = f64::from(frame) / 60.0;
        pool.spawn_all(now, (0..1000).map(|_| stray(rng, dot).life(0.1 + rng.f64() * 0.3)))?;
        scene.clear();
        scene.draw_pool(&pool, now, 0)?;
        let want = reference(&scene)?;
        for renderer in &mut renderers {
            same(renderer.mode(), &bytes(renderer, &scene)?, &want)?;
            let stats = renderer.stats();
            let placed_on_gpu = stats.renderer == Mode::Quads || stats.dispatches != 0;
            if frame != 0 && placed_on_gpu {
                assert!(stats.copies <= 4 && stats.uploaded_bytes < 80_000, "{frame}: {stats:?}");
            }
        }
    }
    Ok(())
}

/// The pool is larger than a page of the GPU's table.
fn dead_slots(adapter: &Adapter) -> Outcome {
    const COUNT: usize = 1_500_000;
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(2));
    let (mut pool, dot) = dots(&atlas, COUNT)?;
    let shot = |slot: usize| match slot % 1500 {
        0 => stray(rng, dot).delay(2.0).life(9.0),
        700 => stray(rng, dot).delay(1.0).life(0.5),
        _ => dot.life(1.0),
    };
    let ids = pool.spawn_all(0.0, (0..COUNT).map(shot))?;
    let (mut renderer, mut scene) = (fresh(adapter), Scene::new(&atlas, SIZE)?);
    renderer.set_mode(Mode::Quads);
    let mut frame = |pool: &Pool, time: f64| {
        scene.clear();
        scene.draw_pool(pool, time, 0)?;
        same("quads", &bytes(&mut renderer, &scene)?, &reference(&scene)?)?;
        Ok::<_, Failed>(renderer.stats().clone())
    };
    assert!(frame(&pool, 2.1)?.uploaded_bytes < 120_000);
    // Slots that were left out are sent when an earlier time needs them.
    assert!(frame(&pool, 1.1)?.uploaded_bytes < 160_000);
    frame(&pool, 2.1)?;
    for &id in ids.iter().step_by(1500) {
        pool.set_tint(id, Color::hex(rng.u32(..1 << 24)))?;
    }
    let stats = frame(&pool, 2.1)?;
    assert!(stats.copies == 1 && stats.uploaded_bytes == 1000 * 72, "{stats:?}");
    Ok(())
}

/// Each is in the other's way.
fn growing_pools(adapter: &Adapter) -> Outcome {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(3));
    let mut pools = [dots(&atlas, 20_000)?, dots(&atlas, 20_000)?];
    Paths::settled(adapter, |paths| {
        for frame in 0..12 {
            let count = if frame == 0 { 3000 } else { 500 };
            for (pool, dot) in &mut pools {
                pool.spawn_all(0.0, (0..count).map(|_| stray(rng, *dot)))?;
            }
            let [(a, _), (b, _)] = &pools;
            for stats in draw_pools(paths, &if frame % 2 == 0 { [a, b] } else { [b, a] }, 0.1)? {
                assert!(frame == 0 || stats.uploaded_bytes < 80_000, "{frame}: {stats:?}");
            }
        }
        Ok(())
    })
}

/// A corner of each frame, so that all of them show.
fn gallery(atlas: &Atlas, frames: &[Frame], rng: &mut Rng) -> Result<Scene> {
    let mut scene = Scene::new(atlas, SIZE)?;
    for &frame in frames {
        let size = atlas.size(frame)?;
        let corner = UVec2::new(rng.u32(..=size.x - 8), rng.u32(..=size.y - 8)).as_ivec2();
        scene
            .draw(Sprite::new(frame).source(Rect::new(corner.x, corner.y, 8, 8)).at(point(rng)))?;
    }
    Ok(scene)
}

fn memory_follows_art(adapter: &Adapter) -> Outcome {
    const SIDE: u32 = 512;
    let (atlas, rng, mut renderer) = (Atlas::new(), &mut Rng::with_seed(4), fresh(adapter));
    let (mut frames, mut canvas) = (Vec::new(), Canvas::new());
    // In mebibytes: within one page of the table, just past it, well past it, and back.
    for count in [5, 17, 37, 20, 3] {
        let added = count - count.min(frames.len());
        while frames.len() < count {
            frames.push(noise(rng, &atlas, [SIDE; 2])?);
        }
        while frames.len() > count {
            atlas.remove(frames.swap_remove(rng.usize(..frames.len())))?;
        }
        let (scene, mut uploaded) = (gallery(&atlas, &frames, rng)?, 0);
        let needed = u64::from(4 * (count as u32 * SIDE * SIDE + SIZE[0] * SIZE[1]));
        for frame in 0..SETTLING {
            let stats = renderer.draw(&scene, &mut canvas)?;
            uploaded += stats.uploaded_bytes;
            // Staging goes at once, since a game may draw nothing for a while after loading.
            if added != 0 && frame == 0 || frame == SETTLING - 1 {
                let allowed = needed..=needed + needed / 4;
                assert!(allowed.contains(&stats.gpu_bytes), "{count} MiB, {frame}: {stats:?}");
                same("quads", &canvas.read()?, &reference(&scene)?)?;
            }
        }
        assert!(uploaded < added as u64 * u64::from(4 * SIDE * SIDE) + 20_000, "{uploaded}");
    }
    Ok(())
}

/// Frames and surfaces of all sizes, in a table that grows past one page and is packed again.
fn churning_art(adapter: &Adapter) -> Outcome {
    let (atlas, rng, mut renderer) = (Atlas::new(), &mut Rng::with_seed(5), fresh(adapter));
    let (mut frames, mut canvas) = (Vec::new(), Canvas::new());
    let (mut pool, dot) = dots(&atlas, 9000)?;
    let mut surface = Surface::new(&atlas, [700, 600])?;
    let (backdrop, mut peak) = (noise(rng, &atlas, [350, 300])?, 0);
    for count in [30, 170, 120, 130, 40, 4] {
        while frames.len() < count {
            let longest = [16, 90, 600][rng.usize(..3)];
            let size = [rng.u32(longest / 2..longest), rng.u32(longest / 2..longest)];
            frames.push(noise(rng, &atlas, size)?);
        }
        while frames.len() > count {
            atlas.remove(frames.swap_remove(rng.usize(..frames.len())))?;
        }
        pool.clear();
        pool.spawn_all(0.0, (0..count * 3).map(|_| stray(rng, dot)))?;
        let turned = Sprite::new(backdrop).at([350.0, 300.0]).scale([3.0; 2]).angle(rng.f64());
        surface.draw(|view| view.draw(turned))?;
        let mut scene = gallery(&atlas, &frames, rng)?;
        scene.draw(Sprite::new(surface.frame()).at([48.0, 32.0]).scale([0.11; 2]).layer(-1))?;
        scene.draw_pool(&pool, 0.1, 0)?;
        let want = reference(&scene)?;
        for frame in 0..SETTLING {
            peak = renderer.draw(&scene, &mut canvas)?.gpu_bytes.max(peak);
            same(format!("{count} frames, draw {frame}"), &canvas.read()?, &want)?;
        }
    }
    assert!(peak > 32 << 20 && renderer.stats().gpu_bytes < peak / 8, "{:?}", renderer.stats());
    Ok(())
}

fn shrinking_planes(adapter: &Adapter) -> Outcome {
    let (atlas, mut renderer, mut canvas) = (Atlas::new(), fresh(adapter), Canvas::new());
    let sprite = Sprite::new(noise(&mut Rng::with_seed(6), &atlas, [9, 9])?).scale([200.0; 2]);
    let mut settled = |camera: Camera| {
        let mut scene = Scene::new(&atlas, SIZE)?;
        scene.set_camera(camera)?;
        scene.draw(sprite)?;
        (0..SETTLING).try_for_each(|_| renderer.draw(&scene, &mut canvas).map(drop))?;
        same("quads", &canvas.read()?, &reference(&scene)?)?;
        Ok::<_, Failed>(renderer.stats().gpu_bytes)
    };
    let gliding = Camera::gliding([0.3, 0.6]);
    let (flat, near) = (settled(Camera::default())?, settled(gliding)?);
    assert!(settled(Camera { zoom: 0.25, ..gliding })? > 2 * near && near > flat);
    assert!(settled(gliding)? <= near + near / 10);
    assert!(settled(Camera::default())? <= flat + flat / 10);
    Ok(())
}

fn many_canvases(adapter: &Adapter) -> Outcome {
    let (device, queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Cpu);
    let (scene, mut canvas) = (Scene::new(&Atlas::new(), SIZE)?, Canvas::new());
    for frame in 0..6 {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut record = |_| Ok(renderer.record(&scene, &mut canvas, &mut encoder)?.gpu_bytes);
        let held = (0..40).map(&mut record).collect::<Result<Vec<_>>>()?;
        // No buffer is made or freed.
        assert!(frame < 2 || held.iter().all(|&bytes| bytes == held[0]), "{frame}: {held:?}");
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    Ok(())
}

fn statistics(adapter: &Adapter) -> Outcome {
    let (scene, mut canvas) = (random::scene(4, false)?, Canvas::new());
    let can_time = adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let computes = wgpu::Limits::downlevel_defaults().check_limits(&adapter.limits());

    let mut own = Renderer::on_adapter(adapter, Mode::Quads)?;
    own.set_self_check(false);
    for mode in [Mode::Quads, Mode::Tiles, Mode::Cpu] {
        own.set_mode(mode);
        let stats = own.draw(&scene, &mut canvas)?;
        assert_eq!(stats.copies != 0, mode != Mode::Cpu, "{stats:?}");
        assert_eq!(stats.dispatches != 0, mode == Mode::Tiles && computes, "{stats:?}");
        assert_eq!(stats.gpu_time.is_some(), can_time && mode != Mode::Cpu, "{stats:?}");
    }
    let with_canvas = own.stats().gpu_bytes;
    let pixels = u64::from(scene.size().element_product());
    canvas = Canvas::new();
    assert!(own.draw(&scene, &mut canvas)?.gpu_bytes <= with_canvas - 4 * pixels);

    // A caller's device is timed only if it has the feature, and then a frame late.
    for timed in [false, can_time && computes] {
        let required_features =
            if timed { wgpu::Features::TIMESTAMP_QUERY } else { wgpu::Features::empty() };
        let required_limits = adapter.limits();
        let wanted =
            wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        let mut guest = Renderer::on_device(&device, &queue, Mode::Quads);
        guest.set_self_check(false);
        for frame in 0..3 {
            let mut encoder = device.create_command_encoder(&Default::default());
            let time = guest.record(&scene, &mut canvas, &mut encoder)?.gpu_time;
            assert_eq!(time.is_some(), timed && frame != 0);
            queue.submit([encoder.finish()]);
            device.poll(wgpu::PollType::wait_indefinitely())?;
        }
    }
    Ok(())
}
