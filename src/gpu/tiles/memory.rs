//! The compute renderer's working memory. It is bounded, whatever the scene.

use glam::UVec2;
use wgpu::{BindGroup, Buffer};

use super::{BLOCKS, CELL_BITS, CELLS, CELLS_ACROSS, TILE, WORKGROUP};
use crate::gpu::Job;
use crate::gpu::pipelines::Pipelines;
use crate::gpu::table::Table;
use crate::gpu::views::buffer;

/// The most pixels drawn at once. It bounds the working memory, and holds 1920x1080.
const REGION: UVec2 = UVec2::new(CELLS_ACROSS << CELL_BITS, 1152);
/// Slots in a batch: three levels of 32 bits.
pub(crate) const SLOTS: u32 = 1 << 15;
/// The levels of a set that lie above its slots' own bits.
const SUMMARY_WORDS: u32 = 33;

/// The most slots and pixels that a device's limits leave room for.
pub(super) fn capacity(job: &Job<'_>) -> (u32, UVec2) {
    let bytes = most_bytes(&job.pipelines.device);
    let groups = job.pipelines.device.limits().max_compute_workgroups_per_dimension;
    let mut region = REGION;
    let too_large = |region: UVec2| {
        let tiles = grid(region);
        let sizes = buffer_sizes(tiles, 1024);
        sizes.iter().any(|&size| size > bytes)
            || (tiles.element_product() + CELLS).div_ceil(WORKGROUP).max(tiles.y) > groups
    };
    while too_large(region) && region.x > 64 {
        region = (region / 2).max(UVec2::splat(64));
    }
    let mut slots = SLOTS.min(groups.saturating_mul(WORKGROUP)).min(job.program.batch_limit);
    while buffer_sizes(grid(region), slots).iter().any(|&size| size > bytes) && slots > 32 {
        slots /= 2;
    }
    (slots, region)
}

/// Tiles across and down. Rows of pixels are whole workgroups, and the 256 bytes that a copy wants.
pub(super) fn grid(size: UVec2) -> UVec2 {
    let width = size.x.next_multiple_of((WORKGROUP / BLOCKS * TILE.x).max(64));
    UVec2::new(width / TILE.x, size.y.div_ceil(TILE.y))
}

/// Bytes of bins, colours and floors.
pub(super) fn buffer_sizes(grid: UVec2, slots: u32) -> [u64; 3] {
    let (tiles, blocks) = (u64::from(grid.element_product()), u64::from(BLOCKS));
    let set_words = u64::from(SUMMARY_WORDS + slots.div_ceil(32));
    let words =
        [(tiles + u64::from(CELLS)) * set_words, tiles * blocks * 16, tiles * (blocks * 17 + 1)];
    words.map(|words| words.next_multiple_of(4) * 4)
}

/// Bind group 1. No dispatch may both write and read the placed sprites, so there are two groups,
/// each with a stand-in for the other's use of them.
pub(super) struct Memory {
    placed: Table,
    stand_in: Table,
    buffers: [Buffer; 3],
    pub binning: BindGroup,
    pub drawing: BindGroup,
}

impl Memory {
    /// The memory in `kept`, grown to `sizes` if need be. `None` on a device without compute.
    pub fn fit<'a>(
        kept: &'a mut Option<Self>,
        pipelines: &Pipelines,
        sizes: [u64; 3],
    ) -> Option<&'a Self> {
        let small = kept
            .take_if(|kept| kept.buffers.iter().zip(sizes).any(|(held, size)| held.size() < size));
        if kept.is_none() {
            let (device, layout) = (&pipelines.device, pipelines.tiles_layout.as_ref()?);
            let buffers: [Buffer; 3] = std::array::from_fn(|index| {
                match small.as_ref().map(|small| &small.buffers[index]) {
                    Some(held) if held.size() >= sizes[index] => held.clone(),
                    held => {
                        let roomy = held
                            .map_or(0, |held| held.size() / 2 * 3)
                            .min(most_bytes(device))
                            .min(buffer_sizes(grid(REGION), SLOTS)[index])
                            & !15;
                        buffer(
                            device,
                            sizes[index].max(roomy),
                            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
                        )
                    }
                }
            });
            let tables = || (Table::writable(device, 4 * SLOTS), Table::writable(device, 1));
            let (placed, stand_in) =
                small.map_or_else(tables, |small| (small.placed, small.stand_in));
            let [binning, drawing] =
                [(&placed, &stand_in), (&stand_in, &placed)].map(|(written, read)| {
                    let [bins, colors, floors] = buffers.each_ref().map(Buffer::as_entire_binding);
                    pipelines
                        .bind(layout, [written.binding(), bins, colors, floors, read.binding()])
                });
            *kept = Some(Self { placed, stand_in, buffers, binning, drawing });
        }
        kept.as_ref()
    }

    pub fn colors(&self) -> &Buffer {
        &self.buffers[1]
    }
}

fn most_bytes(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}
