use std::path::Path;

use crate::*;

/// Every key but those that only saved scenes need, which `saving` covers.
const EVERYTHING: &str = r##"{
"version": 1, "size": [64, 48], "clear": "#281E3C", "camera": [2, -1], "time": 0.25,
"layers": {"1": {"y_sort": true}, "-2": {"camera_factor": [0.5, 1]}, "9": {"camera_factor": 0}},
"sheets": {"s": {"path": "sets\\the art.png", "grid": [4, 4], "margin": 1, "spacing": 1,
                 "key": "#ff00ff", "facing": 1.5}},
"palettes": {"p": {"#ff0000": "#0000ff"}},
"fonts": {"f": {"path": "fonts/f.fnt"}},
"draws": [
{"map": "maps/level.tmx", "at": [30, 9], "layer": -2, "layers": {"up": 3}, "tiled_parallax": true,
 "clip_rect": [0, 0, 60, 30]},
{"sprite": "s", "frame": 1, "at": [20, 20], "offset": [1, -3], "angle": 0.5, "pivot": [1, 2],
 "scale": [3, 4], "flip": "x", "tint": "#ffffff80", "blend": "Add", "layer": 1, "clip": true,
 "rotation": "clean", "sort_offset": 8, "palette": "p", "flash": "#ffffff40", "outline": "#ff0000",
 "clip_rect": [0, 12, 64, 30]},
{"projectile": "s", "frame": 0, "from": [10, 40], "velocity": [120, -20], "acceleration": [0, 30],
 "born": 0.125, "life": 2, "scale": 2, "spin": 3},
{"text": "Hi there", "at": [60, 2], "offset": [0, 1], "align": "right", "wrap": 50, "scale": 2,
 "tint": "#ff0000", "outline": "#000000", "shadow": "#0000ff", "layer": 9, "sort_offset": 1},
{"text": "A?", "font": "f", "at": [4, 4]}
]}"##;

/// Writes the scene and all that it names.
fn open_in(folder: &Path, scene: impl Into<Vec<u8>>) -> Result<SceneFile> {
    let page = noise([4, 4], 1).encode()?;
    let own = [
        ("scene.json", scene.into()),
        ("maps/level.tmx", tiled::XML.into()),
        ("fonts/f.fnt", bmfont::TEXT.into()),
        ("fonts/a page.png", page.clone()),
        ("b.png", page),
    ];
    for (name, bytes) in tiled::neighbours().into_iter().chain(own) {
        std::fs::create_dir_all(folder.join(name).parent().unwrap())?;
        std::fs::write(folder.join(name), bytes)?;
    }
    SceneFile::open(folder.join("scene.json"))
}

pub fn played(scene: impl Into<Vec<u8>>) -> Result<Image> {
    Ok(render(open_in(tempfile::tempdir()?.path(), scene)?.record()?))
}

fn in_code(folder: &Path) -> Result<Image> {
    let atlas = Atlas::new();
    let art = Art::open(folder.join("sets/the art.png"))?.keyed(Color::MAGENTA);
    let grid = Grid { cell: UVec2::splat(4), margin: 1, spacing: 1 };
    let sheet = atlas.add(&art.cut(grid)?.with_facing(1.5))?;
    let mut scene = Scene::new(&atlas, [64, 48])?;
    scene.set_background(Color::hex(0x281e3c));
    scene.set_camera(Camera::at([2.0, -1.0]))?;
    scene.set_layer(1, Layer::Y_SORTED)?;
    scene.set_layer(-2, Layer { camera_factor: DVec2::new(0.5, 1.0), y_sort: false })?;
    scene.set_layer(9, Layer::SCREEN)?;

    let mut map = Tilemap::open(&atlas, folder.join("maps/level.tmx"))?;
    (map.layers_mut()[0].layer, map.layers_mut()[1].layer) = (-2, 1);
    scene.set_clip(Rect::new(0, 0, 60, 30));
    scene.draw_map(&map, [30.0, 9.0], 0.25)?;

    let sprite = Sprite::new(sheet.frame(1)?).at([20.0, 20.0]).offset([1.0, -3.0]).angle(0.5);
    let sprite = sprite.pivot([1.0, 2.0]).scale([3.0, 4.0]).flip_x(true).tint(HALF).clip(true);
    let sprite = sprite.blend(Blend::Add).layer(1).rotation(Rotation::Clean).sort_offset(8.0);
    scene.set_clip(Rect::new(0, 12, 64, 30));
    scene.draw(sprite.flash(Color::WHITE.with_alpha(64)).outline(RED))?;
    scene.set_clip(None);

    let mut pool = Pool::new(&atlas, 1)?;
    let shot = Shot::new(pool.add_look(Sprite::new(sheet.frame(0)?).scale([2.0; 2]))?);
    let shot = shot.at([10.0, 40.0]).velocity([120.0, -20.0]).acceleration([0.0, 30.0]);
    pool.spawn(0.125, shot.life(2.0).spin(3.0))?;
    scene.draw_pool(&pool, 0.25, 0)?;

    let (builtin, font) = (Font::builtin(&atlas)?, Font::open(&atlas, folder.join("fonts/f.fnt"))?);
    let text = Text::new(&builtin, "Hi there").at([60.0, 3.0]).align(Align::Right).wrap(50);
    scene.draw_text(text.scale(2).tint(RED).outline(Color::BLACK).shadow(BLUE).layer(9))?;
    scene.draw_text(Text::new(&font, "A?").at([4.0, 4.0]))?;
    Ok(render(&scene))
}

