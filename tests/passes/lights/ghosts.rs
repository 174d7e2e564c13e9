//! A translucent sprite and what shows through it each take their own light.

use super::*;

/// Two lights, and a shadow along the rows from 20 to 30.
fn yard(atlas: &Atlas, lighting: Lighting, draw: impl FnOnce(&mut Scene) -> Result) -> Scene {
    room(atlas, lighting, |scene| {
        let mut walls = Walls::new();
        walls.add_line([[0.0, 20.0], [0.0, 30.0]])?;
        scene.draw_walls(&walls, [0.0, 0.0])?;
        scene.draw_light(flood([-100.0, 25.0]).intensity(0.7).height(30.0))?;
        scene.draw_light(Light::new(60.0).at([70.0, 50.0]).intensity(0.3))?;
        draw(scene)
    })
}

fn hero(atlas: &Atlas, rng: &mut Rng, has_normals: bool) -> Result<Sprite> {
    let hero = add(atlas, noise(rng, [14, 24], false)).pivot([7.0, 24.0]).layer(UPRIGHT);
    if has_normals {
        let normals = add(atlas, noise(rng, [14, 24], false));
        atlas.set_normals(&[hero.settings().frame], &[normals.settings().frame])?;
    }
    Ok(hero)
}

/// Each pixel must be `alpha` of the way from `without` to `with`, but for three roundings.
#[track_caller]
fn assert_between(got: &Image, ends: [&Image; 2], alpha: u8, what: impl std::fmt::Debug) {
    assert_between_within(2.0, got, ends, alpha, what);
}

#[track_caller]
fn assert_between_within(
    allowed: f64,
    got: &Image,
    [without, with]: [&Image; 2],
    alpha: u8,
    what: impl std::fmt::Debug,
) {
    assert!(without != with);
    for pixel in Rect::new(0, 0, got.size().x, got.size().y).pixels() {
        let [got, from, to] = [got, without, with].map(|image| f64::from(red(image, pixel)));
        let want = from + (to - from) * f64::from(alpha) / 255.0;
        assert!(
            (got - want).abs() <= allowed,
            "{got} for {want} at {pixel}, at {alpha} in {what:?}"
        );
    }
}

#[test]
fn a_hero_fades_evenly_from_his_own_light_to_that_of_what_is_behind_him() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(20));
    let lightings = [night().top_down(true), night().bevel(UPRIGHT, 3), night()];
    for round in 0..12 {
        let lighting = &lightings[round % 3];
        let hero = hero(&atlas, &mut rng, round % 3 == 2 || round > 5)?;
        let hero = match round / 3 {
            0 => hero.at([40.0, 40.0]),
            1 => hero.at([2.0, 28.0]).outline(Color::MAGENTA).flip_x(true),
            2 => hero.at([50.0, 70.0]).angle(0.6).scale([2.0, 2.5]),
            _ => hero.at([60.0, 27.0]).flash(Color::WHITE.with_alpha(80)),
        };
        // Another ghost is behind him.
        let other = hero.offset([3.0, 0.0]).sort_offset(-9).tint(Color::WHITE.with_alpha(200));
        let seen = |alpha: u8| {
            let hero = hero.tint(Color::hex(0xe0c0a0).with_alpha(alpha));
            yard(&atlas, lighting.clone(), |scene| draw_all(scene, &[other, hero]))
        };
        let ends = [0, 255].map(|alpha| render(&seen(alpha)));
        for alpha in [1, 90, 128, 250, 254] {
            assert_between(&render(&seen(alpha)), ends.each_ref(), alpha, round);
        }
        assert_saves(&seen(128));
    }
    Ok(())
}

