//! The GPU renderers. They record into an encoder and never submit it.

pub(crate) mod canvas;
mod effort;
mod lists;
pub(crate) mod pipelines;
pub(crate) mod present;
pub(crate) mod quads;
mod resident;
pub(crate) mod shaders;
pub(crate) mod spelling;
mod staging;
mod table;
#[cfg(test)]
mod tests;
mod tiles;
mod views;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::{BindGroup, CommandEncoder};

use crate::scene::order::{DrawList, Plane};
use crate::scene::raster::Layout;
use crate::{Rect, Result};
use canvas::Textures;
use pipelines::{Features, Pipelines};
use resident::{ResidentArt, ResidentPools, Source, Upload};
use shaders::Shader;
use spelling::Spelling;
use staging::Staging;

/// Whether the adapter is a CPU that plays the part of a GPU.
pub(crate) fn is_software(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.device_type == wgpu::DeviceType::Cpu
}

/// Whether compute tiles should be faster than quads on a frame that both can draw.
pub(crate) fn tiles_pay(list: &DrawList<'_>, software: bool) -> bool {
    let pixels = u64::from(list.area.size().element_product());
    if !software {
        return list.touched > 16 * pixels;
    }
    // A software rasteriser is slow for each quad, however small, but tiles pay for the whole canvas
    // in every batch.
    let segments = list.planes.iter().flat_map(|plane| list.segments(plane));
    let items: u64 = segments.map(|segment| segment.items.len() as u64).sum();
    list.touched + 64 * items > pixels * if items <= u64::from(tiles::SLOTS) { 4 } else { 16 }
}

/// One way to draw a frame on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Program {
    /// Any but [`Shader::Present`].
    pub shader: Shader,
    pub spelling: Spelling,
    /// The most items in a batch, so that a small probe can take several.
    pub batch_limit: u32,
    /// See [`pipelines::Stage::HardwareAlpha`].
    pub hardware_alpha: bool,
}

impl Program {
    pub fn new(shader: Shader, spelling: Spelling) -> Self {
        Self { shader, spelling, batch_limit: u32::MAX, hardware_alpha: false }
    }
}

/// What a frame cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub draw_calls: u32,
    pub uploaded_bytes: u64,
}

/// A frame and where it goes.
struct Job<'a> {
    list: DrawList<'a>,
    textures: &'a Textures,
    pipelines: &'a Pipelines,
    program: Program,
    features: Features,
    /// See [`effort`].
    budget: u32,
}

impl Job<'_> {
    /// Each texture to draw, with the canvas pixels and the plane that it holds.
    fn targets(&self) -> impl Iterator<Item = (Rect, &Plane, &wgpu::TextureView)> {
        self.textures.pieces.iter().flat_map(|piece| {
            self.list
                .planes
                .iter()
                .zip(&piece.planes)
                .map(|(plane, view)| (piece.area, plane, view))
        })
    }
}

/// The bind groups of a frame whose data is all there.
struct Sources<'a> {
    art: BindGroup,
    sprites: &'a Source,
    pools: &'a ResidentPools,
}

impl Sources<'_> {
    fn items(&self, pool: Option<u32>) -> &BindGroup {
        pool.map_or(&self.sprites.group, |pool| self.pools.group(pool))
    }
}

/// Raises its flag if it is dropped unused: the encoder that held it was never submitted.
struct Receipt(Option<Arc<AtomicBool>>);

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some(abandoned) = &self.0 {
            abandoned.store(true, Ordering::Relaxed);
        }
    }
}

/// Everything that drawing keeps on one device.
pub(crate) struct Painter {
    pipelines: Pipelines,
    budget: u32,
    staging: Staging,
    art: ResidentArt,
    sprites: Source,
    pools: ResidentPools,
    quads: quads::Quads,
    tiles: tiles::Tiles,
    lists: lists::Lists,
    /// Whether some uploads that are counted as done never ran.
    abandoned: Arc<AtomicBool>,
}

impl Painter {
    pub fn new(pipelines: &Pipelines) -> Self {
        let device = &pipelines.device;
        Self {
            pipelines: pipelines.clone(),
            budget: effort::budget(device),
            staging: Staging::new(device),
            art: ResidentArt::new(device),
            sprites: Source::new(pipelines),
            pools: ResidentPools::default(),
            quads: Default::default(),
            tiles: Default::default(),
            lists: Default::default(),
            abandoned: Arc::default(),
        }
    }

    /// Records the uploads and the passes that draw `list` into `textures`.
    pub fn draw(
        &mut self,
        list: &DrawList<'_>,
        program: Program,
        textures: &Textures,
        encoder: &mut CommandEncoder,
    ) -> Result<Cost> {
        if self.abandoned.load(Ordering::Relaxed) {
            *self = Self::new(&self.pipelines);
        }
        let mut receipt = Receipt(Some(self.abandoned.clone()));
        encoder.on_submitted_work_done(move || drop(receipt.take()));

        let pipelines = self.pipelines.clone();
        let job = Job {
            list: *list,
            textures,
            pipelines: &pipelines,
            program,
            features: Features::of(list),
            budget: self.budget,
        };
        let drawn = self.record(&job, encoder);
        let uploaded_bytes = self.staging.finish(encoder);
        Ok(Cost { draw_calls: drawn?, uploaded_bytes })
    }

    fn record(&mut self, job: &Job<'_>, encoder: &mut CommandEncoder) -> Result<u32> {
        let (shader, views) = (job.program.shader, &mut self.art.views);
        views.clear();
        match shader {
            Shader::Quads => self.quads.plan(job, views),
            Shader::Tiles => self.tiles.plan(job, views),
            _ => self.lists.plan(job, views),
        }

        let mut upload = Upload { pipelines: job.pipelines, staging: &mut self.staging, encoder };
        let art = self.art.update(&mut upload, job.list.store)?;
        self.sprites.set_details(&mut upload, job.list.details)?;
        if shader == Shader::Lists {
            return self.lists.draw(job, &art, &mut self.sprites, &mut upload);
        }
        self.sprites.set_items(&mut upload, job.list.instances)?;
        self.pools.update(&mut upload, job.list.pools)?;
        let sources = Sources { art, sprites: &self.sprites, pools: &self.pools };
        Ok(match shader {
            Shader::Quads => self.quads.draw(job, &sources, encoder),
            _ => self.tiles.draw(job, &sources, encoder),
        })
    }

    /// Records the upload of a frame that the CPU drew.
    pub fn copy(
        &mut self,
        layout: &Layout,
        words: &[u32],
        textures: &Textures,
        encoder: &mut CommandEncoder,
    ) -> Cost {
        textures.write(&mut self.staging, encoder, layout, words);
        Cost { draw_calls: 0, uploaded_bytes: self.staging.finish(encoder) }
    }
}

impl Receipt {
    fn take(&mut self) -> Option<Arc<AtomicBool>> {
        self.0.take()
    }
}
