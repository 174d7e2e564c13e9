//! All that stands still in the glade: its ground, its ruin, its trees and houses, and their lights.

use std::time::Duration;

use quarrel::*;

use super::super::asset;
use super::{GROUND, STANDING};

/// Grass, `.` earth, `:` cobbles, `#` wall, `-` bank and `~` water.
const PLAN: [&str; 20] = [
    "                                  ",
    "                                  ",
    "                         ## ###   ",
    "                        :#:::::#  ",
    "                        :#:::::#  ",
    "                       ::::::#::: ",
    "      ..............   ::#::::::: ",
    "      ...............  ::#:::::#  ",
    "          ............:::::::::#  ",
    "          ............:::#:::::#  ",
    "......................  :##:#:##  ",
    "......................  ::::::::  ",
    "          ............   ::::: :  ",
    "           ..........             ",
    "            ........              ",
    "              ..       -----------",
    "              ..       ~~~~~~~~~~~",
    "              ..       ~~~~~~~~~~~",
    "              ..       ~~~~~~~~~~~",
    "              ..       ~~~~~~~~~~~",
];
const TILE: i32 = 16;
pub const EXTENT: DVec2 =
    DVec2::new((PLAN[0].len() as i32 * TILE) as f64, (PLAN.len() as i32 * TILE) as f64);

// Frames of town.png, and of town-tall.png.
const EARTH: u32 = 8;
const EDGE: u32 = 10;
const COBBLES: u32 = 14;
const OUTER_CORNER: u32 = 16;
const INNER_CORNER: u32 = 20;
const WATER: usize = 24;
const BANK: usize = 26;
const WALL: u32 = 28;
const WELL: usize = 2;
const LAMP: usize = 3;
const STALL: usize = 4;
const COTTAGE: usize = 5;

// Where things stand.
const COTTAGES: [[i32; 2]; 4] = [[70, 122], [122, 94], [180, 92], [294, 92]];
const LAMPS: [[i32; 2]; 3] = [[78, 200], [236, 92], [264, 276]];
#[rustfmt::skip]
const TREES: [[i32; 2]; 26] = [
    [18, 70], [48, 52], [84, 46], [142, 44], [208, 42], [262, 40], [334, 56], [360, 84], [20, 128], [38, 160],
    [24, 240], [58, 262], [30, 300], [98, 286], [132, 254], [150, 312], [190, 290], [78, 328], [312, 300],
    [356, 292], [366, 250], [526, 216], [534, 64], [400, 36], [470, 30], [292, 334],
];
/// Each after its frame of town.png.
#[rustfmt::skip]
const THINGS: [(usize, [i32; 2]); 14] = [
    (30, [340, 104]), (31, [326, 100]), (31, [146, 96]), (39, [208, 94]), (39, [264, 94]), (38, [106, 156]),
    (32, [52, 222]), (33, [68, 222]), (33, [84, 222]), (34, [100, 222]), (36, [432, 228]), (37, [500, 226]),
    (36, [176, 246]), (37, [318, 232]),
];

pub struct Glade {
    map: Tilemap,
    walls: Walls,
    props: Batch,
    /// The light of a window on the ground.
    pane: Sprite,
}

/// The plan's character for a cell. Beyond its edge, the edge goes on.
fn planned(cell: IVec2) -> u8 {
    let row = PLAN[cell.y.clamp(0, PLAN.len() as i32 - 1) as usize].as_bytes();
    row[cell.x.clamp(0, row.len() as i32 - 1) as usize]
}

/// The tile for a cell of earth, if it has grass beside it.
fn earth_at(cell: IVec2) -> Option<u32> {
    let is_grass = |way: IVec2| planned(cell + way) == b' ';
    let sides = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];
    let corners = [[-1, -1], [1, -1], [-1, 1], [1, 1]].map(IVec2::from);
    let outer = corners.iter().position(|way| is_grass(way.with_x(0)) && is_grass(way.with_y(0)));
    let (side, inner) =
        (sides.into_iter().position(is_grass), corners.into_iter().position(is_grass));
    let choices = [(OUTER_CORNER, outer), (EDGE, side), (INNER_CORNER, inner)];
    choices.into_iter().find_map(|(first, which)| Some(first + which? as u32))
}

