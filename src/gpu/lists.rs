//! Tiles without compute: the CPU places and bins, and a fragment shader walks each tile's list.

use std::sync::Arc;

use glam::UVec2;

use super::canvas::{FORMAT, begin_pass, corner_of, picture};
use super::ledger::Counted;
use super::resident::{Resident, palette_word};
use super::stages::Stage;
use super::staging::Upload;
use super::views::{LOAD_COLORS, View};
use super::{Job, Target, effort};
use crate::draw::block::Family;
use crate::draw::place::Placed;
use crate::draw::records::{FrameEntry, Row, U_SHIFT, V_SHIFT, ZOOMED, pair, unpair};
use crate::{Rect, Result};

pub(crate) const TILE_BITS: u32 = 4;
/// Sprites and list entries in a batch, which bound its table.
const SPRITES: usize = 1 << 18;
const ENTRIES: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Lists {
    /// Keeps the place of each batch in turn among the GPU's rows.
    family: Arc<Family>,
    batch: Batch,
    /// A copy of what earlier batches drew, since a pass cannot read its own target.
    below: Option<(Counted<wgpu::TextureView>, wgpu::BindGroup)>,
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
/// `entries` are those of its source, with this GPU's addresses.
fn rows_of(sprite: &Placed, entries: &[FrameEntry], bounds: Rect, area: Rect) -> [Row; 4] {
    let (Placed { u, v, style, .. }, entry) = (sprite, &entries[sprite.entry as usize]);
    let origin = if sprite.flags & ZOOMED == 0 { area.min } else { glam::IVec2::ZERO };
    let [low, high] = [bounds.min, bounds.max].map(|corner| pair((corner - area.min).as_uvec2()));
    [
        [u.at(origin), v.at(origin), u.step.x as u32, v.step.x as u32],
        [u.step.y as u32, v.step.y as u32, low, high],
        [
            entry.address,
            pair(sprite.size),
            sprite.tint,
            sprite.flags | u.shift << U_SHIFT | v.shift << V_SHIFT,
        ],
        [
            palette_word(entries, style.palette) | entry.parts,
            style.flash,
            style.outline,
            entry.pitch_or_hints,
        ],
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
        most >= job.effort.budget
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
    /// Gives the number of draws.
    pub fn draw(
        &mut self,
        job: &Job<'_>,
        target: &Target<'_>,
        resident: &mut Resident,
        upload: &mut Upload<'_>,
    ) -> Result<u32> {
        let (pipelines, page, area) = (job.pipelines, target.page, target.page.area);
        let pipeline = pipelines.render(Stage::Lists, job.features, job.program.spelling);
        let (mut poses, mut draws) = (page.poses().peekable(), 0);
        while draws == 0 || poses.peek().is_some() {
            self.batch.start(area);
            for (setting, pose, tables) in poses.by_ref() {
                let sprite = page.place_on_page(setting, &pose, &tables);
                let bounds = sprite.bounds.intersection(area);
                if bounds.is_empty() {
                    continue;
                }
                let entries =
                    job.bases[target.first_source + setting.source as usize].entries.clone();
                let rows = rows_of(&sprite, &resident.entries[entries], bounds, area);
                let turns = effort::Loops::of(&pose, &tables).map_or(0, effort::Loops::turns)
                    + effort::idle_turns(job.features);
                // Each entry may be met on the way down and again on the way up.
                if self.batch.add(rows, 2 * (1 + turns), job) {
                    break;
                }
            }
            let first = resident.send_over(upload, &self.family, self.batch.close())?;
            let view = View { first, columns: grid(area).x, ..View::of(&page, area) };
            let flags = view.flags | if draws == 0 { 0 } else { LOAD_COLORS };
            let view = resident.views.push(View { flags, ..view });
            let art = resident.bind(upload, &pipelines.art_layout);

            let size = if draws == 0 { UVec2::ONE } else { area.size() };
            let (below, below_group) = self.below(job, size);
            if draws != 0 {
                let from = corner_of(target.view.texture(), target.layer);
                upload.copy_texture(from, corner_of(below.texture(), 0), size);
            }
            let mut pass = begin_pass(upload.encoder, &target.view, Some(0));
            target.set_viewport(&mut pass);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &art, &[view]);
            pass.set_bind_group(1, below_group, &[]);
            pass.draw(0..4, 0..1);
            draws += 1;
        }
        Ok(draws)
    }

    /// The texture for what earlier batches drew, with at least this size.
    fn below(
        &mut self,
        job: &Job<'_>,
        size: UVec2,
    ) -> &(Counted<wgpu::TextureView>, wgpu::BindGroup) {
        let size_of =
            |view: &wgpu::TextureView| UVec2::new(view.texture().width(), view.texture().height());
        let size = self.below.as_ref().map_or(size, |(view, _)| size.max(size_of(view)));
        self.below.take_if(|(view, _)| size_of(view) != size);
        self.below.get_or_insert_with(|| {
            let (pipelines, view) = (job.pipelines, picture(job.pipelines, FORMAT, size));
            let group = pipelines
                .bind(&pipelines.below_layout, [wgpu::BindingResource::TextureView(&view)]);
            (view, group)
        })
    }
}
