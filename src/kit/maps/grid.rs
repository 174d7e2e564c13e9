//! Where a map's cells lie, for each shape of cell.

use glam::{DVec2, I64Vec2, IVec2, UVec2, Vec2Swizzles};

use super::cells::Cells;
use crate::{Error, IntoPoint, Rect, Result, Tile, checked, limits};

/// The shape of a map's cells and the way that they are laid out. These are Tiled's four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangles.
    #[default]
    Orthogonal,
    /// Diamonds, with x running down to the right and y down to the left.
    Isometric {
        /// The origin is the top-left corner of the box around this many rows. With 0 it is the
        /// top corner of cell [0, 0].
        rows: u32,
    },
    /// Diamonds in rows or columns, of which every other one is shifted by half a cell.
    Staggered(Stagger),
    /// Hexagons that are laid out in the same way.
    Hexagonal {
        /// Pixels along the two upright sides of a cell in a row, or the two level ones in a column.
        side: u32,
        /// Which rows or columns are shifted.
        stagger: Stagger,
    },
}

/// Which rows of a grid are shifted to the right, or which columns are shifted down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stagger {
    /// Rows 1, 3, 5 and so on.
    OddRows,
    /// Rows 0, 2, 4 and so on.
    EvenRows,
    /// Columns 1, 3, 5 and so on.
    OddColumns,
    /// Columns 0, 2, 4 and so on.
    EvenColumns,
}

/// Converts between a map's cells and pixels from a layer's origin.
///
/// ```
/// use quarrel::{MapGrid, Orientation};
/// let grid = MapGrid::new([64, 32], Orientation::Isometric { rows: 0 })?;
/// assert_eq!(grid.center([1, 0]), [32.0, 32.0].into());
/// assert_eq!(grid.cell_at([32.0, 32.0]), [1, 0].into());
/// # Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapGrid {
    size: IVec2,
    orientation: Orientation,
}

/// A staggered grid, with x and y swapped if need be so that it is one of rows.
#[derive(Clone, Copy)]
struct Rows {
    is_swapped: bool,
    /// The lowest bit of the numbers of the shifted rows.
    parity: i64,
    size: I64Vec2,
    /// Pixels from one row to the next.
    pitch: i64,
}

impl Rows {
    fn swap<T: Vec2Swizzles>(self, pair: T) -> T {
        if self.is_swapped { pair.yx() } else { pair }
    }

    fn shift(self, row: i64) -> i64 {
        if row & 1 == self.parity { self.size.x / 2 } else { 0 }
    }
}

impl MapGrid {
    /// Cells that each fill a box of this many pixels. As in Tiled, a staggered or hexagonal grid
    /// rounds both sides down to even numbers.
    pub fn new(cell_size: impl Into<UVec2>, orientation: Orientation) -> Result<Self> {
        let size = cell_size.into();
        let (least, side) = match orientation {
            Orientation::Orthogonal | Orientation::Isometric { .. } => (1, 0),
            Orientation::Staggered(_) => (2, 0),
            Orientation::Hexagonal { side, .. } => (2, side),
        };
        if size.min_element() < least || size.max_element() > limits::FRAME_SIDE {
            let allowed = format_args!("from {least} to {} a side", limits::FRAME_SIDE);
            return Err(Error::out_of_range("the size of the map's cells", size, allowed));
        }
        checked::number("the length of a hexagon's side", side.into(), limits::FRAME_SIDE.into())?;
        let grid = Self { size: (size / least * least).as_ivec2(), orientation };
        grid.check(IVec2::ZERO).map(|()| grid)
    }

    /// Pixels along each side of the box around a cell.
    pub fn cell_size(self) -> UVec2 {
        self.size.as_uvec2()
    }

    /// The shape of its cells.
    pub fn orientation(self) -> Orientation {
        self.orientation
    }

    /// The top-left corner of the box around a cell.
    pub fn corner(self, cell: impl Into<IVec2>) -> DVec2 {
        self.whole_corner(cell.into()).as_dvec2()
    }

    /// The middle of a cell.
    pub fn center(self, cell: impl Into<IVec2>) -> DVec2 {
        self.corner(cell) + self.size.as_dvec2() / 2.0
    }

