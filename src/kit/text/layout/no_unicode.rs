//! Takes the place of `unicode` without the `ttf` feature: lines break by the plain rule, and all
//! letters run rightwards.

use std::sync::Arc;

use super::Letter;
use crate::kit::text::fonts::Face;

pub(super) fn has_a_say_in(_: &str) -> bool {
    false
}

pub(super) fn apply(_: &mut [Letter], _: &[Arc<Face>], _: &str) {}

pub(super) fn reordered(_: &[Letter]) -> Option<Vec<usize>> {
    None
}
