//! Small, hard scenes. Each probe leans on one stage of the shaders.

use std::f64::consts::FRAC_PI_2;
use std::time::Duration;

use fastrand::Rng;
use glam::{DVec2, UVec2};

use crate::gpu::pipelines::Features;
use crate::gpu::shaders::Shader;
use crate::*;

pub(crate) const SIZE: UVec2 = UVec2::new(157, 99);
/// Items in a batch of the self-check: past 1024, so that every level of the tiles' sets is used.
pub(crate) const BATCH: u32 = 1100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Probe {
    Instancing,
    Fetch,
    Bounds,
    Void,
    Placement,
    Rotation,
    Tint,
    Normal,
    Add,
    Multiply,
    Styles,
    Figures,
    Clean,
    Shots,
}

impl Probe {
    /// From the back of the self-check's scene to the front.
    pub const ALL: [Self; 14] = [
        Self::Instancing,
        Self::Fetch,
        Self::Bounds,
        Self::Void,
        Self::Placement,
        Self::Rotation,
        Self::Tint,
        Self::Normal,
        Self::Add,
        Self::Multiply,
        Self::Styles,
        Self::Figures,
        Self::Clean,
        Self::Shots,
    ];

    /// Whether a frame with these features could reach this stage of this shader.
    fn bears_on(self, shader: Shader, features: Features) -> bool {
        match self {
            Self::Add => features.blends,
            Self::Normal | Self::Multiply => features.blends && shader != Shader::Quads,
            Self::Styles | Self::Figures => features.styles,
            Self::Clean => features.clean,
            Self::Shots => features.shots,
            _ => true,
        }
    }
}

/// A scene that needs exactly `features`, so that it runs the very pipelines of a frame that does.
pub(crate) fn self_check(shader: Shader, features: Features) -> Result<Scene> {
    let mut maker = Maker::new(shader, features)?;
    for probe in Probe::ALL.into_iter().filter(|probe| probe.bears_on(shader, features)) {
        maker.draw(probe)?;
    }
    Ok(maker.scene)
}

pub(crate) struct Maker {
    pub scene: Scene,
    rng: Rng,
    shader: Shader,
    /// What a probe may mix in besides its own stage.
    features: Features,
    /// Noise with holes, and noise with every opacity.
    cutouts: Vec<Frame>,
    sheer: Frame,
    /// Blots of a few indexed colours.
    blots: Vec<Frame>,
    palettes: [Palette; 2],
}

