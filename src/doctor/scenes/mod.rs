//! Small, hard scenes. Each probe leans on one stage of the shaders.

mod lights;
mod passes;
mod pools;

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use fastrand::Rng;
use glam::{DVec2, UVec2};

use super::probes::{PAGE, Probe, Probes};
use crate::doctor::Shader;
use crate::draw::blend::ALPHA;
use crate::*;
use passes::MODES;

const SIZE: UVec2 = UVec2::new(157, 99);
/// Items in a batch of the self-check: past 1024, so that every level of the tiles' sets is used.
pub(super) const BATCH: u32 = 1100;

/// The layers of the probes that need one of their own.
const SORTED: i32 = 1;
const ZOOMED: i32 = 2;
const GLIDING: i32 = 3;

/// Angles and scales that lie on the edges of clean rotation's rules: an eighth of a turn, axes
/// that differ a little, and the largest and least sizes that count as natural.
const CLEAN_TIES: [(f64, [f64; 2]); 6] = [
    (FRAC_PI_4, [1.0, 1.0]),
    (-FRAC_PI_4, [1.0, 1.0]),
    (0.4, [1.0, 1.02]),
    (2.0, [1.02, 1.0]),
    (0.6, [1.41, 1.41]),
    (0.49, [0.95, 0.95]),
];

/// The scene of these probes. Together they borrow from each other: tinted sprites turn, say, if
/// rotation is among them.
pub(super) fn of(shader: Shader, probes: Probes) -> Result<Scene> {
    let mut maker = Maker::new(probes)?;
    let mut order: Vec<_> = Probe::of(shader).filter(|&probe| probes.has(probe)).collect();
    // Crowds go at the back, so that everything else has a high index.
    order.sort_by_key(|probe| !matches!(probe, Probe::Instancing | Probe::Batches | Probe::Pages));
    order.into_iter().try_for_each(|probe| maker.draw(probe))?;
    Ok(maker.scene)
}

/// Noise of every opacity over opaque noise: the most roundings that the canvas has room for.
pub(super) fn veils() -> Result<Scene> {
    let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(0x5eed));
    let mut scene = Scene::new(&atlas, SIZE)?;
    for opaque in [ALPHA, 0, 0] {
        let noise = Image::from_fn(SIZE, |_| Color::from_word(rng.u32(..) | opaque))?;
        scene.draw(Sprite::new(atlas.add_frame(&noise.into(), 0.0)?).pivot([0.0, 0.0]))?;
    }
    Ok(scene)
}

/// Any colour, but often one that lies on the edge of a comparison, as pure black does.
fn hard_color(rng: &mut Rng) -> u32 {
    match rng.u8(..12) {
        0 => ALPHA,
        1 => u32::MAX,
        2 => u32::from_le_bytes([(); 4].map(|()| [0, 1, 127, 128, 254, 255][rng.usize(..6)])),
        _ => rng.u32(..),
    }
}

struct Maker {
    scene: Scene,
    /// The position on layer 0 of the canvas's corner.
    origin: DVec2,
    rng: Rng,
    probes: Probes,
    /// How many positions have been handed out.
    points: u32,
    /// Opaque noise.
    slab: Frame,
    /// Noise with holes: three small frames, and a long, thin one.
    cutouts: Vec<Frame>,
    /// Single texels.
    dots: Vec<Frame>,
    /// Noise with every opacity.
    sheer: Frame,
    /// Blots of a few indexed colours.
    blots: Vec<Frame>,
    palettes: [Palette; 2],
}

impl Maker {
    fn new(probes: Probes) -> Result<Self> {
        let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(0x5eed));
        let add = |image: Image| atlas.add_frame(&image.into(), 0.0);
        let mut noise = |size: [u32; 2], holes: u8| {
            let mut texel = || if rng.u8(..) < holes { 0 } else { hard_color(&mut rng) | ALPHA };
            add(Image::from_fn(size, |_| Color::from_word(texel()))?)
        };
        let slab = noise([70, 40], 0)?;
        let cutouts = [[7, 5], [8, 8], [5, 12], [300, 2]].map(|size| noise(size, 70));
        let dot = |index: u32| Image::new([1, 1], vec![Color::hex(index * 0x24_9b57)]);
        let dots = (0..7).map(|index| add(dot(index)?)).collect::<Result<_>>()?;
        let sheer = add(Image::from_fn([16, 16], |at| {
            Color::from_word(rng.u32(..)).with_alpha((at.x * 16 + at.y) as u8)
        })?)?;

