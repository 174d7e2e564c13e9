//! The further blend modes against the W3C's formulas, in real numbers.

use quarrel::*;

use crate::*;

fn hard_light(d: f64, s: f64) -> f64 {
    if s <= 0.5 { 2.0 * d * s } else { 1.0 - 2.0 * (1.0 - d) * (1.0 - s) }
}

fn mixed(blend: Blend, d: f64, s: f64) -> f64 {
    let lifted = if d <= 0.25 { ((16.0 * d - 12.0) * d + 4.0) * d } else { d.sqrt() };
    match blend {
        Blend::Screen => d + s - d * s,
        Blend::Overlay => hard_light(s, d),
        Blend::Darken => d.min(s),
        Blend::Lighten => d.max(s),
        Blend::ColorDodge if d == 0.0 => 0.0,
        Blend::ColorDodge => (d / (1.0 - s)).min(1.0),
        Blend::ColorBurn if d == 1.0 => 1.0,
        Blend::ColorBurn => 1.0 - ((1.0 - d) / s).min(1.0),
        Blend::HardLight => hard_light(d, s),
        Blend::SoftLight if s <= 0.5 => d - (1.0 - 2.0 * s) * d * (1.0 - d),
        Blend::SoftLight => d + (2.0 * s - 1.0) * (lifted - d),
        Blend::Difference => (d - s).abs(),
        Blend::Exclusion => d + s - 2.0 * d * s,
        _ => s,
    }
}

#[test]
fn every_mode_is_within_two_steps_for_every_pair_of_bytes() -> Result {
    use Blend::*;
    let atlas = Atlas::new();
    let ramp =
        |axis: usize| Image::from_fn([256, 256], |at| Color::hex(0x010101 * at[axis] as u32));
    let [below, above] = [ramp(0)?, ramp(1)?].map(|image| add(&atlas, image).pivot([0.0, 0.0]));
    let mut renderer = Renderer::new(Mode::Cpu)?;
    let mut bytes = |sprites: &[Sprite]| {
        let (mut scene, mut canvas) = (Scene::new(&atlas, [256, 256])?, Canvas::new());
        draw_all(&mut scene, sprites)?;
        renderer.draw(&scene, &mut canvas)?;
        canvas.read()
    };
    let unit = |byte: u8| f64::from(byte) / 255.0;
    let modes = [Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight];
    for blend in modes.into_iter().chain([Difference, Exclusion, Erase, Inside]) {
        for (coverage, alpha) in [(255, 255), (255, 170), (140, 255), (60, 90), (0, 200)] {
            let below = below.tint(Color::WHITE.with_alpha(coverage));
            let (before, straight) = (bytes(&[below])?, bytes(&[below])?.unpremultiplied());
            let after = bytes(&[below, above.tint(Color::WHITE.with_alpha(alpha)).blend(blend)])?;
            for at in after.bounds().pixels() {
                let (s, a, e) = (unit(at.y as u8), unit(alpha), unit(coverage));
                let (d, kept) = (
                    unit(straight.get(at).unwrap().r),
                    unit(before.get(at).unwrap().r) * (1.0 - a),
                );
                let want = match blend {
                    Erase => [kept, e * (1.0 - a)],
                    Inside => [s * a * e + kept, e],
                    _ => [a * (s * (1.0 - e) + e * mixed(blend, d, s)) + kept, a + e * (1.0 - a)],
                };
                let got = after.get(at).unwrap();
                let error =
                    (unit(got.r) - want[0]).abs().max((unit(got.a) - want[1]).abs()) * 255.0;
                assert!(error <= 2.0, "{blend:?} at {at}, {alpha} on {coverage}: off by {error}");
            }
        }
    }
    Ok(())
}
