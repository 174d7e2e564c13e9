//! Benchmarks of projectiles.

use std::f64::consts::TAU;
use std::time::Instant;

use fastrand::Rng;
use quarrel::*;

use crate::{median_ms, reference_on_light_ms, wanted};

const PARTS: &[&str] = &["uploads", "pools", "sweeps", "searches"];
const STEP: f64 = 1.0 / 60.0;
/// Frames that are timed. A software driver takes seconds over each, while the clock is stopped.
const FRAMES: usize = 7;

pub fn run() -> Result {
    let atlas = Atlas::new();
    let ring = Image::from_fn([24, 24], |at| {
        let solid = (8.0..12.0).contains(&(at.as_dvec2() - 11.5).length());
        if solid { Color::WHITE } else { Color::TRANSPARENT }
    })?;
    let ring = atlas.add_frame(&ring.into(), 0.0)?;
    if wanted("uploads", PARTS) {
        match adapters().first() {
            Some(adapter) => frames(adapter, &atlas)?,
            None => println!("There is no adapter, so uploads and host time are not measured."),
        }
    }
    if wanted("pools", PARTS) {
        pools(&atlas)?;
    }
    if wanted("sweeps", PARTS) {
        sweeps(&atlas, ring)?;
    }
    if wanted("searches", PARTS) { searches(&atlas) } else { Ok(()) }
}

fn point(rng: &mut Rng, size: DVec2) -> DVec2 {
    DVec2::new(rng.f64(), rng.f64()) * size
}

/// Shots that start all over an area and fly in all directions, under gravity.
fn pool(atlas: &Atlas, count: usize, size: DVec2, speed: f64) -> Result<Pool> {
    let (mut pool, mut rng) = (Pool::new(atlas, count)?, Rng::with_seed(1));
    let dart = atlas.add_frame(&Image::from_fn([3, 1], |_| Color::WHITE)?.into(), 0.0)?;
    let shot = Shot::new(pool.add_look(dart)?).velocity([speed, 0.0]).acceleration([0.0, 300.0]);
    let shots = (0..count).map(|_| shot.at(point(&mut rng, size)).turned(rng.f64() * TAU));
    pool.spawn_all(0.0, shots)?;
    Ok(pool)
}

/// Host time is recording the scene and then the encoder. wgpu does most of its own work when the
/// encoder is finished, so the time up to then is given too. Submitting and waiting are left out.
fn frames(adapter: &wgpu::Adapter, atlas: &Atlas) -> Result {
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
        .map_err(|error| Error::Device(error.to_string()))?;
    let size = DVec2::new(640.0, 360.0);
    let (few, many) = (pool(atlas, 1000, size, 200.0)?, pool(atlas, 1_000_000, size, 200.0)?);
    println!("1,000 and 1,000,000 shots in flight on {}:", adapter.get_info().name);
    for mode in [Mode::Quads, Mode::Tiles] {
        let measure = |pool: &Pool| -> Result<(u64, Stats, [f64; 2])> {
            let (mut renderer, mut canvas) =
                (Renderer::on_device(&device, &queue, mode), Canvas::new());
            let (mut scene, mut first, mut times) =
                (Scene::new(atlas, size.as_uvec2())?, None, [vec![], vec![]]);
            for frame in 0..=FRAMES {
                let mut encoder = device.create_command_encoder(&Default::default());
                // A long wait empties the caches, so the same is done after a short one.
                std::hint::black_box(vec![1_u8; 64 << 20]);
                let start = Instant::now();
                scene.clear();
                scene.draw_pool(pool, frame as f64 * STEP, 0)?;
                first.get_or_insert(
                    renderer.record(&scene, &mut canvas, &mut encoder)?.uploaded_bytes,
                );
                times[0].extend((frame > 0).then(|| start.elapsed().as_secs_f64() * 1e3));
                let commands = encoder.finish();
                times[1].extend((frame > 0).then(|| start.elapsed().as_secs_f64() * 1e3));
                queue.submit([commands]);
                device
                    .poll(wgpu::PollType::wait_indefinitely())
                    .map_err(|error| Error::Device(error.to_string()))?;
            }
            times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
            Ok((
                first.unwrap_or_default(),
                renderer.stats().clone(),
                times.map(|times| times[FRAMES / 2]),
            ))
        };
        let (
            (few_first, few, [few_ms, few_finished]),
            (many_first, many, [many_ms, many_finished]),
        ) = (measure(&few)?, measure(&many)?);
        println!(
            "{mode}: {} and {} bytes a frame in {} and {} draws, host {few_ms:.3} and {many_ms:.3} ms \
             ({:.2} times), finished {few_finished:.3} and {many_finished:.3} ms, {:.1} bytes a shot",
            few.uploaded_bytes,
            many.uploaded_bytes,
            few.draw_calls,
            many.draw_calls,
            many_ms / few_ms,
            (many_first - few_first) as f64 / 999_000.0,
        );
    }
    Ok(())
}

