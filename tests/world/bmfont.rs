use crate::*;

pub const TEXT: &str = r#"info face="A Font" size=-4 charset= unicode= outline=0
common lineHeight=5 base=4 pages=2 packed=0
page id=0 file="a page.png"
page id=1 file=..\b.png
chars count=9
char id=65 x=0 y=0 width=2 height=3 xoffset=0 yoffset=1 xadvance=4 page=0 chnl=4 letter="""
char id=192 x=1 y=1 width=3 height=2 xoffset=-1 yoffset=0 xadvance=3 page=1 chnl=8 letter="="
char id=-1 x=3 y=3 width=1 height=1 xoffset=0 yoffset=0 xadvance=2 page=0 chnl=1
kerning first=65 second=192 amount=-1
"#;

pub const XML: &str = r#"<?xml version="1.0"?>
<font><info unicode=""/><common lineHeight="5"/>
<pages><page id="1" file="../b.png"/><page id="0" file="a page.png"/></pages><chars count="1">
<char id="65" x="0" y="0" width="2" height="3" xoffset="0" yoffset="1" xadvance="4.0" page="0"/>
<char id="192" x="1" y="1" width="3" height="2" xoffset="-1" yoffset="0" xadvance="3" page="1"/>
<char id="-1" x="3" y="3" width="1" height="1" xoffset="0" yoffset="0" xadvance="2" page="0"/>
</chars><kernings><kerning first="65" second="192" amount="-1"/></kernings></font>"#;

pub fn binary() -> Vec<u8> {
    let shorts = |all: &[i16]| all.iter().flat_map(|one| one.to_le_bytes()).collect::<Vec<_>>();
    let characters = [
        [65, 0, 0, 0, 2, 3, 0, 1, 4, 0x0f00],
        [192, 0, 1, 1, 3, 2, -1, 0, 3, 0x0f01],
        [-1, -1, 3, 3, 1, 1, 0, 0, 2, 0x0f00],
    ];
    let blocks = [
        shorts(&[4, 0x40, 0, 0, 0, 0, 0, 0]),
        [shorts(&[5, 4, 4, 4, 2]), vec![0; 5]].concat(),
        b"a page.png\0../b.png\0".to_vec(),
        shorts(characters.as_flattened()),
        shorts(&[65, 0, 192, 0, -1]),
    ];
    let block = |(kind, data): (u8, Vec<u8>)| [&[kind, data.len() as u8, 0, 0, 0], &*data].concat();
    b"BMF\x03".iter().copied().chain((1..).zip(blocks).flat_map(block)).collect()
}

pub fn open(atlas: &Atlas, file: &[u8], page: &Image) -> Result<Font> {
    let png = page.encode()?;
    Font::open_with(atlas, "fonts/f.fnt", |name| match name {
        "fonts/f.fnt" => Some(file),
        "fonts/a page.png" | "b.png" => Some(&png),
        _ => None,
    })
}

fn written(file: &[u8], page: &Image, string: &str) -> Image {
    let atlas = Atlas::new();
    let font = open(&atlas, file, page).unwrap();
    picture(&atlas, [12, 10], |scene| scene.draw_text(Text::new(&font, string)))
}

/// `color` is given a texel of the page and the channel that the text form names.
fn assert_reads(file: &[u8], page: &Image, color: impl Fn(Color, usize) -> Color) {
    let glyphs = [
        (Rect::new(0, 1, 2, 3), [0, 0], 0),
        (Rect::new(2, 0, 3, 2), [1, 1], 3),
        (Rect::new(6, 0, 1, 1), [3, 3], 2),
        (Rect::new(0, 6, 2, 3), [0, 0], 0),
    ];
    assert_pixels(&written(file, page, "A\u{c0}?\nA"), |at| {
        glyphs.iter().find(|glyph| glyph.0.contains(at)).map_or(Color::TRANSPARENT, |glyph| {
            color(page.get(at - glyph.0.min + IVec2::from(glyph.1)).unwrap(), glyph.2)
        })
    });
}

#[test]
fn all_three_forms_read_alike_however_they_are_saved() {
    let files = [TEXT.into(), XML.into(), binary()].into_iter();
    for file in files.chain(resaved(TEXT)).chain(resaved(XML)) {
        assert_reads(&file, &noise([4, 4], 1), |texel, _| texel);
    }
}

#[test]
fn grey_and_packed_pages_give_opacity() {
    let white =
        |alpha| if alpha == 0 { Color::TRANSPARENT } else { Color::WHITE.with_alpha(alpha) };
    let grey =
        Image::from_fn([4, 4], |at| Color::hex(0x111111 * (at.x + 4 * at.y) as u32)).unwrap();
    assert_reads(TEXT.as_bytes(), &grey, |texel, _| white(texel.r));

    let page = Image::from_fn([4, 4], |at| Color::rgba(90, 7, 255, at.x as u8 * 80)).unwrap();
    let (packed, channel) = (edited(TEXT, "packed=0", "packed=1"), |texel: Color, index: usize| {
        [texel.r, texel.g, texel.b, texel.a][index]
    });
    assert_reads(packed.as_bytes(), &page, |texel, index| white(channel(texel, index)));

    let outlined = edited(&packed, "outline=0\ncommon", "outline=1\ncommon alphaChnl=2");
    let image = written(outlined.as_bytes(), &page, "A?");
    assert_eq!(image.get([0, 1]), Some(Color::BLACK.with_alpha(180)));
    assert_eq!(image.get([4, 0]), Some(Color::WHITE));
}

#[test]
fn ids_follow_the_character_set() {
    let russian = edited(TEXT, "charset= unicode=", "charset=\"RUSSIAN\" unicode=0");
    let page = noise([4, 4], 2);
    let want = written(TEXT.as_bytes(), &page, "A\u{c0}");
    assert_eq!(written(russian.as_bytes(), &page, "A\u{410}"), want);
}

#[test]
fn bad_fonts_are_refused_by_name() {
    let refused = |file: &[u8], kind, word: &str| {
        assert_fails(open(&Atlas::new(), file, &noise([4, 4], 3)), kind, &["f.fnt", word]);
    };
    for (kind, from, to, word) in [
        (Damaged, "width=2", "width=two", "line 6: width is \"two\""),
        (OutOfRange, "width=2 height=3", "width=60000 height=60000", "3600000007"),
        (Damaged, " xadvance=4", "", "xadvance is missing"),
        (Unsupported, "chars count=9", "distanceField fieldType=msdf", "distance field"),
        (Damaged, "lineHeight=5", "", "lineHeight"),
    ] {
        refused(edited(TEXT, from, to).as_bytes(), kind, word);
    }
    refused(&XML.as_bytes()[..300], Damaged, "cut off");
    refused(&binary()[..90], Damaged, "cut off");
    refused(
        edited(&edited(TEXT, "a page", "gone"), "b.png", "c.png").as_bytes(),
        NotFound,
        "gone.png",
    );
    refused(b"\0\x01\0\0\0\x0c\0\x80\xff", Damaged, "TrueType");
    refused(b"BMF\x02", Unsupported, "version is 2");
}

#[test]
fn a_spoilt_glyph_is_an_error_only_when_it_is_drawn() {
    let page = noise([4, 4], 3);
    for (kind, from, to, word) in [
        (Damaged, "width=2", "width=5", "character 65: its 5x3"),
        (Damaged, "page=0 chnl", "page=7 chnl", "no page 7"),
        (NotFound, "a page", "gone", "gone.png"),
    ] {
        let (file, atlas) = (edited(TEXT, from, to), Atlas::new());
        assert_eq!(
            written(file.as_bytes(), &page, "\u{c0}"),
            written(TEXT.as_bytes(), &page, "\u{c0}")
        );
        let font = open(&atlas, file.as_bytes(), &page).unwrap();
        let drawn = Scene::new(&atlas, [8, 8]).unwrap().draw_text(Text::new(&font, "\u{c0}A"));
        assert_fails(drawn, kind, &["f.fnt", word]);
    }
}

#[test]
fn unused_pages_old_encodings_and_libgdx_s_stand_in_are_taken() {
    let mut old = TEXT.as_bytes().to_vec();
    old[11] = 0xe9;
    let unused = edited(TEXT, "chars", "page id=5 file=gone.png\nchars");
    for file in [old, unused.into(), edited(TEXT, "id=-1", "id=0").into()] {
        assert_reads(&file, &noise([4, 4], 1), |texel, _| texel);
    }
}

#[test]
fn the_channels_hold_what_the_file_says() {
    let first = |outline: u8, channels: &str, texel: Color| {
        let file =
            edited(TEXT, "outline=0\ncommon", &format!("outline={outline}\ncommon {channels}"));
        let mut page = Image::from_fn([4, 4], |_| texel).unwrap();
        page.pixels_mut()[15].a = 255;
        written(file.as_bytes(), &page, "A").get([0, 1]).unwrap()
    };
    let green = "alphaChnl=4 redChnl=3 greenChnl=0 blueChnl=3";
    assert_eq!(first(0, green, Color::hex(0x008000)), HALF);
    assert_eq!(
        first(1, "alphaChnl=4 redChnl=0 greenChnl=1 blueChnl=3", Color::hex(0x00ff00)),
        Color::BLACK
    );
    let both = "alphaChnl=2 redChnl=4 greenChnl=4 blueChnl=4";
    assert_eq!(first(1, both, Color::WHITE.with_alpha(127)), Color::BLACK);
    // The page has an alpha of its own, whatever the file says.
    assert_eq!(first(0, green, RED.with_alpha(128)), RED.with_alpha(128));
}

#[test]
fn a_page_may_be_unnamed_or_a_region_of_an_atlas() -> Result {
    let (folder, atlas, sheet) = (tempfile::tempdir()?, Atlas::new(), noise([8, 8], 4));
    let path = |name: &str| folder.path().join(name);
    let file =
        "common lineHeight=4\nchar id=65 x=1 y=1 width=2 height=3 xoffset=0 yoffset=0 xadvance=2";
    std::fs::write(path("small.fnt"), file)?;
    let shown =
        |font: Font| picture(&atlas, [2, 3], |scene| scene.draw_text(Text::new(&font, "A")));
    assert_fails(Font::open(&atlas, path("small.fnt")), NotFound, &["small.png"]);

    // The region has lost its first column and its last row to trimming.
    sheet.save(path("skin.png"))?;
    std::fs::write(path("skin.atlas"), "skin.png\nsmall\nbounds:4,2,3,4\noffsets:1,1,4,5")?;
    let want = sheet.crop(Rect::new(4, 3, 2, 3));
    assert_eq!(shown(Font::open(&atlas, path("small.fnt"))?), want);
    let skin = Art::open(path("skin.atlas"))?;
    assert_eq!(shown(Font::packed(&atlas, "small.fnt", file.as_bytes(), &skin)?), want);
    assert_fails(
        Font::packed(&atlas, "big.fnt", file.as_bytes(), &skin),
        NotFound,
        &["big", "small"],
    );

    std::fs::write(path("other.atlas"), "skin.png\nsmall\nbounds:0,0,4,5")?;
    assert_fails(Font::open(&atlas, path("small.fnt")), Invalid, &["different regions", "small"]);

    sheet.save(path("small.png"))?;
    assert_eq!(shown(Font::open(&atlas, path("small.fnt"))?), sheet.crop(Rect::new(1, 1, 2, 3)));
    let scene = r#"{"version": 1, "size": [2, 3], "draws": [{"text": "A", "font": "f"}],
                    "fonts": {"f": {"path": "small.fnt", "atlas": "skin.atlas"}}}"#;
    std::fs::write(path("scene.json"), scene)?;
    assert_eq!(render(SceneFile::open(path("scene.json"))?.record()?), want);
    assert_fails(SceneFile::open(path("skin.png")), Damaged, &["a PNG image, not a scene file"]);
    Ok(())
}
