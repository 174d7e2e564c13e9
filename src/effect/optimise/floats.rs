//! What a float may be.
//!
//! Rounding never changes the order of two numbers, so bounds are worked out in floats too.

use crate::effect::program::Op;
use crate::effect::scalar;

/// The least size of a tame float that is not zero: 2^-125.
const TINY: f32 = f32::MIN_POSITIVE * 2.0;
/// The bits of a float after its leading one.
const FRACTION_BITS: i32 = 23;

#[derive(Clone, Copy, Debug)]
pub(super) struct Floats {
    pub low: f32,
    pub high: f32,
    /// It is zero, or at least this large either way.
    pub least: f32,
    /// It is a whole multiple of two to this power.
    pub grain: i32,
}

pub(super) fn tame(x: f32) -> f32 {
    f32::from_bits(scalar::apply(Op::Tame, [x.to_bits(); 3]))
}

pub(super) fn two_to(power: i32) -> f32 {
    libm::ldexpf(1.0, power)
}

fn exponent(x: f32) -> i32 {
    ((x.to_bits() >> FRACTION_BITS) & 0xff) as i32 - 127
}

impl Floats {
    pub const ANY: Self = Self { low: f32::MIN, high: f32::MAX, least: TINY, grain: -148 };

    pub fn between(low: f32, high: f32) -> Self {
        Self { low, high, ..Self::ANY }.tamed()
    }

    pub fn whole(low: f32, high: f32) -> Self {
        Self { low, high, least: 1.0, grain: 0 }.tamed()
    }

    pub fn exactly(x: f32) -> Self {
        if x == 0.0 {
            return Self { low: 0.0, high: 0.0, least: f32::MAX, grain: i32::MAX }.tamed();
        }
        let zeros = (x.to_bits() | (1 << FRACTION_BITS)).trailing_zeros() as i32;
        Self { low: x, high: x, least: x.abs(), grain: exponent(x) - FRACTION_BITS + zeros }.tamed()
    }

    /// What it may be after [`Op::Tame`], with all that one bound says of the others.
    pub fn tamed(self) -> Self {
        let (low, high) = (tame(self.low), tame(self.high));
        // The largest float, which an overflow gives, is no coarser than this.
        let coarsest = exponent(f32::MAX) - FRACTION_BITS;
        let grain = self.grain.min(coarsest);
        let least = self.least.max(low).max(-high).max(two_to(grain)).clamp(TINY, f32::MAX);
        Self { low, high, least, grain: grain.max(exponent(least) - FRACTION_BITS) }
    }

    /// Whether [`Op::Tame`] would change nothing but the sign of a zero.
    pub fn is_tame(self) -> bool {
        self.low.is_finite() && self.high.is_finite() && self.least >= TINY
    }

    pub fn most(self) -> f32 {
        self.high.max(-self.low)
    }

    pub fn may_be_zero(self) -> bool {
        self.low <= 0.0 && 0.0 <= self.high
    }

    pub fn is_whole(self) -> bool {
        self.grain >= 0
    }

    /// Whether floats hold every multiple of its grain that it may be, so that none was rounded.
    pub fn is_exact(self) -> bool {
        self.most() < two_to(self.grain + FRACTION_BITS + 1)
    }

    pub fn either(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            least: self.least.min(other.least),
            grain: self.grain.min(other.grain),
        }
    }

    pub fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    pub fn size(self) -> Self {
        Self { low: self.low.max(-self.high).max(0.0), high: self.most(), ..self }
    }

    /// It is not tamed.
    pub fn sum(self, other: Self) -> Self {
        // Only a float of about the same size can cancel another, and that has as coarse a grain.
        let left_of = |a: Self, b: Self| {
            let alone = if a.may_be_zero() { b.least } else { f32::MAX };
            alone.min(a.least * two_to(-FRACTION_BITS - 2))
        };
        let both = self.either(other);
        let may_cancel = both.low < 0.0 && both.high > 0.0;
        let least = if may_cancel { two_to(both.grain) } else { both.least };
        let least = least.max(left_of(self, other)).max(left_of(other, self));
        Self { low: self.low + other.low, high: self.high + other.high, least, grain: both.grain }
    }

    /// It is not tamed.
    pub fn product(self, other: Self) -> Self {
        let (low, high) = self.corners(other, |a, b| a * b);
        Self { low, high, least: self.least * other.least, grain: self.grain + other.grain }
    }

    /// It is not tamed.
    pub fn quotient(self, other: Self) -> Self {
        if other.may_be_zero() {
            return Self::ANY;
        }
        let (low, high) = self.corners(other, |a, b| a / b);
        Self { low, high, least: self.least / other.most(), ..Self::ANY }
    }

    fn corners(self, other: Self, f: impl Fn(f32, f32) -> f32) -> (f32, f32) {
        let all = [self.low, self.high].map(|a| [other.low, other.high].map(|b| f(a, b)));
        let all = all.as_flattened().iter();
        all.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), &x| (low.min(x), high.max(x)))
    }
}
