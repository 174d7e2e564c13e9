//! Seeded scenes that use every drawing rule at once.

use std::f64::consts::FRAC_PI_4;

use fastrand::Rng;
use quarrel::*;

fn color(rng: &mut Rng, translucent: bool) -> Color {
    Color::rgba(
        rng.u8(..),
        rng.u8(..),
        rng.u8(..),
        if translucent && rng.bool() { rng.u8(..) } else { 255 },
    )
}

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

/// Noise in a few indexed colours, with holes and empty edges.
fn frame(atlas: &Atlas, colors: &[Color], rng: &mut Rng) -> Result<Frame> {
    let size =
        UVec2::new(1 << rng.u32(0..6), 1 << rng.u32(0..6)).map(|side| side + rng.u32(..side));
    let (inner, holes) = (
        Rect::new(rng.i32(0..2), rng.i32(0..3), size.x, size.y - rng.u32(..size.y) / 2),
        rng.u8(..128),
    );
    let index = |at| {
        if inner.contains(at) && rng.u8(..) >= holes { rng.u8(1..colors.len() as u8) } else { 0 }
    };
    let indices: Vec<u8> = Rect::new(0, 0, size.x, size.y).pixels().map(index).collect();
    let image =
        Image::new(size, indices.iter().map(|&index| colors[usize::from(index)]).collect())?;
    atlas.add_frame(
        &ArtFrame { indices: Some(indices.into()), ..image.into() },
        between(rng, 0.0, 6.0),
    )
}

const MODES: [Blend; 12] = [
    Blend::Screen,
    Blend::Overlay,
    Blend::Darken,
    Blend::Lighten,
    Blend::ColorDodge,
    Blend::ColorBurn,
    Blend::HardLight,
    Blend::SoftLight,
    Blend::Difference,
    Blend::Exclusion,
    Blend::Erase,
    Blend::Inside,
];

/// Odd seeds have styles, figures and clean rotation. Every third has shots. Every fourth, from 3,
/// also has zoom, source rectangles, surfaces, batches and, if it is translucent, every blend mode.
pub fn scene(seed: u64, translucent: bool) -> Result<Scene> {
    let mut scene = Scene::new(&Atlas::new(), [1, 1])?;
    record(&mut scene, seed, translucent, 600).map(|()| scene)
}

