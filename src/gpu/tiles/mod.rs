//! The compute renderer.
//!
//! Items are cut into batches whose worst case fits, since nothing can be read back and tried again.
//! Opaque texels go first, from the front batch to the back one: each pixel keeps its topmost, and
//! notes that one's depth as its floor. Translucent texels follow from the back, above the floors.
//! A batch is three steps: bin its items, draw every tile, and sweep the bins clean.

mod batches;
mod grid;
mod memory;

use glam::UVec2;

use super::canvas::corner_of;
use super::resident::Resident;
use super::stages::Stage;
use super::staging::Upload;
use super::views::{BLENDING, LOAD_COLORS, LOAD_FLOORS, STORE_FLOORS, View, Views};
use super::{Job, Target};
use crate::Rect;
use crate::draw::records::{ADD, SHEER, SOLID, shared_constants};
use batches::{Batch, Batches, Piece};
pub(super) use grid::TREE_SLOTS;
use grid::{Grid, trees};
#[cfg(test)]
pub(super) use memory::CARD_SLOTS;
use memory::Memory;

shared_constants! { CONSTANTS:
    WORKGROUP = 64;
    /// The words of a tree that lie above its slots' own bits.
    SUMMARY_WORDS = 33;
    /// Cells are the coarse bins of large sprites.
    CELL_BITS = 7;
    CELLS_ACROSS = 16;
    CELLS = CELLS_ACROSS * CELLS_ACROSS;
    /// The depth of the hindmost item: above any mask of a block's 16 pixels.
    FIRST_DEPTH = 1 << 16;
}

struct Dispatch {
    stage: Stage,
    view: u32,
    groups: UVec2,
}

#[derive(Default)]
pub(super) struct Tiles {
    batches: Batches,
    /// Those of the region that is being drawn.
    dispatches: Vec<Dispatch>,
    memory: Memory,
}

impl Tiles {
    /// Gives the number of batches drawn.
    pub fn draw(
        &mut self,
        job: &Job<'_>,
        target: &Target<'_>,
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) -> u32 {
        let Some([art_layout, own_layout]) = &job.pipelines.tiles_layout else { return 0 };
        let mut draws = 0;
        for region in target.page.area.pieces(memory::largest_region(job)) {
            let grid = memory::grid(job, region.size());
            self.batches.cut(job, target, memory::most_slots(job, grid));
            self.plan_region(job, target, &mut resident.views, region, grid);
            let art = resident.bind(upload, art_layout);
            let memory = self.memory.fit(job.pipelines, own_layout, grid, self.batches.fullest);
            upload.cost.dispatches += self.dispatches.len() as u32;
            let mut pass = upload.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("quarrel"),
                timestamp_writes: None,
            });
            for &Dispatch { stage, view, groups } in &self.dispatches {
                pass.set_pipeline(&job.pipelines.compute(
                    stage,
                    job.features,
                    job.program.spelling,
                ));
                pass.set_bind_group(0, &art, &[view]);
                let binning = matches!(stage, Stage::Bin { .. });
                pass.set_bind_group(
                    1,
                    if binning { &memory.binning } else { &memory.drawing },
                    &[],
                );
                pass.dispatch_workgroups(groups.x, groups.y, 1);
                draws += u32::from(stage == Stage::Sweep);
            }
            drop(pass);

            let mut to = corner_of(target.view.texture(), target.layer);
            (to.origin.x, to.origin.y) = (region.min - target.page.area.min).as_uvec2().into();
            upload.copy_to_texture((memory.colors(), 0), grid.stride() * 4, to, region.size());
        }
        draws
    }

    /// Gives back memory that the frames since the last review have not needed.
    pub fn review(&mut self) {
        self.memory.review();
    }

    fn plan_region(
        &mut self,
        job: &Job<'_>,
        target: &Target<'_>,
        views: &mut Views,
        region: Rect,
        grid: Grid,
    ) {
        let Self { batches: Batches { batches, pieces, .. }, dispatches, .. } = self;
        dispatches.clear();
        let base = grid.in_view(View::of(&target.page, region));
        let mut plan = |batch: &Batch, stage: Stage, flags: u32| {
            let (depth, trees) = (batch.depth, trees(batch.slots));
            let base = View { flags: base.flags | flags, depth, trees, ..base };
            let (mut slot, mut view) = (0, None);
            for Piece { draw, items } in &pieces[batch.pieces.clone()] {
                let (draw, count) = (&job.draws[*draw], items.len() as u32);
                let uniform = View { count, slot, ..base.drawing(draw, items.start) };
                let view = *view.insert(views.push(uniform));
                let groups = UVec2::new(count.div_ceil(WORKGROUP), 1);
                dispatches.push(Dispatch { stage: Stage::Bin { shots: draw.shots }, view, groups });
                slot += count;
            }
            // The other steps read nothing of a view that differs between pieces.
            let view = view.unwrap_or_else(|| views.push(base));
            dispatches.push(Dispatch { stage, view, groups: grid.drawing_groups() });
            let groups = UVec2::new(grid.sweeping_groups(), trees);
            dispatches.push(Dispatch { stage: Stage::Sweep, view, groups });
        };

        let flag = |flag: u32, on: bool| if on { flag } else { 0 };
        let translucent = batches.iter().filter(|batch| batch.needs & (SHEER | ADD) != 0);
        let (blends, mut covered) = (translucent.clone().next().is_some(), false);
        // A page with nothing to draw still needs its background.
        let is_opaque = |batch: &&Batch| batch.needs & SOLID != 0 || !blends;
        for batch in batches.iter().rev().filter(is_opaque) {
            let flags = flag(LOAD_FLOORS, covered) | flag(STORE_FLOORS, blends);
            plan(batch, Stage::Cover, flags);
            covered = true;
        }
        for (index, batch) in translucent.enumerate() {
            let loads = flag(LOAD_COLORS, covered || index != 0) | flag(LOAD_FLOORS, covered);
            plan(batch, Stage::Blend, BLENDING | loads);
        }
    }
}
