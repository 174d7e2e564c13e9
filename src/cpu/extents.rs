//! A cheap box round each sprite, so that a band finds its own and rejects hidden ones unplaced.

use glam::IVec2;
use rayon::prelude::*;

use crate::Rect;
use crate::draw::page::Page;
use crate::draw::pass::{Items, Run};
use crate::draw::records::{Pose, pair};
use crate::draw::tables::Tables;

/// Items are scanned in groups of this many.
pub(super) const GROUP: usize = 64;
/// Fewer items than this are not worth waking another thread for.
const TASK: usize = 1 << 15;

/// For each item, in drawing order: pairs of the first pixel and one past the last, from the
/// corner of the page. An item that cannot be seen has no rows.
#[derive(Default)]
pub(super) struct Extents {
    /// Filled up to a whole group.
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
    /// The place of each run's first item.
    pub starts: Vec<usize>,
}

impl Extents {
    pub fn measure(&mut self, page: &Page<'_>, threads: usize) {
        let mut total = 0;
        self.starts.clear();
        for run in page.runs {
            self.starts.push(total);
            total += run.items.len();
        }
        self.rows.resize(total.next_multiple_of(GROUP), 0);
        self.rows[total..].fill(0);
        self.columns.resize(total, 0);

        let (rows, columns, starts) = (&mut self.rows[..total], &mut self.columns, &self.starts);
        let task = |(task, (rows, columns)): (usize, (&mut [u32], &mut [u32]))| {
            let (first, end) = (task * TASK, task * TASK + rows.len());
            let runs = starts.iter().zip(page.runs);
            let passed = starts.partition_point(|&start| start <= first).saturating_sub(1);
            for (&start, run) in runs.skip(passed).take_while(|(start, _)| **start < end) {
                let places = start.max(first) - first..(start + run.items.len()).min(end) - first;
                let skipped = first.saturating_sub(start) as u32;
                measure_run(page, run, skipped, &mut rows[places.clone()], &mut columns[places]);
            }
        };
        if total > TASK && threads > 1 {
            rows.par_chunks_mut(TASK).zip(columns.par_chunks_mut(TASK)).enumerate().for_each(task);
        } else {
            task((0, (rows, columns)));
        }
    }
}

/// Measures as many of a run's items as there are places for, after the first `skipped`.
fn measure_run(page: &Page<'_>, run: &Run, skipped: u32, rows: &mut [u32], columns: &mut [u32]) {
    let (setting, first) = (page.setting(run), run.items.start + skipped);
    let (source, shown) = (page.pass.source(setting.source), page.area.intersection(setting.clip));
    let (places, tables, corner) = (rows.iter_mut().zip(columns), source.tables, page.area.min);
    match source.items {
        Items::Sprites(sprites) if !setting.zoomed => {
            for ((rows, columns), instance) in places.zip(&sprites.instances[first as usize..]) {
                (*rows, *columns) =
                    extent(square(&instance.pose_of(setting.camera), &tables), shown, corner);
            }
        }
        // Only the position is used, so a shot's heading is never worked out.
        _ => {
            for ((rows, columns), item) in places.zip(first..) {
                let Some(pose) = source.pose_of_item(setting, item) else {
                    *rows = 0;
                    continue;
                };
                let mut square = square(&pose, &tables);
                if setting.zoomed {
                    square = page.pass.zoom.showing(square);
                }
                (*rows, *columns) = extent(square, shown, corner);
            }
        }
    }
}

#[inline(always)]
fn square(pose: &Pose, tables: &Tables<'_>) -> Rect {
    let reach = tables.reach_of(pose) as i32;
    Rect { min: pose.position - reach, max: pose.position + reach }
}

#[inline(always)]
fn extent(square: Rect, shown: Rect, corner: IVec2) -> (u32, u32) {
    let seen = square.intersection(shown);
    let (low, high) = ((seen.min - corner).as_uvec2(), (seen.max - corner).as_uvec2());
    let rows = if seen.is_empty() { 0 } else { pair([low.y, high.y].into()) };
    (rows, pair([low.x, high.x].into()))
}
