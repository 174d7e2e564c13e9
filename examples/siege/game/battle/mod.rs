//! The rules. The same orders always give the same battle, on any machine.

mod flood;
mod hits;
mod moves;

use std::time::Duration;

use quarrel::*;

use super::asset;
use super::controls::Orders;
use super::fighter::Fighter;
use super::village::Village;
use super::waves::{WAVES, Wave};

const HERO: &str = "1-1-1.2-1-1.2-1.1-1.2-0-3";
pub const HEARTS: u32 = 5;
/// Seconds of quiet before each wave.
const LULL: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Won,
    Lost,
}

struct Raider {
    fighter: Fighter,
    /// Its place in its wave, which decides its ways.
    number: usize,
}

pub struct Battle {
    village: Village,
    streamer: Streamer,
    wardrobe: Wardrobe,
    /// The canvas's size.
    view: DVec2,
    hero: Fighter,
    /// The direction in which the hero aims.
    aim: DVec2,
    raiders: Vec<Raider>,
    /// Raiders who have just been beaten.
    fallen: Vec<Fighter>,
    /// The hero's shots, the raiders', and what flies from a hit.
    bolts: Pool,
    orbs: Pool,
    sparks: Pool,
    bolt: Look,
    orb: [Look; 3],
    spark: Look,
    bodies: Targets,
    /// It stands still in a pause, and never goes back.
    time: f64,
    /// It counts from 1, and is 0 before the battle.
    wave: u32,
    wave_began: f64,
    /// How many of the wave's raiders have come.
    arrived: u32,
    score: u32,
    outcome: Option<(Outcome, f64)>,
}

impl Battle {
    pub fn new(atlas: &Atlas, view: UVec2) -> Result<Self> {
        let streamer = Streamer::new(atlas, 16 << 20);
        let wardrobe = Wardrobe::open(&streamer, asset("wardrobe/wardrobe.json"))?;
        let village = Village::open(atlas)?;
        let shots = atlas.add(&Art::open(asset("shots.png"))?.cut(Grid::new([16, 16]))?)?;
        let burst = atlas.add(&Art::open(asset("sparks.png"))?.cut(Grid::new([8, 8]))?)?;
        let steps =
            burst.frames().iter().map(|&frame| (frame, Duration::from_secs_f64(hits::SPARK / 4.0)));
        let spark = Particle::new(burst.frame(0)?).animation(&Animation::new(
            steps,
            Direction::Forward,
            None,
        )?);
        let (mut bolts, mut sparks) = (Pool::new(atlas, 100)?, Pool::new(atlas, 200)?);
        let mut orbs = Pool::new(atlas, 50_000)?;
        let mut orb = |frame: usize, color: u32| {
            let halo = Light::new(11.0).color(Color::hex(color)).intensity(0.6).shadows(false);
            orbs.add_look(Particle::new(shots.frame(frame)?).light(halo))
        };
        Ok(Self {
            hero: Fighter::new(wardrobe.outfit(HERO)?, village.start, HEARTS, 0.0),
            aim: DVec2::Y,
            raiders: Vec::new(),
            fallen: Vec::new(),
            bolt: bolts.add_look(Sprite::new(shots.frame(2)?).rotation(Rotation::Clean))?,
            orb: [orb(8, 0xf06aa8)?, orb(9, 0x4fa8d4)?, orb(10, 0xf9c440)?],
            spark: sparks.add_look(spark)?,
            bodies: Targets::new(atlas)?,
            view: view.as_dvec2(),
            village,
            streamer,
            wardrobe,
            bolts,
            orbs,
            sparks,
            time: 0.0,
            wave: 0,
            wave_began: 0.0,
            arrived: 0,
            score: 0,
            outcome: None,
        })
    }

    /// Goes back to before the first wave.
    pub fn reset(&mut self) {
        let outfit = self.hero.character.outfit().clone();
        (self.hero, self.aim) = (Fighter::new(outfit, self.village.start, HEARTS, 0.0), DVec2::Y);
        (self.wave, self.score, self.outcome) = (0, 0, None);
        self.raiders.clear();
        self.fallen.clear();
        [&mut self.bolts, &mut self.orbs, &mut self.sparks].into_iter().for_each(Pool::clear);
    }

    /// Lets `step` seconds pass in which only shots move.
    pub fn wait(&mut self, step: f64) -> Result {
        let since = self.time;
        self.time += step;
        self.fallen.retain(|fighter| fighter.dissolved(self.time) < 1.0);
        self.resolve_hits(Sweep::new(since, self.time))
    }

