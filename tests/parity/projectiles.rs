//! Named scenes of projectiles.

use crate::Case;

pub const CASES: &[Case] = &[];
