//! Seeded scenes that mix every feature of lighting with everything else.

use fastrand::Rng;
use quarrel::*;

/// The world pixels, from a scene's origin, in which things are put.
const SPREAD: DVec2 = DVec2::new(130.0, 100.0);
const UPRIGHT: i32 = 1;
const BEVELLED: i32 = 2;
const HUD: i32 = 9;
const RAMP: [u32; 5] = [0x100818, 0x402048, 0x904050, 0xe08050, 0xfff0c0];

/// What a scene may hold.
#[derive(Clone, Copy)]
pub struct Mix {
    /// Anything that quads refuse.
    pub translucent: bool,
    /// Anything that does not move with the world.
    pub screen: bool,
}

/// A corner far out in the world, and not on any grid.
pub fn origin(seed: u64) -> DVec2 {
    [DVec2::ZERO, DVec2::new(-8_000_003.0, 4_100_001.0), DVec2::new(77.0, -1030.0)]
        [seed as usize % 3]
}

/// A scene with a camera that zooms for some seeds, and glides for some.
pub fn scene(seed: u64, translucent: bool) -> Result<Scene> {
    let zoom = [1.0, 1.0, 1.0, 1.5, 0.7, 1.0, 0.3][seed as usize % 7];
    let camera =
        Camera { glide: seed % 4 == 1, ..Camera::at(origin(seed) + DVec2::new(12.3, 9.6)) };
    seen_by(seed, Mix { translucent, screen: true }, camera.with_zoom(zoom), [101, 70])
}

pub fn seen_by(seed: u64, mix: Mix, camera: Camera, size: [u32; 2]) -> Result<Scene> {
    let mut scene = Scene::new(&Atlas::new(), size)?;
    scene.set_camera(camera)?;
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        origin: origin(seed),
        mix,
        is_plain: seed % 5 == 2,
        art: Vec::new(),
    };
    maker.set_up(&mut scene)?;
    maker.draw(&mut scene).map(|()| scene)
}

struct Maker {
    rng: Rng,
    origin: DVec2,
    mix: Mix,
    /// Whether it keeps to round lights with hard shadows on flat ground, which have their own shader.
    is_plain: bool,
    art: Vec<Frame>,
}

impl Maker {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn rich(&mut self, count: u32) -> bool {
        self.one_in(count) && !self.is_plain
    }

    fn color(&mut self) -> Color {
        Color::hex(self.rng.u32(..1 << 24))
    }

    fn point(&mut self) -> DVec2 {
        self.origin + DVec2::new(self.rng.f64(), self.rng.f64()) * SPREAD
    }

    fn set_up(&mut self, scene: &mut Scene) -> Result {
        let alpha =
            if self.mix.translucent { [255, 255, 140, 0][self.rng.usize(..4)] } else { 255 };
        scene.set_background(Color::hex(RAMP[3]).with_alpha(alpha));
        scene.set_layer(UPRIGHT, Layer::Y_SORTED)?;
        scene.set_layer(HUD, Layer::SCREEN)?;
        let ambient = Color::hex(self.rng.u32(..1 << 24) & 0x7f7f7f);
        let (direction, length) = (self.rng.f64() * 7.0, self.rng.f64() * 2.0);
        let sun = Sun::new(direction, length).color(self.color()).intensity(0.5);
        // Half of all suns are soft.
        let sun = sun.softness((direction.fract() - 0.5).max(0.0));
        let lighting = Lighting::new(ambient)
            .bands([0, 0, 1, 7][self.rng.usize(..4)])
            .dither(self.rng.f64())
            .brightest([1.0, 1.7, limits::BRIGHTNESS][self.rng.usize(..3)])
            .wall_height(self.rng.f64() * 20.0)
            .sun(self.rich(2).then_some(sun))
            .ramps(self.rich(3).then_some(RAMP.map(Color::hex)))
            .top_down(!self.one_in(4) && !self.is_plain);
        scene.set_lighting(if self.rich(2) {
            lighting.bevel(BEVELLED, 3).bevel(UPRIGHT, 2)
        } else {
            lighting
        })?;

        let atlas = scene.atlas().clone();
        for size in [[9, 14], [16, 16], [5, 30], [12, 7]] {
            let frame = self.blot(&atlas, size)?;
            if self.rich(2) {
                atlas.set_normals(&[frame], &[self.blot(&atlas, size)?])?;
            }
            if self.one_in(3) {
                atlas.set_glow(&[frame], &[self.blot(&atlas, size)?])?;
            }
            self.art.push(frame);
        }
        Ok(())
    }

    /// An oval with a ragged edge.
    fn blot(&mut self, atlas: &Atlas, size: [u32; 2]) -> Result<Frame> {
        let middle = UVec2::from(size).as_dvec2() / 2.0;
        let texel = |at: IVec2| match ((at.as_dvec2() + 0.5 - middle) / middle).length()
            + self.rng.f64() * 0.3
        {
            1.1.. => Color::TRANSPARENT,
            0.9.. if self.mix.translucent => self.color().with_alpha(self.rng.u8(1..)),
            _ if self.rng.bool() => Color::hex(RAMP[self.rng.usize(..5)]),
            _ => self.color(),
        };
        atlas.add_frame(&Image::from_fn(size, texel)?.into(), 0.0)
    }

