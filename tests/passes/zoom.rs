//! A zoomed canvas shows pixels of the unzoomed world, and leaves the screen's layers alone.

use fastrand::Rng;
use quarrel::*;

use crate::*;

const ZOOMS: [(i32, i32); 8] =
    [(2, 1), (3, 1), (3, 2), (4, 3), (127, 100), (4, 5), (1, 3), (40, 1)];

/// The world pixel that a canvas pixel shows, in exact fractions.
fn unzoomed(pixel: IVec2, (above, below): (i32, i32)) -> IVec2 {
    (2 * pixel + 1) * below / (2 * above)
}

#[test]
fn the_world_is_enlarged_under_an_untouched_hud_and_picked_where_it_shows() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    for ratio in ZOOMS {
        let (camera, size) =
            (Camera::at([-70.4, 13.0]), unzoomed(SIZE.as_ivec2(), ratio).as_uvec2() + 1);
        let mut sprites = crowd(&atlas, rng, 200, Rect::new(-70, 13, size.x, size.y), true);
        for (index, sprite) in sprites.iter_mut().enumerate() {
            let styles = [
                sprite.outline(Color::BLACK),
                sprite.rotation(Rotation::Clean),
                sprite.blend(Blend::Overlay),
            ];
            *sprite = styles.get(index % 6).copied().unwrap_or(*sprite).layer(index as i32 % 2);
        }
        let hud: Vec<_> =
            crowd(&atlas, rng, 9, canvas(), true).iter().map(|it| it.layer(9)).collect();
        let stage = |size: UVec2, camera: Camera| {
            let mut scene = Scene::new(&atlas, size)?;
            scene.set_background(Color::hex(0x203040));
            scene.set_layer(1, Layer::parallax(0.9))?;
            scene.set_layer(9, Layer::SCREEN)?;
            scene.set_camera(camera).map(|()| scene)
        };
        let (mut plain, zoom) = (stage(size, camera)?, f64::from(ratio.0) / f64::from(ratio.1));
        let mut zoomed = stage(SIZE, camera.with_zoom(zoom))?;
        draw_all(&mut plain, &sprites)?;
        draw_all(&mut zoomed, &sprites)?;
        for pixel in canvas().pixels().step_by(7) {
            let (center, shown) = (pixel.as_dvec2() + 0.5, unzoomed(pixel, ratio));
            assert_eq!(zoomed.pick(center)?, plain.pick(shown)?, "{pixel} at {zoom}");
            let world = (zoomed.camera().to_world(center) + 1e-9).floor().as_ivec2();
            assert!(world == shown + IVec2::new(-70, 13) && zoomed.visible(0)?.contains(world));
        }

        let world = render(&plain);
        let enlarged =
            add(&atlas, Image::from_fn(SIZE, |at| world.get(unzoomed(at, ratio)).unwrap())?);
        let mut want = stage(SIZE, Camera::default())?;
        want.draw(enlarged.pivot([0.0, 0.0]))?;
        draw_all(&mut want, &hud)?;
        draw_all(&mut zoomed, &hud)?;
        assert_same(&render(&zoomed), &render(&want), zoom);
        // The world again, over the HUD, so that a saved file needs several layers.
        zoomed.draw(sprites[3].layer(10).clip(true).angle(0.6))?;
        assert_saves(&zoomed);
    }
    Ok(())
}

#[test]
fn a_clip_rectangle_stays_in_canvas_pixels() -> Result {
    let (atlas, clip) = (Atlas::new(), Rect::new(7, 5, 31, 22));
    let dot = add(&atlas, flat([1, 1], Color::WHITE));
    for (above, below) in ZOOMS {
        let got = picture(&atlas, SIZE, |scene| {
            scene.set_camera(Camera::default().with_zoom(f64::from(above) / f64::from(below)))?;
            scene.set_clip(clip);
            scene.visible(0)?.pixels().try_for_each(|at| scene.draw(dot.at(at)))
        });
        let want = Image::from_fn(SIZE, |at| {
            if clip.contains(at) { Color::WHITE } else { Color::TRANSPARENT }
        })?;
        assert_same(&got, &want, (above, below));
    }
    Ok(())
}

#[test]
fn a_centred_camera_has_its_target_in_the_middle_and_bad_zooms_are_refused() -> Result {
    let camera = Camera::gliding([10.25, -3.0]).with_zoom(2.5).centered(SIZE);
    assert!(camera.to_canvas([10.25, -3.0]).abs_diff_eq(SIZE.as_dvec2() / 2.0, 1e-9));
    let mut scene = Scene::new(&Atlas::new(), [4000, 10])?;
    for zoom in [0.0, -1.0, f64::NAN, 257.0, 0.02] {
        let error = scene.set_camera(camera.with_zoom(zoom)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::OutOfRange && error.to_string().contains("zoom"),
            "{error}"
        );
    }
    assert_eq!(scene.camera(), Camera::default());
    Ok(())
}

#[test]
fn a_centred_camera_zooms_every_parallax_layer_about_the_middle() -> Result {
    let (atlas, hero) = (Atlas::new(), DVec2::new(400.0, -200.0));
    let (dot, middle) = (add(&atlas, flat([8, 8], Color::WHITE)), SIZE.as_dvec2() / 2.0);
    for (factor, zoom) in [(0.25, 1.0), (0.25, 2.0), (0.5, 4.0), (2.0, 0.5), (1.0, 2.0)] {
        let got = picture(&atlas, SIZE, |scene| {
            scene.set_layer(0, Layer::parallax(factor))?;
            scene.set_camera(Camera::at(hero).centered(SIZE).with_zoom(zoom))?;
            scene.draw(dot.at((hero - middle) * factor + middle))
        });
        let Rect { min, max } = got.visible_bounds();
        assert_eq!((min + max, (max - min).x), (SIZE.as_ivec2(), (8.0 * zoom) as i32));
    }
    Ok(())
}
