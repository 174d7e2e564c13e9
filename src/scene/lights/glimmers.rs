//! Lights that shots carry at no cost to the host.
//!
//! The pool is drawn a second time, with a picture of each look's light in place of its art, and
//! those are added up on a surface. That surface is then one shaped lamp.

use std::ops::Range;
use std::sync::Arc;

use glam::IVec2;

use super::Workshop;
use super::field::{Candidate, Candidates};
use super::light::Beam;
use crate::draw::blend::ALPHA;
use crate::draw::block::{Block, PADDING, padded};
use crate::draw::light::field::Cells;
use crate::draw::light::lamp::{Lamp, ONE, Stencil};
use crate::draw::light::receiver::receiver_at;
use crate::draw::making::Maker;
use crate::draw::pass::{Pass, Resident, Run, Setting};
use crate::draw::place::Axis;
use crate::draw::records::*;
use crate::draw::tables::Entry;
use crate::draw::zoom::Zoom;
use crate::{Falloff, Light, Rect, Scene};

/// The light that a white pixel of the surface stands for.
const BRIGHTEST: f64 = 2.0;
/// Pixels. The picture of a larger light would cost more than a lamp does.
const LARGEST: f64 = 256.0;

/// A pool with the pictures of its lights for art, and the slots of it that are drawn.
pub(in crate::scene) struct Glimmer {
    pub resident: Resident,
    pub camera: IVec2,
    pub now: i64,
    pub slots: Vec<Range<u32>>,
}

impl Light {
    /// Its picture, if a shot can carry it as one.
    pub(in crate::scene) fn picture(&self) -> Option<Entry> {
        let beam = Beam { at: glam::DVec2::ZERO, ..self.beam };
        let fits = beam.radius <= LARGEST && (0.0..=BRIGHTEST).contains(&beam.intensity);
        let bounds = (fits && !beam.shadows && self.shape.is_none()).then(|| beam.bounds())?;
        // The CPU adds eight texels at a time.
        let bounds = Rect::new(
            bounds.min.x,
            bounds.min.y,
            bounds.size().x.next_multiple_of(8),
            bounds.size().y,
        );
        let (lamp, mut words) = (beam.lamp(), padded(bounds.area() as usize));
        for (texel, pixel) in words[PADDING..].iter_mut().zip(bounds.pixels()) {
            let light = lamp.color * lamp.weight_at(&receiver_at(pixel, 0, 0), &[]);
            let color =
                (light.as_dvec3() * (255.0 / BRIGHTEST / f64::from(ONE * ONE))).round().as_uvec3();
            *texel = if color.max_element() == 0 {
                0
            } else {
                ALPHA | color.z << 16 | color.y << 8 | color.x
            };
        }
        let frame = FrameEntry { flags: SOLID, ..frame_of(bounds.size(), -2 * bounds.min) };
        Some(Entry::new(frame, Some(Arc::new(Block::new(Arc::default(), words)))))
    }
}

/// An untrimmed frame. `pivot` is in half texels.
pub(in crate::scene) fn frame_of(size: glam::UVec2, pivot: IVec2) -> FrameEntry {
    let frame =
        FrameEntry { pivot: signed_pair(pivot), full_size: pair(size), ..FrameEntry::default() };
    frame.with_visible(Rect::new(0, 0, size.x, size.y))
}

/// All of the surface's lamp but its shape.
pub(super) fn beam() -> Beam {
    Light::new(0.0).intensity(BRIGHTEST).falloff(Falloff::None).shadows(false).diffuse(true).beam
}

impl Scene {
    /// Adds the lamp of all the scene's glimmers, if it has any. It comes last, and has a texel for
    /// each of `cells`.
    pub(super) fn add_glimmers(
        &self,
        cells: Cells,
        workshop: &Workshop,
        candidates: &mut Candidates,
    ) {
        let (glimmers, family) = (&self.recording.lights.glimmers, &workshop.families[1]);
        if glimmers.is_empty() {
            return;
        }
        let (size, zoomed) = (cells.count.as_uvec2(), cells.bits != 0);
        let zoom = Zoom::new(1.0 / f64::from(1 << cells.bits));
        let needs = if zoomed { ZOOMED } else { 0 };
        let mut pass = Pass {
            family: family.clone(),
            size,
            background: ALPHA,
            zoom,
            needs,
            is_sum: true,
            ..Pass::default()
        };
        for (Glimmer { resident, camera, now, slots }, setting) in glimmers.iter().zip(0..) {
            let (camera, largest) = (
                camera + cells.corner,
                resident.art.entries.iter().map(|it| it.frame.visible().area()).max(),
            );
            pass.settings.push(Setting {
                source: setting + 1,
                camera,
                now: *now,
                zoomed,
                ..Setting::PLAIN
            });
            pass.runs.extend(slots.iter().map(|items| Run { setting, items: items.clone() }));
            pass.touched +=
                slots.iter().map(|it| it.len() as u64).sum::<u64>() * largest.unwrap_or(0);
            pass.needs |= resident.needs;
            pass.residents.push(resident.clone());
        }
        let block = Block::made(family.clone(), Maker::Pass(Arc::new(pass)));
        let shape = Entry::new(
            FrameEntry { flags: SOLID, ..frame_of(size, IVec2::ZERO) },
            Some(Arc::new(block)),
        );
        let axis =
            |step: IVec2| Axis { origin: -step.dot(cells.corner) as u32, step, shift: cells.bits };
        let stencil = Stencil { bounds: cells.area(), u: axis(IVec2::X), v: axis(IVec2::Y) };
        let lamp = Lamp { reach: i32::MAX, ..beam().lamp() };
        candidates.add_shaped(
            Candidate { lamp, bounds: stencil.bounds, shadows: None },
            stencil,
            shape,
        );
    }
}
