//! Records one frame: its uploads, its surfaces and effects, and then its pages.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use wgpu::CommandEncoder;

use super::belt::Belt;
use super::canvas::{Textures, piece_size};
use super::effects::Effects;
use super::effort::Effort;
use super::pipelines::Pipelines;
use super::race::Lap;
use super::resident::{Bases, Kind, Resident, own_key};
use super::runs::Runs;
use super::shaders::Shader;
use super::staging::Upload;
use super::surfaces::{self, Scratch};
use super::timer::Timer;
use super::{Cost, Job, Program, REVIEW, Target, lights, lists, quads, tiles};
use crate::draw::block::Block;
use crate::draw::compose::Composition;
use crate::draw::layout::Layout;
use crate::draw::making::{Enlarged, Maker};
use crate::draw::page::Page;
use crate::draw::pass::{Items, Pass};
use crate::{Error, Rect, Result, Spelling};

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
    belt: Belt,
    timer: Option<Timer>,
    kept: Kept,
    /// Whether some uploads that are counted as done never ran.
    abandoned: Arc<AtomicBool>,
}

struct Kept {
    effort: Effort,
    resident: Resident,
    runs: Runs,
    /// Those of all the frame's sources.
    bases: Vec<Bases>,
    scratch: Scratch,
    effects: Effects,
    /// The canvas that effects on the screen enlarge.
    screen: Option<Textures>,
    tiles: tiles::Tiles,
    lists: lists::Lists,
    /// The ranges of slots that one pass draws of its pools, each after its source's index.
    drawn: Vec<(u32, Range<u32>)>,
    /// The frames since the last review, and the shaders that they used.
    frames: u32,
    recent: BTreeSet<Shader>,
}

impl Painter {
    pub fn new(pipelines: &Pipelines) -> Self {
        let (belt, timer, kept) = (Belt::default(), Timer::new(pipelines), Kept::new(pipelines));
        Self { pipelines: pipelines.clone(), belt, timer, kept, abandoned: Arc::default() }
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

        let Self { pipelines, belt, timer, kept, .. } = self;
        let timer = timer.as_mut().and_then(|timer| timer.start(encoder).then_some(timer));
        let mut upload = Upload::new(pipelines, belt, encoder);
        textures.write_patches(&mut upload, &layout.composition);
        let mut attempt = || {
            let drawn = kept.record(pass, layout, program, textures, &mut upload);
            drawn.inspect_err(|_| *kept = Kept::new(pipelines))
        };
        // Heaps that are full of other frames' art, or of holes, have room once they start afresh.
        let drawn = attempt().or_else(|_| attempt());
        let cost = upload.finish();
        if let Some(timer) = timer {
            timer.stop(pipelines, program, encoder);
        }
        Ok(Cost { draw_calls: drawn?, ..cost })
    }

    /// See [`Effects::show`].
    pub fn show_effects(
        mut self,
        effects: (&[Arc<Block>], Spelling),
        picture: &wgpu::TextureView,
        encoder: &mut CommandEncoder,
    ) -> Result {
        let mut upload = Upload::new(&self.pipelines, &mut self.belt, encoder);
        let shown = Effects::show(effects, picture, &mut self.kept.resident, &mut upload);
        upload.finish();
        shown
    }

    /// See [`Stats::gpu_time`](crate::Stats::gpu_time).
    pub fn latest_time(&mut self) -> Option<Duration> {
        self.timer.as_mut()?.latest()
    }

    /// The times that have come back of frames that are in a race.
    pub fn take_laps(&mut self) -> impl Iterator<Item = Lap> {
        self.timer.iter_mut().flat_map(Timer::take_laps)
    }

    /// At least the texels that its table will have room for if it has to grow a little.
    pub fn texels_held(&self) -> usize {
        self.kept.resident.texels.table.capacity() as usize / 4 * 5
    }

    /// Records the upload of a frame that the CPU drew.
    pub fn copy(
        &mut self,
        composition: &Composition,
        words: &[u32],
        textures: &mut Textures,
        encoder: &mut CommandEncoder,
    ) -> Cost {
        let mut upload = Upload::new(&self.pipelines, &mut self.belt, encoder);
        textures.write_patches(&mut upload, composition);
        textures.write(&mut upload, composition, words);
        upload.finish()
    }
}

