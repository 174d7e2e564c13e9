//! TrueType and OpenType fonts, fallbacks, and Unicode's rules.

use fastrand::Rng;

use crate::font_writer::{Contour, FontWriter, SIZE, UNIT};
use crate::*;

/// A pixel font in which every glyph differs. Private characters name the shaped forms.
fn pixel_font() -> FontWriter {
    let mut font = FontWriter::new();
    font.outline(" ", Vec::new(), 2 * UNIT);
    let [a, v] = [font.pixels("A", ".#. #.# ### #.#"), font.pixels("V", "#.# #.# #.# .#.")];
    let [f, i] = [font.pixels("f", ".# #. ## #."), font.pixels("i", "# . # #")];
    let ligature = font.pixels("\u{e000}", "#### #..# ##.# #..#");
    let beh = font.pixels("\u{628}", "#.# ### .#.");
    let initial = font.pixels("\u{e001}", "..# ### .#.");
    let last = font.pixels("\u{e002}", "#.. ### .#.");
    let accent = font.outline("\u{301}", vec![Contour::rectangle([0, 0], [UNIT; 2])], 0);
    for (character, code) in "אבג12()!あいう。「".chars().zip(1..) {
        let column = (0..4).map(|bit| if code >> bit & 1 == 1 { "##." } else { "#.." });
        font.pixels(&character.to_string(), &(column.collect::<Vec<_>>().join(" ") + " ###"));
    }
    font.kern([a, v], -UNIT);
    font.substitute(&[
        ("fina", &[beh], last),
        ("init", &[beh], initial),
        ("liga", &[f, i], ligature),
    ]);
    font.attach(accent, a, [UNIT, 5 * UNIT]);
    font
}

fn open(atlas: &Atlas) -> Font {
    Font::from_ttf(atlas, pixel_font().ttf(), SIZE).unwrap()
}

fn drawn(atlas: &Atlas, text: Text<'_>) -> Image {
    picture(atlas, [80, 60], |scene| scene.draw_text(text))
}

/// The visible rows, written as the font's are.
fn rows(image: &Image) -> String {
    let ink = image.crop(image.visible_bounds());
    let texel = |color: &Color| if color.a == 0 { '.' } else { '#' };
    let rows =
        ink.pixels().chunks(ink.size().x as usize).map(|row| row.iter().map(texel).collect());
    rows.collect::<Vec<String>>().join(" ")
}

/// Checks each string against characters that are drawn one by one from the left.
#[track_caller]
fn assert_reads(width: u32, cases: &[(&str, &str)]) {
    let atlas = Atlas::new();
    let font = open(&atlas);
    for (string, want) in cases {
        let want = picture(&atlas, [80, 60], |scene| {
            for (row, line) in (0..).zip(want.lines()) {
                let mut x = 0;
                for character in line.chars().map(String::from) {
                    let text = Text::new(&font, &character).at([x, row * SIZE]);
                    x += text.measure().x;
                    scene.draw_text(text)?;
                }
            }
            Ok(())
        });
        assert!(drawn(&atlas, Text::new(&font, string).wrap(width)) == want, "{string:?}");
    }
}

#[test]
fn a_pixel_font_comes_out_as_designed_at_multiples_of_its_size() {
    let atlas = Atlas::new();
    for file in [pixel_font().ttf(), pixel_font().otf()] {
        let font = Font::from_ttf(&atlas, file.clone(), SIZE).unwrap();
        let text = Text::new(&font, "A V\ni");
        let image = drawn(&atlas, Text::new(&font, "A V"));
        assert_eq!(rows(&image), ".#....#.# #.#...#.# ###...#.# #.#....#.");
        assert_eq!(
            (image.visible_bounds(), text.measure()),
            (Rect::new(0, 2, 9, 4), [10, 16].into())
        );
        let large = Font::from_ttf(&atlas, file, 3 * SIZE).unwrap();
        assert_eq!(drawn(&atlas, Text::new(&large, "A V\ni")), drawn(&atlas, text.scale(3)));
    }
}

#[test]
fn a_pixel_font_that_is_drawn_half_a_texel_off_keeps_its_widths() {
    let (atlas, mut font) = (Atlas::new(), FontWriter::new());
    let stem = |left: i32, right: i32| Contour::rectangle([left, 0], [right, 2 * UNIT]);
    font.outline("n", vec![stem(60, 190), stem(315, 435)], 5 * UNIT);
    let font = Font::from_ttf(&atlas, font.ttf(), SIZE).unwrap();
    assert_eq!(rows(&drawn(&atlas, Text::new(&font, "n"))), "#.# #.#");
}

