//! A surface draws as its picture does, and painting on one equals drawing on a canvas.

use fastrand::Rng;
use quarrel::*;

use crate::*;

#[test]
fn a_surface_serves_wherever_its_picture_would() -> Result {
    for seed in 0..12 {
        let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(seed));
        let sprites = crowd(&atlas, rng, 60, Rect::new(0, 0, 40, 30), seed % 2 == 0);
        let record = |view: &mut Scene| {
            view.set_background(Color::hex(0x203040).with_alpha([255, 90][seed as usize / 6]));
            draw_all(view, &sprites)
        };
        let mut surface = Surface::new(&atlas, [40, 30])?;
        surface.draw(record)?;
        let copy = add(&atlas, picture(&atlas, surface.size(), record)).settings().frame;
        assert_same(&atlas.image(surface.frame())?, &atlas.image(copy)?, seed);

        let [got, want] = [surface.frame(), copy].map(|frame| {
            let sprite = Sprite::new(frame).at([48.0, 32.0]);
            let mut scene = Scene::new(&atlas, SIZE)?;
            scene.draw(sprite.angle(0.4).scale([1.3, 0.8]).outline(Color::WHITE))?;
            scene.draw(sprite.source(Rect::new(5, 3, 20, 11)).blend(Blend::Add).flip_x(true))?;
            scene.draw(sprite.at([20.0, 20.0]).angle(1.0).rotation(Rotation::Clean))?;
            let part = Part { mirrored: true, offset: IVec2::new(9, 4), ..frame.into() };
            scene.draw_figure(sprite.at([80.0, 20.0]), &[frame.into(), part])?;
            let (mut pool, mut batch) = (Pool::new(&atlas, 1)?, Batch::new(&atlas));
            let look = pool.add_look(frame)?;
            pool.spawn(0.0, Shot::new(look).at([10.0, 50.0]))?;
            batch.add(sprite.at([80.0, 60.0]))?;
            scene.draw_pool(&pool, 0.0, 0)?;
            scene.draw_batch(&batch, 0).map(|()| scene)
        });
        let got = got?;
        assert_same(&render(&got), &render(&want?), seed);
        assert_saves(&got);
    }
    Ok(())
}

#[test]
fn each_draw_shows_the_picture_that_the_surface_had_then() -> Result {
    let atlas = Atlas::new();
    let (mut surface, mut scene) = (Surface::new(&atlas, [1, 1])?, Scene::new(&atlas, [50, 1])?);
    let gray = |x: i32| Color::hex(0x010101 * x as u32);
    let dot = add(&atlas, flat([1, 1], Color::WHITE));
    for x in 0..50 {
        match x % 3 {
            0 => surface.draw(|view| view.draw(dot.tint(gray(x))))?,
            _ => surface.paint(|view| view.draw(dot.tint(gray(x))))?,
        }
        scene.draw(at_corner(surface.frame()).at([x.into(), 0.0]))?;
    }
    drop(surface);
    assert_same(&render(&scene), &Image::from_fn([50, 1], |at| gray(at.x))?, "grays");
    Ok(())
}

#[test]
fn a_group_fades_as_one() -> Result {
    let atlas = Atlas::new();
    let block = add(&atlas, flat([4, 4], Color::WHITE));
    let mut group = Surface::new(&atlas, [8, 4])?;
    group.draw(|view| draw_all(view, &[2.0, 4.0, 6.0].map(|x| block.at([x, 2.0]))))?;
    let half = Color::WHITE.with_alpha(128);
    let got =
        picture(&atlas, group.size(), |scene| scene.draw(at_corner(group.frame()).tint(half)));
    assert_same(&got, &flat([8, 4], half), "overlaps must not show");
    Ok(())
}

