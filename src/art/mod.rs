//! Images, the art that files describe, and the atlas that holds it.

mod animation;
mod atlas;
mod difference;
#[cfg_attr(not(feature = "effects"), allow(dead_code, unused_imports))]
pub(crate) mod effect;
mod file_batch;
pub(crate) mod files;
pub(crate) mod hints;
mod image;
mod maps;
mod owner;
pub(crate) mod packing;
mod painting;
mod palette;
pub(crate) mod reads;
pub(crate) mod sheet;
mod source;
pub(crate) mod store;
mod streaming;
mod white;

pub use animation::Animation;
pub use atlas::{Atlas, Frame};
pub use difference::Difference;
#[cfg(feature = "effects")]
pub use effect::Shelf;
pub use effect::{Effect, EffectValue};
pub use file_batch::FileBatch;
pub use image::Image;
pub use owner::FrameOwner;
pub use palette::Palette;
pub use sheet::Sheet;
pub use source::{Art, ArtFrame, Direction, Grid, Slice, Tag};
pub use streaming::{
    ArtSource, Availability, Live, Loading, Progress, StreamStats, StreamedSheet, Streamer, Update,
};
