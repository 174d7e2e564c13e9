//! Makes one lamp's shadow map: for each [bin](bin_of) round it, the depth at which shadow starts.
//!
//! A bin takes the nearest point of anything that lies in any part of it, so no light can leak.
//! The work is done in *nearness*, one over the depth, which is linear along a straight edge.
//! Lengths are in the steps of [`Lamp::ray_to`]. Only exactly specified operations on floats are
//! used, so every platform makes the same map, and every renderer reads that one.

use foldhash::{HashMap, HashSet};
use glam::{DVec2, I64Vec2};

use super::casters::{Obstacle, Post};
use super::light::GRAINS;
use super::walls::{Edge, EdgeKind};
#[cfg(doc)]
use crate::draw::light::lamp::bin_of;
use crate::draw::light::lamp::{DEPTH_BITS, Lamp, RAY_BITS, SHADOWED, SOFT, TWO_MAPS};

/// Steps in a pixel.
const PIXEL: f64 = (1 << RAY_BITS) as f64;
/// A lamp this close to an edge lies on it.
const TOUCHING: f64 = 4.0;

/// An edge as a lamp sees it: from the lamp, and clockwise round it.
#[derive(Clone, Copy)]
struct Seen {
    from: DVec2,
    to: DVec2,
    /// Twice the area between it and the lamp, which is above zero.
    area: f64,
}

impl Seen {
    /// Also says whether it already went clockwise. It is `None` if it points at the lamp.
    fn new(from: DVec2, to: DVec2) -> Option<(Self, bool)> {
        let area = match from.perp_dot(to) {
            0.0 if from.dot(to) >= 0.0 => return None,
            // A lamp on the edge counts as a hair to its right.
            0.0 => (from.y - to.y) * 1e-3,
            area => area,
        };
        let (from, to) = if area > 0.0 { (from, to) } else { (to, from) };
        Some((Self { from, to, area: area.abs() }, area > 0.0))
    }

    /// The unit normal that points away from the lamp.
    fn outward(&self) -> DVec2 {
        -(self.to - self.from).normalize().perp()
    }

    fn ends(&self) -> [I64Vec2; 2] {
        [self.from.as_i64vec2(), self.to.as_i64vec2()]
    }

    fn distance(&self) -> f64 {
        let along = self.to - self.from;
        (self.from - along * (self.from.dot(along) / along.length_squared()).clamp(-1.0, 0.0))
            .length()
    }

    /// Gives `put` the nearness of the edge in each bin that it touches, and that bin's index.
    #[inline(always)]
    fn draw(&self, map: &mut [f32], put: impl Fn(usize, f32) -> f32) {
        let side_of = |point: DVec2| match point.y.abs() > point.x.abs() {
            false => 2 * usize::from(point.x < 0.0),
            true => 1 + 2 * usize::from(point.y < 0.0),
        };
        let (first, bins) = (side_of(self.from), map.len() / 4);
        let (last, half) = (first + (side_of(self.to) + 4 - first) % 4, (bins / 2) as f64);
        for side in first..=last {
            // Turned so that x is the depth.
            let turn = [DVec2::X, DVec2::NEG_Y, DVec2::NEG_X, DVec2::Y][side % 4];
            let (from, to) = (turn.rotate(self.from), turn.rotate(self.to));
            let along = (to - from) / self.area;
            let nearness = |slope: f64| along.y - slope * along.x;
            let end = |point: DVec2| (point.y / point.x, 1.0 / point.x);
            let (low, at_low) = if side == first { end(from) } else { (-1.0, nearness(-1.0)) };
            let (high, at_high) = if side == last { end(to) } else { (1.0, nearness(1.0)) };
            let bin = |slope: f64| (((slope + 1.0) * half) as u32 as usize).min(bins - 1);
            let (low, high) = (bin(low.min(high)), bin(low.max(high)));
            // Each bin takes the nearer of its two ends.
            let step = -along.x / half;
            let start = (nearness(f64::from(low as u32) / half - 1.0) + step.max(0.0)) as f32;
            let (step, nearest, offset) =
                (step as f32, at_low.max(at_high) as f32, side % 4 * bins + low);
            for (index, bin) in map[offset..=offset + high - low].iter_mut().enumerate() {
                let new = start + index as i32 as f32 * step;
                let new = put(offset + index, if new < nearest { new } else { nearest });
                *bin = if new > *bin { new } else { *bin };
            }
        }
    }
}

