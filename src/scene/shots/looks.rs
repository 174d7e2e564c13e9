//! What shots look like. Many shots share one look, so a shot need only name it.

use std::sync::Arc;

use glam::UVec2;

use super::lights::Carried;
use crate::draw::aging::{Kind, Timing, words_of};
use crate::draw::block::fresh_stamp;
use crate::draw::flight::Flight;
use crate::draw::records::*;
use crate::draw::tables::ArtTable;
use crate::math::fixed::{ANGLE_MASK, SCALE_ONE, direction, heading};
use crate::math::quantize::{self, LEAST_SCALE};
use crate::scene::lower::{needs, pixels_touched};
use crate::scene::sprite::{Appearance, check_span};
use crate::{Animation, Error, Frame, Particle, Pool, Result, Sprite, limits};

/// A shot's own scale of 1, in Q8.
const OWN_SCALE_ONE: u32 = 256;

/// The art of some of a [`Pool`]'s shots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Look {
    index: u32,
    stamp: u64,
}

#[derive(Clone)]
pub(super) struct LookInfo {
    stamp: u64,
    /// The row of its [`Kind`].
    pub row: u32,
    pub sort_offset: f64,
    pub angle: u32,
    pub facing: u32,
    pub tint: u32,
    pub is_animated: bool,
    pub has_curves: bool,
    pub light: Option<Carried>,
    pub casts: bool,
    /// Whether its curves ever make it translucent.
    fades: bool,
    /// That of its first frame.
    appearance: Appearance,
    /// Its frames' entries in the pool's art, and what those were when the look was made.
    frames: Arc<[(u32, FrameEntry)]>,
    /// The frames and keys of this look and of all earlier ones.
    steps_so_far: usize,
    /// The greatest Q16 scale on its curve.
    peak: u32,
    /// The greatest Q8 scale that any of its shots has had, or 1 if that is more.
    largest_shot: u32,
    /// The tick from which no shot of this look is alive: with an opaque tint, and with another.
    last_death: [i64; 2],
}

impl LookInfo {
    #[inline]
    pub fn note_shot(&mut self, flight: &Flight) {
        let last_death = &mut self.last_death[usize::from(flight.tint >> 24 != 255)];
        *last_death = flight.death().max(*last_death);
        self.largest_shot = self.largest_shot.max(flight.extra.played_scale >> 16);
    }

    pub fn forget_shots(&mut self) {
        (self.last_death, self.largest_shot) = ([i64::MIN; 2], OWN_SCALE_ONE);
    }

    /// Fails if a shot of this Q8 scale would grow too large to draw.
    pub fn check_scale(&self, scale: u32) -> Result {
        if scale <= self.largest_shot { Ok(()) } else { self.check_frames(scale) }
    }

    fn check_frames(&self, scale: u32) -> Result {
        let shape = self.largest_shape(scale)?;
        self.frames.iter().try_for_each(|(_, frame)| check_span(frame, &shape))
    }

    pub fn may_be_alive(&self, now: i64) -> bool {
        self.last_death.iter().any(|&death| death > now)
    }

    /// The greatest Q16 growth of any of its shots.
    pub fn largest_growth(&self) -> Result<u32> {
        let growth = (u64::from(self.peak) * u64::from(self.largest_shot)) >> 8;
        let scale = growth as f64 / f64::from(UNGROWN);
        quantize::within("the largest scale of the shot's light", scale, limits::SCALE)
            .map(|_| growth as u32)
    }

    /// Its shape at the peak of its curve, for a shot of this Q8 scale.
    fn largest_shape(&self, scale: u32) -> Result<Shape> {
        let (shape, growth) =
            (self.appearance.shape, (u64::from(self.peak) * u64::from(scale)) >> 8);
        let largest = (u64::from(shape.scale[0].max(shape.scale[1])) * growth) >> 16;
        let what = "the largest scale of the shot";
        quantize::within(what, largest as f64 / f64::from(SCALE_ONE), limits::SCALE)?;
        Ok(shape.grown(growth as u32))
    }

