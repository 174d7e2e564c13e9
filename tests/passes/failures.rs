//! A failed draw of any kind leaves the scene as it was.

use fastrand::Rng;
use quarrel::*;

use crate::*;

#[test]
fn failed_draws_among_good_ones_leave_no_mark() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    let sprites = crowd(&atlas, rng, 200, canvas(), true);
    let (gone, grown) =
        (add(&atlas, flat([2, 2], Color::WHITE)), add(&atlas, flat([2, 2], Color::WHITE)));
    let (mut pool, mut batch) = (Pool::new(&atlas, 2)?, Batch::new(&atlas));
    for sprite in [sprites[0], grown.scale([100.0, 100.0])] {
        let look = pool.add_look(sprite)?;
        pool.spawn(0.0, Shot::new(look).at([9.0, 9.0]))?;
        batch.add(sprite)?;
    }
    atlas.remove(gone.settings().frame)?;
    atlas.replace(grown.settings().frame, &flat([1000, 1], Color::WHITE).into(), 0.0)?;
    let fail = |scene: &mut Scene, kind: usize, good: Sprite| {
        let good = good.followed(true).offset([5.0, 5.0]);
        match kind {
            0 => scene.draw(good.scale([1e9, 1.0])),
            1 => scene.draw(good.source(Rect::new(0, 0, 9000, 1))),
            2 => scene
                .draw_figure(good, &[good.settings().frame.into(), gone.settings().frame.into()]),
            3 => scene.draw_pool(&pool, 0.0, 0),
            4 => scene.draw_batch(&batch, 0),
            _ => scene.atomically(|scene| {
                scene.draw(good.blend(Blend::Erase).source(Rect::new(1, 1, 3, 3)))?;
                scene.set_clip(Rect::new(0, 0, 9, 9));
                draw_all(scene, &[good, good.layer(-3), gone])
            }),
        }
        .unwrap_err()
    };

    for layer in [Layer::WORLD, Layer::Y_SORTED] {
        let [got, want] = [true, false].map(|failing| {
            let mut scene = Scene::new(&atlas, SIZE)?;
            (0..6).filter(|_| failing).for_each(|kind| _ = fail(&mut scene, kind, sprites[1]));
            // Nothing has been drawn yet, so these are allowed.
            scene.set_camera(Camera::gliding([0.3, 0.6]))?;
            scene.set_layer(0, layer)?;
            for (index, &sprite) in sprites.iter().enumerate() {
                if failing {
                    fail(&mut scene, index % 6, sprite.at(sprite.settings().at + 0.4));
                }
                scene.draw(sprite.followed(index % 50 == 49))?;
            }
            let mut canvas = Canvas::new();
            Renderer::new(Mode::Cpu)?.draw(&scene, &mut canvas)?;
            Result::<_>::Ok((
                pollster::block_on(canvas.screenshot(SIZE * 3))?,
                picks(&scene),
                format!("{scene:?}"),
            ))
        });
        assert_eq!(got?, want?);
    }
    Ok(())
}