/// Working memory.
#[derive(Default)]
pub(super) struct ShadowMapper {
    /// Pixels. The lamp is taken to lie between grains, and so never on a corner. The rays that read
    /// the map start within a step of here, which moves the shadows by no more than that.
    origin: DVec2,
    /// The nearness of shadow on the ground, of shadow on what stands, and of the first solid.
    ground: Vec<f32>,
    upright: Vec<f32>,
    solid: Vec<f32>,
    /// The edges by which rays leave something solid.
    exits: Vec<(Seen, EdgeKind)>,
    /// See [`across`].
    posts: Vec<(Seen, Seen)>,
    /// The edges whose penumbras may still show: the last bin of each, and its share of light per bin.
    penumbras: Vec<(i32, f32)>,
    shown: Vec<f32>,
}

impl ShadowMapper {
    pub fn begin(&mut self, lamp: &Lamp, at: DVec2) {
        self.origin = at + 0.5 / GRAINS;
        for map in [&mut self.ground, &mut self.solid] {
            map.clear();
            map.resize(8 * lamp.half_side as usize, 0.0);
        }
        self.exits.clear();
        self.posts.clear();
    }

    pub fn add(&mut self, lamp: &Lamp, obstacle: &Obstacle) {
        match obstacle {
            Obstacle::Wall(edge) => self.add_edge(edge),
            Obstacle::Outline(edges, at) => {
                edges.iter().for_each(|edge| self.add_edge(&edge.shifted(*at)))
            }
            Obstacle::Post(post) => self.posts.extend(across(lamp, post)),
        }
    }

    fn add_edge(&mut self, edge: &Edge) {
        let [from, to] = [edge.from, edge.to].map(|end| (end - self.origin) * PIXEL);
        match (Seen::new(from, to), edge.kind) {
            (None, _) => {}
            (Some((seen, _)), EdgeKind::Line) => seen.draw(&mut self.ground, |_, it| it),
            (Some((seen, false)), _) => seen.draw(&mut self.solid, |_, it| it),
            (Some((seen, true)), kind) => self.exits.push((seen, kind)),
        }
    }

    /// Appends the lamp's maps to `words`, and gives the flags that say what they are.
    pub fn finish(&mut self, softness: f64, wall_height: f64, words: &mut Vec<u32>) -> u32 {
        self.leave_solids(wall_height);
        let mut flags = SHADOWED | if softness > 0.0 { SOFT } else { 0 };
        for (near, far) in &self.posts {
            if flags & TWO_MAPS == 0 {
                self.upright.clone_from(&self.ground);
                flags |= TWO_MAPS;
            }
            near.draw(&mut self.ground, |_, it| it);
            far.draw(&mut self.upright, |_, it| it);
        }
        if self.ground.iter().all(|&nearness| nearness == 0.0) {
            return 0;
        }
        for _ in 0..1 + u32::from(flags & TWO_MAPS != 0) {
            let first = words.len();
            let depth = |nearness: &f32| {
                (1.0 / (nearness * (1 << (RAY_BITS - DEPTH_BITS)) as f32)).min(65_535.0)
            };
            words.extend(self.ground.iter().map(|nearness| depth(nearness) as i32 as u32));
            if flags & SOFT != 0 {
                self.soften(softness, &mut words[first..]);
            }
            std::mem::swap(&mut self.ground, &mut self.upright);
        }
        flags
    }

