//! What shots look like. Many shots share one look, so a shot need only name it.

use std::sync::Arc;

use glam::UVec2;

use crate::draw::block::fresh_stamp;
use crate::draw::flight::Kind;
use crate::draw::records::*;
use crate::math::fixed::{ANGLE_MASK, direction, heading};
use crate::math::quantize::{self, TICKS};
use crate::scene::sprite::Appearance;
use crate::{Animation, Error, Frame, Pool, Result, Sprite};

/// The most equal steps that an animation is cut into.
const STEPS: i64 = 1024;
/// A shot names its kind's row in 16 bits.
const ROWS: usize = 1 << 16;

/// The art of some of a [`Pool`]'s shots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Look {
    index: u32,
    stamp: u64,
}

#[derive(Clone)]
pub(super) struct LookInfo {
    stamp: u64,
    /// The row of its kind for shots that face their heading. The kind for spinning ones is next.
    pub row: u32,
    pub angle: u32,
    pub facing: u32,
    pub tint: u32,
    /// That of its first frame.
    pub appearance: Appearance,
    /// Its frames' entries in the pool's art.
    pub entries: Arc<[u32]>,
    /// The tick from which no shot of this look is alive: with an opaque tint, and with another.
    pub last_death: [i64; 2],
}

impl Pool {
    /// Adds a look. It takes the sprite's frame, source, pivot, scale, flips, angle, tint, blend, rotation,
    /// palette, flash and outline. The pool keeps that art in the atlas.
    pub fn add_look(&mut self, sprite: impl Into<Sprite>) -> Result<Look> {
        let sprite = sprite.into();
        self.insert_look(&sprite, &[sprite.frame], 0, 0)
    }

    /// Like [`add_look`](Self::add_look), with frames that play from each shot's birth.
    pub fn add_animated_look(
        &mut self,
        sprite: impl Into<Sprite>,
        animation: &Animation,
    ) -> Result<Look> {
        let (frames, seconds) = animation.even_steps(STEPS);
        // Rounded up, so that the very start of a step shows that step.
        let rate = ((1_u64 << 40) as f64 / (seconds * TICKS)).ceil() as u32;
        let looping = if animation.duration().is_none() { LOOPING } else { 0 };
        self.insert_look(&sprite.into(), &frames, rate, looping)
    }

    fn insert_look(
        &mut self,
        sprite: &Sprite,
        steps: &[Frame],
        rate: u32,
        looping: u32,
    ) -> Result<Look> {
        let row = self.view.details().len();
        if row + 2 > ROWS {
            let what = "the size of the pool's looks, at 3 for a still look,";
            return Err(Error::out_of_range(what, row + 2, format_args!("at most {ROWS}")));
        }
        let angle = quantize::angle("the angle", sprite.angle)?;
        // A zero scale draws nothing. Neither does adding light with the empty tint below.
        let shows = quantize::scale(sprite.scale)?.is_some();
        let sprite = if shows { *sprite } else { sprite.scale([1.0; 2]).blend(crate::Blend::Add) };
        let (appearances, facing) = self.art.add(|gallery| {
            let lower = |&frame: &Frame| gallery.lower_ready(&sprite.frame(frame), None, true);
            let appearances: Result<Option<Vec<_>>> = steps.iter().map(lower).collect();
            let facing = quantize::angle("the facing", gallery.facing(steps[0])?)?;
            Ok((appearances?.unwrap_or_default(), facing))
        })?;

        let appearance = Appearance { flags: appearances[0].flags | SHAPED, ..appearances[0] };
        let (flags, details) = (appearance.flags, Arc::make_mut(&mut self.view.details));
        for mode in [HEADED, 0] {
            let (flags, first) = (flags | looping | mode, row as u32 + 2);
            details.push(bytemuck::cast(Kind { flags, first, steps: steps.len() as u32, rate }));
        }
        for &step in &appearances {
            Appearance { flags, ..step }.write(details);
        }
        let stamp = fresh_stamp();
        self.view.details_stamp = stamp;

        let mut entries: Vec<u32> = appearances.iter().map(|step| step.shape.entry()).collect();
        entries.sort_unstable();
        entries.dedup();
        self.looks.push(LookInfo {
            stamp,
            row: row as u32,
            angle,
            facing: flipped(stretched(facing, &appearance.shape), flags),
            tint: if shows { sprite.tint.word() } else { 0 },
            appearance,
            entries: entries.into(),
            last_death: [i64::MIN; 2],
        });
        Ok(Look { index: self.looks.len() as u32 - 1, stamp })
    }

    pub(super) fn look_info(&self, look: Look) -> Result<&LookInfo> {
        let info = self.looks.get(look.index as usize).filter(|info| info.stamp == look.stamp);
        info.ok_or_else(|| Error::stale(format!("look {} belongs to another pool", look.index)))
    }

    /// The index of the look whose kind is at `row`.
    pub(super) fn look_at_row(&self, row: u32) -> usize {
        self.looks.partition_point(|info| info.row <= row) - 1
    }

    pub(super) fn look_handle(&self, index: usize) -> Look {
        Look { index: index as u32, stamp: self.looks[index].stamp }
    }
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