    /// Plays `step` seconds.
    pub fn fight(&mut self, orders: Orders, step: f64) -> Result {
        self.wait(step)?;
        if self.outcome.is_some() {
            return Ok(());
        }
        self.move_hero(orders, step)?;
        self.move_raiders(step)?;
        match (self.hero.health, self.raiders_left()) {
            (0, _) => self.end(Outcome::Lost),
            (_, 0) if self.wave as usize == WAVES.len() => self.end(Outcome::Won),
            (_, 0) => {
                self.begin_wave();
                Ok(())
            }
            _ => self.let_raider_in(),
        }
    }

    fn end(&mut self, outcome: Outcome) -> Result {
        self.outcome = Some((outcome, self.time));
        if outcome == Outcome::Won {
            self.score += 500 * self.hero.health;
            self.orbs.clear();
        }
        let raiders = self.raiders.iter_mut().map(|raider| &mut raider.fighter);
        raiders.chain([&mut self.hero]).try_for_each(|fighter| fighter.halt(self.time))
    }

    fn begin_wave(&mut self) {
        (self.wave, self.wave_began, self.arrived) = (self.wave + 1, self.time, 0);
        self.hero.health = HEARTS.min(self.hero.health + 1);
        self.orbs.clear();
    }

    fn let_raider_in(&mut self) -> Result {
        let is_due = self.wave_age() >= LULL + self.plan().gap * f64::from(self.arrived);
        if is_due && self.raiders_to_come() > 0 {
            let gates = &self.village.gates;
            self.add_raider(gates[(self.arrived + self.wave) as usize % gates.len()])?;
        }
        Ok(())
    }

    fn add_raider(&mut self, at: DVec2) -> Result {
        let mut outfit = self.wardrobe.random_outfit((self.wave * 1000 + self.arrived).into());
        outfit.set_dye("body", "moss")?;
        let fighter = Fighter::new(outfit, at, self.plan().health, self.time);
        self.raiders.push(Raider { fighter, number: self.arrived as usize });
        self.arrived += 1;
        Ok(())
    }

    /// The present wave. A flood comes before the first, and takes the last.
    fn plan(&self) -> &'static Wave {
        &WAVES[(self.wave as usize).checked_sub(1).unwrap_or(WAVES.len() - 1)]
    }

    fn raiders_to_come(&self) -> u32 {
        if self.wave == 0 { 0 } else { self.plan().raiders - self.arrived }
    }

    pub fn raiders_left(&self) -> u32 {
        self.raiders_to_come() + self.raiders.len() as u32
    }

    pub fn set_view(&mut self, size: UVec2) {
        self.view = size.as_dvec2();
    }

    /// On the hero as far as the map allows, `ahead` seconds after the last update.
    pub fn camera(&self, ahead: f64) -> Camera {
        let (hero, room) =
            (self.hero.at + self.hero.velocity * ahead, self.village.size() - self.view);
        // A map that is smaller than the view lies in its middle.
        let middle = (room / 2.0).floor();
        Camera::gliding((hero - self.view / 2.0).clamp(middle.min(DVec2::ZERO), room.max(middle)))
    }

    /// Takes in the characters' art that has loaded.
    pub fn stream(&self) -> Result {
        self.streamer.update().into_iter().try_for_each(Err)
    }

    pub fn village(&self) -> &Village {
        &self.village
    }

    pub fn hero(&self) -> &Fighter {
        &self.hero
    }

    pub fn aim(&self) -> DVec2 {
        self.aim
    }

    pub fn raiders(&self) -> impl Iterator<Item = &Fighter> {
        self.raiders.iter().map(|raider| &raider.fighter)
    }

    /// The hero, and then all others who can be seen.
    pub fn cast_mut(&mut self) -> (&mut Fighter, impl Iterator<Item = &mut Fighter>) {
        let raiders = self.raiders.iter_mut().map(|raider| &mut raider.fighter);
        (&mut self.hero, raiders.chain(&mut self.fallen))
    }

    pub fn pools(&self) -> [&Pool; 3] {
        [&self.bolts, &self.orbs, &self.sparks]
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn wave(&self) -> u32 {
        self.wave
    }

    /// Seconds since the wave was called.
    pub fn wave_age(&self) -> f64 {
        self.time - self.wave_began
    }

    pub fn score(&self) -> u32 {
        self.score
    }

    /// How it ended, and when.
    pub fn outcome(&self) -> Option<(Outcome, f64)> {
        self.outcome
    }
}