#[test]
fn curves_are_followed_and_hairlines_stay_unbroken() {
    let (atlas, mut font) = (Atlas::new(), FontWriter::new());
    let around = [[0, 1], [0, 2], [1, 2], [2, 2], [2, 1], [2, 0], [1, 0], [0, 0]];
    let points = around.map(|point| point.map(|half| half * 3 * UNIT)).to_vec();
    font.outline("\u{e000}", vec![Contour { points, is_curved: true }], 1000);
    let points = vec![[0, 0], [310, 750], [313, 750], [3, 0]];
    font.outline("\u{e001}", vec![Contour { points, is_curved: false }], 1000);
    let font = Font::from_ttf(&atlas, font.ttf(), 40).unwrap();

    // Each quarter is a parabola, which cuts a sixth from its square.
    let disc = drawn(&atlas, Text::new(&font, "\u{e000}"));
    let area = disc.pixels().iter().filter(|&&texel| texel == Color::WHITE).count();
    assert!(area.abs_diff(30 * 30 * 5 / 6) <= 12, "{area}");
    assert!(disc.pixels().iter().all(|texel| matches!(texel.a, 0 | 255)));
    let hairline = rows(&drawn(&atlas, Text::new(&font, "\u{e001}")));
    let columns: Vec<_> = hairline.split(' ').map(|row| row.find('#').unwrap()).collect();
    assert_eq!(columns.len(), 30);
    assert!(columns.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1), "{hairline}");
}

#[test]
fn other_fonts_are_hinted_so_that_equal_stems_stay_equal() {
    let (atlas, mut writer) = (Atlas::new(), FontWriter::new());
    let stems = [100, 370, 640].map(|left| Contour::rectangle([left, 0], [left + 110, 520]));
    writer.outline("m", stems.to_vec(), 850);
    // The hinter learns the usual stem and the height of small letters from these.
    writer.outline("ox", stems[..2].to_vec(), 580);
    for (file, size) in (9..30).flat_map(|size| [(writer.ttf(), size), (writer.otf(), size)]) {
        let font = Font::from_ttf(&atlas, file, size).unwrap();
        let rows = rows(&drawn(&atlas, Text::new(&font, "m")));
        let mut stems = rows.split(['.', ' ']).filter(|stem| !stem.is_empty());
        let first = stems.next();
        assert!(stems.all(|stem| Some(stem) == first), "{rows} at size {size}");
    }
}

#[test]
fn glyphs_go_through_effects_and_zoom_like_any_art() {
    let atlas = Atlas::new();
    let font = open(&atlas);
    let pull = "fn effect(texel: Texel) -> vec4f { return source(texel.at + vec2(200.0, 0.0)); }";
    let pull = Effect::new("pull", pull).and_then(|effect| effect.margin(200)).unwrap();
    let got = picture(&atlas, [80, 60], |scene| {
        scene.set_camera(Camera::at([0, 0]).with_zoom(2.0))?;
        scene.with_effect(&pull, |scene| scene.draw_text(Text::new(&font, "AV").at([200, 0])))
    });
    assert_eq!(got, drawn(&atlas, Text::new(&font, "AV").scale(2)));
}

#[test]
fn an_embedded_bitmap_is_used_at_its_own_size() {
    let (atlas, mut font) = (Atlas::new(), FontWriter::new());
    let id = font.pixels("A", "#");
    font.embed(id, 16, &[0b1010_0000, 0b0100_0001]);
    let at_size = |file: Vec<u8>, size| {
        Font::from_ttf(&atlas, file, size).map(|font| rows(&drawn(&atlas, Text::new(&font, "AA"))))
    };
    assert_eq!(at_size(font.ttf(), 16).unwrap(), "#.#......#.#..... .#.....#..#.....#");
    assert_eq!(at_size(font.ttf(), 8).unwrap(), "#.#");

    let mut bare = FontWriter::new();
    let id = bare.outline("A", Vec::new(), 4 * UNIT);
    bare.embed(id, 16, &[0b1000_0000]);
    assert_eq!(at_size(bare.ttf(), 16).unwrap(), "#........#");
    assert_fails(at_size(bare.ttf(), 12), OutOfRange, &["12", "[16]"]);
}