impl Maker {
    pub fn new(shader: Shader, features: Features) -> Result<Self> {
        let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(0x5eed));
        let add = |image: Image| atlas.add_frame(&image.into(), 0.0);
        // The largest comes first, so that the others lie past the first line of the texels' table.
        let cutouts = [[70, 40], [7, 5], [8, 8], [5, 12], [1, 1], [300, 2]].map(|size| {
            let solid = size == [1, 1];
            add(Image::from_fn(size, |_| {
                Color::from_word(rng.u32(..)).with_alpha(if solid || rng.u8(..) > 70 {
                    255
                } else {
                    0
                })
            })?)
        });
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
        scene.set_camera(Camera::at([-5_000_003.0, 70_001.0]))?;
        let (cutouts, blots) = (
            cutouts.into_iter().collect::<Result<_>>()?,
            blots.into_iter().collect::<Result<_>>()?,
        );
        Ok(Self { scene, rng, shader, features, cutouts, sheer, blots, palettes })
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.f64()
    }

    fn point(&mut self) -> DVec2 {
        let on_canvas =
            DVec2::new(self.between(-3.0, SIZE.x.into()), self.between(-3.0, SIZE.y.into()));
        self.scene.camera().position + on_canvas
    }

    fn color(&mut self) -> Color {
        Color::from_word(self.rng.u32(..))
    }

    fn small(&mut self) -> Sprite {
        Sprite::new(self.cutouts[self.rng.usize(1..4)]).at(self.point())
    }

    fn turned(&mut self, sprite: Sprite) -> Sprite {
        sprite.angle(self.between(-7.0, 7.0)).flip_x(self.rng.bool()).flip_y(self.rng.bool())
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
        let sheer = self.features.blends && self.shader != Shader::Quads;
        let third = if sheer { self.sheer } else { self.cutouts[1] };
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

    pub fn draw(&mut self, probe: Probe) -> Result {
        let rounds = match probe {
            Probe::Instancing if self.shader == Shader::Quads => 40,
            Probe::Instancing => BATCH as usize - 40,
            Probe::Fetch | Probe::Shots => 1,
            Probe::Placement | Probe::Rotation => 32,
            _ => 12,
        };
        (0..rounds).try_for_each(|round| self.draw_once(probe, round))
    }

    fn draw_once(&mut self, probe: Probe, round: usize) -> Result {
        let small = self.small();
        let turned = self.turned(small);
        let sprite = match probe {
            Probe::Instancing => small.frame(self.cutouts[4]),
            // Enough of the canvas to go in the tiles' coarse cells.
            Probe::Fetch => small
                .frame(self.cutouts[0])
                .at(self.scene.camera().position + 50.0)
                .scale([3.0, 3.0]),
            Probe::Bounds => return self.bounded(turned, round),
            Probe::Void => small,
            Probe::Placement => {
                let scale =
                    DVec2::new([1.0, 2.0, 3.0, 0.5][round / 4 % 4], [1.0, 1.5, 2.0][round % 3]);
                let pivot =
                    DVec2::new(self.rng.i32(-9..20).into(), self.rng.i32(-9..20).into()) / 2.0;
                turned.angle(round as f64 * FRAC_PI_2).scale(scale).pivot(pivot)
            }
            Probe::Rotation => match round % 8 {
                0 => turned.frame(self.cutouts[5]).scale([self.between(0.1, 16.0), 0.9]),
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
                sprite.blend(blend).tint(if round % 3 == 1 { Color::WHITE } else { self.color() })
            }
            Probe::Styles => {
                let blot = self.blot();
                self.styled(blot, round)
            }
            Probe::Figures => {
                let outline =
                    if round.is_multiple_of(2) { Color::WHITE } else { Color::TRANSPARENT };
                return self.figure(turned.outline(outline));
            }
            Probe::Clean => {
                let size = [1.0, 1.0, 1.0, 2.0, 1.0, 0.75][round % 6];
                let clean = self.blot().rotation(Rotation::Clean).scale([size, size]);
                match round % 4 {
                    1 if self.features.styles => self.styled(clean, round / 4),
                    2 if self.features.styles => return self.figure(clean),
                    _ => clean,
                }
            }
            Probe::Shots => return self.shots(),
        };
        self.scene.draw(sprite)
    }

    /// Cut by its own box, by a clip rectangle, and by the canvas's edges.
    fn bounded(&mut self, sprite: Sprite, round: usize) -> Result {
        let at = self.scene.camera().to_canvas(sprite.at).as_ivec2();
        let edge = self.scene.camera().position
            + (SIZE * UVec2::new(round as u32 & 1, round as u32 >> 1 & 1)).as_dvec2();
        self.scene.set_clip((round % 3 == 1).then(|| Rect::new(at.x - 3, at.y - 2, 7, 5)));
        let sprite = sprite.scale([2.0, 1.5]).clip(round.is_multiple_of(3));
        self.scene.draw(if round % 3 == 2 { sprite.at(edge) } else { sprite })?;
        self.scene.set_clip(None);
        Ok(())
    }

    /// Shots of every kind, across the tick at which the clock's low word wraps, and some dead ones.
    fn shots(&mut self) -> Result {
        let now = 4096.0 * 149.0 + 0.25;
        let mut pool = Pool::new(self.scene.atlas(), 64)?;
        let mut sprite = Sprite::new(self.blots[0]);
        sprite = if self.features.styles { sprite.palette(self.palettes[0]) } else { sprite };
        sprite = if self.features.clean { sprite.rotation(Rotation::Clean) } else { sprite };
        let steps = self.cutouts[1..4].iter().map(|&frame| (frame, Duration::from_millis(70)));
        let looks = [
            pool.add_look(sprite.scale([0.8, 0.6]))?,
            pool.add_animated_look(
                sprite,
                &Animation::new(steps.clone(), Direction::Forward, None)?,
            )?,
            pool.add_animated_look(
                self.cutouts[1],
                &Animation::new(steps, Direction::Forward, Some(3))?,
            )?,
        ];
        for round in 0..42 {
            let age = if round % 5 == 0 { self.between(0.0, 60.0) } else { self.between(0.0, 1.0) };
            let mut vector =
                |most: f64| DVec2::new(self.between(-most, most), self.between(-most, most));
            let (velocity, pull) =
                if round % 7 == 0 { Default::default() } else { (vector(3000.0), vector(900.0)) };
            let start = self.point() - velocity * age - pull * (age * age / 2.0);
            let shot = Shot::new(looks[round % 3])
                .at(start)
                .velocity(velocity)
                .acceleration(pull)
                .angle(2.0);
            let shot = if round % 4 == 0 { shot.spin(self.between(-50.0, 50.0)) } else { shot };
            let (delay, life) = [(-age, age * 0.9), (-age - 4096.0, 100.0), (0.5, 1.0)]
                .get(round % 14)
                .copied()
                .unwrap_or((-age, 61.0));
            pool.spawn(0.0, shot.delay(now + delay).life(life))?;
        }
        self.scene.draw_pool(&pool, now, 0)
    }
}
