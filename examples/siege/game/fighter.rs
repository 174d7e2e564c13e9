//! The hero, or a raider.

use quarrel::*;

use super::ACTORS;

/// Seconds that a hit shows for.
const FLASH: f64 = 0.15;
/// Seconds for which the hero cannot be hurt again.
const MERCY: f64 = 1.5;
/// Seconds that the beaten take to vanish.
const DISSOLVING: f64 = 0.7;

pub struct Fighter {
    pub character: Character,
    /// Between its feet.
    pub at: DVec2,
    /// Pixels a second.
    pub velocity: DVec2,
    pub health: u32,
    /// When it was last hit.
    pub hurt: f64,
    /// When it may next fire.
    ready: f64,
}

impl Fighter {
    pub fn new(outfit: Outfit, at: DVec2, health: u32, ready: f64) -> Self {
        Self {
            character: Character::new(outfit),
            at,
            velocity: DVec2::ZERO,
            health,
            hurt: f64::MIN,
            ready,
        }
    }

    pub fn chest(&self) -> DVec2 {
        self.at - DVec2::new(0.0, 8.0)
    }

    /// Moves to `to` over `step` seconds, looking along `facing`.
    pub fn advance(&mut self, to: DVec2, facing: DVec2, time: f64, step: f64) -> Result {
        (self.velocity, self.at) = ((to - self.at) / step, to);
        self.character.face(facing);
        self.character.play(if self.velocity == DVec2::ZERO { "stand" } else { "walk" }, time)
    }

    pub fn halt(&mut self, time: f64) -> Result {
        self.velocity = DVec2::ZERO;
        self.character.play("stand", time)
    }

    pub fn hold_fire(&mut self, until: f64) {
        self.ready = self.ready.max(until);
    }

    /// Says whether it may fire, and if so makes it wait `reload` seconds.
    pub fn fires(&mut self, time: f64, reload: f64) -> bool {
        let fires = time >= self.ready;
        if fires {
            self.ready = time + reload;
        }
        fires
    }

    pub fn hit(&mut self, time: f64) {
        (self.health, self.hurt) = (self.health.saturating_sub(1), time);
    }

    /// Whether it was hit a moment ago.
    pub fn is_spared(&self, time: f64) -> bool {
        time < self.hurt + MERCY
    }

    /// How much of a beaten fighter has gone, from 0 to 1.
    pub fn dissolved(&self, time: f64) -> f64 {
        ((time - self.hurt) / DISSOLVING).min(1.0)
    }

    /// `ahead` is the seconds since the last update.
    pub fn sprite(&self, time: f64, ahead: f64) -> Sprite {
        let flash = if time - self.hurt < FLASH { Color::WHITE } else { Color::TRANSPARENT };
        self.character
            .sprite()
            .at(self.at + self.velocity * ahead)
            .layer(ACTORS)
            .flash(flash)
            .casts(true)
    }
}
