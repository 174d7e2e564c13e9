//! Fixed-point numbers, rectangles and colours.

pub mod checked;
mod color;
pub(crate) mod fixed;
pub(crate) mod quantize;
mod rect;

pub use color::Color;
pub use rect::Rect;
