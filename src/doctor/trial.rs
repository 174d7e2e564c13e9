//! One picture from a device, beside the CPU's.

use std::time::Duration;

use glam::{IVec2, UVec2};
use web_time::Instant;
use wgpu::TextureFormat;

use super::check::{Answer, Outcome, Pictures, Question};
use super::probes::Probe;
use super::search::Examiner;
use super::{constructs, scenes};
use crate::cpu::reference;
use crate::draw::blend::{ALPHA, premultiply};
use crate::gpu::canvas::{FORMAT, Textures, begin_pass, picture, read_rows};
use crate::gpu::pipelines::Pipelines;
use crate::gpu::{Painter, Program, present};
use crate::scene::order::{Order, Overlay, Plane};
use crate::scene::raster::Layout;
use crate::{Color, Image, Rect, Result, Scene, Shader, Spelling, Target};

/// Asks a device in this process.
#[derive(Clone)]
pub(crate) struct Bench {
    pub(super) pipelines: Pipelines,
    /// How long the device may take over one picture before it counts as hung.
    patience: Duration,
    /// Whether it has hung or been lost. Nothing more is asked of it then.
    dead: bool,
}

impl Examiner for Bench {
    async fn ask(&mut self, question: Question, spelling: Spelling) -> Answer {
        if self.dead {
            return Err(Outcome::Skipped);
        }
        let answer = self.answer(question, spelling).await;
        self.dead = matches!(answer, Err(Outcome::Hung | Outcome::Crashed(_)));
        if matches!(answer, Err(Outcome::Hung)) {
            // Dropping a queue's last handle waits for its work, which may never end.
            std::mem::forget(self.pipelines.queue.clone());
        }
        answer
    }
}

impl Bench {
    pub fn new(pipelines: &Pipelines, patience: Duration) -> Self {
        Self { pipelines: pipelines.clone(), patience, dead: false }
    }

    async fn answer(&self, question: Question, spelling: Spelling) -> Answer {
        match question {
            Question::Draw(shader, probes) => {
                let mut program = Program::new(shader, spelling);
                if !probes.has(Probe::Instancing) {
                    program.batch_limit = scenes::BATCH;
                }
                let scene = scenes::of(shader, probes).map_err(Outcome::refused)?;
                if shader != Shader::Quads
                    && let Some(corner) = self.runaway(program, &scene).await?
                {
                    return Ok(corner);
                }
                self.draw(program, &scene, scene.size()).await
            }
            Question::HardwareAlpha => {
                let program =
                    Program { hardware_alpha: true, ..Program::new(Shader::Quads, spelling) };
                let scene = scenes::veils().map_err(Outcome::refused)?;
                self.draw(program, &scene, scene.size()).await
            }
            Question::Present { planes, target } => self.present(spelling, planes, target).await,
            Question::Axis(_) | Question::Operation(_) => {
                let (source, twin) =
                    constructs::shader(question, spelling).ok_or(Outcome::Skipped)?;
                self.construct(source, twin).await
            }
        }
    }

    /// Submits what `record` records.
    pub(super) async fn submit<T>(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<T>,
    ) -> Result<T, Outcome> {
        let Pipelines { device, queue, .. } = &self.pipelines;
        // A lost device refuses everything, which says nothing about the shader.
        let pulse = || {
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("quarrel probe"),
                size: 4,
                usage: wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            queue.write_buffer(&buffer, 0, &[0; 4]);
        };
        self.catch(pulse).await.map_err(|_| Outcome::Crashed("the device was lost".into()))?;
        let work = || {
            let mut encoder = device.create_command_encoder(&Default::default());
            let recorded = record(&mut encoder);
            queue.submit([encoder.finish()]);
            recorded
        };
        self.catch(work).await.map_err(Outcome::refused)?.map_err(Outcome::refused)
    }

    /// Takes the errors that `work` causes, so that they never reach the device's owner.
    async fn catch<T>(&self, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let (done, errors) = {
            let [first, second, third] = [OutOfMemory, Internal, Validation]
                .map(|filter| self.pipelines.device.push_error_scope(filter));
            (work(), [third.pop(), second.pop(), first.pop()])
        };
        for error in errors {
            error.await.map_or(Ok(()), Err)?;
        }
        Ok(done)
    }

