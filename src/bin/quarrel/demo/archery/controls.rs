//! What the player does, and the script that plays when nobody does.

use quarrel::*;

use super::super::{Action, Intent};

pub const JUMP: Action = Action::new(Key::Space, "Jump");
pub const FEWER: Action = Action::new(Key::KeyQ, "Fewer");
pub const MORE: Action = Action::new(Key::KeyE, "More");

/// Where to aim, ahead of the archer, to rain arrows on the goblins.
const HIGH: DVec2 = DVec2::new(138.0, 76.0);
/// Pixels from the bow that a stick aims at when it is tilted all the way.
const REACH: f64 = 190.0;

/// What the player wants of one update.
pub struct Wish {
    /// From -1 to 1.
    pub run: f64,
    pub jump: bool,
    pub fire: bool,
    /// Canvas pixels.
    pub aim: DVec2,
    /// Levels to make volleys larger by.
    pub more: isize,
}

impl Wish {
    /// `x` is where the archer is on the canvas.
    pub fn scripted(now: f64, x: f64) -> Self {
        let beat = now % 16.0;
        let run = match beat {
            1.2..1.4 | 5.0..6.3 => 1.0,
            10.0..10.8 | 13.5..14.2 => -1.0,
            _ => 0.0,
        };
        let jump = matches!(beat, 5.8..5.9 | 10.1..10.2 | 13.7..13.8);
        let sway = DVec2::new(16.0 * libm::sin(now * 0.9), 12.0 * libm::sin(now * 0.6 - 1.5));
        Self { run, jump, fire: true, aim: HIGH + sway + DVec2::X * x, more: 0 }
    }
}

pub struct Controls {
    /// It stays where it was when nothing aims.
    aim: DVec2,
}

impl Controls {
    pub fn new() -> Self {
        Self { aim: HIGH }
    }

    /// `bow` is where that is on the canvas.
    pub fn read(&mut self, intent: &Intent, bow: DVec2) -> Wish {
        let by_stick = intent.aim().map(|tilt| bow + tilt * REACH);
        self.aim = by_stick.or(intent.pointer()).unwrap_or(self.aim);
        Wish {
            run: intent.steer().x,
            jump: intent.asks(JUMP) || intent.steer().y < -0.7,
            fire: intent.is_firing(),
            aim: self.aim,
            more: isize::from(intent.asks(MORE)) - isize::from(intent.asks(FEWER)),
        }
    }
}
