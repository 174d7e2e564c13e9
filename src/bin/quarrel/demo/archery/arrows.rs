//! Everything that flies on the field, and what becomes of it.

use std::f64::consts::PI;
use std::time::Duration;

use quarrel::ballistics::Trajectory;
use quarrel::*;

use super::actor::Actor;
use super::{GRAVITY, RELOAD, asset, layer, sheet};

/// Seconds that an arrow may fly, and that it stays where it struck.
const FLIGHT: f64 = 6.0;
const STUCK: f64 = 2.0;
/// Seconds in which a new arrow passes through whatever its archer stands in front of.
const CLEARING: f64 = 0.2;
const CAPACITY: usize = 1 << 17;

/// Who fired.
#[derive(Clone, Copy)]
pub enum Side {
    Archer,
    Goblins,
}

/// An index into a [`Quiver`]'s looks.
#[derive(Clone, Copy)]
enum Kind {
    Plain,
    Goblin,
    Flaming,
    /// The light round a flame. It flies the same arc, so it stops at the same place.
    Glow,
}

/// A pool with a look for each [`Kind`].
struct Quiver {
    pool: Pool,
    looks: [Look; 4],
}

impl Quiver {
    fn shot(&self, kind: Kind) -> Shot {
        Shot::new(self.looks[kind as usize])
    }
}

pub struct Arrows {
    /// By [`Side`].
    flying: [Quiver; 2],
    stuck: Quiver,
    /// By [`Kind`], for arrows that lodge in someone.
    sprites: [Sprite; 3],
    effects: Pool,
    spark: Look,
    flash: Look,
    dust: Look,
    goblin: Look,
    /// Arrows that the archer has fired.
    fired: u32,
}

fn animation(frames: &[Frame], repeat: Option<u32>) -> Result<Animation> {
    let steps = frames.iter().map(|&frame| (frame, Duration::from_millis(80)));
    Animation::new(steps, Direction::Forward, repeat)
}

impl Arrows {
    pub fn new(atlas: &Atlas) -> Result<Self> {
        // The pivot is what hits, so it goes just behind the tip.
        let shots = sheet(atlas, asset!("shots.png")?, [16, 16], [12.5, 7.5])?;
        let sprites = [0, 1, 3].map(|frame| Sprite::new(shots.frames()[frame]));
        let glow = Sprite::new(atlas.add(&asset!("glow.png")?)?.frame(0)?).blend(Blend::Add);
        let quiver = || -> Result<Quiver> {
            let mut pool = Pool::new(atlas, CAPACITY)?;
            let looks = [
                pool.add_look(sprites[0])?,
                pool.add_look(sprites[1].outline(super::field::NIGHT))?,
                pool.add_animated_look(sprites[2], &animation(&shots.frames()[3..7], None)?)?,
                pool.add_look(glow.tint(Color::hex(0x803808)).scale([0.75, 0.75]))?,
            ];
            Ok(Quiver { pool, looks })
        };
        let sparks = sheet(atlas, asset!("sparks.png")?, [8, 8], [4.0, 4.0])?;
        let goblin = sheet(atlas, asset!("goblin.png")?, [24, 24], [12.0, 14.0])?.frame(6)?;
        let puff = Image::from_fn([5, 5], |at| match (at - 2).length_squared() {
            ..=5 => Color::WHITE,
            _ => Color::TRANSPARENT,
        })?;
        let dust = Particle::new(atlas.add_frame(&puff.into(), 0.0)?)
            .tint([0xe8d0b0, 0x907888].map(Color::hex))
            .opacity([0.9, 0.7, 0.0])
            .scale([0.6, 2.0]);
        let mut effects = Pool::new(atlas, 400)?;
        Ok(Self {
            flying: [quiver()?, quiver()?],
            stuck: quiver()?,
            sprites,
            spark: effects
                .add_animated_look(sparks.frame(0)?, &animation(sparks.frames(), Some(1))?)?,
            flash: effects.add_look(glow.tint(Color::hex(0xc09050)))?,
            dust: effects.add_look(dust)?,
            goblin: effects.add_look(Sprite::new(goblin).rotation(Rotation::Clean))?,
            effects,
            fired: 0,
        })
    }

    pub fn flying(&self, side: Side) -> &Pool {
        &self.flying[side as usize].pool
    }

    pub fn in_the_air(&self, now: f64) -> usize {
        let count = |Quiver { pool, looks }: &Quiver| {
            pool.shots(now).filter(|(_, shot)| shot.look != looks[Kind::Glow as usize]).count()
        };
        self.flying.iter().map(count).sum()
    }