    /// What its shots may ask of a renderer at `now`, and the most pixels that one touches.
    #[inline]
    pub fn needs_at(&self, now: i64, art: &ArtTable) -> Result<(u32, u32)> {
        let [opaque, translucent] = self.last_death.map(|death| death > now);
        if !opaque && !translucent {
            return Ok((0, 0));
        }
        let tints = [opaque.then_some(u32::MAX), (translucent || self.fades).then_some(0)];
        let shape = self.largest_shape(self.largest_shot)?;
        let (mut all, mut pixels) = (if self.is_animated { AGING } else { 0 }, 0);
        for frame in self.frames.iter().map(|&(entry, _)| &art.entries[entry as usize].frame) {
            // The art may have been replaced since the look was made.
            check_span(frame, &shape)?;
            pixels = pixels.max(pixels_touched(frame, &shape));
            for tint in tints.into_iter().flatten() {
                all |= needs(&self.appearance, frame.flags, tint);
            }
        }
        Ok((all, pixels))
    }
}

impl Pool {
    /// Adds a look: a frame, a sprite or a [`Particle`]. It takes the sprite's frame, source, pivot,
    /// scale, flips, angle, tint, blend, rotation, palette, flash, outline and sort offset. The pool
    /// keeps that art in the atlas.
    pub fn add_look(&mut self, look: impl Into<Particle>) -> Result<Look> {
        self.insert_look(&look.into())
    }

    /// Like [`add_look`](Self::add_look), with frames that play from each shot's birth.
    pub fn add_animated_look(
        &mut self,
        sprite: impl Into<Sprite>,
        animation: &Animation,
    ) -> Result<Look> {
        self.insert_look(&Particle::new(sprite).animation(animation))
    }

    fn insert_look(&mut self, particle: &Particle) -> Result<Look> {
        let Particle { sprite, animation, effect, .. } = particle;
        let steps: Vec<Frame> =
            animation.as_ref().map_or(vec![sprite.frame], |it| it.frames().collect());
        let earlier_steps = self.looks.last().map_or(0, |look| look.steps_so_far);
        let steps_so_far = earlier_steps + steps.len() + particle.key_count();
        for (what, count, most) in [
            ("the number of the pool's looks", self.looks.len() + 1, limits::LOOKS),
            ("the number of frames and keys in the pool's looks", steps_so_far, limits::LOOK_STEPS),
        ] {
            if count > most {
                return Err(Error::out_of_range(what, count, format_args!("at most {most}")));
            }
        }
        let (segments, angle) = (particle.segments()?, quantize::angle("the angle", sprite.angle)?);
        let sort_offset = quantize::within("the sort offset", sprite.sort_offset, limits::WORLD)?;
        // A zero scale draws nothing. Neither does adding light with the empty tint below.
        let shows = quantize::scale(sprite.scale)?.is_some();
        let sprite = if shows { *sprite } else { sprite.scale([1.0; 2]).blend(crate::Blend::Add) };
        let row = self.view.details().len() as u32;
        let light = particle.light.as_deref().map(Carried::new).transpose()?;

        let (appearances, info) = self.art.add(|gallery| {
            let lower = |&frame: &Frame| {
                gallery.lower_ready(&sprite.frame(frame), None, effect.as_ref(), true)
            };
            let appearances: Result<Option<Vec<_>>> = steps.iter().map(lower).collect();
            let appearances = appearances?.unwrap_or_default();
            let appearance = Appearance { flags: appearances[0].flags | SHAPED, ..appearances[0] };
            let facing = quantize::angle("the facing", gallery.facing(steps[0])?)?;
            let mut entries: Vec<u32> = appearances.iter().map(|step| step.shape.entry()).collect();
            entries.sort_unstable();
            entries.dedup();
            let info = LookInfo {
                stamp: fresh_stamp(),
                row,
                sort_offset,
                angle,
                facing: flipped(stretched(facing, &appearance.shape), appearance.flags),
                tint: if shows { sprite.tint.word() } else { 0 },
                is_animated: steps.len() > 1,
                has_curves: !segments.is_empty(),
                light,
                casts: sprite.casts && shows,
                fades: segments.iter().any(|segment| !segment.is_opaque()),
                appearance,
                frames: entries.iter().map(|&entry| (entry, gallery.entry(entry).frame)).collect(),
                steps_so_far,
                peak: segments.iter().flat_map(|segment| segment.scales).max().unwrap_or(UNGROWN),
                largest_shot: OWN_SCALE_ONE,
                last_death: [i64::MIN; 2],
            };
            info.check_frames(OWN_SCALE_ONE)?;
            Ok((appearances, info))
        })?;

        let Appearance { flags, shape: Shape { scale, .. }, .. } = info.appearance;
        let details = Arc::make_mut(&mut self.view.details);
        details.push(bytemuck::cast(Kind {
            flags,
            steps: steps.len() as u32,
            segments: segments.len() as u32,
            least_growth: (LEAST_SCALE * UNGROWN).div_ceil(scale[0].min(scale[1])),
        }));
        for &step in &appearances {
            Appearance { flags, ..step }.write(details);
        }
        details.extend_from_slice(bytemuck::cast_slice(&segments));
        if let Some(animation) = animation.as_ref().filter(|_| info.is_animated) {
            write_timing(animation, details);
        }
        self.view.details_stamp = info.stamp;
        self.looks.push(info);
        self.lit_looks = Arc::default();
        Ok(self.look_handle(self.looks.len() - 1))
    }

