//! Lines, boxes and circles, as blocks of one colour that never overlap.

use glam::{DVec2, I64Vec2, IVec2, Vec2Swizzles};

use crate::{Atlas, Blend, Color, Error, Rect, Result, Scene, Sprite, checked, limits};

/// Draws lines, boxes and circles, with the atlas's [white texel](Atlas::white). It adds no art.
///
/// Lines are one pixel wide and have no gaps, and no shape covers a pixel twice. In a y-sorted layer
/// a shape sorts as one thing, by its bottom. A shape that fails leaves the scene as it was.
///
/// ```
/// # use quarrel::*;
/// let atlas = Atlas::new();
/// let (pen, mut scene) = (Pen::new(&atlas)?.layer(9), Scene::new(&atlas, [320, 180])?);
/// scene.draw_line(pen.color(Color::MAGENTA), [10.0, 10.0], [90.0, 40.0])?;
/// scene.fill_circle(pen.color(Color::WHITE.with_alpha(64)), [90.0, 40.0], 12.0)?;
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Pen(Sprite);

impl Pen {
    /// A white pen on layer 0.
    pub fn new(atlas: &Atlas) -> Result<Self> {
        atlas.white().map(Sprite::new).map(Self)
    }

    /// Its colour, which may be translucent.
    pub fn color(self, color: Color) -> Self {
        Self(self.0.tint(color))
    }

    /// How it meets what is below it.
    pub fn blend(self, blend: Blend) -> Self {
        Self(self.0.blend(blend))
    }

    /// Lower layers are drawn first.
    pub fn layer(self, layer: i32) -> Self {
        Self(self.0.layer(layer))
    }

    fn sorted_at(self, y: i32) -> Sprite {
        self.0.at([0.0, y.into()])
    }
}

impl Scene {
    /// Draws a line that covers the pixels at both ends. It is the same in either direction.
    pub fn draw_line(&mut self, pen: Pen, from: impl Into<DVec2>, to: impl Into<DVec2>) -> Result {
        let from = checked::pixel("the line's start", from)?;
        let to = checked::pixel("the line's end", to)?;
        let (sprite, visible) =
            (pen.sorted_at(from.y.max(to.y) + 1), self.visible(pen.0.settings().layer)?);

        // From here on, x is the longer axis and the line runs rightwards.
        let steep = (to - from).x.abs() < (to - from).y.abs();
        let turn = |point: IVec2| if steep { point.yx() } else { point };
        let (from, to) = (turn(from), turn(to));
        let (from, to) = if from.x <= to.x { (from, to) } else { (to, from) };
        let I64Vec2 { x: run, y: rise } = (to - from).as_i64vec2().abs();
        let way = if to.y < from.y { -1 } else { 1 };
        let (low, high) = (turn(visible.min), turn(visible.max).saturating_sub(IVec2::ONE));

        // Column t of the line is in the row nearest t·rise/run.
        let row_of = |x: i32| {
            (2 * (i64::from(x) - i64::from(from.x)).clamp(0, run) * rise + run) / (2 * run).max(1)
        };
        let start_of = |row: i64| match row {
            0 => from.x,
            _ if row > rise => to.x + 1,
            _ => from.x + (((2 * row - 1) * run + 2 * rise - 1) / (2 * rise)) as i32,
        };
        let [top, bottom] = [low.y, high.y].map(|y| (i64::from(y) - i64::from(from.y)) * way);
        let mut rows = row_of(low.x).max(top.min(bottom))..=row_of(high.x).min(top.max(bottom));
        self.atomically(|scene| {
            rows.try_for_each(|row| {
                let y = from.y + (row * way) as i32;
                let (min, max) =
                    (IVec2::new(start_of(row), y), IVec2::new(start_of(row + 1), y + 1));
                scene.draw_block(sprite, Rect { min: turn(min), max: turn(max) }, visible)
            })
        })
    }

    /// Draws the outermost pixels of a rectangle.
    pub fn draw_box(&mut self, pen: Pen, area: Rect) -> Result {
        let inner = area.grown(-1);
        if inner.is_empty() {
            return self.fill_box(pen, area);
        }
        let (sprite, visible) = (pen.sorted_at(area.max.y), self.visible(pen.0.settings().layer)?);
        let sides = [
            Rect { min: area.min, max: area.max.with_y(inner.min.y) },
            Rect { min: area.min.with_y(inner.max.y), max: area.max },
            Rect { min: inner.min.with_x(area.min.x), max: inner.max.with_x(inner.min.x) },
            Rect { min: inner.min.with_x(inner.max.x), max: inner.max.with_x(area.max.x) },
        ];
        self.atomically(|scene| {
            sides.into_iter().try_for_each(|side| scene.draw_block(sprite, side, visible))
        })
    }

    /// Fills a rectangle.
    pub fn fill_box(&mut self, pen: Pen, area: Rect) -> Result {
        let visible = self.visible(pen.0.settings().layer)?;
        self.atomically(|scene| scene.draw_block(pen.sorted_at(area.max.y), area, visible))
    }

    /// Draws the outermost pixels of what [`fill_circle`](Self::fill_circle) fills.
    pub fn draw_circle(&mut self, pen: Pen, center: impl Into<DVec2>, radius: f64) -> Result {
        self.atomically(|scene| scene.circle(pen, center.into(), radius, false))
    }

    /// Fills a circle around a pixel. The radius is rounded, and the circle is one pixel more than
    /// twice that across.
    pub fn fill_circle(&mut self, pen: Pen, center: impl Into<DVec2>, radius: f64) -> Result {
        self.atomically(|scene| scene.circle(pen, center.into(), radius, true))
    }

    fn circle(&mut self, pen: Pen, center: DVec2, radius: f64, filled: bool) -> Result {
        let center = checked::pixel("the circle's centre", center)?;
        if !(0.0..=limits::WORLD).contains(&radius) {
            let allowed = format_args!("from 0 to {}", limits::WORLD);
            return Err(Error::out_of_range("the circle's radius", radius, allowed));
        }
        let radius = checked::pixel("the circle's radius", [radius; 2])?.x;
        let (sprite, visible) =
            (pen.sorted_at(center.y + radius + 1), self.visible(pen.0.settings().layer)?);
        let seen = Rect::new(center.x, center.y, 1, 1).grown(radius).intersection(visible);
        // How far a row reaches either side of the centre: the pixels within radius + 1/2.
        let reach = |row: i32| {
            let room = i64::from(radius) * i64::from(radius + 1) - i64::from(row).pow(2);
            room.checked_isqrt().map_or(-1, |reach| reach as i32)
        };
        for y in (seen.min.y..seen.max.y).take_while(|_| !seen.is_empty()) {
            let row = (y - center.y).abs();
            let outer = reach(row);
            let inner = if filled { 0 } else { outer.min(reach(row + 1) + 1) };
            let mut span = |first: i32, last: i32| {
                let area = Rect::new(center.x + first, y, (last + 1 - first) as u32, 1);
                self.draw_block(sprite, area, visible)
            };
            match inner {
                0 => span(-outer, outer),
                _ => span(-outer, -inner).and_then(|()| span(inner, outer)),
            }?;
        }
        Ok(())
    }
}