        let colors = [
            Color::TRANSPARENT,
            Color::hex(0x201030),
            Color::hex(0xe04020),
            Color::hex(0x40c0f0),
            Color::WHITE,
        ];
        let blots = [[13, 11], [9, 14]].map(|size: [u32; 2]| {
            let middle = UVec2::from(size).as_dvec2() / 2.0;
            let index = |at: IVec2| match ((at.as_dvec2() + 0.5 - middle) / middle).length()
                + rng.f64() * 0.2
            {
                1.0.. => 0,
                0.75.. => 1,
                _ => [2, 2, 2, 2, 3, 3, 4][rng.usize(..7)],
            };
            let indices: Vec<u8> = Rect::new(0, 0, size[0], size[1]).pixels().map(index).collect();
            let image = Image::new(
                size,
                indices.iter().map(|&index| colors[usize::from(index)]).collect(),
            )?;
            atlas.add_frame(&ArtFrame { indices: Some(indices.into()), ..image.into() }, 1.0)
        });
        let by_color = [
            (colors[1], Color::BLACK),
            (colors[2], Color::hex(0x30a050)),
            (colors[4], Color::TRANSPARENT),
        ];
        let palettes = [
            atlas.palette_by_color(&by_color)?,
            atlas.palette_by_index(&[(3, Color::hex(0xfff080))])?,
        ];

