//! Operands for each operation: the edges of its range, and seeded ones in between.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use fastrand::Rng;

use crate::effect::program::Op;
use crate::effect::scalar::apply;

pub fn tame(bits: u32) -> u32 {
    apply(Op::Tame, [bits; 3])
}

pub fn takes_floats(op: Op) -> bool {
    (Op::Negate..=Op::FloorToSigned).contains(&op)
        || op == Op::ToByte
        || (Op::Add..=Op::Equal).contains(&op)
}

pub fn gives_float(op: Op) -> bool {
    (Op::Tame..=Op::Log2).contains(&op)
        || (Op::FromSigned..=Op::FromByte).contains(&op)
        || (Op::Add..=Op::Atan2).contains(&op)
}

/// A result as an effect can see it, which is with no -0.
pub fn seen(op: Op, result: u32) -> u32 {
    if gives_float(op) && result == (-0f32).to_bits() { 0 } else { result }
}

fn float_edges() -> Vec<u32> {
    let powers = [-125, -64, -40, -13, -1, 0, 1, 13, 22, 23, 24, 31, 32, 64, 127];
    let others = [FRAC_1_SQRT_2, 1.5, FRAC_PI_2, 2.5, 3.0, PI, 15.0, 87.0, 88.7, 89.4, 125.0];
    let sizes = powers.map(|power| 2f64.powi(power) as f32).into_iter().chain(others);
    let sizes = sizes.flat_map(|size| [size.next_down(), size, size.next_up()]);
    let sizes = sizes.chain([0.0, f32::MAX]).map(|size| tame(size.to_bits()));
    sizes.flat_map(|bits| [bits, bits | 1 << 31]).collect()
}

fn integer_edges() -> Vec<u32> {
    let sizes = [1u32, 4, 32, 256, 1 << 16, 1 << 23, 1 << 24, 1 << 25, 0x7f80_0000, 1 << 31];
    let sizes = sizes.into_iter().flat_map(|size| [size - 1, size, size + 1]);
    sizes.flat_map(|size| [size, size.wrapping_neg()]).collect()
}

/// A tame float of any size, or of an everyday one, or with few bits.
pub fn any_float(rng: &mut Rng) -> u32 {
    match rng.u32(..3) {
        0 => tame(rng.u32(..)),
        1 => (rng.u32(..) & 0x807f_ffff) | (rng.u32(117..137) << 23),
        _ => (rng.i32(-400..400) as f32 / 4.0).to_bits(),
    }
}

pub fn any_integer(rng: &mut Rng) -> u32 {
    (rng.i32(..) >> rng.u32(..32)).cast_unsigned()
}

/// Every edge or pair of edges, and `seeded` more, less those that `op` may not be given.
pub fn operands(op: Op, seeded: usize) -> Vec<[u32; 3]> {
    let (edges, any): (_, fn(&mut Rng) -> u32) =
        if takes_floats(op) { (float_edges(), any_float) } else { (integer_edges(), any_integer) };
    let seconds = &edges[..if op.arity() == 1 { 1 } else { edges.len() }];
    let pairs = edges.iter().flat_map(|&a| seconds.iter().map(move |&b| [a, b]));
    let rng = &mut Rng::with_seed(op as u64);
    let allowed = |[a, b]: [u32; 2]| {
        let is_tame = |result: u32| tame(result) == seen(op, result);
        match op {
            Op::FromByte => Some([a & 255; 3]),
            Op::Select => Some([(a & 1).wrapping_neg(), a, b]),
            Op::AddInRange | Op::SubtractInRange | Op::MultiplyInRange => {
                is_tame(apply(op, [a, b, a])).then_some([a, b, a])
            }
            _ => Some([a, if op.arity() == 1 { a } else { b }, a]),
        }
    };
    pairs.chain((0..seeded).map(|_| [any(rng), any(rng)])).filter_map(allowed).collect()
}
