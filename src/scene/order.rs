//! Puts a recording in drawing order and splits it into planes. This is what renderers read.

use std::ops::Range;

use glam::{DVec2, IVec2, UVec2};

use super::recording::{PoolDraw, Recording, Source};
use crate::art::store::Store;
use crate::draw::blend::{WHITE, premultiply};
use crate::draw::flight::fly;
use crate::draw::records::{ADD, Instance, MULTIPLY, Pose, Row, SHEER, Tables};
use crate::{Error, Rect, Result, Scene, limits};

/// Consecutive sprites, or consecutive slots of one pool.
#[derive(Clone, Debug)]
pub(crate) struct Segment {
    pub pool: Option<u32>,
    pub items: Range<u32>,
}

/// How a plane meets those below it when the canvas is presented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overlay {
    /// As premultiplied colour.
    Cover = 0,
    /// Additive and multiplying sprites change what is below them channel by channel, which alpha
    /// cannot say. A plane that has any is drawn twice: this multiplies what is below…
    Shade = 1,
    /// …and this is added to it.
    Light = 2,
    /// Light saturates before a later draw dims it. So the plane is drawn once more, on white, and
    /// no channel may exceed that.
    Ceiling = 3,
}

/// Draws that move together by a fraction of a pixel. Without a gliding camera there is one.
#[derive(Clone, Debug)]
pub(crate) struct Plane {
    pub segments: Range<usize>,
    /// Premultiplied.
    pub background: u32,
    /// Q16 canvas pixels, at most one either way.
    pub offset: IVec2,
    pub overlay: Overlay,
}

/// A frame, ready to draw.
#[derive(Clone, Copy)]
pub(crate) struct DrawList<'a> {
    pub store: &'a Store,
    /// In drawing order.
    pub instances: &'a [Instance],
    pub details: &'a [Row],
    pub pools: &'a [PoolDraw],
    pub planes: &'a [Plane],
    segments: &'a [Segment],
    pub size: UVec2,
    /// The pixels that each plane holds.
    pub area: Rect,
    /// See [`Recording::needs`].
    pub needs: u32,
    /// About how many pixels the draws touch.
    pub touched: u64,
}

impl<'a> DrawList<'a> {
    pub fn segments(&self, plane: &Plane) -> &'a [Segment] {
        &self.segments[plane.segments.clone()]
    }

    #[inline(always)]
    pub fn tables(&self, pool: Option<u32>) -> Tables<'a> {
        self.store
            .tables(pool.map_or(self.details, |pool| self.pools[pool as usize].view.details()))
    }

    /// One item of a segment, unless it is a shot that cannot be seen.
    #[inline(always)]
    pub fn pose(&self, pool: Option<u32>, item: u32) -> Option<Pose> {
        let Some(pool) = pool else { return Some(self.instances[item as usize].pose()) };
        let PoolDraw { view, now, camera, .. } = &self.pools[pool as usize];
        fly(view.flight(item), view.details(), *now, *camera)
    }

    /// Every pose of a plane, from the back to the front.
    pub fn poses(self, plane: &Plane) -> impl DoubleEndedIterator<Item = (Pose, Tables<'a>)> {
        self.segments(plane).iter().flat_map(move |Segment { pool, items }| {
            items
                .clone()
                .filter_map(move |item| Some((self.pose(*pool, item)?, self.tables(*pool))))
        })
    }
}

/// The memory behind a [`DrawList`], kept from frame to frame.
#[derive(Default)]
pub(crate) struct Order {
    /// Each run's sort key and index.
    runs: Vec<(u64, u32)>,
    spare: Vec<(u64, u32)>,
    instances: Vec<Instance>,
    segments: Vec<Segment>,
    planes: Vec<Plane>,
}

