//! Turns a recording into a pass: a copy in drawing order that owns all that it needs.

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, PoisonError};

use glam::UVec2;

use super::filters::{any_on_layers, filtered};
use super::lights::Workshop;
use super::recording::Recording;
use crate::draw::blend::premultiply;
use crate::draw::block::{Family, fresh_stamp};
use crate::draw::pass::{Pass, Run, Stance};
use crate::{Color, Scene};

/// Earlier passes whose memory is kept: one may be with a renderer, and one on its way there.
const SPARE_PASSES: usize = 3;

/// A finished frame. It owns its draws, its art and its surfaces, and nothing can change it.
///
/// So one thread can draw it while another clears the scene and records the next frame, loads art,
/// or changes a pool. It is cheap to clone.
///
/// ```
/// use quarrel::*;
/// let (sender, frames) = std::sync::mpsc::sync_channel::<DrawList>(1);
/// let drawing = std::thread::spawn(move || -> Result {
///     let (mut renderer, mut canvas) = (Renderer::new(Mode::Cpu)?, Canvas::new());
///     frames.iter().try_for_each(|list| renderer.draw_list(&list, &mut canvas).map(drop))
/// });
/// let mut scene = Scene::new(&Atlas::new(), [320, 180])?;
/// for _ in 0..3 {
///     scene.clear();
///     // The game draws here.
///     sender.send(scene.list()).unwrap();
/// }
/// drop(sender);
/// drawing.join().unwrap()
/// # ?; Ok::<(), quarrel::Error>(())
/// ```
#[derive(Clone)]
pub struct DrawList(pub(crate) Arc<Pass>);

impl DrawList {
    /// The canvas's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.0.size
    }
}

impl std::fmt::Debug for DrawList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "DrawList({}x{})", self.size().x, self.size().y)
    }
}

/// A scene's passes, and the memory for making them.
#[derive(Default)]
pub(super) struct Lists {
    family: Arc<Family>,
    shown_at: Arc<AtomicU32>,
    /// The latest, with the [counts](Scene::counts) and the background that it was made from.
    latest: Option<(Arc<Pass>, [usize; 3], Color)>,
    /// The latest with the filters on its layers and its backings, if it has any, and then the layer
    /// of each run.
    filtered: Option<Arc<Pass>>,
    layers: Vec<i32>,
    /// That of the pictures that filters read and make, for as long as there are any.
    filter_family: Option<Arc<Family>>,
    earlier: Vec<Arc<Pass>>,
    /// Each stretch's depth and index, in drawing order.
    order: Vec<(u64, u32)>,
    unsorted: Vec<(u64, u32)>,
    pub workshop: Workshop,
}

impl Lists {
    /// Notes that the scene has changed in a way that adds no draw. Passes that nobody holds any
    /// longer let go of their art.
    pub fn outdate(&mut self) {
        self.filtered = None;
        self.earlier.extend(self.latest.take().map(|(pass, ..)| pass));
        self.earlier.drain(..self.earlier.len().saturating_sub(SPARE_PASSES));
        self.earlier.iter_mut().filter_map(Arc::get_mut).for_each(Pass::release);
    }

    /// The scene's pass before any filters, if it has been made and is up to date.
    pub fn listed(&self, scene: &Scene) -> Option<&Arc<Pass>> {
        let (pass, counts, background) = self.latest.as_ref()?;
        ((*counts, *background) == (scene.counts(), scene.background)).then_some(pass)
    }

    /// Gives each of the pass's sprites its stance, if any has one. They must have been arranged.
    fn take_stances(&self, scene: &Scene, stances: &mut Vec<Stance>) {
        let (recording, mut count, mut known) = (&scene.recording, 0, None);
        let stretches = self.order.iter().map(|&(_, index)| &recording.stretches[index as usize]);
        for stretch in stretches.filter(|it| recording.settings[it.setting as usize].source == 0) {
            let layer = stretch.depth.layer();
            known.take_if(|(known, _)| *known != layer);
            if let (_, Some(stance)) = known.get_or_insert_with(|| (layer, scene.stances_on(layer)))
            {
                stances.resize(count, Stance::default());
                stances.resize(count + stretch.items.len(), stance(stretch.depth.key()));
            }
            count += stretch.items.len();
        }
        stances.resize(if stances.is_empty() { 0 } else { count }, Stance::default());
    }

    /// A stable radix sort of the stretches, over only the bits in which their depths differ.
    fn sort(&mut self, recording: &Recording) {
        let Self { order, unsorted, .. } = self;
        order.clear();
        order.extend(recording.stretches.iter().zip(0..).map(|(it, index)| (it.depth.0, index)));
        if !recording.totals.shuffled {
            return;
        }
        let halves = |key: u64| UVec2::new(key as u32, (key >> 32) as u32);
        let least = order.iter().fold(UVec2::MAX, |least, item| least.min(halves(item.0)));
        let mut varying = 0;
        for (key, _) in order.iter_mut() {
            *key -= u64::from(least.y) << 32 | u64::from(least.x);
            varying |= *key;
        }

        const DIGITS: usize = 1 << 11;
        unsorted.resize(order.len(), (0, 0));
        while varying != 0 {
            std::mem::swap(order, unsorted);
            let shift = varying.trailing_zeros();
            varying &= !((DIGITS as u64 - 1) << shift);
            let digit = |key: u64| (key >> shift) as usize % DIGITS;
            let mut starts = [0_u32; DIGITS];
            unsorted.iter().for_each(|item| starts[digit(item.0)] += 1);
            starts.iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
            for &item in unsorted.iter() {
                let start = &mut starts[digit(item.0)];
                order[*start as usize] = item;
                *start += 1;
            }
        }
    }

