//! Rectangles of whole pixels.

use glam::{IVec2, UVec2};

use crate::IntoPixel;

/// The pixels from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The top-left pixel.
    pub min: IVec2,
    /// One past the bottom-right pixel.
    pub max: IVec2,
}

impl Rect {
    /// A rectangle from its top-left corner and its size.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        let max = IVec2::new(x.saturating_add_unsigned(width), y.saturating_add_unsigned(height));
        Self { min: IVec2::new(x, y), max }
    }

    /// Width and height; zero along an axis where the rectangle is empty.
    #[inline]
    pub fn size(self) -> UVec2 {
        self.max.max(self.min).wrapping_sub(self.min).as_uvec2()
    }

    /// How many pixels it holds.
    #[inline]
    pub fn area(self) -> u64 {
        u64::from(self.size().x) * u64::from(self.size().y)
    }

    /// Whether it holds no pixel.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.min.x >= self.max.x || self.min.y >= self.max.y
    }

    /// Whether it holds a pixel, or a point such as a pointer's.
    #[inline]
    pub fn contains(self, point: impl IntoPixel) -> bool {
        point.into_pixel().is_some_and(|at| at.cmpge(self.min).all() && at.cmplt(self.max).all())
    }

    /// The pixels in both rectangles.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The least rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    /// The same rectangle moved by `offset`.
    #[inline]
    pub fn shifted(self, offset: IVec2) -> Self {
        Self { min: self.min.saturating_add(offset), max: self.max.saturating_add(offset) }
    }

    /// The rectangle with `margin` more pixels on every side.
    #[inline]
    pub fn grown(self, margin: i32) -> Self {
        let margin = IVec2::splat(margin);
        Self { min: self.min.saturating_sub(margin), max: self.max.saturating_add(margin) }
    }

    /// Every pixel, row by row.
    pub fn pixels(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..self.max.y)
            .flat_map(move |y| (self.min.x..self.max.x).map(move |x| IVec2::new(x, y)))
    }

    /// Cuts the rectangle into pieces no larger than `most`, row by row. A side of 0 counts as 1.
    pub fn pieces(self, most: UVec2) -> impl Iterator<Item = Self> {
        let most = most.max(UVec2::ONE);
        (self.min.y..self.max.y).step_by(most.y as usize).flat_map(move |y| {
            (self.min.x..self.max.x)
                .step_by(most.x as usize)
                .map(move |x| Self::new(x, y, most.x, most.y).intersection(self))
        })
    }
}
