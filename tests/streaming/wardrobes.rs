//! Characters follow their wardrobe's manifest and sheets.

use crate::*;

const SHEETS: [&str; 4] = ["a.png", "b.png", "c.png", "d.png"];

fn shuffled(mut parts: Vec<String>, rng: &mut Rng) -> String {
    rng.shuffle(&mut parts);
    parts.join(",")
}

/// Orders, cells, pivots, timing, paths and dyes change. Numbers stay, but the hats may lack one.
fn manifest(rng: &mut Rng, has_crown: bool) -> String {
    let option = |number: u32, rng: &mut Rng| {
        let path = SHEETS[rng.usize(..4)];
        format!(r#"{{"number": {number}, "name": "o{number}", "sheets": [{{"path": "{path}"}}]}}"#)
    };
    let slot = |(number, name, count): (u32, &str, u32)| {
        let options = shuffled((1..=count).map(|number| option(number, rng)).collect(), rng);
        format!(r#"{{"number": {number}, "name": "{name}", "ramp": "r", "options": [{options}]}}"#)
    };
    let slots = [(1, "body", 2), (2, "hat", 1 + u32::from(has_crown))].map(slot).into();
    let animations = ["walk", "stand"].map(|name| {
        let (column, ms) = (rng.u8(..3), rng.u32(50..300));
        format!(r#"{{"name": "{name}", "columns": [{column}, 1, 0], "ms": {ms}}}"#)
    });
    let dyes = [1, 2].map(|number| {
        let color = Color::hex(rng.u32(..1 << 24));
        format!(r#"{{"number": {number}, "name": "d{number}", "colors": ["{color}"]}}"#)
    });
    let (side, x) = (rng.u32(3..=5), rng.u8(..4));
    format!(
        r##"{{"version": 1, "cell": [{side}, {side}], "pivot": [{x}, 2], "directions": [{}],
            "animations": [{}], "slots": [{}], "points": [{{"name": "hand", "at": [{side}, 1]}}],
            "ramps": [{{"name": "r", "colors": ["#ffffff"], "dyes": [{}]}}]}}"##,
        shuffled(vec!["\"right\"".into(), "\"down\"".into()], rng),
        shuffled(animations.into(), rng),
        shuffled(slots, rng),
        shuffled(dyes.into(), rng),
    )
}

fn save_sheet(path: &Path, rng: &mut Rng) -> Result {
    let image = noise([rng.u32(15..25), 10], rng);
    let dyed = |at: IVec2| if at.x % 3 == 0 { Color::WHITE } else { image.get(at).unwrap() };
    write_png(path, &Image::from_fn(image.size(), dyed)?)
}

fn drawn(atlas: &Atlas, character: &mut Character) -> (Dressing, Image) {
    let mut dressing = Dressing::Failed;
    let sprite = character.sprite().at([6.0, 4.0]);
    let image = picture(atlas, [12, 8], |scene| {
        scene.draw_character(sprite, character).map(|outcome| dressing = outcome)
    });
    (dressing, image)
}

#[test]
fn a_character_is_as_one_made_from_the_last_good_files_and_never_vanishes() -> Result {
    for (seed, loading) in (0..).zip(MODES) {
        let (mut rng, folder) = (Rng::with_seed(seed), tempfile::tempdir()?);
        let (folder, path) = (folder.path(), folder.path().join("wardrobe.json"));
        SHEETS.iter().try_for_each(|name| save_sheet(&folder.join(name), &mut rng))?;
        let (mut text, mut has_crown) = (manifest(&mut rng, true), true);
        fs::write(&path, &text)?;
        let (atlas, mut time) = (Atlas::new(), 0.0);
        let streamer = Streamer::new(&atlas, seed as usize % 2 * 4000);
        let wardrobe = Wardrobe::open(&streamer, &path)?;
        let saved = wardrobe.outfit("2.1-2.2")?;
        let mut hero = Character::new(saved.clone());
        hero.play("walk", time)?;
        hero.face([-1.0, 0.0]);
        drawn(&atlas, &mut hero);
        streamer.set_loading(loading);

        for step in 0..700 {
            let mut failures = 0;
            match rng.u8(..12) {
                0 => {
                    has_crown = rng.bool();
                    text = manifest(&mut rng, has_crown);
                    fs::write(&path, &text)?;
                    streamer.reload_file(&path);
                }
                1 => {
                    let mut bad =
                        manifest(&mut rng, true).replace("\"ramp\": \"r\"", "\"ramp\": \"q\"");
                    bad.truncate(if rng.bool() { bad.len() } else { rng.usize(..bad.len()) });
                    fs::write(&path, bad)?;
                    streamer.reload_file(&path);
                    failures = 1;
                }
                2 => {
                    let sheet = folder.join(SHEETS[rng.usize(..4)]);
                    save_sheet(&sheet, &mut rng)?;
                    streamer.reload_file(sheet);
                }
                3..6 => {
                    time = rng.f64();
                    hero.play("walk", time)?;
                }
                6 => hero.dress(saved.clone())?,
                _ => {}
            }
            assert_eq!(settle(&streamer).0, failures);

            let code = if has_crown { "2.1-2.2" } else { "2.1-0.2" };
            assert_eq!((saved.to_string(), hero.outfit()), (code.into(), &wardrobe.outfit(code)?));
            assert_eq!(saved.option("hat")?, has_crown.then_some("o2"));
            assert_eq!(wardrobe.options("hat")?.len(), 1 + usize::from(has_crown));
            let other = Streamer::new(&Atlas::new(), 0);
            let mut fresh =
                Character::new(Wardrobe::in_folder(&other, &text, folder)?.outfit(code)?);
            fresh.play("walk", time)?;
            fresh.face([-1.0, 0.0]);
            assert_eq!(hero.point("hand", hero.sprite())?, fresh.point("hand", fresh.sprite())?);
            let want = drawn(&other.atlas(), &mut fresh).1;
            eventually(|| {
                let (dressing, got) = drawn(&atlas, &mut hero);
                assert!(got.pixels().iter().any(|color| color.a != 0), "seed {seed}, step {step}");
                assert!(dressing == Dressing::Loading || got == want, "seed {seed}, step {step}");
                assert!(streamer.update().is_empty());
                dressing == Dressing::Done
            });
        }
        drop((wardrobe, saved, hero, streamer));
        assert_eq!(atlas.resident_bytes(), 0);
    }
    Ok(())
}

#[test]
fn a_character_outlasts_its_animation_and_a_manifest_that_names_a_missing_sheet() -> Result {
    let (mut rng, folder) = (Rng::with_seed(1), tempfile::tempdir()?);
    let (path, atlas) = (folder.path().join("wardrobe.json"), Atlas::new());
    SHEETS.iter().try_for_each(|name| save_sheet(&folder.path().join(name), &mut rng))?;
    let (text, streamer) = (manifest(&mut rng, true), Streamer::new(&atlas, 0));
    fs::write(&path, &text)?;
    let mut hero = Character::new(Wardrobe::open(&streamer, &path)?.outfit("1")?);
    hero.play("walk", 0.0)?;
    let before = drawn(&atlas, &mut hero).1;

    fs::write(&path, text.replace(".png", ".gone").replace("walk", "run"))?;
    streamer.reload_file(&path);
    assert!(streamer.update().has_reloaded(&path));
    assert_eq!(drawn(&atlas, &mut hero), (Dressing::Failed, before));
    assert_eq!(settle(&streamer), (1, 0));
    assert_eq!(hero.play("walk", 0.0).unwrap_err().kind(), ErrorKind::NotFound);
    hero.play("run", 0.0)
}

/// Saves a wardrobe of one sheet, which has this many columns and a row for each of two directions.
fn save_walk(folder: &Path, columns: u32, rng: &mut Rng) -> Result {
    let manifest = format!(
        r#"{{"version": 1, "cell": [4, 4], "directions": ["right", "down"],
            "animations": [{{"name": "walk", "columns": {:?}}}],
            "slots": [{{"number": 1, "name": "body",
                "options": [{{"number": 1, "name": "a", "sheets": [{{"path": "a.png"}}]}}]}}]}}"#,
        Vec::from_iter(0..columns)
    );
    fs::write(folder.join("wardrobe.json"), manifest)?;
    write_png(folder.join("a.png"), &noise([4 * columns, 8], rng))
}

