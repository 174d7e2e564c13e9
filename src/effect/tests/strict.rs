//! Holds the definitions to what a GPU can be trusted with.

use super::operands::{gives_float, operands, seen, tame};
use crate::effect::arithmetic::{Word, define};
use crate::effect::program::Op;
use crate::effect::scalar::apply;

/// A word that has no instruction for quotients or roots, gives each zero the other sign, and
/// refuses any operand on which devices differ.
#[derive(Clone, Copy)]
struct Strict(u32);

impl Strict {
    fn float(self) -> u32 {
        let value = f32::from_bits(self.0);
        assert!(value.is_normal() || value == 0.0, "{value:e} is an operand");
        self.0
    }

    fn amount(self) -> u32 {
        assert!(self.0 < 32, "a shift by {}", self.0);
        self.0
    }

    fn bits(self) -> u32 {
        self.0
    }

    fn contrary(float: u32) -> Self {
        Self(if float << 1 == 0 { float ^ (1 << 31) } else { float })
    }
}

macro_rules! checked {
    ($($result:path, $first:ident, $second:ident: $($name:ident)*;)*) => {$($(
        fn $name(self, other: Self) -> Self {
            $result(Word::$name(self.$first(), other.$second()))
        }
    )*)*};
}

impl Word for Strict {
    checked! {
        Self::contrary, float, float: float_add float_subtract float_multiply float_min float_max;
        Self, float, float: float_less float_less_or_equal float_equal;
        Self, bits, amount: shift_left signed_shift_right unsigned_shift_right;
        Self, bits, bits: add subtract multiply and or xor signed_less unsigned_less equal;
        Self, bits, bits: signed_min signed_max unsigned_min unsigned_max;
    }

    fn constant(self, bits: u32) -> Self {
        Self(bits)
    }

    fn float_floor(self) -> Self {
        Self::contrary(self.float().float_floor())
    }

    fn float_to_signed(self) -> Self {
        let value = f32::from_bits(self.float());
        assert!(i32::try_from(value as i64).is_ok(), "{value:e} is converted");
        Self(self.0.float_to_signed())
    }

    fn signed_to_float(self) -> Self {
        assert!(self.0.cast_signed().unsigned_abs() <= 1 << 24, "{:#x} is converted", self.0);
        Self(self.0.signed_to_float())
    }

    fn choose(self, yes: Self, no: Self) -> Self {
        assert!(self.0 == 0 || self.0 == u32::MAX, "{:#x} is no truth", self.0);
        Self(self.0.choose(yes.0, no.0))
    }
}

fn check(op: Op, operands: [u32; 3]) {
    let want = seen(op, apply(op, operands));
    assert_eq!(seen(op, define(op, operands.map(Strict)).0), want, "{op:?} of {operands:x?}");
    assert!(!gives_float(op) || tame(want) == want, "{op:?} of {operands:x?} is not tame");
}

#[test]
fn no_operation_needs_more_than_a_gpu_promises() {
    for &op in Op::ALL {
        operands(op, 20_000).into_iter().for_each(|operands| check(op, operands));
    }
}

#[test]
fn quotients_and_roots_from_plain_steps_are_ieees() {
    let mut rng = fastrand::Rng::with_seed(1);
    let one_to_four = 1f32.to_bits()..4f32.to_bits();
    for bits in one_to_four.clone().step_by(61) {
        check(Op::Sqrt, [bits; 3]);
        check(Op::Divide, [rng.u32(one_to_four.clone()), bits, 0]);
        // A product's neighbours have quotients that are hard to round.
        let near = apply(Op::Multiply, [bits, rng.u32(one_to_four.clone()) & !0xfff, 0]);
        check(Op::Divide, [near + rng.u32(..3) - 1, bits, 0]);
    }
}
