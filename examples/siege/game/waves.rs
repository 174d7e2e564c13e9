//! How hard each wave is.

use quarrel::*;

pub struct Wave {
    pub raiders: u32,
    /// Seconds between one raider's coming and the next's.
    pub gap: f64,
    /// The hits that each can take.
    pub health: u32,
    /// Seconds between one's attacks.
    pub reload: f64,
    /// Pixels a second.
    pub orb_speed: f64,
    /// The raiders take these in turn.
    pub attacks: &'static [Attack],
}

#[derive(Clone, Copy)]
pub enum Attack {
    Single,
    Fan,
    Burst,
    Ring,
}

use Attack::*;

/// Each wave brings one new thing.
pub const WAVES: [Wave; 5] = [
    Wave { raiders: 3, gap: 1.5, health: 2, reload: 3.4, orb_speed: 38.0, attacks: &[Single] },
    Wave { raiders: 6, gap: 0.9, health: 2, reload: 3.0, orb_speed: 42.0, attacks: &[Fan, Single] },
    Wave {
        raiders: 9,
        gap: 0.6,
        health: 3,
        reload: 2.8,
        orb_speed: 45.0,
        attacks: &[Burst, Fan, Single],
    },
    Wave {
        raiders: 12,
        gap: 0.4,
        health: 3,
        reload: 2.6,
        orb_speed: 48.0,
        attacks: &[Ring, Burst, Fan],
    },
    Wave {
        raiders: 20,
        gap: 0.25,
        health: 3,
        reload: 2.4,
        orb_speed: 52.0,
        attacks: &[Ring, Burst, Fan],
    },
];

impl Attack {
    /// Which of the three orbs it throws.
    pub fn orb(self) -> usize {
        match self {
            Single | Fan => 0,
            Ring => 1,
            Burst => 2,
        }
    }

    /// Throws its pattern of an orb that is aimed at the hero.
    pub fn throw(self, orbs: &mut Pool, time: f64, aimed: Shot) -> Result {
        match self {
            Single => orbs.emit(time, [aimed]),
            Fan => orbs.emit(time, aimed.fan(3, 0.7)),
            Burst => orbs.emit(time, aimed.burst(3, 0.25)),
            Ring => orbs.emit(time, aimed.ring(12)),
        }
        .map(drop)
    }
}
