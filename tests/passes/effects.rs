//! Effects, each held against the same picture made without one.

use quarrel::*;

use crate::*;

const INVERT: &str =
    "fn effect(texel: Texel) -> vec4f { let c = source(texel.at); return vec4(1.0 - c.rgb, c.a); }";
const SHIFT: &str = "
    struct Params { by: vec2f }
    fn effect(texel: Texel, params: Params) -> vec4f { return source(texel.at - params.by); }";

fn invert() -> Effect {
    Effect::new("invert", INVERT).unwrap()
}

fn shift(by: [i32; 2]) -> Effect {
    Effect::new("shift", SHIFT).unwrap().with("by", by).unwrap().margin(8).unwrap()
}

fn inverted(image: &Image) -> Image {
    let flip = |it: &Color| if it.a == 0 { *it } else { Color::rgba(!it.r, !it.g, !it.b, it.a) };
    Image::new(image.size(), image.pixels().iter().map(flip).collect()).unwrap()
}

#[test]
fn a_result_is_drawn_picked_and_saved_like_any_frame() -> Result {
    let (atlas, mut rng, effect) = (Atlas::new(), Rng::with_seed(1), invert());
    for size in [[13, 9], [300, 280]] {
        // No edge is trimmed, so that both frames have the same box.
        let art = noise(&mut rng, size, true);
        let (before, after) = (add(&atlas, art.clone()), add(&atlas, inverted(&art)));
        let [mut with, mut without] = [(); 2].map(|()| Scene::new(&atlas, SIZE).unwrap());
        for id in 0..24 {
            let sprite = before.at(IVec2::new(rng.i32(-99..200), rng.i32(-99..160))).id(id);
            let sprite = match id % 4 {
                0 => sprite.at(IVec2::new(rng.i32(0..96), rng.i32(0..64))).outline(Color::WHITE),
                1 => sprite.angle(rng.f64() * 7.0).scale([1.7, 0.8]).flip_x(true),
                2 => sprite.angle(rng.f64()).rotation(Rotation::Clean).blend(Blend::Overlay),
                _ => sprite.source(Rect::new(2, 1, 8, 7)).tint(Color::rgba(9, 200, 99, 150)),
            };
            with.draw_with(&effect, sprite)?;
            without.draw(sprite.frame(after.settings().frame))?;
        }
        assert_same(&render(&with), &render(&without), size);
        assert_eq!(picks(&with), picks(&without));
        assert_saves(&with);
    }
    Ok(())
}

#[test]
fn a_margin_moves_nothing_and_a_chain_adds_up() -> Result {
    let atlas = Atlas::new();
    let sprite = add(&atlas, noise(&mut Rng::with_seed(2), [12, 12], false));
    let chain = shift([7, 0]).then(&shift([6, -8]))?.then(&invert())?.then(&invert())?;
    // The first lies off the canvas, and only its margin is on it.
    for at in [IVec2::new(-12, 30), IVec2::new(40, 30)] {
        let moved = picture(&atlas, SIZE, |scene| scene.draw(sprite.at(at + IVec2::new(13, -8))));
        assert_same(
            &picture(&atlas, SIZE, |scene| scene.draw_with(&chain, sprite.at(at))),
            &moved,
            at,
        );
    }
    Ok(())
}

#[test]
fn a_blur_spreads_into_its_margin_on_every_side() -> Result {
    let atlas = Atlas::new();
    let square = atlas.add_frame(&Image::from_fn([8, 8], |_| Color::WHITE)?.into(), 0.0)?;
    let blur = Shelf::Blur.effect()?.with("soft_edge", true)?.margin(4)?;
    let mut scene = Scene::new(&atlas, [16, 16])?;
    scene.set_background(Color::BLACK);
    scene.draw_with(&blur, Sprite::new(square).at([8.0, 8.0]))?;
    let picture = Renderer::new(Mode::Cpu)?.render(&scene)?;
    let grey = |x: usize, y: usize| picture.pixels()[y * 16 + x].r;
    assert!((1..8).all(|step| grey(step, 8) > grey(step - 1, 8)));
    assert!((0..16).all(|step| grey(step, 8) == grey(8, 15 - step)));
    Ok(())
}

