//! Which frame, tint and scale a shot has at an age. The twin of `shaders/aging.wgsl`.
//!
//! A look is these rows of its pool's details:
//!
//! 1. Its [`Kind`].
//! 2. For each step of its animation, a shape and any style.
//! 3. Two rows for each [`Segment`] of its curves.
//! 4. If it has several steps, a [`Timing`], and a row for each step that starts with the 64-bit
//!    microsecond at which the step does.

use bytemuck::{Pod, Zeroable};

use super::blend::{ALPHA, mingle, modulate};
use super::flight::Flight;
use super::records::{Row, STYLED, UNGROWN, shared_constants};
use crate::math::fixed::mul_high;

shared_constants! { CONSTANTS:
    /// A whole life, as a segment's start counts it.
    LIFETIME = 1 << 16;
    /// A whole life, as [`life_left`] counts it.
    ALL_LEFT = 1 << 24;
}

/// The first row of a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Kind {
    pub flags: u32,
    pub steps: u32,
    pub segments: u32,
    /// Below this growth the look is too small to draw.
    pub least_growth: u32,
}

/// A part of a life in which tint, opacity and scale each change steadily from one value to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Segment {
    /// A share of [`LIFETIME`]. The high word is zero, so that one search finds steps and segments.
    pub start: [u32; 2],
    /// 2^32 over the segment's length.
    pub inverse: u32,
    /// The first opacity in the low byte, and the last in the high byte.
    pub opacities: u32,
    pub tints: [u32; 2],
    /// Q16.
    pub scales: [u32; 2],
}

/// How an animation repeats and ends. Each number has its low word first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Timing {
    /// Microseconds in one cycle of its steps.
    pub cycle: [u32; 2],
    /// The greatest 64-bit number over the cycle.
    pub inverse: [u32; 2],
    /// The microsecond at which it stands still. It is below 2^48.
    pub last: [u32; 2],
    pub unused: [u32; 2],
}

pub(crate) fn words_of(wide: u64) -> [u32; 2] {
    [wide as u32, (wide >> 32) as u32]
}

#[inline(always)]
fn wide(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Segment {
    pub fn is_opaque(&self) -> bool {
        (self.tints[0] & self.tints[1] & self.opacities & self.opacities << 24) >= ALPHA
    }
}

impl Kind {
    #[inline(always)]
    fn rows_per_step(&self) -> u32 {
        if self.flags & STYLED != 0 { 2 } else { 1 }
    }

    /// The row of the first segment of the look at `row`.
    #[inline(always)]
    fn segments_row(&self, row: u32) -> usize {
        (row + 1 + self.steps * self.rows_per_step()) as usize
    }
}

/// The index of the last record that starts no later than `time`. The first starts at 0.
#[inline(always)]
fn last_started<const ROWS: usize>(rows: &[Row], count: u32, time: u64) -> usize {
    let records = &rows.as_chunks::<ROWS>().0[1..count as usize];
    records.partition_point(|record| wide(record[0][0], record[0][1]) <= time)
}

/// The nearest microsecond, with ties to even, as [`Animation::at`](crate::Animation::at) rounds.
#[inline(always)]
fn microseconds(ticks: u64) -> u64 {
    let scaled = ticks * 15_625;
    (scaled + 8191 + (scaled >> 14 & 1)) >> 14
}

/// The remainder of a time over the cycle.
#[inline(always)]
fn within_cycle(time: u64, timing: &Timing) -> u64 {
    let [cycle, inverse] = [timing.cycle, timing.inverse].map(|[low, high]| wide(low, high));
    // This is the quotient, or one less.
    let cycles = ((u128::from(time) * u128::from(inverse)) >> 64) as u64;
    let rest = time - cycles * cycle;
    if rest < cycle { rest } else { rest - cycle }
}

/// The row of the shape that a shot with an animated look shows.
#[inline]
pub(crate) fn step_row(shot: &Flight, age: u32, details: &[Row]) -> u32 {
    let row = shot.kind_row();
    let kind: Kind = bytemuck::cast(details[row as usize]);
    let rows = &details[kind.segments_row(row) + 2 * kind.segments as usize..];
    let timing: Timing = bytemuck::cast([rows[0], rows[1]]);
    let time = microseconds(shot.extra.played() + u64::from(age));
    let time = within_cycle(time.min(wide(timing.last[0], timing.last[1])), &timing);
    row + 1 + last_started::<1>(&rows[2..], kind.steps, time) as u32 * kind.rows_per_step()
}

/// The pace at which `left` of a life, as a share of [`ALL_LEFT`], passes in `ticks`.
///
/// It is a float of our own, with a shift in its low five bits and a factor above them. It counts
/// back from the shot's death, which a redirection does not move. It is never 0.
pub(crate) fn pace(ticks: u32, left: u32) -> u32 {
    let (ticks, left) = (u64::from(ticks.max(1)), u64::from(left.max(1)));
    let whole_life = ticks * u64::from(ALL_LEFT) / left;
    let shift = u32::try_from(whole_life).map_or(0, u32::leading_zeros);
    // Rounded up, so that `life_left` gives back exactly `left`.
    ((left << 32).div_ceil(ticks << shift) as u32) << 5 | shift
}

/// The share of [`ALL_LEFT`] that a shot has yet to live.
#[inline(always)]
pub(crate) fn life_left(shot: &Flight, age: u32) -> u32 {
    let (shift, factor) = (shot.extra.pace & 31, shot.extra.pace >> 5);
    mul_high((shot.life - age).min(u32::MAX >> shift) << shift, factor).min(ALL_LEFT)
}

/// A shot's tint, and its [growth](super::records::Pose::growth).
#[inline]
pub(crate) fn aged(shot: &Flight, age: u32, details: &[Row]) -> (u32, u32) {
    let row = shot.kind_row();
    let kind: Kind = bytemuck::cast(details[row as usize]);
    let (mut tint, mut scale) = (shot.tint, UNGROWN);
    if kind.segments != 0 {
        let lived = ((ALL_LEFT - life_left(shot, age)) >> 8).min(LIFETIME - 1);
        let rows = &details[kind.segments_row(row)..];
        let found = 2 * last_started::<2>(rows, kind.segments, lived.into());
        let Segment { start, inverse, opacities, tints, scales: [from, to] } =
            bytemuck::cast([rows[found], rows[found + 1]]);
        let share = (lived - start[0]) * inverse;
        let in_255ths = mul_high(share, 510).div_ceil(2);
        let opacity = mingle(opacities << 24 | !ALPHA, opacities | !ALPHA, in_255ths);
        tint = modulate(tint, modulate(mingle(tints[0], tints[1], in_255ths), opacity));
        let change = mul_high(from.abs_diff(to), share);
        scale = if to < from { from - change } else { from + change };
    }
    (tint, mul_high(scale << 8, shot.extra.played_scale & !0xffff))
}