#[test]
fn a_surface_may_draw_itself_for_ever_in_bounded_memory() -> Result {
    let atlas = Atlas::new();
    let dot = add(&atlas, flat([1, 1], Color::WHITE));
    let [mut ping, mut pong] = [Surface::new(&atlas, [64, 1])?, Surface::new(&atlas, [64, 1])?];
    for step in 0..3000 {
        let (older, x) =
            (at_corner(pong.frame()).at([1.0, 0.0]), if step % 4 == 0 { 0.0 } else { -9.0 });
        ping.draw(|view| draw_all(view, &[older, dot.at([x, 0.0])]))?;
        pong.draw(|view| view.draw(at_corner(ping.frame())))?;
        assert!(atlas.resident_bytes() < 20 * 64 * 4, "{} bytes", atlas.resident_bytes());
    }
    let want =
        Image::from_fn(
            [64, 1],
            |at| if at.x % 4 == 3 { Color::WHITE } else { Color::TRANSPARENT },
        )?;
    assert_same(&atlas.image(pong.frame())?, &want, "the trail");
    Ok(())
}

#[test]
fn a_long_chain_of_surfaces_draws() -> Result {
    let atlas = Atlas::new();
    let art = noise(&mut Rng::with_seed(1), [8, 8], false);
    let (mut frame, mut chain) = (add(&atlas, art.clone()).settings().frame, Vec::new());
    for _ in 0..5000 {
        let mut link = Surface::new(&atlas, [8, 8])?;
        link.draw(|view| draw_all(view, &[at_corner(frame); 2]))?;
        frame = link.frame();
        chain.push(link);
    }
    assert_same(
        &picture(&atlas, art.size(), |scene| scene.draw(at_corner(frame))),
        &art,
        "the end",
    );
    Ok(())
}

#[test]
fn painting_in_any_portions_equals_drawing_on_one_canvas() -> Result {
    for seed in 0..10 {
        let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(seed));
        let size = UVec2::new(400, 300);
        let mut sprites = crowd(&atlas, rng, 300, Rect::new(0, 0, size.x, size.y), true);
        let blends = [Blend::Normal, Blend::Normal, Blend::Erase, Blend::Inside, Blend::Multiply];
        sprites.iter_mut().for_each(|sprite| *sprite = sprite.blend(blends[rng.usize(..5)]));
        let (mut surface, mut done, mut held) = (Surface::new(&atlas, size)?, 0, Vec::new());
        while done < sprites.len() {
            let portion = &sprites[done..(done + (1 << rng.u32(..7))).min(sprites.len())];
            surface.paint(|view| draw_all(view, portion))?;
            done += portion.len();
            // Scenes that still hold earlier versions must keep them.
            if rng.bool() {
                let mut scene = Scene::new(&atlas, size)?;
                scene.draw(at_corner(surface.frame()))?;
                held.push((scene, done));
            }
            for (scene, count) in held.extract_if(.., |_| rng.bool()) {
                let want = picture(&atlas, size, |scene| draw_all(scene, &sprites[..count]));
                assert_same(&render(&scene), &want, (seed, count));
            }
        }
        let want = picture(&atlas, size, |scene| draw_all(scene, &sprites));
        assert_same(&atlas.image(surface.frame())?, &want, seed);
    }
    Ok(())
}

#[test]
fn a_replaced_rectangle_changes_one_frame_and_only_there() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(2));
    let shared = ArtFrame {
        offset: UVec2::new(20, 9),
        size: UVec2::new(300, 200),
        ..noise(rng, [30, 20], true).into()
    };
    let [changed, twin] = [atlas.add_frame(&shared, 0.0)?, atlas.add_frame(&shared, 0.0)?];
    let (before, mut want) = (atlas.image(twin)?, atlas.image(twin)?);
    for _ in 0..40 {
        let size = UVec2::new(rng.u32(..=300), rng.u32(..=200));
        let corner = UVec2::new(rng.u32(..=300 - size.x), rng.u32(..=200 - size.y)).as_ivec2();
        let patch = noise(rng, size, true);
        atlas.replace_rect(changed, corner, &patch)?;
        want = Image::from_fn(want.size(), |at| patch.get(at - corner).or(want.get(at)).unwrap())?;
        assert_same(&atlas.image(changed)?, &want, (corner, size));
    }
    assert_same(&atlas.image(twin)?, &before, "the twin");
    let error = atlas.replace_rect(changed, [299, 0], &flat([2, 1], Color::WHITE)).unwrap_err();
    assert!(error.kind() == ErrorKind::OutOfRange && error.to_string().contains("301"), "{error}");
    Ok(())
}

