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
        (Damaged, "width=2", "width=5", "character 65: its 5x3"),
        (Damaged, "width=2", "width=two", "line 6: width is \"two\""),
        (OutOfRange, "width=2 height=3", "width=60000 height=60000", "3600000007"),
        (Damaged, " xadvance=4", "", "xadvance is missing"),
        (Damaged, "page=1 chnl", "page=7 chnl", "no page 7"),
        (NotFound, "a page", "gone", "gone.png"),
        (Damaged, "lineHeight=5", "", "lineHeight"),
    ] {
        refused(edited(TEXT, from, to).as_bytes(), kind, word);
    }
    refused(&XML.as_bytes()[..300], Damaged, "cut off");
    refused(&binary()[..90], Damaged, "cut off");
    refused(b"BMF\x02", Unsupported, "version is 2");
}
