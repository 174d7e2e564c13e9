//! Quarrel as a contestant.

use std::time::{Duration, Instant};

use quarrel::{Atlas, Canvas, Color, Frame, Image, Layer, Renderer, Result, Rotation, Scene};

use crate::common::Contestant;
use crate::common::art::Picture;
use crate::common::workload::{BACKGROUND, Sprite, Workload};

pub struct Quarrel {
    pub renderer: Renderer,
    rotation: Rotation,
    frames: Vec<Frame>,
    scene: Scene,
    canvas: Canvas,
    recording: Duration,
}

fn color([r, g, b, a]: [u8; 4]) -> Color {
    Color::rgba(r, g, b, a)
}

pub fn frames(atlas: &Atlas, workload: &Workload) -> Result<Vec<Frame>> {
    let add = |Picture { width, height, pixels }: &Picture| {
        let image = Image::new([*width, *height], pixels.iter().copied().map(color).collect())?;
        atlas.add_frame(&image.into(), 0.0)
    };
    workload.frames.iter().map(add).collect()
}

pub fn scene(atlas: &Atlas, workload: &Workload) -> Result<Scene> {
    let mut scene = Scene::new(atlas, workload.size)?;
    scene.set_background(color(BACKGROUND));
    scene.set_layer(0, Layer { y_sort: workload.y_sort, ..Layer::WORLD })?;
    Ok(scene)
}

#[inline(always)]
pub fn sprite(sprite: &Sprite, frames: &[Frame]) -> quarrel::Sprite {
    quarrel::Sprite::new(frames[usize::from(sprite.frame)])
        .at(sprite.at.map(f64::from))
        .angle(sprite.angle)
        .scale([f64::from(sprite.scale); 2])
        .flip_x(sprite.flip_x)
        .tint(color(sprite.tint))
}

impl Quarrel {
    pub fn new(renderer: Renderer, workload: &Workload, rotation: Rotation) -> Result<Self> {
        let atlas = Atlas::new();
        let (frames, scene) = (frames(&atlas, workload)?, scene(&atlas, workload)?);
        let mut contestant = Self {
            renderer,
            rotation,
            frames,
            scene,
            canvas: Canvas::new(),
            recording: Duration::ZERO,
        };
        // A renderer that cannot draw this workload exactly says so now.
        contestant.record(&workload.sprites)?;
        contestant.renderer.prepare(&contestant.scene)?;
        contestant.frame(&workload.sprites)?;
        Ok(contestant)
    }

    fn record(&mut self, sprites: &[Sprite]) -> Result {
        let start = Instant::now();
        self.scene.clear();
        for each in sprites {
            self.scene.draw(sprite(each, &self.frames).rotation(self.rotation))?;
        }
        self.recording = start.elapsed();
        Ok(())
    }

    fn frame(&mut self, sprites: &[Sprite]) -> Result {
        self.record(sprites)?;
        self.renderer.draw(&self.scene, &mut self.canvas).map(drop)
    }
}

impl Contestant for Quarrel {
    fn draw(&mut self, sprites: &[Sprite]) {
        self.frame(sprites).expect("the first frame was drawn");
    }

    fn picture(&mut self) -> Picture {
        let image = self.canvas.read().expect("a frame was drawn");
        Picture::from_rows(image.size().x, image.size().y, bytemuck::cast_slice(image.pixels()))
    }

    fn recording_time(&self) -> Option<Duration> {
        Some(self.recording)
    }
}
