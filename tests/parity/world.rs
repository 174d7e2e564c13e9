//! Named scenes of world.

use crate::Case;

pub const CASES: &[Case] = &[];
