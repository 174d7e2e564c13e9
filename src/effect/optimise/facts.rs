//! What is known of a word without running the program.

use super::floats::{Floats, tame, two_to};
use crate::effect::program::Op;
use crate::effect::scalar;

/// Bounds on a word as a signed integer. They are wide so that sums and products of them fit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Integers {
    pub low: i64,
    pub high: i64,
}

impl Integers {
    pub const ANY: Self = Self { low: i32::MIN as i64, high: i32::MAX as i64 };

    /// Anything at all, if it may have wrapped.
    pub fn between(low: i64, high: i64) -> Self {
        if low < Self::ANY.low || high > Self::ANY.high { Self::ANY } else { Self { low, high } }
    }

    pub fn most(self) -> i64 {
        self.high.max(-self.low)
    }

    /// The bits that it may have.
    pub fn mask(self) -> u32 {
        if self.low < 0 {
            u32::MAX
        } else {
            ((self.high as u64 + 1).next_power_of_two() - 1) as u32
        }
    }

    /// The distance of a shift by it, if that is known.
    fn distance(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low & 31)
    }

    fn times(self, other: Self) -> Self {
        let [a, b] = [self.low, self.high].map(|it| [it * other.low, it * other.high]);
        Self::between(a[0].min(a[1]).min(b[0]).min(b[1]), a[0].max(a[1]).max(b[0]).max(b[1]))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    /// It is [`Floats::ANY`] for any word that may not be a tame float.
    pub floats: Floats,
    pub integers: Integers,
    /// Whether it is the float 0 or 1 wherever every frame is cut out.
    pub is_cut_out: bool,
}

impl Facts {
    pub const ANY: Self = Self { floats: Floats::ANY, integers: Integers::ANY, is_cut_out: false };

    pub fn constant(bits: u32) -> Self {
        let (x, n) = (f32::from_bits(bits), i64::from(bits.cast_signed()));
        let floats = if tame(x) == x { Floats::exactly(x) } else { Floats::ANY };
        Self { floats, integers: Integers { low: n, high: n }, is_cut_out: x == 0.0 || x == 1.0 }
    }

    pub fn float(floats: Floats) -> Self {
        Self { floats: floats.tamed(), ..Self::ANY }
    }

    pub fn integer(integers: Integers) -> Self {
        let [low, high] = [integers.low, integers.high].map(|n| f32::from_bits(n as u32));
        let is_float = integers.low > 0 && tame(low) == low && tame(high) == high;
        let floats = if is_float { Floats::between(low, high) } else { Floats::ANY };
        Self { floats, integers, is_cut_out: false }
    }

    pub fn of(op: Op, [a, b, c]: [Self; 3]) -> Self {
        if op == Op::Select {
            let (yes, no) = (b.integers, c.integers);
            return Self {
                floats: b.floats.either(c.floats),
                integers: Integers { low: yes.low.min(no.low), high: yes.high.max(no.high) },
                is_cut_out: b.is_cut_out && c.is_cut_out,
            };
        }
        let Some(floats) = floats(op, a, b) else { return Self::integer(integers(op, a, b)) };
        let are_cut_out = a.is_cut_out && b.is_cut_out;
        let is_cut_out = match op {
            Op::Multiply | Op::MultiplyInRange | Op::Min | Op::Max => are_cut_out,
            Op::Abs | Op::Floor | Op::Ceil | Op::Round | Op::Trunc => a.is_cut_out,
            Op::Subtract | Op::SubtractInRange => are_cut_out && a.floats.low == 1.0,
            _ => false,
        };
        Self { is_cut_out, ..Self::float(floats) }
    }
}

