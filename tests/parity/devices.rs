//! Living on somebody's device: their encoders, their limits, changing art, and losing the device.

use quarrel::wgpu::{self, Adapter};
use quarrel::*;

use crate::support::{Outcome, Suite};
use crate::{Paths, bytes, open, random, reference, same};

pub fn add(suite: &mut Suite) {
    suite.on_each_adapter("a renderer outlives a later one on its adapter", outlives_another);
    suite.on_each_adapter("the self-check passes and gpu stays on the GPU", gpu_mode);
    suite.on_each_adapter("a card times both paths on slow quads, and settles on one", race);
    #[cfg(debug_assertions)]
    suite.on_each_adapter("a check builds every pipeline that its frames use", no_frame_compiles);
    suite.on_each_adapter("two canvases in one submission", |adapter| {
        on_own_device(adapter, two_canvases)
    });
    suite.on_each_adapter("an encoder that is dropped loses nothing", |adapter| {
        on_own_device(adapter, dropped_encoder)
    });
    suite.on_each_adapter("changed art is uploaded and nothing else", changed_art);
    suite.on_each_adapter("tiles split work that passes the device's limits", small_limits);
    suite.on_each_adapter("a renderer carries on after its device is destroyed", lost_device);
}

fn gpu_mode(adapter: &Adapter) -> Outcome {
    let mut renderer = Renderer::on_adapter(adapter, Mode::Gpu)?;
    for (seed, translucent) in [(2, false), (2, true)] {
        let scene = random::scene(seed, translucent)?;
        same("gpu", &bytes(&mut renderer, &scene)?, &reference(&scene)?)?;
        let stats = renderer.stats();
        assert!(
            stats.renderer == Mode::Tiles || (stats.renderer == Mode::Quads && !translucent),
            "{stats:?}"
        );
        assert!(!stats.reason.contains("self-check"), "{stats:?}");
    }
    renderer.set_mode(Mode::Auto);
    bytes(&mut renderer, &random::scene(2, false)?)?;
    assert_eq!(renderer.stats().renderer == Mode::Cpu, is_software(adapter));
    Ok(())
}

fn is_software(adapter: &Adapter) -> bool {
    match std::env::var("QUARREL_ADAPTER_KIND").as_deref() {
        Ok("card") => false,
        Ok("software") => true,
        _ => adapter.get_info().device_type == wgpu::DeviceType::Cpu,
    }
}

fn race(adapter: &Adapter) -> Outcome {
    let atlas = Atlas::new();
    let image = Image::from_fn([8, 8], |at| Color::hex(0x1f_0307 * (at.x ^ at.y) as u32))?;
    let square = Sprite::new(atlas.add_frame(&image.into(), 0.0)?);
    let mut scene = Scene::new(&atlas, [320, 180])?;
    for index in 0..8000 {
        let at = [f64::from(index * 37 % 320), f64::from(index * 101 % 181)];
        scene.draw(square.at(at).angle(f64::from(index)))?;
    }
    let (mut renderer, want) = (Renderer::on_adapter(adapter, Mode::Gpu)?, reference(&scene)?);
    let mut canvas = Canvas::new();
    renderer.prepare(&scene)?;
    let mut frame = || {
        let stats = renderer.draw(&scene, &mut canvas).unwrap().clone();
        assert!(matches!(stats.renderer, Mode::Quads | Mode::Tiles), "{stats:?}");
        same(&stats.reason, &canvas.read().unwrap(), &want).unwrap();
        stats
    };
    let mut frames: Vec<Stats> = (0..9).map(|_| frame()).collect();
    let is_slow = |it: &Stats| it.gpu_time.is_some_and(|time| time.as_micros() >= 200);
    let is_card = !is_software(adapter) && adapter.get_info().backend != wgpu::Backend::Gl;
    if is_card {
        assert!(frames.iter().all(|stats| stats.renderer == Mode::Quads));
        // Quads win as soon as the median of their last nine is quick, as when a card's clock rises.
        crate::support::eventually(|| {
            let are_quick = frames.iter().rev().take(9).filter(|it| is_slow(it)).count() < 5;
            frames.push(frame());
            are_quick || frames.iter().any(|stats| stats.renderer == Mode::Tiles)
        });
        (0..24).for_each(|_| drop(frame()));
    }
    let settled = frame().renderer;
    assert!((0..4).all(|_| frame().renderer == settled));
    Ok(())
}

/// A pipeline that a frame built would freeze it, and would not have been held against the CPU.
#[cfg(debug_assertions)]
fn no_frame_compiles(adapter: &Adapter) -> Outcome {
    let mut renderer = Renderer::on_adapter(adapter, Mode::Gpu)?;
    let game = std::thread::current().id();
    doctor::damage::set(Some(std::sync::Arc::new(move |source| {
        assert_ne!(std::thread::current().id(), game, "a frame builds a pipeline");
        naga::front::wgsl::parse_str(source).unwrap()
    })));
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        for (name, scene) in [crate::passes::CASES, crate::projectiles::CASES].into_iter().flatten()
        {
            let (scene, mut canvas) = (scene()?, Canvas::new());
            crate::support::eventually(|| {
                renderer.draw(&scene, &mut canvas).unwrap().renderer != Mode::Cpu
            });
            same(name, &canvas.read()?, &reference(&scene)?)?;
        }
        Ok(())
    }));
    doctor::damage::set(None);
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn outlives_another(adapter: &Adapter) -> Outcome {
    let (scene, mut first) =
        (random::scene(4, false)?, Renderer::on_adapter(adapter, Mode::Quads)?);
    first.prepare(&scene)?;
    drop(Renderer::on_adapter(adapter, Mode::Quads)?);
    same("quads", &bytes(&mut first, &scene)?, &reference(&scene)?)
}

