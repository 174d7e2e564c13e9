//! The probes that draw pools.

use std::time::Duration;

use super::Maker;
use crate::doctor::probes::Probe;
use crate::*;

/// Just after a tick at which the clock's low word wraps.
const NOW: f64 = 4096.0 * 149.0 + 0.25;

impl Maker {
    /// A sprite that borrows from the other probes.
    fn shot_sprite(&self) -> Sprite {
        let rotation =
            if self.probes.has(Probe::Clean) { Rotation::Clean } else { Rotation::Nearest };
        let palette = self.probes.has(Probe::Styles).then_some(self.palettes[0]);
        Sprite::new(self.blots[0]).palette(palette).rotation(rotation)
    }

    /// Shots on every kind of arc, and some dead ones.
    pub(super) fn shots(&mut self) -> Result {
        let (mut pool, sprite) = (Pool::new(self.scene.atlas(), 64)?, self.shot_sprite());
        let looks = [
            pool.add_look(sprite.scale([0.8, 0.6]))?,
            pool.add_look(sprite.frame(self.cutouts[1]))?,
            pool.add_look(self.cutouts[0])?,
        ];
        for round in 0..42 {
            let age = if round % 5 == 0 { self.between(0.0, 60.0) } else { self.between(0.0, 1.0) };
            let mut vector =
                |most: f64| DVec2::new(self.between(-most, most), self.between(-most, most));
            let (velocity, pull) = match round % 7 {
                // At rest, along an axis or along a diagonal.
                0 | 4 => (vector(1.5).round() * 40.0, DVec2::ZERO),
                _ => (vector(3000.0), vector(900.0)),
            };
            let start = self.point() - velocity * age - pull * (age * age / 2.0);
            let shot = Shot::new(looks[round % 3])
                .at(start)
                .velocity(velocity)
                .acceleration(pull)
                .angle(2.0);
            let shot = if round % 4 == 0 { shot.spin(self.between(-50.0, 50.0)) } else { shot };
            let (delay, life) = [(-age, age * 0.9), (-age - 4096.0, 100.0), (0.5, 1.0)]
                .get(round % 14)
                .copied()
                .unwrap_or((-age, 61.0));
            pool.spawn(0.0, shot.delay(NOW + delay).life(life))?;
        }
        // One that is born at this very tick, and one that dies at it.
        for born in [NOW, NOW - 1.0] {
            pool.spawn(0.0, Shot::new(looks[2]).at(self.point()).delay(born).life(1.0))?;
        }
        // Two that wait where they are redirected: soon, and after the clock's low word wraps again.
        for waits in [&[0.5][..], &[3000.0, 4097.0]] {
            let id = pool.spawn(NOW, Shot::new(looks[1]).at(self.point()))?;
            for wait in waits {
                pool.redirect(id, NOW + wait, [30.0, 9.0], DVec2::ZERO)?;
                pool.relocate(id, NOW + wait, self.point())?;
                pool.set_life(id, NOW + wait, 2000.0)?;
            }
        }
        self.scene.draw_pool(&pool, NOW, 0)
    }

    /// Shots that are animated, change over their lives and feel drag. Some have lived for hours.
    pub(super) fn particles(&mut self) -> Result {
        let (mut pool, sprite) = (Pool::new(self.scene.atlas(), 64)?, self.shot_sprite());
        let animation = |micros: [u64; 3], repeat: Option<u32>| {
            let steps = self.cutouts.iter().copied().zip(micros.map(Duration::from_micros));
            Animation::new(steps, Direction::PingPong, repeat)
        };
        let changing = |sprite: Sprite| {
            let tints = [Color::WHITE, Color::hex(0xff8010), Color::hex(0x2060ff)];
            Particle::new(sprite).tint(tints).scale([(0.1, 0.0), (0.3, 1.5), (0.9, 0.6)])
        };
        let fading = match [Probe::Normal, Probe::Add].map(|probe| self.probes.has(probe)) {
            [true, _] => changing(sprite).opacity([0.3, 1.0, 1.0, 0.1]),
            [_, true] => changing(sprite.blend(Blend::Add)).opacity([1.0, 0.2]),
            _ => changing(sprite),
        };
        let looks = [
            pool.add_look(fading)?,
            pool.add_look(changing(sprite).animation(&animation([70_001, 33_000, 9], None)?))?,
            pool.add_animated_look(sprite, &animation([70_000, 83_000, 117_000], Some(3))?)?,
            pool.add_animated_look(
                self.cutouts[0],
                &animation([1 << 31, 1 << 32, 1 << 30], None)?,
            )?,
            pool.add_animated_look(self.cutouts[0], &animation([1, 2, 1], None)?)?,
        ];
        for round in 0..35 {
            let age = self.between(0.0, if round % 4 == 0 { 20.0 } else { 1.0 });
            let mut vector =
                |most: f64| DVec2::new(self.between(-most, most), self.between(-most, most));
            let velocity = vector(3000.0);
            let pull = if round % 3 == 0 { DVec2::ZERO } else { vector(900.0) };
            let shot = Shot::new(looks[round % 5]).velocity(velocity).acceleration(pull);
            let shot = shot.drag([0.0, 0.01, 0.7, 3.0, 9.0, 40.0, 1000.0][round % 7]);
            let shot = shot.scale(self.between(0.5, 1.3)).life(age / self.between(0.1, 1.0));
            let trial = pool.spawn(NOW - age, shot)?;
            let moved = pool.state(trial, NOW).map_or(DVec2::ZERO, |state| state.position);
            pool.remove(trial);
            pool.spawn(0.0, shot.at(self.point() - moved).delay(NOW - age))?;
        }
        for round in 0..6 {
            let born = NOW - 3000.0 * f64::from(round + 1);
            let shot = Shot::new(looks[[3, 4, 1][round as usize % 3]]).at(self.point());
            let id = pool.spawn(0.0, shot.delay(born))?;
            for renewal in 1..=round + 1 {
                let time = born + 3000.0 * f64::from(renewal) - self.between(0.0, 9.0);
                pool.redirect(id, time, DVec2::ZERO, DVec2::ZERO)?;
                pool.set_life(id, time, limits::LIFE)?;
            }
        }
        self.scene.draw_pool(&pool, NOW, 0)
    }
}
