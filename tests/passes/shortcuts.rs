//! The short ways to record and to draw a styled sprite, against the long ones.

use fastrand::Rng;
use quarrel::*;

use crate::{SIZE, add, assert_same, noise, picture, render};

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

/// A palette that swaps some of the image's colours.
fn dye(atlas: &Atlas, image: &Image, rng: &mut Rng) -> Palette {
    let mut colors: Vec<_> = image.pixels().iter().filter(|it| it.a == 255).take(30).collect();
    colors.sort_by_key(|color| color.to_string());
    colors.dedup();
    let swap = |&from: &Color| {
        (from, Color::hex(rng.u32(..1 << 24)).with_alpha([255, 255, 90, 0][rng.usize(..4)]))
    };
    atlas.palette_by_color(&colors.into_iter().map(swap).collect::<Vec<_>>()).unwrap()
}

/// Often at the edge of the canvas or of a limit, and sometimes past it.
fn restyled(mut sprite: Sprite, palettes: &[Palette], rng: &mut Rng) -> Sprite {
    let size = |rng: &mut Rng| match rng.u8(..12) {
        0 => [0.0, 1e-5, f64::NAN, 16_384.0][rng.usize(..4)],
        1 => between(rng, 500.0, 6000.0),
        _ => between(rng, -4.0, 4.0),
    };
    for _ in 0..rng.u8(..4) {
        sprite = match rng.u8(..7) {
            0 => sprite.scale([size(rng), size(rng)]),
            1 => sprite.pivot([10.0 * size(rng), 10.0 * size(rng)]),
            2 => sprite.palette(palettes[rng.usize(..palettes.len())]),
            3 => sprite.flash(Color::WHITE.with_alpha(rng.u8(..))),
            4 => sprite.outline(Color::BLACK.with_alpha([255, 100][rng.usize(..2)])),
            5 => sprite.blend([Blend::Add, Blend::Screen, Blend::Erase][rng.usize(..3)]),
            _ => sprite.angle(between(rng, 0.0, 7.0)),
        };
    }
    sprite.at([between(rng, -60.0, 160.0), between(rng, -60.0, 120.0)]).flip_x(rng.bool())
}

/// A sprite with an id is always recorded the long way.
#[test]
fn known_art_is_recorded_as_new_art_is() {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    let images = [[1, 1], [9, 30], [24, 17]].map(|size| noise(rng, size, true));
    let mut palettes = images.each_ref().map(|image| dye(&atlas, image, rng)).to_vec();
    palettes.push(atlas.palette_by_index(&[(1, Color::WHITE)]).unwrap());
    let arts = images.map(|image| add(&atlas, image));
    let [mut short, mut long] = [(); 2].map(|()| Scene::new(&atlas, SIZE).unwrap());
    for round in 0..300 {
        short.clear();
        long.clear();
        for _ in 0..25 {
            let sprite = restyled(arts[rng.usize(..arts.len())], &palettes, rng);
            let outcomes = [short.draw(sprite), long.draw(sprite.id(1))];
            let [got, want] = outcomes.map(|outcome| outcome.map_err(|error| error.to_string()));
            assert_eq!(got, want, "{sprite:?}");
        }
        assert_same(&render(&short), &render(&long), round);
    }
}

#[test]
fn a_flattened_figure_is_the_figure() {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(2));
    let images = [[3, 2], [9, 14], [21, 5]].map(|size| noise(rng, size, true));
    let palettes = images.each_ref().map(|image| dye(&atlas, image, rng));
    let frames = images.map(|image| add(&atlas, image).settings().frame);
    let mut flat = Scene::new(&atlas, SIZE).unwrap();
    for round in 0..300 {
        let part = |_| Part {
            frame: frames[rng.usize(..3)],
            offset: IVec2::new(rng.i32(-20..20), rng.i32(-9..9)),
            mirrored: rng.bool(),
            palette: palettes.get(rng.usize(..6)).copied(),
        };
        let parts: Vec<_> = (0..round % 9).map(part).collect();
        let sprite = restyled(Sprite::new(frames[1]), &palettes, rng).at([48.0, 32.0]);
        let sprite = sprite.source(rng.bool().then(|| Rect::new(-5, -2, 19, 11)));
        let sprite = sprite.rotation([Rotation::Nearest, Rotation::Clean][round % 2]);
        // The second draw finds the first one's copy.
        let places = [sprite, sprite.offset([7.0, 3.0])];
        flat.clear();
        let drawn = places.map(|sprite| flat.draw_flattened(sprite, &parts).is_ok());
        let want = picture(&atlas, SIZE, |scene| {
            assert_eq!(places.map(|sprite| scene.draw_figure(sprite, &parts).is_ok()), drawn);
            Ok(())
        });
        assert_same(&render(&flat), &want, round);
        if round % 7 == 0 {
            let size = atlas.size(frames[0]).unwrap();
            atlas.replace(frames[0], &noise(rng, size, true).into(), 0.0).unwrap();
        }
    }
}

/// One renderer keeps its flat texels from frame to frame, while the art under them changes.
#[test]
fn the_cpu_never_shows_stale_flat_texels() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(3));
    let image = noise(rng, [20, 20], true);
    let palette = dye(&atlas, &image, rng);
    let [body, hat] = [(); 2].map(|()| add(&atlas, image.clone()).settings().frame);
    let [mut fast, mut plain] = [Renderer::new(Mode::Cpu)?, Renderer::new(Mode::Reference)?];
    let mut scene = Scene::new(&atlas, SIZE)?;
    for round in 0..300 {
        if round % 3 == 0 {
            let frame = [body, hat][rng.usize(..2)];
            atlas.replace_rect(
                frame,
                [rng.i32(0..16), rng.i32(0..16)],
                &noise(rng, [4, 4], true),
            )?;
        }
        let dyed = Sprite::new(body).palette(palette);
        scene.clear();
        scene.draw(dyed.at([15.0, 15.0]))?;
        scene.draw(dyed.at([45.0, 15.0]).source(Rect::new(round % 5, 2, 9, 9)))?;
        let hat = Part { offset: IVec2::new(round % 2, 0), mirrored: round % 4 < 2, ..hat.into() };
        scene.draw_figure(dyed.at([50.0, 45.0]), &[body.into(), hat])?;
        assert_same(&fast.render(&scene)?, &plain.render(&scene)?, round);
    }
    Ok(())
}
