//! Where a shot is at any moment. The twin of `shaders/flight.wgsl`.
//!
//! Time is 48 bits of ticks, so a shot needs no upkeep and a dead one never comes back. An arc is
//! the part of a flight since the shot was fired or last redirected, and an age counts along it.
//! Only the latest arc is kept, so at earlier times a redirected shot waits at that arc's start.

use bytemuck::{Pod, Zeroable};
use glam::{I64Vec2, IVec2};

use super::aging::{Kind, aged, step_row};
use super::records::{Pose, Row, UNGROWN, shared_constants};
use crate::math::fixed::{ANGLE_MASK, heading, mul_high, negate_if, reciprocal};

shared_constants! { CONSTANTS:
    /// Shots farther than this many pixels from the canvas's corner are out of anything's reach.
    FAR = 1 << 18;
    /// Marks [`Flight::angle_kind`] when the shot's angle is added to its heading.
    HEADED = 1 << 31;
    /// Marks [`Flight::angle_kind`] when the shot has had an earlier arc.
    REDIRECTED = 1 << 30;
    /// [`Extra::played_scale`] of a shot at scale 1 on its first arc.
    UNSCALED = 256 << 16;
    /// Marks [`Kind::flags`] when the look is drawn unturned, whatever the shot's angle.
    UNTURNED = 1 << 31;
}

/// A shot as the GPU holds it: three rows, and a fourth if any shot of its pool needs one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Flight {
    /// Q8 world pixels.
    pub origin: [i32; 2],
    /// Q12 pixels a second.
    pub velocity: [i32; 2],
    /// Q16 pixels a second squared. Under drag, it is the terminal velocity in Q12 instead.
    pub acceleration: [i32; 2],
    /// The low 32 bits of the tick at which its arc starts.
    pub born: u32,
    /// Bits 32 to 47 of that tick, and above them the low 16 bits of the row of its [`Kind`].
    pub era_kind: u32,
    /// Ticks from the start of its arc. Zero marks an empty slot.
    pub life: u32,
    /// Its angle in the low 20 bits, the high 10 bits of the row of its [`Kind`], [`REDIRECTED`]
    /// and [`HEADED`].
    pub angle_kind: u32,
    /// Q22 turns a second, or with [`HEADED`], the heading to keep while the shot is at rest.
    pub spin: i32,
    pub tint: u32,
    pub extra: Extra,
}

/// What only particles and redirected animations need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Extra {
    /// The low 32 bits of the ticks for which its animation played on earlier arcs.
    pub played: u32,
    /// Bits 32 to 47 of those ticks, and above them its own Q8 scale.
    pub played_scale: u32,
    /// How fast it runs through its look's curves: see [`pace`](super::aging::pace).
    pub pace: u32,
    /// Ticks in which drag divides its speed by e, from 2^10 to 2^30, or 0 for no drag.
    pub drag: u32,
}

impl Extra {
    /// That of a shot that needs none.
    pub const NONE: Self = Self { played: 0, played_scale: UNSCALED, pace: 0, drag: 0 };

    #[inline(always)]
    pub fn played(&self) -> u64 {
        u64::from(self.played_scale & 0xffff) << 32 | u64::from(self.played)
    }

    pub fn set_played(&mut self, ticks: u64) {
        self.played = ticks as u32;
        self.played_scale = self.played_scale & !0xffff | (ticks >> 32) as u32 & 0xffff;
    }
}

impl Default for Extra {
    fn default() -> Self {
        Self::NONE
    }
}

/// The Q32 share of its first speed that drag has left a shot: e^(-age/drag).
#[inline]
pub(crate) fn decay(age: u32, drag: u32) -> u32 {
    /// log2(e) in Q31, and ln(2) in Q32.
    const LOG2_E: u32 = 3_098_164_009;
    const LN_2: u32 = 2_977_044_472;
    /// 1/n! in Q32, for n from 10 down to 2.
    const TAYLOR: [u32; 9] =
        [1184, 11_836, 106_522, 852_176, 5_965_232, 35_791_394, 178_956_971, 715_827_883, 1 << 31];
    let zeros = drag.leading_zeros();
    let rate = mul_high(reciprocal(drag << zeros), LOG2_E);
    let halvings = (u64::from(age) * u64::from(rate)) >> (29 - zeros);
    // Whole halvings are a shift. What is left of the exponent is below ln(2).
    let rest = mul_high(halvings as u32, LN_2);
    let series = TAYLOR.into_iter().fold(0, |sum, term| term - mul_high(rest, sum));
    let lost = rest - mul_high(rest, mul_high(rest, series));
    (!lost).checked_shr((halvings >> 32) as u32).unwrap_or(0)
}

/// `value` times a Q32 share, to the nearest.
#[inline(always)]
fn share_left(value: i32, share: u32) -> i32 {
    let size = (u64::from(value.unsigned_abs()) * u64::from(share) + (1 << 31)) >> 32;
    negate_if(size as i32, value < 0)
}

impl Flight {
    /// The tick at which its arc starts.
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

    /// Ticks since its arc started, if it is alive at `now`. Before the arc of a redirected shot
    /// that is 0, however early: [`PoolView::fired_by`](super::slots::PoolView::fired_by) ends the wait.
    #[inline(always)]
    pub fn age(&self, now: i64) -> Option<u32> {
        let ticks = now - self.birth();
        let age = if ticks < 0 && self.is_redirected() { 0 } else { ticks };
        u32::try_from(age).ok().filter(|&age| age < self.life)
    }

    #[inline(always)]
    pub fn is_redirected(&self) -> bool {
        self.angle_kind & REDIRECTED != 0
    }

