//! Long-lived renderers play frame after frame while the art, the surfaces and the device change.

use fastrand::Rng;
use quarrel::wgpu::{self, Adapter};
use quarrel::*;

use crate::support::{Outcome, Suite};
use crate::{Paths, open, presenting, same};

pub fn add(suite: &mut Suite) {
    suite.anywhere("a long play of every feature", || {
        let (mut play, mut cpu) = (Play::new(1, true)?, Renderer::new(Mode::Cpu)?);
        let mut canvas = Canvas::new();
        (0..1500).try_for_each(|frame| {
            let want = play.next()?;
            cpu.draw(&play.scene, &mut canvas)?;
            same(frame, &pollster::block_on(canvas.screenshot(want.size()))?, &want)
        })
    });
    suite.on_each_adapter("a long play of every feature", long_play);
    suite.on_each_adapter("a play goes on over lost devices, and is presented", lost_devices);
    suite.on_each_adapter("a picture taken between recording and submitting", own_submission);
    suite.on_each_adapter("what stands still is not uploaded", still_uploads);
    suite.on_each_adapter("surfaces and planes larger than a texture", large_pictures);
}

/// A game that does something else in each frame.
struct Play {
    rng: Rng,
    /// Whether it has translucency, which quads refuse.
    sheer: bool,
    scene: Scene,
    frames: Vec<Frame>,
    palette: Palette,
    /// One that is painted on, and two that are drawn, each of which may show those before it.
    surfaces: [Surface; 3],
    pool: Pool,
    looks: Vec<Look>,
    batch: Batch,
    time: f64,
    reference: (Renderer, Canvas),
}

fn noise(rng: &mut Rng, most: u32, sheer: bool) -> Result<Image> {
    Image::from_fn([rng.u32(1..most), rng.u32(1..most)], |_| {
        let alpha = [0, 255, 255, if sheer { rng.u8(..) } else { 255 }][rng.usize(..4)];
        Color::hex(rng.u32(..4) * 0x40_3311).with_alpha(alpha)
    })
}

