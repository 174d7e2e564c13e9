//! How two pictures differ. There is no tolerance: one byte is a difference.

use std::fmt;

use glam::IVec2;

use crate::{Color, Image};

/// Where one image is not another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    /// How many pixels differ. A pixel that only one image has counts.
    pub count: usize,
    /// The first of them, row by row.
    pub first: IVec2,
    /// That pixel in the image under test, unless it lies outside.
    pub got: Option<Color>,
    /// That pixel as it should be.
    pub want: Option<Color>,
}

impl Difference {
    /// `None` if the images are the same size and every byte is equal.
    pub fn between(got: &Image, want: &Image) -> Option<Self> {
        if got == want {
            return None;
        }
        let mut wrong =
            got.bounds().union(want.bounds()).pixels().filter(|&at| got.get(at) != want.get(at));
        let first = wrong.next().unwrap_or_default();
        Some(Self { count: 1 + wrong.count(), first, got: got.get(first), want: want.get(first) })
    }

    /// A dim, grey copy of `want` in which each pixel that differs is magenta.
    pub fn picture(got: &Image, want: &Image) -> Image {
        let mut picture = want.clone();
        for (pixel, at) in picture.pixels_mut().iter_mut().zip(want.bounds().pixels()) {
            let grey = (pixel.r / 16 + pixel.g / 8 + pixel.b / 16) * u8::from(pixel.a != 0);
            *pixel = if got.get(at) == Some(*pixel) {
                Color::rgba(grey, grey, grey, 255)
            } else {
                Color::MAGENTA
            };
        }
        picture
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, first: IVec2 { x, y }, got, want } = self;
        let [got, want] =
            [got, want].map(|color| color.map_or("missing".to_owned(), |color| color.to_string()));
        let differ = if *count == 1 { "pixel differs" } else { "pixels differ" };
        write!(f, "{count} {differ}; ({x}, {y}) is {got} and should be {want}")
    }
}
