//! A batch draws and is picked as its sprites would be, one by one.

use fastrand::Rng;
use quarrel::*;

use crate::*;

fn batch_of(atlas: &Atlas, sprites: &[Sprite]) -> Result<Batch> {
    let mut batch = Batch::new(atlas);
    sprites.iter().try_for_each(|&sprite| batch.add(sprite)).map(|()| batch)
}

#[test]
fn batches_sort_with_each_other_and_with_sprites_wherever_the_camera_is() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    // Towns that are 2^20 pixels apart have the same instances' positions.
    let towns = [[0, 0], [1 << 20, 0], [-(7 << 20), 7 << 20], [900, 40]].map(IVec2::from);
    for round in 0..40 {
        let towns = if round % 2 == 0 { &towns[..] } else { &towns[..1] };
        let mut scatter = |count: u64| {
            let area = |town: &IVec2| Rect::new(town.x - 200, town.y - 150, 400, 300);
            let mut all: Vec<_> =
                towns.iter().flat_map(|town| crowd(&atlas, rng, count, area(town), true)).collect();
            if round % 4 < 2 {
                rng.shuffle(&mut all);
            } else {
                all.sort_by_key(|sprite| sprite.settings().at.y as i32 / 8);
            }
            all
        };
        let [trees, heroes, rocks] = [3000, 100, 300].map(&mut scatter);
        let batches = [batch_of(&atlas, &trees)?, batch_of(&atlas, &rocks)?];
        let at =
            towns[rng.usize(..towns.len())] + IVec2::new(rng.i32(-250..200), rng.i32(-200..150));
        let camera = Camera::at(at).with_zoom([1.0, 1.0, 0.6, 2.5][rng.usize(..4)]);
        let (layer, clip) = (
            Layer { y_sort: rng.bool(), ..Layer::WORLD },
            rng.bool().then_some(Rect::new(9, 5, 60, 40)),
        );
        let [got, want] = [true, false].map(|batched| {
            let mut scene = Scene::new(&atlas, SIZE)?;
            scene.set_camera(camera)?;
            scene.set_layer(0, layer)?;
            scene.set_clip(clip);
            if batched {
                scene.draw_batch(&batches[0], 0)?
            } else {
                draw_all(&mut scene, &trees)?
            }
            draw_all(&mut scene, &heroes)?;
            if batched {
                scene.draw_batch(&batches[1], 0)?
            } else {
                draw_all(&mut scene, &rocks)?
            }
            Result::<_>::Ok(scene)
        });
        let (got, want) = (got?, want?);
        assert_same(&render(&got), &render(&want), round);
        if round < 8 {
            assert_eq!(picks(&got), picks(&want), "round {round}");
            assert_saves(&got);
        }
    }
    Ok(())
}

#[test]
fn a_batch_follows_replaced_art_and_a_scene_keeps_what_it_drew() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(2));
    let frame = add(&atlas, noise(rng, [4, 4], false)).settings().frame;
    // Off the canvas until its art grows.
    let sprite = Sprite::new(frame).at([-9.0, 30.0]).angle(0.5).rotation(Rotation::Clean);
    let sprites = [sprite, sprite.at([30.0, 30.0]).source(Rect::new(1, 1, 20, 9))];
    let parts = [frame.into(), Part { offset: IVec2::new(3, 3), ..frame.into() }];
    let mut batch = batch_of(&atlas, &sprites)?;
    batch.add_figure(sprite.at([70.0, 30.0]), &parts)?;
    let one_by_one = || {
        picture(&atlas, SIZE, |scene| {
            draw_all(scene, &sprites)?;
            scene.draw_figure(sprite.at([70.0, 30.0]), &parts)
        })
    };
    for size in [[40, 30], [0, 0], [3, 9], [3, 9]] {
        let (mut earlier, before) = (Scene::new(&atlas, SIZE)?, one_by_one());
        earlier.draw_batch(&batch, 0)?;
        atlas.replace(frame, &noise(rng, size, true).into(), 0.0)?;
        assert_same(
            &picture(&atlas, SIZE, |scene| scene.draw_batch(&batch, 0)),
            &one_by_one(),
            size,
        );
        assert_same(&render(&earlier), &before, size);
    }

    let last = one_by_one();
    atlas.remove(frame)?;
    assert_same(&picture(&atlas, SIZE, |scene| scene.draw_batch(&batch, 0)), &last, "removed");
    assert_eq!(batch.add(sprite).unwrap_err().kind(), ErrorKind::Stale);
    assert_eq!(batch.len(), 3);
    batch.clear();
    assert_eq!(atlas.resident_bytes(), 0);
    Ok(())
}
