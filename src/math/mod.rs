//! Fixed-point numbers, points, rectangles and colours.

pub mod checked;
mod color;
pub(crate) mod fixed;
mod point;
pub(crate) mod quantize;
mod rect;

pub use color::Color;
pub use point::{IntoPixel, IntoPoint, IntoScale};
pub use rect::Rect;
