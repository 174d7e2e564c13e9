//! A tag plays its own frames, whatever Aseprite's export options were.

use quarrel::{Art, Atlas, ErrorKind, Tag};
use serde_json::{Value, json};

use crate::aseprite_writer::{self, Header};
use crate::{noise, open};

/// `names` has a `|` between names. A `*` stands for `.aseprite`.
fn export(names: &str, tags: &[(&str, u32, u32)]) -> Art {
    let tag = |&(name, from, to): &(&str, u32, u32)| match name.split_once(" x") {
        Some((name, repeat)) => json!({"name": name, "from": from, "to": to, "repeat": repeat}),
        None => json!({"name": name, "from": from, "to": to}),
    };
    let area = json!({"x": 0, "y": 0, "w": 1, "h": 1});
    let frame = |name: &str| json!({"filename": name.replace('*', ".aseprite"), "frame": area, "duration": 50});
    let (frames, tags): (Value, Value) =
        (names.split('|').map(frame).collect(), tags.iter().map(tag).collect());
    let slice = json!({"name": "box", "keys": [{"frame": 2, "bounds": area}]});
    let json = json!({"frames": frames, "meta": {"app": "https://www.aseprite.org/", "frameTags": tags, "slices": [slice]}});
    open(&[("a.json", json.to_string().as_bytes()), ("a.png", &noise([1, 1], 1).encode().unwrap())])
        .unwrap()
}

/// Each tag with its frames' places in the sheet, as in `walk=01 run=23`.
fn listed(art: &Art) -> String {
    let tag = |tag: &Tag| {
        format!("{}={}", tag.name, String::from_iter(tag.frames.iter().map(usize::to_string)))
    };
    Vec::from_iter(art.tags.iter().map(tag)).join(" ")
}

