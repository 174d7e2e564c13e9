//! Holds each operation to what the documentation says of it.

use std::f32::consts::{FRAC_PI_2, PI};

use fastrand::Rng;

use super::operands::{operands, seen, tame};
use crate::effect::program::Op::{self, *};
use crate::effect::scalar::apply;

const SEEDED: usize = 50_000;
const MAX: f32 = f32::MAX;

fn of(op: Op, a: f32, b: f32) -> f32 {
    f32::from_bits(apply(op, [a, b, a].map(f32::to_bits)))
}

fn floats(op: Op) -> impl Iterator<Item = [f32; 2]> {
    operands(op, SEEDED).into_iter().map(|[a, b, _]| [a, b].map(f32::from_bits))
}

/// How far a result is from the true one, in units of the last place.
fn ulps(got: f32, want: f64) -> f64 {
    let want = want.clamp(-f64::from(MAX), MAX.into());
    let power = f64::from_bits(want.to_bits() & (0x7ff << 52));
    let is_flushed = got == 0.0 && want.abs() < 2f64.powi(-125) * 1.0001;
    if is_flushed { 0.0 } else { (f64::from(got) - want).abs() / power * 2f64.powi(23) }
}

#[test]
fn plain_float_operations_are_ieees_and_then_tame() {
    type Exact = fn(f32, f32) -> f32;
    let cases: [(Op, Exact); 13] = [
        (Negate, |x, _| -x),
        (Abs, |x, _| x.abs()),
        (Floor, |x, _| x.floor()),
        (Ceil, |x, _| x.ceil()),
        (Trunc, |x, _| x.trunc()),
        (Round, |x, _| x.round_ties_even()),
        (Sqrt, |x, _| x.max(0.0).sqrt()),
        (Add, |a, b| a + b),
        (Subtract, |a, b| a - b),
        (Multiply, |a, b| a * b),
        (Divide, |a, b| if a == 0.0 { 0.0 } else { a / (b + 0.0) }),
        (Min, f32::min),
        (Max, f32::max),
    ];
    for (op, exact) in cases {
        for [a, b] in floats(op) {
            let want = exact(a, b).clamp(-MAX, MAX);
            let want = if f64::from(want.abs()) < 2f64.powi(-125) { 0.0 } else { want };
            assert_eq!(of(op, a, b), want, "{op:?} of {a:e} and {b:e}");
        }
    }
    assert_eq!([0x7fc0_0000, !0, 1 << 31, 1].map(tame), [MAX, -MAX, 0.0, 0.0].map(f32::to_bits));
}

#[test]
fn integer_operations_and_conversions_are_wgsls() {
    type Exact = fn(u32, u32) -> u32;
    fn float(bits: u32) -> f32 {
        f32::from_bits(bits)
    }
    let cases: [(Op, Exact); 17] = [
        (ToSigned, |x, _| (float(x) as i32).min(0x7fff_ff80) as u32),
        (ToUnsigned, |x, _| (float(x) as u32).min(0xffff_ff00)),
        (FloorToSigned, |x, _| (float(x).floor() as i32).min(0x7fff_ff80) as u32),
        (ToByte, |x, _| ((float(x) * 255.0).round_ties_even() as u8).into()),
        (FromSigned, |n, _| (n as i32 as f32).to_bits()),
        (FromUnsigned, |n, _| (n as f32).to_bits()),
        (FromByte, |n, _| (n as f32 / 255.0).to_bits()),
        (CountOnes, |n, _| n.count_ones()),
        (LeadingZeros, |n, _| n.leading_zeros()),
        (ReverseBits, |n, _| n.reverse_bits()),
        (SignedDivide, |a, b| (a as i32).checked_div(b as i32).map_or(a, i32::cast_unsigned)),
        (SignedRemainder, |a, b| (a as i32).checked_rem(b as i32).map_or(0, i32::cast_unsigned)),
        (UnsignedDivide, |a, b| a.checked_div(b).unwrap_or(a)),
        (UnsignedRemainder, |a, b| a.checked_rem(b).unwrap_or(0)),
        (ShiftLeft, u32::wrapping_shl),
        (SignedShiftRight, |a, b| (a as i32).wrapping_shr(b) as u32),
        (UnsignedShiftRight, u32::wrapping_shr),
    ];
    for (op, exact) in cases {
        for [a, b, c] in operands(op, SEEDED) {
            assert_eq!(seen(op, apply(op, [a, b, c])), exact(a, b), "{op:?} of {a:#x} and {b:#x}");
        }
    }
}

#[test]
fn built_ins_are_within_their_stated_ulps() {
    type Real = fn(f64, f64) -> f64;
    let cases: [(Op, f64, Real); 14] = [
        (Asin, 4.0, |x, _| x.asin()),
        (Acos, 2.0, |x, _| x.acos()),
        (Atan, 3.0, |x, _| x.atan()),
        (Atan2, 3.0, |y, x| (y + 0.0).atan2(x + 0.0)),
        (Exp, 2.0, |x, _| x.exp()),
        (Exp2, 2.0, |x, _| x.exp2()),
        (Log, 3.0, |x, _| x.ln()),
        (Log2, 3.0, |x, _| x.log2()),
        (Sinh, 5.0, |x, _| x.sinh()),
        (Cosh, 5.0, |x, _| x.cosh()),
        (Tanh, 5.0, |x, _| x.tanh()),
        (Asinh, 5.0, |x, _| x.asinh()),
        (Acosh, 5.0, |x, _| x.acosh()),
        (Atanh, 5.0, |x, _| x.signum() * x.abs().atanh()),
    ];
    for (op, most, real) in cases {
        for [a, b] in floats(op) {
            let want = real(a.into(), b.into());
            let error = if want.is_nan() { 0.0 } else { ulps(of(op, a, b), want) };
            assert!(error <= most, "{op:?} of {a:e} and {b:e} is off by {error} ulps");
        }
    }
}

