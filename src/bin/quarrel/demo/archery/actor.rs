//! Anyone who runs, jumps, holds a bow and collects arrows.

use std::collections::VecDeque;

use quarrel::*;

use super::{field, layer};

/// Seconds that a wound flashes for, and before the next one counts.
const FLASH: f64 = 0.08;
const RECOVERY: f64 = 0.45;
/// The most arrows that stay in one body, and for how many seconds.
const LODGED: (usize, f64) = (5, 5.0);

pub struct Actor {
    /// Its feet.
    pub at: DVec2,
    pub velocity: DVec2,
    pub wounds: u32,
    body: Sheet,
    bow: Sheet,
    aim: DVec2,
    drawn: bool,
    wounded_at: f64,
    /// Arrows as they lie while it faces right: art, place, direction and time of arrival.
    lodged: VecDeque<(Sprite, DVec2, DVec2, f64)>,
}

impl Actor {
    pub fn new(body: &Sheet, bow: &Sheet, at: impl Into<DVec2>) -> Self {
        Self {
            at: at.into(),
            velocity: DVec2::ZERO,
            wounds: 0,
            body: body.clone(),
            bow: bow.clone(),
            aim: DVec2::X,
            drawn: false,
            wounded_at: f64::NEG_INFINITY,
            lodged: VecDeque::new(),
        }
    }

    /// Runs at `speed` pixels a second for one step.
    pub fn advance(&mut self, speed: f64, jump: bool, step: f64) {
        let floor = field::floor_under(self.at);
        let standing = self.at.y >= floor;
        self.velocity.x += (speed - self.velocity.x) * 14.0 * step;
        self.velocity.y = if standing && jump { -275.0 } else { self.velocity.y + 780.0 * step };
        let free = self.at + self.velocity * step;
        self.at = free.clamp(DVec2::new(8.0, 0.0), DVec2::new(field::WIDTH - 8.0, floor));
        self.velocity = DVec2::select(free.cmpeq(self.at), self.velocity, DVec2::ZERO);
    }

    pub fn point_bow(&mut self, aim: DVec2, drawn: bool) {
        (self.aim, self.drawn) = (aim, drawn);
    }

    pub fn faces_left(&self) -> bool {
        self.aim.x < 0.0
    }

    /// Where its arrows start.
    pub fn hand(&self) -> DVec2 {
        self.at + self.mirrored(DVec2::new(5.0, -7.0))
    }

    /// Takes an arrow whose tip is at `point`. Says whether that made a new wound.
    pub fn lodge(&mut self, arrow: Sprite, point: DVec2, way: DVec2, time: f64) -> bool {
        if self.lodged.len() == LODGED.0 {
            self.lodged.pop_front();
        }
        self.lodged.push_back((arrow, self.mirrored(point - self.at), self.mirrored(way), time));
        let fresh = time > self.wounded_at + RECOVERY;
        if fresh {
            (self.wounds, self.wounded_at) = (self.wounds + 1, time);
        }
        fresh
    }

    /// What is drawn of it, and so what can be hit.
    pub fn body(&self, now: f64) -> Sprite {
        let frame = match self.velocity {
            DVec2 { y, .. } if y != 0.0 => 6,
            DVec2 { x, .. } if x.abs() > 8.0 => 2 + (now * 10.0) as usize % 4,
            _ => (now * 2.0) as usize % 2,
        };
        let flash = if now < self.wounded_at + FLASH { Color::WHITE } else { Color::TRANSPARENT };
        Sprite::new(self.body.frames()[frame]).at(self.at).flip_x(self.faces_left()).flash(flash)
    }

    pub fn draw(&self, scene: &mut Scene, now: f64) -> Result {
        let held = |sprite: Sprite, offset: DVec2, way: DVec2| {
            let turned = sprite.angle(libm::atan2(way.y, way.x)).rotation(Rotation::Clean);
            turned.at(self.at).offset(offset).flip_y(self.faces_left()).layer(layer::ACTORS)
        };
        for &(arrow, offset, way, _) in self.lodged.iter().filter(|arrow| now < arrow.3 + LODGED.1)
        {
            scene.draw(held(arrow, self.mirrored(offset), self.mirrored(way)))?;
        }
        let (bow, reach) = (self.bow.frame(self.drawn.into())?, self.aim.normalize_or_zero() * 4.0);
        scene.draw(held(bow.into(), self.hand() - self.at + reach, self.aim))?;
        scene.draw(self.body(now).layer(layer::ACTORS))
    }

    fn mirrored(&self, way: DVec2) -> DVec2 {
        if self.faces_left() { way.with_x(-way.x) } else { way }
    }
}
