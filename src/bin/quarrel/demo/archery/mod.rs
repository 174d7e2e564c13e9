//! An archer against goblins at dusk, while two far armies darken the sky.

mod actor;
mod armies;
mod arrows;
mod controls;
mod field;
mod goblins;

use quarrel::ballistics::{Aim, Trajectory};
use quarrel::*;

use super::{Intent, Listing, SIZE, Setup, Stage, asset, grouped};
use actor::Actor;
use armies::Armies;
use arrows::{Arrows, Side};
use controls::{Controls, FEWER, JUMP, MORE, Wish};
use field::Field;
use goblins::Goblins;

pub const LISTING: Listing = Listing {
    name: "archery",
    about: "Thousands of arrows, each turned along its path and tested against its targets' own pixels.",
    hint: "A and D run. Click to fire.",
    actions: &[JUMP, FEWER, MORE],
    sticks: &["Run", "Fire"],
    opens: None,
    start,
};

/// Pixels a second squared, for arrows.
const GRAVITY: f64 = 240.0;
/// Arrows in one volley, at each level.
const VOLLEYS: [u32; 7] = [1, 6, 32, 120, 500, 1500, 4000];
/// Seconds between volleys.
const RELOAD: f64 = 0.25;

/// Layers, from the back.
mod layer {
    pub const SKY: i32 = 0;
    pub const HILLS: i32 = 1;
    pub const ARMIES: i32 = 2;
    pub const FOREST: i32 = 3;
    pub const PROPS: i32 = 4;
    pub const STUCK: i32 = 5;
    pub const GROUND: i32 = 6;
    pub const ARROWS: i32 = 7;
    pub const ACTORS: i32 = 8;
    pub const EFFECTS: i32 = 9;
}

struct Archery {
    field: Field,
    armies: Armies,
    arrows: Arrows,
    goblins: Goblins,
    controls: Controls,
    targets: Targets,
    archer: Actor,
    /// A dot of an aim preview.
    dot: Frame,
    /// Where the next volley would go.
    aim: Option<Trajectory>,
    level: usize,
    reloaded: f64,
    camera: f64,
    /// Seconds since the stage began.
    now: f64,
}

fn start(&Setup { atlas, .. }: &Setup<'_>) -> Result<Box<dyn Stage>> {
    let bow = sheet(atlas, asset!("bow.png")?, [16, 16], [6.0, 8.0])?;
    let body = |art: Art| sheet(atlas, art, [24, 24], [12.0, 24.0]);
    let mut stage = Archery {
        field: Field::new(atlas)?,
        armies: Armies::new(atlas)?,
        arrows: Arrows::new(atlas)?,
        goblins: Goblins::new(&body(asset!("goblin.png")?)?, &bow),
        controls: Controls::new(),
        targets: Targets::new(atlas)?,
        archer: Actor::new(&body(asset!("archer.png")?)?, &bow, [70.0, field::GROUND]),
        dot: atlas.add_frame(&Image::from_fn([2, 2], |_| Color::WHITE)?.into(), 0.0)?,
        aim: None,
        level: 2,
        reloaded: 0.0,
        camera: 0.0,
        now: 0.0,
    };
    // The battle is under way in the very first frame.
    while stage.now < 1.0 {
        stage.advance(&stage.script(), 1.0 / 60.0)?;
    }
    Ok(Box::new(stage))
}

fn sheet(atlas: &Atlas, art: Art, cell: [u32; 2], pivot: [f64; 2]) -> Result<Sheet> {
    atlas.add(&art.cut(Grid::new(cell))?.with_pivot(pivot))
}

impl Archery {
    fn script(&self) -> Wish {
        Wish::scripted(self.now, self.archer.at.x - self.camera)
    }

    fn advance(&mut self, wish: &Wish, step: f64) -> Result {
        let then = self.now;
        self.now += step;
        self.strike(Side::Archer, then)?;
        self.strike(Side::Goblins, then)?;
        self.steer(wish, step)?;
        self.goblins.update(self.now, step, &self.archer, &mut self.arrows)?;
        self.armies.update(self.now)
    }

