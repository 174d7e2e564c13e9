//! Integer arithmetic that every renderer shares.

mod color;
mod rect;

pub use color::Color;
pub use rect::Rect;
