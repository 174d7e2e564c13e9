//! Makes the sun's shade: for each cell of the view, how high the shadow on it reaches.
//!
//! Each cell is judged from its own middle, so the shade does not depend on where the view is.

use std::array::from_fn;

use glam::DVec2;
use rayon::prelude::*;

use super::casters::{Obstacle, Obstacles, Post};
use super::light::{strength, towards};
use super::walls::{Edge, EdgeKind};
use crate::cpu::threads;
use crate::draw::light::field::{Cells, SUN_RAYS, Sunlight};
use crate::{Rect, Sun};

/// Appends the shade of `cells` to `words`.
pub(super) fn sunlight(
    sun: &Sun,
    wall_height: f64,
    obstacles: &Obstacles,
    cells: Cells,
    words: &mut Vec<u32>,
) -> Sunlight {
    let shadow = towards(sun.direction) * sun.length;
    let cells = if sun.has_shadows() { cells } else { Cells { count: glam::IVec2::ONE, ..cells } };
    let (first, way) = (words.len() as u32, (-shadow).extend(1.0).normalize() * 1024.0);
    let obstacles = if sun.has_shadows() { &obstacles[..] } else { &[] };
    let shade_of = |shadow: DVec2| Shade::of(cells, obstacles, shadow, wall_height).heights;
    let is_soft = sun.softness > 0.0 && !obstacles.is_empty();
    if is_soft {
        let ray = |ray: u32| shade_of(sun.shadow_of_ray(ray));
        let rays: Vec<_> = threads::share(|threads| match threads {
            1 => (0..SUN_RAYS).map(ray).collect(),
            _ => (0..SUN_RAYS).into_par_iter().map(ray).collect(),
        });
        let word = |cell: usize, rays: &[Vec<u8>]| u32::from_le_bytes(from_fn(|it| rays[it][cell]));
        words.extend((0..cells.len()).flat_map(|cell| [word(cell, &rays), word(cell, &rays[4..])]));
    } else {
        words.extend(shade_of(shadow).as_chunks().0.iter().map(|&four| u32::from_le_bytes(four)));
    }
    let (color, way) = (strength(sun.color, sun.intensity), way.round().as_ivec3());
    Sunlight { color, way, shade: first, cells, is_soft }
}

impl Sun {
    pub(super) fn has_shadows(&self) -> bool {
        self.shadows && self.length > 0.0
    }

    /// The most that a shadow reaches, for each pixel of height.
    pub(super) fn longest(&self) -> f64 {
        self.length * (1.0 + self.softness / 2.0)
    }

    /// The shadow of one pixel of height, from one part of a soft sun. The rays differ evenly in
    /// direction and, in another order, in length. So a shadow's sides and its end both fade.
    fn shadow_of_ray(&self, ray: u32) -> DVec2 {
        let spread = |place: u32| {
            ((f64::from(place % SUN_RAYS) + 0.5) / f64::from(SUN_RAYS) - 0.5) * self.softness
        };
        towards(self.direction + spread(ray)) * self.length * (1.0 + spread(3 * ray + 1))
    }
}

/// See [`Sunlight::shade`].
struct Shade {
    cells: Cells,
    heights: Vec<u8>,
}

/// The value for a shadow that reaches this many pixels up.
fn reaching(height: f64) -> u8 {
    (height + 1.5) as u8
}

impl Shade {
    /// `shadow` is that of one pixel of height.
    fn of(cells: Cells, obstacles: &[(Rect, Obstacle)], shadow: DVec2, wall_height: f64) -> Self {
        let mut shade = Self { cells, heights: vec![0; cells.len().next_multiple_of(4)] };
        for (_, obstacle) in obstacles {
            match obstacle {
                Obstacle::Wall(edge) => shade.add_wall(edge, shadow, wall_height),
                Obstacle::Outline(sides, at) => {
                    sides.iter().for_each(|it| shade.add_wall(&it.edge(*at), shadow, wall_height))
                }
                Obstacle::Post(post) => shade.add_post(post, shadow),
            }
        }
        shade
    }

