//! Integer arithmetic that every renderer shares, with the twins of the shaders' functions.

pub mod ballistics;
pub(crate) mod blend;
pub(crate) mod clean;
mod color;
pub(crate) mod fixed;
pub(crate) mod flight;
pub(crate) mod place;
pub(crate) mod quantize;
pub(crate) mod records;
mod rect;
pub(crate) mod sample;

pub use color::Color;
pub use rect::Rect;
