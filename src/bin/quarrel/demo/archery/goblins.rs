//! Goblins close in, show where they will shoot, and lob at where the archer is going to be.

use quarrel::ballistics::{Aim, Trajectory};
use quarrel::*;

use super::actor::Actor;
use super::arrows::Arrows;
use super::{GRAVITY, field};

/// Wounds that fell one.
const TOUGHNESS: u32 = 4;
/// Seconds from one shot to the next, of which the last are spent aiming.
const RELOAD: f64 = 4.5;
const AIMING: f64 = 0.7;

struct Goblin {
    actor: Actor,
    /// How far from the archer it likes to be. Without that it keeps to its platform.
    range: Option<f64>,
    fires_at: f64,
    /// The shot that it is aiming or has last fired, and when that leaves the bow.
    arc: Option<(Trajectory, f64)>,
}

pub struct Goblins {
    band: Vec<Goblin>,
    art: [Sheet; 2],
    felled: u32,
}

impl Goblins {
    pub fn new(body: &Sheet, bow: &Sheet) -> Self {
        let walkers = [(300.0, 190.0), (375.0, 255.0), (410.0, 290.0), (500.0, 335.0)];
        let walkers = walkers.map(|(x, range)| ([x, field::GROUND], Some(range)));
        let guards = field::PLATFORMS[1..].iter().map(|&x| ([x, field::DECK], None));
        let band = walkers.into_iter().chain(guards).zip([2.2, 4.4, 5.2, 6.0, 3.4, 3.9]);
        let band = band.map(|((at, range), fires_at)| Goblin {
            actor: Actor::new(body, bow, at),
            range,
            fires_at,
            arc: None,
        });
        Self { band: band.collect(), art: [body.clone(), bow.clone()], felled: 0 }
    }

    pub fn actors(&mut self) -> impl Iterator<Item = &mut Actor> {
        self.band.iter_mut().map(|goblin| &mut goblin.actor)
    }

    pub fn felled(&self) -> u32 {
        self.felled
    }

    /// The arcs to show, each with the seconds that its arrow has flown.
    pub fn arcs(&self, now: f64) -> impl Iterator<Item = (Trajectory, f64)> {
        self.band.iter().filter_map(move |goblin| goblin.arc.map(|(arc, at)| (arc, now - at)))
    }

    pub fn update(&mut self, now: f64, step: f64, archer: &Actor, arrows: &mut Arrows) -> Result {
        for goblin in &mut self.band {
            if goblin.actor.wounds >= TOUGHNESS {
                self.felled += 1;
                arrows.tumble(now, goblin.actor.at, goblin.actor.faces_left())?;
                // A guard's relief drops onto the platform, and another's runs in from afar.
                let side = if archer.at.x < field::WIDTH - 450.0 { 1.0 } else { -1.0 };
                let afar = [archer.at.x + side * 440.0, field::GROUND];
                let at = goblin.range.map_or([goblin.actor.at.x, 0.0], |_| afar);
                goblin.actor = Actor::new(&self.art[0], &self.art[1], at);
                goblin.arc.take_if(|arc| arc.1 > now);
            }
            goblin.update(now, step, archer, arrows)?;
        }
        Ok(())
    }
}

impl Goblin {
    fn update(&mut self, now: f64, step: f64, archer: &Actor, arrows: &mut Arrows) -> Result {
        let (way, aiming) = (archer.at - self.actor.at, now > self.fires_at - AIMING);
        let excess = self.range.filter(|_| !aiming).map_or(0.0, |range| way.x.abs() - range);
        self.actor.advance(way.x.signum() * (excess * 3.0).clamp(-25.0, 60.0), false, step);
        self.actor.point_bow(way.with_y(0.0), false);
        if aiming && way.x.abs() < 460.0 {
            let chest = archer.at - DVec2::Y * 10.0;
            let aim = Aim::new(self.actor.hand(), chest).gravity(GRAVITY);
            let lob = aim.leading(archer.velocity.with_y(0.0)).at_elevation(0.85);
            self.arc = lob.ok().map(|arc| (arc, self.fires_at));
            if let Some((arc, _)) = self.arc {
                self.actor.point_bow(arc.velocity, true);
            }
        }
        if now >= self.fires_at {
            if let Some((arc, _)) = self.arc.filter(|arc| arc.1 == self.fires_at) {
                arrows.lob(now, arc)?;
            }
            self.fires_at += RELOAD;
        }
        Ok(())
    }
}