    /// The cell whose rectangle, diamond or hexagon holds a point.
    pub fn cell_at<K>(self, point: impl IntoPoint<K>) -> IVec2 {
        let (point, size) = (point.into_point(), self.size.as_dvec2());
        if let Orientation::Isometric { rows } = self.orientation {
            // The top corner of cell [0, 0], with the mean of the rounding that odd sizes get.
            let top = DVec2::X * (f64::from(rows) * size.x / 2.0).floor()
                + (self.size & 1).as_dvec2() * 0.75;
            let (across, down) = ((point - top) / size).into();
            return DVec2::new(down + across, down - across).floor().as_ivec2();
        }
        let Some(rows) = self.rows() else { return (point / size).floor().as_ivec2() };
        let (point, size, pitch) = (rows.swap(point), rows.size.as_dvec2(), rows.pitch as f64);
        let column = |row: f64| (point.x - rows.shift(row as i64) as f64) / size.x;
        let mut row = (point.y / pitch).floor();
        // The corners beside a cell's tip belong to the row above.
        let from_middle = (column(row) - column(row).floor() - 0.5).abs() * 2.0;
        if point.y - row * pitch < (size.y - pitch) * from_middle {
            row -= 1.0;
        }
        rows.swap(DVec2::new(column(row).floor(), row)).as_ivec2()
    }

    /// The box around a block of cells, as Tiled draws it.
    pub fn pixels(self, cells: Rect) -> Rect {
        let (min, max, size) =
            (cells.min.as_i64vec2(), cells.max.as_i64vec2(), self.size.as_i64vec2());
        let (first, last) = match (self.orientation, self.rows()) {
            _ if cells.is_empty() => return Rect::default(),
            (Orientation::Isometric { rows }, _) => {
                let halves = |across: i64, down: i64| I64Vec2::new(across + i64::from(rows), down);
                let ends =
                    (halves(min.x - max.y, min.x + min.y), halves(max.x - min.y, max.x + max.y));
                ((ends.0 * size) >> 1, (ends.1 * size + 1) >> 1)
            }
            (_, Some(rows)) => {
                let step = rows.swap(I64Vec2::new(rows.size.x, rows.pitch));
                let beyond = I64Vec2::new(rows.size.x / 2, rows.size.y - rows.pitch);
                (min * step, max * step + rows.swap(beyond))
            }
            _ => (min * size, max * size),
        };
        Rect { min: narrowed(first), max: narrowed(last) }
    }

    fn rows(self) -> Option<Rows> {
        let (side, stagger) = match self.orientation {
            Orientation::Staggered(stagger) => (0, stagger),
            Orientation::Hexagonal { side, stagger } => (i64::from(side), stagger),
            Orientation::Orthogonal | Orientation::Isometric { .. } => return None,
        };
        let is_swapped = matches!(stagger, Stagger::OddColumns | Stagger::EvenColumns);
        let parity = matches!(stagger, Stagger::OddRows | Stagger::OddColumns).into();
        let size = if is_swapped { self.size.yx() } else { self.size }.as_i64vec2();
        Some(Rows { is_swapped, parity, size, pitch: (size.y - side) / 2 + side })
    }

    #[inline]
    fn whole_corner(self, cell: IVec2) -> I64Vec2 {
        let (cell, size) = (cell.as_i64vec2(), self.size.as_i64vec2());
        match (self.orientation, self.rows()) {
            // Cells of an odd size lie on half pixels, which are rounded as Tiled rounds them.
            (Orientation::Isometric { rows }, _) => I64Vec2::new(
                (((cell.x - cell.y) * size.x + 1) >> 1) + i64::from(rows) * size.x / 2 - size.x / 2,
                (((cell.x + cell.y) * size.y) >> 1) + (size.y & 1),
            ),
            (_, Some(rows)) => {
                let I64Vec2 { x, y } = rows.swap(cell);
                rows.swap(I64Vec2::new(x * rows.size.x + rows.shift(y), y * rows.pitch))
            }
            _ => cell * size,
        }
    }

    /// Fails for a cell that lies beyond the edge of the world.
    pub(super) fn check(self, cell: IVec2) -> Result {
        // Cells of one pixel could otherwise have numbers that overflow when they are added.
        checked::pair("the cell's position", cell, 4.0 * limits::WORLD)?;
        checked::pair("the cell's position in pixels", self.corner(cell), limits::WORLD).map(drop)
    }