/// What each kind of shot costs to fire and to draw on the CPU, and what a pool's past costs it.
fn pools(atlas: &Atlas) -> Result {
    const COUNT: usize = 100_000;
    let dart = atlas.add_frame(&Image::from_fn([3, 1], |_| Color::WHITE)?.into(), 0.0)?;
    let steps = [83, 83, 84, 83, 83, 84].map(|ms| (dart, std::time::Duration::from_millis(ms)));
    let animated = Particle::new(dart).animation(&Animation::new(steps, Direction::Forward, None)?);
    let changing = Particle::new(dart).tint([Color::WHITE, Color::MAGENTA]).scale([1.0, 1.5, 0.5]);
    let (mut renderer, mut canvas) = (Renderer::new(Mode::Cpu)?, Canvas::new());
    let mut scene = Scene::new(atlas, [640, 360])?;
    let mut draw = |pool: &Pool, time: f64| {
        scene.clear();
        scene.draw_pool(pool, time, 0)?;
        renderer.draw(&scene, &mut canvas).map(drop)
    };
    fn timed(mut work: impl FnMut() -> Result) -> Result<f64> {
        median_ms(|| {
            let start = Instant::now();
            work().map(|()| start.elapsed())
        })
    }

    println!("\n100,000 shots on 640x360, on the CPU:");
    for (name, look, drag) in [
        ("still", dart.into(), 0.0),
        ("animated", animated, 0.0),
        ("with curves", changing.clone(), 0.0),
        ("with curves and drag", changing, 2.0),
    ] {
        let mut pool = Pool::new(atlas, COUNT)?.when_full(WhenFull::ReplaceOldest);
        let shot = Shot::new(pool.add_look(look)?).at([320.0, 180.0]).drag(drag).life(2.0);
        let shots = shot.scatter(COUNT, 1).in_box([640.0, 360.0]).spread(TAU).speed(0.0..60.0);
        let shots: Vec<_> = shots.collect();
        let firing = timed(|| {
            pool.clear();
            pool.emit(0.0, shots.iter().copied()).map(drop)
        })?;
        let replacing = timed(|| pool.emit(0.0, shots.iter().copied()).map(drop))?;
        let drawing = timed(|| draw(&pool, 0.5))?;
        println!(
            "{name}: fired in {firing:.1} ms, replaced in {replacing:.1}, drawn in {drawing:.1}"
        );
    }

    println!("An update that fires, lists, sweeps and draws two shots, at the ends of a pool:");
    let mut targets = Targets::new(atlas)?;
    targets.add_circle([99.0, 99.0], 9.0)?;
    for held in [2, 1_000_000] {
        let mut pool = Pool::new(atlas, held + 1)?;
        let shot = Shot::new(pool.add_look(dart)?);
        let life = |slot: usize| if slot == 0 || slot == held - 1 { 9.0 } else { 1.0 };
        pool.emit(0.0, (0..held).map(|slot| shot.life(life(slot))))?;
        let ms = timed(|| {
            let id = pool.spawn(2.0, shot)?;
            pool.remove(id);
            std::hint::black_box(pool.shots(2.0).count());
            targets.sweep(&pool, Sweep::new(2.0, 2.0 + STEP))?;
            draw(&pool, 2.0)
        })?;
        println!("{held:>9} once held: {ms:.3} ms");
    }
    Ok(())
}

/// Adds the target of this number, given a point that is anywhere in the area.
type Layout<'a> = &'a dyn Fn(&mut Targets, usize, DVec2) -> Result<usize>;