#[test]
fn dug_terrain_is_hit_as_it_is_now() -> Result {
    let atlas = Atlas::new();
    let earth = add(&atlas, flat([40, 40], Color::BLACK));
    let (mut ground, mut targets) = (Surface::new(&atlas, [40, 40])?, Targets::new(&atlas)?);
    targets.add_sprite(at_corner(ground.frame()))?;
    let mut depth =
        || targets.raycast([20.5, -9.0], [20.5, 99.0]).unwrap().map(|it| it.point.y.round());
    assert_eq!(depth(), None);
    ground.paint(|view| view.draw(earth.at([20.0, 20.0])))?;
    assert_eq!(depth(), Some(0.0));
    ground.paint(|view| view.draw(earth.at([20.0, -5.0]).blend(Blend::Erase)))?;
    assert_eq!(depth(), Some(15.0));
    Ok(())
}

#[test]
fn picking_looks_through_nested_surfaces() -> Result {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(3));
    let sprites = crowd(&atlas, rng, 40, canvas(), false);
    let mut direct = Scene::new(&atlas, SIZE)?;
    draw_all(&mut direct, &sprites)?;

    let [mut inner, mut outer] = [Surface::new(&atlas, SIZE + 10)?, Surface::new(&atlas, SIZE)?];
    inner.draw(|view| {
        view.set_camera(Camera::at([-7.0, -3.0])).and_then(|()| draw_all(view, &sprites))
    })?;
    let middle = SIZE.as_dvec2() / 2.0;
    let part = Sprite::new(inner.frame()).source(Rect::new(7, 3, SIZE.x, SIZE.y));
    outer.draw(|view| view.draw(part.at(middle).flip_x(true)))?;
    let mut scene = Scene::new(&atlas, SIZE)?;
    scene.draw(Sprite::new(outer.frame()).at(middle).flip_x(true))?;
    assert_eq!(picks(&scene), picks(&direct));
    for at in canvas().pixels().step_by(97) {
        assert_eq!(scene.pick_near(at, 9.0)?.is_some(), direct.pick_near(at, 9.0)?.is_some());
    }

    // Where nothing in it has an id, the surface's own counts.
    outer.draw(|view| {
        view.set_background(Color::BLACK);
        view.draw(at_corner(add(&atlas, flat([2, 2], Color::WHITE)).settings().frame).id(1))
    })?;
    scene.draw(at_corner(outer.frame()).id(2))?;
    assert_eq!(
        [scene.pick([1.0, 1.0])?, scene.pick([2.0, 1.0])?],
        [1, 2].map(|id| Some(Pick::Sprite(id)))
    );
    Ok(())
}

#[test]
fn a_failed_drawing_leaves_the_surface_as_it_was_and_dropping_frees_it() -> Result {
    let atlas = Atlas::new();
    let dot = add(&atlas, flat([2, 2], Color::WHITE));
    let bytes = atlas.resident_bytes();
    let mut surface = Surface::new(&atlas, [4, 4])?;
    surface.paint(|view| view.draw(dot))?;
    let before = atlas.image(surface.frame())?;
    let failing = |view: &mut Scene| draw_all(view, &[dot.at([3.0, 3.0]), dot.angle(f64::NAN)]);
    assert!(surface.draw(failing).is_err() && surface.paint(failing).is_err());
    let error = surface.draw(|view| view.set_size([9000, 1])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfRange);
    assert_same(&atlas.image(surface.frame())?, &before, "after errors");

    surface.draw(|view| view.set_size([7, 5]))?;
    assert_eq!(atlas.size(surface.frame())?, UVec2::new(7, 5));
    drop(surface);
    assert_eq!(atlas.resident_bytes(), bytes);
    Ok(())
}

