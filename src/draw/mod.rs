//! The records of a frame and the twins of the shaders: all that a back end may know.

pub(crate) mod blend;
pub(crate) mod clean;
pub(crate) mod flight;
pub(crate) mod place;
pub(crate) mod records;
pub(crate) mod sample;
