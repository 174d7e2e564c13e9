//! Drawing on a device: choosing a GPU path, recording into an encoder, and presenting.

use super::gpu::{Checking, Gpu, Refusal};
use super::headless::Headless;
use crate::doctor::search::Question;
use crate::draw::pass::Pass;
use crate::gpu::canvas::Textures;
use crate::gpu::present::{self, Presenting};
use crate::gpu::shaders::Shader;
use crate::gpu::{Program, is_software};
use crate::{Canvas, DrawList, Error, Mode, Renderer, Result, Scene, Spelling, Target};

pub(super) const SOFTWARE: &str =
    "the adapter is a software driver, and the CPU renderer is faster than that";

pub(super) struct Devices {
    checking: Checking,
    /// The device in use, or why there is none.
    pub gpu: Result<Gpu, String>,
    /// Set if the renderer opens its own devices.
    pub headless: Option<Headless>,
}

impl Default for Devices {
    fn default() -> Self {
        Self {
            checking: Checking::default(),
            gpu: Err("no mode has needed one".into()),
            headless: None,
        }
    }
}

impl Devices {
    fn needed(&self) -> Result<&Gpu> {
        self.gpu.as_ref().map_err(|why| Error::device(format!("the renderer has no device: {why}")))
    }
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
        let mut renderer = Self::in_mode(mode);
        renderer.replace_device(device, queue);
        renderer
    }

    /// Moves to another device, as after a lost one. Atlases, scenes, pools, batches, surfaces and
    /// canvases carry on: the next frame uploads what it needs and gives the same picture.
    pub fn replace_device(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) {
        self.devices.gpu = Ok(Gpu::new(device, queue));
    }

    /// Carries on without a device, for this reason.
    pub(crate) fn drop_device(&mut self, why: impl ToString) {
        self.devices.gpu = Err(why.to_string());
    }

    /// The device in use, if there is one.
    pub fn device(&self) -> Option<&wgpu::Device> {
        self.devices.gpu.as_ref().ok().map(|gpu| &gpu.pipelines.device)
    }

    /// The adapter in use, if there is one.
    pub fn adapter(&self) -> Option<&wgpu::AdapterInfo> {
        self.devices.gpu.as_ref().ok().map(|gpu| &gpu.info)
    }

    /// Forces one spelling of the shaders, or with `None`, lets the self-check choose.
    pub fn set_spelling(&mut self, spelling: impl Into<Option<Spelling>>) {
        self.devices.checking.forced = spelling.into();
    }

    /// Turns the self-check off or on. Off, a faulty driver's picture is shown as it is.
    pub fn set_self_check(&mut self, on: bool) {
        self.devices.checking.skipped = !on;
    }

    pub(super) fn warm_up(&mut self, pass: &Pass) -> Result {
        self.open_device();
        self.layout.arrange(pass, false);
        self.choose(pass).map(drop)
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
    ) -> Result<&crate::Stats> {
        self.record_list(&scene.list(), canvas, encoder)
    }

    /// Like [`record`](Self::record), for a frame that has left its scene.
    pub fn record_list(
        &mut self,
        list: &DrawList,
        canvas: &mut Canvas,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<&crate::Stats> {
        self.devices.needed()?;
        self.layout.arrange(&list.0, false);
        self.paint(&list.0, canvas, Some(encoder))?;
        self.measure_device(false);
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
        let pipelines = &self.devices.needed()?.pipelines;
        let recorded =
            |it: &&mut Textures| canvas.on_device && it.pipelines.device == pipelines.device;
        let textures = canvas.textures.as_mut().filter(recorded).ok_or_else(|| {
            Error::invalid("the canvas must be recorded on this device before it is presented")
        })?;
        present::present(pipelines, spelling, (&canvas.composition, textures), pass, target);
        Ok(())
    }

    /// The spelling to present in, unless the device is known to get every one wrong.
    pub(crate) fn presenting(&mut self, canvas: &Canvas, target: Target) -> Option<Spelling> {
        let (what, target) =
            (Presenting::of(&canvas.composition), Target::new(target.format, [0, 0]));
        let Devices { gpu, checking, .. } = &mut self.devices;
        let verdict = gpu.as_mut().ok()?.verdict(Question::Present { what, target }, *checking);
        verdict.map_or(Some(Spelling::default()), Result::ok)
    }

    /// Draws the pages of the layout. What the CPU draws is uploaded only if there is an encoder.
    pub(super) fn paint(
        &mut self,
        pass: &Pass,
        canvas: &mut Canvas,
        mut encoder: Option<&mut wgpu::CommandEncoder>,
    ) -> Result {
        if let Some(program) = self.choose(pass)? {
            match self.draw_on_gpu(pass, program, canvas, encoder.as_deref_mut()) {
                Ok(()) => return Ok(()),
                Err(why) => Self::fall_back(self.mode, &mut self.stats, &why.to_string())?,
            }
        }
        self.draw_on_cpu(pass, canvas);
        if let (Ok(gpu), Some(encoder)) = (&mut self.devices.gpu, encoder) {
            let Canvas { composition, words, textures, on_device, .. } = canvas;
            let textures = Textures::fit(textures, &gpu.pipelines, composition);
            let cost = gpu.painter(false).copy(composition, words, textures, encoder);
            self.stats.set_cost(cost);
            *on_device = true;
        }
        Ok(())
    }

    fn draw_on_gpu(
        &mut self,
        pass: &Pass,
        program: Program,
        canvas: &mut Canvas,
        encoder: Option<&mut wgpu::CommandEncoder>,
    ) -> Result {
        let gpu = self.devices.gpu.as_mut().map_err(Error::device)?;
        let (pipelines, painter) = (&gpu.pipelines.clone(), gpu.painter(encoder.is_none()));
        canvas.begin(&self.layout.composition);
        let textures = Textures::fit(&mut canvas.textures, pipelines, &canvas.composition);
        let mut draw =
            |encoder: &mut _| painter.draw((pass, &self.layout), program, textures, encoder);
        let cost = match encoder {
            Some(encoder) => draw(encoder)?,
            None => {
                let mut encoder = pipelines.device.create_command_encoder(&Default::default());
                let cost = draw(&mut encoder);
                pipelines.queue.submit([encoder.finish()]);
                cost?
            }
        };
        self.stats.set_cost(cost);
        canvas.on_device = true;
        Ok(())
    }

    /// The GPU program for this frame, or `None` for the CPU. It notes the choice in the statistics.
    fn choose(&mut self, pass: &Pass) -> Result<Option<Program>> {
        let (mode, stats, refusal) = (self.mode, &mut self.stats, &mut String::new());
        let why = match (&mut self.devices.gpu, mode) {
            (Err(why), _) => why,
            (_, Mode::Cpu | Mode::Reference) => "",
            (Ok(gpu), Mode::Auto) if is_software(&gpu.info) => SOFTWARE,
            (Ok(gpu), _) => match gpu.choose(pass, &self.layout, mode, self.devices.checking) {
                Ok((program, reason)) => {
                    let path =
                        if program.shader == Shader::Quads { Mode::Quads } else { Mode::Tiles };
                    stats.note(mode, path, reason);
                    return Ok(Some(program));
                }
                Err(Refusal::Waiting) => {
                    stats.note(mode, Mode::Cpu, "the self-check is still running");
                    return Ok(None);
                }
                Err(Refusal::Never(why)) => {
                    *refusal = why;
                    refusal
                }
            },
        };
        Self::fall_back(mode, stats, why).map(|()| None)
    }
}
