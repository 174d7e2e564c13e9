//! Named scenes of characters.

use crate::Case;

pub const CASES: &[Case] = &[];
