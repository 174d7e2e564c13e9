//! Lines and polylines of any width.

use glam::{I64Vec2, IVec2, Vec2Swizzles};

use super::coverage::{Coverage, half_row, overlap, with_points};
use super::pen::Stroke;
use crate::{IntoPoint, Pen, Rect, Result, Scene, checked};

impl Scene {
    /// Draws a line that covers the pixels at both ends. It is the same in either direction.
    ///
    /// A thick one has round ends. At an even width, its extra pixel lies above and to the left.
    pub fn draw_line<A, B>(
        &mut self,
        pen: Pen,
        from: impl IntoPoint<A>,
        to: impl IntoPoint<B>,
    ) -> Result {
        let ends = [from.into_point(), to.into_point()];
        let from = checked::pixel("the line's start", ends[0])?;
        let to = checked::pixel("the line's end", ends[1])?;
        if pen.width != 1 {
            return self.draw_polyline(pen, ends);
        }
        let stroke = Stroke::new(self, pen, from.y.max(to.y) + 1, Some(ends[0]))?;
        let mut steps = thin_line(from, to, stroke.visible);
        self.atomically(|scene| steps.try_for_each(|step| stroke.fill(scene, step)))
    }

    /// Draws the [lines](Self::draw_line) from each point to the next as one shape, so a translucent
    /// rope is no darker where it bends or crosses itself. A single point is a dot.
    pub fn draw_polyline<K>(
        &mut self,
        pen: Pen,
        points: impl IntoIterator<Item = impl IntoPoint<K>>,
    ) -> Result {
        with_points("a point of the line", points, |points, first| {
            let lowest = points.iter().map(|point| point.y).max().unwrap_or(0);
            let bottom = lowest.saturating_add_unsigned(pen.width.div_ceil(2));
            let stroke = Stroke::new(self, pen, bottom, first)?;
            Coverage::draw(self, &stroke, |coverage| {
                // The first line has no length, which is all that a single point needs.
                for (&from, &to) in points.first().into_iter().chain(points).zip(points) {
                    match pen.width {
                        0 => {}
                        1 => cover_thin_line(coverage, from, to),
                        width => cover_thick_line(coverage, from, to, width),
                    }
                }
            })
        })
    }
}

/// The straight steps of a line one pixel wide. Those that miss `visible` are left out.
fn thin_line(from: IVec2, to: IVec2, visible: Rect) -> impl Iterator<Item = Rect> {
    // From here on, x is the longer axis and the line runs rightwards.
    let steep = (to - from).x.abs() < (to - from).y.abs();
    let turn = move |point: IVec2| if steep { point.yx() } else { point };
    let (from, to) = (turn(from), turn(to));
    let (from, to) = if from.x <= to.x { (from, to) } else { (to, from) };
    let I64Vec2 { x: run, y: rise } = (to - from).as_i64vec2().abs();
    let way = if to.y < from.y { -1 } else { 1 };
    let (low, high) = (turn(visible.min), turn(visible.max).saturating_sub(IVec2::ONE));

    // Column t of the line is in the row nearest t·rise/run.
    let row_of = |x: i32| {
        (2 * (i64::from(x) - i64::from(from.x)).clamp(0, run) * rise + run) / (2 * run).max(1)
    };
    let start_of = move |row: i64| match row {
        0 => from.x,
        _ if row > rise => to.x + 1,
        _ => from.x + (((2 * row - 1) * run + 2 * rise - 1) / (2 * rise)) as i32,
    };
    let [top, bottom] = [low.y, high.y].map(|y| (i64::from(y) - i64::from(from.y)) * way);
    let rows = row_of(low.x).max(top.min(bottom))..=row_of(high.x).min(top.max(bottom));
    rows.map(move |row| {
        let y = from.y + (row * way) as i32;
        let (min, max) = (IVec2::new(start_of(row), y), IVec2::new(start_of(row + 1), y + 1));
        Rect { min: turn(min), max: turn(max) }
    })
}

fn cover_thin_line(coverage: &mut Coverage, from: IVec2, to: IVec2) {
    for step in thin_line(from, to, coverage.visible()) {
        coverage.rows_of(step).for_each(|y| coverage.add(y, step.min.x.into()..step.max.x.into()));
    }
}

/// Adds the pixels whose centres are within half of `width` of the line.
fn cover_thick_line(coverage: &mut Coverage, from: IVec2, to: IVec2, width: u32) {
    let area = Rect { min: from.min(to), max: from.max(to) + 1 }.grown(width as i32 / 2);
    // The units are half pixels, in which `width` is the radius. A line of even width runs between
    // pixels' corners, or it would come out one pixel wider.
    let radius = i64::from(width);
    let [from, to] = [from, to].map(|end| end.as_i64vec2() * 2 - (1 - radius % 2));
    let along = to - from;
    let length_squared = along.length_squared();
    let radius_times_length = (u128::from(width).pow(2) * length_squared as u128).isqrt() as i64;

    for y in coverage.rows_of(area) {
        // The arm from the line's start to column 0. Each column adds 2 to its x.
        let arm = I64Vec2::new(0, 2 * i64::from(y)) - from;
        let between = |axis: I64Vec2, least: i64, most: i64| {
            let (slope, base) = (2 * axis.x, axis.dot(arm));
            overlap(half_row(slope, base - least), half_row(-slope, most - base))
        };
        if length_squared != 0 {
            let beside = between(along.perp(), -radius_times_length, radius_times_length);
            coverage.add(y, overlap(beside, between(along, 0, length_squared)));
        }
        for end in [I64Vec2::ZERO, along] {
            if let Some(reach) = (radius.pow(2) - (arm.y - end.y).pow(2)).checked_isqrt() {
                coverage.add(y, between(I64Vec2::X, end.x - reach, end.x + reach));
            }
        }
    }
}
