//! The compute renderer's working memory. It is bounded, whatever the scene.

use glam::UVec2;
use wgpu::{BindGroup, BindGroupLayout, Buffer};

use super::grid::{Grid, TREE_SLOTS};
use super::{CELL_BITS, CELLS_ACROSS, WORKGROUP};
use crate::gpu::Job;
use crate::gpu::ledger::Counted;
use crate::gpu::pipelines::Pipelines;
use crate::gpu::table::Table;

/// The most pixels drawn at once. It bounds the working memory, and holds 1920x1080.
const REGION: UVec2 = UVec2::new(CELLS_ACROSS << CELL_BITS, 1152);
/// Slots in a batch on a card. A million items then take six batches.
pub(crate) const CARD_SLOTS: u32 = 6 * TREE_SLOTS;

pub(super) fn grid(job: &Job<'_>, size: UVec2) -> Grid {
    match job.pipelines.software {
        true => Grid::for_software(size),
        // Only the self-check limits its batches, and its canvas is small.
        false => Grid::for_card(size, job.program.batch_limit != u32::MAX),
    }
}

/// The most pixels that a device's limits leave room for.
pub(super) fn largest_region(job: &Job<'_>) -> UVec2 {
    let device = &job.pipelines.device;
    let groups = device.limits().max_compute_workgroups_per_dimension;
    let fits = |size: UVec2| {
        let grid = grid(job, size);
        grid.buffer_sizes(1024).iter().all(|&size| size <= most_bytes(device))
            && grid.drawing_groups().max_element().max(grid.sweeping_groups()) <= groups
    };
    let mut region = REGION;
    while !fits(region) && region.x > 64 {
        region = (region / 2).max(UVec2::splat(64));
    }
    region
}

/// The most slots that a device's limits leave room for on this grid.
pub(super) fn most_slots(job: &Job<'_>, grid: Grid) -> u32 {
    let device = &job.pipelines.device;
    let groups = device.limits().max_compute_workgroups_per_dimension;
    let most = most_slots_anywhere(job.pipelines);
    let mut slots = most.min(groups.saturating_mul(WORKGROUP)).min(job.program.batch_limit);
    while grid.buffer_sizes(slots)[0] > most_bytes(device) && slots > 32 {
        slots /= 2;
    }
    slots
}

/// Bytes of the bins and of the pixels, and the placed sprites' rows.
type Sizes = [u64; 3];

#[derive(Default)]
pub(super) struct Memory {
    held: Option<Held>,
    /// The most that has been asked for since the last review.
    needed: Sizes,
}

/// Bind group 1. No dispatch may both write and read the placed sprites, so there are two groups,
/// each with a stand-in for the other's use of them.
pub(super) struct Held {
    sizes: Sizes,
    buffers: [Counted<Buffer>; 2],
    /// Kept so that they stay in the ledger.
    _tables: [Table; 2],
    pub binning: BindGroup,
    pub drawing: BindGroup,
}

impl Memory {
    /// Enough for a batch of `slots` on `grid`.
    pub fn fit(
        &mut self,
        pipelines: &Pipelines,
        layout: &BindGroupLayout,
        grid: Grid,
        slots: u32,
    ) -> &Held {
        let sizes_for = |slots: u32| {
            let [bins, pixels] = grid.buffer_sizes(slots);
            [bins.min(most_bytes(&pipelines.device) & !3), pixels, 4 * u64::from(slots)]
        };
        let larger = |a: Sizes, b: Sizes| std::array::from_fn(|index| a[index].max(b[index]));
        // Room to spare, so that a growing crowd does not take new memory every frame.
        let roomy = sizes_for((slots + slots / 4).min(most_slots_anywhere(pipelines)));
        self.needed = larger(self.needed, roomy);
        self.held.take_if(|held| larger(held.sizes, sizes_for(slots)) != held.sizes);
        self.held.get_or_insert_with(|| Held::new(pipelines, layout, self.needed))
    }

    /// Lets go of it all if it is a quarter larger than has been needed.
    pub fn review(&mut self) {
        let needed = std::mem::take(&mut self.needed);
        let bytes = |[bins, pixels, rows]: Sizes| bins + pixels + 16 * rows;
        self.held.take_if(|held| bytes(held.sizes) > bytes(needed) / 4 * 5);
    }
}

impl Held {
    fn new(pipelines: &Pipelines, layout: &BindGroupLayout, sizes: Sizes) -> Self {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let buffers = [sizes[0], sizes[1]].map(|size| pipelines.buffer(size, usage));
        let tables = [sizes[2] as u32, 1].map(|rows| Table::writable(pipelines, rows));
        let [binning, drawing] = [0, 1].map(|written| {
            let [bins, pixels] = buffers.each_ref().map(|buffer| buffer.as_entire_binding());
            let resources =
                [tables[written].binding(), bins, pixels, tables[1 - written].binding()];
            pipelines.bind(layout, resources)
        });
        Self { sizes, buffers, _tables: tables, binning, drawing }
    }

    /// The colours lie at its start.
    pub fn colors(&self) -> &Buffer {
        &self.buffers[1]
    }
}

fn most_slots_anywhere(pipelines: &Pipelines) -> u32 {
    if pipelines.software { TREE_SLOTS } else { CARD_SLOTS }
}

fn most_bytes(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}
