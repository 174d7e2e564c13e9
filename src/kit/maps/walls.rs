//! Walls for lighting, from a map's solid cells or its collision shapes.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::{DVec2, I64Vec2, IVec2};

use crate::{Batch, Color, IntoPoint, Sprite, Tile, TileKind, checked};
use crate::{MapGrid, MapObject, ObjectShape, Orientation, Rect, Result, Stagger, Tilemap, Walls};

/// Sides of the polygon that stands for an ellipse.
const ROUND: usize = 16;
/// Corners that are this close, in pixels, are one.
const GRAIN: f64 = 1.0 / 64.0;

impl Tilemap {
    /// Walls round the cells of a layer that have a tile or, if the layer has any
    /// [values](Self::value), round those whose value is not 0. Each of its objects that has an
    /// outline is a wall too.
    ///
    /// They count from the map's origin, so [draw](crate::Scene::draw_walls) them where the map is.
    /// They do not follow later changes to the map.
    pub fn walls(&self, layer: usize) -> Result<Walls> {
        let contents = self.contents_of(layer)?;
        let cells = if contents.values.words().next().is_some() {
            &contents.values
        } else {
            &contents.cells
        };
        let mut outlines = self
            .outlines_of(layer, cells.words().map(|(cell, _)| cell), |cell| cells.word(cell) != 0);
        let origin = outlines.origin;
        contents
            .objects
            .iter()
            .try_for_each(|object| outlines.add_object(object, |point| origin + point))?;
        outlines.finish()
    }

    /// Walls round those of some cells that `is_solid` picks. It is asked about their neighbours
    /// too, so the walls of adjoining rectangles fit together. A game that changes its map can keep
    /// walls for each part of it, and make only that part's again.
    pub fn walls_where(
        &self,
        layer: usize,
        cells: Rect,
        is_solid: impl Fn(IVec2) -> bool,
    ) -> Result<Walls> {
        self.contents_of(layer)?;
        self.outlines_of(layer, cells.pixels().filter(|&cell| is_solid(cell)), &is_solid).finish()
    }

    /// Like [`walls`](Self::walls), from the [collision shapes](crate::TileKind::shapes) of the
    /// layer's tiles and tile objects. A tile that has none lets light by.
    pub fn collision_walls(&self, layer: usize) -> Result<Walls> {
        let mut outlines = Outlines::new(self.layer_origin(layer));
        self.each_tile_sprite(layer, |kind, sprite| {
            if kind.shapes.is_empty() {
                return Ok(());
            }
            let pivot = self.atlas.pivot(sprite.settings().frame)?;
            let [corner, right, down] =
                [DVec2::ZERO, DVec2::X, DVec2::Y].map(|it| sprite.to_world(it, pivot));
            let (corner, right, down, origin) = (corner?, right?, down?, outlines.origin);
            let placed =
                |at: DVec2| origin + corner + (right - corner) * at.x + (down - corner) * at.y;
            kind.shapes.iter().try_for_each(|shape| outlines.add_object(shape, placed))
        })?;
        outlines.finish()
    }

    /// Makes the art of a layer's tiles and tile objects [cast](crate::Sprite::casts), for a map that
    /// is drawn at a position. [Draw](crate::Scene::draw_batch) the batch on their
    /// [layer](Self::scene_layer): it shows nothing itself. It suits trees and props, where walls suit buildings.
    pub fn casters<K>(&self, layer: usize, at: impl IntoPoint<K>) -> Result<Batch> {
        let origin = checked::pixel("the map's position", at)?
            + checked::pixel("a map layer's offset", self.layer_origin(layer))?;
        let (mut batch, raised) =
            (Batch::new(&self.atlas), self.lineage(layer).map(|it| it.sort_offset).sum::<f64>());
        self.each_tile_sprite(layer, |_, sprite| {
            let own = sprite.settings();
            let sprite =
                sprite.at(own.at + origin.as_dvec2()).sort_offset(own.sort_offset + raised);
            batch.add(sprite.tint(Color::TRANSPARENT).casts(true))
        })?;
        Ok(batch)
    }

    /// Gives `visit` each of a layer's tiles and tile objects, from the layer's origin.
    fn each_tile_sprite(
        &self,
        layer: usize,
        mut visit: impl FnMut(&TileKind, Sprite) -> Result,
    ) -> Result {
        let (contents, grid, newer) =
            (self.contents_of(layer)?, self.layer_grid(layer), self.newer_measures()?);
        let measures = newer.as_deref().unwrap_or(&self.measures);
        for (cell, tile) in
            contents.cells.words().filter_map(|(cell, word)| Some((cell, Tile::from_word(word)?)))
        {
            let (kind, foot) = (
                measures.kind(tile.id)?,
                grid.corner(cell) + DVec2::Y * grid.cell_size().as_dvec2(),
            );
            visit(
                kind.description(),
                kind.in_cell(tile, 0.0).at(foot).sort_offset(grid.sort_offset()),
            )?;
        }
        for object in contents.objects.iter().filter(|object| object.is_shown()) {
            if let ObjectShape::Tile(tile) = object.shape {
                let kind = measures.kind(tile.id)?;
                visit(kind.description(), kind.as_object(tile, 0.0, object).at(object.position))?;
            }
        }
        Ok(())
    }

    fn outlines_of(
        &self,
        layer: usize,
        cells: impl Iterator<Item = IVec2>,
        is_solid: impl Fn(IVec2) -> bool,
    ) -> Outlines {
        let (grid, mut outlines) =
            (self.layer_grid(layer), Outlines::new(self.layer_origin(layer)));
        let corners = corners_of(grid);
        for cell in cells {
            let middle = middle_of(grid, cell);
            for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                // The cell beyond a side is this one, turned round the side's middle.
                if !is_solid(grid.cell_at(middle + from + to)) {
                    outlines
                        .add_side(outlines.origin + middle + from, outlines.origin + middle + to);
                }
            }
        }
        outlines
    }
}

