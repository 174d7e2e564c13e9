use std::fs;

use crate::*;

fn shown(scene: &mut Scene, frame: Frame) -> String {
    scene.clear();
    scene.draw(Sprite::new(frame).pivot([0.0; 2])).unwrap();
    text(scene)
}

#[test]
fn a_reload_waits_for_the_update_and_a_cut_off_file_keeps_the_old_art() -> Result {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("hero.png");
    fs::write(&path, png("r."))?;
    let (mut scene, streamer) = stage([2, 1], 0);
    let sheet = streamer.register(ArtSource::path(&path));
    let frame = streamer.hold(sheet)?.frame(0)?;
    let new = png("gb");
    for length in 0..new.len() {
        fs::write(&path, &new[..length])?;
        streamer.reload(sheet)?;
        let failures = streamer.update();
        assert!(
            failures.len() == 1 && failures[0].to_string().contains("hero.png"),
            "{failures:?}"
        );
        assert_eq!(shown(&mut scene, frame), "r.");
    }
    fs::write(&path, new)?;
    streamer.retry();
    assert_eq!((streamer.frame(sheet, 0)?, text(&scene)), (Some(frame), "r.".into()));
    next_frame(&mut scene, &streamer);
    assert_eq!((streamer.frame(sheet, 0)?, shown(&mut scene, frame)), (Some(frame), "gb".into()));
    Ok(())
}

#[test]
fn watching_sees_saves_in_place_by_rename_and_of_a_missing_file() -> Result {
    for loading in [Loading::Wait, Loading::Background] {
        let folder = tempfile::tempdir()?;
        let (path, spare) = (folder.path().join("hero.png"), folder.path().join(".hero.tmp"));
        let (mut scene, streamer) = stage([1, 1], 1 << 20);
        let sheet = streamer.register(ArtSource::path(&path));
        streamer.watch()?;
        assert_says(streamer.frame(sheet, 0), NotFound, "hero.png");
        streamer.set_loading(loading);

        let mut handle = None;
        for (picture, by_rename) in [("r", false), ("g", true), ("b", true), ("w", false)] {
            fs::write(if by_rename { &spare } else { &path }, png(picture))?;
            if by_rename {
                fs::rename(&spare, &path)?;
            }
            eventually(|| {
                // A thread may catch the file half-written, and report that.
                _ = streamer.update();
                handle = handle.or(streamer.frame(sheet, 0).unwrap());
                handle.is_some_and(|frame| shown(&mut scene, frame) == picture)
            });
        }
    }
    Ok(())
}

#[test]
fn watching_sees_a_page_of_an_atlas_in_another_folder() -> Result {
    let folder = tempfile::tempdir()?;
    let (path, page) = (folder.path().join("items.json"), folder.path().join("pages/0.png"));
    fs::create_dir(folder.path().join("pages"))?;
    fs::write(&page, png("r"))?;
    let json = r#"{"frames": {"a": {"frame": {"x": 0, "y": 0, "w": 1, "h": 1}}}, "meta": {"image": "pages/0.png"}}"#;
    fs::write(&path, json)?;
    let (mut scene, streamer) = stage([1, 1], 0);
    let frame = streamer.hold(streamer.register(ArtSource::path(path)))?.named("a")?;
    streamer.watch()?;
    fs::write(&page, png("g"))?;
    eventually(|| {
        next_frame(&mut scene, &streamer);
        shown(&mut scene, frame) == "g"
    });
    Ok(())
}