    /// The archer fires `count` arrows, whose velocities lie as evenly as a sunflower's seeds.
    pub fn volley(&mut self, now: f64, aim: Trajectory, count: u32) -> Result {
        let golden_angle = PI * (3.0 - 5_f64.sqrt());
        let spread = (f64::from(count).sqrt() * 9.0).min(120.0);
        let (quiver, first) = (&mut self.flying[Side::Archer as usize], self.fired);
        self.fired = first.wrapping_add(count);
        for index in 0..count {
            let number = first.wrapping_add(index);
            let (sine, cosine) = libm::sincos(f64::from(number) * golden_angle);
            let scatter = DVec2::new(cosine, sine) * (f64::from(index) / f64::from(count)).sqrt();
            let arc = Trajectory { velocity: aim.velocity + scatter * spread, ..aim };
            // They leave one by one until the next volley, or the first yards would be a blur.
            let delay = f64::from(count - 1 - index) / f64::from(count) * RELOAD;
            let burns = number % (count / 4).max(17) == 0;
            for &kind in if burns { &[Kind::Glow, Kind::Flaming][..] } else { &[Kind::Plain] } {
                quiver.pool.spawn(now, quiver.shot(kind).along(arc).delay(delay).life(FLIGHT))?;
            }
        }
        Ok(())
    }

    /// A goblin fires.
    pub fn lob(&mut self, now: f64, arc: Trajectory) -> Result {
        let quiver = &mut self.flying[Side::Goblins as usize];
        quiver.pool.spawn(now, quiver.shot(Kind::Goblin).along(arc).life(FLIGHT)).map(drop)
    }

    /// A felled goblin cartwheels off the field, out of a cloud of dust.
    pub fn tumble(&mut self, now: f64, feet: DVec2, rightwards: bool) -> Result {
        let way = if rightwards { 1.0 } else { -1.0 };
        let body = Shot::new(self.goblin).at(feet - DVec2::Y * 10.0).spin(9.0 * way).life(1.6);
        let body = body.velocity([50.0 * way, -190.0]).acceleration([0.0, 2.0 * GRAVITY]);
        let dust = Shot::new(self.dust).at(feet).velocity([0.0, -1.0]).spin(0.0).drag(5.0);
        let dust = dust.acceleration([0.0, -30.0]).scatter(10, now.to_bits()).spread(PI);
        self.show(now, [body].into_iter().chain(dust.speed(20.0..90.0).life(0.4..0.9)))
    }

    /// The arrow stays in the ground or in a prop.
    pub fn stick(&mut self, side: Side, hit: &Hit, in_ground: bool) -> Result {
        let Some((kind, state)) = self.arriving(side, hit) else { return Ok(()) };
        if !in_ground && state.life > FLIGHT - CLEARING {
            return Ok(());
        }
        self.flying[side as usize].pool.remove(hit.shot);
        let shot = Shot::new(self.stuck.looks[kind]).at(hit.point).angle(state.angle).spin(0.0);
        self.stuck.pool.spawn(hit.time, shot.tint(Color::hex(0xc0a0b8)).life(STUCK))?;
        // Sparks are left out before they can crowd out anything that matters more.
        if !in_ground && self.effects.room(hit.time)? > self.effects.capacity() / 2 {
            self.show(hit.time, [Shot::new(self.spark).at(hit.point).life(0.32)])?;
        }
        Ok(())
    }

    /// The arrow stays in `victim`.
    pub fn wound(&mut self, side: Side, hit: &Hit, victim: &mut Actor) -> Result {
        let Some((kind, state)) = self.arriving(side, hit) else { return Ok(()) };
        self.flying[side as usize].pool.remove(hit.shot);
        let Some(&arrow) = self.sprites.get(kind) else { return Ok(()) };
        if victim.lodge(arrow, hit.point, state.velocity, hit.time) {
            let spark = Shot::new(self.spark).at(hit.point).spin(0.0).life(0.32);
            let sparks = spark.velocity(hit.normal * 70.0).acceleration([0.0, GRAVITY]).fan(5, 2.6);
            self.show(hit.time, sparks.chain([Shot::new(self.flash).at(hit.point).life(0.1)]))?;
        }
        Ok(())
    }

    pub fn draw(&self, scene: &mut Scene, time: f64) -> Result {
        scene.draw_pool(&self.stuck.pool, time, layer::STUCK)?;
        scene.draw_pool(self.flying(Side::Archer), time, layer::ARROWS)?;
        scene.draw_pool(self.flying(Side::Goblins), time, layer::EFFECTS)?;
        scene.draw_pool(&self.effects, time, layer::EFFECTS)
    }

    /// The [`Kind`] and the state of the shot that hit.
    fn arriving(&self, side: Side, hit: &Hit) -> Option<(usize, ShotState)> {
        let Quiver { pool, looks } = &self.flying[side as usize];
        let state = pool.state(hit.shot, hit.time)?;
        Some((looks.iter().position(|&look| look == state.look)?, state))
    }

    fn show(&mut self, now: f64, effects: impl IntoIterator<Item = Shot>) -> Result {
        self.effects.emit(now, effects).map(drop)
    }
}
