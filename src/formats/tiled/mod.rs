//! The syntax of the Tiled editor's files.
//!
//! The `tiled` crate reads only XML and panics on a layer whose data is short, so both XML and JSON
//! are read here, by one reader over `roxmltree` and `serde_json`.

pub(crate) mod node;
pub(crate) mod properties;
pub(crate) mod world;

use super::at_most;
use crate::Result;

/// Groups within groups, and classes within classes.
const DEPTH: u64 = 64;

/// One more level of nesting, if that is within the limit.
pub(crate) fn deeper(depth: u32) -> Result<u32> {
    at_most("the depth of nesting", u64::from(depth) + 1, DEPTH).map(|()| depth + 1)
}
