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