impl Play {
    fn new(seed: u64, sheer: bool) -> Result<Self> {
        let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(seed));
        let frames = (0..8).map(|_| atlas.add_frame(&noise(&mut rng, 20, sheer)?.into(), 0.0));
        let [a, b, c] = [[90, 70], [33, 21], [50, 40]].map(|size| Surface::new(&atlas, size));
        Ok(Self {
            frames: frames.collect::<Result<_>>()?,
            scene: Scene::new(&atlas, [80, 50])?,
            palette: atlas.palette_by_color(&[(Color::BLACK, Color::MAGENTA)])?,
            surfaces: [a?, b?, c?],
            pool: Pool::new(&atlas, 2000)?,
            looks: Vec::new(),
            batch: Batch::new(&atlas),
            reference: (Renderer::new(Mode::Reference)?, Canvas::new()),
            time: 0.0,
            rng,
            sheer,
        })
    }

    fn sprite(&mut self) -> Sprite {
        use Blend::*;
        let rng = &mut self.rng;
        let frame = match rng.usize(..30) {
            index @ ..3 => self.surfaces[index].frame(),
            index => self.frames[index % 8],
        };
        let mut sprite = Sprite::new(frame).at([rng.f64() * 100.0 - 10.0, rng.f64() * 70.0 - 10.0]);
        for _ in 0..rng.u8(..4) {
            sprite = match rng.u8(..10) {
                0 | 1 => sprite.angle(rng.f64() * 7.0),
                2 => sprite.scale([0.5 + rng.f64(), -1.0]),
                3 => sprite.source(Rect::new(rng.i32(0..6), rng.i32(0..6), 9, 7)),
                4 => sprite.rotation(Rotation::Clean).angle(0.7),
                5 => sprite.palette(self.palette).outline(Color::WHITE),
                6 => sprite.followed(true),
                _ if self.sheer => {
                    let blends =
                        [Add, Add, Multiply, Multiply, Screen, SoftLight, ColorBurn, Erase, Inside];
                    sprite.blend(blends[rng.usize(..9)])
                }
                _ => sprite,
            };
        }
        sprite.layer(rng.i32(0..4))
    }

    fn sprites(&mut self, most: usize) -> Vec<Sprite> {
        (0..self.rng.usize(..most)).map(|_| self.sprite()).collect()
    }

    fn change_something(&mut self) -> Result {
        let (atlas, index, sprites) =
            (self.scene.atlas().clone(), self.rng.usize(..8), self.sprites(9));
        let draw_all =
            |scene: &mut Scene| sprites.iter().try_for_each(|&sprite| scene.draw(sprite));
        // Now and then large art comes and goes, so that the GPU's heap grows and is swept.
        let most = if self.rng.u8(..8) == 0 { 200 } else { 20 };
        let art = noise(&mut self.rng, most, self.sheer)?;
        match self.rng.u8(..12) {
            0 => atlas.replace(self.frames[index], &art.into(), 0.0)?,
            1 => atlas.remove(std::mem::replace(
                &mut self.frames[index],
                atlas.add_frame(&art.into(), 0.0)?,
            ))?,
            2 => {
                atlas.replace_rect(self.frames[index], [0, 0], &art.crop(Rect::new(0, 0, 1, 1)))?
            }
            3 | 4 => self.surfaces[0].paint(draw_all)?,
            5..8 => {
                let (camera, batch) =
                    (Camera::default().with_zoom(0.5 + index as f64 / 4.0), &self.batch);
                self.surfaces[1 + index % 2].draw(|view| {
                    view.set_camera(camera)?;
                    view.draw_batch(batch, 0)?;
                    draw_all(view)
                })?;
            }
            8 if self.batch.len() > 40 => self.batch.clear(),
            8 => sprites.iter().try_for_each(|&sprite| self.batch.add(sprite))?,
            9 if index == 0 => (self.pool, self.looks) = (Pool::new(&atlas, 2000)?, Vec::new()),
            9 => self
                .looks
                .extend(sprites.first().map(|&sprite| self.pool.add_look(sprite)).transpose()?),
            _ => {
                for _ in 0..[3, 3, 3, 300][index % 4].min(self.pool.room(self.time)?) {
                    let Some(&look) = self.rng.choice(&self.looks) else { break };
                    let velocity = DVec2::new(self.rng.f64() - 0.5, self.rng.f64() - 0.5) * 900.0;
                    self.pool.spawn(
                        self.time,
                        Shot::new(look).at([40.0, 25.0]).velocity(velocity).life(0.4),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Records the next frame, and gives what the reference shows on a screen of thrice the size.
    fn next(&mut self) -> Result<Image> {
        self.time += 1.0 / 30.0;
        // Some changes come while the scene still holds the last frame.
        self.change_something()?;
        self.scene.clear();
        let (rng, scene) = (&mut self.rng, &mut self.scene);
        let zoom = [1.0, 1.0, 0.7 + rng.f64() * 2.0][rng.usize(..3)];
        scene.set_camera(Camera {
            position: DVec2::new(rng.f64(), rng.f64()) * 9.0,
            glide: rng.bool(),
            zoom,
            ..Camera::default()
        })?;
        scene.set_background(Color::hex(0x283848));
        for (number, layer) in
            (0..).zip([Layer::parallax(0.5), Layer::Y_SORTED, Layer::WORLD, Layer::SCREEN])
        {
            scene.set_layer(number, layer)?;
        }
        for _ in 0..self.rng.usize(..8) {
            let (layer, sprites) = (self.rng.i32(0..4), self.sprites(12));
            self.scene.set_clip((self.rng.u8(..5) == 0).then_some(Rect::new(9, 5, 50, 33)));
            match self.rng.u8(..6) {
                0 => self.change_something()?,
                1 => self.scene.draw_pool(&self.pool, self.time, layer)?,
                2 => self.scene.draw_batch(&self.batch, layer)?,
                3 => {
                    let parts: Vec<Part> =
                        sprites.iter().take(3).map(|it| it.settings().frame.into()).collect();
                    sprites
                        .last()
                        .map(|&sprite| self.scene.draw_figure(sprite, &parts))
                        .transpose()?;
                }
                _ => sprites.into_iter().try_for_each(|sprite| self.scene.draw(sprite))?,
            }
        }
        let (renderer, canvas) = &mut self.reference;
        renderer.draw(&self.scene, canvas)?;
        pollster::block_on(canvas.screenshot(self.scene.size() * 3))
    }

    /// Draws with every feature, just off the canvas, so that all frames need the same few pipelines.
    fn ask_for_everything(&mut self) -> Result {
        let sprite = Sprite::new(
            self.scene.atlas().add_frame(&Image::from_fn([3, 3], |_| Color::WHITE)?.into(), 0.0)?,
        );
        let sprite = sprite.at([-3.0, -3.0]).layer(3).flash(Color::BLACK).rotation(Rotation::Clean);
        let blend = if self.sheer { Blend::Darken } else { Blend::Normal };
        self.scene.set_clip(None);
        self.scene.draw(sprite.source(Rect::new(0, 0, 1, 1)).blend(blend))?;
        self.scene.atlas().remove(sprite.settings().frame)
    }
}

fn long_play(adapter: &Adapter) -> Outcome {
    Paths::with(adapter, |paths| {
        let runs = [
            (&mut paths.quads, false),
            (&mut paths.tiles, true),
            (&mut paths.fragment_tiles, true),
        ];
        for (seed, (renderer, sheer)) in (2..).zip(runs) {
            let (mut play, mut canvas) = (Play::new(seed, sheer)?, Canvas::new());
            let mode = renderer.mode().name();
            for frame in 0..300 {
                let want = play.next()?;
                play.ask_for_everything()?;
                assert_eq!(renderer.draw(&play.scene, &mut canvas)?.renderer.name(), mode);
                let got = pollster::block_on(canvas.screenshot(want.size()))?;
                same(format_args!("seed {seed}, frame {frame}"), &got, &want)?;
            }
        }
        Ok(())
    })
}

fn lost_devices(adapter: &Adapter) -> Outcome {
    let mut play = Play::new(9, true)?;
    let (mut device, mut queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Tiles);
    renderer.set_self_check(false);
    for frame in 0..120 {
        if frame == 70 {
            device.destroy();
            (device, queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
            renderer.replace_device(&device, &queue);
        }
        let want = play.next()?;
        play.ask_for_everything()?;
        // Now and then the CPU draws, and the GPU only presents.
        renderer.set_mode(if frame % 5 == 4 { Mode::Cpu } else { Mode::Tiles });
        let target = Target::new(wgpu::TextureFormat::Rgba8Unorm, want.size());
        same(frame, &presenting::presented(&mut renderer, &queue, &play.scene, target)?, &want)?;
    }
    Ok(())
}

fn still_uploads(adapter: &Adapter) -> Outcome {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(1));
    let tree = Sprite::new(
        atlas
            .add_frame(&Image::from_fn([5, 9], |_| Color::hex(rng.u32(..1 << 24)))?.into(), 0.0)?,
    );
    let (mut forest, mut ground) = (Batch::new(&atlas), Surface::new(&atlas, [2048, 1024])?);
    for _ in 0..100_000 {
        forest.add(tree.at([rng.f64() * 9000.0, rng.f64() * 9000.0]))?;
    }
    ground.paint(|view| view.draw_batch(&forest, 0))?;
    let (mut world, mut hud) =
        (Scene::new(&atlas, [160, 90])?, Scene::new(&Atlas::new(), [160, 90])?);
    hud.draw(Sprite::new(hud.atlas().add_frame(&noise(rng, 99, false)?.into(), 0.0)?))?;
    world.set_layer(1, Layer::Y_SORTED)?;
    let mut unseen = Surface::new(&atlas, [64, 64])?;

    Paths::settled(adapter, |paths| {
        // Checks the picture, and gives the most bytes that quads or tiles uploaded.
        let mut uploaded = |scene: &Scene| -> Result<u64, libtest_mimic::Failed> {
            assert!(paths.check(scene)?);
            assert_eq!(paths.quads.stats().draw_calls, 1);
            Ok(paths.quads.stats().uploaded_bytes.max(paths.tiles.stats().uploaded_bytes))
        };
        for step in 0..8 {
            let at = DVec2::new(rng.f64(), rng.f64()) * 900.0;
            if step >= 6 {
                atlas.replace_rect(
                    ground.frame(),
                    (at + 9.0).as_ivec2(),
                    &Image::from_fn([1, 1], |_| Color::MAGENTA)?,
                )?;
            }
            world.clear();
            world.set_camera(Camera::at(at))?;
            world.draw(Sprite::new(ground.frame()).pivot([0.0, 0.0]))?;
            // Art and surfaces that are off the canvas cost nothing.
            unseen.draw(|view| view.draw_batch(&forest, 0))?;
            world.draw(Sprite::new(unseen.frame()).at(at - 900.0))?;
            world.draw_batch(&forest, 1)?;
            world.draw(tree.at(at + 40.0).layer(1))?;
            let bytes = uploaded(&world)?;
            assert!(
                step == 0 || bytes < if step < 6 { 1000 } else { 2500 },
                "{bytes} bytes in frame {step}"
            );
        }
        uploaded(&hud)?;
        assert_eq!([uploaded(&world)?, uploaded(&hud)?, uploaded(&world)?], [0; 3]);
        Ok(())
    })
}

fn large_pictures(adapter: &Adapter) -> Outcome {
    let (atlas, rng) = (Atlas::new(), &mut Rng::with_seed(2));
    let art = Sprite::new(atlas.add_frame(&noise(rng, 99, false)?.into(), 0.0)?).scale([3.0, 1.0]);
    let scatter = |scene: &mut Scene, rng: &mut Rng| {
        let size = scene.size().as_dvec2();
        (0..60).try_for_each(|_| {
            scene.draw(
                art.at(size * DVec2::new(rng.f64(), rng.f64()))
                    .angle(rng.f64())
                    .followed(rng.bool()),
            )
        })
    };
    // It is wider than WebGL2's textures, and its texels span two pages of the table.
    let mut wide = Surface::new(&atlas, [4100, 1100])?;
    wide.draw(|view| scatter(view, rng))?;
    let mut scene = Scene::new(&atlas, [2100, 70])?;
    scene.set_camera(Camera::gliding([0.6, 0.6]))?;
    scene.draw(Sprite::new(wide.frame()).pivot([0.0, 0.0]).scale([0.51, 0.0625]))?;
    scatter(&mut scene, rng)?;
    Paths::with(adapter, |paths| paths.check(&scene).map(|quads_drew| assert!(quads_drew)))
}

fn own_submission(adapter: &Adapter) -> Outcome {
    let (device, queue) = open(adapter, wgpu::Limits::downlevel_webgl2_defaults());
    let (mut renderer, mut canvas) =
        (Renderer::on_device(&device, &queue, Mode::Quads), Canvas::new());
    let atlas = Atlas::new();
    let flat = |color: Color| Image::from_fn([2, 2], |_| color);
    let frame = atlas.add_frame(&flat(Color::BLACK)?.into(), 0.0)?;
    let show = |color: Color| {
        atlas.replace_rect(frame, [0, 0], &flat(color)?)?;
        let mut scene = Scene::new(&atlas, [2, 2])?;
        scene.draw(Sprite::new(frame).at([1.0, 1.0])).map(|()| scene)
    };
    let (earlier, later) = (show(Color::WHITE)?, show(Color::MAGENTA)?);
    let mut encoder = device.create_command_encoder(&Default::default());
    renderer.record(&earlier, &mut canvas, &mut encoder)?;
    same("the thumbnail", &renderer.render(&later)?, &flat(Color::MAGENTA)?)?;
    queue.submit([encoder.finish()]);
    same("the recorded frame", &canvas.read()?, &flat(Color::WHITE)?)?;
    same("the next frame", &renderer.render(&later)?, &flat(Color::MAGENTA)?)
}