#[test]
fn a_scene_file_draws_surfaces_in_any_order_and_names_a_circle() -> Result {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("scene.json");
    let open = |last: &str| {
        let draws = |name: &str| {
            format!(r#""size": [2, 2], "draws": [{{"sprite": "{name}", "at": [1, 1]}}]"#)
        };
        let (top, a, b) = (draws("a"), draws("b"), draws("c"));
        let surfaces =
            format!(r#"{{"a": {{{a}}}, "b": {{{b}}}, "c": {{{}}}}}"#, last.replace("LOOP", &top));
        std::fs::write(&path, format!(r#"{{"version": 1, {top}, "surfaces": {surfaces}}}"#))?;
        SceneFile::open(&path)
    };
    let got = render(open(r##""size": [2, 2], "clear": "#ff00ff""##)?.record()?);
    assert_same(&got, &flat([2, 2], Color::MAGENTA), "the chain");
    let circle = open("LOOP").unwrap_err().to_string();
    assert!(circle.contains(r#""a" draws "b" draws "c" draws "a""#), "{circle}");
    let unknown = open(r#""size": [2, 2], "time": 1"#).unwrap_err().to_string();
    assert!(unknown.contains(r#""c" in "surfaces": unknown key "time""#), "{unknown}");
    Ok(())
}

#[test]
fn a_failed_drawing_changes_no_setting_of_the_next() -> Result {
    let mut surface = Surface::new(&Atlas::new(), [4, 4])?;
    let failing = |view: &mut Scene| {
        view.set_background(Color::WHITE);
        view.set_layer(3, Layer::SCREEN)?;
        view.set_camera(Camera::at([9.0, 9.0]))?;
        view.set_size([0, 0])
    };
    assert!(surface.draw(failing).is_err() && surface.paint(failing).is_err());
    surface.draw(|view| {
        let settings = (view.background(), view.layer(3), view.camera());
        assert_eq!(settings, Default::default());
        Ok(())
    })
}

#[test]
fn picking_deep_nests_ends_and_a_masked_sprite_is_picked_only_where_it_shows() -> Result {
    let atlas = Atlas::new();
    let dot = add(&atlas, flat([2, 2], Color::WHITE));
    let mut surface = Surface::new(&atlas, [8, 8])?;
    surface.draw(|view| view.draw(dot.at([1.0, 1.0]).id(1)))?;
    let mut nest = vec![surface];
    // There are 6^14 ways down to the dot.
    for depth in 0..14 {
        let (mut outer, inner) = (Surface::new(&atlas, [8, 8])?, at_corner(nest[depth].frame()));
        outer.draw(|view| draw_all(view, &[inner; 6]))?;
        nest.push(outer);
    }
    let mut scene = Scene::new(&atlas, [8, 8])?;
    scene.draw(at_corner(nest[14].frame()))?;
    assert_eq!([scene.pick([1.0, 1.0])?, scene.pick([5.0, 5.0])?], [Some(Pick::Sprite(1)), None]);
    scene.draw(dot.scale([9.0, 9.0]).blend(Blend::Inside).id(2))?;
    assert_eq!([scene.pick([1.0, 1.0])?, scene.pick([5.0, 5.0])?], [Some(Pick::Sprite(2)), None]);
    Ok(())
}

#[test]
fn copies_of_a_changing_surface_do_not_pile_up() -> Result {
    let atlas = Atlas::new();
    let (mut surface, mut scene) = (Surface::new(&atlas, [32, 32])?, Scene::new(&atlas, SIZE)?);
    let turned = Sprite::new(surface.frame()).angle(0.5).rotation(Rotation::Clean);
    for shade in 0..100 {
        scene.clear();
        surface.draw(|view| {
            view.set_background(Color::hex(shade));
            Ok(())
        })?;
        scene.draw(turned.source(Rect::new(1, 1, 30, 30)))?;
        scene.draw_figure(turned, &[surface.frame().into()])?;
        assert!(atlas.resident_bytes() < 16 * 32 * 32 * 4, "{} bytes", atlas.resident_bytes());
    }
    Ok(())
}