/// Each time includes adding the targets and indexing them afresh.
fn sweeps(atlas: &Atlas, ring: Frame) -> Result {
    let size = DVec2::new(1920.0, 1080.0);
    let sprite = |at: DVec2| Sprite::new(ring).at(at).angle(at.x);
    let mixed: Layout<'_> = &|targets, number, at| match number % 3 {
        0 => targets.add_circle(at, 12.0),
        1 => targets.add_box(at, at + 24.0),
        _ => targets.add_sprite(sprite(at)),
    };
    let extreme: Layout<'_> = &|targets, number, at| match number % 4 {
        0 => targets.add_circle([at.x, 4e6 + size.y + at.y], 4e6),
        1 => mixed(targets, number, at * 4000.0),
        _ => mixed(targets, number, at),
    };
    let piled: Layout<'_> = &|targets, number, at| mixed(targets, number, 50.0 + at / 200.0);
    let (slow, fast) = (pool(atlas, 100_000, size, 200.0)?, pool(atlas, 100_000, size, 12_000.0)?);
    let crowded = pool(atlas, 100_000, DVec2::splat(120.0), 12_000.0)?;
    let near = pool(atlas, 100_000, size / 3.0, 200.0)?;

    let reference = reference_on_light_ms()?;
    println!(
        "\n100,000 shots on 1920x1080 for one update, where the reference takes {reference:.1} ms on light:"
    );
    let mut targets = Targets::new(atlas)?;
    for (name, pool, count, layout) in [
        ("circles, boxes and turned sprites", &slow, 200, mixed),
        ("turned sprites", &slow, 200, &|targets, _, at| targets.add_sprite(sprite(at))),
        ("the first, on 640x360", &near, 200, &|targets, number, at| {
            mixed(targets, number, at / 3.0)
        }),
        ("the first, at 200 pixels an update", &fast, 200, mixed),
        ("some huge and some distant", &slow, 200, extreme),
        ("some huge and some distant", &slow, 20_000, extreme),
        ("in one pile, at 200 pixels an update", &crowded, 200, piled),
        ("in one pile, at 200 pixels an update", &crowded, 20_000, piled),
    ] {
        let mut hits = 0;
        let ms = median_ms(|| {
            let (start, mut rng) = (Instant::now(), Rng::with_seed(2));
            targets.clear();
            for number in 0..count {
                layout(&mut targets, number, point(&mut rng, size))?;
            }
            hits = targets.sweep(pool, Sweep::new(0.0, STEP))?.len();
            Ok(start.elapsed())
        })?;
        println!(
            "{count:>6} targets, {name}: {ms:.1} ms ({:.2} times), {hits} hits",
            ms / reference
        );
    }
    Ok(())
}

/// Jobs whose time could grow faster than they do.
fn searches(atlas: &Atlas) -> Result {
    let mut targets = Targets::new(atlas)?;
    println!("\nA ray after each target that is added:");
    for count in [2000, 20_000, 200_000] {
        let ms = median_ms(|| {
            let (start, mut rng) = (Instant::now(), Rng::with_seed(3));
            targets.clear();
            for _ in 0..count {
                let at = point(&mut rng, DVec2::splat(f64::from(count).sqrt() * 20.0));
                targets.add_circle(at, 3.0)?;
                targets.raycast(at + 8.0, at + 16.0)?;
            }
            Ok(start.elapsed())
        })?;
        println!("{count:>6} targets: {ms:.1} ms");
    }

    let ground = |at: IVec2| f64::from(at.y) > 900.0 + 50.0 * (f64::from(at.x) / 70.0).sin();
    let hills =
        Image::from_fn([1024, 1024], |at| Color::WHITE.with_alpha(255 * u8::from(ground(at))))?;
    let hills = Sprite::new(atlas.add_frame(&hills.into(), 0.0)?).pivot([0.0, 0.0]);
    let shots = pool(atlas, 1000, DVec2::new(1024.0, 800.0), 12_000.0)?;
    println!("1,000 discs over hills that are one sprite:");
    for radius in [2.0, 16.0, 128.0, 1024.0] {
        let ms = median_ms(|| {
            let start = Instant::now();
            targets.clear();
            targets.add_sprite(hills)?;
            targets.sweep(&shots, Sweep::new(0.0, STEP).radius(radius))?;
            Ok(start.elapsed())
        })?;
        println!("{radius:>6} pixels of radius: {ms:.1} ms");
    }
    Ok(())
}
