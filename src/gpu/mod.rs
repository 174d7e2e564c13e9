//! The GPU renderers. They record into an encoder and never submit it.

mod belt;
pub(crate) mod canvas;
mod effects;
mod effort;
mod heap;
pub(crate) mod ledger;
mod lights;
mod lists;
mod painter;
pub(crate) mod pipelines;
mod pools;
pub(crate) mod present;
pub(crate) mod quads;
pub(crate) mod race;
mod resident;
mod runs;
mod scatter;
pub(crate) mod shaders;
pub(crate) mod sharing;
mod space;
pub(crate) mod spelling;
pub(crate) mod stages;
mod staging;
mod surfaces;
mod table;
#[cfg(test)]
mod tests;
mod tiles;
pub(crate) mod timer;
mod views;
pub(crate) mod watchdog;
pub(crate) mod workload;
mod writes;

use std::ops::Range;
use std::sync::LazyLock;

use crate::draw::page::Page;
pub(crate) use painter::Painter;
use pipelines::Pipelines;
use shaders::Shader;
use spelling::Spelling;
use stages::Features;

/// Frames from one search for memory that is no longer needed to the next.
const REVIEW: u32 = 64;

/// Whether to make the choices that suit a CPU playing the part of a GPU, and not a card's.
/// `QUARREL_ADAPTER_KIND` overrides it, so that both sets of choices can be tested on any driver.
pub(crate) fn is_software(adapter: &wgpu::AdapterInfo) -> bool {
    static KIND: LazyLock<Option<String>> =
        LazyLock::new(|| std::env::var("QUARREL_ADAPTER_KIND").ok());
    match KIND.as_deref() {
        Some("card") => false,
        Some("software") => true,
        _ => adapter.device_type == wgpu::DeviceType::Cpu,
    }
}

/// One way to draw a frame on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Program {
    /// One that draws sprites.
    pub shader: Shader,
    pub spelling: Spelling,
    /// The spellings of the frame's effects, and of enlarging it for any that run on the screen.
    pub effects: Spelling,
    pub enlarging: Spelling,
    /// The most items in a batch, so that a small probe can take several.
    pub batch_limit: u32,
    /// See [`pipelines::Stage::HardwareAlpha`].
    pub hardware_alpha: bool,
    /// Set if the frame's time counts in a race.
    pub heat: Option<race::Heat>,
}

impl Program {
    pub fn new(shader: Shader, spelling: Spelling) -> Self {
        let (effects, enlarging, hardware_alpha, heat) = Default::default();
        Self { shader, spelling, effects, enlarging, batch_limit: u32::MAX, hardware_alpha, heat }
    }
}

/// What a frame cost. See [`Stats`](crate::Stats).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub draw_calls: u32,
    pub dispatches: u32,
    pub copies: u32,
    pub uploaded_bytes: u64,
}

/// What all the pictures of one frame share.
struct Job<'a> {
    pipelines: &'a Pipelines,
    program: Program,
    features: Features,
    effort: effort::Effort,
    draws: &'a [runs::Draw],
    bases: &'a [resident::Bases],
}

/// A page, or a piece of one, and the texture whose top-left corner it is drawn on.
struct Target<'a> {
    page: Page<'a>,
    view: wgpu::TextureView,
    layer: u32,
    /// Its part of the job's draws, and where its pass's sources start among the job's bases.
    draws: Range<usize>,
    first_source: usize,
    /// For a surface, the address of its texels.
    stored_at: Option<u32>,
    /// For a lit page, whose `view` is then a scratch texture.
    finish: Option<Box<lights::Finish<'a>>>,
}

impl<'a> Target<'a> {
    fn new(page: Page<'a>, view: wgpu::TextureView, layer: u32) -> Self {
        Self { page, view, layer, draws: 0..0, first_source: 0, stored_at: None, finish: None }
    }

    fn set_viewport(&self, pass: &mut wgpu::RenderPass<'_>) {
        let size = self.page.area.size();
        pass.set_viewport(0.0, 0.0, size.x as f32, size.y as f32, 0.0, 1.0);
        pass.set_scissor_rect(0, 0, size.x, size.y);
    }
}
