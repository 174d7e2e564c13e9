//! Splits a pass under a gliding camera into planes: stretches of draws that move together.
//!
//! A plane is only as large as what it draws, so planes cost what their sprites do.

use std::ops::Range;

use glam::IVec2;

use super::pass::{Pass, Run, Setting, needs_of};
use super::place::{Ink, place};
use super::records::{ADD, MODAL, MULTIPLY, SHEER, SOLID};
use crate::Rect;

/// This many planes may be as sparse as they like. An ordinary frame has no more.
const ROOMY_PLANES: usize = 8;
/// A later plane's box may be this many times the area of its sprites' boxes.
const SPARSENESS: u64 = 4;
/// A longer run of a pool or a batch is taken to cover the canvas, and its items are not looked at.
const LONG_RUN: usize = 256;
/// Pixels. Up to this reach, the square round a sprite's pivot is close enough to its box.
const SMALL_REACH: i32 = 16;

pub(super) struct Plane {
    /// Indices into [`Planes::runs`].
    pub runs: Range<usize>,
    /// Pixels of its own layer.
    pub bounds: Rect,
    /// See [`Setting::offset`].
    pub offset: IVec2,
    pub zoomed: bool,
    /// A blend mode that no sum or product can stand for, or 0. Such a plane holds one sprite.
    pub mode: u32,
    /// Whether it has normal, additive and multiplying draws.
    pub covers: bool,
    pub adds: bool,
    pub multiplies: bool,
    /// Whether anything translucent is drawn over an additive draw.
    pub dims_light: bool,
    /// The area of its sprites' boxes.
    drawn: u64,
}

/// The lowest plane holds the background, and covers the canvas.
#[derive(Default)]
pub(super) struct Planes {
    pub planes: Vec<Plane>,
    /// The pass's runs, cut where planes begin.
    pub runs: Vec<Run>,
}

/// The pixels of a setting's layer that gliding can bring into view.
pub(crate) fn gliding_area(pass: &Pass, setting: &Setting) -> Rect {
    match setting.zoomed {
        true => pass.zoom.extent(pass.size).grown(1).intersection(pass.zoom.behind(setting.clip)),
        false => pass.area().grown(1).intersection(setting.clip),
    }
}

impl Planes {
    pub fn split(&mut self, pass: &Pass) {
        self.planes.clear();
        self.runs.clear();
        let setting = |run: &Run| &pass.settings[run.setting as usize];
        let Some(first) = pass.runs.first().map(setting) else { return };
        let moves_with_first =
            |run: &&Run| (setting(run).offset, setting(run).zoomed) == (first.offset, first.zoomed);
        self.runs.extend(pass.runs.iter().take_while(moves_with_first).cloned());
        let bounds = gliding_area(pass, &Setting { clip: Setting::UNCLIPPED, ..*first });
        self.planes.push(Plane { runs: 0..self.runs.len(), bounds, ..Plane::new(first, 0, 0) });
        for run in &pass.runs[self.runs.len()..] {
            self.add_run(pass, run, setting(run));
        }
    }

    fn add_run(&mut self, pass: &Pass, run: &Run, setting: &Setting) {
        let area = gliding_area(pass, setting);
        let needs = pass.needs_of_source(setting.source);
        if setting.source != 0 && run.items.len() > LONG_RUN && needs & MODAL == 0 {
            if let Some(plane) = self.add(run.clone(), setting, area, 0) {
                // Its items may come in any order, so its light may be dimmed by any of them.
                plane.adds |= needs & ADD != 0;
                plane.note(needs);
                plane.covers |= needs & (SOLID | SHEER) != 0;
            }
            return;
        }
        let source = pass.source(setting.source);
        for item in run.items.clone() {
            let Some(pose) = source.pose_of_item(setting, item) else { continue };
            let details = source.tables.details_of(&pose);
            let bounds = match source.tables.reach_of(&pose) as i32 {
                reach @ ..=SMALL_REACH => {
                    Rect { min: pose.position, max: pose.position }.grown(reach)
                }
                _ => place(&pose, &source.tables, Ink::Color).bounds,
            };
            let run = Run { setting: run.setting, items: item..item + 1 };
            let bounds = bounds.intersection(area);
            if let Some(plane) = self.add(run, setting, bounds, details.shape.mode()) {
                plane.note(needs_of(pose.flags | details.entry.frame.flags, pose.tint));
            }
        }
    }

    /// Puts a run on the top plane or on a new one, unless it cannot be seen.
    #[inline]
    fn add(&mut self, run: Run, setting: &Setting, bounds: Rect, mode: u32) -> Option<&mut Plane> {
        if bounds.is_empty() {
            return None;
        }
        let (count, top) = (self.planes.len(), self.planes.last()?);
        // A lone small sprite is not worth a plane of its own.
        let allowed = SPARSENESS * (top.drawn + bounds.area()) + 32 * 32;
        let joins = (top.offset, top.zoomed, top.mode | mode)
            == (setting.offset, setting.zoomed, 0)
            && count > 1
            && (count <= ROOMY_PLANES || top.bounds.union(bounds).area() <= allowed);
        if joins {
            run.append_to(&mut self.runs);
        } else {
            self.planes.push(Plane::new(setting, self.runs.len(), mode));
            self.runs.push(run);
        }
        let top = self.planes.last_mut()?;
        (top.runs.end, top.bounds) = (self.runs.len(), top.bounds.union(bounds));
        top.drawn += bounds.area();
        Some(top)
    }
}

impl Plane {
    fn new(setting: &Setting, first_run: usize, mode: u32) -> Self {
        Self {
            runs: first_run..first_run,
            bounds: Rect::default(),
            offset: setting.offset,
            zoomed: setting.zoomed,
            mode,
            covers: false,
            adds: false,
            multiplies: false,
            dims_light: false,
            drawn: 0,
        }
    }

    /// Takes note of the needs of its next draw.
    fn note(&mut self, needs: u32) {
        self.dims_light |= self.adds && needs & SHEER != 0;
        self.covers |= needs & (ADD | MULTIPLY) == 0;
        self.adds |= needs & ADD != 0;
        self.multiplies |= needs & MULTIPLY != 0;
    }
}
