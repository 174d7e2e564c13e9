//! Pools that change while they are on the GPU.

use std::time::Duration;

use fastrand::Rng;
use quarrel::wgpu::Adapter;
use quarrel::*;

use crate::Paths;
use crate::projectiles::{WEEK, start};
use crate::support::{Outcome, Suite};

/// Pools with every kind of look and arc, which change from frame to frame, under any camera.
fn random_particles(adapter: &Adapter) -> Outcome {
    let mut rng = Rng::with_seed(3);
    Paths::with(adapter, |paths| {
        for round in 0..6 {
            let (mut scene, mut pool, shots) = start()?;
            let mut shots = shots.to_vec();
            let frames: Vec<_> = (0..5)
                .map(|_| Image::from_fn([5, 3], |_| Color::hex(rng.u32(..))))
                .map(|image| scene.atlas().add_frame(&image?.into(), 0.0))
                .collect::<Result<_>>()?;
            for _ in 0..8 {
                let duration = |_| Duration::from_micros(rng.u64(..1 << 36) >> rng.u32(..36));
                let steps: Vec<_> = frames.iter().copied().zip((0..5).map(duration)).collect();
                let repeat = rng.bool().then(|| rng.u32(..) >> rng.u32(..32));
                let mut particle = Particle::new(frames[0])
                    .animation(&Animation::new(steps, Direction::PingPong, repeat)?)
                    .tint([(); 3].map(|()| Color::hex(rng.u32(..))))
                    .scale([(); 4].map(|()| (rng.f64() * 3.0 - 0.5).max(0.0)));
                if round % 2 == 1 {
                    particle = particle.opacity([(); 2].map(|()| rng.f64()));
                }
                shots.push(Shot::new(pool.add_look(particle)?));
            }
            let (mut now, mut ids) = (-WEEK, Vec::new());
            for frame in 0..8 {
                let span: f64 = [0.1, 2.0, 3000.0][round % 3];
                // The first frame's shots are plain, so that the pool later needs its fourth row.
                for _ in 0..150 {
                    let mut vector = || DVec2::new(rng.f64() - 0.5, rng.f64() - 0.5);
                    let (to, velocity, pull) = (vector() * 128.0, vector() * 4e4, vector() * 40.0);
                    let mut shot = shots[rng.usize(..if frame == 0 { 3 } else { shots.len() })];
                    if frame != 0 {
                        shot = shot.scale(rng.f64() * 2.0).drag(1000.0 * rng.f64().powi(9));
                    }
                    let shot = shot.velocity(velocity / span.max(4.0)).acceleration(pull / span);
                    let shot = shot.life((span * (1.0 + rng.f64())).min(limits::LIFE));
                    let trial = pool.spawn(now, shot)?;
                    let moved = pool.state(trial, now + span).map_or(to, |state| state.position);
                    pool.remove(trial);
                    ids.push(pool.spawn(now, shot.at(to - moved))?);
                }
                now += span;
                scene.clear();
                let zoom = [1.0, 1.5, 0.7][frame % 3];
                let position = DVec2::new(-64.3, -48.6);
                scene.set_camera(Camera {
                    position,
                    zoom,
                    glide: frame % 2 == 1,
                    ..Camera::default()
                })?;
                scene.draw_pool(&pool, now, 0)?;
                assert!(paths.check(&scene)? || round % 2 == 1, "quads refuse only what fades");
                // A few go on, with gaps between them, and some for many hours.
                ids.retain(|&id| rng.u8(..) < 250 - 200 * u8::from(frame == 1) || !pool.remove(id));
                for &id in &ids {
                    if pool.redirect(id, now, [0.0, 0.0], [0.0, 0.0]).is_ok() {
                        pool.set_life(id, now, span * 1.2)?;
                    }
                }
            }
        }
        Ok(())
    })
}

pub fn add(suite: &mut Suite) {
    suite.on_each_adapter("random particles are exact from frame to frame", random_particles);
    suite.on_each_adapter("a pool uploads only its changes, also on rollback", only_changes);
    suite.on_each_adapter("redirected shots are exact at earlier times", earlier_times);
}

fn earlier_times(adapter: &Adapter) -> Outcome {
    let mut rng = Rng::with_seed(4);
    Paths::with(adapter, |paths| {
        let (mut scene, mut pool, shots) = start()?;
        // The ends of the clock are more than half of its range apart.
        let starts = [1.0 - limits::TIME, -0.5, 4095.5, limits::TIME - 9.0];
        for index in 0..400 {
            let (fired, at) =
                (starts[index % 4] + rng.f64(), [rng.f64() * 128.0, rng.f64() * 96.0]);
            let shot = shots[index % 3].at(at).velocity([9.0, 0.0]).life(2.0);
            // Spawning at the earliest time keeps every slot.
            let id = pool.spawn(starts[0], shot.delay(fired - starts[0]))?;
            if rng.bool() {
                pool.redirect(id, fired + 0.01 + rng.f64(), [0.0, -20.0], [5.0, 0.0])?;
            }
        }
        for time in starts.into_iter().flat_map(|start| [0.2, 0.7, 1.3].map(|age| start + age)) {
            scene.clear();
            scene.draw_pool(&pool, time, 0)?;
            paths.check(&scene)?;
        }
        Ok(())
    })
}

fn only_changes(adapter: &Adapter) -> Outcome {
    let ((mut scene, mut pool, [still, ..]), mut rng) = (start()?, Rng::with_seed(2));
    let mut shot = || {
        let at = DVec2::new(rng.f64() * 128.0, rng.f64() * 96.0);
        still.at(at).velocity([9.0, 0.0]).turned(rng.f64() * 7.0).life(9.0)
    };
    Paths::settled(adapter, |paths| {
        // Checks the picture, and gives the bytes that quads and tiles uploaded.
        let mut frame = |pools: &[&Pool], time: f64| -> Result<[u64; 2], libtest_mimic::Failed> {
            scene.clear();
            for (pool, later) in pools.iter().zip([0.0, 0.5]) {
                scene.draw_pool(pool, time + later, 0)?;
            }
            assert!(paths.check(&scene)?);
            Ok([&paths.quads, &paths.tiles].map(|renderer| renderer.stats().uploaded_bytes))
        };
        let ids = pool.spawn_all(0.0, (0..600).map(|_| shot()))?;
        assert!(frame(&[&pool], 0.0)?[0] > 600 * 48);
        let idle = frame(&[&pool], 1.0)?;
        assert!(idle[0] <= 4096);
        assert_eq!(frame(&[&pool], 0.5)?, idle);

        let saved = pool.clone();
        pool.redirect(ids[9], 1.0, [0.0, -20.0], [0.0, 0.0])?;
        pool.set_tint(ids[599], Color::MAGENTA)?;
        pool.remove(ids[590]);
        pool.remove(ids[300]);
        pool.spawn(1.0, shot())?;
        // Scattered rows each go with their place: 24 bytes in all. The clock's row is among them.
        let four_shots = idle.map(|bytes| bytes + 4 * 3 * 24 + 8);
        assert_eq!(frame(&[&pool], 1.5)?, four_shots);
        assert_eq!(frame(&[&saved], 1.6)?, four_shots);
        frame(&[&saved, &pool], 2.0)?;

        // It outgrows its texture, goes back to before that, and starts again.
        pool.spawn_all(2.0, (0..1000).map(|_| shot()))?;
        frame(&[&pool], 2.5)?;
        frame(&[&saved], 2.5)?;
        pool.clear();
        pool.spawn(3.0, shot())?;
        frame(&[&pool], 3.0).map(drop)
    })
}
