//! Holds a device's pictures against the reference, and finds shaders that it gets right.

pub(crate) mod probes;
pub(crate) mod search;
pub(crate) mod trial;