#[test]
fn kerning_ligatures_joins_and_marks_follow_the_font() {
    let atlas = Atlas::new();
    let font = open(&atlas);
    assert_eq!(["AV", "VA"].map(|string| Text::new(&font, string).measure().x), [7, 8]);
    assert_eq!(rows(&drawn(&atlas, Text::new(&font, "A\u{301}"))), ".#. ... .#. #.# ### #.#");
    assert_reads(80, &[("fif", "\u{e000}f"), ("f\u{200c}i", "fi"), ("بب ب", "ب \u{e002}\u{e001}")]);

    // Spans of one colour change nothing of that, and a caret can stand within a ligature.
    let spans = ["A", "Vf", "i"].map(|string| Span::new(string).color(Color::WHITE));
    let text = Text::spans(&font, &spans);
    assert_eq!(drawn(&atlas, text), drawn(&atlas, Text::new(&font, "AVfi")));
    assert_eq!([0, 1, 2, 3, 4].map(|index| text.caret(index).unwrap().min.x), [0, 3, 7, 10, 12]);
    assert_reads(1, &[("fiA", "\u{e000}\nA")]);
}

#[test]
fn a_ligature_gives_way_to_a_change_of_colour_but_kerning_and_joins_do_not() {
    let atlas = Atlas::new();
    let font = open(&atlas);
    let spans = ["A".into(), Span::new("Vfif").color(RED), "ifi".into()];
    let apart = drawn(&atlas, Text::new(&font, "AVfif\u{200c}ifi"));
    let got = drawn(&atlas, Text::spans(&font, &spans));
    assert_eq!(rows(&got), rows(&apart));
    let red = |at: IVec2| got.get(at) == Some(RED);
    let last_red = got.bounds().pixels().filter(|&at| red(at)).map(|at| at.x).max();
    assert_eq!(last_red, Some(drawn(&atlas, Text::new(&font, "AVfif")).visible_bounds().max.x - 1));

    let spans = ["ب".into(), Span::new("ب").color(RED)];
    let [got, plain] = [Text::spans(&font, &spans), Text::new(&font, "بب")];
    assert_eq!(rows(&drawn(&atlas, got)), rows(&drawn(&atlas, plain)));
}

#[test]
fn letters_beyond_the_font_s_ascent_and_descent_stay_within_the_text() {
    let (atlas, mut file) = (Atlas::new(), pixel_font());
    // The font says that it takes 6 texels above the baseline and 2 below.
    for (letter, bottom, top) in [("Ä", 0, 8), ("Ẫ", 0, 10), ("ỵ", -4, 3)] {
        let bar = Contour::rectangle([0, bottom * UNIT], [UNIT, top * UNIT]);
        file.outline(letter, vec![bar], 2 * UNIT);
    }
    let font = Font::from_ttf(&atlas, file.ttf(), SIZE).unwrap();
    let rows_of = |string| {
        let text = Text::new(&font, string).at([0, 10]);
        let ink = drawn(&atlas, text).visible_bounds();
        [ink.min.y - 10, ink.max.y - 10, text.measure().y as i32]
    };
    // A common accent moves neither the baseline nor the next line.
    assert_eq!(font.line_height(), SIZE);
    assert_eq!(["A", "Ä", "Ä\nÄ"].map(rows_of), [[4, 8, 10], [0, 8, 10], [0, 16, 18]]);
    assert_eq!(["Ẫ", "ỵ\n", "ỵ\nẪ"].map(rows_of), [[0, 10, 12], [5, 12, 12], [5, 16, 18]]);
}

#[test]
fn each_end_of_a_run_in_the_other_direction_has_its_own_caret() {
    let font = open(&Atlas::new());
    for (string, want) in [
        ("Aאב", &[0, 12, 8, 4][..]),
        ("AאבV", &[0, 12, 8, 4, 16]),
        ("אב12", &[16, 12, 0, 4, 8]),
        ("Aא12V", &[0, 16, 4, 8, 12, 20]),
    ] {
        let text = Text::new(&font, string);
        let indices = string.char_indices().map(|(index, _)| index).chain([string.len()]);
        for (index, &x) in indices.zip(want) {
            assert_eq!(text.caret(index).unwrap().min.x, x, "{index} of {string}");
            assert_eq!(text.index_at([x, 0]).unwrap(), index, "{string}");
        }
    }
}

