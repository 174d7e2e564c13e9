//! Makes one lamp's shadow map: for each [bin](bin_of) round it, the depth at which shadow starts.
//!
//! A bin takes the nearest point of anything that lies in any part of it, so no light can leak.
//! The work is done in *nearness*, one over the depth, which is linear along a straight edge.
//! Lengths are in the steps of [`Lamp::ray_to`]. Only exactly specified operations on floats are
//! used, so every platform makes the same map, and every renderer reads that one.

use foldhash::{HashMap, HashSet};
use glam::{DVec2, I64Vec2, IVec2};

use super::casters::{Obstacle, Post};
use super::faces::{Exit, Lookouts};
use super::light::GRAIN;
use super::outline::Side;
use super::seen::{Bins, PIXEL, Seen, bin_towards, stretches};
use super::walls::{Edge, EdgeKind};
use crate::Rect;
#[cfg(doc)]
use crate::draw::light::lamp::bin_of;
use crate::draw::light::lamp::{DEPTH_BITS, Lamp, RAY_BITS, SHADOWED, SOFT, TWO_MAPS};

/// A lamp this close to an edge lies on it.
const TOUCHING: f64 = 4.0;
/// However flat its angle, light gets this far under a solid's face: past the centres of its
/// outermost pixels, and the width of a bin more.
const SKIN: f64 = 1.5 * PIXEL;

/// An edge by which rays leave something solid. A side of a sprite's pixels has its notches.
type Leaving = (Seen, Option<[u16; 2]>);

/// Working memory.
#[derive(Default)]
pub(super) struct ShadowMapper<'a> {
    /// Pixels. The rays that read the map start within a step of here, which moves the shadows by no
    /// more than that.
    origin: DVec2,
    /// The steps that light climbs onto a solid.
    climb: f64,
    /// The nearness of shadow on the ground, of shadow on what stands, and of the first solid.
    ground: Vec<f32>,
    upright: Vec<f32>,
    solid: Vec<f32>,
    /// Each with the depth of its box, that box, and its sprite's position.
    outlines: Vec<(f64, Rect, &'a [Side], IVec2)>,
    /// Thin walls and the edges by which rays enter something solid, each with its bins.
    blockers: Vec<(Seen, Bins)>,
    /// Those entries that rays meet at a flat angle. They join `solid` last.
    grazed: Vec<Seen>,
    exits: Vec<Leaving>,
    lookouts: Lookouts,
    /// See [`across`].
    posts: Vec<(Seen, Seen)>,
    /// The edges whose penumbras may still show: the last bin of each, and its share of light per bin.
    penumbras: Vec<(i32, f32)>,
    shown: Vec<f32>,
}

impl<'a> ShadowMapper<'a> {
    pub fn begin(&mut self, lamp: &Lamp, at: DVec2, wall_height: f64) {
        (self.origin, self.climb) = (at, wall_height * PIXEL);
        for map in [&mut self.ground, &mut self.solid] {
            map.clear();
            map.resize(8 * lamp.half_side as usize, 0.0);
        }
        self.blockers.clear();
        self.exits.clear();
        self.posts.clear();
    }