    pub(super) fn look_info(&self, look: Look) -> Result<&LookInfo> {
        let info = self.looks.get(look.index as usize).filter(|info| info.stamp == look.stamp);
        info.ok_or_else(|| Error::stale(format!("look {} belongs to another pool", look.index)))
    }

    /// The index of a shot's look.
    #[inline]
    pub(super) fn look_of(&self, flight: &Flight) -> usize {
        let row = flight.kind_row();
        self.looks.partition_point(|info| info.row <= row) - 1
    }

    pub(super) fn look_handle(&self, index: usize) -> Look {
        Look { index: index as u32, stamp: self.looks[index].stamp }
    }
}

/// Appends an animation's [`Timing`], and the start of each step.
fn write_timing(animation: &Animation, details: &mut Vec<Row>) {
    let (ends, last) = animation.schedule();
    let starts: Vec<u64> = [0].into_iter().chain(ends).collect();
    let (starts, cycle) = (&starts[..starts.len() - 1], starts[starts.len() - 1]);
    let [cycle, inverse, last] = [cycle, u64::MAX / cycle, last].map(words_of);
    let timing: [Row; 2] = bytemuck::cast(Timing { cycle, inverse, last, unused: [0; 2] });
    details.extend(timing);
    details.extend(starts.iter().map(|&start| bytemuck::cast::<_, Row>([words_of(start), [0; 2]])));
}

/// Where art that points along `facing` points once it is scaled.
fn stretched(facing: u32, shape: &Shape) -> u32 {
    let scale = UVec2::from(shape.scale).as_i64vec2();
    let way = direction(facing).as_i64vec2() * scale / scale.max_element();
    if scale.x == scale.y { facing } else { heading(way.as_ivec2()) }
}

/// Where art that points along `facing` points once it is flipped.
fn flipped(mut facing: u32, flags: u32) -> u32 {
    if flags & FLIP_X != 0 {
        facing = (ANGLE_MASK / 2 + 1).wrapping_sub(facing);
    }
    if flags & FLIP_Y != 0 {
        facing = facing.wrapping_neg();
    }
    facing & ANGLE_MASK
}
