//! Under a zoom, a canvas shows the pixels of a larger or smaller unzoomed one.

use crate::*;

/// Each of the zooms divides it exactly.
const SIZE: [u32; 2] = [120, 60];
const ZOOMS: [f64; 7] = [0.25, 0.5, 0.75, 1.25, 1.5, 2.0, 3.0];
const PARALLAX: i32 = -1;
const SCREEN: i32 = 9;

fn view(atlas: &Atlas, size: UVec2, camera: Camera, draw: impl Fn(&mut Scene) -> Result) -> Image {
    picture(atlas, size.into(), |scene| {
        scene.set_layer(PARALLAX, Layer::parallax(0.5))?;
        scene.set_layer(SCREEN, Layer::SCREEN)?;
        scene.set_camera(camera)?;
        draw(scene)
    })
}

#[track_caller]
fn assert_zooms(atlas: &Atlas, draw: impl Fn(&mut Scene) -> Result) {
    let mut rng = fastrand::Rng::with_seed(1);
    for zoom in ZOOMS.repeat(4) {
        let camera = Camera::at([rng.f64() * 50.0 - 30.0, rng.f64() * 30.0 - 20.0]);
        let whole = view(atlas, (UVec2::from(SIZE).as_dvec2() / zoom).as_uvec2(), camera, &draw);
        assert!(whole.pixels().iter().any(|color| color.a != 0), "nothing is in view");
        let zoomed = view(atlas, SIZE.into(), camera.with_zoom(zoom), &draw);
        assert_pixels(&zoomed, |at| whole.get(((at.as_dvec2() + 0.5) / zoom).as_ivec2()).unwrap());
    }
}

/// Text, a panel and shapes, which reach past every view.
fn furniture(atlas: &Atlas, layer: i32) -> Result<impl Fn(&mut Scene) -> Result + use<>> {
    let (font, pen) = (Font::builtin(atlas)?, Pen::new(atlas)?.layer(layer).color(HALF));
    let panel = Panel::new(atlas, &noise([9, 8], 1), [2, 3, 4, 3])?.layer(layer);
    Ok(move |scene: &mut Scene| {
        scene.draw_panel(&panel, Rect::new(-9, -7, 400, 190))?;
        let words = "Quick zephyrs blow, vexing daft Jim. ".repeat(20);
        let text = Text::new(&font, &words).wrap(520).outline(HALF).shadow(RED).layer(layer);
        scene.draw_text(text.at([-20.0, -5.0]))?;
        scene.draw_line(pen, [-90.0, -40.0], [700.0, 310.0])?;
        scene.draw_box(pen, Rect::new(3, 4, 300, 150))?;
        scene.fill_box(pen, Rect::new(11, 9, 900, 7))?;
        scene.draw_circle(pen, [160.0, 20.0], 150.0)?;
        scene.fill_circle(pen, [230.0, 120.0], 240.0)
    })
}

/// An image that repeats, tiles that overhang their cells, and tile objects, at this parallax.
fn landscape(atlas: &Atlas, layer: i32, parallax: f64) -> Result<Tilemap> {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut map = Tilemap::new(atlas, [8, 8])?;
    map.settings_mut().parallax_origin = Some([30.0, 10.0].into());
    for size in [[8, 8], [13, 21]] {
        map.add_kind(frame(atlas, &noise(size, 3)))?;
    }
    let index = map.add_layer(MapLayer {
        layer,
        parallax: DVec2::splat(parallax),
        image: Some(frame(atlas, &noise([37, 11], 4))),
        repeat: [true, false],
        ..MapLayer::new("all")
    });
    for cell in Rect::new(-40, -20, 120, 60).pixels() {
        map.set(index, cell, (rng.u8(..4) == 0).then(|| Tile::new(rng.u32(..2))))?;
    }
    let object = |n: i32| MapObject {
        position: IVec2::new(n * 3 - 100, n * 37 % 240).into(),
        angle: n.into(),
        shape: ObjectShape::Tile(Tile::new(1)),
        ..MapObject::default()
    };
    map.set_objects(index, (0..200).map(object).collect())?;
    Ok(map)
}

#[test]
fn text_panels_and_shapes_zoom_with_their_layer() -> Result {
    let atlas = Atlas::new();
    for layer in [0, PARALLAX] {
        assert_zooms(&atlas, furniture(&atlas, layer)?);
    }
    Ok(())
}

#[test]
fn maps_zoom_at_any_parallax() -> Result {
    let atlas = Atlas::new();
    for (layer, parallax) in [(0, 1.0), (0, 0.0), (0, 1.5), (PARALLAX, 1.0), (PARALLAX, 0.5)] {
        let map = landscape(&atlas, layer, parallax)?;
        assert_zooms(&atlas, |scene| scene.draw_map(&map, [5.0, -3.0], 0.0));
    }
    Ok(())
}

#[test]
fn zooming_about_the_middle_moves_nothing_on_a_screen_layer() -> Result {
    let atlas = Atlas::new();
    for parallax in [1.0, 0.0, 0.5] {
        let (map, hud) = (landscape(&atlas, SCREEN, parallax)?, furniture(&atlas, SCREEN)?);
        let drawn = |zoom: f64| {
            let camera = Camera::at([70.0, 40.0]).with_zoom(zoom).centered(SIZE);
            view(&atlas, SIZE.into(), camera, |scene| {
                hud(scene).and_then(|()| scene.draw_map(&map, [5.0, -3.0], 0.0))
            })
        };
        let still = drawn(1.0);
        for zoom in ZOOMS {
            assert!(drawn(zoom) == still, "parallax {parallax}, zoom {zoom}");
        }
    }
    Ok(())
}
