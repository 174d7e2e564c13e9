//! Manifests and codes are users' stored data. What is written out here must always read the same.

use crate::*;

/// Every key of version 1.
const VERSION_1: &str = r##"{
  "version": 1, "cell": [3, 1], "pivot": [0, 0], "key": "#000000", "directions": ["down", "up"],
  "animations": [
    {"name": "stand", "columns": [0]},
    {"name": "fall", "columns": [0, 0], "ms": [50, 70], "repeat": 1, "row": 1, "directions": ["down"]}
  ],
  "ramps": [{"name": "skin", "colors": ["#ff0000"], "dyes": [{"number": 4, "name": "moss", "colors": ["#00ff00"]}]}],
  "slots": [
    {"number": 2, "name": "body", "required": true, "ramp": "skin", "options": [
      {"number": 7, "name": "wide", "sheets": [{"path": "rrk/rrr"}]},
      {"number": 1, "name": "thin", "sheets": [{"path": "rkk/rrr"}]}
    ]},
    {"number": 1, "name": "head", "dyed_like": "body", "options": [
      {"number": 1, "name": "round", "sheets": [{"path": "..r/..r"}]}
    ]},
    {"number": 4, "name": "hat", "options": [
      {"number": 12, "name": "hood", "hides": ["head"], "points": [{"name": "tip", "at": [1, 0]}],
       "sheets": [{"path": ".bb../.bb..", "behind": true, "cell": [5, 1], "animations": ["stand"]}]}
    ]}
  ],
  "order": [{"layer": "hat.behind", "over": "body", "animations": ["stand"], "directions": ["up"], "columns": [0]}],
  "points": [{"name": "hand", "at": [2, 0.5], "animations": ["stand"], "directions": ["down"], "columns": [0]}]
}"##;
const SAVED: [(&str, &str); 5] =
    [("0-1", "r.."), ("0-7", "rr."), ("1-1", "r.r"), ("1-7.4", "ggg"), ("1-1.4-0-12", "gb.")];

fn open(manifest: &str) -> Result<Wardrobe> {
    spelled(&stage([1, 1], 0).1, manifest)
}

fn assert_saved_codes_hold(manifest: impl AsRef<[u8]>) -> Result {
    let (mut scene, streamer) = stage([3, 1], 1 << 20);
    let wardrobe = Wardrobe::in_memory(&streamer, manifest, |path| Some(png(path)))?;
    for (code, picture) in SAVED {
        let mut character = Character::new(wardrobe.outfit(code)?);
        scene.clear();
        scene.draw_character(character.sprite(), &mut character)?;
        assert_eq!((character.outfit().to_string(), text(&scene)), (code.into(), picture.into()));
    }
    Ok(())
}

#[test]
fn version_1_reads_as_it_always_has_however_it_was_saved() -> Result {
    assert_saved_codes_hold(VERSION_1)?;
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    assert_saved_codes_hold(&windows)?;
    assert_saved_codes_hold(Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)))?;
    assert_eq!(open(VERSION_1)?.animation("fall")?.duration(), Some(0.12));
    Ok(())
}

