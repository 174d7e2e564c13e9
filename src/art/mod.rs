//! Images, the art that files describe, and the atlas that holds it.

pub(crate) mod files;
mod formats;
mod image;
mod source;

pub use image::Image;
pub use source::{Art, ArtFrame, Direction, Grid, Slice, Tag};
