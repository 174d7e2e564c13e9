//! Chooses a path for each frame and draws it.

pub(crate) mod adapters;
mod canvas;
mod gpu;
mod headless;
mod mode;
pub(crate) mod waiting;

#[cfg(not(target_family = "wasm"))]
pub use adapters::adapters;
pub use canvas::Canvas;
pub use mode::{Mode, Stats};

use crate::art::store::spare_threads;
use crate::cpu::{Cpu, reference};
use crate::doctor::search::Question;
use crate::gpu::canvas::Textures;
use crate::gpu::shaders::Shader;
use crate::gpu::{Cost, Program, is_software, present};
use crate::scene::order::{DrawList, Order};
use crate::{Error, Result, Scene, Spelling, Target};
use gpu::{Checking, Gpu, Refusal};

/// Draws scenes, on a GPU or on the CPU, always with the same bytes.
///
/// Before a frame relies on a GPU pipeline, the renderer draws a small, hard scene with it and
/// compares that with the CPU. If the driver is at fault it respells the shader, takes another path,
/// or draws on the CPU.
///
/// Without a window:
///
/// ```
/// use quarrel::*;
/// let mut scene = Scene::new(&Atlas::new(), [4, 4])?;
/// scene.set_background(Color::hex(0x281e3c));
/// let picture = Renderer::new(Mode::Auto)?.render(&scene)?;
/// assert_eq!(picture.get([0, 0]), Some(Color::hex(0x281e3c)));
/// # Ok::<(), quarrel::Error>(())
/// ```
///
/// On the caller's own device, see [`on_device`](Self::on_device).
pub struct Renderer {
    mode: Mode,
    checking: Checking,
    /// The device, or why there is none.
    gpu: Result<Gpu, String>,
    /// Set if the renderer opens its own devices.
    headless: Option<headless::Headless>,
    order: Order,
    cpu: Cpu,
    stats: Stats,
}

impl Renderer {
    /// A renderer on the caller's device. It needs no features, and WebGL2's limits are enough.
    ///
    /// It never submits the caller's encoders, and submits work of its own only for the self-check.
    ///
    /// ```no_run
    /// # use quarrel::*;
    /// # fn frame(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene, pass: &wgpu::RenderPassDescriptor, target: Target) -> Result {
    /// let mut renderer = Renderer::on_device(device, queue, Mode::Auto);
    /// let mut canvas = Canvas::new();
    ///
    /// let mut encoder = device.create_command_encoder(&Default::default());
    /// renderer.record(scene, &mut canvas, &mut encoder)?;
    /// renderer.present(&mut canvas, &mut encoder.begin_render_pass(pass), target)?;
    /// queue.submit([encoder.finish()]);
    /// # Ok(()) }
    /// ```
    pub fn on_device(device: &wgpu::Device, queue: &wgpu::Queue, mode: Mode) -> Self {
        Self { gpu: Ok(Gpu::new(device, queue)), ..Self::without_device(mode, "") }
    }

    pub(crate) fn without_device(mode: Mode, why: &str) -> Self {
        Self {
            mode,
            checking: Checking::default(),
            gpu: Err(why.to_owned()),
            headless: None,
            order: Order::default(),
            cpu: Cpu::default(),
            stats: Stats::default(),
        }
    }

    /// Moves to another device, as after a lost one. Atlases, scenes, pools and canvases carry on:
    /// the next frame uploads what it needs and gives the same picture.
    pub fn replace_device(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) {
        self.gpu = Ok(Gpu::new(device, queue));
    }

    /// Carries on without a device, for this reason.
    pub(crate) fn drop_device(&mut self, why: &Error) {
        self.gpu = Err(why.to_string());
    }

    /// The device in use, if there is one.
    pub fn device(&self) -> Option<&wgpu::Device> {
        self.gpu.as_ref().ok().map(|gpu| &gpu.pipelines.device)
    }

    /// The adapter in use, if there is one.
    pub fn adapter(&self) -> Option<&wgpu::AdapterInfo> {
        self.gpu.as_ref().ok().map(|gpu| &gpu.info)
    }

