//! Lines that block light.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, IVec2};

use super::light::on_grain;
use super::tree::BoxTree;
use crate::math::quantize::both_within;
use crate::{Error, IntoPoint, Rect, Result, limits};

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
    tree: OnceLock<BoxTree<Edge>>,
}

/// A straight piece of wall. Its ends are in pixels, on whole [grains](on_grain).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub from: DVec2,
    pub to: DVec2,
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
        Self { from: self.from + pixels.as_dvec2(), to: self.to + pixels.as_dvec2(), ..self }
    }

    /// The pixels that it may touch.
    pub fn bounds(&self) -> Rect {
        // Cutting a fraction off errs by less than a pixel either way.
        let (min, max) = (self.from.min(self.to).as_ivec2(), self.from.max(self.to).as_ivec2());
        Rect { min, max }.grown(1)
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
    pub fn add_line<K>(&mut self, points: impl IntoIterator<Item = impl IntoPoint<K>>) -> Result {
        self.add(&corners(points, limits::WORLD)?, EdgeKind::Line)
    }

    /// Adds a polygon, whose corners may go either way round. Light falls on its near side, and
    /// its shadow starts behind it.
    pub fn add_solid<K>(&mut self, corners: impl IntoIterator<Item = impl IntoPoint<K>>) -> Result {
        let mut ring = self::corners(corners, limits::WORLD)?;
        ring.extend(ring.first().copied());
        let turn = |pair: &[DVec2]| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0]);
        if ring.windows(2).map(turn).sum::<f64>() < 0.0 {
            ring.reverse();
        }
        self.add(&ring, EdgeKind::Solid)
    }

    /// Adds a part of the outline of something solid, going clockwise round it on the screen. That
    /// makes shapes with holes, or a large one piece by piece.
    pub fn add_outline<K>(
        &mut self,
        points: impl IntoIterator<Item = impl IntoPoint<K>>,
    ) -> Result {
        self.add(&corners(points, limits::WORLD)?, EdgeKind::Solid)
    }

    /// Adds a saved piece. It was moved to its walls' position and then by the camera, so its far end
    /// may lie beyond the world.
    #[cfg(feature = "scene-file")]
    pub(crate) fn add_moved(&mut self, points: Vec<[f64; 2]>, kind: EdgeKind) -> Result {
        self.add(&corners(points, 4.0 * limits::WORLD)?, kind)
    }

    fn add(&mut self, points: &[DVec2], kind: EdgeKind) -> Result {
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

    pub(super) fn tree(&self) -> &BoxTree<Edge> {
        self.0
            .tree
            .get_or_init(|| BoxTree::new(self.0.edges.iter().map(|&edge| (edge.bounds(), edge))))
    }
}

fn corners<K>(
    points: impl IntoIterator<Item = impl IntoPoint<K>>,
    most: f64,
) -> Result<Vec<DVec2>> {
    let corner = |point: DVec2| Ok(both_within("a wall's corner", point, most)?.map(on_grain));
    points.into_iter().map(IntoPoint::into_point).map(corner).collect()
}

impl std::fmt::Debug for Walls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Walls({} pieces)", self.len())
    }
}