#[test]
fn every_drawable_takes_one() -> Result {
    let (atlas, mut rng, effect) = (Atlas::new(), Rng::with_seed(3), invert());
    let sprites = crowd(&atlas, &mut rng, 12, canvas(), false);
    let (font, mut batch, mut pool) =
        (Font::builtin(&atlas)?, Batch::new(&atlas), Pool::new(&atlas, 4)?);
    sprites.iter().try_for_each(|&sprite| batch.add(sprite))?;
    let parts = [0, 1, 2].map(|index| Part::from(sprites[index].settings().frame));
    let looks = [Particle::new(parts[0].frame), Particle::new(parts[0].frame).effect(&effect)];
    let shot = |pool: &mut Pool, look: &Particle| {
        let look = pool.add_look(look.clone())?;
        pool.spawn(0.0, Shot::new(look).velocity([40.0, 30.0]))
    };
    shot(&mut pool, &looks[0])?;
    let everything = |scene: &mut Scene| {
        scene.draw_batch(&batch, 0)?;
        scene.draw_figure(Sprite::new(parts[0].frame).at([20.0, 20.0]), &parts)?;
        scene.draw_text(Text::new(&font, "Hail").at([50.0, 9.0]))?;
        scene.draw_pool(&pool, 1.0, 0)
    };
    let want = inverted(&picture(&atlas, SIZE, everything));
    assert_same(&picture(&atlas, SIZE, |it| it.with_effect(&effect, everything)), &want, "each");
    assert_same(&picture(&atlas, SIZE, |it| it.filter(&effect).and(everything(it))), &want, "all");

    let mut through = Pool::new(&atlas, 4)?;
    shot(&mut through, &looks[1])?;
    let [plain, got] =
        [&pool, &through].map(|pool| picture(&atlas, SIZE, |it| it.draw_pool(pool, 1.0, 0)));
    assert_same(&got, &inverted(&plain), "a look");
    Ok(())
}

#[test]
fn a_range_of_layers_moves_alone_and_picking_follows() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(4));
    let sprites = crowd(&atlas, &mut rng, 30, Rect::new(30, 30, 30, 4), false);
    let [mut with, mut without] = [(); 2].map(|()| Scene::new(&atlas, SIZE).unwrap());
    with.set_background(Color::BLACK);
    without.set_background(Color::BLACK);
    with.filter_layers(1..=3, &shift([5, 0]))?;
    with.filter_layers(2..3, &shift([0, -3]))?;
    assert!(with.filter_layers(3..9, &invert()).unwrap_err().to_string().contains("1..=3"));
    for (sprite, layer) in sprites.iter().zip((0..5).cycle()) {
        let by = DVec2::from([[0., 0.], [5., 0.], [5., -3.], [5., 0.], [0., 0.]][layer as usize]);
        with.draw(sprite.layer(layer))?;
        without.draw(sprite.layer(layer).at(sprite.settings().at + by))?;
    }
    assert_same(&render(&with), &render(&without), "layers");
    assert_eq!(picks(&with), picks(&without));
    assert_saves(&with);
    Ok(())
}

#[test]
fn a_filter_that_changes_nothing_keeps_a_gliding_picture() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(5));
    let (sprites, screen) = (crowd(&atlas, &mut rng, 60, canvas(), false), UVec2::new(400, 270));
    let shown = |filter: &dyn Fn(&mut Scene) -> Result| {
        let (mut scene, mut canvas) = (Scene::new(&atlas, SIZE)?, Canvas::new());
        scene.set_background(Color::BLACK);
        scene.set_layer(1, Layer::SCREEN)?;
        scene.set_camera(Camera::gliding([3.3, -1.6]))?;
        draw_all(&mut scene, &sprites[1..])?;
        scene.draw(sprites[0].at([9.0, 9.0]).layer(1))?;
        filter(&mut scene)?;
        Renderer::new(Mode::Cpu)?.draw_list(&scene.list_on(screen), &mut canvas)?;
        pollster::block_on(canvas.screenshot(screen))
    };
    let (want, same) = (shown(&|_| Ok(()))?, shift([0, 0]));
    assert_same(&shown(&|scene| scene.filter_layers(..1, &same))?, &want, "the world");
    assert_same(&shown(&|scene| scene.filter_screen(&same))?, &want, "the screen");
    Ok(())
}

