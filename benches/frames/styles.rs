//! What palettes, flashes, outlines, figures, fading text and long turned sprites cost, each beside
//! a frame that does without.

use std::time::Instant;

use fastrand::Rng;
use quarrel::*;

use crate::common::workload::{RECIPES, Workload};
use crate::passes::{MODES, SIZE, draw_all, scatter, time, time_on};
use crate::{median_ms, quarrel_contestant, wanted};

/// The colours of the art, all of which a palette swaps.
const COLORS: u32 = 12;
const SIDE: u32 = 32;
const LAYERS: usize = 8;
/// The choices for each layer, so that hardly two characters of a crowd are alike.
const CHOICES: usize = 4;
/// A walk cycle's poses, and the frames that each is shown for.
const POSES: usize = 8;
const FRAMES_A_POSE: usize = 6;

fn color(index: u32) -> Color {
    Color::hex(0x10_2030 + index % COLORS * 0x0f_0b07)
}

/// One layer of a character: the lowest is a body, and each other one a band of clothing on it.
fn layer_image(layer: usize, look: usize) -> Result<Image> {
    let layer = layer as i32;
    Image::from_fn([SIDE, SIDE], |at| {
        let on_body = ((at.as_dvec2() - 15.5) / DVec2::new(10.0, 16.0)).length() < 1.0;
        match on_body && (layer == 0 || (at.y - layer * 4).abs() < 3 && at.x % 9 != layer) {
            true => color((at.x / 3 + at.y / 2 + layer) as u32 + look as u32),
            false => Color::TRANSPARENT,
        }
    })
}

struct Art {
    atlas: Atlas,
    /// By layer, choice and pose.
    frames: Vec<Frame>,
    palettes: Vec<Palette>,
    font: Font,
}

impl Art {
    fn new() -> Result<Self> {
        let (atlas, looks) = (Atlas::new(), CHOICES * POSES);
        let frame =
            |index| atlas.add_frame(&layer_image(index / looks, index % looks)?.into(), 0.0);
        let frames = (0..LAYERS * looks).map(frame).collect::<Result<_>>()?;
        let swaps = |by| (0..COLORS).map(|it| (color(it), color(it + by))).collect::<Vec<_>>();
        let palettes =
            (1..=8).map(|by| atlas.palette_by_color(&swaps(by))).collect::<Result<_>>()?;
        Ok(Self { font: Font::builtin(&atlas)?, atlas, frames, palettes })
    }

    /// The parts of one character of a crowd, in one frame of the game.
    fn character(&self, who: usize, step: usize) -> [Part; LAYERS] {
        let (outfit, pose) =
            (Rng::with_seed(who as u64).usize(..), (who + step) / FRAMES_A_POSE % POSES);
        std::array::from_fn(|layer| {
            let choice = (outfit >> (2 * layer)) % CHOICES;
            self.frames[(layer * CHOICES + choice) * POSES + pose].into()
        })
    }
}

const FLASH: Color = Color::rgba(255, 255, 255, 128);

/// Draws one of a crowd, given its number, its body and all its parts.
type DrawOne<'a> = dyn Fn(&mut Scene, usize, Sprite, &[Part]) -> Result + 'a;

/// A crowd of 1,000 that walks, with each style in turn.
fn crowd(mode: Mode, art: &Art, turned: bool) -> Result {
    let mut places = scatter(Sprite::new(art.frames[0]), 1000, SIZE);
    places.iter_mut().filter(|_| !turned).for_each(|it| *it = it.angle(0.0));
    let ms = |draw: &DrawOne<'_>| {
        let mut steps = 0..;
        let record = |scene: &mut Scene| {
            let step = steps.next().unwrap_or(0);
            places.iter().enumerate().try_for_each(|(who, sprite)| {
                let parts = art.character(who, step);
                draw(scene, who, sprite.frame(parts[0].frame), &parts)
            })
        };
        Ok::<_, Error>(time(mode, &art.atlas, record)?.0)
    };
    let base = ms(&|scene, _, sprite, _| scene.draw(sprite))?;
    println!(
        "{mode}, times the {base:.2} ms of 1,000 {} sprites: palette {:.2}, flash {:.2}, \
         outline {:.2}, {LAYERS} layers {:.2}",
        if turned { "turned" } else { "upright" },
        ms(&|scene, who, sprite, _| scene.draw(sprite.palette(art.palettes[who % 8])))? / base,
        ms(&|scene, _, sprite, _| scene.draw(sprite.flash(FLASH)))? / base,
        ms(&|scene, _, sprite, _| scene.draw(sprite.outline(Color::WHITE)))? / base,
        ms(&|scene, _, sprite, parts| scene.draw_figure(sprite, parts))? / base,
    );
    Ok(())
}