/// What makes texels between two targets.
enum Interlude<'a> {
    /// A group of [`Effects`].
    Effects(usize),
    /// Enlarges the targets that were just drawn, into the texels at an address.
    Enlarge(&'a Enlarged, u32),
}

/// All that a frame draws, in order.
#[derive(Default)]
struct Agenda<'a> {
    targets: Vec<Target<'a>>,
    /// Each with the number of targets that come before it.
    interludes: Vec<(usize, Interlude<'a>)>,
}

impl<'a> Agenda<'a> {
    fn add(&mut self, interlude: Interlude<'a>) {
        self.interludes.push((self.targets.len(), interlude));
    }

    /// Adds a target for each piece of each page, and gives those.
    fn add_pages(
        &mut self,
        (pass, layout): (&'a Pass, &'a Layout),
        textures: &Textures,
    ) -> &mut [Target<'a>] {
        let first = self.targets.len();
        for (index, page) in layout.pages(pass).enumerate() {
            for (area, view, layer) in textures.pieces_of(&layout.composition, index) {
                self.targets.push(Target::new(Page { area, ..page }, view.clone(), layer));
            }
        }
        &mut self.targets[first..]
    }
}

impl Kept {
    fn new(pipelines: &Pipelines) -> Self {
        let (runs, bases, scratch, tiles, lists, drawn, frames, recent) = Default::default();
        let (effort, resident) = (Effort::of(pipelines), Resident::new(pipelines));
        let (effects, screen) = Default::default();
        Self {
            effort,
            resident,
            runs,
            bases,
            scratch,
            effects,
            screen,
            tiles,
            lists,
            drawn,
            frames,
            recent,
        }
    }

    /// Now and then, gives back the memory that recent frames have not needed.
    fn review(&mut self, shader: Shader, upload: &mut Upload<'_>) {
        self.recent.insert(shader);
        self.frames += u32::from(upload.is_new_frame);
        if self.frames < REVIEW {
            return;
        }
        self.resident.review(upload);
        self.tiles.review();
        if !self.recent.contains(&Shader::Lists) {
            self.lists = Default::default();
        }
        (self.frames, self.recent) = Default::default();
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
        self.review(program.shader, upload);
        let agenda = self.upload((pass, layout), program.shader, textures, upload)?;
        let Self { effort, resident, runs, bases, scratch, effects, screen, tiles, lists, .. } =
            self;
        let (pipelines, features) = (upload.pipelines, upload.pipelines.features_for(pass));
        let job = &Job { pipelines, program, features, effort: *effort, draws: &runs.draws, bases };
        let (mut draws, mut interludes) = (0, agenda.interludes.iter().peekable());
        for (index, target) in agenda.targets.iter().enumerate() {
            while let Some((_, interlude)) = interludes.next_if(|(after, _)| *after == index) {
                match (interlude, screen.as_mut()) {
                    (&Interlude::Effects(group), _) => {
                        draws += effects.run(group, program.effects, resident, upload);
                    }
                    (&Interlude::Enlarge(enlarged, address), Some(canvas)) => {
                        let (size, area) =
                            (enlarged.size, Rect::new(0, 0, enlarged.size.x, enlarged.size.y));
                        let picture = scratch.enlarge(job, enlarged, canvas, upload.encoder);
                        surfaces::store(job, (&picture, area), (address, size), resident, upload);
                    }
                    (Interlude::Enlarge(..), None) => {}
                }
            }
            let twins = target.finish.iter().flat_map(|finish| finish.twins.iter().flatten());
            for target in twins.chain([target]) {
                draws += match program.shader {
                    Shader::Quads => quads::draw(job, target, resident, upload),
                    Shader::Tiles => tiles.draw(job, target, resident, upload),
                    _ => lists.draw(job, target, resident, upload)?,
                };
            }
            let lit = target.finish.as_ref().map(|it| it.record(job, target, resident, upload));
            draws += u32::from(lit.is_some());
            if let Some(address) = target.stored_at {
                let Page { pass, area, .. } = target.page;
                let picture = lit.unwrap_or(&target.view);
                let area = area.shifted(-pass.origin);
                surfaces::store(job, (picture, area), (address, pass.size), resident, upload);
            }
        }
        Ok(draws)
    }

