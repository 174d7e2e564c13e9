//! What surfaces, batches, source rectangles, blend modes, zoom and gliding cost, each beside a
//! frame that does without.

use std::time::Instant;

use fastrand::Rng;
use quarrel::*;

pub const SIZE: UVec2 = UVec2::new(640, 360);
pub const MODES: [Mode; 2] = [Mode::Cpu, Mode::Gpu];

/// A 16x16 disc of noise, in the middle of a frame of `side` texels.
pub fn disc(atlas: &Atlas, side: u32) -> Result<Sprite> {
    let (mut rng, middle) = (Rng::with_seed(1), f64::from(side) / 2.0);
    let texel = |at: IVec2| match (at.as_dvec2() + 0.5 - middle).length() < 8.0 || side > 16 {
        true => Color::hex(rng.u32(..1 << 24)),
        false => Color::TRANSPARENT,
    };
    Ok(Sprite::new(atlas.add_frame(&Image::from_fn([side, side], texel)?.into(), 0.0)?))
}

pub fn scatter(sprite: Sprite, count: usize, size: UVec2) -> Vec<Sprite> {
    let mut rng = Rng::with_seed(count as u64);
    let place =
        |_| sprite.at(DVec2::new(rng.f64(), rng.f64()) * size.as_dvec2()).angle(rng.f64() * 7.0);
    (0..count).map(place).collect()
}

pub fn draw_all(scene: &mut Scene, sprites: &[Sprite]) -> Result {
    sprites.iter().try_for_each(|&sprite| scene.draw(sprite))
}

/// Milliseconds to record and draw a frame, and the bytes that the last one uploaded.
pub fn time(
    mode: Mode,
    atlas: &Atlas,
    record: impl FnMut(&mut Scene) -> Result,
) -> Result<(f64, u64)> {
    let mut scene = Scene::new(atlas, SIZE)?;
    scene.set_background(Color::hex(0x203040));
    time_on(mode, &mut scene, record)
}

pub fn time_on(
    mode: Mode,
    scene: &mut Scene,
    mut record: impl FnMut(&mut Scene) -> Result,
) -> Result<(f64, u64)> {
    let (mut renderer, mut canvas) = (Renderer::new(mode)?, Canvas::new());
    scene.clear();
    record(scene)?;
    renderer.prepare(scene)?;
    // Once a GPU holds many texels it has one more check to pass, and the CPU would draw meanwhile.
    renderer.draw(scene, &mut canvas)?;
    renderer.prepare(scene)?;
    let ms = crate::median_ms(|| {
        let start = Instant::now();
        scene.clear();
        record(scene)?;
        renderer.draw(scene, &mut canvas)?;
        Ok(start.elapsed())
    })?;
    Ok((ms, renderer.stats().uploaded_bytes))
}

pub fn run_options() -> Result {
    let atlas = Atlas::new();
    let plain = scatter(disc(&atlas, 16)?, 3000, SIZE);
    let changed =
        |change: &dyn Fn(Sprite) -> Sprite| plain.iter().copied().map(change).collect::<Vec<_>>();
    let sheet = disc(&atlas, 64)?.settings().frame;
    let mut surface = Surface::new(&atlas, SIZE)?;
    for mode in MODES {
        let mut ratios = Vec::new();
        let base = time(mode, &atlas, |scene| draw_all(scene, &plain))?.0;
        for (name, sprites) in [
            ("source", changed(&|it| it.frame(sheet).source(Rect::new(9, 9, 16, 16)))),
            ("multiply", changed(&|it| it.blend(Blend::Multiply))),
            ("soft light", changed(&|it| it.blend(Blend::SoftLight))),
            ("erase", changed(&|it| it.blend(Blend::Erase))),
        ] {
            ratios.push((name, time(mode, &atlas, |scene| draw_all(scene, &sprites))?.0));
        }
        for (name, zoom) in [("zoom 1.5", 1.5), ("zoom 0.9", 0.9)] {
            let zoomed = |scene: &mut Scene| {
                scene.set_camera(Camera::default().with_zoom(zoom))?;
                draw_all(scene, &plain)
            };
            ratios.push((name, time(mode, &atlas, zoomed)?.0));
        }
        let through_surface = |scene: &mut Scene| {
            surface.draw(|view| draw_all(view, &plain))?;
            scene.draw(Sprite::new(surface.frame()).pivot([0.0, 0.0]))
        };
        ratios.push(("through a surface", time(mode, &atlas, through_surface)?.0));
        let ratios: Vec<_> =
            ratios.iter().map(|(name, ms)| format!("{name} {:.2}", ms / base)).collect();
        println!("{mode}, times the {base:.2} ms of 3,000 plain sprites: {}", ratios.join(", "));
    }
    Ok(())
}