    /// Copies the recording's sprites and runs into `pass`, in drawing order.
    fn arrange(&mut self, recording: &Recording, pass: &mut Pass) {
        self.sort(recording);
        let (from, Pass { sprites, runs, .. }) = (&recording.sprites, pass);
        sprites.stamp = fresh_stamp();
        sprites.details.clone_from(&from.details);
        sprites.names.clone_from(&from.names);
        sprites.instances.clear();
        sprites.submitted.clear();
        sprites.stances.clear();
        runs.clear();
        self.layers.clear();
        let keeps_layers = any_on_layers(&recording.filters);
        let renamed = recording.totals.shuffled && !from.names.is_empty();
        for &(_, index) in &self.order {
            let stretch = &recording.stretches[index as usize];
            let (setting, mut items) = (stretch.setting, stretch.items.clone());
            if recording.settings[setting as usize].source == 0 {
                let start = sprites.instances.len() as u32;
                match &from.instances[items.start as usize..items.end as usize] {
                    // Most stretches of a y-sorted layer are one sprite, too few to repay a call.
                    &[only] => sprites.instances.push(only),
                    many => sprites.instances.extend_from_slice(many),
                }
                if renamed {
                    sprites.submitted.extend(items);
                }
                items = start..sprites.instances.len() as u32;
            }
            let (run, layer) = (Run { setting, items }, stretch.depth.layer());
            if keeps_layers && self.layers.last() != Some(&layer) {
                runs.push(run);
            } else {
                run.append_to(runs);
            }
            if keeps_layers {
                self.layers.resize(runs.len(), layer);
            }
        }
    }
}

impl Scene {
    /// The frame as it has been recorded so far, to be drawn on any thread at any later time.
    ///
    /// It costs a copy of 16 bytes for each sprite, into memory that the scene reuses.
    pub fn list(&self) -> DrawList {
        DrawList(self.pass())
    }

    pub(crate) fn pass(&self) -> Arc<Pass> {
        let (lists, recording) =
            (&mut *self.lists.lock().unwrap_or_else(PoisonError::into_inner), &self.recording);
        match lists.listed(self) {
            Some(pass) => return lists.filtered.as_ref().unwrap_or(pass).clone(),
            None => lists.outdate(),
        }
        let free = lists.earlier.iter().position(|pass| Arc::strong_count(pass) == 1);
        let mut shared = free.map(|index| lists.earlier.remove(index)).unwrap_or_default();
        let pass = Arc::make_mut(&mut shared);
        pass.release();
        lists.arrange(recording, pass);
        (pass.family, pass.shown_at) = (lists.family.clone(), lists.shown_at.clone());
        (pass.size, pass.background) = (self.size, premultiply(self.background.word()));
        (pass.zoom, pass.glide) = (self.zoom, self.camera.glide);
        (pass.needs, pass.touched) = (recording.totals.needs, recording.totals.touched);
        self.gallery.copy_shown(&mut pass.art);
        pass.residents.extend_from_slice(&recording.residents);
        pass.settings.clone_from(&recording.settings);
        if pass.runs.iter().any(|run| pass.settings[run.setting as usize].zoomed) {
            pass.needs |= crate::draw::records::ZOOMED;
        }
        if self.lighting.is_some() {
            lists.take_stances(self, &mut pass.sprites.stances);
            self.light(pass, &mut lists.layers, &mut lists.workshop);
        }
        pass.find_made();
        lists.latest = Some((shared.clone(), self.counts(), self.background));
        if recording.filters.is_empty() {
            lists.filter_family = None;
        } else if any_on_layers(&recording.filters) {
            let family = lists.filter_family.get_or_insert_default();
            shared =
                filtered(&shared, &lists.layers, &recording.filters, (family, &mut lists.workshop));
        }
        shared = lists.workshop.backed(shared);
        let is_plain = lists.latest.as_ref().is_some_and(|(plain, ..)| Arc::ptr_eq(plain, &shared));
        lists.filtered = (!is_plain).then(|| shared.clone());
        shared
    }

    /// How many sprites, stretches, and lights, walls and casters have been recorded.
    fn counts(&self) -> [usize; 3] {
        let Recording { sprites, stretches, lights, .. } = &self.recording;
        [
            sprites.instances.len(),
            stretches.len(),
            lights.lengths().iter().map(|&it| it as usize).sum(),
        ]
    }

    pub(super) fn filter_family(&self) -> Arc<Family> {
        let mut lists = self.lists.lock().unwrap_or_else(PoisonError::into_inner);
        lists.filter_family.get_or_insert_default().clone()
    }
}
