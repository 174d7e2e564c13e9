//! Chooses a path for each frame and draws it.

#[cfg(feature = "gpu")]
pub(crate) mod adapters;
mod canvas;
#[cfg(feature = "gpu")]
mod checker;
#[cfg(not(feature = "gpu"))]
mod cpu_only;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gpu")]
mod headless;
mod mode;
#[cfg(feature = "gpu")]
mod on_device;
#[cfg(feature = "gpu")]
mod presenting;
#[cfg(feature = "gpu")]
pub(crate) mod recovery;
#[cfg(feature = "window")]
mod showing;
mod stats;
#[cfg(feature = "gpu")]
pub(crate) mod task;
pub(crate) mod waiting;

pub use canvas::Canvas;
pub use mode::Mode;
pub use stats::Stats;
#[cfg(feature = "window")]
pub(crate) use {gpu::Setback, showing::Way};

use crate::cpu::{Below, Cpu, reference};
use crate::draw::compose::stride;
use crate::draw::layout::Layout;
use crate::draw::pass::Pass;
use crate::{DrawList, Error, Image, Result, Scene};

/// Draws scenes, on a GPU or on the CPU, always with the same bytes.
///
/// Before a frame relies on a GPU pipeline, the renderer draws a small, hard scene with it and
/// compares that with the CPU. If the driver is at fault it respells the shader, takes another path,
/// or draws on the CPU. Under [`Mode::Auto`] and [`Mode::Gpu`] a worker thread does that, and the CPU
/// draws meanwhile, as far as the driver allows: OpenGL does only if it caches shaders.
/// [`prepare`](Self::prepare) and [`render`](Self::render) wait.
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
/// On the caller's own device, see `Renderer::on_device`.
pub struct Renderer {
    mode: Mode,
    #[cfg(feature = "gpu")]
    devices: on_device::Devices,
    layout: Layout,
    cpu: Cpu,
    /// What [`render`](Self::render) draws on.
    picture: Canvas,
    stats: Stats,
}

impl Renderer {
    /// A renderer that opens the best adapter, if `mode` has a use for one. wgpu's environment
    /// variables, such as `WGPU_BACKEND`, apply. If its device is lost it opens another, and if an
    /// adapter cannot draw exactly it tries the next.
    ///
    /// Only [`Mode::Quads`] and [`Mode::Tiles`] fail for want of an adapter.
    ///
    /// A browser cannot wait for an adapter, so there it draws on the CPU. To use a GPU there, open
    /// it yourself and call `Renderer::on_device`.
    pub fn new(mode: Mode) -> Result<Self> {
        Self::in_mode(mode).opened()
    }

    /// One with no device.
    pub(crate) fn in_mode(mode: Mode) -> Self {
        Self {
            mode,
            #[cfg(feature = "gpu")]
            devices: Default::default(),
            layout: Layout::default(),
            cpu: Cpu::default(),
            picture: Canvas::new(),
            stats: Stats::default(),
        }
    }

    /// Which renderer is asked to draw.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Asks another renderer to draw the frames that follow.
    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
    }

    /// How the last frame was drawn.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Builds and checks the pipelines that scenes like this one need, and waits for that, except
    /// in a browser. Otherwise the CPU draws the first such frames.
    pub fn prepare(&mut self, scene: &Scene) -> Result {
        self.warm_up(&scene.pass())
    }

    /// Draws `scene` on `canvas` in a submission of its own, and, except in a browser, waits
    /// until it is done.
    pub fn draw(&mut self, scene: &Scene, canvas: &mut Canvas) -> Result<&Stats> {
        self.draw_list(&scene.list(), canvas)
    }

    /// Like [`draw`](Self::draw), for a frame that has left its scene.
    pub fn draw_list(&mut self, list: &DrawList, canvas: &mut Canvas) -> Result<&Stats> {
        self.layout.arrange(&list.0, false);
        self.draw_and_wait(&list.0, canvas, false)?;
        self.measure_device(true);
        Ok(&self.stats)
    }

    /// Draws `scene` and gives the picture with straight alpha, as a PNG holds it. A picture has no
    /// room between its pixels, so a gliding camera is taken as an ordinary one.
    pub fn render(&mut self, scene: &Scene) -> Result<Image> {
        self.render_list(&scene.list())
    }

    /// Like [`render`](Self::render), for a frame that has left its scene.
    pub fn render_list(&mut self, list: &DrawList) -> Result<Image> {
        self.layout.arrange(&list.0, true);
        let mut canvas = std::mem::take(&mut self.picture);
        let picture = self.draw_and_wait(&list.0, &mut canvas, true).and_then(|()| canvas.read());
        self.picture = canvas;
        self.measure_device(true);
        picture.map(Image::unpremultiplied)
    }

    /// Draws the pages of the layout into the canvas's memory.
    fn draw_on_cpu(&mut self, pass: &Pass, canvas: &mut Canvas) {
        let Self { mode, layout, cpu, stats, .. } = self;
        let words = canvas.begin_in_memory(&layout.composition);
        let by_reference = (*mode == Mode::Reference).then(|| reference::with_blocks_made(pass));
        if by_reference.is_none() {
            cpu.fill_for_pages(pass);
        }
        let pages = layout.pages(by_reference.as_deref().unwrap_or(pass));
        for (page, (size, start)) in pages.zip(layout.composition.page_starts()) {
            let pixels = &mut words[start..][..stride(size) * size.y as usize];
            if by_reference.is_some() {
                reference::draw(&page, pixels);
            } else {
                cpu.draw(&page, pixels, Below::Background);
            }
        }
        stats.clear_cost();
    }

    /// Notes that the CPU will draw because no GPU can, unless the mode insists on one.
    fn fall_back(mode: Mode, stats: &mut Stats, why: &str) -> Result {
        match mode {
            Mode::Cpu | Mode::Reference => stats.note(mode, mode, "it was asked for"),
            Mode::Auto | Mode::Gpu => stats.note(mode, Mode::Cpu, why),
            Mode::Quads | Mode::Tiles => {
                return Err(Error::device(format!("{mode} cannot draw this frame exactly: {why}")));
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        #[cfg(feature = "gpu")]
        if let Some(adapter) = self.adapter() {
            return write!(f, "Renderer({} on {})", self.mode, adapter.name);
        }
        write!(f, "Renderer({})", self.mode)
    }
}
