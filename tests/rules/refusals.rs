use quarrel::*;

use crate::{alone, assert_names, numbered, render, stage};

#[test]
fn bad_numbers_are_named_and_leave_the_scene_as_it_was() {
    let (mut scene, sprite) = stage([8, 8], &numbered([100, 4]));
    let before = alone(&mut scene, sprite);
    // Twice, since a frame that has been drawn takes a shorter way.
    for _ in 0..2 {
        assert_names(scene.draw(sprite.at([f64::NAN, 0.0])), &["position", "NaN"]);
        assert_names(scene.draw(sprite.at([0.0, 9e6])), &["position", "9000000", "8388607"]);
        assert_names(scene.draw(sprite.offset([f64::INFINITY, 0.0])), &["offset", "inf"]);
        assert_names(scene.draw(sprite.angle(f64::NAN)), &["angle", "NaN"]);
        assert_names(scene.draw(sprite.sort_offset(1e20)), &["sort offset", "1e20"]);
        assert_names(scene.draw(sprite.scale([1.0, f64::NAN])), &["scale", "NaN"]);
        assert_names(scene.draw(sprite.pivot([-20_000.0, 0.0])), &["pivot", "-20000"]);
        assert_names(scene.draw(sprite.scale([700.0, 1.0])), &["70000", "65536"]);
        assert_eq!(render(&scene), before);
    }
}

#[test]
fn sizes_past_the_limits_are_refused_before_any_memory_is_taken() {
    let atlas = Atlas::new();
    assert_names(Scene::new(&atlas, [3_000_000, 2]), &["3000000", "16384"]);
    assert_names(Scene::new(&atlas, [5, 0]), &["size", "0"]);
    assert_names(Image::from_fn([70_000, 70_000], |_| Color::WHITE), &["70000"]);
    assert_names(Image::new([2, 2], vec![Color::WHITE]), &["1 pixels", "2x2"]);
    assert_names(Art::from(numbered([2000, 2000])).cut(Grid::new([1, 1])), &["4000000"]);
    assert_names(Art::from(numbered([8, 8])).cut(Grid::new([0, 8])), &["grid", "0x8"]);

    let mut art = Art::from(numbered([3, 3]));
    art.frames.push(numbered([9000, 1]).into());
    assert_names(atlas.add(&art), &["9000", "8192"]);
    assert_eq!(atlas.resident_bytes(), 0);
}

#[test]
fn the_stated_limits_can_be_reached() {
    let (mut scene, sprite) = stage([8192, 2], &numbered([4096, 1]));
    let dot = scene.atlas().add_frame(&numbered([1, 1]).into(), 0.0).unwrap();
    scene.set_camera(Camera::at([8e6, -8e6])).unwrap();
    scene.draw(sprite.at([8e6, -8e6]).pivot([0.0, 0.0]).scale([2.0, 1.0])).unwrap();
    for index in 0..4_000_000 {
        scene.draw(Sprite::new(dot).at([8e6 + f64::from(index / 500), 1.0 - 8e6])).unwrap();
    }
    let picture = Renderer::new(Mode::Cpu).unwrap().render(&scene).unwrap();
    assert_eq!(picture.get([8191, 0]), Some(Color::hex(4095)));
    assert_eq!(
        [[7999, 1], [8000, 1]].map(|at| picture.get(at).unwrap()),
        [Color::BLACK, Color::TRANSPARENT]
    );
}

#[test]
fn foreign_and_removed_handles_are_errors() {
    let (mut scene, own) = stage([4, 4], &numbered([2, 2]));
    let (_other, foreign) = stage([4, 4], &numbered([2, 2]));
    assert_names(scene.draw(foreign), &["not in this atlas"]);
    scene.set_camera(Camera::at([1.0, 0.0])).expect("a refused draw does not count as the first");
    scene.draw(own).unwrap();
    assert_names(scene.draw(foreign), &["not in this atlas"]);
    let palette = Atlas::new().palette_by_color(&[]).unwrap();
    assert_names(scene.draw(own.palette(palette)), &["not in this atlas"]);

    let atlas = scene.atlas().clone();
    let sheet = atlas.add(&numbered([3, 3]).into()).unwrap();
    assert_names(sheet.frame(77), &["77"]);
    assert_names(sheet.named("ghost"), &["ghost"]);
    let frame = sheet.frame(0).unwrap();
    let before = alone(&mut scene, Sprite::new(frame));
    atlas.remove(frame).unwrap();
    atlas.add(&numbered([4, 2]).into()).unwrap();
    assert_eq!(render(&scene), before, "a scene keeps what it has drawn");
    scene.clear();
    atlas.add(&numbered([4, 2]).into()).unwrap();
    assert_names(scene.draw(Sprite::new(frame)), &["removed"]);
}

#[test]
fn changes_that_would_spoil_a_recording_are_errors() {
    let atlas = Atlas::new();
    let frame = atlas.add_frame(&numbered([2, 2]).into(), 0.0).unwrap();
    let mut scene = Scene::new(&atlas, [4, 4]).unwrap();
    scene.draw(Sprite::new(frame)).unwrap();
    assert_names(scene.set_camera(Camera::at([1.0, 1.0])), &["camera", "before drawing"]);
    assert_names(scene.set_layer(0, Layer::SCREEN), &["layers", "before drawing"]);
    assert_names(scene.set_size([9, 9]), &["size", "before drawing"]);
    assert_names(Canvas::new().read(), &["nothing has been drawn"]);
}

#[test]
fn a_golden_fails_on_one_byte_and_shows_where() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a golden.png");
    let (mut scene, sprite) = stage([4, 4], &numbered([2, 2]));
    if std::env::var_os("QUARREL_UPDATE_GOLDENS").is_none() {
        assert_names(check_golden(&scene, &path), &["a golden.png", "QUARREL_UPDATE_GOLDENS"]);
        let mut picture = alone(&mut scene, sprite.at([2.0, 2.0]));
        picture.pixels_mut()[5].r ^= 1;
        picture.save(&path).unwrap();
        assert_names(
            check_golden(&scene, &path),
            &["1 pixel differs", "(1, 1)", "a golden.diff.png"],
        );
        assert_eq!(
            Image::open(path.with_extension("diff.png")).unwrap().get([1, 1]),
            Some(Color::MAGENTA)
        );
    }
    render(&scene).save(&path).unwrap();
    check_golden(&scene, &path).unwrap();
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