#[test]
fn a_shot_flies_through_what_has_dissolved() -> Result {
    let atlas = Atlas::new();
    let wall = add(&atlas, flat([8, 8], Color::WHITE));
    let wgsl = "fn effect(texel: Texel) -> vec4f { return source(texel.at) * f32(texel.at.x > texel.time); }";
    let mut targets = Targets::new(&atlas)?;
    targets.add_with(&Effect::new("melt", wgsl)?, wall.pivot([0.0, 0.0]), None)?;
    for time in [0.0, 3.0, 6.0] {
        atlas.set_time(time)?;
        assert_eq!(targets.raycast([-5.0, 4.5], [20.0, 4.5])?.unwrap().point.x.round(), time);
    }
    Ok(())
}

#[test]
fn a_file_reloads_and_a_mistake_keeps_the_old_effect() -> Result {
    let (atlas, folder) = (Atlas::new(), tempfile::tempdir()?);
    let (path, streamer) = (folder.path().join("my wind.wgsl"), Streamer::new(&atlas, 0));
    streamer.set_loading(Loading::Wait);
    std::fs::write(&path, format!("\u{feff}{}", SHIFT.replace('\n', "\r\n")))?;
    let effect = streamer.effect(&path)?.with("by", [3, 0])?.margin(4)?;
    let sprite = add(&atlas, noise(&mut Rng::with_seed(6), [8, 8], false));
    let save = |wgsl: &str, x: f64| {
        std::fs::write(&path, wgsl).unwrap();
        streamer.reload_file(&path);
        let errors: Vec<Error> = streamer.update().into();
        let got = picture(&atlas, SIZE, |scene| scene.draw_with(&effect, sprite.at([20.0, 20.0])));
        assert_same(&got, &picture(&atlas, SIZE, |scene| scene.draw(sprite.at([x, 20.0]))), wgsl);
        assert!(
            errors.iter().all(|it| matches!(it, Error::File { path: file, .. } if *file == path))
        );
        errors.iter().map(Error::to_string).collect::<String>()
    };
    let mistake = save(&SHIFT.replace("source(", "sorce("), 23.0);
    assert!(mistake.contains("my wind.wgsl:3") && mistake.contains("sorce"), "{mistake}");
    assert_eq!(mistake.matches("wind.wgsl").count(), 1, "{mistake}");
    assert!(save(INVERT, 23.0).contains("by: vec2"));
    assert_eq!(save(&SHIFT.replace("{ by", "{ more: f32, by").replace(" - ", " + "), 17.0), "");
    assert_eq!(effect.parameters().collect::<Vec<_>>(), ["more", "by"]);
    Ok(())
}

