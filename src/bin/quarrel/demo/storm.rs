//! Patterns of up to a million shots. Only each new wave is uploaded.

use std::f64::consts::{FRAC_PI_2, TAU};

use quarrel::ballistics::Aim;
use quarrel::*;

use super::{Action, Intent, Listing, Setup, Stage, asset, grouped};

pub const LISTING: Listing = Listing {
    name: "storm",
    about: "Up to a million shots. Each is sent to the GPU once, when it is fired, and flies by itself from there.",
    hint: "The pointer aims the bursts.",
    actions: &[PATTERN, FEWER, MORE],
    sticks: &[],
    opens: None,
    start,
};
const PATTERN: Action = Action::new(Key::Space, "Pattern");
const FEWER: Action = Action::new(Key::KeyQ, "Fewer");
const MORE: Action = Action::new(Key::KeyE, "More");

/// Seconds that a shot lives.
const LIFE: f64 = 5.0;
/// For each level: the waves that are in flight, the shots in a wave, and how bright a shot is.
const LEVELS: [(u32, usize, f64); 4] =
    [(25, 40, 1.0), (50, 200, 0.8), (125, 800, 0.34), (250, 4000, 0.05)];
const COLORS: [u32; 5] = [0xff4890, 0xff8830, 0xffd860, 0x38c8ff, 0x8858ff];
const CENTER: DVec2 = DVec2::new(240.0, 135.0);

#[derive(Clone, Copy)]
enum Pattern {
    Spirals,
    Rings,
    Fans,
    Bursts,
}

const PATTERNS: [(Pattern, &str); 4] = [
    (Pattern::Spirals, "spirals"),
    (Pattern::Rings, "rings"),
    (Pattern::Fans, "fans"),
    (Pattern::Bursts, "aimed bursts"),
];

struct Storm {
    pool: Pool,
    /// By level.
    looks: [Look; 4],
    level: usize,
    pattern: usize,
    /// The next wave's number, unless the storm is to start afresh.
    wave: Option<i64>,
    /// What bursts are aimed at, if the player has pointed.
    target: Option<DVec2>,
    now: f64,
}

fn start(&Setup { atlas, .. }: &Setup<'_>) -> Result<Box<dyn Stage>> {
    let arrow = atlas.add(&asset!("shots.png")?.cut(Grid::new([16, 16]))?)?.frame(2)?;
    let light = |length: u32| -> Result<Sprite> {
        let streak = Image::from_fn([length, 1], |at| {
            Color::WHITE.with_alpha((255 * (at.x as u32 + 1) / length) as u8)
        })?;
        Ok(Sprite::new(atlas.add_frame(&streak.into(), 0.0)?).blend(Blend::Add))
    };
    // The oldest wave may die a moment after the newest is fired.
    let mut pool = Pool::new(atlas, 1_004_000)?;
    let looks = [
        pool.add_look(arrow)?,
        pool.add_look(light(6)?)?,
        pool.add_look(light(2)?)?,
        pool.add_look(light(1)?)?,
    ];
    Ok(Box::new(Storm { pool, looks, level: 1, pattern: 0, wave: None, target: None, now: 0.0 }))
}

impl Storm {
    /// A colour from a wheel that comes round at every whole number, dimmed for the level.
    fn color(&self, turn: f64) -> Color {
        let place = turn.rem_euclid(1.0) * COLORS.len() as f64;
        let [a, b] = [0, 1].map(|next| Color::hex(COLORS[(place as usize + next) % COLORS.len()]));
        let mix = |a: u8, b: u8| {
            let between = f64::from(a) + (f64::from(b) - f64::from(a)) * place.fract();
            (between * LEVELS[self.level].2).round() as u8
        };
        Color::rgba(mix(a.r, b.r), mix(a.g, b.g), mix(a.b, b.b), 255)
    }

