//! Tiles without compute: the CPU places and bins, and a fragment shader walks each tile's list.

use glam::UVec2;

use super::canvas::{FORMAT, begin_pass, extent, picture};
use super::pipelines::Stage;
use super::resident::{Source, Upload};
use super::views::{LOAD_COLORS, View, Views};
use super::{Job, effort};
use crate::draw::place::{Placed, place};
use crate::draw::records::{Row, pair, unpair};
use crate::scene::order::Overlay;
use crate::{Rect, Result};

pub(crate) const TILE_BITS: u32 = 4;
/// Sprites and list entries in a batch, which bound its table.
const SPRITES: usize = 1 << 18;
const ENTRIES: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Lists {
    /// For each target, the views of its first batch and of its later ones.
    views: Vec<[u32; 2]>,
    batch: Batch,
    /// A copy of what earlier batches drew, since a pass cannot read its own target.
    below: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

#[derive(Default)]
struct Batch {
    /// Tiles across.
    columns: u32,
    /// A row for each tile: where its list starts and ends, and the turns that it may take.
    /// Then four for each sprite, and when the batch is closed, the lists.
    rows: Vec<Row>,
    tiles: usize,
    entries: usize,
}

fn grid(area: Rect) -> UVec2 {
    (area.size() + ((1 << TILE_BITS) - 1)) >> TILE_BITS
}

/// The sprite as `Placed` in `shaders/sample.wgsl`, measured from the corner of `area`.
fn rows_of(sprite: &Placed, bounds: Rect, area: Rect) -> [Row; 4] {
    let Placed { u, v, style, .. } = sprite;
    let [low, high] = [bounds.min, bounds.max].map(|corner| pair((corner - area.min).as_uvec2()));
    [
        [u.at(area.min), v.at(area.min), u.step.x as u32, v.step.x as u32],
        [u.step.y as u32, v.step.y as u32, low, high],
        [
            sprite.address,
            pair(sprite.size),
            sprite.tint,
            sprite.flags | u.shift << 16 | v.shift << 24,
        ],
        [style.palette | sprite.parts, style.flash, style.outline, sprite.hints],
    ]
}

impl Batch {
    fn start(&mut self, area: Rect) {
        (self.columns, self.tiles, self.entries) =
            (grid(area).x, grid(area).element_product() as usize, 0);
        self.rows.clear();
        self.rows.resize(self.tiles, [0; 4]);
    }

    /// The tiles within the bounds that a sprite's second row holds.
    fn tiles_under(&self, [_, _, low, high]: Row) -> impl Iterator<Item = usize> + use<> {
        let (first, last, columns) =
            (unpair(low) >> TILE_BITS, (unpair(high) - 1) >> TILE_BITS, self.columns);
        (first.y..last.y + 1)
            .flat_map(move |y| (first.x..last.x + 1).map(move |x| (y * columns + x) as usize))
    }

    /// Says whether the batch is now full.
    fn add(&mut self, sprite: [Row; 4], turns: u32, job: &Job<'_>) -> bool {
        let mut most = 0;
        for tile in self.tiles_under(sprite[1]) {
            let [_, count, total, _] = &mut self.rows[tile];
            (*count, *total) = (*count + 1, *total + turns);
            most = most.max(*total);
            self.entries += 1;
        }
        self.rows.extend(sprite);
        let sprites = (self.rows.len() - self.tiles) / 4;
        most >= job.budget
            || self.entries >= ENTRIES
            || sprites >= SPRITES.min(job.program.batch_limit as usize)
    }

    /// Writes out the lists, by a counting sort.
    fn close(&mut self) -> &[Row] {
        let sprites = self.tiles..self.rows.len();
        let mut next = sprites.end as u32 * 4;
        for [start, end, ..] in &mut self.rows[..self.tiles] {
            (*start, *end, next) = (next, next, next + *end);
        }
        self.rows.resize(next.div_ceil(4) as usize, [0; 4]);
        for row in sprites.step_by(4) {
            for tile in self.tiles_under(self.rows[row + 1]) {
                let entry = self.rows[tile][1] as usize;
                self.rows[tile][1] += 1;
                self.rows.as_flattened_mut()[entry] = row as u32;
            }
        }
        &self.rows
    }
}

impl Lists {
    pub fn plan(&mut self, job: &Job<'_>, views: &mut Views) {
        self.views.clear();
        for (area, plane, _) in job.targets() {
            let view = View { columns: grid(area).x, ..View::of(area, plane) };
            self.views.push([
                views.push(view),
                views.push(View { flags: view.flags | LOAD_COLORS, ..view }),
            ]);
        }
    }

    /// Gives the number of draws.
    pub fn draw(
        &mut self,
        job: &Job<'_>,
        art: &wgpu::BindGroup,
        source: &mut Source,
        upload: &mut Upload<'_>,
    ) -> Result<u32> {
        let pipelines = job.pipelines;
        let pipeline = pipelines.render(Stage::Lists, job.features, job.program.spelling);
        let mut draws = 0;
        for ((area, plane, target), views) in job.targets().zip(&self.views) {
            let mut poses = job.list.poses(plane).peekable();
            let mut later = false;
            while !later || poses.peek().is_some() {
                self.batch.start(area);
                for (pose, tables) in poses.by_ref() {
                    let sprite = place(&pose, &tables, plane.overlay == Overlay::Shade);
                    let bounds = sprite.bounds.intersection(area);
                    let turns = effort::pixel_turns(&pose, &tables).unwrap_or(0)
                        + effort::idle_turns(job.features);
                    // Each entry may be met on the way down and again on the way up.
                    if !bounds.is_empty()
                        && self.batch.add(rows_of(&sprite, bounds, area), 2 * (1 + turns), job)
                    {
                        break;
                    }
                }
                source.set_items(upload, self.batch.close())?;

                let size = if later { area.size() } else { UVec2::ONE };
                let held = self
                    .below
                    .as_ref()
                    .map(|(view, _)| UVec2::new(view.texture().width(), view.texture().height()));
                self.below.take_if(|_| held.is_some_and(|held| held.cmplt(size).any()));
                let (below, below_group) = self.below.get_or_insert_with(|| {
                    let view = picture(&pipelines.device, FORMAT, size.max(held.unwrap_or(size)));
                    let group = pipelines
                        .bind(&pipelines.below_layout, [wgpu::BindingResource::TextureView(&view)]);
                    (view, group)
                });
                if later {
                    let (from, to) =
                        (target.texture().as_image_copy(), below.texture().as_image_copy());
                    upload.encoder.copy_texture_to_texture(from, to, extent(size));
                }
                let mut pass = begin_pass(upload.encoder, target, 0);
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, art, &[views[usize::from(later)]]);
                pass.set_bind_group(1, &source.group, &[]);
                pass.set_bind_group(2, &*below_group, &[]);
                pass.draw(0..4, 0..1);
                (later, draws) = (true, draws + 1);
            }
        }
        Ok(draws)
    }
}