#[test]
fn bad_values_are_named_and_change_nothing() -> Result {
    let mut effect = shift([1, 1]);
    for (error, words) in [
        (effect.set("bye", 1).unwrap_err(), "bye"),
        (effect.set("by", 1).unwrap_err(), "2 numbers"),
        (effect.set("by", [2.0, f64::NAN]).unwrap_err(), "NaN"),
        (effect.set_time(f64::INFINITY).unwrap_err(), "time"),
        (effect.clone().margin(1 << 20).unwrap_err(), "margin"),
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
    let atlas = Atlas::new();
    let (sprite, gone) =
        (add(&atlas, flat([2, 2], Color::WHITE)), add(&atlas, flat([2, 2], Color::BLACK)));
    let stale = invert().extras([gone.settings().frame])?;
    atlas.remove(gone.settings().frame)?;
    let got = picture(&atlas, SIZE, |scene| {
        for at in [[9.0, 9.0], [-900.0, 9.0]] {
            assert_eq!(
                scene.draw_with(&stale, sprite.at(at)).unwrap_err().kind(),
                ErrorKind::Stale
            );
        }
        assert!(scene.filter(&stale).is_err());
        scene.draw_with(&effect, sprite.at([9.0, 9.0]))
    });
    assert_same(&got, &picture(&atlas, SIZE, |scene| scene.draw(sprite.at([10.0, 10.0]))), "kept");
    Ok(())
}

/// Each output depends on another input. The filler puts `late` among the words that share a bit.
const MANY_INPUTS: &str = "
    struct Params { first: f32, pick: u32, list: array<f32, 3>, filler: array<vec4f, 16>, late: f32 }
    fn effect(texel: Texel, params: Params) -> vec4f {
        var color = source(texel.at.yx) * fract(sin(texel.at.x * 3.1) * cos(texel.at.y) * 43.7);
        if texel.at.x > params.first * texel.size.x { color.r = sqrt(color.g + texel.at.y / 99.0); }
        color.g = params.list[params.pick % 3u];
        return vec4(color.r, color.g, fract(texel.time + params.late), 1.0);
    }";

/// Alike runs share their work, and each recording's runs take over the memory of earlier ones.
#[test]
fn a_changing_crowd_equals_one_recorded_afresh() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(9));
    let arts = [[16, 16], [16, 16], [8, 32], [37, 19]].map(|size| noise(&mut rng, size, true));
    let sprites = arts.map(|art| add(&atlas, art));
    let record = |scene: &mut Scene, effects: &mut [Effect; 3], frame: u64| -> Result {
        let (mut rng, [own, dissolve, wind]) = (Rng::with_seed(frame), effects);
        scene.set_background(Color::BLACK);
        atlas.set_time(frame as f64 * 0.3)?;
        for _ in 0..rng.u32(20..60) {
            let sprite = sprites[rng.usize(..4)].at(IVec2::new(rng.i32(0..96), rng.i32(0..64)));
            let turned = sprite.angle(rng.f64()).rotation(Rotation::Clean);
            match frame % 5 {
                0 => own.set("first", rng.f64())?,
                1 => own.set("pick", rng.u32(..3))?,
                2 => own.set("list", [(); 3].map(|()| rng.f64()))?,
                3 => own.set("late", rng.f64())?,
                _ => atlas.set_time(rng.f64())?,
            }
            dissolve.set("amount", rng.f64())?;
            wind.set("phase", rng.f64() * 6.0)?;
            let effect = [&*own, &*own, &*dissolve, &*wind][rng.usize(..4)];
            scene.draw_with(effect, if rng.u8(..4) == 0 { turned } else { sprite })?;
        }
        Ok(())
    };
    let own = Effect::new("many", MANY_INPUTS)?.with("list", [0.1, 0.5, 0.9])?;
    let mut effects = [own, Shelf::Dissolve.effect()?, Shelf::Wind.effect()?];
    let (mut surface, mut held) = (Surface::new(&atlas, SIZE)?, Vec::new());
    for frame in 0..30 {
        let mut fresh = Scene::new(&atlas, SIZE)?;
        record(&mut fresh, &mut effects.clone(), frame)?;
        let want = Renderer::new(Mode::Reference)?.render(&fresh)?;
        surface.draw(|view| record(view, &mut effects, frame))?;
        let mut scene = Scene::new(&atlas, SIZE)?;
        scene.draw(at_corner(surface.frame()))?;
        assert_same(&render(&scene), &want, frame);
        if frame % 7 == 0 {
            held.push((scene, want));
        }
    }
    held.iter().for_each(|(scene, want)| assert_same(&render(scene), want, "a held scene"));
    Ok(())
}

