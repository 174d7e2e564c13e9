//! The scenes that are timed, as plain data. They are seeded, so every process makes the same ones.

use std::f32::consts::TAU;

use fastrand::Rng;

use super::art::{self, Picture};

/// The opaque colour that every frame starts from.
pub const BACKGROUND: [u8; 4] = [40, 56, 72, 255];
/// The tint that changes nothing.
pub const WHITE: [u8; 4] = [255; 4];

/// A frame that is flipped, then scaled, then turned, all about its centre.
#[derive(Clone, Copy)]
pub struct Sprite {
    /// An index into the workload's `frames`.
    pub frame: u16,
    pub flip_x: bool,
    /// Where the centre lands, in pixels, with y down. Both are whole numbers.
    pub at: [f32; 2],
    /// Radians, clockwise. It stays exactly 0 for a sprite that does not turn.
    pub angle: f32,
    pub scale: f32,
    /// Multiplies colour and alpha.
    pub tint: [u8; 4],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Opaque 16x16 arrows at random angles.
    Arrows,
    /// Arrows, each with a random opacity.
    TranslucentArrows,
    /// Figures of 8 to 128 texels, y-sorted. Some have soft shadows, and some are turned, scaled, flipped or tinted.
    Figures,
}

/// What a workload is made from.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub name: &'static str,
    pub style: Style,
    pub count: usize,
    /// The canvas, in pixels.
    pub size: [u32; 2],
}

pub const RECIPES: [Recipe; 5] = [
    Recipe { name: "light", style: Style::Arrows, count: 10_000, size: [640, 360] },
    Recipe { name: "dense", style: Style::Arrows, count: 100_000, size: [640, 360] },
    Recipe { name: "wide", style: Style::Arrows, count: 100_000, size: [1920, 1080] },
    Recipe { name: "glow", style: Style::TranslucentArrows, count: 10_000, size: [640, 360] },
    Recipe { name: "mixed", style: Style::Figures, count: 5_000, size: [1280, 720] },
];

pub struct Workload {
    pub name: &'static str,
    pub size: [u32; 2],
    /// Whether sprites are drawn in order of `at[1]`, and then of the list.
    pub y_sort: bool,
    /// Every side is even, so a frame's centre is a texel's corner.
    pub frames: Vec<Picture>,
    pub sprites: Vec<Sprite>,
    motions: Vec<Motion>,
}

/// A straight line that wraps around the canvas, and a steady spin. Rates are per step.
struct Motion {
    start: [f32; 2],
    velocity: [f32; 2],
    start_angle: f32,
    spin: f32,
}

impl Workload {
    pub fn new(Recipe { name, style, count, size }: Recipe) -> Self {
        let rng = &mut Rng::with_seed(1);
        let frames = if style == Style::Figures { figure_frames(rng) } else { vec![art::arrow()] };
        let arrow =
            Sprite { frame: 0, flip_x: false, at: [0.0; 2], angle: 0.0, scale: 1.0, tint: WHITE };
        let (sprites, motions) = (0..count)
            .map(|_| {
                let (sprite, turns) = match style {
                    Style::Arrows => (arrow, true),
                    Style::TranslucentArrows => {
                        (Sprite { tint: [255, 255, 255, rng.u8(1..)], ..arrow }, true)
                    }
                    Style::Figures => (figure_sprite(rng), rng.u8(..3) == 0),
                };
                let start = size.map(|side| rng.f32() * side as f32);
                let velocity = [(); 2].map(|()| rng.f32() * 4.0 - 2.0);
                let (start_angle, spin) =
                    if turns { (rng.f32() * TAU, rng.f32() * 0.1 - 0.05) } else { (0.0, 0.0) };
                (sprite, Motion { start, velocity, start_angle, spin })
            })
            .unzip();
        let mut workload =
            Self { name, size, y_sort: style == Style::Figures, frames, sprites, motions };
        workload.seek(0);
        workload
    }

    /// Puts every sprite where it is after this many steps.
    pub fn seek(&mut self, step: u32) {
        let time = step as f32;
        for (sprite, motion) in self.sprites.iter_mut().zip(&self.motions) {
            sprite.at = [0, 1].map(|axis| {
                let pixel = (motion.start[axis] + motion.velocity[axis] * time) as i32;
                pixel.rem_euclid(self.size[axis] as i32) as f32
            });
            sprite.angle = (motion.start_angle + motion.spin * time) % TAU;
        }
    }
}

/// The widths of figures in texels, each with how many sprites in 1,000 have it. As in a game, most are small.
const WIDTHS: [(u32, u32); 8] =
    [(8, 100), (16, 350), (24, 200), (32, 200), (48, 80), (64, 50), (96, 13), (128, 7)];
const FRAMES_PER_WIDTH: usize = 8;
const SCALES: [(f32, u32); 4] = [(1.0, 750), (2.0, 100), (1.5, 100), (0.75, 50)];
const TINTS: [([u8; 4], u32); 5] = [
    (WHITE, 700),
    ([255, 128, 128, 255], 100),
    ([144, 255, 160, 255], 75),
    ([150, 170, 255, 255], 75),
    ([255, 255, 255, 144], 50),
];

/// For each width: square, squat and tall figures, a quarter of them with a shadow.
fn figure_frames(rng: &mut Rng) -> Vec<Picture> {
    let cells =
        WIDTHS.iter().flat_map(|&(width, _)| (0..FRAMES_PER_WIDTH).map(move |i| (width, i)));
    cells
        .map(|(width, i)| {
            let height = [width, width * 3 / 4, width * 3 / 2][i % 3].clamp(8, 128);
            art::figure(width, height, i % 4 == 0, rng)
        })
        .collect()
}

fn figure_sprite(rng: &mut Rng) -> Sprite {
    Sprite {
        frame: (pick(&WIDTHS, rng) * FRAMES_PER_WIDTH
            + usize::from(rng.u8(..FRAMES_PER_WIDTH as u8))) as u16,
        flip_x: rng.bool(),
        at: [0.0; 2],
        angle: 0.0,
        scale: SCALES[pick(&SCALES, rng)].0,
        tint: TINTS[pick(&TINTS, rng)].0,
    }
}

/// A random index into choices whose weights add up to 1,000.
fn pick<T>(choices: &[(T, u32)], rng: &mut Rng) -> usize {
    let (ticket, mut sum) = (rng.u32(..1000), 0);
    let passed = choices.iter().take_while(|(_, weight)| {
        sum += weight;
        sum <= ticket
    });
    passed.count()
}

/// Back-to-front order, for a contestant that has no y-sort of its own.
pub struct DrawOrder {
    y_sort: bool,
    /// A sprite's y in the high half and its index in the low.
    keys: Vec<u64>,
}

impl DrawOrder {
    pub fn new(workload: &Workload) -> Self {
        Self { y_sort: workload.y_sort, keys: Vec::new() }
    }

    /// Sorts at once, if the workload asks for it, and yields each sprite with its index in the list.
    pub fn of<'a>(
        &'a mut self,
        sprites: &'a [Sprite],
    ) -> impl Iterator<Item = (usize, &'a Sprite)> {
        if self.y_sort {
            self.keys.clear();
            self.keys.extend(
                sprites.iter().zip(0..).map(|(sprite, index)| (sprite.at[1] as u64) << 32 | index),
            );
            self.keys.sort_unstable();
        }
        (0..sprites.len()).map(move |rank| {
            let index = if self.y_sort { self.keys[rank] as u32 as usize } else { rank };
            (index, &sprites[index])
        })
    }
}
