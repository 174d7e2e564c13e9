//! Walking, aiming and firing.

use quarrel::*;

use super::super::controls::{Aim, Orders};
use super::{Battle, Raider};

/// Pixels a second.
const HERO_SPEED: f64 = 70.0;
const BOLT_SPEED: f64 = 260.0;
/// Seconds.
const BOLT_LIFE: f64 = 0.8;
const HERO_RELOAD: f64 = 0.16;
/// A raider attacks from no farther than this, and only once it has been that near for a moment.
const RANGE: f64 = 110.0;
const WARNING: f64 = 0.8;
/// The cosine of the angle within which a stick's aim is drawn to a raider: 16 degrees.
const ASSIST: f64 = 0.96;

impl Battle {
    pub(super) fn move_hero(&mut self, Orders { walk, aim, fires }: Orders, step: f64) -> Result {
        let to = self.village.walk(self.hero.at, walk * HERO_SPEED * step);
        let toward = match aim {
            Aim::At(pointer) => self.camera(0.0).to_world(pointer) - self.hero.chest(),
            Aim::Along(way) => self.assisted(way.normalize_or(self.aim)),
        };
        self.aim = toward.normalize_or(self.aim);
        self.hero.advance(to, self.aim, self.time, step)?;
        if fires && self.hero.fires(self.time, HERO_RELOAD) {
            let bolt = Shot::new(self.bolt).at(self.hero.chest()).velocity(self.aim * BOLT_SPEED);
            self.bolts.spawn(self.time, bolt.life(BOLT_LIFE))?;
        }
        Ok(())
    }

    /// The way to the nearest raider who is about in this direction. A thumb is less exact than a mouse.
    fn assisted(&self, way: DVec2) -> DVec2 {
        let ways = self.raiders().map(|raider| raider.at - self.hero.at);
        let near = ways.filter(|it| {
            it.length() < BOLT_SPEED * BOLT_LIFE && it.dot(way) > ASSIST * it.length()
        });
        near.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(way)
    }

    pub(super) fn move_raiders(&mut self, step: f64) -> Result {
        let plan = self.plan();
        for &mut Raider { ref mut fighter, number } in &mut self.raiders {
            // Each closes in to its own distance, and then circles.
            let (toward, distance) = (self.hero.at - fighter.at).normalize_and_length();
            let circling = toward.perp() * if number % 2 == 0 { 0.6 } else { -0.6 };
            let way = if distance > 56.0 + (number % 5) as f64 * 6.0 { toward } else { circling };
            let speed =
                if distance > 2.0 * RANGE { 80.0 } else { 36.0 + (number % 7) as f64 * 3.0 };
            fighter.advance(
                self.village.find_way(fighter.at, way * speed * step),
                toward,
                self.time,
                step,
            )?;
            if distance > RANGE {
                fighter.hold_fire(self.time + WARNING);
            } else if fighter.fires(self.time, plan.reload) {
                let attack = plan.attacks[number % plan.attacks.len()];
                let orb = Shot::new(self.orb[attack.orb()]).at(fighter.chest()).life(6.0);
                attack.throw(&mut self.orbs, self.time, orb.velocity(toward * plan.orb_speed))?;
            }
        }
        Ok(())
    }
}
