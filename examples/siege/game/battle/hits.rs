//! What shots do when they meet something.

use quarrel::*;

use super::Battle;

/// Seconds that a spark lasts.
pub const SPARK: f64 = 0.2;

impl Battle {
    pub(super) fn resolve_hits(&mut self, sweep: Sweep) -> Result {
        let mut impacts = Vec::new();
        for pool in [&mut self.bolts, &mut self.orbs] {
            for hit in self.village.cover.sweep(pool, sweep)? {
                pool.remove(hit.shot);
                impacts.push(hit.point);
            }
        }

        // Bolts must touch a raider's very pixels. The hero is given a smaller, kinder circle.
        self.bodies.clear();
        for raider in self.raiders.iter_mut().map(|raider| &mut raider.fighter) {
            self.bodies.add_character(raider.sprite(self.time, 0.0), &mut raider.character)?;
        }
        for hit in self.bodies.sweep(&self.bolts, sweep.radius(2.0))? {
            self.bolts.remove(hit.shot);
            self.raiders[hit.target].fighter.hit(self.time);
            impacts.push(hit.point);
        }
        for mut raider in self.raiders.extract_if(.., |raider| raider.fighter.health == 0) {
            raider.fighter.halt(self.time)?;
            self.fallen.push(raider.fighter);
            self.score += 100;
        }

        self.bodies.clear();
        if self.outcome.is_none() && !self.hero.is_spared(self.time) {
            self.bodies.add_circle(self.hero.chest(), 3.0)?;
        }
        if let Some(hit) = self.bodies.sweep(&self.orbs, sweep.radius(2.0))?.first() {
            self.orbs.remove(hit.shot);
            self.hero.hit(self.time);
            impacts.push(hit.point);
        }

        let spark = Shot::new(self.spark).life(SPARK);
        self.sparks.emit(self.time, impacts.into_iter().map(|at| spark.at(at))).map(drop)
    }
}
