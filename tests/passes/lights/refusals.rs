//! Bad lights are errors that name the cause, and leave the scene as it was.

use super::*;

#[track_caller]
fn assert_names(outcome: Result, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_bad_number_is_named_and_changes_nothing() -> Result {
    let atlas = Atlas::new();
    let (dot, light) = (add(&atlas, flat([4, 4], Color::WHITE)), Light::new(30.0));
    let (mut scene, mut blank) =
        (room(&atlas, night(), |scene| scene.draw_light(light)), Scene::new(&atlas, SIZE)?);
    let (before, mut pool, mut walls) = (render(&scene), Pool::new(&atlas, 1)?, Walls::new());
    for bad in [f64::NAN, f64::INFINITY, -1e12] {
        for (light, words) in [
            (Light::new(bad), "radius"),
            (light.at([0.0, bad]), "light's position"),
            (light.intensity(bad), "intensity"),
            (light.height(bad), "height"),
            (light.softness(bad), "softness"),
            (light.cone(bad, 1.0), "direction"),
            (light.cone(1.0, bad), "width"),
            (light.feather(bad), "feather"),
            (Light::shaped(dot.angle(bad)), "angle"),
        ] {
            assert_names(scene.draw_light(light), words);
            assert_names(pool.add_look(Particle::new(dot).light(light)).map(drop), words);
        }
        for (lighting, words) in [
            (night().brightest(bad), "brightest"),
            (night().dither(bad), "dither"),
            (night().wall_height(bad), "height"),
            (night().sun(Sun::new(bad, 1.0)), "direction"),
            (night().sun(Sun::new(1.0, bad)), "length"),
            (night().sun(Sun::new(1.0, 1.0).softness(bad)), "softness"),
            (night().sun(Sun::new(1.0, 1.0).intensity(bad)), "intensity"),
        ] {
            assert_names(blank.set_lighting(lighting), words);
        }
        assert_names(walls.add_line([[0.0, 0.0], [1.0, 1.0], [bad, 0.0]]), "wall's corner");
        assert_names(scene.draw_walls(&walls, [bad, 0.0]), "walls' position");
        assert_names(scene.light_at([bad, 0.0]).map(drop), "position");
        assert_names(scene.draw(dot.casts(true).scale([bad, 1.0])), "scale");
    }
    assert_names(scene.draw_light(Light::shaped(dot.scale([2000.0; 2]))), "reach");
    assert_names(blank.set_lighting(night().bands(limits::BANDS + 1)), "bands");
    assert_names(blank.set_lighting(night().bevel(0, limits::BEVEL + 1)), "bevel");
    assert_names(blank.set_lighting(night().ramps([[Color::TRANSPARENT]])), "opaque");
    assert_names(blank.draw_light(light), "set_lighting");
    assert_names(scene.set_lighting(None), "before drawing");
    let [frame, larger] =
        [dot, add(&atlas, flat([4, 5], Color::WHITE))].map(|it| it.settings().frame);
    assert_names(atlas.set_normals(&[frame], &[larger]), "its normal map has");
    assert_names(atlas.set_glow(&[frame], &[frame, frame]), "2 glow maps");
    let undone = scene.atomically(|scene| {
        scene.draw(dot.at([9.0, 9.0]).casts(true))?;
        scene.draw_light(light.at([50.0, 50.0])).and(scene.draw_light(Light::new(-1.0)))
    });
    assert_names(undone, "radius");
    assert!(walls.is_empty() && blank.lighting().is_none());
    assert_same(&render(&scene), &before, "after the errors");
    Ok(())
}

#[test]
fn there_is_room_for_65536_of_the_largest_and_brightest_lights_wherever_they_are() -> Result {
    let mut scene = room(&Atlas::new(), night(), |_| Ok(()));
    let light = Light::new(limits::LIGHT_RADIUS).at([5000.0, 0.0]).intensity(limits::INTENSITY);
    (0..1 << 16).try_for_each(|_| scene.draw_light(light))?;
    assert_names(scene.draw_light(light), "sum of the lights' intensities");
    assert_eq!(scene.light_at([5000.0, 0.0])?, [limits::BRIGHTNESS; 3]);
    Ok(())
}

#[test]
fn a_mistake_in_a_file_has_its_place() {
    let folder = tempfile::tempdir().unwrap();
    for (lighting, words) in [
        (r#"{"lights": [{"radius": 9}, {"radius": -1}]}"#, "lights[1]"),
        (r#"{"lights": [{"at": [1, 1]}]}"#, "\"radius\" is missing"),
        (r#"{"lights": [{"radius": 9, "colour": 1}]}"#, "colour"),
        (r#"{"lights": [{"shape": {"sprite": "lost"}}]}"#, "lost"),
        (r#"{"walls": [[[0, 0], [1e9, 0]]]}"#, "walls[0]"),
        (r#"{"sun": {"length": 99}}"#, "sun's shadows"),
        (r#"{"sun": {"softness": 2}}"#, "sun's softness"),
        (r#"{"ramps": [["red"]]}"#, "ramps"),
    ] {
        let path = folder.path().join("scene.json");
        std::fs::write(
            &path,
            format!(r#"{{"version": 1, "size": [8, 8], "lighting": {lighting}}}"#),
        )
        .unwrap();
        assert_names(SceneFile::open(&path).and_then(|mut file| file.record().map(drop)), words);
    }
}
