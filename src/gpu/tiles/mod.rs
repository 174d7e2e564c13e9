//! The compute renderer.
//!
//! Items are cut into batches whose worst case fits, since nothing can be read back and tried again.
//! Opaque texels go first, from the front batch to the back one: each pixel keeps its topmost, and
//! notes that one's depth as its floor. Translucent texels follow from the back, above the floors.
//! A batch is three steps: bin its items, draw every tile, and sweep the bins clean.

mod batches;
mod memory;

use glam::UVec2;

use super::canvas::{corner_of, extent};
use super::resident::Resident;
use super::stages::Stage;
use super::staging::Upload;
use super::views::{BLENDING, LOAD_COLORS, LOAD_FLOORS, STORE_FLOORS, View, Views};
use super::{Job, Target};
use crate::Rect;
use crate::draw::records::{ADD, SHEER, SOLID, shared_constants};
use batches::{Batches, Piece};
pub(super) use memory::SLOTS;
use memory::{Memory, buffer_sizes, capacity, grid};

shared_constants! { CONSTANTS:
    WORKGROUP = 64;
    TILE_WIDTH_BITS = 4;
    TILE_HEIGHT_BITS = 3;
    /// Cells are the coarse bins of large sprites.
    CELL_BITS = 7;
    CELLS_ACROSS = 16;
    CELLS = CELLS_ACROSS * CELLS_ACROSS;
    /// The depth of the hindmost item: above any mask of a block's 16 pixels.
    FIRST_DEPTH = 1 << 16;
}

const TILE: UVec2 = UVec2::new(1 << TILE_WIDTH_BITS, 1 << TILE_HEIGHT_BITS);
/// Invocations in a tile. Each draws 4x4 pixels.
const BLOCKS: u32 = TILE.x * TILE.y / 16;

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
    /// Bytes that it needs in each buffer.
    sizes: [u64; 3],
    memory: Option<Memory>,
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
        let ((slots, most), mut draws) = (capacity(job), 0);
        self.batches.cut(job, target, slots);
        for region in target.page.area.pieces(most) {
            self.plan_region(job, target, &mut resident.views, region);
            let art = resident.bind(upload);
            let Some(memory) = Memory::fit(&mut self.memory, job.pipelines, self.sizes) else {
                break;
            };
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

            let bytes_per_row = Some(grid(region.size()).x * TILE.x * 4);
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
            let mut to = corner_of(target.view.texture(), target.layer);
            (to.origin.x, to.origin.y) = (region.min - target.page.area.min).as_uvec2().into();
            let from = wgpu::TexelCopyBufferInfo { buffer: memory.colors(), layout };
            upload.encoder.copy_buffer_to_texture(from, to, extent(region.size()));
        }
        draws
    }

    fn plan_region(&mut self, job: &Job<'_>, target: &Target<'_>, views: &mut Views, region: Rect) {
        self.dispatches.clear();
        self.sizes = [0; 3];
        let (tiles, needs) = (grid(region.size()), target.page.pass.needs);
        let base = View { columns: tiles.x, rows: tiles.y, ..View::of(&target.page, region) };
        let (count, blends) = (self.batches.batches.len(), needs & (SHEER | ADD) != 0);
        let covers = needs & SOLID != 0 || !blends;
        let flag = |flag: u32, on: bool| if on { flag } else { 0 };
        for batch in (0..count).rev().filter(|_| covers) {
            let flags =
                base.flags | flag(LOAD_FLOORS, batch != count - 1) | flag(STORE_FLOORS, blends);
            self.plan_batch(job, views, batch, Stage::Cover, View { flags, ..base });
        }
        for batch in (0..count).filter(|_| blends) {
            let loads = flag(LOAD_COLORS, covers || batch != 0) | flag(LOAD_FLOORS, covers);
            let flags = base.flags | BLENDING | loads;
            self.plan_batch(job, views, batch, Stage::Blend, View { flags, ..base });
        }
    }

    fn plan_batch(
        &mut self,
        job: &Job<'_>,
        views: &mut Views,
        batch: usize,
        stage: Stage,
        base: View,
    ) {
        let (pieces, depth) = self.batches.batches[batch].clone();
        let line = |invocations: u32| UVec2::new(invocations.div_ceil(WORKGROUP), 1);
        let (mut slot, mut view) = (0, None);
        for Piece { draw, items } in &self.batches.pieces[pieces] {
            let (draw, count) = (&job.draws[*draw], items.len() as u32);
            let view = *view.insert(views.push(View {
                count,
                slot,
                depth,
                ..base.drawing(draw, items.start)
            }));
            let stage = Stage::Bin { shots: draw.shots };
            self.dispatches.push(Dispatch { stage, view, groups: line(count) });
            slot += count;
        }
        // The other steps read nothing of a view that differs between pieces.
        let view = view.unwrap_or_else(|| views.push(base));
        let tiles = UVec2::new(base.columns, base.rows);
        let groups = UVec2::new(tiles.x * BLOCKS / WORKGROUP, tiles.y);
        self.dispatches.push(Dispatch { stage, view, groups });
        let groups = line(tiles.element_product() + CELLS);
        self.dispatches.push(Dispatch { stage: Stage::Sweep, view, groups });
        let needed = buffer_sizes(tiles, slot);
        self.sizes = std::array::from_fn(|index| self.sizes[index].max(needed[index]));
    }
}
