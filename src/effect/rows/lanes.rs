//! The steps of a [`Word`], on the widest vector that a level has.
//!
//! Each is small enough to be inlined unasked. Forcing that would copy it before it is simplified,
//! which makes the build much slower.

use fearless_simd::prelude::*;

use crate::effect::arithmetic::Word;

#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd>(pub S::u32s);

impl<S: Simd> Lanes<S> {
    #[inline]
    fn unsigned(self) -> S::u32s {
        self.0
    }

    #[inline]
    fn signed(self) -> S::i32s {
        self.0.bitcast()
    }

    #[inline]
    fn float(self) -> S::f32s {
        self.0.bitcast()
    }
}

/// Defines steps on two words that are both seen through `$view`.
macro_rules! steps {
    ($view:ident: $($name:ident: |$a:ident, $b:ident| $result:expr;)*) => {$(
        #[inline]
        fn $name(self, other: Self) -> Self {
            let ($a, $b) = (self.$view(), other.$view());
            Self($result.bitcast())
        }
    )*};
}

impl<S: Simd> Word for Lanes<S> {
    #[inline]
    fn constant(self, bits: u32) -> Self {
        Self(S::u32s::splat(self.0.token(), bits))
    }

    steps! { float:
        float_add: |a, b| a + b;
        float_subtract: |a, b| a - b;
        float_multiply: |a, b| a * b;
        float_divide: |a, b| a / b;
        float_min: |a, b| a.min(b);
        float_max: |a, b| a.max(b);
        float_less: |a, b| a.simd_lt(b).to_vector();
        float_less_or_equal: |a, b| a.simd_le(b).to_vector();
        float_equal: |a, b| a.simd_eq(b).to_vector();
    }

    steps! { unsigned:
        add: |a, b| a + b;
        subtract: |a, b| a - b;
        multiply: |a, b| a * b;
        and: |a, b| a & b;
        or: |a, b| a | b;
        xor: |a, b| a ^ b;
        shift_left: |a, b| a << b;
        unsigned_shift_right: |a, b| a >> b;
        unsigned_min: |a, b| a.min(b);
        unsigned_max: |a, b| a.max(b);
        unsigned_less: |a, b| a.simd_lt(b).to_vector();
        equal: |a, b| a.simd_eq(b).to_vector();
    }

    steps! { signed:
        signed_shift_right: |a, b| a >> b;
        signed_min: |a, b| a.min(b);
        signed_max: |a, b| a.max(b);
        signed_less: |a, b| a.simd_lt(b).to_vector();
    }

    #[inline]
    fn float_floor(self) -> Self {
        Self(self.float().floor().bitcast())
    }

    #[inline]
    fn float_root(self) -> Self {
        Self(self.float().sqrt().bitcast())
    }

    #[inline]
    fn float_to_signed(self) -> Self {
        Self(self.float().to_int::<S::i32s>().bitcast())
    }

    #[inline]
    fn signed_to_float(self) -> Self {
        Self(self.signed().to_float::<S::f32s>().bitcast())
    }

    #[inline]
    fn choose(self, yes: Self, no: Self) -> Self {
        Self(S::mask32s::from_vector(self.0.bitcast()).select(yes.0, no.0))
    }
}
