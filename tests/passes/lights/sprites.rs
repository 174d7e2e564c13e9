//! How sprites take light: unlit, glowing, standing, and with normals.

use std::f64::consts::FRAC_PI_2;

use super::*;

const FACING_RIGHT: Color = Color::hex(0xda80da);

fn frame(atlas: &Atlas, image: Image) -> Frame {
    atlas.add_frame(&image.into(), 0.0).unwrap()
}

#[test]
fn white_ambient_light_changes_nothing() {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(5));
    let blends = [Blend::Normal, Blend::Add, Blend::Multiply, Blend::Overlay, Blend::Erase];
    let mut sprites = crowd(&atlas, &mut rng, 90, canvas(), true);
    sprites
        .iter_mut()
        .for_each(|it| *it = it.lit(rng.bool()).blend(blends[rng.usize(..5)]).layer(UPRIGHT));
    let [lit, plain] = [Some(Lighting::new(Color::WHITE).top_down(true).bevel(UPRIGHT, 3)), None]
        .map(|lighting| {
            picture(&atlas, SIZE, |scene| {
                scene
                    .set_layer(UPRIGHT, Layer::Y_SORTED)
                    .and(scene.set_lighting(lighting))
                    .and(draw_all(scene, &sprites))
            })
        });
    assert_same(&lit, &plain, "white light");
}

#[test]
fn in_the_dark_what_is_unlit_shows_among_black_shapes() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(6));
    let sprites: Vec<_> = crowd(&atlas, &mut rng, 60, canvas(), true)
        .into_iter()
        .map(|it| (it, rng.bool()))
        .collect();
    let want = picture(&atlas, SIZE, |scene| {
        scene.set_background(Color::BLACK);
        sprites
            .iter()
            .try_for_each(|&(it, lit)| scene.draw(if lit { it.tint(Color::BLACK) } else { it }))
    });
    let mut batch = Batch::new(&atlas);
    sprites[..30].iter().try_for_each(|&(it, lit)| batch.add(it.lit(lit)))?;
    let got = dark(&atlas, |scene| {
        scene.draw_batch(&batch, 0)?;
        sprites[30..].iter().try_for_each(|&(it, lit)| scene.draw(it.lit(lit)))
    });
    assert_same(&got, &want, "unlit sprites");
    let spared = render(&room(&atlas, night().unlit(3), |scene| {
        scene.draw(add(&atlas, flat([8, 8], Color::MAGENTA)).layer(3))
    }));
    assert_eq!(
        [spared.get([1, 1]), spared.get([9, 9])],
        [Some(Color::MAGENTA), Some(Color::BLACK)]
    );
    Ok(())
}

#[test]
fn glowing_texels_keep_their_dye_and_their_place() -> Result {
    let atlas = Atlas::new();
    let (house, fence) =
        (frame(&atlas, flat([8, 4], Color::WHITE)), frame(&atlas, flat([8, 1], Color::WHITE)));
    let window =
        Image::from_fn([8, 4], |at| if at.x < 2 { Color::hex(0x010000) } else { Color::BLACK })?;
    atlas.set_glow(&[house], &[frame(&atlas, window)])?;
    let sprite =
        at_corner(house).palette(atlas.palette_by_color(&[(Color::WHITE, Color::MAGENTA)])?);
    let glowing = |got: Image| {
        let shown = canvas().pixels().filter(|&pixel| got.get(pixel) != Some(Color::BLACK));
        shown
            .inspect(|&it| assert_eq!(got.get(it), Some(Color::MAGENTA)))
            .fold(Rect::default(), |all, it| all.union(Rect::new(it.x, it.y, 1, 1)))
    };
    assert_eq!(
        glowing(dark(&atlas, |scene| draw_all(scene, &[sprite, at_corner(fence)]))),
        Rect::new(0, 1, 2, 3)
    );
    let parts = [Part { mirrored: true, ..house.into() }, fence.into()];
    assert_eq!(
        glowing(dark(&atlas, |scene| scene.draw_figure(sprite, &parts))),
        Rect::new(6, 1, 2, 3)
    );
    assert_eq!(
        glowing(dark(&atlas, |scene| scene.draw(sprite.source(Rect::new(1, 0, 5, 2))))),
        Rect::new(0, 0, 1, 2)
    );
    Ok(())
}