#[test]
fn it_is_the_same_however_he_is_made_translucent() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(21));
    let (art, half) = (noise(&mut rng, [14, 24], false), Color::WHITE.with_alpha(128));
    let thinned = |at| art.get(at).map(|it| it.with_alpha(it.a.min(128))).unwrap_or_default();
    let (faint, at) = (Image::from_fn([14, 24], thinned)?, DVec2::new(40.0, 40.0));
    let [hero, faint] =
        [art, faint].map(|it| add(&atlas, it).pivot([7.0, 24.0]).at(at).layer(UPRIGHT));
    let fade = "fn effect(texel: Texel) -> vec4f { return source(texel.at) * vec4(1.0, 1.0, 1.0, 0.502); }";
    let (fade, mut batch, mut pool) =
        (Effect::new("fade", fade)?, Batch::new(&atlas), Pool::new(&atlas, 1)?);
    batch.add(hero.tint(half))?;
    let look = pool.add_look(Sprite::new(hero.settings().frame).pivot([7.0, 24.0]).tint(half))?;
    pool.spawn(0.0, Shot::new(look).at(at))?;
    let ways: [&dyn Fn(&mut Scene) -> Result; 5] = [
        &|scene| scene.draw(faint),
        &|scene| scene.draw_figure(hero, &[faint.settings().frame.into()]),
        &|scene| scene.draw_with(&fade, hero),
        &|scene| scene.draw_batch(&batch, UPRIGHT),
        &|scene| scene.draw_pool(&pool, 0.0, UPRIGHT),
    ];
    for lighting in [night().top_down(true), night().top_down(true).bevel(UPRIGHT, 3)] {
        let seen =
            |draw: &dyn Fn(&mut Scene) -> Result| render(&yard(&atlas, lighting.clone(), draw));
        let ends = [seen(&|_| Ok(())), seen(&|scene| scene.draw(hero))];
        (0..)
            .zip(ways)
            .for_each(|(index, way)| assert_between(&seen(way), ends.each_ref(), 128, index));
    }
    Ok(())
}

#[test]
fn an_additive_hero_adds_himself_in_his_own_light() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(22));
    let hero = hero(&atlas, &mut rng, true)?.at([40.0, 40.0]);
    let seen = |background: u32, sprites: &[Sprite]| {
        render(&yard(&atlas, night().top_down(true), |scene| {
            scene.set_background(Color::hex(background));
            draw_all(scene, sprites)
        }))
    };
    let (ground, alone) = (add(&atlas, seen(0x909090, &[])), add(&atlas, seen(0, &[hero])));
    for blend in [Blend::Add, Blend::Screen] {
        let layers = [ground, alone.blend(blend)].map(|it| it.pivot([0.0, 0.0]));
        let want = picture(&atlas, SIZE, |scene| draw_all(scene, &layers));
        assert_near(&seen(0x909090, &[hero.blend(blend)]), &want, 1, blend);
    }
    Ok(())
}

#[test]
fn he_fades_evenly_under_a_camera_that_glides_and_zooms() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(23));
    let hero = hero(&atlas, &mut rng, true)?.at([30.3, 36.6]).id(7);
    for (zoom, followed) in [(1.0, false), (1.0, true), (1.5, false), (0.4, true)] {
        let seen = |alpha: u8| -> Result<Image> {
            let mut scene = room(&atlas, night().top_down(true), |_| Ok(()));
            scene.set_camera(Camera::gliding([0.3, 0.6]).with_zoom(zoom))?;
            scene.draw_light(Light::new(40.0).at([20.0, 44.0]))?;
            scene.draw(hero.followed(followed).tint(Color::WHITE.with_alpha(alpha)))?;
            let picked = scene.pick_near(DVec2::new(30.0, 25.0) * zoom, 3.0)?;
            assert_eq!(picked, (alpha != 0).then_some(Pick::Sprite(7)));
            on_screen(&scene)
        };
        assert_between(&seen(200)?, [&seen(0)?, &seen(255)?], 200, (zoom, followed));
    }
    Ok(())
}

#[test]
fn a_roof_fades_evenly_over_him_and_keeps_the_light_of_the_ground() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(24));
    let roof = add(&atlas, noise(&mut rng, [40, 40], false)).at([40.0, 30.0]).layer(UPRIGHT + 1);
    let sun = Sun::new(0.6, 1.5).intensity(0.2);
    let lightings = [night().top_down(true), night().bevel(UPRIGHT, 3).sun(sun), night()];
    for round in 0..9 {
        let hero = hero(&atlas, &mut rng, round % 3 == 2)?.at([40.0, 40.0]);
        let hero = hero.tint(Color::hex(0xd0d0d0).with_alpha([255, 255, 128][round / 3]));
        let seen = |alpha: u8| {
            let (roof, mut batch) =
                (roof.tint(Color::hex(0xd0d0d0).with_alpha(alpha)), Batch::new(&atlas));
            yard(&atlas, lightings[round % 3].clone().brightest(1.0), |scene| match round / 3 {
                1 => scene.draw(hero).and(batch.add(roof)).and(scene.draw_batch(&batch, 2)),
                _ => draw_all(scene, &[hero, roof]),
            })
        };
        let ends = [0, 255].map(|alpha| render(&seen(alpha)));
        for alpha in [1, 90, 128, 254] {
            assert_between(&render(&seen(alpha)), ends.each_ref(), alpha, round);
        }
        assert_saves(&seen(128));
    }
    Ok(())
}