    pub fn add(&mut self, lamp: &Lamp, bounds: Rect, obstacle: &'a Obstacle) {
        match obstacle {
            Obstacle::Wall(edge) => self.add_edge(edge, None),
            Obstacle::Outline(sides, at) => {
                let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_dvec2());
                let gap = (self.origin.clamp(min, max) - self.origin).abs();
                if gap.length_squared() < f64::from(lamp.half_side + 1).powi(2) {
                    self.outlines.push((gap.max_element() * PIXEL, bounds, sides, *at));
                }
            }
            Obstacle::Post(post) => self.posts.extend(across(lamp, post)),
        }
    }

    /// An outline has many sides. So they go from the nearest on, and those in shadow are left out.
    fn add_outlines(&mut self) {
        let mut outlines = std::mem::take(&mut self.outlines);
        outlines.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (depth, bounds, sides, at) in outlines.drain(..) {
            if depth <= self.climb || !self.is_behind_solids(bounds, depth - self.climb) {
                sides.iter().for_each(|side| self.add_edge(&side.edge(at), Some(side.notches)));
            }
        }
        self.outlines = outlines;
    }

    /// Whether something solid lies within a depth in each bin of a box that does not hold the lamp.
    fn is_behind_solids(&self, Rect { min, max }: Rect, depth: f64) -> bool {
        let [min, max] = [min, max].map(|corner| corner.as_dvec2() - self.origin);
        let corners = [min, max, min.with_x(max.x), min.with_y(max.y)];
        let outermost = |way: f64| {
            corners
                .into_iter()
                .fold(min, |most, it| if most.perp_dot(it) * way > 0.0 { it } else { most })
        };
        let bins = [-1.0, 1.0].map(|way| bin_towards(outermost(way), self.solid.len()));
        let least = (1.0 / depth) as f32;
        stretches(bins, self.solid.len())
            .into_iter()
            .all(|bins| self.solid[bins].iter().all(|&it| it > least))
    }

    #[inline(always)]
    fn add_edge(&mut self, edge: &Edge, notches: Option<[u16; 2]>) {
        // The lamp is taken to lie between grains, and so never on a corner.
        let [from, to] = [edge.from, edge.to].map(|end| (end - self.origin - GRAIN / 2.0) * PIXEL);
        let Some((seen, is_clockwise)) = Seen::new(from, to) else { return };
        let bins = match edge.kind {
            EdgeKind::Line => seen.draw(&mut self.ground, |_, it| it),
            _ if is_clockwise => return self.exits.push((seen, notches)),
            _ if is_grazed(&seen, self.climb) => self.add_grazed(seen, notches),
            _ => seen.draw(&mut self.solid, |_, it| it),
        };
        self.blockers.push((seen, bins));
    }

    /// Starts the shadow of an entry under its [`SKIN`]. Its notches are in the opposite order to its ends.
    fn add_grazed(&mut self, seen: Seen, notches: Option<[u16; 2]>) -> Bins {
        let (depths, distance) = (seen.depths(), seen.area / (seen.to - seen.from).length());
        // Past the corner of a room, light would draw a streak through the wall.
        let may_end_in_corner = notches.is_none_or(|it| it[usize::from(depths[0] > depths[1])] > 1);
        let end = if may_end_in_corner { 1.0 / depths[0].max(depths[1]) as f32 } else { 0.0 };
        let (slack, climb) = ((distance / (distance + SKIN.min(self.climb))) as f32, self.climb);
        self.grazed.push(seen);
        seen.draw(&mut self.ground, |_, it| climbed(it, climb).min((it * slack).max(end)))
    }

    /// Appends the lamp's maps to `words`, and gives the flags that say what they are.
    pub fn finish(&mut self, softness: f64, words: &mut Vec<u32>) -> u32 {
        self.add_outlines();
        if !self.exits.is_empty()
            || !self.grazed.is_empty()
            || self.solid.iter().any(|&it| it != 0.0)
        {
            self.leave_solids();
        }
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
    fn leave_solids(&mut self) {
        for (shadow, &solid) in self.ground.iter_mut().zip(&self.solid) {
            *shadow = shadow.max(climbed(solid, self.climb));
        }
        self.grazed.drain(..).for_each(|seen| _ = seen.draw(&mut self.solid, |_, it| it));
        let is_near = |seen: &Seen| {
            // The first test is cheaper, and rules out nearly all.
            seen.area < TOUCHING * (seen.to - seen.from).abs().element_sum()
                && seen.distance() < TOUCHING
        };
        let binds = |(seen, notches): &&Leaving| notches.is_none() || is_near(seen);
        // Of sides that are equally near, the one that faces down the screen is a wall's face.
        let rank = |seen: &Seen| seen.distance() - TOUCHING * seen.outward().y;
        let ranked = self.exits.iter().filter(binds).map(|(seen, _)| (rank(seen), seen));
        let nearest = ranked
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.outward().x.total_cmp(&b.1.outward().x)));
        let lies_on_edge = nearest.is_some_and(|(_, it)| it.distance() < TOUCHING);
        let face = nearest.map(|(_, it)| face_of(it, &self.exits)).unwrap_or_default();
        let Self { ground, solid, blockers, exits, lookouts, climb, .. } = self;
        let mut cast = |seen: &Seen, exit: Option<Exit>| {
            let is_open = exit.is_some() && !lies_on_edge
                || !face.is_empty() && face.contains(&seen.ends())
                || lies_on_edge && is_near(seen);
            let (needed, slack) =
                exit.map_or((Some(*seen), 1.0), |it| (it.needed(seen), it.slack()));
            // An exit that comes before every entry is that of the solid which holds the lamp.
            let is_first = |bin: usize, it: f32| is_open && it > solid[bin] * 1.001;
            if let Some(needed) = needed {
                needed.draw(ground, |bin, it| if is_first(bin, it) { 0.0 } else { it * slack });
            }
        };
        let exit_of = |(seen, notches): &Leaving| notches.map(|it| Exit::new(seen, it));
        for (index, found) in exits.iter().enumerate() {
            let exit = exit_of(found);
            let lookout = exit.as_ref().and_then(Exit::lookout);
            // One that is deep in shadow may lie behind an outline that was left out.
            let is_in_reach = |&(point, bin): &(DVec2, usize)| {
                f64::from(solid[bin]) * (point.abs().max_element() - *climb) < 1.0
            };
            match lookout.map(|it| (it, bin_towards(it, solid.len()))).filter(is_in_reach) {
                Some(lookout) => lookouts.add(lookout, index),
                None => cast(&found.0, exit),
            }
        }
        for index in lookouts.take_hidden(blockers, solid.len()) {
            cast(&exits[index].0, exit_of(&exits[index]));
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

/// The nearness that a ray has once it has climbed so many steps onto a solid.
#[inline(always)]
fn climbed(nearness: f32, climb: f64) -> f32 {
    nearness / (1.0 + climb as f32 * nearness)
}

/// Whether some ray meets an entry at so flat an angle that it is within the [`SKIN`] after its climb.
#[inline(always)]
fn is_grazed(seen: &Seen, climb: f64) -> bool {
    let ([from, to], way) = (seen.depths(), seen.to - seen.from);
    (seen.area * climb).powi(2) < (SKIN.min(climb) * from.max(to)).powi(2) * way.length_squared()
}

/// The ends of an exit, and of those that carry it on either way without turning far. Any other
/// that faces the same way may be the wall of another room.
fn face_of(first: &Seen, exits: &[Leaving]) -> HashSet<[I64Vec2; 2]> {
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