#[test]
fn the_names_tell_which_frames_are_a_tags() {
    let (two, apart) = (&[("idle", 0, 1), ("run", 2, 3)][..], &[("idle", 0, 1), ("run", 3, 4)][..]);
    for (names, tags, want) in [
        // The whole of one sprite, under any names.
        ("a 0*|a 1*|a 2*|a 3*", two, "idle=01 run=23"),
        ("run 0*|run 1*|run 2*|run 3*", two, "idle=01 run=23"),
        ("run_0|run_1|run_2|run_3", two, "idle=01 run=23"),
        ("1|2|3|4", two, "idle=01 run=23"),
        ("a|a|a|a", two, "idle=01 run=23"),
        ("idle_0|idle_1|run_0|run_1", two, "idle=01 run=23"),
        ("left0|left1|right0|right1", two, "idle=01 run=23"),
        ("a 1.png|a 2.png|a 3.png|a 4.png", two, "idle=01 run=23"),
        ("a 1*|a 2*|a 3*|a 4*", two, "idle=01 run=23"),
        ("1|2|3|4|5|6", two, "idle=01 run=23"),
        ("a_100|a_101|a_102|a_103", two, "idle=01 run=23"),
        ("a 100*|a 101*|a 102*|a 103*", two, "idle=01 run=23"),
        ("p0|p1|q2|q3", two, "idle=01 run=23"),
        ("idle 0.png|idle 1.png|run 0.png|run 1.png", two, "idle=01 run=23"),
        ("a idle 0*|a idle 1*|a run 0*|a run 1*|a  4*", two, "idle=01 run=23"),
        ("a (idle) 0*|a (idle) 1*|a (run) 0*|a (run) 1*", two, "idle=01 run=23"),
        ("hit10|hit11|hit20|hit21", &[("hit1", 0, 1), ("hit2", 2, 3)], "hit1=01 hit2=23"),
        ("hit0|hit1|hit20|hit21", &[("hit", 0, 1), ("hit2", 2, 3)], "hit=01 hit2=23"),
        ("0_idle|1_idle|2_|3_run|4_run", apart, "idle=01 run=34"),
        ("hit|hit|hit2|hit2", &[("hit", 0, 1), ("hit2", 2, 3)], "hit=01 hit2=23"),
        ("run idle 0*|run idle 1*|run  2*|run run 0*|run run 1*", apart, "idle=01 run=34"),
        // Empty frames left out.
        ("a 0*|a 2*|a 3*|a 4*", two, "idle=0 run=12"),
        ("a 1*|a 2*|a 3*", two, "idle=0 run=12"),
        ("a 2*|a 3*|a 4*|a 5*", two, "run=01"),
        ("a 0*|a 1*", two, "idle=01"),
        ("a 0*|a 1*|a 2*", &[("x", 0, 0), ("y", 1, 3)], "x=0 y=12"),
        ("Sprite-0001 0.|Sprite-0001 2.|Sprite-0001 3.", two, "idle=0 run=12"),
        ("a 0.png|a 2.png|a 3.png", two, "idle=0 run=12"),
        ("a_1|a_3|a_4", two, "idle=0 run=12"),
        ("run 0*|run 2*|run 3*", &[("x", 0, 0), ("run", 1, 3)], "x=0 run=12"),
        ("idle_0|idle_1|run_2|_4", two, "idle=01 run=2"),
        ("idle_1|run_2|run_3|_4", two, "idle=0 run=12"),
        ("x 0.png|y 1.png|x 3.png", &[("x", 0, 3), ("y", 1, 1)], "x=012 y=1"),
        ("a|a|a", &[("go", 0, 3)], "go=012"),
        ("a 2*|a 3*", two, "run=01"),
        ("a 0*|a 1*|a 2*", two, "idle=01 run=2"),
        ("0|2|3", two, "idle=0 run=12"),
        // Split tags, and one tag alone.
        ("a #idle 0*|a #idle 1*|a #run 0*|a #run 1*", apart, "idle=01 run=23"),
        ("a_idle_0|a_idle_1|a_run_0|a_run_1", apart, "idle=01 run=23"),
        ("a idle 0*|a idle 1*|a run 0*|a run 1*", apart, "idle=01 run=23"),
        ("a #run 0*|a #run 1*", two, "run=01"),
        ("a #hit2*|a #run 0*|a #run 1*", &[("hit2", 1, 1), ("run", 2, 3)], "hit2=0 run=12"),
        ("a #x 0*|a #x 1*|a #x 2*|a #y*", &[("x", 0, 2), ("y x2", 1, 1)], "x=0112 y=3"),
        ("a 0*|a 1*", &[("run", 2, 3)], "run=01"),
        ("a #x*|b #y 0*|b #y 1*", &[("x", 0, 0), ("y", 0, 1)], "x=0 y=12"),
        // Split layers.
        ("a (p) #go 1*|a (q) #go 0*", &[("go", 0, 1)], "go=0 a (p)/go=0 a (q)/go=1"),
        ("a (p) 0*|a (p) 1*|a (q) 1*", &[("go", 0, 1)], "go=01 a (p)/go=01 a (q)/go=2"),
        ("a (p) #go 0*|a (p) #go 1*|a (q) #go 0*", &[("go", 4, 5)], "go=01 a (p)/go=01 a (q)/go=2"),
        ("a (p) 0*|a (p) 1*|a (q) 2*|a (q) 3*", two, "idle=01 a (p)/idle=01 a (q)/run=23"),
        ("a (p) #idle 0*|a (q) #run 0*|a (q) #run 1*", two, "idle=0 a (q)/run=12"),
        ("p_1|p_2|p_3|q_1|q_2|q_3", &[("go", 0, 1)], "go=01"),
        // Several sprites.
        ("a 0*|a 1*|b 0*|b 1*", &[("sit", 1, 1), ("go", 0, 1)], "sit=1 go=23"),
        ("a 0*|a 1*|a 2*|a 3*|b 0*|b 1*", two, "idle=01 run=23"),
        (
            "a #x 0*|a #x 1*|b #y 0*|b #y 1*|b #z*",
            &[("x", 0, 1), ("y", 0, 1), ("z x2", 1, 1)],
            "x=01 y=233 z=4",
        ),
        ("a 0*|a 1*|b 0*|b 1*", &[("go", 0, 1), ("go", 0, 1)], "go=01 a/go=01 b/go=23"),
        ("a 0*|a 1*|b*|c 0*|c 1*", &[("c-go", 0, 1)], "c-go=34"),
        ("a 0*|a 1*|b 0*|b 1*", &[], "all=01 a/all=01 b/all=23"),
        ("p|q|r", &[], "all=012"),
    ] {
        assert_eq!(listed(&export(names, tags)), want, "{names}");
    }
}

