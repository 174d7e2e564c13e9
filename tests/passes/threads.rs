//! Art changes on other threads while frames are recorded and drawn.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use fastrand::Rng;
use quarrel::*;

use crate::*;

/// Art whose colour says its size, so that a mix of two versions shows.
fn version(side: u32) -> ArtFrame {
    flat([side, side], Color::hex(side)).into()
}

#[test]
fn art_changes_on_rayons_threads_while_one_thread_records_and_another_draws() -> Result {
    let atlas = Atlas::new();
    let (frame, done) = (atlas.add_frame(&version(2), 0.0)?, AtomicBool::new(false));
    let (sender, lists) = mpsc::sync_channel::<DrawList>(1);
    std::thread::scope(|scope| {
        // These keep every thread of rayon's global pool busy until the last frame has been drawn.
        scope.spawn(|| {
            rayon::broadcast(|context| {
                let rng = &mut Rng::with_seed(context.index() as u64);
                while !done.load(Ordering::Relaxed) {
                    let loaded = add(&atlas, noise(rng, [40, 40], true)).settings().frame;
                    atlas.replace(frame, &version(rng.u32(1..=30) * 2), 0.0).unwrap();
                    atlas.remove(loaded).unwrap();
                    std::thread::yield_now();
                }
            })
        });
        let drawing =
            scope.spawn(move || {
                let mut renderer = Renderer::new(Mode::Cpu).unwrap();
                for list in lists {
                    let got = renderer.render_list(&list).unwrap();
                    let color = got.get([0, 0]).unwrap();
                    let shown = |at: IVec2| (at % 64).max_element() < i32::from(color.b);
                    let want = Image::from_fn(list.size(), |at| {
                        if shown(at) { color } else { Color::TRANSPARENT }
                    });
                    assert_same(&got, &want.unwrap(), "a frame with two versions of one sprite");
                }
            });
        let mut scene = Scene::new(&atlas, [256, 128])?;
        let recorded = (0..300).try_for_each(|_| {
            scene.clear();
            for cell in Rect::new(0, 0, 4, 2).pixels() {
                let sprite = at_corner(frame).at(cell * 64).rotation(Rotation::Clean);
                if cell.y == 0 {
                    scene.draw(sprite)?
                } else {
                    scene.draw_figure(sprite, &[frame.into()])?
                }
            }
            sender.send(scene.list()).map_err(|_| Error::invalid("the drawing thread has failed"))
        });
        drop(sender);
        let drawn = drawing.join();
        done.store(true, Ordering::Relaxed);
        drawn.map_or_else(|panic| std::panic::resume_unwind(panic), |()| recorded)
    })
}

#[test]
fn a_list_outlives_its_scene_its_pool_and_its_art() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    let (sprites, mut scene) = (crowd(&atlas, rng, 50, canvas(), true), Scene::new(&atlas, SIZE)?);
    let mut pool = Pool::new(&atlas, 9)?;
    let look = pool.add_look(sprites[0])?;
    pool.spawn(0.0, Shot::new(look).at([40.0, 30.0]))?;
    draw_all(&mut scene, &sprites)?;
    scene.draw_pool(&pool, 0.0, 0)?;
    let (list, want) = (scene.list(), render(&scene));

    pool.clear();
    scene.draw(sprites[1].at([9.0, 9.0]))?;
    assert_ne!(render(&scene), want);
    sprites.iter().for_each(|sprite| _ = atlas.remove(sprite.settings().frame));
    drop((scene, pool));
    assert_same(&Renderer::new(Mode::Cpu)?.render_list(&list)?, &want, "the list");
    drop(list);
    assert_eq!(atlas.resident_bytes(), 0);
    Ok(())
}

#[test]
fn rectangles_replaced_from_several_threads_all_arrive() -> Result {
    let atlas = Atlas::new();
    let frame = add(&atlas, flat([256, 4], Color::BLACK)).settings().frame;
    std::thread::scope(|scope| {
        for (y, atlas) in (0..4).zip([&atlas; 4]) {
            scope.spawn(move || {
                let mut scene = Scene::new(atlas, [1, 1]).unwrap();
                for x in 0..256 {
                    scene.clear();
                    scene.draw(at_corner(frame)).unwrap();
                    atlas.replace_rect(frame, [x, y], &flat([1, 1], Color::WHITE)).unwrap();
                }
            });
        }
    });
    assert_same(&atlas.image(frame)?, &flat([256, 4], Color::WHITE), "every pixel");
    Ok(())
}
