//! Any number of planes, against a scene that is drawn at the screen's own resolution.

use fastrand::Rng;
use quarrel::*;

use crate::{frame, screenshot};

const SIZE: UVec2 = UVec2::new(60, 40);
const SCALE: f64 = 4.0;

/// Sprites on many layers, some of them followed, under a gliding camera. With `enlarged`, each is
/// instead put where it should be seen, on a canvas of the screen's size.
fn party(seed: u64, count: u32, blends: &[(Blend, u8)], enlarged: bool) -> Result<Scene> {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(seed));
    let mut noise = |size| {
        frame(&atlas, size, |_| {
            Color::hex(rng.u32(..1 << 24)).with_alpha(255 * u8::from(rng.u8(..5) != 0))
        })
    };
    let art = [noise([3, 3])?, noise([9, 4])?, noise([70, 2])?];
    let mut scene = Scene::new(&atlas, SIZE * if enlarged { SCALE as u32 } else { 1 })?;
    scene.set_background(Color::hex(0x304050));
    let camera = DVec2::new(rng.f64(), rng.f64()) * 9.0;
    let (factor, fraction) = (|layer: i32| f64::from(layer % 7) / 4.0, DVec2::new(0.3, -0.2));
    if !enlarged {
        scene.set_camera(Camera::gliding(camera))?;
        (0..40).try_for_each(|layer| scene.set_layer(layer, Layer::parallax(factor(layer))))?;
    }
    for _ in 0..count {
        let (layer, followed, (blend, alpha)) =
            (rng.i32(0..40), rng.bool(), blends[rng.usize(..blends.len())]);
        let at = DVec2::new(rng.i32(-9..70).into(), rng.i32(-9..50).into())
            + fraction * f64::from(followed);
        let sprite =
            art[rng.usize(..3)].layer(layer).blend(blend).tint(Color::WHITE.with_alpha(alpha));
        let clip = Rect::new(rng.i32(0..20), rng.i32(0..20), 30, 15);
        let clip = if enlarged {
            Rect { min: clip.min * SCALE as i32, max: clip.max * SCALE as i32 }
        } else {
            clip
        };
        scene.set_clip((rng.u8(..4) == 0).then_some(clip));
        scene.draw(match enlarged {
            true => sprite.at((at - camera * factor(layer)) * SCALE).scale([SCALE; 2]),
            false => sprite.at(at).followed(followed),
        })?;
    }
    Ok(scene)
}

fn worst_difference(seed: u64, count: u32, blends: &[(Blend, u8)]) -> Result<u8> {
    let size = SIZE * SCALE as u32;
    let got = screenshot(&party(seed, count, blends, false)?, size)?;
    let want = screenshot(&party(seed, count, blends, true)?, size)?;
    let channels = |picture: &Image| bytemuck::cast_slice::<_, u8>(picture.pixels()).to_vec();
    Ok(channels(&got).iter().zip(channels(&want)).map(|(a, b)| a.abs_diff(b)).max().unwrap_or(0))
}

#[test]
fn thousands_of_planes_are_exact_with_opaque_art_light_and_the_further_modes() -> Result {
    use Blend::*;
    let blends =
        [(Normal, 255), (Normal, 255), (Add, 70), (Overlay, 200), (ColorDodge, 9), (Erase, 0)];
    for (seed, count) in (0..).zip([5, 30, 30, 200, 200, 5000]) {
        assert_eq!(worst_difference(seed, count, &blends)?, 0, "seed {seed}");
    }
    Ok(())
}

#[test]
fn glows_and_shadows_on_any_number_of_planes_differ_only_by_rounding() -> Result {
    use Blend::*;
    let blends = [(Normal, 255), (Normal, 130), (Add, 255), (Multiply, 200), (Screen, 160)];
    for (seed, count) in (0..).zip([30, 200, 200, 3000]) {
        assert!(worst_difference(seed, count, &blends)? <= 3, "seed {seed}");
    }
    Ok(())
}

