//! What a newcomer would write first, and the settings that all drawables share.

use crate::*;

#[test]
fn points_and_scales_take_any_usual_number() {
    struct Own;
    impl From<Own> for DVec2 {
        fn from(_: Own) -> Self {
            Self::new(10.0, 20.0)
        }
    }
    let sprite = Sprite::new(Atlas::new().white().unwrap());
    let placed = [
        sprite.at([10, 20]),
        sprite.at([10.0, 20.0]),
        sprite.at([10.0_f32, 20.0]),
        sprite.at((10, 20)),
        sprite.at((10.0_f32, 20.0)),
        sprite.at([10_u32, 20]),
        sprite.at(IVec2::new(10, 20)),
        sprite.at(Own),
    ];
    assert!(placed.iter().all(|sprite| sprite.settings().at == DVec2::new(10.0, 20.0)));
    let scaled = [sprite.scale(2.0), sprite.scale(2), sprite.scale(2.0_f32), sprite.scale([2, 2])];
    assert!(scaled.iter().all(|sprite| sprite.settings().scale == DVec2::splat(2.0)));
    let fit = Fit::new([320, 180], [1000, 600]);
    assert_eq!(fit.to_canvas([23, 36]), DVec2::new(1.0, 2.0));
    assert_eq!(fit.to_screen((1.0_f32, 2.0)), DVec2::new(23.0, 36.0));
    assert_eq!(Color::rgb(1, 2, 3), Color::hex(0x010203));
}

#[test]
fn a_rect_holds_the_points_of_its_pixels() {
    let button = Rect::new(0, -2, 4, 2);
    assert!(button.contains(DVec2::new(3.99, -2.0)) && button.contains([0.0, -0.01]));
    assert!(button.contains([3, -1]) && button.contains((1.5_f32, -1.5)));
    for outside in [[-0.01, -1.0], [4.0, -1.0], [1.0, 0.0], [f64::NAN, -1.0], [1e300, -1.0]] {
        assert!(!button.contains(outside), "{outside:?}");
    }
}

/// Draws each kind of drawable over the pixel (6, 6), with the same methods called on it.
macro_rules! each_drawable {
    ($atlas:expr, $($settings:tt)*) => {{
        let (font, pen) = (Font::builtin($atlas).unwrap(), Pen::new($atlas).unwrap().width(3));
        let white = Image::from_fn([3, 3], |_| Color::WHITE).unwrap();
        let (panel, dot) = (Panel::new($atlas, &white, [1; 4]).unwrap(), frame($atlas, &white));
        let draws: [Box<dyn Fn(&mut Scene) -> Result>; 7] = [
            Box::new(move |scene| scene.draw(Sprite::new(dot).at([6, 6])$($settings)*)),
            Box::new(move |scene| scene.draw_text(Text::new(&font, "T").at([4, 4])$($settings)*)),
            Box::new(move |scene| scene.draw_panel(panel$($settings)*, Rect::new(4, 4, 6, 6))),
            Box::new(move |scene| scene.fill_box(pen$($settings)*, Rect::new(4, 4, 6, 6))),
            Box::new(move |scene| scene.draw_line(pen$($settings)*, [4, 4], [9, 9])),
            Box::new(move |scene| scene.fill_arc(pen$($settings)*, [5, 5], 4, 0.0..2.0)),
            Box::new(move |scene| scene.fill_polygon(pen$($settings)*, [[2, 2], [12, 4], [6, 12]])),
        ];
        draws
    }};
}

#[test]
fn every_drawable_takes_an_id_a_blend_a_layer_and_a_sort_offset() {
    let atlas = Atlas::new();
    let wall = Sprite::new(atlas.white().unwrap()).scale(16).tint(RED).layer(1).sort_offset(30);
    let seen = |draw: &dyn Fn(&mut Scene) -> Result| {
        let mut scene = Scene::new(&atlas, [16, 16]).unwrap();
        scene.set_layer(1, Layer::Y_SORTED).unwrap();
        draw(&mut scene).and_then(|()| scene.draw(wall)).unwrap();
        (render(&scene).get([6, 6]).unwrap(), scene.pick([6, 6]).unwrap())
    };
    for draw in each_drawable!(&atlas, .id(7).layer(1)) {
        assert_eq!(seen(&draw), (RED, None));
    }
    for draw in each_drawable!(&atlas, .id(7).layer(1).sort_offset(40).blend(Blend::Difference)) {
        assert_eq!(seen(&draw), (Color::hex(0x00ffff), Some(Pick::Sprite(7))));
    }
    // A bad setting or atlas is an error even where nothing is in view.
    let mut far = Scene::new(&atlas, [16, 16]).unwrap();
    far.set_camera(Camera::at([9000, 0])).unwrap();
    for draw in each_drawable!(&atlas, .sort_offset(f64::NAN)) {
        assert_fails(draw(&mut far), OutOfRange, &["sort offset"]);
    }
    for draw in each_drawable!(&Atlas::new(), .layer(0)) {
        assert_fails(draw(&mut far), Stale, &[]);
    }
}