    /// Pixels from the bottom of a cell's box to the y at which its tile sorts. A diamond's or a
    /// hexagon's middle has every point of the cells behind it above, and of those in front below.
    pub(super) fn sort_offset(self) -> f64 {
        if self.orientation == Orientation::Orthogonal { 0.0 } else { -f64::from(self.size.y / 2) }
    }

    /// Hands `draw` each tile whose box has its bottom-left corner in `feet`, with that corner, from
    /// the back to the front. Only an orthogonal grid can be `reversed`.
    #[inline]
    pub(super) fn each_tile(
        self,
        cells: &Cells,
        feet: Rect,
        [leftwards, upwards]: [bool; 2],
        mut draw: impl FnMut(Tile, IVec2) -> Result,
    ) -> Result {
        let height = IVec2::Y * self.size.y;
        let (low, high) = (
            feet.min.as_i64vec2() - height.as_i64vec2(),
            feet.max.as_i64vec2() - height.as_i64vec2(),
        );
        // The whole steps that lead to a corner from `low` up to `high`, with some to spare.
        let steps = |step: I64Vec2, spare: i64| Rect {
            min: narrowed((low - 1).div_euclid(step) + 1 - spare),
            max: narrowed((high - 1).div_euclid(step) + 1 + spare),
        };
        if self.orientation == Orientation::Orthogonal {
            let seen = steps(self.size.as_i64vec2(), 0).intersection(cells.bounds());
            let mut draw = |(cell, tile): (IVec2, Tile)| draw(tile, cell * self.size + height);
            return (seen.min.y..seen.max.y).take_while(|_| !seen.is_empty()).try_for_each(|y| {
                let y = if upwards { seen.min.y + seen.max.y - 1 - y } else { y };
                let mut row = cells.row(y, seen.min.x, seen.max.x);
                if leftwards {
                    row.rev().try_for_each(&mut draw)
                } else {
                    row.try_for_each(&mut draw)
                }
            });
        }
        let mut draw = |(cell, tile): (IVec2, Tile)| {
            let foot = narrowed(self.whole_corner(cell)).saturating_add(height);
            if feet.contains(foot) { draw(tile, foot) } else { Ok(()) }
        };
        if let Some(rows) = self.rows() {
            let step = rows.swap(I64Vec2::new(rows.size.x, rows.pitch));
            let seen = steps(step, 1).intersection(cells.bounds());
            return (seen.min.y..seen.max.y).take_while(|_| !seen.is_empty()).try_for_each(|y| {
                let row = || cells.row(y, seen.min.x, seen.max.x);
                // The shifted columns of a row lie in front of the others.
                let is_lower = |cell: IVec2| rows.is_swapped && rows.shift(cell.x.into()) != 0;
                row().filter(|(cell, _)| !is_lower(*cell)).try_for_each(&mut draw)?;
                let lower = rows.is_swapped.then(row).into_iter().flatten();
                lower.filter(|(cell, _)| is_lower(*cell)).try_for_each(&mut draw)
            });
        }
        // In half cells, a diamond lies x - y across from the first and x + y down from it.
        let halves = |at: I64Vec2| {
            (2 * (at - self.whole_corner(IVec2::ZERO))).div_euclid(self.size.as_i64vec2())
        };
        let (first, last) = (halves(low) - 2, halves(high) + 2);
        let (min, max) = (cells.bounds().min.as_i64vec2(), cells.bounds().max.as_i64vec2() - 1);
        (first.y.max(min.x + min.y)..=last.y.min(max.x + max.y)).try_for_each(|sum| {
            let left = ((sum + first.x) >> 1).max(min.x).max(sum - max.y);
            let right = ((sum + last.x) >> 1).min(max.x).min(sum - min.y);
            let start = narrowed(I64Vec2::new(left, sum - left));
            cells.diagonal(start, (right + 1 - left).max(0) as i32).try_for_each(&mut draw)
        })
    }
}

fn narrowed(pair: I64Vec2) -> IVec2 {
    pair.clamp(IVec2::MIN.as_i64vec2(), IVec2::MAX.as_i64vec2()).as_ivec2()
}
