//! The compute renderer.
//!
//! Items are cut into batches whose worst case fits, since nothing can be read back and tried again.
//! Opaque texels go first, from the front batch to the back one: each pixel keeps its topmost, and
//! notes that one's depth as its floor. Translucent texels follow from the back, above the floors.
//! A batch is three steps: bin its items, draw every tile, and sweep the bins clean.

use std::ops::Range;

use glam::UVec2;
use wgpu::{BindGroup, Buffer, CommandEncoder};

use super::canvas::extent;
use super::effort;
use super::pipelines::{Pipelines, Stage};
use super::views::{BLENDING, LOAD_COLORS, LOAD_FLOORS, STORE_FLOORS, View, Views, buffer};
use super::{Job, Sources};
use crate::Rect;
use crate::math::records::{LAYERED, SOLID, STYLED, shared_constants};
use crate::scene::order::{Plane, Segment};

shared_constants! { CONSTANTS:
    WORKGROUP = 64;
    TILE_WIDTH_BITS = 4;
    TILE_HEIGHT_BITS = 4;
    /// Cells are the coarse bins of large sprites.
    CELL_BITS = 7;
    CELLS_ACROSS = 16;
    CELLS = CELLS_ACROSS * CELLS_ACROSS;
}

const TILE: UVec2 = UVec2::new(1 << TILE_WIDTH_BITS, 1 << TILE_HEIGHT_BITS);
/// Invocations in a tile. Each draws 4x4 pixels.
const BLOCKS: u32 = TILE.x * TILE.y / 16;
/// The most pixels drawn at once. It bounds the working memory, and holds 1920x1080 with a border.
const REGION: UVec2 = UVec2::new(CELLS_ACROSS << CELL_BITS, 1152);
/// Slots in a batch: three levels of 32 bits.
const SLOTS: u32 = 1 << 15;
/// The levels of a set that lie above its slots' own bits.
const SUMMARY_WORDS: u32 = 33;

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

/// A plane's items, cut into batches.
#[derive(Default)]
struct Batches {
    pieces: Vec<Segment>,
    /// Each batch's pieces, and the depth of its first item.
    batches: Vec<(Range<usize>, u32)>,
    /// Slots and turns in the last batch.
    slots: u32,
    turns: u32,
}

#[derive(Default)]
pub(super) struct Tiles {
    batches: Batches,
    steps: Vec<Step>,
    /// Bytes that the frame needs in each of the four buffers.
    sizes: [u64; 4],
    buffers: Option<([Buffer; 4], BindGroup)>,
}