impl Order {
    /// With `flat`, a gliding camera is taken as an ordinary one.
    pub fn arrange<'a>(
        &'a mut self,
        scene: &'a Scene,
        store: &'a Store,
        flat: bool,
    ) -> Result<DrawList<'a>> {
        let recording = &scene.recording;
        recording.pins.check_unchanged(store)?;
        let glide = scene.camera().glide && !flat;
        self.sort(recording);
        self.instances.clear();
        self.segments.clear();
        self.planes.clear();
        let background = premultiply(scene.background().word());
        self.planes.push(Plane {
            segments: 0..0,
            background,
            offset: IVec2::ZERO,
            overlay: Overlay::Cover,
        });

        let mut motion = None;
        for position in 0..self.runs.len() {
            let index = self.runs[position].1 as usize;
            if glide {
                self.follow_motion(scene, index, &mut motion)?;
            }
            self.append(recording, index);
        }
        if glide {
            self.split_blended_planes(recording)?;
        }

        let size = scene.size();
        Ok(DrawList {
            store,
            instances: if recording.shuffled { &self.instances } else { &recording.instances },
            details: &recording.details,
            pools: &recording.pools,
            planes: &self.planes,
            segments: &self.segments,
            size,
            area: Rect::new(0, 0, size.x, size.y).grown(glide.into()),
            needs: recording.needs,
            touched: recording.area,
        })
    }

    /// A stable radix sort of the runs, over only the bits in which their depths differ.
    fn sort(&mut self, recording: &Recording) {
        self.runs.clear();
        self.runs.extend(recording.runs.iter().zip(0..).map(|(run, index)| (run.depth.0, index)));
        if !recording.shuffled {
            return;
        }
        let halves = |key: u64| UVec2::new(key as u32, (key >> 32) as u32);
        let least = self.runs.iter().fold(UVec2::MAX, |least, run| least.min(halves(run.0)));
        let mut varying = 0;
        for (key, _) in &mut self.runs {
            *key -= u64::from(least.y) << 32 | u64::from(least.x);
            varying |= *key;
        }

        const DIGITS: usize = 1 << 11;
        self.spare.resize(self.runs.len(), (0, 0));
        while varying != 0 {
            let shift = varying.trailing_zeros();
            varying &= !((DIGITS as u64 - 1) << shift);
            let digit = |key: u64| (key >> shift) as usize % DIGITS;
            let mut starts = [0_u32; DIGITS];
            self.runs.iter().for_each(|run| starts[digit(run.0)] += 1);
            starts.iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
            for &run in &self.runs {
                let start = &mut starts[digit(run.0)];
                self.spare[*start as usize] = run;
                *start += 1;
            }
            std::mem::swap(&mut self.runs, &mut self.spare);
        }
    }

    /// Adds a run to the last plane.
    #[inline]
    fn append(&mut self, recording: &Recording, index: usize) {
        let mut span = recording.span_of(index);
        if recording.shuffled {
            let start = self.instances.len();
            self.instances.extend(recording.instances[span].iter().copied());
            span = start..self.instances.len();
        }
        let segment = match recording.runs[index].source {
            Source::Pool(pool) => {
                let PoolDraw { view, now, .. } = &recording.pools[pool as usize];
                Segment { pool: Some(pool), items: view.slots_alive(*now) }
            }
            _ => Segment { pool: None, items: span.start as u32..span.end as u32 },
        };
        let Some(plane) = self.planes.last_mut() else { return };
        match self.segments[plane.segments.start..].last_mut() {
            Some(last) if last.pool.is_none() && segment.pool.is_none() => {
                last.items.end = segment.items.end
            }
            _ => self.segments.push(segment),
        }
        plane.segments.end = self.segments.len();
    }

    /// Starts a plane if the run moves differently from the one before, whose `motion` is its
    /// camera factor and whether it is followed.
    fn follow_motion(
        &mut self,
        scene: &Scene,
        index: usize,
        motion: &mut Option<(DVec2, bool)>,
    ) -> Result {
        let run = &scene.recording.runs[index];
        let (layer, followed) = (scene.layer(run.depth.layer()), run.source == Source::Followed);
        let earlier = motion.replace((layer.camera_factor, followed));
        if earlier != *motion {
            let own = scene.recording.followed_fraction.filter(|_| followed).unwrap_or_default();
            // Rounded, so that the floats' last bits cannot tip a steady half pixel either way.
            let offset = ((own - scene.camera().split(layer)?.1) * 65536.0).round().as_ivec2();
            let next = self.segments.len();
            match earlier {
                Some(_) => self.planes.push(Plane {
                    segments: next..next,
                    background: 0,
                    offset,
                    overlay: Overlay::Cover,
                }),
                None => self.planes[0].offset = offset,
            }
        }
        Ok(())
    }

    fn split_blended_planes(&mut self, recording: &Recording) -> Result {
        if recording.needs & (ADD | MULTIPLY) != 0 && self.planes.len() <= limits::PLANES {
            for index in (1..self.planes.len()).rev() {
                let plane = self.planes[index].clone();
                if self.flags(recording, &plane).any(|flags| flags & (ADD | MULTIPLY) != 0) {
                    self.planes[index].overlay = Overlay::Light;
                    let shade = Plane { background: WHITE, overlay: Overlay::Shade, ..plane };
                    self.planes.insert(index, shade);
                }
            }
            // With no room for a ceiling, a dimmed highlight is too bright, which beats no frame.
            for index in (1..self.planes.len()).rev().filter(|_| recording.needs & SHEER != 0) {
                let plane = self.planes[index].clone();
                if plane.overlay == Overlay::Light
                    && self.planes.len() < limits::PLANES
                    && self.may_dim_light(recording, &plane)
                {
                    let ceiling = Plane { background: WHITE, overlay: Overlay::Ceiling, ..plane };
                    self.planes.insert(index + 1, ceiling);
                }
            }
        }
        if self.planes.len() > limits::PLANES {
            let what = "the number of planes that glide separately";
            let allowed = format_args!("at most {}: use fewer camera factors", limits::PLANES);
            return Err(Error::out_of_range(what, self.planes.len(), allowed));
        }
        Ok(())
    }

    /// Whether anything but more light is drawn over an additive draw.
    fn may_dim_light(&self, recording: &Recording, plane: &Plane) -> bool {
        let mut lit = self.flags(recording, plane).skip_while(|flags| flags & ADD == 0);
        lit.any(|flags| flags & ADD == 0 || flags & SHEER != 0)
    }

    /// The flags of each sprite and each pool of a plane, in drawing order.
    fn flags<'a>(
        &'a self,
        recording: &'a Recording,
        plane: &Plane,
    ) -> impl Iterator<Item = u32> + use<'a> {
        let instances = if recording.shuffled { &self.instances } else { &recording.instances };
        self.segments[plane.segments.clone()].iter().flat_map(|Segment { pool, items }| {
            let sprites = if pool.is_some() { 0..0 } else { items.clone() };
            let sprites = sprites.map(|item| instances[item as usize].pose().flags);
            sprites.chain(pool.map(|pool| recording.pools[pool as usize].needs))
        })
    }
}
