//! A sprite renderer for pixel-art games that draws the same bytes on every GPU and on the CPU.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod art;
mod error;
pub mod limits;
mod math;

pub use art::*;
pub use error::{Error, Result};
pub use glam::{DVec2, IVec2, UVec2};
pub use math::{Color, Rect};
