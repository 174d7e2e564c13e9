//! What is unlit lies on lit art as it would on a picture of that art.

use super::*;

#[test]
fn an_unlit_sprite_is_blended_with_the_lit_picture() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(11));
    let floor = Image::from_fn(SIZE, |_| Color::hex(rng.u32(..1 << 24)))?;
    let [floor, veil] =
        [floor, noise(&mut rng, SIZE, true)].map(|it| add(&atlas, it).pivot([0.0, 0.0]));
    let glow = add(&atlas, noise(&mut rng, SIZE, false)).settings().frame;
    for (round, intensity) in [0.3_f64, 0.6, 1.0, 1.7, 3.0, 0.5, 2.0].into_iter().enumerate() {
        if round == 5 {
            atlas.set_glow(&[floor.settings().frame], &[glow])?;
        }
        let light = flood([9.0, 9.0]).intensity(intensity);
        let lit = dark(&atlas, |scene| scene.draw(floor).and(scene.draw_light(light)));
        let lit = add(&atlas, lit).pivot([0.0, 0.0]);
        for blend in [Blend::Normal, Blend::Add, Blend::Multiply, Blend::Screen] {
            let (veil, mut batch) = (veil.blend(blend), Batch::new(&atlas));
            batch.add(veil.lit(false))?;
            let want = picture(&atlas, SIZE, |scene| draw_all(scene, &[lit, veil]));
            for way in ["a sprite", "a batch", "the screen"] {
                let got = dark(&atlas, |scene| {
                    scene.set_layer(9, Layer::SCREEN)?;
                    scene.draw(floor).and(scene.draw_light(light))?;
                    match way {
                        "a sprite" => scene.draw(veil.lit(false)),
                        "a batch" => scene.draw_batch(&batch, 0),
                        _ => scene.draw(veil.layer(9)),
                    }
                });
                // Bright light multiplies the rounding of the blend.
                let off = canvas().pixels().map(|it| red(&got, it).abs_diff(red(&want, it))).max();
                let allowed = 1 + intensity.ceil() as u8;
                assert!(off <= Some(allowed), "{off:?} for {way}, {blend:?} at {intensity}");
            }
        }
    }
    Ok(())
}

#[test]
fn smoke_takes_bright_light_whatever_an_unlit_sky_hides() {
    let atlas = Atlas::new();
    let [sky, smoke] = [Color::BLACK, Color::hex(0x404040).with_alpha(128)]
        .map(|color| add(&atlas, flat([8, 8], color)));
    let got = dark(&atlas, |scene| {
        draw_all(scene, &[sky.lit(false), smoke])?;
        scene.draw_light(flood([0.0, 0.0]).intensity(3.0))
    });
    assert_eq!(red(&got, [1, 1]), 0x60);
}

#[test]
fn texts_shapes_and_panels_can_be_unlit() -> Result {
    let atlas = Atlas::new();
    let (font, pen) = (Font::builtin(&atlas)?, Pen::new(&atlas)?);
    let panel = Panel::new(&atlas, &flat([3, 3], Color::MAGENTA), [1; 4])?;
    let draw = |scene: &mut Scene, lit: bool| {
        scene.set_background(Color::BLACK);
        scene.draw_text(Text::new(&font, "Inn").at([4.0, 4.0]).outline(Color::MAGENTA).lit(lit))?;
        scene.fill_circle(pen.lit(lit), [20, 40], 9)?;
        scene.draw_panel(panel.lit(lit), Rect::new(50, 9, 30, 20))
    };
    let by_day = picture(&atlas, SIZE, |scene| draw(scene, true));
    assert_same(&dark(&atlas, |scene| draw(scene, false)), &by_day, "unlit");
    let by_night = dark(&atlas, |scene| draw(scene, true));
    assert!(by_night != by_day && by_night.pixels().iter().all(|&it| it == Color::BLACK));
    Ok(())
}

