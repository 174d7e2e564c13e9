//! What burns and drifts: the bonfire, fireflies, and the hero's arrows.

use std::f64::consts::FRAC_PI_2;
use std::time::Duration;

use quarrel::*;

use super::super::asset;
use super::glade::EXTENT;
use super::{AIR, BONFIRE, GROUND, STANDING};

/// A flame's colours, from its heart to its smoke.
const FLAME: [u32; 6] = [0xfff4d6, 0xfff4d6, 0xf9c440, 0xf9c440, 0xe55a3a, 0xb0343c];

pub struct Fires {
    pool: Pool,
    flame: Look,
    ember: Look,
    firefly: Look,
    arrow: Look,
    log: Sprite,
    ashes: Sprite,
}

impl Fires {
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let art = |size: [u32; 2], color: &dyn Fn(IVec2) -> Color| {
            Ok::<_, Error>(Sprite::new(atlas.add_frame(&Image::from_fn(size, color)?.into(), 0.0)?))
        };
        let dot = art([1, 1], &|_| Color::WHITE)?.lit(false);
        let blob = art([7, 7], &|at| {
            Color::WHITE.with_alpha(if (at - 3).length_squared() < 12 { 255 } else { 0 })
        })?;
        let log = art([18, 4], &|at| {
            Color::hex([0x9a5f3e, 0x6b3d35, 0x6b3d35, 0x42262e][at.y as usize])
        })?;
        let ashes = art([38, 22], &|at| {
            let within = ((at.as_dvec2() + 0.5) / DVec2::new(19.0, 11.0) - 1.0).length();
            let is_burnt = within < 0.8 || within < 1.0 && (at.x + at.y) % 2 == 0;
            Color::hex(if within < 0.55 { 0x2c1d3d } else { 0x6b3d35 })
                .with_alpha(255 * u8::from(is_burnt))
        })?;
        let shots = atlas.add(&asset!("shots.png")?.cut(Grid::new([16, 16]))?)?;
        let burning = shots.frames()[3..7].iter().map(|&frame| (frame, Duration::from_millis(70)));
        let burning = Animation::new(burning, Direction::Forward, None)?;

        // These cast no shadows, so the renderer flies them by itself.
        let halo =
            |radius: f64, color: u32| Light::new(radius).color(Color::hex(color)).shadows(false);
        let cooling = || Curve::steps(FLAME.map(Color::hex));
        let flame = Particle::new(blob.lit(false)).tint(cooling()).scale([0.7, 1.15, 0.7, 0.15]);
        let firefly =
            Particle::new(dot.tint(Color::hex(0xe8ff90))).opacity([0.0, 1.0, 0.5, 1.0, 0.0]);
        let firefly = firefly.light(halo(12.0, 0xffffff).falloff(Falloff::Sharp).intensity(0.9));
        let arrow = Particle::new(Sprite::new(shots.frame(3)?).lit(false)).animation(&burning);
        let mut pool = Pool::new(atlas, 20_000)?;
        Ok(Self {
            flame: pool.add_look(flame)?,
            ember: pool.add_look(Particle::new(dot).tint(cooling()))?,
            firefly: pool.add_look(firefly)?,
            arrow: pool.add_look(arrow.light(halo(26.0, 0xff9040).intensity(0.5)))?,
            pool,
            log,
            ashes,
        })
    }

    /// Adds what is born in the sixtieth of a second up to `time`.
    pub fn feed(&mut self, time: f64, random: &mut fastrand::Rng) -> Result {
        let mut spread = |x: f64, y: f64| {
            DVec2::new(random.f64() * 2.0 - 1.0, random.f64() * 2.0 - 1.0) * DVec2::new(x, y)
        };
        for _ in 0..3 {
            let from = spread(6.0, 2.0);
            let rising = DVec2::new(-from.x * 1.4, -26.0) + spread(4.0, 9.0);
            let flame = Shot::new(self.flame).at(BONFIRE + from - DVec2::Y * 4.0).velocity(rising);
            self.pool
                .spawn(time, flame.acceleration([0.0, -24.0]).life(0.72 - from.x.abs() * 0.05))?;
        }
        let ember = Shot::new(self.ember)
            .at(BONFIRE - DVec2::Y * 10.0)
            .velocity(spread(14.0, 12.0) - DVec2::Y * 30.0);
        let ember = ember.acceleration(spread(14.0, 4.0)).life(1.6);
        let at = EXTENT / 2.0 + spread(EXTENT.x / 2.0, EXTENT.y / 2.0);
        let firefly = Shot::new(self.firefly)
            .at(at)
            .velocity(spread(8.0, 6.0))
            .acceleration(spread(3.0, 3.0));
        if random.u32(..4) == 0 {
            self.pool.spawn(time, ember)?;
        }
        if random.u32(..3) == 0 && at.distance(BONFIRE) > 120.0 {
            self.pool.spawn(time, firefly.life(4.0))?;
        }
        Ok(())
    }

    pub fn shoot(&mut self, time: f64, from: DVec2, way: DVec2) -> Result {
        let arrow = Shot::new(self.arrow).at(from).velocity(way * 150.0).life(3.5);
        self.pool.spawn_all(time, arrow.fan(5, 0.7)).map(drop)
    }

    pub fn draw(&self, scene: &mut Scene, time: f64) -> Result {
        scene.draw(self.ashes.at(BONFIRE).layer(GROUND))?;
        for angle in [0.35, -0.35, FRAC_PI_2 * 2.0] {
            scene.draw(self.log.at(BONFIRE).angle(angle).layer(STANDING))?;
        }
        let wave = |speed: f64| libm::sin(time * speed);
        let (sway, flicker) =
            (DVec2::new(wave(5.3), wave(7.1)) * 0.8, wave(11.0) * 0.05 + wave(17.3) * 0.04);
        let fire = Light::new(185.0).at(BONFIRE + sway).color(Color::hex(0xffb060)).height(54.0);
        scene.draw_light(fire.intensity(1.2 + flicker).softness(2.0))?;
        scene.draw_pool(&self.pool, time, AIR)
    }
}
