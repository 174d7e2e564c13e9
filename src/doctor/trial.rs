//! One picture from a device, beside the CPU's.

use std::time::Duration;

use glam::{IVec2, UVec2};
use web_time::Instant;
use wgpu::TextureFormat;

use super::check::{Answer, Outcome, Pictures, Question};
use super::effects::Subjects;
use super::probes::Probe;
use super::search::Examiner;
use super::{constructs, scenes};
use crate::cpu::reference;
use crate::doctor::Shader;
use crate::draw::blend::{ALPHA, premultiply};
use crate::draw::compose::{Composition, PATCH_CEILING, PATCH_COVER, PATCH_SHADE, Patch, stride};
use crate::draw::layout::Layout;
use crate::draw::modes::INSIDE;
use crate::draw::pass::Pass;
use crate::draw::stretch::stretch;
use crate::gpu::canvas::{FORMAT, Textures, begin_pass, picture, read_rows};
use crate::gpu::pipelines::Pipelines;
use crate::gpu::present::{self, Between, Presenting};
use crate::gpu::sharing::ErrorScopes;
use crate::gpu::stages::Features;
use crate::gpu::{Painter, Program};
use crate::{Color, Fit, Image, Rect, Result, Scene, Spelling, Target};

/// Asks a device in this process.
#[derive(Clone)]
pub(crate) struct Bench {
    pub pipelines: Pipelines,
    pub subjects: Subjects,
    /// How long the device may take over one picture before it counts as hung.
    patience: Duration,
    /// Whether it has hung or been lost. Nothing more is asked of it then.
    dead: bool,
}