/// A sprite's number of frames, and tags that lie side by side or one within another.
fn random_tags(rng: &mut fastrand::Rng) -> (u32, Vec<(&'static str, u32, u32)>) {
    let mut names = vec!["idle", "run", "hit", "hit2", "run left", "up_1", "Tag", "die"];
    rng.shuffle(&mut names);
    let (mut tags, mut count) = (Vec::new(), 0);
    for _ in 0..rng.usize(1..5) {
        let from = count + u32::from(rng.u8(..4) == 0);
        let to = from + rng.u32(..6);
        tags.push((names.remove(0), from, to));
        if to > from + 1 && rng.u8(..4) == 0 {
            tags.push((names.remove(0), from + rng.u32(..2), to - 1));
        }
        count = to + 1;
    }
    (count + rng.u32(..2), tags)
}

#[test]
fn a_whole_sprite_keeps_its_tags_under_any_item_filename() {
    let (mut rng, mut wrong) = (fastrand::Rng::with_seed(1), Vec::new());
    let patterns = "T F*|T G*|T F.png|T_F|T-G|TF|TF*|TG.png|T H|F|G|F*|T|T*|F T*|F_T|A|A*|A_F|A_I|A J|AI|AJ|AF|\
        T A I*|T A F*|T_A_I|T_A_J.png|T #A F*|T #A I*|T (A) I*|T/A/H|A/I|I_A|F_A|A_T_I|T (Layer 1) F*";
    for pattern in patterns.split('|').flat_map(|it| [it; 200]) {
        let (count, tags) = random_tags(&mut rng);
        let title = rng.choice(["hero", "Sprite-0001", "orc 2", "run", "my hero"]).unwrap();
        // Aseprite names a frame after the innermost of its tags.
        let name = |frame: u32| {
            let tag = tags.iter().rfind(|tag| (tag.1..=tag.2).contains(&frame));
            let (tag, within) = tag.map_or(("", frame), |tag| (tag.0, frame - tag.1));
            let part = |letter| match letter {
                'T' => title.to_owned(),
                'A' => tag.to_owned(),
                'F' => frame.to_string(),
                'G' => (frame + 1).to_string(),
                'H' => format!("{frame:03}"),
                'I' => within.to_string(),
                'J' => (within + 1).to_string(),
                other => other.to_string(),
            };
            String::from_iter(pattern.chars().map(part))
        };
        let names = Vec::from_iter((0..count).map(name)).join("|");
        let art = export(&names, &tags);
        let got = art.tags.iter().map(|tag| (&*tag.name, tag.frames.clone()));
        // Ignore Empty writes these very names for a sprite whose first frame is empty.
        let is_told = pattern != "T G*" || tags.iter().any(|tag| tag.2 + 1 == count);
        let frames = |from, to| Vec::from_iter((from as usize..=to as usize).filter(|_| is_told));
        let want = tags.iter().map(|&(name, from, to)| (name, frames(from, to)));
        if !got.eq(want) {
            wrong.push(format!("{pattern} => {names} {tags:?}: {}", listed(&art)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong[..wrong.len().min(20)].join("\n"));
}

#[test]
fn a_slices_keys_count_frames_as_the_tags_do() {
    for (names, place) in [
        ("a 1*|a 2*|a 3*|a 4*", 2),
        ("a 1.png|a 2.png|a 3.png|a 4.png", 2),
        ("a 0*|a 2*|a 3*", 1),
        ("a 0.png|a 2.png|a 3.png", 1),
        ("a_1|a_3|a_4", 1),
        ("idle 0.png|run 2.png|run 3.png", 1),
    ] {
        let art = export(names, &[("idle", 0, 1), ("run", 2, 3)]);
        assert_eq!(Vec::from_iter(art.slices.iter().map(|key| key.from_frame)), [place], "{names}");
    }
}

#[test]
fn where_the_file_cannot_tell_playing_the_tag_is_an_error() {
    let two = &[("idle", 0, 1), ("run", 2, 3)][..];
    for (names, tags) in [
        ("a 0*|a 1*|b 0*|b 1*", &[("run", 0, 1)][..]),
        ("a 0*|a 1*|b 0*|b 1*", &[("sit", 0, 1), ("run", 0, 1)]),
        ("a 0*|a 1*|a 2*|b 0*|b 1*|b 2*", &[("idle", 0, 1), ("stand", 0, 1), ("run", 2, 2)]),
        ("a 0*|a 1*|a 2*|b 0*|b 1*", &[("idle", 0, 2), ("run", 1, 1)]),
        ("a 1*|a 2*|a 3*|a 4*|a 5*", two),
        ("a|a|a", two),
        ("0_idle|2_run|3_run", two),
        ("a #run 0*|a #x 0*|a #run 0*", &[("run", 0, 3), ("x", 1, 2)]),
        ("p|q|r", two),
        ("1|2|4|5|6", two),
        ("run10|run11|run20", two),
    ] {
        let atlas = Atlas::new();
        let sheet = atlas.add(&export(names, tags)).unwrap();
        let error = sheet.animation("run").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid, "{names}");
        assert!(error.to_string().contains("does not tell"), "{error}");
        assert_eq!(sheet.frames().len(), names.split('|').count());
    }
}

#[test]
fn nested_tags_play_in_their_own_way_within_the_outer_one() {
    let outer = |inner: &[(&str, [u16; 2], u8, u16)]| {
        let chunk = aseprite_writer::tags(&[&[("outer", [0, 4], 0, 0)], inner].concat());
        let file = Header::rgba([1, 1]).file(&[vec![chunk], vec![], vec![], vec![], vec![]]);
        Art::decode(&file).map(|art| listed(&art).split([' ', '=']).nth(1).unwrap().to_owned())
    };
    for (inner, want) in [
        (&[("a", [1, 2], 0, 0)][..], "01234"),
        (&[("a", [1, 2], 0, 3)], "012121234"),
        (&[("a", [0, 1], 1, 2), ("b", [4, 4], 0, 2)], "10102344"),
        (&[("a", [1, 3], 2, 0)], "0123214"),
        (&[("a", [1, 3], 3, 3)], "032123214"),
        (&[("a", [1, 3], 0, 2), ("b", [2, 2], 0, 2)], "0122312234"),
        (&[("a", [1, 2], 0, 2), ("b", [2, 3], 0, 2), ("c", [4, 4], 2, 0)], "0121234"),
        (&[("same", [0, 4], 0, 2)], "01234"),
    ] {
        assert_eq!(outer(inner).unwrap(), want, "{inner:?}");
    }
    let endless = outer(&[("a", [0, 3], 0, 65_535), ("b", [0, 2], 0, 65_535)]);
    assert_eq!(endless.unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn an_aseprite_file_with_no_tag_plays_all_of_its_frames() {
    let art = Art::decode(&Header::rgba([1, 1]).file(&[vec![], vec![], vec![]])).unwrap();
    let sheet = Atlas::new().add(&art).unwrap();
    let played = [0.0, 0.075, 0.09, 0.1].map(|time| sheet.animation(Tag::ALL).unwrap().at(time));
    assert_eq!(played, [0, 1, 2, 0].map(|index| sheet.frames()[index]));
}