fn record(scene: &mut Scene, seed: u64, translucent: bool, most: usize) -> Result {
    let (atlas, rng, further) = (scene.atlas().clone(), &mut Rng::with_seed(seed), seed % 4 == 3);
    let mut colors: Vec<Color> = (0..6).map(|_| color(rng, translucent)).collect();
    colors[0].a = 0;
    let frames: Vec<Frame> = (0..12).map(|_| frame(&atlas, &colors, rng)).collect::<Result<_>>()?;
    let palettes = [
        atlas.palette_by_color(&[
            (colors[1], color(rng, translucent)),
            (colors[2], Color::TRANSPARENT),
        ])?,
        atlas.palette_by_index(&[(3, color(rng, translucent)), (4, colors[5])])?,
    ];

    let size = UVec2::new(rng.u32(1..300), rng.u32(1..200));
    scene.set_size(size)?;
    scene.set_background(color(rng, translucent));
    let zoom = if further {
        [0.4, 0.8, 1.0, 1.5, 3.0, between(rng, 0.3, 9.0)][rng.usize(..6)]
    } else {
        1.0
    };
    scene.set_camera(
        Camera::at([between(rng, -8e6, 8e6), between(rng, -99.0, 99.0)]).with_zoom(zoom),
    )?;
    scene.set_layer(0, if further { Layer::SCREEN } else { Layer::WORLD })?;
    let mut surface = Surface::new(&atlas, [1, 1])?;
    if further && most > 20 {
        surface.draw(|view| record(view, rng.u64(..) | 3, translucent, most / 6))?;
    }
    scene.set_layer(1, Layer::Y_SORTED)?;
    scene.set_layer(-7, Layer::parallax(0.5))?;
    let fancy = seed % 2 == 1;
    let look = |rng: &mut Rng| {
        let mut sprite = Sprite::new(frames[rng.usize(..12)])
            .flip_x(rng.bool())
            .flip_y(rng.bool())
            .clip(rng.u8(..8) == 0);
        let mut scale = || {
            [1.0, 2.0, 3.0, 0.5, -1.5, 0.001, between(rng, 0.06, 4.0), between(rng, 0.06, 4.0)]
                [rng.usize(..8)]
        };
        let scale = [scale(), scale()];
        sprite = if rng.bool() { sprite.scale(scale) } else { sprite };
        sprite = if rng.bool() {
            sprite.pivot([between(rng, -9.0, 30.0), between(rng, -9.0, 30.0)])
        } else {
            sprite
        };
        sprite = if rng.bool() { sprite.tint(color(rng, translucent)) } else { sprite };
        let blends = [Blend::Normal, Blend::Normal, Blend::Normal, Blend::Add, Blend::Multiply];
        sprite = sprite.blend(blends[rng.usize(..if translucent { 5 } else { 4 })]);
        if further && rng.u8(..4) == 0 {
            sprite = sprite.source(Rect::new(
                rng.i32(-2..9),
                rng.i32(-2..9),
                rng.u32(..30),
                rng.u32(..30),
            ));
        }
        if further && translucent && rng.u8(..4) == 0 {
            sprite = sprite.blend(MODES[rng.usize(..12)]);
        }
        if fancy {
            sprite = sprite.palette(palettes.get(rng.usize(..6)).copied());
            sprite = if rng.bool() { sprite.rotation(Rotation::Clean) } else { sprite };
            sprite = if rng.u8(..5) == 0 { sprite.flash(color(rng, true)) } else { sprite };
            sprite =
                if rng.u8(..5) == 0 { sprite.outline(color(rng, translucent)) } else { sprite };
        }
        sprite
    };
    let point = |scene: &Scene, layer: i32, rng: &mut Rng| {
        let near = DVec2::new(
            between(rng, -30.0, f64::from(size.x) + 30.0),
            between(rng, -30.0, f64::from(size.y) + 30.0),
        );
        scene.visible(layer).map(|visible| visible.min.as_dvec2() + near)
    };

    for _ in 0..rng.usize(..most) {
        let layer = [-7, 0, 1][rng.usize(..3)];
        scene.set_clip(None);
        let angle = if rng.bool() {
            between(rng, -7.0, 7.0)
        } else {
            f64::from(rng.i32(-8..8)) * FRAC_PI_4
        };
        let sprite = look(rng)
            .at(point(scene, layer, rng)?)
            .angle(angle)
            .layer(layer)
            .sort_offset(rng.i32(-9..9));
        let clip = (rng.u8(..10) == 0)
            .then(|| Rect::new(rng.i32(-9..99), rng.i32(-9..99), rng.u32(..200), rng.u32(..99)));
        if seed.is_multiple_of(3) && rng.u8(..60) == 0 {
            let mut pool = Pool::new(&atlas, 40)?;
            let looks = [pool.add_look(look(rng))?, pool.add_look(look(rng))?];
            for index in 0..40 {
                let shot = Shot::new(looks[index % 2])
                    .at(point(scene, layer, rng)?)
                    .acceleration([0.0, 40.0]);
                let shot = shot.velocity([between(rng, -50.0, 50.0), between(rng, -50.0, 50.0)]);
                pool.spawn(
                    0.0,
                    if rng.bool() { shot.spin(3.0).life(between(rng, 0.0, 2.0)) } else { shot },
                )?;
            }
            scene.set_clip(clip);
            scene.draw_pool(&pool, 1.0, layer)?;
        } else if further && rng.u8(..40) == 0 {
            let mut batch = Batch::new(&atlas);
            for _ in 0..rng.usize(..100) {
                batch.add(look(rng).at(point(scene, layer, rng)?).angle(angle))?;
            }
            scene.set_clip(clip);
            scene.draw_batch(&batch, layer)?;
        } else if further && rng.u8(..40) == 0 {
            scene.draw(
                sprite.frame(surface.frame()).palette(palettes[..1].get(rng.usize(..3)).copied()),
            )?;
        } else if fancy && rng.u8(..6) == 0 {
            let part = |_| Part {
                frame: frames[rng.usize(..12)],
                offset: IVec2::new(rng.i32(-6..6), rng.i32(-6..6)),
                mirrored: rng.bool(),
                palette: palettes.get(rng.usize(..4)).copied(),
            };
            let parts: Vec<Part> = (0..3).map(part).collect();
            scene.set_clip(clip);
            scene.draw_figure(sprite, &parts)?;
        } else {
            scene.set_clip(clip);
            scene.draw(sprite)?;
        }
    }
    Ok(())
}