#[test]
fn he_fades_evenly_under_fog_and_under_a_glow() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(25));
    let hero = hero(&atlas, &mut rng, true)?.at([40.0, 40.0]);
    let fog = add(&atlas, flat([60, 60], Color::hex(0x606060).with_alpha(120))).at([40.0, 30.0]);
    for blend in [Blend::Normal, Blend::Add, Blend::Multiply] {
        let seen = |alpha: u8| {
            let sprites =
                [hero.tint(Color::hex(0xb0b0b0).with_alpha(alpha)), fog.blend(blend).layer(2)];
            render(&yard(&atlas, night().top_down(true), |scene| {
                scene.set_background(Color::hex(0x909090));
                draw_all(scene, &sprites)
            }))
        };
        for alpha in [128, 254] {
            // The fog is rounded twice more.
            assert_between_within(3.0, &seen(alpha), [&seen(0), &seen(255)], alpha, blend);
        }
    }
    Ok(())
}

#[test]
fn what_only_brightens_never_darkens_him_and_in_even_light_standing_changes_nothing() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(28));
    let hero = hero(&atlas, &mut rng, false)?.at([40.0, 40.0]);
    let film = add(&atlas, noise(&mut rng, [40, 50], true)).at([40.0, 30.0]).layer(UPRIGHT + 1);
    let seen = |sprites: &[Sprite]| {
        render(&yard(&atlas, night().top_down(true), |scene| draw_all(scene, sprites)))
    };
    let alone = seen(&[hero]);
    for blend in [Blend::Add, Blend::Screen, Blend::Lighten, Blend::ColorDodge] {
        let got = seen(&[hero, film.blend(blend)]);
        for at in canvas().pixels() {
            assert!(red(&got, at) >= red(&alone, at).saturating_sub(1), "{blend:?} at {at}");
        }
    }
    for blend in [Blend::Normal, Blend::Add, Blend::Screen, Blend::Multiply, Blend::Overlay] {
        let [standing, lying] = [true, false].map(|top_down| {
            render(&room(&atlas, night().top_down(top_down), |scene| {
                scene.draw_light(flood([40.0, 30.0]).intensity(1.7))?;
                draw_all(scene, &[hero, film.blend(blend)])
            }))
        });
        assert_same(&standing, &lying, blend);
    }
    Ok(())
}

#[test]
fn a_white_hero_in_the_dark_shows_all_of_a_glow_that_is_in_the_light() -> Result {
    let atlas = Atlas::new();
    let [white, glow, mapped, map, veil] = [0xffffff, 0x808080, 0x808080, 0, 0x404040]
        .map(|it| add(&atlas, flat([9, 30], Color::hex(it))));
    atlas.set_glow(&[mapped.settings().frame], &[map.settings().frame])?;
    let white = white.pivot([4.0, 30.0]).at([40, 40]).layer(UPRIGHT);
    let [glow, mapped, veil] =
        [glow, mapped, veil.lit(false)].map(|it| it.at([40, 25]).blend(Blend::Add).layer(2));
    let cases: [(&[Sprite], u8); 5] = [
        (&[white, glow], 0x80),
        (&[white.tint(Color::WHITE.with_alpha(254)), glow], 0x80),
        (&[white, glow.blend(Blend::Screen)], 0x80),
        (&[white, mapped], 0x80),
        (&[white, glow, veil], 0xc0),
    ];
    for (index, (sprites, want)) in cases.into_iter().enumerate() {
        let got = render(&room(&atlas, night().top_down(true), |scene| {
            scene.draw_light(Light::new(8.0).falloff(Falloff::None).at([40.0, 15.0]))?;
            draw_all(scene, sprites)
        }));
        assert!(red(&got, [40, 15]).abs_diff(want) <= 3, "{} in case {index}", red(&got, [40, 15]));
    }
    Ok(())
}