const NOT_LINEAR: [Blend; 9] = [
    Blend::Overlay,
    Blend::Darken,
    Blend::Lighten,
    Blend::ColorDodge,
    Blend::ColorBurn,
    Blend::HardLight,
    Blend::SoftLight,
    Blend::Difference,
    Blend::Exclusion,
];

/// A flickering half light, so that no pixel is in darkness or in white light.
fn dusk(atlas: &Atlas, record: impl FnOnce(&mut Scene) -> Result) -> Scene {
    room(atlas, Lighting::new(Color::hex(0x405060)), |scene| {
        record(scene).and(scene.draw_light(Light::new(70.0).at([30.0, 30.0]).intensity(1.4)))
    })
}

#[test]
fn any_other_blend_mode_is_true_to_the_byte_in_any_order() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(13));
    for round in 0..8 {
        let [cut_out, sheer] = [false, true].map(|it| crowd(&atlas, &mut rng, 12, canvas(), it));
        let background = Color::hex(0xc0a080).with_alpha([255, 0][round % 2]);
        let zoom = [1.0, 1.5][round / 2 % 2];
        let set_up = |scene: &mut Scene, background: Color| {
            scene.set_background(background);
            scene.set_camera(Camera::at([0.0, 0.0]).with_zoom(zoom))
        };
        // Each pair is drawn on a picture of all the earlier ones.
        let (mut sprites, mut want) =
            (Vec::new(), render(&dusk(&atlas, |it| set_up(it, background))));
        for (lit, veil) in cut_out.into_iter().zip(sheer) {
            let veil = veil.blend(NOT_LINEAR[rng.usize(..9)]).lit(false);
            let earlier = add(&atlas, want).pivot([0.0, 0.0]).layer(-1);
            let layered = |scene: &mut Scene, picture: Sprite, sprite: Sprite| {
                set_up(scene, Color::TRANSPARENT).and(scene.set_layer(-1, Layer::SCREEN))?;
                draw_all(scene, &[picture, sprite])
            };
            let below = add(&atlas, render(&dusk(&atlas, |scene| layered(scene, earlier, lit))));
            let below = below.pivot([0.0, 0.0]).layer(-1);
            want = picture(&atlas, SIZE, |scene| layered(scene, below, veil));
            sprites.extend([lit, veil]);
        }
        let mut batch = Batch::new(&atlas);
        sprites.iter().try_for_each(|&sprite| batch.add(sprite))?;
        let scene = dusk(&atlas, |scene| {
            set_up(scene, background)?;
            if round < 4 { draw_all(scene, &sprites) } else { scene.draw_batch(&batch, 0) }
        });
        assert_same(&render(&scene), &want, round);
        assert_saves(&scene);
        let unlit = room(&atlas, night(), |scene| {
            scene.set_lighting(None).and(set_up(scene, background)).and(draw_all(scene, &sprites))
        });
        assert!(picks(&scene) == picks(&unlit));
    }
    Ok(())
}

#[test]
fn such_a_sprite_is_true_on_planes_under_effects_and_in_paint() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(14));
    let floor = Image::from_fn(SIZE * 2, |_| Color::hex(rng.u32(..1 << 24)))?;
    let floor = add(&atlas, floor);
    let veil = add(&atlas, noise(&mut rng, [40, 30], true)).at([40.0, 30.0]).blend(Blend::Overlay);
    let both = |scene: &mut Scene| draw_all(scene, &[floor, veil.lit(false)]);
    let lit = add(&atlas, render(&dusk(&atlas, |scene| scene.draw(floor)))).pivot([0.0, 0.0]);
    let want = picture(&atlas, SIZE, |scene| draw_all(scene, &[lit, veil]));

    let same =
        Effect::new("same", "fn effect(texel: Texel) -> vec4f { return source(texel.at); }")?;
    for layers in [i32::MIN..=i32::MAX, 0..=0, 5..=6] {
        let scene =
            dusk(&atlas, |scene| both(scene).and(scene.filter_layers(layers.clone(), &same)));
        assert_same(&render(&scene), &want, layers);
    }
    let gliding = dusk(&atlas, |it| it.set_camera(Camera::gliding([0.4, 0.4])).and(both(it)));
    assert_same(&render(&gliding), &want, "taken as an ordinary camera");
    let shown = on_screen(&gliding)?;
    let shown = Image::from_fn(SIZE, |at| shown.get(at * 2).unwrap())?;
    assert_same(&shown, &want, "gliding");

    let mut surface = Surface::new(&atlas, SIZE)?;
    surface.paint(|view| {
        view.set_lighting(Lighting::new(Color::hex(0x405060)))?;
        both(view).and(view.draw_light(Light::new(70.0).at([30.0, 30.0]).intensity(1.4)))
    })?;
    assert_same(&atlas.image(surface.frame())?, &want, "painted");
    Ok(())
}