#[test]
fn followed_drawables_stand_still_under_a_gliding_camera() {
    let atlas = Atlas::new();
    let (font, pen) = (Font::builtin(&atlas).unwrap(), Pen::new(&atlas).unwrap().followed(true));
    let panel = Panel::new(&atlas, &noise([3, 3], 1), [1; 4]).unwrap().followed(true);
    let hero = Sprite::new(frame(&atlas, &noise([4, 4], 2))).followed(true);
    let mut ship = Tilemap::new(&atlas, [8, 8]).unwrap();
    let (plank, sail) = (frame(&atlas, &noise([8, 8], 3)), frame(&atlas, &noise([12, 2], 4)));
    let plank = Tile::new(ship.add_kind(plank).unwrap());
    let group = Some(ship.add_layer(MapLayer { followed: true, ..MapLayer::new("ship") }));
    let deck = ship.add_layer(MapLayer { group, ..MapLayer::new("deck") });
    ship.set(deck, [0, 0], plank).unwrap();
    let mut rigged = ship.clone();
    rigged.layers_mut()[deck].image = Some(sail);
    for kind in 0..6 {
        let shown = |x: f64| {
            let (at, mut scene) = (DVec2::new(x, 8.0), Scene::new(&atlas, [24, 16]).unwrap());
            let bar = Rect::new((x + 0.5).floor() as i32 - 4, 1, 8, 3);
            scene.set_camera(Camera::gliding(at - DVec2::new(12.0, 8.0))).unwrap();
            // Each comes before the hero, and so sets the fraction of a pixel that the hero takes.
            match kind {
                0 => scene.fill_box(pen, bar),
                1 => scene.draw_panel(&panel, bar),
                2 => scene.draw_circle(pen, at, 5),
                3 => scene.draw_map(&ship, at, 0.0),
                4 => scene.draw_map(&rigged, at, 0.0),
                _ => scene.draw_text(Text::new(&font, "T").at(at).followed(true)),
            }
            .and_then(|()| scene.draw(hero.at(at)))
            .unwrap();
            let mut canvas = Canvas::new();
            Renderer::new(Mode::Reference).unwrap().draw(&scene, &mut canvas).unwrap();
            pollster::block_on(canvas.screenshot([96, 64])).unwrap()
        };
        assert!([100.25, 100.5, -7.75].map(shown).iter().all(|it| *it == shown(100.0)), "{kind}");
    }
}

#[test]
fn a_map_layer_is_picked_by_its_own_id_or_its_group_s() {
    let atlas = Atlas::new();
    let (mut map, art) = (Tilemap::new(&atlas, [4, 4]).unwrap(), frame(&atlas, &noise([4, 4], 1)));
    let tile = Tile::new(map.add_kind(art).unwrap());
    let named = |id, group| MapLayer { id, group, ..MapLayer::new("") };
    let group = Some(map.add_layer(MapLayer { image: Some(art), ..named(Some(1), None) }));
    for (x, layer) in (1..).zip([named(Some(2), group), named(None, group), named(None, None)]) {
        let layer = map.add_layer(layer);
        map.set(layer, [x, 0], tile).unwrap();
    }
    let mut scene = Scene::new(&atlas, [16, 4]).unwrap();
    scene.draw_map(&map, [0, 0], 0.0).unwrap();
    let want = [Some(1), Some(2), Some(1), None].map(|id| id.map(Pick::Sprite));
    assert_eq!([1, 5, 9, 13].map(|x| scene.pick([x, 1]).unwrap()), want);
}

#[test]
fn shots_and_a_batch_s_sprites_keep_their_sort_offsets() {
    let atlas = Atlas::new();
    let dot = Sprite::new(atlas.white().unwrap()).pivot([0, 0]);
    let (mut pool, mut batch) = (Pool::new(&atlas, 2).unwrap(), Batch::new(&atlas));
    for (x, sort_offset) in [(0, 4), (1, 6)] {
        let look = pool.add_look(dot.sort_offset(sort_offset)).unwrap();
        pool.spawn(0.0, Shot::new(look).at([x, 0]).life(1.0)).unwrap();
        batch.add(dot.at([x + 2, 0]).sort_offset(sort_offset)).unwrap();
    }
    let image = picture(&atlas, [4, 1], |scene| {
        scene.set_layer(0, Layer::Y_SORTED)?;
        scene.draw_pool(&pool, 0.0, 0)?;
        scene.draw_batch(&batch, 0)?;
        scene.draw(dot.scale(4).tint(RED).sort_offset(5))
    });
    assert_eq!(image.pixels(), [RED, Color::WHITE, RED, Color::WHITE]);
    assert_fails(pool.add_look(dot.sort_offset(f64::NAN)), OutOfRange, &["sort offset"]);
}
