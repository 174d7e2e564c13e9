//! Circles, arcs and sectors.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use glam::{DVec2, I64Vec2};

use super::coverage::{Coverage, WHOLE_ROW, half_row, overlap};
use super::pen::Stroke;
use crate::{Error, IntoPoint, Pen, Rect, Result, Scene, checked, limits};

impl Scene {
    /// Draws the outermost pixels of what [`fill_circle`](Self::fill_circle) fills.
    pub fn draw_circle<K>(
        &mut self,
        pen: Pen,
        center: impl IntoPoint<K>,
        radius: impl Into<f64>,
    ) -> Result {
        self.draw_arc(pen, center, radius, 0.0..TAU)
    }

    /// Fills a circle around a pixel. The radius is rounded, and the circle is one pixel more than
    /// twice that across.
    pub fn fill_circle<K>(
        &mut self,
        pen: Pen,
        center: impl IntoPoint<K>,
        radius: impl Into<f64>,
    ) -> Result {
        self.fill_arc(pen, center, radius, 0.0..TAU)
    }

    /// Draws the part of a [circle](Self::draw_circle) between two angles, which may come in either
    /// order. They are radians, clockwise from the right. Arcs that meet share no pixel and leave no gap.
    pub fn draw_arc<K>(
        &mut self,
        pen: Pen,
        center: impl IntoPoint<K>,
        radius: impl Into<f64>,
        angles: Range<impl Into<f64>>,
    ) -> Result {
        self.arc(pen, center.into_point(), radius.into(), Sector::new(angles)?, false)
    }

    /// Fills the slice of a circle that lies within an [arc](Self::draw_arc).
    pub fn fill_arc<K>(
        &mut self,
        pen: Pen,
        center: impl IntoPoint<K>,
        radius: impl Into<f64>,
        angles: Range<impl Into<f64>>,
    ) -> Result {
        self.arc(pen, center.into_point(), radius.into(), Sector::new(angles)?, true)
    }

    fn arc(&mut self, pen: Pen, at: DVec2, radius: f64, sector: Sector, filled: bool) -> Result {
        let center = checked::pixel("the circle's centre", at)?;
        if !(0.0..=limits::WORLD).contains(&radius) {
            let allowed = format_args!("from 0 to {}", limits::WORLD);
            return Err(Error::out_of_range("the circle's radius", radius, allowed));
        }
        let radius = checked::pixel("the circle's radius", [radius; 2])?.x;
        let stroke = Stroke::new(self, pen, center.y + radius + 1, Some(at))?;
        Coverage::draw(self, &stroke, |coverage| {
            for y in coverage.rows_of(Rect::new(center.x, center.y, 1, 1).grown(radius)) {
                let (radius, row) = (i64::from(radius), i64::from(y - center.y));
                let outer = reach(radius, row);
                let hollow = match pen.width {
                    _ if filled => -1,
                    1 => (outer - 1).min(reach(radius, row.abs() + 1)),
                    width => reach(radius - i64::from(width), row),
                };
                for side in [-outer..-hollow, hollow + 1..outer + 1] {
                    for columns in sector.columns(row) {
                        let (Range { start, end }, x) =
                            (overlap(side.clone(), columns), i64::from(center.x));
                        coverage.add(y, start.saturating_add(x)..end.saturating_add(x));
                    }
                }
            }
        })
    }
}

/// How far a row of a circle reaches either side of the centre, or -1 if it misses. The circle is
/// the pixels within `radius` + 1/2.
fn reach(radius: i64, row: i64) -> i64 {
    let room = radius * (radius + 1) - row.pow(2);
    room.checked_isqrt().filter(|_| radius >= 0).unwrap_or(-1)
}

/// The directions that lie clockwise from one angle to another.
struct Sector {
    /// Unit vectors in Q30, which is far finer than a pixel at the largest radius.
    edges: [I64Vec2; 2],
    /// Radians.
    sweep: f64,
}

impl Sector {
    fn new(angles: Range<impl Into<f64>>) -> Result<Self> {
        let start = checked::number("the arc's start", angles.start.into(), limits::ANGLE)?;
        let end = checked::number("the arc's end", angles.end.into(), limits::ANGLE)?;
        // The standard library's sines differ between platforms.
        let edges = [start.min(end), start.max(end)].map(|angle| {
            let (sin, cos) = libm::sincos(angle);
            (DVec2::new(cos, sin) * f64::from(1 << 30)).round().as_i64vec2()
        });
        Ok(Self { edges, sweep: (end - start).abs() })
    }

    /// Its columns in a row, both counted from the centre.
    fn columns(&self, row: i64) -> [Range<i64>; 2] {
        // The half turn clockwise of an edge. A pixel that lies on the edge's line counts as a hair to
        // the right, or failing that below, so exactly one of an edge and its opposite has it.
        let after = |edge: I64Vec2| {
            let has_ties = (-edge.y, edge.x) > (0, 0);
            half_row(-edge.y, edge.x * row - i64::from(!has_ties))
        };
        let [past_start, before_end] = [after(self.edges[0]), after(-self.edges[1])];
        match self.sweep {
            TAU.. => [WHOLE_ROW, 0..0],
            PI.. => [past_start, before_end],
            _ => [overlap(past_start, before_end), 0..0],
        }
    }
}
