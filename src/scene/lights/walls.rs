//! Lines that block light, and a tree that finds those near a light.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, IVec2};

use super::light::Beam;
use crate::math::quantize::{both_within, half_up};
use crate::{Error, Rect, Result, limits};

/// Lines and solid shapes that block light. They are not drawn. Make them once, and give them to
/// [`Scene::draw_walls`](crate::Scene::draw_walls) in each frame: only those near a light that can
/// be seen cost anything. A clone shares them until it adds more.
///
/// ```
/// # use quarrel::*;
/// let mut walls = Walls::new();
/// walls.add_line([[10.0, 10.0], [60.0, 10.0], [60.0, 50.0]])?;
/// walls.add_solid([[80.0, 20.0], [96.0, 20.0], [96.0, 36.0], [80.0, 36.0]])?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Walls(Arc<Shared>);

#[derive(Clone, Default)]
struct Shared {
    edges: Vec<Edge>,
    tree: OnceLock<EdgeTree>,
}

/// A straight piece of wall. Its ends are in [steps](Beam::STEPS).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edge {
    pub from: IVec2,
    pub to: IVec2,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EdgeKind {
    /// It has no thickness, and blocks light from both sides.
    Line,
    /// It goes clockwise round a solid wall.
    Solid,
    /// It goes clockwise round a sprite's opaque pixels.
    Pixels,
}

impl Edge {
    pub fn shifted(self, pixels: IVec2) -> Self {
        let steps = pixels * Beam::STEPS;
        Self { from: self.from + steps, to: self.to + steps, ..self }
    }

    /// The pixels that it may touch.
    fn bounds(&self) -> Rect {
        let bits = Beam::STEPS.ilog2();
        Rect { min: self.from.min(self.to) >> bits, max: (self.from.max(self.to) >> bits) + 1 }
    }
}

impl Walls {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many straight pieces they have.
    pub fn len(&self) -> usize {
        self.0.edges.len()
    }

    /// Whether they have none.
    pub fn is_empty(&self) -> bool {
        self.0.edges.is_empty()
    }

    /// Adds a thin wall through some points, in pixels. To close it, end with the first point.
    pub fn add_line(&mut self, points: impl IntoIterator<Item = impl Into<DVec2>>) -> Result {
        self.add(&corners(points)?, EdgeKind::Line)
    }

    /// Adds a polygon, whose corners may go either way round. Light falls on its near side, and
    /// its shadow starts behind it.
    pub fn add_solid(&mut self, corners: impl IntoIterator<Item = impl Into<DVec2>>) -> Result {
        let mut ring = self::corners(corners)?;
        ring.extend(ring.first().copied());
        let turn = |pair: &[IVec2]| i128::from(pair[0].as_i64vec2().perp_dot(pair[1].as_i64vec2()));
        if ring.windows(2).map(turn).sum::<i128>() < 0 {
            ring.reverse();
        }
        self.add(&ring, EdgeKind::Solid)
    }

    /// Adds a part of the outline of something solid, going clockwise round it on the screen. That
    /// makes shapes with holes, or a large one piece by piece.
    pub fn add_outline(&mut self, points: impl IntoIterator<Item = impl Into<DVec2>>) -> Result {
        self.add(&corners(points)?, EdgeKind::Solid)
    }

    fn add(&mut self, points: &[IVec2], kind: EdgeKind) -> Result {
        let count = self.len() + points.len().saturating_sub(1);
        if count > limits::WALLS {
            let allowed = format_args!("at most {}", limits::WALLS);
            return Err(Error::out_of_range("the number of pieces of wall", count, allowed));
        }
        let Shared { edges, tree } = Arc::make_mut(&mut self.0);
        let pieces = points.windows(2).filter(|pair| pair[0] != pair[1]);
        edges.extend(pieces.map(|pair| Edge { from: pair[0], to: pair[1], kind }));
        tree.take();
        Ok(())
    }

    pub(super) fn tree(&self) -> &EdgeTree {
        self.0.tree.get_or_init(|| EdgeTree::new(self.0.edges.clone()))
    }
}

fn corners(points: impl IntoIterator<Item = impl Into<DVec2>>) -> Result<Vec<IVec2>> {
    let corner = |point: DVec2| {
        let steps = both_within("a wall's corner", point, limits::WORLD)? * f64::from(Beam::STEPS);
        Ok(IVec2::new(half_up(steps.x), half_up(steps.y)))
    };
    points.into_iter().map(Into::into).map(corner).collect()
}

impl std::fmt::Debug for Walls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Walls({} pieces)", self.len())
    }
}

/// Children of one box of a tree.
const FAN: usize = 8;

/// Edges in the order of a Z curve, under boxes of boxes.
#[derive(Clone, Default)]
pub(super) struct EdgeTree {
    edges: Vec<Edge>,
    /// The box of each edge, then of each [`FAN`] of those, and so on up to at most that many.
    levels: Vec<Vec<Rect>>,
}

impl EdgeTree {
    pub fn new(mut edges: Vec<Edge>) -> Self {
        edges.sort_by_cached_key(|edge| {
            let middle =
                (((edge.from >> 1_u32) + (edge.to >> 1_u32)).as_uvec2() ^ (1 << 31)) >> 8_u32;
            spread(middle.x) | spread(middle.y) << 1
        });
        let mut levels = vec![edges.iter().map(Edge::bounds).collect::<Vec<_>>()];
        while let Some(below) = levels.last().filter(|level| level.len() > FAN) {
            let around =
                |boxes: &[Rect]| boxes.iter().fold(Rect::default(), |all, it| all.union(*it));
            levels.push(below.chunks(FAN).map(around).collect());
        }
        Self { edges, levels }
    }

    /// Gives `visit` each edge whose box touches some pixels.
    pub fn each_near(&self, pixels: Rect, visit: &mut impl FnMut(&Edge)) {
        if let Some(top) = self.levels.len().checked_sub(1) {
            self.descend((top, 0), pixels, visit);
        }
    }

    fn descend(&self, (level, first): (usize, usize), pixels: Rect, visit: &mut impl FnMut(&Edge)) {
        for (index, bounds) in (first..).zip(self.levels[level][first..].iter().take(FAN)) {
            match level.checked_sub(1) {
                _ if bounds.intersection(pixels).is_empty() => {}
                Some(below) => self.descend((below, index * FAN), pixels, visit),
                None => visit(&self.edges[index]),
            }
        }
    }
}

/// Puts a zero above each bit.
fn spread(value: u32) -> u64 {
    let steps = [16, 8, 4, 2, 1].into_iter();
    steps.fold(value.into(), |bits, step| (bits | bits << step) & (u64::MAX / ((1 << step) + 1)))
}
