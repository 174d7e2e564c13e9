//! The light on a world pixel is the same however it is looked at.

use super::random::{Mix, origin, seen_by};
use super::*;

const WORLD_ONLY: Mix = Mix { translucent: false, screen: false };

fn fast(scene: &Scene) -> Image {
    Renderer::new(Mode::Cpu).unwrap().render(scene).unwrap()
}

/// The picture of all that a random scene draws.
fn whole(seed: u64) -> Result<Image> {
    Ok(fast(&seen_by(seed, WORLD_ONLY, Camera::at(origin(seed)), [130, 100])?))
}

#[test]
fn a_camera_shows_a_part_of_one_picture() -> Result {
    for seed in 0..30 {
        let (whole, corner) = (whole(seed)?, IVec2::new(seed as i32 * 3, 70 - seed as i32 * 2));
        for zoom in [1.0, 2.5, 0.75] {
            let camera = Camera::at(origin(seed) + corner.as_dvec2()).with_zoom(zoom);
            let want = Image::from_fn([30, 21], |at| {
                whole.get(corner + (middle_of(at) / zoom).as_ivec2()).unwrap()
            })?;
            assert_same(&fast(&seen_by(seed, WORLD_ONLY, camera, [30, 21])?), &want, (seed, zoom));
        }
    }
    Ok(())
}

#[test]
fn light_glides_with_the_world() -> Result {
    for seed in 0..12 {
        let (whole, quarters) = (whole(seed)?, IVec2::new(81 + seed as i32, 102 - seed as i32));
        let scene = seen_by(
            seed,
            WORLD_ONLY,
            Camera::gliding(origin(seed) + quarters.as_dvec2() / 4.0),
            [60, 40],
        )?;
        let mut canvas = Canvas::new();
        Renderer::new(Mode::Cpu)?.draw(&scene, &mut canvas)?;
        let want = Image::from_fn([240, 160], |at| whole.get((at + quarters) / 4).unwrap())?;
        assert_same(&pollster::block_on(canvas.screenshot([240, 160]))?, &want, seed);
    }
    Ok(())
}

#[test]
fn a_followed_hero_keeps_his_own_light_to_the_last_screen_pixel() -> Result {
    let (atlas, mut walls) = (Atlas::new(), Walls::new());
    walls.add_line([[0.0, -9.0], [0.0, 30.0]])?;
    let hero =
        add(&atlas, flat([6, 20], Color::MAGENTA)).pivot([3.0, 20.0]).layer(UPRIGHT).followed(true);
    for step in 0..8 {
        let (at, mut canvas) = (DVec2::new(40.0, 42.0) + f64::from(step) / 8.0, Canvas::new());
        let scene = room(&atlas, night().top_down(true), |scene| {
            scene.set_camera(Camera::gliding(at).centered(SIZE))?;
            scene.draw_walls(&walls, [0.0, 0.0])?;
            scene.draw(hero.at(at)).and(scene.draw_light(flood([-90.0, 30.0])))
        });
        Renderer::new(Mode::Cpu)?.draw(&scene, &mut canvas)?;
        let got = pollster::block_on(canvas.screenshot(SIZE * 4))?;
        assert_eq!(got.pixels().iter().filter(|&&it| it == Color::MAGENTA).count(), 6 * 20 * 16);
        // Beside his head, the ground is in shadow right up to him.
        assert!((0..96 * 4).all(|x| got.get([x, 14 * 4]) != Some(Color::WHITE) || x < 40));
    }
    Ok(())
}

#[test]
fn the_game_is_told_the_light_that_the_picture_has() -> Result {
    let mut rng = Rng::with_seed(8);
    for seed in 0..15 {
        let near = seen_by(seed, WORLD_ONLY, Camera::at(origin(seed)), [130, 100])?;
        let far = seen_by(seed, WORLD_ONLY, Camera::at(origin(seed) + 900.0), [9, 9])?;
        _ = near.list();
        for _ in 0..20 {
            let at = origin(seed) + DVec2::new(rng.f64() * 130.0, rng.f64() * 100.0);
            assert_eq!(near.light_at(at)?, far.light_at(at)?, "seed {seed} at {at}");
        }
    }
    let (atlas, mut walls) = (Atlas::new(), Walls::new());
    walls.add_line([[30.0, 20.0], [35.0, 40.0]])?;
    let scene = room(&atlas, Lighting::new(Color::hex(0x202020)).bands(9).dither(1.0), |scene| {
        scene
            .draw_walls(&walls, [0.0, 0.0])
            .and(scene.draw_light(Light::new(70.0).at([9.0, 30.0]).intensity(0.8).softness(5.0)))
    });
    let got = render(&scene);
    for pixel in canvas().pixels() {
        assert_eq!(
            (scene.light_at(middle_of(pixel))?[0] * 255.0).round(),
            f64::from(red(&got, pixel))
        );
    }
    Ok(())
}

#[test]
fn a_saved_scene_keeps_its_lighting() -> Result {
    let folder = tempfile::tempdir().unwrap();
    // The last ones have rare figures: clipped casters whose parts stick out, and hidden glow.
    for seed in (0..42).chain([211, 256, 497, 709, 786, 844, 1185, 1264, 1960, 2000, 2327]) {
        let (scene, path) = (random::scene(seed, seed % 4 != 0)?, folder.path().join("saved.json"));
        scene.save(&path)?;
        assert_same(&fast(SceneFile::open(&path)?.record()?), &fast(&scene), seed);
    }
    Ok(())
}

#[test]
fn a_wall_as_long_as_the_world_is_saved_wherever_the_camera_is() -> Result {
    let (far, mut walls) = (DVec2::X * 8e6, Walls::new());
    walls.add_line([[-limits::WORLD, 30.0], [limits::WORLD, 30.0]])?;
    assert_saves(&room(&Atlas::new(), night(), |scene| {
        scene.set_camera(Camera::at(far))?;
        scene.draw_walls(&walls, far / -99.0).and(scene.draw_light(flood(far)))
    }));
    Ok(())
}

#[test]
fn lighting_changes_nothing_that_is_picked() {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(9));
    let sprites: Vec<_> =
        crowd(&atlas, &mut rng, 40, canvas(), true).iter().map(|it| it.layer(UPRIGHT)).collect();
    let mut batch = Batch::new(&atlas);
    sprites[..20].iter().for_each(|&sprite| batch.add(sprite).unwrap());
    let [lit, plain] = [Some(night().top_down(true)), None].map(|lighting| {
        picks(&room(&atlas, night(), |scene| {
            scene
                .set_lighting(lighting)
                .and(scene.draw_batch(&batch, UPRIGHT))
                .and(draw_all(scene, &sprites[20..]))
        }))
    });
    assert!(lit == plain && lit.iter().any(Option::is_some));
}

#[test]
fn an_effect_on_layers_reads_them_lit_and_is_not_lit_again() -> Result {
    let same =
        Effect::new("same", "fn effect(texel: Texel) -> vec4f { return source(texel.at); }")?;
    for (seed, layers) in [(0, i32::MIN..=i32::MAX), (1, i32::MIN..=1), (3, 1..=2), (4, 2..=9)] {
        let mut scene = seen_by(seed, WORLD_ONLY, Camera::at(origin(seed)), [130, 100])?;
        scene.filter_layers(layers, &same)?;
        assert_same(&fast(&scene), &whole(seed)?, seed);
    }
    Ok(())
}
