//! Gathers the pixels of a shape whose parts overlap, so that each is drawn once.

use std::cell::Cell;
use std::ops::Range;

use glam::{DVec2, IVec2};

use super::pen::Stroke;
use crate::{IntoPoint, Rect, Result, Scene, checked};

/// Pixels side by side in one row. Runs sort by row, and then from the left.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    y: i32,
    start: i32,
    end: i32,
}

/// A set of visible pixels.
#[derive(Default)]
pub(super) struct Coverage {
    visible: Rect,
    runs: Vec<Run>,
    /// How many runs the last merge left.
    merged: usize,
}

impl Coverage {
    /// Draws the pixels that `cover` adds, and after an error, none of them.
    pub fn draw(scene: &mut Scene, stroke: &Stroke, cover: impl FnOnce(&mut Self)) -> Result {
        thread_local!(static SPARE: Cell<Vec<Run>> = const { Cell::new(Vec::new()) });
        let mut coverage = Self { visible: stroke.visible, runs: SPARE.take(), merged: 0 };
        coverage.runs.clear();
        cover(&mut coverage);
        coverage.merge();
        // Equal runs in neighbouring rows make one block, so an upright line is one sprite.
        coverage.runs.sort_unstable_by_key(|run| (run.start, run.end, run.y));
        let is_above = |a: &Run, b: &Run| Run { y: a.y + 1, ..*a } == *b;
        let drawn = scene.atomically(|scene| {
            coverage.runs.chunk_by(is_above).try_for_each(|block| {
                let Run { y, start, end } = block[0];
                stroke.fill(scene, Rect::new(start, y, start.abs_diff(end), block.len() as u32))
            })
        });
        SPARE.set(coverage.runs);
        drawn
    }

    /// The pixels that can be seen. Nothing outside need be added.
    pub fn visible(&self) -> Rect {
        self.visible
    }

    /// The rows in which any of `area` can be seen.
    pub fn rows_of(&self, area: Rect) -> Range<i32> {
        let seen = area.intersection(self.visible);
        if seen.is_empty() { 0..0 } else { seen.min.y..seen.max.y }
    }

    /// Adds pixels of a visible row.
    pub fn add(&mut self, y: i32, columns: Range<i64>) {
        let start = columns.start.max(self.visible.min.x.into());
        let end = columns.end.min(self.visible.max.x.into());
        if start < end {
            self.runs.push(Run { y, start: start as i32, end: end as i32 });
        }
        // Merging now and then keeps a long scribble's memory in step with the view.
        if self.runs.len() > 2 * self.merged + 4096 {
            self.merge();
        }
    }

    fn merge(&mut self) {
        self.runs.sort_unstable();
        self.runs.dedup_by(|next, last| {
            let touches = next.y == last.y && next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        self.merged = self.runs.len();
    }
}

/// Hands `draw` the points, rounded to pixels, and the first of them as it was given.
pub(super) fn with_points<K>(
    what: &str,
    points: impl IntoIterator<Item = impl IntoPoint<K>>,
    draw: impl FnOnce(&[IVec2], Option<DVec2>) -> Result,
) -> Result {
    thread_local!(static SPARE: Cell<Vec<IVec2>> = const { Cell::new(Vec::new()) });
    let (mut pixels, mut first) = (SPARE.take(), None);
    pixels.clear();
    for point in points.into_iter().map(IntoPoint::into_point) {
        first.get_or_insert(point);
        pixels.push(checked::pixel(what, point)?);
    }
    let drawn = draw(&pixels, first);
    SPARE.set(pixels);
    drawn
}

/// Every column of any row.
pub(super) const WHOLE_ROW: Range<i64> = i64::MIN..i64::MAX;

/// The columns x for which `slope * x + base` is zero or more.
pub(super) fn half_row(slope: i64, base: i64) -> Range<i64> {
    match slope {
        1.. => -base.div_euclid(slope)..i64::MAX,
        ..0 => i64::MIN..base.div_euclid(-slope) + 1,
        0 if base >= 0 => WHOLE_ROW,
        0 => 0..0,
    }
}

/// The columns that are in both.
pub(super) fn overlap(a: Range<i64>, b: Range<i64>) -> Range<i64> {
    a.start.max(b.start)..a.end.min(b.end)
}