/// A cell's middle. Unlike its art, an isometric one is not rounded, so that neighbours meet.
fn middle_of(grid: MapGrid, cell: IVec2) -> DVec2 {
    let (steps, half) = (cell.as_dvec2(), grid.cell_size().as_dvec2() / 2.0);
    match grid.orientation() {
        Orientation::Isometric { .. } => {
            grid.center(IVec2::ZERO) + DVec2::new(steps.x - steps.y, steps.x + steps.y) * half
        }
        _ => grid.center(cell),
    }
}

/// A cell's corners, clockwise and from its middle.
fn corners_of(grid: MapGrid) -> Vec<DVec2> {
    let DVec2 { x, y } = grid.cell_size().as_dvec2() / 2.0;
    let corners = match grid.orientation() {
        Orientation::Orthogonal => vec![[-x, -y], [x, -y], [x, y], [-x, y]],
        Orientation::Hexagonal { side, stagger } => {
            let pitch = |way: IVec2| grid.corner(way) - grid.corner(IVec2::ZERO);
            match stagger {
                _ if side == 0 => vec![[0.0, -y], [x, 0.0], [0.0, y], [-x, 0.0]],
                Stagger::OddRows | Stagger::EvenRows => {
                    let half = pitch(IVec2::Y).y - y;
                    vec![[0.0, -y], [x, -half], [x, half], [0.0, y], [-x, half], [-x, -half]]
                }
                _ => {
                    let half = pitch(IVec2::X).x - x;
                    vec![[-half, -y], [half, -y], [x, 0.0], [half, y], [-half, y], [-x, 0.0]]
                }
            }
        }
        _ => vec![[0.0, -y], [x, 0.0], [0.0, y], [-x, 0.0]],
    };
    corners.into_iter().map(DVec2::from).collect()
}

/// Gathers the sides of solids. Where two solids meet there is no wall, and sides that run on are
/// joined, so a wall of many tiles casts as one.
struct Outlines {
    origin: DVec2,
    lines: Walls,
    /// For each straight line, by its direction and its distance from the origin: the points at
    /// which the number of sides that run along it changes. Those that run backwards count against it.
    changes: BTreeMap<[i64; 3], Vec<(I64Vec2, i32)>>,
}

impl Outlines {
    fn new(origin: DVec2) -> Self {
        Self { origin: (origin + 0.5).floor(), lines: Walls::new(), changes: BTreeMap::new() }
    }

    fn add_side(&mut self, from: DVec2, to: DVec2) {
        // Whatever lies beyond the world stays beyond it, and is refused at the end.
        let grains = |at: f64| if at.abs() < 1e7 { (at / GRAIN).round() } else { 1e7 / GRAIN };
        let [from, to] = [from, to].map(|point| point.map(grains).as_i64vec2());
        let (mut divisor, mut rest) = ((to - from).x.abs(), (to - from).y.abs());
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let way = (to - from) / divisor.max(1);
        let way = if way.to_array() < [0, 0] { -way } else { way };
        self.changes
            .entry([way.x, way.y, way.perp_dot(from)])
            .or_default()
            .extend([(from, 1), (to, -1)]);
    }

    /// `placed` takes points from what holds the object to the map.
    fn add_object(&mut self, object: &MapObject, placed: impl Fn(DVec2) -> DVec2) -> Result {
        let unit = |angle: f64| DVec2::new(libm::cos(angle), libm::sin(angle));
        let placed = |point: &DVec2| placed(object.position + unit(object.angle).rotate(*point));
        let half = object.size / 2.0;
        let rounded = |radius: DVec2| -> Vec<DVec2> {
            let ways = (0..ROUND).map(|step| unit((step as f64 + 0.5) * TAU / ROUND as f64));
            ways.map(|way| half + (half - radius) * way.signum() + radius * way).collect()
        };
        let corners = match &object.shape {
            ObjectShape::Rectangle => {
                [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|it| it * object.size).into()
            }
            ObjectShape::Ellipse => rounded(half),
            ObjectShape::Capsule => rounded(DVec2::splat(half.min_element())),
            ObjectShape::Polygon(points) => points.clone(),
            ObjectShape::Polyline(points) => return self.lines.add_line(points.iter().map(placed)),
            _ => return Ok(()),
        };
        let corners: Vec<_> = corners.iter().map(placed).collect();
        let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
        let turn: f64 =
            sides().map(|(from, to)| (from - corners[0]).perp_dot(to - corners[0])).sum();
        match turn {
            0.0 => return self.lines.add_line(corners),
            0.0.. => sides().for_each(|(&from, &to)| self.add_side(from, to)),
            _ => sides().for_each(|(&from, &to)| self.add_side(to, from)),
        }
        Ok(())
    }

    fn finish(self) -> Result<Walls> {
        let mut walls = self.lines;
        for mut changes in self.changes.into_values() {
            changes.sort_unstable_by_key(|(point, _)| point.to_array());
            let (mut start, mut count) = (DVec2::ZERO, 0_i32);
            for same in changes.chunk_by(|a, b| a.0 == b.0) {
                let (point, before) = (same[0].0.as_dvec2() * GRAIN, count.signum());
                count += same.iter().map(|(_, change)| change).sum::<i32>();
                match before {
                    _ if before == count.signum() => continue,
                    1 => walls.add_outline([start, point])?,
                    -1 => walls.add_outline([point, start])?,
                    _ => {}
                }
                start = point;
            }
        }
        Ok(walls)
    }
}