/// The same texels are shown at any zoom, whichever kind of tray a ghost is lit on.
#[test]
fn a_crowd_fades_evenly_at_any_zoom() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(26));
    let heroes = [hero(&atlas, &mut rng, false)?, hero(&atlas, &mut rng, true)?];
    let same =
        Effect::new("same", "fn effect(texel: Texel) -> vec4f { return source(texel.at); }")?;
    for (round, zoom) in [0.9, 0.5, 0.37, 0.11, 1.0 / 64.0].into_iter().enumerate() {
        let view = SIZE.as_dvec2() / zoom;
        let point = |rng: &mut Rng| DVec2::new(rng.f64(), rng.f64()) * view;
        let mut crowd: Vec<_> = (0..60)
            .map(|index| heroes[index % 2].at(point(&mut rng)).scale(0.7 / zoom).id(index as u64))
            .collect();
        crowd[1..].iter_mut().step_by(3).for_each(|it| *it = it.angle(rng.f64()));
        let lights: Vec<_> = (0..6).map(|_| Light::new(30.0 / zoom).at(point(&mut rng))).collect();
        // The first of them fades, among others that are opaque or half faded.
        let seen = |alpha: u8| {
            let mut scene = room(&atlas, night().top_down(true).brightest(1.0), |_| Ok(()));
            scene.set_camera(Camera::at([0.0, 0.0]).with_zoom(zoom))?;
            scene.draw_light(flood(view / 2.0).intensity(0.3))?;
            lights.iter().try_for_each(|&light| scene.draw_light(light))?;
            for (index, sprite) in crowd.iter().enumerate() {
                let (sprite, alpha) = match index {
                    0 => (sprite.at(view * 0.5), alpha),
                    _ => (*sprite, if index % 5 == 0 { 255 } else { 128 }),
                };
                let sprite = sprite.sort_offset(if index == 0 { 0 } else { -(view.y as i32) / 8 });
                scene.draw(sprite.tint(Color::WHITE.with_alpha(alpha)))?;
            }
            if round % 2 == 1 {
                scene.filter_layers(..=UPRIGHT, &same)?;
            }
            Ok::<_, Error>(scene)
        };
        let (ends, half) = ([render(&seen(0)?), render(&seen(255)?)], seen(128)?);
        assert_between(&render(&half), ends.each_ref(), 128, zoom);
        assert!(picks(&half) == picks(&seen(255)?), "{zoom}");
        assert_saves(&half);
    }
    Ok(())
}

#[test]
fn one_that_is_wider_than_any_surface_keeps_its_own_light() -> Result {
    let atlas = Atlas::new();
    let mist = add(&atlas, flat([8, 8], Color::MAGENTA)).scale([1200.0, 0.5]).pivot([0.0, 8.0]);
    let seen = |alpha: u8| -> Result<Image> {
        let mut scene = Scene::new(&atlas, [320, 180])?;
        scene.set_layer(UPRIGHT, Layer::Y_SORTED)?;
        scene.set_background(Color::WHITE);
        scene.set_lighting(night().top_down(true))?;
        scene.set_camera(Camera::at([0.0, 0.0]).with_zoom(*limits::ZOOM.start()))?;
        scene.draw_light(Light::new(200.0).at([9000.0, 200.0]))?;
        scene.draw(mist.at([0.0, 226.0]).layer(UPRIGHT).tint(Color::WHITE.with_alpha(alpha)))?;
        Ok(render(&scene))
    };
    assert_between(&seen(128)?, [&seen(0)?, &seen(255)?], 128, "mist");
    Ok(())
}

#[test]
fn a_pile_that_takes_several_surfaces_hides_nothing_of_the_lowest_light() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(27));
    // Only the corners of these are not void, so they lie on the hero and leave him to be seen.
    let corners =
        |at: IVec2| if at.x % 79 + at.y % 59 == 0 { Color::WHITE } else { Color::TRANSPARENT };
    let frame = add(&atlas, Image::from_fn([80, 60], corners)?).at([45.0, 32.0]).sort_offset(30);
    let pile = [frame.layer(UPRIGHT).tint(Color::WHITE.with_alpha(1)); 600];
    let hero = hero(&atlas, &mut rng, true)?.at([40.0, 40.0]);
    let seen = |alpha: u8| {
        render(&yard(&atlas, night().top_down(true), |scene| {
            scene.draw(hero.tint(Color::WHITE.with_alpha(alpha))).and(draw_all(scene, &pile))
        }))
    };
    assert_between(&seen(128), [&seen(0), &seen(255)], 128, "a pile");
    Ok(())
}
