//! libGDX and Starling atlases, and how every atlas finds its image.

use quarrel::ErrorKind::*;
use quarrel::{Art, Color, DVec2, IVec2, Image, Rect};

use crate::aseprite_writer::{Header, LAYER, cel, rgba};
use crate::{assert_refused, noise, open, open_on_disk, whole};

pub const OLD: &str = "
page.png
size: 8, 8
format: RGBA8888
filter: Nearest, Nearest
repeat: none
run
  rotate: true
  xy: 1, 2
  size: 3, 2
  orig: 6, 7
  offset: 2, 1
  index: 10
run
  rotate: false
  xy: 0, 0
  size: 2, 2
  orig: 2, 2
  offset: 0, 0
  index: 9

page.png
filter: Nearest, Nearest
ui/box
  xy: 0, 0
  size: 8, 6
  split: 1, 2, 3, 1
  index: -1
";

pub const NEW: &str = "page.png\nsize:8,8\nrun\nindex:10\nbounds:1,2,3,2\noffsets:2,1,6,7\nrotate:90\n\
                       run\nindex:9\nbounds:0,0,2,2\nui/box\nbounds:0,0,8,6\nsplit:1,2,3,1";

pub const STARLING: &str = r#"<?xml version="1.0"?><!-- <b> --><TextureAtlas imagePath="page.png">
<SubTexture name="hit 20001" x="1" y="2" width="2" height="3" rotated="true"
            frameX="-2" frameY="-4" frameWidth="6" frameHeight="7"/>
<SubTexture name="hit 20000" x="0" y="0" width="2" height="2" pivotX="1.5" pivotY="2"/>
<SubTexture name="over.png" x="0" y="0" width="2" height="2" frameX="1" frameWidth="4" frameHeight="2"/>
</TextureAtlas>"#;

fn page() -> Image {
    noise([8, 8], 0)
}

fn read(text: &str) -> Art {
    open(&[("sheet", text.as_bytes()), ("page.png", &page().encode().unwrap())]).unwrap()
}

/// The 6x7 frame whose 3x2 texels at [2, 4] come from these places in the page.
fn trimmed(source: impl Fn(IVec2) -> [i32; 2]) -> Image {
    let (area, page) = (Rect::new(2, 4, 3, 2), page());
    let texel = |at| area.contains(at).then(|| page.get(source(at - area.min))).flatten();
    Image::from_fn([6, 7], |at| texel(at).unwrap_or_default()).unwrap()
}

#[test]
fn a_gdx_atlas_may_start_with_its_pages_full_path() {
    assert_eq!(read(&format!("/Users/ann/game/{NEW}")).frames, read(NEW).frames);
}

#[test]
fn both_forms_of_a_gdx_atlas_give_names_tags_and_panels() {
    let art = read(OLD);
    assert_eq!(
        Vec::from_iter(art.frames.iter().flat_map(|it| it.name.as_deref())),
        ["run_10", "run_9", "ui/box"]
    );
    assert_eq!((art.tags.len(), &*art.tags[0].name, &*art.tags[0].frames), (1, "run", &[1, 0][..]));
    assert_eq!(whole(&art.frames[0]), trimmed(|at| [1 + at.y, 4 - at.x]));
    assert_eq!(
        (&*art.slices[0].name, art.slices[0].center),
        ("ui/box", Some(Rect::new(1, 3, 5, 2)))
    );
    let windows = format!("\u{feff}{}", OLD.replace('\n', "\r\n"));
    for text in [NEW, &windows, &NEW.replace("ui/box", "\nui/box")] {
        assert_eq!(read(text), art);
    }
    let turned = |degrees| whole(&read(&NEW.replace("90", degrees)).frames[0]);
    assert_eq!(turned("180"), trimmed(|at| [3 - at.x, 3 - at.y]));
    assert_eq!(turned("270"), trimmed(|at| [2 - at.y, 2 + at.x]));
}

