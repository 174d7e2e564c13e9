//! Picking equals the picture.

use std::cmp::Reverse;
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

/// Large art that is mostly void or faint, with a few specks, drawn in any way at all.
fn sparse(rng: &mut Rng, atlas: &Atlas) -> Drawing {
    let mut frame = || {
        let size = IVec2::new(rng.i32(20..110), rng.i32(20..110));
        let mut specks = vec![IVec2::ZERO, size - 1];
        specks.extend((0..rng.u8(..6)).map(|_| size.map(|side| rng.i32(0..side))));
        let (haze, radius) = ([0, 0, 0, 1, 200][rng.usize(..5)], [1, 1, 2, 9][rng.usize(..4)]);
        let color =
            |at: IVec2| match specks.iter().any(|it| it.distance_squared(at) < radius * radius) {
                true => [Color::WHITE, Color::BLACK][(at.x % 2) as usize],
                false => Color::WHITE.with_alpha(haze),
            };
        atlas.add_frame(&Image::from_fn(size.as_uvec2(), color).unwrap().into(), 0.0).unwrap()
    };
    let frames = [frame(), frame()];
    let Drawing { mut sprite, mut parts } = Drawing::random(rng, atlas);
    parts.iter_mut().zip(frames).for_each(|(part, frame)| part.frame = frame);
    if rng.u8(..6) == 0 {
        sprite =
            sprite.palette(atlas.palette_by_color(&[(Color::WHITE, Color::TRANSPARENT)]).unwrap());
    }
    if rng.u8(..5) == 0 {
        sprite = sprite.source(Rect::new(3, 2, 17, 18));
    }
    let tint = Color::WHITE.with_alpha([255, 255, 255, 100, 1, 0][rng.usize(..6)]);
    let blend = [Blend::Normal, Blend::Inside, Blend::Erase][rng.usize(..8).saturating_sub(5)];
    Drawing { sprite: sprite.frame(frames[0]).tint(tint).blend(blend), parts }
}

/// The plain way is to pick at each pixel by itself, which skips nothing.
#[test]
fn a_wide_finger_picks_what_single_pixels_do() {
    let (mut rng, mut outcomes) = (Rng::with_seed(17), [0; 2]);
    for round in 0..40 {
        let (atlas, canvas) = (Atlas::new(), Rect::new(0, 0, 70, 60));
        let mut scene = Scene::new(&atlas, canvas.size()).unwrap();
        let (zoom, glide) = ([1.0, 1.0, 2.3, 0.6][round % 4], round % 3 == 0);
        let position = point(&mut rng, 6.0) - 30.0 / zoom;
        scene.set_camera(Camera { position, zoom, glide, ..Camera::default() }).unwrap();
        // An id's tens are its sprite's place from the back, and its units tell apart a surface's.
        let mut surface = Surface::new(&atlas, [50, 50]).unwrap();
        let inner = [(); 3].map(|()| (sparse(&mut rng, &atlas), point(&mut rng, 25.0) + 25.0));
        let draw_inner = |view: &mut Scene| {
            for (id, (drawing, at)) in (30..).zip(&inner) {
                drawing.draw(view, |sprite| sprite.at(*at).id(id));
            }
            Ok(())
        };
        surface.draw(draw_inner).unwrap();
        let drawings = [(); 3].map(|()| sparse(&mut rng, &atlas));
        for place in 0..7 {
            let (at, angle, named) = (point(&mut rng, 30.0), rng.f64() * 7.0, rng.bool());
            match place {
                3 => scene.draw(Sprite::new(surface.frame()).at(at).angle(angle)).unwrap(),
                _ => drawings[rng.usize(..3)].draw(&mut scene, |sprite| match named {
                    true => sprite.at(at).id(10 * place),
                    false => sprite.at(at).angle(angle),
                }),
            }
        }
        let within = DVec2::new(rng.f64(), rng.f64());
        let id_at = |pixel: IVec2| match scene.pick(pixel.as_dvec2() + within).unwrap()? {
            Pick::Sprite(id) => Some((pixel, id)),
            Pick::Shot(_) => unreachable!(),
        };
        let shown: Vec<_> = canvas.pixels().filter_map(id_at).collect();
        for _ in 0..60 {
            let (at, radius) =
                ((point(&mut rng, 45.0) + 32.0).as_ivec2(), between(&mut rng, 8.0, 50.0));
            let distance = |pixel: IVec2| f64::from(pixel.distance_squared(at));
            let near = shown.iter().filter(|(pixel, _)| distance(*pixel) <= radius * radius);
            let want =
                near.min_by_key(|(pixel, id)| (pixel.distance_squared(at), Reverse(id / 10)));
            let got = scene.pick_near(at.as_dvec2() + within, radius).unwrap();
            assert_eq!(got, want.map(|&(_, id)| Pick::Sprite(id)), "{round}: {at} within {radius}");
            outcomes[usize::from(got.is_some())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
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