    /// Half of the Q12 velocity gained without drag.
    #[inline(always)]
    fn half_gain(&self, age: u32) -> IVec2 {
        ((IVec2::from(self.acceleration).as_i64vec2() * i64::from(age)) >> 25_i32).as_ivec2()
    }

    /// Under drag, the part of the first Q12 velocity that dies away.
    #[inline(always)]
    pub fn excess(&self) -> IVec2 {
        IVec2::from(self.velocity) - IVec2::from(self.acceleration)
    }

    /// Q12 pixels a second.
    #[inline(always)]
    pub fn velocity_at(&self, age: u32) -> IVec2 {
        if self.extra.drag == 0 {
            return IVec2::from(self.velocity) + self.half_gain(age) + self.half_gain(age);
        }
        let left = decay(age, self.extra.drag);
        IVec2::from(self.acceleration) + self.excess().map(|excess| share_left(excess, left))
    }

    /// Q32 pixels from its origin.
    #[inline(always)]
    fn moved(&self, age: u32) -> I64Vec2 {
        if self.extra.drag == 0 {
            let mean_velocity = IVec2::from(self.velocity) + self.half_gain(age);
            return mean_velocity.as_i64vec2() * i64::from(age);
        }
        // The Q32 ticks in which the excess, at its first speed, would have gone as far as it has.
        let coasted = u64::from(!decay(age, self.extra.drag)) * u64::from(self.extra.drag);
        let excess = self.excess().as_i64vec2();
        IVec2::from(self.acceleration).as_i64vec2() * i64::from(age)
            + excess * (coasted >> 32) as i64
            + ((excess * i64::from(coasted as u32)) >> 32_i32)
    }

    /// Q32 world pixels.
    #[inline(always)]
    pub fn position_at(&self, age: u32) -> I64Vec2 {
        (IVec2::from(self.origin).as_i64vec2() << 24_i32) + self.moved(age)
    }

    /// The world pixel, rounded half up as a sprite's is.
    #[inline(always)]
    pub fn pixel_at(&self, age: u32) -> IVec2 {
        ((self.position_at(age) + (1_i64 << 31)) >> 32_i32).as_ivec2()
    }

    /// The direction of flight of a [`HEADED`] shot.
    #[inline(always)]
    pub fn heading_at(&self, age: u32) -> u32 {
        // Drag alone never turns a shot, though the last bits of its velocity would.
        let is_straight = self.acceleration == [0; 2];
        let velocity = if is_straight { self.velocity.into() } else { self.velocity_at(age) };
        if velocity == IVec2::ZERO { self.spin as u32 } else { heading(velocity) }
    }

    #[inline(always)]
    pub fn is_headed(&self) -> bool {
        self.angle_kind & HEADED != 0
    }

    #[inline(always)]
    pub fn angle_at(&self, age: u32) -> u32 {
        let spun = (i64::from(self.spin) * i64::from(age)) >> 22;
        let turn = if self.is_headed() { self.heading_at(age) } else { spun as u32 };
        self.angle_kind.wrapping_add(turn) & ANGLE_MASK
    }

    pub fn set_angle(&mut self, angle: u32) {
        self.angle_kind = self.angle_kind & !ANGLE_MASK | angle & ANGLE_MASK;
    }

    /// The row of its [`Kind`] among its pool's details.
    #[inline(always)]
    pub fn kind_row(&self) -> u32 {
        self.era_kind >> 16 | (self.angle_kind & !(HEADED | REDIRECTED)) >> 20 << 16
    }

    /// An empty slot's flight, but for its kind.
    pub fn of_kind(row: u32, headed: bool) -> Self {
        let angle_kind = row >> 16 << 20 | if headed { HEADED } else { 0 };
        Self { era_kind: row << 16, angle_kind, ..Self::default() }
    }
}

/// The shot as a sprite at the tick `now`, unless it is dead, far from the camera or too small.
#[inline(always)]
pub(crate) fn fly(shot: &Flight, details: &[Row], now: i64, camera: IVec2) -> Option<Pose> {
    let age = shot.age(now)?;
    let position = shot.pixel_at(age) - camera;
    if position.abs().max_element() as u32 >= FAR {
        return None;
    }
    let row = shot.kind_row();
    let kind: Kind = bytemuck::cast(details[row as usize]);
    let (mut tint, mut growth) = (shot.tint, UNGROWN);
    if kind.segments != 0 || shot.extra.played_scale != UNSCALED {
        (tint, growth) = aged(shot, age, details);
    }
    let index = if kind.steps == 1 { row + 1 } else { step_row(shot, age, details) };
    let angle = if kind.flags & UNTURNED == 0 { shot.angle_at(age) } else { 0 };
    let flags = kind.flags & !UNTURNED;
    (growth >= kind.least_growth).then_some(Pose { position, angle, flags, index, tint, growth })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `ShotPath::stray` counts on this bound.
    #[test]
    fn decay_is_an_exponential_to_within_its_last_bits() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300_000 {
            let drag = (rng.u32(..1 << 30) >> rng.u32(..21)).max(1 << 10);
            let age = (rng.f64() * rng.f64() * 40.0 * f64::from(drag)) as u32;
            let want = (-f64::from(age) / f64::from(drag)).exp() * 4_294_967_296.0;
            assert!((f64::from(decay(age, drag)) - want).abs() <= 16.0, "{age} of {drag}");
        }
        assert_eq!((decay(0, 1 << 20), decay(u32::MAX, 1 << 10)), (u32::MAX, 0));
    }
}
