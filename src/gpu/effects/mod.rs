//! Effects on a GPU. They run before the sprites that show them, and leave their texels in the table
//! that holds all others. So no sprite's shader knows of them.

mod plan;

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, UVec2};
use wgpu::{BindGroup, RenderPipeline, TextureView};

use super::canvas::{begin_pass, corner_of};
use super::resident::{Kind, Resident, own_key};
use super::spelling::Spelling;
use super::stages::{Features, Stage};
use super::staging::Upload;
use super::surfaces::KEPT;
use super::table::{LINE, TEXELS, Table};
use super::views::View;
use crate::draw::block::{Block, Family};
use crate::{Result, limits};
use plan::{LARGE, Plan, Round};

#[derive(Default)]
pub(super) struct Effects {
    plan: Plan,
    /// Where the plan's rows lie on the GPU.
    base: u32,
    scratch: Option<Table>,
    /// Frames since one needed half of the scratch texture.
    idle: u32,
}

/// Some of the plan's quads, and what they are drawn on.
struct Quads<'a> {
    rows: Range<u32>,
    target: &'a TextureView,
    pipeline: &'a RenderPipeline,
}

impl Effects {
    pub fn begin_frame(&mut self) {
        let is_needed = self.scratch.as_ref().is_some_and(|it| it.height() / 2 <= self.lines());
        self.idle = if is_needed { 0 } else { self.idle.saturating_add(1) };
        self.scratch.take_if(|_| self.idle == KEPT);
        self.plan.clear();
    }

    /// Claims a place for each of `blocks`, which are of one stage, and uploads what they read.
    /// If any is not there already, it gives the group to [`run`](Self::run).
    pub fn claim(
        &mut self,
        blocks: &[Arc<Block>],
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) -> Result<Option<usize>> {
        let mut group = None;
        for block in blocks {
            let Some((run, address)) = block.effect().zip(resident.claim_made(block)?) else {
                continue;
            };
            let mut frames = [0; 1 + limits::EFFECT_EXTRAS];
            for (address, entry) in frames.iter_mut().zip(&run.frames) {
                if let Some(texels) = &entry.texels {
                    *address = resident.address_of(upload, texels)?;
                }
            }
            group.get_or_insert_with(|| self.plan.begin_group(&run.code));
            self.plan.add(run, &frames[..run.frames.len()], address);
        }
        Ok(group)
    }

    /// Sends the rows of all that has been claimed. The table of texels must have been flushed.
    pub fn send(
        &mut self,
        family: &Arc<Family>,
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) -> Result {
        if self.plan.groups.is_empty() {
            return Ok(());
        }
        self.plan.lay_out(resident.texels.table.height(), LARGE);
        self.send_rows(family, resident, upload)
    }

    fn send_rows(
        &mut self,
        family: &Arc<Family>,
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) -> Result {
        let key = own_key(family, Kind::Effects);
        self.base = resident.claim_rows(key, self.plan.rows.len())?;
        resident.send_changes(upload, key, &self.plan.rows)
    }

    /// The lines of scratch texture to have. It grows in steps, so that it is seldom made again.
    fn lines(&self) -> u32 {
        self.plan.lines.next_multiple_of(32)
    }

    /// Records one group, and gives the number of draws.
    pub fn run(
        &mut self,
        group: usize,
        spelling: Spelling,
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) -> u32 {
        let (pipelines, lines) = (upload.pipelines, self.lines());
        let scratch = self.scratch.take().filter(|scratch| scratch.height() >= lines);
        let scratch = scratch.unwrap_or_else(|| Table::new(pipelines, TEXELS, lines * LINE));
        let (group, mut draws) = (&self.plan.groups[group], 0);
        let (effect, page) = (pipelines.effect(&group.code, spelling), scratch.page(0));
        for Round { quads, keeps, copies } in &self.plan.rounds[group.rounds.clone()] {
            let quads = Quads { rows: quads.clone(), target: &page, pipeline: &effect };
            self.draw(quads, (group.table, None), resident, upload);
            for (page, rows) in keeps {
                let pipeline = &pipelines.render(Stage::Keep, Features::default(), spelling);
                let target = &resident.texels.table.page(*page);
                let quads = Quads { rows: rows.clone(), target, pipeline };
                self.draw(quads, (0, Some(&scratch)), resident, upload);
            }
            for (spot, span) in copies {
                let mut from = corner_of(scratch.texture(), 0);
                let mut to = corner_of(resident.texels.table.texture(), span.page);
                [from.origin.x, from.origin.y] = spot.to_array();
                [to.origin.x, to.origin.y] = span.corner.to_array();
                upload.copy_texture(from, to, span.size);
            }
            draws += 1 + keeps.len() as u32;
        }
        self.scratch = Some(scratch);
        draws
    }

    /// `table` is the row of the effect's constant arrays. With `texels`, those are read in place
    /// of the resident ones.
    fn draw(
        &self,
        Quads { rows, target, pipeline }: Quads<'_>,
        (table, texels): (u32, Option<&Table>),
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) {
        let (pipelines, texture) = (upload.pipelines, target.texture());
        let view = resident.views.push(View {
            size: [texture.width(), texture.height()],
            first: self.base + rows.start,
            slot: self.base + table,
            depth: self.base,
            ..View::default()
        });
        let art = resident.bind(upload, &pipelines.art_layout);
        let group: BindGroup = texels.map_or(art, |texels| {
            let resources =
                [resident.views.binding(), texels.binding(), resident.rows.table.binding()];
            pipelines.bind(&pipelines.art_layout, resources)
        });
        let mut pass = begin_pass(upload.encoder, target, None);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[view]);
        pass.draw(0..4, 0..rows.len() as u32 / 2);
    }

    /// For the self-check: makes `blocks`, which are of one stage, and lays their texels end to end
    /// on `picture`. Each must fill whole rows of it. The longest is copied as a large run is.
    pub fn show(
        (blocks, spelling): (&[Arc<Block>], Spelling),
        picture: &TextureView,
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) -> Result {
        let (mut effects, width, mut top) = (Self::default(), picture.texture().width(), 0);
        let group = effects.claim(blocks, resident, upload)?;
        resident.flush(upload);
        let longest = blocks.iter().map(|block| block.len() as u32).max().unwrap_or(1);
        effects.plan.lay_out(resident.texels.table.height(), longest - 1);
        let first = effects.plan.rows.len() as u32;
        for block in blocks {
            let (corner, size) =
                (UVec2::new(0, top), UVec2::new(width, block.len() as u32 / width));
            let address = resident.address_of(upload, block)?;
            effects.plan.rows.extend(plan::quad((corner, size), address, (IVec2::ZERO, width), 0));
            top += size.y;
        }
        let family = Arc::default();
        effects.send_rows(&family, resident, upload)?;
        group.map(|group| effects.run(group, spelling, resident, upload));
        let pipeline = &upload.pipelines.render(Stage::Show, Features::default(), spelling);
        let rows = first..effects.plan.rows.len() as u32;
        effects.draw(Quads { rows, target: picture, pipeline }, (0, None), resident, upload);
        Ok(())
    }
}
