//! Records one frame: its uploads, its surfaces and then its pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::CommandEncoder;

use super::canvas::{Textures, piece_size};
use super::pipelines::Pipelines;
use super::resident::{Bases, Kind, Resident, own_key};
use super::runs::Runs;
use super::shaders::Shader;
use super::stages::Features;
use super::staging::{Staging, Upload};
use super::surfaces::{self, Scratch};
use super::{Cost, Job, Program, Target, effort, lists, quads, tiles};
use crate::Result;
use crate::draw::compose::Composition;
use crate::draw::layout::Layout;
use crate::draw::page::Page;
use crate::draw::pass::Pass;

/// Raises its flag if it is dropped unused: the encoder that held it was never submitted.
struct Receipt(Option<Arc<AtomicBool>>);

impl Receipt {
    fn sign(mut self) {
        self.0 = None;
    }
}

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
    staging: Staging,
    kept: Kept,
    /// Whether some uploads that are counted as done never ran.
    abandoned: Arc<AtomicBool>,
}

struct Kept {
    budget: u32,
    resident: Resident,
    runs: Runs,
    /// Those of all the frame's sources.
    bases: Vec<Bases>,
    scratch: Scratch,
    tiles: tiles::Tiles,
    lists: lists::Lists,
}

impl Painter {
    pub fn new(pipelines: &Pipelines) -> Self {
        let (staging, kept) = (Staging::new(&pipelines.device), Kept::new(&pipelines.device));
        Self { pipelines: pipelines.clone(), staging, kept, abandoned: Arc::default() }
    }

    /// Records the uploads and the passes that draw `pass` into `textures`.
    /// It fails only if the frame is too large for the device.
    pub fn draw(
        &mut self,
        (pass, layout): (&Pass, &Layout),
        program: Program,
        textures: &mut Textures,
        encoder: &mut CommandEncoder,
    ) -> Result<Cost> {
        if self.abandoned.load(Ordering::Relaxed) {
            *self = Self::new(&self.pipelines);
        }
        let receipt = Receipt(Some(self.abandoned.clone()));
        encoder.on_submitted_work_done(move || receipt.sign());

        let Self { pipelines, staging, kept, .. } = self;
        let upload = &mut Upload { pipelines, staging, encoder };
        textures.write_patches(upload, &layout.composition);
        let mut attempt = || {
            let drawn = kept.record(pass, layout, program, textures, upload);
            drawn.inspect_err(|_| *kept = Kept::new(&pipelines.device))
        };
        // Heaps that are full of other frames' art, or of holes, have room once they start afresh.
        let drawn = attempt().or_else(|_| attempt());
        let uploaded_bytes = staging.finish(encoder);
        Ok(Cost { draw_calls: drawn?, uploaded_bytes })
    }

    /// The texels that its table has room for.
    pub fn texels_held(&self) -> usize {
        self.kept.resident.texels.table.capacity()
    }

    /// Records the upload of a frame that the CPU drew.
    pub fn copy(
        &mut self,
        composition: &Composition,
        words: &[u32],
        textures: &mut Textures,
        encoder: &mut CommandEncoder,
    ) -> Cost {
        let upload =
            &mut Upload { pipelines: &self.pipelines, staging: &mut self.staging, encoder };
        textures.write_patches(upload, composition);
        textures.write(upload, composition, words);
        Cost { draw_calls: 0, uploaded_bytes: self.staging.finish(encoder) }
    }
}

impl Kept {
    fn new(device: &wgpu::Device) -> Self {
        let (runs, bases, scratch, tiles, lists) = Default::default();
        let (budget, resident) = (effort::budget(device), Resident::new(device));
        Self { budget, resident, runs, bases, scratch, tiles, lists }
    }

    /// Gives the number of draws.
    fn record(
        &mut self,
        pass: &Pass,
        layout: &Layout,
        program: Program,
        textures: &Textures,
        upload: &mut Upload<'_>,
    ) -> Result<u32> {
        let targets = self.upload(pass, layout, program.shader, textures, upload)?;
        let Self { budget, resident, runs, bases, tiles, lists, .. } = self;
        let (pipelines, features) = (upload.pipelines, Features::of(pass));
        let job = &Job { pipelines, program, features, budget: *budget, draws: &runs.draws, bases };
        let mut draws = 0;
        for target in &targets {
            draws += match program.shader {
                Shader::Quads => quads::draw(job, target, resident, upload),
                Shader::Tiles => tiles.draw(job, target, resident, upload),
                _ => lists.draw(job, target, resident, upload)?,
            };
            if let Some(address) = target.stored_at {
                let Page { pass, area, .. } = target.page;
                let stores = surfaces::plan(resident, address, pass.size, area);
                resident.views.upload(upload);
                stores.iter().for_each(|it| it.record(job, resident, &target.view, upload.encoder));
            }
        }
        Ok(draws)
    }

    /// Uploads all that the frame reads, and lists what it draws: each surface that this GPU does
    /// not hold yet, and then each page.
    fn upload<'a>(
        &mut self,
        pass: &'a Pass,
        layout: &'a Layout,
        shader: Shader,
        textures: &Textures,
        upload: &mut Upload<'_>,
    ) -> Result<Vec<Target<'a>>> {
        self.resident.begin_frame();
        self.scratch.begin_frame();
        self.runs.clear();
        self.bases.clear();
        let (device, mut targets) = (&upload.pipelines.device, Vec::new());
        for block in &pass.surfaces {
            let Some((surface, address)) =
                block.pass.as_deref().zip(self.resident.claim_surface(upload, block)?)
            else {
                continue;
            };
            let (page, first) = (Page::flat(surface), targets.len());
            for area in page.area.pieces(piece_size(device)) {
                let view = self.scratch.texture(device, area.size());
                let target = Target::new(Page { area, ..page }, view, 0);
                targets.push(Target { stored_at: Some(address), ..target });
            }
            self.upload_pass(&mut targets[first..], shader, upload)?;
        }
        let first = targets.len();
        for (index, page) in layout.pages(pass).enumerate() {
            for (area, view, layer) in textures.pieces_of(&layout.composition, index) {
                targets.push(Target::new(Page { area, ..page }, view.clone(), layer));
            }
        }
        self.upload_pass(&mut targets[first..], shader, upload)?;

        let key = own_key(&pass.family, Kind::Runs);
        self.runs.move_to(self.resident.claim_rows(upload, key, self.runs.rows.len())?);
        self.resident.send_changes(upload, key, &self.runs.rows)?;
        Ok(targets)
    }

    /// Uploads the sources that the targets of one pass draw, and lays out their runs.
    fn upload_pass(
        &mut self,
        targets: &mut [Target<'_>],
        shader: Shader,
        upload: &mut Upload<'_>,
    ) -> Result {
        let Some(&Target { page: Page { pass, settings, .. }, .. }) = targets.first() else {
            return Ok(());
        };
        // Fragment tiles get their sprites placed by the CPU, and read only the art.
        let (first, placed_here) = (self.bases.len(), shader != Shader::Lists);
        for source in pass.sources() {
            self.bases.push(self.resident.update(upload, &source, placed_here)?);
        }
        let bases = &self.bases[first..];
        let settings = placed_here.then(|| self.runs.add_settings(settings, bases));
        for target in targets {
            target.first_source = first;
            target.draws =
                settings.map_or(0..0, |row| self.runs.add_page(&target.page, row, bases));
        }
        Ok(())
    }
}
