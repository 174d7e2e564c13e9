//! Bounds the loops of one shader invocation.
//!
//! Mesa's software drivers silently end every loop once an invocation has made 65,535 turns in all,
//! and real GPUs have watchdogs. So batches are cut where their worst case would pass a budget.

use super::pipelines::Features;
use crate::draw::records::{LAYERED, Pose, STYLED, Tables};

/// The turns that one invocation may make.
pub(super) fn budget(device: &wgpu::Device) -> u32 {
    if super::is_software(&device.adapter_info()) { 60_000 } else { 1_000_000 }
}

/// The turns that a pipeline's sampling loops make even for a sprite that has no use for them.
pub(super) fn idle_turns(features: Features) -> u32 {
    3 * u32::from(features.styles)
}

/// The most turns that sampling one pixel takes, or `None` for a plain sprite.
#[inline]
pub(super) fn pixel_turns(pose: &Pose, tables: &Tables<'_>) -> Option<u32> {
    (pose.flags & (STYLED | LAYERED) != 0).then(|| {
        let details = tables.details_of(pose);
        tap_turns(details.style.outline != 0, details.entry.parts)
    })
}

pub(super) fn tap_turns(outlined: bool, parts: u32) -> u32 {
    1 + if outlined { 5 } else { 1 } * (1 + parts.max(1))
}
