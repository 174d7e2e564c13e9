//! Spans, revealing and carets.

use crate::*;

fn stage() -> (Atlas, Font) {
    let atlas = Atlas::new();
    let font = Font::builtin(&atlas).unwrap();
    (atlas, font)
}

fn drawn(atlas: &Atlas, text: Text<'_>) -> Image {
    picture(atlas, [60, 50], |scene| scene.draw_text(text))
}

#[test]
fn colours_wrap_with_their_words_and_fade_with_the_text() {
    let (atlas, font) = stage();
    let spans = ["00 1".into(), Span::new(""), Span::new("1 22").color(RED), "3".into()];
    let got = drawn(&atlas, Text::spans(&font, &spans).wrap(30).tint(BLUE.with_alpha(128)));
    let plain = drawn(&atlas, Text::new(&font, "00 11\n223"));
    assert_pixels(&got, |at| match (plain.get(at).unwrap().a, at.y < 10) {
        (0, _) => Color::TRANSPARENT,
        (_, is_first) if is_first && at.x >= 21 || !is_first && at.x < 12 => RED.with_alpha(128),
        _ => BLUE.with_alpha(128),
    });
}

#[test]
fn a_sprite_wraps_like_a_letter_and_its_line_grows_to_hold_it() {
    let (atlas, font) = stage();
    let (small, tall) = (frame(&atlas, &noise([7, 7], 1)), frame(&atlas, &noise([4, 15], 2)));
    let spans =
        ["00 3".into(), Span::sprite(small), "\n".into(), Span::sprite(tall), "A\nB".into()];
    let text = Text::spans(&font, &spans).wrap(25).tint(RED);
    let corner = |frame: Frame, at: [i32; 2]| Sprite::new(frame).pivot([0, 0]).at(at);
    let want = picture(&atlas, [60, 50], |scene| {
        scene.draw_text(Text::new(&font, "00\n3").tint(RED))?;
        scene.draw(corner(small, [6, 10]))?;
        scene.draw(corner(tall, [0, 20]))?;
        scene.draw_text(Text::new(&font, "A").at([5, 24]).tint(RED))?;
        scene.draw_text(Text::new(&font, "B").at([0, 36]).tint(RED))
    });
    assert_eq!((drawn(&atlas, text), text.measure(), text.letters()), (want, [13, 45].into(), 10));

    atlas.replace(tall, &noise([20, 3], 3).into(), 0.0).unwrap();
    assert_eq!(text.wrap(99).measure(), [28, 29].into());
    atlas.remove(tall).unwrap();
    let mut scene = Scene::new(&atlas, [60, 50]).unwrap();
    assert_fails(scene.draw_text(text.reveal(1)), Stale, &[]);
}

#[test]
fn revealed_letters_stand_where_they_will_stay() {
    let (atlas, font) = stage();
    let text = Text::new(&font, "0 e\u{301}11").wrap(17).outline(RED).at([2, 2]);
    assert_eq!(text.letters(), 5);
    for (count, shown) in
        ["", "0", "0", "0\né", "0\né1", "0\né11", "0\né11"].into_iter().enumerate()
    {
        let want = Text::new(&font, shown).outline(RED).at([2, 2]);
        assert_eq!(drawn(&atlas, text.reveal(count)), drawn(&atlas, want), "{count}");
    }
}

#[test]
fn a_caret_follows_wrapping_alignment_and_scale() {
    let font = stage().1;
    let text = Text::new(&font, "0é 11\n").wrap(30).scale(2).at([100, 50]).offset([0, -10]);
    let corners = [0, 1, 2, 3, 4, 6, 7, 99].map(|index| text.caret(index).unwrap().min.to_array());
    let want =
        [[100, 40], [110, 40], [110, 40], [120, 40], [100, 60], [122, 60], [100, 80], [100, 80]];
    assert_eq!(corners, want);
    assert_eq!(text.align(Align::Right).caret(6).unwrap(), Rect::new(100, 60, 2, 18));
    assert_eq!(text.align(Align::Right).bounds().unwrap(), Rect::new(78, 40, 22, 38));
    let points = [[0, 0], [112, 45], [500, 45], [109, 70], [500, 500]];
    assert_eq!(points.map(|point| text.index_at(point).unwrap()), [0, 1, 3, 5, 7]);
    assert_eq!(Text::new(&font, "").caret(0).unwrap(), Rect::new(0, 0, 1, 9));
    assert_fails(text.at([f64::NAN, 0.0]).caret(0), OutOfRange, &["NaN"]);
}
