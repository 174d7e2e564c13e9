//! A player who gives only input, and knows only where the fighters are.

use fastrand::Rng;
use quarrel::*;

use crate::game::Battle;

#[derive(Clone, Copy, Debug)]
pub enum Hands {
    Mouse,
    Gamepad,
    Thumbs,
}

#[derive(Clone, Copy)]
pub struct Skill {
    /// Updates between one look at the screen and the next.
    pub reaction: u32,
    /// The most radians by which it misses.
    pub error: f64,
    /// The share of the time in which it fires.
    pub firing: f64,
    /// Whether it circles the square. Otherwise it stands about or wanders.
    pub dodges: bool,
}

/// It looks twice a second, misses by up to 26 degrees, often forgets to fire and never dodges.
pub const NEWCOMER: Skill = Skill { reaction: 30, error: 0.45, firing: 0.6, dodges: false };
pub const VETERAN: Skill = Skill { reaction: 5, error: 0.03, firing: 1.0, dodges: true };

const SQUARE: DVec2 = DVec2::new(344.0, 256.0);
/// Where its thumbs come down.
const THUMBS: [DVec2; 2] = [DVec2::new(50.0, 130.0), DVec2::new(270.0, 130.0)];

pub struct Bot {
    hands: Hands,
    skill: Skill,
    rng: Rng,
    updates: u32,
}

impl Bot {
    pub fn new(hands: Hands, skill: Skill, seed: u64) -> Self {
        Self { hands, skill, rng: Rng::with_seed(seed), updates: 0 }
    }

    /// What it does in one update.
    pub fn events(&mut self, battle: &Battle) -> Vec<Event> {
        self.updates += 1;
        if !self.updates.is_multiple_of(self.skill.reaction) {
            return Vec::new();
        }
        let (hero, rng) = (battle.hero().chest(), &mut self.rng);
        let ways = battle.raiders().map(|raider| raider.chest() - hero);
        let nearest =
            ways.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(DVec2::X * 40.0);
        // A sideways step needs no sine, which might differ from one machine to the next.
        let aim = nearest + nearest.perp() * (rng.f64() * 2.0 - 1.0) * self.skill.error;
        let fires = battle.raiders().next().is_some() && rng.f64() < self.skill.firing;
        let walk = if self.skill.dodges {
            let (out, distance) = (battle.hero().at - SQUARE).normalize_and_length();
            out.perp() + out * (30.0 - distance) / 10.0
        } else {
            IVec2::new(rng.i32(-1..=1), rng.i32(-1..=1)).as_dvec2() * f64::from(rng.bool())
        };
        let pointer = battle.camera(0.0).to_canvas(hero + aim.clamp_length_max(80.0));
        let sticks = [walk, aim * f64::from(fires)].map(DVec2::normalize_or_zero);
        match self.hands {
            Hands::Mouse => {
                let set = |button: Button, down| {
                    if down { Event::Down(button) } else { Event::Up(button) }
                };
                let DVec2 { x, y } = sticks[0];
                let keys = [(Key::KeyA, -x), (Key::KeyD, x), (Key::KeyW, -y), (Key::KeyS, y)];
                let keys = keys.map(|(key, lean)| set(key.into(), lean > 0.4));
                [Event::Pointer(pointer), set(Button::Primary, fires)]
                    .into_iter()
                    .chain(keys)
                    .collect()
            }
            Hands::Gamepad => {
                let leans = [Stick::Left, Stick::Right].into_iter().zip(sticks);
                leans.map(|(stick, lean)| Event::Gamepad(0, PadEvent::Stick(stick, lean))).collect()
            }
            Hands::Thumbs => {
                let slide = |finger: usize| {
                    [0.0, 20.0].map(|far| {
                        Event::Touch(finger as u64, THUMBS[finger] + sticks[finger] * far)
                    })
                };
                [slide(0), slide(1)].concat()
            }
        }
    }
}
