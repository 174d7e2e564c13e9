//! Splits a pass under a gliding camera into planes: stretches of draws that move together.
//!
//! A plane is only as large as what it draws, so planes cost what their sprites do.

use std::ops::Range;

use glam::IVec2;

use super::modes::SCREEN;
use super::pass::{Pass, Run, Setting, needs_of};
use super::place::{Ink, place};
use super::records::{ADD, MODAL, MULTIPLY, NONLINEAR, SHEER, SOLID};
use crate::Rect;

/// This many planes may each be as large as all that the pass draws. An ordinary frame has no more.
const ROOMY_PLANES: usize = 8;
/// A plane's box may be this many times the area of the sprites that it is measured against.
const SPARSENESS: u64 = 4;
/// A longer run of a pool or a batch is taken to cover the view, and its items are not looked at.
const LONG_RUN: usize = 256;
/// Pixels. Up to this reach, the square round a sprite's pivot is close enough to its box.
const SMALL_REACH: i32 = 16;

/// What the draws of one plane have in common.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Motion {
    /// See [`Setting::offset`].
    pub offset: IVec2,
    pub zoomed: bool,
    /// A clip rectangle stands still on the canvas. So that of a plane that moves can only be
    /// applied when it is presented.
    pub clip: Option<Rect>,
}

impl Motion {
    pub fn of(setting: &Setting) -> Self {
        let clipped = setting.moves() && setting.clip != Setting::UNCLIPPED;
        Self {
            offset: setting.offset,
            zoomed: setting.zoomed,
            clip: clipped.then_some(setting.clip),
        }
    }
}

#[derive(Default)]
pub(super) struct Plane {
    /// Indices into [`Planes::runs`].
    pub runs: Range<usize>,
    /// Pixels of its own layer.
    pub bounds: Rect,
    pub motion: Motion,
    /// A blend mode that no sum or product can stand for, or 0. Such a plane holds one sprite.
    pub mode: u32,
    /// Whether any of its draws darkens what is below, adds to it, or does either in another way
    /// than normal blending does.
    pub darkens: bool,
    pub lightens: bool,
    pub blends: bool,
    /// Whether anything translucent is drawn over an additive draw.
    pub dims_light: bool,
    adds: bool,
    /// The area of its sprites' boxes.
    drawn: u64,
}

#[derive(Default)]
pub(super) struct Planes {
    pub planes: Vec<Plane>,
    /// The pass's runs, cut where planes begin.
    pub runs: Vec<Run>,
    /// Whether the first plane covers the canvas and holds the background. Its draws are then
    /// blended as under an ordinary camera.
    pub grounded: bool,
    /// The pixels that a roomy plane may have.
    room: u64,
}

/// The pixels of a setting's layer that gliding can bring into view.
pub(super) fn gliding_area(pass: &Pass, setting: &Setting) -> Rect {
    if !setting.moves() || setting.clip.is_empty() {
        pass.area().intersection(setting.clip)
    } else if setting.zoomed {
        pass.zoom.extent(pass.size).intersection(pass.zoom.behind(setting.clip)).grown(1)
    } else {
        pass.area().intersection(setting.clip).grown(1)
    }
}

impl Planes {
    /// The first plane stops short of `ground_end`: the index of a run, and one of its items.
    pub fn split(&mut self, pass: &Pass, ground_end: Option<(usize, u32)>) {
        self.planes.clear();
        self.runs.clear();
        self.room = 2 * pass.area().grown(1).area() + SPARSENESS * pass.touched;
        let setting = |run: &Run| &pass.settings[run.setting as usize];
        // A lit background moves with the world, and so cannot share a plane with the screen.
        let world = pass.lit.as_ref().filter(|_| pass.background != 0).map(|lit| &lit.world);
        let first = pass.runs.first().map(setting).filter(|first| first.lit || world.is_none());
        let Some(first) = first.or(world) else { return };
        let whole = Setting { clip: Setting::UNCLIPPED, ..*first };
        let (motion, bounds) = (Motion::of(&whole), gliding_area(pass, &whole));
        // A camera that is zoomed far out may see a world that is mostly empty.
        self.grounded = bounds.area() <= self.room;
        let mut cut_off = None;
        if self.grounded {
            let lowest = pass.runs.iter().take_while(|run| Motion::of(setting(run)) == motion);
            self.runs.extend(lowest.cloned());
            if let Some((last, end)) = ground_end.filter(|&(last, _)| last < self.runs.len()) {
                self.runs.truncate(last + 1);
                let items = end..std::mem::replace(&mut self.runs[last].items.end, end);
                cut_off = Some(Run { items, ..self.runs[last] });
            }
            self.planes.push(Plane {
                runs: 0..self.runs.len(),
                bounds,
                motion,
                ..Plane::default()
            });
        }
        let later = &pass.runs[self.runs.len()..];
        self.runs.pop_if(|run| run.items.is_empty());
        self.planes.iter_mut().for_each(|ground| ground.runs.end = self.runs.len());
        for run in cut_off.iter().chain(later) {
            self.add_run(pass, run, setting(run));
        }
    }

    fn add_run(&mut self, pass: &Pass, run: &Run, setting: &Setting) {
        let (area, motion) = (gliding_area(pass, setting), Motion::of(setting));
        let (needs, is_long) = (pass.needs_of_source(setting.source), run.items.len() > LONG_RUN);
        if setting.source != 0 && is_long && needs & NONLINEAR == 0 && area.area() <= self.room {
            if let Some(plane) = self.add(run.clone(), motion, area, 0) {
                // Its items may be of any of its kinds, in any order.
                plane.adds |= needs & ADD != 0;
                plane.note(needs);
                plane.darkens |= needs & (SOLID | SHEER) != 0;
                plane.lightens = true;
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
            let mode = if details.shape.mode() == SCREEN { 0 } else { details.shape.mode() };
            if let Some(plane) = self.add(run, motion, bounds.intersection(area), mode) {
                plane.note(needs_of(pose.flags | details.entry.frame.flags, pose.tint));
            }
        }
    }

    /// Puts a run on the top plane or on a new one, unless it cannot be seen.
    #[inline]
    fn add(&mut self, run: Run, motion: Motion, bounds: Rect, mode: u32) -> Option<&mut Plane> {
        if bounds.is_empty() {
            return None;
        }
        // A lone small sprite is not worth a plane of its own.
        let slack = if self.planes.len() <= ROOMY_PLANES { self.room } else { 32 * 32 };
        let joins = |top: &Plane| {
            let allowed = SPARSENESS * (top.drawn + bounds.area()) + slack;
            top.motion == motion
                && top.mode | mode == 0
                && top.bounds.union(bounds).area() <= allowed
        };
        if self.planes[usize::from(self.grounded)..].last().is_some_and(joins) {
            run.append_to(&mut self.runs);
        } else {
            let runs = self.runs.len()..self.runs.len();
            self.planes.push(Plane { runs, motion, mode, ..Plane::default() });
            self.runs.push(run);
        }
        let top = self.planes.last_mut()?;
        (top.runs.end, top.bounds) = (self.runs.len(), top.bounds.union(bounds));
        top.drawn += bounds.area();
        Some(top)
    }
}

impl Plane {
    /// Takes note of the needs of its next draw.
    fn note(&mut self, needs: u32) {
        self.dims_light |= self.adds && needs & SHEER != 0;
        self.adds |= needs & ADD != 0;
        self.darkens |= needs & ADD == 0;
        self.lightens |= needs & MULTIPLY == 0;
        self.blends |= needs & (ADD | MULTIPLY | MODAL) != 0;
    }
}
