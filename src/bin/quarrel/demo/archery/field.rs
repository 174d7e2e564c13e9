//! The scenery.

use quarrel::*;

use super::{SIZE, asset, layer, sheet};

/// Pixels from one end of the field to the other.
pub const WIDTH: f64 = 960.0;
/// The y of the grass.
pub const GROUND: f64 = 238.0;
/// The y of a platform's deck.
pub const DECK: f64 = GROUND - 36.0;
/// The x of each platform.
pub const PLATFORMS: [f64; 3] = [215.0, 440.0, 760.0];
pub const NIGHT: Color = Color::hex(0x2c1d3d);

/// Each prop's frame and x.
const PROPS: [(usize, f64); 15] = [
    (0, 14.0),
    (5, 42.0),
    (3, 160.0),
    (4, 262.0),
    (6, 318.0),
    (2, 478.0),
    (1, 520.0),
    (3, 570.0),
    (6, 640.0),
    (4, 700.0),
    (5, 800.0),
    (0, 850.0),
    (3, 880.0),
    (1, 925.0),
    (2, 952.0),
];

pub struct Field {
    /// Each strip that repeats across the distance, with its y, layer and parallax.
    distance: [(Frame, f64, i32, f64); 3],
    ground: Sheet,
    props: Vec<Sprite>,
}

impl Field {
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let strip = |art: Art| atlas.add(&art.with_pivot([0.0, 0.0]))?.frame(0);
        let art = sheet(atlas, asset!("props.png")?, [32, 48], [16.0, 48.0])?;
        let prop =
            |(frame, x)| Ok(Sprite::new(art.frame(frame)?).at([x, GROUND]).layer(layer::PROPS));
        Ok(Self {
            distance: [
                (strip(asset!("sky.png")?)?, 0.0, layer::SKY, 0.0),
                (strip(asset!("hills.png")?)?, 128.0, layer::HILLS, 0.15),
                (strip(asset!("forest.png")?)?, 176.0, layer::FOREST, 0.45),
            ],
            ground: sheet(atlas, asset!("ground.png")?, [16, 16], [0.0, 0.0])?,
            props: PROPS
                .into_iter()
                .chain(PLATFORMS.map(|x| (7, x)))
                .map(prop)
                .collect::<Result<_>>()?,
        })
    }

    /// Adds the props and the ground, and gives the ground's number.
    pub fn add_targets(&self, targets: &mut Targets) -> Result<usize> {
        self.props.iter().try_for_each(|&prop| targets.add_sprite(prop).map(drop))?;
        targets.add_box([-WIDTH, GROUND + 1.0], [2.0 * WIDTH, 2.0 * GROUND])
    }

    /// This sets up the layers, so it is the frame's first draw.
    pub fn draw(&self, scene: &mut Scene) -> Result {
        scene.set_background(NIGHT);
        scene.set_layer(layer::ARMIES, Layer::parallax(0.2))?;
        for (.., layer, factor) in self.distance {
            scene.set_layer(layer, Layer::parallax(factor))?;
        }
        for (frame, y, layer, _) in self.distance {
            for x in [0, SIZE.x] {
                scene.draw(Sprite::new(frame).at([x.into(), y]).layer(layer))?;
            }
        }
        let mut rng = fastrand::Rng::with_seed(3);
        for x in (0..WIDTH as u32).step_by(16) {
            for (first, y) in [(0, GROUND), (4, GROUND + 16.0)] {
                let frame =
                    self.ground.frame(first + [0, 1, 0, 1, 0, 2, 3][rng.u8(..7) as usize])?;
                scene.draw(Sprite::new(frame).at([x.into(), y]).layer(layer::GROUND))?;
            }
        }
        self.props.iter().try_for_each(|&prop| scene.draw(prop))
    }
}

/// The y that something at `at` would land on.
pub fn floor_under(at: DVec2) -> f64 {
    let over_a_deck = at.y <= DECK && PLATFORMS.iter().any(|x| (at.x - x).abs() < 18.0);
    if over_a_deck { DECK } else { GROUND }
}
