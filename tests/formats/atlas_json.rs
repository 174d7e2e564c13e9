use std::sync::Arc;

use quarrel::{Art, DVec2, Direction, IVec2, Image, Rect, UVec2};
use serde_json::{Value, json};

use crate::{assert_refused, noise, open, open_on_disk};
use quarrel::ErrorKind::{self, *};

fn page() -> Image {
    noise([16, 8], 1)
}

fn png() -> Vec<u8> {
    page().encode().unwrap()
}

fn area([x, y, w, h]: [i32; 4]) -> Value {
    json!({"x": x, "y": y, "w": w, "h": h})
}

/// Frames of one texel each, along the top of the page.
fn frames(names: &[&str]) -> Value {
    let frame = |(name, x)| json!({"filename": name, "frame": area([x, 0, 1, 1])});
    names.iter().zip(0..).map(frame).collect()
}

fn bytes(json: Value) -> Vec<u8> {
    json.to_string().into_bytes()
}

/// A file whose image is `sheet.png`.
fn part(names: &[&str], mut meta: Value) -> Vec<u8> {
    meta["image"] = "sheet.png".into();
    bytes(json!({"frames": frames(names), "meta": meta}))
}

fn read(json: Value) -> Art {
    open(&[("sheet.json", &bytes(json)), ("sheet.png", &png())]).unwrap()
}

fn names(art: &Art) -> Vec<&str> {
    art.frames.iter().map(|frame| frame.name.as_deref().unwrap()).collect()
}

fn tags(art: &Art) -> Vec<(&str, &[usize])> {
    art.tags.iter().map(|tag| (&*tag.name, &*tag.frames)).collect()
}