#[test]
fn picking_gives_what_each_screen_pixel_shows_from_any_point_in_it() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    let dot = frame(&atlas, [3, 2], |_| Color::WHITE)?;
    for round in 0..24 {
        let (mut scene, scale) = (Scene::new(&atlas, [16, 12])?, rng.u32(1..7));
        let zoom = [1.0, 1.7, 0.8][round % 3];
        scene.set_camera(
            Camera::gliding([rng.f64(), f64::from(rng.u8(..4)) / 4.0]).with_zoom(zoom),
        )?;
        scene.set_layer(1, Layer::SCREEN)?;
        for id in 1..12 {
            let sprite =
                dot.at([rng.f64() * 14.0, rng.f64() * 10.0]).tint(Color::hex(id)).id(id.into());
            scene.set_clip((id % 3 == 0).then_some(Rect::new(3, 2, 9, 7)));
            scene.draw(sprite.layer(rng.i32(0..2)).followed(rng.bool()))?;
        }
        let (got, fit) = (
            screenshot(&scene, scene.size() * scale)?,
            Fit::new(scene.size(), scene.size() * scale),
        );
        for pixel in got.bounds().pixels() {
            let want = got
                .get(pixel)
                .filter(|color| color.a != 0)
                .map(|color| Pick::Sprite(color.b.into()));
            for within in [0.0, 0.5, 0.99] {
                assert_eq!(
                    scene.pick(fit.to_canvas(pixel.as_dvec2() + within))?,
                    want,
                    "round {round}, {pixel}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_zooming_edge_moves_by_screen_pixels() -> Result {
    let atlas = Atlas::new();
    let wall = frame(&atlas, [40, 40], |_| Color::WHITE)?.at([10.0, 0.0]);
    for step in 0..80 {
        let (mut scene, zoom) = (Scene::new(&atlas, [30, 4])?, 0.9 + f64::from(step) / 73.0);
        scene.set_camera(Camera::gliding([0.21, 0.0]).with_zoom(zoom))?;
        scene.draw(wall)?;
        let edge = screenshot(&scene, scene.size() * 6)?.visible_bounds().min.x;
        assert!((f64::from(edge) - 9.79 * zoom * 6.0).abs() <= 0.501, "{edge} at {zoom}");
    }
    Ok(())
}

#[test]
fn a_frame_past_the_limits_on_planes_is_drawn_as_under_an_ordinary_camera() -> Result {
    let atlas = Atlas::new();
    let dot = frame(&atlas, [1, 1], |_| Color::WHITE)?;
    let mut scene = Scene::new(&atlas, [8, 8])?;
    scene.set_camera(Camera::gliding([0.4, 0.4]))?;
    for index in 0..=limits::PLANE_DEPTH as u32 + 1 {
        scene.draw(
            dot.at([4.25, 4.0]).tint(Color::hex(index)).followed(index % 2 == 0).id(index.into()),
        )?;
    }
    let flat = Renderer::new(Mode::Cpu)?.render(&scene)?;
    let top = Some(Pick::Sprite(limits::PLANE_DEPTH as u64 + 1));
    assert_eq!([scene.pick([3.9, 3.9])?, scene.pick([4.9, 4.9])?], [None, top]);
    assert_eq!(
        screenshot(&scene, UVec2::splat(24))?,
        Image::from_fn([24, 24], |at| flat.get(at / 3).unwrap())?
    );
    Ok(())
}

#[test]
fn the_window_golden_sees_a_fraction_of_a_pixel() -> Result {
    let (folder, screen) = (tempfile::tempdir()?, SIZE * 4 + 6);
    let (path, scene) =
        (folder.path().join("window.png"), party(1, 50, &[(Blend::Normal, 255)], false)?);
    let shown = screenshot(&scene, screen)?;
    Image::from_fn(screen, |at| shown.get(at).unwrap().with_alpha(255))?.save(&path)?;
    check_window_golden(&scene, screen, &path)?;
    if std::env::var_os("QUARREL_UPDATE_GOLDENS").is_none() {
        let flat = Renderer::new(Mode::Cpu)?.render(&scene)?;
        Image::from_fn(screen, |at| {
            flat.get((at - 3).div_euclid(IVec2::splat(4))).unwrap_or(Color::BLACK)
        })?
        .save(&path)?;
        assert!(check_window_golden(&scene, screen, &path).is_err());
    }
    Ok(())
}

#[test]
fn a_world_that_is_mostly_empty_takes_no_room_when_zoomed_far_out() -> Result {
    let atlas = Atlas::new();
    let block = frame(&atlas, [32, 32], |_| Color::WHITE)?;
    let mut scene = Scene::new(&atlas, [320, 180])?;
    scene.set_background(Color::BLACK);
    scene.set_camera(Camera::gliding([16.0, 0.0]).with_zoom(1.0 / 64.0))?;
    for at in [[64.0, 64.0], [20_000.0, 11_008.0]] {
        scene.draw(block.at(at))?;
    }
    // Were all 236 million pixels in view drawn, they would pass the limit and not glide.
    let white = crate::find(&screenshot(&scene, scene.size() * 4)?, Color::WHITE);
    let blocks = [Rect::new(3, 4, 2, 2), Rect::new(1249, 688, 2, 2)];
    assert_eq!(white, blocks.into_iter().flat_map(Rect::pixels).collect::<Vec<_>>());
    Ok(())
}