#[test]
fn a_kept_figure_keeps_its_pose_when_its_sheet_gains_columns() -> Result {
    let (mut rng, folder, atlas) = (Rng::with_seed(1), tempfile::tempdir()?, Atlas::new());
    let (folder, streamer) = (folder.path(), Streamer::new(&atlas, 0));
    save_walk(folder, 2, &mut rng)?;
    let wardrobe = Wardrobe::open(&streamer, folder.join("wardrobe.json"))?;
    let (mut hero, mut statues) = (Character::new(wardrobe.outfit("1")?), Batch::new(&atlas));
    hero.play("walk", 0.15)?;
    hero.with_figure(hero.sprite().at([6.0, 4.0]), |sprite, parts| {
        statues.add_figure(sprite, parts).map(drop)
    })?;
    for _ in 0..30 {
        save_walk(folder, rng.u32(2..7), &mut rng)?;
        streamer.reload_file(folder.join("a.png"));
        streamer.reload_file(folder.join("wardrobe.json"));
        settle(&streamer);
        let statue = picture(&atlas, [12, 8], |scene| scene.draw_batch(&statues, 0));
        assert!(drawn(&atlas, &mut hero) == (Dressing::Done, statue));
    }
    Ok(())
}

#[test]
fn what_an_earlier_manifest_asked_of_a_sheet_is_no_longer_reported() -> Result {
    let (mut rng, folder, atlas) = (Rng::with_seed(1), tempfile::tempdir()?, Atlas::new());
    let (folder, streamer) = (folder.path(), Streamer::new(&atlas, 1 << 20));
    let (manifest, sheet) = (folder.join("wardrobe.json"), folder.join("a.png"));
    save_walk(folder, 4, &mut rng)?;
    let mut hero = Character::new(Wardrobe::open(&streamer, &manifest)?.outfit("1")?);
    for columns in [4, 3, 2, 2, 5, 4, 3] {
        save_walk(folder, columns, &mut rng)?;
        (0..3).for_each(|_| _ = streamer.update());
        streamer.reload_file(&manifest);
        streamer.reload_file(&sheet);
        settle(&streamer);
        assert_eq!(drawn(&atlas, &mut hero).0, Dressing::Done);

        write_png(&sheet, &noise([4 * columns, 8], &mut rng))?;
        streamer.reload_file(&sheet);
        assert_eq!(settle(&streamer), (0, 1), "{columns} columns");
    }
    streamer.set_budget(0);
    (0..=600).for_each(|_| assert!(streamer.update().is_empty()));
    assert_eq!((streamer.stats().frames, streamer.stats().decoded_bytes), (0, 0));

    // A failure that was held back is reported once that sheet is wanted again.
    let narrow = fs::read(&sheet)?;
    save_walk(folder, 5, &mut rng)?;
    fs::write(&sheet, narrow)?;
    streamer.reload_file(&manifest);
    assert_eq!(settle(&streamer), (0, 1));
    assert_eq!(drawn(&atlas, &mut hero).0, Dressing::Failed);
    assert_eq!(settle(&streamer), (1, 0));
    Ok(())
}