#[test]
fn normals_turn_and_flip_with_whatever_draws_the_frame() -> Result {
    let atlas = Atlas::new();
    let slab = frame(&atlas, flat([8, 8], Color::WHITE));
    atlas.set_normals(&[slab], &[frame(&atlas, flat([8, 8], FACING_RIGHT))])?;
    let (middle, wind) = (DVec2::new(48.0, 32.0), Shelf::Wind.effect()?.with("sway", 0)?);
    let sprite = Sprite::new(slab).at(middle);
    let (mut batch, mut pool, mut map) =
        (Batch::new(&atlas), Pool::new(&atlas, 1)?, Tilemap::new(&atlas, [8, 8])?);
    batch.add(sprite.flip_x(true))?;
    let look = pool.add_look(slab)?;
    pool.spawn(0.0, Shot::new(look).at(middle).velocity([0.0, -1.0]))?;
    let (id, layer) = (map.add_kind(slab)?, map.add_layer(MapLayer::new("tiles")));
    map.set(layer, [0, 0], Tile { transposed: true, ..Tile::new(id) })?;
    type Draw<'a> = &'a dyn Fn(&mut Scene) -> Result;
    let cases: [(Draw<'_>, f64); 8] = [
        (&|scene| scene.draw(sprite), 0.0),
        (&|scene| scene.draw(sprite.angle(2.2).scale([2.0, 1.0])), 2.2),
        (&|scene| scene.draw(sprite.flip_x(true).angle(0.5)), 0.5 + 2.0 * FRAC_PI_2),
        (
            &|scene| scene.draw_figure(sprite, &[Part { mirrored: true, ..slab.into() }]),
            2.0 * FRAC_PI_2,
        ),
        (&|scene| scene.draw_with(&wind, sprite.angle(1.0)), 1.0),
        (&|scene| scene.draw_batch(&batch, 0), 2.0 * FRAC_PI_2),
        (&|scene| scene.draw_pool(&pool, 0.0, 0), -FRAC_PI_2),
        (&|scene| scene.draw_map(&map, middle - 4.0, 0.0), FRAC_PI_2),
    ];
    for (index, (draw, facing)) in cases.into_iter().enumerate() {
        for angle in [0.0, 1.0, 2.5, 4.0, 5.5] {
            let way = (DVec2::from_angle(angle) * 60.0).round();
            let got = dark(&atlas, |scene| {
                draw(scene).and(scene.draw_light(flood(middle + way).height(40.0)))
            });
            let cosine =
                DVec2::from_angle(facing).extend(1.0).normalize().dot(way.extend(40.0).normalize());
            assert!(
                (f64::from(red(&got, [48, 32])) - 255.0 * cosine.max(0.0)).abs() < 14.0,
                "case {index} at {angle}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_batch_follows_maps_that_are_set_replaced_and_taken_away() -> Result {
    let atlas = Atlas::new();
    let (slab, normals) =
        (frame(&atlas, flat([8, 8], Color::WHITE)), frame(&atlas, flat([8, 8], FACING_RIGHT)));
    let (mut batch, mut scene) = (Batch::new(&atlas), room(&atlas, night(), |_| Ok(())));
    batch.add(at_corner(slab))?;
    let mut brightness = || {
        scene.clear();
        scene.draw_batch(&batch, 0).and(scene.draw_light(flood([-50.0, 4.0]).height(0.0))).unwrap();
        red(&render(&scene), [4, 4])
    };
    assert_eq!(brightness(), 255);
    atlas.set_normals(&[slab], &[normals])?;
    assert_eq!(brightness(), 0);
    atlas.replace(normals, &flat([8, 8], Color::hex(0x2580da)).into(), 0.0)?;
    assert!((170..190).contains(&brightness()));
    atlas.replace(slab, &flat([8, 8], Color::hex(0x800000)).into(), 0.0)?;
    assert!((85..95).contains(&brightness()));
    atlas.set_normals(&[slab], &[])?;
    assert_eq!(brightness(), 0x80);
    Ok(())
}

#[test]
fn a_bevel_rounds_a_silhouette_off() {
    let atlas = Atlas::new();
    let slab = add(&atlas, flat([20, 20], Color::WHITE)).at([48.0, 32.0]);
    let got = render(&room(&atlas, night().bevel(0, 4), |scene| {
        scene.draw(slab).and(scene.draw_light(flood([-40.0, 32.0]).height(88.0)))
    }));
    let [left, flat, also_flat, right] = [39, 44, 51, 57].map(|x| red(&got, [x, 32]));
    assert!(
        left > 240 && flat.abs_diff(183) < 4 && also_flat.abs_diff(177) < 4 && right == 0,
        "{left} {flat} {also_flat} {right}"
    );
}

#[test]
fn what_stands_takes_the_light_at_its_foot() -> Result {
    let (atlas, mut walls) = (Atlas::new(), Walls::new());
    walls.add_line([[20.0, 20.0], [20.0, 30.0]])?;
    // His halo stands with him, and the ground behind it does not.
    let hero = Image::from_fn([8, 20], |at| {
        if at.x == 0 { Color::WHITE.with_alpha(99) } else { Color::WHITE }
    })?;
    let hero = add(&atlas, hero).pivot([4.0, 20.0]).layer(UPRIGHT);
    let got = render(&room(&atlas, night().top_down(true), |scene| {
        scene.draw_walls(&walls, [0.0, 0.0])?;
        scene.draw_light(flood([-100.0, 25.0]))?;
        draw_all(scene, &[hero.at([40.0, 40.0]), hero.at([60.0, 26.0]), hero.at([80.0, 75.0])])
    }));
    assert_eq!(
        [[36, 25], [40, 25], [46, 25]].map(|at| red(&got, at)),
        [99, 255, 0],
        "in front of the shadow"
    );
    assert_eq!([[60, 10], [66, 10]].map(|at| red(&got, at)), [0, 255], "in the shadow");
    assert_eq!(red(&got, [80, 60]), 255, "with its foot off the canvas");
    Ok(())
}

#[test]
fn a_tree_casts_from_its_trunk_onto_others_and_never_onto_itself() -> Result {
    let atlas = Atlas::new();
    let tree = Image::from_fn([24, 30], |at| {
        if at.y < 18 || (10..14).contains(&at.x) { Color::MAGENTA } else { Color::TRANSPARENT }
    })?;
    let (foot, tree) =
        (DVec2::new(48.0, 40.0), add(&atlas, tree).pivot([12.0, 30.0]).layer(UPRIGHT).casts(true));
    for step in 0..16 {
        let way = DVec2::from_angle(f64::from(step) * FRAC_PI_2 / 4.0);
        let scene = room(&atlas, night().top_down(true), |scene| {
            scene.draw(tree.at(foot)).and(scene.draw_light(flood(foot - way * 30.0)))
        });
        assert_eq!(
            render(&scene).pixels().iter().filter(|&&it| it == Color::MAGENTA).count(),
            24 * 18 + 4 * 12
        );
        assert_eq!(scene.light_at(foot + way * 15.0)?, [0.0; 3]);
        assert_eq!(scene.light_at(foot + way * 15.0 + way.perp() * 6.0)?, [1.0; 3]);
    }
    let got = render(&room(&atlas, night().top_down(true), |scene| {
        draw_all(scene, &[tree.at(foot), tree.at(foot + DVec2::X * 34.0)])
            .and(scene.draw_light(flood(foot - DVec2::X * 30.0)))
    }));
    assert_eq!([red(&got, [48, 15]), red(&got, [82, 15])], [255, 0]);
    Ok(())
}

#[test]
fn painting_with_lighting_leaves_the_earlier_picture_alone() -> Result {
    let atlas = Atlas::new();
    let (dot, mut surface) =
        (add(&atlas, flat([2, 2], Color::WHITE)), Surface::new(&atlas, [8, 8])?);
    surface.paint(|view| view.draw(dot.scale([9.0, 9.0])))?;
    surface.paint(|view| {
        view.set_lighting(Lighting::new(Color::hex(0x800000)))?;
        draw_all(view, &[dot.at([1.0, 1.0]), dot.at([5.0, 5.0])])
    })?;
    let got = atlas.image(surface.frame())?;
    assert_eq!(
        [got.get([0, 0]), got.get([3, 3])],
        [Some(Color::hex(0x800000)), Some(Color::WHITE)]
    );
    Ok(())
}
