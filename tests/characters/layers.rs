//! Directions, order and attachment points.

use crate::*;

/// `slots` are their names and sheets; each has one option, and all are worn.
fn wearing(streamer: &Streamer, keys: &str, slots: &[(&str, &str)]) -> Character {
    let slot = |(number, (name, rest)): (u32, &(&str, &str))| {
        let option = format!(r#"{{"number": 1, "name": "only", {rest}}}"#);
        format!(
            r#"{{"number": {number}, "name": "{name}", "required": true, "options": [{option}]}}"#
        )
    };
    let slots = Vec::from_iter((1..).zip(slots).map(slot)).join(",");
    let manifest = format!(r#"{{"version": 1, {keys}, "slots": [{slots}]}}"#);
    Character::new(spelled(streamer, &manifest).unwrap().plain_outfit())
}

fn drawn(scene: &mut Scene, character: &mut Character, at: [f64; 2]) -> String {
    scene.clear();
    assert_eq!(scene.draw_character(character.sprite().at(at), character).unwrap(), Dressing::Done);
    text(scene)
}

#[test]
fn one_four_and_eight_directions_are_found_or_mirrored_about_the_pivot() {
    let ways = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
    // A diagonal between two of four directions keeps the one that came before.
    for (directions, sheet, pictures) in [
        (r#""right""#, "r.", ".r .r .r r. r. r. r. .r"),
        (r#""up", "left", "down", "right""#, "r./g./b./w.", ".w .w .b .b .g .g .r .r"),
        (r#""down", "right", "up""#, "r./g./b.", ".g .g .r .r g. g. .b .b"),
        (
            r#""down", "down-right", "right", "up-right", "up""#,
            "r./g./b./w./k.",
            ".b .g .r g. b. w. .k .w",
        ),
        (
            r#""right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right""#,
            "r./g./b./w./k./r./g./b.",
            ".r .g .b .w .k .r .g .b",
        ),
    ] {
        let (mut scene, streamer) = stage([2, 1], 1 << 20);
        let keys = format!(
            r#""cell": [2, 1], "pivot": [0, 0], "directions": [{directions}],
               "animations": [{{"name": "stand", "columns": [0]}}]"#
        );
        let sheets = format!(r#""sheets": [{{"path": "{sheet}"}}]"#);
        let mut character = wearing(&streamer, &keys, &[("body", &sheets)]);
        let seen = ways.map(|way| {
            character.face(IVec2::from(way));
            character.face([0.0, 0.0]);
            character.face([f64::NAN, 1.0]);
            drawn(&mut scene, &mut character, [1.0, 0.0])
        });
        assert_eq!(seen.join(" "), pictures, "{directions}");
    }
}

#[test]
fn order_changes_by_direction_and_by_frame() -> Result {
    let (mut scene, streamer) = stage([1, 1], 1 << 20);
    let keys = r#""cell": [1, 1], "directions": ["down", "up"],
        "animations": [{"name": "swing", "columns": [0, 1], "ms": 1000}],
        "order": [{"layer": "sword", "under": "body", "directions": ["up"]},
                  {"layer": "body", "over": "sword", "directions": ["down"], "columns": [1]},
                  {"layer": "shield", "under": "body", "columns": [1]}]"#;
    let slots = [
        ("body", r#""sheets": [{"path": "rr/rr"}]"#),
        ("shield", r#""sheets": [{"path": "gg/gg"}]"#),
        ("sword", r#""sheets": [{"path": "bb/bb"}]"#),
    ];
    let mut character = wearing(&streamer, keys, &slots);
    for (down, time, top) in [(1.0, 0.0, "b"), (-1.0, 0.0, "g"), (1.0, 1.0, "r"), (-1.0, 1.0, "r")]
    {
        character.face([0.0, down]);
        character.play("swing", time)?;
        assert_eq!(drawn(&mut scene, &mut character, [0.0; 2]), top);
    }
    Ok(())
}

#[test]
fn items_go_behind_spill_over_hide_others_and_lack_animations() -> Result {
    let (mut scene, streamer) = stage([5, 3], 1 << 20);
    let keys = r#""cell": [3, 1], "pivot": [0, 0],
        "animations": [{"name": "stand", "columns": [0]}, {"name": "swim", "columns": [0]}]"#;
    let wings = r#""sheets": [{"path": "...../...w./.....", "cell": [5, 3]},
                              {"path": "b..../bbbbb/....b", "cell": [5, 3], "behind": true}]"#;
    let slots = [
        ("body", r#""sheets": [{"path": "rrr"}]"#),
        ("wings", wings),
        ("hair", r#""sheets": [{"path": "g.."}]"#),
        ("helm", r#""sheets": [{"path": ".k.", "animations": ["stand"]}], "hides": ["hair"]"#),
    ];
    let mut character = wearing(&streamer, keys, &slots);
    assert_eq!(drawn(&mut scene, &mut character, [1.0; 2]), "b..../brkwb/....b");
    assert_eq!(streamer.stats().loads, 4, "hidden hair is not loaded");
    character.play("swim", 0.0)?;
    assert_eq!(drawn(&mut scene, &mut character, [1.0; 2]), "b..../bgrwb/....b");
    assert_says(character.play("fly", 0.0), NotFound, r#"no animation named "fly""#);
    Ok(())
}

#[test]
fn a_point_lands_on_its_texel_through_mirrors_flips_scales_and_turns() -> Result {
    let (mut scene, streamer) = stage([80, 80], 1 << 20);
    let keys = r#""cell": [5, 3], "pivot": [1.5, 3], "animations": [{"name": "stand", "columns": [0]}],
        "points": [{"name": "hand", "at": [4.5, 0.5]}]"#;
    let mut character =
        wearing(&streamer, keys, &[("body", r#""sheets": [{"path": "....g/rrrr./rrrr."}]"#)]);
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..300 {
        let exact = round % 2 == 0;
        let quarters = if exact { f64::from(random.i32(-4..4)) } else { random.f64() * 4.0 };
        let mut scale =
            || f64::from(random.i32(if exact { 1 } else { 4 }..7) * (random.i32(0..2) * 2 - 1));
        let sprite =
            (character.sprite().scale([scale(), scale()]).at([40.3, 39.6]).offset([1.0, -2.0]))
                .angle(quarters * std::f64::consts::FRAC_PI_2)
                .flip_x(random.bool())
                .flip_y(random.bool());
        character.face([random.f64() - 0.5, 0.0]);
        scene.clear();
        scene.draw_character(sprite, &mut character)?;
        let (picture, point) = (render(&scene), character.point("hand", sprite)?.unwrap());
        let green =
            Vec::from_iter(picture.bounds().pixels().filter(|&at| picture.get(at) == Some(GREEN)));
        let middle = green.iter().sum::<IVec2>().as_dvec2() / green.len() as f64 + 0.5;
        // At other angles, pixel centres find the texel's middle only to half a pixel each way.
        let error = (point - middle).abs().max_element();
        assert!(error <= if exact { 0.0 } else { 0.5 }, "{point} {middle} {sprite:?}");
    }
    Ok(())
}

#[test]
fn an_item_brings_or_moves_points_and_a_point_may_be_absent() -> Result {
    let (_, streamer) = stage([1, 1], 0);
    let keys = r#""cell": [2, 2], "pivot": [0, 0],
        "animations": [{"name": "aim", "columns": [0, 1]}, {"name": "swim", "columns": [0]}],
        "points": [{"name": "hand", "at": [1, 1]}, {"name": "hand", "at": [1, 2], "columns": [1]}]"#;
    let gun = r#""sheets": [{"path": "r", "animations": ["aim"]}],
        "points": [{"name": "muzzle", "at": [9, 1]}, {"name": "hand", "at": [3, 1], "columns": [0]}]"#;
    let mut character = wearing(&streamer, keys, &[("gun", gun)]);
    for (animation, time, hand, muzzle) in [
        ("aim", 0.0, [3.0, 1.0], Some([9.0, 1.0])),
        ("aim", 0.1, [1.0, 2.0], Some([9.0, 1.0])),
        ("swim", 0.0, [1.0, 1.0], None),
    ] {
        character.play(animation, time)?;
        let point =
            |name| character.point(name, character.sprite()).unwrap().map(|at| at.to_array());
        assert_eq!((point("hand"), point("muzzle")), (Some(hand), muzzle));
    }
    assert_says(character.point("foot", character.sprite()), NotFound, r#"no point named "foot""#);
    assert_eq!(streamer.stats().loads, 0);
    Ok(())
}

#[test]
fn a_character_sorts_and_is_picked_as_one() -> Result {
    let (mut scene, streamer) = stage([3, 3], 1 << 20);
    scene.set_layer(0, Layer::Y_SORTED)?;
    let keys =
        r#""cell": [3, 2], "pivot": [0, 2], "animations": [{"name": "stand", "columns": [0]}]"#;
    let slots = [
        ("body", r#""sheets": [{"path": "r../..."}]"#),
        ("cape", r#""sheets": [{"path": ".g./bb.", "behind": true}]"#),
    ];
    let mut character = wearing(&streamer, keys, &slots);
    for (id, y) in [(1, 3.0), (2, 2.0)] {
        scene.draw_character(character.sprite().at([0.0, y]).id(id), &mut character)?;
    }
    assert_eq!(text(&scene), "rg./rg./bb.");
    for (at, id) in [([0.5, 0.5], Some(2)), ([1.5, 1.5], Some(1)), ([2.5, 1.5], None)] {
        assert_eq!(scene.pick(at)?, id.map(Pick::Sprite));
    }
    Ok(())
}
