//! Drawing on a device: choosing a GPU path, and recording into an encoder.

use super::adapters::SOFTWARE;
use super::checker::Owner;
use super::gpu::{Checking, Gpu, Refusal};
use super::headless::Headless;
use crate::draw::pass::Pass;
use crate::draw::records::SHEER;
use crate::gpu::canvas::Textures;
use crate::gpu::shaders::Shader;
use crate::gpu::sharing::Turn;
use crate::gpu::{Painter, Program};
use crate::{Canvas, DrawList, Error, Mode, Renderer, Result, Scene, Spelling};

pub(super) const CHECKING: &str = "the self-check is still running";
pub(super) const OPENING: &str = "a device is being opened";

pub(super) struct Devices {
    pub checking: Checking,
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
    pub fn needed(&mut self) -> Result<&mut Gpu> {
        self.gpu.as_mut().map_err(|why| Error::device(format!("the renderer has no device: {why}")))
    }
}

impl Renderer {
    /// A renderer on the caller's device. It needs no features, and WebGL2's limits are enough.
    ///
    /// It never submits the caller's encoders, and submits work of its own only for the self-check.
    /// It submits and polls only within calls to it, so the device's callbacks stay on your thread.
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
        self.devices.headless = None;
        self.devices.gpu = Ok(Gpu::new(device, queue, Owner::Caller));
    }

    /// Carries on without a device, for this reason.
    pub(crate) fn drop_device(&mut self, why: impl ToString) {
        self.devices.gpu = Err(why.to_string());
        self.picture.release_textures(None);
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

    /// Turns the self-check off or on. Off, a faulty driver's picture is shown as it is, and
    /// each frame builds the pipelines that it needs.
    pub fn set_self_check(&mut self, on: bool) {
        self.devices.checking.skipped = !on;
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
        let wait =
            self.devices.needed()?.checker.workers_take_context() || self.mode.names_a_path();
        self.layout.arrange(&list.0, false);
        self.paint(&list.0, canvas, Some(encoder), wait)?;
        self.measure_device(false);
        Ok(&self.stats)
    }

    /// Draws the pages of the layout. What the CPU draws is uploaded if there is an encoder, or if
    /// the caller expects it on their device.
    ///
    /// A frame that is submitted here gives its turn on the device, to be held until it is done.
    pub(super) fn paint(
        &mut self,
        pass: &Pass,
        canvas: &mut Canvas,
        mut encoder: Option<&mut wgpu::CommandEncoder>,
        wait: bool,
    ) -> Result<Option<Turn>> {
        let choice = self.choose(pass, wait, encoder.is_none())?;
        canvas.release_textures(self.device());
        canvas.translucent = pass.opacity_flags() & SHEER != 0;
        if let Some((program, turn)) = choice {
            match self.draw_on_gpu(pass, program, canvas, encoder.as_deref_mut()) {
                Ok(()) => return Ok(turn),
                Err(why) => Self::fall_back(self.mode, &mut self.stats, &why.to_string())?,
            }
        }
        self.draw_on_cpu(pass, canvas);
        if let Ok(gpu) = &mut self.devices.gpu
            && (encoder.is_some() || self.devices.headless.is_none() && gpu.serves(self.mode))
        {
            let Canvas { composition, words, textures, on_device, .. } = canvas;
            let textures = Textures::fit(textures, &gpu.pipelines, composition);
            let copy = |painter: &mut Painter, encoder: &mut _| {
                painter.copy(composition, words, textures, encoder)
            };
            self.stats.set_cost(gpu.record(encoder, copy));
            *on_device = true;
        }
        Ok(None)
    }

    fn draw_on_gpu(
        &mut self,
        pass: &Pass,
        program: Program,
        canvas: &mut Canvas,
        encoder: Option<&mut wgpu::CommandEncoder>,
    ) -> Result {
        let gpu = self.devices.gpu.as_mut().map_err(Error::device)?;
        canvas.begin(&self.layout.composition);
        let textures = Textures::fit(&mut canvas.textures, &gpu.pipelines, &canvas.composition);
        let cost = gpu.record(encoder, |painter, encoder| {
            painter.draw((pass, &self.layout), program, textures, encoder)
        })?;
        self.stats.set_cost(cost);
        canvas.on_device = true;
        Ok(())
    }

    /// The GPU program for this frame, or `None` for the CPU. It notes the choice in the statistics.
    /// A frame that the renderer `submits` itself also needs a turn, unless it may `wait`.
    pub(super) fn choose(
        &mut self,
        pass: &Pass,
        wait: bool,
        submits: bool,
    ) -> Result<Option<(Program, Option<Turn>)>> {
        let (mode, checking, stats) = (self.mode, self.devices.checking, &mut self.stats);
        let gpu = match &mut self.devices.gpu {
            Ok(gpu) => gpu,
            Err(why) => {
                // `Gpu` warns when the CPU draws, and a device that is on its way needs no warning.
                let mode = if why == OPENING && mode == Mode::Gpu { Mode::Auto } else { mode };
                return Self::fall_back(mode, stats, why).map(|()| None);
            }
        };
        gpu.checker.attend();
        if wait {
            // A program that waits for its pipelines says for itself which ones it needs.
            gpu.checker.stop_guessing();
            gpu.checker.free_context();
        }
        let chosen = gpu.serves(mode).then(|| gpu.choose(pass, &self.layout, mode, checking, wait));
        if !checking.skipped {
            gpu.checker.guess(checking.forced, chosen.is_some());
        }
        let Some(chosen) = chosen else {
            return Self::fall_back(mode, stats, SOFTWARE).map(|()| None);
        };
        let turn = match gpu.yields_to_checks() && submits && !wait {
            true => gpu.pipelines.turns.for_frame().map(Some),
            false => Some(None),
        };
        match (chosen, turn) {
            (Ok((program, reason)), Some(turn)) => {
                let path = if program.shader == Shader::Quads { Mode::Quads } else { Mode::Tiles };
                stats.note(mode, path, reason);
                return Ok(Some((program, turn)));
            }
            (Err(Refusal::Never(why)), _) => Self::fall_back(mode, stats, &why)?,
            // Noted as under `Auto`, so that a check in progress logs no warning.
            _ => stats.note(Mode::Auto, Mode::Cpu, CHECKING),
        }
        Ok(None)
    }
}
