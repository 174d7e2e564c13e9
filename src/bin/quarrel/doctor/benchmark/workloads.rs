//! The scenes that are timed. They are made in code, and are the same on every machine.

use std::f64::consts::TAU;
use std::fmt;

use fastrand::Rng;
use quarrel::*;

/// What a scene is filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Turning sprites, which are recorded afresh in every frame.
    Sprites { translucent: bool },
    /// Scaled sprites with palettes, flashes, outlines, clean rotation and several blend modes.
    StyledSprites,
    /// A pool, which stays on the GPU.
    Shots { translucent: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    pub kind: Kind,
    pub count: usize,
}

/// Within a kind they grow, so that a slow adapter can stop early.
pub const WORKLOADS: [Workload; 9] = [
    Workload { kind: Kind::Sprites { translucent: false }, count: 10_000 },
    Workload { kind: Kind::Sprites { translucent: true }, count: 10_000 },
    Workload { kind: Kind::StyledSprites, count: 2_000 },
    Workload { kind: Kind::Shots { translucent: false }, count: 10_000 },
    Workload { kind: Kind::Shots { translucent: false }, count: 100_000 },
    Workload { kind: Kind::Shots { translucent: false }, count: 1_000_000 },
    Workload { kind: Kind::Shots { translucent: true }, count: 10_000 },
    Workload { kind: Kind::Shots { translucent: true }, count: 100_000 },
    Workload { kind: Kind::Shots { translucent: true }, count: 1_000_000 },
];

/// Seconds between frames.
const STEP: f64 = 1.0 / 60.0;
/// The frames after which the motion starts again, so that shots have no time to leave the canvas.
const LOOP: usize = 30;
/// Of shots, in pixels a second.
const SPEED: f64 = 30.0;
const HEAD: Color = Color::hex(0xe8f0f8);
const SHAFT: Color = Color::hex(0xd09858);

impl Workload {
    pub fn size(self) -> UVec2 {
        match self.kind {
            Kind::Shots { .. } => UVec2::new(1920, 1080),
            _ => UVec2::new(640, 360),
        }
    }

    pub fn is_translucent(self) -> bool {
        match self.kind {
            Kind::Sprites { translucent } | Kind::Shots { translucent } => translucent,
            Kind::StyledSprites => true,
        }
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            Kind::Sprites { translucent: false } => "opaque sprites",
            Kind::Sprites { translucent: true } => "translucent sprites",
            Kind::StyledSprites => "styled sprites",
            Kind::Shots { translucent: false } => "opaque shots",
            Kind::Shots { translucent: true } => "translucent shots",
        };
        let size = self.size();
        match self.count / 1000 {
            thousands @ ..1000 => write!(f, "{thousands},000")?,
            thousands => write!(f, "{},{:03},000", thousands / 1000, thousands % 1000)?,
        }
        write!(f, " {what}, {}x{}", size.x, size.y)
    }
}

/// A workload that is ready to be recorded, frame after frame.
pub struct Animated {
    scene: Scene,
    /// Each with its angle in the first frame.
    sprites: Vec<(Sprite, f64)>,
    pool: Option<Pool>,
}

impl Animated {
    pub fn new(workload: Workload) -> Result<Self> {
        let (atlas, mut rng) = (Atlas::new(), Rng::with_seed(1));
        let arrow = atlas.add_frame(&Image::from_fn([16, 7], arrow_texel)?.into(), 0.0)?;
        let mut scene = Scene::new(&atlas, workload.size())?;
        scene.set_background(Color::hex(0x281e3c));
        let alphas = if workload.is_translucent() { 64..=224 } else { 255..=255 };
        let placements = (0..workload.count).map(|_| {
            let at = DVec2::new(rng.f64(), rng.f64()) * workload.size().as_dvec2();
            (at, rng.f64() * TAU, Color::WHITE.with_alpha(rng.u8(alphas.clone())))
        });

        if let Kind::Shots { .. } = workload.kind {
            let mut pool = Pool::new(&atlas, workload.count)?;
            let shot = Shot::new(pool.add_look(arrow)?).velocity([SPEED, 0.0]);
            let shots = placements.map(|(at, angle, tint)| shot.at(at).turned(angle).tint(tint));
            pool.spawn_all(0.0, shots)?;
            return Ok(Self { scene, sprites: Vec::new(), pool: Some(pool) });
        }
        let plain = Sprite::new(arrow);
        let looks = match workload.kind {
            Kind::StyledSprites => styles(&atlas, plain)?,
            _ => vec![plain],
        };
        let sprites = placements.zip(looks.iter().cycle());
        let sprites = sprites.map(|((at, angle, tint), look)| (look.at(at).tint(tint), angle));
        Ok(Self { sprites: sprites.collect(), scene, pool: None })
    }

    pub fn record(&mut self, frame: usize) -> Result<&Scene> {
        let time = (frame % LOOP) as f64 * STEP;
        self.scene.clear();
        for (sprite, angle) in &self.sprites {
            self.scene.draw(sprite.angle(angle + time))?;
        }
        if let Some(pool) = &self.pool {
            self.scene.draw_pool(pool, time, 0)?;
        }
        Ok(&self.scene)
    }
}

/// An arrow that points right, and covers about half of its 16x7 texels.
fn arrow_texel(at: IVec2) -> Color {
    match (at.x, (at.y - 3).abs()) {
        (x @ 10.., off_axis) if 2 * off_axis <= 16 - x => HEAD,
        (..10, ..=1) => SHAFT,
        (..3, 2) => Color::hex(0xb03040),
        _ => Color::TRANSPARENT,
    }
}

fn styles(atlas: &Atlas, plain: Sprite) -> Result<Vec<Sprite>> {
    let swaps = [(HEAD, Color::hex(0xf9c440)), (SHAFT, Color::hex(0x4fa8d4))];
    let large = plain.scale([2.0, 2.0]);
    Ok(vec![
        large.palette(atlas.palette_by_color(&swaps)?),
        large.flash(Color::rgba(255, 64, 64, 160)),
        large.outline(Color::BLACK),
        large.rotation(Rotation::Clean),
        plain.scale([3.0, 1.5]).blend(Blend::Add),
        plain.flip_y(true).blend(Blend::Multiply),
        plain.blend(Blend::Overlay),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_shots_are_there_and_stay_on_the_canvas() -> Result {
        let largest = WORKLOADS.into_iter().filter(|workload| workload.count == 1_000_000);
        let mut names = Vec::new();
        for workload in largest {
            let pool = Animated::new(workload)?.pool.expect("shots have a pool");
            let canvas = workload.size().as_dvec2();
            let seen = pool.shots(LOOP as f64 * STEP).filter(|(_, shot)| {
                shot.position.cmpge(DVec2::ZERO).all() && shot.position.cmplt(canvas).all()
            });
            assert!(seen.count() > 980_000);
            names.push(workload.to_string());
        }
        let wanted = ["opaque", "translucent"].map(|it| format!("1,000,000 {it} shots, 1920x1080"));
        assert_eq!(names, wanted);
        Ok(())
    }
}
