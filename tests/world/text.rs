use crate::*;

fn written(string: &str, style: impl Fn(Text<'_>) -> Text<'_>) -> Image {
    let atlas = Atlas::new();
    let font = Font::builtin(&atlas).unwrap();
    picture(&atlas, [120, 60], |scene| {
        scene.draw_text(style(Text::new(&font, string).at([4.0, 4.0])))
    })
}

fn plain(string: &str) -> Image {
    written(string, |text| text)
}

fn measure(string: &str) -> [u32; 2] {
    Text::new(&Font::builtin(&Atlas::new()).unwrap(), string).measure().into()
}

#[test]
fn every_builtin_glyph_is_distinct_and_as_wide_as_measured() {
    let mut seen = std::collections::HashSet::new();
    for character in ('!'..='~').chain(['\u{72ac}']).map(String::from) {
        let image = plain(&character);
        assert_eq!(image.visible_bounds().max.x - 4, measure(&character)[0] as i32);
        assert!(seen.insert(image.pixels().to_vec()), "{character}");
    }
    assert_eq!([measure(""), measure("0"), measure("10\n7")], [[0, 0], [5, 9], [11, 19]]);
    assert_eq!(measure("0 "), [8, 9]);
}

#[test]
fn line_ends_tabs_and_strange_characters_are_sensible() {
    for same in ["a\r\n\r\nb", "a\r\rb", "\u{feff}a\n\n\u{7}b\n"] {
        assert_eq!(plain(same), plain("a\n\nb"), "{same:?}");
    }
    assert_eq!(plain("a\u{a0}b"), plain("a b"));
    assert_eq!(plain("\u{72ac}"), plain("\u{1f3f9}\u{fe0f}"));
    assert_eq!([measure("i\t0")[0], measure("0\t0")[0], measure("00\t0")[0]], [17, 17, 29]);
}

#[test]
fn lines_break_at_spaces_then_hyphens_then_anywhere() {
    for (string, width, want) in [
        ("00 11 22", 26, "00 11\n22"),
        ("00 11 22", 25, "00\n11\n22"),
        ("00    11", 14, "00\n11"),
        ("00-11", 20, "00-\n11"),
        ("0 -11", 20, "0\n-11"),
        ("0\u{a0}1 2\u{a0}3", 25, "0 1\n2 3"),
        ("1 0123456", 17, "1\n012\n345\n6"),
        ("012", 0, "0\n1\n2"),
    ] {
        assert_eq!(written(string, |text| text.wrap(width)), plain(want), "{string:?} in {width}");
    }
}

#[test]
fn wrapping_keeps_within_the_width_and_loses_no_glyph() {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(1));
    let font = Font::builtin(&atlas).unwrap();
    let letters = ['i', 'W', '0', '\u{e9}', '-', ' ', ' ', '\t', '\n'];
    for _ in 0..300 {
        let string: String = (0..rng.usize(..40)).filter_map(|_| rng.choice(letters)).collect();
        let (scale, mut scene) = (rng.u32(1..4), Scene::new(&atlas, [400, 1300]).unwrap());
        let width = rng.u32(6..60) * scale;
        let text = Text::new(&font, &string).wrap(width).scale(scale);
        scene.draw_text(text).unwrap();
        assert_eq!(sprite_count(&scene), string.matches(|c: char| !c.is_whitespace()).count());
        assert!(text.measure().x <= width, "{string:?} in {width}");
    }
}

#[test]
fn each_line_is_aligned_by_itself() {
    for (align, starts) in [(Align::Center, [49, 58]), (Align::Right, [37, 55])] {
        let image = written("0000\n0", |text| text.at([60.0, 0.0]).align(align));
        let start = |row: i32| image.crop(Rect::new(0, row * 10, 120, 10)).visible_bounds().min.x;
        assert_eq!([0, 1].map(start), starts);
    }
}

#[test]
fn a_whole_scale_enlarges_everything() {
    let style = |scale: u32| {
        written("Qj,\ni0", |text| text.scale(scale).outline(RED).shadow(BLUE).at([scale; 2]))
    };
    let small = style(1);
    assert_pixels(&style(3), |at| small.get(at / 3).unwrap());
}

#[test]
fn outlines_and_shadows_lie_behind_every_glyph_and_blend_once() {
    let string = "Wil_jy\nT|I";
    let bare = plain(string);
    let inked = |at: IVec2| bare.get(at) == Some(Color::WHITE);
    let near = |at: IVec2| Rect::new(at.x - 1, at.y - 1, 3, 3).pixels().any(inked);
    let over = |at, behind: bool, color| match inked(at) {
        true => Color::WHITE,
        false if behind => color,
        false => Color::TRANSPARENT,
    };
    for color in [RED, Color::BLACK.with_alpha(100)] {
        assert_pixels(&written(string, |text| text.outline(color)), |at| over(at, near(at), color));
        let shadowed = written(string, |text| text.shadow(color));
        assert_pixels(&shadowed, |at| over(at, inked(at - 1), color));
    }
    let gone = written(string, |text| text.outline(RED).shadow(RED).tint(Color::TRANSPARENT));
    assert_eq!(gone, plain(""));
}