/// The mixed scene, and the same with a style on two sprites in three.
fn styled(mode: Mode, art: &Art) -> Result {
    let mut workload = Workload::new(RECIPES[4]);
    let frames = quarrel_contestant::frames(&art.atlas, &workload)?;
    let mut ms = |has_styles: bool| {
        let mut steps = 0..;
        let mut scene = quarrel_contestant::scene(&art.atlas, &workload)?;
        let record = |scene: &mut Scene| {
            let step = steps.next().unwrap_or(0);
            workload.seek(step as u32);
            workload.sprites.iter().enumerate().try_for_each(|(who, sprite)| {
                let sprite = quarrel_contestant::sprite(sprite, &frames);
                let parts = art.character(who, step);
                match (has_styles, who % 6) {
                    (true, 0) => scene.draw_figure(sprite.frame(parts[0].frame), &parts),
                    (false, 0) => scene.draw(sprite.frame(parts[0].frame)),
                    (true, 1) => scene.draw(sprite.palette(art.palettes[who / 6 % 8])),
                    (true, 2) => scene.draw(sprite.flash(FLASH)),
                    (true, 3) => scene.draw(sprite.outline(Color::WHITE)),
                    _ => scene.draw(sprite),
                }
            })
        };
        Ok::<_, Error>(time_on(mode, &mut scene, record)?.0)
    };
    let (plain, styled) = (ms(false)?, ms(true)?);
    println!("{mode}, styled: {styled:.2} ms, {:.2} times the same without styles", styled / plain);
    Ok(())
}

/// 300 additive beams of 700x2 texels.
fn beams(mode: Mode, art: &Art) -> Result {
    let frame = art.atlas.add_frame(&Image::from_fn([700, 2], |_| color(0))?.into(), 0.0)?;
    let ms = |angle: f64| {
        let beam = Sprite::new(frame).blend(Blend::Add).angle(angle);
        let beams: Vec<_> = (0..300).map(|y| beam.at([320.0, y.into()])).collect();
        Ok::<_, Error>(time(mode, &art.atlas, |scene| draw_all(scene, &beams))?.0)
    };
    let (level, turned) = (ms(0.0)?, ms(0.6)?);
    println!("{mode}, beams: {turned:.2} ms, {:.2} times level ones", turned / level);
    Ok(())
}

/// A screen of outlined text.
fn fading_text(mode: Mode, art: &Art) -> Result {
    let words = "Sixty zippers were quickly picked from the woven jute bag. ".repeat(10);
    let ms = |alpha: u8| {
        let record = |scene: &mut Scene| {
            (0..6).try_for_each(|row| {
                let text =
                    Text::new(&art.font, &words[row..]).at([10.0, row as f64 * 60.0]).wrap(620);
                scene.draw_text(text.outline(Color::BLACK).tint(Color::WHITE.with_alpha(alpha)))
            })
        };
        Ok::<_, Error>(time(mode, &art.atlas, record)?.0)
    };
    let (opaque, fading) = (ms(255)?, ms(254)?);
    println!(
        "{mode}, outlined text at alpha 254: {fading:.2} ms, {:.2} times alpha 255",
        fading / opaque
    );
    Ok(())
}

fn recording(art: &Art) -> Result {
    let mut scene = Scene::new(&art.atlas, SIZE)?;
    let plain = scatter(Sprite::new(art.frames[0]), 5000, SIZE);
    let mut nanoseconds = |change: &dyn Fn(Sprite) -> Sprite| {
        let sprites: Vec<_> = plain.iter().copied().map(change).collect();
        let ms = median_ms(|| {
            let start = Instant::now();
            scene.clear();
            draw_all(&mut scene, &sprites).map(|()| start.elapsed())
        });
        Ok::<_, Error>(ms? * 1e6 / plain.len() as f64)
    };
    let base = nanoseconds(&|it| it)?;
    println!(
        "Recording, times the {base:.1} ns of a plain sprite: scale {:.2}, pivot {:.2}, \
         palette {:.2}, flash and outline {:.2}",
        nanoseconds(&|it| it.scale([1.5, 1.5]))? / base,
        nanoseconds(&|it| it.pivot([16.0, 32.0]))? / base,
        nanoseconds(&|it| it.palette(art.palettes[0]))? / base,
        nanoseconds(&|it| it.flash(FLASH).outline(Color::WHITE))? / base,
    );
    Ok(())
}

pub fn run() -> Result {
    let art = &Art::new()?;
    for mode in MODES.into_iter().filter(|mode| wanted(mode.name(), &MODES.map(Mode::name))) {
        crowd(mode, art, false)?;
        crowd(mode, art, true)?;
        styled(mode, art)?;
        beams(mode, art)?;
        fading_text(mode, art)?;
    }
    recording(art)
}
