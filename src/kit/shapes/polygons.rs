//! Filled polygons.

use std::cell::Cell;

use glam::IVec2;

use super::coverage::{Coverage, half_row, with_points};
use super::pen::Stroke;
use crate::{IntoPoint, Pen, Rect, Result, Scene};

impl Scene {
    /// Fills a polygon, which may be concave or cross itself: all that its edge winds around is inside.
    ///
    /// Its points are rounded to pixels' top-left corners, and a pixel is filled if its centre is
    /// inside. So a `Rect`'s corners fill that `Rect`, and polygons that share an edge share no pixel
    /// and leave no gap.
    pub fn fill_polygon<K>(
        &mut self,
        pen: Pen,
        points: impl IntoIterator<Item = impl IntoPoint<K>>,
    ) -> Result {
        with_points("a point of the polygon", points, |points, first| {
            let bottom = points.iter().map(|point| point.y).max().unwrap_or(0);
            let stroke = Stroke::new(self, pen, bottom, first)?;
            Coverage::draw(self, &stroke, |coverage| cover_polygon(coverage, points))
        })
    }
}

struct Edge {
    top: IVec2,
    bottom: IVec2,
    /// 1 if it runs down, and -1 if it runs up.
    winding: i32,
}

impl Edge {
    /// The first pixel of a row whose centre is not to its left.
    fn crossing(&self, y: i32) -> i64 {
        let along = (self.bottom - self.top).as_i64vec2();
        // This is in half pixels, from the edge's top to the centre of the row's column 0.
        let arm = (IVec2::new(0, y) - self.top).as_i64vec2() * 2 + 1;
        half_row(2 * along.y, arm.perp_dot(along)).start
    }
}

/// Memory that is kept from one polygon to the next.
#[derive(Default)]
struct Scan {
    /// Edges that start below the present row, the next one last.
    waiting: Vec<Edge>,
    /// Edges that cross the present row, and the columns at which they do.
    active: Vec<(Edge, i64)>,
}

fn cover_polygon(coverage: &mut Coverage, points: &[IVec2]) {
    thread_local!(static SPARE: Cell<Scan> = Cell::default());
    let Scan { mut waiting, mut active } = SPARE.take();
    let ends = points.iter().zip(points.iter().cycle().skip(1));
    waiting.extend(ends.map(|(&from, &to)| match from.y < to.y {
        true => Edge { top: from, bottom: to, winding: 1 },
        false => Edge { top: to, bottom: from, winding: -1 },
    }));
    waiting.sort_unstable_by_key(|edge| -edge.top.y);

    let min = points.iter().copied().fold(IVec2::MAX, IVec2::min);
    let max = points.iter().copied().fold(IVec2::MIN, IVec2::max);
    for y in coverage.rows_of(Rect { min, max }) {
        while let Some(edge) = waiting.pop_if(|edge| edge.top.y <= y) {
            active.push((edge, 0));
        }
        active.retain(|(edge, _)| y < edge.bottom.y);
        active.iter_mut().for_each(|(edge, x)| *x = edge.crossing(y));
        active.sort_unstable_by_key(|&(_, x)| x);
        let mut winding = 0;
        for pair in active.windows(2) {
            winding += pair[0].0.winding;
            if winding != 0 {
                coverage.add(y, pair[0].1..pair[1].1);
            }
        }
    }
    waiting.clear();
    active.clear();
    SPARE.set(Scan { waiting, active });
}