    fn steer(&mut self, wish: &Wish, step: f64) -> Result {
        self.level = self.level.saturating_add_signed(wish.more).min(VOLLEYS.len() - 1);
        self.archer.advance(wish.run * 95.0, wish.jump, step);
        let width = f64::from(SIZE.x);
        let ahead = self.archer.at.x - width * if self.archer.faces_left() { 0.6 } else { 0.25 };
        self.camera += (ahead.clamp(0.0, field::WIDTH - width) - self.camera) * 1.5 * step;

        // The arc passes through the pointer: at its apex if that is high, and flatter if it is far.
        let (hand, target) = (self.archer.hand(), wish.aim + DVec2::X * self.camera);
        let rise = (2.0 * (hand.y - target.y).clamp(0.0, 300.0) / GRAVITY).sqrt();
        let seconds = rise.max(hand.distance(target) / 380.0).max(0.05);
        let through = Aim::new(hand, target).gravity(GRAVITY).in_time(seconds);
        self.aim = through
            .and_then(|arc| Trajectory::landing(hand, arc.velocity, GRAVITY, field::GROUND))
            .ok();
        let Some(aim) = self.aim else { return Ok(()) };
        self.archer.point_bow(aim.velocity, self.now > self.reloaded - RELOAD / 2.0);
        if wish.fire && self.now >= self.reloaded {
            self.reloaded = self.now + RELOAD;
            self.arrows.volley(self.now, aim, VOLLEYS[self.level])?;
        }
        Ok(())
    }

    /// Lands the arrows that one side has had in the air since `then`.
    fn strike(&mut self, side: Side, then: f64) -> Result {
        let mut victims: Vec<&mut Actor> = match side {
            Side::Archer => self.goblins.actors().collect(),
            Side::Goblins => vec![&mut self.archer],
        };
        self.targets.clear();
        for victim in &victims {
            self.targets.add_sprite(victim.body(self.now))?;
        }
        let ground = self.field.add_targets(&mut self.targets)?;
        for hit in self.targets.sweep(self.arrows.flying(side), Sweep::new(then, self.now))? {
            match victims.get_mut(hit.target) {
                Some(victim) => self.arrows.wound(side, hit, victim)?,
                None => self.arrows.stick(side, hit, hit.target == ground)?,
            }
        }
        Ok(())
    }

    /// Dots that march along the rest of an arc, of which `flown` seconds are behind.
    fn draw_arc(&self, scene: &mut Scene, arc: Trajectory, flown: f64, color: Color) -> Result {
        const APART: f64 = 0.07;
        let times = (0..).map(|dot| (f64::from(dot) + (self.now * 3.0).fract()) * APART);
        let dot = Sprite::new(self.dot).tint(color).outline(field::NIGHT).layer(layer::ARROWS);
        (times.take_while(|&time| time < arc.duration).filter(|&time| time > flown + APART))
            .try_for_each(|time| scene.draw(dot.at(arc.position(time))))
    }
}

impl Stage for Archery {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result {
        let wish = match intent.is_unattended() {
            true => self.script(),
            false => self.controls.read(intent, self.archer.hand() - DVec2::X * self.camera),
        };
        self.advance(&wish, host.step())
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        let time = self.now + host.between() * host.step();
        scene.set_camera(Camera::at([self.camera, 0.0]))?;
        self.field.draw(scene)?;
        self.armies.draw(scene, time)?;
        if let Some(aim) = self.aim.filter(|_| self.now > self.reloaded + RELOAD) {
            self.draw_arc(scene, aim, 0.0, Color::hex(0xfff4d6))?;
        }
        self.arrows.draw(scene, time)?;
        for (arc, flown) in self.goblins.arcs(self.now) {
            self.draw_arc(scene, arc, flown, Color::hex(0xb0d265))?;
        }
        self.goblins.actors().try_for_each(|goblin| goblin.draw(scene, self.now))?;
        self.archer.draw(scene, self.now)
    }

    fn status(&self) -> String {
        let arrows = self.arrows.in_the_air(self.now) + self.armies.in_the_air(self.now);
        let (volley, felled) = (grouped(VOLLEYS[self.level] as usize), self.goblins.felled());
        let goblins = if felled == 1 { "goblin" } else { "goblins" };
        format!("{} arrows, {volley} to a volley, {felled} {goblins} down", grouped(arrows))
    }
}
