//! The town's plan: a grid of streets round a cobbled square.

use std::time::Duration;

use quarrel::*;

use super::super::asset;

const TILE: i32 = 16;
/// Tiles from one street to the next, and across a street.
const PITCH: IVec2 = IVec2::new(16, 10);
const STREET: i32 = 3;
pub const BLOCKS: IVec2 = IVec2::new(5, 5);
/// The block that is the square.
pub const SQUARE: IVec2 = IVec2::new(2, 2);
/// The crossings at the blocks' corners.
pub const CROSSINGS: Rect = Rect::new(0, 0, BLOCKS.x as u32 + 1, BLOCKS.y as u32 + 1);
/// Tiles beyond the outer streets.
const VERGE: i32 = 3;

// Frames of town.png, and of town-tall.png.
const PATH: u32 = 8;
/// Path with grass to the north, and then to the east, south and west.
const EDGE: u32 = 10;
const COBBLES: u32 = 14;
/// Path with grass to the north-west, and then to the north-east, south-west and south-east.
const CORNER: u32 = 20;
const WATER: usize = 24;
const BANK: usize = 26;
const WELL: usize = 2;
const LAMP: usize = 3;
const STALL: usize = 4;
const COTTAGE: usize = 5;

pub struct Streets {
    pub ground: Tilemap,
    /// Each with where it stands.
    pub props: Vec<(Frame, IVec2)>,
}

/// The middle of a crossing, in pixels.
pub fn crossing(which: IVec2) -> DVec2 {
    (which * PITCH * TILE + STREET * TILE / 2).as_dvec2()
}

/// In tiles.
fn extent() -> Rect {
    Rect { min: IVec2::ZERO, max: BLOCKS * PITCH + STREET }.grown(VERGE)
}

/// In pixels.
pub fn bounds() -> Rect {
    Rect { min: extent().min * TILE, max: extent().max * TILE }
}

fn is_paved(cell: IVec2) -> bool {
    cell.rem_euclid(PITCH).min_element() < STREET || cell.div_euclid(PITCH) == SQUARE
}

fn ground_at(cell: IVec2, random: &mut fastrand::Rng) -> u32 {
    let grass_towards = |ways: [[i32; 2]; 4]| {
        (0..).zip(ways).find(|&(_, way)| !is_paved(cell + IVec2::from(way))).map(|found| found.0)
    };
    if !is_paved(cell) {
        random.u32(..16).saturating_sub(8)
    } else if cell.rem_euclid(PITCH).min_element() >= STREET {
        COBBLES + u32::from(random.u32(..6) == 0)
    } else if let Some(side) = grass_towards([[0, -1], [1, 0], [0, 1], [-1, 0]]) {
        EDGE + side
    } else {
        let corner = grass_towards([[-1, -1], [1, -1], [-1, 1], [1, 1]]);
        corner.map_or_else(|| PATH + random.u32(..2), |corner| CORNER + corner)
    }
}

impl Streets {
    pub fn new(atlas: &Atlas, random: &mut fastrand::Rng) -> Result<Self> {
        let tiles = asset!("town.png")?.cut(Grid::new([16, 16]))?.with_pivot([8.0, 16.0]);
        let tall = asset!("town-tall.png")?.cut(Grid::new([32, 48]))?.with_pivot([16.0, 48.0]);
        let (tiles, tall) = (atlas.add(&tiles)?, atlas.add(&tall)?);
        let mut ground = Tilemap::new(atlas, [16, 16])?;
        ground.add_sheet(&tiles)?;
        let layer = ground.add_layer(MapLayer::new("ground"));
        for cell in extent().pixels() {
            ground.set(layer, cell, Tile::new(ground_at(cell, random)))?;
        }
        let mut rippling = |first: usize| {
            let steps = tiles.frames()[first..][..2]
                .iter()
                .map(|&frame| (frame, Duration::from_millis(500)));
            ground.add_kind(Animation::new(steps, Direction::Forward, None)?)
        };
        let (bank, water) = (rippling(BANK)?, rippling(WATER)?);

        let mut props = Vec::new();
        for block in Rect::new(0, 0, BLOCKS.x as u32, BLOCKS.y as u32).pixels() {
            // A block is 208 by 112 pixels.
            let first = block * PITCH + STREET;
            let mut put =
                |frame: Frame, x: i32, y: i32| props.push((frame, first * TILE + IVec2::new(x, y)));
            for x in [6, 202] {
                put(tall.frame(LAMP)?, x, 108);
            }
            if block == SQUARE {
                // Clear of the diagonals, along which people cross.
                for (frame, x, y) in [(STALL, 86, 22), (STALL, 122, 22), (WELL, 104, 112)] {
                    put(tall.frame(frame)?, x, y);
                }
                continue;
            }
            let pond = (block.x + 2 * block.y) % 5 == 0;
            for lot in 0..5 {
                let frame = if pond || random.u32(..4) == 0 { random.usize(..2) } else { COTTAGE };
                put(tall.frame(frame)?, 24 + lot * 40, 44 + random.i32(0..6));
            }
            if pond {
                for cell in Rect::new(3, 4, 7, 2).pixels() {
                    ground.set(
                        layer,
                        first + cell,
                        Tile::new(if cell.y == 4 { bank } else { water }),
                    )?;
                }
                continue;
            }
            for post in 0..9 {
                put(
                    tiles.frame(33 + usize::from(post == 8) - usize::from(post == 0))?,
                    40 + post * 16,
                    104,
                );
            }
            for plot in 0..6 {
                let thing = [30, 31, 36, 36, 37, 39, 39][random.usize(..7)];
                put(
                    tiles.frame(thing)?,
                    24 + plot * 30 + random.i32(0..12),
                    68 + random.i32(0..16),
                );
            }
        }
        Ok(Self { ground, props })
    }
}