pub fn run_resident() -> Result {
    let (atlas, ground) = (Atlas::new(), UVec2::new(2048, 1024));
    let (dot, world) = (disc(&atlas, 16)?, UVec2::splat(4096));
    let (decals, mut kept) = (scatter(dot, 100_000, ground), Surface::new(&atlas, ground)?);
    let start = Instant::now();
    decals.iter().try_for_each(|&decal| kept.paint(|view| view.draw(decal)))?;
    println!("Painting one decal: {:.1} µs", start.elapsed().as_secs_f64() * 10.0);
    let picture = atlas.add_frame(&atlas.image(kept.frame())?.into(), 0.0)?;

    let (trees, heroes, mut batch) =
        (scatter(dot, 100_000, world), scatter(dot, 200, SIZE), Batch::new(&atlas));
    trees.iter().try_for_each(|&tree| batch.add(tree))?;
    for mode in MODES {
        let show =
            |scene: &mut Scene, frame: Frame| scene.draw(Sprite::new(frame).pivot([0.0, 0.0]));
        let plain = time(mode, &atlas, |scene| show(scene, picture))?.0;
        let still = time(mode, &atlas, |scene| show(scene, kept.frame()))?.0;
        let mut shade = 0;
        let (changing, bytes) = time(mode, &atlas, |scene| {
            shade += 1;
            atlas.replace_rect(
                kept.frame(),
                [9, 9],
                &Image::from_fn([1, 1], |_| Color::hex(shade))?,
            )?;
            show(scene, kept.frame())
        })?;
        println!(
            "{mode}: 100,000 decals take {:.2} times one picture's {plain:.2} ms; with a pixel changed, {:.2} times and {bytes} bytes",
            still / plain,
            changing / plain
        );

        for (name, layer, heroes) in [
            ("unsorted", Layer::WORLD, &heroes[..0]),
            ("y-sorted with 200 more", Layer::Y_SORTED, &heroes),
        ] {
            let [(batched, bytes), (loose, _)] = [true, false].map(|batched| {
                let mut rng = Rng::with_seed(2);
                time(mode, &atlas, |scene| {
                    let corner = DVec2::new(rng.f64(), rng.f64()) * 3000.0;
                    scene.set_camera(Camera::at(corner))?;
                    scene.set_layer(0, layer)?;
                    if batched {
                        scene.draw_batch(&batch, 0)?
                    } else {
                        draw_all(scene, &trees)?
                    }
                    heroes
                        .iter()
                        .try_for_each(|hero| scene.draw(hero.at(hero.settings().at + corner)))
                })
                .unwrap_or((f64::NAN, 0))
            });
            println!(
                "{mode}: a batch of 100,000, {name}, takes {:.2} of the {loose:.2} ms of drawing each, and {bytes} bytes",
                batched / loose
            );
        }
    }
    Ok(())
}

pub fn run_gliding() -> Result {
    let atlas = Atlas::new();
    let sprites = scatter(disc(&atlas, 16)?, 3000, SIZE);
    for mode in MODES {
        let frame = |glide: bool, every: usize| {
            time(mode, &atlas, |scene| {
                scene.set_layer(0, Layer::Y_SORTED)?;
                scene.set_camera(Camera { glide, ..Camera::at([0.3, 0.3]) })?;
                let mut numbered = sprites.iter().enumerate();
                numbered
                    .try_for_each(|(index, sprite)| scene.draw(sprite.followed(index % every == 0)))
            })
        };
        let ordinary = frame(false, 3000)?.0;
        let [one, some, half] =
            [frame(true, 3000)?, frame(true, 100)?, frame(true, 2)?].map(|it| it.0 / ordinary);
        println!(
            "{mode}, times the {ordinary:.2} ms of 3,000 y-sorted sprites: gliding with one followed {one:.2}, with 30 {some:.2}, with 1,500 {half:.2}"
        );
    }
    Ok(())
}