        let mut scene = Scene::new(&atlas, SIZE)?;
        scene.set_background(Color::hex(0x465a6e));
        let (zoom, glide) =
            (if probes.has(Probe::Zoom) { 1.3 } else { 1.0 }, probes.has(Probe::Planes));
        scene.set_camera(Camera {
            position: DVec2::new(-5_000_003.3, 70_001.2),
            glide,
            zoom,
            ..Camera::default()
        })?;
        // Layer 0 is never zoomed, so that the other probes stay as hard as they are.
        scene.set_layer(0, if probes.has(Probe::Zoom) { Layer::SCREEN } else { Layer::WORLD })?;
        scene.set_layer(SORTED, Layer { y_sort: true, ..scene.layer(0) })?;
        scene.set_layer(GLIDING, Layer::parallax(0.5))?;
        let origin = (scene.camera().position * scene.layer(0).camera_factor).round();
        // A GPU holds art in the order in which the scene first met it.
        if probes.has(Probe::Pages) {
            // The slab then spans two pages, and the rest lie in the second.
            let filler =
                Image::new([2047, (PAGE / 2047) as u32], vec![Color::WHITE; PAGE / 2047 * 2047])?;
            scene.frame_size(add(filler)?)?;
        }
        // The largest comes first, so that the others lie past the first line of the texels' table.
        scene.frame_size(slab)?;
        let (cutouts, blots) = (
            cutouts.into_iter().collect::<Result<_>>()?,
            blots.into_iter().collect::<Result<_>>()?,
        );
        Ok(Self {
            scene,
            origin,
            rng,
            probes,
            points: 0,
            slab,
            cutouts,
            dots,
            sheer,
            blots,
            palettes,
        })
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.f64()
    }

    fn point(&mut self) -> DVec2 {
        // The canvas's first tile is drawn before the rest, so something must lie in it.
        self.points += 1;
        if self.points < 6 {
            return self.origin + f64::from(self.points * 3);
        }
        let on_canvas =
            DVec2::new(self.between(-3.0, SIZE.x.into()), self.between(-3.0, SIZE.y.into()));
        self.origin + on_canvas
    }

    fn color(&mut self) -> Color {
        Color::from_word(hard_color(&mut self.rng))
    }

    fn small(&mut self) -> Sprite {
        Sprite::new(self.cutouts[self.rng.usize(..3)]).at(self.point())
    }

    fn turned(&mut self, sprite: Sprite) -> Sprite {
        let turns = [Probe::Rotation, Probe::Clean].into_iter().any(|probe| self.probes.has(probe));
        let angle = if turns { self.between(-7.0, 7.0) } else { 0.0 };
        let [x, y] = [(); 2].map(|()| self.probes.has(Probe::Placement) && self.rng.bool());
        sprite.angle(angle).flip_x(x).flip_y(y)
    }

    fn blot(&mut self) -> Sprite {
        let sprite = Sprite::new(self.blots[self.rng.usize(..2)]).at(self.point());
        self.turned(sprite)
    }

    fn styled(&mut self, sprite: Sprite, round: usize) -> Sprite {
        let (flash, outline) = (self.color(), self.color().with_alpha(255));
        let sprite = sprite.palette(self.palettes.get(round % 3).copied());
        [sprite.flash(flash), sprite.outline(outline), sprite.flash(flash).outline(outline), sprite]
            [round % 4]
    }

    fn figure(&mut self, sprite: Sprite) -> Result {
        let sheer = self.probes.has(Probe::Normal);
        let third = if sheer { self.sheer } else { self.cutouts[0] };
        let parts =
            [(self.blots[0], Some(1)), (self.blots[1], Some(0)), (third, None), (third, None)].map(
                |(frame, palette)| Part {
                    frame,
                    offset: IVec2::new(self.rng.i32(-4..4), self.rng.i32(-4..4)),
                    mirrored: self.rng.bool(),
                    palette: palette.map(|index: usize| self.palettes[index]),
                },
            );
        self.scene.draw_figure(sprite, &parts)
    }

    fn draw(&mut self, probe: Probe) -> Result {
        let rounds = match probe {
            Probe::Instancing => 34_000,
            Probe::Batches if self.probes.only().is_some() => 3 * BATCH as usize,
            // The other probes then straddle the end of the first batch.
            Probe::Batches => BATCH as usize - 40,
            Probe::Fetch | Probe::Pages | Probe::Shots | Probe::Particles | Probe::Resident => 1,
            Probe::Lights | Probe::RichLights => 1,
            Probe::Surfaces => 2,
            Probe::Placement | Probe::Rotation => 32,
            Probe::Clean => 18,
            _ => 12,
        };
        (0..rounds).try_for_each(|round| self.draw_once(probe, round))
    }

    fn draw_once(&mut self, probe: Probe, round: usize) -> Result {
        let small = self.small();
        let turned = self.turned(small);
        let slab = small.frame(self.slab).at(self.origin + DVec2::new(40.0, 25.0));
        let sprite = match probe {
            Probe::Batches | Probe::Instancing => small.frame(self.dots[round % 7]),
            Probe::Fetch | Probe::Pages => slab,
            Probe::Lights | Probe::RichLights => return self.lights(probe == Probe::RichLights),
            Probe::Void => small,
            Probe::Bounds => return self.bounded(turned, round),
            Probe::Placement => {
                let scale =
                    DVec2::new([1.0, 2.0, 3.0, 0.5][round / 4 % 4], [1.0, 1.5, 2.0][round % 3]);
                let pivot =
                    DVec2::new(self.rng.i32(-9..20).into(), self.rng.i32(-9..20).into()) / 2.0;
                turned.angle(round as f64 * FRAC_PI_2).scale(scale).pivot(pivot)
            }
            Probe::Rotation => match round % 8 {
                // Large enough to go in the tiles' coarse cells.
                0 => turned.frame(self.cutouts[3]).scale([self.between(0.1, 16.0), 0.9]),
                1 => turned.angle((round as f64 + 0.5) * FRAC_PI_2),
                2..=4 => turned.scale([self.between(0.3, 2.5), self.between(0.3, 2.5)]),
                _ => turned,
            },
            Probe::Tint => small.tint(self.color().with_alpha(255)),
            Probe::Normal | Probe::Add | Probe::Multiply => {
                let blend = match probe {
                    Probe::Add => Blend::Add,
                    Probe::Multiply => Blend::Multiply,
                    _ => Blend::Normal,
                };
                let sprite = if round.is_multiple_of(3) { small } else { turned.frame(self.sheer) };
                let tint = match round % 3 {
                    1 => Color::WHITE,
                    _ if self.probes.has(Probe::Tint) => self.color(),
                    _ => Color::WHITE.with_alpha(self.rng.u8(1..255)),
                };
                sprite.blend(blend).tint(tint)
            }
            Probe::Styles => {
                let blot = self.blot();
                self.styled(blot, round)
            }
            Probe::Figures => {
                let outline = if self.probes.has(Probe::Styles) && round.is_multiple_of(2) {
                    Color::WHITE
                } else {
                    Color::TRANSPARENT
                };
                return self.figure(turned.outline(outline));
            }
            Probe::Clean => {
                let size = [1.0, 1.0, 1.0, 2.0, 1.0, 0.75][round % 6];
                let clean = self.blot().rotation(Rotation::Clean).scale([size, size]);
                let clean = CLEAN_TIES.get(round).map_or(clean, |&(angle, scale)| {
                    clean.frame(self.blots[round % 2]).angle(angle).scale(scale)
                });
                match round % 4 {
                    1 if self.probes.has(Probe::Styles) => self.styled(clean, round / 4),
                    2 if self.probes.has(Probe::Figures) => return self.figure(clean),
                    _ => clean,
                }
            }
            Probe::Shots => return self.shots(),
            Probe::Particles => return self.particles(),
            Probe::Resident => return self.resident(),
            Probe::Source => self.cropped(turned, round),
            Probe::Zoom => self.zoomed(turned, round),
            Probe::Modes => turned.frame(self.sheer).blend(MODES[round]),
            Probe::Surfaces => return self.surface(turned, round),
            Probe::Planes => self.gliding(turned, round),
        };
        self.scene.draw(sprite)
    }

    /// Cut by its own box, by a clip rectangle, and by the canvas's edges.
    fn bounded(&mut self, sprite: Sprite, round: usize) -> Result {
        let at = (sprite.at - self.origin).as_ivec2();
        let edge =
            self.origin + (SIZE * UVec2::new(round as u32 & 1, round as u32 >> 1 & 1)).as_dvec2();
        self.scene.set_clip((round % 3 == 1).then(|| Rect::new(at.x - 3, at.y - 2, 7, 5)));
        let sprite = sprite.scale([2.0, 1.5]).clip(round.is_multiple_of(3));
        self.scene.draw(if round % 3 == 2 { sprite.at(edge) } else { sprite })?;
        self.scene.set_clip(None);
        Ok(())
    }
}