#[test]
fn the_topmost_such_sprite_is_true_over_any_pile_of_others() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(15));
    let pile = crowd(&atlas, &mut rng, 700, Rect::new(30, 20, 20, 20), true);
    let pile: Vec<_> =
        pile.chunks(2).flat_map(|it| [it[0], it[1].blend(Blend::Darken).lit(false)]).collect();
    let [lid, veil] = [flat([96, 64], Color::hex(0xc08040)), noise(&mut rng, SIZE, true)]
        .map(|it| add(&atlas, it).pivot([0.0, 0.0]));
    let top = [lid, veil.blend(Blend::ColorDodge).lit(false)];
    let got = dusk(&atlas, |scene| draw_all(scene, &pile).and(draw_all(scene, &top)));
    assert_same(&render(&got), &render(&dusk(&atlas, |scene| draw_all(scene, &top))), "a pile");
    Ok(())
}

#[test]
fn a_long_chain_of_such_sprites_is_true_to_its_end() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(18));
    let [stone, veil] = [([2, 2], false), ([4, 9], true)]
        .map(|(size, is_sheer)| add(&atlas, noise(&mut rng, size, is_sheer)));
    // Each veil overlaps the last, and the stones between them lie under none.
    let stones: Vec<_> = (0..40).map(|step| stone.at([5 + 2 * step, 50])).collect();
    let veil = veil.blend(Blend::Overlay).lit(false);
    let veils: Vec<_> = (0..40).map(|step| veil.at([5 + 2 * step, 20 + step % 3])).collect();
    let seen = |sprites: &[Sprite]| render(&dusk(&atlas, |scene| draw_all(scene, sprites)));
    let pairs = stones.iter().zip(&veils).flat_map(|(&stone, &veil)| [stone, veil]);
    assert_same(&seen(&pairs.collect::<Vec<_>>()), &seen(&[stones, veils].concat()), "a chain");
    Ok(())
}

#[test]
fn many_such_sprites_share_the_batch_that_lies_behind_them() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(16));
    let mut ground = Batch::new(&atlas);
    crowd(&atlas, &mut rng, 60, canvas(), true).into_iter().try_for_each(|it| ground.add(it))?;
    let [stone, veil] = [([4, 4], false), ([10, 10], true)]
        .map(|(size, is_sheer)| add(&atlas, noise(&mut rng, size, is_sheer)));
    let veil = veil.blend(Blend::Difference).lit(false);
    // A lit stone lies under each veil, so each has a box of its own.
    let places = Rect::new(0, 0, 6, 4).pixels().map(|it| it.as_dvec2() * 15.0 + 8.0);
    let (stones, veils): (Vec<_>, Vec<_>) = places.map(|it| (stone.at(it), veil.at(it))).unzip();
    let on_ground = |sprites: &[Sprite]| {
        render(&dusk(&atlas, |scene| scene.draw_batch(&ground, -1).and(draw_all(scene, sprites))))
    };
    let lit = add(&atlas, on_ground(&stones)).pivot([0.0, 0.0]);
    let want = picture(&atlas, SIZE, |scene| scene.draw(lit).and(draw_all(scene, &veils)));
    let pairs: Vec<_> =
        stones.iter().zip(&veils).flat_map(|(&stone, &veil)| [stone, veil]).collect();
    assert_same(&on_ground(&pairs), &want, "apart");
    Ok(())
}