#[test]
fn right_to_left_runs_are_reordered_line_by_line() {
    assert_reads(80, &[("A אבג V", "A גבא V"), ("אב 12 (ג)!", "!(ג) 12 בא"), ("אב\nA!", "בא\nA!")]);
    assert_reads(20, &[("אב גא בג", "אג בא\nגב")]);

    let atlas = Atlas::new();
    let font = open(&atlas);
    let text = Text::new(&font, "אבג");
    assert_eq!([0, 2, 4, 6].map(|index| text.caret(index).unwrap().min.x), [12, 8, 4, 0]);
    assert_eq!(drawn(&atlas, text.reveal(1)), drawn(&atlas, Text::new(&font, "א").at([8, 0])));
}

#[test]
fn lines_break_by_unicode_s_rules() {
    assert_reads(
        12,
        &[
            ("あいうあ", "あいう\nあ"),
            ("あいう。あ", "あい\nう。あ"),
            ("あい「う", "あい\n「う"),
            ("A AA !", "A\nA\nA !"),
            ("AAA。", "AA\nA。"),
        ],
    );
    // So they do in a bitmap font, though this one has only boxes for them.
    let font = Font::builtin(&Atlas::new()).unwrap();
    let text = Text::new(&font, "あいう。あ").wrap(18);
    assert_eq!([3, 6, 9].map(|index| text.caret(index).unwrap().min.y), [0, 10, 10]);
}

#[test]
fn a_fallback_draws_what_the_font_lacks_on_the_same_baseline() {
    let atlas = Atlas::new();
    let builtin = Font::builtin(&atlas).unwrap();
    let large = Font::from_ttf(&atlas, pixel_font().ttf(), 2 * SIZE).unwrap();
    let both = builtin.with_fallback(&large).unwrap();
    assert_eq!(
        drawn(&atlas, Text::new(&both, "A é\nV")),
        drawn(&atlas, Text::new(&builtin, "A é\nV"))
    );
    let want = picture(&atlas, [80, 60], |scene| {
        scene.draw_text(Text::new(&builtin, "A").at([0, 5]))?;
        scene.draw_text(Text::new(&large, "あ").at([6, 0]))?;
        scene.draw_text(Text::new(&builtin, "V犬").at([0, 17]))
    });
    assert_eq!(drawn(&atlas, Text::new(&both, "Aあ\nV犬")), want);

    // What no font has is a box, even where the font's own stand-in is blank.
    assert_eq!(rows(&drawn(&atlas, Text::new(&open(&atlas), "犬"))), "#### #..# #..# #..# ####");
    assert_fails(builtin.with_fallback(&open(&Atlas::new())), Stale, &["atlases"]);
    let doubled = (0..9).try_fold(builtin, |font, _| font.with_fallback(&font));
    assert_fails(doubled, OutOfRange, &["512", "256"]);
}

#[test]
fn glyphs_enter_the_atlas_when_seen_and_leave_with_the_font() {
    let atlas = Atlas::new();
    let (font, mut scene) = (open(&atlas), Scene::new(&atlas, [80, 60]).unwrap());
    scene.draw_text(Text::new(&font, "AV").at([0, 5000])).unwrap();
    assert_eq!(atlas.resident_bytes(), 0);
    let text = Text::new(&font, "AV").outline(HALF).id(7);
    scene.draw_text(text).unwrap();
    let want = drawn(&atlas, text);
    drop(font);
    assert_eq!((render(&scene), scene.pick([0, 5]).unwrap()), (want, Some(Pick::Sprite(7))));
    drop(scene);
    assert_eq!(atlas.resident_bytes(), 0);
}

#[test]
fn ever_new_glyphs_and_words_take_bounded_memory() {
    let (atlas, mut writer) = (Atlas::new(), FontWriter::new());
    let letters: Vec<_> = ('\u{4e00}'..).take(900).map(String::from).collect();
    for (letter, index) in letters.iter().zip(0..) {
        let corner = [(48 - index % 2) * UNIT / 4, 12 * UNIT];
        writer.outline(letter, vec![Contour::rectangle([0, 0], corner)], 1000);
    }
    let font = Font::from_ttf(&atlas, writer.ttf(), 96).unwrap();
    let mut scene = Scene::new(&atlas, [80, 60]).unwrap();
    let first = drawn(&atlas, Text::new(&font, &letters[0]));
    // This scene keeps its picture while the glyph comes and goes.
    let mut kept = Scene::new(&atlas, [80, 60]).unwrap();
    kept.draw_text(Text::new(&font, &letters[0])).unwrap();
    for letter in &letters {
        scene.clear();
        scene.draw_text(Text::new(&font, letter)).unwrap();
        assert!(atlas.resident_bytes() < 36 << 20, "they would take 74 MB in all");
    }
    assert_eq!(
        [render(&kept), drawn(&atlas, Text::new(&font, &letters[0]))],
        [first.clone(), first]
    );

    let (font, words) = (open(&atlas), "AV ".repeat(100));
    let counted = allocation_counter::measure(|| {
        for count in 0..1000 {
            assert_ne!(Text::new(&font, &format!("{words}{count}")).measure().x, 0);
        }
    });
    assert!(counted.bytes_max < 10 << 20, "{} of 28 MB were kept", counted.bytes_max);
}

