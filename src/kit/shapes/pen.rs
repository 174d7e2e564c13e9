//! The pen, and the boxes that it draws.

use glam::{DVec2, UVec2};

use super::moved_to;
use crate::kit::placing::{Placing, fraction, placing_methods};
use crate::{Atlas, Color, Error, Frame, Rect, Result, Scene, Sprite, limits};

/// Draws lines, boxes, circles, arcs and polygons, with the atlas's [white texel](Atlas::white).
/// It adds no art.
///
/// No shape covers a pixel twice, so a translucent one is even. In a y-sorted layer a shape sorts as
/// one thing, by its bottom. A shape that fails leaves the scene as it was.
///
/// ```
/// # use quarrel::*;
/// let atlas = Atlas::new();
/// let (pen, mut scene) = (Pen::new(&atlas)?.layer(9), Scene::new(&atlas, [320, 180])?);
/// scene.draw_polyline(pen.color(Color::MAGENTA).width(3), [[10, 10], [50, 30], [90, 40]])?;
/// scene.fill_circle(pen.color(Color::WHITE.with_alpha(64)), [90, 40], 12)?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Pen {
    white: Frame,
    color: Color,
    pub(super) width: u32,
    placing: Placing,
}

impl Pen {
    /// A white pen on layer 0, one pixel wide.
    pub fn new(atlas: &Atlas) -> Result<Self> {
        let white = atlas.white()?;
        Ok(Self { white, color: Color::WHITE, width: 1, placing: Placing::default() })
    }

    /// Its colour, which may be translucent.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Pixels across its lines. The edge of a box, a circle or an arc thickens inwards. Zero draws no line.
    pub fn width(self, width: u32) -> Self {
        Self { width, ..self }
    }

    placing_methods!(self, Self, self);
}

/// A pen that has been checked and set down for one shape.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    sprite: Sprite,
    /// The pixels that can be seen.
    pub visible: Rect,
}

impl Stroke {
    /// The shape will sort by `bottom`. A gliding camera that follows it takes the fraction of a
    /// pixel from `anchor`, its first point.
    pub fn new(scene: &mut Scene, pen: Pen, bottom: i32, anchor: Option<DVec2>) -> Result<Self> {
        if pen.width > limits::PEN_WIDTH {
            let allowed = format_args!("at most {}", limits::PEN_WIDTH);
            return Err(Error::out_of_range("the pen's width", pen.width, allowed));
        }
        pen.placing.check()?;
        // A pen of another atlas is an error even where the shape cannot be seen.
        scene.frame_size(pen.white)?;
        let part = anchor.map_or_else(|| scene.camera_fraction(pen.placing), fraction)?;
        let at = DVec2::new(0.0, bottom.into()) + part;
        let sprite = pen.placing.sprite(pen.white).tint(pen.color).at(at);
        Ok(Self { sprite, visible: scene.visible(pen.placing.layer)? })
    }

    /// Fills the visible part of `area`.
    pub fn fill(&self, scene: &mut Scene, area: Rect) -> Result {
        // A canvas may be wider than the largest scale.
        let mut pieces = area.intersection(self.visible).pieces(UVec2::splat(8192));
        pieces
            .try_for_each(|piece| scene.draw(moved_to(self.sprite.scale(piece.size()), piece.min)))
    }
}

impl Scene {
    /// Draws the outermost pixels of a rectangle.
    pub fn draw_box(&mut self, pen: Pen, area: Rect) -> Result {
        let stroke = Stroke::new(self, pen, area.max.y, None)?;
        let inner = area.grown(-(pen.width as i32));
        if inner.is_empty() {
            return self.fill_box(pen, area);
        }
        let sides = [
            Rect { min: area.min, max: area.max.with_y(inner.min.y) },
            Rect { min: area.min.with_y(inner.max.y), max: area.max },
            Rect { min: inner.min.with_x(area.min.x), max: inner.max.with_x(inner.min.x) },
            Rect { min: inner.min.with_x(inner.max.x), max: inner.max.with_x(area.max.x) },
        ];
        self.atomically(|scene| sides.into_iter().try_for_each(|side| stroke.fill(scene, side)))
    }

    /// Fills a rectangle.
    pub fn fill_box(&mut self, pen: Pen, area: Rect) -> Result {
        let stroke = Stroke::new(self, pen, area.max.y, None)?;
        self.atomically(|scene| stroke.fill(scene, area))
    }
}
