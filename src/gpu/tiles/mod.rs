//! The compute renderer.
//!
//! Items are cut into batches whose worst case fits, since nothing can be read back and tried again.
//! Opaque texels go first, from the front batch to the back one: each pixel keeps its topmost, and
//! notes that one's depth as its floor. Translucent texels follow from the back, above the floors.
//! A batch is three steps: bin its items, draw every tile, and sweep the bins clean.

mod batches;
mod memory;

use glam::UVec2;
use wgpu::CommandEncoder;

use super::canvas::extent;
use super::pipelines::Stage;
use super::views::{BLENDING, LOAD_COLORS, LOAD_FLOORS, STORE_FLOORS, View, Views};
use super::{Job, Sources};
use crate::Rect;
use crate::draw::records::{SOLID, shared_constants};
use crate::scene::order::{Plane, Segment};
use batches::Batches;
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

/// One step of the frame.
enum Step {
    Dispatch {
        stage: Stage,
        view: u32,
        pool: Option<u32>,
        groups: UVec2,
    },
    /// Copies the finished region to the texture of this index among the job's targets.
    Copy {
        target: usize,
        corner: UVec2,
        size: UVec2,
        pitch: u32,
    },
}

#[derive(Default)]
pub(super) struct Tiles {
    batches: Batches,
    steps: Vec<Step>,
    /// Bytes that the frame needs in each buffer.
    sizes: [u64; 3],
    memory: Option<Memory>,
}

impl Tiles {
    pub fn plan(&mut self, job: &Job<'_>, views: &mut Views) {
        self.steps.clear();
        self.sizes = [0; 3];
        let (slots, most) = capacity(job);
        for (target, (area, plane, _)) in job.targets().enumerate() {
            self.batches.cut(job, plane, slots);
            for region in area.pieces(most) {
                let pitch = self.plan_region(job, views, plane, region);
                let corner = (region.min - area.min).as_uvec2();
                self.steps.push(Step::Copy { target, corner, size: region.size(), pitch });
            }
        }
    }

    /// Gives the bytes from one row of the result to the next.
    fn plan_region(
        &mut self,
        job: &Job<'_>,
        views: &mut Views,
        plane: &Plane,
        region: Rect,
    ) -> u32 {
        let tiles = grid(region.size());
        let base = View { columns: tiles.x, rows: tiles.y, ..View::of(region, plane) };
        let (count, blends) = (self.batches.batches.len(), job.features.blends);
        let covers = job.list.needs & SOLID != 0 || !blends;
        let flag = |flag: u32, on: bool| if on { flag } else { 0 };
        for batch in (0..count).rev().filter(|_| covers) {
            let flags = flag(LOAD_FLOORS, batch != count - 1) | flag(STORE_FLOORS, blends);
            self.plan_batch(views, batch, Stage::Cover, View { flags: base.flags | flags, ..base });
        }
        for batch in (0..count).filter(|_| blends) {
            let flags =
                BLENDING | flag(LOAD_COLORS, covers || batch != 0) | flag(LOAD_FLOORS, covers);
            self.plan_batch(views, batch, Stage::Blend, View { flags: base.flags | flags, ..base });
        }
        tiles.x * TILE.x * 4
    }

    fn plan_batch(&mut self, views: &mut Views, batch: usize, stage: Stage, base: View) {
        let (pieces, depth) = self.batches.batches[batch].clone();
        let line = |invocations: u32| UVec2::new(invocations.div_ceil(WORKGROUP), 1);
        let (mut slot, mut view) = (0, None);
        for Segment { pool, items } in &self.batches.pieces[pieces] {
            let count = items.len() as u32;
            let view =
                *view.insert(views.push(View { first: items.start, count, slot, depth, ..base }));
            let stage = Stage::Bin { shots: pool.is_some() };
            self.steps.push(Step::Dispatch { stage, view, pool: *pool, groups: line(count) });
            slot += count;
        }
        // The other steps read nothing of a view that differs between pieces.
        let view = view.unwrap_or_else(|| views.push(base));
        let tiles = UVec2::new(base.columns, base.rows);
        let groups = UVec2::new(tiles.x * BLOCKS / WORKGROUP, tiles.y);
        self.steps.push(Step::Dispatch { stage, view, pool: None, groups });
        let groups = line(tiles.element_product() + CELLS);
        self.steps.push(Step::Dispatch { stage: Stage::Sweep, view, pool: None, groups });
        let needed = buffer_sizes(tiles, slot);
        self.sizes = std::array::from_fn(|index| self.sizes[index].max(needed[index]));
    }

    /// Gives the number of batches drawn.
    pub fn draw(
        &mut self,
        job: &Job<'_>,
        sources: &Sources<'_>,
        encoder: &mut CommandEncoder,
    ) -> u32 {
        let Some(memory) = Memory::fit(&mut self.memory, job.pipelines, self.sizes) else {
            return 0;
        };
        let mut draws = 0;
        for steps in self.steps.split_inclusive(|step| matches!(step, Step::Copy { .. })) {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("quarrel"),
                timestamp_writes: None,
            });
            for step in steps {
                let Step::Dispatch { stage, view, pool, groups } = *step else { continue };
                pass.set_pipeline(&job.pipelines.compute(
                    stage,
                    job.features,
                    job.program.spelling,
                ));
                pass.set_bind_group(0, &sources.art, &[view]);
                pass.set_bind_group(1, sources.items(pool), &[]);
                let binning = matches!(stage, Stage::Bin { .. });
                pass.set_bind_group(
                    2,
                    if binning { &memory.binning } else { &memory.drawing },
                    &[],
                );
                pass.dispatch_workgroups(groups.x, groups.y, 1);
                draws += u32::from(stage == Stage::Sweep);
            }
            drop(pass);

            let Some(&Step::Copy { target, corner, size, pitch }) = steps.last() else { continue };
            let Some((_, _, target)) = job.targets().nth(target) else { continue };
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(pitch),
                rows_per_image: None,
            };
            let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
            let to = wgpu::TexelCopyTextureInfo { origin, ..target.texture().as_image_copy() };
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: memory.colors(), layout },
                to,
                extent(size),
            );
        }
        draws
    }
}