/// What an operation's result may be before it is tamed, if that is a float.
pub(super) fn floats(op: Op, a: Facts, b: Facts) -> Option<Floats> {
    let (x, y, n) = (a.floats, b.floats, a.integers);
    let at = |x: f32| f32::from_bits(scalar::apply(op, [x.to_bits(); 3]));
    Some(match op {
        Op::Tame => x,
        Op::Negate => x.negated(),
        Op::Abs => x.size(),
        Op::Floor | Op::Ceil | Op::Trunc | Op::Round => Floats::whole(at(x.low), at(x.high)),
        Op::Sqrt => Floats { low: at(x.low), high: at(x.high), least: at(x.least), ..Floats::ANY },
        Op::Sin | Op::Cos => Floats::between(-1.0, 1.0),
        // These leave room for the error of an approximation.
        Op::Asin | Op::Acos | Op::Atan | Op::Atan2 | Op::Tanh => Floats::between(-4.0, 4.0),
        Op::Exp | Op::Exp2 => {
            let most = 1.5 * x.most().min(200.0) + 2.0;
            let high = if x.high <= 0.0 { 2.0 } else { two_to(most as i32) };
            Floats::between(two_to(-most as i32), high)
        }
        Op::Tan | Op::Sinh | Op::Cosh | Op::Asinh | Op::Acosh | Op::Atanh => Floats::ANY,
        Op::Log | Op::Log2 | Op::Pow | Op::Remainder => Floats::ANY,
        Op::FromUnsigned if n.low < 0 => Floats::whole(0.0, two_to(32)),
        Op::FromSigned | Op::FromUnsigned => Floats::whole(n.low as f32, n.high as f32),
        Op::FromByte => Floats { low: 0.0, high: 1.0, least: two_to(-8), ..Floats::ANY },
        Op::Add | Op::AddInRange => x.sum(y),
        Op::Subtract | Op::SubtractInRange => x.sum(y.negated()),
        Op::Multiply | Op::MultiplyInRange => x.product(y),
        Op::Divide => x.quotient(y),
        Op::Min => Floats { high: x.high.min(y.high), ..x.either(y) },
        Op::Max => Floats { low: x.low.max(y.low), ..x.either(y) },
        _ => return None,
    })
}