#[test]
fn a_power_loses_accuracy_only_as_its_logarithm_grows() {
    for [x, y] in floats(Pow).filter(|&[x, _]| x > 0.0) {
        let want = f64::from(x).powf(y.into());
        let error = ulps(of(Pow, x, y), want);
        let most = 16.0 + 3.0 * want.log2().abs().min(128.0);
        assert!(error <= most, "{x:e} to the {y:e} is off by {error} ulps");
    }
}

#[test]
fn sines_stay_accurate_for_a_million_radians_and_bounded_for_any() {
    let mut rng = Rng::with_seed(1);
    for (reach, most) in [(4.0, 3e-7), (1e5, 3e-7), (1e6, 5e-7)] {
        for _ in 0..SEEDED {
            let x = (rng.f64() * 2.0 - 1.0) as f32 * reach;
            let (sin, cos) = f64::from(x).sin_cos();
            assert!((f64::from(of(Sin, x, x)) - sin).abs() <= most, "sine of {x}");
            assert!((f64::from(of(Cos, x, x)) - cos).abs() <= most, "cosine of {x}");
        }
    }
    for [x, _] in floats(Sin) {
        assert!(of(Sin, x, x).abs() <= 1.0 && of(Cos, x, x).abs() <= 1.0, "{x:e}");
        if x.abs() < 100.0 {
            assert!(ulps(of(Sin, x, x), f64::from(x).sin()) <= 4.0 || x.abs() > 3.0, "{x:e}");
            assert_eq!(of(Tan, x, x), of(Divide, of(Sin, x, x), of(Cos, x, x)));
        }
    }
    let huge: Vec<f32> = (0..1000).map(|n| 1e12 + n as f32 * 1e9).collect();
    let positive = huge.iter().filter(|&&x| of(Sin, x, x) > 0.0).count();
    assert!((400..600).contains(&positive), "{positive} of 1000 huge angles");
}

#[test]
fn obvious_results_are_exact() {
    for power in -125..128 {
        let (power, value) = (power as f32, 2f64.powi(power) as f32);
        assert_eq!([of(Exp2, power, 0.0), of(Pow, 2.0, power)], [value; 2]);
        assert_eq!(of(Log2, value, 0.0), power);
    }
    for base in -40i128..=40 {
        for power in (0..16).filter(|&power| base.pow(power).abs() <= 1 << 24) {
            assert_eq!(of(Pow, base as f32, power as f32), base.pow(power) as f32);
        }
    }
    for [x, _] in floats(Abs) {
        assert_eq!([of(Pow, x, 0.0), of(Pow, x, 1.0), of(Pow, 1.0, x)], [1.0, x, 1.0]);
        assert_eq!(of(Pow, x, 2.0), of(Multiply, x, x));
    }
    for op in [Sin, Tan, Asin, Atan, Sinh, Tanh, Asinh, Atanh, Sqrt] {
        assert_eq!(of(op, 0.0, 0.0), 0.0, "{op:?}");
    }
    assert_eq!([Cos, Cosh, Exp].map(|op| of(op, 0.0, 0.0)), [1.0; 3]);
    assert_eq!([Log, Acos, Acosh].map(|op| of(op, 1.0, 0.0)), [0.0; 3]);
    assert_eq!([of(Sin, FRAC_PI_2, 0.0), of(Cos, PI, 0.0), of(Tanh, MAX, 0.0)], [1.0, -1.0, 1.0]);
}

#[test]
fn what_wgsl_leaves_open_has_its_stated_result() {
    let cases = [
        (Divide, [3.0, -0.0], MAX),
        (Divide, [-3.0, 0.0], -MAX),
        (Divide, [0.0, 0.0], 0.0),
        (Remainder, [3.0, 0.0], 3.0),
        (Remainder, [-7.0, 3.0], -1.0),
        (Sqrt, [-4.0; 2], 0.0),
        (Log, [0.0; 2], -MAX),
        (Log, [-1.0; 2], -MAX),
        (Log2, [-1.0; 2], -MAX),
        (Pow, [0.0, 1e-30], 0.0),
        (Pow, [0.0, -1.0], MAX),
        (Pow, [-4.0, 0.5], 2.0),
        (Pow, [-2.0, -3.0], -0.125),
        (Pow, [-2.0, MAX], MAX),
        (Asin, [-2.0; 2], -FRAC_PI_2),
        (Acos, [2.0; 2], 0.0),
        (Acos, [-2.0; 2], PI),
        (Atan2, [-0.0, -0.0], 0.0),
        (Atan2, [-0.0, -1.0], PI),
        (Acosh, [-5.0; 2], 0.0),
        (Atanh, [-2.0; 2], -MAX),
    ];
    for (op, [a, b], want) in cases {
        assert_eq!(of(op, a, b), want, "{op:?} of {a} and {b}");
    }
}
