//! Bounds the loops of one shader invocation.
//!
//! Mesa's software drivers silently end every loop once an invocation has made 65,535 turns in all,
//! and real GPUs have watchdogs. So batches are cut where their worst case would pass a budget.

use super::stages::Features;
use crate::draw::records::{LAYERED, MODAL, Pose, STYLED};
use crate::draw::tables::Tables;

/// The needs of a sprite whose pixels are worked out in loops.
pub(super) const LOOPED: u32 = STYLED | LAYERED | MODAL;

/// The turns that one invocation may make.
pub(super) fn budget(device: &wgpu::Device) -> u32 {
    if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 60_000 } else { 1_000_000 }
}

/// The turns that a pipeline's sampling loops make even for a sprite that has no use for them.
pub(super) fn idle_turns(features: Features) -> u32 {
    3 * u32::from(features.styles) + u32::from(features.modes)
}

/// The most turns that sampling one pixel takes, or `None` for a plain sprite.
#[inline]
pub(super) fn pixel_turns(pose: &Pose, tables: &Tables<'_>) -> Option<u32> {
    let details = tables.details_of(pose);
    let (frame, outlined) = (&details.entry.frame, details.style.outline != 0);
    ((pose.flags | frame.flags) & LOOPED != 0).then(|| tap_turns(outlined, frame.parts))
}

/// The turns of the loops over an outline's taps, a figure's parts and a blend mode's pixels.
pub(super) fn tap_turns(outlined: bool, parts: u32) -> u32 {
    2 + if outlined { 5 } else { 1 } * (1 + parts.max(1))
}
