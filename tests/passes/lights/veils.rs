//! What is unlit lies on lit art as it would on a picture of that art.

use super::*;

#[test]
fn an_unlit_sprite_is_blended_with_the_lit_picture() -> Result {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(11));
    let floor = Image::from_fn(SIZE, |_| Color::hex(rng.u32(..1 << 24)))?;
    let [floor, veil] =
        [floor, noise(&mut rng, SIZE, true)].map(|it| add(&atlas, it).pivot([0.0, 0.0]));
    let glow = add(&atlas, noise(&mut rng, SIZE, false)).settings().frame;
    for (round, intensity) in [0.3_f64, 0.6, 1.0, 1.7, 3.0, 0.5, 2.0].into_iter().enumerate() {
        if round == 5 {
            atlas.set_glow(&[floor.settings().frame], &[glow])?;
        }
        let light = flood([9.0, 9.0]).intensity(intensity);
        let lit = dark(&atlas, |scene| scene.draw(floor).and(scene.draw_light(light)));
        let lit = add(&atlas, lit).pivot([0.0, 0.0]);
        for blend in [Blend::Normal, Blend::Add, Blend::Multiply, Blend::Screen] {
            let (veil, mut batch) = (veil.blend(blend), Batch::new(&atlas));
            batch.add(veil.lit(false))?;
            let want = picture(&atlas, SIZE, |scene| draw_all(scene, &[lit, veil]));
            for way in ["a sprite", "a batch", "the screen"] {
                let got = dark(&atlas, |scene| {
                    scene.set_layer(9, Layer::SCREEN)?;
                    scene.draw(floor).and(scene.draw_light(light))?;
                    match way {
                        "a sprite" => scene.draw(veil.lit(false)),
                        "a batch" => scene.draw_batch(&batch, 0),
                        _ => scene.draw(veil.layer(9)),
                    }
                });
                // Bright light multiplies the rounding of the blend.
                let off = canvas().pixels().map(|it| red(&got, it).abs_diff(red(&want, it))).max();
                let allowed = 1 + intensity.ceil() as u8;
                assert!(off <= Some(allowed), "{off:?} for {way}, {blend:?} at {intensity}");
            }
        }
    }
    Ok(())
}

#[test]
fn smoke_takes_bright_light_whatever_an_unlit_sky_hides() {
    let atlas = Atlas::new();
    let [sky, smoke] = [Color::BLACK, Color::hex(0x404040).with_alpha(128)]
        .map(|color| add(&atlas, flat([8, 8], color)));
    let got = dark(&atlas, |scene| {
        draw_all(scene, &[sky.lit(false), smoke])?;
        scene.draw_light(flood([0.0, 0.0]).intensity(3.0))
    });
    assert_eq!(red(&got, [1, 1]), 0x60);
}

#[test]
fn texts_shapes_and_panels_can_be_unlit() -> Result {
    let atlas = Atlas::new();
    let (font, pen) = (Font::builtin(&atlas)?, Pen::new(&atlas)?);
    let panel = Panel::new(&atlas, &flat([3, 3], Color::MAGENTA), [1; 4])?;
    let draw = |scene: &mut Scene, lit: bool| {
        scene.set_background(Color::BLACK);
        scene.draw_text(Text::new(&font, "Inn").at([4.0, 4.0]).outline(Color::MAGENTA).lit(lit))?;
        scene.fill_circle(pen.lit(lit), [20, 40], 9)?;
        scene.draw_panel(panel.lit(lit), Rect::new(50, 9, 30, 20))
    };
    let by_day = picture(&atlas, SIZE, |scene| draw(scene, true));
    assert_same(&dark(&atlas, |scene| draw(scene, false)), &by_day, "unlit");
    let by_night = dark(&atlas, |scene| draw(scene, true));
    assert!(by_night != by_day && by_night.pixels().iter().all(|&it| it == Color::BLACK));
    Ok(())
}
