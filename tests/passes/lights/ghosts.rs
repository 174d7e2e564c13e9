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
fn assert_between(
    got: &Image,
    [without, with]: [&Image; 2],
    alpha: u8,
    what: impl std::fmt::Debug,
) {
    assert!(without != with);
    for pixel in Rect::new(0, 0, got.size().x, got.size().y).pixels() {
        let [got, from, to] = [got, without, with].map(|image| f64::from(red(image, pixel)));
        let want = from + (to - from) * f64::from(alpha) / 255.0;
        assert!((got - want).abs() <= 2.0, "{got} for {want} at {pixel}, at {alpha} in {what:?}");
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
fn a_ghost_that_finds_no_room_is_still_drawn() -> Result {
    let atlas = Atlas::new();
    let mist = add(&atlas, flat([8, 8], Color::MAGENTA.with_alpha(128))).scale([2000.0; 2]);
    let seen = |lighting: Lighting| {
        render(&room(&atlas, lighting, |scene| {
            scene.set_camera(Camera::at([0.0, 0.0]).with_zoom(*limits::ZOOM.start()))?;
            scene.draw_light(Light::new(2000.0)).and(scene.draw(mist.layer(UPRIGHT)))
        }))
    };
    assert_same(&seen(night().bevel(UPRIGHT, 1)), &seen(night()), "wider than the surface");
    assert_eq!(seen(night()).get([0, 0]), Some(Color::hex(0xff7fff)));
    Ok(())
}
