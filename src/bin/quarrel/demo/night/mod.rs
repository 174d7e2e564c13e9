//! A dance round a bonfire by moonlight, a haunted ruin, and a hero with a lantern.

mod fires;
mod glade;

use std::f64::consts::TAU;

use fires::Fires;
use glade::{EXTENT, Glade};
use quarrel::*;

use super::creator::clothes;
use super::{Action, Intent, Listing, SIZE, Setup, Stage, asset};

pub const LISTING: Listing = Listing {
    name: "night",
    about: "Lights, shadows and normal maps, all on the pixel grid, under a camera that glides between pixels.",
    hint: "The arrows walk. Click to shoot.",
    actions: &[STYLE, DAYLIGHT],
    sticks: &["Walk", "Shoot"],
    opens: None,
    start,
};
const STYLE: Action = Action::new(Key::Space, "Style");
const DAYLIGHT: Action = Action::new(Key::KeyL, "Daylight");

const GROUND: i32 = 0;
const STANDING: i32 = 1;
const AIR: i32 = 2;

const BONFIRE: DVec2 = DVec2::new(248.0, 168.0);
const RUIN: DVec2 = DVec2::new(444.0, 118.0);
const DANCERS: u32 = 9;
/// Each style's name, bands and dither.
const STYLES: [(&str, u32, f64); 3] =
    [("dithered", 20, 0.6), ("banded", 7, 0.0), ("smooth", 0, 0.0)];

struct Night {
    streamer: Streamer,
    glade: Glade,
    fires: Fires,
    dancers: Vec<Character>,
    wisp: Sprite,
    hero: Character,
    /// The hero's feet, and the way that his lantern points.
    at: DVec2,
    aim: DVec2,
    /// When he may next shoot.
    ready: f64,
    /// An index into [`STYLES`].
    style: usize,
    is_lit: bool,
    random: fastrand::Rng,
    unattended: bool,
}

fn start(setup: &Setup<'_>) -> Result<Box<dyn Stage>> {
    let (atlas, mut random) = (setup.atlas, fastrand::Rng::with_seed(15));
    let streamer = Streamer::new(atlas, 4 << 20);
    let wardrobe = clothes::open(&streamer)?;
    let shots = atlas.add(&asset!("shots.png")?.cut(Grid::new([16, 16]))?)?;
    Ok(Box::new(Night {
        glade: Glade::new(atlas, &mut random)?,
        fires: Fires::new(atlas)?,
        dancers: (0..DANCERS)
            .map(|_| Character::new(wardrobe.random_outfit(random.u64(..))))
            .collect(),
        wisp: Sprite::new(shots.frame(9)?).lit(false).layer(AIR),
        hero: Character::new(wardrobe.outfit("1-1-1.2-1-1.2-1.1-1.2-0-3")?),
        at: stroll(0.0),
        aim: DVec2::NEG_X,
        ready: 0.0,
        style: 0,
        is_lit: true,
        streamer,
        random,
        unattended: true,
    }))
}

fn unit(angle: f64) -> DVec2 {
    DVec2::new(libm::cos(angle), libm::sin(angle))
}

/// Where the hero walks when left to himself: round the edge of the square.
fn stroll(time: f64) -> DVec2 {
    BONFIRE + unit(time * 0.2 + 0.9) * DVec2::new(104.0, 66.0)
}

impl Stage for Night {
    fn update(&mut self, host: &mut Host, intent: &Intent) -> Result {
        let (unattended, time, before) = (intent.is_unattended(), host.time(), self.at);
        if unattended {
            self.at = stroll(time);
            self.aim =
                (self.at - BONFIRE).normalize().rotate(unit(0.9 + 0.6 * libm::sin(time * 0.8)));
        } else {
            let stride = intent.steer().clamp_length_max(1.0) * 64.0 * host.step();
            for step in [stride.with_y(0.0), stride.with_x(0.0)] {
                self.at += step * f64::from(self.glade.is_open(self.at + step));
            }
            let pointed = intent.pointer().map(|at| self.camera().to_world(at) - self.at);
            self.aim = intent.aim().or(pointed).unwrap_or(stride).normalize_or(self.aim);
        }
        self.hero.face(self.aim);
        self.hero.play(if self.at == before { "stand" } else { "walk" }, time)?;
        if (intent.is_firing() || unattended && time % 9.0 > 8.5) && time >= self.ready {
            self.ready = time + 0.12;
            self.fires.shoot(time, self.at - DVec2::Y * 8.0, self.aim)?;
        }
        if intent.asks(STYLE) {
            self.style = (self.style + 1) % STYLES.len();
        }
        self.is_lit ^= intent.asks(DAYLIGHT);
        self.unattended = unattended;
        self.fires.feed(time, &mut self.random)
    }

    fn draw(&mut self, scene: &mut Scene, host: &Host) -> Result {
        let (time, (_, bands, dither)) = (host.time(), STYLES[self.style]);
        clothes::stream(&self.streamer, self.unattended)?;
        let moon = Sun::new(0.75, 0.55).color(Color::hex(0x1c2848));
        let night = Lighting::new(Color::hex(0x282464)).sun(moon).top_down(true).bevel(STANDING, 3);
        // With nothing brighter or darker than white, the art shows as it was drawn.
        let day = Lighting::new(Color::WHITE).brightest(1.0);
        scene.set_lighting(if self.is_lit { night.bands(bands).dither(dither) } else { day })?;
        scene.set_layer(STANDING, Layer::Y_SORTED)?;
        scene.set_camera(self.camera())?;

        self.glade.draw(scene, time)?;
        self.fires.draw(scene, time)?;
        for (index, dancer) in (0..).zip(&mut self.dancers) {
            let way = unit(time * 0.35 + TAU * f64::from(index) / f64::from(DANCERS));
            dancer.face(way.perp() - way * 0.5);
            dancer.play("walk", time * 0.8 + f64::from(index))?;
            let at = BONFIRE + way * DVec2::new(50.0, 36.0);
            scene.draw_character(dancer.sprite().at(at).layer(STANDING).casts(true), dancer)?;
        }

        let wisp = RUIN + DVec2::new(libm::sin(time * 0.6) * 14.0, libm::sin(time * 0.9) * 12.0);
        scene.draw(self.wisp.at(wisp - DVec2::Y * 6.0))?;
        scene.draw_light(
            Light::new(170.0)
                .at(wisp)
                .color(Color::hex(0x38b8ff))
                .falloff(Falloff::Sharp)
                .intensity(2.6)
                .softness(2.0),
        )?;

        let hero = self.hero.sprite().at(self.at).layer(STANDING).followed(true).casts(true);
        scene.draw_character(hero, &mut self.hero)?;
        let lantern =
            Light::new(140.0).at(self.at + self.aim * 5.0).color(Color::hex(0xffd8a8)).height(50.0);
        scene.draw_light(
            lantern.cone(libm::atan2(self.aim.y, self.aim.x), 0.9).intensity(1.2).softness(2.0),
        )?;
        scene.draw_light(Light::new(26.0).at(self.at).color(Color::hex(0xfff0c0)).intensity(0.3))
    }

    fn status(&self) -> String {
        if self.is_lit { format!("{} light", STYLES[self.style].0) } else { "daylight".into() }
    }
}

impl Night {
    /// It drifts with the hero, from one end of the glade to the other.
    fn camera(&self) -> Camera {
        Camera::gliding(self.at / EXTENT * (EXTENT - SIZE.as_dvec2()))
    }
}