#[test]
fn a_screen_of_cached_text_allocates_nothing_nor_does_a_changing_score() {
    let atlas = Atlas::new();
    let builtin = Font::builtin(&atlas).unwrap();
    let font = open(&atlas).with_fallback(&builtin).unwrap();
    let (coin, mut scene) =
        (frame(&atlas, &noise([5, 5], 1)), Scene::new(&atlas, [640, 360]).unwrap());
    let lines: Vec<_> =
        (0..30).map(|row| format!("{row} fi אבג あいう。 A\u{301} Жé ").repeat(6)).collect();
    let scores: Vec<_> = (100..110).map(|score| format!("Счёт e\u{301} {score}")).collect();
    let pen = Pen::new(&atlas).unwrap().width(3);
    let mut record = |turn: usize| {
        scene.clear();
        for (row, line) in (0..).zip(&lines) {
            let spans = [Span::new(line).color(RED), Span::sprite(coin)];
            let text = Text::spans(&font, &spans).at([0, row * 12]).wrap(600).outline(BLUE);
            scene.draw_text(text.reveal(text.letters() - turn % 2))?;
            scene.fill_box(pen, text.caret(turn)?)?;
        }
        scene.draw_polyline(pen, [[0, 0], [90, 40], [10, 70]])?;
        scene.fill_polygon(pen, [[0, 0], [90, 40], [10, 70]])?;
        scene.draw_text(Text::new(&builtin, &scores[turn]))
    };
    (0..2).try_for_each(&mut record).unwrap();
    assert_eq!(
        allocation_counter::measure(|| (2..10).try_for_each(record).unwrap()).count_total,
        0
    );
}

#[test]
fn any_string_wraps_within_its_width_and_has_its_carets_in_their_lines() {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(1));
    let (outlines, builtin) = (open(&atlas), Font::builtin(&atlas).unwrap());
    let fonts = [
        outlines.with_fallback(&builtin).unwrap(),
        builtin.with_fallback(&outlines).unwrap(),
        builtin,
    ];
    let characters: Vec<_> =
        "AVfi  -\t\n\rאבب12()あ。ก犬é\u{85}\u{1c}\u{ad}\u{200b}\u{200d}\u{202e}\u{2067}\u{2028}"
            .chars()
            .collect();
    for round in 0..900 {
        let string: String = (0..rng.usize(..30)).filter_map(|_| rng.choice(&characters)).collect();
        let width = rng.u32(8..50);
        let text = Text::new(&fonts[round % 3], &string).wrap(width);
        let bounds = text.bounds().unwrap();
        assert!(bounds.size().x <= width, "{string:?} in {width}");
        let image = picture(&atlas, [60, 340], |scene| scene.draw_text(text.at([4, 4])));
        let ink = image.visible_bounds().shifted(IVec2::splat(-4));
        assert!(ink.is_empty() || ink.intersection(bounds.grown(1)) == ink, "{string:?}");
        for index in 0..=string.len() {
            let caret = text.caret(index).unwrap();
            let found = text.index_at(caret.min).unwrap();
            assert!(
                string.is_char_boundary(found) && text.caret(found).unwrap() == caret,
                "{string:?}"
            );
        }
    }
}

