//! Brings an isometric map's objects into pixels.
//!
//! Tiled measures them along the grid's two slanting axes, with a cell's height for each cell.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;

use crate::{MapObject, ObjectShape};

/// Straight pieces in a quarter of an ellipse.
const PIECES: u32 = 8;

/// A shape that lies on the ground is slanted, so it becomes a polygon. A tile or a text stands up.
pub(super) fn project(object: &mut MapObject, cell: DVec2, rows: u32) {
    let slanted = |at: DVec2| DVec2::new((at.x - at.y) * cell.x / cell.y, at.x + at.y) / 2.0;
    object.position = slanted(object.position) + DVec2::X * cell.x * f64::from(rows) / 2.0;
    let size = object.size;
    let outline = match &mut object.shape {
        ObjectShape::Polygon(points) | ObjectShape::Polyline(points) => {
            return points.iter_mut().for_each(|point| *point = slanted(*point));
        }
        _ if size == DVec2::ZERO => return,
        ObjectShape::Rectangle => vec![DVec2::ZERO, size * DVec2::X, size, size * DVec2::Y],
        ObjectShape::Ellipse => rounded(size, size / 2.0),
        ObjectShape::Capsule => rounded(size, DVec2::splat(size.min_element() / 2.0)),
        _ => return,
    };
    object.shape = ObjectShape::Polygon(outline.into_iter().map(slanted).collect());
}

/// The outline of a box whose corners are quarters of an ellipse.
fn rounded(size: DVec2, radii: DVec2) -> Vec<DVec2> {
    let mut points = Vec::new();
    for turn in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
        let middle = size / 2.0 + (size / 2.0 - radii) * turn.rotate(DVec2::ONE);
        let sine = |piece: u32| libm::sin(FRAC_PI_2 * f64::from(piece) / f64::from(PIECES));
        let arc =
            (0..=PIECES).map(|piece| turn.rotate(DVec2::new(sine(PIECES - piece), sine(piece))));
        points.extend(arc.map(|along| middle + radii * along));
    }
    points.dedup();
    if points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    points
}