    /// The shots of the wave that leaves at `time`.
    fn wave(&self, time: f64) -> Result<Vec<Shot>> {
        let (waves, count, _) = LEVELS[self.level];
        let shot = Shot::new(self.looks[self.level]).at(CENTER).delay(time - self.now).life(LIFE);
        let sway = |rate: f64, phase: f64| libm::sin(time * rate + phase);
        let mut shots = Vec::with_capacity(count);
        // A wave is five equal parts.
        for part in (0..5).map(|part| f64::from(part) / 5.0) {
            let (shot, count) = (shot.tint(self.color(part + time * 0.12)), count / 5);
            let interval = LIFE / f64::from(waves) / count as f64;
            match PATTERNS[self.pattern].0 {
                Pattern::Spirals => {
                    let arm = shot.velocity([54.0 + 9.0 * sway(2.6, 0.0), 0.0]);
                    let turn = 0.85 / count as f64;
                    shots.extend(arm.turned(part * TAU + time * 0.9).spiral(count, turn, interval));
                }
                Pattern::Rings => {
                    let shot = shot.tint(self.color(time * 0.3));
                    // A quarter of the flower, four times round.
                    shots.extend((0..count / 4).flat_map(|index| {
                        let angle = TAU / 4.0 * (index as f64 + part) / (count / 4) as f64;
                        let speed = 52.0 + 7.0 * sway(0.7, 8.0 * angle) + 7.0 * sway(4.0, 0.0);
                        shot.velocity([speed, 0.0]).turned(angle).ring(4)
                    }));
                }
                Pattern::Fans => {
                    let jet = shot.at([48.0 + 480.0 * part, 275.0]).acceleration([0.0, 70.0]);
                    let jet = jet.velocity([172.0 + 14.0 * sway(2.0, part * 9.0), 0.0]);
                    shots.extend(
                        jet.turned(0.2 * sway(1.3, part * TAU) - FRAC_PI_2).fan(count, 0.4),
                    );
                }
                Pattern::Bursts => {
                    let turn = part * TAU + time * 0.3;
                    let from =
                        CENTER + DVec2::new(230.0 * libm::cos(turn), 125.0 * libm::sin(turn));
                    let wander = CENTER + DVec2::new(70.0 * sway(0.9, 0.0), 40.0 * sway(1.4, 1.0));
                    let aim = Aim::new(from, self.target.unwrap_or(wander)).gravity(22.0);
                    let fan = shot.along(aim.in_time(2.6)?).fan(count / 2, 0.36);
                    shots.extend(fan.flat_map(|shot| shot.burst(2, interval * count as f64 / 2.0)));
                }
            }
        }
        Ok(shots)
    }
}

impl Stage for Storm {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result {
        let before = (self.level, self.pattern);
        self.now += host.step();
        if intent.is_unattended() {
            let turn = (self.now / 4.0) as usize;
            (self.level, self.pattern) = ([1, 2, 0][turn % 3], turn % PATTERNS.len());
        } else {
            let change = isize::from(intent.asks(MORE)) - isize::from(intent.asks(FEWER));
            self.level = self.level.saturating_add_signed(change).min(LEVELS.len() - 1);
            self.pattern = (self.pattern + usize::from(intent.asks(PATTERN))) % PATTERNS.len();
            self.target = intent.pointer();
        }
        if before != (self.level, self.pattern) {
            self.pool.clear();
            self.wave = None;
        }

        // A fresh storm is in full flight at once: its first waves left in the past.
        let waves = LEVELS[self.level].0;
        let due = (self.now / LIFE * f64::from(waves)) as i64;
        for wave in self.wave.replace(due + 1).unwrap_or(due + 1 - i64::from(waves))..=due {
            self.pool.spawn_all(self.now, self.wave(wave as f64 * LIFE / f64::from(waves))?)?;
        }
        Ok(())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        scene.set_background(Color::hex(0x120c20));
        scene.draw_pool(&self.pool, self.now + host.between() * host.step(), 0)
    }

    fn status(&self) -> String {
        let (waves, count, _) = LEVELS[self.level];
        format!("{} shots in {}", grouped(waves as usize * count), PATTERNS[self.pattern].1)
    }
}