    /// Uploads all that the frame reads, and lists what it draws: each made block that this GPU does
    /// not hold yet, and then each page.
    fn upload<'a>(
        &mut self,
        (pass, layout): (&'a Pass, &'a Layout),
        shader: Shader,
        textures: &Textures,
        upload: &mut Upload<'_>,
    ) -> Result<Agenda<'a>> {
        self.resident.begin_frame();
        self.scratch.begin_frame();
        self.effects.begin_frame();
        self.runs.clear();
        self.bases.clear();
        self.screen.take_if(|_| pass.screens().next().is_none());
        let mut agenda = Agenda::default();
        for together in pass.made.chunk_by(|a, b| a.stage() == b.stage()) {
            if together[0].effect().is_none() {
                together
                    .iter()
                    .try_for_each(|it| self.upload_made(it, shader, &mut agenda, upload))?;
            } else if let Some(group) = self.effects.claim(together, &mut self.resident, upload)? {
                agenda.add(Interlude::Effects(group));
            }
        }
        self.upload_pass(agenda.add_pages((pass, layout), textures), shader, upload)?;

        let key = own_key(&pass.family, Kind::Runs);
        self.runs.move_to(self.resident.claim_rows(key, self.runs.rows.len())?);
        self.resident.send_changes(upload, key, &self.runs.rows)?;
        self.resident.texels.flush(upload, None);
        self.effects.send(&pass.family, &mut self.resident, upload)?;
        self.resident.flush(upload);
        Ok(agenda)
    }

    /// Does so for a surface or an enlarged canvas, unless its texels are there.
    fn upload_made<'a>(
        &mut self,
        block: &'a Block,
        shader: Shader,
        agenda: &mut Agenda<'a>,
        upload: &mut Upload<'_>,
    ) -> Result {
        let (pipelines, first) = (upload.pipelines, agenda.targets.len());
        match block.maker.as_ref().zip(self.resident.claim_made(block)?) {
            Some((Maker::Pass(surface), address)) => {
                let page = Page::flat(surface);
                for area in page.area.pieces(piece_size(&pipelines.device)) {
                    let view = self.scratch.texture(pipelines, area.size());
                    let target = Target::new(Page { area, ..page }, view, 0);
                    agenda.targets.push(Target { stored_at: Some(address), ..target });
                }
            }
            Some((Maker::Screen(enlarged), address)) => {
                if enlarged.size.max_element() > pipelines.device.limits().max_texture_dimension_2d
                {
                    return Err(Error::device("the screen is larger than this device's textures"));
                }
                let frame = &enlarged.layout.composition;
                let canvas = Textures::fit(&mut self.screen, pipelines, frame);
                canvas.write_patches(upload, frame);
                agenda.add_pages((&enlarged.pass, &enlarged.layout), canvas);
                agenda.add(Interlude::Enlarge(enlarged, address));
            }
            _ => {}
        }
        self.upload_pass(&mut agenda.targets[first..], shader, upload)
    }

    /// Uploads all that the targets of one pass read, and gives those that are lit their twins.
    fn upload_pass(
        &mut self,
        targets: &mut [Target<'_>],
        shader: Shader,
        upload: &mut Upload<'_>,
    ) -> Result {
        self.upload_sources(targets, shader, upload)?;
        lights::prepare(targets, (&mut self.scratch, &mut self.resident), upload)?;
        let finishes = targets.iter_mut().filter_map(|target| target.finish.as_mut());
        let mut twins = finishes.flat_map(|finish| finish.twins.iter_mut().flatten());
        twins.try_for_each(|twin| self.upload_sources(std::slice::from_mut(twin), shader, upload))
    }

    /// Uploads the sources that the targets of one pass draw, and lays out their runs.
    fn upload_sources(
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
        let runs = pass.runs.iter().map(|run| (pass.settings[run.setting as usize].source, run));
        let runs = runs.filter(|&(source, _)| matches!(pass.source(source).items, Items::Shots(_)));
        self.drawn.clear();
        self.drawn.extend(runs.map(|(source, run)| (source, run.items.clone())));
        self.drawn.sort_unstable_by_key(|&(source, _)| source);
        let mut drawn = self.drawn.chunk_by(|a, b| a.0 == b.0).peekable();
        for (index, source) in (0..).zip(pass.sources()) {
            let slots = drawn.next_if(|runs| runs[0].0 == index).unwrap_or_default();
            let slots = slots.iter().map(|(_, slots)| slots.clone());
            self.bases.push(self.resident.update(upload, &source, placed_here, slots)?);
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