#[test]
fn codes_hold_after_options_dyes_and_slots_are_put_in_front_of_the_others() -> Result {
    let option = r#"{"number": 99, "name": "new", "sheets": [{"path": "www/www"}]}"#;
    let slot =
        |number| format!(r#"{{"number": {number}, "name": "{number}", "options": [{option}]}}"#);
    let grown = VERSION_1
        .replace(r#""options": ["#, &format!(r#""options": [{option},"#))
        .replace(
            r#""dyes": ["#,
            r##""dyes": [{"number": 1, "name": "new", "colors": ["#ffffff"]},"##,
        )
        .replace(r#""slots": ["#, &format!(r#""slots": [{}, {},"#, slot(3), slot(9)));
    assert_saved_codes_hold(grown)
}

#[test]
fn an_outfit_is_chosen_by_name_or_by_steps() -> Result {
    let wardrobe = open(VERSION_1)?;
    let mut outfit = wardrobe.plain_outfit();
    assert_eq!(outfit.to_string(), "0-7");
    outfit.wear("hat", "hood")?;
    outfit.set_dye("body", "moss")?;
    outfit.step_option("body", -1)?;
    outfit.step_option("head", 3)?;
    assert_eq!(outfit, wardrobe.outfit(" 1-1.4-0-12\r\n")?);
    assert_eq!((outfit.option("body")?, outfit.dye("head")?), (Some("thin"), Some("moss")));
    outfit.step_dye("body", 1)?;
    outfit.wear("hat", None)?;
    assert_eq!(outfit.to_string(), "1-1");
    assert_says(outfit.wear("body", None), Invalid, "may not be empty");
    assert_says(
        outfit.wear("hat", "cap"),
        NotFound,
        r#"no option named "cap": there are ["hood"]"#,
    );
    assert_says(
        Character::new(outfit).dress(open(VERSION_1)?.plain_outfit()),
        Stale,
        "another wardrobe",
    );
    Ok(())
}

#[test]
fn an_unknown_or_malformed_code_is_an_error_that_says_why() -> Result {
    let wardrobe = open(VERSION_1)?;
    for (kind, code, words) in [
        (Invalid, "", "field 1"),
        (Invalid, "1", r#""body" may not be empty"#),
        (NotFound, "0-2", r#""body" has no option 2"#),
        (NotFound, "0-1.5", "no dye 5"),
        (NotFound, "1.4-1", r#""head" has no dye 4"#),
        (NotFound, "0-1-1", "no slot 3"),
        (Invalid, "0-1-", "field 3"),
        (Invalid, "0-+1", "field 2"),
        (Invalid, "0-1.4.4", "field 2"),
        (Invalid, "0-4294967297", "field 2"),
        (Invalid, "0-١", "field 2"),
        (OutOfRange, &"0-".repeat(1 << 20), "at most 2816"),
    ] {
        assert_says(wardrobe.outfit(code), kind, words);
    }
    Ok(())
}

#[test]
fn any_string_is_refused_or_survives_a_round_trip() -> Result {
    let (wardrobe, mut random, mut accepted) = (open(VERSION_1)?, fastrand::Rng::with_seed(3), 0);
    for seed in 0..5000 {
        let outfit = wardrobe.random_outfit(seed);
        assert_eq!(wardrobe.outfit(&outfit.to_string())?, outfit);
        let mut code = outfit.to_string();
        let odd = random.char(..);
        code.insert(
            random.usize(..=code.len()),
            random.choice(['0', '1', '-', '.', ' ', odd]).unwrap(),
        );
        if let Ok(outfit) = wardrobe.outfit(&code) {
            assert_eq!(wardrobe.outfit(&outfit.to_string())?, outfit);
            accepted += 1;
        }
    }
    assert!((1..2500).contains(&accepted));
    Ok(())
}

#[test]
fn a_mistake_in_a_manifest_is_named_and_leaves_nothing_in_the_atlas() {
    for (kind, from, to, words) in [
        (Unsupported, r#""version": 1,"#, r#""novelty": 0, "version": 2,"#, "version 2"),
        (Damaged, r#""version": 1,"#, "", "missing field `version`"),
        (Damaged, r#""pivot""#, r#""pivto""#, "unknown field `pivto`"),
        (Damaged, r#""behind": true"#, r#""behnd": true"#, "unknown field `behnd`"),
        (
            Damaged,
            r#""number": 7"#,
            r#""number": 1"#,
            r#"slot "body": two options have the number 1"#,
        ),
        (OutOfRange, r#""number": 7"#, r#""number": 0"#, r#""wide" is 0"#),
        (
            OutOfRange,
            r#""number": 4, "name": "hat""#,
            r#""number": 129, "name": "hat""#,
            "from 1 to 128",
        ),
        (Damaged, r#""thin""#, r#""wide""#, r#"two options are named "wide""#),
        (NotFound, r#"["head"]"#, r#"["hair"]"#, r#"option "hood": there is no slot named "hair""#),
        (Damaged, "[5, 1]", "[4, 1]", "odd number"),
        (OutOfRange, "[3, 1]", "[0, 1]", "cell is 0"),
        (Damaged, "[50, 70]", "[50]", "1 times for 2 columns"),
        (Damaged, r#"["up"]"#, r#"["left"]"#, r#"no row faces "left""#),
        (Damaged, r#"["down", "up"]"#, r#"["up", "up"]"#, r#"two rows face "up""#),
        (Damaged, r##"["#00ff00"]"##, "[]", r#"dye "moss": it has 0 colours"#),
        (Damaged, r#""dyed_like": "body""#, r#""dyed_like": "hat""#, "`dyed_like`"),
        (Damaged, r#""over": "body","#, "", "`under` or `over`"),
        (Damaged, r#"{"path": "..r/..r"}"#, r#"{"path": "r"}, {"path": "g"}"#, "two front sheets"),
    ] {
        let (scene, streamer) = stage([1, 1], 0);
        assert!(VERSION_1.contains(from), "{from}");
        assert_says(spelled(&streamer, &VERSION_1.replacen(from, to, 1)), kind, words);
        assert_eq!(scene.atlas().resident_bytes(), 0);
    }
    assert_says(Wardrobe::open(&stage([1, 1], 0).1, "no/such.json"), NotFound, "such.json");
}

#[test]
fn no_damage_to_a_manifest_causes_a_panic() {
    let (mut random, mut opened) = (fastrand::Rng::with_seed(4), 0);
    let digits =
        Vec::from_iter(VERSION_1.match_indices(|c: char| c.is_ascii_digit()).map(|found| found.0));
    for _ in 0..3000 {
        let mut manifest = VERSION_1.to_owned();
        let at = if random.bool() {
            digits[random.usize(..digits.len())]
        } else {
            random.usize(..manifest.len())
        };
        let with = ["", "0", "2", "-1", "128", "65535", "4294967295", "1e300", "]", "\""];
        manifest.replace_range(at..=at, with[random.usize(..with.len())]);
        let (mut scene, streamer) = stage([3, 1], 0);
        if let Ok(wardrobe) = Wardrobe::in_memory(&streamer, manifest, |_| Some(png("rrrrr/rrrrr")))
        {
            let mut character = Character::new(wardrobe.random_outfit(random.u64(..)));
            _ = character
                .play("fall", 1.0)
                .and(scene.draw_character(character.sprite(), &mut character));
            assert_eq!(
                &wardrobe.outfit(&character.outfit().to_string()).unwrap(),
                character.outfit()
            );
            opened += 1;
        }
    }
    assert!((100..2000).contains(&opened), "{opened}");
}