#[test]
fn such_a_sprite_changes_nothing_where_it_is_void() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(17));
    let cross = Image::from_fn([31, 31], |at| match (at - 15).abs().min_element() {
        ..3 => Color::rgba(200, 90, 40, 1 + at.x as u8 * 8),
        _ => Color::TRANSPARENT,
    })?;
    let [floor, smoke] = [Color::hex(0xb09070), Color::rgba(250, 250, 250, 120)]
        .map(|color| add(&atlas, flat([96, 64], color)).pivot([0.0, 0.0]));
    let same =
        Effect::new("same", "fn effect(texel: Texel) -> vec4f { return source(texel.at); }")?;
    let wide = Image::from_fn([310, 310], |at| cross.get(at / 10).unwrap())?;
    let ([cross, wide], mut shown) = ([cross, wide].map(|it| add(&atlas, it)), 0);
    for round in 0..18 {
        let cross = if round == 4 { wide.scale(0.125) } else { cross };
        let veil = cross.at([rng.i32(20..60), rng.i32(15..40)]).angle(rng.f64() * 6.0);
        let veil = if round % 3 == 0 { veil.outline(Color::MAGENTA).scale(1.5) } else { veil };
        let over = smoke.blend([Blend::Normal, Blend::Add, Blend::Multiply][round % 3]);
        let camera = Camera::at([3.0, 2.0]).with_zoom([1.0, 1.5][round / 2 % 2]);
        let mut batch = Batch::new(&atlas);
        let unlit = veil.blend(Blend::Overlay).lit(false);
        batch.add(unlit)?;
        let (mut pool, at) = (Pool::new(&atlas, 1)?, veil.settings().at);
        let [growing, drawn] =
            [unlit, veil].map(|it| Particle::new(it.at([0, 0])).scale([1.0, 2.0]));
        let mut plain = Pool::new(&atlas, 1)?;
        for (pool, look) in [(&mut pool, growing), (&mut plain, drawn)] {
            let look = pool.add_look(look)?;
            pool.spawn(0.0, Shot::new(look).at(at).life(1.0))?;
        }
        let [with, without] = [true, false].map(|has_veil| {
            render(&dusk(&atlas, |scene| {
                scene.set_background([Color::BLACK, Color::TRANSPARENT][round % 2]);
                scene.set_camera(camera).and(scene.draw(floor))?;
                match round {
                    _ if !has_veil => {}
                    1 | 4 => scene.draw_with(&same, unlit)?,
                    ..6 => scene.draw(unlit)?,
                    6..12 => scene.draw_batch(&batch, 0)?,
                    _ => scene.draw_pool(&pool, 0.4, 0)?,
                }
                scene.draw(over).and(scene.draw_light(Light::new(30.0).at([30, 22]).intensity(3.0)))
            }))
        });
        let drawn = picture(&atlas, SIZE, |scene| {
            scene.set_camera(camera)?;
            if round < 12 { scene.draw(veil) } else { scene.draw_pool(&plain, 0.4, 0) }
        });
        for at in canvas().pixels().filter(|&at| drawn.get(at) == Some(Color::TRANSPARENT)) {
            assert_eq!(with.get(at), without.get(at), "round {round} at {at}");
        }
        shown += usize::from(with != without);
    }
    assert!(shown >= 15, "the sprite shows in {shown} rounds");
    Ok(())
}

#[test]
fn such_a_sprite_changes_nothing_once_it_has_faded() -> Result {
    let atlas = Atlas::new();
    let fog = add(&atlas, flat([30, 30], Color::hex(0x202020).with_alpha(128))).at([30.0, 30.0]);
    let faded = fog.blend(Blend::Overlay).lit(false).tint(Color::WHITE.with_alpha(0));
    let seen = |sprites: &[Sprite]| render(&dusk(&atlas, |scene| draw_all(scene, sprites)));
    assert_same(&seen(&[faded, fog]), &seen(&[fog]), "faded");
    Ok(())
}
