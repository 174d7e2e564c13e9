//! Where to put a shot that is inside a target.

use glam::DVec2;

use super::checked_point;
use super::geometry::Line;
use super::trace::{CLEARANCE, MARGIN, Tracer};
use crate::{Hit, limits};

/// A place near `from` where the shot of a hit is clear of everything, and the direction to it.
///
/// A moving target does not push a shot through a still one, so there may be no such place.
pub(super) fn way_out(tracer: &mut Tracer<'_>, from: DVec2, hit: &Hit) -> Option<(DVec2, DVec2)> {
    let (lag, reach) = (tracer.lag(hit.time), tracer.radius() + MARGIN);
    let is_free = |tracer: &mut Tracer<'_>, at: DVec2| {
        checked_point("", at).is_ok()
            && tracer.search.first(&Line::new(at, at, reach).lagging([lag; 2])).is_none()
    };
    let is_pushed = tracer.velocity_of(hit.target) != DVec2::ZERO;
    let (up, slant) = (DVec2::NEG_Y, -DVec2::ONE.normalize());
    let turns = |way: DVec2| [way, way.perp(), -way.perp(), -way];
    let mut ways = [Some(hit.normal); 10];
    // Only its middle leads out of a sharp wedge.
    ways[1] = tracer.sum_of_normals(from, hit.time).try_normalize();
    for (open, way) in ways[2..].iter_mut().zip(turns(up).into_iter().chain(turns(slant))) {
        *open = Some(way);
    }

    // Each round looks half as far again, along the ways that are still open.
    let (mut near, mut far) = (0.0, CLEARANCE);
    while near < 2.0 * limits::WORLD {
        let mut best: Option<(f64, DVec2)> = None;
        for open in &mut ways {
            let Some(way) = *open else { continue };
            let (mut blocked, mut distance) = (near, far);
            let is_exit = is_free(tracer, from + way * far);
            while is_exit && distance - blocked > CLEARANCE {
                let middle = blocked.midpoint(distance);
                *if is_free(tracer, from + way * middle) { &mut distance } else { &mut blocked } =
                    middle;
            }
            if is_pushed && tracer.enters_still_target(from, from + way * distance) {
                *open = None;
            } else if is_exit && best.is_none_or(|(least, _)| distance < least) {
                best = Some((distance, way));
            }
        }
        if let Some((distance, way)) = best {
            return Some((from + way * distance, way));
        }
        (near, far) = (far, 1.5 * far);
    }
    None
}