#[test]
fn bad_files_and_sizes_are_refused_by_name() {
    let (atlas, file) = (Atlas::new(), pixel_font().ttf());
    let open = |bytes: &[u8], size| Font::from_ttf(&atlas, bytes.to_vec(), size);
    assert_fails(open(&file, 0), OutOfRange, &["size", "512"]);
    assert_fails(open(&file, 513), OutOfRange, &["513"]);
    assert_fails(open(b"", 8), Damaged, &["an empty file"]);
    assert_fails(open(b"info face=Arial", 8), Damaged, &["a BMFont file"]);
    assert_fails(open(b"wOF2....", 8), Unsupported, &["WOFF"]);
    for length in (4..file.len()).step_by(7) {
        assert_fails(open(&file[..length], 8), Damaged, &["cut off"]);
    }
    assert_fails(Font::open_ttf(&atlas, "gone.ttf", 8), NotFound, &["gone.ttf"]);

    // A spoilt glyph is an error wherever it stands, and the others can still be drawn.
    let mut writer = pixel_font();
    writer.outline("X", vec![Contour::rectangle([0, 0], [30_000, UNIT])], UNIT);
    let font = open(&writer.ttf(), 512).unwrap();
    let mut scene = Scene::new(&atlas, [900, 900]).unwrap();
    for y in [0, 1_000_000] {
        let text = Text::new(&font, "AX").at([0, y]);
        assert_fails(scene.draw_text(text), OutOfRange, &["glyph", "4096"]);
    }
    assert_eq!(sprite_count(&scene), 0);
    scene.draw_text(Text::new(&font, "A")).unwrap();
}

#[test]
fn a_damaged_font_is_drawn_or_refused() {
    let (atlas, mut rng, mut writer) = (Atlas::new(), Rng::with_seed(1), pixel_font());
    writer.embed(2, 11, &[1, 2, 3]);
    let (files, mut outcomes) = ([writer.ttf(), writer.otf()], [0; 2]);
    for round in 0..1500 {
        let mut file = files[round % 2].clone();
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(..file.len());
            file[at] = [0, 1, 0x7f, 0x80, 0xff, rng.u8(..)][rng.usize(..6)];
        }
        let mut scene = Scene::new(&atlas, [40, 40]).unwrap();
        let outcome = Font::from_ttf(&atlas, file, [8, 11][round / 2 % 2]).and_then(|font| {
            scene.draw_text(Text::new(&font, "AV fi A\u{301}\tبب あ。犬").wrap(30).outline(HALF))
        });
        assert!(outcome.is_ok() || sprite_count(&scene) == 0);
        outcomes[usize::from(outcome.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
    assert_eq!(atlas.resident_bytes(), 0);
}

#[test]
fn a_scene_file_takes_sizes_and_fallbacks_and_a_saved_scene_needs_no_font() {
    let (atlas, folder) = (Atlas::new(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("pixel.otf"), pixel_font().otf()).unwrap();
    let reopened = |path: &std::path::Path| -> Result<Image> {
        let mut file = SceneFile::open(path)?;
        file.record().map(render)
    };
    let from_json = |json: &str| {
        std::fs::write(folder.path().join("scene.json"), json).unwrap();
        reopened(&folder.path().join("scene.json"))
    };
    let json = r#"{ "version": 1, "size": [80, 60], "fonts": { "kana": { "path": "pixel.otf", "size": 8 } },
        "draws": [{ "text": "Жあ", "fallbacks": ["kana"], "blend": "add" }] }"#;
    let font = Font::builtin(&atlas).unwrap().with_fallback(&open(&atlas)).unwrap();
    let mut scene = Scene::new(&atlas, [80, 60]).unwrap();
    scene.draw_text(Text::new(&font, "Жあ").blend(Blend::Add)).unwrap();
    assert_eq!(from_json(json).unwrap(), render(&scene));
    assert_refused(from_json(&edited(json, r#", "size": 8"#, "")), &["pixel.otf", "\"size\""]);
    assert_refused(from_json(&edited(json, r#"["kana"]"#, r#"["kanji"]"#)), &["kanji"]);

    drop(font);
    scene.save(folder.path().join("saved.json")).unwrap();
    assert_eq!(reopened(&folder.path().join("saved.json")).unwrap(), render(&scene));
}

#[test]
fn a_font_follows_its_file() {
    let (atlas, folder) = (Atlas::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("story.ttf");
    let write = |rows: &str| {
        let mut font = FontWriter::new();
        font.pixels("A", rows);
        std::fs::write(&path, font.ttf()).unwrap();
    };
    write("#.#");
    let streamer = Streamer::new(&atlas, 1 << 20);
    let font = streamer.open(&path, |atlas, path| Font::open_ttf(atlas, path, SIZE)).unwrap();
    assert_eq!(rows(&drawn(&atlas, Text::new(&font.get(), "A"))), "#.#");
    write("## ##");
    streamer.reload_file(&path);
    assert_eq!(streamer.update().reloaded(), [path]);
    assert_eq!(rows(&drawn(&atlas, Text::new(&font.get(), "A"))), "## ##");
}
