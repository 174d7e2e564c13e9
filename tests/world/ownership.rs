//! Art leaves the atlas with its last user.

use crate::*;

const VILLAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/siege/village.tmx");

#[test]
fn art_goes_with_its_last_clone_and_a_scene_keeps_its_picture() -> Result {
    let atlas = Atlas::new();
    let (font, mut map) = (Font::builtin(&atlas)?, Tilemap::open(&atlas, VILLAGE)?);
    let pen = Pen::new(&atlas)?.color(RED);
    let panel = Panel::new(&atlas, &noise([5, 5], 1), [2; 4])?;
    let games_own = frame(&atlas, &noise([4, 4], 2));
    map.add_kind(games_own)?;

    let (loaded, clones) = (atlas.resident_bytes(), (font.clone(), map.clone(), panel.layer(1)));
    drop((font, map, panel));
    assert_eq!(atlas.resident_bytes(), loaded);

    let mut scene = Scene::new(&atlas, [64, 64])?;
    scene.draw_map(&clones.1, [0.0; 2], 0.0)?;
    scene.draw_panel(&clones.2, Rect::new(5, 30, 40, 20))?;
    scene.draw_line(pen, [0.0; 2], [60.0, 20.0])?;
    scene.draw_text(Text::new(&clones.0, "Hello").outline(HALF))?;
    let want = render(&scene);
    drop(clones);
    // New art would take over any texels that had been freed too soon.
    let filler = frame(&atlas, &noise([40, 40], 3));
    assert_eq!(render(&scene), want);

    drop(scene);
    atlas.remove(filler)?;
    atlas.remove(games_own).expect("the game's own frame stays");
    assert_eq!(atlas.resident_bytes(), 0);
    Ok(())
}

#[test]
fn the_white_texel_costs_nothing_and_cannot_be_changed() -> Result {
    let (atlas, red) = (Atlas::new(), Image::from_fn([1, 1], |_| RED)?);
    let (pen, white) = (Pen::new(&atlas)?, atlas.white()?);
    assert_eq!((atlas.white()?, Pen::new(&atlas)?), (white, pen));
    let attempts = [
        atlas.remove(white),
        atlas.replace(white, &red.clone().into(), 0.0),
        atlas.replace_rect(white, [0, 0], &red),
    ];
    attempts.into_iter().for_each(|attempt| assert_fails(attempt, Invalid, &["white", "built in"]));
    FrameOwner::new(&atlas).adopt(&[white])?;
    let drawn = picture(&atlas, [4, 4], |scene| {
        scene.draw(Sprite::new(white).angle(0.3).rotation(Rotation::Clean))?;
        scene.fill_box(pen, Rect::new(0, 0, 4, 4))
    });
    assert_pixels(&drawn, |_| Color::WHITE);
    assert_eq!(atlas.resident_bytes(), 0);
    assert_fails(Atlas::new().size(white), Stale, &["atlas"]);
    Ok(())
}

#[test]
fn a_tile_s_animation_keeps_its_art_after_the_map_has_gone() -> Result {
    let atlas = Atlas::new();
    let map = Tilemap::open(&atlas, VILLAGE)?;
    let animation = map.kind(0).unwrap().animation.clone();
    let drawn = || picture(&atlas, [32, 32], |scene| scene.draw(animation.at(0.0).into()));
    let want = drawn();
    drop(map);
    assert_eq!(drawn(), want);
    drop(animation);
    assert_eq!(atlas.resident_bytes(), 0);
    Ok(())
}

#[test]
fn frames_that_a_game_takes_from_a_map_are_its_to_remove() -> Result {
    let atlas = Atlas::new();
    let frames = Tilemap::open(&atlas, VILLAGE)?.own_frames().to_vec();
    assert_ne!(atlas.resident_bytes(), 0);
    frames.into_iter().try_for_each(|frame| atlas.remove(frame))?;
    assert_eq!(atlas.resident_bytes(), 0);
    Ok(())
}

#[test]
fn an_owner_adopts_all_of_the_frames_or_none() {
    let (atlas, image) = (Atlas::new(), noise([2, 2], 1));
    let (ours, foreign) = (frame(&atlas, &image), frame(&Atlas::new(), &image));
    assert_refused(FrameOwner::new(&atlas).adopt(&[ours, foreign]), &["atlas"]);
    assert!(atlas.size(ours).is_ok());
}
