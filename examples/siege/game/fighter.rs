//! The hero, or a raider.

use quarrel::*;

use super::ACTORS;

/// Seconds that a hit shows for.
const FLASH: f64 = 0.15;

pub struct Fighter {
    pub character: Character,
    /// Between its feet.
    pub at: DVec2,
    /// Pixels a second.
    pub velocity: DVec2,
    pub health: u32,
    /// When it was last hit, and when it may next fire.
    pub hurt: f64,
    pub ready: f64,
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

    /// Moves to `to` over `step` seconds, looking at `target`.
    pub fn advance(&mut self, to: DVec2, target: DVec2, time: f64, step: f64) -> Result {
        (self.velocity, self.at) = ((to - self.at) / step, to);
        self.character.face(target - self.chest());
        self.character.play(if self.velocity == DVec2::ZERO { "stand" } else { "walk" }, time)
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