    /// The bytes of a texture that submitted work draws.
    pub(super) async fn read(&self, view: &wgpu::TextureView) -> Result<Image, Outcome> {
        let (texture, mut pixels, start) = (view.texture(), Vec::new(), Instant::now());
        let swapped = texture.format().remove_srgb_suffix() == TextureFormat::Bgra8Unorm;
        let color = |&[r, g, b, a]: &[u8; 4]| {
            if swapped { Color::rgba(b, g, r, a) } else { Color::rgba(r, g, b, a) }
        };
        let take = |_, row: &[u8]| pixels.extend(row.as_chunks().0.iter().map(color));
        match read_rows(&self.pipelines, texture, Some(self.patience), take).await {
            Ok(()) => {
                Image::new([texture.width(), texture.height()], pixels).map_err(Outcome::refused)
            }
            Err(_) if start.elapsed() >= self.patience => Err(Outcome::Hung),
            Err(error) => Err(Outcome::Crashed(error.to_string())),
        }
    }

    /// A miscompiled loop may run until the driver stops it, which over a whole scene takes minutes.
    /// So one tile goes first, and if it is both wrong and slow, that is the answer.
    async fn runaway(&self, program: Program, scene: &Scene) -> Result<Option<Pictures>, Outcome> {
        const TILE: UVec2 = UVec2::splat(16);
        const SLOW: Duration = Duration::from_millis(40);
        let corner = self.draw(program, scene, TILE).await?;
        if corner.got == corner.want {
            return Ok(None);
        }
        // Again, since the first time included compiling.
        let start = Instant::now();
        self.draw(program, scene, TILE).await?;
        Ok((start.elapsed() > SLOW).then_some(corner))
    }

    /// Draws the top-left `size` pixels of `scene` with `program`, and meanwhile with the reference.
    async fn draw(&self, program: Program, scene: &Scene, size: UVec2) -> Answer {
        let area = Rect::new(0, 0, size.x, size.y);
        let (mut layout, mut order) = (Layout::default(), Order::default());
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let (store, mut textures) = (scene.atlas().read(), None);
            let mut list = order.arrange(scene, &store, true)?;
            (list.size, list.area) = (size, area);
            layout.copy_from(&list);
            let textures = Textures::fit(&mut textures, &self.pipelines, &layout);
            Painter::new(&self.pipelines).draw(&list, program, textures, encoder)?;
            Ok(textures.pieces[0].planes[0].clone())
        };
        let canvas = self.submit(record).await?;
        let mut expected = || {
            let (store, mut words) = (scene.atlas().read(), vec![0; layout.words()]);
            let mut list = order.arrange(scene, &store, true)?;
            (list.size, list.area) = (size, area);
            reference::draw(&list, &list.planes[0], &mut words, layout.stride());
            layout.image(&words, layout.size)
        };
        let want = expected().map_err(Outcome::refused)?;
        Ok(Pictures { got: self.read(&canvas).await?, want })
    }

    /// Presents `planes` planes, enlarged and offset, on a target like `like`.
    async fn present(&self, spelling: Spelling, planes: usize, like: Target) -> Answer {
        let (layout, words) = planes_of_every_byte(planes);
        let readable =
            matches!(like.format.remove_srgb_suffix(), FORMAT | TextureFormat::Bgra8Unorm);
        let target = Target::new(if readable { like.format } else { FORMAT }, layout.size * 3);
        let pipelines = &self.pipelines;
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let (screen, mut textures) =
                (picture(&pipelines.device, target.format, target.size), None);
            let textures = Textures::fit(&mut textures, pipelines, &layout);
            Painter::new(pipelines).copy(&layout, &words, textures, encoder);
            let mut pass = begin_pass(encoder, &screen, 0);
            present::present(pipelines, spelling, (&layout, textures), &mut pass, target);
            Ok(screen)
        };
        let got = self.read(&self.submit(record).await?).await?;
        Ok(Pictures { got, want: layout.image(&words, target.size).map_err(Outcome::refused)? })
    }
}

/// A frame whose lowest plane has every value in each colour channel, under planes of noise.
fn planes_of_every_byte(planes: usize) -> (Layout, Vec<u32>) {
    let (size, mut rng) = (UVec2::new(23, 17), fastrand::Rng::with_seed(planes as u64));
    let plane = |index: usize| Plane {
        segments: 0..0,
        background: 0,
        offset: IVec2::new(rng.i32(-65_535..65_536), rng.i32(-65_535..65_536)),
        overlay: [Overlay::Ceiling, Overlay::Cover, Overlay::Shade, Overlay::Light][index % 4],
    };
    let layout = Layout {
        size,
        area: Rect::new(0, 0, size.x, size.y).grown(1),
        planes: (0..planes).map(plane).collect(),
    };
    let word = |index: usize| match index / layout.plane_words() {
        0 => {
            let byte = (index / layout.stride() * 23 + index % layout.stride()) as u32 % 256;
            (byte * 0x0001_0101) ^ 0x00aa_5500 | ALPHA
        }
        plane if plane % 2 == 0 => rng.u32(..) | ALPHA,
        _ => premultiply(rng.u32(..)),
    };
    let words = (0..layout.words()).map(word).collect();
    (layout, words)
}
