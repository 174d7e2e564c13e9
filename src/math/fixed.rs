//! Fixed-point functions. Each has a twin of the same name in `shaders/fixed.wgsl`.
//!
//! "Qn" is a number with n fractional bits. An angle is a 20-bit fraction of a clockwise turn.

use glam::IVec2;

pub(crate) const ANGLE_MASK: u32 = (1 << 20) - 1;
pub(crate) const QUARTER_TURN: u32 = 1 << 18;
/// Scales are Q18.
pub(crate) const SCALE_ONE: u32 = 1 << 18;

/// The top half of the 64-bit product.
#[inline(always)]
pub(crate) fn mul_high(a: u32, b: u32) -> u32 {
    ((u64::from(a) * u64::from(b)) >> 32) as u32
}

/// A factor with 32 whole and 32 fractional bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Ratio {
    fraction: u32,
    whole: u32,
}

impl Ratio {
    const ONE: f64 = (1_u64 << 32) as f64;

    /// The greatest ratio that is not above `value`.
    pub fn below(value: f64) -> Self {
        Self::from_bits((value * Self::ONE) as u64)
    }

    /// The least ratio that is not below `value`.
    pub fn above(value: f64) -> Self {
        Self::from_bits((value * Self::ONE).ceil() as u64)
    }

    fn from_bits(bits: u64) -> Self {
        Self { fraction: bits as u32, whole: (bits >> 32) as u32 }
    }

    /// The product, rounded down, modulo 2^32.
    #[inline(always)]
    pub fn times(self, value: u32) -> u32 {
        value.wrapping_mul(self.whole).wrapping_add(mul_high(value, self.fraction))
    }
}

/// Cosine and sine in Q30, within 2^-24. Exact at quarter turns, and the same in every octant.
#[inline(always)]
pub(crate) fn direction(angle: u32) -> IVec2 {
    let within = angle & (QUARTER_TURN - 1);
    let folded = within.min(QUARTER_TURN - within);
    // Least-squares polynomials in t, the Q32 fraction of a quarter turn.
    let t = folded << 14;
    let square = mul_high(t, t);
    let mut sine = 85_552_115 - mul_high(square, 4_932_582);
    sine = 693_597_529 - mul_high(square, sine);
    sine = mul_high(t, 1_686_629_694 - mul_high(square, sine));
    let mut cosine = 272_309_271 - mul_high(square, 21_936_698);
    cosine = 1_324_673_216 - mul_high(square, cosine);
    cosine = (1 << 30) - mul_high(square, cosine);
    // A diagonal is a diagonal only if the two are equal.
    cosine = if folded == QUARTER_TURN / 2 { sine } else { cosine };

    let quarters = angle >> 18;
    let swapped = (within != folded) != (quarters & 1 != 0);
    let (x, y) = if swapped { (sine as i32, cosine as i32) } else { (cosine as i32, sine as i32) };
    IVec2::new(negate_if(x, (quarters + 1) & 2 != 0), negate_if(y, quarters & 2 != 0))
}

#[inline(always)]
pub(crate) fn negate_if(value: i32, condition: bool) -> i32 {
    if condition { value.wrapping_neg() } else { value }
}

/// 2^62 / `value`, within 4, for a `value` whose top bit is set. Exact for a power of two.
#[inline(always)]
pub(crate) fn reciprocal(value: u32) -> u32 {
    if value == 1 << 31 {
        return value;
    }
    // The straight-line guess is within 1/17.
    refine(value, refine(value, refine(value, 3_031_741_621 - mul_high(value, 2_021_161_080))))
}

/// One step of Newton's method towards the reciprocal, which squares the error.
#[inline(always)]
fn refine(value: u32, guess: u32) -> u32 {
    mul_high(guess, ((1 << 31) - mul_high(value, guess)) << 1) << 1
}

/// The angle of a vector that is not zero, within 2^-16 radians. Exact along the axes.
#[inline(always)]
pub(crate) fn heading(vector: IVec2) -> u32 {
    let (x, y) = (vector.x.unsigned_abs(), vector.y.unsigned_abs());
    let zeros = x.max(y).leading_zeros();
    let slope = mul_high(x.min(y) << zeros, reciprocal(x.max(y) << zeros)).min((1 << 30) - 1) << 2;
    // A least-squares polynomial for the arctangent, in Q32 turns.
    let square = mul_high(slope, slope);
    let mut turns = 58_380_937 - mul_high(square, 14_307_639);
    turns = 123_323_072 - mul_high(square, turns);
    turns = 225_853_601 - mul_high(square, turns);
    turns = mul_high(slope, 683_482_379 - mul_high(square, turns));

    let mut angle = (turns + (1 << 11)) >> 12;
    angle = if y > x { QUARTER_TURN - angle } else { angle };
    angle = if vector.x < 0 { 2 * QUARTER_TURN - angle } else { angle };
    negate_if(angle as i32, vector.y < 0) as u32 & ANGLE_MASK
}

/// Half texels at a Q18 scale, as Q8 pixels.
#[inline(always)]
pub(crate) fn scaled(half_texels: i32, scale: u32) -> i32 {
    let size = half_texels.unsigned_abs();
    negate_if((size * (scale >> 11) + ((size * (scale & 2047)) >> 11)) as i32, half_texels < 0)
}

/// `length` times a Q30 sine or cosine, rounded towards zero.
#[inline(always)]
pub(crate) fn project(length: i32, factor: i32) -> i32 {
    (i64::from(length) * i64::from(factor) / (1 << 30)) as i32
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn every_direction_is_accurate_and_symmetric() {
        for angle in 0..=ANGLE_MASK {
            let got = direction(angle);
            let want = glam::DVec2::from_angle(f64::from(angle) / 1_048_576.0 * TAU);
            assert!((got.as_dvec2() - want * 1_073_741_824.0).abs().max_element() < 64.0);
            assert_eq!(direction((angle + QUARTER_TURN) & ANGLE_MASK), got.perp());
            assert_eq!(direction(angle.wrapping_neg() & ANGLE_MASK), got.with_y(-got.y));
        }
        assert_eq!(direction(0), IVec2::new(1 << 30, 0));
    }

    #[test]
    fn reciprocals_are_within_four() {
        for value in (1 << 31..=u32::MAX).step_by(4099).chain([(1 << 31) + 1, u32::MAX]) {
            let want = (1u64 << 62) / u64::from(value);
            assert!(u64::from(reciprocal(value)).abs_diff(want) <= 4, "{value}");
        }
    }

    #[test]
    fn headings_are_accurate_at_any_length() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let vector = IVec2::new(rng.i32(..) >> rng.u32(0..30), rng.i32(..) >> rng.u32(0..30));
            if vector != IVec2::ZERO {
                let radians = f64::from(heading(vector)) / 1_048_576.0 * TAU;
                let error = glam::DVec2::from_angle(radians).angle_to(vector.as_dvec2());
                assert!(error.abs() < 1.0 / 65_000.0, "{vector}: {error}");
            }
        }
        let axes = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|axis| heading(axis * 7));
        assert_eq!(axes, [0, 1, 2, 3].map(|quarters| quarters * QUARTER_TURN));
    }
}
