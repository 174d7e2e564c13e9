//! Picking equals the picture.

use std::collections::HashMap;

use crate::pixels::Drawing;
use crate::*;

/// A scene in which each thing that can be picked has a colour of its own.
fn crowd(rng: &mut Rng, glide: bool) -> (Scene, HashMap<Color, Pick>) {
    let atlas = Atlas::new();
    let (mut scene, mut names) = (Scene::new(&atlas, [48, 40]).unwrap(), HashMap::new());
    scene
        .set_camera(Camera {
            position: point(rng, 6.0) - 22.0,
            glide,
            zoom: 1.0,
            ..Camera::default()
        })
        .unwrap();
    scene.set_layer(1, Layer::Y_SORTED).unwrap();
    scene.set_layer(2, Layer::parallax(0.8)).unwrap();
    for id in 0..24 {
        let (drawing, layer) = (Drawing::random(rng, &atlas), rng.i32(0..3));
        scene.set_clip(
            (rng.u8(..4) == 0).then(|| Rect::new(rng.i32(0..20), rng.i32(0..20), 25, 20)),
        );
        if id % 4 == 0 {
            let mut pool = Pool::new(&atlas, 4).unwrap();
            let look =
                pool.add_look(drawing.sprite.flash(Color::WHITE).outline(Color::WHITE)).unwrap();
            for slot in 1..=4 {
                let color = Color::rgba(id, slot, 0, 255);
                let shot =
                    Shot::new(look).at(point(rng, 20.0)).velocity(point(rng, 9.0)).tint(color);
                names.insert(color, Pick::Shot(pool.spawn(0.0, shot).unwrap()));
            }
            scene.draw_pool(&pool, 0.7, layer).unwrap();
        } else {
            let (color, at, outlined) = (Color::rgba(id, 0, 0, 255), point(rng, 22.0), rng.bool());
            drawing.draw(&mut scene, |sprite| {
                let sprite = sprite.at(at).layer(layer).flash(color).followed(id == 1);
                let sprite = sprite.outline(if outlined { color } else { Color::TRANSPARENT });
                if id % 4 == 3 { sprite } else { sprite.id(id.into()) }
            });
            names.extend((id % 4 != 3).then_some((color, Pick::Sprite(id.into()))));
        }
    }
    (scene, names)
}

#[test]
fn picking_equals_the_picture_at_every_pixel() {
    let (mut rng, mut seen) = (Rng::with_seed(14), [0; 3]);
    for _ in 0..25 {
        let (scene, names) = crowd(&mut rng, false);
        let image = render(&scene);
        for pixel in image.bounds().grown(2).pixels() {
            let want = image.get(pixel).and_then(|color| names.get(&color).copied());
            assert_eq!(scene.pick(pixel.as_dvec2() + rng.f64()).unwrap(), want, "{pixel}");
            seen[want.map_or(0, |pick| if matches!(pick, Pick::Shot(_)) { 1 } else { 2 })] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 3000), "{seen:?}");
}

#[test]
fn picking_equals_the_enlarged_picture_of_a_gliding_camera() {
    let mut rng = Rng::with_seed(15);
    for _ in 0..4 {
        let (scene, names) = crowd(&mut rng, true);
        let mut canvas = Canvas::new();
        Renderer::new(Mode::Reference).unwrap().draw(&scene, &mut canvas).unwrap();
        let (image, fit) = (
            pollster::block_on(canvas.screenshot([144, 120])).unwrap(),
            Fit::new([48, 40], [144, 120]),
        );
        for pixel in image.bounds().pixels() {
            let want = names.get(&image.get(pixel).unwrap()).copied();
            assert_eq!(scene.pick(fit.to_canvas(pixel.as_dvec2() + 0.5)).unwrap(), want, "{pixel}");
        }
    }
}

#[test]
fn a_finger_picks_the_nearest_thing_that_shows() {
    let mut rng = Rng::with_seed(16);
    for _ in 0..10 {
        let (scene, names) = crowd(&mut rng, false);
        let image = render(&scene);
        for _ in 0..60 {
            let (at, radius) =
                ((point(&mut rng, 30.0) + 22.0).floor(), between(&mut rng, 0.0, 8.0));
            let shown: Vec<(f64, Pick)> = (image.bounds().pixels())
                .filter_map(|p| Some((p.as_dvec2().distance(at), *names.get(&image.get(p)?)?)))
                .filter(|&(distance, _)| distance <= radius)
                .collect();
            let nearest = shown.iter().map(|shown| shown.0).fold(f64::INFINITY, f64::min);
            match scene.pick_near(at, radius).unwrap() {
                Some(pick) => assert!(shown.contains(&(nearest, pick))),
                None => assert_eq!(shown, []),
            }
        }
    }
}

#[test]
fn glows_and_hazes_do_not_get_in_the_way() {
    let atlas = Atlas::new();
    let square = Sprite::new(block(&atlas, [8, 8], Color::WHITE));
    let mut scene = Scene::new(&atlas, [4, 4]).unwrap();
    let haze = square.tint(Color::WHITE.with_alpha(99));
    for sprite in
        [square.id(1), square.blend(Blend::Add), haze, square.tint(Color::TRANSPARENT).id(2)]
    {
        scene.draw(sprite).unwrap();
    }
    assert_eq!(scene.pick([1.0, 1.0]).unwrap(), Some(Pick::Sprite(1)));
    scene.draw(haze.id(3)).unwrap();
    assert_eq!(scene.pick([1.0, 1.0]).unwrap(), Some(Pick::Sprite(3)));
    refused(scene.pick([f64::NAN, 0.0]), &["NaN"]);
    refused(scene.pick_near([0.0, 0.0], 300.0), &["300", "256"]);
}
