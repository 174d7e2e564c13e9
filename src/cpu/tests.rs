use std::f64::consts::FRAC_PI_4;

use fastrand::Rng;
use fearless_simd::Level;
use glam::{DVec2, IVec2};

use super::{Below, Cpu, Flattened, reference};
use crate::draw::compose::stride;
use crate::draw::page::Page;
use crate::{Atlas, Color, Image, Rect, Result, Rotation, Scene, Sprite};

#[path = "../../tests/support/random.rs"]
mod random;
#[path = "../../tests/support/random_lights.rs"]
mod random_lights;

/// Every level that this machine can run.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[allow(unused_mut, reason = "only x86 has levels in between")]
    let mut levels = vec![Level::fallback(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ]
        .into_iter()
        .flatten(),
    );
    levels
}

fn first_difference(page: &Page<'_>, got: &[u32], want: &[u32]) -> Option<IVec2> {
    let index = |at: &IVec2| at.y as usize * stride(page.area.size()) + at.x as usize;
    page.area.pixels().find(|at| got[index(at)] != want[index(at)])
}

#[test]
fn every_simd_level_and_thread_count_gives_the_reference() {
    let pools = [1, 2, 3, 7, 64]
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    // Each level with no room to flatten in, with too little, and with enough.
    let with_rooms = |level| {
        [0, 2000, 1 << 20].map(|room| Cpu {
            level,
            flattened: Flattened::with_room(room),
            ..Cpu::default()
        })
    };
    let mut renderers: Vec<Cpu> = levels().into_iter().flat_map(with_rooms).collect();
    for seed in 100..128 {
        let scene = if seed < 120 { random::scene } else { random_lights::scene };
        let pass = scene(seed, seed % 4 < 2).unwrap().pass();
        let pass = reference::with_blocks_made(&pass);
        let (page, stride) = (Page::flat(&pass), stride(pass.size));
        let mut want = vec![0; stride * pass.size.y as usize];
        reference::draw(&page, &mut want);
        for (cpu, pool) in renderers.iter_mut().zip(pools.iter().cycle().skip(seed as usize)) {
            let (mut got, threads) = (vec![0xdead_beef; want.len()], pool.current_num_threads());
            pool.install(|| cpu.draw_on(threads, &page, &mut got, Below::Background));
            let wrong = first_difference(&page, &got, &want);
            assert_eq!(wrong, None, "seed {seed}, {:?}, {threads} threads", cpu.level);
        }
    }
}

/// Sprites that are shrunk, enlarged or hung far from their pivots, with a corner on a small canvas.
fn extremes(atlas: &Atlas, frames: &[(Sprite, DVec2)], rng: &mut Rng) -> Result<Scene> {
    fn each(pair: DVec2, change: impl FnMut(f64) -> f64) -> DVec2 {
        pair.to_array().map(change).into()
    }
    let mut scene = Scene::new(atlas, [rng.u32(1..40), rng.u32(1..40)])?;
    for _ in 0..6 {
        let (sprite, size) = frames[rng.usize(..frames.len())];
        let pixels = each(size, |_| [0.0, 30.0, 30.0, 16e3][rng.usize(..4)] * rng.f64());
        let scale = (pixels / size).max(DVec2::splat(1.0 / 4096.0));
        let far = (4e4 / scale).min(DVec2::splat(16e3));
        let pivot = each(far, |far| if rng.bool() { 0.0 } else { far.floor() });
        let tilt = [0.0, 1e-5, 1e-2, 1.0][rng.usize(..4)] * rng.f64();
        let angle = f64::from(rng.u8(..8)) * FRAC_PI_4 + tilt;
        let corner = each(size, |side| if rng.bool() { 0.0 } else { side });
        let arm = DVec2::from_angle(angle).rotate((corner - pivot) * scale);
        let at = DVec2::new(rng.f64(), rng.f64()) * 40.0 - arm;
        let sprite = sprite.at(at).scale(scale).pivot(pivot).angle(angle);
        let sprite = if rng.bool() { sprite.rotation(Rotation::Clean) } else { sprite };
        scene.set_clip(rng.bool().then(|| Rect::new(rng.i32(0..20), rng.i32(0..20), 25, 32)));
        scene.draw(sprite.tint(Color::WHITE.with_alpha([255, 255, 99][rng.usize(..3)])))?;
    }
    Ok(scene)
}

#[test]
fn a_window_drops_no_pixel_at_extreme_scales() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    let mut frames = Vec::new();
    for size in [[1, 1], [13, 9], [8192, 1], [2, 8191]] {
        let image = Image::from_fn(size, |_| Color::hex(rng.u32(..1 << 24)))?;
        let frame = atlas.add_frame(&image.into(), 0.0)?;
        frames.push((Sprite::new(frame), DVec2::from(size.map(f64::from))));
    }
    let mut renderers: Vec<_> =
        levels().into_iter().map(|level| Cpu { level, ..Cpu::default() }).collect();
    for round in 0..500 {
        let pass = extremes(&atlas, &frames, rng)?.pass();
        let (page, stride) = (Page::flat(&pass), stride(pass.size));
        let mut want = vec![0; stride * pass.size.y as usize];
        reference::draw(&page, &mut want);
        for cpu in &mut renderers {
            let mut got = vec![0; want.len()];
            cpu.draw_on(1, &page, &mut got, Below::Background);
            assert_eq!(
                first_difference(&page, &got, &want),
                None,
                "round {round}, {:?}",
                cpu.level
            );
        }
    }
    Ok(())
}

#[cfg(feature = "effects")]
#[test]
fn an_effect_with_a_margin_takes_a_figure_that_shows_nothing() -> Result {
    use crate::{Mode, Renderer, Shelf};
    let atlas = Atlas::new();
    let frame = atlas.add_frame(&Image::from_fn([4, 4], |_| Color::WHITE)?.into(), 0.0)?;
    let (mut scene, sprite) = (Scene::new(&atlas, [8, 8])?, Sprite::new(frame).at([4.0, 4.0]));
    scene.draw_figure(sprite, &[frame.into(); 20])?;
    let want = Renderer::new(Mode::Reference)?.render(&scene)?;
    let beside = sprite.source(Rect::new(9, 9, 2, 2));
    scene.with_effect(&Shelf::Wind.effect()?, |it| it.draw_figure(beside, &[frame.into()]))?;
    for mode in [Mode::Cpu, Mode::Reference] {
        assert_eq!(Renderer::new(mode)?.render(&scene)?, want);
    }
    Ok(())
}
