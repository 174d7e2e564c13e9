//! `quarrel wardrobe`

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::*;

/// Cells of `side` texels, each with a 4x4 block in its middle.
fn put(folder: &Path, path: &str, grid: [u32; 2], side: i32, color: Color) {
    let block = |at: IVec2| Rect::new(side / 2 - 2, side / 2 - 2, 4, 4).contains(at % side);
    let sheet =
        Image::from_fn(UVec2::from(grid) * side as u32, |at| if block(at) { color } else { NONE });
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    sheet.unwrap().save(path).unwrap();
}

/// The exit status, and all that it printed.
fn run(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quarrel"));
    let output = command.arg("wardrobe").arg(folder).args(arguments).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn picture(
    manifest: &str,
    folder: &Path,
    outfit: impl Fn(&Wardrobe) -> Outfit,
    animation: &str,
) -> Image {
    let (mut scene, streamer) = stage([40, 40], 1 << 20);
    let mut character =
        Character::new(outfit(&Wardrobe::in_folder(&streamer, manifest, folder).unwrap()));
    character.play(animation, 0.0).unwrap();
    scene.draw_character(character.sprite().at([20.0, 30.0]), &mut character).unwrap();
    render(&scene)
}

#[test]
fn a_draft_of_the_demos_art_draws_as_its_own_manifest_does() -> Result {
    let own = fs::read_to_string(format!("{ASSETS}/wardrobe.json"))?;
    let outfit = |wardrobe: &Wardrobe| {
        let mut outfit = wardrobe.plain_outfit();
        let options = ["orc", "keen", "skirt", "boots", "robe", "royal", "long", "straw", "staff"];
        let slots = ["body", "eyes", "legs", "feet", "torso", "cape", "hair", "hat", "weapon"];
        slots
            .into_iter()
            .zip(options)
            .for_each(|(slot, option)| outfit.wear(slot, option).unwrap());
        outfit
    };
    let drafted = Wardrobe::draft(ASSETS, None, None)?.manifest;
    let folder = Path::new(ASSETS);
    assert!(picture(&drafted, folder, outfit, "walk") == picture(&own, folder, outfit, "walk"));

    let again = Wardrobe::draft(ASSETS, Some(own.as_bytes()), None)?;
    assert_eq!((again.added, again.notes, again.manifest), (0, vec![], own));
    Ok(())
}

#[test]
fn lpc_folders_become_slots_with_behind_parts_larger_cells_and_missing_animations() -> Result {
    let folder = tempfile::tempdir()?;
    for (path, columns, side) in [
        ("Body/Body 01 - Tall, Thin/Tan/Idle.png", 2, 8),
        ("Body/Body 01 - Tall, Thin/Tan/Walk.png", 3, 8),
        ("Body/Wings 01 - Bat/Red/Walk.png", 3, 16),
        ("Body/Wings 01 - Bat/_ Behind/Red/Walk.png", 3, 16),
        ("Clothing/Tall, Thin/Legs/Pants 01 - Hose/Blue/walk.PNG", 3, 8),
        ("Head/Head Overlay - Eyes/Blue/Idle.png", 2, 8),
        ("Head/Head Overlay - Eyes/Blue/Walk.png", 5, 8),
        ("_ Guides/Walk.png", 1, 8),
    ] {
        put(folder.path(), path, [columns, 4], side, RED);
    }
    fs::write(folder.path().join("Body/Run.png"), "not a picture")?;
    let draft = Wardrobe::draft(folder.path(), None, None)?;
    for line in [
        r#""directions": ["up", "left", "down", "right"]"#,
        r#"{"name": "Walk", "columns": [0, 1, 2]}"#,
        r#"{"number": 1, "name": "Tall, Thin, Tan", "sheets": [{"path": "Body/Body 01 - Tall, Thin/Tan/{animation}.png"}]}"#,
        r#"_ Behind/Red/{animation}.png", "behind": true, "cell": [16, 16], "animations": ["Walk"]}"#,
        r#"Blue/walk.PNG", "animations": ["Walk"]}"#,
    ] {
        assert!(draft.manifest.contains(line), "{line} is not in {}", draft.manifest);
    }
    for left_out in
        ["Body/Run.png is left out", "_ Guides is left out", "Blue/Walk.png is left out"]
    {
        assert!(draft.notes.iter().any(|note| note.contains(left_out)), "{:?}", draft.notes);
    }
    let wardrobe = Wardrobe::in_folder(&stage([1, 1], 0).1, &draft.manifest, folder.path())?;
    assert_eq!(Vec::from_iter(wardrobe.slots()), ["body", "legs", "wings", "eyes"]);
    wardrobe.outfit("1-1-1-1")?.preload()
}

#[test]
fn drafting_again_overwrites_nothing_and_keeps_numbers_and_edits() -> Result {
    let temporary = tempfile::tempdir()?;
    let folder = temporary.path();
    let (first, second) = (folder.join("wardrobe.json"), folder.join("wardrobe.new.json"));
    assert!(run(folder, &[]).1.contains("there are no sheets") && !first.exists());
    for (path, color) in
        [("body/man/idle.png", RED), ("hat/cap/idle.png", GREEN), ("hat/top/idle.png", BLUE)]
    {
        put(folder, path, [2, 4], 8, color);
    }
    assert_eq!(run(folder, &[]).0, 0);
    let edited = fs::read_to_string(&first)?.replace(r#""name": "hat""#, r#""name": "headgear""#);
    fs::write(&first, &edited)?;
    assert!(run(folder, &[]).1.contains("nothing to add") && !second.exists());
    let saved = |wardrobe: &Wardrobe| wardrobe.outfit("1-1").unwrap();
    let before = picture(&edited, folder, saved, "idle");

    fs::remove_dir_all(folder.join("hat/top"))?;
    for path in
        ["body/elf/idle.png", "body/man/walk.png", "hat/beret/idle.png", "head/big/idle.png"]
    {
        put(folder, path, [2, 4], 8, Color::WHITE);
    }
    let (status, said) = run(folder, &[]);
    assert!(status == 0 && said.contains("hat/top/idle.png was not found"), "{said}");
    let drafted = fs::read_to_string(&second)?;
    assert!(picture(&drafted, folder, saved, "idle") == before);
    assert!(picture(&drafted, folder, saved, "walk").pixels().contains(&Color::WHITE));
    let outfit = Wardrobe::open(&stage([1, 1], 0).1, &second)?.outfit("2-3-1")?;
    let worn = ["body", "headgear", "head"].map(|slot| outfit.option(slot).unwrap().unwrap());
    assert_eq!(worn, ["elf", "beret", "big"]);

    fs::write(&second, "mine")?;
    assert_eq!(run(folder, &[]).0, 2);
    assert_eq!(
        (fs::read_to_string(&first)?, fs::read_to_string(&second)?),
        (edited, "mine".into())
    );
    fs::write(&first, "{")?;
    assert!(matches!(run(folder, &["--print"]), (2, said) if said.contains("wardrobe.json")));
    Ok(())
}

#[test]
fn cells_that_are_not_square_are_given() -> Result {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("body"))?;
    Image::from_fn([9, 20], |_| RED)?.save(folder.path().join("body/tall.png"))?;
    assert!(matches!(run(folder.path(), &[]), (2, said) if said.contains("tall.png")));
    let (status, said) = run(folder.path(), &["--cell", "3x5", "--print"]);
    assert!(status == 0 && said.contains(r#""cell": [3, 5]"#), "{said}");
    assert!(!folder.path().join("wardrobe.json").exists());
    Ok(())
}

#[test]
fn classic_lpc_sheets_of_any_length_are_cut_by_their_rows() -> Result {
    let folder = tempfile::tempdir()?;
    put(folder.path(), "body/light.png", [13, 46], 64, RED);
    put(folder.path(), "hair/long/brown.png", [13, 21], 64, BLUE);
    let manifest = Wardrobe::draft(folder.path(), None, None)?.manifest;
    for line in [
        r#""directions": ["up", "left", "down", "right"]"#,
        r#"{"name": "stand", "columns": [0], "row": 8}"#,
        r#"{"name": "walk", "columns": [1, 2, 3, 4, 5, 6, 7, 8], "row": 8}"#,
        r#""repeat": 1, "row": 20, "directions": ["down"]}"#,
    ] {
        assert!(manifest.contains(line), "{line} is not in {manifest}");
    }
    assert!(manifest.contains("combat_idle") && !manifest.contains("backslash"), "{manifest}");
    let outfit = |wardrobe: &Wardrobe| wardrobe.outfit("1-1").unwrap();
    for (animation, color) in [("hurt", BLUE), ("run", RED)] {
        assert!(picture(&manifest, folder.path(), outfit, animation).pixels().contains(&color));
    }
    put(folder.path(), "hat/cap.png", [13, 21], 64, GREEN);
    let again = Wardrobe::draft(folder.path(), Some(manifest.as_bytes()), None)?;
    assert_eq!((again.added, again.notes), (1, vec![]));
    Ok(())
}

#[test]
fn the_universal_lpc_generators_folders_name_the_animations() -> Result {
    let folder = tempfile::tempdir()?;
    for (path, grid, side) in [
        ("body/bodies/male/hurt/light.png", [6, 1], 64),
        ("body/bodies/male/slash/light.png", [6, 4], 64),
        ("body/bodies/male/walk/light.png", [9, 4], 64),
        ("body/wings/bat/bg/walk/red.png", [9, 4], 64),
        ("head/heads/human/walk.png", [9, 4], 64),
        ("weapon/sword/universal/walk/bg.png", [9, 4], 64),
        ("weapon/sword/universal/walk/fg.png", [9, 4], 64),
        ("weapon/sword/attack_slash/fg.png", [6, 4], 128),
        ("weapon/sword/preview.png", [1, 1], 64),
    ] {
        put(folder.path(), path, grid, side, RED);
    }
    let draft = Wardrobe::draft(folder.path(), None, None)?;
    for line in [
        r#"{"name": "walk", "columns": [1, 2, 3, 4, 5, 6, 7, 8]}"#,
        r#""name": "male, light", "sheets": [{"path": "body/bodies/male/{animation}/light.png"}]"#,
        r#"bat/bg/{animation}/red.png", "behind": true"#,
        r#"universal/{animation}/bg.png", "behind": true"#,
        r#"attack_slash/fg.png", "cell": [128, 128], "animations": ["slash"]"#,
    ] {
        assert!(draft.manifest.contains(line), "{line} is not in {}", draft.manifest);
    }
    assert!(draft.added == 8 && draft.notes.iter().any(|note| note.contains("preview.png")));
    let wardrobe = Wardrobe::in_folder(&stage([1, 1], 0).1, &draft.manifest, folder.path())?;
    assert_eq!(Vec::from_iter(wardrobe.slots()), ["body", "wings", "head", "weapon"]);
    wardrobe.outfit("1-1-1-1")?.preload()
}

#[test]
fn a_behind_folder_is_the_back_of_every_option_under_its_namesake() -> Result {
    let temporary = tempfile::tempdir()?;
    let folder = temporary.path();
    let add = |path: &str, color| put(folder, path, [9, 4], 64, color);
    add("body/bodies/male/walk/light.png", RED);
    for path in ["female/walk/blue", "male/walk/blue", "male/walk/green"] {
        add(&format!("cape/solid/{path}.png"), NONE);
    }
    add("cape/solid_behind/walk/blue.png", BLUE);
    add("cape/torn/male/walk.png", NONE);
    add("cape/torn_behind/walk.png", BLUE);
    let backs = |manifest: &str| {
        let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap();
        let back = |option: &serde_json::Value| {
            let sheets = option["sheets"].as_array().unwrap().iter();
            let backs = sheets.filter(|sheet| sheet["behind"] == true).count();
            format!("{}: {backs}", option["name"].as_str().unwrap())
        };
        Vec::from_iter(manifest["slots"][1]["options"].as_array().unwrap().iter().map(back))
    };
    let manifest = Wardrobe::draft(folder, None, None)?.manifest;
    let mut want = vec![
        "solid, female, blue: 1",
        "solid, male, blue: 1",
        "solid, male, green: 0",
        "torn, male: 1",
    ];
    assert_eq!(backs(&manifest), want);
    let drawn = picture(&manifest, folder, |wardrobe| wardrobe.outfit("1-2").unwrap(), "walk");
    assert!(drawn.pixels().contains(&RED) && !drawn.pixels().contains(&BLUE));

    assert_eq!(Wardrobe::draft(folder, Some(manifest.as_bytes()), None)?.manifest, manifest);
    add("cape/solid/teen/walk/blue.png", NONE);
    let again = Wardrobe::draft(folder, Some(manifest.as_bytes()), None)?;
    want.push("solid, teen, blue: 1");
    assert_eq!(backs(&again.manifest), want);
    assert_eq!((again.added, again.notes), (2, vec![]));
    Ok(())
}

#[test]
fn a_behind_folder_that_the_manifest_has_as_a_slot_stays_so() -> Result {
    let folder = tempfile::tempdir()?;
    for path in ["body/elf.png", "hair/long.png", "hairback/long.png"] {
        put(folder.path(), path, [3, 4], 16, RED);
    }
    let manifest = Wardrobe::draft(folder.path(), None, None)?.manifest;
    fs::rename(folder.path().join("hairback"), folder.path().join("hair_behind"))?;
    let manifest = manifest.replace("hairback", "hair_behind");
    assert_eq!(Wardrobe::draft(folder.path(), Some(manifest.as_bytes()), None)?.manifest, manifest);
    Ok(())
}

#[test]
fn lpc_items_that_are_worn_together_get_slots_of_their_own() -> Result {
    let universal = "body/bodies/male/walk/light head/heads/human/walk/light \
        torso/waist/sash/walk/red torso/armour/plate/walk/steel torso/clothes/vest/walk/white";
    let classic = "body/male/light body/male/eyes/blue head/helms/gold torso/shirts/white \
        torso/plate/steel behind_body/quiver/brown";
    let capitals = "Body/Bodies/male/walk/light Head/Heads/human/walk/light \
        Torso/Waist/sash/walk/red Cape/Solid/male/walk/red Cape/Solid_Behind/walk/red";
    for (paths, grid, slots, behind) in [
        (universal, [9, 4], &["body", "torso", "armour", "belt", "head"][..], 0),
        (capitals, [9, 4], &["body", "belt", "cape", "head"], 1),
        (classic, [13, 21], &["body", "torso", "armour", "quiver", "eyes", "hat"], 1),
    ] {
        let folder = tempfile::tempdir()?;
        paths.split(' ').for_each(|path| put(folder.path(), &format!("{path}.png"), grid, 64, RED));
        let manifest = Wardrobe::draft(folder.path(), None, None)?.manifest;
        let wardrobe = Wardrobe::in_folder(&stage([1, 1], 0).1, &manifest, folder.path())?;
        assert_eq!(Vec::from_iter(wardrobe.slots()), slots);
        assert_eq!(manifest.matches(r#""behind": true"#).count(), behind);
    }
    Ok(())
}

#[test]
fn a_layout_that_is_not_understood_fails_and_writes_nothing() -> Result {
    let stacked = &[("body/man.png", [12, 24])][..];
    let foreign = &[("body/man/blessure/a.png", [6, 1]), ("body/man/marche/a.png", [9, 4])];
    for sheets in [stacked, foreign] {
        let folder = tempfile::tempdir()?;
        sheets.iter().for_each(|&(path, grid)| put(folder.path(), path, grid, 8, RED));
        let (status, said) = run(folder.path(), &[]);
        assert!(status == 2 && said.contains("not understood"), "{said}");
        assert!(!folder.path().join("wardrobe.json").exists());
    }
    Ok(())
}