    /// Shadow starts where a ray leaves a solid, or once it has climbed a wall's height onto it.
    ///
    /// A lamp within a solid shines out of it: out of a sprite on every side, as a lantern does in a
    /// hand, and out of a wall on the nearest side, as a torch does.
    fn leave_solids(&mut self, wall_height: f64) {
        if self.exits.is_empty() && self.solid.iter().all(|&nearness| nearness == 0.0) {
            return;
        }
        let binds = |(seen, kind): &&(Seen, EdgeKind)| {
            *kind == EdgeKind::Solid || seen.distance() < TOUCHING
        };
        // Of sides that are equally near, the one that faces down the screen is a wall's face.
        let rank = |seen: &Seen| seen.distance() - TOUCHING * seen.outward().y;
        let ranked = self.exits.iter().filter(binds).map(|(seen, _)| (rank(seen), seen));
        let nearest = ranked
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.outward().x.total_cmp(&b.1.outward().x)));
        let lies_on_edge = nearest.is_some_and(|(_, it)| it.distance() < TOUCHING);
        let face = nearest.map(|(_, it)| face_of(it, &self.exits)).unwrap_or_default();
        let Self { ground, solid, exits, .. } = self;
        for (seen, kind) in exits.iter() {
            let is_open = *kind == EdgeKind::Pixels && !lies_on_edge
                || face.contains(&seen.ends())
                || lies_on_edge && seen.distance() < TOUCHING;
            // An exit that comes before every entry is that of the solid which holds the lamp.
            seen.draw(ground, |bin, it| if is_open && it > solid[bin] * 1.001 { 0.0 } else { it });
        }
        let climb = (wall_height * PIXEL) as f32;
        for (shadow, solid) in ground.iter_mut().zip(&*solid) {
            *shadow = shadow.max(solid / (1.0 + climb * solid));
        }
    }

    /// Gives each bin the penumbra that is darkest at the lamp's rim. A penumbra lies on the lit
    /// side of its edge, so a soft lamp lights nothing that a hard one would not.
    fn soften(&mut self, softness: f64, words: &mut [u32]) {
        let Self { ground, penumbras, shown, .. } = self;
        let (count, half) = (ground.len() as i32, (ground.len() / 8) as f32);
        // An edge at nearness n shows 1 / (n * spread) more of the lamp with each bin.
        let (spread, rim) = (half * (softness * PIXEL) as f32, 1.0 / (half * PIXEL as f32));
        shown.clear();
        shown.resize(ground.len(), 1.0);
        for way in [1, -1] {
            let bin = |turn: i32| {
                let within = turn + if turn < 0 { count } else { 0 };
                (if way > 0 { within } else { count - 1 - within }) as usize
            };
            penumbras.clear();
            // It starts a quarter turn early, which is as wide as any penumbra gets.
            for turn in -count / 4..count {
                let (before, here) = (ground[bin(turn - 1)], bin(turn));
                if (before - ground[here].max(rim)) * spread > 1.0 {
                    let rate =
                        (1.0 / (before * spread)).max(4.0 / count as f32) / (1.0 - rim / before);
                    while penumbras.pop_if(|&mut (_, older)| older >= rate).is_some() {}
                    penumbras.push((turn - 1, rate));
                }
                let share = |&(edge, rate): &(i32, f32)| ((turn - edge) as f32 - 0.5) * rate;
                while let [.., older, newer] = &penumbras[..]
                    && share(older) <= share(newer)
                {
                    penumbras.pop();
                }
                let Some(darkest) = penumbras.last() else { continue };
                if turn >= 0 && share(darkest) < shown[here] {
                    shown[here] = share(darkest);
                    let depth = rim / ground[bin(darkest.0)];
                    let hidden = 64.0 * (1.0 - shown[here] * (1.0 - depth));
                    let (depth, hidden) =
                        (((1024.0 * depth) as u32).min(1023), (hidden as u32).min(63));
                    words[here] = words[here] & 0xffff | depth << 16 | hidden << 26;
                }
            }
        }
    }
}

/// The ends of an exit, and of those that carry it on either way without turning far. Any other
/// that faces the same way may be the wall of another room.
fn face_of(first: &Seen, exits: &[(Seen, EdgeKind)]) -> HashSet<[I64Vec2; 2]> {
    let (way, mut face) = (first.outward(), HashSet::from_iter([first.ends()]));
    let alike = exits.iter().filter(|(seen, _)| seen.outward().dot(way) > 0.5);
    for (near, far) in [(0, 1), (1, 0)] {
        let mut end = first.ends()[far];
        // Most faces are one edge, and need no table.
        if !alike.clone().any(|(seen, _)| seen.ends()[near] == end) {
            continue;
        }
        let mut next: HashMap<_, _> =
            alike.clone().map(|(seen, _)| (seen.ends()[near], seen.ends())).collect();
        while let Some(ends) = next.remove(&end) {
            face.insert(ends);
            end = ends[far];
        }
    }
    face
}

/// The line across a post's foot, and the same moved beyond the post's own sprite, so that it
/// shades other things that stand and never itself. A lamp at its foot is one that it carries.
fn across(lamp: &Lamp, post: &Post) -> Option<(Seen, Seen)> {
    let (silhouette, nudge) = (&*post.silhouette, lamp.nudge.as_dvec2());
    let foot = (post.position.with_y(post.foot) - lamp.center).as_dvec2()
        + DVec2::new(silhouette.middle, -0.5);
    let (middle, radius) = (foot * PIXEL - nudge, silhouette.radius * PIXEL);
    let distance = middle.length();
    let arm = middle.perp() * ((distance - radius).min(radius) / distance);
    if distance <= radius || radius == 0.0 {
        return None;
    }
    let (left, right) = (f64::from(silhouette.bounds.min.x), f64::from(silhouette.bounds.max.x));
    let clearance = ((silhouette.middle - left).max(right - silhouette.middle) + 2.0) * PIXEL;
    let line = |factor: f64| Some(Seen::new((middle - arm) * factor, (middle + arm) * factor)?.0);
    line(1.0).zip(line(1.0 + clearance / distance))
}
