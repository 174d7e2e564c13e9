//! A frame as plain records, and the Rust twins of the shaders: all that a back end may know.

pub(crate) mod aging;
pub(crate) mod blend;
pub(crate) mod block;
pub(crate) mod clean;
pub(crate) mod compose;
#[cfg(feature = "window")]
pub(crate) mod fill;
pub(crate) mod fit;
pub(crate) mod flight;
pub(crate) mod layout;
pub(crate) mod light;
pub(crate) mod making;
pub(crate) mod modes;
pub(crate) mod page;
pub(crate) mod pass;
pub(crate) mod place;
pub(crate) mod planes;
pub(crate) mod records;
pub(crate) mod sample;
pub(crate) mod slots;
#[cfg(feature = "gpu")]
pub(crate) mod stretch;
pub(crate) mod tables;
pub(crate) mod zoom;
