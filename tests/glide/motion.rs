//! What moves, by how much, and what stays still.

use quarrel::*;

use crate::{GAP, HUD, SIZE, find, frame, screenshot, stage};

const HERO: Color = Color::hex(0xffffff);
const LABEL: Color = Color::hex(0xffff00);
const OTHER: Color = Color::hex(0x00ffff);

/// A colour that says which world pixel it is.
fn ground_at(world: IVec2) -> Color {
    Color::rgba(world.x as u8, world.y as u8, 7, 255)
}

/// Covers only what `Scene::visible` asks for, a pixel at a time, so culling is tested too.
fn draw_ground(scene: &mut Scene, layer: i32) -> Result {
    let dot = frame(scene.atlas(), [1, 1], |_| Color::WHITE)?.layer(layer);
    let pixels = scene.visible(layer)?.pixels();
    pixels.into_iter().try_for_each(|at| scene.draw(dot.at(at).tint(ground_at(at))))
}

#[test]
fn the_world_scrolls_by_screen_pixels_on_its_grid_with_no_border() -> Result {
    let atlas = Atlas::new();
    for scale in [1, 2, 3, 4, 5, 7, 12] {
        for step in -2 * scale..=2 * scale {
            let moved = IVec2::new(step, -step) + IVec2::new(-7_000_000, 3) * scale;
            let mut scene = stage(&atlas, Camera::gliding(moved.as_dvec2() / f64::from(scale)))?;
            draw_ground(&mut scene, -1)?;
            let want = Image::from_fn(SIZE * scale as u32, |at| {
                ground_at((at + moved).div_euclid(IVec2::splat(scale)))
            })?;
            let got = screenshot(&scene, want.size())?;
            assert_eq!(Difference::between(&got, &want), None, "scale {scale}, step {step}");
        }
    }
    Ok(())
}

#[test]
fn a_parallax_layer_glides_at_its_own_speed() -> Result {
    let atlas = Atlas::new();
    for step in -9..9 {
        let mut scene = stage(&atlas, Camera::gliding([f64::from(step) / 2.0, 0.0]))?;
        scene.set_layer(-1, Layer::parallax(0.5))?;
        draw_ground(&mut scene, -1)?;
        scene.draw(frame(&atlas, [1, 1], |_| OTHER)?.at([10.0, 0.0]))?;
        let got = screenshot(&scene, SIZE * 4)?;
        assert_eq!(find(&got, OTHER)[0], IVec2::new(40 - 2 * step, 0));
        assert_eq!(find(&got, ground_at(IVec2::new(10, 5)))[0], IVec2::new(40 - step, 20));
    }
    Ok(())
}

#[test]
fn the_hud_and_the_letterbox_stay_still() -> Result {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(1));
    let screen = SIZE * 3 + UVec2::new(7, 2);
    let label = frame(&atlas, [3, 2], |_| LABEL)?.layer(HUD);
    for _ in 0..50 {
        let mut scene = stage(&atlas, Camera::gliding([rng.f64() * 9.0, rng.f64() * -9.0]))?;
        draw_ground(&mut scene, -1)?;
        scene.draw(label)?;
        let got = screenshot(&scene, screen)?;
        assert_eq!(find(&got, LABEL), Rect::new(3, 1, 9, 6).pixels().collect::<Vec<_>>());
        assert_eq!(got.visible_bounds(), Fit::new(SIZE, screen).bounds());
        assert_eq!(find(&got, GAP), []);
    }
    Ok(())
}

#[test]
fn a_followed_hero_does_not_shake() -> Result {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(2));
    let hero = frame(&atlas, [2, 2], |_| HERO)?.followed(true);
    let other = frame(&atlas, [1, 1], |_| OTHER)?;
    // From the camera to the hero. Halves and sixths fall between two screen pixels at some scale.
    for lead in [SIZE.as_dvec2() / 2.0, DVec2::new(9.25, 7.0 + 1.0 / 6.0), DVec2::new(8.3, 6.9)] {
        for scale in [1, 2, 3, 5] {
            let mut first = None;
            for step in 0..60 {
                let at = match step {
                    ..20 => DVec2::new(f64::from(step) / 2.0 - 5.0, f64::from(step) / 4.0 - 2.0),
                    _ => DVec2::new(rng.f64(), rng.f64()) * 40.0 - 20.0,
                };
                let mut scene = stage(&atlas, Camera::gliding(at - lead))?;
                draw_ground(&mut scene, -1)?;
                scene.draw(other.at(at + DVec2::new(-5.0, 3.0)))?;
                scene.draw(hero.at(at))?;
                scene.draw(other.at(at + DVec2::new(5.0, -3.0)))?;
                let shown = find(&screenshot(&scene, SIZE * scale)?, HERO);
                assert_eq!(shown.len() as u32, 4 * scale * scale);
                assert!((shown[0].as_dvec2() - lead * f64::from(scale)).abs().max_element() < 0.51);
                assert_eq!(shown[0], *first.get_or_insert(shown[0]), "at {at}, scale {scale}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_followed_hero_keeps_its_place_among_y_sorted_sprites() -> Result {
    let atlas = Atlas::new();
    let hero = frame(&atlas, [4, 4], |_| HERO)?.followed(true);
    let wall = frame(&atlas, [12, 12], |_| OTHER)?.pivot([6.0, 6.0]);
    for (y, hero_pixels) in [(-1.4, 0), (-0.6, 0), (0.5, 16 * 9), (1.3, 16 * 9)] {
        let mut scene = stage(&atlas, Camera::gliding([-12.0, y - 7.0]))?;
        scene.draw(hero.at([0.0, y]))?;
        scene.draw(wall)?;
        assert_eq!(find(&screenshot(&scene, SIZE * 3)?, HERO).len(), hero_pixels, "at y = {y}");
    }
    Ok(())
}

#[test]
fn screen_canvas_and_world_convert_both_ways() -> Result {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(3));
    for round in 0..80 {
        let position = DVec2::new(rng.f64(), rng.f64()) * 200.0 - 100.0;
        let zoom = [1.0, 1.0, 2.0, 1.37, 0.61][round % 5];
        let camera = Camera { position, glide: round % 2 == 0, zoom, ..Camera::default() };
        let screen = UVec2::new(rng.u32(5..150), rng.u32(5..100));
        let mut scene = stage(&atlas, camera)?;
        draw_ground(&mut scene, -1)?;
        let (got, fit) = (screenshot(&scene, screen)?, Fit::new(SIZE, screen));
        for pixel in fit.bounds().intersection(got.bounds()).pixels() {
            let centre = pixel.as_dvec2() + 0.5;
            let world = camera.to_world(fit.to_canvas(centre));
            // An ordinary camera shows one world pixel in each canvas pixel: the one at its centre.
            let shown = camera.to_world(fit.to_canvas(centre).floor() + 0.5);
            let shown = (if camera.glide { world } else { shown } + 1e-9).floor().as_ivec2();
            assert_eq!(got.get(pixel), Some(ground_at(shown)), "{camera:?}");
            assert!(fit.to_screen(camera.to_canvas(world)).abs_diff_eq(centre, 1e-9));
        }
    }
    Ok(())
}
