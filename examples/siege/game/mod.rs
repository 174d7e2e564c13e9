//! The rules. The same controls always give the same game, on any machine.

mod dusk;
mod fighter;
mod picture;
mod playing;
mod village;

use std::path::{Path, PathBuf};

use dusk::Dusk;
use fighter::Fighter;
use quarrel::*;
use village::Village;

const GROUND: i32 = 0;
const ACTORS: i32 = 1;
const SHOTS: i32 = 2;
const HUD: i32 = 3;

const WAVES: u32 = 5;
const HERO: &str = "1-1-1.2-1-1.2-1.1-1.2-0-3";
const HEARTS: u32 = 5;
/// Seconds for which the hero cannot be hurt again.
const MERCY: f64 = 1.0;

fn asset(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(name)
}

/// All that the player says in one update.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Controls {
    pub walk: IVec2,
    /// Canvas pixels.
    pub pointer: IVec2,
    pub fire: bool,
}

impl Controls {
    pub fn read(input: &Input) -> Self {
        let fire = input.held(Button::Primary) || input.pressed(Button::Primary);
        Self { walk: input.direction().as_ivec2(), pointer: input.pointer().as_ivec2(), fire }
    }
}

pub struct Siege {
    village: Village,
    /// Without it, the village is unlit.
    pub dusk: Option<Dusk>,
    streamer: Streamer,
    wardrobe: Wardrobe,
    hud: picture::Hud,
    /// The canvas's size.
    view: DVec2,
    hero: Fighter,
    raiders: Vec<Fighter>,
    /// The hero's shots, and the raiders'.
    bolts: Pool,
    orbs: Pool,
    bolt: Look,
    orb: [Look; 3],
    bodies: Targets,
    time: f64,
    wave: u32,
    pub score: u32,
    /// When the game was won or lost.
    pub ended: Option<f64>,
}

impl Siege {
    pub fn new(size: [u32; 2]) -> Result<(Self, Scene)> {
        let atlas = Atlas::new();
        let streamer = Streamer::new(&atlas, 16 << 20);
        let wardrobe = Wardrobe::open(&streamer, asset("wardrobe/wardrobe.json"))?;
        let village = Village::open(&atlas)?;
        let shots = atlas.add(&Art::open(asset("shots.png"))?.cut(Grid::new([16, 16]))?)?;
        let (mut bolts, mut orbs) = (Pool::new(&atlas, 100)?, Pool::new(&atlas, 50_000)?);
        let mut orb = |frame: usize, color: u32| {
            let halo = Light::new(11.0).color(Color::hex(color)).intensity(0.6).shadows(false);
            orbs.add_look(Particle::new(shots.frame(frame)?).light(halo))
        };
        let siege = Self {
            dusk: Some(Dusk::new(&atlas, &village)?),
            hero: Fighter::new(wardrobe.outfit(HERO)?, village.start, HEARTS, 0.0),
            raiders: Vec::new(),
            bolt: bolts.add_look(Sprite::new(shots.frame(2)?).rotation(Rotation::Clean))?,
            orb: [orb(8, 0xf06aa8)?, orb(9, 0x4fa8d4)?, orb(10, 0xf9c440)?],
            hud: picture::Hud::new(&atlas)?,
            bodies: Targets::new(&atlas)?,
            view: UVec2::from(size).as_dvec2(),
            village,
            streamer,
            wardrobe,
            bolts,
            orbs,
            time: 0.0,
            wave: 0,
            score: 0,
            ended: None,
        };
        Ok((siege, Scene::new(&atlas, size)?))
    }

    /// Plays the `step` seconds up to `time`.
    pub fn step(&mut self, controls: Controls, time: f64, step: f64) -> Result {
        let since = std::mem::replace(&mut self.time, time);
        self.resolve_hits(Sweep::new(since, time))?;
        match self.ended {
            Some(ended) if controls.fire && time > ended + 1.0 => self.restart(),
            Some(_) => {}
            None => {
                self.move_hero(controls, step)?;
                self.move_raiders(step)?;
                self.next_wave()?;
            }
        }
        Ok(())
    }

    fn restart(&mut self) {
        (self.hero.at, self.hero.health) = (self.village.start, HEARTS);
        (self.wave, self.score, self.ended) = (0, 0, None);
        self.raiders.clear();
        self.orbs.clear();
    }

    fn next_wave(&mut self) -> Result {
        if self.hero.health == 0 || (self.raiders.is_empty() && self.wave == WAVES) {
            self.ended = Some(self.time);
            self.raiders
                .iter_mut()
                .chain([&mut self.hero])
                .for_each(|fighter| fighter.velocity = DVec2::ZERO);
        } else if self.raiders.is_empty() {
            self.wave += 1;
            for index in 0..4 * self.wave as usize {
                self.add_raider(self.village.gates[index % self.village.gates.len()])?;
            }
        }
        Ok(())
    }