impl Examiner for Bench {
    async fn ask(&mut self, question: Question, spelling: Spelling) -> Answer {
        if self.dead || self.pipelines.stopped() {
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
        Self { pipelines: pipelines.clone(), subjects: Subjects::default(), patience, dead: false }
    }

    /// Takes over what a copy of it has learned.
    pub(super) fn absorb(&mut self, copy: &Self) {
        self.dead |= copy.dead;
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
            Question::Present { what, target } => self.present(spelling, what, target).await,
            Question::Effect(id) => self.effect(id, spelling).await,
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
        let lost = |_| Outcome::Crashed("the device was lost".into());
        ErrorScopes::catch(device, pulse).await.map_err(lost)?;
        let work = || {
            let mut encoder = device.create_command_encoder(&Default::default());
            record(&mut encoder).map(|recorded| (recorded, encoder.finish()))
        };
        let worked = ErrorScopes::catch(device, work).await.map_err(Outcome::refused)?;
        let (recorded, commands) = worked.map_err(Outcome::refused)?;
        let submit = move |queue: &wgpu::Queue| queue.submit([commands]);
        if self.pipelines.worker.is_some() {
            self.wait(async { self.pipelines.submit_and_wait(submit, Some(self.patience)) })
                .await?;
        } else {
            ErrorScopes::catch(device, || submit(queue)).await.map_err(Outcome::refused)?;
        }
        Ok(recorded)
    }

    /// The bytes of a texture that submitted work draws.
    pub(super) async fn read(&self, view: &wgpu::TextureView) -> Result<Image, Outcome> {
        let (texture, mut pixels) = (view.texture(), Vec::new());
        let swapped = texture.format().remove_srgb_suffix() == TextureFormat::Bgra8Unorm;
        let color = |&[r, g, b, a]: &[u8; 4]| {
            if swapped { Color::rgba(b, g, r, a) } else { Color::rgba(r, g, b, a) }
        };
        let take = |_, row: &[u8]| pixels.extend(row.as_chunks().0.iter().map(color));
        let size = UVec2::new(texture.width(), texture.height());
        let from = (texture.as_image_copy(), size);
        self.wait(read_rows(&self.pipelines, from, Some(self.patience), take)).await?;
        Image::new(size, pixels).map_err(Outcome::refused)
    }

    /// Waits for the device, and says what its failure means.
    async fn wait(&self, reading: impl Future<Output = Result>) -> Result<(), Outcome> {
        let start = Instant::now();
        reading.await.map_err(|error| match start.elapsed() >= self.patience {
            true => Outcome::Hung,
            false => Outcome::Crashed(error.to_string()),
        })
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
        let (pass, mut layout) = (Pass { size, ..Pass::clone(&scene.pass()) }, Layout::default());
        layout.arrange(&pass, false);
        let (frame, mut kept) = (&layout.composition, None);
        let textures = Textures::fit(&mut kept, &self.pipelines, frame);
        let mut painter = Painter::new(&self.pipelines);
        self.submit(|encoder| painter.draw((&pass, &layout), program, textures, encoder)).await?;

        let (mut words, drawn) = (vec![0; frame.words()], reference::with_blocks_made(&pass));
        for (page, (size, start)) in layout.pages(&drawn).zip(frame.page_starts()) {
            reference::draw(&page, &mut words[start..][..stride(size) * size.y as usize]);
        }
        let want = Image::presented(frame, &words, size).map_err(Outcome::refused)?;
        self.wait(textures.read(frame, &mut words, Some(self.patience))).await?;
        Ok(Pictures { got: Image::presented(frame, &words, size).map_err(Outcome::refused)?, want })
    }

    /// Presents a frame, enlarged, on a target like `like`.
    async fn present(&self, spelling: Spelling, what: Presenting, like: Target) -> Answer {
        let (frame, words) = frame_of_every_byte(what);
        // OpenGL keeps BGRA as RGBA, and WebGL2 cannot read it back.
        let readable = match like.format.remove_srgb_suffix() {
            TextureFormat::Bgra8Unorm if !self.pipelines.opengl => like.format,
            _ if like.encodes() => FORMAT.add_srgb_suffix(),
            _ => FORMAT,
        };
        let stretches = what == Presenting::Stretch;
        let target = Target::new(readable, if stretches { STRETCHED } else { frame.size * 3 });
        let (pipelines, blends) = (&self.pipelines, like.blends_on(&self.pipelines.device));
        let record = |encoder: &mut wgpu::CommandEncoder| {
            // It has the same shader as the one that is read back, and no frame has to build it.
            pipelines.render(like.stage(what, blends), Features::default(), spelling);
            let (screen, mut textures) = (picture(pipelines, target.format, target.size), None);
            let textures = Textures::fit(&mut textures, pipelines, &frame);
            Painter::new(pipelines).copy(&frame, &words, textures, encoder);
            if stretches {
                let between =
                    Between::draw(pipelines, spelling, (&frame, textures), (encoder, frame.size));
                let pass = &mut begin_pass(encoder, &screen, Some(0));
                between.stretch(pipelines, spelling, pass, (target, STRETCHED_OVER), blends);
            } else {
                let pass = &mut begin_pass(encoder, &screen, Some(0));
                let place = (target, Fit::new(frame.size, target.size));
                present::present(pipelines, spelling, (&frame, textures), pass, place, blends);
            }
            Ok(screen)
        };
        let got = self.read(&*self.submit(record).await?).await?;
        let want = match stretches {
            true => stretched(&frame, &words),
            false => Image::presented(&frame, &words, target.size),
        };
        Ok(Pictures { got, want: want.map_err(Outcome::refused)? })
    }
}

/// Where the frame of every byte is stretched to, and the size of that target. It becomes wider and
/// less tall, and starts within a block of pixels.
const STRETCHED_OVER: Rect = Rect { min: IVec2::new(3, 1), max: IVec2::new(114, 8) };
const STRETCHED: UVec2 = UVec2::new(117, 9);

/// What stretching a flat frame gives.
fn stretched(frame: &Composition, words: &[u32]) -> Result<Image> {
    let picture = Image::presented(frame, words, frame.size)?;
    let picture: Vec<u32> = picture.pixels().iter().map(|pixel| pixel.word()).collect();
    let mut screen = vec![0; STRETCHED.element_product() as usize];
    stretch((&picture, frame.size), (&mut screen, STRETCHED), STRETCHED_OVER, |word| word);
    Image::new(STRETCHED, screen.into_iter().map(Color::from_word).collect())
}

/// A frame whose lowest plane has every value in each colour channel, under patches of noise.
fn frame_of_every_byte(what: Presenting) -> (Composition, Vec<u32>) {
    let (size, mut rng) = (UVec2::new(39, 17), fastrand::Rng::with_seed(what as u64));
    let mut frame = Composition { size, zoom: 1.3, pages: vec![size], ..Composition::default() };
    if matches!(what, Presenting::Planes | Presenting::Further) {
        // The lowest plane, then opaque noise, then translucent noise.
        frame.pages = vec![size + 2; 3];
        let start = IVec2::new(-40_000, -90_000);
        frame.patches.push(Patch { start, size: size + 2, how: PATCH_COVER, ..Patch::default() });
        // Erasing is left out, because an sRGB target keeps only opaque pixels exactly.
        let modes = (1..=INSIDE).filter(|&mode| mode != crate::draw::modes::ERASE);
        let modes = modes.filter(|_| what == Presenting::Further);
        for how in modes.chain((PATCH_COVER..=PATCH_CEILING).cycle().take(8)) {
            frame.patches.push(Patch {
                start: IVec2::new(rng.i32(-2 << 16..28 << 16), rng.i32(-2 << 16..9 << 16)),
                size: UVec2::new(rng.u32(6..20), rng.u32(4..10)),
                zoomed: rng.bool(),
                clip: (what == Presenting::Further && rng.bool()).then_some(Rect::new(7, 3, 21, 9)),
                page: if how == PATCH_SHADE || how == PATCH_CEILING { 1 } else { 2 },
                corner: UVec2::new(rng.u32(..20), rng.u32(..9)),
                how,
            });
        }
    }
    let (stride, page) = (stride(size), frame.words() / frame.pages.len());
    let word = |index: usize| match index / page {
        0 => {
            let byte = (index / stride * 39 + index % stride) as u32 % 256;
            (byte * 0x0001_0101) ^ 0x00aa_5500 | ALPHA
        }
        1 => rng.u32(..) | ALPHA,
        _ => premultiply(rng.u32(..)),
    };
    let words = (0..frame.words()).map(word).collect();
    (frame, words)
}