/// `draw_with` has a short way that `with_effect` lacks, and bands carry registers from run to run.
#[test]
fn a_crowd_is_the_same_by_either_call() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(10));
    let sprites = [[16, 16], [9, 12]].map(|size| add(&atlas, noise(&mut rng, size, true)));
    let [mut short, mut long] = [Scene::new(&atlas, SIZE)?, Scene::new(&atlas, SIZE)?];
    let mut effects = [Shelf::Dissolve.effect()?, shift([2, -1]).margin(2)?];
    for frame in 0..12 {
        // All else that a run reads changes too: its frame, its code and the time.
        atlas.set_time(f64::from(frame / 2) * 0.3)?;
        if frame % 3 == 2 {
            atlas.replace_rect(
                sprites[0].settings().frame,
                [2, 2],
                &noise(&mut rng, [9, 9], true),
            )?;
        }
        if frame == 4 || frame == 7 {
            effects[0].replace(&format!(
                "struct Params {{ amount: f32, grain: f32, edge: vec4f }}
                fn effect(texel: Texel, params: Params) -> vec4f {{
                    let wave = sin(texel.at.x * {frame}.0 + texel.time) * cos(texel.at.y) * params.edge.g;
                    return source(texel.at + wave) * params.amount;
                }}"
            ))?;
        }
        for scene in [&mut short, &mut long] {
            scene.clear();
            scene.set_layer(0, if frame % 2 == 0 { Layer::Y_SORTED } else { Layer::default() })?;
        }
        for index in 0..200 {
            if index % 16 == 0 {
                effects[0].set("edge", Color::hex(rng.u32(..1 << 24)))?;
            }
            effects[0].set("amount", rng.f64() * 0.4 + 0.55)?;
            let at = IVec2::new(rng.i32(-9..105), rng.i32(-9..73));
            let sprite = sprites[usize::from(frame > 5 && rng.bool())].at(at);
            let sprite = match rng.u8(..16) {
                0 => sprite.angle(rng.f64()).scale([-1.5, 0.7]),
                1 => sprite.pivot([0.0, 3.5]).outline(Color::WHITE),
                2 => sprite.blend(Blend::Screen).tint(Color::hex(0x80ff40)),
                3 => sprite.scale([0.0, 1.0]),
                _ => sprite,
            };
            let effect = &effects[usize::from(rng.u8(..40) == 0)];
            short.draw_with(effect, sprite)?;
            long.with_effect(effect, |scene| scene.draw(sprite))?;
        }
        assert_same(&render(&short), &Renderer::new(Mode::Reference)?.render(&long)?, frame);
    }
    Ok(())
}

#[test]
fn results_are_let_go_of() -> Result {
    let atlas = Atlas::new();
    let (sprite, mut scene) =
        (add(&atlas, flat([16, 16], Color::WHITE)), Scene::new(&atlas, SIZE)?);
    let (before, wave) = (atlas.resident_bytes(), Shelf::Wave.effect()?);
    let (mut renderer, mut canvas) = (Renderer::new(Mode::Cpu)?, Canvas::new());
    for frame in 0..3000 {
        atlas.set_time(f64::from(frame) / 60.0)?;
        scene.clear();
        for _ in 0..if frame < 2900 { 20 } else { 0 } {
            scene.draw_with(&wave, sprite.at([9.0, 9.0]))?;
        }
        renderer.draw(&scene, &mut canvas)?;
        assert!(atlas.resident_bytes() < 5 * before);
    }
    assert_eq!(atlas.resident_bytes(), before);
    Ok(())
}

