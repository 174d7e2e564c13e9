//! The evening's light: a low sun that sets as the waves go by, street lamps and windows.

use quarrel::*;

use super::village::Village;
use super::waves::WAVES;
use super::{ACTORS, SHOTS, asset};

/// The first tile of the map's set of tall things, and the lamp post among them.
const TALL: u32 = 40;
const LAMP: u32 = TALL + 3;

pub struct Dusk {
    /// The village's props, as far as they block light.
    casters: Batch,
    lamps: Vec<Light>,
}

impl Dusk {
    pub fn new(atlas: &Atlas, Village { map, props, .. }: &Village) -> Result<Self> {
        let glow = atlas.add(&Art::open(asset("town-tall-glow.png"))?.cut(Grid::new([32, 48]))?)?;
        let tall = (TALL..).map_while(|id| map.kind(id)).flat_map(|kind| kind.animation.frames());
        atlas.set_glow(&tall.collect::<Vec<_>>(), glow.frames())?;

        let lamp = Light::new(70.0).color(Color::hex(0xffb060)).intensity(0.7).softness(3.0);
        let posts =
            map.bounds().pixels().filter(|&cell| map.get(*props, cell) == Some(Tile::new(LAMP)));
        let lamps = posts.map(|cell| lamp.at(map.grid().center(cell) + DVec2::Y * 8.0)).collect();
        Ok(Self { casters: map.casters(*props, [0.0, 0.0])?, lamps })
    }

    /// It comes before the frame's other draws.
    pub fn draw(&self, scene: &mut Scene, wave: u32) -> Result {
        let late = f64::from(wave) / WAVES.len() as f64;
        let sun =
            Sun::new(0.55, 0.9 + late).color(Color::hex(0xb07040)).intensity(0.75 - 0.6 * late);
        let lighting = Lighting::new(Color::hex(0x484884)).sun(sun).top_down(true).unlit(SHOTS);
        scene.set_lighting(lighting.bands(12).dither(0.5))?;
        scene.draw_batch(&self.casters, ACTORS)?;
        self.lamps.iter().try_for_each(|&lamp| scene.draw_light(lamp))
    }
}