fn on_own_device(
    adapter: &Adapter,
    test: fn(&mut Renderer, &wgpu::Device, &wgpu::Queue) -> Outcome,
) -> Outcome {
    let (device, queue) = open(adapter, adapter.limits());
    for mode in [Mode::Quads, Mode::Tiles, Mode::Cpu] {
        let mut renderer = Renderer::on_device(&device, &queue, mode);
        renderer.set_self_check(false);
        test(&mut renderer, &device, &queue)?;
        assert_eq!(renderer.stats().renderer, mode);
    }
    Ok(())
}

fn two_canvases(renderer: &mut Renderer, device: &wgpu::Device, queue: &wgpu::Queue) -> Outcome {
    let mut drawn = [4, 8].map(|seed| (random::scene(seed, false).unwrap(), Canvas::new()));
    let mut encoder = device.create_command_encoder(&Default::default());
    for (scene, canvas) in &mut drawn {
        renderer.record(scene, canvas, &mut encoder)?;
        assert!(canvas.texture().is_some());
    }
    queue.submit([encoder.finish()]);
    drawn
        .iter_mut()
        .try_for_each(|(scene, canvas)| same(renderer.mode(), &canvas.read()?, &reference(scene)?))
}

fn dropped_encoder(renderer: &mut Renderer, device: &wgpu::Device, _: &wgpu::Queue) -> Outcome {
    let scene = random::scene(4, false)?;
    renderer.record(
        &scene,
        &mut Canvas::new(),
        &mut device.create_command_encoder(&Default::default()),
    )?;
    same(renderer.mode(), &bytes(renderer, &scene)?, &reference(&scene)?)
}

fn changed_art(adapter: &Adapter) -> Outcome {
    let atlas = Atlas::new();
    let square = |side: u32, rgb: u32| {
        Image::from_fn([side, side], |at| Color::hex(rgb + at.x as u32)).map(ArtFrame::from)
    };
    let (large, small) = (
        atlas.add_frame(&square(300, 0x102030)?, 0.0)?,
        atlas.add_frame(&square(9, 0xff0000)?, 0.0)?,
    );
    let mut scene = Scene::new(&atlas, [40, 40])?;
    Paths::settled(adapter, |paths| {
        let mut frame = |extra: Option<Frame>| {
            scene.clear();
            for (frame, x) in [large, small].into_iter().chain(extra).zip([20.0, 10.0, 30.0]) {
                scene.draw(Sprite::new(frame).at([x, 20.0]).angle(0.5))?;
            }
            assert!(paths.check(&scene)?);
            Ok::<_, libtest_mimic::Failed>(paths.quads.stats().clone())
        };
        assert!(frame(None)?.uploaded_bytes > 300 * 300 * 4);
        let warm = frame(None)?;
        assert_eq!((warm.uploaded_bytes, warm.draw_calls), (2 * 16, 1));
        atlas.replace(small, &square(12, 0x00ff00)?, 0.0)?;
        assert!(frame(None)?.uploaded_bytes < 16_384);
        // The table of texels must grow for this one.
        assert_eq!(frame(Some(atlas.add_frame(&square(700, 0x0000f0)?, 0.0)?))?.draw_calls, 1);
        Ok(())
    })
}

fn small_limits(adapter: &Adapter) -> Outcome {
    let least = wgpu::Limits::downlevel_defaults().or_worse_values_from(&adapter.limits());
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 100_000,
        max_compute_workgroups_per_dimension: 8,
        ..least
    };
    let (device, queue) = open(adapter, limits);
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Tiles);
    renderer.set_self_check(false);
    let scene = (0..)
        .step_by(2)
        .map(|seed| random::scene(seed, true).unwrap())
        .find(|scene| scene.size().min_element() > 150)
        .unwrap();
    same("tiles", &bytes(&mut renderer, &scene)?, &reference(&scene)?)?;
    assert!(renderer.stats().draw_calls > 4, "{:?}", renderer.stats());
    Ok(())
}

fn lost_device(adapter: &Adapter) -> Outcome {
    let scene = random::scene(6, false)?;
    let (want, mut canvas) = (reference(&scene)?, Canvas::new());

    let mut own = Renderer::on_adapter(adapter, Mode::Quads)?;
    for _ in 0..2 {
        own.draw(&scene, &mut canvas)?;
        same("its own device", &canvas.read()?, &want)?;
        own.device().unwrap().destroy();
    }

    own.set_mode(Mode::Gpu);
    crate::support::eventually(|| {
        let drawer = own.draw(&scene, &mut canvas).unwrap().renderer;
        assert_eq!(Difference::between(&canvas.read().unwrap(), &want), None);
        drawer != Mode::Cpu
    });

    let (mut device, mut queue) = open(adapter, adapter.limits());
    let mut guest = Renderer::on_device(&device, &queue, Mode::Quads);
    for _ in 0..2 {
        guest.draw(&scene, &mut canvas)?;
        same("the caller's device", &canvas.read()?, &want)?;
        device.destroy();
        // A game goes on drawing until it hears of the loss. That frame is lost, but nothing panics.
        assert!(guest.draw(&scene, &mut canvas).map(drop).and_then(|()| canvas.read()).is_err());
        (device, queue) = open(adapter, adapter.limits());
        guest.replace_device(&device, &queue);
    }
    Ok(())
}