    fn sprite(&mut self) -> Sprite {
        let sprite =
            Sprite::new(self.art[self.rng.usize(..4)]).at(self.point()).flip_x(self.rng.bool());
        let sprite =
            sprite.lit(!self.one_in(6)).casts(self.one_in(4)).sort_offset(self.rng.i32(0..9));
        let blends = [Blend::Add, Blend::Multiply, Blend::Screen, Blend::Overlay, Blend::Erase];
        match self.rng.u32(..12) {
            0 => sprite.angle(self.rng.f64() * 7.0).clip(self.rng.bool()),
            1 => sprite.angle(self.rng.f64() * 7.0).rotation(Rotation::Clean).flip_y(true),
            2 => sprite.scale([1.5, 2.0]),
            3 => sprite.outline(self.color()).flash(self.color().with_alpha(90)),
            4 => sprite.source(Rect::new(2, 1, 6, 9)),
            5 if self.mix.translucent => sprite.tint(self.color().with_alpha(150)),
            6 if self.mix.translucent => sprite.blend(blends[self.rng.usize(..5)]),
            _ => sprite,
        }
    }

    fn light(&mut self) -> Light {
        let falloffs = [Falloff::Smooth, Falloff::Linear, Falloff::Sharp, Falloff::None];
        let mut light = Light::new(self.rng.f64() * 70.0).falloff(falloffs[self.rng.usize(..4)]);
        if self.rich(6) {
            light = Light::shaped(self.sprite().scale([3.0, 2.5]));
        }
        if self.rich(4) {
            light = light.cone(self.rng.f64() * 7.0, self.rng.f64() * 7.0).feather(self.rng.f64());
        }
        let softness = if self.rich(2) { self.rng.f64() * 9.0 } else { 0.0 };
        let light = light.softness(softness).shadows(!self.one_in(5)).diffuse(self.one_in(6));
        let light = light.height(self.rng.f64() * 40.0).intensity(self.rng.f64() * 1.6 - 0.3);
        light.at(self.point()).color(self.color())
    }

    fn draw(&mut self, scene: &mut Scene) -> Result {
        let (atlas, mut walls) = (scene.atlas().clone(), Walls::new());
        for _ in 0..3 {
            let (from, corner) = (self.point(), self.point());
            walls.add_line([from, from.lerp(self.point(), 0.3)])?;
            walls.add_solid([
                corner,
                corner + DVec2::new(13.0, 2.5),
                corner + DVec2::new(4.0, 11.0),
            ])?;
        }
        scene.draw_walls(&walls, [0.0, 0.0])?;
        (0..9).try_for_each(|_| scene.draw_light(self.light()))?;

        let (wind, mut batch) = (Shelf::Wind.effect()?, Batch::new(&atlas));
        for round in 0..36 {
            let sprite = self.sprite().layer(self.rng.i32(0..3));
            let parts = [0, 1].map(|index| Part {
                offset: IVec2::new(self.rng.i32(-3..4), self.rng.i32(-3..4)),
                mirrored: self.rng.bool(),
                ..self.art[index].into()
            });
            match round {
                0..2 => scene.draw_figure(sprite, &parts)?,
                2 => batch.add_figure(sprite, &parts)?,
                3..10 => batch.add(sprite)?,
                10 if self.one_in(3) => scene.draw_with(&wind, sprite)?,
                11 if self.mix.screen => scene.draw(sprite.followed(true))?,
                15 | 16 if self.mix.translucent => {
                    let blend = [Blend::Overlay, Blend::ColorBurn][round as usize - 15];
                    scene.draw(sprite.blend(blend).lit(false))?
                }
                12..15 if self.mix.screen => {
                    scene.draw(sprite.at([8.0 * f64::from(round - 11), 9.0]).layer(HUD))?
                }
                _ => scene.draw(sprite)?,
            }
        }
        scene.draw_batch(&batch, self.rng.i32(0..3))?;
        self.draw_pool(scene)?;
        if self.mix.screen && self.one_in(4) {
            let first = if self.rng.bool() { i32::MIN } else { UPRIGHT };
            scene.filter_layers(first..=BEVELLED, &Shelf::Wave.effect()?)?;
        }
        Ok(())
    }

    fn draw_pool(&mut self, scene: &mut Scene) -> Result {
        let mut pool = Pool::new(scene.atlas(), 20)?;
        for shadows in [false, true, false] {
            let light = self.light().shadows(shadows || self.is_plain).intensity(0.8);
            let look =
                Particle::new(self.sprite()).scale([1.0, 0.5]).tint([Color::WHITE, self.color()]);
            let look = pool.add_look(if self.one_in(4) { look } else { look.light(light) })?;
            for _ in 0..2 {
                pool.spawn(
                    0.0,
                    Shot::new(look)
                        .at(self.point())
                        .velocity([9.0, -14.0])
                        .life(1.0 + self.rng.f64()),
                )?;
            }
        }
        scene.draw_pool(&pool, 0.5, self.rng.i32(0..4))
    }
}
