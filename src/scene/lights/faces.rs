//! Keeps the face of a caster out of its own shadow.
//!
//! A bin's shadow starts at the nearest *exit* in it: a side by which rays leave a solid. At a grazing
//! angle that comes before the centres of pixels whose sides are in the light. Only centres are ever
//! asked about, so exits are cut back and moved wherever that lets light reach no centre behind the
//! caster.

use glam::DVec2;

use super::seen::{Bins, PIXEL, Seen, stretches};

/// Steps from the side of a pixel to just short of the next pixel's centre. The rays that read a
/// map may start a step away from the lamp.
const CLEARANCE: f64 = PIXEL / 2.0 - 2.0;
/// Pixels. A notch is a mere step in a slope if either of its two sides is no longer than this.
const STEP: f64 = 2.0;

/// An exit that lies along the pixel grid, measured along itself from the point nearest the lamp.
pub(super) struct Exit {
    along: DVec2,
    /// The distance of its line from the lamp.
    distance: f64,
    ends: [f64; 2],
    /// See [`Side::notches`](super::outline::Side::notches).
    notches: [f64; 2],
}

impl Exit {
    #[inline]
    pub fn new(seen: &Seen, notches: [u16; 2]) -> Self {
        let way = seen.to - seen.from;
        let along = match way.x.abs() > way.y.abs() {
            true => DVec2::X * way.x.signum(),
            false => DVec2::Y * way.y.signum(),
        };
        let ends = [seen.from, seen.to].map(|end| end.dot(along));
        let notches = notches.map(|pixels| f64::from(pixels) * PIXEL);
        Self { along, distance: seen.from.perp_dot(along), ends, notches }
    }

    fn point(&self, place: f64) -> DVec2 {
        self.along * place - self.along.perp() * self.distance
    }

    /// The factor by which its nearness may shrink: no centre lies within half a pixel behind it.
    #[inline]
    pub fn slack(&self) -> f32 {
        (self.distance / (self.distance + CLEARANCE)) as f32
    }

    /// If the rays that leave near one end run into the caster again, across a notch: where that
    /// stops. Also gives the end's own place. Both count towards that end.
    #[inline]
    fn fold(&self, end: usize) -> Option<(f64, f64)> {
        let (place, notch) = ([-self.ends[0], self.ends[1]][end], self.notches[end]);
        (notch > 0.0 && place > 0.0)
            .then(|| (place * self.distance / (self.distance + notch), place))
    }

    /// The part that has to cast. Rays that cross only the corner of a notch pass no centre there.
    #[inline]
    pub fn needed(&self, whole: &Seen) -> Option<Seen> {
        let cut = |end: usize| {
            let (folded, place) = self.fold(end)?;
            Some(folded.max((place - CLEARANCE) * self.distance / (self.distance + CLEARANCE)))
        };
        let [first, last] = match [cut(0), cut(1)] {
            [None, None] => return Some(*whole),
            [first, last] => [first.map_or(self.ends[0], |it| -it), last.unwrap_or(self.ends[1])],
        };
        let area = (last - first) * self.distance;
        (area > 0.0).then(|| Seen { from: self.point(first), to: self.point(last), area })
    }

    /// If it is a step in a slope, and all of its shadow falls on the next step: a point in the
    /// notch between them, just past its free corner. Where the lamp can see that point, the notch
    /// lies on the lit side of the caster, and the exit need not cast at all.
    #[inline]
    pub fn lookout(&self) -> Option<DVec2> {
        [(0, -1.0), (1, 1.0)].into_iter().find_map(|(end, way)| {
            let (folded, place) = self.fold(end)?;
            let corner = self.ends[1 - end] * way;
            (folded <= corner && (place - corner).min(self.notches[end]) < (STEP + 0.5) * PIXEL)
                .then(|| {
                    let past = self.point((corner - 0.01) * way);
                    past * (1.0 + 1.0 / past.abs().max_element())
                })
        })
    }
}

/// Finds which of some points the lamp cannot see. It is exact, as a notch is finer than a bin.
#[derive(Default)]
pub(super) struct Lookouts {
    /// Each has its bin, its place, the index of its exit, and whether it is hidden.
    points: Vec<(usize, DVec2, usize, bool)>,
    /// For each bin, and for one more, how many points lie in earlier ones.
    starts: Vec<u32>,
}

impl Lookouts {
    pub fn add(&mut self, (point, bin): (DVec2, usize), exit: usize) {
        self.points.push((bin, point, exit, false));
    }

    /// Gives the exits of those points that lie behind any of `blockers`, and forgets them all.
    /// The map has `len` bins.
    pub fn take_hidden(
        &mut self,
        blockers: &[(Seen, Bins)],
        len: usize,
    ) -> impl Iterator<Item = usize> {
        let Self { points, starts } = self;
        if !points.is_empty() {
            points.sort_unstable_by_key(|point| point.0);
            starts.clear();
            (0..).zip(&*points).for_each(|(index, point)| starts.resize(point.0 + 1, index));
            starts.resize(len + 1, points.len() as u32);
            for (Seen { from, to, .. }, bins) in blockers {
                for bins in stretches(*bins, len) {
                    let near = starts[bins.start] as usize..starts[bins.end] as usize;
                    for (_, point, _, is_hidden) in &mut points[near] {
                        *is_hidden |= (from.perp_dot(*point) >= 0.0)
                            & (point.perp_dot(*to) >= 0.0)
                            & ((to - from).perp_dot(*point - from) <= 0.0);
                    }
                }
            }
        }
        points.drain(..).filter_map(|(_, _, exit, is_hidden)| is_hidden.then_some(exit))
    }
}
