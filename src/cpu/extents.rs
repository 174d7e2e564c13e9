//! A cheap box round each sprite, so that a band finds its own and rejects hidden ones unplaced.

use glam::IVec2;
use rayon::prelude::*;

use crate::Rect;
use crate::draw::records::{Pose, Tables, pair};
use crate::scene::order::{DrawList, Plane, Segment};

/// Items are scanned in groups of this many. Each segment starts a group.
pub(super) const GROUP: usize = 64;
/// Fewer items than this are not worth waking another thread for.
const TASK: usize = 1 << 15;

/// For each item, in drawing order: pairs of the first pixel and one past the last, from the
/// corner of the plane. An item that cannot be seen has 0.
#[derive(Default)]
pub(super) struct Extents {
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
}

/// The places that a segment takes in [`Extents`].
pub(super) fn places(segment: &Segment) -> usize {
    segment.items.len().next_multiple_of(GROUP)
}

impl Extents {
    pub fn measure(&mut self, list: &DrawList<'_>, plane: &Plane, threads: usize) {
        let total = list.segments(plane).iter().map(places).sum();
        self.rows.resize(total, 0);
        self.columns.resize(total, 0);

        let mut start = 0;
        for segment in list.segments(plane) {
            let (count, end) = (segment.items.len(), start + places(segment));
            self.rows[start + count..end].fill(0);
            let (rows, columns) =
                (&mut self.rows[start..][..count], &mut self.columns[start..][..count]);
            let task = |(task, (rows, columns)): (usize, (&mut [u32], &mut [u32]))| {
                measure_items(
                    list,
                    segment.pool,
                    segment.items.start + (task * TASK) as u32,
                    rows,
                    columns,
                );
            };
            if count > TASK && threads > 1 {
                rows.par_chunks_mut(TASK)
                    .zip(columns.par_chunks_mut(TASK))
                    .enumerate()
                    .for_each(task);
            } else {
                task((0, (rows, columns)));
            }
            start = end;
        }
    }
}

fn measure_items(
    list: &DrawList<'_>,
    pool: Option<u32>,
    first: u32,
    rows: &mut [u32],
    columns: &mut [u32],
) {
    let tables = list.tables(pool);
    let places = rows.iter_mut().zip(columns);
    if pool.is_none() {
        for ((rows, columns), instance) in places.zip(&list.instances[first as usize..]) {
            (*rows, *columns) = extent(&instance.pose(), &tables, list.area);
        }
    } else {
        // Only the position is used, so the heading is never worked out.
        for ((rows, columns), slot) in places.zip(first..) {
            (*rows, *columns) =
                list.pose(pool, slot).map_or((0, 0), |pose| extent(&pose, &tables, list.area));
        }
    }
}

#[inline(always)]
fn extent(pose: &Pose, tables: &Tables<'_>, area: Rect) -> (u32, u32) {
    let (middle, reach) = (pose.position - area.min, tables.reach_of(pose) as i32);
    let clamp = |value: IVec2| value.max(IVec2::ZERO).min(area.max - area.min).as_uvec2();
    let (low, high) = (clamp(middle - reach), clamp(middle + reach));
    let rows = if low.x < high.x { pair([low.y, high.y].into()) } else { 0 };
    (rows, pair([low.x, high.x].into()))
}