#[test]
fn a_scene_file_gives_what_the_calls_do() -> Result {
    let (atlas, folder) = (Atlas::new(), tempfile::tempdir()?);
    let art = noise(&mut Rng::with_seed(7), [12, 12], false);
    art.save(folder.path().join("art.png"))?;
    std::fs::write(folder.path().join("shift.wgsl"), SHIFT)?;
    let open = |draw: &str| {
        let json = format!(
            r##"{{"version": 1, "size": [96, 64], "time": 0.3, "sheets": {{"art": {{"path": "art.png"}}}},
            "effects": {{"shift": {{"path": "shift.wgsl", "margin": 8}}, "wipe": {{"shelf": "pattern-wipe"}}, "wave": {{"shelf": "wave"}}}},
            "draws": [{{"sprite": "art", "at": [20, 20], {draw}}},
                      {{"projectile": "art", "from": [60, 30], "layer": 1, "effect": "shift", "params": {{"by": [0, 5]}}}}],
            "post": [{{"effect": "wave", "layers": [1, null]}}]}}"##
        );
        std::fs::write(folder.path().join("scene.json"), json)?;
        SceneFile::open(folder.path().join("scene.json"))
    };
    let chained = r##""effect": ["shift", "wipe"], "extras": [["art", 0]], "params": {"by": [2, 1], "amount": 0.5, "color": "#ff0000"}"##;
    let sprite = add(&atlas, art);
    atlas.set_time(0.3)?;
    let wipe =
        Shelf::PatternWipe.effect()?.with("amount", 0.5)?.with("color", Color::hex(0xff0000))?;
    let chain = shift([2, 1]).then(&wipe.extras([sprite.settings().frame])?)?;
    let want = picture(&atlas, SIZE, |scene| {
        scene.draw_with(&chain, sprite.at([20.0, 20.0]))?;
        scene.draw(sprite.at([60.0, 35.0]).layer(1))?;
        scene.filter_layers(1.., &Shelf::Wave.effect()?)
    });
    assert_same(&render(open(chained)?.record()?), &want, "the file");
    for (draw, words) in [
        (r#""effect": "shove""#, "shove"),
        (r#""params": {"by": 1}"#, "need an \"effect\""),
        (r#""effect": "shift", "params": {"by": {"x": 1}}"#, "\"by\" in \"params\""),
        (r#""effect": "shift", "extras": ["noise"]"#, "noise"),
    ] {
        let error = open(draw).unwrap_err().to_string();
        assert!(error.contains("draws[0]") && error.contains(words), "{error}");
    }
    Ok(())
}

#[test]
#[rustfmt::skip]
fn the_manual_runs_as_it_is_written() -> Result {
    let (page, folder) = (include_str!("../../docs/effects.md"), tempfile::tempdir()?);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let blocks = |language| page.split(language).skip(1).map(|it| it.split("```").next().unwrap());
    for recipe in blocks("```rust") {
        assert!(squeezed(include_str!("effects.rs")).contains(&squeezed(recipe)), "{recipe}");
    }
    let path = folder.path().join("wind.wgsl");
    std::fs::write(&path, blocks("```wgsl").next().unwrap())?;
    let atlas = Atlas::new();
    let mut scene = Scene::new(&atlas, SIZE)?;
    let tree = add(&atlas, flat([4, 20], Color::WHITE)).at([9.0, 20.0]);
    let (goblin, burnt) = (tree.at([40.0, 20.0]), 1.0);
    const HUD: i32 = 9;

    let mut wind = Effect::open(&path)?.margin(2)?;
    wind.set("sway", 1.5)?;

    // In each frame:
    scene.draw_with(&wind, tree)?;

    let mut dissolve = Shelf::Dissolve.effect()?.with("edge", Color::hex(0xf9c440))?;
    let water = Shelf::Water.effect()?;
    let tube = Shelf::Bloom.effect()?.then(&Shelf::Crt.effect()?)?;

    // In each frame:
    dissolve.set("amount", burnt)?;
    scene.draw_with(&dissolve, goblin)?;
    scene.filter_layers(..HUD, &water)?;
    scene.filter_screen(&tube)?;

    let streamer = Streamer::new(&atlas, 32 << 20);
    let wind = streamer.effect(&path)?;
    streamer.watch()?;

    // In each frame:
    for mistake in streamer.update() {
        eprintln!("{mistake}");
    }

    assert_eq!(wind.parameters().collect::<Vec<_>>(), ["sway"]);
    let shown = render(&scene);
    let trunk = |y: i32| (0..60).filter(|&x| shown.get([x, y]) == Some(Color::WHITE)).collect::<Vec<_>>();
    assert_eq!((trunk(15), trunk(25)), (vec![6, 7, 8, 9], vec![8, 9, 10, 11]));
    assert_eq!(scene.list_on([200, 200]).size(), SIZE * 2);
    Ok(())
}