/// The most slots and pixels that a device's limits leave room for.
fn capacity(job: &Job<'_>) -> (u32, UVec2) {
    let limits = job.pipelines.device.limits();
    let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    let groups = limits.max_compute_workgroups_per_dimension;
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
fn grid(size: UVec2) -> UVec2 {
    let width = size.x.next_multiple_of((WORKGROUP / BLOCKS * TILE.x).max(64));
    UVec2::new(width / TILE.x, size.y.div_ceil(TILE.y))
}

/// Bytes of placed sprites, bins, colours and floors.
fn buffer_sizes(grid: UVec2, slots: u32) -> [u64; 4] {
    let (tiles, blocks) = (u64::from(grid.element_product()), u64::from(BLOCKS));
    let set_bytes = u64::from(SUMMARY_WORDS + slots.div_ceil(32)) * 4;
    [
        u64::from(slots.max(1)) * 64,
        (tiles + u64::from(CELLS)) * set_bytes,
        tiles * blocks * 64,
        tiles * (blocks * 80 + 16),
    ]
}

impl Batches {
    fn cut(&mut self, job: &Job<'_>, plane: &Plane, most_slots: u32) {
        self.pieces.clear();
        self.batches.clear();
        self.batches.push((0..0, 1));
        (self.slots, self.turns) = (0, 0);
        let (list, budget) = (&job.list, job.budget);
        let plain = 1 + effort::idle_turns(job.features);
        let turns = |pixel_turns: Option<u32>| plain + 17 * pixel_turns.unwrap_or(0);
        let special = |needs: u32| needs & (STYLED | LAYERED) != 0;
        for Segment { pool, items } in list.segments(plane) {
            let mut add =
                |items: Range<u32>, turns: u32| self.add(*pool, items, turns, (most_slots, budget));
            match pool {
                Some(pool) => {
                    let worst = special(list.pools[*pool as usize].needs)
                        .then(|| effort::tap_turns(true, 1));
                    add(items.clone(), turns(worst));
                }
                None if special(list.needs) => {
                    for item in items.clone() {
                        let pose = list.instances[item as usize].pose();
                        add(item..item + 1, turns(effort::pixel_turns(&pose, &list.tables(None))));
                    }
                }
                None => add(items.clone(), plain),
            }
        }
    }

    /// Adds items that may each take `turns`.
    #[inline]
    fn add(
        &mut self,
        pool: Option<u32>,
        mut items: Range<u32>,
        turns: u32,
        (most_slots, budget): (u32, u32),
    ) {
        while !items.is_empty() {
            let last = self.batches.len() - 1;
            let room = (most_slots - self.slots).min(budget.saturating_sub(self.turns) / turns);
            if room == 0 && self.slots != 0 {
                let next = self.pieces.len();
                self.batches.push((next..next, self.batches[last].1 + self.slots));
                (self.slots, self.turns) = (0, 0);
                continue;
            }
            let count = room.clamp(1, items.len() as u32);
            match self.pieces[self.batches[last].0.start..].last_mut() {
                Some(piece) if piece.pool == pool && piece.items.end == items.start => {
                    piece.items.end += count
                }
                _ => self.pieces.push(Segment { pool, items: items.start..items.start + count }),
            }
            self.batches[last].0.end = self.pieces.len();
            (self.slots, self.turns) = (self.slots + count, self.turns + count * turns);
            items.start += count;
        }
    }
}

impl Tiles {
    pub fn plan(&mut self, job: &Job<'_>, views: &mut Views) {
        self.steps.clear();
        self.sizes = [0; 4];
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
            let flags = flag(LOAD_COLORS | LOAD_FLOORS, batch != count - 1)
                | flag(STORE_FLOORS, batch != 0 || blends);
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

    fn reserve(&mut self, pipelines: &Pipelines) -> Option<([Buffer; 4], BindGroup)> {
        let held = self
            .buffers
            .as_ref()
            .map_or([0; 4], |(buffers, _)| buffers.each_ref().map(Buffer::size));
        if held.iter().zip(self.sizes).any(|(&held, needed)| held < needed) {
            let limits = pipelines.device.limits();
            let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !15;
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
            let buffers: [Buffer; 4] = std::array::from_fn(|index| match &self.buffers {
                Some((buffers, _)) if held[index] >= self.sizes[index] => buffers[index].clone(),
                _ => {
                    let roomy = (held[index] / 2 * 3).next_multiple_of(16).min(most);
                    buffer(&pipelines.device, self.sizes[index].max(roomy), usage)
                }
            });
            let group = pipelines.bind(
                pipelines.tiles_layout.as_ref()?,
                buffers.each_ref().map(Buffer::as_entire_binding),
            );
            self.buffers = Some((buffers, group));
        }
        self.buffers.clone()
    }

    /// Gives the number of batches drawn.
    pub fn draw(
        &mut self,
        job: &Job<'_>,
        sources: &Sources<'_>,
        encoder: &mut CommandEncoder,
    ) -> u32 {
        let Some(([_, _, colors, _], group)) = self.reserve(job.pipelines) else { return 0 };
        let mut draws = 0;
        for steps in self.steps.split_inclusive(|step| matches!(step, Step::Copy { .. })) {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("quarrel"),
                timestamp_writes: None,
            });
            pass.set_bind_group(2, &group, &[]);
            for step in steps {
                let Step::Dispatch { stage, view, pool, groups } = *step else { continue };
                pass.set_pipeline(&job.pipelines.compute(
                    stage,
                    job.features,
                    job.program.spelling,
                ));
                pass.set_bind_group(0, &sources.art, &[view]);
                pass.set_bind_group(1, sources.items(pool), &[]);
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
                wgpu::TexelCopyBufferInfo { buffer: &colors, layout },
                to,
                extent(size),
            );
        }
        draws
    }
}