fn integers(op: Op, a: Facts, b: Facts) -> Integers {
    let (m, n) = (a.integers, b.integers);
    let between = Integers::between;
    let are_natural = m.low >= 0 && n.low >= 0;
    // The least bound of those that are not negative, which also holds for them as unsigned.
    let natural_high = [m, n].iter().filter(|it| it.low >= 0).map(|it| it.high).min();
    let at = |x: f32| scalar::apply(op, [x.to_bits(); 3]);
    let ends = || [a.floats.low, a.floats.high].map(at);
    match (op, n.distance()) {
        (Op::ToSigned | Op::FloorToSigned, _) => {
            let [low, high] = ends().map(|end| i64::from(end.cast_signed()));
            between(low, high)
        }
        (Op::ToUnsigned | Op::ToByte, _) => between(ends()[0].into(), ends()[1].into()),
        (Op::CountOnes | Op::LeadingZeros, _) => between(0, 32),
        (Op::Less | Op::LessOrEqual | Op::Equal, _) => between(-1, 0),
        (Op::SignedLess | Op::UnsignedLess | Op::IntegerEqual, _) => between(-1, 0),
        (Op::IntegerAdd, _) => between(m.low + n.low, m.high + n.high),
        (Op::IntegerSubtract, _) => between(m.low - n.high, m.high - n.low),
        (Op::IntegerMultiply, _) => m.times(n),
        (Op::SignedDivide | Op::UnsignedDivide, _) if are_natural => {
            between(m.low / n.high.max(1), m.high / n.low.max(1))
        }
        (Op::SignedDivide, _) => between(-m.most(), m.most()),
        (Op::SignedRemainder, _) => {
            let most = (n.most() - 1).max(0);
            between(m.low.clamp(-most, 0), m.high.clamp(0, most))
        }
        (Op::UnsignedRemainder, _) if n.low >= 0 => between(0, (n.high - 1).max(0)),
        (Op::SignedMin, _) => between(m.low.min(n.low), m.high.min(n.high)),
        (Op::SignedMax, _) => between(m.low.max(n.low), m.high.max(n.high)),
        (Op::UnsignedMax, _) if are_natural => between(m.low.max(n.low), m.high.max(n.high)),
        (Op::And | Op::UnsignedMin, _) => natural_high.map_or(Integers::ANY, |it| between(0, it)),
        (Op::Or, _) if are_natural => {
            between(m.low.max(n.low), i64::from(m.mask() | n.mask()).min(m.high + n.high))
        }
        (Op::Xor, _) if are_natural => between(0, i64::from(m.mask() | n.mask())),
        (Op::ShiftLeft, Some(by)) => between(m.low << by, m.high << by),
        (Op::UnsignedShiftRight, Some(by)) if m.low < 0 => between(0, i64::from(u32::MAX) >> by),
        (Op::SignedShiftRight | Op::UnsignedShiftRight, Some(by)) => {
            between(m.low >> by, m.high >> by)
        }
        _ => Integers::ANY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Some words that the facts hold for, and whether they are floats.
    #[derive(Clone, Copy)]
    struct Sample(Facts, [u32; 16], bool);

    fn either_of_two(rng: &mut fastrand::Rng, is_float: bool) -> Sample {
        let words = [(); 2].map(|()| match (is_float, rng.u8(..3)) {
            (true, 0) => tame(f32::from_bits(rng.u32(..))).to_bits(),
            (true, 1) => tame(two_to(rng.i32(-126..-95)) * (rng.f32() - 0.5) * 8.0).to_bits(),
            (true, _) => (rng.i8(-9..9) as f32 / 4.0).to_bits(),
            (false, 0) => rng.u32(..),
            (false, _) => (rng.i32(-99..999) >> rng.u8(..8)).cast_unsigned(),
        });
        let words = if rng.bool() { words } else { [words[0]; 2] };
        let facts = Facts::of(Op::Select, [0, 0, 1].map(|index| Facts::constant(words[index])));
        Sample(facts, [(); 16].map(|()| words[rng.usize(..2)]), is_float)
    }

    fn takes_floats(op: Op) -> bool {
        op <= Op::FloorToSigned || op == Op::ToByte || (Op::Add..=Op::Equal).contains(&op)
    }

    #[test]
    fn the_facts_of_a_result_hold_for_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut samples: Vec<_> = (0..40).map(|n| either_of_two(&mut rng, n % 2 == 0)).collect();
        let in_range = [Op::AddInRange, Op::SubtractInRange, Op::MultiplyInRange];
        let tamed = [Op::Add, Op::Subtract, Op::Multiply];
        for _ in 0..30_000 {
            let op = Op::ALL[rng.usize(..Op::ALL.len())];
            let first = usize::from(!takes_floats(op));
            let [a, b] = [(); 2].map(|()| samples[rng.usize(..20) * 2 + first]);
            let raw = floats(op, a.0, b.0);
            let twin = in_range.iter().position(|&it| it == op).map(|index| tamed[index]);
            if twin.is_some() && !raw.is_some_and(Floats::is_tame)
                || matches!(op, Op::FromByte | Op::Select)
            {
                continue;
            }
            let facts = Facts::of(op, [a.0, b.0, a.0]);
            let words = std::array::from_fn(|n| scalar::apply(op, [a.1[n], b.1[n], a.1[n]]));
            for word in words {
                let (x, n) = (f32::from_bits(word), i64::from(word.cast_signed()));
                let Floats { low, high, least, grain } = facts.floats;
                let is_multiple = (f64::from(x) / libm::ldexp(1.0, grain)).fract() == 0.0;
                let holds = low <= x && x <= high && (x == 0.0 || x.abs() >= least) && is_multiple;
                let holds = (facts.integers.low..=facts.integers.high).contains(&n)
                    && (holds || raw.is_none());
                assert!(holds, "{op:?} of {:?} and {:?} gives {x:e} or {n}: {facts:?}", a.0, b.0);
            }
            let result = Sample(facts, words, raw.is_some());
            let slot = rng.usize(..20) * 2 + usize::from(!result.2);
            samples[slot] = if rng.bool() { result } else { either_of_two(&mut rng, result.2) };
        }
    }
}