#[test]
fn the_hash_form_keeps_the_files_order_and_repeated_names() {
    let entry = |name, x| format!(r#""{name}": {{"frame": {}}}"#, area([x, 0, 1, 1]));
    let text = format!(r#"{{"frames": {{{}, {}, {}}}}}"#, entry(2, 0), entry(10, 1), entry(2, 2));
    let art = open(&[("sheet.json", text.as_bytes()), ("sheet.png", &png())]).unwrap();
    assert_eq!(names(&art), ["2", "10", "2"]);
    let texels: Vec<_> = art.frames.iter().map(|frame| frame.image.pixels()[0]).collect();
    assert_eq!(texels, page().pixels()[..3]);
}

#[test]
fn a_turned_trimmed_frame_is_turned_back_and_placed() {
    let art = read(json!({"frames": [{
        "frame": area([4, 1, 3, 2]), "rotated": true, "pivot": {"x": 0.5, "y": 1},
        "spriteSourceSize": area([2, 5, 3, 2]), "sourceSize": {"w": 7.0, "h": 9},
    }]}));
    let frame = &art.frames[0];
    let want = [[5, 1], [5, 2], [5, 3], [4, 1], [4, 2], [4, 3]].map(|at| page().get(at).unwrap());
    assert_eq!(*frame.image, Image::new([3, 2], want.to_vec()).unwrap());
    assert_eq!((frame.offset, frame.size), (UVec2::new(2, 5), UVec2::new(7, 9)));
    assert_eq!(frame.pivot, Some(DVec2::new(3.5, 9.0)));
}

#[test]
fn a_cropped_frame_has_its_pivot_in_the_stored_texels() {
    let art = read(json!({"frames": [{
        "frame": area([0, 0, 4, 2]), "trimmed": false, "pivot": {"x": -0.5, "y": 2},
        "spriteSourceSize": area([6, 5, 4, 2]), "sourceSize": {"w": 4, "h": 2},
    }]}));
    let frame = &art.frames[0];
    assert_eq!((frame.offset, frame.size), (UVec2::ZERO, UVec2::new(4, 2)));
    assert_eq!(frame.pivot, Some(DVec2::new(-2.0, 4.0)));
}

#[test]
fn nine_slice_borders_become_a_slice_of_the_frames_name() {
    let art = read(json!({"frames": {
        "pixi": {"frame": area([0, 0, 9, 8]), "borders": {"left": 1, "top": 2, "right": 3, "bottom": 4}},
        "phaser": {"frame": area([1, 0, 9, 8]), "scale9Borders": area([1, 2, 5, 2])},
    }}));
    let slices = art.slices.iter().map(|slice| (&*slice.name, slice.from_frame, slice.center));
    let center = Some(Rect::new(1, 2, 5, 2));
    assert_eq!(Vec::from_iter(slices), [("pixi", 0, center), ("phaser", 1, center)]);
    assert!(quarrel::Panel::from_slice(&quarrel::Atlas::new(), &art, "phaser").is_ok());
}

#[test]
fn inner_padding_is_removed_and_equal_rectangles_are_shared() {
    let frame = |duration| {
        json!({"frame": area([1, 0, 7, 6]), "spriteSourceSize": area([1, 1, 3, 2]),
               "sourceSize": {"w": 8, "h": 8}, "duration": duration})
    };
    let frames = read(json!({"frames": [frame(40), frame(250)]})).frames;
    assert_eq!(*frames[0].image, page().crop(Rect::new(3, 2, 3, 2)));
    assert!(Arc::ptr_eq(&frames[0].image, &frames[1].image));
    assert_eq!([frames[0].duration.as_millis(), frames[1].duration.as_millis()], [40, 250]);
}

#[test]
fn aseprites_tags_and_slices_are_read() {
    let art = read(json!({"frames": frames(&["a", "b", "c"]), "meta": {
        "frameTags": [
            {"name": "sway", "from": 0, "to": 1, "direction": "pingpong_reverse", "repeat": "3"},
            {"name": "late", "from": 1, "to": 8, "direction": "pingpong"},
            {"name": "gone", "from": 5, "to": 8, "direction": "reverse"},
        ],
        "slices": [{"name": "box", "keys": [
            {"frame": 1, "bounds": area([2, 3, 6, 6]), "center": area([1, 1, 4, 4]),
             "pivot": {"x": -1, "y": 2}},
        ]}],
    }}));
    assert_eq!(tags(&art), [("sway", &[0, 1][..]), ("late", &[1, 2])]);
    assert_eq!((art.tags[0].direction, art.tags[0].repeat), (Direction::PingPongReverse, Some(3)));
    assert_eq!((art.tags[1].direction, art.tags[1].repeat), (Direction::PingPong, None));
    assert_eq!(art.slices[0].center, Some(Rect::new(3, 4, 4, 4)));
    assert_eq!(art.slices[0].pivot, Some(IVec2::new(1, 5)));
    let pivot = Some(DVec2::new(1.0, 5.0));
    assert_eq!(art.frames.iter().map(|f| f.pivot).collect::<Vec<_>>(), [None, pivot, pivot]);
}

#[test]
fn tags_keep_their_frames_when_empty_ones_were_left_out() {
    let art = read(json!({
        "frames": frames(&["my hero 0.ase", "my hero 2.ase", "my hero 3.ase", "my hero 4.ase"]),
        "meta": {"frameTags": [{"name": "blink", "from": 0, "to": 2}, {"name": "run", "from": 3, "to": 4}]},
    }));
    assert_eq!(tags(&art), [("blink", &[0, 1][..]), ("run", &[2, 3])]);
}

#[test]
fn related_pages_are_read_once_however_they_name_each_other() {
    let first = bytes(json!({
        "frames": frames(&["a"]), "animations": {"spin": ["c", "a", "c"]},
        "meta": {"image": "sheet.png", "related_multi_packs": ["./b.json", "../art/a.json"]},
    }));
    let second = part(&["b"], json!({"related_multi_packs": ["a.json", "../art/c.json"]}));
    let third = part(&["c"], json!({"related_multi_packs": ["b.json", "../art/c.json"]}));
    let files = [
        ("art/a.json", &*first),
        ("art/b.json", &second),
        ("art/c.json", &third),
        ("art/sheet.png", &png()),
    ];
    let art = open_on_disk(tempfile::tempdir().unwrap().path(), &files).unwrap();
    assert_eq!(names(&art), ["a", "b", "c"]);
    assert_eq!(tags(&art), [("spin", &[2, 0, 2][..])]);
}

#[test]
fn numbered_files_join_only_if_they_are_of_one_export() {
    let joined = |prefix: &str, parts: [Vec<u8>; 3]| {
        let [zero, one, two] = [0, 1, 2].map(|number| format!("{prefix}{number}.json"));
        let files =
            [(&*one, &*parts[1]), (&zero, &parts[0]), (&two, &parts[2]), ("sheet.png", &png())];
        names(&open(&files).unwrap()).concat()
    };
    let hashed = |name, hash| part(&[name], json!({"smartupdate": hash}));
    let plain = |name| part(&[name], json!({}));
    let timed = |name| {
        let frame = json!({"filename": name, "frame": area([0, 0, 1, 1]), "duration": 100});
        bytes(json!({"frames": [frame], "meta": {"image": "sheet.png"}}))
    };
    assert_eq!(joined("ui", [hashed("a", "x"), hashed("b", "x"), hashed("c", "x")]), "bac");
    assert_eq!(joined("ui-", [hashed("a", "y"), hashed("b", "x"), hashed("c", "x")]), "bc");
    assert_eq!(joined("ui-", ["a", "b", "c"].map(plain)), "bac");
    assert_eq!(joined("ui", ["a", "b", "c"].map(plain)), "b");
    assert_eq!(joined("ui-", ["a", "b", "c"].map(timed)), "b");
    assert_eq!(joined("ui-", [bytes(json!({"layers": []})), plain("b"), plain("b")]), "b");
}

#[test]
fn a_textures_list_holds_a_page_for_each_entry() {
    let other = noise([2, 2], 2);
    let json = bytes(json!({"textures": [
        {"image": "sheet.png", "frames": frames(&["a"])},
        {"image": "pages\\two 2.png", "frames": frames(&["b"])},
    ]}));
    let second = other.encode().unwrap();
    let files =
        [("ui/all.json", &*json), ("ui/sheet.png", &png()), ("ui/pages/two 2.png", &second)];
    let art = open(&files).unwrap();
    assert_eq!(names(&art), ["a", "b"]);
    assert_eq!(art.frames[1].image.pixels(), &other.pixels()[..1]);
}

#[test]
fn files_read_alike_however_they_were_saved_or_named() {
    let json = json!({"frames": frames(&["é"]), "meta": {"image": "C:\\Users\\art\\sheet.png"}});
    let text = format!("\u{feff}\r\n{json:#}").replace('\n', "\r\n");
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (want, folder) = (read(json), tempfile::tempdir().unwrap());
    for (name, bytes) in [("A SHEET.JSON", text.as_bytes()), ("sheet.aseprite", &utf16)] {
        assert_eq!(
            open_on_disk(folder.path(), &[(name, bytes), ("sheet.png", &png())]).unwrap(),
            want
        );
    }
}

#[track_caller]
fn refused(json: Value, kind: ErrorKind, words: &[&str]) {
    assert_refused(&[("sheet.json", &bytes(json)), ("sheet.png", &png())], kind, words);
}

#[test]
fn senseless_atlases_are_refused() {
    let one = frames(&["a"]);
    refused(json!({"layers": []}), Damaged, &["frames"]);
    refused(json!({"frames": {"wide": {"frame": area([9, 0, 8, 8])}}}), Damaged, &["wide", "16x8"]);
    refused(json!({"frames": [{"frame": area([0, 0, -3, 8])}]}), Damaged, &["-3", "line 1"]);
    refused(
        json!({"frames": [{"frame": area([0, 0, 1, 1]), "triangles": []}]}),
        Unsupported,
        &["polygon"],
    );
    let lost = json!({"image": "lost.png", "size": {"w": 4, "h": 4}});
    refused(json!({"frames": one, "meta": lost}), NotFound, &["lost.png"]);
    refused(
        json!({"frames": one, "meta": {"image": "sheet.json"}}),
        Damaged,
        &["atlas JSON, not an image"],
    );
    refused(
        json!({"frames": one, "meta": {"related_multi_packs": ["lost.json"]}}),
        NotFound,
        &["lost.json"],
    );
    refused(json!({"frames": one, "animations": {"run": ["ghost"]}}), Damaged, &["run", "ghost"]);
    let page = part(&["a"], json!({}));
    assert_refused(&[("ui-0.json", &page), ("ui-1.json", &page[..20])], Damaged, &["ui-1.json"]);
    assert_refused(&[("noted.json", b"// items\n{}")], Damaged, &["line 1 column 1"]);
    assert!(Art::decode(&page).unwrap_err().to_string().contains("open_with"));
}

#[test]
fn a_frame_may_be_as_wide_as_an_image() {
    let sheet = json!({"frames": {
        "coin": {"frame": area([0, 0, 1, 1])}, "sky": {"frame": area([0, 0, 16_384, 1])},
    }});
    let image = crate::noise([16_384, 1], 1);
    let files = [("a.json", &*bytes(sheet)), ("a.png", &image.encode().unwrap())];
    assert!(*open(&files).unwrap().frames[1].image == image);
}

#[test]
fn oversized_atlases_are_refused() {
    let overlapping = (0..5000).map(|x| json!({"frame": area([x, 0, 8192, 8192])}));
    refused(
        json!({"frames": overlapping.collect::<Value>()}),
        OutOfRange,
        &["texels in all frames"],
    );
    let vast = json!({"frame": area([0, 0, 1, 1]), "sourceSize": {"w": 3_000_000, "h": 1}});
    refused(json!({"frames": [vast]}), OutOfRange, &["3000000"]);
    let endless =
        |name: &str| Some(part(&[name], json!({"related_multi_packs": [format!("x{name}")]})));
    let error = Art::open_with("x", endless).unwrap_err();
    assert_eq!(error.kind(), OutOfRange);
    assert!(error.to_string().contains("files in the pack"), "{error}");
}