    /// Which renderer is asked to draw.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Asks another renderer to draw the frames that follow.
    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
    }

    /// Forces one spelling of the shaders, or with `None`, lets the self-check choose.
    pub fn set_spelling(&mut self, spelling: impl Into<Option<Spelling>>) {
        self.checking.forced = spelling.into();
    }

    /// Turns the self-check off or on. Off, a faulty driver's picture is shown as it is.
    pub fn set_self_check(&mut self, on: bool) {
        self.checking.skipped = !on;
    }

    /// How the last frame was drawn.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Builds and checks the pipelines that scenes like this one need. Otherwise the first such
    /// frame does, and takes longer.
    pub fn prepare(&mut self, scene: &Scene) -> Result {
        self.open_device();
        self.with_list(scene, false, |renderer, list| renderer.choose(list).map(drop))
    }

    /// Records into `encoder` whatever puts `scene` on `canvas`, uploads included.
    ///
    /// One encoder may take several canvases. Submit encoders in the order in which they were
    /// recorded. One that is dropped instead does no harm, if that is before the next is recorded.
    pub fn record(
        &mut self,
        scene: &Scene,
        canvas: &mut Canvas,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<&Stats> {
        self.gpu
            .as_ref()
            .map_err(|why| Error::device(format!("the renderer has no device: {why}")))?;
        self.paint(scene, canvas, Some(encoder), false)?;
        Ok(&self.stats)
    }

    /// Enlarges a recorded canvas into `pass`, by the whole number and at the place that
    /// [`Fit`](crate::Fit) gives. The letterbox keeps what the pass had, as do transparent pixels.
    ///
    /// Opaque pixels reach RGBA and BGRA targets unchanged, whether those are sRGB or not.
    pub fn present(
        &mut self,
        canvas: &mut Canvas,
        pass: &mut wgpu::RenderPass<'_>,
        target: Target,
    ) -> Result {
        let spelling = self.presenting(canvas, target).unwrap_or_default();
        let gpu = self
            .gpu
            .as_ref()
            .map_err(|why| Error::device(format!("the renderer has no device: {why}")))?;
        let textures = canvas.textures.as_mut().filter(|textures| {
            canvas.on_device && textures.pipelines.device == gpu.pipelines.device
        });
        let textures = textures.ok_or_else(|| {
            Error::invalid("the canvas must be recorded on this device before it is presented")
        })?;
        present::present(&gpu.pipelines, spelling, (&canvas.layout, textures), pass, target);
        Ok(())
    }

    /// The spelling to present in, unless the device is known to get every one wrong.
    pub(crate) fn presenting(&mut self, canvas: &Canvas, target: Target) -> Option<Spelling> {
        let target = Target::new(target.format, [0, 0]);
        let question = Question::Present { planes: canvas.layout.planes.len().max(1), target };
        self.gpu
            .as_mut()
            .ok()?
            .verdict(question, self.checking)
            .map_or(Some(Spelling::default()), Result::ok)
    }

    /// Draws in the CPU's memory or, given an encoder, onto the canvas's textures.
    /// With `flat`, a gliding camera is taken as an ordinary one.
    pub(crate) fn paint(
        &mut self,
        scene: &Scene,
        canvas: &mut Canvas,
        encoder: Option<&mut wgpu::CommandEncoder>,
        flat: bool,
    ) -> Result {
        self.with_list(scene, flat, |renderer, list| renderer.paint_list(list, canvas, encoder))
    }

    fn with_list(
        &mut self,
        scene: &Scene,
        flat: bool,
        work: impl FnOnce(&mut Self, &DrawList<'_>) -> Result,
    ) -> Result {
        let store = scene.atlas().read();
        let mut order = std::mem::take(&mut self.order);
        let done = order.arrange(scene, &store, flat).and_then(|list| work(self, &list));
        self.order = order;
        done
    }

    fn paint_list(
        &mut self,
        list: &DrawList<'_>,
        canvas: &mut Canvas,
        encoder: Option<&mut wgpu::CommandEncoder>,
    ) -> Result {
        let program = self.choose(list)?;
        let Canvas { layout, words, in_memory, textures, on_device } = canvas;
        layout.copy_from(list);
        (*in_memory, *on_device) = (program.is_none(), false);
        if *in_memory {
            words.resize(layout.words(), 0);
            for (plane, pixels) in list.planes.iter().zip(words.chunks_mut(layout.plane_words())) {
                match self.mode {
                    Mode::Reference => reference::draw(list, plane, pixels, layout.stride()),
                    _ => self.cpu.draw(list, plane, (pixels, layout.stride()), spare_threads()),
                }
            }
        }

        let mut cost = Cost::default();
        if let Ok(gpu) = &mut self.gpu {
            let device = &gpu.pipelines.device;
            let mut own = (encoder.is_none() && program.is_some())
                .then(|| device.create_command_encoder(&Default::default()));
            if let Some(encoder) = encoder.or(own.as_mut()) {
                let textures = Textures::fit(textures, &gpu.pipelines, layout);
                cost = match program {
                    Some(program) => gpu.painter.draw(list, program, textures, encoder)?,
                    None => gpu.painter.copy(layout, words, textures, encoder),
                };
                *on_device = true;
            }
            own.map(|encoder| gpu.pipelines.queue.submit([encoder.finish()]));
        }
        (self.stats.draw_calls, self.stats.uploaded_bytes) = (cost.draw_calls, cost.uploaded_bytes);
        Ok(())
    }

    /// The GPU program for this frame, or `None` for the CPU. It notes the choice in the statistics.
    fn choose(&mut self, list: &DrawList<'_>) -> Result<Option<Program>> {
        let (mode, stats) = (self.mode, &mut self.stats);
        let mut note = |renderer: Mode, reason: &str| {
            if stats.reason != reason {
                reason.clone_into(&mut stats.reason);
                let level = if mode == Mode::Gpu && renderer == Mode::Cpu {
                    log::Level::Warn
                } else {
                    log::Level::Info
                };
                log::log!(level, "{renderer} draws: {reason}");
            }
            stats.renderer = renderer;
        };
        let refusal;
        let reason = match (&mut self.gpu, mode) {
            (_, Mode::Cpu | Mode::Reference) => {
                note(mode, "it was asked for");
                return Ok(None);
            }
            (Ok(gpu), Mode::Auto) if is_software(&gpu.info) => SOFTWARE,
            (Ok(gpu), _) => match gpu.choose(list, mode, self.checking) {
                Ok((program, reason)) => {
                    note(
                        if program.shader == Shader::Quads { Mode::Quads } else { Mode::Tiles },
                        reason,
                    );
                    return Ok(Some(program));
                }
                Err(Refusal::Waiting) => {
                    note(Mode::Cpu, "the self-check is still running");
                    return Ok(None);
                }
                Err(Refusal::Never(why)) => {
                    refusal = why;
                    &refusal
                }
            },
            (Err(why), _) => why,
        };
        if matches!(mode, Mode::Quads | Mode::Tiles) {
            return Err(Error::device(format!("{mode} cannot draw this frame exactly: {reason}")));
        }
        note(Mode::Cpu, reason);
        Ok(None)
    }
}

const SOFTWARE: &str = "the adapter is a software driver, and the CPU renderer is faster than that";

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Renderer({} on {:?})", self.mode, self.adapter().map(|adapter| &adapter.name))
    }
}
