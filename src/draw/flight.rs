//! Where a shot is at any moment. The twin of `shaders/flight.wgsl`.
//!
//! Time is 48 bits of ticks, so a shot needs no upkeep and a dead one never comes back.

use bytemuck::{Pod, Zeroable};
use glam::{I64Vec2, IVec2};

use super::records::{HEADED, LOOPING, Pose, Row, STYLED};
use crate::math::fixed::{ANGLE_MASK, heading, mul_high};

/// Shots farther than this many pixels from the canvas's corner are out of anything's reach.
pub(crate) const FAR: u32 = 1 << 18;

/// A shot as the GPU holds it: three rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Flight {
    /// Q8 world pixels.
    pub origin: [i32; 2],
    /// Q12 pixels a second.
    pub velocity: [i32; 2],
    /// Q16 pixels a second squared.
    pub acceleration: [i32; 2],
    /// The low 32 bits of the tick of its birth.
    pub born: u32,
    /// Bits 32 to 47 of that tick in the low half, and the row of its [`Kind`] in the high half.
    pub era_kind: u32,
    /// Ticks. Zero marks an empty slot.
    pub life: u32,
    /// Its angle in the low 20 bits. The top 12 are how much of its animation had played at birth.
    pub angle_phase: u32,
    /// Q22 turns a second, or with [`HEADED`], the heading to keep while the shot is at rest.
    pub spin: i32,
    pub tint: u32,
}

/// What the shots of one look share: a row of the pool's details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Kind {
    pub flags: u32,
    /// The row of the first of the animation's equal steps. Each is a shape, then any style.
    pub first: u32,
    pub steps: u32,
    /// Q40 plays of the animation a tick.
    pub rate: u32,
}

impl Flight {
    /// The tick of its birth.
    #[inline(always)]
    pub fn birth(&self) -> i64 {
        i64::from(self.era_kind as i16) << 32 | i64::from(self.born)
    }

    pub fn set_birth(&mut self, tick: i64) {
        self.born = tick as u32;
        self.era_kind = self.era_kind & !0xffff | (tick >> 32) as u32 & 0xffff;
    }

    /// The first tick at which it is no longer alive.
    #[inline(always)]
    pub fn death(&self) -> i64 {
        self.birth() + i64::from(self.life)
    }

    /// The tick from which its slot may be reused.
    #[inline(always)]
    pub fn free_from(&self) -> i64 {
        if self.life == 0 { i64::MIN } else { self.death() }
    }

    /// Ticks since its birth, if it is alive at `now`.
    #[inline(always)]
    pub fn age(&self, now: i64) -> Option<u32> {
        u32::try_from(now - self.birth()).ok().filter(|&age| age < self.life)
    }

    /// Half of the Q12 velocity gained since birth.
    #[inline(always)]
    fn half_gain(&self, age: u32) -> IVec2 {
        ((IVec2::from(self.acceleration).as_i64vec2() * i64::from(age)) >> 25_i32).as_ivec2()
    }

    /// Q12 pixels a second.
    #[inline(always)]
    pub fn velocity_at(&self, age: u32) -> IVec2 {
        IVec2::from(self.velocity) + self.half_gain(age) + self.half_gain(age)
    }

    /// Q32 world pixels.
    #[inline(always)]
    pub fn position_at(&self, age: u32) -> I64Vec2 {
        let mean_velocity = IVec2::from(self.velocity) + self.half_gain(age);
        (IVec2::from(self.origin).as_i64vec2() << 24_i32)
            + mean_velocity.as_i64vec2() * i64::from(age)
    }

    /// The world pixel, rounded half up as a sprite's is.
    #[inline(always)]
    pub fn pixel_at(&self, age: u32) -> IVec2 {
        ((self.position_at(age) + (1_i64 << 31)) >> 32_i32).as_ivec2()
    }

    /// The direction of flight of a [`HEADED`] shot.
    #[inline(always)]
    pub fn heading_at(&self, age: u32) -> u32 {
        let velocity = self.velocity_at(age);
        if velocity == IVec2::ZERO { self.spin as u32 } else { heading(velocity) }
    }

    #[inline(always)]
    pub fn angle_at(&self, age: u32, kind: &Kind) -> u32 {
        let spun = (i64::from(self.spin) * i64::from(age)) >> 22;
        let turn = if kind.flags & HEADED != 0 { self.heading_at(age) } else { spun as u32 };
        self.angle_phase.wrapping_add(turn) & ANGLE_MASK
    }

    /// The Q32 fraction of the animation that has played.
    #[inline(always)]
    pub fn phase_at(&self, age: u32, kind: &Kind) -> u32 {
        let played = (u64::from(age) * u64::from(kind.rate)) >> 8;
        let played = played + u64::from(self.angle_phase & !ANGLE_MASK);
        if kind.flags & LOOPING != 0 { played as u32 } else { played.min(u32::MAX.into()) as u32 }
    }

    #[inline(always)]
    pub fn kind(&self, details: &[Row]) -> Kind {
        bytemuck::cast(details[(self.era_kind >> 16) as usize])
    }
}

/// The shot as a sprite at the tick `now`, unless it is dead or far from the camera.
#[inline(always)]
pub(crate) fn fly(shot: &Flight, details: &[Row], now: i64, camera: IVec2) -> Option<Pose> {
    let age = shot.age(now)?;
    let position = shot.pixel_at(age) - camera;
    if position.abs().max_element() as u32 >= FAR {
        return None;
    }
    let kind = shot.kind(details);
    let step = mul_high(shot.phase_at(age, &kind), kind.steps);
    Some(Pose {
        position,
        angle: shot.angle_at(age, &kind),
        flags: kind.flags & !(HEADED | LOOPING),
        index: kind.first + if kind.flags & STYLED != 0 { 2 * step } else { step },
        tint: shot.tint,
    })
}