    /// Far more than a game ever has: 200 characters and 20,000 shots, all in view.
    pub fn flood(&mut self) -> Result {
        let corner = self.camera(self.hero.at).position;
        for index in 1..200 {
            let at = corner
                + self.view * DVec2::new(f64::from(index * 61 % 200), f64::from(index)) / 200.0;
            self.add_raider(at)?;
            self.raiders[index as usize - 1].advance(
                at + 0.5,
                self.hero.at,
                f64::from(index) / 50.0,
                1.0,
            )?;
        }
        for index in 0..200 {
            let at = corner
                + self.view
                    * DVec2::new(
                        f64::from(index % 20 + 1) / 21.0,
                        f64::from(index / 20 + 1) / 11.0,
                    );
            let shot =
                Shot::new(self.orb[index as usize % 3]).at(at).velocity([12.0, 0.0]).life(30.0);
            self.orbs.spawn_all(self.time, shot.spiral(100, 2.4, -0.02))?;
        }
        Ok(())
    }

    fn add_raider(&mut self, at: DVec2) -> Result {
        let number = self.raiders.len() as u32;
        let mut outfit = self.wardrobe.random_outfit((self.wave * 1000 + number).into());
        outfit.set_dye("body", "moss")?;
        self.raiders.push(Fighter::new(outfit, at, 3, self.time + 2.0 + f64::from(number) * 0.3));
        Ok(())
    }

    fn move_hero(&mut self, controls: Controls, step: f64) -> Result {
        let to = self
            .village
            .walk(self.hero.at, controls.walk.as_dvec2().normalize_or_zero() * 70.0 * step);
        let target = self.camera(to).to_world(controls.pointer);
        self.hero.advance(to, target, self.time, step)?;
        if controls.fire && self.hero.fires(self.time, 0.16) {
            let velocity = (target - self.hero.chest()).normalize_or(DVec2::X) * 260.0;
            self.bolts.spawn(
                self.time,
                Shot::new(self.bolt).at(self.hero.chest()).velocity(velocity).life(1.2),
            )?;
        }
        Ok(())
    }

    fn move_raiders(&mut self, step: f64) -> Result {
        for (index, raider) in self.raiders.iter_mut().enumerate() {
            // Each closes in to its own distance, and then circles.
            let (toward, distance) = (self.hero.at - raider.at).normalize_and_length();
            let circling = toward.perp() * if index % 2 == 0 { 0.6 } else { -0.6 };
            let way = if distance > 60.0 + (index % 5) as f64 * 9.0 { toward } else { circling };
            let to =
                self.village.find_way(raider.at, way * (34.0 + (index % 7) as f64 * 3.0) * step);
            raider.advance(to, self.hero.chest(), self.time, step)?;
            if distance < 170.0 && raider.fires(self.time, 2.6) {
                let shot = Shot::new(self.orb[index % 3])
                    .at(raider.chest())
                    .velocity(toward * 48.0)
                    .life(6.0);
                match index % 3 {
                    0 => self.orbs.spawn_all(self.time, shot.fan(3, 0.6))?,
                    1 => self.orbs.spawn_all(self.time, shot.ring(4 + 2 * self.wave as usize))?,
                    _ => self.orbs.spawn_all(self.time, shot.burst(3, 0.25))?,
                };
            }
        }
        Ok(())
    }

    fn resolve_hits(&mut self, sweep: Sweep) -> Result {
        for pool in [&mut self.bolts, &mut self.orbs] {
            for hit in self.village.cover.sweep(pool, sweep)? {
                pool.remove(hit.shot);
            }
        }

        // Bolts must touch a raider's very pixels. The hero is given a smaller, kinder circle.
        self.bodies.clear();
        for raider in &mut self.raiders {
            self.bodies.add_character(raider.sprite(self.time, 0.0), &mut raider.character)?;
        }
        for hit in self.bodies.sweep(&self.bolts, sweep.radius(1.5))? {
            self.bolts.remove(hit.shot);
            self.raiders[hit.target].hit(self.time);
        }
        let before = self.raiders.len();
        self.raiders.retain(|raider| raider.health > 0);
        self.score += 100 * (before - self.raiders.len()) as u32;

        self.bodies.clear();
        self.bodies.add_circle(self.hero.chest(), 3.0)?;
        for hit in self.bodies.sweep(&self.orbs, sweep.radius(2.0))? {
            self.orbs.remove(hit.shot);
            if self.ended.is_none() && self.time > self.hero.hurt + MERCY {
                self.hero.hit(self.time);
            }
        }
        Ok(())
    }
}
