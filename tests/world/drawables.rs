//! What the kit's drawables have in common with those that a game writes.

use std::path::Path;

use crate::*;

/// `draw` must fail without changing a blank scene, or one that has been drawn on.
#[track_caller]
fn assert_leaves_no_mark(atlas: &Atlas, kind: ErrorKind, draw: impl Fn(&mut Scene) -> Result) {
    let dot = Sprite::new(frame(atlas, &noise([9, 9], 1))).at([8.0, 8.0]);
    let mut scene = Scene::new(atlas, [64, 64]).unwrap();
    assert_fails(draw(&mut scene), kind, &[]);
    assert_eq!((sprite_count(&scene), scene.clip()), (0, None));
    scene.set_camera(Camera::at([1.0, 1.0])).expect("nothing has been drawn");

    let clip = Rect::new(2, 2, 60, 60);
    let around = |between: &dyn Fn(&mut Scene)| {
        picture(atlas, [64, 64], |scene| {
            scene.set_clip(clip);
            scene.draw(dot)?;
            between(scene);
            assert_eq!(scene.clip(), Some(clip));
            scene.draw(dot.scale([2.0, 1.0]).at([5.0, 30.0]))
        })
    };
    assert_eq!(around(&|scene| assert_fails(draw(scene), kind, &[])), around(&|_| ()));
}

#[test]
fn a_failed_text_leaves_no_mark() -> Result {
    let atlas = Atlas::new();
    let glyph = |width| Glyph { image: noise([width, 1], 2), offset: IVec2::ZERO, advance: 0 };
    let glyphs = [('a', glyph(1)), ('b', glyph(4000))].into();
    let font = Font::new(&atlas, &Typeface { line_height: 1, glyphs, ..Typeface::default() })?;
    // Only the second glyph is too large at this scale.
    let text = Text::new(&font, "ab").scale(20);
    for text in [text, text.outline(RED), text.outline(HALF).shadow(BLUE)] {
        assert_leaves_no_mark(&atlas, OutOfRange, |scene| scene.draw_text(text));
    }
    Ok(())
}

#[test]
fn a_failed_map_leaves_no_mark() -> Result {
    let atlas = Atlas::new();
    let [grass, gone] = [1, 2].map(|seed| frame(&atlas, &noise([8, 8], seed)));
    let mut map = Tilemap::new(&atlas, [8, 8])?;
    let ground = map.add_layer(MapLayer { image: Some(grass), ..MapLayer::new("ground") });
    for (x, art) in [(1, grass), (2, gone)] {
        let id = map.add_kind(art)?;
        map.set(ground, [x, 1], Tile::new(id))?;
    }
    let mut too_opaque = map.clone();
    too_opaque.add_layer(MapLayer { opacity: 1.01, ..MapLayer::new("top") });
    assert_leaves_no_mark(&atlas, OutOfRange, |scene| scene.draw_map(&too_opaque, [0.0; 2], 0.0));
    atlas.remove(gone)?;
    let stale = atlas.size(gone).unwrap_err().kind();
    assert_leaves_no_mark(&atlas, stale, |scene| scene.draw_map(&map, [0.0; 2], 0.0));
    Ok(())
}

#[test]
fn a_failed_shape_or_panel_leaves_no_mark() -> Result {
    let (atlas, other) = (Atlas::new(), Atlas::new());
    let (pen, panel) = (Pen::new(&other)?, Panel::new(&other, &noise([5, 5], 3), [2; 4])?);
    let stale = atlas.size(frame(&other, &noise([1, 1], 4))).unwrap_err().kind();
    let area = Rect::new(3, 3, 20, 20);
    assert_leaves_no_mark(&atlas, stale, |scene| scene.draw_panel(&panel, area));
    assert_leaves_no_mark(&atlas, stale, |scene| scene.draw_box(pen, area));
    assert_leaves_no_mark(&atlas, stale, |scene| scene.fill_box(pen, area));
    assert_leaves_no_mark(&atlas, stale, |scene| scene.draw_line(pen, [3.0; 2], [30.0, 9.0]));
    assert_leaves_no_mark(&atlas, stale, |scene| scene.draw_circle(pen, [20.0; 2], 9.0));
    assert_leaves_no_mark(&atlas, stale, |scene| scene.fill_circle(pen, [20.0; 2], 9.0));
    Ok(())
}

#[test]
fn a_failed_character_leaves_no_mark() -> Result {
    let atlas = Atlas::new();
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/wardrobe/wardrobe.json");
    let wardrobe = Wardrobe::open(&Streamer::new(&atlas, 1 << 20), manifest)?;
    let mut seen = Character::new(wardrobe.random_outfit(1));
    Scene::new(&atlas, [8, 8])?.draw_character(seen.sprite(), &mut seen)?;
    seen.dress(wardrobe.random_outfit(2))?;
    for character in [seen, Character::new(wardrobe.random_outfit(3))] {
        let vast = character.sprite().at([20.0, 20.0]).scale([9000.0; 2]);
        assert_leaves_no_mark(&atlas, OutOfRange, |scene| {
            scene.draw_character(vast, &mut character.clone()).map(drop)
        });
    }
    Ok(())
}

/// The path after each `crate::` in the source, with groups in braces spelled out.
fn crate_paths(source: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for after in source.split("crate::").skip(1) {
        let (mut path, mut groups) = (String::new(), Vec::new());
        for letter in after.chars() {
            match letter {
                '{' if path.is_empty() || path.ends_with("::") => groups.push(path.len()),
                ',' | '}' if !groups.is_empty() => {
                    paths.push(path.clone());
                    path.truncate(groups[groups.len() - 1]);
                    groups.pop_if(|_| letter == '}');
                    if groups.is_empty() {
                        path.clear();
                        break;
                    }
                }
                _ if letter.is_alphanumeric() || matches!(letter, '_' | ':') => path.push(letter),
                _ if groups.is_empty() => break,
                _ => {}
            }
        }
        paths.push(path);
    }
    paths.retain(|path| !path.ends_with("::"));
    paths
}

/// Whether a game could not write this path. Only a file that draws nothing may use the readers.
fn is_private(path: &str, private_modules: &[&str], draws: bool) -> bool {
    let is_reader = path.starts_with("formats::") || path.starts_with("art::files");
    let module = path.split("::").next().unwrap_or_default();
    module != "kit" && private_modules.contains(&module) && (draws || !is_reader)
}

#[test]
fn the_kit_imports_none_of_the_crate_s_private_modules() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = std::fs::read_to_string(root.join("lib.rs")).unwrap();
    let declared = lib.lines().map(|line| line.trim_start_matches("pub(crate) "));
    let private: Vec<_> =
        declared.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let breaches = |source: &str| -> Vec<String> {
        let draws = source.contains("impl Scene");
        crate_paths(source).into_iter().filter(|path| is_private(path, &private, draws)).collect()
    };
    let sample = "use crate::{Scene, limits, art::{files, store}}; crate::draw::ADD, crate::Rect";
    assert_eq!(breaches(sample), ["art::store", "draw::ADD"]);

    let mut unread = vec![root.join("kit")];
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let found = breaches(&std::fs::read_to_string(&path).unwrap());
            assert!(found.is_empty(), "{} uses {found:?}", path.display());
        }
    }
}