#[test]
fn a_premultiplied_page_is_straightened() {
    let page = Image::new([1, 1], vec![Color::rgba(51, 0, 0, 51)]).unwrap().encode().unwrap();
    let art =
        open(&[("a.atlas", b"a.png\npma:true\ndot\nbounds:0,0,1,1"), ("a.png", &page)]).unwrap();
    assert_eq!(art.frames[0].image.pixels(), [Color::rgba(255, 0, 0, 51)]);
}

#[test]
fn a_starling_atlas_gives_frames_tags_and_pivots() {
    let art = read(STARLING);
    assert_eq!(whole(&art.frames[0]), trimmed(|at| [2 - at.y, 2 + at.x]));
    assert_eq!(
        (art.tags.len(), &*art.tags[0].name, &*art.tags[0].frames),
        (1, "hit 2", &[1, 0][..])
    );
    // The last frame starts one texel outside its box, so the box grows and keeps its middle.
    let pivots = [[1.5, 2.0], [1.5, 2.0], [3.0, 1.0]].map(|pivot| Some(DVec2::from(pivot)));
    assert_eq!(Vec::from_iter(art.frames.iter().map(|frame| frame.pivot)), pivots);
}

#[test]
fn bad_atlases_are_refused_by_name() {
    let png = page().encode().unwrap();
    for (text, from, to, kind, word) in [
        (NEW, "1,2,3,2", "7,2,3,2", Damaged, "\"run_10\": its 2x3"),
        (NEW, "1,2,3,2", "1,2,3", Damaged, "line 5: bounds"),
        (NEW, "bounds:1,2,3,2", "", Damaged, "no \"bounds\""),
        (NEW, "90", "45", Damaged, "\"45\""),
        (NEW, "6,7", "16385,7", OutOfRange, "16385"),
        (NEW, "page", "gone", NotFound, "gone.png"),
        (STARLING, "x=\"1\"", "x=\"one\"", Damaged, "line 2: x is \"one\""),
        (STARLING, "rotated", "flipX", Unsupported, "flipX"),
        (STARLING, "1.5", "1e9", OutOfRange, "pivot"),
    ] {
        let text = text.replacen(from, to, 1);
        assert_refused(&[("sheet", text.as_bytes()), ("page.png", &png)], kind, &[word]);
    }
}

#[test]
fn every_atlas_finds_its_image_by_the_same_rule() {
    let (png, other) = (page().encode().unwrap(), noise([9, 9], 1).encode().unwrap());
    let layered = Header::rgba([8, 8])
        .file(&[vec![LAYER.chunk(), cel(0).raw([8, 8], rgba(page().pixels()))]]);
    for form in [
        r#"{"frames": [{"frame": {"x": 0, "y": 0, "w": 8, "h": 8}}], "meta": {"image": "@", "size": {"w": 8, "h": 8}}}"#,
        "@\nsize:8,8\nall\nbounds:0,0,8,8",
        "<TextureAtlas imagePath='@' width='8' height='8'><SubTexture x='0' y='0' width='8' height='8'/></TextureAtlas>",
    ] {
        let found = |named: &str, place: &str, bytes: &[u8]| {
            let text = form.replace('@', named);
            let files = [("art/hero.atlas", text.as_bytes()), (place, bytes)];
            open_on_disk(tempfile::tempdir().unwrap().path(), &files)
                .map(|art| whole(&art.frames[0]))
        };
        for (named, place, bytes) in [
            ("../pages/a.png", "pages/a.png", &png),
            ("../Pages/A.PNG", "pages/a.png", &png),
            ("C:/Users/me/a.png", "art/a.png", &png),
            ("old/a.png", "art/a.png", &png),
            ("export.png", "art/hero.png", &png),
            ("a.aseprite", "art/a.aseprite", &layered),
        ] {
            assert_eq!(found(named, place, bytes).unwrap(), page(), "{named}");
        }
        assert_eq!(found("export.png", "art/hero.png", &other).unwrap_err().kind(), NotFound);
    }
}
