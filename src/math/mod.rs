//! Fixed-point numbers, rectangles and colours.

mod color;
pub(crate) mod fixed;
pub(crate) mod quantize;
mod rect;

pub use color::Color;
pub use rect::Rect;