#[test]
fn a_text_sorts_as_one_thing() {
    let atlas = Atlas::new();
    let (font, pen) = (Font::builtin(&atlas).unwrap(), Pen::new(&atlas).unwrap().color(RED));
    let shows = |sort_offset: f64| {
        let image = picture(&atlas, [20, 20], |scene| {
            scene.set_layer(0, Layer::Y_SORTED)?;
            scene.draw_text(Text::new(&font, "A\nB").sort_offset(sort_offset))?;
            scene.fill_box(pen, Rect::new(0, 0, 20, 20))
        });
        [0, 10].map(|y| image.crop(Rect::new(0, y, 20, 10)).pixels().contains(&Color::WHITE))
    };
    assert_eq!([shows(19.0), shows(21.0)], [[false; 2], [true; 2]]);
}

#[test]
fn bad_numbers_are_refused() {
    let atlas = Atlas::new();
    let (font, mut scene) = (Font::builtin(&atlas).unwrap(), Scene::new(&atlas, [9, 9]).unwrap());
    assert_fails(scene.draw_text(Text::new(&font, "").at([f64::NAN, 0.0])), OutOfRange, &["NaN"]);
    assert_fails(
        scene.draw_text(Text::new(&font, "a").scale(99_999)),
        OutOfRange,
        &["scale", "99999"],
    );
}

#[test]
fn the_builtin_font_has_europe_s_alphabets() {
    let alphabets = [
        "áàâäãåæçéèêëíìîïðñóòôöõøœßúùûüýÿþ",
        "āăąćčďđēėęěğģīįıķĺļľłńņňőŕřśşšșťțūůűųźżž",
        "ĉĝĥĵŝŭċġħŋŧŵŷẁẃẅỳə",
        "абвгдеёжзийклмнопрстуфхцчшщъыьэюяґєіїўђјљњћџѓќѕѝ",
    ];
    let (atlas, mut seen) = (Atlas::new(), std::collections::HashMap::new());
    let font = Font::builtin(&atlas).unwrap();
    let is_cyrillic = |letter: char| ('Ѐ'..'Ḁ').contains(&letter);
    let small = alphabets.concat() + "abcdefghijklmnopqrstuvwxyz犬";
    for letter in small.chars().chain(small.to_uppercase().chars()) {
        let string = letter.to_string();
        let text = Text::new(&font, &string).at([1, 1]);
        let image = picture(&atlas, [12, 12], |scene| scene.draw_text(text));
        let (ink, size) = (image.visible_bounds(), text.measure().as_ivec2());
        assert!(size.y == 9 && ink.max.x == size.x + 1 && ink.max.y <= 10, "{letter}");
        assert!(ink.min.y >= 1, "{letter} rises above its line");
        let twin = seen.insert((is_cyrillic(letter), image.pixels().to_vec()), letter);
        assert!(twin.is_none_or(|twin| twin == letter || twin == 'Ð'), "{letter} is {twin:?}");
    }
    assert!(('Ѐ'..='џ').chain('¡'..='ſ').all(|letter| plain(&letter.to_string()) != plain("犬")));
}

#[test]
fn combining_marks_compose_or_pile_up() {
    assert_eq!(plain("Cafe\u{301} и\u{306} A\u{30a}"), plain("Café й \u{212b}"));
    assert_eq!(plain("e\u{302}\u{323}"), plain("\u{1ec7}"));
    // No letter is made of these two, so the accent is put above the other.
    let (bare, stressed) = (plain("я").visible_bounds(), plain("я\u{301}").visible_bounds());
    assert_eq!((stressed.min.y, stressed.max), (bare.min.y - 2, bare.max));
    assert_eq!(measure("я\u{301}"), measure("я"));
    for piled in ["Я\u{301}", "ế", "Ẫ", "q\u{30a}"] {
        assert_eq!(plain(piled).visible_bounds().min.y, 4, "{piled} starts at the position");
    }
    assert_eq!(measure(&format!("Z{}", "\u{301}\u{323}".repeat(500)))[0], 5);
    assert!(measure(&format!("Z{}", "\u{301}".repeat(500)))[1] < 20);
}

#[test]
fn an_outline_blends_once_in_any_mode() {
    let grey = Color::hex(0x404040);
    let added = written("Wil_jy", |text| text.outline(grey).blend(Blend::Add));
    assert_eq!(added, written("Wil_jy", |text| text.outline(grey)));
}

#[test]
fn a_scale_is_any_kind_of_whole_number() {
    assert_eq!(written("Q", |text| text.scale(2.0)), written("Q", |text| text.scale(2_u32)));
    let atlas = Atlas::new();
    let (font, mut scene) = (Font::builtin(&atlas).unwrap(), Scene::new(&atlas, [9, 9]).unwrap());
    for scale in [1.5, -1.0, f64::NAN] {
        assert_fails(scene.draw_text(Text::new(&font, "a").scale(scale)), OutOfRange, &["whole"]);
    }
}