    fn add_wall(&mut self, edge: &Edge, shadow: DVec2, height: f64) {
        let [from, to] = [edge.from, edge.to];
        // The sides of a solid that face the sun cast onto the solid itself.
        if edge.kind == EdgeKind::Line || (to - from).perp_dot(shadow) < 0.0 {
            self.sweep(from, [to - from, shadow * height], |_, share| {
                reaching(height * (1.0 - share.y))
            });
        }
    }

    /// Lays its silhouette on the ground. The foot stays level, unless the shadow is so nearly
    /// level itself that it would be a mere line.
    fn add_post(&mut self, post: &Post, shadow: DVec2) {
        let (silhouette, way) = (&*post.silhouette, shadow.normalize());
        let (bounds, foot) = (silhouette.bounds, f64::from(post.foot - post.position.y));
        let square = if way.y > 0.0 { -way.perp() } else { way.perp() };
        let across = square.lerp(DVec2::X, (1.6 * way.y.abs()).min(1.0)).normalize();
        let (left, width) = (f64::from(bounds.min.x), f64::from(bounds.size().x));
        let height = foot - f64::from(bounds.min.y);
        // On 256ths of a pixel, adding the position is exact wherever the camera is.
        let corner =
            DVec2::new(silhouette.middle, foot - 0.5) + across * (left - silhouette.middle);
        let corner = (corner * 256.0).round() / 256.0 + post.position.as_dvec2();
        let own = Rect::new(post.position.x + bounds.min.x, post.foot, bounds.size().x, 1);
        let sides = [across * width, shadow * height.max(0.0)];
        self.sweep(corner, sides, |cell, share| {
            match silhouette
                .covers(DVec2::new(left + share.x * width, foot - share.y * height - 1e-6))
            {
                false => 0,
                true if cell.intersection(own).is_empty() => reaching(height * (1.0 - share.y)),
                true => 1,
            }
        });
    }

    /// Raises each cell whose middle lies in a parallelogram to what `height` gives for the cell's
    /// pixels and for its shares of the two sides.
    fn sweep(
        &mut self,
        corner: DVec2,
        [first, second]: [DVec2; 2],
        height: impl Fn(Rect, DVec2) -> u8,
    ) {
        const SLACK: f64 = 1e-9;
        let (cells, area) = (self.cells, first.perp_dot(second));
        if area.abs() < 1e-6 {
            return;
        }
        let axes = [-second.perp() / area, first.perp() / area];
        let low = corner + first.min(DVec2::ZERO) + second.min(DVec2::ZERO);
        let high = corner + first.max(DVec2::ZERO) + second.max(DVec2::ZERO);
        let bounds = Rect { min: low.floor().as_ivec2(), max: high.ceil().as_ivec2() };
        let (rows, side) = (cells.under(bounds), f64::from(1 << cells.bits));
        for row in (rows.min.y..rows.max.y).filter(|_| !rows.is_empty()) {
            let down = f64::from(cells.corner.y) + (f64::from(row) + 0.5) * side - corner.y;
            // Pixels from the corner between which both shares are from 0 to 1.
            let (mut left, mut right) = (low.x - corner.x, high.x - corner.x);
            for axis in axes.into_iter().filter(|axis| axis.x.abs() > 1e-12) {
                let [a, b] = [0.0, 1.0].map(|share| (share - axis.y * down) / axis.x);
                (left, right) = (left.max(a.min(b)), right.min(a.max(b)));
            }
            let column =
                |across: f64| ((corner.x + across - f64::from(cells.corner.x)) / side) as i32;
            for column in (column(left) - 1).max(rows.min.x)
                ..(column(right).saturating_add(2)).min(rows.max.x)
            {
                let pixels = cells.pixels(Rect::new(column, row, 1, 1));
                let point = DVec2::new(f64::from(pixels.min.x) + 0.5 * side - corner.x, down);
                let share = DVec2::from(axes.map(|axis| axis.dot(point)));
                if share.min_element() >= -SLACK && share.max_element() <= 1.0 + SLACK {
                    let cell = &mut self.heights[(row * cells.count.x + column) as usize];
                    *cell = height(pixels, share).max(*cell);
                }
            }
        }
    }
}