impl Glade {
    pub fn new(atlas: &Atlas, random: &mut fastrand::Rng) -> Result<Self> {
        let small = |art: Art| atlas.add(&art.cut(Grid::new([16, 16]))?.with_pivot([8.0, 16.0]));
        let large = |art: Art| atlas.add(&art.cut(Grid::new([32, 48]))?.with_pivot([16.0, 48.0]));
        let (tiles, tall) = (small(asset!("town.png")?)?, large(asset!("town-tall.png")?)?);
        atlas.set_normals(tiles.frames(), small(asset!("town-normals.png")?)?.frames())?;
        atlas.set_glow(tall.frames(), large(asset!("town-tall-glow.png")?)?.frames())?;

        let mut map = Tilemap::new(atlas, [TILE as u32; 2])?;
        map.add_sheet(&tiles)?;
        let mut rippling = |first: usize| {
            let steps =
                [first, first + 1].map(|index| (tiles.frames()[index], Duration::from_millis(600)));
            map.add_kind(Animation::new(steps, Direction::Forward, None)?)
        };
        let (bank, water) = (rippling(BANK)?, rippling(WATER)?);
        let mut add_layer = |name: &str, tint: u32| {
            map.add_layer(MapLayer { layer: GROUND, tint: Color::hex(tint), ..MapLayer::new(name) })
        };
        let [ground, floor, ruin] = [
            add_layer("ground", 0xe0e0e0),
            add_layer("floor", 0x9898a8),
            add_layer("ruin", 0xffffff),
        ];
        for cell in Rect::new(0, 0, PLAN[0].len() as u32, PLAN.len() as u32).pixels() {
            let (layer, id) = match planned(cell) {
                b'.' => (ground, earth_at(cell).unwrap_or(EARTH + random.u32(..2))),
                b':' => (floor, COBBLES + u32::from(random.u32(..3) == 0)),
                b'#' => (ruin, WALL + u32::from(random.u32(..3) == 0)),
                b'-' => (ground, bank),
                b'~' => (ground, water),
                _ => (ground, random.u32(..20).saturating_sub(12)),
            };
            map.set(layer, cell, Tile::new(id))?;
        }

        let mut props = Batch::new(atlas);
        let mut put = |frame: Frame, at: [i32; 2]| {
            props.add(Sprite::new(frame).at(IVec2::from(at)).casts(true))
        };
        COTTAGES.into_iter().try_for_each(|at| put(tall.frame(COTTAGE)?, at))?;
        LAMPS.into_iter().try_for_each(|at| put(tall.frame(LAMP)?, at))?;
        TREES
            .into_iter()
            .try_for_each(|at| put(tall.frame(usize::from(random.u32(..3) != 0))?, at))?;
        THINGS.into_iter().try_for_each(|(frame, at)| put(tiles.frame(frame)?, at))?;
        put(tall.frame(WELL)?, [136, 152])?;
        put(tall.frame(STALL)?, [352, 214])?;

        let pane = Image::from_fn([24, 26], |at| {
            let across = (f64::from(at.x) - 11.5).abs() / (4.0 + f64::from(at.y) * 0.3);
            let is_bar = across < 0.12 || (10..12).contains(&at.y);
            Color::WHITE.with_alpha(if across < 1.0 && !is_bar { 255 - 8 * at.y as u8 } else { 0 })
        })?;
        let pane = Sprite::new(atlas.add_frame(&pane.into(), 0.0)?).pivot([12.0, 0.0]);
        Ok(Self { walls: map.walls(ruin)?, map, props, pane })
    }

    /// Whether feet can stand there.
    pub fn is_open(&self, at: DVec2) -> bool {
        at == at.clamp(DVec2::ZERO, EXTENT) && b" .:".contains(&planned(self.map.cell_at(at)))
    }

    pub fn draw(&self, scene: &mut Scene, time: f64) -> Result {
        scene.draw_map(&self.map, [0.0, 0.0], time)?;
        scene.draw_walls(&self.walls, [0.0, 0.0])?;
        scene.draw_batch(&self.props, STANDING)?;
        let warm = Color::hex(0xffa850);
        for at in LAMPS.map(IVec2::from) {
            scene.draw_light(
                Light::new(76.0).at(at).color(warm).height(30.0).intensity(1.15).softness(4.0),
            )?;
        }
        for window in COTTAGES.map(|at| IVec2::from(at) + IVec2::new(6, 3)) {
            scene.draw_light(
                Light::shaped(self.pane.at(window).tint(warm)).diffuse(true).intensity(0.7),
            )?;
            scene.draw_light(
                Light::new(30.0).at(window).color(warm).intensity(0.5).shadows(false),
            )?;
        }
        Ok(())
    }
}