#[test]
fn every_key_does_what_its_call_does() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = open_in(folder.path(), EVERYTHING).unwrap();
    let want = in_code(folder.path()).unwrap();
    for _ in 0..2 {
        assert_eq!(render(file.record().unwrap()), want);
    }
    assert_eq!(played(edited(EVERYTHING, "[64, 48]", "[64.0, 48.0]")).unwrap(), want);
    resaved(EVERYTHING).into_iter().for_each(|scene| assert_eq!(played(scene).unwrap(), want));
}

#[test]
fn every_file_that_is_read_is_a_source() {
    let folder = tempfile::tempdir().unwrap();
    let file = open_in(folder.path(), EVERYTHING).unwrap();
    let names = file.sources().iter().map(|path| path.file_name().unwrap().to_str().unwrap());
    let names = Vec::from_iter(std::collections::BTreeSet::from_iter(names)).join(", ");
    let want = "a page.png, b.png, crate.tx, f.fnt, level.tmx, scene.json, set.tsx, the art.png";
    assert_eq!(names, want);
}

#[test]
fn a_map_has_its_top_left_corner_at_its_position() {
    let folder = tempfile::tempdir().unwrap();
    let chunk = "<chunk x='-32' y='16' width='1' height='1'>2</chunk>";
    let layer = format!("<layer parallaxx='3'><data encoding='csv'>{chunk}</data></layer>");
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    std::fs::write(folder.path().join("maps/far"), tiled::with_layers("infinite='1'", &layer))
        .unwrap();
    let scene = r#"{"version": 1, "size": [20, 20], "draws": [{"map": "maps/far", "at": [3, 5]}]}"#;
    let image = render(open_in(folder.path(), scene).unwrap().record().unwrap());
    assert_eq!(image.visible_bounds(), Rect::new(3, 5, 4, 4));
}

/// The pointer and the name of every key, but those whose names are the file's own.
fn keys(value: &serde_json::Value, pointer: &str, found: &mut Vec<(String, String)>) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        keys(item, &format!("{pointer}/{index}"), found);
    }
    for (key, item) in value.as_object().into_iter().flatten() {
        if !["/layers", "/sheets", "/palettes", "/fonts", "/draws/0/layers"].contains(&pointer) {
            found.push((pointer.to_owned(), key.clone()));
        }
        keys(item, &format!("{pointer}/{key}"), found);
    }
}

#[test]
fn every_wrong_value_and_unknown_key_is_named() {
    let (scene, mut found) = (serde_json::from_str(EVERYTHING).unwrap(), Vec::new());
    keys(&scene, "", &mut found);
    assert!(found.len() > 60);
    for (pointer, key) in found {
        let with = |key: &str, value: serde_json::Value| {
            let mut scene = scene.clone();
            scene.pointer_mut(&pointer).unwrap()[key] = value;
            played(scene.to_string())
        };
        if key != "draws" {
            assert_refused(with(&key, serde_json::json!([[77]])), &["scene.json", &key, "[[77]]"]);
        }
        assert_refused(with("angel", "#000000".into()), &["scene.json", "angel"]);
    }
}

#[test]
fn other_mistakes_are_named() {
    for (from, to, words) in [
        ("\"version\": 1,", "", &["version", "missing"][..]),
        ("\"version\": 1", "\"version\": 2", &["version 2"]),
        ("[64, 48]", "[64, 0]", &["size", "[64, 0]"]),
        ("[64, 48]", "[64.5, 48]", &["size", "64.5"]),
        ("#281E3C", "#28", &["clear", "#28"]),
        ("0.25", "1e20", &["time", "1e20"]),
        ("\"-2\"", "\"back\"", &["back", "layers"]),
        ("the art", "no art", &["\"s\"", "no art.png"]),
        ("\"grid\": [4, 4],", "", &["margin", "grid"]),
        ("f.fnt", "g.fnt", &["\"f\"", "g.fnt"]),
        ("level.tmx", "gone.tmx", &["draws[0]", "gone.tmx"]),
        ("\"up\"", "\"down\"", &["draws[0]", "down", "ground"]),
        ("\"frame\": 1", "\"frame\": 4", &["draws[1]", "frame 4"]),
        ("\"frame\": 1", "\"frame\": \"coin\"", &["draws[1]", "coin"]),
        ("\"Add\"", "\"glow\"", &["blend", "glow", "multiply"]),
        ("\"palette\": \"p\"", "\"palette\": \"q\"", &["palette", "\"q\""]),
        ("[20, 20]", "[2e9, 0]", &["draws[1]", "position", "2000000000"]),
        ("\"projectile\"", "\"arrow\"", &["draws[2]", "arrow"]),
        ("\"life\": 2", "\"life\": 2, \"life\": 3", &["draws[2]", "life", "twice"]),
        ("\"font\": \"f\"", "\"font\": \"g\"", &["draws[4]", "font", "\"g\""]),
        ("{\"text\": \"A?\"", "7, {\"text\": \"A?\"", &["draws[4]", "7"]),
        ("\n]}", ",\n]}", &["line 20"]),
    ] {
        assert_refused(played(edited(EVERYTHING, from, to)), words);
    }
}

#[test]
fn a_mistake_keeps_its_kind_through_the_draw_and_the_file() {
    for (kind, from, to, place) in [
        (NotFound, "level.tmx", "gone.tmx", "draws[0]"),
        (NotFound, "\"frame\": 1", "\"frame\": \"coin\"", "draws[1]"),
        (OutOfRange, "[20, 20]", "[2e9, 0]", "draws[1]"),
    ] {
        assert_fails(played(edited(EVERYTHING, from, to)), kind, &["scene.json", place]);
    }
}
